//! The registers that a launch sets in every wave.

use std::collections::BTreeMap;

use wavestep_code::isa::layout::hardware::Register;
use wavestep_code::isa::{Family, File, Isa, Registers, scalar};
use wavestep_code::order::sort_by_number;

use super::buffers;
use crate::runtime::dispatch::Settings;
use crate::runtime::launch::RegisterValue;
use crate::state::memory::Memory;
use crate::state::number::{ElementType, Number};

pub fn add_all(
    settings: &mut Settings,
    registers: &BTreeMap<String, RegisterValue>,
    memory: &Memory,
) -> Result<(), String> {
    // Where names overlap, the narrower comes later and wins, as `s10` should over `s[8:11]`.
    let mut registers: Vec<_> = registers.iter().collect();
    sort_by_number(&mut registers, |(name, _)| (!name.parse().map_or(1, |it: Registers| it.count)).into());
    for (name, value) in registers {
        add_register(settings, name, value, memory).map_err(|error| format!("register `{name}`: {error}"))?;
    }
    Ok(())
}

/// Whether the target has these registers.
pub fn check_registers(family: Family, registers: Registers) -> Result<(), String> {
    let end = u32::from(registers.first) + u32::from(registers.count);
    let limit = match registers.file {
        File::Scalar if registers.first < scalar::VCC => family.sgprs(),
        File::Scalar if (scalar::TTMP0..scalar::M0).contains(&registers.first) && family.features().ttmps < 16 => {
            scalar::TTMP0 + family.features().ttmps
        }
        File::Scalar => scalar::COUNT as u16,
        File::Vector => family.vgprs(),
        File::Accumulator => 256 * u16::from(family.has_agprs()),
    };
    if end > limit.into() { Err(format!("this target has no {registers}")) } else { Ok(()) }
}

fn add_register(settings: &mut Settings, name: &str, value: &RegisterValue, memory: &Memory) -> Result<(), String> {
    match (Register::by_name(settings.isa.family(), name), value) {
        (Some(register), RegisterValue::Uniform(number)) => {
            settings.hardware_registers.push((register, ElementType::U32.encode(*number)? as u32));
        }
        (Some(_), _) => return Err("it takes one number".into()),
        (None, _) => settings.registers.extend(initial_values(settings.isa, name, value, memory)?),
    }
    Ok(())
}

fn initial_values(
    isa: Isa,
    name: &str,
    value: &RegisterValue,
    memory: &Memory,
) -> Result<Vec<(Registers, Vec<u32>)>, String> {
    let registers: Registers = name.parse()?;
    check_registers(isa.family(), registers)?;
    let bits = |&number: &Number| match (number, registers.count) {
        (Number::Float(_), 1) => ElementType::F32.encode(number),
        (Number::Float(_), _) => ElementType::F64.encode(number),
        (_, 1) => ElementType::U32.encode(number),
        _ => ElementType::U64.encode(number),
    };
    let lanes = if registers.file == File::Scalar { 1 } else { isa.wave().lanes() };
    let mut values = match value {
        RegisterValue::Uniform(number) => vec![bits(number)?; lanes],
        RegisterValue::Pointer(_) if registers.count < 2 => {
            return Err("an address needs a pair, such as s[8:9]".into());
        }
        RegisterValue::Pointer(pointer) => vec![buffers::resolve(memory, pointer)?; lanes],
        RegisterValue::Lanes(_) if lanes == 1 => return Err("only a vector register takes a list of lanes".into()),
        RegisterValue::Lanes(list) if list.len() > lanes => {
            return Err(format!("the list has {} values, and the wave has {lanes} lanes", list.len()));
        }
        RegisterValue::Lanes(list) => list.iter().map(bits).collect::<Result<_, _>>()?,
    };
    values.resize(lanes, 0);
    if registers.name() == Some("scc") && values[0] > 1 {
        return Err("it is one bit: write 0 or 1".into());
    }
    let dword = |part: u32| values.iter().map(|value| value.unbounded_shr(32 * part) as u32).collect();
    Ok(registers.each().zip(0..).map(|(register, part)| (register, dword(part))).collect())
}
