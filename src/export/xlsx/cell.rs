//! What a value becomes in a sheet. One that Excel would alter stays text.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

use crate::model::rows::ColumnType;

/// Excel sets any further digit of a number to 0.
const DIGITS: usize = 15;
/// The most decimals that a number format may have.
const FORMAT_DECIMALS: u8 = 30;
/// Excel counts days from here. It takes 1900 for a leap year, so the count holds from March on.
const DAY_ZERO: NaiveDateTime =
    NaiveDate::from_ymd_opt(1899, 12, 30).expect("a date").and_time(NaiveTime::MIN);
const MILLISECONDS_A_DAY: f64 = 86_400_000.0;

#[derive(Debug, PartialEq)]
pub enum ExcelValue<'a> {
    /// Dates and times too, which only their format tells from numbers.
    Number(f64),
    Boolean(bool),
    Text(&'a str),
}

impl<'a> ExcelValue<'a> {
    pub fn of(text: &'a str, column_type: ColumnType) -> Self {
        let number = || text.parse().ok().filter(|n: &f64| n.is_normal() || *n == 0.0);
        let typed = match column_type {
            ColumnType::Exact { .. } if significant_digits(text) > DIGITS => None,
            ColumnType::Exact { .. } | ColumnType::Float => number().map(Self::Number),
            ColumnType::Date => text.parse::<NaiveDate>().ok().and_then(|day| serial(day.into())),
            ColumnType::Timestamp => {
                NaiveDateTime::parse_from_str(text, "%F %T%.f").ok().and_then(serial)
            }
            ColumnType::Boolean => text.parse().ok().map(Self::Boolean),
            ColumnType::Text => None,
        };
        typed.unwrap_or(Self::Text(text))
    }
}

/// Shows every digit, with no thousands separator, since an integer may be a year or a code.
pub fn number_format(column_type: ColumnType) -> String {
    match column_type {
        ColumnType::Exact { decimals: 0 } => "0".to_owned(),
        ColumnType::Exact { decimals } => {
            format!("0.{}", "0".repeat(decimals.min(FORMAT_DECIMALS).into()))
        }
        ColumnType::Date => "yyyy-mm-dd".to_owned(),
        ColumnType::Timestamp => "yyyy-mm-dd hh:mm:ss".to_owned(),
        ColumnType::Float | ColumnType::Boolean | ColumnType::Text => "General".to_owned(),
    }
}

fn significant_digits(number: &str) -> usize {
    number.trim_matches(['-', '.', '0']).bytes().filter(u8::is_ascii_digit).count()
}

/// Excel's times end with the year 9999, and at the millisecond.
fn serial(time: NaiveDateTime) -> Option<ExcelValue<'static>> {
    let fits = ((1900, 3)..=(9999, 12)).contains(&(time.year(), time.month()))
        && time.nanosecond().is_multiple_of(1_000_000);
    fits.then(|| {
        ExcelValue::Number((time - DAY_ZERO).num_milliseconds() as f64 / MILLISECONDS_A_DAY)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXACT: ColumnType = ColumnType::Exact { decimals: 2 };

    #[test]
    fn numbers_and_times_are_typed() {
        for (text, column_type, number) in [
            ("-1234567890123.45", EXACT, -1_234_567_890_123.45),
            ("100000000000000000000.00", EXACT, 1e20),
            ("0.00", EXACT, 0.0),
            ("0.30000000000000004", ColumnType::Float, 0.1 + 0.2),
            ("1900-03-01", ColumnType::Date, 61.0),
            ("2020-03-01 18:00:00", ColumnType::Timestamp, 43_891.75),
        ] {
            assert_eq!(ExcelValue::of(text, column_type), ExcelValue::Number(number));
        }
    }

    #[test]
    fn what_excel_would_alter_stays_text() {
        for (text, column_type) in [
            ("1234567890123456", EXACT),
            ("10000000000000.01", EXACT),
            ("inf", ColumnType::Float),
            ("1899-12-31", ColumnType::Date),
            ("+10000-01-01", ColumnType::Date),
            ("2020-03-01 18:00:00.000001", ColumnType::Timestamp),
            ("007", ColumnType::Text),
        ] {
            assert_eq!(ExcelValue::of(text, column_type), ExcelValue::Text(text));
        }
    }
}
