//! What the checks work out about each instruction, once.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::instruction_info::{HIGH, InstructionInfo, LOW, Use, WHOLE};
use crate::analysis::lanes::Router;
use crate::analysis::pages::Pages;
use crate::analysis::waits::Counting;
use crate::isa::{Instruction, Isa, Role, Special, Value};
use crate::machine::matrix::Sources;
use crate::machine::{Allocation, Dispatch, Headroom, Machine, ShadowExecution, Step};
use crate::sliced::discard;

/// An index can take too many values to keep a site for each. Those of real code are no larger.
const LARGEST_KEPT_INDEX: u32 = 0xffff;

pub type Decoder = Rc<dyn Fn(Isa, u64) -> Option<Instruction>>;

pub struct Site {
    /// Counted from 1, for the checks to keep their own state by.
    pub number: usize,
    pub inst: Rc<InstructionInfo>,
    /// Its uses that write, each with just the halves that it writes.
    pub results: Box<[Use]>,
    pub counting: Counting,
    pub router: Option<Box<Router>>,
    /// Its room within the kernel's registers.
    pub headroom: Headroom,
    /// With a bit for each check that it concerns, once it has run.
    pub concerned: Cell<Option<u16>>,
    is_relative: bool,
    isa: Isa,
    shadow: OnceCell<Option<Box<ShadowExecution>>>,
    specials: OnceCell<Box<[Special]>>,
    matrix: OnceCell<Option<Box<Sources>>>,
}

impl Site {
    /// The number of a site that is made for one run of its instruction.
    pub const NOT_KEPT: usize = 0;

    pub fn shadow(&self) -> Option<&ShadowExecution> {
        self.shadow.get_or_init(|| ShadowExecution::new(self.isa, &self.inst.instruction).map(Box::new)).as_deref()
    }

    /// Its sources that are neither registers nor constants.
    pub fn specials(&self) -> &[Special] {
        self.specials.get_or_init(|| {
            let operands = self.inst.instruction.operations().flat_map(|half| half.operands());
            operands
                .filter_map(|it| if let Value::Special(special) = it.value { Some(special) } else { None })
                .collect()
        })
    }

    pub fn matrix(&self) -> Option<&Sources> {
        self.matrix.get_or_init(|| Sources::new(&self.inst.instruction).map(Box::new)).as_deref()
    }
}

pub struct Sites {
    allocation: Option<Allocation>,
    isa: Isa,
    /// Each instruction's first, with the VGPR-MSB mode in which that ran.
    usual: Vec<(u8, Rc<Site>)>,
    /// For each dword of code, its place in that list plus 1.
    places: Pages<u32>,
    /// By address, any other mode, and M0 where that picks registers.
    unusual: FxHashMap<(u64, u8, Option<u32>), Rc<Site>>,
}

impl Drop for Sites {
    fn drop(&mut self) {
        discard(std::mem::take(&mut self.usual).into_iter());
    }
}

impl Sites {
    pub fn new(machine: &Machine) -> Self {
        let (usual, places, unusual) = Default::default();
        Self { isa: machine.isa(), allocation: machine.allocation(), usual, places, unusual }
    }

    /// Forgets all sites, since another kernel has other registers.
    pub fn start(&mut self, dispatch: &Dispatch) {
        (self.isa, self.allocation) = (dispatch.isa(), dispatch.allocation());
        (self.usual, self.places, self.unusual) = Default::default();
    }

    #[inline(always)]
    fn usual(&mut self, pc: u64) -> Option<&(u8, Rc<Site>)> {
        self.usual.get(self.places.at(pc / 4).wrapping_sub(1) as usize)
    }

    #[inline(always)]
    pub fn at(&mut self, step: &Step<'_>) -> Rc<Site> {
        let registers = &step.wave.registers;
        match self.usual(step.pc) {
            Some((0, site)) if !site.is_relative && !registers.mode.moves_vgprs() => site.clone(),
            _ => self.find(step),
        }
    }

    #[inline(never)]
    fn find(&mut self, step: &Step<'_>) -> Rc<Site> {
        let (registers, vgpr_msb) = (&step.wave.registers, step.wave.registers.mode.vgpr_msb());
        let Some((usual_msb, site)) = self.usual(step.pc) else {
            self.usual.push((vgpr_msb, self.make(InstructionInfo::new(step.pc, *step.instruction, vgpr_msb), true)));
            *self.places.at(step.pc / 4) = self.usual.len() as u32;
            return self.find(step);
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

    /// That of an instruction whose registers M0 does not pick, if it has run in this mode.
    #[inline(always)]
    pub fn known(&mut self, pc: u64, vgpr_msb: u8) -> Option<&Rc<Site>> {
        let (usual_msb, site) = self.usual.get(self.places.at(pc / 4).wrapping_sub(1) as usize)?;
        if *usual_msb == vgpr_msb { Some(site) } else { self.unusual.get(&(pc, vgpr_msb, None)) }
    }

    fn make(&self, inst: InstructionInfo, is_kept: bool) -> Rc<Site> {
        let counting = Counting::of(&inst);
        Rc::new(Site {
            number: if is_kept { self.usual.len() + self.unusual.len() + 1 } else { Site::NOT_KEPT },
            results: inst.uses.iter().filter(|it| it.writes).map(|it| narrowed(&inst.instruction, it)).collect(),
            router: Router::new(&inst).map(Box::new),
            headroom: self.allocation.map_or(Headroom::AMPLE, |it| it.headroom(&inst.instruction)),
            concerned: Cell::new(None),
            is_relative: inst.is_relative(),
            isa: self.isa,
            shadow: OnceCell::new(),
            specials: OnceCell::new(),
            matrix: OnceCell::new(),
            inst: Rc::new(inst),
            counting,
        })
    }
}

/// Before gfx11, the operand of a 16-bit result names a whole register.
fn narrowed(instruction: &Instruction, result: &Use) -> Use {
    if result.halves != WHOLE || !instruction.keeps_half(result) {
        return *result;
    }
    Use { halves: if instruction.operand(Role::Dst).is_some_and(|it| it.high) { HIGH } else { LOW }, ..*result }
}
