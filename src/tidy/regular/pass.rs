//! One pass over all the rows of a regular table.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::Regular;
use super::cell::{Seen, class};
use super::sums::Sums;
use crate::model::stats::ColumnStats;
use crate::model::table::Column;
use crate::model::texts::Texts;
use crate::tidy::infer::TotalSign;
use crate::tidy::values::FormatKind;

/// A column of a piece is worked out once for each distinct cell, up to so many.
const REMEMBERED: usize = 8192;
/// So many columns from the left may hold the labels of groups.
const OUTER_LABELS: usize = 3;
/// The first rows with blanks in so many ways are shown with enough rows round them for a short group.
const MARKS_SHOWN: usize = 64;
const GROUP_ROWS: usize = 60;
/// A column's first filled cells are all shown, and then ever fewer, so that a sparse one is judged by enough.
const FIRST_FILLED: u64 = 64;

#[derive(Debug)]
pub struct Pass<'r> {
    regular: &'r Regular,
    columns: Vec<Met>,
    marks: HashSet<u64>,
    sums: Sums,
    /// Those of the last row.
    labels: Vec<String>,
}

/// What one column has shown so far.
#[derive(Clone, Debug, Default)]
struct Met {
    classes: HashSet<u64>,
    filled: u64,
    with_digits: u64,
}

/// Some rows, read.
#[derive(Debug)]
pub struct ReadRows {
    /// Their statistics are of these rows alone.
    pub columns: Vec<Column>,
    /// The rows that the next excerpt needs. Some may be past the end.
    pub telling: Vec<usize>,
}

/// What the columns of some rows show of each row.
struct RowTraits {
    /// Tells which of its cells are blank or name a total. It is 0 if none is.
    marks: Vec<u64>,
    /// By column of numbers.
    amounts: Vec<Vec<f64>>,
    telling: Vec<usize>,
    /// Those with a cell that says no more than `Total`, which may be a company's name.
    called_total: HashSet<usize>,
    /// One is called an average, or is carried forward.
    has_worked_out: bool,
}

/// A cell that has been met before.
struct KnownCell {
    /// None if it is as printed.
    value: Option<String>,
    seen: Seen,
    repeats: u64,
}

impl<'r> Pass<'r> {
    pub fn new(regular: &'r Regular) -> Self {
        let formats = &regular.formats;
        let numbers = formats.iter().filter(|format| format.kind == FormatKind::Number).count();
        let labels = vec![String::new(); formats.len().min(OUTER_LABELS)];
        let (columns, sums) =
            (vec![Met::default(); formats.len()], Sums::new(numbers, labels.len()));
        Self { regular, columns, marks: HashSet::default(), sums, labels }
    }

    /// Takes the next rows, as printed in each column. None if one of them may be a total.
    pub fn read(&mut self, printed: Vec<Texts>) -> Option<ReadRows> {
        let marks = vec![0; printed.first()?.len()];
        let mut rows = RowTraits {
            marks,
            amounts: Vec::new(),
            telling: Vec::new(),
            called_total: HashSet::default(),
            has_worked_out: false,
        };
        let columns = printed.into_iter().enumerate();
        let columns =
            columns.map(|(at, cells)| self.read_column(at, cells, &mut rows)).collect_vec();
        let mut amounts = Vec::new();
        for (row, &mark) in rows.marks.iter().enumerate() {
            if self.marks.len() < MARKS_SHOWN && self.marks.insert(mark) {
                rows.telling.extend(row.saturating_sub(GROUP_ROWS)..=row + GROUP_ROWS);
            }
            amounts.clear();
            amounts.extend(rows.amounts.iter().map(|column| column[row]));
            let changes = self.labels.iter().zip(&columns).map(|(last, Column { printed, .. })| {
                printed[row] != *row.checked_sub(1).map_or(last.as_str(), |above| &printed[above])
            });
            let is_called_total = mark != 0 && rows.called_total.contains(&row);
            let has_blank = || columns.iter().any(|column| column.printed[row].is_empty());
            if is_called_total && (self.sums.is_large(&amounts) || has_blank())
                || self.sums.add(&amounts, mark, changes)
            {
                return None;
            }
        }
        for (label, column) in self.labels.iter_mut().zip(&columns) {
            column.printed.iter().next_back()?.clone_into(label);
        }
        let may_be_total = rows.has_worked_out && !rows.amounts.is_empty();
        (!may_be_total).then_some(ReadRows { columns, telling: rows.telling })
    }

