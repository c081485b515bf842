//! Prints a workbook's typed values as text that reads back without loss.

use std::borrow::Cow;

use calamine::{DataRef, ExcelDateTime};
use chrono::NaiveTime;

/// Spreadsheets keep this many digits; the rest of a float is noise from binary fractions.
const SIGNIFICANT_DIGITS: usize = 15;

/// The part of a cell's number format that changes what its digits mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    #[default]
    Plain,
    Percent,
    /// A code padded with zeros to this many digits.
    Padded(usize),
}

impl Notation {
    pub fn of(format: &str) -> Self {
        let mut unquoted = format.split('"').step_by(2);
        if unquoted.any(|part| part.replace("\\%", "").replace("_%", "").contains('%')) {
            Self::Percent
        } else if format.len() > 1 && format.bytes().all(|byte| byte == b'0') {
            Self::Padded(format.len().min(SIGNIFICANT_DIGITS))
        } else {
            Self::Plain
        }
    }
}

pub fn value<'a>(value: &'a DataRef, notation: Notation) -> Cow<'a, str> {
    match value {
        DataRef::Empty => "".into(),
        DataRef::SharedString(text) => lines(text),
        DataRef::String(text) | DataRef::DurationIso(text) => lines(text),
        DataRef::Int(whole) if notation == Notation::Plain => whole.to_string().into(),
        DataRef::Int(whole) => number(*whole as f64, notation).into(),
        DataRef::Float(real) => number(*real, notation).into(),
        DataRef::Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.into(),
        DataRef::DateTime(moment) => date(moment).into(),
        DataRef::DateTimeIso(text) => text.trim_end_matches("T00:00:00").replace('T', " ").into(),
        DataRef::Error(error) => error.to_string().into(),
    }
}

fn lines(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

fn number(value: f64, notation: Notation) -> String {
    match notation {
        Notation::Percent => format!("{}%", rounded(value * 100.0)),
        Notation::Padded(width) if value.fract() == 0.0 => format!("{:0width$}", rounded(value)),
        _ => rounded(value).to_string(),
    }
}

/// Whole numbers are left alone, since a 16-digit one is an identifier. Adding zero clears `-0`.
fn rounded(value: f64) -> f64 {
    if value.fract() == 0.0 {
        return value + 0.0;
    }
    format!("{value:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(value)
}

fn date(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || (0.0..1.0).contains(&days) {
        let seconds = (days.abs() * 86_400.0).round() as u64;
        let sign = if days < 0.0 { "-" } else { "" };
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.as_datetime() {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date().to_string(),
        Some(moment) => moment.to_string(),
        None => number(days, Notation::Plain),
    }
}

#[cfg(test)]
mod tests {
    use calamine::ExcelDateTimeType::{DateTime, TimeDelta};

    use super::*;

    #[test]
    fn numbers_lose_binary_noise_and_never_take_an_exponent() {
        for (real, format, printed) in [
            (0.1 + 0.2, "General", "0.3"),
            (76_912.07_f64.next_up(), "#,##0", "76912.07"),
            (1e21, "General", "1000000000000000000000"),
            (1.5e-7, "0.00E+00", "0.00000015"),
            (-0.0, "0", "0"),
            (0.035, "0.0%", "3.5%"),
            (3.5, "0.0\"%\"", "3.5"),
            (7.0, "000", "007"),
        ] {
            assert_eq!(number(real, Notation::of(format)), printed);
        }
    }

    #[test]
    fn dates_and_times_are_iso() {
        for (days, kind, printed) in [
            (43_924.0, DateTime, "2020-04-03"),
            (43_924.5, DateTime, "2020-04-03 12:00:00"),
            (0.75, DateTime, "18:00:00"),
            (1.5, TimeDelta, "36:00:00"),
        ] {
            assert_eq!(date(&ExcelDateTime::new(days, kind, false)), printed);
        }
    }
}
