//! The launch file: what runs, on which grid, with which memory. `docs/launch.md` describes each key.

mod buffer;
mod json;
mod triton;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::buffer::{Buffer, Expect, Pattern, total_size};
use self::json::{from_json, is_default};
pub use self::triton::{Triton, TritonMetadata};
pub use crate::state::number::{ElementType, Integer, Number};
pub use crate::state::shape::Shape;
pub use wavestep_code::isa::Stepping;

/// How many wave instructions a launch may run unless it says otherwise.
pub const DEFAULT_MAX_INSTRUCTIONS: u64 = 1_000_000_000;

/// How to start a kernel. Read one from JSON with serde; every key is optional.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Launch {
    /// The kernel or label to start at.
    #[serde(skip_serializing_if = "is_default")]
    pub entry: Option<String>,
    /// Work-items in x, y and z. Missing axes are 1, and an empty list means one workgroup.
    #[serde(skip_serializing_if = "is_default")]
    pub grid: Vec<Integer>,
    /// The grid in workgroups, in place of `grid`.
    #[serde(skip_serializing_if = "is_default")]
    pub workgroups: Vec<Integer>,
    /// The work-items of a workgroup in x, y and z.
    #[serde(skip_serializing_if = "is_default")]
    pub workgroup: Vec<Integer>,
    /// The workgroups of a cluster in x, y and z, in place of the kernel's `.cluster_dims`.
    #[serde(skip_serializing_if = "is_default")]
    pub cluster: Vec<Integer>,
    /// LDS added to what the kernel descriptor asks for.
    #[serde(skip_serializing_if = "is_default")]
    pub lds_bytes: Integer,
    /// Global memory.
    #[serde(skip_serializing_if = "is_default")]
    pub buffers: Vec<Buffer>,
    /// The explicit kernel arguments, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<Argument>,
    /// Registers to set in every wave, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub registers: BTreeMap<String, RegisterValue>,
    /// What Triton says of the kernel. The caller turns it into the keys above.
    #[serde(skip_serializing_if = "is_default")]
    pub triton: Option<Triton>,
    /// In place of the one that the keys above describe.
    #[serde(skip_serializing_if = "is_default")]
    pub dispatches: Option<Vec<DispatchKeys>>,
    /// The trap handler and what it finds.
    #[serde(skip_serializing_if = "is_default")]
    pub trap: TrapSettings,
    /// The silicon revision of gfx1250.
    #[serde(skip_serializing_if = "is_default")]
    pub stepping: Stepping,
    /// The run stops after this many wave instructions.
    #[serde(skip_serializing_if = "is_default")]
    pub max_instructions: Option<Integer>,
}

/// One of several dispatches. The keys mean what a launch's own do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DispatchKeys {
    #[serde(skip_serializing_if = "is_default")]
    pub entry: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub grid: Vec<Integer>,
    #[serde(skip_serializing_if = "is_default")]
    pub workgroups: Vec<Integer>,
    #[serde(skip_serializing_if = "is_default")]
    pub workgroup: Vec<Integer>,
    #[serde(skip_serializing_if = "is_default")]
    pub cluster: Vec<Integer>,
    #[serde(skip_serializing_if = "is_default")]
    pub lds_bytes: Integer,
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<Argument>,
    #[serde(skip_serializing_if = "is_default")]
    pub registers: BTreeMap<String, RegisterValue>,
    #[serde(skip_serializing_if = "is_default")]
    pub triton: Option<Triton>,
}

impl Launch {
    /// Takes out the dispatch that its own keys describe.
    pub fn take_dispatch(&mut self) -> DispatchKeys {
        use std::mem::take;
        DispatchKeys {
            entry: self.entry.take(),
            grid: take(&mut self.grid),
            workgroups: take(&mut self.workgroups),
            workgroup: take(&mut self.workgroup),
            cluster: take(&mut self.cluster),
            lds_bytes: take(&mut self.lds_bytes),
            args: take(&mut self.args),
            registers: take(&mut self.registers),
            triton: self.triton.take(),
        }
    }

    /// Undoes [`Self::take_dispatch`].
    pub fn put_dispatch(&mut self, keys: DispatchKeys) {
        let DispatchKeys { entry, grid, workgroups, workgroup, cluster, lds_bytes, args, registers, triton } = keys;
        *self = Self {
            entry,
            grid,
            workgroups,
            workgroup,
            cluster,
            lds_bytes,
            args,
            registers,
            triton,
            ..std::mem::take(self)
        };
    }

