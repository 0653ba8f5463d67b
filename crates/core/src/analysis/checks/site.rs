//! What the checks work out about each instruction, once.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::instruction_info::{InstructionInfo, Use};
use crate::analysis::lanes::Router;
use crate::analysis::waits::Counting;
use crate::isa::info::Flags;
use crate::isa::{Instruction, Isa, Role};
use crate::machine::matrix::Sources;
use crate::machine::{Allocation, Dispatch, Headroom, Machine, ShadowExecution, Step};

/// A loop that waits for a flag has at most this many instructions.
const LONGEST_POLL: usize = 24;
/// An index can take too many values to keep a site for each. Those of real code are no larger.
const LARGEST_KEPT_INDEX: u32 = 0xffff;

pub struct Site {
    /// Counted from 1, for the checks to keep their own state by.
    pub number: usize,
    pub inst: Rc<InstructionInfo>,
    pub counting: Counting,
    pub router: Option<Box<Router>>,
    /// Its room within the kernel's registers.
    pub headroom: Headroom,
    /// Whether it reads one place again and again, in a loop that waits for another wave.
    pub polls: bool,
    is_relative: bool,
    isa: Isa,
    shadow: OnceCell<Option<Box<ShadowExecution>>>,
    matrix: OnceCell<Option<Box<Sources>>>,
}

impl Site {
    /// The number of a site that is made for one run of its instruction.
    pub const NOT_KEPT: usize = 0;

    pub fn shadow(&self) -> Option<&ShadowExecution> {
        self.shadow.get_or_init(|| ShadowExecution::new(self.isa, &self.inst.instruction).map(Box::new)).as_deref()
    }

    pub fn matrix(&self) -> Option<&Sources> {
        self.matrix.get_or_init(|| Sources::new(&self.inst.instruction).map(Box::new)).as_deref()
    }
}

pub struct Sites {
    allocation: Option<Allocation>,
    isa: Isa,
    decode: Box<dyn Fn(Isa, u64) -> Option<Instruction>>,
    /// By address, with the VGPR-MSB mode in which it first ran.
    usual: FxHashMap<u64, (u8, Rc<Site>)>,
    /// By address, any other mode, and M0 where that picks registers.
    unusual: FxHashMap<(u64, u8, Option<u32>), Rc<Site>>,
}

impl Sites {
    pub fn new(machine: &Machine) -> Self {
        let (isa, allocation, usual, unusual) =
            (machine.isa(), machine.allocation(), FxHashMap::default(), FxHashMap::default());
        Self { isa, allocation, decode: machine.decoder(), usual, unusual }
    }

    /// Forgets all sites, since another kernel has other registers.
    pub fn start(&mut self, dispatch: &Dispatch) {
        (self.isa, self.allocation) = (dispatch.isa(), dispatch.allocation());
        self.usual.clear();
        self.unusual.clear();
    }

    pub fn at(&mut self, step: &Step<'_>) -> Rc<Site> {
        let (registers, vgpr_msb) = (&step.wave.registers, step.wave.registers.mode.vgpr_msb());
        let Some((usual_msb, site)) = self.usual.get(&step.pc) else {
            self.usual.insert(
                step.pc,
                (vgpr_msb, self.make(InstructionInfo::new(step.pc, *step.instruction, vgpr_msb), true)),
            );
            return self.at(step);
        };
        let index = site.inst.index(site.is_relative, registers);
        if *usual_msb == vgpr_msb && index.is_none() {
            return site.clone();
        }
        let key = (step.pc, vgpr_msb, index);
        let is_kept = index.is_none_or(|m0| m0 <= LARGEST_KEPT_INDEX);
        let known = self.unusual.get(&key).cloned();
        let site = known
            .unwrap_or_else(|| self.make(InstructionInfo::in_wave(step.pc, *step.instruction, registers), is_kept));
        if is_kept {
            self.unusual.insert(key, site.clone());
        }
        site
    }

    fn make(&self, inst: InstructionInfo, is_kept: bool) -> Rc<Site> {
        let counting = Counting::of(&inst);
        Rc::new(Site {
            number: if is_kept { self.usual.len() + self.unusual.len() + 1 } else { Site::NOT_KEPT },
            router: Router::new(&inst).map(Box::new),
            headroom: self.allocation.map_or(Headroom::AMPLE, |it| it.headroom(&inst.instruction)),
            polls: inst.is_memory() && !inst.copies_lds && self.polls(&inst).is_some(),
            is_relative: inst.is_relative(),
            isa: self.isa,
            shadow: OnceCell::new(),
            matrix: OnceCell::new(),
            inst: Rc::new(inst),
            counting,
        })
    }

    fn code_from(&self, start: u64) -> impl Iterator<Item = (u64, Instruction)> {
        let at = |pc| Some((pc, (self.decode)(self.isa, pc)?));
        std::iter::successors(at(start), move |(pc, last)| at(pc + last.size() as u64)).take(LONGEST_POLL)
    }

    /// A short loop around the read has no barrier and no other access, and leaves the address as it is.
    fn polls(&self, read: &InstructionInfo) -> Option<()> {
        read.get(Role::Dst).and(read.get(Role::Address)).filter(|_| !read.is_exchange())?;
        let back_edge = |(pc, instruction): (u64, Instruction)| {
            Some((pc.wrapping_add_signed(instruction.branch_distance()?), pc)).filter(|&(to, _)| to <= read.pc)
        };
        let (start, end) = self.code_from(read.pc).find_map(back_edge)?;
        let address =
            read.uses.iter().filter(|it| matches!(it.role, Some(Role::Address | Role::Base | Role::ScalarOffset)));
        let is_idle = |it: &InstructionInfo| {
            let is_constant = it.is(Flags::MOVE) && it.uses.iter().all(|it| !it.reads || it.is_exec());
            let moves_on = |it: &Use| it.writes && address.clone().any(|part| part.meets(it));
            let accesses = it.is_memory() && it.get(Role::Address).is_some();
            it.pc == read.pc
                || !(it.uses.iter().any(moves_on) && !is_constant || accesses || it.info().barrier.is_some())
        };
        let body = self.code_from(start).map(|(pc, instruction)| InstructionInfo::new(pc, instruction, 0));
        body.take_while(is_idle).any(|it| it.pc == end).then_some(())
    }
}
