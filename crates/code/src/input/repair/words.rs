//! Cuts a line into words, with each comment mark at the start of one.

/// `marks` start a word wherever they stand. A string may span several.
pub fn words<'a>(line: &'a str, marks: &[&str]) -> Vec<&'a str> {
    let mut words = Vec::new();
    for mut word in line.split_ascii_whitespace() {
        let is_mark = |word: &str, at: usize| {
            let bytes = word.as_bytes();
            bytes[at] != bytes[at - 1] && marks.iter().any(|mark| bytes[at..].starts_with(mark.as_bytes()))
        };
        while let Some(at) = (1..word.len()).find(|&at| is_mark(word, at)) {
            words.push(&word[..at]);
            word = &word[at..];
        }
        words.push(word);
    }
    words
}

/// From the start of the first word to the end of the last. They are slices of `text`.
pub fn span_of(text: &str, words: &[&str]) -> std::ops::Range<usize> {
    let span = |word: Option<&&str>| word.map_or(0..0, |word| crate::input::slices::span_in(text, word));
    span(words.first()).start..span(words.last()).end
}

/// Whether a blank comes before the word, which is a slice of `text`.
pub fn stands_apart(text: &str, word: &str) -> bool {
    text[..crate::input::slices::offset_in(text, word)].bytes().next_back().is_none_or(|it| it.is_ascii_whitespace())
}

/// Where the word at `start` ends: after the string or the block comment that it opens, if it opens one.
pub fn end_of_unit(words: &[&str], start: usize) -> usize {
    let rest = &words[start..];
    let mut is_quoted = false;
    let mut closes_string = |word: &&str| {
        let mut bytes = word.bytes();
        while let Some(byte) = bytes.next() {
            is_quoted ^= byte == b'"';
            if byte == b'\\' {
                bytes.next();
            }
        }
        !is_quoted
    };
    let last = if rest[0].starts_with("/*") {
        rest.iter().position(|word| word.contains("*/"))
    } else {
        rest.iter().position(&mut closes_string)
    };
    last.map_or(words.len(), |last| start + last + 1)
}
