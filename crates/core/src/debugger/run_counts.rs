//! How often each instruction has run, and each wave's last instruction.

use std::cell::OnceCell;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::isa::layout::tensor::groups_of;
use crate::isa::{Format, Instruction, Registers, Role};
use crate::machine::{Effects, Observer, Step, Stretch};
use crate::order::sort_by_number;

const MAX_WAVES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LastInstruction {
    pub wave: u64,
    pub step: u64,
    pub pc: u64,
    /// As they were before the instruction.
    pub exec: u64,
    pub vgpr_msb: u8,
    /// The step of the wave's last memory instruction.
    pub memory_step: Option<u64>,
    /// The step and the address of its last instruction that used a buffer or tensor descriptor.
    pub buffer: Option<(u64, u64)>,
}

/// The SGPRs of the descriptor that an instruction uses: one group for a buffer, and two or four for a tensor.
pub fn descriptor_of(instruction: &Instruction) -> Option<Vec<Registers>> {
    let groups = buffer_descriptor_of(instruction).map_or_else(|| groups_of(instruction), |group| vec![group]);
    (!groups.is_empty()).then_some(groups)
}

fn buffer_descriptor_of(instruction: &Instruction) -> Option<Registers> {
    let may_have_one = matches!(instruction.format(), Format::Mubuf | Format::Mtbuf | Format::Smem);
    may_have_one.then(|| instruction.operand(Role::Base))??.registers().filter(|registers| registers.count == 4)
}

#[derive(Clone, Debug, Default)]
pub struct RunCounts {
    /// At each address, how much more often the code from there on has run than the code before it.
    changes: FxHashMap<u64, i64>,
    /// The code that has run since the last jump, which `changes` lacks.
    stretch: Range<u64>,
    /// The running sums of the above, worked out when a count is first asked for.
    counts: OnceCell<Rc<[(u64, i64)]>>,
    /// The waves that ran most recently, the latest last.
    pub waves: Vec<LastInstruction>,
}

impl RunCounts {
    pub fn count(&self, pc: u64) -> u64 {
        let counts = self.counts.get_or_init(|| {
            let mut counts: Vec<_> = self.changes.iter().map(|(&address, &change)| (address, change)).collect();
            sort_by_number(&mut counts, |count| count.0);
            (1..counts.len()).for_each(|index| counts[index].1 += counts[index - 1].1);
            counts.into()
        });
        let earlier = counts[..counts.partition_point(|count| count.0 <= pc)].last().map_or(0, |count| count.1);
        earlier as u64 + u64::from(self.stretch.contains(&pc))
    }

    /// The code that has run since an earlier state of the same run.
    pub fn code_since(&self, earlier: &Self) -> impl Iterator<Item = Range<u64>> {
        let stretches = [self, earlier].into_iter().flat_map(|it| [it.stretch.start, it.stretch.end]);
        let mut bounds: Vec<_> = self.changes.keys().copied().chain(stretches).collect();
        sort_by_number(&mut bounds, |&address| address);
        let pieces = (1..bounds.len()).map(move |index| bounds[index - 1]..bounds[index]);
        pieces.filter(move |code| !code.is_empty() && self.count(code.start) != earlier.count(code.start))
    }

    /// Counts cost something only where the run jumps.
    fn pass(&mut self, code: Range<u64>) {
        if code.start == self.stretch.end {
            self.stretch.end = code.end;
            return;
        }
        let ended = std::mem::replace(&mut self.stretch, code);
        self.add(ended, 1);
    }

    fn add(&mut self, code: Range<u64>, times: u64) {
        for (address, change) in [(code.start, times as i64), (code.end, -(times as i64))] {
            *self.changes.entry(address).or_default() += change;
        }
        self.counts.take();
    }

    pub fn last(&self, wave: u64) -> Option<LastInstruction> {
        self.waves.iter().rfind(|last| last.wave == wave).copied()
    }

