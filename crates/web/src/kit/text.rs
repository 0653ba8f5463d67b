//! Numbers as people read them.

pub use wavestep_core::view::{counted, grouped};

/// Reads what [`grouped`] writes, or plain digits.
pub fn ungrouped(text: &str) -> Option<u64> {
    text.replace([',', '_', ' '], "").parse().ok()
}

/// At most four characters, rounded down: 58112 is "58k".
pub fn brief(number: u64) -> String {
    let units = [(1_000_000_000, "G"), (1_000_000, "M"), (1000, "k")];
    let (unit, suffix) = units.into_iter().find(|(unit, _)| number >= (*unit).max(10_000)).unwrap_or((1, ""));
    format!("{}{suffix}", number / unit)
}

/// Whether the text holds every word of the filter, in any case.
pub fn matches(text: &str, filter: &str) -> bool {
    let text = text.to_ascii_lowercase();
    filter.to_ascii_lowercase().split_whitespace().all(|word| text.contains(word))
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn brief_numbers_fit_four_characters() {
        assert_eq!([9999, 10_000, 999_999, 1_000_000, 2_500_000_000].map(brief), ["9999", "10k", "999k", "1M", "2G"]);
    }

    #[wasm_bindgen_test]
    fn a_filter_wants_all_its_words() {
        assert!(matches("fillBytes gfx803", "803 fill"));
        assert!(!matches("fillBytes gfx803", "803 copy"));
    }
}
