//! How one column is written, and the reading of its cells by that.

use std::borrow::Cow;

use super::date::{self, Moment, Order};
use super::number::{Amount, DecimalMark, Side, with_share};
use crate::model::stats::{ColumnStats, Unit};
use crate::model::texts::Texts;
use crate::tidy::text::{narrow, squeeze};
use crate::vocabulary::{is_currency_sign, is_missing};

/// What most of a column's cells are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FormatKind {
    #[default]
    Text,
    /// Digits that name something, and stay as they are printed.
    Code,
    Number,
    Date,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ColumnFormat {
    pub kind: FormatKind,
    pub unit: Option<Unit>,
    pub mark: DecimalMark,
    pub stray_points: StrayPoints,
    /// The side whose amounts are below zero.
    pub negative: Option<Side>,
    pub order: Order,
    /// Two-digit years from this one on are in the twentieth century.
    pub century_from: u32,
    pub has_time: bool,
    /// Whether to read sums of money even where most of the column is words.
    pub money_in_text: bool,
    pub scanned: bool,
    /// What a steward has said that the amounts are to be multiplied by.
    pub scale: Option<u64>,
}

/// What to make of `91.101` in a column whose mark is the point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StrayPoints {
    #[default]
    Decimal,
    /// Among whole amounts such as `89,315` on a scan, it is a misread comma.
    Comma,
    /// Among such amounts in print it is the author's slip, which is not ours to correct.
    Unreadable,
}

impl FormatKind {
    /// Codes are counted as such, so that no view makes one number of `1.1` and `1.10`.
    pub fn settle(self, stats: ColumnStats) -> ColumnStats {
        match self {
            Self::Code => ColumnStats { codes: stats.codes + stats.numbers, numbers: 0, ..stats },
            _ => stats,
        }
    }
}

impl ColumnFormat {
    /// A cell that cannot be read keeps its text as its value. The `typed` ones are numbers or
    /// dates by the file's own word, and have a decimal point whatever the rest have.
    pub fn read_all(&self, cells: &Texts, typed: &[bool]) -> Texts {
        let stated = Self { mark: DecimalMark::Point, stray_points: StrayPoints::Decimal, ..*self };
        let (mut values, mut value) = (Texts::default(), String::new());
        for (row, cell) in cells.iter().enumerate() {
            let format = if typed.get(row) == Some(&true) { &stated } else { self };
            values.push(&format.value(cell, &mut value));
        }
        values
    }

    /// One cell's value. `buffer` may come to hold it.
    pub fn value<'c>(&self, cell: &'c str, buffer: &'c mut String) -> Cow<'c, str> {
        buffer.clear();
        match self.read(&narrow(cell), buffer) {
            Some(()) => Cow::Borrowed(buffer),
            None if matches!(self.kind, FormatKind::Number | FormatKind::Date)
                && is_missing(cell) =>
            {
                "".into()
            }
            None => squeeze(cell),
        }
    }

    fn read(&self, cell: &str, out: &mut String) -> Option<()> {
        match self.kind {
            FormatKind::Number => {
                let despeckled =
                    || Amount::parse(cell.trim_matches(is_speck)).filter(|_| self.scanned);
                let counted = || Amount::parse(with_share(cell)?.0);
                self.read_amount(Amount::parse(cell).or_else(counted).or_else(despeckled)?, out)
            }
            FormatKind::Text if self.money_in_text => {
                let is_money = |amount: &Amount<'_>| {
                    amount.unit == Some(Unit::Money)
                        && (!amount.is_plain() || cell.contains(is_currency_sign))
                };
                self.read_amount(Amount::parse(cell).filter(is_money)?, out)
            }
            FormatKind::Text | FormatKind::Code => None,
            FormatKind::Date => {
                let moment = Moment::parse(cell).or_else(|| Moment::parse_compact(cell));
                let moment = moment.or_else(|| Moment::parse_serial(cell))?;
                let (day, time) = moment.resolve(self.order, self.century_from)?;
                date::write(day, time.filter(|_| self.has_time), out);
                Some(())
            }
        }
    }

    fn read_amount(&self, amount: Amount<'_>, out: &mut String) -> Option<()> {
        let stray = || self.mark == DecimalMark::Point && amount.figures.contains('.');
        let mark = match self.stray_points {
            StrayPoints::Comma if stray() => DecimalMark::Comma,
            StrayPoints::Unreadable if stray() => return None,
            _ => self.mark,
        };
        amount.fits(mark).then(|| amount.signed(self.negative).write(mark, out))
    }
}

/// What OCR makes of dirt and of the remains of ruling lines.
fn is_speck(c: char) -> bool {
    matches!(c, '.' | ',' | ':' | ';' | '|' | '/' | '_' | '—' | '~' | '°' | '\'' | '‘' | '’' | ' ')
}
