//! Conversions to and from UE5M3, in code that neither MODE nor VCC has a part in.

use crate::isa::{Extension, Field, Registers, Role};
use crate::rewrite::{Body, Outcome, Pass, Rule, Scope, Site};

pub static E5M3: Pass = Pass {
    name: "fp8-e5m3",
    reason: "On B0 the clamp bit of an fp8 conversion selects the UE5M3 format. A0 ignores it, and converts E4M3.",
    scope: Scope::Erratum,
    rule: Rule::Replace(convert),
};

/// The difference between the exponent biases of f32 and UE5M3, in an f32's place.
const BIAS: u32 = (127 - 15) << 23;
/// The f32 of 0xfe.
const LARGEST: u32 = 0x47e0_0000;

fn convert(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    let emit = match site.name() {
        "v_cvt_f32_fp8" => widen,
        "v_cvt_pk_fp8_f32" => narrow_pair,
        "v_cvt_sr_fp8_f32" => narrow_stochastically,
        _ => return Ok(()),
    };
    match (site.instruction.modifier(Field::Clamp), site.instruction.extension()) {
        (0, _) => Ok(()),
        (_, Extension::None) => emit(site, body),
        _ => Err("this pass has no code for the conversion's DPP form".into()),
    }
}

/// Copies a source, with its modifiers applied.
fn load(site: &Site<'_>, body: &mut Body<'_>, role: Role, to: Registers) -> Outcome {
    let operand = site.instruction.operand(role).ok_or("an operand is missing")?;
    let source = match operand.constant() {
        Some(bits) => format!("{:#x}", bits as u32),
        None => site.registers(role)?.to_string(),
    };
    body.emit(format_args!("v_mov_b32 {to}, {source}"))?;
    if operand.abs {
        body.emit(format_args!("v_and_b32 {to}, 0x7fffffff, {to}"))?;
    }
    if operand.neg { body.emit(format_args!("v_xor_b32 {to}, 0x80000000, {to}")) } else { Ok(()) }
}

fn widen(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    let (result, byte, small, mask) = (site.registers(Role::Dst)?, body.vgprs(1)?, body.vgprs(1)?, body.sgprs(1)?);
    load(site, body, Role::Src0, byte)?;
    // A byte below 8 is subnormal, and counts units of 2^-17.
    body.emit(format_args!(
        "v_bfe_u32 {byte}, {byte}, {}, 8
         v_cvt_f32_u32 {small}, {byte}
         v_mul_f32 {small}, 0x37000000, {small}
         v_lshl_add_u32 {result}, {byte}, 20, {BIAS:#x}
         v_cmp_gt_u32_e64 {mask}, 8, {byte}
         v_cndmask_b32_e64 {result}, {result}, {small}, {mask}
         v_cmp_eq_u32_e64 {mask}, 0xff, {byte}
         v_cndmask_b32_e64 {result}, {result}, 0x7fa3d000, {mask}",
        8 * site.instruction.modifier(Field::ByteSel)
    ))
}

/// The scratch registers of a conversion to UE5M3.
struct Narrowing {
    shift: Registers,
    spare: Registers,
    is_nan: Registers,
}

impl Narrowing {
    fn new(body: &mut Body<'_>) -> Outcome<Self> {
        Ok(Self { shift: body.vgprs(1)?, spare: body.vgprs(1)?, is_nan: body.sgprs(1)? })
    }

    /// Notes a NaN, and brings all else between 0 and the largest number.
    fn limit(&self, body: &mut Body<'_>, value: Registers) -> Outcome {
        let Self { spare, is_nan, .. } = self;
        body.emit(format_args!(
            "v_and_b32 {spare}, 0x7fffffff, {value}
             v_cmp_lt_u32_e64 {is_nan}, 0x7f800000, {spare}
             v_med3_i32 {value}, {value}, 0, {LARGEST:#x}"
        ))
    }

    /// Makes `value >> shift` the byte: rebiased bits for a normal result, the significand for a subnormal one.
    fn align(&self, body: &mut Body<'_>, value: Registers) -> Outcome {
        let Self { shift, spare, .. } = self;
        body.emit(format_args!(
            "v_lshrrev_b32 {shift}, 23, {value}
             v_sub_nc_u32 {shift}, 133, {shift}
             v_med3_i32 {shift}, {shift}, 20, 31
             v_and_b32 {spare}, 0x7fffff, {value}
             v_or_b32 {spare}, 0x800000, {spare}
             v_subrev_nc_u32 {value}, {BIAS:#x}, {value}
             v_max_i32 {value}, {value}, {spare}"
        ))
    }

    /// Adds half a unit less one, and one more if the byte is odd.
    fn round_to_even(&self, body: &mut Body<'_>, value: Registers) -> Outcome {
        let Self { shift, spare, .. } = self;
        body.emit(format_args!(
            "v_bfe_u32 {spare}, {value}, {shift}, 1
             v_add_nc_u32 {value}, {value}, {spare}
             v_bfm_b32 {spare}, {shift}, 0
             v_lshrrev_b32 {spare}, 1, {spare}
             v_add_nc_u32 {value}, {value}, {spare}"
        ))
    }

    fn finish(&self, body: &mut Body<'_>, value: Registers) -> Outcome {
        let Self { shift, is_nan, .. } = self;
        body.emit(format_args!(
            "v_lshrrev_b32 {value}, {shift}, {value}
             v_cndmask_b32_e64 {value}, {value}, 0xff, {is_nan}"
        ))
    }
}

/// Puts the low `count` bytes of `value` into the destination from its byte `first` on, and keeps the others.
fn merge(site: &Site<'_>, body: &mut Body<'_>, value: Registers, first: u32, count: u32) -> Outcome {
    let result = site.registers(Role::Dst)?;
    let pick = |byte: u32| if (first..first + count).contains(&byte) { 4 + byte - first } else { byte };
    let selector: u32 = (0..4).map(|byte| pick(byte) << (8 * byte)).sum();
    body.emit(format_args!("v_perm_b32 {result}, {value}, {result}, {selector:#x}"))
}

fn narrow_pair(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    let (low, high, narrowing) = (body.vgprs(1)?, body.vgprs(1)?, Narrowing::new(body)?);
    for (role, value) in [(Role::Src0, low), (Role::Src1, high)] {
        load(site, body, role, value)?;
        narrowing.limit(body, value)?;
        narrowing.align(body, value)?;
        narrowing.round_to_even(body, value)?;
        narrowing.finish(body, value)?;
    }
    body.emit(format_args!("v_lshl_or_b32 {low}, {high}, 8, {low}"))?;
    let is_high = site.instruction.operand(Role::Dst).is_some_and(|operand| operand.high);
    merge(site, body, low, if is_high { 2 } else { 0 }, 2)
}

fn narrow_stochastically(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    let (value, narrowing) = (body.vgprs(1)?, Narrowing::new(body)?);
    let random = narrowing.spare;
    load(site, body, Role::Src0, value)?;
    narrowing.limit(body, value)?;
    load(site, body, Role::Src1, random)?;
    body.emit(format_args!("v_lshrrev_b32 {random}, 12, {random}; v_add_nc_u32 {value}, {value}, {random}"))?;
    narrowing.align(body, value)?;
    narrowing.finish(body, value)?;
    merge(site, body, value, site.instruction.modifier(Field::ByteSel), 1)
}
