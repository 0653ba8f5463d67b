//! The JSON that Triton writes beside a compiled kernel.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json::{from_json, is_default};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, try_from = "Value")]
pub enum Triton {
    /// The name of the file.
    File(String),
    Metadata(TritonMetadata),
}

/// The keys that a launch depends on. The others are passed over, and so stay out of links.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TritonMetadata {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub arch: Option<String>,
    pub num_warps: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub num_ctas: Option<u32>,
    /// LDS, in bytes.
    pub shared: u32,
    /// Bytes for each workgroup. A release of Triton that has one of these keys appends a pointer argument for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub global_scratch_size: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub profile_scratch_size: Option<u32>,
}

impl TryFrom<Value> for Triton {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(name) => Ok(Self::File(name)),
            _ => from_json(value).map(Self::Metadata),
        }
    }
}
