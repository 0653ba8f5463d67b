//! A dispatch: one kernel on one grid, and what is the same in all of its waves.

use wavestep_code::isa::layout::descriptor::{Descriptor as BufferDescriptor, Field, Preset};
use wavestep_code::isa::layout::hardware as layout;
use wavestep_code::isa::{Family, Isa, Registers, scalar};
use wavestep_code::object::Descriptor;
use wavestep_code::object::descriptor::*;

use super::allocation::Allocation;
use super::cluster::Cluster;
use super::grid::{Grid, coordinates};
use crate::state::address::{self, ARGUMENTS, ARGUMENTS_SPACING, PACKET, PACKET_BYTES, QUEUE, SCRATCH};
use crate::state::hwreg::at;
use crate::state::memory::Memory;
use crate::state::registers::{LaneRow, ROW_LANES};
use crate::state::wave::Hardware;

/// Bounds on what is resident at once, which is what bounds a run's memory.
const MAX_RESIDENT_WAVES: u64 = 4096;
const MAX_RESIDENT_BYTES: u64 = 48 << 20;
const MAX_SCRATCH_BYTES: u64 = 256 << 20;

/// What hardware that preloads arguments skips at the start of a kernel.
const PRELOAD_PROLOGUE: u64 = 256;
/// What enables each SGPR that follows the user's, in their order.
const SYSTEM_SGPRS: [Bits; 5] =
    [WORKGROUP_ID_X, WORKGROUP_ID_Y, WORKGROUP_ID_Z, WORKGROUP_INFO, ENABLE_PRIVATE_SEGMENT];

/// What a dispatch fixes for all of its waves.
#[derive(Debug)]
pub struct Settings {
    /// Its place in the queue.
    pub index: usize,
    pub isa: Isa,
    pub grid: Grid,
    pub cluster: Cluster,
    pub descriptor: Descriptor,
    /// Code that came without a descriptor gets its FLAT_SCRATCH on every target.
    pub bare: bool,
    /// Whether `ttmp7` has the id in z, from gfx12 on.
    pub has_id_in_z: bool,
    pub entry: u64,
    /// Where code without a descriptor ends.
    pub end_of_code: Option<u64>,
    pub allocation: Option<Allocation>,
    pub lds_bytes: u32,
    /// Before it was rounded up.
    pub asked_lds_bytes: u32,
    /// For each work-item.
    pub scratch_bytes: u32,
    pub has_handler: bool,
    /// Whether the program looks at the arithmetic exception flags.
    pub reads_exception_flags: bool,
    /// The launch's `registers`, each on its own, with one value or one for each lane.
    pub registers: Vec<(Registers, Vec<u32>)>,
    pub hardware_registers: Vec<(layout::Register, u32)>,
}

/// One entry of the queue. It stays the same during a run.
#[derive(Debug)]
pub struct Dispatch {
    pub(crate) settings: Settings,
    pub(crate) cluster_count: u64,
    pub(crate) waves_per_workgroup: u64,
    /// In workgroups. It has room for at least one cluster.
    pub(crate) max_resident: usize,
    /// The scalar registers that are the same in every wave.
    pub(super) scalars: [u32; scalar::COUNT],
    pub(super) mode: u32,
    pub(super) first_instruction: u64,
    pub(super) hardware: Hardware,
    /// The SGPRs of the workgroup id in x, y and z, the workgroup info and the scratch offset, where enabled.
    pub(super) system: [Option<usize>; 5],
    /// The work-item ids of a full workgroup.
    pub(super) full_ids: Vec<LaneRow>,
}

fn halves(value: u64) -> Vec<u32> {
    vec![value as u32, (value >> 32) as u32]
}

impl Settings {
    pub fn packet_address(&self) -> u64 {
        PACKET + self.index as u64 * PACKET_BYTES
    }

    pub fn arguments_address(&self) -> u64 {
        ARGUMENTS + self.index as u64 * ARGUMENTS_SPACING
    }

    /// For a region of which each dispatch has its own.
    pub fn region_name(&self, name: &str) -> String {
        if self.index == 0 { name.into() } else { format!("{name} {}", self.index) }
    }

    fn hardware(&self) -> Hardware {
        let new = self.isa.family() >= Family::Gfx12;
        let status = at(layout::TRAP_EN, self.has_handler)
            | at(layout::IN_WORKGROUP, self.grid.waves_in([0; 3]) > 1)
            | at(layout::WAVE64, new && self.isa.wave().lanes() == 64);
        Hardware {
            status,
            state_priv: at(layout::SCRATCH_EN, new && self.scratch_bytes > 0),
            trap_ctrl: if new { self.descriptor.get(EXCEPTIONS) } else { 0 },
            program_reads_flags: self.reads_exception_flags,
            ..Hardware::default()
        }
    }

