//! Holds `tables/info.txt` against the forms, which come from LLVM.

use super::{Class, Flags, Flow, Pattern, Unit};
use crate::isa::{Family, Format, Instruction, Isa, Processor, Role, Target, scalar};
use crate::syntax::instruction::parse_plain;

/// Each form on one processor of each family.
fn samples() -> impl Iterator<Item = Instruction> {
    let newest = |family| Processor::all().iter().rfind(|it| it.family == family).map(Target::from);
    Family::ALL.iter().copied().filter_map(newest).flat_map(|it| Isa::new(it, it.default_wave()).unwrap().samples())
}

fn assemble(target: &str, line: &str) -> Instruction {
    let target: Target = target.parse().unwrap();
    parse_plain(Isa::new(target, target.default_wave()).unwrap(), line).unwrap()
}

#[test]
fn each_flag_has_a_bit_of_its_own() {
    assert_eq!(Flags::all().bits().count_ones() as usize, <Flags as bitflags::Flags>::FLAGS.len());
}

#[test]
fn a_processor_has_the_generation_of_its_family() {
    for processor in Processor::all() {
        assert_eq!(processor.family.generation(), processor.version[0], "{}", processor.name);
    }
}

#[test]
fn rows_agree_with_the_encodings() {
    for instruction in samples() {
        let (info, name) = (instruction.info(), instruction.name());
        assert_eq!(info.memory.is_some(), info.unit.is_memory(), "{name}");
        assert_eq!(info.matrix.is_some(), matches!(info.class, Class::Mfma | Class::Wmma), "{name}");
        assert_eq!(info.waits.is_some(), info.class == Class::Wait, "{name}");
        if instruction.branch_distance().is_some() {
            assert!(matches!(info.flow, Flow::Jump | Flow::Branch | Flow::Call | Flow::Fork), "{name}");
        } else {
            assert!(!matches!(info.flow, Flow::Jump | Flow::Branch), "{name}");
        }
        if instruction.format() == Format::Vopc {
            let writes_exec = instruction.uses(0).any(|it| it.writes && it.role.is_none() && it.is_exec());
            assert_eq!(info.class, if writes_exec { Class::CompareExec } else { Class::Compare }, "{name}");
        }
        if info.indexing.is_some() {
            assert!(instruction.uses(0).any(|it| it.reads && it.has_scalar(scalar::M0)), "{name}");
        }
    }
}

#[test]
fn an_element_fills_the_registers_of_its_load_or_store() {
    for instruction in samples() {
        let role = match instruction.class() {
            Class::Load => Role::Dst,
            Class::Store => Role::Data,
            _ => continue,
        };
        let memory = instruction.info().memory.unwrap();
        let elements = match memory.pattern {
            Pattern::Plain | Pattern::ByLane => 1,
            Pattern::TwoAddresses { .. } if role == Role::Dst => 2,
            Pattern::TwoAddresses { .. } => 1,
            _ => continue,
        };
        let status = instruction.modifier(crate::isa::Field::Tfe);
        let dwords = u32::from(instruction.operand(role).unwrap().dwords) - status;
        assert_eq!(elements * memory.element.bytes.div_ceil(4), dwords, "{instruction:?}");
    }
}

#[test]
fn a_result_keeps_a_half_where_the_manuals_say() {
    for (target, line, keeps) in [
        ("gfx803", "v_add_f16 v1, v2, v3", false),
        ("gfx900", "v_add_f16 v1, v2, v3", false),
        ("gfx900", "v_madak_f16 v1, v2, v3, 0x1234", true),
        ("gfx900", "v_fma_f16 v1, v2, v3, v4", true),
        ("gfx900", "v_fma_f16 v1, v2, v3, v4 op_sel:[0,0,0,1]", true),
        ("gfx900", "v_fma_legacy_f16 v1, v2, v3, v4", false),
        ("gfx900", "v_mad_mixhi_f16 v1, v2, v3, v4", true),
        ("gfx1030", "v_add_f16 v1, v2, v3", true),
        ("gfx1100", "v_add_f16 v1.h, v2.l, v3.l", true),
        ("gfx906", "global_load_short_d16_hi v1, v[2:3], off", true),
        ("gfx90a", "global_load_short_d16_hi v1, v[2:3], off", false),
        ("gfx90a:sramecc-", "global_load_short_d16_hi v1, v[2:3], off", true),
    ] {
        let instruction = assemble(target, line);
        let result = instruction.uses(0).find(|it| it.is(Role::Dst)).unwrap();
        assert_eq!(instruction.keeps_half(&result), keeps, "{line} on {target}");
        assert_eq!(instruction.overwrites(&result), !keeps, "{line} on {target}");
    }
}

#[test]
fn an_asynchronous_copy_reads_its_lds_address() {
    let copy = assemble("gfx1250", "global_load_async_to_lds_b32 v1, v[2:3], off");
    assert!(copy.is(Flags::ASYNC) && copy.info().unit == Unit::VectorMemory);
    assert!(copy.accesses(0).all(|it| it.reads && !it.writes));
}

/// From the CDNA manuals' tables of MFMA instructions.
#[test]
fn passes_follow_the_shape_the_types_and_the_chip() {
    for (target, line, passes) in [
        ("gfx90a", "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], 0", 16),
        ("gfx942", "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], 0", 8),
        ("gfx942", "v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[2:3], 0", 8),
        ("gfx950", "v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[2:3], 0", 16),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:7], v[8:15], 0", 8),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:3], v[8:11], 0 cbsz:4 blgp:4", 4),
    ] {
        assert_eq!(assemble(target, line).passes(), passes, "{line} on {target}");
    }
}
