//! The passes that need no scratch register and no analysis of their operands.

use crate::isa::info::Class;
use crate::isa::{Registers, Role, scalar};
use crate::rewrite::body::assemble;
use crate::rewrite::{Body, Outcome, Pass, Rule, Scope, Site};
use crate::syntax::instruction::text;

pub static CLAUSE: Pass = Pass {
    name: "clause",
    reason: "A patch inside a clause can make it invalid, and no correct program depends on one.",
    scope: Scope::Erratum,
    rule: Rule::Replace(
        |site, body| if site.instruction.class() == Class::Clause { body.emit("s_nop 0") } else { Ok(()) },
    ),
};

pub static BARRIER_IS_FIRST: Pass = Pass {
    name: "barrier-isfirst",
    reason: "A0 can return a stale SCC from s_barrier_signal_isfirst while cluster barriers are in flight.",
    scope: Scope::Erratum,
    rule: Rule::Replace(signal_without_answer),
};

pub static ENTRY_VMEM: Pass = Pass {
    name: "entry-vmem",
    reason: "On both steppings, a wave's first vector memory instruction must lie outside any clause.",
    scope: Scope::Gfx1250,
    rule: Rule::Enter(prefetch_first),
};

fn signal_without_answer(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    let names_register = || site.instruction.operand(Role::Src0).is_some_and(|id| id.registers().is_some());
    if site.name() != "s_barrier_signal_isfirst" || names_register() {
        return Ok(());
    }
    if site.is_live_after(Registers::scalar(scalar::SCC, 1)) {
        return Err(
            "SCC may be read after this, and would no longer say whether the wave was the first to arrive".into()
        );
    }
    body.emit(text(&site.instruction).replace("_isfirst", ""))
}

fn prefetch_first(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    const PROLOGUE: [&str; 2] = ["global_prefetch_b8 v0, s[0:1] scope:SCOPE_SE", "v_nop"];
    for (offset, line) in PROLOGUE.iter().enumerate() {
        let wanted = assemble(site.instruction.isa(), line)?;
        if site.subject.site(site.index + offset).is_none_or(|found| found.instruction != wanted) {
            return body.emit(PROLOGUE.join("\n"));
        }
    }
    Ok(())
}
