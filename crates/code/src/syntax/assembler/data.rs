//! The directives that put data and padding into sections.

use super::expression::{explain, integer, name, real, unescape};
use super::fixup::{Slot, fits};
use super::sections::UNLOADED;
use super::state::{Assembler, Flow, Outcome, expect_end};
use super::symbols::{Anchor, Term};
use crate::object::SectionKind;
use crate::object::link::pad_code;
use crate::syntax::{Cursor, Diagnostic};

const MAX_OUTPUT: u64 = 256 << 20;

fn float_bits(cursor: &mut Cursor<'_>, size: u8) -> Result<u64, Diagnostic> {
    let start = *cursor;
    let value = real(cursor).ok_or_else(|| cursor.error("expected a decimal number"))?;
    let mut bits = value.to_bits();
    if size == 4 {
        // The digits are read again, since going through a double would round twice.
        let digits = start.rest()[..cursor.position() - start.position()].trim_start_matches(['+', '-']).trim();
        bits = digits.parse::<f32>().map_or(value as f32, |it| it.copysign(value as f32)).to_bits().into();
    }
    if value.is_nan() {
        bits |= u64::MAX >> (65 - 8 * size); // LLVM's NaN has every bit of the payload.
    }
    Ok(bits)
}

impl Assembler {
    /// Gets the current section ready for `size` more bytes.
    pub(super) fn make_room(&mut self, size: u64) -> Result<(), String> {
        self.sections.total = self.sections.total.saturating_add(size);
        if self.sections.total > MAX_OUTPUT {
            self.flow = Flow::Stop;
            return Err(format!("the program grows past the limit of {} MB", MAX_OUTPUT >> 20));
        }
        let part = self.sections.current();
        if part.zeros > 0 {
            part.bytes.resize(part.size() as usize, 0);
            part.zeros = 0;
        }
        Ok(())
    }

    pub(super) fn emit(&mut self, bytes: &[u8], count: u64, cursor: &Cursor<'_>) -> Outcome {
        let size = count.saturating_mul(bytes.len() as u64);
        self.make_room(size).map_err(|message| Diagnostic::error(cursor.span_from(0), message))?;
        let part = self.sections.current();
        if part.name.starts_with(".bss") && part.bytes.is_empty() && bytes.iter().all(|&byte| byte == 0) {
            part.zeros = size;
        } else {
            part.bytes.extend(bytes.iter().cycle().take(size as usize));
        }
        Ok(())
    }

    pub(super) fn section(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let rest = cursor.rest();
        let name = if cursor.peek() == Some(b'"') {
            name(cursor)?
        } else {
            rest.split([',', ' ', '\t', '\r']).next().unwrap_or(rest)
        };
        if name.is_empty() {
            return Err(cursor.error("expected a section's name"));
        }
        let attributes = rest.split_once(',').map_or("", |(_, attributes)| attributes);
        if integer(Cursor::new(attributes).peek_word()).is_some_and(|subsection| subsection != 0) {
            return Err(cursor.error("subsections are not supported").with_help("use a section of another name"));
        }
        let mut flags =
            attributes.trim_start().strip_prefix('"').and_then(|it| it.split('"').next()).unwrap_or("").to_owned();
        for (word, letter) in [("#alloc", 'a'), ("#write", 'w'), ("#execinstr", 'x')] {
            flags.extend(attributes.contains(word).then_some(letter));
        }
        self.sections.switch(name, &flags);
        cursor.skip_rest();
        Ok(())
    }

