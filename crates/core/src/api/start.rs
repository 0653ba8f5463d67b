//! From a document to a machine that is ready to run.

use super::arguments::suggest_launch;
use super::arrays::Arrays;
use super::code::Code;
use super::error::Error;
use super::expectation::Expectation;
use super::{launch_file, triton};
use crate::debugger::Debugger;
use crate::document::{Document, Source};
use crate::input::{Input, InputError, MAX_BYTES_IN_PAGE, Reading, is_recognisable, locate};
use crate::machine::launch::{Handler, HandlerFile, Integer, Launch, total_size};
use crate::machine::{Contents, DispatchRequest, Grid, Inputs, Machine, builtin_handler};
use crate::object::{Bytes, Program, SectionKind};

const SMALL_LAUNCH_ITEMS: u64 = 1 << 13;
const BYTES_KEPT_OF_SMALL_LAUNCH: usize = 16 << 20;
/// WebAssembly has 4 GiB. A kernel can rewrite all its memory between any two snapshots, and with the first, the latest,
/// and the runs that check and verify it, there may be a dozen copies.
const MAX_MIB_IN_PAGE: u64 = 256;

/// See [`Inputs::fill`].
type Fill<'a> = &'a dyn Fn(Contents) -> Contents;

/// A document's launch, read and with its arrays and its trap handler decoded.
#[derive(Clone, Debug)]
pub struct PreparedLaunch {
    /// With all that its files and Triton's metadata add to it.
    pub launch: Launch,
    arrays: Arrays,
    /// With its entry.
    handler: Option<(Program, u64)>,
    /// Those that need not be filled again.
    known_contents: Vec<Contents>,
}

impl PreparedLaunch {
    pub fn new(document: &Document, code: &Code) -> Result<Self, Error> {
        let guess = || suggest_launch(code.program(), code.loaded.entry, document.guess_reads_debug_info);
        Self::or_guessed(document, code, &guess)
    }

    fn or_guessed(document: &Document, code: &Code, guess: &dyn Fn() -> Launch) -> Result<Self, Error> {
        let launch = match &document.launch {
            Some(text) => launch_file::parse(text).map_err(|problem| Error::in_file("launch", text, vec![problem]))?,
            None if code.has_errors() => Launch::default(),
            None => guess(),
        };
        Self::of(launch, document, code)
    }

    /// With this launch in place of the document's. The files that it names are the document's.
    pub fn of(mut launch: Launch, document: &Document, code: &Code) -> Result<Self, Error> {
        triton::resolve(&mut launch, code).map_err(Error::new)?;
        // Before any array is reordered, which copies it.
        total_size(&launch.buffers, &|name| file_size(document, name)).map_err(Error::new)?;
        let arrays = Arrays::read(&mut launch.buffers, document).map_err(Error::new)?;
        let handler = match &launch.trap.handler {
            Handler::Code(file) => Some(load_handler(document, file, code.program())?.loaded),
            _ => None,
        };
        Ok(Self {
            launch,
            arrays,
            handler: handler.map(|loaded| (loaded.program, loaded.entry)),
            known_contents: Vec::new(),
        })
    }

    /// With the built-in handler's code as well, for the listing. `guess` gives the suggested launch.
    pub fn for_page(document: &Document, code: &Code, guess: &dyn Fn() -> Launch) -> Result<Self, Error> {
        let mut plan = Self::or_guessed(document, code, guess)?;
        plan.check_size_for_page(code)?;
        if plan.has_builtin_handler() {
            plan.handler = Some((builtin_handler(code.program().isa()?), 0));
        }
        Ok(plan)
    }

    fn check_size_for_page(&self, code: &Code) -> Result<(), Error> {
        let file_size = |name: &str| self.arrays.contents(name).map_or(0, |bytes| bytes.len() as u64);
        let variables = code.program().sections.iter().filter(|section| section.kind == SectionKind::Writable);
        let buffers = total_size(&self.launch.buffers, &file_size).map_err(Error::new)?;
        let size = (buffers + variables.map(|section| section.size).sum::<u64>()).div_ceil(1 << 20);
        if size > MAX_MIB_IN_PAGE {
            return Err(Error::new(format!(
                "the buffers and variables take {size} MiB, and the page runs up to {MAX_MIB_IN_PAGE} MiB, since it keeps \
                 copies to step back to: lower a `count`, or use the command line, which takes 2 GiB"
            )));
        }
        Ok(())
    }

    pub(crate) fn expectations(&self) -> &[Expectation] {
        &self.arrays.expectations
    }

    /// Whether any buffer has a shape, by that key or from a `.npy` file.
    pub fn has_shapes(&self) -> bool {
        self.launch.buffers.iter().any(|buffer| buffer.shape.is_some())
    }

    /// The same launch for another program, which may have another target or wave size than the handler was read for.
    pub(crate) fn with_handler_for(mut self, document: &Document, code: &Code) -> Result<Self, Error> {
        let isa = |program: &Program| (program.target, program.wave);
        if self.handler.take_if(|(handler, _)| isa(handler) != isa(code.program())).is_some()
            && let Handler::Code(file) = &self.launch.trap.handler
        {
            let loaded = load_handler(document, file, code.program())?.loaded;
            self.handler = Some((loaded.program, loaded.entry));
        }
        Ok(self)
    }

    pub fn has_builtin_handler(&self) -> bool {
        self.launch.trap.handler == Handler::Builtin
    }

    pub fn handler(&self) -> Option<&Program> {
        self.handler.as_ref().map(|(program, _)| program)
    }

    /// Has its runs share these where they can.
    pub(crate) fn reuse(&mut self, contents: Vec<Contents>) {
        self.known_contents = contents;
    }

