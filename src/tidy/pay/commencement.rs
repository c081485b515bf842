//! Periods that are counted from the day on which an agreement takes effect.

use chrono::NaiveDate;
use itertools::Itertools;

use crate::tidy::time::Period;
use crate::vocabulary::{self, Term, words};

/// `period_months` of a period that is only known to come before commencement.
const SOME_TIME_BEFORE: i32 = -1;
const DAYS_PER_MONTH: f64 = 30.44;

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

/// Months from commencement. A period that cannot be placed gets none, and only one gets 0, since
/// a wrong answer is worse than a missing one.
pub fn months(periods: &[Option<Period>]) -> Vec<Option<i32>> {
    let periods = &without_rival_starts(periods)[..];
    let offsets = periods.iter().map(|period| period.and_then(|p| p.offset)).collect_vec();
    // Of two columns for that day, the later has the rise applied.
    let stated = offsets.iter().rposition(|&offset| offset == Some(Offset::Months(0)));
    let first =
        |offset: &Option<Offset>| matches!(offset, Some(Offset::FirstEvent | Offset::Year(1)));
    let start =
        stated.or_else(|| offsets.iter().position(first)).or_else(|| after_current(periods));
    let start_date = start.and_then(|index| periods[index]).filter(|p| p.firm).and_then(|p| p.date);
    // After a column for commencement, `Year 1` is the end of that year.
    let years_end = stated.is_some() && offsets.contains(&Some(Offset::Year(1)));
    let place = |(index, period): (usize, &Option<Period>)| {
        let period = (*period)?;
        let since = period.date.zip(start_date).map(|(date, start)| months_between(start, date));
        let months = match period.offset {
            _ if Some(index) == start => return Some(0),
            Some(Offset::Months(months)) => Some(months),
            Some(Offset::Before) => Some(since.unwrap_or(0).min(SOME_TIME_BEFORE)),
            Some(Offset::Year(year)) => Some(12 * (year - i32::from(!years_end))),
            _ => since.or(start.filter(|&start| index < start).map(|_| SOME_TIME_BEFORE)),
        };
        months.filter(|&months| months != 0)
    };
    periods.iter().enumerate().map(place).collect()
}

/// If several columns each give their own `Date of effect`, those words only introduce a date.
fn without_rival_starts(periods: &[Option<Period>]) -> Vec<Option<Period>> {
    let is_dated_start = |p: &Period| p.offset == Some(Offset::Months(0)) && p.date.is_some();
    let rivals =
        !periods.iter().flatten().filter(|p| is_dated_start(p)).map(|p| p.date).all_equal();
    let plain =
        |p: Period| if rivals && is_dated_start(&p) { Period { offset: None, ..p } } else { p };
    periods.iter().map(|period| period.map(plain)).collect()
}

/// In `Current`, `1 July 2019`, `1 July 2020`, the first date is when the new rates commence.
fn after_current(periods: &[Option<Period>]) -> Option<usize> {
    let turns = |[before, after]: &[Option<Period>; 2]| {
        before.is_some_and(|p| p.offset == Some(Offset::Before))
            && after.is_some_and(|p| p.firm && p.offset.is_none())
    };
    periods.array_windows().position(turns).map(|index| index + 1)
}

/// Rounded, but never to 0 for another day, which would then pass for commencement.
fn months_between(start: NaiveDate, date: NaiveDate) -> i32 {
    let days = (date - start).num_days() as f64;
    let months = (days / DAYS_PER_MONTH).round();
    (if months == 0.0 { days.clamp(-1.0, 1.0) } else { months }) as i32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tidy::time::Calendar;
    use crate::tidy::values::date::Order;

    const PAY: Calendar = Calendar { order: Order::DayFirst, pay: true };

    fn placed(headers: &[&str]) -> Vec<Option<i32>> {
        months(&headers.iter().map(|header| PAY.read(header)).collect_vec())
    }

    #[test]
    fn wordings_are_placed_relative_to_commencement() {
        for (header, months) in [
            ("Rate prior to the commencement date", -1),
            ("pre-lodgement", -1),
            ("Existing rates", -1),
            ("After a 3% rise on commencement", 0),
            ("From the start of the deal", 0),
            ("+12 months 2.0%", 12),
            ("18mths post", 18),
            ("twenty-four months from commencement", 24),
            ("Two years after commencement", 24),
            ("First anniversary of commencement", 12),
            ("52 weeks from commencement", 12),
            ("Year 3 rise", 24),
            ("2 year anniversary", 24),
            ("24 month anniversary", 24),
            ("On commencement, or 12 weeks after the vote", 0),
        ] {
            assert_eq!(placed(&[header]), [Some(months)], "{header}");
        }
    }

    #[test]
    fn lengths_of_time_are_no_periods() {
        for header in
            ["Over 2 years", "12 months of service", "10-Month", "Starting salary", "Before tax"]
        {
            assert_eq!(PAY.read(header), None, "{header}");
        }
    }

    #[test]
    fn dates_are_placed_only_when_commencement_is_known() {
        assert_eq!(placed(&["Current", "2/4/2012", "1 July 2013"]), [Some(-1), Some(0), Some(15)]);
        assert_eq!(placed(&["1/7/13", "Commencement", "July 2017"]), [Some(-1), Some(0), None]);
        assert_eq!(
            placed(&["Date of effect 1 July 2012", "Date of effect 1 July 2013"]),
            [None, None]
        );
    }

    #[test]
    fn only_one_period_is_commencement() {
        assert_eq!(
            placed(&["On approval", "Commencement", "Year 1"]),
            [Some(-1), Some(0), Some(12)]
        );
        assert_eq!(placed(&["Old", "On approval", "Year 2"]), [Some(-1), Some(0), Some(12)]);
    }
}
