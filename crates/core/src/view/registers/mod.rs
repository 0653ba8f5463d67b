//! The Registers panel.

pub(super) mod dump;
pub(super) mod messages;
mod sheet;
#[cfg(test)]
mod tests;
mod types;
pub(super) mod written;

pub use self::messages::*;
use self::sheet::RegisterSheet;
use self::types::Typing;
use super::common::numbers::Numbers;
use super::common::{locations, row_window};
use super::waves::state_view;
use crate::api;
use crate::debugger::{Debugger, Location};
use crate::isa::Registers;
use crate::machine::{Wave, WaveState};
use crate::view::*;

impl Session {
    /// The type that the code gives to what one or two registers hold.
    pub(super) fn known_format(&self, debugger: &Debugger, wave: &Wave, registers: Registers) -> Option<NumberFormat> {
        match Typing::new(self, debugger, wave, &GetRegisters::default()).of(Registers { count: 1, ..registers }) {
            RegisterType::Written(format) | RegisterType::Mask(format) => Some(format),
            _ => None,
        }
    }
}

impl Handle for GetRegisters {
    fn handle(self, session: &mut Session) -> Result<RegistersView, Failure> {
        if let Some(dump) = session.dump() {
            return Ok(dump.registers_view(session.isa(), &self));
        }
        let absent = |why: String| Ok(RegistersView { absent: Some(why), ..RegistersView::default() });
        let debugger = match &session.debugger {
            Ok(debugger) => debugger,
            Err(why) => return absent(why.to_string()),
        };
        let Some(wave) = debugger.machine().wave(debugger.followed()) else {
            return absent(format!(
                "Wave {} has ended and its registers are gone. Step back to see them.",
                debugger.followed()
            ));
        };
        let sheet = RegisterSheet::new(session, debugger, &wave, &self);
        let (rows, lane_count) = (sheet.vector_rows(), wave.registers.lane_count());
        let lanes = row_window(&(self.lanes.start as usize..self.lanes.end as usize), lane_count);
        Ok(RegistersView {
            wave: wave.id,
            lane_count: lane_count as u32,
            state: (wave.state() != WaveState::Running).then(|| state_view(wave.state()).label().into()),
            is_dump: false,
            absent: None,
            exec: wave.registers.exec(),
            vcc: wave.registers.vcc(),
            specials: sheet.specials(),
            scalars: sheet.scalars(),
            active_row: sheet.active_row(&rows),
            has_aliases: session.code.as_ref().is_ok_and(|code| !code.program().register_names.is_empty()),
            vector_count: rows.len(),
            vectors: rows[row_window(&self.rows, rows.len())]
                .iter()
                .map(|&row| sheet.vector(row, lanes.clone()))
                .collect(),
        })
    }
}

impl Handle for SetValue {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let (machine, mut location) = (session.debugger()?.machine(), self.location);
        let numbers = Numbers::new(self.format, machine.isa().family());
        let value = numbers.parse_packed(&self.text, location.size().min(8)).or_else(|error| {
            if let Location::Register { registers, .. } = &mut location {
                registers.count = 2;
            }
            locations::parse_pointer(machine, &self.text).filter(|_| location.size() == 8).ok_or(error)
        })?;
        let edit = api::state::set(location, value)?;
        session.edit_run(|_| edit)
    }
}

impl Handle for SetSpecial {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let debugger = session.debugger()?;
        let value = Numbers::new(NumberFormat::Hex64, debugger.machine().isa().family()).parse_packed(&self.text, 8);
        let value = value.or_else(|error| locations::parse_pointer(debugger.machine(), &self.text).ok_or(error))?;
        let edit = api::state::set_special(debugger.followed(), &self.name, value)?;
        session.edit_run(|_| edit)
    }
}
