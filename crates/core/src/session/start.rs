//! From a document to a machine that is ready to run.

use super::batch::Error;
use super::code::Code;
use super::launch_file;
use crate::document::{Document, Source};
use crate::input::{Input, InputError, MAX_BYTES_IN_PAGE, Reading};
use crate::machine::launch::{Handler, HandlerFile, Launch};
use crate::machine::{Inputs, Machine, builtin_handler, suggest_launch};
use crate::object::{Bytes, Program};

const SMALL_LAUNCH_ITEMS: u64 = 1 << 13;
const BYTES_KEPT_OF_SMALL_LAUNCH: usize = 16 << 20;

/// A document's launch, read and with its trap handler decoded.
#[derive(Clone, Debug)]
pub struct Plan {
    pub launch: Launch,
    /// With its entry.
    handler: Option<(Program, u64)>,
}

impl Plan {
    pub fn new(document: &Document, code: &Code) -> Result<Self, Error> {
        let launch = match &document.launch {
            Some(text) => launch_file::parse(text).map_err(|problem| Error::in_file("launch", text, vec![problem]))?,
            None if code.has_errors() => Launch::default(),
            None => suggest_launch(code.program(), code.loaded.entry),
        };
        let handler = match &launch.trap.handler {
            Handler::Code(file) => Some(load_handler(document, file, code.program())?.loaded),
            _ => None,
        };
        Ok(Self { launch, handler: handler.map(|loaded| (loaded.program, loaded.entry)) })
    }

    /// With the built-in handler's code as well, for the listing.
    pub fn for_page(document: &Document, code: &Code) -> Result<Self, Error> {
        let mut plan = Self::new(document, code)?;
        if plan.has_builtin_handler() {
            plan.handler = Some((builtin_handler(code.program().isa()?), 0));
        }
        Ok(plan)
    }

    pub fn has_builtin_handler(&self) -> bool {
        self.launch.trap.handler == Handler::Builtin
    }

    pub fn handler(&self) -> Option<&Program> {
        self.handler.as_ref().map(|(program, _)| program)
    }

    /// Every snapshot holds what is kept of ended waves, so a large launch keeps only its last workgroup.
    pub fn bytes_to_keep_in_page(&self) -> usize {
        let items = self.launch.grid.iter().fold(1, |items: u64, size| items.saturating_mul(size.0));
        if items <= SMALL_LAUNCH_ITEMS { BYTES_KEPT_OF_SMALL_LAUNCH } else { 1 }
    }

    pub fn start(&self, document: &Document, code: &Code, keep_ended_bytes: usize) -> Result<Machine, Error> {
        let inputs = Inputs {
            entry: code.loaded.entry,
            files: &|name| document.files.get(name).map(|bytes| &bytes[..]),
            handler: self.handler.as_ref().map(|(program, entry)| (program, *entry)),
            keep_ended_bytes,
        };
        Ok(Machine::new(code.program(), &self.launch, inputs)?)
    }
}

pub fn load_handler(document: &Document, file: &HandlerFile, program: &Program) -> Result<Code, Error> {
    let name = &file.file;
    let bytes =
        document.files.get(name).ok_or_else(|| Error::new(format!("the trap handler's file `{name}` is missing")))?;
    let named = |error: InputError| Error::new(format!("trap handler `{name}`: {error}"));
    let input = open_handler(name, bytes).map_err(named)?;
    let (target, wave) = (Some(program.target), Some(program.wave));
    let code =
        Code::load(input, &Source { entry: file.entry.clone(), target, wave, ..Source::default() }).map_err(named)?;
    code.check(name)?;
    Ok(code)
}

pub fn open_handler(name: &str, bytes: &Bytes) -> Result<Input, InputError> {
    Input::open(bytes.clone(), reading_by_name(name), MAX_BYTES_IN_PAGE)
}

/// Raw machine code is the one kind of input that its content does not give away.
pub fn reading_by_name(name: &str) -> Option<Reading> {
    name.to_ascii_lowercase().ends_with(".bin").then_some(Reading::Raw)
}