    /// The earliest step since which the waves have run in rising order, one instruction each.
    pub fn start_of_round(&self, now: u64) -> u64 {
        let mut later = u64::MAX;
        let is_in_round = |(last, step): &(&LastInstruction, u64)| {
            last.step == *step && last.wave < std::mem::replace(&mut later, last.wave)
        };
        now - self.waves.iter().rev().zip((0..now).rev()).take_while(is_in_round).count() as u64
    }

    pub fn bytes(&self) -> usize {
        self.changes.capacity() * size_of::<(u64, i64)>() + size_of_val(&*self.waves)
    }

    /// Takes out a wave's record, and makes room for its next.
    fn take(&mut self, wave: u64) -> Option<LastInstruction> {
        if self.waves.len() > 2 * MAX_WAVES {
            self.waves.drain(..MAX_WAVES);
        }
        self.waves.iter().rposition(|last| last.wave == wave).map(|index| self.waves.remove(index))
    }

    /// The wave runs the code from `start` on, up to and with this step.
    fn record(&mut self, start: u64, step: &Step<'_>) {
        self.pass(start..step.pc + step.instruction.size() as u64);
        let (wave, registers) = (step.wave.id, &step.wave.registers);
        let previous = self.waves.pop_if(|last| last.wave == wave).or_else(|| self.take(wave));
        let is_memory = step.instruction.info().unit.is_memory();
        let memory_step = if is_memory { Some(step.index) } else { previous.and_then(|last| last.memory_step) };
        let is_buffer =
            is_memory && (buffer_descriptor_of(step.instruction).is_some() || !groups_of(step.instruction).is_empty());
        let buffer = if is_buffer { Some((step.index, step.pc)) } else { previous.and_then(|last| last.buffer) };
        let (exec, vgpr_msb) = (registers.exec(), registers.mode.vgpr_msb());
        self.waves.push(LastInstruction { wave, step: step.index, pc: step.pc, exec, vgpr_msb, memory_step, buffer });
    }
}

/// Keeps only the counts, which lets the machine run at full speed.
pub struct Counter<'a>(pub &'a mut RunCounts);

impl Observer for Counter<'_> {
    fn watches_wave(&self, _id: u64) -> bool {
        false
    }

    fn watches_memory(&self) -> bool {
        false
    }

    fn passed(&mut self, code: Range<u64>, times: u64) {
        self.0.add(code, times);
    }

    /// Only for waves that the machine must run one instruction at a time anyway.
    fn before(&mut self, step: &Step<'_>) {
        self.0.pass(step.pc..step.pc + step.instruction.size() as u64);
    }
}

/// Keeps the run counts and each wave's last instruction, and passes on to another observer what that one asks for.
pub struct Tracker<'a, 'b> {
    pub run_counts: &'a mut RunCounts,
    pub other: Option<&'a mut (dyn Observer + 'b)>,
}

impl Observer for Tracker<'_, '_> {
    fn watches_memory(&self) -> bool {
        self.other.as_ref().is_some_and(|other| other.watches_memory())
    }

    fn admits(&mut self, stretch: &Stretch<'_>) -> usize {
        let other = self.other.as_mut().filter(|other| other.watches_wave(stretch.first.wave.id));
        other.map_or(stretch.length(), |other| other.admits(stretch))
    }

    fn before_stretch(&mut self, stretch: &Stretch<'_>) {
        stretch.steps().next_back().into_iter().for_each(|last| self.run_counts.record(stretch.first.pc, &last));
        if let Some(other) = self.other.as_mut().filter(|other| other.watches_wave(stretch.first.wave.id)) {
            other.before_stretch(stretch);
        }
    }

    fn before(&mut self, step: &Step<'_>) {
        self.run_counts.record(step.pc, step);
        if let Some(other) = self.other.as_mut().filter(|other| other.watches_wave(step.wave.id)) {
            other.before(step);
        }
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        let other = self.other.as_mut().filter(|other| other.watches_wave(step.wave.id));
        other.map_or(ControlFlow::Continue(()), |other| other.after(step, effects))
    }
}
