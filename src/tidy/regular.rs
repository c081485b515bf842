//! Reads a long regular table a piece at a time.
//!
//! The whole of tidying is run only on an *excerpt* of it. If that comes out as one table whose rows
//! are as printed, the other rows need only their columns' formats. Each cell is also put in a class
//! by what tidying could make of it, and the first rows of every class go into the next excerpt.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::tidy_reporting;
use super::values::date::Moment;
use super::values::{Format, Kind};
use crate::model::correction::Offered;
use crate::model::diagnostic::FindingKind;
use crate::model::grid::{Extraction, SourceKind};
use crate::model::stats::ColumnStats;
use crate::model::table::{Column, Reading, Table};
use crate::model::texts::Texts;
use crate::vocabulary::Term;

/// A column of a piece is worked out once for each distinct cell, up to so many.
const REMEMBERED: usize = 8192;
/// Rows with blanks in more ways than this add nothing that the first have not shown.
const BLANK_PATTERNS: usize = 256;
/// A sum of rounded amounts may be this far from its total.
const ROUNDING: f64 = 1.0;
/// So many rows at the top are in every excerpt, where their sums are judged in full.
const JUDGED_ROWS: usize = 100;

/// What tidying has made of an excerpt.
#[derive(Debug)]
pub struct Regular {
    reading: Reading,
    formats: Vec<Format>,
}

/// One pass over all the rows.
#[derive(Debug)]
pub struct Pass<'r> {
    regular: &'r Regular,
    rows: usize,
    /// By column: the classes that have been met, and its first number and the sum of all.
    classes: Vec<HashSet<u64>>,
    sums: Vec<(Option<f64>, f64)>,
    blank_patterns: HashSet<u64>,
    /// The first row has a blank label.
    starts_unlabelled: bool,
}

/// Some rows, read.
#[derive(Debug)]
pub struct Read {
    /// Their statistics are of these rows alone.
    pub columns: Vec<Column>,
    /// The rows that are the first of their kind.
    pub novel: Vec<usize>,
}

impl Regular {
    /// None unless the excerpt is one table that needs no more than its formats.
    pub fn of(excerpt: Extraction, corrections: &[Offered]) -> Option<Self> {
        let (reading, formats) = tidy_reporting(excerpt, corrections, &|| ());
        let (table, formats) =
            (reading.tables.iter().exactly_one().ok()?, formats.into_iter().next()?);
        let is_as_printed = |(column, format): (&Column, &Format)| {
            format.read_all(&column.printed, &[]) == column.values
        };
        let is_regular = reading.kind == SourceKind::Csv
            && reading.diagnostics.iter().all(|one| one.kind == Some(FindingKind::Assumed))
            && reading.recipe.corrections.is_empty()
            && reading.lapses.is_empty()
            // Under a title, a row's labels may say what its amounts are counted in.
            && table.caption.is_none()
            && table.set_apart.is_empty()
            && table.doubts.is_empty()
            && (0..table.rows()).map(|row| table.contexts.get(row)).all_equal()
            && table.columns.iter().zip(&formats).all(is_as_printed);
        is_regular.then_some(Self { reading, formats })
    }

    pub fn table(&self) -> &Table {
        &self.reading.tables[0]
    }

    /// Whether it would read every cell as the other does.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.formats == other.formats
    }

    pub fn pass(&self) -> Pass<'_> {
        Pass {
            regular: self,
            rows: 0,
            classes: vec![HashSet::default(); self.formats.len()],
            sums: vec![(None, 0.0); self.formats.len()],
            blank_patterns: HashSet::default(),
            starts_unlabelled: false,
        }
    }

    /// The reading of the whole file, without its cells. `counted` is of each whole column.
    pub fn into_reading(mut self, counted: Vec<ColumnStats>) -> Reading {
        let table = &mut self.reading.tables[0];
        table.row_pages.truncate(1);
        for (column, format, counted) in itertools::izip!(&mut table.columns, self.formats, counted)
        {
            let (unit, stated) = (column.stats.unit, std::mem::take(&mut column.stats.stated));
            column.stats = format.kind.settle(ColumnStats { unit, stated, ..counted });
            (column.values, column.printed) = Default::default();
        }
        self.reading
    }
}