    /// Handles `directive` if it is one that writes into the current section.
    pub(super) fn data(&mut self, directive: &str, cursor: &mut Cursor<'_>) -> Option<Outcome> {
        type Writer = fn(&mut Assembler, &mut Cursor<'_>, u8) -> Outcome;
        let (writer, size, is_list): (Writer, u8, bool) = match directive {
            ".byte" | ".dc.b" => (Self::integer, 1, true),
            ".short" | ".2byte" | ".hword" | ".value" | ".dc" | ".dc.w" => (Self::integer, 2, true),
            ".long" | ".int" | ".4byte" | ".dc.l" => (Self::integer, 4, true),
            ".quad" | ".8byte" | ".dc.a" => (Self::integer, 8, true),
            ".octa" => (Self::long_integer, 16, true),
            ".float" | ".single" | ".dc.s" => (Self::float, 4, true),
            ".double" | ".dc.d" => (Self::float, 8, true),
            ".ascii" => (Self::text, 0, true),
            ".asciz" | ".string" => (Self::text, 1, true),
            ".uleb128" => (Self::variable_length, 0, true),
            ".sleb128" => (Self::variable_length, 1, true),
            ".zero" | ".space" | ".skip" | ".dcb.b" | ".ds.b" => (Self::block, 1, false),
            ".incbin" => (Self::include_bytes, 1, false),
            ".fill" => (Self::fill, 1, false),
            ".dcb" | ".dcb.w" | ".ds" | ".ds.w" => (Self::block, 2, false),
            ".dcb.l" | ".ds.l" | ".ds.s" => (Self::block, 4, false),
            ".ds.d" => (Self::block, 8, false),
            ".ds.p" | ".ds.x" => (Self::block, 12, false),
            ".dcb.s" => (Self::float_block, 4, false),
            ".dcb.d" => (Self::float_block, 8, false),
            _ => return None,
        };
        if self.sections.current == UNLOADED {
            cursor.skip_rest();
            return Some(Ok(()));
        }
        let start = self.sections.here();
        let mut outcome = if is_list && cursor.at_end() { Ok(()) } else { writer(self, cursor, size) };
        while is_list && outcome.is_ok() && cursor.eat(b',') && !cursor.at_end() {
            outcome = writer(self, cursor, size);
        }
        if self.sections.is_debug(start.part) && self.flow != Flow::Stop {
            if let Err(problem) = outcome.and_then(|()| expect_end(cursor)) {
                self.spoil_debug_sections(Diagnostic { span: self.origin.locate(problem.span), ..problem });
            }
            cursor.skip_rest();
            return Some(Ok(()));
        }
        if outcome.is_ok() {
            self.note_emitted(start);
        }
        Some(outcome)
    }

    fn integer(&mut self, cursor: &mut Cursor<'_>, size: u8) -> Outcome {
        let start = cursor.position();
        let term = self.expressions().term(cursor)?;
        let span = cursor.span_from(start);
        let number = match term {
            Term::Known(number) if fits(number, size) => number,
            Term::Known(number) => return Err(Diagnostic::error(span, format!("{number} does not fit {size} bytes"))),
            Term::Node(_) => {
                self.defer(self.sections.here(), Slot::Data(size), term, span);
                0
            }
        };
        self.emit(&number.to_le_bytes()[..size.into()], 1, cursor)
    }

    fn long_integer(&mut self, cursor: &mut Cursor<'_>, _: u8) -> Outcome {
        let number = integer(cursor.peek_word()).ok_or_else(|| cursor.error("expected a number of up to 128 bits"))?;
        cursor.word();
        self.emit(&number.to_le_bytes(), 1, cursor)
    }

    fn float(&mut self, cursor: &mut Cursor<'_>, size: u8) -> Outcome {
        self.emit(&float_bits(cursor, size)?.to_le_bytes()[..size.into()], 1, cursor)
    }

    fn float_block(&mut self, cursor: &mut Cursor<'_>, size: u8) -> Outcome {
        let count = self.count(cursor)?;
        cursor.expect(b',')?;
        self.emit(&float_bits(cursor, size)?.to_le_bytes()[..size.into()], count, cursor)
    }

    fn text(&mut self, cursor: &mut Cursor<'_>, terminators: u8) -> Outcome {
        let mut bytes = unescape(cursor)?;
        while terminators == 0 && cursor.peek() == Some(b'"') {
            bytes.extend(unescape(cursor)?);
        }
        bytes.resize(bytes.len() + usize::from(terminators), 0);
        self.emit(&bytes, 1, cursor)
    }

    fn variable_length(&mut self, cursor: &mut Cursor<'_>, signed: u8) -> Outcome {
        const PADDED_SIZE: u8 = 5;
        let start = cursor.position();
        let (term, span) = (self.expressions().term(cursor)?, cursor.span_from(start));
        let number = match self.symbols.number(term) {
            Ok(number) => number,
            Err(_) if self.sections.is_debug(self.sections.current) => {
                self.defer(self.sections.here(), Slot::Leb128(PADDED_SIZE), term, span);
                return self.emit(&[0], PADDED_SIZE.into(), cursor);
            }
            Err(why) => return Err(explain(&self.symbols, &why, span, true)),
        };
        let mut rest = if signed == 1 { i128::from(number) } else { (number as u64).into() };
        let last = if signed == 1 { -64..64 } else { 0..128 };
        while !last.contains(&rest) {
            self.emit(&[rest as u8 | 0x80], 1, cursor)?;
            rest >>= 7;
        }
        self.emit(&[rest as u8 & 0x7f], 1, cursor)
    }

    pub(super) fn count(&mut self, cursor: &mut Cursor<'_>) -> Result<u64, Diagnostic> {
        let start = cursor.position();
        let count = self.expressions().number(cursor)?;
        count.try_into().map_err(|_| Diagnostic::error(cursor.span_from(start), "this cannot be negative"))
    }

    /// The number after a comma, if there is one.
    pub(super) fn optional(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<i64>, Diagnostic> {
        let given = cursor.eat(b',') && !matches!(cursor.peek(), None | Some(b','));
        given.then(|| self.expressions().number(cursor)).transpose()
    }

    fn block(&mut self, cursor: &mut Cursor<'_>, size: u8) -> Outcome {
        let count = self.count(cursor)?;
        let value = i128::from(self.optional(cursor)?.unwrap_or(0));
        self.emit(&value.to_le_bytes()[..size.into()], count, cursor)
    }

    fn fill(&mut self, cursor: &mut Cursor<'_>, _: u8) -> Outcome {
        let count = self.count(cursor)?;
        let size = self.optional(cursor)?.unwrap_or(1).clamp(0, 8) as usize;
        // The pattern has 32 bits, whatever the size.
        let value = u64::from(self.optional(cursor)?.unwrap_or(0) as u32);
        self.emit(&value.to_le_bytes()[..size], count, cursor)
    }

    /// `.p2align`, `.balign` and their `w` and `l` forms, which fill with 2 and 4 bytes.
    pub(super) fn align(&mut self, directive: &str, cursor: &mut Cursor<'_>) -> Outcome {
        let start = *cursor;
        let given = self.count(cursor)?;
        let alignment = if directive.starts_with(".p2") { 1 << given.min(63) } else { given.max(1) };
        if !alignment.is_power_of_two() || alignment > MAX_OUTPUT {
            return Err(start.error("an alignment is a power of two, of at most 2 to the 28th"));
        }
        let (fill, most) = (self.optional(cursor)?, self.optional(cursor)?);
        let width = [("w", 2), ("l", 4)].iter().find(|it| directive.ends_with(it.0)).map_or(1, |it| it.1);
        let gap = self.raise_alignment(alignment);
        if self.sections.current == UNLOADED || most.is_some_and(|most| most > 0 && gap > most as u64) {
            return Ok(());
        }
        if fill.is_none() && self.sections.current().kind == SectionKind::Code {
            self.make_room(gap).map_err(|message| start.error(message))?;
            pad_code(&mut self.sections.current().bytes, gap as usize);
            return Ok(());
        }
        self.emit(&[0], gap % width, cursor)?;
        self.emit(&fill.unwrap_or(0).to_le_bytes()[..width as usize], gap / width, cursor)
    }

    /// Returns how many bytes are missing to the next multiple of `alignment`.
    pub(super) fn raise_alignment(&mut self, alignment: u64) -> u64 {
        let part = self.sections.current();
        part.alignment = part.alignment.max(alignment);
        part.size().next_multiple_of(alignment) - part.size()
    }

    /// `.org`, or an assignment to `.`.
    pub(super) fn move_to(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (start, here) = (*cursor, self.sections.here());
        let term = self.expressions().term(cursor)?;
        let offset = self.symbols.resolve(term).ok().and_then(|value| match value.anchor {
            Anchor::Label(place) if place.part == here.part => place.offset.checked_add_signed(value.number),
            _ => value.number.try_into().ok().filter(|_| value.is_number()),
        });
        let gap = offset.and_then(|offset| offset.checked_sub(here.offset));
        let gap = gap.ok_or_else(|| start.error("expected a known place further on in this section"))?;
        let value = self.optional(cursor)?.unwrap_or(0);
        self.emit(&[value as u8], gap, cursor)
    }
}
