//! The launch ABI: the registers that each wave starts with.

use super::address::{self, ARGUMENTS, PACKET, QUEUE, SCRATCH};
use super::barrier::Membership;
use super::cluster::Cluster;
use super::float::Exceptions;
use super::grid::Grid;
use super::hardware::Hardware;
use super::memory::Memory;
use super::registers::RegisterFile;
use super::wave::{Wave, WaveState, Workgroup};
use crate::isa::layout::descriptor::{Descriptor as BufferDescriptor, Field, Preset};
use crate::isa::layout::hardware as layout;
use crate::isa::{Family, File, Isa, Registers, scalar};
use crate::object::Descriptor;
use crate::object::descriptor::*;

/// Bounds on what is resident at once, which is what bounds a run's memory.
const MAX_RESIDENT_WAVES: u64 = 4096;
const MAX_RESIDENT_BYTES: u64 = 48 << 20;
const MAX_SCRATCH_BYTES: u64 = 256 << 20;

/// What hardware that preloads arguments skips at the start of a kernel.
const PRELOAD_PROLOGUE: u64 = 256;

/// What a launch fixes for all of its waves.
#[derive(Debug)]
pub struct Settings {
    pub isa: Isa,
    pub grid: Grid,
    pub cluster: Cluster,
    pub descriptor: Descriptor,
    /// Code that came without a descriptor gets its FLAT_SCRATCH on every target.
    pub bare: bool,
    pub entry: u64,
    pub lds_bytes: u32,
    /// For each work-item.
    pub scratch_bytes: u32,
    pub has_handler: bool,
    /// Whether the program looks at the arithmetic exception flags.
    pub reads_exception_flags: bool,
    /// The launch's `registers`, each on its own, with one value or one for each lane.
    pub registers: Vec<(Registers, Vec<u32>)>,
    pub hardware_registers: Vec<(layout::Register, u32)>,
}

#[derive(Debug)]
pub struct Dispatch {
    pub settings: Settings,
    pub workgroup_count: u64,
    pub waves_per_workgroup: u64,
    /// In workgroups.
    pub max_resident: usize,
    /// The scalar registers that are the same in every wave.
    scalars: [u32; scalar::COUNT],
    mode: u32,
    first_instruction: u64,
    hardware: Hardware,
    /// The SGPRs of the workgroup id in x, y and z, the workgroup info and the scratch offset, where enabled.
    system: [Option<usize>; 5],
    /// The work-item ids of a full workgroup.
    full_ids: Vec<Vec<u32>>,
}

/// Whether waves start with their own scratch address, rather than work it out.
fn has_architected_scratch(family: Family) -> bool {
    matches!(family, Family::Gfx942 | Family::Gfx950) || family >= Family::Gfx11
}

fn halves(value: u64) -> Vec<u32> {
    vec![value as u32, (value >> 32) as u32]
}

