//! What a header or a column's name says, and what it does not.

use itertools::Itertools;

use crate::vocabulary::{Gloss, Term, cardinal, is_year, month, stem, words};

/// Whether tidying made the name up, for a column that has no header.
pub fn is_placeholder(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    ["column", "label", "heading"].contains(&stem)
}

/// Whether a header only says what a table's amounts are counted in, as `In millions, except per
/// share data` does over a statement's labels.
pub fn names_scale(header: &str) -> bool {
    let words = words(header).take_while(|word| !Term::Except.is(word)).collect_vec();
    let scale = Gloss::Scale.find(&words).into_iter().next();
    scale.is_some_and(|(span, _)| {
        words[..span.start].iter().all(|word| Term::Filler.is(word) || Term::Vague.is(&stem(word)))
    })
}

/// Whether a name holds a period that the next edition will move on: `budget_2023`, `up_to_week_19`.
pub fn is_dated(name: &str) -> bool {
    let words = name.split('_');
    let has_year = |word: &str| is_year(word.trim_start_matches(char::is_alphabetic));
    let is_numbered = |(unit, number): (&str, &str)| {
        let counts_time = [Term::Week, Term::FiscalYear].iter().any(|term| term.is(unit));
        (counts_time || month(unit).is_some()) && number.parse::<u8>().is_ok()
    };
    let is_span = |(count, unit, end): (&str, &str, &str)| {
        cardinal(count).is_some() && Term::Month.is(unit) && Term::AsOf.is(end)
    };
    let is_date = |(a, b, c): (&str, &str, &str)| {
        [a, b, c].iter().all(|part| part.len() == 2 && part.parse::<u8>().is_ok())
    };
    words.clone().any(has_year)
        || words.clone().tuple_windows().any(is_numbered)
        || words.tuple_windows().any(|three| is_span(three) || is_date(three))
}

/// The stems of a title's or a name's words, without those that change from one edition to the
/// next: numbers, months and `continued`.
pub fn undated_words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.filter(|word| month(word).is_none() && !Term::Continued.is(word)).map(stem)
}
