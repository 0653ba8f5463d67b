//! What a stretch of one wave's run did to its registers.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::instruction_info::{InstructionInfo, Use};
use crate::isa::info::{Class, Flags};
use crate::isa::{File, Instruction, Registers, Role, scalar};
use crate::machine::{Effects, Observer, Space, Step};

const MOST_VGPRS: usize = 1024;
/// All instructions name their VGPRs and AGPRs within a bank of so many.
const BANK: usize = 256;
const SLOTS: usize = scalar::COUNT + MOST_VGPRS + BANK;

/// The instruction that made a register's value. Moves only pass a value on, and do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Write {
    pub pc: u64,
    pub vgpr_msb: u8,
    /// The one that it wrote, from which the value may have been moved since.
    pub register: Registers,
    /// Of a load from global memory: its first lane's.
    pub address: Option<u64>,
}

#[derive(Clone, Copy)]
enum Source {
    /// What this slot held before the stretch.
    Earlier(usize),
    Written(Write),
}

/// Where the value of each register comes from, at the end of a stretch.
#[derive(Clone)]
pub struct Summary(Vec<Source>);

fn slot(register: Registers) -> usize {
    let start = match register.file {
        File::Scalar => 0,
        File::Vector => scalar::COUNT,
        File::Accumulator => scalar::COUNT + MOST_VGPRS,
    };
    (start + usize::from(register.first)).min(SLOTS - 1)
}

impl Default for Summary {
    fn default() -> Self {
        Self((0..SLOTS).map(Source::Earlier).collect())
    }
}

impl Summary {
    /// `None` for a value from before the stretch.
    pub fn of(&self, register: Registers) -> Option<Write> {
        if let Source::Written(write) = self.0[slot(register)] { Some(write) } else { None }
    }

    /// Makes it cover the stretch before its own as well.
    pub(super) fn extend_back(&mut self, earlier: &Self) {
        for source in &mut self.0 {
            if let Source::Earlier(slot) = *source {
                *source = earlier.0[slot];
            }
        }
    }

    /// Tells of an instruction whether it could have made one of the values that come from before the stretch.
    pub(super) fn is_wanted(&self) -> impl Fn(&Instruction) -> bool + use<> {
        let mut wanted = vec![false; SLOTS];
        for source in &self.0 {
            if let Source::Earlier(slot) = *source {
                wanted[slot] = true;
            }
        }
        move |instruction| {
            let banks = usize::from(instruction.isa().family().vgprs()).div_ceil(BANK);
            let is_wanted = |register: Registers| match register.file {
                File::Vector => (0..banks).any(|bank| wanted[slot(register) + bank * BANK]),
                _ => wanted[slot(register)],
            };
            let mut written = instruction.accesses(0).filter(|it| it.writes).flat_map(|it| it.registers.each());
            instruction.info().indexing.is_some() || instruction.class() == Class::SetGprIndex || written.any(is_wanted)
        }
    }
}

/// Each register that an instruction writes, with the one that it copies there, if any.
type Transfers = Rc<[(Registers, Option<Registers>)]>;

fn copied_from(inst: &InstructionInfo, result: &Use) -> Option<Registers> {
    use Class::{AccvgprRead, AccvgprWrite, Permlane, ReadFirstLane, ReadLane};
    let is_move = inst.is(Flags::MOVE | Flags::PASSES_ON | Flags::SWAPS) && !inst.is(Flags::PACKED)
        || matches!(inst.class(), AccvgprRead | AccvgprWrite | Permlane | ReadFirstLane | ReadLane)
        || inst.is_exchange();
    let swapped = inst.is(Flags::SWAPS).then_some(Role::Dst);
    let roles = [Role::Data, Role::Src0, Role::Src1, Role::Address].into_iter().chain(swapped);
    let source = roles.filter(|&role| is_move && !result.is(role)).find_map(|role| inst.get(role))?;
    // A copy of EXEC is a mask, whatever was put there.
    (source.registers.count == result.registers.count && !source.is_exec()).then_some(source.registers)
}

fn transfers(step: &Step<'_>) -> Transfers {
    let mut all = Vec::new();
    for half in step.instruction.operations() {
        let inst = InstructionInfo::in_wave(step.pc, half, &step.wave.registers);
        for result in inst.uses.iter().filter(|it| it.writes) {
            let mut sources = copied_from(&inst, result).into_iter().flat_map(Registers::each);
            all.extend(result.registers.each().map(|register| (register, sources.next())));
        }
    }
    all.into()
}

/// Adds one wave's instructions to a summary.
pub(super) struct Summariser<'a> {
    wave: u64,
    /// Before this step, the wave of that number is an earlier dispatch's.
    floor: u64,
    summary: &'a mut Summary,
    known: FxHashMap<(u64, u8), Transfers>,
    /// What the instruction under way will leave in each slot, unless it traps.
    pending: Vec<(usize, Source)>,
}

impl<'a> Summariser<'a> {
    pub fn new(wave: u64, floor: u64, summary: &'a mut Summary) -> Self {
        Self { wave, floor, summary, known: FxHashMap::default(), pending: Vec::new() }
    }
}

impl Observer for Summariser<'_> {
    fn watches_wave(&self, id: u64) -> bool {
        id == self.wave
    }

    fn before(&mut self, step: &Step<'_>) {
        self.pending.clear();
        if step.wave.id != self.wave || step.index < self.floor {
            return;
        }
        let (file, pc) = (&step.wave.registers, step.pc);
        let vgpr_msb = file.mode.vgpr_msb();
        let transfers = match step.instruction.info().indexing.is_some() || file.mode.indexes_gprs() {
            true => transfers(step),
            false => self.known.entry((pc, vgpr_msb)).or_insert_with(|| transfers(step)).clone(),
        };
        for &(register, copied) in transfers.iter().filter(|(it, _)| it.file == File::Scalar || file.exec() != 0) {
            let own = Source::Written(Write { pc, vgpr_msb, register, address: None });
            self.pending.push((slot(register), copied.map_or(own, |copied| self.summary.0[slot(copied)])));
        }
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        let lanes = if step.instruction.class() == Class::Load { effects.memory.lanes_in(Space::Global) } else { 0 };
        let address = effects.memory.addresses.get(lanes.trailing_zeros() as usize).copied();
        for (slot, source) in self.pending.drain(..).filter(|_| !effects.trapped) {
            self.summary.0[slot] = match source {
                Source::Written(write) if address.is_some() => Source::Written(Write { address, ..write }),
                source => source,
            };
        }
        ControlFlow::Continue(())
    }
}