impl Settings {
    fn user_sgprs(&self, arguments: &[u8]) -> Vec<u32> {
        let scratch = BufferDescriptor::preset(self.isa, Preset::Scratch);
        let scratch = scratch.with(Field::BaseAddress, SCRATCH).unwrap_or(scratch);
        let old = self.isa.family() < Family::Gfx9;
        let items = [
            (PRIVATE_SEGMENT_BUFFER, scratch.words().to_vec()),
            (DISPATCH_PTR, halves(PACKET)),
            (QUEUE_PTR, halves(QUEUE)),
            (KERNARG_SEGMENT_PTR, halves(ARGUMENTS)),
            (DISPATCH_ID, halves(0)),
            (FLAT_SCRATCH_INIT, if old { vec![0, self.scratch_bytes] } else { halves(SCRATCH) }),
            (PRIVATE_SEGMENT_SIZE, vec![self.scratch_bytes]),
        ];
        let dwords = arguments.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).chain(std::iter::repeat(0));
        let [offset, length] = [KERNARG_PRELOAD_OFFSET, KERNARG_PRELOAD_LENGTH].map(|bits| self.descriptor.get(bits));
        let enabled = items.into_iter().filter(|item| self.descriptor.has(item.0)).flat_map(|item| item.1);
        enabled.chain(dwords.skip(offset as usize).take(length as usize)).collect()
    }

    fn system_sgprs(&self) -> [Option<usize>; 5] {
        let family = self.isa.family();
        let mut numbers = self.descriptor.get(user_sgpr_count(family)) as usize..;
        let [x, y, z, info, offset] =
            [WORKGROUP_ID_X, WORKGROUP_ID_Y, WORKGROUP_ID_Z, WORKGROUP_INFO, ENABLE_PRIVATE_SEGMENT]
                .map(|bits| self.descriptor.has(bits).then(|| numbers.next()).flatten());
        [x, y, z, info, offset.filter(|_| !has_architected_scratch(family))]
    }

    fn mode(&self) -> u32 {
        let get = |bits| self.descriptor.get(bits);
        let floats = get(FLOAT_ROUND_MODE_32)
            | get(FLOAT_ROUND_MODE_16_64) << 2
            | get(FLOAT_DENORM_MODE_32) << 4
            | get(FLOAT_DENORM_MODE_16_64) << 6
            | get(FP16_OVERFLOW) << 23;
        let before_gfx12 = get(DX10_CLAMP) << 8 | get(IEEE_MODE) << 9 | get(EXCEPTIONS) << layout::MODE_ENABLES.low;
        if self.isa.family() < Family::Gfx12 { floats | before_gfx12 } else { floats }
    }

    /// The VGPRs that hold work-item ids, each with the lanes of all waves of a workgroup of this shape.
    pub fn work_item_ids(&self, [width, height, depth]: [u32; 3]) -> Vec<Vec<u32>> {
        let axes = self.descriptor.get(WORKITEM_ID).min(2) as usize + 1;
        let lanes = self.isa.wave().lanes();
        let register = |value: &dyn Fn([u32; 3]) -> u32| {
            let items =
                (0..width * height * depth).map(|item| [item % width, item / width % height, item / width / height]);
            let mut values: Vec<u32> = items.map(value).collect();
            values.resize(values.len().next_multiple_of(lanes), 0);
            values
        };
        let family = self.isa.family();
        if (Family::Gfx90a..=Family::Gfx950).contains(&family) || family >= Family::Gfx11 {
            return vec![register(&|id| (0..axes).map(|axis| id[axis] << (10 * axis)).sum())];
        }
        (0..axes).map(|axis| register(&|id| id[axis])).collect()
    }

    fn first_instruction(&self) -> u64 {
        let Settings { descriptor, isa, entry, .. } = *self;
        let skips = descriptor.has(KERNARG_PRELOAD_LENGTH) && isa.family() != Family::Gfx1250;
        entry + if skips { PRELOAD_PROLOGUE } else { 0 }
    }

    #[inline]
    pub fn wave_scratch_bytes(&self) -> u64 {
        u64::from(self.scratch_bytes) * self.isa.wave().lanes() as u64
    }

    fn max_resident(&self, waves: u64) -> usize {
        let vgprs = if self.bare { 64 } else { self.descriptor.vgprs(self.isa.target()) };
        // The constant stands for scalar registers and the like, and is the same on every host.
        let wave_bytes = u64::from(vgprs) * 4 * self.isa.wave().lanes() as u64 + 1024;
        let by_registers = MAX_RESIDENT_BYTES / (waves * wave_bytes + u64::from(self.lds_bytes));
        let by_scratch = MAX_SCRATCH_BYTES / (waves * self.wave_scratch_bytes()).max(1);
        (MAX_RESIDENT_WAVES / waves).min(by_registers).min(by_scratch).max(1) as usize
    }
}

impl Dispatch {
    pub fn new(settings: Settings, arguments: &[u8]) -> Self {
        let mut scalars = [0; scalar::COUNT];
        let user = settings.user_sgprs(arguments).into_iter().take(scalar::VCC.into());
        scalars.iter_mut().zip(user).for_each(|(register, value)| *register = value);
        if settings.has_handler {
            // These registers count in 256 bytes.
            for (first, address) in [(scalar::TBA, address::HANDLER_BASE), (scalar::TMA, address::DOORBELL_MAP)] {
                scalars[usize::from(first)..][..2].copy_from_slice(&halves(address >> 8));
            }
        }
        let waves_per_workgroup = settings.grid.waves_in([0; 3]);
        Self {
            workgroup_count: settings.grid.workgroup_count(),
            waves_per_workgroup,
            max_resident: settings.max_resident(waves_per_workgroup),
            scalars,
            mode: settings.mode(),
            first_instruction: settings.first_instruction(),
            hardware: Hardware::at_launch(&settings),
            system: settings.system_sgprs(),
            full_ids: settings.work_item_ids(settings.grid.workgroup),
            settings,
        }
    }

    pub fn map_scratch(&self, slot: u32, memory: &mut Memory) {
        let bytes = u64::from(slot + 1) * self.waves_per_workgroup * self.settings.wave_scratch_bytes();
        if bytes > 0 {
            memory.region_from(SCRATCH).grow(bytes);
        }
    }

