//! The name of the amounts that unpivoting gathers into one column.

use itertools::Itertools;

use crate::model::names::normalise;
use crate::tidy::draft::Draft;
use crate::tidy::text::{is_one_of, mentions, words};
use crate::tidy::values::date;

/// The name of a measure that nothing names.
const AMOUNT: &str = "amount";
/// Nouns that say what amounts are, each with its other spellings.
const NOUNS: &[&[&str]] = &[
    &["salary", "salaries"],
    &["remuneration"],
    &["wage", "wages"],
    &["allowance", "allowances"],
    &["stipend", "stipends"],
    &["fee", "fees"],
    &["price", "prices"],
];
/// As in `pay point` and `pay period`, this noun often belongs to another, so it comes last.
const PAY: &[&str] = &["pay"];
/// Words that headers share because they word a period, not because they name a measure.
const PERIOD_WORDS: &[&str] = &[
    "a",
    "after",
    "agreement",
    "as",
    "at",
    "commencement",
    "date",
    "due",
    "effective",
    "for",
    "from",
    "fy",
    "in",
    "increase",
    "month",
    "months",
    "of",
    "on",
    "p",
    "pa",
    "the",
    "this",
    "to",
    "year",
];

/// What the `headers` say that the amounts are, or else the caption, or else the section. Headers
/// that are periods may also name them in the words they share, as `Sales 2019` and `Sales 2020`
/// do.
pub fn name(headers: &[String], are_periods: bool, draft: &Draft) -> String {
    let joined = headers.join(" ");
    let texts = [Some(&joined), draft.caption.as_ref(), draft.section.as_ref()];
    let texts = texts.into_iter().flatten();
    let noun = texts.clone().find_map(|text| NOUNS.iter().find(|noun| mentions(text, noun)));
    let pay = || texts.clone().any(|text| mentions(text, PAY)).then_some(&PAY);
    let named = noun.or_else(pay).map(|noun| noun[0].to_owned());
    let is_free = |name: &String| {
        !name.is_empty()
            && draft.fields.iter().all(|f| f.name != *name || headers.contains(&f.header()))
    };
    let name = named.or_else(|| shared_words(headers).filter(|_| are_periods));
    name.filter(is_free).unwrap_or_else(|| AMOUNT.to_owned())
}

fn shared_words(headers: &[String]) -> Option<String> {
    let (first, others) = headers.split_first().filter(|(_, others)| !others.is_empty())?;
    let names_measure = |word: &&str| {
        word.chars().all(char::is_alphabetic)
            && !is_one_of(word, PERIOD_WORDS)
            && date::month(word).is_none()
            && others.iter().all(|other| mentions(other, &[word]))
    };
    Some(normalise(&words(first).filter(names_measure).join(" ")))
}
