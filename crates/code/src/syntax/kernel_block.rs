//! The directives of an `.amdhsa_kernel` block, to and from a kernel descriptor.

use crate::isa::{Agprs, Family, Features, Isa, Target, WaveSize};
use crate::object::Descriptor;
use crate::object::descriptor::*;

/// One directive, without its `.amdhsa_` prefix.
#[derive(Debug)]
pub struct Setting {
    pub name: &'static str,
    /// The field that takes the value as it is. The other settings go into sums.
    bits: Option<Bits>,
    default: u32,
    pub exists: fn(&Features) -> bool,
}

const fn field(name: &'static str, bits: Bits, default: u32, exists: fn(&Features) -> bool) -> Setting {
    Setting { name, bits: Some(bits), default, exists }
}

const fn term(name: &'static str, default: u32, exists: fn(&Features) -> bool) -> Setting {
    Setting { name, bits: None, default, exists }
}

fn always(_: &Features) -> bool {
    true
}

pub static SETTINGS: &[Setting] = &[
    field("group_segment_fixed_size", GROUP_SEGMENT_FIXED_SIZE, 0, always),
    field("private_segment_fixed_size", PRIVATE_SEGMENT_FIXED_SIZE, 0, always),
    field("kernarg_size", KERNARG_SIZE, 0, always),
    term("user_sgpr_count", 0, always),
    field("user_sgpr_private_segment_buffer", PRIVATE_SEGMENT_BUFFER, 0, |it| !it.architected_scratch),
    field("user_sgpr_dispatch_ptr", DISPATCH_PTR, 0, always),
    field("user_sgpr_queue_ptr", QUEUE_PTR, 0, always),
    field("user_sgpr_kernarg_segment_ptr", KERNARG_SEGMENT_PTR, 0, always),
    field("user_sgpr_dispatch_id", DISPATCH_ID, 0, always),
    field("user_sgpr_flat_scratch_init", FLAT_SCRATCH_INIT, 0, |it| !it.architected_scratch),
    field("user_sgpr_kernarg_preload_length", KERNARG_PRELOAD_LENGTH, 0, |it| it.kernarg_preload),
    field("user_sgpr_kernarg_preload_offset", KERNARG_PRELOAD_OFFSET, 0, |it| it.kernarg_preload),
    field("user_sgpr_private_segment_size", PRIVATE_SEGMENT_SIZE, 0, always),
    field("wavefront_size32", WAVEFRONT_SIZE32, 0, |it| it.wave32),
    field("uses_dynamic_stack", USES_DYNAMIC_STACK, 0, always),
    field("enable_private_segment", ENABLE_PRIVATE_SEGMENT, 0, |it| it.architected_scratch),
    field("system_sgpr_private_segment_wavefront_offset", ENABLE_PRIVATE_SEGMENT, 0, |it| !it.architected_scratch),
    field("system_sgpr_workgroup_id_x", WORKGROUP_ID_X, 1, always),
    field("system_sgpr_workgroup_id_y", WORKGROUP_ID_Y, 0, always),
    field("system_sgpr_workgroup_id_z", WORKGROUP_ID_Z, 0, always),
    field("system_sgpr_workgroup_info", WORKGROUP_INFO, 0, always),
    field("system_vgpr_workitem_id", WORKITEM_ID, 0, always),
    term("next_free_vgpr", 0, always),
    term("next_free_sgpr", 0, always),
    term("accum_offset", 0, |it| it.agprs == Agprs::SharedFile),
    field("named_barrier_count", NAMED_BARRIER_COUNT, 0, |it| it.named_barriers),
    term("reserve_vcc", 1, always),
    term("reserve_flat_scratch", 1, |it| !it.architected_scratch),
    term("reserve_xnack_mask", 0, |it| it.generation >= 8),
    field("float_round_mode_32", FLOAT_ROUND_MODE_32, 0, always),
    field("float_round_mode_16_64", FLOAT_ROUND_MODE_16_64, 0, always),
    field("float_denorm_mode_32", FLOAT_DENORM_MODE_32, 0, always),
    field("float_denorm_mode_16_64", FLOAT_DENORM_MODE_16_64, 3, always),
    field("dx10_clamp", DX10_CLAMP, 1, |it| it.ieee_mode),
    field("ieee_mode", IEEE_MODE, 1, |it| it.ieee_mode),
    field("fp16_overflow", FP16_OVERFLOW, 0, |it| it.fp16_overflow),
    field("tg_split", TG_SPLIT, 0, |it| it.agprs == Agprs::SharedFile),
    field("workgroup_processor_mode", WORKGROUP_PROCESSOR_MODE, 1, |it| it.workgroup_processors),
    field("memory_ordered", MEMORY_ORDERED, 1, |it| it.generation >= 10),
    field("forward_progress", FORWARD_PROGRESS, 1, |it| it.generation >= 10),
    field("shared_vgpr_count", SHARED_VGPR_COUNT, 0, |it| it.shared_vgprs),
    field("inst_pref_size", INST_PREF_SIZE, 0, |it| it.prefetch_bits > 0),
    field("round_robin_scheduling", ROUND_ROBIN_SCHEDULING, 0, |it| it.generation >= 12),
    field("exception_fp_ieee_invalid_op", EXCEPTIONS.part(0, 1), 0, always),
    field("exception_fp_denorm_src", EXCEPTIONS.part(1, 1), 0, always),
    field("exception_fp_ieee_div_zero", EXCEPTIONS.part(2, 1), 0, always),
    field("exception_fp_ieee_overflow", EXCEPTIONS.part(3, 1), 0, always),
    field("exception_fp_ieee_underflow", EXCEPTIONS.part(4, 1), 0, always),
    field("exception_fp_ieee_inexact", EXCEPTIONS.part(5, 1), 0, always),
    field("exception_int_div_zero", EXCEPTIONS.part(6, 1), 0, always),
];

