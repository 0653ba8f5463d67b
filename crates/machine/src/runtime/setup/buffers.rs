//! Places a launch's buffers.

use wavestep_code::isa::Family;
use wavestep_code::order::sort_by_number;

use super::contents::Contents;
use super::request::Inputs;
use crate::runtime::launch::{Buffer, Pointer, total_size};
use crate::state::address::{self, BUFFER_SPACING, FIRST_BUFFER};
use crate::state::memory::Memory;
use crate::state::shape::Shape;

/// As in numpy.
const MAX_AXES: usize = 64;

pub fn map(memory: &mut Memory, family: Family, buffers: &[Buffer], inputs: Inputs<'_>) -> Result<(), String> {
    total_size(buffers, &|file| (inputs.files)(file).map_or(0, |bytes| bytes.len() as u64))?;
    let about = |buffer: &Buffer, error: String| format!("buffer `{}`: {error}", buffer.name);
    let sizes: Vec<u64> = buffers
        .iter()
        .map(|buffer| size(buffer, inputs).map_err(|error| about(buffer, error)))
        .collect::<Result<_, _>>()?;
    // Those with an address go first, so that the others can keep clear of them.
    let mut order: Vec<_> = buffers.iter().zip(sizes).collect();
    sort_by_number(&mut order, |(buffer, _)| buffer.address.is_none().into());
    let mut free = (0..).map(|index| FIRST_BUFFER + index * BUFFER_SPACING);
    for (buffer, size) in order {
        let unused = || free.find(|&address| memory.overlapping(address, BUFFER_SPACING).is_none());
        let address = buffer.address.map(|address| address.0).or_else(unused).unwrap_or_default();
        check_place(memory, family, buffer, address, size).map_err(|error| about(buffer, error))?;
        let contents = Contents::new(buffer, size, buffer.file.as_deref().and_then(inputs.files));
        let mut region = (inputs.fill)(contents.map_err(|error| about(buffer, error))?).into_region();
        (region.name, region.address) = (buffer.name.as_str().into(), address);
        region.shape = buffer.shape.as_deref().map(|axes| Shape::of(axes).into());
        memory.map(region);
    }
    Ok(())
}

pub fn resolve(memory: &Memory, pointer: &Pointer) -> Result<u64, String> {
    let region = memory.buffer(&pointer.buffer);
    let region = region.ok_or_else(|| format!("no buffer is named `{}`: add it to `buffers`", pointer.buffer))?;
    Ok(region.address.wrapping_add(pointer.offset.0))
}

fn size(buffer: &Buffer, Inputs { files, .. }: Inputs<'_>) -> Result<u64, String> {
    let sources = [buffer.init.is_some(), buffer.fill.is_some(), buffer.values.is_some(), buffer.file.is_some()];
    if sources.into_iter().filter(|&given| given).count() > 1 {
        return Err("give only one of `init`, `fill`, `values` and `file`".into());
    }
    if let Some(shape) = buffer.shape.as_deref().map(Shape::of) {
        if shape.0.len() > MAX_AXES {
            return Err(format!("its `shape` has {} axes, and the limit is {MAX_AXES}", shape.0.len()));
        }
        if let Some(count) = buffer.count.filter(|count| count.0 != shape.count()) {
            return Err(format!("its `shape` {shape} has {} elements, but its `count` is {}", shape.count(), count.0));
        }
    }
    let element = buffer.element().size() as u64;
    let given = match (&buffer.values, &buffer.file) {
        (Some(values), _) => Some(values.len() as u64 * element),
        (_, Some(file)) => Some(files(file).ok_or_else(|| format!("its file `{file}` was not supplied"))?.len() as u64),
        _ => None,
    };
    match (buffer.stated_count().map(|count| count.saturating_mul(element)), given) {
        (None, None) => Err("give its `count` or `shape`, or its contents as `values` or `file`".into()),
        (None, Some(given)) if given % element != 0 => {
            Err(format!("its file has {given} bytes, which is no whole number of {} elements", buffer.element().name()))
        }
        // Padding would shift the rows of data that was made for another shape.
        (Some(size), Some(given)) if given != size && buffer.count.is_none() => {
            Err(format!("its contents take {given} bytes, but its `shape` has {size}"))
        }
        (Some(size), Some(given)) if given > size => {
            Err(format!("its contents take {given} bytes, but its `count` makes room for {size}"))
        }
        (Some(size), _) | (None, Some(size)) => Ok(size),
    }
}

fn check_place(memory: &Memory, family: Family, buffer: &Buffer, address: u64, size: u64) -> Result<(), String> {
    if memory.buffer(&buffer.name).is_some() {
        return Err("two buffers have this name".into());
    }
    if address.saturating_add(size) > address::mask(family) + 1 {
        return Err(format!(
            "{address:#x} is beyond this target's {}-bit addresses",
            address::mask(family).count_ones()
        ));
    }
    let reserved = address::SCRATCH..address::HANDLER_BASE + (1 << 32);
    if address < reserved.end && reserved.start < address + size.max(1) {
        return Err(format!(
            "addresses from {:#x} to {:#x} are taken by the code and the runtime",
            reserved.start, reserved.end
        ));
    }
    match memory.overlapping(address, size) {
        Some(other) => {
            Err(format!("it overlaps `{}`, which lies from {:#x} to {:#x}", other.name, other.address, other.end()))
        }
        None => Ok(()),
    }
}
