//! Small pieces of English that messages share.

use itertools::Itertools;
use serde::Serialize;

/// `1 table`, `2 tables`.
pub fn count(n: impl TryInto<u64>, one: &str, many: &str) -> String {
    match n.try_into().unwrap_or(0) {
        1 => format!("1 {one}"),
        n => format!("{n} {many}"),
    }
}

/// The text's words, with single spaces and no control characters.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).join(" ")
}

/// The text on one line, cut to about `most` characters.
pub fn gist(text: &str, most: usize) -> String {
    let line = one_line(text);
    line.char_indices()
        .nth(most)
        .map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

/// A plain enum's value as JSON has it: `total_differs`.
pub fn word(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().trim_matches('"').to_owned()
}

/// A size such as `12 MB`, rounded up.
pub fn megabytes(bytes: u64) -> String {
    format!("{} MB", bytes.div_ceil(1_000_000))
}