/// How many SGPRs each kind of user SGPR takes.
const USER_SGPRS: [(Bits, u32); 8] = [
    (PRIVATE_SEGMENT_BUFFER, 4),
    (DISPATCH_PTR, 2),
    (QUEUE_PTR, 2),
    (KERNARG_SEGMENT_PTR, 2),
    (DISPATCH_ID, 2),
    (FLAT_SCRATCH_INIT, 2),
    (PRIVATE_SEGMENT_SIZE, 1),
    (KERNARG_PRELOAD_LENGTH, 1),
];

/// The SGPRs that the hardware keeps above a kernel's own, before gfx10.
pub fn extra_sgprs(family: Family, vcc: bool, flat_scratch: bool, xnack: bool) -> u32 {
    match family.generation() {
        7 if flat_scratch => 4,
        8 | 9 if flat_scratch || family.features().architected_scratch => 6,
        8 | 9 if xnack => 4,
        _ => 2 * u32::from(vcc),
    }
}

/// The size of a wave's share of the vector register file.
pub fn total_vgprs(family: Family, agprs: u32, vgprs: u32) -> u64 {
    let (agprs, vgprs) = (u64::from(agprs), u64::from(vgprs));
    if family.features().agprs == Agprs::SharedFile && agprs > 0 {
        vgprs.next_multiple_of(4) + agprs
    } else {
        vgprs.max(agprs)
    }
}

pub fn max_prefetch(family: Family) -> u32 {
    (1 << family.features().prefetch_bits) - 1
}

fn reserves_xnack_mask(target: Target) -> bool {
    target.processor.supports_xnack && target.xnack != Some(false)
}