    fn user_sgprs(&self, arguments: &[u8]) -> Vec<u32> {
        let scratch = BufferDescriptor::preset(self.isa, Preset::Scratch);
        let scratch = scratch.with(Field::BaseAddress, SCRATCH).unwrap_or(scratch);
        let old = !self.isa.features().flat_scratch_is_address;
        let items = [
            (PRIVATE_SEGMENT_BUFFER, scratch.words().to_vec()),
            (DISPATCH_PTR, halves(self.packet_address())),
            (QUEUE_PTR, halves(QUEUE)),
            (KERNARG_SEGMENT_PTR, halves(self.arguments_address())),
            (DISPATCH_ID, halves(self.index as u64)),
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
            SYSTEM_SGPRS.map(|bits| self.descriptor.has(bits).then(|| numbers.next()).flatten());
        [x, y, z, info, offset.filter(|_| !family.features().architected_scratch)]
    }

    fn mode(&self) -> u32 {
        let get = |bits| self.descriptor.get(bits);
        let floats = get(FLOAT_ROUND_MODE_32)
            | get(FLOAT_ROUND_MODE_16_64) << 2
            | get(FLOAT_DENORM_MODE_32) << 4
            | get(FLOAT_DENORM_MODE_16_64) << 6
            | get(FP16_OVERFLOW) << 23;
        let before_gfx12 = get(DX10_CLAMP) << 8 | get(IEEE_MODE) << 9 | get(EXCEPTIONS) << layout::MODE_ENABLES.low;
        if self.isa.features().ieee_mode { floats | before_gfx12 } else { floats }
    }

    /// How many axes of the work-item id a wave is given.
    fn id_axes(&self) -> usize {
        self.descriptor.get(WORKITEM_ID).min(2) as usize + 1
    }

    /// How many VGPRs those take.
    pub(super) fn id_vgprs(&self) -> usize {
        if self.isa.features().packed_workitem_ids { 1 } else { self.id_axes() }
    }

    /// The rows of those VGPRs, wave after wave, in a workgroup of this shape.
    pub(super) fn work_item_ids(&self, shape: [u32; 3]) -> Vec<LaneRow> {
        let (items, lanes, vgprs) = (shape.iter().product::<u32>() as usize, self.isa.wave().lanes(), self.id_vgprs());
        let mut rows = vec![LaneRow::ZERO; items.next_multiple_of(lanes) * vgprs / ROW_LANES];
        let values: &mut [u32] = bytemuck::cast_slice_mut(&mut rows);
        for item in 0..items {
            for (axis, id) in coordinates(item as u64, shape).into_iter().enumerate().take(self.id_axes()) {
                let (vgpr, shift) = if vgprs == 1 { (0, 10 * axis) } else { (axis, 0) };
                values[(item / lanes * vgprs + vgpr) * lanes + item % lanes] += id << shift;
            }
        }
        rows
    }

    fn first_instruction(&self) -> u64 {
        let Settings { descriptor, isa, entry, .. } = *self;
        let skips = descriptor.has(KERNARG_PRELOAD_LENGTH) && isa.features().preload_prologue;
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
        (MAX_RESIDENT_WAVES / waves).min(by_registers).min(by_scratch).max(self.cluster.size() as u64) as usize
    }
}

impl Dispatch {
    pub(crate) fn new(settings: Settings, arguments: &[u8]) -> Self {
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
            cluster_count: settings.grid.workgroup_count() / settings.cluster.size() as u64,
            waves_per_workgroup,
            max_resident: settings.max_resident(waves_per_workgroup),
            scalars,
            mode: settings.mode(),
            first_instruction: settings.first_instruction(),
            hardware: settings.hardware(),
            system: settings.system_sgprs(),
            full_ids: settings.work_item_ids(settings.grid.workgroup),
            settings,
        }
    }

    /// Its place in the queue.
    #[inline]
    pub fn index(&self) -> usize {
        self.settings.index
    }

    pub fn isa(&self) -> Isa {
        self.settings.isa
    }

    pub fn grid(&self) -> &Grid {
        &self.settings.grid
    }

    pub fn cluster(&self) -> Cluster {
        self.settings.cluster
    }

    /// Whether the grid has depth, and `ttmp7` lacks the id in z that hardware would put there.
    pub fn withholds_id_in_z(&self) -> bool {
        !self.settings.has_id_in_z
    }

    /// Of each workgroup.
    pub fn lds_bytes(&self) -> u32 {
        self.settings.lds_bytes
    }

    /// What the kernel and the launch ask for, which [`Self::lds_bytes`] rounds up.
    pub fn asked_lds_bytes(&self) -> u32 {
        self.settings.asked_lds_bytes
    }

    /// The lane and the private offset of an address in scratch memory.
    pub fn scratch_place(&self, address: u64) -> Option<(u8, u32)> {
        let within = address.checked_sub(SCRATCH)?.checked_rem(self.settings.wave_scratch_bytes())?;
        let lanes = self.isa().wave().lanes() as u64;
        Some(((within / 4 % lanes) as u8, (within / 4 / lanes * 4 + within % 4) as u32))
    }

    /// `None` if the kernel has no descriptor, or takes its VGPRs as it goes.
    pub fn allocation(&self) -> Option<Allocation> {
        self.settings.allocation
    }

    /// The registers that have a meaningful value when a wave starts.
    pub fn initial_registers(&self) -> Vec<Registers> {
        let settings = &self.settings;
        let descriptor = settings.descriptor;
        let system = SYSTEM_SGPRS.into_iter().filter(|&bits| descriptor.has(bits)).count() as u16;
        let by_hardware = [
            Registers::scalar(0, descriptor.get(user_sgpr_count(settings.isa.family())) as u16 + system),
            Registers::scalar(scalar::TTMP0, scalar::M0 - scalar::TTMP0),
            Registers::scalar(scalar::EXEC, scalar::SCC - scalar::EXEC),
            Registers::vector(0, settings.id_vgprs() as u16),
        ];
        by_hardware.into_iter().chain(settings.registers.iter().map(|set| set.0)).collect()
    }

    pub(crate) fn map_scratch(&self, scratch_slot: u32, memory: &mut Memory) {
        let bytes = u64::from(scratch_slot + 1) * self.waves_per_workgroup * self.settings.wave_scratch_bytes();
        if bytes > 0 {
            memory.region_from(SCRATCH).grow(bytes);
        }
    }
}
