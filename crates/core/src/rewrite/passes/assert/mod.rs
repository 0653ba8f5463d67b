//! Crashes a wave where a condition on a register fails: `assert:line 12, v3 < 100, store`.

mod condition;
mod place;

use self::condition::{Assertion, Comparand};
pub use self::place::{find_place, find_typed_place, name_of_place};
use crate::analysis::flow::{Exit, Flow, Node};
use crate::isa::info::{self, Class};
use crate::isa::{Agprs, File, Instruction, Isa, MatrixCore, Registers, scalar};
use crate::rewrite::scratch::settling;
use crate::rewrite::{Body, Configured, Outcome, Pass, Rule, Scope, Site, Subject};

pub static ASSERT: Pass = Pass {
    name: "assert",
    reason: "Crashes the wave before one instruction unless a register meets a condition, and else changes nothing.",
    scope: Scope::Anywhere,
    rule: Rule::InsertAt(configure),
};

const USAGE: &str = "write a place and a condition, such as `line 12, v3 < 100` or `kernel+0x1c, s4 != 0, store`";
/// How many instructions a far jump and its padding take at most.
const LONGEST_JUMP: usize = 12;
/// How many jumps are followed on the way to an earlier rewrite's body.
const MOST_HOPS: usize = 1024;
/// How far into an earlier rewrite's body a guard is looked for.
const LONGEST_BODY: usize = 256;

fn configure(settings: &str, subject: &Subject<'_>) -> Outcome<Configured> {
    let parts: Vec<_> = settings.split(',').map(str::trim).collect();
    let [place, condition, options @ ..] = parts.as_slice() else { return Err(USAGE.into()) };
    let index = find_place(subject.program, &subject.flow, place)?;
    let assertion = Assertion::parse(condition, options, &subject.site(index).ok_or(USAGE)?)?;
    Ok(Configured {
        index,
        reads: assertion.registers(),
        emit: Box::new(move |site, body| assertion.emit_once(site, body)),
    })
}

fn integer(text: &str) -> Option<i64> {
    let text = text.trim().to_ascii_lowercase();
    text.strip_prefix("0x").map_or_else(|| text.parse().ok(), |digits| i64::from_str_radix(digits, 16).ok())
}

/// A register as a source operand.
fn source(register: Registers) -> String {
    if register == Registers::scalar(scalar::SCC, 1) { "src_scc".into() } else { register.to_string() }
}

/// Emits a write of an SGPR, and a wait after which it can be read.
fn emit_settled(isa: Isa, body: &mut Body<'_>, line: &str) -> Outcome {
    body.emit(format_args!("{line}; {}", settling(isa).unwrap_or_default()))
}

/// Where the jump leads that starts at a node, be it one instruction or a far jump.
fn jump_from(flow: &Flow, start: usize) -> Option<usize> {
    let nodes = flow.nodes[start..].iter().take(LONGEST_JUMP);
    let is_part = |node: &&Node| match node.instruction.map(|it| it.info()) {
        Some(info) if info.class == Class::Branch => matches!(info.flow, info::Flow::Jump | info::Flow::JumpTo),
        Some(info) => matches!(info.class, Class::Salu | Class::GetPc | Class::Wait | Class::SetVgprMsb),
        None => false,
    };
    let mut parts = nodes.take_while(is_part);
    parts.find_map(|node| if let Exit::Jump(target) = node.exit { Some(target) } else { None })
}

impl Assertion {
    fn emit_once(&self, site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
        let mut trial = Body::new(*site);
        self.emit(site.instruction.isa(), &mut trial)?;
        match self.is_in_place(site, &trial.finish()?.code) {
            true => Ok(()),
            false if site.node().is_reached => self.emit(site.instruction.isa(), body),
            false => Err("this is padding, which no wave comes to".into()),
        }
    }

    /// Whether an earlier rewrite left this guard here, whatever scratch registers it chose.
    fn is_in_place(&self, site: &Site<'_>, guard: &[Instruction]) -> bool {
        let flow = &site.subject.flow;
        let is_tested = |registers| registers == self.register || self.value == Comparand::Register(registers);
        let essence = |instruction: &Instruction| {
            let operands = instruction.operands().filter(|it| it.reads && it.registers().is_none_or(is_tested));
            (instruction.name(), operands.map(|operand| operand.value).collect::<Vec<_>>())
        };
        let holds_guard = |start: usize| {
            let nodes =
                flow.nodes[start..].iter().take(LONGEST_BODY).take_while(|it| !matches!(it.exit, Exit::Jump(_)));
            let code: Vec<_> = nodes.filter_map(|node| node.instruction).collect();
            code.windows(guard.len()).any(|run| run.iter().map(essence).eq(guard.iter().map(essence)))
        };
        // The site may be the padding of a far jump, and a jump may lead through a sled to the pool.
        let start = (0..=site.index).rev().take(LONGEST_JUMP).find(|&index| flow.nodes[index].is_reached);
        std::iter::successors(start, |&index| jump_from(flow, index)).skip(1).take(MOST_HOPS).any(holds_guard)
    }

