//! Finds the lines of C, Rust or Python that has lost its line breaks. Only its arrays and `asm` statements are read,
//! so a comment or a directive is taken to go on until one of those starts or continues.

use super::edits::Repair;
use super::words::{end_of_unit, span_of, stands_apart, words};
use crate::input::slices::offset_in;

const INDENT: usize = 4;
const LINE_WIDTH: usize = 88;
/// The most words from the start of a declaration to its `=`.
const LONGEST_DECLARATION: usize = 8;
const DIRECTIVES: &str = "#if #ifdef #ifndef #elif #else #endif #define #undef #include #pragma";
const TYPE_WORDS: &str = "static const constexpr inline extern pub let unsigned int char short long uint8_t uint16_t \
    uint32_t uint64_t std::uint32_t std::uint8_t u8 u32 DWORD UINT BYTE";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

fn is_comment(word: &str) -> bool {
    word.starts_with("//") || word.starts_with('#')
}

/// Such as `0xbf810000,`, perhaps with the brackets that end its list.
fn is_element(word: &str) -> bool {
    let digits = word.trim_end_matches([',', '}', ']', ')', ';']);
    digits.len() > 3
        && digits.starts_with("0x")
        && digits[2..].bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
}

fn starts_asm(words: &[&str]) -> bool {
    let (name, _) = words[0].split_once('(').unwrap_or((words[0], ""));
    is_among("asm __asm __asm__", name) && words.iter().take(3).any(|word| word.contains("(\"") || word.ends_with('('))
}

/// Whether an array's declaration starts here: words of a type, a name, `=` and a bracket.
fn starts_array(words: &[&str]) -> bool {
    let head = &words[..words.len().min(LONGEST_DECLARATION)];
    let Some(equals) = head.iter().position(|&word| word == "=") else { return false };
    let opens = |word: &&str| ["{", "[", "&[", "(", "b'", "b\"", "bytes"].iter().any(|start| word.starts_with(start));
    let types = head.iter().take_while(|word| is_among(TYPE_WORDS, word)).count();
    let is_one_name = equals == types + 1 || (types > 0 && head.get(types).is_some_and(|name| name.ends_with(':')));
    is_one_name && words.get(equals + 1).is_some_and(opens)
}

/// `line` is a slice of `text`. `None` unless a comment hides code.
pub fn split(text: &str, line: &str) -> Option<Repair> {
    line.contains(['/', '#']).then_some(())?;
    let words = words(line, &["//", "/*"]);
    let (mut repair, mut at, mut has_recovered) = (Repair::default(), 0, false);
    // The last word of code, where its line starts, and whether that line has ended.
    let (mut last, mut line_start, mut has_ended) = ("", 0, true);
    while let Some(&word) = words.get(at) {
        let is_open = last.ends_with([',', '{', '[', '(', '"']);
        let is_full = offset_in(text, word) - line_start > LINE_WIDTH && last.ends_with(',');
        let starts_line =
            has_ended || is_full || word.starts_with(['#', '}']) || (last.ends_with('"') && word.starts_with('"'));
        if (starts_line || (word.starts_with("/*") && !is_open)) && (stands_apart(text, word) || !is_comment(word)) {
            repair.break_before(text, word, if is_open && !word.starts_with(['#', '}']) { INDENT } else { 0 });
            line_start = offset_in(text, word);
        }
        if is_comment(word) {
            let list = Some(last)
                .filter(|_| is_open || last.is_empty() || (is_element(last) && !last.ends_with(['}', ']', ';'])));
            at = end_of_comment(text, &words, at, list, &mut repair);
            has_recovered |= words.get(at).is_some_and(|next| !is_comment(next));
            has_ended = true;
        } else {
            at = end_of_unit(&words, at);
            last = if word.starts_with("/*") { last } else { words[at - 1] };
            has_ended = words[at - 1].ends_with([';', '{', '}'])
                && words.get(at).is_some_and(|it| !it.starts_with("//"))
                || (word.starts_with("/*") && starts_line);
        }
    }
    (has_recovered || !repair.doubts.is_empty()).then_some(repair)
}

/// Where the next comment or the code starts. `list` is the last word of code, if more elements or strings may follow.
fn end_of_comment(text: &str, words: &[&str], mark: usize, list: Option<&str>, repair: &mut Repair) -> usize {
    let is_directive = is_among(DIRECTIVES, words[mark]);
    for at in mark + 1..words.len() {
        let (rest, word, before) = (&words[at..], words[at], words[at - 1]);
        let is_mark = word.starts_with("//") || word.starts_with("/*") || word == "#" || is_among(DIRECTIVES, word);
        let opens_block = word == "__global__" || (word == "namespace" && rest.get(2) == Some(&"{"));
        if (is_mark && stands_apart(text, word)) || opens_block || starts_array(rest) {
            return at;
        }
        // The last operand of an instruction in a comment has a comma before it and none after it.
        let ends_list = |next: &&str| next.starts_with(['}', ']', ')', '/']);
        let is_as_wide = list.is_some_and(|last| last.len() == word.len() + 1 || !is_element(last));
        let is_listed = word.ends_with([',', ';', '}', ']'])
            || (rest.get(1).is_none_or(ends_list) && is_as_wide && !before.ends_with(','));
        let continues = list.is_some_and(|last| {
            (is_element(word) && is_listed && !before.ends_with(','))
                || (last.ends_with(['"', '(']) && (word.starts_with(['"', ':']) || word == ");"))
                || (!last.is_empty() && ["}", "};", "]", "];"].contains(&word))
        });
        if continues || starts_asm(rest) {
            // Code straight after the mark may as well have been commented out.
            if at == mark + 1 && !is_directive && words[mark].len() <= 2 && !word.starts_with(['}', ']']) {
                repair.doubt(span_of(text, &rest[..1]));
            }
            return at;
        }
        if list.is_some()
            && is_element(word)
            && is_listed
            && rest.get(1).is_some_and(|it| is_element(it) || it.starts_with("//"))
        {
            repair.doubt(span_of(text, &rest[..1]));
        }
    }
    words.len()
}
