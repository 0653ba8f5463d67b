//! The values of variables in one lane of a wave.

use std::ops::Range;

use super::evaluate::Evaluator;
use super::info::DebugInfo;
use super::location::{self, Piece, Storage, Unavailable, WaveReader};
use super::scalar_text::scalar_text;
use super::types::{Member, Shape, Type};
use super::variables::Variable;

/// The text of a structure or an array shows so many members in all, and so many levels of them.
const SHOWN_MEMBERS: usize = 16;
const SHOWN_LEVELS: usize = 4;

/// A variable or a part of one: its type and where it is. Its bytes are read only when they are asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub ty: Type,
    /// From its lowest byte up. A `long` in two registers has two, and so has a structure that is half optimised out.
    pub pieces: Vec<Piece>,
    /// Of a bit field: which bits of the pieces are its own.
    pub bits: Option<Range<u32>>,
}

/// One lane of a wave that is about to run the instruction for which the variables were asked.
///
/// The registers of an inactive lane may have been reused, so its values should not be shown.
#[derive(Clone, Copy)]
pub struct Lane<'a> {
    pub debug: &'a DebugInfo,
    pub wave: &'a dyn WaveReader,
    pub index: usize,
}

impl Value {
    /// How many members or elements it opens into. A pointer has what it points at, if that has a size.
    pub fn child_count(&self, debug: &DebugInfo) -> u64 {
        match &self.ty.shape {
            Shape::Record { members } => members.len() as u64,
            Shape::Array { count, .. } => count.unwrap_or(0),
            Shape::Pointer { target, .. } => debug.type_of(*target).size.is_some().into(),
            _ => 0,
        }
    }

    /// `place` gives the pieces for the type's size.
    fn new(ty: Type, place: impl FnOnce(u64) -> Vec<Piece>) -> Self {
        Self {
            pieces: ty.size.map_or_else(|| vec![Piece::missing(0, Unavailable::NotUnderstood)], place),
            ty,
            bits: None,
        }
    }

    fn member(&self, member: &Member, ty: Type) -> Self {
        let (offset, first) = (member.bit_offset / 8, (member.bit_offset % 8) as u32);
        match member.bit_size {
            None => Self::new(ty, |size| location::slice(&self.pieces, offset, size)),
            Some(width @ 1..=120) => {
                let bits = first..first + width as u32;
                Self {
                    ty,
                    pieces: location::slice(&self.pieces, offset, bits.end.div_ceil(8).into()),
                    bits: Some(bits),
                }
            }
            Some(_) => Self::new(ty, |size| vec![Piece::missing(size, Unavailable::NotUnderstood)]),
        }
    }
}

impl Lane<'_> {
    pub fn locate(&self, variable: &Variable) -> Value {
        let evaluator = Evaluator { wave: self.wave, lane: self.index, frame_base: &variable.frame_base };
        Value::new(variable.ty.clone(), |size| match &variable.location {
            Ok(operations) => evaluator.locate(operations, size),
            Err(why) => vec![Piece::missing(size, *why)],
        })
    }

    /// The bytes of all its pieces, up to 1 MB.
    pub fn bytes(&self, value: &Value) -> Result<Vec<u8>, Unavailable> {
        location::read(&value.pieces, self.wave, self.index)
    }

    /// The bits of a value of up to 16 bytes, with zeros above them, and how many they are.
    pub fn bits(&self, value: &Value) -> Result<(u128, u32), Unavailable> {
        let bytes = self.bytes(value)?;
        let own = value.bits.clone().unwrap_or(0..8 * bytes.len() as u32);
        if own.is_empty() || own.end > 128 {
            return Err(Unavailable::NotUnderstood);
        }
        let all = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let width = own.end - own.start;
        Ok((all << (128 - own.end) >> (128 - width), width))
    }

    /// A member, an element or what a pointer points at, with its name: `width`, `[3]` or `*`. The index is below
    /// [`Value::child_count`], except that any index gives that element of the array that a pointer points into.
    pub fn child(&self, value: &Value, index: u64) -> Option<(String, Value)> {
        match value.ty.shape {
            Shape::Record { ref members } => {
                let member = members.get(usize::try_from(index).ok()?)?;
                Some((member.name.clone(), value.member(member, self.debug.type_of(member.type_id))))
            }
            Shape::Array { element, count } if index < count? => {
                let place = |size: u64| location::slice(&value.pieces, size.saturating_mul(index), size);
                Some((format!("[{index}]"), Value::new(self.debug.type_of(element), place)))
            }
            Shape::Pointer { target, space } => {
                let place = |size: u64| {
                    let at = |(start, _)| Storage::Memory {
                        space,
                        address: (start as u64).wrapping_add(size.wrapping_mul(index)),
                    };
                    vec![Piece { size, storage: self.bits(value).map_or_else(Storage::Missing, at) }]
                };
                let name = if index == 0 { "*".into() } else { format!("[{index}]") };
                Some((name, Value::new(self.debug.type_of(target), place)))
            }
            _ => None,
        }
    }

    /// Integers and characters are decimal, pointers hex, enumerators named, and floats read back exactly. A structure
    /// or an array gives its first members: `{width = 3, height = <optimised out>}`, `{1, 2, ...}`.
    pub fn text(&self, value: &Value) -> Result<String, Unavailable> {
        self.text_within(value, SHOWN_LEVELS, &mut { SHOWN_MEMBERS })
    }

    fn text_within(&self, value: &Value, levels: usize, room: &mut usize) -> Result<String, Unavailable> {
        let is_record = matches!(value.ty.shape, Shape::Record { .. });
        if !is_record && !matches!(value.ty.shape, Shape::Array { .. }) {
            let (bits, width) = self.bits(value)?;
            return scalar_text(&value.ty.shape, bits, width).ok_or(Unavailable::NotUnderstood);
        }
        if let Some(&Piece { storage: Storage::Missing(why), .. }) = value.pieces.first()
            && value.pieces.iter().all(|piece| matches!(piece.storage, Storage::Missing(_)))
        {
            return Err(why);
        }
        let mut shown = Vec::new();
        for (name, child) in (0..).map_while(|index| self.child(value, index)) {
            if levels == 0 || *room == 0 {
                shown.push("...".into());
                break;
            }
            *room -= 1;
            let text = self.text_within(&child, levels - 1, room).unwrap_or_else(|why| format!("<{why}>"));
            shown.push(if is_record { format!("{name} = {text}") } else { text });
        }
        Ok(format!("{{{}}}", shown.join(", ")))
    }
}
