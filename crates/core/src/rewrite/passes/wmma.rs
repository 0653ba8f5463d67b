//! The matrix instructions that A0 lacks, or needs more time for.

use crate::analysis::flow::{Exit, Node};
use crate::isa::info::{Class, MatrixInfo, MatrixType};
use crate::isa::{Field, File, Instruction, Registers, Role};
use crate::rewrite::{Body, Outcome, Pass, Rule, Scope, Site};
use crate::syntax::instruction::text;

pub static SPLIT: Pass = Pass {
    name: "wmma-split",
    reason: "A0 lacks the fp8 and bf8 WMMAs with K = 128, and the fp4 one with M = 32.",
    scope: Scope::Erratum,
    rule: Rule::Replace(split),
};

pub static SCALE16: Pass = Pass {
    name: "wmma-scale16",
    reason: "A0 has one scale for each 32 elements of K, not for each 16.",
    scope: Scope::Erratum,
    rule: Rule::Replace(split_scales),
};

pub static HAZARD: Pass = Pass {
    name: "wmma-hazard",
    reason: "After an integer WMMA, A0 needs 8 VALU slots before its registers are touched, where B0 needs 4.",
    scope: Scope::Erratum,
    rule: Rule::Insert(fill_slots),
};

pub static SCALE_SRC2: Pass = Pass {
    name: "wmma-scale-src2",
    reason: "An unused field of a scaled WMMA is taken for an SGPR, and stalls the scalar unit.",
    scope: Scope::Erratum,
    rule: Rule::Replace(point_unused_field_at_v0),
};

/// The VALU slots that A0 needs after its slowest WMMAs.
pub const SLOTS: usize = 8;
const REUSE: [Field; 2] = [Field::MatrixAReuse, Field::MatrixBReuse];
const SIGN_OF_C: [Field; 2] = [Field::NegLo, Field::NegHi];
/// The one `matrix_b_fmt` that has infinities.
const BF8: u32 = 1;
const ROUNDS_TWICE: &str = "The sum is now rounded after each of two WMMAs, so its last bits may differ.";

/// A WMMA's operands.
struct Matrices {
    d: Registers,
    a: Registers,
    b: Registers,
    /// Or the text of a constant.
    c: Result<Registers, String>,
}

impl Matrices {
    /// Fails if the first of two WMMAs would overwrite an input of the second.
    fn of(site: &Site<'_>) -> Outcome<Self> {
        let (d, a, b) = (site.registers(Role::Dst)?, site.registers(Role::Src0)?, site.registers(Role::Src1)?);
        if d.overlaps(a) || d.overlaps(b) {
            return Err("the result overlaps A or B, which the second of two WMMAs still needs".into());
        }
        let constant = || {
            let line = text(&site.instruction);
            line.split(", ").nth(3).and_then(|rest| rest.split(' ').next()).unwrap_or_default().to_owned()
        };
        Ok(Self { d, a, b, c: site.registers(Role::Src2).map_err(|_| constant()) })
    }

    fn whole_c(&self) -> String {
        self.c.as_ref().map_or_else(Clone::clone, Registers::to_string)
    }
}

fn half(registers: Registers, number: u16) -> Registers {
    Registers::vector(registers.first + number * registers.count / 2, registers.count / 2)
}

/// The text after the operands, without the modifiers in `dropped`.
fn modifiers(instruction: &Instruction, dropped: &[&[Field]]) -> String {
    let kept = dropped.concat().iter().fold(*instruction, |kept, &field| kept.with_field(field, 0));
    let line = text(&kept);
    line.rsplit_once(", ").and_then(|(_, last)| last.split_once(' ')).map_or("", |(_, rest)| rest).to_owned()
}

fn split(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    match site.instruction.info().matrix.filter(|it| !it.is_sparse && it.scale_block.is_none()) {
        Some(MatrixInfo { m: 32, .. }) => split_rows(site, body),
        Some(MatrixInfo { k: 128, types: [MatrixType::Fp8 | MatrixType::Bf8, ..], .. }) => split_depth(site, body),
        _ => Ok(()),
    }
}

fn split_depth(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    let (name, matrices) = (site.name().replace("x128", "x64"), Matrices::of(site)?);
    let Matrices { d, a, b, .. } = matrices;
    let (c, sign) = (matrices.whole_c(), modifiers(&site.instruction, &[&REUSE]));
    body.warn(ROUNDS_TWICE);
    body.emit(format_args!("{name} {d}, {}, {}, {c} {sign}", half(a, 0), half(b, 0)))?;
    body.emit(format_args!("{name} {d}, {}, {}, {d}", half(a, 1), half(b, 1)))
}

fn split_rows(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    let Matrices { d, a, b, c } = Matrices::of(site)?;
    if c.as_ref().is_ok_and(|&c| half(d, 0).overlaps(half(c, 1))) {
        return Err("the first half of the result overlaps the second half of C".into());
    }
    for number in 0..2 {
        body.emit(format_args!(
            "v_wmma_f32_16x16x128_f8f6f4 {}, {}, {b}, {} matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_fmt:MATRIX_FMT_FP4 {}",
            half(d, number),
            half(a, number),
            c.as_ref().map_or_else(Clone::clone, |&c| half(c, number).to_string()),
            modifiers(&site.instruction, &[]),
        ))?;
    }
    Ok(())
}

