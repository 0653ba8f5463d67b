//! Checks a launch against its program, and builds the machine's first state from the two.

mod arguments;
mod buffers;
mod runtime;
mod suggest;

pub use arguments::argument_labels;
pub use suggest::suggest_launch;

use super::address::{ARGUMENTS, CODE_BASE, HANDLER_BASE, SCRATCH};
use super::allocation::Allocation;
use super::cluster::Cluster;
use super::code::Code;
use super::dispatch::{Dispatch, Settings};
use super::grid::Grid;
use super::launch::{DEFAULT_MAX_INSTRUCTIONS, ElementType, Handler, Integer, Launch, Number, RegisterValue, Stepping};
use super::memory::{Memory, Region, RegionKind};
use super::{Plan, hardware};
use crate::isa::layout::hardware::Register;
use crate::isa::{Family, File, Isa, Registers, scalar};
use crate::object::descriptor::*;
use crate::object::{Descriptor, Kernel, Program, SectionKind};
use crate::order::sort_by_number;

const MAX_WORKGROUP_ITEMS: u64 = 1024;
const MAX_GRID_ITEMS: u64 = 1 << 44;
const MAX_DOORBELL: u64 = 1023;
/// For each work-item: what a dynamic stack adds, what code without a descriptor gets, and the most there can be.
const DYNAMIC_STACK_BYTES: u64 = 16 << 10;
const BARE_SCRATCH_BYTES: u64 = 4 << 10;
const MAX_SCRATCH_BYTES: u64 = 256 << 10;
/// Hardware hands out LDS in blocks of at least this size.
const LDS_GRANULE: u64 = 512;
const MAX_PROGRAM_BYTES: u64 = 1 << 30;

/// Why a launch cannot start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LaunchError(pub String);

/// What a launch refers to, which the caller has found.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// The address in the program that `entry` names.
    pub entry: u64,
    /// The bytes of a buffer's `file`.
    pub files: &'a dyn Fn(&str) -> Option<&'a [u8]>,
    /// The user's trap handler and its entry, if the launch names one.
    pub handler: Option<(&'a Program, u64)>,
    /// How much to keep of the workgroups that ended last. Unless this is 0, the very last is always kept.
    pub keep_ended_bytes: usize,
}

impl Inputs<'_> {
    /// For a launch that names no files.
    pub fn at(entry: u64) -> Self {
        Self { entry, files: &|_| None, handler: None, keep_ended_bytes: 0 }
    }
}

