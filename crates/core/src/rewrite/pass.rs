//! What a pass is, and what it sees of the program.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use super::scratch::{self, Budget};
use super::{Body, SourceText};
use crate::analysis::checks::{Finding, Fix};
use crate::analysis::flow::{Flow, Node};
use crate::analysis::liveness::{Assume, Liveness};
use crate::isa::{Instruction, Registers, Role, Target};
use crate::machine::CODE_BASE;
use crate::object::Program;
use crate::order::sort_by_number;
use crate::syntax::Listing;

/// An error is the reason why the site cannot be rewritten safely, and refuses the whole rewrite.
pub type Outcome<T = ()> = Result<T, String>;

/// Looks at one instruction. It claims the site by emitting something, and passes it over by emitting nothing.
pub type Emit = fn(&Site<'_>, &mut Body<'_>) -> Outcome;

/// An [`Emit`] for one node, made from the user's settings.
pub struct Configured {
    pub index: usize,
    /// Registers that the code reads though the program may not. No pass then takes them for scratch, at any site.
    pub reads: Vec<Registers>,
    pub emit: Box<Emitter>,
}

pub type Emitter = dyn Fn(&Site<'_>, &mut Body<'_>) -> Outcome;

/// Where the code that a pass emits goes.
#[derive(Clone, Copy)]
pub enum Rule {
    /// In the instruction's place. The first pass in the user's order gets it.
    Replace(Emit),
    /// Before the instruction, on every path to it. Any number of passes may do so.
    Insert(Emit),
    /// Before the one instruction that the settings choose.
    InsertAt(fn(&str, &Subject<'_>) -> Outcome<Configured>),
    /// In a stub that becomes a kernel's entry. The site is the kernel's first instruction.
    Enter(Emit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// gfx1250, where it runs unless the user names passes.
    Erratum,
    /// gfx1250, when it is asked for.
    Gfx1250,
    /// Every target, when it is asked for.
    Anywhere,
    /// The same, and it needs the findings of a run.
    Findings,
}

pub struct Pass {
    pub name: &'static str,
    /// Why the pass exists, in a sentence.
    pub reason: &'static str,
    pub scope: Scope,
    pub rule: Rule,
}

impl Pass {
    pub fn applies_to(&self, target: Target) -> bool {
        matches!(self.scope, Scope::Anywhere | Scope::Findings) || target.features().steppings
    }
}

/// The program that is being rewritten, and what is known of it.
pub struct Subject<'a> {
    pub program: &'a Program,
    pub flow: Flow,
    /// If the program is assembly.
    pub source: Option<SourceText<'a>>,
    /// See [`Configured::reads`].
    pub(super) reserved: RefCell<Vec<Registers>>,
    /// Sorted by `pc`.
    findings: Vec<&'a Finding>,
    liveness: OnceCell<Liveness>,
    budgets: OnceCell<Vec<Budget>>,
    /// What the code alone shows to be missing, by node.
    pub(super) missing_waits: OnceCell<BTreeMap<usize, Fix>>,
    pub(super) missing_padding: OnceCell<BTreeMap<usize, Fix>>,
}

impl<'a> Subject<'a> {
    /// `findings` are those of a run of `program`, for the passes that need them.
    pub async fn new(program: &'a Program, source: Option<SourceText<'a>>, findings: &'a [Finding]) -> Self {
        let mut findings: Vec<_> = findings.iter().collect();
        sort_by_number(&mut findings, |finding| finding.pc);
        Self {
            program,
            flow: Flow::in_slices(program, &Listing::in_slices(program, 0..u64::MAX).await).await,
            source,
            reserved: RefCell::default(),
            findings,
            liveness: OnceCell::new(),
            budgets: OnceCell::new(),
            missing_waits: OnceCell::new(),
            missing_padding: OnceCell::new(),
        }
    }

    pub(super) fn liveness(&self) -> &Liveness {
        self.liveness.get_or_init(|| Liveness::new(&self.flow, Assume::Worst))
    }

    pub(super) fn budget(&self, function: usize) -> &Budget {
        &self.budgets.get_or_init(|| scratch::budgets(self))[function]
    }

    /// None for data.
    pub fn site(&self, index: usize) -> Option<Site<'_>> {
        Some(Site { subject: self, index, instruction: self.flow.nodes.get(index)?.instruction? })
    }
}

/// One instruction of the input.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub subject: &'a Subject<'a>,
    /// In the flow's nodes.
    pub index: usize,
    pub instruction: Instruction,
}

impl<'a> Site<'a> {
    pub fn name(&self) -> &'static str {
        self.instruction.name()
    }

    pub fn node(&self) -> &'a Node {
        &self.subject.flow.nodes[self.index]
    }

    /// What a run found at this instruction. Only passes of [`Scope::Findings`] can count on there having been one.
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> + use<'a> {
        let (all, address) = (&self.subject.findings, CODE_BASE + self.node().address);
        all[all.partition_point(|it| it.pc < address)..].iter().copied().take_while(move |it| it.pc == address)
    }

    /// The instruction above, if no wave comes here from anywhere else.
    pub fn previous(&self) -> Option<Self> {
        self.subject.site(self.subject.flow.only_predecessor(self.index)?)
    }

    pub fn vgpr_msb(&self) -> Outcome<u8> {
        self.node().vgpr_msb.ok_or_else(|| "the VGPR-MSB mode is not known here, and the new code depends on it".into())
    }

    /// An operand's registers by their real numbers, with the bank that the VGPR-MSB mode adds.
    pub fn registers(&self, role: Role) -> Outcome<Registers> {
        let operand = self.instruction.operand(role);
        let (operand, registers) =
            operand.zip(operand.and_then(|it| it.registers())).ok_or("an operand is no register")?;
        let bank = if operand.msb_slot.is_some() { operand.bank(self.vgpr_msb()?) } else { 0 };
        Ok(Registers { first: registers.first + bank, ..registers })
    }

    /// Whether any of `registers` may be read after this instruction.
    pub fn is_live_after(&self, registers: Registers) -> bool {
        self.subject.liveness().after(&self.subject.flow, self.index).overlaps(registers)
    }
}
