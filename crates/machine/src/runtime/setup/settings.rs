//! Works out a dispatch's grid, LDS and scratch from its kernel and its request, within the target's limits.

use wavestep_code::isa::info::Class;
use wavestep_code::isa::layout::hardware::Register;
use wavestep_code::isa::{Family, Isa, Stepping};
use wavestep_code::object::descriptor::*;
use wavestep_code::object::{Descriptor, Kernel, Program};

use super::depth::takes_id_in_z;
use super::request::DispatchRequest;
use crate::runtime::allocation::Allocation;
use crate::runtime::cluster::Cluster;
use crate::runtime::dispatch::Settings;
use crate::runtime::grid::Grid;
use crate::state::address::CODE_BASE;
use crate::state::number::Integer;

pub const MAX_WORKGROUP_ITEMS: u64 = 1024;
const MAX_GRID_ITEMS: u64 = 1 << 44;
/// For each work-item: what a dynamic stack adds, what code without a descriptor gets, and the most there can be.
const DYNAMIC_STACK_BYTES: u64 = 16 << 10;
const BARE_SCRATCH_BYTES: u64 = 4 << 10;
const MAX_SCRATCH_BYTES: u64 = 256 << 10;
/// Hardware hands out LDS in blocks of at least this size.
const LDS_GRANULE: u64 = 512;

/// A kernel has its own wave size.
pub fn isa_at(program: &Program, entry: u64) -> Result<Isa, String> {
    let wave = program.kernel_at(entry).map_or(program.wave, |kernel| kernel.descriptor.wave(program.target));
    Isa::new(program.target, wave).map_err(|error| error.to_string())
}

/// All but the request's registers, which may point at buffers.
pub fn settings(
    program: &Program,
    request: &DispatchRequest<'_>,
    index: usize,
    stepping: Stepping,
    has_handler: bool,
) -> Result<Settings, String> {
    let (isa, kernel) = (isa_at(program, request.entry)?.with_stepping(stepping), program.kernel_at(request.entry));
    let section_end = program.section_at(request.entry).map(|section| CODE_BASE + section.range().end);
    let (grid, cluster) = grid(isa, request, kernel)?;
    let has_z_in_ttmp7 = isa.family().generation() >= 12 && grid.counts[2] > cluster.0[2];
    let asked_lds_bytes = lds_bytes(isa.family(), request, kernel)?;
    Ok(Settings {
        index,
        isa,
        grid,
        cluster,
        descriptor: kernel.map_or_else(|| bare_descriptor(isa.family()), |kernel| kernel.descriptor),
        bare: kernel.is_none(),
        has_id_in_z: !has_z_in_ttmp7 || kernel.is_none_or(|kernel| takes_id_in_z(program, kernel, isa)),
        entry: CODE_BASE + request.entry,
        end_of_code: section_end.filter(|_| kernel.is_none()),
        allocation: kernel.and_then(|kernel| Allocation::of(&kernel.descriptor, isa)),
        lds_bytes: u64::from(asked_lds_bytes).next_multiple_of(LDS_GRANULE) as u32,
        asked_lds_bytes,
        scratch_bytes: scratch_bytes(kernel)?,
        has_handler,
        reads_exception_flags: program.code_sections().any(|code| reads_exception_flags(isa, &code.bytes)),
        registers: Vec::new(),
        hardware_registers: Vec::new(),
    })
}

/// Whether the code may read the arithmetic flags, which are slow to work out. Data that looks like such an instruction
/// only costs time.
fn reads_exception_flags(isa: Isa, code: &[u8]) -> bool {
    const SOPK: u8 = 0xb;
    let is_flags = |id| matches!(Register::by_id(isa.family(), id), Some(Register::Trapsts | Register::ExcpFlagUser));
    let words = code.as_chunks::<4>().0.iter().filter(|word| word[3] >> 4 == SOPK && is_flags(word[0] & 63));
    let mut instructions = words.filter_map(|word| isa.decode(word).ok());
    instructions.any(|it| it.class() == Class::GetReg)
}

/// Code without a descriptor starts as the ROCm runtime's own kernels expect.
fn bare_descriptor(family: Family) -> Descriptor {
    let mut descriptor = Descriptor::default();
    for (bits, value) in [
        (KERNARG_SEGMENT_PTR, 1),
        (user_sgpr_count(family), 2),
        (WORKGROUP_ID_X, 1),
        (FLOAT_DENORM_MODE_32, 3),
        (FLOAT_DENORM_MODE_16_64, 3),
        (DX10_CLAMP, 1),
        (IEEE_MODE, 1),
        (VGPR_GRANULES, VGPR_GRANULES.max()),
    ] {
        descriptor.set(bits, value);
    }
    descriptor
}