impl Pass<'_> {
    /// Takes the next rows, as printed in each column. None if one of them may be a total.
    pub fn read(&mut self, printed: Vec<Texts>) -> Option<Read> {
        let rows = printed.first()?.len();
        let (mut marks, mut novel) = (vec![Marks::default(); rows], Vec::new());
        let columns = printed.into_iter().enumerate();
        let columns =
            columns.map(|(at, cells)| self.read_column(at, cells, &mut marks, &mut novel));
        let columns = columns.collect_vec();
        for (row, mark) in marks.iter().enumerate() {
            if self.blank_patterns.len() < BLANK_PATTERNS && self.blank_patterns.insert(mark.blanks)
            {
                novel.push(row);
            }
            if mark.is_sum && mark.is_unlabelled && self.rows + row >= JUDGED_ROWS {
                return None;
            }
        }
        self.starts_unlabelled |= self.rows == 0 && marks.first()?.is_unlabelled;
        self.rows += rows;
        Some(Read { columns, novel })
    }

    /// Whether the first row may be the total of all the others.
    pub fn starts_with_a_total(&self) -> bool {
        let is_half = |&(first, sum): &(Option<f64>, f64)| {
            first.is_some_and(|first| is_sum(first, sum - first))
        };
        self.starts_unlabelled && self.sums.iter().any(is_half)
    }

    fn read_column(
        &mut self,
        at: usize,
        printed: Texts,
        marks: &mut [Marks],
        novel: &mut Vec<usize>,
    ) -> Column {
        let (format, (first, sum)) = (self.regular.formats[at], &mut self.sums[at]);
        let (mut values, mut stats, mut buffer) =
            (Texts::default(), ColumnStats::default(), String::new());
        let mut known: HashMap<&str, Known> = HashMap::default();
        let mut remembers = true;
        for (row, (cell, mark)) in printed.iter().zip(marks).enumerate() {
            let seen = match remembers.then(|| known.get_mut(cell)).flatten() {
                Some(known) => {
                    known.repeats += 1;
                    values.push(known.value.as_deref().unwrap_or(cell));
                    known.seen
                }
                None => {
                    let value = format.value(cell, &mut buffer);
                    values.push(&value);
                    stats.add(&value);
                    let seen = Seen::of(cell, &value, format.kind);
                    novel.extend(self.classes[at].insert(seen.class).then_some(row));
                    if known.len() < REMEMBERED {
                        let value = (value != cell).then(|| value.into_owned());
                        known.insert(cell, Known { value, seen, repeats: 0 });
                    } else if row < 2 * REMEMBERED {
                        // Most of its cells differ, so looking them up is a waste.
                        remembers = false;
                    }
                    seen
                }
            };
            if cell.is_empty() {
                mark.blanks = class((mark.blanks, at));
            }
            mark.is_unlabelled |= seen.is_unlabelled;
            if let Some(number) = seen.number {
                mark.is_sum |= is_sum(number, *sum);
                first.get_or_insert(number);
                *sum += number;
            }
        }
        for (cell, Known { value, repeats, .. }) in
            known.into_iter().filter(|(_, of)| of.repeats > 0)
        {
            stats.add_times(value.as_deref().unwrap_or(cell), repeats);
        }
        Column { values, printed, stats, ..Column::default() }
    }
}

/// What a row's cells show together.
#[derive(Clone, Copy, Debug, Default)]
struct Marks {
    /// Tells which of them are blank.
    blanks: u64,
    is_unlabelled: bool,
    /// One of its amounts is the sum of all above it.
    is_sum: bool,
}

struct Known {
    /// None if it is as printed.
    value: Option<String>,
    seen: Seen,
    repeats: u64,
}

#[derive(Clone, Copy, Debug)]
struct Seen {
    class: u64,
    number: Option<f64>,
    /// It stands where a label would, and is blank or a total's word.
    is_unlabelled: bool,
}

impl Seen {
    fn of(cell: &str, value: &str, kind: Kind) -> Self {
        let number = (kind == Kind::Number).then(|| value.parse().ok()).flatten();
        let has_word = || cell.chars().filter(|c| c.is_alphabetic()).nth(1).is_some();
        let is_total = number.is_none() && has_word() && Term::Total.is_in(cell);
        let class = match kind {
            _ if is_total => class("total"),
            // A ditto mark, a dash or a blank.
            _ if !cell.contains(char::is_alphanumeric) => class(cell),
            Kind::Text => 0,
            Kind::Number | Kind::Code => class((form(cell), value.is_empty(), number.is_some())),
            Kind::Date => {
                let said = Moment::parse(cell).map(|date| {
                    let has_time = date.time.is_some_and(|time| time != chrono::NaiveTime::MIN);
                    (date.requires(), date.is_ambiguous(), date.short_year, has_time)
                });
                class((form(cell), said, value.is_empty(), value.len()))
            }
        };
        Self { class, number, is_unlabelled: is_total || cell.is_empty() && kind != Kind::Number }
    }
}

/// Cells that differ only in their digits, but for a leading zero, have one form. So have all words.
fn form(cell: &str) -> u64 {
    if !cell.bytes().any(|byte| byte.is_ascii_digit()) || cell.len() > 40 {
        return 0;
    }
    let masked = cell.bytes().map(|byte| if byte.is_ascii_digit() { b'9' } else { byte });
    masked.fold(u64::from(cell.starts_with('0')) + 1, |form, byte| {
        form.wrapping_mul(257).wrapping_add(byte.into())
    })
}

fn class(feature: impl Hash) -> u64 {
    FixedState::default().hash_one(feature)
}

fn is_sum(amount: f64, of_others: f64) -> bool {
    amount.abs() > ROUNDING && (amount - of_others).abs() <= ROUNDING
}
