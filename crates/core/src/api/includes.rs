//! A source's included files and outside symbols. They are among a document's files, so that they are stored, undone
//! and shared with it.

use std::collections::BTreeMap;

use crate::input::{Input, Loaded, included_file};
use crate::object::Bytes;
use crate::syntax::Environment;

pub type Files = BTreeMap<String, Bytes>;

/// What their keys start with. The file of a symbol holds its value in decimal.
const FILE: &str = "include:";
const SYMBOL: &str = "defsym:";
/// Likewise, for the files that the program was compiled from.
pub const COMPILED: &str = "source:";

pub fn file_key(name: &str) -> String {
    format!("{FILE}{name}")
}

/// A dropped file comes without its folder.
pub fn dropped_file_key(name: &str) -> String {
    file_key(&format!("*/{name}"))
}

pub fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn add_symbol(files: &mut Files, name: &str, value: i64) {
    files.insert(format!("{SYMBOL}{name}"), value.to_string().into());
}

pub fn is_for_source(key: &str) -> bool {
    [FILE, SYMBOL, COMPILED].iter().any(|prefix| key.starts_with(prefix))
}

/// Whether the code was assembled with it.
pub fn is_used(key: &str, input: &Input, loaded: &Loaded) -> bool {
    let is_found = |name: &String| input.environment().find(name).is_some_and(|(found, _)| file_key(found) == key);
    (key.starts_with(SYMBOL) && input.text().is_some()) || loaded.included.iter().any(is_found)
}

/// What it is and its name, for people.
pub fn describe(key: &str) -> Option<(&'static str, &str)> {
    let file = key.strip_prefix(FILE).map(|name| ("included file", name.trim_start_matches("*/")));
    file.or(key.strip_prefix(SYMBOL).map(|name| ("symbol", name)))
}

fn own<'a>(files: &'a Files, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a Bytes)> {
    files.iter().filter_map(move |(key, bytes)| Some((key.strip_prefix(prefix)?, bytes)))
}

/// Gives the input its part of the files, and says whether that changed it.
pub fn supply(input: &mut Input, files: &Files) -> bool {
    let old = input.environment();
    let file = |(name, bytes): (&str, &Bytes)| {
        let known = old.files.get(name).filter(|file| file.bytes == *bytes);
        (name.to_owned(), known.cloned().unwrap_or_else(|| included_file(bytes.clone())))
    };
    let symbol = |(name, text): (&str, &Bytes)| Some((name.to_owned(), str::from_utf8(text).ok()?.parse().ok()?));
    let new = Environment {
        files: own(files, FILE).map(file).collect(),
        symbols: own(files, SYMBOL).filter_map(symbol).collect(),
    };
    let has_changed = new != *old;
    if has_changed {
        input.set_environment(new);
    }
    has_changed
}
