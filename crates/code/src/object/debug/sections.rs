//! Debug sections, which are unpacked and relocated when they are first read.

use std::panic::UnwindSafe;
use std::sync::LazyLock;

use crate::object::Bytes;

type Loader = Box<dyn FnOnce() -> Bytes + Send + UnwindSafe>;

pub struct DebugSection {
    /// Such as `.debug_info`.
    pub name: String,
    bytes: LazyLock<Bytes, Loader>,
}

impl DebugSection {
    pub fn is_name(name: &[u8]) -> bool {
        name.starts_with(b".debug_")
    }

    pub fn new(name: &str, load: impl FnOnce() -> Bytes + Send + UnwindSafe + 'static) -> Self {
        Self { name: name.into(), bytes: LazyLock::new(Box::new(load)) }
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}

/// The contents of the section of this name, or none.
pub fn contents(sections: &[DebugSection], name: &str) -> Bytes {
    sections.iter().find(|section| section.name == name).map(|section| section.bytes().clone()).unwrap_or_default()
}