    /// Or in a trailer, or starts with a total that only its end can show.
    pub fn ends_in_a_total(&self) -> bool {
        self.sums.end_shows_one()
    }

    /// Whether `excerpt` is true to the columns: figures are the most of each in both, or in neither.
    pub fn is_shown_by(&self, excerpt: &Regular) -> bool {
        let is_true_to = |(met, column): (&Met, &Column)| {
            let filled = column.printed.iter().filter(|cell| !cell.is_empty());
            let is_mostly_figures =
                2 * filled.clone().filter(|cell| has_digit(cell)).count() > filled.count();
            is_mostly_figures == (2 * met.with_digits > met.filled)
        };
        self.columns.iter().zip(&excerpt.table().columns).all(is_true_to)
    }

    fn read_column(&mut self, at: usize, printed: Texts, rows: &mut RowTraits) -> Column {
        let (format, met) = (self.regular.formats[at], &mut self.columns[at]);
        let header = &self.regular.table().columns[at].header;
        let (mut values, mut stats, mut amounts) =
            (Texts::default(), ColumnStats::default(), Vec::new());
        let (mut known, mut remembers, mut buffer) =
            (HashMap::<&str, KnownCell>::default(), true, String::new());
        for (row, (cell, mark)) in printed.iter().zip(&mut rows.marks).enumerate() {
            let seen = match remembers.then(|| known.get_mut(cell)).flatten() {
                Some(known) => {
                    known.repeats += 1;
                    values.push(known.value.as_deref().unwrap_or(cell));
                    known.seen
                }
                None => {
                    let value = format.value(cell, &mut buffer);
                    let seen = Seen::of(cell, &value, format.kind, header);
                    values.push(&value);
                    stats.add(&value);
                    if met.classes.insert(seen.class) {
                        // A row is judged beside its neighbours.
                        rows.telling.extend(row.saturating_sub(1)..=row + 1);
                    }
                    if known.len() < REMEMBERED {
                        let value = (value != cell).then(|| value.into_owned());
                        known.insert(cell, KnownCell { value, seen, repeats: 0 });
                    } else if row < 2 * REMEMBERED {
                        // Most of its cells differ, so looking them up is a waste.
                        remembers = false;
                    }
                    seen
                }
            };
            if cell.is_empty() || seen.claim.is_some() {
                *mark = class((*mark, at, seen.claim.is_some()));
                rows.called_total.extend((seen.claim == Some(TotalSign::Bare)).then_some(row));
                rows.has_worked_out |=
                    matches!(seen.claim, Some(TotalSign::Average | TotalSign::Carried));
            }
            if !cell.is_empty() {
                met.filled += 1;
                met.with_digits += u64::from(has_digit(cell));
                let stride = (met.filled / FIRST_FILLED + 1).next_power_of_two();
                rows.telling.extend((met.filled & (stride - 1) == 0).then_some(row));
            }
            amounts.extend((format.kind == FormatKind::Number).then(|| seen.number.unwrap_or(0.0)));
        }
        for (cell, KnownCell { value, repeats, .. }) in
            known.into_iter().filter(|(_, of)| of.repeats > 0)
        {
            stats.add_times(value.as_deref().unwrap_or(cell), repeats);
        }
        rows.amounts.extend((format.kind == FormatKind::Number).then_some(amounts));
        Column { values, printed, stats, ..Column::default() }
    }
}

fn has_digit(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
}
