//! Undoes an instruction that needs nothing but registers.

use std::cell::Cell;

use super::live::{Lanes, Live, Need};
use super::operation::{Operation, Path, Rule};
use super::probe::Prober;
use super::record::Executed;
use crate::analysis::instruction_info::{Unit, Use, bits_of_halves};
use crate::analysis::lanes::Routes;
use crate::analysis::ones;
use crate::isa::info::Class;
use crate::isa::{Registers, Role, scalar};
use crate::machine::matrix::Sources;
use crate::machine::registers::RegisterFile;

/// Live bits of a result, and the lane that computed them.
struct Wanted<'a> {
    result: &'a Use,
    register: Registers,
    lane: usize,
    bits: u32,
}

struct Undoing<'a> {
    executed: &'a Executed,
    operation: &'a Operation,
    routes: Option<Routes>,
}

pub fn undo(executed: &Executed, operation: &Operation, live: &mut Live, prober: &mut Prober, needs: &mut Vec<Need>) {
    if !operation.results().any(|result| live.has(executed.wave, result.registers)) {
        return;
    }
    let file = &*prober.load(operation.inst.instruction.isa(), &executed.operands);
    if let Rule::Matrix(sources) = &operation.rule {
        return undo_matrix(executed.wave, operation, sources, file, live, needs);
    }
    let routes = operation.router.as_ref().map(|router| router.routes(&operation.inst, file));
    let undoing = Undoing { executed, operation, routes };
    let wanted = undoing.take_results(live);
    if wanted.is_empty() {
        return;
    }
    for condition in &operation.conditions {
        needs.extend(wanted.iter().map(|it| bit_of_lane(condition.registers, it.lane)));
    }
    for (index, input) in operation.inputs.iter().enumerate() {
        let moved;
        let paths = match &operation.rule {
            Rule::Parts(known) => {
                Some(&known.get_or_init(|| prober.possible_paths(&executed.site, operation, &executed.operands))[index])
            }
            Rule::Bits(arithmetic) => {
                moved = undoing.moved_paths(prober, arithmetic, index);
                moved.as_ref()
            }
            _ => None,
        };
        wanted.iter().for_each(|it| undoing.add_needs(input, paths.map(Vec::as_slice), it, needs));
    }
}

fn undo_matrix(
    wave: u64,
    operation: &Operation,
    sources: &Sources,
    file: &RegisterFile,
    live: &mut Live,
    needs: &mut Vec<Need>,
) {
    for register in operation.results().flat_map(|result| result.registers.each()) {
        let Some(taken) = live.take(wave, register, &|lane| sources.result_bits(file, register, lane)) else {
            continue;
        };
        for (lane, bits) in nonzero(&taken) {
            needs.extend(sources.of_bits(file, register, lane, bits).map(|it| (it.register, it.lane, it.bits)));
        }
    }
}

fn nonzero(lanes: &Lanes) -> impl Iterator<Item = (usize, u32)> {
    lanes.iter().copied().enumerate().filter(|&(_, bits)| bits != 0)
}

/// Of a mask, or of SCC, which all lanes share.
fn bit_of_lane(mask: Registers, lane: usize) -> Need {
    let lane = if mask.first == scalar::SCC { 0 } else { lane };
    (Registers::scalar(mask.first + lane as u16 / 32, 1), 0, 1 << (lane % 32))
}

impl<'a> Undoing<'a> {
    fn written_lanes(&self, result: &Use) -> u64 {
        match (&self.routes, self.executed.picked) {
            _ if !result.is_vector() => 1,
            (Some(routes), _) => routes.written(result),
            (None, Some(lane)) => 1 << lane,
            (None, None) => self.executed.operands.exec,
        }
    }

    fn take_results(&self, live: &mut Live) -> Vec<Wanted<'a>> {
        let (operation, mut wanted) = (self.operation, Vec::new());
        for result in operation.results() {
            let (lanes, bits) = (self.written_lanes(result), operation.written_bits(result));
            let written = |lane: usize| if lanes >> lane & 1 == 1 { bits } else { 0 };
            let is_mask = operation.inst.unit == Unit::VectorAlu && operation.is_flag(result);
            for (register, index) in result.registers.each().zip(0_u32..) {
                let Some(taken) = live.take(self.executed.wave, register, &written) else { continue };
                if is_mask {
                    let lanes = u64::from(taken[0]).unbounded_shl(32 * index) & self.executed.operands.exec;
                    wanted.extend(ones(lanes).map(|lane| Wanted { result, register, lane, bits: u32::MAX }));
                } else {
                    wanted.extend(nonzero(&taken).map(|(lane, bits)| Wanted { result, register, lane, bits }));
                }
            }
        }
        wanted
    }

    fn moved_paths(&self, prober: &mut Prober, arithmetic: &Cell<u32>, index: usize) -> Option<Vec<Path>> {
        let (Executed { site, operands, .. }, input) = (self.executed, &self.operation.inputs[index]);
        let is_known = arithmetic.get() >> index & 1 == 1 || site.shadow().is_none();
        let paths = (!is_known).then(|| prober.moved_paths(site, self.operation, operands, input)).flatten();
        arithmetic.set(arithmetic.get() | u32::from(paths.is_none()) << index);
        paths
    }

    fn source_lane(&self, input: &Use, wanted: &Wanted<'_>) -> Option<usize> {
        let lane = match (&self.routes, self.executed.picked) {
            _ if !input.is_vector() => 0,
            (Some(routes), _) => routes.source_lane(&self.operation.inst, [input, wanted.result], wanted.lane as u8)?,
            (None, Some(lane)) if self.operation.inst.class() != Class::WriteLane => lane,
            (None, _) => wanted.lane as u8,
        };
        Some(lane.into())
    }

    /// Whether the probe's answer stands. An input that it found to go nowhere still counts, as a factor beside a 0
    /// does, unless a select left it out or it is the destination's old value.
    fn trusts(&self, paths: &[Path], input: &Use, wanted: &Wanted<'_>) -> bool {
        let is_unprobed = matches!(self.operation.rule, Rule::Bits(_)) && self.operation.is_flag(wanted.result);
        let may_go_nowhere = input.is(Role::Dst) || !self.operation.conditions.is_empty();
        !is_unprobed && (may_go_nowhere || paths.iter().any(|path| path.bits[wanted.lane] != 0))
    }

    fn add_needs(&self, input: &Use, paths: Option<&[Path]>, wanted: &Wanted<'_>, needs: &mut Vec<Need>) {
        let Some(lane) = self.source_lane(input, wanted) else { return };
        let Some(paths) = paths.filter(|paths| self.trusts(paths, input, wanted)) else {
            let bits =
                if matches!(self.operation.rule, Rule::Copy) { wanted.bits } else { bits_of_halves(input.halves) };
            return needs.extend(input.registers.each().map(|register| (register, lane, bits)));
        };
        let reaches = |path: &&Path| path.to == wanted.register && path.bits[wanted.lane] & wanted.bits != 0;
        needs.extend(paths.iter().filter(reaches).map(|path| {
            // A mask goes through scalar logic bit by bit, or one lane's condition would stand for its neighbours' too.
            let byte = 0xff << (8 * path.byte);
            let is_bitwise = self.operation.inst.unit == Unit::ScalarAlu && path.bits[0] == byte;
            (path.from, lane, if is_bitwise { wanted.bits & byte } else { byte })
        }));
    }
}
