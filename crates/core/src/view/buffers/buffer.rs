//! One buffer descriptor's fields, both ways, in registers or in the builder.

use super::lanes::lane_view;
use super::words::{self, integer};
use crate::debugger::Debugger;
use crate::isa::layout::buffer::{Addressing, Form, LaneCheck};
use crate::isa::layout::descriptor::{Descriptor, Field, Preset};
use crate::isa::{Registers, scalar};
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

/// `None` for the builder.
fn registers(source: &DescriptorSource) -> Result<Option<Registers>, Failure> {
    let DescriptorSource::Registers(name) = source else { return Ok(None) };
    let wrong = || Failure::new("A descriptor is four SGPRs: name them like s[8:11], or just s8.");
    words::group(name, 4)?.map(Some).ok_or_else(wrong)
}

fn parse_words(text: &str) -> Result<[u32; 4], Failure> {
    let words = words::parse(text).and_then(|words| words.try_into().ok());
    words.ok_or_else(|| Failure::new("Write four 32-bit words in hex, the lowest first."))
}

fn summary(descriptor: Descriptor, pointer: Option<&str>) -> String {
    let [base, stride, records] = [Field::BaseAddress, Field::Stride, Field::NumRecords].map(|it| descriptor.get(it));
    let pointer = pointer.map(|pointer| format!(" ({pointer})")).unwrap_or_default();
    format!("Base `{base:#x}`{pointer}, stride `{stride}`, num_records `{records}`")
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
        let words = match (registers(source)?, self.document.view.get(BUILDER_WORDS)) {
            (Some(registers), _) => self.words_in(&[registers])?.try_into().unwrap_or_default(),
            (None, Some(text)) => parse_words(text)?,
            (None, None) => Descriptor::preset(self.isa(), Preset::Raw).words(),
        };
        Ok(Descriptor::new(self.isa().family(), words))
    }

    fn changed(&self, source: &DescriptorSource, change: DescriptorChange) -> Result<Descriptor, Failure> {
        match change {
            DescriptorChange::Words(text) => Ok(Descriptor::new(self.isa().family(), parse_words(&text)?)),
            DescriptorChange::Field { name, text } => {
                let field = Field::by_name(&name).ok_or_else(|| format!("There is no field `{name}`."))?;
                let value = self.field_value(&text, field == Field::BaseAddress)?;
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

    pub(super) fn change_buffer(&mut self, source: &DescriptorSource, change: DescriptorChange) -> Result<(), Failure> {
        let new = self.changed(source, change)?.words();
        let Some(registers) = registers(source)? else {
            self.document.view.insert(BUILDER_WORDS.into(), words::text(&new));
            return Ok(());
        };
        self.put_words(&[registers], &new)
    }

    pub(super) fn buffer_view(&self, source: &DescriptorSource, trial: &Trial) -> Result<DescriptorView, Failure> {
        let (descriptor, machine) = (self.descriptor(source)?, self.debugger().ok().map(Debugger::machine));
        let first = registers(source)?.map(|registers| registers.first).filter(|&first| first < scalar::VCC);
        let field = |(field, place)| {
            let value = descriptor.get(field);
            let value = if field == Field::BaseAddress { format!("{value:#x}") } else { value.to_string() };
            FieldView { value, value_name: descriptor.value_name(field), ..field_view(place, descriptor.bits) }
        };
        let base = machine.and_then(|machine| locations::pointer(machine, descriptor.get(Field::BaseAddress)));
        Ok(DescriptorView {
            target: self.isa().target().name().into(),
            words: descriptor.words().into(),
            words_text: words::text(&descriptor.words()),
            instructions: descriptor.instructions(first.unwrap_or(BUILDER_SGPR)),
            summary: summary(descriptor, base.as_deref()),
            base,
            fields: descriptor.fields().into_iter().map(field).collect(),
            warnings: descriptor.warnings(),
            presets: PRESETS.map(|(preset, label)| MenuOption { id: serde_name(preset), label: label.into() }).into(),
            trial: Some(try_access(descriptor, trial).map(|check| lane_view(machine, &check))),
            picture: None,
        })
    }
}
