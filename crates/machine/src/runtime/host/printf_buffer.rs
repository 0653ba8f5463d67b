//! The buffer of records that OpenCL's `printf` fills, and HIP's with `-mprintf-kind=buffered`.
//!
//! A lane reserves a record by raising the count in dword 0, and then stores it. The runtime prints once the kernel has
//! ended. We print each record as soon as it is whole, so that it has a wave and a step and survives a fault.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::format::{Arguments, Packed, Words, little_endian, print};
use super::output::{Caller, Output, Stream};
use super::structures::structure;
use crate::state::address::{HOST_SERVICES, PRINTF_BUFFER};
use crate::state::memory::Memory;

const BYTES: u64 = 32 << 20;
const RECORDS_START: u64 = 8;
// A HIP record's first dword.
const TO_STDERR: u64 = 1;
const HASHED: u64 = 2;

/// An entry of the metadata's `amdhsa.printf`.
#[derive(Debug)]
struct FormatEntry {
    /// Of the arguments, in OpenCL.
    sizes: Vec<usize>,
    text: Vec<u8>,
}

#[derive(Clone, Debug)]
struct Record {
    /// For each of its bytes.
    is_stored: Vec<bool>,
    /// How many of those are set.
    stored: usize,
    /// The latest instruction that stored to it, or else the one that reserved it.
    caller: Caller,
    lane: u8,
}

#[derive(Clone, Debug)]
pub struct PrintfBuffer {
    is_opencl: bool,
    /// By OpenCL's id, or by HIP's hash.
    formats: Rc<BTreeMap<u64, FormatEntry>>,
    /// What dword 0 last held.
    used: u64,
    /// Those not yet printed, by their addresses.
    open: Rc<BTreeMap<u64, Record>>,
}

/// `ID:COUNT:SIZE:...:FORMAT`, in which a colon and control characters are escaped.
fn opencl_format(entry: &str) -> Option<(u64, FormatEntry)> {
    const ESCAPES: [(&str, &str); 7] = [
        ("\\72", ":"),
        ("\\a", "\x07"),
        ("\\b", "\x08"),
        ("\\f", "\x0c"),
        ("\\n", "\n"),
        ("\\r", "\r"),
        ("\\v", "\x0b"),
    ];
    let mut fields = entry.split(':');
    let (id, count) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let sizes = fields.by_ref().take(count).map(|size| size.parse().ok()).collect::<Option<_>>()?;
    let text = fields.collect::<Vec<_>>().join(":");
    let text = ESCAPES.iter().fold(text, |text, (escape, meant)| text.replace(escape, meant));
    Some((id, FormatEntry { sizes, text: text.into() }))
}

/// `0:0:HASH,FORMAT`.
fn hip_format(entry: &str) -> Option<(u64, FormatEntry)> {
    let (hash, text) = entry.strip_prefix("0:0:")?.split_once(',')?;
    Some((u64::from_str_radix(hash, 16).ok()?, FormatEntry { sizes: Vec::new(), text: text.into() }))
}

impl PrintfBuffer {
    /// For a program with these entries in `amdhsa.printf`. One that has none needs no buffer.
    pub fn new(entries: &[&str]) -> Option<Self> {
        let is_opencl = hip_format(entries.first()?).is_none();
        let formats = entries.iter().copied().filter_map(if is_opencl { opencl_format } else { hip_format });
        Some(Self { is_opencl, formats: Rc::new(formats.collect()), used: 0, open: Rc::default() })
    }

    /// OpenCL makes no hostcalls, so its buffer takes their place.
    pub fn address(&self) -> u64 {
        if self.is_opencl { HOST_SERVICES } else { PRINTF_BUFFER }
    }

    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.address()) < BYTES
    }

    pub fn map(&self, memory: &mut Memory) {
        memory.map(structure("printf buffer", self.address(), BYTES, &[(4, 4, BYTES - RECORDS_START)]));
    }

    /// Takes note of one lane's store of `size` bytes.
    pub fn stored(&mut self, memory: &mut Memory, store: (u64, u32), caller: Caller, lane: u8, output: &mut Output) {
        let (address, size) = store;
        if address == self.address() {
            return self.reserve(memory, caller, lane, output);
        }
        let open = Rc::make_mut(&mut self.open);
        let Some((&start, record)) = open.range_mut(..=address).next_back() else { return };
        for is_stored in record.is_stored.iter_mut().skip((address - start) as usize).take(size as usize) {
            record.stored += usize::from(!std::mem::replace(is_stored, true));
            (record.caller, record.lane) = (caller, lane);
        }
        if record.stored == record.is_stored.len() {
            self.finish(start, memory, output);
        }
    }

    fn reserve(&mut self, memory: &mut Memory, caller: Caller, lane: u8, output: &mut Output) {
        let mut count = [0; 4];
        memory.read(self.address(), &mut count);
        let before = std::mem::replace(&mut self.used, little_endian(&count).min(BYTES - RECORDS_START));
        if self.used > before {
            let (start, size) = (self.address() + RECORDS_START + before, (self.used - before) as usize);
            let record = Record { is_stored: vec![false; size], stored: 0, caller, lane };
            // Padding may never be stored, and must end a string all the same.
            memory.write(start, &vec![0; size]);
            Rc::make_mut(&mut self.open).insert(start, record);
            self.flush(caller.wave, memory, output);
        }
    }

    /// Prints the records that a wave has stored to and left, though some of their bytes are only padding.
    pub fn flush(&mut self, wave: u64, memory: &mut Memory, output: &mut Output) {
        let left = self.open.iter().filter(|(_, record)| record.caller.wave == wave && record.stored > 0);
        for start in left.map(|(&start, _)| start).collect::<Vec<_>>() {
            self.finish(start, memory, output);
        }
    }

    fn finish(&mut self, start: u64, memory: &mut Memory, output: &mut Output) {
        let Some(record) = Rc::make_mut(&mut self.open).remove(&start) else { return };
        let mut bytes = vec![0; record.is_stored.len()];
        memory.read(start, &mut bytes);
        if let Some((stream, text)) = self.text_of(&bytes) {
            output.add(record.caller, record.lane, stream, &text);
        }
        // A wave that holds the old count merely tries again.
        if self.open.is_empty() && self.used > BYTES / 2 {
            self.used = 0;
            memory.write(self.address(), &[0; 4]);
        }
    }

    fn text_of(&self, record: &[u8]) -> Option<(Stream, Vec<u8>)> {
        let (head, bytes) = record.split_at_checked(4)?;
        let head = little_endian(head);
        if self.is_opencl {
            let FormatEntry { sizes, text } = self.formats.get(&head)?;
            return Some((Stream::Stdout, print(text, &mut Packed { sizes, bytes })));
        }
        let mut words = Words(bytes);
        let format = match head & HASHED {
            0 => words.take_string()?,
            _ => &self.formats.get(&little_endian(words.number()?))?.text,
        };
        Some((if head & TO_STDERR != 0 { Stream::Stderr } else { Stream::Stdout }, print(format, &mut words)))
    }
}
