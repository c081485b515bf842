//! Which words of a header tell the time, and which say what is measured.

use itertools::Itertools;

use crate::tidy::text::strip_marks;
use crate::tidy::values::date::{self, Moment};
use crate::vocabulary::{Term, YEARS, cardinal, is_weekday, month, ordinal, words};

/// What ties some words to the calendar, from the weakest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CalendarTie {
    /// Only a length: `Three months ended`.
    Span,
    /// `Mar`, `Q1` or `Week 18`, of some year.
    Part,
    Year,
    Day,
}

/// One tier of a header, divided.
#[derive(Debug)]
pub struct Timed {
    pub tie: CalendarTie,
    pub period: String,
    /// The `Sales` of `Sales 2020`.
    pub rest: String,
}

impl Timed {
    /// None if it says nothing of time. Words such as `Actual` belong to the period, unless
    /// `statuses_measure`.
    pub fn of(tier: &str, statuses_measure: bool) -> Option<Self> {
        let tokens =
            strip_marks(tier).split([' ', '_']).filter(|token| !token.is_empty()).collect_vec();
        let is_timely = |token: &&&str| {
            let is_count = |word: &str| word.len() <= 2 && word.parse::<u8>().is_ok();
            words(token).all(|word| {
                is_count(word) || words_a_period(word) || !statuses_measure && Term::Status.is(word)
            })
        };
        let ties =
            (0..tokens.len()).filter_map(|index| Some((index, tie(&tokens, index)?))).collect_vec();
        let (Some(&(first, _)), Some(&(last, _))) = (ties.first(), ties.last()) else {
            let has_unit = [Term::Year, Term::Quarter, Term::Month, Term::Week]
                .iter()
                .any(|unit| unit.is_in(tier));
            let is_span = has_unit && tokens.iter().all(|token| is_timely(&token));
            return is_span.then(|| Self {
                tie: CalendarTie::Span,
                period: tier.to_owned(),
                rest: String::new(),
            });
        };
        // `%` and `$` have no words, and say what is measured.
        let belongs = |token: &&&str| {
            is_timely(token)
                && (words(token).next().is_some() || crate::vocabulary::is_dashes(token))
        };
        let is_day = |token: &&&str| is_weekday(token.trim_end_matches([',', '.']));
        let leading = tokens[..first].iter().rev();
        let start = first - leading.take_while(|token| belongs(token) || is_day(token)).count();
        let end = last + 1 + tokens[last + 1..].iter().take_while(belongs).count();
        Some(Self {
            tie: ties.iter().map(|&(_, tie)| tie).max()?,
            period: tokens[start..end].join(" "),
            rest: tokens[..start].iter().chain(&tokens[end..]).join(" "),
        })
    }
}

fn tie(tokens: &[&str], index: usize) -> Option<CalendarTie> {
    let token = tokens[index].trim_matches(|c: char| !c.is_alphanumeric());
    let with_next = tokens[index..].iter().take(2).join(" ");
    let is_part = |unit: Term| {
        numbered(token, unit).is_some()
            || numbered(&with_next, unit).is_some()
                && numbered(tokens.get(index + 1).unwrap_or(&""), unit).is_none()
    };
    if Moment::parse(token).is_some() {
        Some(CalendarTie::Day)
    } else if words(token).any(|word| year(word).is_some()) {
        Some(CalendarTie::Year)
    } else if words(token).next().and_then(month).is_some()
        || is_part(Term::Quarter)
        || is_part(Term::Week)
    {
        Some(CalendarTie::Part)
    } else {
        None
    }
}

/// Whether a word is there to word a period, as `ended` and `Three` are, and so names no measure.
pub fn words_a_period(word: &str) -> bool {
    let terms = [
        Term::PeriodWording,
        Term::Link,
        Term::Year,
        Term::FiscalYear,
        Term::Quarter,
        Term::Month,
        Term::Week,
    ];
    terms.iter().any(|term| term.is(word))
        || cardinal(word).is_some()
        || count(word).is_some() && !word.ends_with(char::is_numeric)
}

/// `2011`, `FY2011` or `FY11`.
pub(super) fn year(word: &str) -> Option<i32> {
    let digits = word.trim_start_matches(char::is_alphabetic);
    let year = match &word[..word.len() - digits.len()] {
        "" => digits.parse().ok().filter(|_| digits.len() == 4),
        letters => date::year(digits).filter(|_| Term::FiscalYear.is(letters)),
    };
    year.filter(|year| YEARS.contains(year))
}

/// The 2 of `Q2`, `2T`, `Quarter 2` or `2nd quarter`, if `unit` is the quarter. `2 weeks` has none.
pub(super) fn numbered(text: &str, unit: Term) -> Option<u32> {
    let glued = words(text).find_map(|word| {
        let digits = word.trim_matches(char::is_alphabetic);
        count(digits).filter(|_| unit.is(word.trim_matches(char::is_numeric)))
    });
    let apart = || {
        words(text).tuple_windows().find_map(|(before, after)| match unit.is(before) {
            true => count(after),
            false => {
                count(before).filter(|_| unit.is(after) && !before.ends_with(char::is_numeric))
            }
        })
    };
    glued.or_else(apart).filter(|&number| unit != Term::Quarter || number <= 4)
}

/// `2`, `2nd` or `second`.
fn count(word: &str) -> Option<u32> {
    let digits = word.trim_end_matches(char::is_alphabetic);
    let is_plain = digits == word || Term::OrdinalEnding.is(&word[digits.len()..]);
    let number = digits.parse().ok().filter(|_| is_plain && digits.len() <= 2);
    number.or_else(|| ordinal(word).map(u32::from))
}
