//! Immediates that pack several named counts: those of `s_waitcnt`, `s_waitcnt_depctr` and `s_delay_alu`.

use super::arguments::{Reader, Result};
use super::digits::{push_decimal, push_hex};
use crate::isa::Family;

/// A count's name and the bits of the immediate that hold it.
pub type Counter = (&'static str, u32);

pub fn wait_counters(family: Family) -> [Counter; 3] {
    match family.generation() {
        7 | 8 => [("vmcnt", 0x000f), ("expcnt", 0x70), ("lgkmcnt", 0x0f00)],
        9 => [("vmcnt", 0xc00f), ("expcnt", 0x70), ("lgkmcnt", 0x0f00)],
        10 => [("vmcnt", 0xc00f), ("expcnt", 0x70), ("lgkmcnt", 0x3f00)],
        _ => [("vmcnt", 0xfc00), ("expcnt", 0x07), ("lgkmcnt", 0x03f0)],
    }
}

pub fn dependency_counters(family: Family) -> &'static [Counter] {
    const ALL: [Counter; 7] = [
        ("depctr_hold_cnt", 0x0080),
        ("depctr_sa_sdst", 0x0001),
        ("depctr_va_vdst", 0xf000),
        ("depctr_va_sdst", 0x0e00),
        ("depctr_va_ssrc", 0x0100),
        ("depctr_va_vcc", 0x0002),
        ("depctr_vm_vsrc", 0x001c),
    ];
    &ALL[usize::from(family < Family::Gfx103)..]
}

fn places(mask: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..).zip((0..16).filter(move |bit| mask >> bit & 1 == 1))
}

/// The count that an immediate holds in the bits of `mask`.
pub fn count_in(immediate: u32, mask: u32) -> u32 {
    places(mask).map(|(place, bit)| (immediate >> bit & 1) << place).sum()
}

fn spread(count: u32, mask: u32) -> u32 {
    places(mask).map(|(place, bit)| (count >> place & 1) << bit).sum()
}

/// A count at its maximum waits for nothing, and is left out unless all are.
pub fn print_counts(counters: &[Counter], immediate: u32, out: &mut String) {
    let all: u32 = counters.iter().map(|counter| counter.1).sum();
    if immediate & !all != 0 {
        return push_hex(out, immediate.into());
    }
    let shown = counters.iter().filter(|(_, mask)| immediate == all || immediate & mask != *mask);
    for (index, &(name, mask)) in shown.enumerate() {
        out.extend([if index > 0 { " " } else { "" }, name, "("]);
        push_decimal(out, count_in(immediate, mask).into());
        out.push(')');
    }
}

const DEPENDENCIES: [&str; 12] = [
    "NO_DEP",
    "VALU_DEP_1",
    "VALU_DEP_2",
    "VALU_DEP_3",
    "VALU_DEP_4",
    "TRANS32_DEP_1",
    "TRANS32_DEP_2",
    "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1",
    "SALU_CYCLE_1",
    "SALU_CYCLE_2",
    "SALU_CYCLE_3",
];
const SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
const DELAYS: [(&str, u32, &[&str]); 3] =
    [("instid0", 0x00f, &DEPENDENCIES), ("instskip", 0x070, &SKIPS), ("instid1", 0x780, &DEPENDENCIES)];

pub const DELAY_BITS: u32 = 0x7ff;

pub fn print_delay(immediate: u32, out: &mut String) {
    if immediate > DELAY_BITS
        || DELAYS.iter().any(|(_, mask, names)| count_in(immediate, *mask) as usize >= names.len())
    {
        return push_hex(out, immediate.into());
    }
    if immediate == 0 {
        out.push('0');
    }
    for (index, (name, mask, names)) in DELAYS.into_iter().filter(|delay| immediate & delay.1 != 0).enumerate() {
        out.extend([if index > 0 { " | " } else { "" }, name, "(", names[count_in(immediate, mask) as usize], ")"]);
    }
}

impl Reader<'_, '_> {
    /// `None` if the text names no counter.
    pub fn counts(&mut self, counters: &[Counter]) -> Result<Option<u32>> {
        let mut immediate: u32 = counters.iter().map(|counter| counter.1).sum();
        let start = self.cursor.position();
        while let (word, Some(b'(')) = (self.cursor.peek_word(), self.byte_after(self.cursor.peek_word().len()))
            && !word.is_empty()
        {
            let name = word.strip_suffix("_sat").unwrap_or(word);
            let Some(&(_, mask)) = counters.iter().find(|counter| counter.0.eq_ignore_ascii_case(name)) else {
                let names: Vec<_> = counters.iter().map(|counter| counter.0).collect();
                return Err(self
                    .cursor
                    .error(format!("there is no counter `{word}` here"))
                    .with_help(format!("write {}", names.join(", "))));
            };
            self.opens(word);
            let most = count_in(mask, mask);
            let count = if name == word {
                self.integer_in(0..=most)?
            } else {
                (self.integer()? as u64).min(most.into()) as u32
            };
            immediate = immediate & !mask | spread(count, mask);
            self.cursor.expect(b')')?;
            let _ = self.cursor.eat(b'&') || self.cursor.eat(b',');
        }
        Ok((self.cursor.position() > start).then_some(immediate))
    }

    pub fn delay(&mut self) -> Result<Option<u32>> {
        let mut immediate = None;
        while let Some((_, mask, names)) = DELAYS.into_iter().find(|delay| self.opens(delay.0)) {
            *immediate.get_or_insert(0) |= spread(self.choice(names)?, mask);
            self.cursor.expect(b')')?;
            self.cursor.eat(b'|');
        }
        Ok(immediate)
    }
}
