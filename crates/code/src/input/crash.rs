//! The register values in a crash dump of the ROCm debug agent, or in a debugger's `info registers`.

use super::DumpedRegister;
use crate::isa::Registers;

/// The registers that assembly has no name for.
const SYSTEM: &str = "pc status trapsts mode state_priv excp_flag_priv excp_flag_user trap_ctrl hw_id ib_sts";
/// A dump starts near the top, so large sources are not searched to their end.
const SEARCHED: usize = 256 << 10;

/// Those of the first wave.
pub fn dumped_registers(text: &str) -> Vec<DumpedRegister> {
    let mut registers: Vec<DumpedRegister> = Vec::new();
    let mut in_vector = false;
    for (offset, line) in super::text::lines(text) {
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
                registers.last_mut().into_iter().for_each(|last| last.values.extend(words.next().and_then(number)));
                continue;
            }
            let Some(name) = register_name(word).filter(|name| registers.iter().all(|known| known.name != *name))
            else {
                break;
            };
            let value = words.peek().copied().and_then(number);
            in_vector = name.starts_with(['v', 'a']) && name != "vcc" && !name.starts_with("vcc_");
            let values = std::iter::from_fn(|| words.next_if(|word| number(word).is_some()).and_then(number));
            let values: Vec<_> = if in_vector { values.collect() } else { values.take(1).collect() };
            if value.is_some() || in_vector {
                registers.push(DumpedRegister { name, values });
            }
        }
    }
    registers.retain(|register| !register.values.is_empty());
    registers
}

fn register_name(word: &str) -> Option<String> {
    let name = word.trim_start_matches('$').to_ascii_lowercase();
    let is_register = name.len() < 20 && !name.contains('[') && name.parse::<Registers>().is_ok();
    (is_register || SYSTEM.split(' ').any(|known| known == name)).then_some(name)
}

/// Hex with its prefix, or of a register's full width without.
fn number(word: &str) -> Option<u64> {
    let digits = word.strip_prefix("0x").or(matches!(word.len(), 8 | 16).then_some(word))?;
    u64::from_str_radix(digits, 16).ok()
}
