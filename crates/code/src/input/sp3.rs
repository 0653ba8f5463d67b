//! AMD's own assembler, sp3. Its source is refused by name, and the listings of drivers start with its header.

use super::slices::start_of;
use crate::isa::{Target, WaveSize};
use crate::syntax::{Cursor, Statements};

pub const REFUSAL: &str = "this is source for sp3, AMD's own assembler, whose language differs from LLVM's: give the hex \
    that `sp3 -hex` writes, or rewrite it with `.set` for `var` and `.macro` for `function`";
const HEADER: usize = 64 << 10;
/// What `asic(...)` may name, and the processors of that generation which differ in their instructions.
const GENERATIONS: [(&str, &str); 11] = [
    ("CI", "gfx700"),
    ("GFX7", "gfx700"),
    ("VI", "gfx803"),
    ("GFX8", "gfx803"),
    ("GFX9", "gfx900 gfx906 gfx908 gfx90a gfx942 gfx950"),
    ("GFX10", "gfx1010 gfx1012 gfx1030"),
    ("GFX10_1", "gfx1010 gfx1012"),
    ("GFX10_3", "gfx1030"),
    ("GFX11", "gfx1100 gfx1150"),
    ("GFX11_5", "gfx1150"),
    ("GFX12", "gfx1200 gfx1250"),
];

/// Whether it starts a shader, or declares variables among instructions, as sp3 does.
pub fn is_source(text: &str) -> bool {
    let opening = start_of(text, HEADER);
    let has = |keyword: &str, follows: Option<u8>| {
        let is_declaration = |text: &str| {
            let mut cursor = Cursor::new(text);
            cursor.word() == keyword && !cursor.word().is_empty() && cursor.peek() == follows
        };
        opening.contains(keyword) && Statements::new(opening).any(|statement| is_declaration(&statement.text))
    };
    let has_instructions = || Statements::new(opening).any(|statement| super::statement::is_assembly(&statement.text));
    (has("shader", None) || has("var", Some(b'='))) && !opening.contains(".macro") && has_instructions()
}

/// What stands in the brackets of the header's `name(...)`.
fn setting<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let value = |word: &'a str| word.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')');
    start_of(text, HEADER).split_ascii_whitespace().find_map(value)
}

/// The processors that `asic(GFX11)` may mean, the likeliest first.
pub fn stated_targets(text: &str) -> Vec<Target> {
    let name = setting(text, "asic").unwrap_or_default().replace('.', "_");
    let names = GENERATIONS.iter().find(|it| it.0.eq_ignore_ascii_case(&name)).map_or(&*name, |it| it.1);
    names.split(' ').flat_map(str::parse).collect()
}

pub fn stated_wave(text: &str) -> Option<WaveSize> {
    setting(text, "wave_size")?.parse::<usize>().ok()?.try_into().ok()
}
