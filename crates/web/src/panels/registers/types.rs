//! The types that the user has chosen for registers, and the words for all types.

use leptos::prelude::*;
use wavestep_core::view::{MenuOption, NumberFormat, RegisterType};

use crate::app::{App, Setting};
use crate::kit::choices;

/// The choice that leaves it to the code.
const AUTOMATIC: &str = "auto";

pub fn options() -> Vec<MenuOption> {
    choices([AUTOMATIC].into_iter().chain(NumberFormat::FOR_REGISTERS.map(NumberFormat::label)))
}

/// `s4` of `s[4:5]`.
pub fn first_register(name: &str) -> String {
    name.split(':').next().unwrap_or_default().replace('[', "")
}

#[derive(Clone, Copy)]
pub struct Formats {
    /// For all registers.
    pub common: Setting,
    /// For single ones: `v2=f32 s4=hex`.
    own: Setting,
}

impl Formats {
    pub fn new(app: App) -> Self {
        Self { common: app.setting("registers.format", AUTOMATIC), own: app.setting("registers.types", "") }
    }

    pub fn chosen(self) -> (Option<NumberFormat>, Vec<(String, NumberFormat)>) {
        let choice = |text: &str| {
            let (name, label) = text.split_once('=')?;
            Some((name.to_owned(), NumberFormat::from_label(label)?))
        };
        (NumberFormat::from_label(&self.common.get()), self.own.get().split(' ').filter_map(choice).collect())
    }

    pub fn of(self, register: &str) -> String {
        self.chosen().1.into_iter().find(|(name, _)| name == register).map_or(AUTOMATIC, |it| it.1.label()).into()
    }

    pub fn choose(self, register: &str, label: &str) {
        let mut choices = untrack(|| self.chosen().1);
        choices.retain(|(name, _)| name != register);
        choices.extend(NumberFormat::from_label(label).map(|format| (register.into(), format)));
        let choices: Vec<_> = choices.iter().map(|(name, format)| format!("{name}={}", format.label())).collect();
        self.own.set(&choices.join(" "));
    }
}

/// What stands beside a vector register's name. A number that is only a guess speaks for itself.
pub fn label(ty: RegisterType) -> &'static str {
    match ty {
        RegisterType::Common(_) | RegisterType::Guessed(NumberFormat::I32 | NumberFormat::F32) => "",
        RegisterType::Mask(_) => "mask",
        RegisterType::Pointer => "ptr",
        RegisterType::HighHalf => "high",
        _ => ty.format().label(),
    }
}

pub fn explanation(ty: RegisterType) -> String {
    let format = ty.format().label();
    match ty {
        RegisterType::Chosen(_) | RegisterType::Common(_) => format!("Shown as {format}, as you chose"),
        RegisterType::Written(_) => format!("Shown as {format}, as the code takes it"),
        RegisterType::Mask(_) => "A mask of lanes".into(),
        RegisterType::Pointer => "An address, together with the next register".into(),
        RegisterType::HighHalf => "The high half of the value above, in hex".into(),
        RegisterType::Guessed(_) => format!("Its type is not known, and is shown as {format}"),
    }
}

/// Whether its digits need `0x` to be told from those of the decimal numbers around it.
pub fn needs_prefix(ty: RegisterType) -> bool {
    matches!(ty.format(), NumberFormat::Hex | NumberFormat::Hex64) && !matches!(ty, RegisterType::Common(_))
}
