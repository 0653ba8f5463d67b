//! Gives the YAML of `.amdgpu_metadata` its lines back. Its indents follow from the keys.

use super::edits::Repair;
use super::words::end_of_unit;
use crate::input::slices::offset_in;

const ARGUMENT_KEYS: [&str; 13] = [
    ".name:",
    ".type_name:",
    ".size:",
    ".offset:",
    ".value_kind:",
    ".value_type:",
    ".pointee_align:",
    ".address_space:",
    ".access:",
    ".actual_access:",
    ".is_const:",
    ".is_restrict:",
    ".is_volatile:",
];
/// The indents of a kernel's keys and of an argument's.
const KERNEL: usize = 4;
const ARGUMENT: usize = 8;

fn is_key(word: &&str) -> bool {
    word.ends_with(':') && word.starts_with(|first: char| first == '.' || first.is_ascii_lowercase())
}

/// `words` are slices of `text`.
pub fn split(text: &str, words: &[&str], repair: &mut Repair) {
    // The indent and the name of the last key, and those of the argument in hand.
    let (mut indent, mut last, mut seen) = (0, "", Vec::new());
    let (mut at, mut brackets) = (0, 0);
    while let Some(&word) = words.get(at) {
        let key_at = at + usize::from(word == "-");
        let key = words.get(key_at).copied().filter(is_key);
        match (word, key) {
            _ if brackets > 0 => {}
            ("---" | "...", _) => repair.break_before(text, word, 0),
            ("-", None) => repair.break_before(text, word, indent + 2),
            (_, None) => {}
            (_, Some(key)) => {
                if word == "-" {
                    seen.clear();
                }
                // Both have a `.name`, so the key after it decides which a dash starts.
                let telling = words[key_at..].iter().take(16).copied().filter(is_key).find(|&it| it != ".name:");
                let telling = if word == "-" { telling.unwrap_or(key) } else { key };
                let is_of_argument = (last == ".args:" || indent == ARGUMENT)
                    && (ARGUMENT_KEYS.contains(&telling) || telling == ".is_pipe:")
                    && !seen.contains(&key)
                    && (word == "-" || !seen.is_empty());
                indent = if is_of_argument { ARGUMENT } else { KERNEL * usize::from(key.starts_with('.')) };
                seen.extend(is_of_argument.then_some(key));
                repair.break_before(text, word, indent.saturating_sub(2 * (key_at - at)));
                if word == "-" {
                    repair.edits.push((offset_in(text, word) + 1..offset_in(text, key), " ".into()));
                }
                (at, last) = (key_at, key);
            }
        }
        brackets += word.matches(['[', '{']).count() as isize - word.matches([']', '}']).count() as isize;
        at = end_of_unit(words, at);
    }
}
