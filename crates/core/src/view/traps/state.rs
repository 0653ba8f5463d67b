//! Trap registers, decoded into their fields and the causes that they name.

use crate::isa::Family;
use crate::isa::layout::BitField;
use crate::isa::layout::hardware::{self, Register};
use crate::isa::layout::ttmp::{self, Layout, Phase, Record};
use crate::text::serde_name;
use crate::view::{DecodedRegister, Fact, FieldView, MenuOption, RegisterGroup, TrapsView};

pub(in crate::view) fn field_view(field: BitField, bits: impl Into<u128>) -> FieldView {
    let value = field.get(bits);
    FieldView {
        name: field.name.into(),
        low: field.low.into(),
        width: field.width.into(),
        value: if value < 10 { value.to_string() } else { format!("{value:#x}") },
        is_zero: value == 0,
        value_name: None,
        meaning: field.meaning.into(),
    }
}

/// The trap registers of a wave or of a dump, which may lack some.
pub struct State {
    family: Family,
    pub ttmps: Vec<Option<u32>>,
    hardware: Vec<(Register, u32)>,
    layout: Layout,
    suggested: Layout,
}

impl State {
    pub fn new(family: Family, chosen: Option<&str>, value: impl Fn(&str) -> Option<u32>) -> Self {
        let count = Layout::new(family, Record::V2).count();
        let ttmps: Vec<_> = (0..count).map(|index| value(&format!("ttmp{index}"))).collect();
        let suggested = Layout::suggest(family, &ttmps.iter().map(|it| it.unwrap_or(0)).collect::<Vec<_>>());
        let record = [Record::V1, Record::V2].into_iter().find(|record| Some(&*serde_name(record)) == chosen);
        let hardware = Register::all(family).filter_map(|register| Some((register, value(register.name())?))).collect();
        Self {
            family,
            ttmps,
            hardware,
            layout: record.map_or(suggested, |record| Layout::new(family, record)),
            suggested,
        }
    }

    pub fn stop(&self) -> ttmp::Stop {
        self.layout.stop(&self.ttmps.iter().map(|it| it.unwrap_or(0)).collect::<Vec<_>>())
    }

    fn hardware(&self, wanted: Register) -> u32 {
        self.hardware.iter().find(|(register, _)| *register == wanted).map_or(0, |register| register.1)
    }

    /// What the registers alone say went wrong. An arithmetic flag counts only if its trap is enabled.
    pub fn causes(&self) -> Vec<String> {
        let (flags, arithmetic) = if Register::all(self.family).any(|it| it == Register::Trapsts) {
            let flags = self.hardware(Register::Trapsts);
            (flags, flags & hardware::MODE_ENABLES.get(self.hardware(Register::Mode)) as u32)
        } else {
            (
                self.hardware(Register::ExcpFlagPriv),
                self.hardware(Register::ExcpFlagUser) & self.hardware(Register::TrapCtrl),
            )
        };
        let exceptions =
            hardware::exception_names(self.family, flags).into_iter().chain(hardware::arithmetic_names(arithmetic));
        let trap = Some(self.stop().trap_id).filter(|&id| id != 0).map(trap_text);
        trap.into_iter().chain(exceptions.map(str::to_owned)).collect()
    }

    fn ttmp(&self, index: usize, word: u32) -> DecodedRegister {
        let field = |field: &ttmp::Field| {
            let writer = match field.phase {
                Phase::Launch => "Set at launch.",
                Phase::Entry => "Set on entering the handler.",
                Phase::Stop => "Part of the handler's record of a stop.",
            };
            let view = field_view(field.bits, word);
            let name =
                field.bits.name.ends_with("trap_id").then(|| ttmp::trap_name(field.bits.get(word) as u8)).flatten();
            FieldView { meaning: format!("{} {writer}", view.meaning), value_name: name.map(str::to_owned), ..view }
        };
        DecodedRegister {
            name: format!("ttmp{index}"),
            word,
            fields: self.layout.fields(index).into_iter().map(field).collect(),
        }
    }

    /// With the registers decoded, and nothing yet about the trap.
    pub fn view(&self, title: String) -> TrapsView {
        let ttmps = self.ttmps.iter().enumerate().filter_map(|(index, word)| Some(self.ttmp(index, (*word)?)));
        let hardware =
            self.hardware.iter().map(|&(register, word)| decoded(register.name(), word, &register.fields(self.family)));
        let groups = [("Trap temporaries", ttmps.collect::<Vec<_>>()), ("Hardware registers", hardware.collect())];
        let groups = groups.into_iter().filter(|group| !group.1.is_empty());
        let choice = |record: Record| {
            let remark = if record == self.suggested.record { " (suggested)" } else { "" };
            MenuOption { id: serde_name(record), label: format!("{record:?} record{remark}") }
        };
        let has_v1 = Layout::new(self.family, Record::V1).record == Record::V1;
        TrapsView {
            title,
            layouts: if has_v1 { vec![choice(Record::V1), choice(Record::V2)] } else { Vec::new() },
            layout: serde_name(self.layout.record),
            groups: groups.map(|(title, registers)| RegisterGroup { title: title.into(), registers }).collect(),
            ..TrapsView::default()
        }
    }
}

pub fn decoded(name: &str, word: u32, fields: &[BitField]) -> DecodedRegister {
    DecodedRegister { name: name.into(), word, fields: fields.iter().map(|&field| field_view(field, word)).collect() }
}

pub fn trap_text(id: u8) -> String {
    ttmp::trap_name(id).map_or(format!("s_trap {id}"), |name| format!("s_trap {id} ({name})"))
}

/// A handler that parks a wave moves the kernel's PC out of `ttmp[0:1]`, and puts an address of its own there.
pub const PARKED_AT: &str = "Parked at";

pub fn fact(label: &str, value: String) -> Fact {
    Fact { label: label.into(), value, row: None }
}
