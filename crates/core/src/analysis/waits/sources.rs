//! The accesses that may still read their registers after they were issued, so that nothing may overwrite those.

use std::rc::Rc;

use super::counters::capacity;
use super::{Clash, Counter, Fault, Issue, MOST_IN_FLIGHT, Wait};
use crate::analysis::instruction_info::{InstructionInfo, Unit, Use};
use crate::isa::info::Class;
use crate::isa::{Field, Format};

/// The bit of gfx1250's MODE that lets a wave go on while its vector accesses are being translated.
pub const REPLAY_MODE: u32 = 1 << 25;

/// Why an access reads its registers late. Those of one kind let go in order, but for the scalar ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// gfx1250 issues an access again if the translation of its address fails.
    ScalarReplay,
    VectorReplay,
    /// These two read their VGPRs, and EXEC, when their turn on the bus comes.
    Gds,
    Export,
}

impl Hold {
    pub fn of(inst: &InstructionInfo) -> Option<Self> {
        let is_cache_control = || inst.class() == Class::CacheControl;
        match inst.unit {
            Unit::ScalarMemory if inst.features().translation_counter => Some(Self::ScalarReplay),
            Unit::VectorMemory if inst.features().translation_counter && !is_cache_control() => {
                Some(Self::VectorReplay)
            }
            Unit::Ds if inst.instruction.modifier(Field::Gds) != 0 => Some(Self::Gds),
            Unit::Graphics if inst.instruction.format() == Format::Export => Some(Self::Export),
            _ => None,
        }
    }

    fn counter(self) -> Counter {
        match self {
            Self::ScalarReplay | Self::VectorReplay => Counter::Translation,
            Self::Gds | Self::Export => Counter::Export,
        }
    }
}

#[derive(Clone, Debug)]
struct Holder {
    inst: Rc<InstructionInfo>,
    hold: Hold,
    lanes: u64,
    /// How many with the same hold were issued since.
    younger: u8,
    /// The counter that drops when it is over altogether, and how many have raised that since.
    end: Option<(Counter, u8)>,
}

impl Holder {
    fn is_covered_by(&self, wait: Wait) -> bool {
        let is_over = self.end.is_some_and(|(counter, younger)| wait.count(counter) <= younger);
        // Where a path with a scalar access meets one with a vector access, LLVM 22 lets either's wait do for both.
        let is_excused = match self.hold {
            Hold::ScalarReplay => wait.count(Counter::Load) == 0,
            Hold::VectorReplay => wait.count(Counter::Scalar) == 0,
            Hold::Gds | Hold::Export => false,
        };
        is_over || is_excused || wait.count(self.hold.counter()) <= self.younger
    }

    /// The instruction's write over one of its sources, if there is one.
    fn spoiled_by<'a>(&self, inst: &'a InstructionInfo, lanes: u64) -> Option<(&'a Use, &Use)> {
        let is_held = |source: &&Use| match source.is_vector() {
            true => source.reads && self.lanes & lanes != 0,
            false => source.reads && (self.hold.counter() == Counter::Translation || source.is_exec()),
        };
        let source_under = |write: &Use| self.inst.uses.iter().filter(is_held).find(|source| source.meets(write));
        inst.uses.iter().filter(|it| it.writes).find_map(|write| Some((write, source_under(write)?)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Holder>);

impl Sources {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a holder has let go, once those that are `known` to have done so have.
    fn has_let_go<F: Fn(&Holder) -> bool>(&self, known: F) -> impl Fn(&Holder) -> bool + use<F> {
        let vector = self.0.iter().filter(|it| it.hold == Hold::VectorReplay && known(it));
        let latest = vector.map(|it| it.younger).min().unwrap_or(u8::MAX);
        move |holder| known(holder) || holder.hold == Hold::VectorReplay && holder.younger >= latest
    }

    fn release(&mut self, known: impl Fn(&Holder) -> bool) {
        let has_let_go = self.has_let_go(known);
        self.0.retain(|holder| !has_let_go(holder));
    }

    pub fn wait(&mut self, wait: Wait) {
        if !self.is_empty() {
            self.release(|holder| holder.is_covered_by(wait));
        }
    }

    /// What stands in the way of an instruction with this hold of its own, even after `wait`.
    pub fn clash(&self, inst: &InstructionInfo, hold: Option<Hold>, wait: Wait, lanes: u64) -> Option<Clash> {
        if self.0.is_empty() {
            return None;
        }
        let has_let_go = self.has_let_go(|holder| holder.is_covered_by(wait) || is_overtaken(holder.hold, hold));
        // A vector access is translated after those before it, and only then writes its result.
        let holders = self.0.iter().filter(|holder| hold != Some(Hold::VectorReplay) && !has_let_go(holder));
        let spoiled = holders.filter_map(|holder| Some((holder, holder.spoiled_by(inst, lanes)?)));
        let (holder, (write, source)) = spoiled.min_by_key(|(holder, _)| holder.younger)?;
        Some(Clash {
            access: holder.inst.clone(),
            registers: write.common(source.registers).unwrap_or(write.registers),
            fault: Fault::OverwritesSource,
            is_of_expert_mode: false,
            wait: Wait::on(holder.hold.counter(), holder.younger),
        })
    }

    /// `end` is the counter that the access raises.
    pub fn issue(&mut self, inst: &Rc<InstructionInfo>, hold: Hold, end: Option<Counter>, issue: Issue) {
        let is_outrun = |holder: &Holder| hold == Hold::VectorReplay && holder.spoiled_by(inst, u64::MAX).is_some();
        self.release(|holder| is_overtaken(holder.hold, Some(hold)) || is_outrun(holder));
        for holder in self.0.iter_mut().filter(|holder| holder.hold == hold && hold != Hold::ScalarReplay) {
            holder.younger += 1;
            holder.end = holder.end.map(|(counter, younger)| (counter, younger + u8::from(Some(counter) == end)));
        }
        self.0.retain(|holder| holder.younger < capacity(holder.hold.counter(), inst.family()));
        let holds = match hold {
            Hold::ScalarReplay => inst.uses.iter().any(|it| it.writes),
            // LLVM follows no prefetch and no asynchronous copy.
            Hold::VectorReplay => {
                issue.is_in_replay_mode && issue.reaches_memory && matches!(end, Some(Counter::Load | Counter::Store))
            }
            Hold::Gds | Hold::Export => true,
        };
        if holds && self.0.len() < MOST_IN_FLIGHT {
            let end = end.map(|counter| (counter, 0));
            self.0.push(Holder { inst: inst.clone(), hold, lanes: issue.lanes, younger: 0, end });
        }
    }

    /// Adds the holders of another path, and says whether any is new or younger.
    pub fn add_path(&mut self, other: &Self) -> bool {
        let mut has_grown = false;
        for holder in &other.0 {
            let is_full = self.0.len() >= MOST_IN_FLIGHT;
            match self.0.iter_mut().find(|own| own.inst.is_like(&holder.inst)) {
                Some(own) if own.younger <= holder.younger => continue,
                Some(own) => *own = holder.clone(),
                None if is_full => continue,
                None => self.0.push(holder.clone()),
            }
            has_grown = true;
        }
        has_grown
    }
}

/// The hardware finishes the scalar translations before it starts a vector one, and the other way round.
fn is_overtaken(earlier: Hold, later: Option<Hold>) -> bool {
    later.is_some_and(|later| later != earlier && [earlier, later].map(Hold::counter) == [Counter::Translation; 2])
}
