//! Checks a reading against its pages, and words what it finds. One cause gives one finding.

mod doubts;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::apply::Body;
use super::draft::{Draft, Field};
use super::infer::TotalCheck;
use super::layout::Layout;
use super::summable::{is_summable, names_codes};
use super::values::date::Order;
use super::values::{Assumption, FormatKind};
use crate::model::diagnostic::{Diagnostic, FindingKind};
use crate::model::table::{CellIndex, Table, Totals};
use crate::model::value::ValueType;
use crate::model::words::{count, gist};
use crate::vocabulary::Term;

/// Of a cell that a message quotes.
const QUOTED_CHARS: usize = 40;

/// Of a sum that a message gives.
const MOST_DECIMALS: usize = 4;

/// Fewer numbers among words are as likely a form or a formula as a column of amounts.
const FEWEST_AMOUNTS: u64 = 3;

pub struct Findings {
    diagnostics: Vec<Diagnostic>,
    /// Each with a finding whose message is only what it was assumed of.
    assumed: Vec<(Assumption, Diagnostic)>,
    /// The totals that stay rows, each with a message that only names it.
    kept: Vec<Diagnostic>,
    /// The position and the first page of the table that is being read.
    table: Option<(usize, u32)>,
}

impl Findings {
    /// Starts with what extraction found.
    pub fn new(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, assumed: Vec::new(), kept: Vec::new(), table: None }
    }

    pub fn start_table(&mut self, page: u32) {
        self.table = Some((self.table.map_or(0, |(position, _)| position + 1), page));
    }

    pub fn remark(&mut self, message: String) {
        self.diagnostics.push(Diagnostic::remark(message));
    }

    pub fn assume(&mut self, assumption: Assumption, subject: String) {
        let page = self.table.map_or(1, |(_, page)| page);
        self.assumed.push((assumption, self.in_table(FindingKind::Assumed, page, subject)));
    }

    fn in_table(&self, kind: FindingKind, page: u32, message: String) -> Diagnostic {
        Diagnostic {
            table: self.table.map(|(position, _)| position),
            ..Diagnostic::finding(kind, page, message)
        }
    }

    /// Words a finding about one cell of the draft.
    fn about(
        &self,
        kind: FindingKind,
        draft: &Draft,
        cell: CellIndex,
        message: &str,
    ) -> Diagnostic {
        let (page, cell) =
            (draft.pages[cell.row], draft.fields[cell.column].addresses.get(cell.row));
        Diagnostic { cell, ..self.in_table(kind, page, format!("page {page}: {message}")) }
    }

    fn report(&mut self, kind: FindingKind, draft: &Draft, cell: CellIndex, message: &str) {
        self.diagnostics.push(self.about(kind, draft, cell, message));
    }

    /// Names the first total that is not the sum of its rows, and counts the others.
    pub fn check_totals(
        &mut self,
        checks: &BTreeMap<usize, TotalCheck>,
        body: &Body,
    ) -> Option<Totals> {
        let mut differing = checks.iter().filter_map(|(&line, check)| match *check {
            TotalCheck::Differs { column, sum } => Some((line, column, sum)),
            TotalCheck::Agrees | TotalCheck::Kept => None,
        });
        let kept = checks.iter().filter(|(_, check)| matches!(check, TotalCheck::Kept));
        for &line in kept.clone().map(|(line, _)| line) {
            let (label, name) = (label_of(body, line), total_name(body, line));
            self.kept.push(self.about(FindingKind::TotalDiffers, &body.draft, label, &name));
        }
        let Some((line, column, sum)) = differing.next() else {
            let totals = if kept.count() == 0 { Totals::Agree } else { Totals::Differ };
            return (!checks.is_empty()).then_some(totals);
        };
        let field = &body.draft.fields[column];
        let decimals = |value: &str| value.split_once('.').map_or(0, |(_, digits)| digits.len());
        let decimals = field.values.iter().map(decimals).max().unwrap_or(0).min(MOST_DECIMALS);
        let more = match differing.count() {
            0 => String::new(),
            others => {
                format!("; {} too", count(others, "more total differs", "more totals differ"))
            }
        };
        let (label, printed, under) = (total_name(body, line), &field.printed[line], under(field));
        let message = format!(
            "{label} is printed as {printed}{under}, but its rows add up to {sum:.decimals$}{more}"
        );
        self.report(
            FindingKind::TotalDiffers,
            &body.draft,
            CellIndex { row: line, column },
            &message,
        );
        Some(Totals::Differ)
    }

    /// An amount that is merged over several rows is served once, under the first one's label.
    pub fn check_merges(&mut self, layout: &Layout, body: &Body) {
        let mut lines = layout.data_lines().filter(|&line| body.label_styles[line].under_amount);
        let Some(line) = lines.next() else { return };
        let more = match lines.count() {
            0 => String::new(),
            others => format!(", as for {}", count(others, "more row", "more rows")),
        };
        let message = format!(
            "{:?} shares a merged amount with the row above, which is served with all of it{more}",
            gist(body.label(line).0, QUOTED_CHARS)
        );
        self.report(FindingKind::Doubtful, &body.draft, label_of(body, line), &message);
    }

    /// Gives the cells that do not fit their columns, and that no steward has `corrected`. Amounts with so much text among them that
    /// views would show them as text are a finding too.
    pub fn check_cells(&mut self, draft: &Draft, corrected: &[CellIndex]) -> Vec<CellIndex> {
        let mut doubts = doubts::find(draft);
        doubts.retain(|cell| corrected.binary_search(cell).is_err());
        let quote =
            |field: &Field, row: usize| format!("{:?}", gist(&field.printed[row], QUOTED_CHARS));
        if let Some((&CellIndex { row, column }, others)) = doubts.split_first() {
            let field = &draft.fields[column];
            let more = match others.len() {
                0 => String::new(),
                count => format!(", nor do {count} more of the table's cells"),
            };
            let message = format!(
                "{} does not fit column {:?}{more}; check against the page",
                quote(field, row),
                field.name
            );
            self.report(FindingKind::Doubtful, draft, CellIndex { row, column }, &message);
        } else if let Some((column, field, row)) = (0..)
            .zip(&draft.fields)
            .find_map(|(column, field)| Some((column, field, first_spoiler(field)?)))
        {
            let message = format!(
                "the amounts in column {:?} are served as text, because of cells such as {}",
                field.name,
                quote(field, row)
            );
            self.report(FindingKind::Misfit, draft, CellIndex { row, column }, &message);
        }
        doubts
    }

    pub fn into_diagnostics(mut self, tables: &[Table]) -> Vec<Diagnostic> {
        let assumptions =
            self.assumed.iter().map(|(assumption, _)| *assumption).unique().collect_vec();
        for assumption in assumptions {
            let made = self
                .assumed
                .iter()
                .filter(|(other, _)| *other == assumption)
                .map(|(_, finding)| finding);
            let mut made = made.unique_by(|finding| &finding.message);
            let Some(first) = made.next() else { continue };
            let more = match made.count() {
                0 => String::new(),
                others => format!(", as for {others} more"),
            };
            let message = format!("{} {}{more}", first.message, assumption.explain());
            self.diagnostics.push(Diagnostic { message, ..first.clone() });
        }
        self.diagnostics.extend(kept_totals(&self.kept));
        // A reader knows a ragged row's line, and not which table that ends up in.
        for finding in
            self.diagnostics.iter_mut().filter(|one| one.kind == Some(FindingKind::RaggedRow))
        {
            finding.table = (tables.len() == 1).then_some(0);
        }
        self.diagnostics.into_iter().unique().collect()
    }
}

