//! The day on which a period begins.

use chrono::NaiveDate;
use itertools::Itertools;

use super::wording::{numbered, year};
use crate::tidy::pay::{Offset, Placing};
use crate::tidy::values::date::{self, Moment, Order};
use crate::tidy::values::{Habits, YEARS};
use crate::vocabulary::{Term, month, words};

/// How one table's periods are read.
#[derive(Clone, Copy, Debug)]
pub struct Calendar {
    pub order: Order,
    /// They may be counted from the commencement of an agreement.
    pub pay: bool,
}

/// What a text says about time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Period {
    pub date: Option<NaiveDate>,
    pub offset: Option<Offset>,
    /// The wording can mean nothing but a period. `2019` and a bare `Current` might.
    pub firm: bool,
    /// The date would be another with the day and month the other way round.
    pub ambiguous: bool,
}

impl Calendar {
    pub fn read(self, text: &str) -> Option<Period> {
        let moment = moments(text).next().map(|(moment, _)| moment);
        let day = moment
            .and_then(|m| m.day(m.requires().unwrap_or(self.order)))
            .or_else(|| month_in(text));
        let date = day.or_else(|| year_in(text));
        let Placing { offset, is_event } =
            if self.pay { Placing::of(text) } else { Placing::default() };
        (date.is_some() || offset.is_some() || is_event).then(|| Period {
            date,
            offset,
            firm: day.is_some() || is_event,
            ambiguous: moment.is_some_and(|moment| moment.is_ambiguous()),
        })
    }
}

impl Period {
    /// Whether it names a time of its own, as `Current` and `New` do not.
    pub fn is_definite(&self) -> bool {
        self.date.is_some()
            || self.firm
            || matches!(self.offset, Some(Offset::Months(_) | Offset::Year(_)))
    }

    pub fn same_time(&self, other: &Self) -> bool {
        // All that is known of `2nd increase` is that it is a period.
        let placed = self.date.is_some() || self.offset.is_some();
        placed && (self.date, self.offset) == (other.date, other.offset)
    }
}

/// The full dates in `text`, each with the order in which it spells out day and month, if it does.
fn moments(text: &str) -> impl Iterator<Item = (Moment, Option<Order>)> {
    let tokens = text.split(|c: char| c.is_whitespace() || "_()—–:;".contains(c));
    let tokens = tokens.map(|token| token.trim_matches(|c: char| !c.is_alphanumeric()));
    let tokens = tokens.filter(|token| !token.is_empty() && !Term::Link.is(token)).collect_vec();
    (0..tokens.len()).filter_map(move |start| {
        let spelled = || tokens.get(start..start + 3).filter(|three| three[2].len() == 4);
        let moment =
            Moment::parse(tokens[start]).or_else(|| Moment::parse(&spelled()?.join(" ")))?;
        let month_first = month(tokens[start]).map(|_| Order::MonthFirst);
        let day_first = || month(tokens.get(start + 1)?).map(|_| Order::DayFirst);
        Some((moment, moment.requires().or(month_first).or_else(day_first)))
    })
}

/// What the dates in a header or caption show of the order of day and month.
pub fn habits(text: &str) -> Habits {
    let mut habits = Habits::default();
    for (moment, order) in moments(text) {
        habits.note_period(moment, order);
    }
    habits
}

/// The first day of the month in `November - 2015`, `Nov-15`, `marzo de 2015`, `2015-11` or `11/2015`,
/// or of the first month in `Jan-Mar 2015`.
fn month_in(text: &str) -> Option<NaiveDate> {
    let parts = words(text).filter(|word| !Term::Link.is(word)).collect_vec();
    let named = parts.array_windows().enumerate().find_map(|(index, [name, year])| {
        let (last, meant) =
            (month(name)?, year.len() == 4 || text.contains(&format!("{name}-{year}")));
        let first = parts[..index].last().and_then(|before| month(before)).unwrap_or(last);
        let year = date::year(year).filter(|year| meant && YEARS.contains(year))?;
        NaiveDate::from_ymd_opt(year - i32::from(first > last), first, 1)
    });
    named.or_else(|| {
        let [a, b] = parts[..] else { return None };
        let (year, number) = year(a).map(|year| (year, b)).or_else(|| Some((year(b)?, a)))?;
        let month =
            number.parse().ok().filter(|_| number.len() == 2 && text.contains(['-', '/', '.']))?;
        // `2009-10` is two years.
        NaiveDate::from_ymd_opt(year, month, 1)
            .filter(|_| number == a || (year + 1) % 100 != month as i32)
    })
}

/// The first day of the first year in `2011`, `2009-10` or `FY2008`, or of its quarter in `Q2 2011`.
/// Nothing says when a week begins, or a quarter of a fiscal year.
fn year_in(text: &str) -> Option<NaiveDate> {
    let word = words(text).find(|word| year(word).is_some())?;
    let is_fiscal = !word.starts_with(char::is_numeric) || Term::FiscalYear.is_in(text);
    let month = match (numbered(text, Term::Week), numbered(text, Term::Quarter)) {
        (None, None) => 1,
        (None, Some(quarter @ 1..=4)) if !is_fiscal => 3 * quarter - 2,
        _ => return None,
    };
    NaiveDate::from_ymd_opt(year(word)?, month, 1)
}
