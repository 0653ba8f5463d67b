//! What a memory instruction does at its address.

use wavestep_code::isa::info::{Class, Flags, Pattern};
use wavestep_code::isa::{Field, Instruction};

use super::atomic::Atomic;
use super::element::Element;
use super::format::Formatted;
use super::transpose::Transpose;
use crate::state::access::AccessKind;

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Load(Element),
    Store(Element),
    Atomic(Atomic),
    /// An arrival at a barrier in LDS that has no data, and counts 1.
    Arrive(Atomic),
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

impl Action {
    /// `None` if it is no access, or one that has no meaning here.
    pub fn of(instruction: &Instruction) -> Option<Self> {
        let (memory, class) = (instruction.info().memory?, instruction.class());
        let element = Element { bytes: memory.element.bytes, signed: memory.element.signed, part: memory.element.part };
        let (stores, by_lane) = (class == Class::Store, instruction.is(Flags::ASYNC));
        let atomic = || Atomic::new(memory.atomic?, element.bytes);
        Some(match (class, memory.pattern) {
            (Class::Load | Class::LoadToLds | Class::Store, Pattern::Formatted { channels }) => {
                Self::Format(Formatted::new(instruction, stores, channels as usize, element.part))
            }
            (Class::Load | Class::Store, Pattern::Block) => Self::Block { stores },
            (Class::Load, Pattern::Transposed { .. }) => Self::Transpose(Transpose::by_name(instruction.name())?),
            (Class::Load, _) => Self::Load(element),
            (Class::Store, _) if instruction.modifier(Field::Lds) == 0 => Self::Store(element),
            (Class::LoadToLds, _) => Self::ToLds { element, by_lane },
            (Class::Store | Class::StoreFromLds, _) => Self::FromLds { element, by_lane },
            (Class::Atomic, Pattern::WithinLds) => Self::WithinLds(atomic()?),
            (Class::LdsBarrier, _) if instruction.is(Flags::ASYNC) => Self::Arrive(atomic()?),
            (Class::Atomic | Class::LdsBarrier, _) => Self::Atomic(atomic()?),
            (Class::Append | Class::Consume, _) => Self::Count { up: class == Class::Append },
            (Class::Swizzle, _) => Self::Exchange(Exchange::Swizzle),
            (Class::Permute, _) => Self::Exchange(Exchange::Push),
            (Class::BackwardPermute, _) => {
                Self::Exchange(Exchange::Pull { from_inactive: instruction.is(Flags::CROSSES_LANES) })
            }
            _ => return None,
        })
    }

    /// The size of one lane's access, where the instruction alone tells it.
    pub fn bytes(&self) -> u32 {
        match self {
            Self::Load(element)
            | Self::Store(element)
            | Self::ToLds { element, .. }
            | Self::FromLds { element, .. } => element.bytes,
            Self::Atomic(atomic) | Self::Arrive(atomic) | Self::WithinLds(atomic) => atomic.bytes,
            Self::Transpose(transpose) => transpose.bytes(),
            Self::Format(_) | Self::Block { .. } | Self::Count { .. } | Self::Exchange(_) => 4,
        }
    }

    /// What it does at its address.
    pub fn kind(&self) -> AccessKind {
        match self {
            Self::Atomic(_) | Self::Arrive(_) | Self::WithinLds(_) | Self::Count { .. } => AccessKind::Atomic,
            _ if self.writes_memory() => AccessKind::Write,
            _ => AccessKind::Read,
        }
    }

    /// For a copy between memory and LDS: what a lane has in LDS, and whether a VGPR holds that address.
    pub fn lds_side(&self) -> Option<(Element, bool)> {
        match *self {
            Self::ToLds { element, by_lane } | Self::FromLds { element, by_lane } => Some((element, by_lane)),
            Self::Format(formatted) if formatted.to_lds => Some((Element::DWORD, false)),
            _ => None,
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
            Self::Arrive(_) => {
                "Arrives at a barrier in LDS once for each active lane, when the wave's earlier asynchronous loads have \
                 finished."
                    .into()
            }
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