impl Assumption {
    fn explain(self) -> &'static str {
        match self {
            Self::DecimalPoint => "could have either decimal mark; a decimal point was assumed",
            Self::Order(Order::DayFirst) => {
                "could have the day or the month first; day first was assumed"
            }
            Self::Order(Order::MonthFirst) => {
                "could have the day or the month first; month first was assumed"
            }
            Self::Century => {
                "has two-digit years that could be in either century; that of the nearest years was assumed"
            }
            Self::Serial => {
                "has numbers for dates; they were assumed to be a spreadsheet's day counts"
            }
            Self::Negative => {
                "marks some amounts and not others; the marked ones were assumed to be negative"
            }
        }
    }
}

/// One finding for all of a document's, since a report repeats its layout from table to table.
fn kept_totals(kept: &[Diagnostic]) -> Option<Diagnostic> {
    let (first, others) = kept.split_first()?;
    let pages = others.iter().filter_map(|other| other.page).unique().collect_vec();
    let more = match &pages[..] {
        [] => String::new(),
        [page] => format!(", like {} more on page {page}", others.len()),
        [first, .., last] => format!(", like {} more on pages {first} to {last}", others.len()),
    };
    let message = format!(
        "{} is not the sum of the rows near it, and stays a row{more}; leave such rows out of sums",
        first.message
    );
    Some(Diagnostic { message, ..first.clone() })
}

fn label_of(body: &Body, line: usize) -> CellIndex {
    CellIndex { row: line, column: body.label_styles[line].column }
}

fn total_name(body: &Body, line: usize) -> String {
    let mut cells = body.draft.fields.iter().map(|field| &field.values[line]);
    let label = (cells.find(|text| Term::Total.is_in(text)))
        .or(Some(body.label(line).0).filter(|text| text.contains(char::is_alphabetic)));
    label.map_or_else(|| "the total".to_owned(), |label| format!("{:?}", gist(label, QUOTED_CHARS)))
}

fn under(field: &Field) -> String {
    let header = gist(&field.header.text(), QUOTED_CHARS);
    if header.is_empty() { header } else { format!(" under {header:?}") }
}

/// The first row of words in a column of amounts, if there are enough to make it text.
fn first_spoiler(field: &Field) -> Option<usize> {
    if field.kind() != FormatKind::Number || names_codes(field) {
        return None;
    }
    let is_words = |&row: &usize| !field.values[row].is_empty() && field.number(row).is_none();
    let row = (0..field.values.len())
        .find(is_words)
        .filter(|_| field.is_measure() && is_summable(field, false))?;
    let stats = field.stats();
    (stats.codes == 0 && stats.numbers >= FEWEST_AMOUNTS && stats.value_type() == ValueType::Text)
        .then_some(row)
}
