//! The line numbers that `cat -n`, `grep -n`, editors and compilers' messages put before each line.

use super::slices::start_of;
use super::statement::is_assembly;
use crate::syntax::is_name_byte;

const SAMPLE: usize = 16 << 10;

/// A line's number, the mark after it, and the rest.
fn split(line: &str) -> Option<(u64, Option<char>, &str)> {
    let line = line.trim_start_matches(' ');
    let after = line.trim_start_matches(|it: char| it.is_ascii_digit());
    // Addresses in dumps have leading zeros.
    let number = line[..line.len() - after.len()]
        .parse()
        .ok()
        .filter(|_| !line.starts_with('0') || line.len() == after.len() + 1)?;
    let rest = after.trim_start_matches(' ');
    match rest.chars().next() {
        Some(mark @ ('|' | '│' | '\t' | ':')) => Some((number, Some(mark), &rest[mark.len_utf8()..])),
        _ => (after.len() > rest.len() || rest.trim_ascii().is_empty()).then_some((number, None, rest)),
    }
}

fn is_numbered(sample: &str) -> bool {
    let filled = || sample.lines().filter(|line| !line.trim_ascii().is_empty());
    let numbered: Vec<_> = filled().filter_map(split).collect();
    let steps = numbered.windows(2).filter(|pair| pair[0].0.checked_add(1) == Some(pair[1].0)).count();
    let is_marked = |marks: &[char]| numbered.iter().all(|line| line.1.is_some_and(|mark| marks.contains(&mark)));
    // `1:` may be a label that `1b` or `1f` refers to.
    let refers_to_number = |word: &str| word.strip_suffix(['b', 'f']).is_some_and(|it| it.parse::<u32>().is_ok());
    let has_labels = || sample.split(|it: char| !it.is_ascii() || !is_name_byte(it as u8)).any(refers_to_number);
    3 * numbered.len() > 2 * filled().count()
        && 2 * steps + 1 >= numbered.len()
        && ((steps > 0 && is_marked(&['|', '│', '\t'])) || numbered.iter().any(|line| is_assembly(line.2)))
        && !(numbered.iter().any(|line| line.1 == Some(':')) && has_labels())
}

/// With blanks in their place. `None` if the lines have none.
pub fn without_line_numbers(text: &str) -> Option<String> {
    is_numbered(start_of(text, SAMPLE)).then(|| {
        let mut out = String::with_capacity(text.len());
        for line in text.split_inclusive('\n') {
            let rest = split(line).map_or(line, |line| line.2);
            out.extend(std::iter::repeat_n(' ', line.len() - rest.len()).chain(rest.chars()));
        }
        out
    })
}
