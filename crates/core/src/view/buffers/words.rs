//! Where a descriptor's words are kept: in the followed wave's SGPRs, or as text in the builder.

use crate::debugger::{Edit, Location};
use crate::isa::{File, Registers, scalar};
use crate::machine::launch::{Integer, Number};
use crate::view::common::locations;
use crate::view::*;

/// A group of `count` SGPRs, by the first's name or as a range.
pub fn group(name: &str, count: u16) -> Result<Option<Registers>, Failure> {
    let registers = Registers { count, ..name.trim().parse()? };
    let fits =
        registers.indices().end <= scalar::VCC || (scalar::TTMP0..=scalar::M0 - count).contains(&registers.first);
    Ok((registers.file == File::Scalar && fits).then_some(registers))
}

/// "s[8:11], s[12:19]".
pub fn name_of(groups: &[Registers]) -> String {
    groups.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

pub fn parse(text: &str) -> Option<Vec<u32>> {
    let lower = text.to_ascii_lowercase().replace('_', "");
    let pieces = lower.split(|it: char| !it.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty());
    pieces.map(|piece| u32::from_str_radix(piece.trim_start_matches("0x").trim_end_matches('u'), 16).ok()).collect()
}

pub fn text(words: &[u32]) -> String {
    words.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(" ")
}

/// Decimal or `0x`, as in a launch file. A negative number wraps.
pub fn integer(text: &str) -> Result<u64, String> {
    Number::try_from(serde_json::Value::from(text)).and_then(Integer::try_from).map(|integer| integer.0)
}

impl Session {
    /// What is typed into a field. One that holds an address also takes a name such as `x[4]`.
    pub(super) fn field_value(&self, text: &str, is_address: bool) -> Result<u64, String> {
        let pointer = || locations::parse_pointer(self.debugger().ok()?.machine(), text);
        integer(text).or_else(|error| pointer().filter(|_| is_address).ok_or(error))
    }

    /// Of the followed wave, or of a crash dump.
    pub(super) fn words_in(&self, groups: &[Registers]) -> Result<Vec<u32>, Failure> {
        groups.iter().flat_map(|group| group.each()).map(|register| self.scalar_value(register)).collect()
    }

    fn scalar_value(&self, register: Registers) -> Result<u32, Failure> {
        let (value, missing) = match self.dump() {
            Some(dump) => (dump.value(&register.to_string()), "is not in the dump"),
            None => {
                let debugger = self.debugger()?;
                let location = Location::Register { wave: debugger.followed(), registers: register, lane: None };
                (location.read(debugger.machine()), "went when its wave ended. Step back to see it")
            }
        };
        value.map(|value| value as u32).ok_or_else(|| format!("{register} {missing}.").into())
    }

    /// Edits the run, a pair of registers at a time. Groups may share registers, so only what changes is written.
    pub(super) fn put_words(&mut self, groups: &[Registers], words: &[u32]) -> Result<(), Failure> {
        self.refuse_dump()?;
        let (wave, old) = (self.debugger()?.followed(), self.words_in(groups)?);
        let firsts = groups.iter().flat_map(|group| group.indices().step_by(2));
        for (first, (new, _)) in firsts.zip(words.chunks(2).zip(old.chunks(2))).filter(|(_, (new, old))| new != old) {
            let location = Location::Register { wave, registers: Registers::scalar(first, 2), lane: None };
            self.edit_run(|_| Edit::Set { location, value: u64::from(new[1]) << 32 | u64::from(new[0]) })?;
        }
        Ok(())
    }
}
