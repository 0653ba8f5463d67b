//! The files and symbols that a source is given from outside.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::object::Bytes;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    /// By the name that the source gives. `*/NAME` stands for a file of that name in any folder.
    pub files: BTreeMap<String, IncludedFile>,
    /// Set before the first line, as by `--defsym`.
    pub symbols: Vec<(String, i64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct IncludedFile {
    pub bytes: Bytes,
    /// `None` for a binary file.
    pub text: Option<Arc<str>>,
}

impl Environment {
    /// The file that a source means by `name`, and its key among `files`.
    pub fn find(&self, name: &str) -> Option<(&String, &IncludedFile)> {
        let in_any_folder = || format!("*/{}", name.rsplit(['/', '\\']).next().unwrap_or(name));
        self.files.get_key_value(name).or_else(|| self.files.get_key_value(&in_any_folder()))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.files.values().filter_map(|file| file.text.as_deref())
    }
}
