//! What the checks work out about each instruction, once.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::facts::{Facts, Unit};
use crate::analysis::hazards::{Rules, Spacing};
use crate::analysis::waits::Counting;
use crate::isa::{Instruction, Role, scalar};
use crate::machine::{Machine, Rehearsal, Step};

/// A loop that waits for a flag has at most this many instructions.
const LONGEST_POLL: usize = 24;

pub struct Site {
    pub facts: Rc<Facts>,
    pub counting: Counting,
    pub spacing: Spacing,
    /// Whether it reads LDS again and again, in a loop that waits for another wave.
    pub polls: bool,
    pub waits_at_barrier: bool,
    is_relative: bool,
    is_a0: bool,
    rehearsal: OnceCell<Option<Rehearsal>>,
}

impl Site {
    pub fn rehearsal(&self) -> Option<&Rehearsal> {
        self.rehearsal.get_or_init(|| Rehearsal::new(&self.facts.instruction, self.is_a0)).as_ref()
    }
}

pub struct Sites {
    pub rules: Rules,
    is_a0: bool,
    decode: Box<dyn Fn(u64) -> Option<Instruction>>,
    /// By address, VGPR-MSB mode, and M0 where that picks registers.
    known: FxHashMap<(u64, u8, Option<u32>), Rc<Site>>,
}

impl Sites {
    pub fn new(machine: &Machine) -> Self {
        let is_a0 = machine.is_a0();
        let rules = Rules::new(machine.isa().family(), is_a0);
        Self { rules, is_a0, decode: machine.decoder(), known: FxHashMap::default() }
    }

    pub fn at(&mut self, step: &Step<'_>) -> Rc<Site> {
        let (site, registers) = (self.find(step, None), &step.wave.registers);
        if site.is_relative || registers.mode.indexes_gprs() && site.facts.unit == Unit::VectorAlu {
            // Higher bits take the index out of every file, as these do.
            let m0 = registers.scalar[usize::from(scalar::M0)];
            return self.find(step, Some(m0.min(0x03ff_ffff)));
        }
        site
    }

    fn find(&mut self, step: &Step<'_>, m0: Option<u32>) -> Rc<Site> {
        let key = (step.pc, step.wave.registers.mode.vgpr_msb(), m0);
        if let Some(site) = self.known.get(&key) {
            return site.clone();
        }
        let facts = Facts::new(step.pc, *step.instruction, key.1);
        let facts = m0.map(|m0| facts.indexed_by(m0)).unwrap_or(facts);
        let counting = Counting::of(&facts);
        let site = Rc::new(Site {
            spacing: self.rules.spacing(&facts),
            polls: (counting.touches_lds || counting.is_flat) && self.polls(&facts).is_some(),
            waits_at_barrier: matches!(facts.name(), "s_barrier" | "s_barrier_wait"),
            is_relative: facts.is_relative(),
            is_a0: self.is_a0,
            rehearsal: OnceCell::new(),
            facts: Rc::new(facts),
            counting,
        });
        // An index can take too many values to keep a site for each.
        if m0.is_none_or(|m0| m0 <= 0xffff) {
            self.known.insert(key, site.clone());
        }
        site
    }

    fn code_from(&self, start: u64) -> impl Iterator<Item = Facts> {
        let at = |pc| Some(Facts::new(pc, (self.decode)(pc)?, 0));
        std::iter::successors(at(start), move |last| at(last.pc + last.instruction.size() as u64)).take(LONGEST_POLL)
    }

    /// A short loop around the read has no barrier and no other access, and leaves the address as it is.
    fn polls(&self, read: &Facts) -> Option<()> {
        let address = read.get(Role::Dst).and(read.get(Role::Address))?.registers;
        let target = |it: &Facts| Some(it.pc.wrapping_add_signed(it.instruction.branch_distance()?));
        let (end, start) =
            self.code_from(read.pc).find_map(|it| Some((it.pc, target(&it).filter(|&to| to <= read.pc)?)))?;
        let is_idle = |it: &Facts| {
            let is_constant = it.name().contains("_mov_b32") && it.uses.iter().all(|it| !it.reads || it.is_exec());
            let moves_on = it.uses.iter().any(|it| it.writes && it.registers.overlaps(address)) && !is_constant;
            let accesses = it.is_memory() && it.get(Role::Address).is_some();
            it.pc == read.pc || !(moves_on || accesses || it.name().starts_with("s_barrier"))
        };
        self.code_from(start).take_while(is_idle).any(|it| it.pc == end).then_some(())
    }
}
