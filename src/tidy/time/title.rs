//! Which of a title's dates is its table's.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::period::mentions;
use super::wording::year;
use crate::vocabulary::{Term, words};

/// The words before a date that can say what it is the date of: `as of midnight`.
const LEAD_WORDS: usize = 3;

/// What a title says of its table's period. That is all of it, but for dates of other things:
/// `printed 5 July 2016`, `apprentices who began before 1 January 2014`, or any that comes before
/// `as at 30 June 2016`.
pub fn dated_part(title: &str) -> String {
    static STAMP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\d+[-./]\w+[-./]\d+,? \d{1,2}:\d\d:\d\d").expect("the pattern is valid")
    });
    let mut title = STAMP.replace_all(title, "").into_owned();
    let led_by = |term: Term, start: usize| {
        let lead = words(&title[..start]).tail(LEAD_WORDS).join(" ");
        term.is_in(&lead)
    };
    let spans = mentions(&title).map(|mention| mention.span);
    let spans =
        spans.coalesce(|a, b| if b.start < a.end { Ok(a) } else { Err((a, b)) }).collect_vec();
    let stated = spans.iter().position(|span| led_by(Term::AsOf, span.start));
    let others = spans.iter().enumerate().filter(|&(index, span)| match stated {
        Some(stated) => index < stated,
        None => led_by(Term::OtherDate, span.start),
    });
    for span in others.map(|(_, span)| span.clone()).rev().collect_vec() {
        title.replace_range(span, "…");
    }
    title
}

/// The one year, or fiscal year, that a title names: the `2018-19` of `Salary schedule 2018-19`.
/// The year of `Fair Work Act 2009` dates no table.
pub fn year_of_title(title: &str) -> Option<&str> {
    static YEAR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b(?:\pL{2,4} ?)??(\d{4})(?: ?[-–/] ?(\d{4}|\d\d))?\b")
            .expect("the pattern is valid")
    });
    let years = YEAR.captures_iter(title).filter(|found| year(&found[1]).is_some());
    let found = years.exactly_one().ok()?;
    let (whole, first) = (found.get(0)?, found.get(1)?);
    let before = words(&title[..first.start()]).next_back().unwrap_or_default();
    let follows = |last: regex::Match<'_>| {
        year(first.as_str()).is_some_and(|year| (year + 1).to_string().ends_with(last.as_str()))
    };
    let is_other = Term::Contract.is(before) || Term::OtherDate.is(before);
    let start = if Term::FiscalYear.is(before) { whole.start() } else { first.start() };
    (!is_other && found.get(2).is_none_or(follows)).then(|| &title[start..whole.end()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_of_other_things_are_left_out() {
        for (title, expected) in [
            ("Cadets who joined before 1 May 2014", "Cadets who joined before …"),
            ("July 5, 2016 Berths as of noon June 30, 2016", "… Berths as of noon June 30, 2016"),
            ("Fares from 1 May 2020 to 30 April 2021", "Fares from 1 May 2020 to 30 April 2021"),
        ] {
            assert_eq!(dated_part(title), expected);
        }
    }

    #[test]
    fn a_title_has_a_year_only_if_it_names_one_and_that_is_not_a_law_s() {
        for (title, expected) in [
            ("Salary schedule 2018-19", Some("2018-19")),
            ("Visas, FY 2018", Some("FY 2018")),
            ("Catch in 2024", Some("2024")),
            ("Dues under the Harbour Act 1999", None),
            ("Wages 2016-2019", None),
            ("2024 against 2023", None),
        ] {
            assert_eq!(year_of_title(title), expected, "{title}");
        }
    }
}
