//! Rows that add up other rows, labelled or not, are set apart so that sums stay true.

use itertools::Itertools;

use super::Style;
use super::draft::{Draft, Field, Origin};
use super::text::{is_one_of, strip_marks, words};
use super::values::Kind;
use crate::model::stats::Unit;
use crate::model::table::{SetApart, SetApartKind};

const TOTAL_WORDS: &[&str] =
    &["total", "totals", "subtotal", "subtotals", "sum", "summe", "gesamt", "totaal", "totale"];
const QUALIFIERS: &[&str] = &["grand", "sub", "overall", "all"];
/// However many rounded rows it adds, a total is off by no more than this share.
const MAX_ROUNDING: f64 = 0.002;

/// A last row that does not call itself a total must sum this many rows, in this many columns.
const LAST_TERMS: usize = 4;
const LAST_COLUMNS: usize = 2;

/// What a row's labels say.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    /// `Total` and nothing else.
    Stated,
    /// `Total staff`, or no label at all: a total only if it adds up.
    Possible,
    /// Any name on the last row, such as the country below its states: it must add up beyond doubt.
    Last,
    None,
}

/// Takes the totals out of `draft`, and gives the rows that they had.
pub fn set_apart(draft: &mut Draft, style: Style) -> Vec<usize> {
    let totals = find(draft, style);
    if totals.is_empty() || totals.len() == draft.rows() {
        return Vec::new();
    }
    for &row in &totals {
        let cells = printed_fields(draft).map(|field| &field.printed[row]);
        let text = cells.filter(|text| !text.is_empty()).join(" | ");
        draft.set_apart.push(SetApart {
            kind: SetApartKind::Total,
            page: draft.pages[row],
            text,
            label: String::new(),
            cells: Vec::new(),
        });
    }
    let kept = (0..draft.rows()).filter(|row| totals.binary_search(row).is_err()).collect_vec();
    draft.select(&kept);
    totals
}

fn printed_fields(draft: &Draft) -> impl Iterator<Item = &Field> + Clone {
    draft.fields.iter().filter(|field| field.origin == Origin::Column)
}

fn find(draft: &Draft, style: Style) -> Vec<usize> {
    let numeric = printed_fields(draft).filter(|field| field.kind == Kind::Number);
    let mut sums = numeric.map(Sums::new).collect_vec();
    let mut totals = Vec::new();
    if sums.is_empty() {
        return totals;
    }
    // Sums are only brought up to date when a row may be a total, which in most files is never.
    let mut summed = 0;
    for row in 0..draft.rows() {
        let claim = claim(draft, row, style);
        if claim == Claim::None {
            continue;
        }
        sums.iter_mut().for_each(|sums| (summed..row).for_each(|row| sums.add(row)));
        summed = row;
        let is_total = match claim {
            Claim::Possible => adds_up(&sums, row, 1),
            Claim::Last => row >= LAST_TERMS && adds_up(&sums, row, LAST_COLUMNS),
            _ => true,
        };
        if is_total {
            totals.push(row);
            sums.iter_mut().for_each(|sums| sums.close(row));
            summed = row + 1;
        }
    }
    totals
}

fn claim(draft: &Draft, row: usize, style: Style) -> Claim {
    let is_label = |field: &&Field| match field.values[row].as_bytes() {
        [] => false,
        [b'0'..=b'9' | b'-', ..] => field.kind != Kind::Number,
        _ => true,
    };
    let mut labels = printed_fields(draft).filter(is_label).map(|field| &field.values[row]);
    let Some(first) = labels.next() else {
        let gap = |field: &Field| field.printed[row].is_empty() && !field.printed[0].is_empty();
        return if printed_fields(draft).any(gap) { Claim::Possible } else { Claim::None };
    };
    match (labels.next(), style) {
        (None, _) => match claim_of(first) {
            Claim::None if row + 1 == draft.rows() => Claim::Last,
            claim => claim,
        },
        // On a page, a subtotal may stand beside the name of its group.
        (Some(second), Style::Page) if labels.next().is_none() => claim_of(second),
        // A data file's last row may have a currency or a date beside the word.
        _ if row + 1 == draft.rows() && claim_of(first) == Claim::Stated => Claim::Possible,
        _ => Claim::None,
    }
}

fn claim_of(label: &str) -> Claim {
    let is_total = |word: &str| is_one_of(word, TOTAL_WORDS);
    let mut words = words(strip_marks(label));
    if !words.clone().any(is_total) {
        Claim::None
    } else if words.all(|word| is_total(word) || is_one_of(word, QUALIFIERS)) {
        Claim::Stated
    } else {
        Claim::Possible
    }
}

/// Whether `least` of the row's numbers are sums, and at least half. The rest may be averages.
fn adds_up(sums: &[Sums<'_>], row: usize, least: usize) -> bool {
    let summable = sums.iter().filter(|sums| sums.field.unit != Some(Unit::Percent));
    let verdicts = summable.filter_map(|sums| sums.matches(row)).collect_vec();
    let hits = verdicts.iter().filter(|&&matches| matches).count();
    hits >= least && hits * 2 >= verdicts.len()
}

/// A column's running sums.
struct Sums<'d> {
    field: &'d Field,
    /// Since the last total.
    recent: Sum,
    /// Since the last total of totals.
    block: Sum,
    all: Sum,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    terms: u32,
}

impl<'d> Sums<'d> {
    fn new(field: &'d Field) -> Self {
        Self { field, recent: Sum::default(), block: Sum::default(), all: Sum::default() }
    }

    fn term(&self, row: usize) -> Option<f64> {
        self.field.number(row).filter(|&number| number != 0.0)
    }

    fn add(&mut self, row: usize) {
        if let Some(term) = self.term(row) {
            for sum in [&mut self.recent, &mut self.block, &mut self.all] {
                *sum = Sum { value: sum.value + term, terms: sum.terms + 1 };
            }
        }
    }

    /// Starts afresh the sums that the total at `row` ends.
    fn close(&mut self, row: usize) {
        if self.block.terms > self.recent.terms && self.equals(self.block, row) {
            self.block = Sum::default();
        }
        self.recent = Sum::default();
    }

    /// Whether the row's number is one of the sums, if it has a number.
    fn matches(&self, row: usize) -> Option<bool> {
        self.term(row)?;
        Some([self.recent, self.block, self.all].into_iter().any(|sum| self.equals(sum, row)))
    }

    /// Allows for the rounding of each term.
    fn equals(&self, sum: Sum, row: usize) -> bool {
        let Some(number) = self.term(row) else { return false };
        let fraction = self.field.values[row].split_once('.').map_or("", |(_, digits)| digits);
        let half_unit = fraction.bytes().take(2).fold(0.5, |unit, _| unit / 10.0);
        let rounding = (half_unit * f64::from(sum.terms)).min(number.abs() * MAX_ROUNDING);
        sum.terms > 1 && (sum.value - number).abs() <= rounding
    }
}