pub(super) fn prepare(program: &Program, launch: &Launch, inputs: Inputs<'_>) -> Result<(Plan, Memory), String> {
    let kernel = program.kernel_at(inputs.entry);
    let wave = kernel.map_or(program.wave, |kernel| kernel.descriptor.wave(program.target));
    let isa = Isa::new(program.target, wave).map_err(|error| error.to_string())?;
    check(isa, launch)?;
    let mut memory = Memory::default();
    let mut code = Code::new(isa, launch.stepping == Stepping::A0, launch.trap.handler == Handler::Builtin);
    code.allocation = kernel.and_then(|kernel| Allocation::of(&kernel.descriptor, isa));
    code.has_clusters = Cluster::of(kernel) != Cluster::NONE;
    let entry = load(program, inputs.entry, CODE_BASE, &mut memory, &mut code)?;
    let reads_exception_flags = program.code_sections().any(|code| hardware::reads_exception_flags(isa, &code.bytes));
    let handler = match (&launch.trap.handler, inputs.handler) {
        (Handler::None, _) => None,
        (Handler::Builtin, _) => Some(HANDLER_BASE),
        (Handler::Code(file), None) => return Err(format!("the trap handler `{}` was not supplied", file.file)),
        (Handler::Code(_), Some((handler, entry))) => {
            let loaded = load(handler, entry, HANDLER_BASE, &mut memory, &mut code);
            Some(loaded.map_err(|error| format!("trap handler: {error}"))?)
        }
    };
    let descriptor = kernel.map_or_else(|| bare_descriptor(isa.family()), |kernel| kernel.descriptor);
    let mut settings = Settings {
        isa,
        grid: grid(isa, launch, kernel)?,
        cluster: Cluster::of(kernel),
        descriptor,
        bare: kernel.is_none(),
        entry,
        lds_bytes: lds_bytes(isa.family(), launch, kernel)?,
        scratch_bytes: scratch_bytes(kernel)?,
        has_handler: handler.is_some(),
        reads_exception_flags,
        registers: Vec::new(),
        hardware_registers: Vec::new(),
    };
    runtime::map(&mut memory, &settings, kernel, launch.trap.doorbell.0);
    buffers::map(&mut memory, isa.family(), &launch.buffers, inputs.files)?;
    let arguments = arguments::lay_out(launch, kernel, &settings, &memory)?;
    memory.map(Region::holding("arguments", RegionKind::Arguments, ARGUMENTS, &arguments));
    memory.map(Region::new("scratch", RegionKind::Scratch, SCRATCH, 0));
    // Where names overlap, the narrower comes later and wins, as `s10` should over `s[8:11]`.
    let mut registers: Vec<_> = launch.registers.iter().collect();
    sort_by_number(&mut registers, |(name, _)| (!name.parse().map_or(1, |it: Registers| it.count)).into());
    for (name, value) in registers {
        add_register(&mut settings, name, value, &memory).map_err(|error| format!("register `{name}`: {error}"))?;
    }
    let section_end = program.section_at(inputs.entry).map(|section| CODE_BASE + section.range().end);
    let plan = Plan {
        dispatch: Dispatch::new(settings, &arguments),
        code,
        handler,
        end_of_code: section_end.filter(|_| kernel.is_none()),
        doorbell: launch.trap.doorbell.0 as u32,
        max_instructions: launch.max_instructions.map_or(DEFAULT_MAX_INSTRUCTIONS, |limit| limit.0),
        keep_ended_bytes: inputs.keep_ended_bytes,
    };
    Ok((plan, memory))
}

fn check(isa: Isa, launch: &Launch) -> Result<(), String> {
    if launch.trap.doorbell.0 > MAX_DOORBELL {
        return Err(format!("`trap.doorbell` is {}, but doorbell ids end at {MAX_DOORBELL}", launch.trap.doorbell.0));
    }
    if launch.stepping == Stepping::A0 && isa.family() != Family::Gfx1250 {
        return Err(format!("`stepping` is for gfx1250 only: leave it out on {}", isa.target().name()));
    }
    Ok(())
}

