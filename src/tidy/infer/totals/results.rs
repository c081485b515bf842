//! Rows that a statement indents to show that they are worked out from those above, as it does
//! `Gross profit`. They are no parts of the row before them.

use super::claims::TotalSign;
use super::{MARKED_DIGITS, Reckoner};

/// A result is tried against this many rows above it.
const REACH: usize = 40;
/// So many runs are tried that more digits must agree than for a marked total.
const DIGITS: f64 = MARKED_DIGITS + 1.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Working {
    Sum,
    /// The first row, less the others.
    Difference,
}

impl Reckoner<'_> {
    /// How the line at `index` comes of the last few above it, if it does.
    pub(super) fn working(&self, index: usize) -> Option<Working> {
        let (line, mut later) = (self.lines[index], self.ledger.start());
        let (&last, above) = self.lines[index.saturating_sub(REACH)..index].split_last()?;
        self.ledger.add(&mut later, last);
        above.iter().rev().find_map(|&first| {
            let difference = self.ledger.less(first, &later);
            self.ledger.add(&mut later, first);
            [(Working::Sum, &later), (Working::Difference, &difference)]
                .into_iter()
                .find(|(_, amounts)| self.ledger.compare(line, amounts).digits >= DIGITS)
                .map(|(working, _)| working)
        })
    }

    /// An indented sum is as good as called a total. In a statement that subtracts too, no column
    /// can be added up anyway, and the results are the rows that people ask for.
    pub(super) fn claim_sums(&mut self, results: &[(usize, Working)]) {
        if results.iter().all(|&(_, working)| working == Working::Sum) {
            results.iter().for_each(|&(line, _)| self.claims[line] = TotalSign::Named);
        }
    }
}