    fn fill(&self, wanted: Contents) -> Contents {
        self.known_contents.iter().find(|known| known.is_like(&wanted)).cloned().unwrap_or(wanted).filled()
    }

    /// Starts a run that can be stepped both ways.
    pub fn debug(&self, document: &Document, code: &Code) -> Result<Debugger, Error> {
        self.debug_with(document, code, &|wanted| self.fill(wanted))
    }

    pub(crate) fn debug_with(&self, document: &Document, code: &Code, fill: Fill<'_>) -> Result<Debugger, Error> {
        // Every snapshot holds what is kept of ended waves, so a large launch keeps only its last workgroup.
        let launch = &self.launch;
        let listed = launch.dispatches.iter().flatten().map(|it| work_items(&it.grid, &it.workgroups, &it.workgroup));
        let items = listed.fold(work_items(&launch.grid, &launch.workgroups, &launch.workgroup), u64::max);
        let kept = if items <= SMALL_LAUNCH_ITEMS { BYTES_KEPT_OF_SMALL_LAUNCH } else { 1 };
        let mut debugger = Debugger::new(self.start_with(document, code, kept, fill)?);
        debugger.set_debug_info(code.program().debug.clone());
        Ok(debugger)
    }

    pub fn start(&self, document: &Document, code: &Code, keep_ended_bytes: usize) -> Result<Machine, Error> {
        self.start_with(document, code, keep_ended_bytes, &|wanted| self.fill(wanted))
    }

    fn start_with(
        &self,
        document: &Document,
        code: &Code,
        keep_ended_bytes: usize,
        fill: Fill<'_>,
    ) -> Result<Machine, Error> {
        let inputs = Inputs {
            entry: code.loaded.entry,
            files: &|name| self.arrays.contents(name).or_else(|| document.files.get(name)).cloned(),
            fill,
            handler: self.handler.as_ref().map(|(program, entry)| (program, *entry)),
            keep_ended_bytes,
        };
        let Some(dispatches) = &self.launch.dispatches else {
            return Ok(Machine::new(code.program(), &self.launch, inputs)?);
        };
        if let Some(key) = self.launch.own_dispatch_key() {
            return Err(Error::new(format!("the launch has both `dispatches` and `{key}`: move that into a dispatch")));
        }
        let mut requests = Vec::new();
        for (index, keys) in dispatches.iter().enumerate() {
            let named = keys.entry.as_deref().map(|name| locate(code.program(), Some(name))).transpose();
            let named = named.map_err(|error| Error::new(format!("dispatch {index}: {error}")))?;
            requests.push(DispatchRequest::listed(keys, named.map_or(inputs.entry, |(entry, _)| entry)));
        }
        Ok(Machine::with_queue(code.program(), &self.launch, &requests, inputs)?)
    }
}

fn file_size(document: &Document, name: &str) -> u64 {
    document.files.get(name).map_or(0, |bytes| bytes.len() as u64)
}

/// Of a dispatch, as far as its keys tell without the kernel.
fn work_items(grid: &[Integer], workgroups: &[Integer], workgroup: &[Integer]) -> u64 {
    const USUAL_WORKGROUP: [Integer; 1] = [Integer(64)];
    let workgroup = if workgroup.is_empty() { &USUAL_WORKGROUP } else { workgroup };
    let factors = if workgroups.is_empty() { [grid, &[]] } else { [workgroups, workgroup] };
    factors.into_iter().flatten().fold(1, |items, size| items.saturating_mul(size.0))
}

/// What to tell the user if a grid is smaller than one workgroup.
pub fn small_grid(machine: &Machine) -> Option<String> {
    let mut dispatches = machine.dispatches().enumerate();
    dispatches.find_map(|(index, (grid, _))| Some(machine.in_dispatch(index, why_small(grid)?)))
}

fn why_small(grid: &Grid) -> Option<String> {
    let axis = (0..3).find(|&axis| grid.size[axis] < grid.workgroup[axis])?;
    let (size, workgroup) = (grid.size[axis], grid.workgroup[axis]);
    Some(format!(
        "In {}, `grid` is {size} and `workgroup` is {workgroup}, so no workgroup is whole. `grid` counts work-items, \
         where HIP's counts workgroups: for that many workgroups, write {}, or use `workgroups`.",
        ["x", "y", "z"][axis],
        u64::from(size) * u64::from(workgroup)
    ))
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
    Input::open(bytes.clone(), reading_of(name, bytes), MAX_BYTES_IN_PAGE)
}

/// Raw machine code is the one kind of input that its content does not give away. But RGA calls code objects `*.bin`.
pub fn reading_of(name: &str, bytes: &[u8]) -> Option<Reading> {
    (name.to_ascii_lowercase().ends_with(".bin") && !is_recognisable(bytes)).then_some(Reading::Raw)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan_in_page(source: &'static str, bytes: u64) -> Result<PreparedLaunch, Error> {
        let source = Source { bytes: source.into(), target: "gfx900".parse().ok(), ..Source::default() };
        let code = Code::load(Code::open(&source, MAX_BYTES_IN_PAGE).unwrap(), &source).unwrap();
        let launch = Some(format!(r#"{{"buffers": [{{"name": "x", "type": "u8", "count": {bytes}}}]}}"#));
        PreparedLaunch::for_page(&Document { source, launch, ..Document::default() }, &code, &Launch::default)
    }

    #[test]
    fn the_page_refuses_more_memory_than_it_can_keep_copies_of() {
        assert!(plan_in_page("s_endpgm", 256 << 20).is_ok());
        assert!(plan_in_page("s_endpgm", 2 << 30).unwrap_err().to_string().contains("take 2048 MiB"));
        assert!(plan_in_page("s_endpgm\n.comm x, 4", 256 << 20).unwrap_err().to_string().contains("up to 256 MiB"));
    }
}
