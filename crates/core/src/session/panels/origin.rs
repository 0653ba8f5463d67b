//! The answer to "who wrote this?".

use crate::debugger::{self, Arrival, Debugger, Spot, selected_lane};
use crate::isa::{Extension, File, Instruction, Registers, scalar};
use crate::machine::{AccessKind, Wave};
use crate::session::protocol::*;
use crate::session::rows::Site;
use crate::session::text::grouped;
use crate::session::{Handle, Session, places};

impl Handle for GetOrigin {
    fn handle(self, session: &mut Session) -> Result<Option<Origin>, Failure> {
        Ok(session.origin())
    }
}

impl Session {
    pub(in crate::session) fn origin(&self) -> Option<Origin> {
        let debugger = self.debugger().ok()?;
        let &Arrival::Origin(spot, origin) = debugger.arrival()? else { return None };
        let (machine, step) = (debugger.machine(), grouped(debugger.step()));
        let label = places::label_of(machine, spot);
        let plain = |summary| Some(Origin { summary, row: None, instruction: String::new(), inputs: Vec::new() });
        let lane = match origin {
            debugger::Origin::Launch => {
                return plain(format!("Nothing has written {label}: it holds what it had at launch."));
            }
            debugger::Origin::Edit => return plain(format!("You set {label} yourself, at step {step}.")),
            debugger::Origin::Instruction { lane } => lane,
        };
        let wave = machine.wave(debugger.followed())?;
        let writer = lane.map_or(format!("wave {}", wave.id), |lane| format!("lane {lane} of wave {}", wave.id));
        let (site, row) = (self.whereabouts(Site::of_pc(wave.pc)), self.row_of_pc(wave.pc));
        let input = |spot: Spot| {
            let value = match spot {
                Spot::Register { registers, lane: None, .. } if registers.file != File::Scalar => "any lane".into(),
                _ => places::readings(machine, spot.read(machine)?, spot.size()),
            };
            Some(OriginInput { label: places::label_of(machine, spot), value, place: places::place_of(machine, spot)? })
        };
        Some(Origin {
            summary: format!("{label} was written by {writer} at {site}, step {step}."),
            row,
            instruction: row.map(|row| self.rows.text(row)).unwrap_or_default(),
            inputs: inputs(debugger, &wave, spot, lane).into_iter().filter_map(input).collect(),
        })
    }
}

/// What the wave's next instruction reads to write `written` in this lane. The data comes before addresses and masks.
fn inputs(debugger: &Debugger, wave: &Wave, written: Spot, lane: Option<u8>) -> Vec<Spot> {
    let machine = debugger.machine();
    let Some(instruction) = machine.instruction_at(wave.pc) else { return Vec::new() };
    let source_lane = source_lane(&instruction, wave, lane);
    let register = |registers: Registers| Spot::Register {
        wave: wave.id,
        registers,
        lane: source_lane.filter(|_| registers.file != File::Scalar),
    };

    let effects = debugger.next_effects().unwrap_or_default();
    let in_lane = effects.accesses.iter().filter(|access| access.lane == lane);
    let data = in_lane.flat_map(|access| {
        let memory = Spot::of_access(machine, wave.id, access);
        let is_wanted = memory.overlaps(written, machine)
            || access.registers.is_none_or(|it| register(it).overlaps(written, machine));
        let sent = access.registers.filter(|_| access.kind != AccessKind::Read).map(register);
        let fetched = Some(memory).filter(|_| access.kind != AccessKind::Write);
        [sent, fetched].into_iter().flatten().filter(move |_| is_wanted)
    });
    let operands = instruction.accesses(wave.registers.mode.vgpr_msb()).filter(|access| access.reads);
    let (masks, operands): (Vec<_>, Vec<_>) = operands.map(|it| it.registers).partition(|it| it.overlaps(EXEC));
    let pieces =
        operands.into_iter().chain(masks).flat_map(|all| if all.count == 2 { vec![all] } else { all.each().collect() });

    let mut inputs = Vec::new();
    for spot in data.chain(pieces.map(register)) {
        if !inputs.contains(&spot) {
            inputs.push(spot);
        }
    }
    inputs
}

const EXEC: Registers = Registers::scalar(scalar::EXEC, 2);

/// The lane whose registers feed `lane`, or `None` where that may be any.
fn source_lane(instruction: &Instruction, wave: &Wave, lane: Option<u8>) -> Option<u8> {
    const CROSSING: [&str; 7] = ["permlane", "permute", "swizzle", "mfma", "mfmac", "wmma", "swmmac"];
    let crosses = matches!(instruction.extension(), Extension::Dpp16 | Extension::Dpp8)
        || CROSSING.iter().any(|part| instruction.name().contains(part));
    selected_lane(instruction, wave).or(lane.filter(|_| !crosses))
}
