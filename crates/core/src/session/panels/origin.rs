//! The answer to "who wrote this?".

use crate::debugger::{self, Arrival, Input, Spot};
use crate::isa::File;
use crate::machine::matrix::Part;
use crate::session::protocol::*;
use crate::session::rows::Site;
use crate::session::text::grouped;
use crate::session::{Session, places};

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
            debugger::Origin::InjectedTrap => {
                return plain(format!("The hardware wrote {label} when you injected a trap, at step {step}."));
            }
            debugger::Origin::Instruction { lane } => lane,
        };
        let wave = machine.wave(debugger.followed())?;
        let writer = lane.map_or(format!("wave {}", wave.id), |lane| format!("lane {lane} of wave {}", wave.id));
        let (site, row) = (self.whereabouts(Site::of_pc(wave.pc)), self.row_of_pc(wave.pc));
        let input = |Input { spot, part }| {
            let value = match spot {
                Spot::Register { registers, lane: None, .. } if registers.file != File::Scalar => {
                    "every active lane".into()
                }
                _ => places::readings(machine, spot.read(machine)?, spot.size()),
            };
            let label = part.map(name_of).unwrap_or_default() + &places::label_of(machine, spot);
            Some(OriginInput { label, value, place: places::place_of(machine, spot)? })
        };
        Some(Origin {
            summary: format!("{label} was written by {writer} at {site}, step {step}."),
            row,
            instruction: row.map(|row| self.rows.text(row)).unwrap_or_default(),
            inputs: debugger.inputs(spot, lane).into_iter().filter_map(input).collect(),
        })
    }
}

/// What goes before the register that holds a part of a matrix instruction's input.
fn name_of(part: Part) -> String {
    match part {
        Part::Element(matrix, row, column) => format!("{matrix:?}[{row}][{column}]: "),
        Part::Index => "indices: ".into(),
        Part::Scale(matrix) => format!("scale of {matrix:?}: "),
    }
}
