//! Immediate operands that have names: hardware registers, messages, attributes, export targets and the like.

use std::fmt::Write;

use super::arguments::{Reader, Result, parse_digits};
use super::counters::{dependency_counters, print_counts, print_delay, wait_counters};
use super::digits::{push_decimal, push_hex, push_signed_hex};
use crate::isa::{Immediate, Instruction, Isa, OperandSpec};

const INDEXED_OPERANDS: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];
const PARAMETERS: [&str; 3] = ["p10", "p20", "p0"];
const CHANNELS: [u8; 4] = *b"xyzw";
const VERSIONS: [(&str, u32); 4] =
    [("UC_VERSION_GFX7", 0), ("UC_VERSION_GFX10", 4), ("UC_VERSION_GFX11", 6), ("UC_VERSION_GFX12", 9)];
const VERSION_FLAGS: [(&str, u32); 3] =
    [("UC_VERSION_W64_BIT", 0x2000), ("UC_VERSION_W32_BIT", 0x4000), ("UC_VERSION_MDP_BIT", 0x8000)];

/// Export targets, as (name, first code, count). Those with a count of 0 have no number.
const TARGETS: [(&str, u32, u32); 7] = [
    ("mrtz", 8, 0),
    ("null", 9, 0),
    ("prim", 20, 0),
    ("mrt", 0, 8),
    ("pos", 12, 5),
    ("dual_src_blend", 21, 2),
    ("param", 32, 32),
];

/// LLVM defines these as symbols, for `s_version`.
pub fn version_names() -> impl Iterator<Item = (&'static str, u32)> {
    VERSIONS.into_iter().chain(VERSION_FLAGS)
}

pub fn print(instruction: &Instruction, spec: &OperandSpec, style: Immediate, value: u32, out: &mut String) {
    let isa = instruction.isa();
    match style {
        Immediate::Number if value <= 64 => push_decimal(out, value.into()),
        Immediate::Hex | Immediate::Number => push_hex(out, value.into()),
        Immediate::Decimal | Immediate::Branch => push_decimal(out, value.into()),
        Immediate::Offset { .. } if spec.bits.is_empty() && value <= 0xff => {
            let _ = write!(out, "lit({value:#x})");
        }
        Immediate::Offset { signed: false } => push_hex(out, value.into()),
        Immediate::Offset { signed: true } => push_signed_hex(out, instruction.offset()),
        Immediate::Hwreg => print_hwreg(isa, value, out),
        Immediate::Sendmsg => print_message(isa, value, out),
        Immediate::Waitcnt => print_counts(&wait_counters(isa.family()), value, out),
        Immediate::Depctr => print_counts(dependency_counters(isa.family()), value, out),
        Immediate::Delay => print_delay(value, out),
        Immediate::Version => print_version(value, out),
        Immediate::GprIdx if value > 15 => push_hex(out, value.into()),
        Immediate::GprIdx => {
            let set: Vec<_> = (0..4).filter(|bit| value >> bit & 1 == 1).map(|bit| INDEXED_OPERANDS[bit]).collect();
            out.extend(["gpr_idx(", &set.join(","), ")"]);
        }
        Immediate::Attr => {
            let _ = write!(out, "attr{}.{}", value >> 2, char::from(CHANNELS[value as usize & 3]));
        }
        Immediate::Param => out.push_str(PARAMETERS.get(value as usize).unwrap_or(&"invalid_parameter")),
        Immediate::Target => {
            match TARGETS.iter().find(|&&(_, first, count)| (first..first + count.max(1)).contains(&value)) {
                Some((name, _, 0)) => out.push_str(name),
                Some((name, first, _)) => out.extend([name, (value - first).to_string().as_str()]),
                None => out.push_str("invalid_target"),
            }
        }
    }
}

fn print_hwreg(isa: Isa, value: u32, out: &mut String) {
    let (id, low, width) = (value & 63, value >> 6 & 31, (value >> 11) + 1);
    out.push_str("hwreg(");
    match isa.name_of("hwreg", id) {
        Some(name) => out.push_str(name),
        None => push_decimal(out, id.into()),
    }
    if (low, width) != (0, 32) {
        let _ = write!(out, ", {low}, {width}");
    }
    out.push(')');
}

