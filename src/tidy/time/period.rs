//! The day on which a period begins.

use std::ops::Range;
use std::sync::LazyLock;

use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use regex::Regex;

use super::wording::{numbered, year};
use super::{Offset, Placing};
use crate::tidy::values::Habits;
use crate::tidy::values::date::{self, Moment, Order};
use crate::vocabulary::{Term, YEARS, month, words};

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
    /// It is a fiscal or school year, so `date` orders it and says only its year.
    pub fiscal: bool,
    pub offset: Option<Offset>,
    /// The wording can mean nothing but a period. `2019` and a bare `Current` might.
    pub firm: bool,
    /// The date would be another with the day and month the other way round.
    pub ambiguous: bool,
}

impl Calendar {
    pub fn read(self, text: &str) -> Option<Period> {
        let moment = mentions(text).next().map(|mention| mention.moment);
        let day = moment
            .and_then(|m| m.day(m.requires().unwrap_or(self.order)))
            .or_else(|| month_in(text));
        let date = day.or_else(|| year_in(text));
        let Placing { offset, is_event } =
            if self.pay { Placing::of(text) } else { Placing::default() };
        (date.is_some() || offset.is_some() || is_event).then(|| Period {
            date,
            fiscal: day.is_none() && date.is_some() && names_fiscal_year(text),
            offset,
            firm: day.is_some() || is_event,
            ambiguous: moment.is_some_and(|moment| moment.is_ambiguous()),
        })
    }
}

impl Period {
    /// The day on which it is known to begin.
    pub fn start(&self) -> Option<NaiveDate> {
        self.date.filter(|_| !self.fiscal)
    }

    pub fn year(&self) -> Option<i32> {
        self.date.map(|date| date.year())
    }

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

/// A full date in a text.
pub struct Mention {
    pub span: Range<usize>,
    pub moment: Moment,
    /// The order in which it spells out day and month, if it does.
    pub order: Option<Order>,
}

pub fn mentions(text: &str) -> impl Iterator<Item = Mention> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[\pL\pN](?:[^\s_()—–:;]*[\pL\pN])?").expect("the pattern is valid")
    });
    let tokens = TOKEN.find_iter(text).filter(|token| !Term::Link.is(token.as_str())).collect_vec();
    (0..tokens.len()).filter_map(move |start| {
        let first = tokens[start];
        let spelled = || {
            let three = tokens.get(start..start + 3).filter(|three| three[2].len() == 4)?;
            let moment = Moment::parse(&three.iter().map(|token| token.as_str()).join(" "))?;
            Some((moment, three[2].end()))
        };
        let (moment, end) =
            Moment::parse(first.as_str()).map(|moment| (moment, first.end())).or_else(spelled)?;
        let month_first = month(first.as_str()).map(|_| Order::MonthFirst);
        let day_first = || month(tokens.get(start + 1)?.as_str()).map(|_| Order::DayFirst);
        let order = moment.requires().or(month_first).or_else(day_first);
        Some(Mention { span: first.start()..end, moment, order })
    })
}

/// What the dates in a header or caption show of the order of day and month.
pub fn habits(text: &str) -> Habits {
    let mut habits = Habits::default();
    for Mention { moment, order, .. } in mentions(text) {
        habits.note_period(moment, order);
    }
    habits
}

/// Whether its year need not start in January: `FY2008`, `Fiscal 2020`, `2009-10`, `2018/2019`.
fn names_fiscal_year(text: &str) -> bool {
    let is_two_years = |(first, second): (&str, &str)| {
        let next = year(first).map(|year| year + 1);
        next.is_some() && next == date::year(second)
    };
    Term::Fiscal.is_in(text)
        || words(text).any(|word| Term::FiscalYear.is(word.trim_end_matches(char::is_numeric)))
        || words(text).tuple_windows().any(is_two_years)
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
