//! The type that each register shows in: the user's choice, else that of what wrote it, else what its values look like.

use std::rc::Rc;

use super::messages::{GetRegisters, RegisterType};
use super::written::Part;
use crate::debugger::{Debugger, Summary, Write};
use crate::isa::{File, Registers, scalar};
use crate::machine::{Machine, RegionKind, Wave};
use crate::view::{NumberFormat, Session};

/// Below this, a value with no type is taken for an integer.
const SMALL_INTEGER: u32 = 1 << 22;
/// From this on, a 64-bit integer is likely a stray address, and is shown in hex.
const LOWEST_ADDRESS: u64 = 1 << 36;

fn next(register: Registers) -> Registers {
    Registers { first: register.first + 1, ..register }
}

impl RegisterType {
    /// The registers that make one value, from its first.
    pub(super) fn registers(self, first: Registers) -> Registers {
        Registers { count: self.format().bytes().div_ceil(4) as u16, ..first }
    }

    /// `own` gives a register's type, if the one before it does not claim it.
    pub(super) fn at(register: Registers, own: impl Fn(Registers) -> Self) -> Self {
        let is_wide = |back| {
            let first = register.first.checked_sub(back);
            first.is_some_and(|first| own(Registers { first, ..register }).format().bytes() == 8)
        };
        match own(register) {
            chosen @ Self::Chosen(_) => chosen,
            _ if is_wide(1) && !is_wide(2) => Self::HighHalf,
            own => own,
        }
    }
}

impl GetRegisters {
    pub(super) fn choice(&self, register: Registers) -> Option<RegisterType> {
        let chosen = self.choices.iter().find(|(name, _)| name.parse().is_ok_and(|it: Registers| it == register));
        chosen.map(|&(_, format)| RegisterType::Chosen(format))
    }

    /// A 64-bit format for all joins each even register with the next.
    pub(super) fn common_type(&self, register: Registers) -> Option<RegisterType> {
        let fits = |format: NumberFormat| format.bytes() < 8 || register.first.is_multiple_of(2);
        self.format.map(|format| if fits(format) { RegisterType::Common(format) } else { RegisterType::UNKNOWN })
    }
}

pub struct Typing<'a> {
    session: &'a Session,
    machine: &'a Machine,
    wave: &'a Wave,
    request: &'a GetRegisters,
    /// Not asked for during a run, which would be slowed by it.
    writers: Option<Rc<Summary>>,
}

impl<'a> Typing<'a> {
    pub fn new(session: &'a Session, debugger: &'a Debugger, wave: &'a Wave, request: &'a GetRegisters) -> Self {
        let writers = (request.format.is_none() && !debugger.is_busy()).then(|| debugger.writers());
        Self { session, machine: debugger.machine(), wave, request, writers }
    }

    pub fn of(&self, register: Registers) -> RegisterType {
        RegisterType::at(register, |register| self.own(register))
    }

    fn own(&self, register: Registers) -> RegisterType {
        if let Some(chosen) = self.request.choice(register) {
            return chosen;
        }
        let write = self.write(register);
        let part = write.and_then(|write| self.part(write));
        let is_narrow = write.is_some_and(|write| {
            self.session.written(write).is_no_address || part.is_some_and(|it| it.0.bytes() < 8 && self.is_data(write))
        });
        let is_float = part.is_some_and(|(format, _)| format.is_float());
        let may_point = match register.file {
            File::Scalar => register.first.is_multiple_of(2),
            _ => self.request.format.is_none(),
        };
        if may_point && !is_narrow && !is_float && self.pairs(register).any(|address| self.is_mapped(address)) {
            return RegisterType::Pointer;
        }
        let written = || self.written_type(register, write?, part?);
        self.request.common_type(register).or_else(written).unwrap_or_else(|| self.guess(register))
    }

    fn write(&self, register: Registers) -> Option<Write> {
        self.writers.as_ref()?.of(register)
    }

    /// The type of the buffer that it loaded from.
    fn element(&self, write: Write) -> Option<NumberFormat> {
        let buffer = self.machine.region_at(write.address?).filter(|region| region.kind == RegionKind::Buffer)?;
        NumberFormat::from_label(buffer.element.name())
    }

    fn is_data(&self, write: Write) -> bool {
        self.element(write).is_some() && !self.session.launch_is_guess()
    }

    fn part(&self, write: Write) -> Option<Part> {
        let written = self.session.written(write);
        let element = self.element(write).map(|it| written.widened.filter(|_| !it.is_float()).unwrap_or(it));
        let element = element.map(|format| (format, written.index));
        // The types of a guessed launch are guesses too.
        written.made.or(element.filter(|_| self.is_data(write))).or(written.used)
    }

    fn written_type(&self, register: Registers, write: Write, (format, index): Part) -> Option<RegisterType> {
        if format.bytes() == 8 {
            // Half of a 64-bit result may have been moved or overwritten since.
            let rest = self.write(next(register)).filter(|rest| rest.register == next(write.register));
            let is_made = self.session.written(write).made.is_some();
            if index % 2 == 1 || rest.is_none_or(|rest| is_made && rest.pc != write.pc) {
                return None;
            }
        }
        let is_address = || self.pairs(register).any(|value| (value as i64).unsigned_abs() >= LOWEST_ADDRESS);
        Some(match format {
            NumberFormat::Hex | NumberFormat::Hex64 => RegisterType::Mask(format),
            NumberFormat::U64 if is_address() => RegisterType::Written(NumberFormat::Hex64),
            _ => RegisterType::Written(format),
        })
    }

    fn lanes(&self, register: Registers) -> std::ops::Range<usize> {
        0..if register.file == File::Scalar { 1 } else { self.wave.registers.lane_count() }
    }

    fn pairs(&self, register: Registers) -> impl Iterator<Item = u64> {
        self.lanes(register).map(move |lane| self.wave.value(Registers { count: 2, ..register }, lane))
    }

    /// Loops stop just past the end of a buffer.
    fn is_mapped(&self, address: u64) -> bool {
        address != 0 && [address, address - 1].into_iter().any(|it| self.machine.region_at(it).is_some())
    }

    fn guess(&self, register: Registers) -> RegisterType {
        let values = || self.lanes(register).map(|lane| self.wave.dword(register, lane));
        let is_float = |bits| bits == 0 || (1e-12..1e12).contains(&f32::from_bits(bits).abs());
        // A ttmp holds fields, which may look like any number.
        if register.file == File::Scalar && (scalar::TTMP0..scalar::M0).contains(&register.first) {
            RegisterType::UNKNOWN
        } else if values().all(|bits| (bits as i32).unsigned_abs() < SMALL_INTEGER) {
            RegisterType::Guessed(NumberFormat::I32)
        } else if values().all(is_float) {
            RegisterType::Guessed(NumberFormat::F32)
        } else {
            RegisterType::UNKNOWN
        }
    }
}
