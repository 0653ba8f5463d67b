//! One tensor descriptor's fields, both ways, in registers or in the builder.

use super::{picture, words};
use crate::debugger::Debugger;
use crate::isa::Registers;
use crate::isa::layout::tensor::fields::*;
use crate::isa::layout::tensor::{TensorDescriptor, TensorPreset};
use crate::order::sort_by_number;
use crate::text::serde_name;
use crate::view::common::locations;
use crate::view::*;

const PRESETS: [(TensorPreset, &str); 6] = [
    (TensorPreset::Tile, "A tile"),
    (TensorPreset::Ragged, "Ragged edge"),
    (TensorPreset::Padded, "Padded rows"),
    (TensorPreset::Volume, "Three dimensions"),
    (TensorPreset::Gather, "Gather"),
    (TensorPreset::Iterate, "Iterate"),
];

const GROUP_SIZES: [u16; 4] = [4, 8, 4, 4];
/// Where the instructions for a built descriptor put it.
const BUILDER_GROUPS: [Registers; 4] =
    [Registers::scalar(8, 4), Registers::scalar(12, 8), Registers::scalar(20, 4), Registers::scalar(24, 4)];

/// The list of fields starts with those that shape the picture above it, and ends with those that change nothing.
const FIRST: [Field; 8] =
    [TILE_DIM0, TILE_DIM1, TENSOR_DIM0, TENSOR_DIM1, TENSOR_DIM0_STRIDE, DATA_SIZE, GLOBAL_ADDR, LDS_ADDR];
const LAST: [Field; 7] = [TYPE, EARLY_TIMEOUT, IS_RESTORE, IS_STORE, NV, SCOPE, TH];

fn place_in_list(field: &Field) -> u64 {
    FIRST.iter().position(|first| first == field).unwrap_or(FIRST.len() + usize::from(LAST.contains(field))) as u64
}

/// `None` for the builder.
fn groups(source: &DescriptorSource) -> Result<Option<Vec<Registers>>, Failure> {
    let DescriptorSource::Registers(names) = source else { return Ok(None) };
    let named = names.split(',').zip(GROUP_SIZES).map(|(name, count)| words::group(name, count));
    let groups = named.collect::<Result<Option<Vec<_>>, _>>()?.filter(|_| matches!(names.split(',').count(), 2 | 4));
    let wrong = "A tensor descriptor is two or four groups of SGPRs: name them like s[8:11], s[12:19].";
    groups.map(Some).ok_or_else(|| Failure::new(wrong))
}

fn parse(text: &str) -> Result<TensorDescriptor, Failure> {
    let descriptor = words::parse(text).and_then(|words| TensorDescriptor::new(&words).ok());
    descriptor.ok_or_else(|| Failure::new("Write 12 or 20 words of 32 bits in hex, the lowest first."))
}

impl Session {
    fn tensor_descriptor(&self, source: &DescriptorSource) -> Result<TensorDescriptor, Failure> {
        match (groups(source)?, self.document.view.get(TENSOR_BUILDER_WORDS)) {
            (Some(groups), _) => TensorDescriptor::new(&self.words_in(&groups)?).map_err(Failure::new),
            (None, Some(text)) => parse(text),
            (None, None) => Ok(TensorDescriptor::preset(TensorPreset::Ragged)),
        }
    }

    fn changed_tensor(&self, source: &DescriptorSource, change: DescriptorChange) -> Result<TensorDescriptor, Failure> {
        let (old, field, value) = match change {
            DescriptorChange::Words(text) => return parse(&text),
            DescriptorChange::Field { name, text } => {
                let old = self.tensor_descriptor(source)?;
                let field = old.fields().find(|field| field.name == name);
                let field = field.ok_or_else(|| format!("This descriptor has no field `{name}`."))?;
                (old, field, self.field_value(&text, field == GLOBAL_ADDR)?)
            }
            DescriptorChange::Advance(text) => {
                let old = self.tensor_descriptor(source)?;
                (old, GLOBAL_ADDR, old.get(GLOBAL_ADDR).wrapping_add(words::integer(&text)?))
            }
            DescriptorChange::Preset(id) => {
                let preset = TensorDescriptor::preset(serde_json::from_value(id.into()).map_err(Failure::new)?);
                (preset, GLOBAL_ADDR, self.tensor_descriptor(source).map_or(0, |old| old.get(GLOBAL_ADDR)))
            }
        };
        let new = old.with(field, value).map_err(Failure::new)?;
        let grows = *source == DescriptorSource::TensorBuilder && new.needs_all_groups();
        Ok(if grows { new.with_all_groups() } else { new })
    }

    pub(super) fn change_tensor(&mut self, source: &DescriptorSource, change: DescriptorChange) -> Result<(), Failure> {
        let new = self.changed_tensor(source, change)?;
        match groups(source)? {
            Some(groups) if new.is_long() == (groups.len() > 2) => self.put_words(&groups, new.words()),
            Some(groups) => {
                let count: u16 = groups.iter().map(|group| group.count).sum();
                Err(format!("These registers hold {count} words, and that is {}.", new.words().len()).into())
            }
            None => {
                self.document.view.insert(TENSOR_BUILDER_WORDS.into(), words::text(new.words()));
                Ok(())
            }
        }
    }

    pub(super) fn tensor_view(&self, source: &DescriptorSource) -> Result<DescriptorView, Failure> {
        let (descriptor, machine) = (self.tensor_descriptor(source)?, self.debugger().ok().map(Debugger::machine));
        let corner = machine.and_then(|machine| locations::pointer(machine, descriptor.get(GLOBAL_ADDR)));
        let field_view = |field: Field| {
            let value = descriptor.get(field);
            FieldView {
                name: field.name.into(),
                low: field.low.into(),
                width: field.width.into(),
                value: if [GLOBAL_ADDR, WORKGROUP_MASK].contains(&field) {
                    format!("{value:#x}")
                } else {
                    value.to_string()
                },
                is_zero: value == 0,
                value_name: if field == GLOBAL_ADDR { corner.clone() } else { descriptor.value_name(field) },
                meaning: field.meaning.into(),
            }
        };
        let mut fields: Vec<_> = descriptor.fields().collect();
        sort_by_number(&mut fields, place_in_list);
        let groups = groups(source)?;
        // What is built belongs to no kernel, so the launch's LDS does not limit it.
        let lds_bytes = machine.filter(|_| groups.is_some()).map(|machine| machine.lds_bytes());
        Ok(DescriptorView {
            target: "gfx1250".into(),
            words: descriptor.words().into(),
            words_text: words::text(descriptor.words()),
            instructions: descriptor.instructions(groups.as_deref().unwrap_or(&BUILDER_GROUPS)),
            summary: descriptor
                .tile(false)
                .map_or("It copies nothing.".into(), |it| format!("It names {}.", it.describe())),
            base: None,
            fields: fields.into_iter().map(field_view).collect(),
            warnings: descriptor.warnings(),
            presets: PRESETS.map(|(preset, label)| MenuOption { id: serde_name(preset), label: label.into() }).into(),
            trial: None,
            picture: picture::draw(&descriptor, false, machine, lds_bytes),
        })
    }
}
