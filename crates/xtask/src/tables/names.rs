//! The names that LLVM has for hardware registers, messages and buffer formats.

use std::collections::BTreeSet;

use super::llvm::Oracle;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub kind: &'static str,
    pub value: u32,
    pub text: String,
    /// Accepted, but not printed.
    pub input_only: bool,
}

/// Lines that LLVM prints with a name where `{}` has a number, and the count of such numbers.
const CARRIERS: [(&str, &str, u32); 3] = [
    ("hwreg", "s_getreg_b32 s0, hwreg({})", 64),
    ("sendmsg", "s_sendmsg {}", 1024),
    ("format", "tbuffer_load_format_x v0, off, s[0:3], s0 format:{}", 128),
];

/// The name in a printed line, with the other arguments of `sendmsg` after commas.
fn name_in(text: &str) -> Option<String> {
    let name = &text[text.find(|letter: char| letter.is_ascii_uppercase())?..];
    let name = name.trim_end_matches([')', ']']).replace(' ', "");
    (!name.contains(",BUF_")).then_some(name)
}

/// `registers` are all names that a hardware register may have. Those that LLVM never prints are older ones.
pub fn study(oracles: &[Oracle<'_>], registers: &BTreeSet<String>) -> Vec<Vec<Name>> {
    let printed = |oracle: &Oracle<'_>| -> Vec<Name> {
        let values = CARRIERS.iter().flat_map(|&(kind, line, count)| (0..count).map(move |value| (kind, line, value)));
        values
            .filter_map(|(kind, line, value)| {
                let assembled = oracle.assemble(&line.replace("{}", &value.to_string())).ok()?;
                let keeps_bits = oracle.assemble(&assembled.text).ok()?.bits == assembled.bits;
                Some(Name { kind, value, text: name_in(&assembled.text).filter(|_| keeps_bits)?, input_only: false })
            })
            .collect()
    };
    let mut names: Vec<Vec<Name>> = oracles.iter().map(printed).collect();

    for (oracle, names) in oracles.iter().zip(&mut names) {
        for text in registers {
            if let Ok(assembled) = oracle.assemble(&CARRIERS[0].1.replace("{}", text))
                && !names.iter().any(|name| name.text == *text)
            {
                names.push(Name {
                    kind: "hwreg",
                    value: assembled.bits as u32 & 63,
                    text: text.clone(),
                    input_only: true,
                });
            }
        }
    }
    names
}
