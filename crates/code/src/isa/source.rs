//! The 8-bit codes of scalar operands, both ways.

use super::spec::Class;
use super::{Family, Isa, Registers, Special, Value, scalar};

pub const LITERAL: u32 = 255;
pub const LITERAL64: u32 = 254;

/// The runs of scalar registers on a target, as (first code, first place in the scalar file, count).
fn runs(isa: Isa) -> [(u16, u16, u16); 9] {
    let generation = isa.family().generation();
    let pair_if = |present: bool| if present { 2 } else { 0 };
    let has_xnack_mask = generation <= 9 && isa.target().processor.supports_xnack;
    [
        (0, 0, isa.family().sgprs()),
        (106, scalar::VCC, 2),
        (126, scalar::EXEC, 2),
        (if generation >= 11 { 125 } else { 124 }, scalar::M0, 1),
        if generation >= 9 { (108, scalar::TTMP0, 16) } else { (112, scalar::TTMP0, 12) },
        (isa.family().sgprs(), scalar::FLAT_SCRATCH, pair_if(generation <= 9)),
        (104, scalar::XNACK_MASK, pair_if(has_xnack_mask)),
        (108, scalar::TBA, pair_if(generation <= 8)),
        (110, scalar::TMA, pair_if(generation <= 8)),
    ]
}

/// What the first of `count` scalar registers must be a multiple of.
pub fn alignment(count: u16) -> u16 {
    count.next_power_of_two().min(4)
}

pub fn register_code(isa: Isa, registers: Registers) -> Option<u32> {
    let holds = |&(_, first, count): &(u16, u16, u16)| {
        first <= registers.first && registers.first + registers.count <= first + count
    };
    runs(isa).into_iter().find(holds).map(|(code, first, _)| u32::from(code + registers.first - first))
}

fn registers_at(isa: Isa, code: u16, count: u16) -> Option<Registers> {
    let aligned = code & !(alignment(count) - 1);
    let (start, first, _) =
        runs(isa).into_iter().find(|&(start, _, length)| start <= aligned && aligned + count <= start + length)?;
    // Hardware ignores the low bits of a misaligned SGPR or ttmp. Beside other registers they have other meanings.
    let is_numbered = matches!(first, 0 | scalar::TTMP0);
    (code == aligned || is_numbered).then_some(Registers::scalar(first + aligned - start, count))
}

pub const SPECIALS: [(Special, &str); 12] = [
    (Special::Null, "null"),
    (Special::SharedBase, "src_shared_base"),
    (Special::SharedLimit, "src_shared_limit"),
    (Special::PrivateBase, "src_private_base"),
    (Special::PrivateLimit, "src_private_limit"),
    (Special::PopsExitingWaveId, "src_pops_exiting_wave_id"),
    (Special::FlatScratchBaseLo, "src_flat_scratch_base_lo"),
    (Special::FlatScratchBaseHi, "src_flat_scratch_base_hi"),
    (Special::Vccz, "src_vccz"),
    (Special::Execz, "src_execz"),
    (Special::Scc, "src_scc"),
    (Special::LdsDirect, "src_lds_direct"),
];

pub fn special_code(isa: Isa, special: Special) -> Option<u32> {
    let (family, generation) = (isa.family(), isa.family().generation());
    let (code, exists) = match special {
        Special::Null => (if generation >= 11 { 124 } else { 125 }, generation >= 10),
        Special::FlatScratchBaseLo => (230, family >= Family::Gfx1250),
        Special::FlatScratchBaseHi => (231, family >= Family::Gfx1250),
        Special::SharedBase => (235, generation >= 9),
        Special::SharedLimit => (236, generation >= 9),
        Special::PrivateBase => (237, generation >= 9),
        Special::PrivateLimit => (238, generation >= 9),
        Special::PopsExitingWaveId => (239, matches!(generation, 9 | 10)),
        Special::Vccz => (251, generation <= 10),
        Special::Execz => (252, generation <= 10),
        Special::Scc => (253, true),
        // gfx11 dropped it, but LLVM still takes it in VOPD, and the tables say where.
        Special::LdsDirect => (254, family < Family::Gfx1250),
    };
    exists.then_some(code)
}

pub fn has_inline(isa: Isa, code: u8) -> bool {
    matches!(code, 128..=208 | 240..=247) || (code == 248 && isa.family() != Family::Gfx7)
}

/// What a code means, unless it stands for a literal.
#[inline]
pub fn decode(isa: Isa, code: u8, dwords: u16) -> Option<Value> {
    if u16::from(code) + dwords <= isa.family().sgprs() {
        return Some(Value::Registers(Registers::scalar(u16::from(code) & !(alignment(dwords) - 1), dwords)));
    }
    if has_inline(isa, code) {
        return Some(Value::Inline(code));
    }
    let special =
        || SPECIALS.iter().map(|pair| pair.0).find(|&special| special_code(isa, special) == Some(code.into()));
    registers_at(isa, code.into(), dwords).map(Value::Registers).or_else(|| special().map(Value::Special))
}

/// Whether an operand of this class and size may be this scalar value.
#[inline]
pub fn admits(class: Class, dwords: u16, value: Value) -> bool {
    class.intersects(match value {
        Value::Registers(Registers { first: scalar::M0, .. }) => Class::M0,
        Value::Registers(Registers { first: scalar::EXEC, .. }) => Class::EXEC,
        Value::Registers(registers) if registers.first == scalar::EXEC + 1 => Class::EXEC_HI,
        Value::Registers(_) => Class::SGPR,
        Value::Special(Special::Null) => Class::NULL,
        Value::Special(Special::LdsDirect) => Class::LDS_DIRECT,
        Value::Special(Special::FlatScratchBaseHi) if dwords > 1 => Class::empty(),
        Value::Special(_) if dwords > 2 => Class::INLINE,
        Value::Special(_) => Class::SPECIAL,
        Value::Inline(_) => Class::INLINE,
        Value::Literal64(_) if dwords != 2 => Class::empty(),
        Value::Literal(_) | Value::Literal64(_) => Class::LITERAL,
        Value::Immediate(_) => Class::empty(),
    })
}
