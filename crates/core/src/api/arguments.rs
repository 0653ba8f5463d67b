//! A kernel's arguments, with the names and types that its debug information adds to the metadata's.

use crate::machine::{self, Launch};
use crate::object::debug::{DebugInfo, Scalar, Shape, Type, Variable};
use crate::object::{Argument, Kernel, Program};
use crate::sliced::at_once;
use crate::syntax::is_name_byte;

/// How far into structures and arrays an element type is looked for.
const MAX_DEPTH: usize = 4;
const MAX_MEMBERS: usize = 16;

/// What to call each explicit argument, such as `const float *in`. Empty if there is no metadata.
pub fn argument_labels(program: &Program, entry: u64) -> Vec<String> {
    let label = |Variable { name, ty, .. }| {
        let space = if ty.name.ends_with(['*', '&']) || name.is_empty() { "" } else { " " };
        format!("{}{space}{name}", ty.name)
    };
    match parameters(program, entry) {
        Some(parameters) => parameters.into_iter().map(label).collect(),
        None => machine::argument_labels(program, entry),
    }
}

/// Makes up a launch. `reads_debug_info` is [`Document::guess_reads_debug_info`](crate::document::Document).
pub fn suggest_launch(program: &Program, entry: u64, reads_debug_info: bool) -> Launch {
    at_once(suggest_launch_in_slices(program, entry, reads_debug_info))
}

pub async fn suggest_launch_in_slices(program: &Program, entry: u64, reads_debug_info: bool) -> Launch {
    let Some(parameters) = reads_debug_info.then(|| parameters(program, entry)).flatten() else {
        return machine::suggest_launch(program, entry).await;
    };
    let mut described = program.clone();
    for kernel in described.kernels.iter_mut().filter(|kernel| kernel.entry == entry) {
        let arguments = kernel.metadata.iter_mut().flat_map(|metadata| &mut metadata.arguments);
        for (argument, parameter) in arguments.filter(|argument| !argument.is_hidden()).zip(&parameters) {
            describe(argument, parameter, &program.debug);
        }
    }
    machine::suggest_launch(&described, entry).await
}

/// The explicit arguments of a kernel's metadata, with what the debug information adds.
pub(super) fn described_arguments(program: &Program, kernel: &Kernel) -> Vec<Argument> {
    let declared = kernel.metadata.iter().flat_map(|metadata| &metadata.arguments);
    let mut arguments: Vec<_> = declared.filter(|argument| !argument.is_hidden()).cloned().collect();
    for (argument, parameter) in arguments.iter_mut().zip(parameters(program, kernel.entry).unwrap_or_default()) {
        describe(argument, &parameter, &program.debug);
    }
    arguments
}

/// One for each explicit argument, if the debug information and the metadata agree on them.
fn parameters(program: &Program, entry: u64) -> Option<Vec<Variable>> {
    let arguments = program.kernel_at(entry)?.metadata.as_ref()?.arguments.iter().filter(|it| !it.is_hidden());
    let parameters = program.debug.parameters(entry);
    let agree = |(argument, parameter): (&Argument, &Variable)| {
        matches!(parameter.ty.shape, Shape::Pointer { .. }) || parameter.ty.size == Some(argument.size.into())
    };
    let is_whole = !parameters.is_empty() && parameters.len() == arguments.clone().count();
    (is_whole && arguments.zip(&parameters).all(agree)).then_some(parameters)
}

fn describe(argument: &mut Argument, Variable { name, ty, .. }: &Variable, debug: &DebugInfo) {
    if !name.is_empty() && name.bytes().all(is_name_byte) {
        argument.name = Some(name.clone());
    }
    let element = match ty.shape {
        Shape::Pointer { target, .. } if argument.kind == "global_buffer" => {
            element(debug, &debug.type_of(target), MAX_DEPTH)
        }
        _ => element(debug, ty, MAX_DEPTH),
    };
    argument.type_name = element.map(String::from).or(argument.type_name.take());
}

/// The one kind of number that a type is made of, as OpenCL's metadata would name it.
fn element(debug: &DebugInfo, ty: &Type, depth: usize) -> Option<&'static str> {
    let inner = |id| element(debug, &debug.type_of(id), depth.checked_sub(1)?);
    let by_size = |names: [&'static str; 4]| Some(names[[1, 2, 4, 8].iter().position(|&it| ty.size == Some(it))?]);
    // HIP's 16-bit floats are structures around their bits.
    let is_called = |parts: [&str; 2]| parts.iter().any(|part| ty.plain_name.contains(part));
    match &ty.shape {
        Shape::Scalar(Scalar::Signed) | Shape::Enum { is_signed: true, .. } => {
            by_size(["char", "short", "int", "long"])
        }
        Shape::Scalar(Scalar::Unsigned | Scalar::Bool) | Shape::Enum { .. } => {
            by_size(["uchar", "ushort", "uint", "ulong"])
        }
        Shape::Scalar(Scalar::Float) => by_size(["uchar", "half", "float", "double"]),
        Shape::Scalar(Scalar::BFloat16) => Some("bfloat16"),
        Shape::Record { .. } if is_called(["bfloat16", "BFloat16"]) => Some("bfloat16"),
        Shape::Record { .. } if is_called(["__half", "Half"]) => Some("half"),
        Shape::Record { members } if members.len() <= MAX_MEMBERS => {
            let mut kinds = members.iter().map(|member| inner(member.type_id));
            kinds.next()?.filter(|&first| kinds.all(|kind| kind == Some(first)))
        }
        Shape::Array { element, .. } => inner(*element),
        Shape::Record { .. } | Shape::Pointer { .. } | Shape::Opaque => None,
    }
}
