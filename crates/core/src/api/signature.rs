//! What a kernel takes, as far as its code object says for certain. A made-up launch may guess, but a caller's own
//! arguments are refused by this, so a type that is in doubt is left out.

use serde::Serialize;

use super::arguments::described_arguments;
use super::job::Job;
use crate::machine::launch::ElementType;
use crate::machine::{dynamic_lds, parameter_types};
use crate::object::descriptor::GROUP_SEGMENT_FIXED_SIZE;
use crate::object::{Argument, Kernel, demangle};

#[derive(Debug, Default, Serialize)]
pub struct Signature {
    /// Demangled. `None` for code without a kernel descriptor.
    pub kernel: Option<String>,
    /// The explicit ones. `None` if no metadata lists them.
    pub parameters: Option<Vec<Parameter>>,
    /// It was compiled from Python, so it is right at its largest workgroup only, and ends in Triton's own parameters.
    pub is_triton: bool,
    pub max_workgroup: Option<u32>,
    pub fixed_lds_bytes: u32,
    pub takes_dynamic_lds: bool,
}

#[derive(Debug, Serialize)]
pub struct Parameter {
    pub name: Option<String>,
    pub kind: ParameterKind,
    pub size: u32,
    /// Of the value, or of what it points to.
    pub element: Option<ElementType>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ParameterKind {
    Pointer,
    /// OpenCL's `local` pointer, which is an offset into LDS.
    Local,
    Value,
}

impl Job {
    /// Demangled, in the order of the code object.
    pub fn kernel_names(&self) -> Vec<String> {
        self.code.program().kernels.iter().map(|kernel| demangle(&kernel.name)).collect()
    }

    /// Of the kernel that a run starts at.
    pub fn signature(&self) -> Signature {
        let (program, Some(kernel)) = (self.code.program(), self.kernel()) else { return Signature::default() };
        let metadata = kernel.metadata.as_ref();
        // Metadata that is written by hand often leaves the list out.
        let is_listed = metadata.is_some_and(|it| !it.arguments.is_empty() || it.kernarg_segment_size == 0);
        Signature {
            kernel: Some(demangle(&kernel.name)),
            parameters: is_listed.then(|| parameters(kernel, described_arguments(program, kernel))),
            is_triton: self.sources().named().iter().any(|file| file.name().ends_with(".py")),
            max_workgroup: metadata.and_then(|it| it.max_flat_workgroup_size),
            fixed_lds_bytes: kernel.descriptor.get(GROUP_SEGMENT_FIXED_SIZE),
            takes_dynamic_lds: dynamic_lds(program, kernel).is_some(),
        }
    }
}

fn parameters(kernel: &Kernel, arguments: Vec<Argument>) -> Vec<Parameter> {
    // HIP's metadata has no types, but its mangled names do.
    let name = demangle(&kernel.name);
    let mangled = Some(parameter_types(&name)).filter(|types| types.len() == arguments.len());
    let parameter = |(index, argument): (usize, Argument)| {
        let kind = match argument.kind.as_str() {
            "global_buffer" => ParameterKind::Pointer,
            "dynamic_shared_pointer" => ParameterKind::Local,
            _ => ParameterKind::Value,
        };
        let type_name = argument.type_name.as_deref().or(mangled.as_ref().map(|types| types[index]));
        let is_whole = |element: &ElementType| kind != ParameterKind::Value || element.size() == argument.size as usize;
        let element = type_name.and_then(builtin_type).filter(is_whole);
        Parameter { name: argument.name, kind, size: argument.size, element }
    };
    arguments.into_iter().enumerate().map(parameter).collect()
}

/// The element of a number, a vector or a pointer to one, by the language's own name for it.
fn builtin_type(name: &str) -> Option<ElementType> {
    use ElementType::*;
    let words = name.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let without_lanes = words.map(|word| word.trim_end_matches(|it: char| it.is_ascii_digit()));
    let qualifiers = ["", "const", "volatile", "restrict", "vector", "AS"];
    let words: Vec<_> = without_lanes.filter(|word| !qualifiers.contains(word)).collect();
    Some(match words.join(" ").as_str() {
        _ if name.matches('*').count() > 1 => return None,
        "char" | "signed char" => I8,
        "uchar" | "unsigned char" | "bool" => U8,
        "short" => I16,
        "ushort" | "unsigned short" => U16,
        "int" => I32,
        "uint" | "unsigned int" => U32,
        "long" | "long long" => I64,
        "ulong" | "unsigned long" | "unsigned long long" => U64,
        "half" | "__half" => F16,
        "_Float" if name.contains("_Float16") => F16,
        "bfloat" | "__bf" | "hip_bfloat" | "__hip_bfloat" => Bf16,
        "float" => F32,
        "double" => F64,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::ElementType::*;
    use super::*;

    #[test]
    fn only_the_languages_own_names_give_a_type() {
        let cases = [
            (" float const*", Some(F32)),
            ("float4*", Some(F32)),
            ("float vector[4] AS1*", Some(F32)),
            (" unsigned long)", Some(U64)),
            ("_Float16*", Some(F16)),
            ("__hip_bfloat16*", Some(Bf16)),
            ("Point*", None),
            ("int8_t*", None),
            ("float**", None),
            ("long double", None),
        ];
        assert_eq!(cases.map(|(name, _)| (name, builtin_type(name))), cases);
    }
}
