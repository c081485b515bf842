//! Watches a long table for rows that may be worked out from many others. It errs towards yes, which
//! only has the file read whole.
//!
//! Totals of short groups come often, and an excerpt shows them with their terms. One of a long group
//! is a *rare* row: it has blanks or words as no row near it has, or far larger amounts. Or else it
//! is the first or last row under one outer label, or of the table.

use foldhash::HashMap;

/// A row is rare if none of so many before it is marked as it is.
const RARE_AFTER: usize = 50;
/// An ordinary amount is often the sum of fewer by chance.
const FEWEST_TERMS: usize = 10;
/// How many times the mean an amount must be to mark its row.
const LARGE: f64 = 10.0;
/// Each rounded term may be half a unit off, but their total by no more than this share.
const ROUNDING_SHARE: f64 = 0.005;
/// Half a cent, and what floats lose over millions of terms.
const EXACT: (f64, f64) = (0.005, 1e-11);
/// More ways to be marked than this are not remembered.
const MOST_MARKS: usize = 4096;
/// The mark of a row that is only large.
const LARGE_MARK: u64 = 1;

#[derive(Debug)]
pub struct Sums {
    /// All rows so far, and the sum of their amounts' sizes.
    table: RowGroup,
    sizes: Vec<f64>,
    /// For each of the outer labels, the rows since it last changed.
    labelled: Vec<RowGroup>,
    /// For each way to be marked, the last such row.
    marked: HashMap<u64, SumsSoFar>,
    last_is_unusual: bool,
}

/// Rows that follow one another. Each list has an entry for each column of numbers.
#[derive(Clone, Debug)]
struct RowGroup {
    rows: usize,
    sums: Vec<f64>,
    first: Vec<f64>,
    last: Vec<f64>,
}

#[derive(Debug)]
struct SumsSoFar {
    amounts: Vec<f64>,
    /// The table's rows and sums with this one.
    rows: usize,
    sums: Vec<f64>,
}

impl Sums {
    pub fn new(columns: usize, outer_labels: usize) -> Self {
        let zeros = vec![0.0; columns];
        let table =
            RowGroup { rows: 0, sums: zeros.clone(), first: zeros.clone(), last: zeros.clone() };
        let (labelled, marked) = (vec![table.clone(); outer_labels], HashMap::default());
        Self { table, sizes: zeros, labelled, marked, last_is_unusual: false }
    }

    /// Takes the next row, and returns whether it shows any to be a total. Its `mark` tells its blanks
    /// and total's words, and is 0 if it has none. `changes` are whether each outer label differs from the last.
    pub fn add(&mut self, amounts: &[f64], mark: u64, changes: impl Iterator<Item = bool>) -> bool {
        let marks = [(mark != 0).then_some(mark), self.is_large(amounts).then_some(LARGE_MARK)];
        self.last_is_unusual = mark != 0 && !self.marked.contains_key(&mark);
        let mut is_total =
            marks.iter().flatten().any(|mark| self.closes_or_follows_a_total(amounts, *mark));

        for (group, changed) in self.labelled.iter_mut().zip(changes) {
            if changed {
                is_total |= group.has_total(false);
                group.rows = 0;
            }
            group.add(amounts);
        }
        self.table.add(amounts);
        self.sizes.iter_mut().zip(amounts).for_each(|(sizes, amount)| *sizes += amount.abs());
        for mark in marks.into_iter().flatten() {
            self.remember(mark, amounts);
        }
        is_total
    }

    /// Whether one of the next row's amounts is far above the mean so far.
    pub fn is_large(&self, amounts: &[f64]) -> bool {
        let rows = self.table.rows as f64;
        let is_large =
            |(amount, sizes): (&f64, &f64)| amount.abs() * rows >= LARGE * sizes && *amount != 0.0;
        amounts.iter().zip(&self.sizes).any(is_large)
    }

