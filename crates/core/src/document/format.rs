//! What links and saved files share: a document as named parts, inside an envelope that shows damage.

use serde_json::Value;

use super::Document;
use crate::npy::is_array_file;
use crate::object::Bytes;
use crate::sliced::pause;

/// Step `i` turns the JSON of version `i + 1` into that of version `i + 2`.
const UPGRADES: &[fn(&mut Value)] = &[move_comparison_out_of_rewrite];

pub const VERSION: u32 = UPGRADES.len() as u32 + 1;

/// The envelope is a checksum, the body's length and the version, and is the same in every version.
pub const ENVELOPE_BYTES: usize = 12;
/// Sixteen bytes at a time, since the page seals all of its work after a change.
const BYTES_IN_A_PIECE: usize = 1 << 20;
static CRC_32: crc::Crc<u32, crc::Table<16>> = crc::Crc::<u32, crc::Table<16>>::new(&crc::CRC_32_ISO_HDLC);

const FILE_PREFIX: &str = "file/";
/// For numpy's files. A release that would take their headers for data refuses such a part.
const ARRAY_PREFIX: &str = "array/";

/// Why a link or a saved file does not open. Each variant starts with which of the two it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpenError {
    #[error("this is not a Wavestep {0}")]
    Foreign(&'static str),
    #[error("the {0} is damaged: it was cut short. Ask for it again, and copy all of it")]
    CutShort(&'static str),
    #[error("the {0} is damaged: its checksum does not match. Ask for it again")]
    Altered(&'static str),
    /// Its checksum is right, so the likely cause is something that a later release added, such as a target.
    #[error("the {0} holds something that this Wavestep cannot read: {1}. If a newer one made it, update")]
    Malformed(&'static str, String),
    #[error("the {0} was made by a newer Wavestep (format {1}; this one reads up to {VERSION}). Update, then open it")]
    Newer(&'static str, u32),
    #[error("the {0} holds more than {1} MB, which is the limit")]
    TooLarge(&'static str, usize),
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    bytes.get(4 * index..)?.first_chunk().copied().map(u32::from_le_bytes)
}

/// Fills in the envelope at the start of `sealed`, for the body that follows it.
pub async fn seal(sealed: &mut [u8], version: u32) {
    let length = (sealed.len() - ENVELOPE_BYTES) as u32;
    sealed[4..8].copy_from_slice(&length.to_le_bytes());
    sealed[8..12].copy_from_slice(&version.to_le_bytes());
    let mut checksum = CRC_32.digest();
    for piece in sealed[4..].chunks(BYTES_IN_A_PIECE) {
        checksum.update(piece);
        pause().await;
    }
    sealed[..4].copy_from_slice(&checksum.finalize().to_le_bytes());
}

/// The version and the body. Anything after the body is ignored.
pub fn unseal<'a>(sealed: &'a [u8], what: &'static str) -> Result<(u32, &'a [u8]), OpenError> {
    let [Some(checksum), Some(length), Some(version)] = [0, 1, 2].map(|index| word(sealed, index)) else {
        return Err(OpenError::CutShort(what));
    };
    let body = sealed[ENVELOPE_BYTES..].get(..length as usize).ok_or(OpenError::CutShort(what))?;
    if checksum != CRC_32.checksum(&sealed[4..ENVELOPE_BYTES + body.len()]) || version == 0 {
        return Err(OpenError::Altered(what));
    }
    if version > VERSION {
        return Err(OpenError::Newer(what, version));
    }
    Ok((version, body))
}

impl Document {
    pub(super) async fn write_parts(&self, out: &mut Vec<u8>) {
        let json = serde_json::to_vec(self).expect("a document has only strings as keys");
        let mut parts = vec![("document".to_owned(), &json[..])];
        for (name, content) in &self.files {
            let prefix = if is_array_file(content) && !self.has_raw_arrays { ARRAY_PREFIX } else { FILE_PREFIX };
            parts.push((format!("{prefix}{name}"), content));
        }
        let sources =
            [("other", self.other.as_ref()), ("opened", self.opened.as_ref()), ("source", Some(&self.source))];
        parts.extend(sources.into_iter().filter_map(|(name, source)| Some((name.into(), &source?.bytes[..]))));
        out.reserve(parts.iter().map(|(name, content)| 8 + name.len() + content.len()).sum());
        for field in parts.iter().flat_map(|(name, content)| [name.as_bytes(), content]) {
            out.extend((field.len() as u32).to_le_bytes());
            for piece in field.chunks(BYTES_IN_A_PIECE) {
                out.extend(piece);
                pause().await;
            }
        }
    }

    pub(super) fn read_parts(version: u32, whole: &Bytes) -> Result<Self, String> {
        let mut parts = &whole[..];
        let (_, json) = next_part(&mut parts)?;
        let mut json: Value = serde_json::from_slice(json).map_err(|error| error.to_string())?;
        UPGRADES[version as usize - 1..].iter().for_each(|upgrade| upgrade(&mut json));
        let mut document: Self = serde_json::from_value(json).map_err(|error| error.to_string())?;
        while !parts.is_empty() {
            let (name, content) = next_part(&mut parts)?;
            let content = whole.slice_ref(content);
            document.has_raw_arrays |= name.starts_with(FILE_PREFIX) && is_array_file(&content);
            match (name.strip_prefix(FILE_PREFIX).or(name.strip_prefix(ARRAY_PREFIX)), name) {
                (Some(file), _) => drop(document.files.insert(file.into(), content)),
                (_, "source") => document.source.bytes = content,
                (_, "other") => document.other.get_or_insert_default().bytes = content,
                (_, "opened") => document.opened.get_or_insert_default().bytes = content,
                _ => return Err("it has a part of an unknown kind".into()),
            }
        }
        Ok(document)
    }
}

fn next_part<'a>(rest: &mut &'a [u8]) -> Result<(&'a str, &'a [u8]), String> {
    let mut piece = || {
        let length = word(rest, 0)? as usize;
        rest.split_off(..4)?;
        rest.split_off(..length)
    };
    let mut part = || Some((str::from_utf8(piece()?).ok()?, piece()?));
    part().ok_or_else(|| "one of its parts is incomplete".into())
}

/// In version 1 a second program took the place of the passes in Rewrite, and its diff was exact.
fn move_comparison_out_of_rewrite(document: &mut Value) {
    let Some(keys) = document.as_object_mut().filter(|keys| keys.get("other").is_some_and(Value::is_object)) else {
        return;
    };
    keys.insert("compare".into(), serde_json::json!({"is_exact": true}));
    if let Some(view) = keys.get_mut("view").and_then(Value::as_object_mut) {
        view.get_mut("mode").filter(|mode| *mode == "rewrite").into_iter().for_each(|mode| *mode = "compare".into());
        view.remove("rewrite.row").into_iter().for_each(|row| _ = view.insert("compare.row".into(), row));
    }
}
