//! The Buffers panel's lower half: one descriptor's fields, both ways, in registers or in the builder.

use super::lane_view;
use crate::debugger::{Debugger, Edit, Location};
use crate::isa::layout::buffer::{Addressing, Form, LaneCheck};
use crate::isa::layout::descriptor::{Descriptor, Field, Preset};
use crate::isa::{File, Registers, scalar};
use crate::machine::launch::{Integer, Number};
use crate::text::serde_name;
use crate::view::common::locations;
use crate::view::traps::field_view;
use crate::view::*;

const PRESETS: [(Preset, &str); 4] = [
    (Preset::Raw, "Raw buffer"),
    (Preset::Structured, "Structured buffer"),
    (Preset::RocRoller, "rocRoller's defaults"),
    (Preset::Scratch, "Scratch"),
];

/// Where the instructions for a built descriptor put it.
const BUILDER_SGPR: u16 = 8;

fn four_registers(name: &str) -> Result<Registers, Failure> {
    let registers = Registers { count: 4, ..name.trim().parse()? };
    let fits = registers.indices().end <= scalar::VCC || (scalar::TTMP0..=scalar::M0 - 4).contains(&registers.first);
    let wrong = || Failure::new("A descriptor is four SGPRs: name them like s[8:11], or just s8.");
    (registers.file == File::Scalar && fits).then_some(registers).ok_or_else(wrong)
}

fn parse_words(text: &str) -> Result<[u32; 4], Failure> {
    let lower = text.to_ascii_lowercase().replace('_', "");
    let pieces = lower.split(|it: char| !it.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty());
    let word = |piece: &str| u32::from_str_radix(piece.trim_start_matches("0x").trim_end_matches('u'), 16).ok();
    let words = pieces.map(word).collect::<Option<Vec<_>>>().and_then(|words| words.try_into().ok());
    words.ok_or_else(|| Failure::new("Write four 32-bit words in hex, the lowest first."))
}

fn words_text(descriptor: Descriptor) -> String {
    descriptor.words().map(|word| format!("{word:#010x}")).join(" ")
}

fn summary(descriptor: Descriptor, pointer: Option<&str>) -> String {
    let [base, stride, records] = [Field::BaseAddress, Field::Stride, Field::NumRecords].map(|it| descriptor.get(it));
    let pointer = pointer.map(|pointer| format!(" ({pointer})")).unwrap_or_default();
    format!("Base `{base:#x}`{pointer}, stride `{stride}`, num_records `{records}`")
}

/// Decimal or `0x`, as in a launch file. A negative number wraps.
fn integer(text: &str) -> Result<u64, String> {
    Number::try_from(serde_json::Value::from(text)).and_then(Integer::try_from).map(|integer| integer.0)
}

fn try_access(descriptor: Descriptor, trial: &Trial) -> Result<LaneCheck, String> {
    let read = |text: &str| {
        let value = if text.trim().is_empty() { 0 } else { integer(text)? };
        u32::try_from(value).map_err(|_| format!("{} does not fit in 32 bits", text.trim()))
    };
    let addressing = Addressing::new(descriptor, Form { idxen: !trial.index.trim().is_empty(), ..Form::default() });
    let position = addressing.position(0, read(&trial.index)?, read(&trial.offset)?.into(), read(&trial.soffset)?);
    Ok(LaneCheck { lane: None, addressing, position, size: 4, piece_size: 4 })
}

impl Session {
    fn descriptor(&self, source: &DescriptorSource) -> Result<Descriptor, Failure> {
        let words = match source {
            DescriptorSource::Builder => match self.document.view.get(BUILDER_WORDS) {
                Some(text) => parse_words(text)?,
                None => Descriptor::preset(self.isa(), Preset::Raw).words(),
            },
            DescriptorSource::Registers(name) => {
                let words = four_registers(name)?.each().map(|register| self.scalar_value(register));
                words.collect::<Result<Vec<_>, _>>()?.try_into().unwrap_or_default()
            }
        };
        Ok(Descriptor::new(self.isa().family(), words))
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

    fn changed(&self, source: &DescriptorSource, change: DescriptorChange) -> Result<Descriptor, Failure> {
        match change {
            DescriptorChange::Words(text) => Ok(Descriptor::new(self.isa().family(), parse_words(&text)?)),
            DescriptorChange::Field { name, text } => {
                let field = Field::by_name(&name).ok_or_else(|| format!("There is no field `{name}`."))?;
                let pointer = || locations::parse_pointer(self.debugger().ok()?.machine(), &text);
                let value =
                    integer(&text).or_else(|error| pointer().filter(|_| field == Field::BaseAddress).ok_or(error))?;
                self.descriptor(source)?.with(field, value).map_err(Failure::new)
            }
            DescriptorChange::Advance(text) => {
                self.descriptor(source)?.advanced(integer(&text)? as i64).map_err(Failure::new)
            }
            DescriptorChange::Preset(id) => {
                let preset = serde_json::from_value(id.into()).map_err(Failure::new)?;
                let base = self.descriptor(source).map_or(0, |old| old.get(Field::BaseAddress));
                Descriptor::preset(self.isa(), preset).with(Field::BaseAddress, base).map_err(Failure::new)
            }
        }
    }
}

impl Handle for GetDescriptor {
    fn handle(self, session: &mut Session) -> Result<DescriptorView, Failure> {
        let (descriptor, machine) = (session.descriptor(&self.source)?, session.debugger().ok().map(Debugger::machine));
        let first = match &self.source {
            DescriptorSource::Registers(name) => Some(four_registers(name)?.first).filter(|&first| first < scalar::VCC),
            DescriptorSource::Builder => None,
        };
        let field = |(field, place)| {
            let value = descriptor.get(field);
            let value = if field == Field::BaseAddress { format!("{value:#x}") } else { value.to_string() };
            FieldView { value, value_name: descriptor.value_name(field), ..field_view(place, descriptor.bits) }
        };
        let base = machine.and_then(|machine| locations::pointer(machine, descriptor.get(Field::BaseAddress)));
        Ok(DescriptorView {
            target: session.isa().target().name().into(),
            words: descriptor.words(),
            words_text: words_text(descriptor),
            instructions: descriptor.instructions(first.unwrap_or(BUILDER_SGPR)),
            summary: summary(descriptor, base.as_deref()),
            base,
            fields: descriptor.fields().into_iter().map(field).collect(),
            warnings: descriptor.warnings(),
            presets: PRESETS.map(|(preset, label)| MenuOption { id: serde_name(preset), label: label.into() }).into(),
            trial: try_access(descriptor, &self.trial).map(|check| lane_view(machine, &check)),
        })
    }
}

impl Handle for ChangeDescriptor {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let new = session.changed(&self.source, self.change)?;
        let DescriptorSource::Registers(name) = &self.source else {
            session.document.view.insert(BUILDER_WORDS.into(), words_text(new));
            return Ok(());
        };
        session.refuse_dump()?;
        let (first, wave) = (four_registers(name)?.first, session.debugger()?.followed());
        for (first, value) in [(first, new.bits as u64), (first + 2, (new.bits >> 64) as u64)] {
            let location = Location::Register { wave, registers: Registers::scalar(first, 2), lane: None };
            if location.read(session.debugger()?.machine()) != Some(value) {
                session.edit_run(|_| Edit::Set { location, value })?;
            }
        }
        Ok(())
    }
}
