//! The hook by which checks, coverage and who-wrote watch a run. A run without an observer pays nothing for it.

use std::ops::{ControlFlow, Range};

use wavestep_code::isa::Instruction;

use crate::runtime::dispatch::Dispatch;
use crate::state::effects::Effects;
use crate::state::wave::Wave;

/// Watches a run. It cannot change one: results are the same with and without it.
pub trait Observer {
    /// Waves that are not watched run at full speed, and are seen only by [`Self::passed`] unless they single-step.
    fn watches_wave(&self, _id: u64) -> bool {
        true
    }

    /// Whether [`Effects::memory`] is wanted.
    fn watches_memory(&self) -> bool {
        true
    }

    /// Whether [`Effects::buffer_lanes`] is wanted of every buffer access.
    fn watches_buffer_lanes(&self) -> bool {
        false
    }

    /// Waves that are not watched have run each instruction at these addresses so many times. It is told when the run
    /// pauses.
    fn passed(&mut self, _code: Range<u64>, _times: u64) {}

    /// A wave is about to run its first instruction.
    fn wave_started(&mut self, _wave: &Wave) {}

    /// How many of a stretch's first instructions may run at full speed. The one after those is stepped.
    fn admits(&mut self, _stretch: &Stretch<'_>) -> usize {
        0
    }

    /// In place of [`Self::before`] and [`Self::after`], for no more instructions than it has just admitted.
    fn before_stretch(&mut self, _stretch: &Stretch<'_>) {}

    fn before(&mut self, _step: &Step<'_>) {}

    /// `Break` pauses the run after this instruction.
    fn after(&mut self, _step: &Step<'_>, _effects: &Effects) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// One instruction of one wave.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// How many instructions the machine had run before this one.
    pub index: u64,
    /// The instruction's address. After it has run, `wave.pc` is the next one's.
    pub pc: u64,
    pub instruction: &'a Instruction,
    pub wave: &'a Wave,
    pub dispatch: &'a Dispatch,
}

/// Instructions that a wave is about to run one after the other. They touch nothing but registers, and neither trap nor
/// end the wave. Only the last may branch, write EXEC, or change which registers operands mean.
#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    /// The first of them. There is always one.
    pub first: Step<'a>,
    pub(super) addresses: &'a [u64],
    pub(super) instructions: &'a [Option<Instruction>],
}

impl<'a> Stretch<'a> {
    /// How many they are.
    #[inline]
    pub fn length(&self) -> usize {
        self.instructions.len()
    }

    /// The addresses of their bytes.
    #[inline]
    pub fn code(&self) -> Range<u64> {
        self.first.pc..self.addresses[self.length()]
    }

    /// Each of them, but with the wave as it is before the first.
    #[inline]
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'a>> + use<'a> {
        let Self { first, addresses, instructions } = *self;
        instructions.iter().enumerate().filter_map(move |(at, instruction)| {
            Some(Step {
                index: first.index + at as u64,
                pc: addresses[at],
                instruction: instruction.as_ref()?,
                ..first
            })
        })
    }
}

/// Any number of observers as one, which are told in this order. All of them see a wave that one of them watches, and
/// an instruction that one of them does not admit.
#[derive(Default)]
pub struct Observers<'a>(pub Vec<&'a mut dyn Observer>);

impl Observer for Observers<'_> {
    fn watches_wave(&self, id: u64) -> bool {
        self.0.iter().any(|observer| observer.watches_wave(id))
    }

    fn watches_memory(&self) -> bool {
        self.0.iter().any(|observer| observer.watches_memory())
    }

    fn watches_buffer_lanes(&self) -> bool {
        self.0.iter().any(|observer| observer.watches_buffer_lanes())
    }

    fn passed(&mut self, code: Range<u64>, times: u64) {
        self.0.iter_mut().for_each(|observer| observer.passed(code.clone(), times));
    }

    fn wave_started(&mut self, wave: &Wave) {
        self.0.iter_mut().for_each(|observer| observer.wave_started(wave));
    }

    fn admits(&mut self, stretch: &Stretch<'_>) -> usize {
        self.0.iter_mut().fold(stretch.length(), |length, observer| length.min(observer.admits(stretch)))
    }

    fn before_stretch(&mut self, stretch: &Stretch<'_>) {
        self.0.iter_mut().for_each(|observer| observer.before_stretch(stretch));
    }

    fn before(&mut self, step: &Step<'_>) {
        self.0.iter_mut().for_each(|observer| observer.before(step));
    }

    /// Pauses if any of them asks to, once all have been told.
    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        let pauses =
            self.0.iter_mut().fold(false, |pauses, observer| pauses | observer.after(step, effects).is_break());
        if pauses { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
