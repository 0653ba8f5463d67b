//! What a memory instruction does at its address, read from its name. The generations spell the same action in several
//! ways: `load_ubyte_d16`, `load_d16_u8` and `read_u8_d16` are one.

use super::atomic::{self, Atomic};
use super::element::{Element, Part};
use super::format::Formatted;
use super::transpose::Transpose;
use crate::isa::{Field, Format, Instruction, Role};
use crate::state::access::AccessKind;

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Load(Element),
    Store(Element),
    Atomic(Atomic),
    Format(Formatted),
    /// The LDS address is in M0 or, if `by_lane`, in a VGPR.
    ToLds {
        element: Element,
        by_lane: bool,
    },
    FromLds {
        element: Element,
        by_lane: bool,
    },
    /// Those of 32 registers that M0 picks.
    Block {
        stores: bool,
    },
    Transpose(Transpose),
    /// An atomic whose operand is a second place in LDS.
    WithinLds(Atomic),
    /// `ds_append` and `ds_consume`.
    Count {
        up: bool,
    },
    Exchange(Exchange),
}

fn size_and_sign(word: &str) -> Option<(u32, bool)> {
    Some(match word {
        "byte" | "ubyte" | "b8" | "u8" => (1, false),
        "sbyte" | "i8" => (1, true),
        "short" | "ushort" | "b16" | "u16" => (2, false),
        "sshort" | "i16" => (2, true),
        "dword" => (4, false),
        _ => {
            let dwords = word.strip_prefix("dwordx").and_then(|count| count.parse::<u32>().ok()).map(|count| 4 * count);
            (dwords.or_else(|| Some(word.strip_prefix('b')?.parse::<u32>().ok()? / 8))?, false)
        }
    })
}

fn moving(instruction: &Instruction, stores: bool, words: &[&str]) -> Option<Action> {
    let has = |word| words.contains(&word);
    let part = match (has("d16"), has("hi")) {
        (_, true) => Part::High,
        (true, _) => Part::Low,
        _ => Part::Whole,
    };
    if has("format") {
        return Some(Action::Format(Formatted::new(instruction, stores, words.last()?.len(), part)));
    }
    if has("block") {
        return Some(Action::Block { stores });
    }
    if words.iter().any(|word| word.starts_with("tr")) {
        return Transpose::by_name(instruction.name()).map(Action::Transpose);
    }
    let (bytes, signed) = words.iter().find_map(|word| size_and_sign(word))?;
    let (element, by_lane) = (Element { bytes, signed, part }, has("async"));
    Some(match (stores, has("lds") || instruction.modifier(Field::Lds) != 0) {
        (false, false) => Action::Load(element),
        (true, false) => Action::Store(element),
        (false, true) => Action::ToLds { element, by_lane },
        (true, true) => Action::FromLds { element, by_lane },
    })
}

pub fn parse(instruction: &Instruction) -> Option<Action> {
    let name = instruction.name();
    let spaces = ["s", "buffer", "tbuffer", "global", "flat", "scratch", "ds"];
    let words: Vec<&str> = name.split('_').skip_while(|word| spaces.contains(word)).collect();
    let in_lds = instruction.format() == Format::Ds;
    match *words.as_slice() {
        ["write", "src2", width] => atomic::parse(&["swap", width]).map(Action::WithinLds),
        ["load" | "read" | "read2" | "read2st64", ref rest @ ..] => moving(instruction, false, rest),
        ["store" | "write" | "write2" | "write2st64", ref rest @ ..] => moving(instruction, true, rest),
        ["atomic", ref rest @ ..] => atomic::parse(rest).map(Action::Atomic),
        ["append"] => Some(Action::Count { up: true }),
        ["consume"] => Some(Action::Count { up: false }),
        [verb, ..]
            if in_lds
                && instruction.operand(Role::Dst).is_some()
                && (verb.ends_with("permute") || verb == "swizzle") =>
        {
            Exchange::by_name(name).map(Action::Exchange)
        }
        [_, "src2", _] => atomic::parse(&words).map(Action::WithinLds),
        _ if in_lds => atomic::parse(&words).map(Action::Atomic),
        _ => None,
    }
}

