//! Dates and times as people spell them: `2/4/2012`, `21-Mar-20`, `July 1st, 2016 5:05 pm`.

use std::fmt::Write;

use chrono::{Datelike, NaiveDate, NaiveTime, Timelike};
use itertools::Itertools;

use crate::tidy::text::is_one_of;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Two-digit years from this one on are in the twentieth century, as in POSIX.
const CENTURY_PIVOT: u32 = 69;
/// No spelling of a date and time is longer.
const MAX_LENGTH: usize = 48;

/// How `2/4/2012` is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

impl Order {
    /// What a warning says when nothing in a document shows the order.
    pub fn assumption(self) -> String {
        let first = if self == Self::DayFirst { "day" } else { "month" };
        format!("could have the day or the month first; {first} first was assumed")
    }
}

/// A printed date, with the day that it names under each order. At least one is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    day_first: Option<NaiveDate>,
    month_first: Option<NaiveDate>,
    pub time: Option<NaiveTime>,
}

impl Moment {
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > MAX_LENGTH {
            return None;
        }
        let (date, time) = split_time(text)?;
        let mut parts = date
            .split([' ', '/', '-', '.', ',', '\n'])
            .filter(|part| !part.is_empty() && *part != "of")
            .skip_while(|part| position(part, &WEEKDAYS).is_some());
        let parts =
            [parts.next()?, parts.next()?, parts.next().filter(|_| parts.next().is_none())?];
        let (day_first, month_first) = readings(parts, date)?;
        day_first.or(month_first).map(|_| Self { day_first, month_first, time })
    }

    pub fn day(&self, order: Order) -> Option<NaiveDate> {
        match order {
            Order::DayFirst => self.day_first,
            Order::MonthFirst => self.month_first,
        }
    }

    /// The only order under which this is a date.
    pub fn requires(&self) -> Option<Order> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(Order::DayFirst),
            (None, Some(_)) => Some(Order::MonthFirst),
            _ => None,
        }
    }

    /// The only order under which this is the first of a month.
    pub fn first_of_month(&self) -> Option<Order> {
        let is_first = |&order: &Order| self.day(order).is_some_and(|day| day.day() == 1);
        [Order::DayFirst, Order::MonthFirst].into_iter().filter(is_first).exactly_one().ok()
    }

    pub fn is_ambiguous(&self) -> bool {
        self.requires().is_none() && self.day_first != self.month_first
    }
}

/// Appends the canonical text of a day and its time.
pub fn write(day: NaiveDate, time: Option<NaiveTime>, out: &mut String) {
    // Writing to a string cannot fail.
    let _ = write!(out, "{:04}-{:02}-{:02}", day.year(), day.month(), day.day());
    if let Some(time) = time {
        let _ = write!(out, " {:02}:{:02}:{:02}", time.hour(), time.minute(), time.second());
    }
}

/// The number of a month, from its name or three or more of its first letters.
pub fn month(name: &str) -> Option<u32> {
    position(name, &MONTHS)
}

/// A year of two or four digits.
pub fn year(text: &str) -> Option<i32> {
    let year = match (text.len(), digits(text)?) {
        (4, year @ 1000..) => year,
        (2, year @ CENTURY_PIVOT..) => 1900 + year,
        (2, year) => 2000 + year,
        _ => return None,
    };
    year.try_into().ok()
}

fn position(word: &str, names: &[&str]) -> Option<u32> {
    let starts = |name: &str| name.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    if word.len() < "may".len() {
        return None;
    }
    (1..).zip(names).find(|(_, name)| starts(name)).map(|(number, _)| number)
}

fn digits(text: &str) -> Option<u32> {
    text.bytes().all(|b| b.is_ascii_digit()).then(|| text.parse().ok())?
}

/// `7`, `07` or `7th`.
fn day_or_month(text: &str) -> Option<u32> {
    let figures = text.trim_end_matches(char::is_alphabetic);
    let ordinal = is_one_of(&text[figures.len()..], &["", "st", "nd", "rd", "th"]);
    digits(figures).filter(|_| ordinal && figures.len() <= 2)
}

