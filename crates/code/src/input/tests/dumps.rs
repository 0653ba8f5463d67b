//! A dump gives back its bytes, whatever they look like in its column of text.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Bytes that read as source, Markdown, comments or more hex, between bars.
const LOOKALIKES: &str = "a=[1,2]|b'x'|={0x1}|asm(\"|```|/*|//|;|>:|: |#| |  |00|beef|s_nop 0|__global__|\0|\u{7f}";

fn dump(bytes: &[u8], row: impl Fn(usize, String, String) -> String, group: usize) -> String {
    let shown = |&byte: &u8| if (b' '..=b'~').contains(&byte) { char::from(byte) } else { '.' };
    let digits = |group: &[u8]| group.iter().map(|byte| format!("{byte:02x}")).collect::<String>() + " ";
    let rows = bytes.chunks(16).zip((0..).step_by(16));
    rows.map(|(bytes, at)| row(at, bytes.chunks(group).map(digits).collect(), bytes.iter().map(shown).collect()))
        .collect()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_column_of_text_means_nothing(
        pieces in prop::collection::vec(select(LOOKALIKES.split('|').collect::<Vec<_>>()), 1..30),
    ) {
        let mut bytes = pieces.concat().into_bytes();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        let xxd = dump(&bytes, |at, hex, text| format!("{at:08x}: {hex:<40} {text}\n"), 2);
        let hexdump = dump(&bytes, |at, hex, text| format!("{at:08x}  {hex:<49} |{text}|\n"), 1);
        for text in [xxd, hexdump] {
            let loaded = open(&text).and_then(|input| input.load(&choice("gfx900", None)));
            let read = loaded.map(|loaded| (loaded.program.bytes_at(0).to_vec(), loaded.problems));
            prop_assert_eq!(read, Ok((bytes.clone(), Vec::new())), "{}", text);
        }
    }
}
