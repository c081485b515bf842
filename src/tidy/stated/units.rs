//! The basis, currency and scale that a text states.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;

use crate::model::context::Aspect;
use crate::vocabulary::{Gloss, Term, currency, is_currency_sign, stem, words};

/// `Monthly` in a title is a basis only this near a word for pay: `Monthly basic pay`.
const RATE_REACH: usize = 3;

pub type Units = BTreeMap<Aspect, String>;

/// Where a text stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextPlace {
    /// Over one column, so that every word is about its amounts.
    Header,
    /// Anywhere else. `Annual leave` and `Monthly report` state no basis.
    Title,
}

/// A text that states two of a kind states neither. What follows `except` is left aside.
pub fn read(text: &str, place: TextPlace) -> Units {
    let spaced = text.replace('/', " per ");
    let words = words(&spaced).take_while(|word| !Term::Except.is(word)).collect_vec();
    let found = [
        (Aspect::Per, bases(&words, place)),
        (Aspect::Currency, currencies(text, place)),
        (Aspect::Scale, scales(text, &words)),
    ];
    let agreed = found.into_iter().map(|(aspect, all)| (aspect, all.into_iter().all_equal_value()));
    agreed.filter_map(|(aspect, value)| Some((aspect, value.ok()?))).collect()
}

/// The stems of what a title takes out of its scale: `share`, in `in millions, except share data`.
pub fn exceptions(title: &str) -> impl Iterator<Item = String> {
    let clause = words(title).skip_while(|word| !Term::Except.is(word)).skip(1);
    clause.filter(|word| !Term::Link.is(word) && !Term::Vague.is(&stem(word))).map(stem)
}

fn bases(words: &[&str], place: TextPlace) -> Vec<String> {
    let is_meant = |span: &Range<usize>| {
        let near = span.start.saturating_sub(1)..words.len().min(span.end + RATE_REACH);
        place == TextPlace::Header
            || Term::Per.is(words[span.start])
            || words[near].iter().any(|word| Term::Rate.is(word))
    };
    // The `weekly` of `bi-weekly` is no second basis.
    let found = Gloss::Basis.find(words).into_iter().dedup_by(|a, b| a.0.end == b.0.end);
    found.filter(|(span, _)| is_meant(span)).map(|(_, basis)| basis).collect()
}

/// A sign with an amount of its own, as in `Payments over £30,000`, says nothing of the others.
/// Letters count only in brackets or at the end of a header, since `ALL` and `TOP` are codes too.
fn currencies(text: &str, place: TextPlace) -> Vec<String> {
    let brackets = text.split('(').skip(1).filter_map(|rest| rest.split(')').next());
    let coded = brackets.flat_map(may_be_codes);
    let last = words(text)
        .next_back()
        .filter(|_| place == TextPlace::Header && !is_phrase_in_capitals(text));
    let coded = coded.chain(last).filter(|word| word.len() > 1).filter_map(currency);
    let signs = text.split([' ', '(', ')']).filter_map(|token| {
        let (at, sign) = token.char_indices().find(|&(_, c)| is_currency_sign(c))?;
        let (sign, rest) = token.split_at(at + sign.len_utf8());
        let is_bare = !token.contains(|c| matches!(c, '1'..='9')) && rest.len() <= "’000s".len();
        is_bare.then(|| currency(sign).unwrap_or_else(|| sign.to_owned()))
    });
    signs.chain(coded).collect()
}

/// Among capitals a code looks like any word, so it must come last or before a unit: the `USD` of
/// `USD MILLIONS`, and not the `ALL` of `ALL RATES ARE HOURLY`.
fn may_be_codes(bracket: &str) -> Vec<&str> {
    let words = words(bracket).collect_vec();
    let is_unit = |word: &str| {
        !word.starts_with(char::is_alphabetic)
            || Term::Per.is(word)
            || !Gloss::Scale.find(&[word]).is_empty()
    };
    let stands_out = |at: &usize| {
        !is_phrase_in_capitals(bracket) || words.get(at + 1).is_none_or(|next| is_unit(next))
    };
    (0..words.len()).filter(stands_out).map(|at| words[at]).collect()
}

fn is_phrase_in_capitals(text: &str) -> bool {
    text.contains(' ') && !text.contains(char::is_lowercase)
}

/// Not the `million` of `over 1 million` or `per million`, nor the `000` of `30,000`.
fn scales(text: &str, words: &[&str]) -> Vec<String> {
    let is_meant = |span: &Range<usize>| {
        let before = words[..span.start].last().unwrap_or(&"");
        let is_figure = before.ends_with(char::is_numeric) && before.len() < "2020".len();
        !is_figure && !Term::Per.is(before)
    };
    let spelled = Gloss::Scale.find(words).into_iter().filter(|(span, _)| is_meant(span));
    let signed = text.split(is_currency_sign).skip(1).filter_map(|rest| {
        let letters = rest.split(|c: char| !c.is_alphabetic()).next()?;
        let powers = [(3, Term::Thousand), (6, Term::Million), (9, Term::Billion)];
        let (power, _) = powers.into_iter().find(|(_, term)| term.is(letters))?;
        Some(10_u64.pow(power).to_string())
    });
    spelled.map(|(_, scale)| scale).chain(signed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(text: &str, place: TextPlace) -> String {
        read(text, place).values().join(" ")
    }

    #[test]
    fn a_header_states_its_units_in_many_ways() {
        for (header, expected) in [
            ("Hourly rate $", "hour $"),
            ("Base / mes", "month"),
            ("Bi-weekly amount", "fortnight"),
            ("Cost (£'000)", "GBP 1000"),
            ("Sales €m", "EUR 1000000"),
            ("Value (Rs. in lakhs)", "Rs 100000"),
            ("Annual or hourly", ""),
            ("Deaths per million", ""),
            ("Distance in miles", ""),
        ] {
            assert_eq!(said(header, TextPlace::Header), expected, "{header}");
        }
    }

    #[test]
    fn a_title_states_them_only_of_its_amounts() {
        for (title, expected) in [
            ("Monthly basic pay", "month"),
            ("Monthly report of berths", ""),
            ("Payments over £30,000", ""),
            ("Income (in millions, except shares in thousands)", "1000000"),
            ("ALL PORTS", ""),
            ("FEES (ALL BERTHS AND PORTS)", ""),
            ("FEES (ALL AMOUNTS IN USD)", "USD"),
            ("FEES (EUR MILLIONS)", "EUR 1000000"),
        ] {
            assert_eq!(said(title, TextPlace::Title), expected, "{title}");
        }
    }
}