/// Maps a program's sections, and returns the address of its entry.
fn load(program: &Program, entry: u64, base: u64, memory: &mut Memory, code: &mut Code) -> Result<u64, String> {
    if program.section_at(entry).is_none_or(|section| section.kind != SectionKind::Code) {
        return Err("there is no code to run".into());
    }
    if program.end() > MAX_PROGRAM_BYTES {
        return Err(format!("the program takes {} bytes of memory, and the limit is 1 GiB", program.end()));
    }
    let owner = if base == HANDLER_BASE { "trap handler " } else { "" };
    for section in program.loaded_sections(base).into_iter().filter(|section| section.size > 0) {
        let kind = match section.kind {
            SectionKind::Code => RegionKind::Code,
            SectionKind::ReadOnly => RegionKind::Constants,
            SectionKind::Writable => RegionKind::Variables,
        };
        let mut region = Region::new(&format!("{owner}{}", section.name), kind, base + section.address, section.size);
        region.write(0, &section.bytes[..section.bytes.len().min(section.size as usize)]);
        memory.map(region);
        if kind == RegionKind::Code {
            code.add(base + section.address, section.bytes);
        }
    }
    Ok(base + entry)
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

fn grid(isa: Isa, launch: &Launch, kernel: Option<&Kernel>) -> Result<Grid, String> {
    let metadata = kernel.and_then(|kernel| kernel.metadata.as_ref());
    let required = metadata.and_then(|metadata| metadata.reqd_workgroup_size).filter(|&sizes| items(sizes) > 0);
    let most = metadata.and_then(|metadata| metadata.max_flat_workgroup_size).filter(|&most| most > 0);
    let one_wave = [most.unwrap_or(u32::MAX).min(isa.wave().lanes() as u32), 1, 1];
    let workgroup = sizes("workgroup", &launch.workgroup)?.or(required).unwrap_or(one_wave);
    let size = sizes("grid", &launch.grid)?.unwrap_or(Cluster::of(kernel).items(workgroup));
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
    Cluster::of(kernel).check(isa.family(), &grid).map(|()| grid)
}

/// For one workgroup.
fn most_lds(family: Family) -> u64 {
    match family {
        Family::Gfx1250 => 320 << 10,
        Family::Gfx950 => 160 << 10,
        _ => 64 << 10,
    }
}

fn lds_bytes(family: Family, launch: &Launch, kernel: Option<&Kernel>) -> Result<u32, String> {
    let most = most_lds(family);
    let usual = if family == Family::Gfx1250 { most } else { 64 << 10 };
    let fixed = kernel.map_or(0, |kernel| kernel.descriptor.get(GROUP_SEGMENT_FIXED_SIZE).into());
    let asked = launch.lds_bytes.0.saturating_add(fixed);
    if asked > most {
        return Err(format!("the kernel and `lds_bytes` ask for {asked} bytes of LDS, and this target has {most}"));
    }
    Ok(if kernel.is_some() { asked } else { most.min(usual + asked) }.next_multiple_of(LDS_GRANULE) as u32)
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

/// Whether the target has these registers.
pub(super) fn check_registers(family: Family, registers: Registers) -> Result<(), String> {
    let end = u32::from(registers.first) + u32::from(registers.count);
    let limit = match registers.file {
        File::Scalar if registers.first < scalar::VCC => family.sgprs(),
        File::Scalar if (scalar::TTMP0..scalar::M0).contains(&registers.first) && family < Family::Gfx9 => {
            scalar::TTMP0 + 12
        }
        File::Scalar => scalar::COUNT as u16,
        File::Vector => family.vgprs(),
        File::Accumulator => 256 * u16::from(family.has_agprs()),
    };
    if end > limit.into() { Err(format!("this target has no {registers}")) } else { Ok(()) }
}

fn add_register(settings: &mut Settings, name: &str, value: &RegisterValue, memory: &Memory) -> Result<(), String> {
    match (Register::by_name(settings.isa.family(), name), value) {
        (Some(register), RegisterValue::Uniform(number)) => {
            settings.hardware_registers.push((register, ElementType::U32.encode(*number)? as u32));
        }
        (Some(_), _) => return Err("it takes one number".into()),
        (None, _) => settings.registers.extend(initial_values(settings.isa, name, value, memory)?),
    }
    Ok(())
}

fn initial_values(
    isa: Isa,
    name: &str,
    value: &RegisterValue,
    memory: &Memory,
) -> Result<Vec<(Registers, Vec<u32>)>, String> {
    let registers: Registers = name.parse()?;
    check_registers(isa.family(), registers)?;
    let bits = |&number: &Number| match (number, registers.count) {
        (Number::Float(_), 1) => ElementType::F32.encode(number),
        (Number::Float(_), _) => ElementType::F64.encode(number),
        (_, 1) => ElementType::U32.encode(number),
        _ => ElementType::U64.encode(number),
    };
    let lanes = if registers.file == File::Scalar { 1 } else { isa.wave().lanes() };
    let mut values = match value {
        RegisterValue::Uniform(number) => vec![bits(number)?; lanes],
        RegisterValue::Pointer(_) if registers.count < 2 => {
            return Err("an address needs a pair, such as s[8:9]".into());
        }
        RegisterValue::Pointer(pointer) => vec![buffers::resolve(memory, pointer)?; lanes],
        RegisterValue::Lanes(_) if lanes == 1 => return Err("only a vector register takes a list of lanes".into()),
        RegisterValue::Lanes(list) if list.len() > lanes => {
            return Err(format!("the list has {} values, and the wave has {lanes} lanes", list.len()));
        }
        RegisterValue::Lanes(list) => list.iter().map(bits).collect::<Result<_, _>>()?,
    };
    values.resize(lanes, 0);
    if registers.name() == Some("scc") && values[0] > 1 {
        return Err("it is one bit: write 0 or 1".into());
    }
    let dword = |part: u32| values.iter().map(|value| value.unbounded_shr(32 * part) as u32).collect();
    Ok(registers.each().zip(0..).map(|(register, part)| (register, dword(part))).collect())
}
