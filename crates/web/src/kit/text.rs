//! Numbers as people read them.

/// 58112 is "58,112".
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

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

/// "1 wave", "1,024 waves".
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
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
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1000, 58_112, 1_000_000].map(grouped), ["0", "999", "1,000", "58,112", "1,000,000"]);
    }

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
