//! Names of columns, properties, ObjectTypes and views.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A header as a `snake_case` name. It is idempotent, and the result never starts with `_`, which
/// marks Strata's own columns. A header with no letters, digits or known signs gives "".
///
/// Signs that tell columns apart are spelled out, so `Rate $` and `Rate %` keep their names
/// whatever stands beside them.
pub fn normalise(header: &str) -> String {
    let visible = header.chars().filter(|&c| !is_invisible(c));
    let lower: String = visible.nfkc().flat_map(char::to_lowercase).nfkc().collect();
    let mut chars = lower.chars();
    let mut spelled = String::with_capacity(header.len());
    while let Some(c) = chars.next() {
        let in_word = spelled.ends_with(|last| last != ' ');
        match sign(c, || chars.clone().find(|&next| next != ' ' && next != '=')) {
            Some(word) => spelled.extend([" ", word, " "]),
            // Lower-casing letter by letter cannot tell which sigma ends a word.
            None if c == 'ς' => spelled.push('σ'),
            None if in_word && is_possessive(c, chars.as_str()) => {}
            None if is_combining_mark(c) => spelled.extend(in_word.then_some(c)),
            None => spelled.push(if c.is_alphanumeric() { c } else { ' ' }),
        }
    }
    spelled.split_whitespace().join("_")
}

/// Soft hyphens, zero-width characters and byte order marks.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// The apostrophe of `employee's`, which parts no words.
fn is_possessive(c: char, rest: &str) -> bool {
    matches!(c, '\'' | '’')
        && rest.strip_prefix('s').is_some_and(|after| !after.starts_with(char::is_alphanumeric))
}

/// The word for a sign. Angle brackets only compare when a number comes next.
fn sign(c: char, next: impl FnOnce() -> Option<char>) -> Option<&'static str> {
    let compares = || next().is_some_and(|next| next.is_ascii_digit());
    match c {
        '%' => Some("pct"),
        '+' => Some("plus"),
        '$' => Some("dollars"),
        '£' => Some("gbp"),
        '€' => Some("eur"),
        '¥' => Some("yen"),
        '<' | '≤' => compares().then_some("under"),
        '>' | '≥' => compares().then_some("over"),
        _ => None,
    }
}

/// `name`, or else the first of `name_2`, `name_3` and so on that is not yet taken. Takes it.
pub fn claim(name: &str, taken: &mut HashSet<String>) -> String {
    let mut candidate = name.to_owned();
    for suffix in 2.. {
        if taken.insert(candidate.clone()) {
            break;
        }
        candidate = format!("{name}_{suffix}");
    }
    candidate
}

/// Free text as the name of an ObjectType, or "" if it has no letters or digits.
pub fn type_name(text: &str) -> String {
    view_name(text).to_upper_camel_case()
}

/// The name of an ObjectType's governed view.
pub fn view_name(object_type: &str) -> String {
    normalise(&object_type.to_snake_case())
}

/// Starts the name of a column that a shaping makes. No printed column's name has it.
const MADE: char = '+';

pub fn made(name: &str) -> String {
    format!("{MADE}{name}")
}

pub fn is_made(column: &str) -> bool {
    column.starts_with(MADE)
}

/// The name that a column, made or printed, would give a property.
pub fn plain(column: &str) -> &str {
    column.trim_start_matches(MADE)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn signs_tell_headers_apart() {
        let headers = ["Rate $", "Rate %", "rate", "rate_1", "%", "", "< 5", ">=5", "<title>"];
        let names =
            ["rate_dollars", "rate_pct", "rate", "rate_1", "pct", "", "under_5", "over_5", "title"];
        assert_eq!(headers.map(normalise), names);
    }

    #[test]
    fn case_wrapping_and_composition_make_no_difference() {
        for header in ["UNIT\nPRICE", " unit  price ", "\u{feff}Unit_Price", "_Unit pri\u{ad}ce"] {
            assert_eq!(normalise(header), "unit_price");
        }
        assert_eq!(normalise("급여"), normalise(&"급여".nfd().collect::<String>()));
        assert_eq!(normalise("ΜΙΣΘΟΣ"), normalise("μισθος"));
        assert_eq!(normalise("राज्य"), "राज्य");
    }

    #[test]
    fn a_possessive_stays_one_word() {
        assert_eq!(normalise("Driver’s licence"), "drivers_licence");
        assert_eq!(normalise("Taux d'emploi"), "taux_d_emploi");
    }

    #[test]
    fn a_trailing_underscore_is_dropped_once_and_for_all() {
        assert_eq!(normalise("Qty (Temp_)"), "qty_temp");
        assert_eq!(normalise("qty_temp"), "qty_temp");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn normalising_is_idempotent_and_never_gives_a_reserved_name(header in "\\PC{0,24}") {
            let name = normalise(&header);
            prop_assert!(!name.starts_with('_'));
            prop_assert_eq!(normalise(&name), name);
        }
    }
}
