//! Lays out the kernel arguments, the hidden ones included.

use wavestep_code::object;
use wavestep_code::object::descriptor::KERNARG_SIZE;
use wavestep_code::object::{Kernel, Program};

use super::buffers;
use super::request::DispatchRequest;
use crate::runtime::dispatch::Settings;
use crate::runtime::host::Host;
use crate::runtime::launch::Argument;
use crate::state::address::{HOST_SERVICES, PRIVATE_BASE, QUEUE, SHARED_BASE};
use crate::state::memory::Memory;
use crate::state::number::ElementType;

const MAX_BYTES: u64 = 1 << 20;
/// Code that does not say how many bytes of arguments it reads finds at least this many.
const BARE_BYTES: usize = 4096;
const HIDDEN_BYTES: usize = 256;

/// The arguments that the kernel's metadata lists, without the hidden ones.
pub fn explicit(kernel: Option<&Kernel>) -> impl Iterator<Item = &object::Argument> {
    declared(kernel).iter().filter(|argument| !argument.is_hidden())
}

pub fn declared(kernel: Option<&Kernel>) -> &[object::Argument] {
    kernel.and_then(|kernel| kernel.metadata.as_ref()).map_or(&[], |metadata| &metadata.arguments)
}

/// What to call each explicit argument, such as `float* x`. Empty if there is no metadata.
pub fn argument_labels(program: &Program, entry: u64) -> Vec<String> {
    let label = |(index, argument): (usize, &object::Argument)| {
        let name = argument.name.clone().unwrap_or_else(|| format!("arg{index}"));
        match &argument.type_name {
            Some(type_name) => format!("{type_name} {name}"),
            None => format!("{name} ({}, {} bytes)", argument.kind.replace('_', " "), argument.size),
        }
    };
    explicit(program.kernel_at(entry)).enumerate().map(label).collect()
}

/// Each hidden argument that has a value: its kind, its offset and size in code object v5's block, and the value.
fn hidden(request: &DispatchRequest<'_>, settings: &Settings, host: &Host) -> Vec<(String, usize, usize, u64)> {
    let mut hidden = vec![
        ("hidden_grid_dims".into(), 64, 2, settings.grid.dimensions()),
        ("hidden_printf_buffer".into(), 72, 8, host.printf_address()),
        ("hidden_hostcall_buffer".into(), 80, 8, HOST_SERVICES),
        ("hidden_heap_v1".into(), 96, 8, HOST_SERVICES),
        ("hidden_dynamic_lds_size".into(), 120, 4, request.lds_bytes),
        ("hidden_private_base".into(), 192, 4, PRIVATE_BASE >> 32),
        ("hidden_shared_base".into(), 196, 4, SHARED_BASE >> 32),
        ("hidden_queue_ptr".into(), 200, 8, QUEUE),
    ];
    for (axis, letter) in ['x', 'y', 'z'].into_iter().enumerate() {
        let (size, workgroup) = (u64::from(settings.grid.size[axis]), u64::from(settings.grid.workgroup[axis]));
        hidden.push((format!("hidden_block_count_{letter}"), 4 * axis, 4, size / workgroup));
        hidden.push((format!("hidden_group_size_{letter}"), 12 + 2 * axis, 2, workgroup));
        hidden.push((format!("hidden_remainder_{letter}"), 18 + 2 * axis, 2, size % workgroup));
    }
    hidden
}

fn encode(argument: &Argument, memory: &Memory) -> Result<Vec<u8>, String> {
    Ok(match argument {
        Argument::Pointer(pointer) => buffers::resolve(memory, pointer)?.to_le_bytes().into(),
        Argument::Scalar(element, number) => element.encode(*number)?.to_le_bytes()[..element.size()].into(),
        Argument::Bytes(bytes) => bytes.clone(),
    })
}

/// Where the metadata puts an argument of `size` bytes. Padding with zeros keeps only unsigned values and bytes.
fn declared_offset(argument: &Argument, size: usize, slot: &object::Argument) -> Result<usize, String> {
    use ElementType::*;
    let pads = matches!(argument, Argument::Bytes(_) | Argument::Scalar(U8 | U16 | U32, _));
    if size > slot.size as usize || (size < slot.size as usize && !pads) {
        return Err(format!("it has {size} bytes, but the kernel takes {} here", slot.size));
    }
    Ok(slot.offset as usize)
}

fn put(bytes: &mut Vec<u8>, offset: usize, value: &[u8]) {
    bytes.resize(bytes.len().max(offset + value.len()), 0);
    bytes[offset..][..value.len()].copy_from_slice(value);
}

pub fn lay_out(
    request: &DispatchRequest<'_>,
    kernel: Option<&Kernel>,
    settings: &Settings,
    memory: &mut Memory,
    host: &Host,
) -> Result<Vec<u8>, String> {
    let ends = declared(kernel).iter().map(|argument| u64::from(argument.offset) + u64::from(argument.size));
    let by_metadata = kernel.and_then(|kernel| kernel.metadata.as_ref()).map(|it| it.kernarg_segment_size.into());
    let size = ends.chain(by_metadata).fold(settings.descriptor.get(KERNARG_SIZE).into(), u64::max);
    if size > MAX_BYTES {
        return Err(format!("the kernel declares {size} bytes of arguments, and the limit is 1 MiB"));
    }
    let (size, described) = (size as usize, !declared(kernel).is_empty());
    let (mut bytes, mut slots) = (Vec::new(), explicit(kernel));
    for (index, argument) in request.args.iter().enumerate() {
        let about = |error| format!("`args[{index}]`: {error}");
        let value = encode(argument, memory).map_err(about)?;
        let offset = match (slots.next(), argument) {
            (Some(slot), _) => declared_offset(argument, value.len(), slot).map_err(about)?,
            _ if described => {
                return Err(format!("`args` has {} arguments, and the kernel takes {index}", request.args.len()));
            }
            (_, Argument::Bytes(_)) => bytes.len(),
            _ => bytes.len().next_multiple_of(value.len()),
        };
        if (offset + value.len()) as u64 > MAX_BYTES {
            return Err(about(format!(
                "the arguments reach {} bytes here, and the limit is 1 MiB",
                offset + value.len()
            )));
        }
        put(&mut bytes, offset, &value);
    }
    // Without metadata, only the declared size can show that there is a block of hidden arguments at the end.
    let block = size.checked_sub(HIDDEN_BYTES).filter(|&start| !described && start >= bytes.len() && start % 8 == 0);
    for (kind, offset, width, value) in hidden(request, settings, host) {
        let listed = declared(kernel).iter().find(|argument| argument.kind == kind).map(|it| it.offset as usize);
        if let Some(offset) = listed.or(block.map(|start| start + offset)) {
            put(&mut bytes, offset, &value.to_le_bytes()[..width]);
            if kind.ends_with("_buffer") {
                host.map_services(memory);
            }
        }
    }
    // Compilers widen their loads of arguments.
    let padded = bytes.len().max(if size == 0 { BARE_BYTES } else { size }).next_multiple_of(64);
    bytes.resize(padded, 0);
    Ok(bytes)
}
