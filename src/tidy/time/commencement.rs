//! Periods that are counted from the day on which an agreement takes effect.

use itertools::Itertools;

use crate::vocabulary::{self, Term, words};

pub const DAYS_PER_MONTH: f64 = 30.44;

/// How a period is placed relative to commencement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Offset {
    /// `Prior to commencement`, `Current`.
    Before,
    /// `On commencement` is 0.
    Months(i32),
    /// `On approval`, `Initial increase`.
    FirstEvent,
    /// `Year 2`.
    Year(i32),
}

/// What a text says of its place in an agreement's term.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placing {
    pub offset: Option<Offset>,
    /// It can mean nothing but a period.
    pub is_event: bool,
}

impl Placing {
    pub fn of(text: &str) -> Self {
        // Of `On commencement, or 12 weeks after`, the first is the rule and the second its fallback.
        let first = words(text).take_while(|word| !Term::Alternative.is(word)).join(" ");
        let text =
            if Term::Commencement.is_in(&first) && !text.contains('+') { &first } else { text };
        let words = words(text).collect_vec();
        let anchored = Term::Commencement.is_in(text);
        let is_event = anchored
            || numbered(&words, Term::Increase).is_some()
            || Term::Milestone.is_in(text)
            || Term::Standing.is_in(text) && Term::Pay.is_in(text);
        Self { offset: offset(text, &words, anchored), is_event }
    }
}

fn offset(text: &str, words: &[&str], anchored: bool) -> Option<Offset> {
    let prior = Term::Prior.is_in(text);
    if let Some(months) = months_in(text, words, anchored) {
        Some(Offset::Months(if prior { -months } else { months }))
    } else if prior && (anchored || Term::FirstEvent.is_in(text) || Term::Agreement.is_in(text))
        || Term::Standing.is_in(text)
    {
        Some(Offset::Before)
    } else if anchored {
        Some(Offset::Months(0))
    } else if let Some(year) = numbered(words, Term::Year).filter(|_| !Term::Length.is_in(text)) {
        Some(Offset::Year(year))
    } else {
        let first_rise = numbered(words, Term::Increase) == Some(1);
        (first_rise || Term::FirstEvent.is_in(text)).then_some(Offset::FirstEvent)
    }
}

/// The months in `12 months after`, `two years from commencement` or `first anniversary`. By itself,
/// `10-Month` is the length of a contract.
fn months_in(text: &str, words: &[&str], anchored: bool) -> Option<i32> {
    let anniversary = Term::Anniversary.is_in(text);
    if !anchored && !anniversary && Term::Length.is_in(text) {
        return None;
    }
    let relative = anchored || anniversary || text.contains('+') || Term::After.is_in(text);
    let counted = words.iter().enumerate().find_map(|(index, word)| {
        let unit = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let count = match &word[..word.len() - unit.len()] {
            "" => count_before(&words[..index])?,
            glued => cardinal(glued)?,
        };
        if Term::Month.is(unit) {
            (relative || unit.ends_with(['s', 'S']) || Term::Increase.is_in(text)).then_some(count)
        } else if Term::Year.is(unit) {
            relative.then_some(count * 12)
        } else {
            (anchored && Term::Week.is(unit)).then_some((count * 12 + 26) / 52)
        }
    });
    counted.or_else(|| anniversary.then(|| 12 * numbered(words, Term::Anniversary).unwrap_or(1)))
}

/// The number that `words` end with, which may take two: `twenty four`.
fn count_before(words: &[&str]) -> Option<i32> {
    let (last, before) = words.split_last()?;
    let tens = before.last().and_then(|word| vocabulary::cardinal(word)).filter(|&tens| tens >= 20);
    Some(cardinal(last)? + i32::from(tens.unwrap_or(0)))
}

fn cardinal(word: &str) -> Option<i32> {
    word.parse().ok().or_else(|| vocabulary::cardinal(word)).map(i32::from)
}

/// The 2 of `year 2`, `2nd year` or `second year`.
fn numbered(words: &[&str], noun: Term) -> Option<i32> {
    let at = words.iter().position(|word| noun.is(word))?;
    let ordinal = words[..at].iter().rev().take(2).find_map(|word| {
        let digits = word.trim_end_matches(char::is_alphabetic);
        let suffixed = Term::OrdinalEnding.is(&word[digits.len()..]);
        cardinal(digits).filter(|_| suffixed).or_else(|| vocabulary::ordinal(word).map(i32::from))
    });
    ordinal.or_else(|| cardinal(words.get(at + 1)?).filter(|_| noun == Term::Year))
}
