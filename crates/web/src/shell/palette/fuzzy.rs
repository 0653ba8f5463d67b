//! How well an entry answers what was typed.

/// Lower is better. `None` unless each word of the query, which is in lower case, is found.
pub fn distance(query: &str, label: &str, detail: &str) -> Option<u32> {
    let (label, detail) = (label.to_ascii_lowercase(), detail.to_ascii_lowercase());
    if label == query {
        return Some(0);
    }
    query.split_ascii_whitespace().map(|word| word_distance(word, &label, &detail)).sum()
}

fn word_distance(word: &str, label: &str, detail: &str) -> Option<u32> {
    let starts_word = |at: usize| !label.as_bytes()[at - 1].is_ascii_alphanumeric();
    let place = |(at, _)| if at == 0 { 1 } else { 3 - u32::from(starts_word(at)) };
    let whole = label.match_indices(word).map(place).min();
    whole.or_else(|| detail.contains(word).then_some(4)).or_else(|| Some(5 + gaps(word, label)?))
}

/// How often the label has other letters between those of the word, if it has them all in order and close together.
fn gaps(word: &str, label: &str) -> Option<u32> {
    let from = |start: usize| {
        let mut rest = label.bytes().skip(start);
        word.bytes().map(|letter| Some(u32::from(rest.position(|other| other == letter)? > 0))).sum::<Option<u32>>()
    };
    (0..label.len()).filter_map(from).min().filter(|gaps| *gaps as usize <= word.len() / 2)
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn whole_words_come_before_scattered_letters() {
        let entries = [("Run", ""), ("Run back", ""), ("The run", ""), ("Prune", ""), ("Go", "runs"), ("Ruin", "")];
        let distances = entries.map(|(label, detail)| distance("run", label, detail).unwrap());
        assert!(distances.is_sorted_by(|a, b| a < b), "{distances:?}");
    }

    #[wasm_bindgen_test]
    fn every_word_must_be_there_with_its_letters_in_order() {
        assert!(distance("f16 mfma32x8", "v_mfma_f32_32x32x8_f16", "").is_some());
        assert_eq!(distance("step nur", "Step and run", ""), None);
    }
}
