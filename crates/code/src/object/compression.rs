//! Unpacks zlib and zstd, which bundles and debug sections are compressed with.

use std::io::Read;

#[derive(Clone, Debug)]
pub struct Compression {
    pub is_zstd: bool,
    /// Of all the data, unpacked.
    pub size: usize,
}

impl Compression {
    /// The first `wanted` bytes, unless the data is damaged.
    pub fn unpack(&self, data: &[u8], wanted: usize) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.is_zstd {
            let (window, mut rest) = (self.size.max(128 << 20) as u64, data);
            // A linker writes a large section as several frames.
            while bytes.len() < wanted {
                let decoder = ruzstd::decoding::StreamingDecoder::new_with_max_window_size(&mut rest, window).ok()?;
                decoder.take((wanted - bytes.len()) as u64).read_to_end(&mut bytes).ok()?;
            }
        } else {
            bytes = match miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(data, wanted) {
                Ok(bytes) => bytes,
                Err(stop) if stop.status == miniz_oxide::inflate::TINFLStatus::HasMoreOutput => stop.output,
                Err(_) => return None,
            };
        }
        (bytes.len() == wanted).then_some(bytes)
    }
}
