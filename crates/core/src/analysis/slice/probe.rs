//! Which bits of a result each byte of an input reaches.
//!
//! The emulator already knows that, so it is asked: the instruction runs again with the byte flipped.

use super::live::Lanes;
use super::operation::{Operation, Path, Site};
use super::record::{Operands, read, registers_of};
use crate::analysis::instruction_info::{Unit, Use};
use crate::analysis::{bits_of, bytes_of};
use crate::isa::{File, Isa, Registers, scalar};
use crate::machine::registers::RegisterFile;

/// Each tries other values in every lane.
const TRIALS: u32 = 4;

#[derive(Default)]
pub struct Prober {
    file: Option<(Isa, RegisterFile)>,
    /// How often it has run an instruction.
    pub runs: u64,
}

fn noise(register: Registers, lane: usize, trial: u32) -> u32 {
    let seed = u64::from(trial) << 32 | (register.file as u64) << 24 | u64::from(register.first) << 8 | lane as u64;
    let mixed = (seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

/// Random bits would mostly be floats that overflow, or shifts that leave nothing.
fn sample(register: Registers, lane: usize, trial: u32) -> u32 {
    let bits = noise(register, lane, trial);
    match (lane as u32 + trial) % 4 {
        // Near 1 in every float format.
        0 | 2 => bits & 0x8787_8787 | 0x3838_3838,
        1 => bits & 0x0307_0307,
        _ => bits,
    }
}

impl Operands {
    fn with(&self, register: Registers, change: impl Fn(usize, u32) -> u32) -> Self {
        let mut changed = self.clone();
        for (_, lanes) in changed.values.iter_mut().filter(|(own, _)| *own == register) {
            *lanes = std::array::from_fn(|lane| change(lane, lanes[lane]));
        }
        changed
    }
}

impl Prober {
    /// Registers that hold these operands.
    pub fn load(&mut self, isa: Isa, operands: &Operands) -> &mut RegisterFile {
        self.file.take_if(|(own, _)| *own != isa);
        let (_, file) = self.file.get_or_insert_with(|| (isa, RegisterFile::new(isa)));
        // So that a trap handler's registers can be read and written.
        (file.mode, file.privileged) = (operands.mode, true);
        file.scalar[usize::from(scalar::M0)] = operands.m0;
        file.scalar[usize::from(scalar::EXEC)..][..2]
            .copy_from_slice(&[operands.exec as u32, (operands.exec >> 32) as u32]);
        for (register, lanes) in &operands.values {
            match (register.file, file.lane_count()) {
                (File::Scalar, _) => file.scalar[usize::from(register.first)] = lanes[0],
                (vectors, count) => file.lanes_mut(vectors, register.first).copy_from_slice(&lanes[..count]),
            }
        }
        file
    }

    fn run(&mut self, site: &Site, operands: &Operands, results: &[Registers]) -> Vec<Lanes> {
        self.runs += 1;
        let file = self.load(site.instruction.isa(), operands);
        site.shadow().into_iter().for_each(|shadow| _ = shadow.run(file));
        results.iter().map(|&register| read(file, register)).collect()
    }

    /// What flipping each byte of one register does to each of the results.
    fn flip(&mut self, site: &Site, operands: &Operands, from: Registers, results: &[Registers]) -> Vec<Path> {
        let (before, mut paths) = (self.run(site, operands, results), Vec::new());
        for byte in 0..4 {
            let after = self.run(site, &operands.with(from, |_, value| value ^ 0xff << (8 * byte)), results);
            for ((&to, before), after) in results.iter().zip(&before).zip(after) {
                paths.push(Path { from, byte, to, bits: std::array::from_fn(|lane| before[lane] ^ after[lane]) });
            }
        }
        paths
    }

    /// For each input, where its bytes can go with any values. A product depends on a factor even if the other is 0.
    pub fn possible_paths(&mut self, site: &Site, operation: &Operation, real: &Operands) -> Vec<Vec<Path>> {
        let results: Vec<_> = operation.results().flat_map(|it| it.registers.each()).collect();
        let is_control = |it: &Registers| it.file == File::Scalar && (scalar::M0..scalar::EXEC + 2).contains(&it.first);
        let trials = (0..TRIALS).map(|trial| {
            let registers = registers_of(site).into_iter().filter(|it| !is_control(it));
            let values = registers.map(|it| (it, std::array::from_fn(|lane| sample(it, lane, trial)))).collect();
            Operands { exec: u64::MAX, values, ..*real }
        });
        let trials: Vec<_> = trials.collect();
        let mut of_register = |register| {
            let all = trials.iter().map(|trial| self.flip(site, trial, register, &results));
            let mut paths = all.reduce(unite).unwrap_or_default();
            for path in &mut paths {
                let any = path.bits.iter().fold(0, |any, bits| any | bits);
                let is_mask = path.to.file == File::Scalar;
                path.bits = [if is_mask && any != 0 { u32::MAX } else { bits_of(bytes_of(any)) }; 64];
            }
            paths.into_iter().filter(|path| path.bits[0] != 0)
        };
        operation.inputs.iter().map(|input| input.registers.each().flat_map(&mut of_register).collect()).collect()
    }

    /// Where the bytes of one input go, given the real values of the others. `None` if they do not merely move, which
    /// shows in that a flip does something else to other values.
    pub fn moved_paths(
        &mut self,
        site: &Site,
        operation: &Operation,
        real: &Operands,
        input: &Use,
    ) -> Option<Vec<Path>> {
        let results = operation.results().filter(|it| !operation.is_flag(it)).flat_map(|it| it.registers.each());
        let (results, mut backgrounds) = (results.collect::<Vec<_>>(), vec![real.clone()]);
        // Scalar logic mostly joins the masks of conditions, and each of those counts whatever the other says.
        if operation.inst.unit == Unit::ScalarAlu && operation.conditions.is_empty() {
            let others = || operation.inputs.iter().flat_map(|it| it.registers.each());
            backgrounds
                .extend([0, u32::MAX].map(|bits| others().fold(real.clone(), |all, it| all.with(it, |_, _| bits))));
        }
        let mut paths = Vec::new();
        for register in input.registers.each() {
            let mut found = Vec::new();
            for background in &backgrounds {
                let [one, other] = [0, 1].map(|trial| {
                    self.flip(
                        site,
                        &background.with(register, |lane, _| noise(register, lane, trial)),
                        register,
                        &results,
                    )
                });
                if one.iter().zip(&other).any(|(one, other)| one.bits != other.bits) {
                    return None;
                }
                found.push(one);
            }
            paths.extend(found.into_iter().reduce(unite).unwrap_or_default());
        }
        paths.iter_mut().for_each(|path| path.bits = path.bits.map(|bits| bits_of(bytes_of(bits))));
        Some(paths)
    }
}

fn unite(mut all: Vec<Path>, more: Vec<Path>) -> Vec<Path> {
    for (path, other) in all.iter_mut().zip(more) {
        path.bits = std::array::from_fn(|lane| path.bits[lane] | other.bits[lane]);
    }
    all
}
