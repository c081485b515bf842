//! The arithmetic of totals: whether one line's amounts are the sums of some others'.

use crate::model::stats::Unit;
use crate::tidy::draft::{Draft, Field};
use crate::tidy::summable::SERIAL_ROWS;
use crate::vocabulary::is_dashes;

/// However many rounded rows it adds, a total is off by no more than this share, or one unit.
const MAX_ROUNDING: f64 = 0.005;
/// Below this many units, being off by one is no rounding.
const ROUNDED_FROM: f64 = 30.0;

/// The outcome for one printed total.
#[derive(Clone, Copy, Debug)]
pub enum TotalCheck {
    Agrees,
    /// In this column its rows have another sum.
    Differs {
        column: usize,
        sum: f64,
    },
    /// No run of rows adds up to it, so it stays one of them.
    Kept,
}

/// The columns of a table that can be added up.
pub struct Ledger<'d> {
    columns: Vec<Addends<'d>>,
}

struct Addends<'d> {
    index: usize,
    field: &'d Field,
    /// By line, with 0 for none.
    numbers: Vec<f64>,
}

/// The sum of each column over some lines.
#[derive(Clone)]
pub struct Running {
    sums: Vec<f64>,
    terms: usize,
}

/// How far a line's amounts are the sums of some others'.
#[derive(Clone, Copy, Debug, Default)]
pub struct SumFit {
    /// In how many columns they are.
    pub agree: usize,
    /// The digits that agree, which say how unlikely that is by chance.
    pub digits: f64,
}

/// What is left once the columns that agree are put aside.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shortfall {
    /// Columns whose amount could only be a sum, and is not.
    pub differ: usize,
    /// The first of them.
    pub first: Option<TotalCheck>,
    /// Columns whose amount is the mean.
    pub means: usize,
    /// Columns whose amount is no larger than one of the terms: rates, or no total at all.
    pub within: usize,
    /// The first of those.
    pub first_within: Option<TotalCheck>,
}

/// Whether a percentage stands there among amounts, as in a row `Share of sales`.
pub fn is_share(field: &Field, line: usize) -> bool {
    field.format.unit != Some(Unit::Percent) && field.printed[line].ends_with('%')
}

/// Whether a figure was withheld there, or could not be read.
pub fn is_withheld(field: &Field, line: usize) -> bool {
    let printed = &field.printed[line];
    field.number(line).is_none() && !printed.is_empty() && !is_dashes(printed)
}

impl<'d> Ledger<'d> {
    pub fn new(draft: &'d Draft, summable: &[usize]) -> Self {
        let addends = |&index: &usize| {
            let field = &draft.fields[index];
            Addends {
                index,
                field,
                numbers: (0..draft.rows()).map(|line| field.number(line).unwrap_or(0.0)).collect(),
            }
        };
        Self { columns: summable.iter().map(addends).collect() }
    }

    pub fn start(&self) -> Running {
        Running { sums: vec![0.0; self.columns.len()], terms: 0 }
    }

    pub fn add(&self, running: &mut Running, line: usize) {
        running.terms += 1;
        running
            .sums
            .iter_mut()
            .zip(&self.columns)
            .for_each(|(sum, column)| *sum += column.numbers[line]);
    }

    /// The line's amounts, less the `others`.
    pub fn less(&self, line: usize, others: &Running) -> Running {
        let pairs = self.columns.iter().zip(&others.sums);
        let sums = pairs.map(|(column, sum)| column.numbers[line] - sum).collect();
        Running { sums, terms: others.terms + 1 }
    }

    pub fn sum(&self, lines: &[usize]) -> Running {
        let mut running = self.start();
        lines.iter().for_each(|&line| self.add(&mut running, line));
        running
    }

    /// Lets a total stand for its `terms` in the columns that it leaves blank, too.
    pub fn close(&mut self, line: usize, terms: &[usize]) {
        for column in self.columns.iter_mut().filter(|column| column.field.number(line).is_none()) {
            column.numbers[line] = terms.iter().map(|&term| column.numbers[term]).sum();
        }
    }

