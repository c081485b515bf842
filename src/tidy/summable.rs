//! Tells columns of amounts from those of other numbers.

use itertools::Itertools;

use super::draft::Field;
use super::values::{FormatKind, Look};
use crate::model::stats::Unit;
use crate::vocabulary::{Term, words};

/// Rows enough to show that a column only numbers them.
pub const SERIAL_ROWS: usize = 3;

/// Whether a column's numbers are amounts, and not percentages, serial numbers, years or codes.
pub fn is_summable(field: &Field, is_first: bool) -> bool {
    // `No.` heads counts too, but those differ in length.
    let is_code = || {
        let lengths =
            field.values.iter().filter(|value| value.starts_with(char::is_numeric)).map(str::len);
        names_codes(field) && (is_first || lengths.dedup().nth(1).is_none())
    };
    let numbers = (0..field.values.len()).filter_map(|line| field.number(line));
    let is_serial = || {
        let steps =
            numbers.clone().take(2 * SERIAL_ROWS).tuple_windows().map(|(a, b)| b - a).collect_vec();
        steps.len() + 1 >= SERIAL_ROWS && steps.iter().all(|&step| step == 1.0) && is_first
    };
    let are_years = || {
        field
            .values
            .iter()
            .filter(|value| Look::of(value).is_value())
            .all(|value| Look::of(value) == Look::Year)
    };
    field.kind() == FormatKind::Number
        && field.format.unit != Some(Unit::Percent)
        && !is_code()
        && !is_serial()
        && !are_years()
}

/// Whether a column's header ends in the likes of `No.` or `code`.
pub fn names_codes(field: &Field) -> bool {
    words(&field.header.text()).next_back().is_some_and(|last| Term::Code.is(last))
}
