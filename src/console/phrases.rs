//! The wording of counts and page numbers.

use std::borrow::Cow;

use strata_widgets::text::grouped;

/// `1 table`, `1,200 tables`, `2 families`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    let noun: Cow<str> = match noun.strip_suffix('y') {
        _ if number == 1 => noun.into(),
        Some(stem) => format!("{stem}ies").into(),
        None => format!("{noun}s").into(),
    };
    format!("{} {noun}", grouped(number))
}

/// `p. 4`, or `pp. 4–6` for a table that runs on.
pub fn pages(pages: &[u32]) -> String {
    match pages {
        [] => String::new(),
        [only] => format!("p. {only}"),
        [first, .., last] => format!("pp. {first}–{last}"),
    }
}