    /// Makes `group` the workgroup of this index, reusing its memory.
    pub fn start(&self, group: &mut Workgroup, index: u64, slot: u32) {
        let Settings { isa, grid, lds_bytes, .. } = self.settings;
        let (position, ids) = (grid.position(index), grid.waves_of(index));
        let (shape, count, lanes) = (grid.shape(position), (ids.end - ids.start) as usize, isa.wave().lanes());
        let partial_ids = (shape != grid.workgroup).then(|| self.settings.work_item_ids(shape));
        let items = shape.iter().product::<u32>() as usize;
        group.lds.clear();
        group.lds.resize(lds_bytes as usize, 0);
        group.waves.resize_with(count, || Wave::new(isa));
        (group.index, group.slot, group.live, group.barriers) = (index, slot, count, Default::default());
        for (number, wave) in group.waves.iter_mut().enumerate() {
            let place = u64::from(slot) * self.waves_per_workgroup + number as u64;
            self.reset(wave, SCRATCH + place * self.settings.wave_scratch_bytes());
            (wave.id, wave.workgroup) = (ids.start + number as u64, index);
            self.set_ids(wave, position, number as u32, count as u32);
            let registers = &mut wave.registers;
            registers.write_mask(scalar::EXEC, u64::MAX >> (64 - lanes.min(items - number * lanes)));
            for (vgpr, values) in partial_ids.as_ref().unwrap_or(&self.full_ids).iter().enumerate() {
                registers.lanes_mut(File::Vector, vgpr as u16).copy_from_slice(&values[number * lanes..][..lanes]);
            }
            for &(register, value) in &self.settings.hardware_registers {
                wave.set_hardware_register(register, value, &self.settings);
            }
            self.settings.registers.iter().for_each(|(register, values)| set(&mut wave.registers, *register, values));
        }
    }

    fn reset(&self, wave: &mut Wave, scratch: u64) {
        (wave.pc, wave.scratch, wave.trap, wave.started) = (self.first_instruction, scratch, None, false);
        (wave.hardware, wave.barriers, wave.life) = (self.hardware, Membership::default(), WaveState::Running);
        let registers = &mut wave.registers;
        registers.clear_vectors();
        registers.scalar[..scalar::COUNT].copy_from_slice(&self.scalars);
        (registers.mode.bits, registers.exceptions, registers.privileged) = (self.mode, Exceptions::empty(), false);
        let family = registers.family();
        if self.settings.bare || has_architected_scratch(family) {
            let old = [self.settings.scratch_bytes, ((scratch - SCRATCH) >> 8) as u32];
            let words = if family < Family::Gfx9 { old } else { [scratch as u32, (scratch >> 32) as u32] };
            registers.scalar[usize::from(scalar::FLAT_SCRATCH)..][..2].copy_from_slice(&words);
        }
        wave.track_exceptions(&self.settings);
    }

    fn set_ids(&self, wave: &mut Wave, [x, y, z]: [u32; 3], number: u32, count: u32) {
        let family = wave.registers.family();
        let scalars = &mut wave.registers.scalar;
        // From gfx11 on, the info also has the wave's number.
        let info = u32::from(number == 0) << 31 | if family >= Family::Gfx11 { number << 20 } else { 0 } | count;
        let values = [x, y, z, info, (wave.scratch - SCRATCH) as u32];
        for (place, &value) in self.system.iter().zip(&values) {
            if let &Some(place) = place {
                scalars[place] = value;
            }
        }
        let ttmps = &mut scalars[usize::from(scalar::TTMP0)..];
        match family.generation() {
            ..9 => {}
            9..12 => ttmps[8..12].copy_from_slice(&[x, y, z, number]),
            12.. => {
                let Settings { cluster, descriptor, bare, .. } = &self.settings;
                let (place, [x, y, z]) = (cluster.ttmp6([x, y, z]), cluster.id([x, y, z]));
                // Compilers read y without a mask unless they have asked for z.
                let z = if *bare || descriptor.has(WORKGROUP_ID_Z) { z } else { 0 };
                ttmps[6..10].copy_from_slice(&[place, z << 16 | y & 0xffff, 1 << 30 | number << 25, x]);
            }
        }
    }
}

fn set(registers: &mut RegisterFile, register: Registers, values: &[u32]) {
    match register.file {
        File::Scalar => registers.scalar[usize::from(register.first)] = values[0],
        file => registers.lanes_mut(file, register.first).copy_from_slice(values),
    }
}
