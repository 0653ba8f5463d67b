//! What the `amdhsa.kernels` metadata says about a kernel.

use rmpv::Value;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelMetadata {
    /// Hidden ones included, in order.
    pub arguments: Vec<Argument>,
    pub kernarg_segment_size: u32,
    pub group_segment_fixed_size: u32,
    pub private_segment_fixed_size: u32,
    pub uses_dynamic_stack: bool,
    pub sgpr_count: u32,
    pub vgpr_count: u32,
    pub agpr_count: u32,
    /// Whether it gives those counts. Hand-written metadata may not.
    pub counts_registers: bool,
    pub sgpr_spill_count: Option<u32>,
    pub vgpr_spill_count: Option<u32>,
    pub max_flat_workgroup_size: Option<u32>,
    pub reqd_workgroup_size: Option<[u32; 3]>,
    /// In workgroups.
    pub cluster_dims: Option<[u32; 3]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Argument {
    pub name: Option<String>,
    /// As in the source, such as `float*`.
    pub type_name: Option<String>,
    pub offset: u32,
    pub size: u32,
    /// `.value_kind`: `by_value`, `global_buffer`, `dynamic_shared_pointer`, `hidden_block_count_x` and so on.
    pub kind: String,
}

impl Argument {
    pub fn is_hidden(&self) -> bool {
        self.kind.starts_with("hidden_")
    }
}

fn get<'a>(map: &'a Value, key: &str) -> Option<&'a Value> {
    map.as_map()?.iter().find(|(name, _)| name.as_str() == Some(key)).map(|(_, value)| value)
}

fn list<'a>(map: &'a Value, key: &str) -> &'a [Value] {
    get(map, key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn as_number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

fn number(map: &Value, key: &str) -> Option<u32> {
    as_number(get(map, key)?)
}

fn text(map: &Value, key: &str) -> Option<String> {
    get(map, key)?.as_str().map(String::from)
}

fn kernel_name(entry: &Value) -> Option<&str> {
    let by_symbol = get(entry, ".symbol").and_then(|symbol| symbol.as_str()?.strip_suffix(".kd"));
    by_symbol.or_else(|| get(entry, ".name")?.as_str())
}

pub(super) fn kernels_by_name(metadata: &Value) -> FxHashMap<&str, &Value> {
    list(metadata, "amdhsa.kernels").iter().filter_map(|entry| Some((kernel_name(entry)?, entry))).collect()
}

/// Hand-written kernels, such as Tensile's, give only the older `.value_type`.
fn implied_type_name(argument: &Value) -> Option<String> {
    let scalar = match text(argument, ".value_type")?.as_str() {
        "i8" => "char",
        "u8" => "uchar",
        "i16" => "short",
        "u16" => "ushort",
        "i32" => "int",
        "u32" => "uint",
        "i64" => "long",
        "u64" => "ulong",
        "f16" => "half",
        "bf16" => "bfloat16",
        "f32" => "float",
        "f64" => "double",
        _ => return None,
    };
    let is_pointer = text(argument, ".value_kind")? != "by_value";
    Some(if is_pointer { format!("{scalar}*") } else { scalar.into() })
}

pub(super) fn read_kernel(entry: &Value) -> KernelMetadata {
    let count = |key| number(entry, key).unwrap_or(0);
    let argument = |argument: &Value| Argument {
        name: text(argument, ".name"),
        type_name: text(argument, ".type_name").or_else(|| implied_type_name(argument)),
        offset: number(argument, ".offset").unwrap_or(0),
        size: number(argument, ".size").unwrap_or(0),
        kind: text(argument, ".value_kind").unwrap_or_default(),
    };
    let sizes = |key| {
        let sizes: Vec<_> = list(entry, key).iter().filter_map(as_number).collect();
        sizes.try_into().ok().filter(|sizes: &[u32; 3]| !sizes.contains(&0))
    };
    KernelMetadata {
        arguments: list(entry, ".args").iter().map(argument).collect(),
        kernarg_segment_size: count(".kernarg_segment_size"),
        group_segment_fixed_size: count(".group_segment_fixed_size"),
        private_segment_fixed_size: count(".private_segment_fixed_size"),
        uses_dynamic_stack: get(entry, ".uses_dynamic_stack").and_then(Value::as_bool).unwrap_or(false),
        sgpr_count: count(".sgpr_count"),
        vgpr_count: count(".vgpr_count"),
        agpr_count: count(".agpr_count"),
        counts_registers: number(entry, ".vgpr_count").is_some(),
        sgpr_spill_count: number(entry, ".sgpr_spill_count"),
        vgpr_spill_count: number(entry, ".vgpr_spill_count"),
        max_flat_workgroup_size: number(entry, ".max_flat_workgroup_size"),
        reqd_workgroup_size: sizes(".reqd_workgroup_size"),
        cluster_dims: sizes(".cluster_dims"),
    }
}

/// Adds the kernels of another note. A link of several objects leaves one note for each.
pub fn merge(metadata: &mut Option<Value>, more: Value) {
    match metadata.as_mut().and_then(|all| get_mut(all, "amdhsa.kernels")) {
        Some(Value::Array(kernels)) => kernels.extend_from_slice(list(&more, "amdhsa.kernels")),
        _ => *metadata = Some(more),
    }
}

pub fn get_mut<'a>(map: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    let Value::Map(entries) = map else { return None };
    entries.iter_mut().find(|(name, _)| name.as_str() == Some(key)).map(|(_, value)| value)
}

/// Each kernel's name and map, for changing them.
pub fn kernels_mut(metadata: &mut Value) -> impl Iterator<Item = (String, &mut Value)> {
    let entries = match get_mut(metadata, "amdhsa.kernels") {
        Some(Value::Array(entries)) => entries.as_mut_slice(),
        _ => &mut [],
    };
    entries.iter_mut().filter_map(|entry| Some((kernel_name(entry)?.to_owned(), entry)))
}