    pub fn compare(&self, line: usize, running: &Running) -> SumFit {
        let filled = self
            .columns
            .iter()
            .zip(&running.sums)
            .filter(|(column, _)| column.numbers[line] != 0.0);
        let mut found = SumFit::default();
        let mut last = 0.0;
        for (column, &sum) in filled {
            if let Some(digits) = column.agreement(line, sum, running.terms) {
                found.agree += 1;
                // A column that repeats the one before is no further evidence.
                found.digits += if std::mem::replace(&mut last, sum) == sum { 0.0 } else { digits };
            }
        }
        found
    }

    /// Whether the line's amounts are larger than the `other`'s in most of the columns that both fill.
    pub fn exceeds(&self, line: usize, other: usize) -> bool {
        let pairs = self.columns.iter().map(|column| (column.numbers[line], column.numbers[other]));
        let pairs = pairs.filter(|&(a, b)| a != 0.0 && b != 0.0);
        2 * pairs.clone().filter(|(a, b)| a.abs() > b.abs()).count() > pairs.count()
    }

    /// How far the line's amounts are from the sums of `terms`, as a share of the larger of each pair.
    pub fn distance(&self, line: usize, terms: &[usize]) -> f64 {
        let pairs =
            self.columns.iter().map(|column| column.numbers[line]).zip(self.sum(terms).sums);
        pairs
            .filter(|&(amount, _)| amount != 0.0)
            .map(|(a, b)| (a - b).abs() / a.abs().max(b.abs()))
            .sum()
    }

    pub fn shortfall(&self, line: usize, terms: &[usize]) -> Shortfall {
        let mut found = Shortfall::default();
        for column in self.columns.iter().filter(|column| column.numbers[line] != 0.0) {
            let numbers = terms.iter().map(|&term| column.numbers[term]);
            let (sum, amount) = (numbers.clone().sum::<f64>(), column.numbers[line]);
            let count = terms.iter().filter(|&&term| column.field.number(term).is_some()).count();
            let largest = numbers.clone().map(f64::abs).fold(0.0, f64::max);
            let others = numbers.map(f64::abs).sum::<f64>() - largest;
            if count == 0
                || column.agreement(line, sum, terms.len()).is_some()
                || column.may_be_rounded(line, sum, terms)
            {
                continue;
            } else if count > 1
                && amount.abs() < largest
                && column.agreement(line, sum / count as f64, 2).is_some()
            {
                found.means += 1;
            } else if amount.abs() <= largest && (amount.abs() <= others || count < SERIAL_ROWS) {
                found.within += 1;
                found.first_within.get_or_insert(TotalCheck::Differs { column: column.index, sum });
            } else if !terms.iter().any(|&term| is_withheld(column.field, term)) {
                found.differ += 1;
                found.first.get_or_insert(TotalCheck::Differs { column: column.index, sum });
            }
        }
        found
    }
}

impl Addends<'_> {
    /// Whether rounding could explain a small fraction, such as 0.07 for rows that add up to 0.08.
    /// That is no evidence for a total, and none against it.
    fn may_be_rounded(&self, line: usize, sum: f64, terms: &[usize]) -> bool {
        // A sheet stores 1.00 as 1.
        let unit = terms.iter().map(|&term| self.unit(term)).fold(self.unit(line), f64::min);
        let printed = terms.iter().filter(|&&term| self.field.number(term).is_some()).count() + 1;
        unit < 1.0 && (sum - self.numbers[line]).abs() <= 0.5 * unit * printed as f64 + 1e-9
    }

    /// What the last printed digit of the line's amount is worth, down to a cent.
    fn unit(&self, line: usize) -> f64 {
        let fraction = self.field.values[line].split_once('.').map_or("", |(_, digits)| digits);
        fraction.bytes().take(2).fold(1.0, |unit, _| unit / 10.0)
    }

    /// The digits in which the line's amount is `sum`, if it is that but for the rounding of each term.
    fn agreement(&self, line: usize, sum: f64, terms: usize) -> Option<f64> {
        let amount = self.numbers[line];
        let error = (sum - amount).abs();
        if error > (amount.abs() * MAX_ROUNDING).max(1.0) {
            return None;
        }
        let unit = self.unit(line);
        let units = amount.abs() / unit;
        let most =
            (units * MAX_ROUNDING).max(if units >= ROUNDED_FROM && terms > 1 { 1.0 } else { 0.0 });
        let allowed = (0.5 * terms as f64).min(most) + 1e-3;
        (error / unit <= allowed).then(|| (units / (1.0 + 2.0 * error / unit)).log10().max(0.0))
    }
}