fn sizes(key: &str, given: &[Integer]) -> Result<Option<[u32; 3]>, String> {
    let mut sizes = [1; 3];
    if given.len() > sizes.len() {
        return Err(format!("`{key}` has {} sizes, but there are only x, y and z", given.len()));
    }
    for (size, &Integer(value)) in sizes.iter_mut().zip(given) {
        let valid = u32::try_from(value).ok().filter(|&value| value > 0);
        *size = valid
            .ok_or_else(|| format!("`{key}` has a size of {}: each must be from 1 to 4294967295", value as i64))?;
    }
    Ok((!given.is_empty()).then_some(sizes))
}

fn items(sizes: [u32; 3]) -> u64 {
    sizes.iter().fold(1, |product: u64, &size| product.saturating_mul(size.into()))
}

/// In work-items, by `grid` or `workgroups`.
fn grid_size(request: &DispatchRequest<'_>, workgroup: [u32; 3]) -> Result<Option<[u32; 3]>, String> {
    let Some(counts) = sizes("workgroups", request.workgroups)? else { return sizes("grid", request.grid) };
    if !request.grid.is_empty() {
        return Err("give `grid`, in work-items, or `workgroups`, but not both".into());
    }
    let mut size = counts;
    for (size, items) in size.iter_mut().zip(workgroup) {
        *size = size.checked_mul(items).ok_or_else(|| {
            format!(
                "`workgroups` is {counts:?} of {workgroup:?} work-items, and an axis can have 4294967295 work-items"
            )
        })?;
    }
    Ok(Some(size))
}

fn grid(isa: Isa, request: &DispatchRequest<'_>, kernel: Option<&Kernel>) -> Result<(Grid, Cluster), String> {
    let metadata = kernel.and_then(|kernel| kernel.metadata.as_ref());
    let required = metadata.and_then(|metadata| metadata.reqd_workgroup_size).filter(|&sizes| items(sizes) > 0);
    let most = metadata.and_then(|metadata| metadata.max_flat_workgroup_size).filter(|&most| most > 0);
    let one_wave = [most.unwrap_or(u32::MAX).min(isa.wave().lanes() as u32), 1, 1];
    let workgroup = sizes("workgroup", request.workgroup)?.or(required).unwrap_or(one_wave);
    let (cluster, origin) = match sizes("cluster", request.cluster)? {
        Some(sides) => (Cluster(sides), "`cluster`"),
        None => (Cluster::of(kernel), "this kernel's `.cluster_dims`"),
    };
    let size = grid_size(request, workgroup)?.unwrap_or(cluster.items(workgroup));
    let most = most.map_or(MAX_WORKGROUP_ITEMS, |most| MAX_WORKGROUP_ITEMS.min(most.into()));
    if items(workgroup) > most {
        return Err(format!(
            "`workgroup` has {} work-items, and this kernel can have at most {most}",
            items(workgroup)
        ));
    }
    if let Some(required) = required.filter(|&required| required != workgroup) {
        return Err(format!("`workgroup` is {workgroup:?}, but this kernel was compiled for {required:?} only"));
    }
    if items(size) > MAX_GRID_ITEMS {
        return Err(format!("`grid` is {size:?}, and the limit is 2^44 work-items in all"));
    }
    let grid = Grid::new(size, workgroup, isa.wave().lanes());
    cluster.check(origin, isa.family(), &grid).map(|()| (grid, cluster))
}

fn lds_bytes(family: Family, request: &DispatchRequest<'_>, kernel: Option<&Kernel>) -> Result<u32, String> {
    let most = u64::from(family.features().lds_bytes);
    let usual = u64::from(family.features().default_lds_bytes);
    let fixed = kernel.map_or(0, |kernel| kernel.descriptor.get(GROUP_SEGMENT_FIXED_SIZE).into());
    let asked = request.lds_bytes.saturating_add(fixed);
    if asked > most {
        return Err(format!("the kernel and `lds_bytes` ask for {asked} bytes of LDS, and this target has {most}"));
    }
    Ok(if kernel.is_some() { asked } else { most.min(usual + asked) } as u32)
}

fn scratch_bytes(kernel: Option<&Kernel>) -> Result<u32, String> {
    let bytes = kernel.map_or(BARE_SCRATCH_BYTES, |Kernel { descriptor, metadata, .. }| {
        let dynamic = descriptor.has(USES_DYNAMIC_STACK) || metadata.as_ref().is_some_and(|it| it.uses_dynamic_stack);
        u64::from(descriptor.get(PRIVATE_SEGMENT_FIXED_SIZE)) + if dynamic { DYNAMIC_STACK_BYTES } else { 0 }
    });
    if bytes > MAX_SCRATCH_BYTES {
        return Err(format!(
            "the kernel asks for {bytes} bytes of scratch for each work-item, and the limit is 256 KiB"
        ));
    }
    // A wave's share is a multiple of 1 KiB.
    Ok(bytes.next_multiple_of(32) as u32)
}
