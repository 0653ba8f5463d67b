//! The saved file: a document of any size. It is not compressed, because the page writes one after every change.

use super::format::{self, ENVELOPE_BYTES, VERSION};
use super::{Document, OpenError};
use crate::object::Bytes;
use crate::sliced::at_once;

const MAGIC: &[u8] = b"\x89WAVESTEP\r\n\0";
const WHAT: &str = "saved file";
const MAX_MB: usize = 1024;

pub const EXTENSION: &str = "wavestep";

pub fn is_saved_file(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

pub fn write(document: &Document) -> Result<Vec<u8>, OpenError> {
    at_once(write_in_slices(document))
}

pub async fn write_in_slices(document: &Document) -> Result<Vec<u8>, OpenError> {
    if document.bulk() > (MAX_MB as u64) << 20 {
        return Err(OpenError::TooLarge("document", MAX_MB));
    }
    let mut file = [MAGIC, &[0; ENVELOPE_BYTES]].concat();
    document.write_parts(&mut file).await;
    format::seal(&mut file[MAGIC.len()..], VERSION).await;
    Ok(file)
}

pub fn read(file: &Bytes) -> Result<Document, OpenError> {
    let (version, body) = format::unseal(file.strip_prefix(MAGIC).ok_or(OpenError::Foreign(WHAT))?, WHAT)?;
    Document::read_parts(version, &file.slice_ref(body)).map_err(|reason| OpenError::Malformed(WHAT, reason))
}

/// A saved file without the contents of the inputs, to amend an earlier one that has them.
pub fn write_amendment(document: &Document) -> Vec<u8> {
    let mut document = Document { files: Default::default(), ..document.clone() };
    let sources = [Some(&mut document.source), document.other.as_mut(), document.opened.as_mut()];
    sources.into_iter().flatten().for_each(|it| it.bytes.clear());
    write(&document).unwrap_or_default()
}

/// An empty amendment changes nothing.
pub fn read_amended(file: &Bytes, amendment: &Bytes) -> Result<Document, OpenError> {
    let earlier = read(file)?;
    if amendment.is_empty() {
        return Ok(earlier);
    }
    let mut document = Document { files: earlier.files, has_raw_arrays: earlier.has_raw_arrays, ..read(amendment)? };
    document.source.bytes = earlier.source.bytes;
    document.other.iter_mut().zip(earlier.other).for_each(|(other, earlier)| other.bytes = earlier.bytes);
    document.opened.iter_mut().zip(earlier.opened).for_each(|(opened, earlier)| opened.bytes = earlier.bytes);
    Ok(document)
}