/// Each of two WMMAs takes every other scale, and a copy of A with zeros where the other scales apply.
fn split_scales(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    match site.name() {
        "v_wmma_scale16_f32_16x16x128_f8f6f4" => {}
        "v_wmma_scale16_f32_32x16x128_f4" => return Err("this pass has no code for the 32x16x128_f4 form".into()),
        _ => return Ok(()),
    }
    let matrices = Matrices::of(site)?;
    let Matrices { d, a, b, .. } = matrices;
    let scale = |role| {
        let pair = site.registers(role).ok().filter(|pair| pair.file == File::Vector).ok_or("a scale is not in VGPRs");
        pair.and_then(|pair| if pair.overlaps(d) { Err("the result overlaps a scale") } else { Ok(pair) })
    };
    let scales = [(scale(Role::Src3)?, body.vgprs_below_256(1)?), (scale(Role::Src4)?, body.vgprs_below_256(1)?)];
    let copy = body.vgprs(a.count)?;
    // An infinity in B must not meet the zeros, which would give NaN.
    let copy_of_b = (site.instruction.modifier(Field::MatrixBFmt) == BF8).then(|| body.vgprs(b.count)).transpose()?;
    body.warn(ROUNDS_TWICE);
    for number in 0..2 {
        let selector = 0x0604_0200 + 0x0101_0101 * u32::from(number);
        for (pair, bytes) in scales {
            body.emit(format_args!("v_perm_b32 {bytes}, {}, {}, {selector:#x}", half(pair, 1), half(pair, 0)))?;
        }
        copy_alternate_sixteens(body, a, copy, number)?;
        copy_of_b.map_or(Ok(()), |copy| copy_alternate_sixteens(body, b, copy, number))?;
        let b = copy_of_b.unwrap_or(b);
        let (c, dropped) = if number == 0 { (matrices.whole_c(), &[][..]) } else { (d.to_string(), &SIGN_OF_C[..]) };
        let rest = modifiers(&site.instruction, &[&REUSE, dropped]);
        let [(_, of_a), (_, of_b)] = scales;
        body.emit(format_args!("v_wmma_scale_f32_16x16x128_f8f6f4 {d}, {copy}, {b}, {c}, {of_a}, {of_b} {rest}"))?;
        // The WMMA may still be reading the copy, which this body or the next one overwrites.
        body.emit("v_nop\n".repeat(SLOTS))?;
    }
    Ok(())
}

/// Of every 32 elements along K, keeps the lower 16 if `number` is 0, else the upper 16.
fn copy_alternate_sixteens(body: &mut Body<'_>, a: Registers, copy: Registers, number: u16) -> Outcome {
    const BYTE_WIDE: u16 = 16;
    let mut pairs = copy.each().zip(a.each());
    if a.count == BYTE_WIDE {
        let lanes = body.sgprs(1)?;
        body.emit(format_args!("s_mov_b32 {lanes}, {:#x}", 0xffff_u32 << (16 * number)))?;
        return pairs.try_for_each(|(to, from)| body.emit(format_args!("v_cndmask_b32_e64 {to}, 0, {from}, {lanes}")));
    }
    pairs.try_for_each(|(to, from)| {
        let is_kept = (from.first - a.first) / (a.count / 4) % 2 == number;
        body.emit(format_args!("v_mov_b32 {to}, {}", if is_kept { from.to_string() } else { "0".into() }))
    })
}

fn is_matrix(node: &Node) -> bool {
    matches!(node.class(), Some(Class::Wmma | Class::MatrixScale))
}

fn vgprs_of(node: &Node) -> impl Iterator<Item = Registers> {
    let accesses = node.instruction.into_iter().flat_map(|it| it.accesses(node.vgpr_msb.unwrap_or(0)));
    accesses.map(|access| access.registers).filter(|registers| registers.file == File::Vector)
}

/// Where a mode is unknown, registers of any bank may be the same.
fn share_vgprs(a: &Node, b: &Node) -> bool {
    let size = if a.vgpr_msb.is_some() && b.vgpr_msb.is_some() { u16::MAX } else { 256 };
    let placed = |registers: Registers| Registers { first: registers.first % size, ..registers };
    vgprs_of(a).any(|one| vgprs_of(b).any(|other| placed(one).overlaps(placed(other))))
}

/// Looks upward from a VALU instruction for an integer WMMA of whose registers it is the first user.
fn fill_slots(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    /// Longer than any run of scalar and memory instructions that the WMMA could outlast.
    const FARTHEST: usize = 256;
    let is_valu = |node: &&Node| node.instruction.is_some_and(|it| it.format().is_vector_alu());
    if !is_valu(&site.node()) || is_matrix(site.node()) {
        return Ok(());
    }
    let above = site.subject.flow.nodes[..site.index].iter().rev().take(FARTHEST);
    let slots = above.take_while(|node| node.exit == Exit::Next).filter(is_valu).take(SLOTS);
    let Some((filled, wmma)) = slots.clone().enumerate().find(|(_, node)| is_matrix(node)) else {
        return Ok(());
    };
    let is_first_user = share_vgprs(wmma, site.node()) && !slots.take(filled).any(|node| share_vgprs(wmma, node));
    let is_integer = wmma.instruction.and_then(|it| it.info().matrix).is_some_and(|it| it.has_integer_inputs());
    if is_integer && is_first_user { body.emit("v_nop\n".repeat(SLOTS - filled)) } else { Ok(()) }
}

fn point_unused_field_at_v0(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    /// Bits 58:50, in the second word.
    const FIELD: u32 = 0x1ff << 18;
    const V0: u32 = 0x100 << 18;
    if site.instruction.info().matrix.is_none_or(|it| it.scale_block.is_none())
        || site.instruction.words()[1] & FIELD == V0
    {
        return Ok(());
    }
    let mut words = site.instruction.words().to_vec();
    words[1] = words[1] & !FIELD | V0;
    let bytes: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    body.push(site.instruction.isa().decode(&bytes).map_err(|error| error.to_string())?)
}