fn print_message(isa: Isa, value: u32, out: &mut String) {
    let _ = match isa.name_of("sendmsg", value) {
        Some(name) => write!(out, "sendmsg({})", name.replace(',', ", ")),
        None if !isa.features().message_operations && value <= 0xff => write!(out, "sendmsg({value}, 0, 0)"),
        None if isa.features().message_operations && value & !0x37f == 0 => {
            write!(out, "sendmsg({}, {}, {})", value & 15, value >> 4 & 7, value >> 8)
        }
        None => write!(out, "{value}"),
    };
}

fn print_version(value: u32, out: &mut String) {
    if value & 0x1f00 != 0 {
        return push_hex(out, value.into());
    }
    let flags = VERSION_FLAGS.iter().filter(|flag| value & flag.1 != 0);
    out.extend(flags.clone().skip(1).map(|_| '('));
    match VERSIONS.iter().find(|version| version.1 == value & 0xff) {
        Some((name, _)) => out.push_str(name),
        None => push_decimal(out, (value & 0xff).into()),
    }
    for (index, (name, _)) in flags.enumerate() {
        out.extend([if index > 0 { ")|" } else { "|" }, name]);
    }
}

impl Reader<'_, '_> {
    /// `None` if the text is not in this style, and so should be a number.
    pub fn named_immediate(&mut self, style: Immediate) -> Result<Option<u32>> {
        let family = self.isa.family();
        match style {
            Immediate::Hwreg if self.opens("hwreg") => self.hwreg().map(Some),
            Immediate::Hwreg if self.cursor.eat(b'{') => self.hwreg_by_fields().map(Some),
            Immediate::Sendmsg if self.opens("sendmsg") => self.message().map(Some),
            Immediate::GprIdx if self.opens("gpr_idx") => self.indexed_operands().map(Some),
            Immediate::Waitcnt => self.counts(&wait_counters(family)),
            Immediate::Depctr => self.counts(dependency_counters(family)),
            Immediate::Delay => self.delay(),
            Immediate::Version => Ok(self.version()),
            Immediate::Param => self.choice(&PARAMETERS).map(Some),
            Immediate::Attr => self.word_as(attribute, "expected an attribute such as attr0.x"),
            Immediate::Target => self.word_as(export_target, "expected an export target such as mrt0, pos0 or param0"),
            _ => Ok(None),
        }
    }

    fn word_as(&mut self, read: fn(&str) -> Option<u32>, problem: &str) -> Result<Option<u32>> {
        let value = read(&self.keyword()).ok_or_else(|| self.cursor.error(problem))?;
        self.cursor.word();
        Ok(Some(value))
    }

    /// A name from the target's tables, or a number.
    fn table_entry<'n>(
        &mut self,
        names: impl Iterator<Item = (&'n str, u32)> + Clone,
        prefix: &str,
        most: u32,
    ) -> Result<u32> {
        if let Some(value) = self.name_among(names.clone()) {
            return Ok(value);
        }
        let word = self.cursor.peek_word();
        let unknown = self.cursor.error(format!("{} has no `{word}`", self.isa.target().name()));
        self.integer_in(0..=most).map_err(|error| {
            let mut known: Vec<_> = names.map(|name| name.0).collect();
            known.sort_unstable();
            known.dedup();
            if word.contains(prefix) { unknown.with_help(format!("it has {}", known.join(", "))) } else { error }
        })
    }

    fn hwreg(&mut self) -> Result<u32> {
        let id = self.table_entry(self.isa.names("hwreg"), "HW_REG_", 63)?;
        let (mut low, mut width) = (0, 32);
        if self.cursor.eat(b',') {
            low = self.integer_in(0..=31)?;
            self.cursor.expect(b',')?;
            width = self.integer_in(1..=32)?;
        }
        self.cursor.expect(b')')?;
        Ok(id | low << 6 | (width - 1) << 11)
    }