impl Action {
    /// The size of one lane's access, where the instruction alone tells it.
    pub fn bytes(&self) -> u32 {
        match self {
            Self::Load(element)
            | Self::Store(element)
            | Self::ToLds { element, .. }
            | Self::FromLds { element, .. } => element.bytes,
            Self::Atomic(atomic) | Self::WithinLds(atomic) => atomic.bytes,
            Self::Transpose(transpose) => transpose.bytes(),
            Self::Format(_) | Self::Block { .. } | Self::Count { .. } | Self::Exchange(_) => 4,
        }
    }

    /// What it does at its address.
    pub fn kind(&self) -> AccessKind {
        match self {
            Self::Atomic(_) | Self::WithinLds(_) | Self::Count { .. } => AccessKind::Atomic,
            _ if self.writes_memory() => AccessKind::Write,
            _ => AccessKind::Read,
        }
    }

    pub fn writes_memory(&self) -> bool {
        match self {
            Self::Load(_) | Self::ToLds { .. } | Self::Transpose(_) | Self::Exchange(_) => false,
            Self::Format(formatted) => formatted.stores,
            Self::Block { stores } => *stores,
            _ => true,
        }
    }

    pub fn describe(&self, place: &str) -> String {
        let lds = |by_lane: &bool| if *by_lane { "at each lane's own LDS address" } else { "lane after lane from M0" };
        match self {
            Self::Load(element) => format!("Loads {} from {place}.", element.describe()),
            Self::Store(element) => format!("Stores {} to {place}.", element.describe()),
            Self::Atomic(atomic) => format!("Atomically {}, in {place}. It can return the old value.", atomic.sentence),
            Self::Format(formatted) => formatted.describe(place),
            Self::ToLds { element, by_lane } => {
                format!("Copies {} from {place} straight to LDS, {}.", element.describe(), lds(by_lane))
            }
            Self::FromLds { element, by_lane } => {
                format!("Copies {} from LDS, {}, straight to {place}.", element.describe(), lds(by_lane))
            }
            Self::Block { stores: false } => format!("Loads those of 32 registers that M0 has bits for from {place}."),
            Self::Block { stores: true } => format!("Stores those of 32 registers that M0 has bits for to {place}."),
            Self::Transpose(transpose) => {
                format!(
                    "Loads rows of {}-bit elements from {place}, and gives each lane a column.",
                    transpose.element_bits
                )
            }
            Self::WithinLds(atomic) => {
                format!("Atomically {}, taking the data from a second place in LDS.", atomic.sentence)
            }
            Self::Count { up } => {
                let verb = if *up { "Raises" } else { "Lowers" };
                format!("{verb} the LDS counter at M0 by the number of active lanes, and gives them its old value.")
            }
            Self::Exchange(exchange) => exchange.describe().into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exchange {
    Swizzle,
    Push,
    Pull { from_inactive: bool },
}

impl Exchange {
    pub fn by_name(name: &str) -> Option<Self> {
        Some(match name {
            "ds_swizzle_b32" => Self::Swizzle,
            "ds_permute_b32" => Self::Push,
            "ds_bpermute_b32" => Self::Pull { from_inactive: false },
            "ds_bpermute_fi_b32" => Self::Pull { from_inactive: true },
            _ => return None,
        })
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Swizzle => "Reads from the lane that the pattern picks, within 32 lanes. An inactive lane gives 0.",
            Self::Push => {
                "Sends the data to the lane whose number is the address over 4. A lane that gets none reads 0."
            }
            Self::Pull { from_inactive: false } => {
                "Reads the data of the lane whose number is the address over 4. An inactive lane gives 0."
            }
            Self::Pull { from_inactive: true } => {
                "Reads the data of the lane whose number is the address over 4, even if that is inactive."
            }
        }
    }
}
