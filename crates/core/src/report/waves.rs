//! The part of a run's report that `--registers` adds. Waves are written one at a time: all of them may not fit in
//! memory as text.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::json::{Hex, to_json};
use crate::api::UsedRegisters;
use crate::isa::{File, Registers, scalar};
use crate::machine::{Machine, Wave, WaveState};
use crate::text::serde_name;

const LANES_IN_ROW: usize = 8;

/// The items of a JSON array.
pub fn write_json(machine: &Machine, used: UsedRegisters, out: &mut dyn Write) -> io::Result<()> {
    known_waves(machine).enumerate().try_for_each(|(index, wave)| {
        write!(out, "{}\n{}", if index == 0 { "" } else { "," }, to_json(&wave_json(&wave, registers(&wave, used))))
    })
}

pub fn write_text(machine: &Machine, used: UsedRegisters, out: &mut dyn Write) -> io::Result<()> {
    known_waves(machine).try_for_each(|wave| write_wave(&wave, &registers(&wave, used), out))
}

/// Those that were dispatched, and whose registers were kept.
fn known_waves(machine: &Machine) -> impl Iterator<Item = impl std::ops::Deref<Target = Wave>> {
    let dispatched = (0..machine.wave_count()).take_while(|&wave| machine.wave_state(wave) != Some(WaveState::Pending));
    dispatched.filter_map(|wave| machine.wave(wave))
}

/// Each register's name and its value or lanes. Vector registers go as far as the code names or the wave wrote them.
fn registers(wave: &Wave, used: UsedRegisters) -> Vec<(String, Vec<u64>)> {
    let (file, family) = (&wave.registers, wave.registers.family());
    let ttmps = Registers::scalar(scalar::TTMP0, family.features().ttmps);
    let named = ["m0", "scc", "vcc", "exec", "flat_scratch"].into_iter().filter_map(Registers::by_name);
    let scalars = Registers::scalar(0, family.sgprs()).each().chain(ttmps.each()).chain(named);
    let vectors = [(File::Vector, used.vgprs.max(1)), (File::Accumulator, used.agprs)].into_iter();
    let vectors = vectors
        .flat_map(|(kind, named)| Registers { file: kind, first: 0, count: named.max(file.allocated(kind)) }.each());
    let values = |registers: Registers| {
        let lanes = if registers.file == File::Scalar { 1 } else { file.lane_count() };
        (registers.to_string(), (0..lanes).map(|lane| wave.value(registers, lane)).collect())
    };
    let hardware = wave.hardware_registers().into_iter().map(|(name, value)| (name.to_string(), vec![value.into()]));
    scalars.map(values).chain(hardware).chain(vectors.map(values)).collect()
}

#[derive(Serialize)]
struct WaveJson {
    pc: Hex,
    registers: BTreeMap<String, RegisterJson>,
    state: WaveState,
    wave: u64,
}

#[derive(Serialize)]
#[serde(untagged)]
enum RegisterJson {
    Scalar(Hex),
    Lanes(Vec<Hex>),
}

fn wave_json(wave: &Wave, registers: Vec<(String, Vec<u64>)>) -> WaveJson {
    let value = |lanes: Vec<u64>| match lanes[..] {
        [scalar] => RegisterJson::Scalar(Hex(scalar)),
        _ => RegisterJson::Lanes(lanes.into_iter().map(Hex).collect()),
    };
    let registers = registers.into_iter().map(|(name, lanes)| (name, value(lanes))).collect();
    WaveJson { pc: Hex(wave.pc), registers, state: wave.state(), wave: wave.id }
}

fn write_wave(wave: &Wave, registers: &[(String, Vec<u64>)], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "wave {} {} at {:#x}; registers not listed are 0", wave.id, serde_name(wave.state()), wave.pc)?;
    for (name, lanes) in registers.iter().filter(|(_, lanes)| lanes.iter().any(|&lane| lane != 0)) {
        for (row, lanes) in lanes.chunks(LANES_IN_ROW).enumerate() {
            let values: String = lanes.iter().map(|lane| format!(" {lane:08x}")).collect();
            let heading = if row == 0 { name.clone() } else { format!("  [{}]", LANES_IN_ROW * row) };
            writeln!(out, "  {heading:<14}{values}")?;
        }
    }
    Ok(())
}