    /// After the brace of `{id: 1, offset: 2, size: 3}`. The fields come in any order, and each has a default.
    fn hwreg_by_fields(&mut self) -> Result<u32> {
        let (mut id, mut low, mut width) = (0, 0, 32);
        while !self.cursor.eat(b'}') {
            let unknown = self.cursor.error("expected `id`, `offset`, `size` or `}`");
            match self.name_among([("id", 0), ("offset", 1), ("size", 2)]).filter(|_| self.cursor.eat(b':')) {
                Some(0) => id = self.table_entry(self.isa.names("hwreg"), "HW_REG_", 63)?,
                Some(1) => low = self.integer_in(0..=31)?,
                Some(_) => width = self.integer_in(1..=32)?,
                None => return Err(unknown),
            }
            self.cursor.eat(b',');
        }
        Ok(id | low << 6 | (width - 1) << 11)
    }

    fn message(&mut self) -> Result<u32> {
        const NO_OPERATIONS: &str = "from gfx11 on a message has no operation: those bits are part of its id";
        let (start, isa) = (self.cursor.position(), self.isa);
        let (is_named, has_operations) =
            (self.cursor.peek_word().starts_with("MSG_"), isa.features().message_operations);
        let id_mask = if has_operations { 15 } else { 255 };
        // The tables spell each valid message in full, as `MSG_GS,GS_OP_CUT,0`.
        let part = move |place| {
            isa.names("sendmsg").filter_map(move |(name, value)| Some((name.split(',').nth(place)?, value)))
        };
        let mut value = self.table_entry(part(0).map(|(name, value)| (name, value & id_mask)), "MSG_", id_mask)?;
        if self.cursor.eat(b',') {
            let id = value;
            // A message that is given by its number is not checked, and takes any operation.
            let fitting = part(1).filter(move |entry| entry.1 & id_mask == id || !is_named);
            let operations = fitting.map(|(name, value)| (name, value >> 4 & 7));
            let operation = self.table_entry(operations, "_OP_", if has_operations { 7 } else { 0 });
            value |=
                operation.map_err(|error| if has_operations { error } else { error.with_help(NO_OPERATIONS) })? << 4;
            if self.cursor.eat(b',') {
                value |= self.integer_in(0..=if has_operations { 3 } else { 0 })? << 8;
            }
        }
        if is_named && isa.name_of("sendmsg", value).is_none() {
            return Err(self.error_from(start, "this message does not go with this operation and stream"));
        }
        self.cursor.expect(b')')?;
        Ok(value)
    }

    fn indexed_operands(&mut self) -> Result<u32> {
        let mut value = 0;
        while !self.cursor.eat(b')') {
            value |= 1 << self.choice(&INDEXED_OPERANDS)?;
            self.cursor.eat(b',');
        }
        Ok(value)
    }

    /// Names and decimal numbers joined by `|`, as they are printed. Anything else is left to be an expression.
    fn version(&mut self) -> Option<u32> {
        let words = self.cursor.rest().split(['|', '(', ')']).map(str::trim).filter(|word| !word.is_empty());
        let named = |word: &str| version_names().find(|name| name.0.eq_ignore_ascii_case(word)).map(|name| name.1);
        let parts =
            words.map(|word| named(word).or_else(|| small_number(word, 256).filter(|it| it.to_string() == word)));
        let value = parts.reduce(|all, part| Some(all? | part?))??;
        self.cursor.skip_rest();
        Some(value)
    }
}

fn small_number(digits: &str, below: u32) -> Option<u32> {
    parse_digits(digits.as_bytes(), 10)
        .filter(|&number| !digits.is_empty() && number < below.into())
        .map(|number| number as u32)
}

fn attribute(word: &str) -> Option<u32> {
    let (number, channel) = word.strip_prefix("attr")?.split_once('.')?;
    Some(small_number(number, 64)? << 2 | CHANNELS.iter().position(|letter| [*letter] == channel.as_bytes())? as u32)
}

fn export_target(word: &str) -> Option<u32> {
    TARGETS.iter().find_map(|&(name, first, count)| match word.strip_prefix(name)? {
        "" if count == 0 => Some(first),
        digits => Some(first + small_number(digits, count)?),
    })
}