/// The setting at fault, and what is wrong with it.
pub type BlockError = (&'static str, String);

/// The values that one block gives, by setting name.
#[derive(Clone, Debug, Default)]
pub struct Block(pub Vec<(&'static str, i64)>);

impl Block {
    fn given(&self, name: &str) -> Option<i64> {
        self.0.iter().find(|(given, _)| *given == name).map(|&(_, value)| value)
    }

    fn value(&self, name: &'static str, default: Option<u32>, max: u32) -> Result<u32, BlockError> {
        let value = self.given(name).or(default.map(i64::from));
        let value = value.ok_or_else(|| (name, format!("the block needs `.amdhsa_{name}`")))?;
        let fitting = u32::try_from(value).ok().filter(|&value| value <= max);
        fitting.ok_or_else(|| (name, format!("`.amdhsa_{name}` is {value}, but must be from 0 to {max}")))
    }

    /// The descriptor, but for its entry offset.
    pub fn descriptor(&self, isa: Isa) -> Result<Descriptor, BlockError> {
        let family = isa.family();
        let mut descriptor = Descriptor::default();
        for setting in SETTINGS.iter().filter(|setting| (setting.exists)(family.features())) {
            let Some(bits) = setting.bits else { continue };
            let default =
                if bits == WAVEFRONT_SIZE32 { (isa.wave() == WaveSize::Wave32).into() } else { setting.default };
            let max = if bits == INST_PREF_SIZE { max_prefetch(family) } else { bits.max() };
            descriptor.set(bits, self.value(setting.name, Some(default), max)?);
        }
        self.count_user_sgprs(family, &mut descriptor)?;
        self.count_vgprs(isa.target(), &mut descriptor)?;
        self.count_sgprs(isa.target(), &mut descriptor)?;
        Ok(descriptor)
    }

    fn count_user_sgprs(&self, family: Family, descriptor: &mut Descriptor) -> Result<(), BlockError> {
        let implied: u32 = USER_SGPRS.iter().map(|&(bits, size)| descriptor.get(bits) * size).sum();
        let count = self.value("user_sgpr_count", Some(implied), user_sgpr_count(family).max())?;
        if count < implied {
            return Err(("user_sgpr_count", format!("the user SGPRs that are enabled take {implied}, not {count}")));
        }
        descriptor.set(user_sgpr_count(family), count);
        let (length, size) = (descriptor.get(KERNARG_PRELOAD_LENGTH), descriptor.get(KERNARG_SIZE));
        if length > 0 && size > 0 && 4 * (length + descriptor.get(KERNARG_PRELOAD_OFFSET)) > size {
            return Err(("user_sgpr_kernarg_preload_length", format!("the preload passes the {size} argument bytes")));
        }
        Ok(())
    }

    fn count_vgprs(&self, target: Target, descriptor: &mut Descriptor) -> Result<(), BlockError> {
        let granule = descriptor.vgpr_granule(target);
        let vgprs = self.value("next_free_vgpr", None, granule * (VGPR_GRANULES.max() + 1))?.max(1);
        descriptor.set(VGPR_GRANULES, vgprs.div_ceil(granule) - 1);
        if target.family().features().agprs == Agprs::SharedFile {
            let offset = self.value("accum_offset", None, 256)?;
            if offset == 0 || offset % 4 != 0 || offset > vgprs.next_multiple_of(4) {
                let most = vgprs.next_multiple_of(4).min(256);
                return Err((
                    "accum_offset",
                    format!("`.amdhsa_accum_offset` must be a multiple of 4, from 4 to {most}"),
                ));
            }
            descriptor.set(ACCUM_OFFSET, offset / 4 - 1);
        }
        if self.given("shared_vgpr_count").is_some_and(|count| count > 0) && descriptor.has(WAVEFRONT_SIZE32) {
            return Err(("shared_vgpr_count", "only wave64 kernels can share VGPRs".into()));
        }
        Ok(())
    }

    fn count_sgprs(&self, target: Target, descriptor: &mut Descriptor) -> Result<(), BlockError> {
        let family = target.family();
        let reserves = |name, default: bool| self.value(name, Some(default.into()), 1).map(|value| value == 1);
        let xnack = reserves("reserve_xnack_mask", reserves_xnack_mask(target))?;
        let extra = extra_sgprs(family, reserves("reserve_vcc", true)?, reserves("reserve_flat_scratch", true)?, xnack);
        let fixed = target.processor.fixed_sgprs();
        let max = match family.generation() {
            7 => u32::from(family.sgprs()) - extra,
            8 | 9 => fixed.map_or(family.sgprs().into(), |fixed| fixed - extra),
            _ => u32::MAX,
        };
        let own = self.value("next_free_sgpr", None, max)?;
        if family.features().sgpr_granule.is_some() {
            descriptor.set(SGPR_GRANULES, fixed.unwrap_or(own + extra).max(1).div_ceil(8) - 1);
        }
        Ok(())
    }

    /// A block that gives exactly this descriptor, if there is one: some bits have no directive.
    pub fn of(descriptor: &Descriptor, isa: Isa) -> Option<Self> {
        let (target, family) = (isa.target(), isa.family());
        let extra = extra_sgprs(family, true, true, reserves_xnack_mask(target));
        let allocated = 8 * (descriptor.get(SGPR_GRANULES) + 1);
        let sgprs = if family.features().sgpr_granule.is_none() { u32::MAX } else { allocated - extra }
            .min(family.sgprs().into());
        let value = |setting: &Setting| match (setting.bits, setting.name) {
            (Some(bits), _) => Some(descriptor.get(bits)),
            (_, "user_sgpr_count") => Some(descriptor.get(user_sgpr_count(family))),
            (_, "next_free_vgpr") => Some(descriptor.vgprs(target)),
            (_, "next_free_sgpr") => Some(sgprs),
            (_, "accum_offset") => Some(4 * (descriptor.get(ACCUM_OFFSET) + 1)),
            _ => None,
        };
        let existing = SETTINGS.iter().filter(|setting| (setting.exists)(family.features()));
        let block = Self(existing.filter_map(|setting| Some((setting.name, value(setting)?.into()))).collect());
        let mut wanted = *descriptor;
        wanted.0[Descriptor::ENTRY_OFFSET..][..8].fill(0);
        (block.descriptor(isa).ok()? == wanted).then_some(block)
    }
}