    /// Whether the end of the table shows a total, or is a trailer that counts the rows.
    pub fn end_shows_one(&self) -> bool {
        let RowGroup { rows, last, sums, .. } = &self.table;
        // A column that numbers the rows ends with their count too, and has about half its square for a sum.
        let counts_rows = |(last, sum): (&f64, &f64)| {
            (last - *rows as f64).abs() <= 2.0 && (sum / (last * last) - 0.5).abs() > ROUNDING_SHARE
        };
        self.last_is_unusual
            || last.iter().zip(sums).any(counts_rows)
            || self.table.has_total(true)
            || self.labelled.iter().any(|group| group.has_total(false))
            || self.marked.values().any(|mark| self.is_sum_since(&mark.amounts, mark))
    }

    fn closes_or_follows_a_total(&self, amounts: &[f64], mark: u64) -> bool {
        let before = self.marked.get(&mark);
        if before.is_some_and(|before| self.table.rows - before.rows < RARE_AFTER) {
            return false;
        }
        let mut groups = self.labelled.iter().chain([&self.table]);
        groups
            .any(|group| agree(amounts, group.sums.iter().copied(), group.rows, mark != LARGE_MARK))
            || before.is_some_and(|before| {
                self.is_sum_since(amounts, before) || self.is_sum_since(&before.amounts, before)
            })
    }

    fn is_sum_since(&self, amounts: &[f64], mark: &SumsSoFar) -> bool {
        let since = self.table.sums.iter().zip(&mark.sums).map(|(now, then)| now - then);
        agree(amounts, since, self.table.rows - mark.rows, false)
    }

    fn remember(&mut self, mark: u64, amounts: &[f64]) {
        let (rows, sums, has_room) =
            (self.table.rows, &self.table.sums, self.marked.len() < MOST_MARKS);
        match self.marked.get_mut(&mark) {
            Some(last) => {
                last.amounts.copy_from_slice(amounts);
                last.sums.copy_from_slice(sums);
                last.rows = rows;
            }
            None if has_room => {
                self.marked.insert(
                    mark,
                    SumsSoFar { amounts: amounts.to_vec(), rows, sums: sums.clone() },
                );
            }
            None => {}
        }
    }
}

impl RowGroup {
    fn add(&mut self, amounts: &[f64]) {
        if self.rows == 0 {
            self.first.copy_from_slice(amounts);
            self.sums.fill(0.0);
        }
        self.sums.iter_mut().zip(amounts).for_each(|(sum, amount)| *sum += amount);
        self.last.copy_from_slice(amounts);
        self.rows += 1;
    }

    /// Whether its first row or its last is the sum of the others.
    fn has_total(&self, is_likely: bool) -> bool {
        self.rows > FEWEST_TERMS
            && [&self.first, &self.last].into_iter().any(|row| {
                let others = self.sums.iter().zip(row).map(|(sum, own)| sum - own);
                agree(row, others, self.rows - 1, is_likely)
            })
    }
}

/// Whether an amount is exactly the sum of so many terms. That it is nearly so is enough in a row
/// that `is_likely` to be a total, or if it holds in two columns.
fn agree(amounts: &[f64], sums: impl Iterator<Item = f64>, terms: usize, is_likely: bool) -> bool {
    if terms < FEWEST_TERMS {
        return false;
    }
    let weight = |(amount, sum): (&f64, f64)| {
        let (size, off) = (amount.abs(), (amount - sum).abs());
        let unit = if amount.fract() == 0.0 { 1.0 } else { 0.01 };
        match off <= (size * ROUNDING_SHARE).min(unit * terms as f64 / 2.0) {
            // So many terms do not add up to so little, unless they are mostly blank or cancel out.
            _ if size < FEWEST_TERMS as f64 => 0,
            _ if off <= EXACT.0 + EXACT.1 * size => 2,
            is_near => usize::from(is_near) << usize::from(is_likely),
        }
    };
    amounts.iter().zip(sums).map(weight).sum::<usize>() >= 2
}
