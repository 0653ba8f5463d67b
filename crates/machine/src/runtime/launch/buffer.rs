//! A launch's buffers: what each holds at the start, and what it should hold at the end.

use serde::{Deserialize, Serialize};

use super::json::is_default;
use crate::state::number::{ElementType, Integer, Number};
use crate::state::shape::Shape;

const MAX_BUFFERS: usize = 1024;
/// For all buffers together.
const MAX_BUFFER_BYTES: u64 = 2 << 30;

/// The bytes that buffers take in all, or an error past a limit. A file counts as what `file_size` gives for it.
pub fn total_size(buffers: &[Buffer], file_size: &dyn Fn(&str) -> u64) -> Result<u64, String> {
    if buffers.len() > MAX_BUFFERS {
        return Err(format!("the launch has {} buffers, and the limit is {MAX_BUFFERS}", buffers.len()));
    }
    let size = |buffer: &Buffer| {
        let count = buffer.stated_count().unwrap_or(buffer.values.as_ref().map_or(0, |values| values.len() as u64));
        count.saturating_mul(buffer.element().size() as u64).max(buffer.file.as_deref().map_or(0, file_size))
    };
    let total = Some(buffers.iter().map(size).fold(0, u64::saturating_add));
    total
        .filter(|&total| total <= MAX_BUFFER_BYTES)
        .ok_or_else(|| "the buffers take more than the limit of 2 GiB in all: lower a `count`".into())
}

/// A named piece of global memory. At most one of `init`, `fill`, `values` and `file` gives its contents.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Buffer {
    /// How arguments and registers refer to it.
    pub name: String,
    /// The type of its elements, if its contents do not tell.
    #[serde(rename = "type", default, skip_serializing_if = "is_default")]
    pub element: Option<ElementType>,
    /// Its length in elements, if its contents do not tell.
    #[serde(default, skip_serializing_if = "is_default")]
    pub count: Option<Integer>,
    /// Its axes, in C order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shape: Option<Vec<Integer>>,
    /// A pattern.
    #[serde(default, skip_serializing_if = "is_default")]
    pub init: Option<Pattern>,
    /// One value for all elements.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fill: Option<Number>,
    /// The first elements.
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: Option<Vec<Number>>,
    /// The name of a file with its first bytes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// The file is plain bytes, even if it looks like one of numpy's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub raw: bool,
    /// Where it lies, if that matters.
    #[serde(default, skip_serializing_if = "is_default")]
    pub address: Option<Integer>,
    /// What it should hold when the run has ended. The run itself does not depend on it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Option<Expect>,
}

impl Buffer {
    pub fn element(&self) -> ElementType {
        self.element.unwrap_or_default()
    }

    /// By `count` or `shape`.
    pub fn stated_count(&self) -> Option<u64> {
        self.count.map(|count| count.0).or_else(|| Some(Shape::of(self.shape.as_ref()?).count()))
    }
}

/// Expected values, from one of `file` and `values`, with the tolerances of numpy's `allclose`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub values: Option<Vec<Number>>,
    #[serde(skip_serializing_if = "is_default")]
    pub rtol: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub atol: f64,
    /// As a buffer's.
    #[serde(skip_serializing_if = "is_default")]
    pub raw: bool,
}

/// Generated contents of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    /// 0, 1, 2 and so on.
    Iota,
    /// Any bits for integers, and values from -1 to 1 for floats. The buffer's name is the seed.
    Random,
}