    fn emit(&self, isa: Isa, body: &mut Body<'_>) -> Outcome {
        let saved_scc = body.sgprs(1)?;
        // The register may be the result of a load or of a matrix instruction that is still on its way.
        body.emit(match isa.features() {
            chip if chip.split_counters => "s_wait_loadcnt_dscnt 0; s_wait_kmcnt 0",
            chip if chip.agprs != Agprs::None => "s_waitcnt 0; s_nop 15; s_nop 3",
            _ => "s_waitcnt 0",
        })?;
        body.emit("v_nop\n".repeat(if isa.features().matrix_core == Some(MatrixCore::Wmma3) {
            super::wmma::SLOTS
        } else {
            0
        }))?;
        body.emit(settling(isa).unwrap_or_default())?;
        emit_settled(isa, body, &format!("s_cselect_b32 {saved_scc}, 1, 0"))?;
        let has_vgpr = self.registers().iter().any(|register| register.file == File::Vector);
        let mask = (has_vgpr || self.ty == "f32").then(|| body.sgprs(isa.mask_dwords())).transpose()?;
        let branch = match mask {
            Some(mask) => self.test_lanes(isa, body, mask)?,
            None => self.test_scalar(body)?,
        };
        body.skip(branch, |body| self.crash(isa, body))?;
        body.emit(format_args!("s_cmp_lg_u32 {saved_scc}, 0"))?;
        body.end_guard(&self.text, self.register, mask.filter(|_| has_vgpr));
        Ok(())
    }

    fn comparand(&self) -> String {
        match self.value {
            Comparand::Integer(number) if self.ty == "f32" => format!("{:#x}", (number as f32).to_bits()),
            Comparand::Integer(number) => format!("{:#x}", number as u32),
            Comparand::Float(number) => format!("{:#x}", number.to_bits()),
            Comparand::Register(register) => source(register),
        }
    }

    /// Gives the branch that is taken if the condition holds.
    fn test_scalar(&self, body: &mut Body<'_>) -> Outcome<&'static str> {
        let relation = if self.relation == "ne" { "lg" } else { self.relation };
        body.emit(format_args!("s_cmp_{relation}_{} {}, {}", self.ty, source(self.register), self.comparand()))?;
        Ok("s_cbranch_scc1")
    }

    /// The same, for a condition that must hold in every active lane. It leaves those that fail in `mask`.
    fn test_lanes(&self, isa: Isa, body: &mut Body<'_>, mask: Registers) -> Outcome<&'static str> {
        let scalar_copy = |body: &mut Body<'_>, copy: Registers, text: &str| {
            emit_settled(isa, body, &format!("s_mov_b32 {copy}, {text}")).map(|()| copy.to_string())
        };
        // A vector read of one of the program's SGPRs would put gfx12 at risk wherever the program next writes it.
        let mut value = match self.value {
            Comparand::Register(register) if register.file == File::Vector => self.comparand(),
            _ => scalar_copy(body, Registers { count: 1, ..mask }, &self.comparand())?,
        };
        let mut tested = source(self.register);
        if self.register.file == File::Scalar {
            let (copy, vector) = (body.sgprs(1)?, body.vgprs(1)?);
            // Before gfx10, a compare takes only one scalar source.
            body.emit(format_args!("v_mov_b32 {vector}, {value}"))?;
            (tested, value) = (scalar_copy(body, copy, &tested)?, vector.to_string());
        }
        let relation = if (self.relation, self.ty) == ("ne", "f32") { "neq" } else { self.relation };
        emit_settled(isa, body, &format!("v_cmp_{relation}_{}_e64 {mask}, {tested}, {value}", self.ty))?;
        let (exec, bits) = (Registers::scalar(scalar::EXEC, mask.count), 32 * mask.count);
        emit_settled(isa, body, &format!("s_xor_b{bits} {mask}, {mask}, {exec}"))?;
        Ok("s_cbranch_scc0")
    }

    fn crash(&self, isa: Isa, body: &mut Body<'_>) -> Outcome {
        if !self.crashes_by_store {
            return body.emit("s_trap 2");
        }
        let address = body.vgprs(2)?;
        let [low, high] = [0, 1].map(|half| Registers::vector(address.first + half, 1));
        let store = if isa.forms("flat_store_b32").is_empty() { "flat_store_dword" } else { "flat_store_b32" };
        // A scalar condition can fail while no lane is active, and then nothing would be stored.
        body.skip("s_cbranch_execnz", |body| body.emit("s_mov_b32 exec_lo, 1"))?;
        body.emit(format_args!("v_mov_b32 {low}, 0; v_mov_b32 {high}, 0; {store} {address}, {low}; s_endpgm"))
    }
}
