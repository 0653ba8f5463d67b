//! What the `amdhsa.kernels` metadata says about a kernel.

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
    pub max_flat_workgroup_size: Option<u32>,
    pub reqd_workgroup_size: Option<[u32; 3]>,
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
