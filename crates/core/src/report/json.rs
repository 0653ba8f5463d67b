//! What the reports' JSON has in common.

use serde::{Serialize, Serializer};

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a report has only strings as keys")
}

/// An address or a register's bits. It is a string, since JavaScript's numbers hold only 53 bits.
#[derive(Clone, Copy)]
pub struct Hex(pub u64);

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&format_args!("{:#x}", self.0))
    }
}
