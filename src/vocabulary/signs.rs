//! Signs that mean the same in every language.

use std::ops::RangeInclusive;

use super::term::Term;

/// Four digits in this range may be a year.
pub const YEARS: RangeInclusive<i32> = 1900..=2100;

/// Whether `text` is a year's digits and no more.
pub fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year| YEARS.contains(&year))
}

/// Whether one letter is a currency's sign by itself, as `$` and `₹` are.
pub fn is_currency_sign(letter: char) -> bool {
    matches!(letter, '$' | '¢'..='¥' | '฿' | '\u{20a0}'..='\u{20cf}')
}

/// Whether it refers to a footnote, as `*` and any raised digit or letter do.
pub fn is_mark(letter: char) -> bool {
    matches!(letter, '*' | '#' | '^' | '†' | '‡' | '§' | '¶' | '※')
        || matches!(letter, '¹' | '²' | '³' | '⁰'..='ⁿ' | 'ʰ'..='ʸ' | 'ˠ'..='ˣ' | 'ᴬ'..='ᶿ')
}

/// A hyphen, a dash of any length or a minus sign.
pub fn is_dash(letter: char) -> bool {
    matches!(letter, '-' | '‐'..='―' | '−' | '－')
}

/// A dash that may be a minus sign, or join two figures. A longer one mostly stands for no value.
pub fn is_minus(letter: char) -> bool {
    is_dash(letter) && !matches!(letter, '—' | '―')
}

/// Whether `text` is only dashes, but for the sign of a currency or a percentage: `$ —`, `- -`.
pub fn is_dashes(text: &str) -> bool {
    let text = text.trim_start_matches(is_currency_sign).trim_end_matches('%').trim();
    !text.is_empty() && text.chars().all(|c| is_dash(c) || c == ' ')
}

/// Whether `text` stands where there is no value: a dash, `n/a`, a footnote's `3/` or the like.
pub fn is_missing(text: &str) -> bool {
    is_dashes(text) || matches!(text.as_bytes(), [b'1'..=b'9', b'/']) || Term::Missing.is(text)
}
