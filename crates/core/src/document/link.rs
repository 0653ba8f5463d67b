//! The permalink: a compressed document in a URL's fragment, which a browser never sends to a server.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params};
use miniz_oxide::inflate;

use super::format::{self, ENVELOPE_BYTES, VERSION};
use super::{Document, OpenError};
use crate::sliced::{at_once, pause};

/// Where `cargo xtask serve` serves the page.
pub const DEFAULT_BASE: &str = "http://127.0.0.1:8080/";
const MARKER: &str = "#ws=";
const WHAT: &str = "link";
/// Chat and mail programs leave a last `-` or `_` out of a link, so the data ends in a letter that means nothing.
const LAST_LETTER: char = 'z';
/// Firefox refuses a URL of more than 1 MiB.
const MAX_FRAGMENT: usize = 1_000_000;
const MAX_UNPACKED_MB: usize = 16;
const LEVEL: i32 = 7;
const BYTES_IN_A_PIECE: usize = 64 << 10;

/// Whether `text` is a link and nothing else, though it may be damaged.
pub fn is_link(text: &[u8]) -> bool {
    let first_word = text.split(|byte| b" \t\r\n>".contains(byte)).find(|word| !word.is_empty()).unwrap_or_default();
    memchr::memmem::find(first_word, MARKER.as_bytes()).is_some()
}

/// `None` if the document is too large for a link.
pub fn write(document: &Document, base: &str) -> Option<String> {
    at_once(write_in_slices(document, base))
}

pub async fn write_in_slices(document: &Document, base: &str) -> Option<String> {
    if document.bulk() > (MAX_UNPACKED_MB as u64) << 20 {
        return None;
    }
    let mut parts = Vec::new();
    document.write_parts(&mut parts).await;
    let fragment = fragment(&parts, VERSION).await;
    let page = base.split('#').next().unwrap_or_default();
    (parts.len() <= MAX_UNPACKED_MB << 20 && fragment.len() <= MAX_FRAGMENT).then(|| format!("{page}{fragment}"))
}

pub(super) async fn fragment(parts: &[u8], version: u32) -> String {
    let mut sealed = vec![0; ENVELOPE_BYTES];
    let mut compressor = CompressorOxide::new(create_comp_flags_from_zip_params(LEVEL, 0, 0));
    let pieces = parts.chunks(BYTES_IN_A_PIECE).map(|piece| (piece, TDEFLFlush::None));
    for (piece, flush) in pieces.chain([(&[][..], TDEFLFlush::Finish)]) {
        compress_to_output(&mut compressor, piece, flush, |bytes| {
            sealed.extend(bytes);
            true
        });
        pause().await;
    }
    format::seal(&mut sealed, version).await;
    // Whole groups of base64, so that a reader can drop whatever follows the last one.
    sealed.resize(sealed.len().next_multiple_of(3), 0);
    format!("{MARKER}{}{LAST_LETTER}", URL_SAFE_NO_PAD.encode(sealed))
}

/// Takes a whole link, or its fragment with or without the `#`.
pub fn read(link: &str) -> Result<Document, OpenError> {
    let data = link.split_once(MARKER).map(|(_, data)| data).or(link.strip_prefix(&MARKER[1..]));
    let mut digits = base64_digits(data.ok_or(OpenError::Foreign(WHAT))?);
    digits.truncate(digits.len() / 4 * 4);
    let sealed = URL_SAFE_NO_PAD.decode(digits).map_err(|_| OpenError::Altered(WHAT))?;
    let (version, body) = format::unseal(&sealed, WHAT)?;
    let parts = inflate::decompress_to_vec_with_limit(body, MAX_UNPACKED_MB << 20).map_err(|error| {
        if error.status == inflate::TINFLStatus::HasMoreOutput {
            OpenError::TooLarge(WHAT, MAX_UNPACKED_MB)
        } else {
            OpenError::Altered(WHAT)
        }
    })?;
    Document::read_parts(version, &parts.into()).map_err(|reason| OpenError::Malformed(WHAT, reason))
}

/// Without what mail adds to a long line (breaks, indents, quote marks), and with a browser's `%` escapes undone.
fn base64_digits(data: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(data.len());
    let mut pieces = data.split('%');
    bytes.extend(pieces.next().unwrap_or_default().bytes());
    for piece in pieces {
        let escaped = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(escaped.into_iter().chain(piece.bytes().skip(2)));
    }
    bytes.retain(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    bytes
}
