//! Finds out what an input is, and indexes what is inside.

use std::sync::{Arc, Mutex};

use super::blob::Blob;
use super::content::Content;
use super::found::Found;
use super::text::{Text, decode_text};
use super::types::{Candidate, DumpExtent, DumpedRegister, Entry, InputError, Reading, unreadable};
use super::{binary, choose, crash, detect, source};
use crate::isa::{Processor, Target};
use crate::object::{Bytes, Container, Stranger};
use crate::syntax::{Environment, named_target};

/// The largest input on the command line.
pub const MAX_BYTES: usize = 1 << 30;
/// The largest input in the page.
pub const MAX_BYTES_IN_PAGE: usize = 256 << 20;

/// A binary is only searched, and stays where it is, so it may be this many times larger.
const BINARY_FACTOR: usize = 16;

/// An input whose kind is known and whose contents are indexed. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Input {
    pub(super) found: Arc<Found<Content>>,
    pub(super) text: Option<Arc<Text>>,
    pub(super) registers: Arc<[DumpedRegister]>,
    pub(super) dump_extent: DumpExtent,
    pub(super) environment: Arc<Environment>,
    pub(super) ranking: Arc<Mutex<Option<Ranking>>>,
}

/// An entry, and the likely targets for it.
type Ranking = (Option<String>, Vec<Candidate>);

impl Input {
    /// `max_bytes` limits text, raw code, and whatever a bundle unpacks to.
    pub fn open(bytes: Bytes, forced: Option<Reading>, max_bytes: usize) -> Result<Self, InputError> {
        let is_binary = forced.map_or(Container::describe(&bytes).is_some(), Reading::is_binary);
        let is_searched = is_binary && forced != Some(Reading::Raw);
        let limit = if is_searched { max_bytes.saturating_mul(BINARY_FACTOR) } else { max_bytes };
        if bytes.len() > limit {
            let (size, limit) = (bytes.len().div_ceil(1 << 20), limit >> 20);
            return Err(unreadable(format!("the input has {size} MB, and the limit is {limit} MB")));
        }
        let text = if is_binary { None } else { Text::decode(&bytes) };
        let registers = text.as_ref().map(|text| crash::find_registers(text.clean()));
        // One such line may be there by chance.
        let registers = registers.filter(|registers| registers.len() > 1).unwrap_or_default();
        let found = match &text {
            _ if bytes.is_empty() => return Err(unreadable(detect::EMPTY)),
            Some(text) => detect::read(text.clean(), forced, !registers.is_empty())
                .and_then(|it| unwrap_binaries(it, max_bytes))?,
            None if forced == Some(Reading::Raw) => {
                Found::new(Content::Code(vec![Blob { bytes, ..Blob::default() }]), Reading::Raw, "raw machine code")
            }
            None => binary::open(&[bytes], max_bytes)?.map(Content::Binary),
        };
        // In source, `s0 = 0x10` is an assignment.
        let registers =
            if matches!(found.content, Content::Listing(_) | Content::Nothing) { registers } else { Vec::new() };
        let dump = text.as_ref().filter(|_| !registers.is_empty());
        Ok(Self {
            found: Arc::new(found),
            dump_extent: dump.map(|text| crash::extent(text.clean())).unwrap_or_default(),
            text: text.map(Arc::new),
            registers: registers.into(),
            environment: Arc::default(),
            ranking: Arc::default(),
        })
    }

    pub fn reading(&self) -> Reading {
        self.found.reading
    }

    /// How it was read, in a few words: "array", "dump of bytes", "compressed offload bundle".
    pub fn description(&self) -> &'static str {
        self.found.description
    }

    /// The other readings that make sense to offer.
    pub fn other_readings(&self) -> Vec<Reading> {
        let fits = |reading: &Reading| reading.is_binary() == self.text.is_none() && *reading != self.reading();
        Reading::ALL.into_iter().filter(fits).collect()
    }

    /// The input as text, unless it is binary. Damaged text is given as it was repaired.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref().map(Text::original)
    }

    pub(super) fn clean_text(&self) -> &str {
        self.text.as_deref().map_or("", Text::clean)
    }

    /// The targets that the input names.
    pub fn targets(&self) -> Vec<Target> {
        match &self.found.content {
            Content::Binary(container) => container.targets(),
            Content::Sources(sources) if sources[0].target.is_none() => {
                self.environment.texts().find_map(named_target).into_iter().collect()
            }
            Content::Sources(sources) => sources.iter().filter_map(|source| source.target).collect(),
            Content::Listing(paste) => paste.target.into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The processors that the input has code for and Wavestep does not have.
    pub fn strangers(&self) -> Vec<&Stranger> {
        let Content::Binary(container) = &self.found.content else { return Vec::new() };
        container.strangers().into_iter().chain(container.adopted.iter().map(|it| &it.0)).collect()
    }

    /// The arrays, kernels and functions inside: for one target, or for all.
    pub fn entries(&self, target: Option<Target>) -> Vec<Entry> {
        // The names in a code object are the same whichever relative it is read as.
        let any = || self.targets().is_empty().then(|| Target::from(&Processor::all()[0]));
        if let Some(relative) = self.with_relative(target.or_else(any)) {
            return relative.entries(target).into_iter().map(|entry| Entry { target: None, ..entry }).collect();
        }
        // A target that is not inside has no entries, unless the input names none.
        let named = target.map(|target| choose::match_target(&self.targets(), target).unwrap_or(target));
        match &self.found.content {
            Content::Binary(container) => binary::entries(container, named),
            Content::Code(blobs) => blobs.iter().filter_map(Blob::entry).collect(),
            Content::Sources(sources) => source::entries(self.clean_text(), sources, named),
            Content::Listing(paste) => paste.entries(self.clean_text()),
            Content::InlineAsm(_) | Content::Nothing => Vec::new(),
        }
    }

    /// The registers of a crash dump's first wave. There may be these and no code.
    pub fn registers(&self) -> &[DumpedRegister] {
        &self.registers
    }

    pub fn dump_extent(&self) -> DumpExtent {
        self.dump_extent
    }
}

/// Whether the bytes are a binary of a known kind, or lines of text, and so no raw machine code.
pub fn is_recognisable(bytes: &[u8]) -> bool {
    let start = decode_text(&bytes[..bytes.len().min(4096)]);
    // The last character may have been cut in two.
    let mut characters = start.strip_suffix(char::REPLACEMENT_CHARACTER).unwrap_or(&start).chars();
    let is_text =
        characters.all(|it| it.is_ascii_whitespace() || !(it.is_control() || it == char::REPLACEMENT_CHARACTER));
    Container::describe(bytes).is_some() || (is_text && start.len() > 4 && start.contains([' ', '\n']))
}

/// A dump or an array may hold a whole code object or bundle.
fn unwrap_binaries(found: Found<Content>, max_bytes: usize) -> Result<Found<Content>, InputError> {
    let Content::Code(blobs) = &found.content else { return Ok(found) };
    let files: Vec<_> =
        blobs.iter().map(|blob| blob.bytes.clone()).filter(|it| Container::describe(it).is_some()).collect();
    if files.is_empty() {
        return Ok(found);
    }
    let binary = binary::open(&files, max_bytes)?.map(Content::Binary);
    Ok(Found { reading: found.reading, description: "binary file written in hex", ..binary })
}
