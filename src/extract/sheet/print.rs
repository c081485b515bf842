//! Prints a workbook's typed values as text that reads back without loss.

use std::borrow::Cow;

use calamine::{DataRef, ExcelDateTime};
use chrono::NaiveTime;

use super::notation::NumberFormat;

/// Spreadsheets keep this many digits; the rest of a float is noise from binary fractions.
const SIGNIFICANT_DIGITS: usize = 15;

const SECONDS_PER_DAY: f64 = 86_400.0;

/// A value's text, and whether that is a canonical number or date.
pub fn value<'a>(value: &'a DataRef, notation: &NumberFormat) -> (Cow<'a, str>, bool) {
    let is_amount = !matches!(notation, NumberFormat::Code(_));
    match value {
        DataRef::Empty => ("".into(), false),
        DataRef::SharedString(text) => (lines(text), false),
        DataRef::String(text) => (lines(text), false),
        DataRef::Int(whole) if *notation == NumberFormat::Plain => (whole.to_string().into(), true),
        DataRef::Int(whole) => (number(*whole as f64, notation).into(), is_amount),
        DataRef::Float(real) => (number(*real, notation).into(), is_amount),
        DataRef::Bool(truth) => (if *truth { "TRUE" } else { "FALSE" }.into(), false),
        DataRef::DateTime(moment) => (date(moment).into(), !is_time(moment)),
        DataRef::DateTimeIso(text) => {
            (text.trim_end_matches("T00:00:00").replace('T', " ").into(), true)
        }
        DataRef::DurationIso(text) => {
            (seconds(text).map_or(text.into(), |s| time(s).into()), false)
        }
        DataRef::Error(error) => (error.to_string().into(), false),
    }
}

fn lines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

fn number(value: f64, notation: &NumberFormat) -> String {
    match notation {
        NumberFormat::Percent => format!("{}%", rounded(value * 100.0)),
        NumberFormat::Money(sign) if sign.ends_with(char::is_alphabetic) => {
            format!("{sign} {}", rounded(value))
        }
        NumberFormat::Money(sign) => format!("{sign}{}", rounded(value)),
        NumberFormat::Code(pattern) if value.fract() == 0.0 && value >= 0.0 => code(value, pattern),
        _ => rounded(value).to_string(),
    }
}

/// Puts digits in the place of a pattern's zeros, from the right: 1108 in `00-00-00` is `00-11-08`.
fn code(value: f64, pattern: &str) -> String {
    let mut digits = rounded(value).to_string();
    let filled =
        pattern.chars().rev().map(|c| if c == '0' { digits.pop().unwrap_or(c) } else { c });
    let filled: Vec<char> = filled.collect();
    digits.extend(filled.into_iter().rev());
    digits
}

/// Whole numbers are left alone, since a 16-digit one is an identifier. Adding zero clears `-0`.
fn rounded(value: f64) -> f64 {
    if value.fract() == 0.0 {
        return value + 0.0;
    }
    format!("{value:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(value)
}

fn is_time(moment: &ExcelDateTime) -> bool {
    moment.is_duration() || (0.0..1.0).contains(&moment.as_f64())
}

fn time(seconds: f64) -> String {
    let sign = if seconds < 0.0 { "-" } else { "" };
    let seconds = seconds.abs().round() as u64;
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// The length of a duration such as `PT08H30M00S`.
fn seconds(duration: &str) -> Option<f64> {
    let (sign, rest) = duration.split_once('P')?;
    let parts = rest.split_inclusive(['D', 'H', 'M', 'S']).map(|part| {
        let units = [('D', SECONDS_PER_DAY), ('H', 3600.0), ('M', 60.0), ('S', 1.0)];
        units.into_iter().find_map(|(unit, length)| {
            Some(part.trim_start_matches('T').strip_suffix(unit)?.parse::<f64>().ok()? * length)
        })
    });
    Some(parts.sum::<Option<f64>>()? * if sign == "-" { -1.0 } else { 1.0 })
}

fn date(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if is_time(moment) {
        return time(days * SECONDS_PER_DAY);
    }
    match moment.as_datetime() {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date().to_string(),
        Some(moment) => moment.to_string(),
        None => rounded(days).to_string(),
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
            (1108.0, r"00\-00\-00", "00-11-08"),
            (12345.0, "000", "12345"),
            (-1.759, "#,##0.00\\ [$€-407];[Red]-#,##0.00\\ [$€-407]", "€-1.759"),
            (12.5, r#"_("$"* #,##0.00_)"#, "$12.5"),
            (12.5, r#"0.00" CHF""#, "CHF 12.5"),
            (12.5, r#"[$-409]0.0" kg""#, "12.5"),
        ] {
            assert_eq!(number(real, &NumberFormat::of(format)), printed);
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
