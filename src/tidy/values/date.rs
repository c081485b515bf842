//! Dates and times as people spell them: `2/4/2012`, `21-Mar-20`, `July 1st, 2016 5:05 pm`.

use std::fmt::Write;
use std::ops::Range;

use chrono::{Datelike, Days, FixedOffset, NaiveDate, NaiveTime, Timelike};
use itertools::Itertools;

pub use crate::model::value::Order;
use crate::vocabulary::{Term, YEARS, is_weekday, month};

/// Two-digit years from this one on are in the twentieth century, as in POSIX, unless a column shows
/// that earlier ones are too.
pub const CENTURY_PIVOT: u32 = 69;
/// What follows the year, the month and the day in Chinese, Japanese and Korean.
const COUNTERS: [char; 6] = ['年', '月', '日', '년', '월', '일'];
/// Spreadsheets count days from this one. Only the counts from 1982 to 2036 are taken for dates.
const SERIAL_EPOCH: NaiveDate = NaiveDate::from_ymd_opt(1899, 12, 30).expect("it is a date");
const SERIAL_DAYS: Range<u32> = 30_000..50_000;
/// No spelling of a date and time is longer.
const MAX_LENGTH: usize = 48;

/// A printed date, with the day that it names under each order. At least one is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    day_first: Option<NaiveDate>,
    month_first: Option<NaiveDate>,
    pub time: Option<NaiveTime>,
    offset: Option<FixedOffset>,
    /// Its year, if that has only two digits.
    pub short_year: Option<u32>,
}

impl Moment {
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > MAX_LENGTH || !text.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let (date, time, offset) = split_time(text)?;
        let parts = parts(date)?;
        let (day_first, month_first) = readings(parts, date)?;
        let short_year =
            digits(parts[2]).filter(|_| parts[2].len() == 2 && digits(parts[0]) < Some(100));
        day_first.or(month_first).map(|_| Self { day_first, month_first, time, offset, short_year })
    }

    /// `20240314`, which is a date only under a header that says so.
    pub fn parse_compact(text: &str) -> Option<Self> {
        let day = NaiveDate::parse_from_str(text, "%Y%m%d").ok();
        day.filter(|day| text.len() == 8 && YEARS.contains(&day.year())).map(Self::on)
    }

    /// `45365`, which is what a spreadsheet leaves of a date that has lost its format.
    pub fn parse_serial(text: &str) -> Option<Self> {
        let days = digits(text).filter(|days| SERIAL_DAYS.contains(days))?;
        Some(Self::on(SERIAL_EPOCH.checked_add_days(Days::new(days.into()))?))
    }

    fn on(day: NaiveDate) -> Self {
        let day = Some(day);
        Self { day_first: day, month_first: day, time: None, offset: None, short_year: None }
    }

    /// Its day and time, in UTC if it gives an offset. Two-digit years are in the twentieth century
    /// from `century_from` on.
    pub fn resolve(
        &self,
        order: Order,
        century_from: u32,
    ) -> Option<(NaiveDate, Option<NaiveTime>)> {
        let mut day = self.day(order)?;
        if self.short_year.is_some_and(|year| (century_from..CENTURY_PIVOT).contains(&year)) {
            day = day.with_year(day.year() - 100)?;
        }
        let Some((time, offset)) = self.time.zip(self.offset) else {
            return Some((day, self.time));
        };
        let universal = day.and_time(time).checked_sub_offset(offset)?;
        Some((universal.date(), Some(universal.time())))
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

/// The three parts of a date, without its weekday and the `of` or `de` between them.
fn parts(date: &str) -> Option<[&str; 3]> {
    let is_between = |c: char| " /-.,\n'’".contains(c) || COUNTERS.contains(&c);
    let mut parts = date.split(is_between).filter(|part| !part.is_empty());
    if let Some(parts) = parts.clone().collect_array() {
        return Some(parts);
    }
    if let Ok(glued) = parts.clone().exactly_one() {
        // `14MAR2024`
        let (start, end) =
            (glued.find(char::is_alphabetic)?, glued.trim_end_matches(char::is_numeric).len());
        return Some([&glued[..start], glued.get(start..end)?, &glued[end..]]);
    }
    let first = parts.next().filter(|part| !is_weekday(part));
    first.into_iter().chain(parts).filter(|part| !Term::Link.is(part)).collect_array()
}

fn digits(text: &str) -> Option<u32> {
    text.bytes().all(|b| b.is_ascii_digit()).then(|| text.parse().ok())?
}

/// `7`, `07` or `7th`.
fn day_or_month(text: &str) -> Option<u32> {
    let figures = text.trim_end_matches(|c: char| !c.is_ascii_digit());
    let ordinal = figures == text || Term::OrdinalEnding.is(&text[figures.len()..]);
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
    let separator =
        ['/', '-', '.'].into_iter().find(|&s| text.trim_end_matches('.').matches(s).count() == 2);
    if named.is_none() && separator.is_none() && !text.ends_with(COUNTERS) {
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

/// Splits off a time of day, and its offset from UTC. One with a fraction of a second fails, since a
/// timestamp cannot hold it.
fn split_time(text: &str) -> Option<(&str, Option<NaiveTime>, Option<FixedOffset>)> {
    let Some((before, after)) = text.split_once(':') else { return Some((text, None, None)) };
    let (date, hour) = before.rsplit_once([' ', 'T'])?;
    let (after, offset) = match after.find(['+', '-']).map(|at| after.split_at(at)) {
        Some((after, hours)) if hours.len() == "+02".len() => {
            (after, Some(format!("{hours}00").parse().ok()?))
        }
        Some((after, offset)) => (after, Some(offset.parse().ok()?)),
        None => (after, None),
    };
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
    (digits(fraction)? == 0).then_some((date, Some(time), offset))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tidy::tests::seeded;

    fn read(text: &str, order: Order) -> Option<String> {
        let moment = Moment::parse(text)?;
        let mut out = String::new();
        let (day, time) = moment.resolve(order, CENTURY_PIVOT)?;
        write(day, time, &mut out);
        Some(out)
    }

    #[test]
    fn times_are_read_on_either_clock() {
        for text in [
            "2020-03-01T17:05:00Z",
            "2020-03-02T01:05:00+08:00",
            "2020-03-01 12:05:00-05",
            "1/3/20 17:05",
            "Sunday, March 1st, 2020 5:05 PM",
        ] {
            assert_eq!(read(text, Order::DayFirst).as_deref(), Some("2020-03-01 17:05:00"));
        }
    }

    #[test]
    fn a_day_is_read_in_any_language() {
        for text in [
            "14MAR2024",
            "14. März 2024",
            "14 de marzo de 2024",
            "jeudi 14 mars 2024",
            "2024年3月14日",
        ] {
            assert_eq!(read(text, Order::MonthFirst).as_deref(), Some("2024-03-14"), "{text}");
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