/// The day that three parts name with the day first, and with the month first.
fn readings([a, b, c]: [&str; 3], text: &str) -> Option<(Option<NaiveDate>, Option<NaiveDate>)> {
    let certain = |year, month, day| {
        let date = NaiveDate::from_ymd_opt(year, month, day);
        Some((date, date))
    };
    if let Some(month) = month(a) {
        return certain(year(c)?, month, day_or_month(b)?);
    }
    let named = month(b);
    let separator = ['/', '-', '.'].into_iter().find(|&s| text.matches(s).count() == 2);
    if named.is_none() && separator.is_none() {
        return None;
    }
    if a.len() == 4 {
        return certain(year(a)?, named.or_else(|| day_or_month(b))?, day_or_month(c)?);
    }
    let (first, year) = (day_or_month(a)?, year(c)?);
    if let Some(month) = named {
        return certain(year, month, first);
    }
    // `1.2.10` is a clause or a version.
    if separator == Some('.') && c.len() == 2 && (a.len() < 2 || b.len() < 2) {
        return None;
    }
    let second = day_or_month(b)?;
    Some((
        NaiveDate::from_ymd_opt(year, second, first),
        NaiveDate::from_ymd_opt(year, first, second),
    ))
}

/// Splits off a time of day. One that a timestamp cannot hold exactly, because it has a fraction
/// or an offset from UTC, fails.
fn split_time(text: &str) -> Option<(&str, Option<NaiveTime>)> {
    let Some((before, after)) = text.split_once(':') else { return Some((text, None)) };
    let (date, hour) = before.rsplit_once([' ', 'T'])?;
    let after = after.strip_suffix("+00:00").unwrap_or(after);
    let clock = after.trim_end_matches(|c: char| c.is_alphabetic() || c == ' ');
    let hour = match (digits(hour)?, after[clock.len()..].trim()) {
        (hour, "" | "Z" | "UTC") => hour,
        (hour @ 1..=12, "am" | "AM") => hour % 12,
        (hour @ 1..=12, "pm" | "PM") => hour % 12 + 12,
        _ => return None,
    };
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    let (minute, second) = clock.split_once(':').unwrap_or((clock, "0"));
    let time = NaiveTime::from_hms_opt(hour, digits(minute)?, digits(second)?)?;
    (digits(fraction)? == 0).then_some((date, Some(time)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tidy::tests::seeded;

    fn read(text: &str, order: Order) -> Option<String> {
        let moment = Moment::parse(text)?;
        let mut out = String::new();
        write(moment.day(order)?, moment.time, &mut out);
        Some(out)
    }

    #[test]
    fn times_are_read_on_either_clock() {
        for text in ["2020-03-01T17:05:00Z", "1/3/20 17:05", "Sunday, March 1st, 2020 5:05 PM"] {
            assert_eq!(read(text, Order::DayFirst).as_deref(), Some("2020-03-01 17:05:00"));
        }
    }

    #[test]
    fn what_is_no_date_or_would_lose_detail_is_refused() {
        for text in ["1.2.10", "31/31/2020", "1 2 2020", "2020-03-01 17:05:00.25", "10:30", "May"] {
            assert_eq!(Moment::parse(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_printed_date_reads_back(
            days in 0u64..30_000,
            (format, order) in prop::sample::select(vec![
                ("%F", Order::MonthFirst), ("%d/%m/%Y", Order::DayFirst),
                ("%-m/%-d/%y", Order::MonthFirst), ("%d.%m.%y", Order::DayFirst),
                ("%d-%b-%y", Order::MonthFirst), ("%B %-d, %Y", Order::DayFirst),
            ]),
        ) {
            let day = NaiveDate::from_ymd_opt(1970, 1, 1).unwrap() + chrono::Days::new(days);
            prop_assert_eq!(read(&day.format(format).to_string(), order), Some(day.to_string()));
        }
    }
}