    /// The first key that describes a dispatch at the top, and so cannot stand beside `dispatches`.
    pub fn own_dispatch_key(&self) -> Option<&'static str> {
        let given = [
            ("entry", self.entry.is_some()),
            ("grid", !self.grid.is_empty()),
            ("workgroups", !self.workgroups.is_empty()),
            ("workgroup", !self.workgroup.is_empty()),
            ("cluster", !self.cluster.is_empty()),
            ("lds_bytes", self.lds_bytes.0 != 0),
            ("args", !self.args.is_empty()),
            ("registers", !self.registers.is_empty()),
            ("triton", self.triton.is_some()),
        ];
        given.into_iter().find(|key| key.1).map(|key| key.0)
    }

    /// The kernels that `dispatches` names.
    pub fn dispatched_entries(&self) -> impl Iterator<Item = &str> {
        self.dispatches.iter().flatten().filter_map(|dispatch| dispatch.entry.as_deref())
    }
}

/// A kernel argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ArgumentKeys", into = "ArgumentKeys")]
pub enum Argument {
    /// `{"buffer": "x", "offset": 4}`
    Pointer(Pointer),
    /// `{"f32": 2.0}`
    Scalar(ElementType, Number),
    /// `{"bytes": "00ff"}`
    Bytes(Vec<u8>),
}

/// An address in a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pointer {
    /// The buffer's name.
    pub buffer: String,
    /// In bytes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: Integer,
}

type ArgumentKeys = serde_json::Map<String, serde_json::Value>;

impl TryFrom<ArgumentKeys> for Argument {
    type Error = String;

    fn try_from(keys: ArgumentKeys) -> Result<Self, String> {
        const FORMS: &str = r#"write {"buffer": NAME}, {"bytes": "00ff"} or a type and a value, such as {"u32": 1}"#;
        if keys.contains_key("buffer") {
            return from_json(keys).map(Self::Pointer);
        }
        let mut entries = keys.into_iter();
        let (Some((key, value)), None) = (entries.next(), entries.next()) else {
            return Err(format!("an argument has exactly one value: {FORMS}"));
        };
        if key == "bytes" {
            return parse_bytes(&from_json::<String>(value)?).map(Self::Bytes);
        }
        let element = from_json(key.as_str()).map_err(|_| format!("unknown kind of argument `{key}`: {FORMS}"))?;
        Ok(Self::Scalar(element, from_json(value)?))
    }
}

fn parse_bytes(text: &str) -> Result<Vec<u8>, String> {
    let digits = text.trim().trim_start_matches("0x").chars().filter(|digit| !digit.is_whitespace());
    let digits: Option<Vec<u32>> = digits.map(|digit| digit.to_digit(16)).collect();
    match digits {
        Some(digits) if digits.len() % 2 == 0 => {
            Ok(digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect())
        }
        _ => Err("`bytes` takes two hex digits for each byte, such as \"00ff\"".into()),
    }
}

impl From<Argument> for ArgumentKeys {
    fn from(argument: Argument) -> Self {
        let json = match argument {
            Argument::Pointer(pointer) => serde_json::json!(pointer),
            Argument::Scalar(element, value) => serde_json::json!({ element.name(): value }),
            Argument::Bytes(bytes) => {
                serde_json::json!({ "bytes": bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>() })
            }
        };
        json.as_object().cloned().unwrap_or_default()
    }
}

/// The first value of a register.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, try_from = "serde_json::Value")]
pub enum RegisterValue {
    /// For all lanes. A number with a fraction is an f32, or in a pair of registers an f64.
    Uniform(Number),
    /// By lane, the remaining lanes being 0.
    Lanes(Vec<Number>),
    /// For a pair of registers.
    Pointer(Pointer),
}

impl TryFrom<serde_json::Value> for RegisterValue {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        match value {
            serde_json::Value::Array(_) => from_json(value).map(Self::Lanes),
            serde_json::Value::Object(_) => from_json(value).map(Self::Pointer),
            _ => from_json(value).map(Self::Uniform),
        }
    }
}

/// What happens when a wave traps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrapSettings {
    /// The code that a trap enters.
    pub handler: Handler,
    /// Whether the handler is told that a debugger is attached.
    pub debugger: bool,
    /// The queue's doorbell id, 0 to 1023.
    pub doorbell: Integer,
}

/// A choice of trap handler.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "serde_json::Value")]
pub enum Handler {
    /// Wavestep's own, which interrupts the host and halts the wave at the cause.
    #[default]
    Builtin,
    /// A trap leaves the wave faulted.
    None,
    /// The user's.
    #[serde(untagged)]
    Code(HandlerFile),
}

/// Where a user's trap handler is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HandlerFile {
    /// The name of a file in any input form.
    pub file: String,
    /// The symbol, label or array in it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entry: Option<String>,
}

impl TryFrom<serde_json::Value> for Handler {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        match value.as_str() {
            Some("builtin") => Ok(Self::Builtin),
            Some("none") => Ok(Self::None),
            None if value.is_object() => from_json(value).map(Self::Code),
            _ => Err(format!(r#"unknown handler {value}: write "builtin", "none" or {{"file": NAME}}"#)),
        }
    }
}
