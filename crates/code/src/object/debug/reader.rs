//! Lets `gimli` read shared bytes, so that what it has parsed can be kept without a copy of the sections.

use std::borrow::Cow;

use bytes::Buf;
use gimli::{Error, LittleEndian, ReaderOffsetId, Result};

use crate::object::Bytes;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reader(pub Bytes);

impl Reader {
    fn require(&self, length: usize) -> Result<()> {
        if length <= self.0.len() { Ok(()) } else { Err(Error::UnexpectedEof(gimli::Reader::offset_id(self))) }
    }

    /// As a name or a path to show: of a bounded length, and without control characters.
    pub fn name(&self) -> String {
        const LONGEST: usize = 4096;
        String::from_utf8_lossy(&self.0[..self.0.len().min(LONGEST)]).replace(char::is_control, "\u{fffd}")
    }
}

impl gimli::Reader for Reader {
    type Endian = LittleEndian;
    type Offset = usize;

    fn endian(&self) -> LittleEndian {
        LittleEndian
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn empty(&mut self) {
        self.0.advance(self.0.len());
    }

    fn truncate(&mut self, length: usize) -> Result<()> {
        self.require(length).map(|()| self.0.truncate(length))
    }

    fn offset_from(&self, base: &Self) -> usize {
        self.0.as_ptr().addr().wrapping_sub(base.0.as_ptr().addr())
    }

    fn offset_id(&self) -> ReaderOffsetId {
        ReaderOffsetId(self.0.as_ptr().addr() as u64)
    }

    fn lookup_offset_id(&self, id: ReaderOffsetId) -> Option<usize> {
        usize::try_from(id.0.checked_sub(self.offset_id().0)?).ok().filter(|&offset| offset <= self.0.len())
    }

    fn find(&self, byte: u8) -> Result<usize> {
        memchr::memchr(byte, &self.0).ok_or(Error::UnexpectedEof(self.offset_id()))
    }

    fn skip(&mut self, length: usize) -> Result<()> {
        self.require(length).map(|()| self.0.advance(length))
    }

    fn split(&mut self, length: usize) -> Result<Self> {
        let mut front = self.clone();
        front.truncate(length)?;
        self.0.advance(length);
        Ok(front)
    }

    fn to_slice(&self) -> Result<Cow<'_, [u8]>> {
        Ok(Cow::Borrowed(&self.0))
    }

    fn to_string(&self) -> Result<Cow<'_, str>> {
        str::from_utf8(&self.0).map(Cow::Borrowed).map_err(|_| Error::BadUtf8)
    }

    fn to_string_lossy(&self) -> Result<Cow<'_, str>> {
        Ok(String::from_utf8_lossy(&self.0))
    }

    fn read_slice(&mut self, into: &mut [u8]) -> Result<()> {
        self.require(into.len()).map(|()| self.0.copy_to_slice(into))
    }
}
