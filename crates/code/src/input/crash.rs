//! The register values in a crash dump of the ROCm debug agent, or in a debugger's `info registers`.

use std::cell::LazyCell;

use super::types::{DumpExtent, DumpedRegister};
use crate::isa::Registers;

/// The registers that assembly has no name for.
const SYSTEM: &str = "pc status trapsts mode state_priv excp_flag_priv excp_flag_user trap_ctrl hw_id ib_sts";
/// A dump starts near the top, so large sources are not searched to their end.
const SEARCHED: usize = 256 << 10;

/// What drivers, debuggers and the manuals put before a register's name.
const PREFIXES: [&str; 5] = ["ixsq_wave_", "sq_wave_", "hw_reg_wave_", "hw_reg_", "$"];

/// Those of the first wave, in text that is known to be registers.
pub fn dumped_registers(text: &str) -> Vec<DumpedRegister> {
    read(text, true)
}

/// In any text, where `a0 12` may as well be two bytes and `s0 = 1` a statement.
pub(super) fn find_registers(text: &str) -> Vec<DumpedRegister> {
    read(text, false)
}

pub(super) fn extent(text: &str) -> DumpExtent {
    let lines = || text.lines().map(str::trim_start);
    let is_heading = |line: &&str| line.strip_prefix("wave_").is_some_and(|it| it.starts_with(char::is_numeric));
    DumpExtent {
        waves: lines().filter(is_heading).count(),
        stop_line: lines().zip(1..).find(|(line, _)| line.starts_with("=>")).map(|(_, number)| number),
    }
}

fn read(text: &str, is_known: bool) -> Vec<DumpedRegister> {
    // `16777216` is hex only among other numbers like it that cannot be decimal.
    let has_bare_hex = LazyCell::new(|| {
        let is_hex = |word: &str| is_full_width(word) && (word.starts_with('0') || word.parse::<u64>().is_err());
        super::slices::start_of(text, SEARCHED).split(|it: char| !it.is_ascii_alphanumeric()).any(is_hex)
    });
    let value = |word: &str, takes_decimals: bool| match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None if is_full_width(word) && *has_bare_hex => u64::from_str_radix(word, 16).ok(),
        None => word.parse().ok().filter(|_| takes_decimals),
    };
    let mut registers: Vec<DumpedRegister> = Vec::new();
    let mut in_vector = false;
    for (offset, line) in super::slices::lines(text) {
        if offset > SEARCHED && registers.len() < 2 {
            break;
        }
        let mut words = line.split([' ', '\t', ':', '=', ',', '{', '}']).filter(|word| !word.is_empty()).peekable();
        if words.next_if(|word| word.starts_with("wave_")).is_some() && !registers.is_empty() {
            break;
        }
        while let Some(word) = words.next() {
            if word.starts_with('[') && in_vector {
                // `[ 7]` may be padded.
                words.next_if(|_| !word.ends_with(']'));
                registers
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.values.extend(words.next().and_then(|it| value(it, true))));
                continue;
            }
            let Some(name) = register_name(word).filter(|name| registers.iter().all(|known| known.name != *name))
            else {
                break;
            };
            let number = |word: &str| value(word, is_known || name.len() > 4);
            let first = words.peek().copied().and_then(number);
            in_vector = name.starts_with(['v', 'a']) && name != "vcc" && !name.starts_with("vcc_");
            let values = std::iter::from_fn(|| words.next_if(|word| number(word).is_some()).and_then(number));
            let values: Vec<_> = if in_vector { values.collect() } else { values.take(1).collect() };
            if first.is_some() || in_vector {
                registers.push(DumpedRegister { name, values });
            }
        }
    }
    registers.retain(|register| !register.values.is_empty());
    registers
}

fn register_name(word: &str) -> Option<String> {
    let word = word.to_ascii_lowercase();
    let name = PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(&word).to_owned();
    let is_register = name.len() < 20 && !name.contains('[') && name.parse::<Registers>().is_ok();
    (is_register || SYSTEM.split(' ').any(|known| known == name)).then_some(name)
}

fn is_full_width(word: &str) -> bool {
    matches!(word.len(), 8 | 16) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}
