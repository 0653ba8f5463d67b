//! Lines and other parts of a text, and where they stand in it.

use memchr::memchr_iter;

pub fn count_lines(text: &[u8]) -> u32 {
    memchr_iter(b'\n', text).count() as u32
}

/// Each line without its end, and its offset.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    text.split('\n').map(move |line| (offset_in(text, line), line.trim_ascii_end()))
}

/// The whole characters in the first `bytes` bytes.
pub fn start_of(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or(text)
}

/// Where `part`, a slice of `text`, starts.
pub fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr() as usize - text.as_ptr() as usize
}

pub fn span_in(text: &str, part: &str) -> std::ops::Range<usize> {
    offset_in(text, part)..offset_in(text, part) + part.len()
}
