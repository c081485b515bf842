//! Totals, averages and running sums that stand below their rows.

use super::claims::{TotalSign, texts};
use super::sums::{SumFit, TotalCheck};
use super::{Extent, MARKED_DIGITS, Reckoner, UNNAMED_TERMS};
use crate::tidy::layout::LineRole;

/// Beyond its own block, a total in mid-table is tried against this many rows and totals.
const REACH: usize = 200;
/// Two sets of books give totals that differ by less than this share, over all their columns.
const RESTATED: f64 = 0.05;

/// The amounts that no total has yet summed, as one reads down.
#[derive(Default)]
struct Unsummed {
    /// Rows, and totals that stand for their own.
    terms: Vec<usize>,
    /// Where in `terms` the current block starts: after a heading or a total.
    block: usize,
    /// How many totals with nothing else to their label have been found.
    bare_totals: usize,
}

impl Reckoner<'_> {
    pub(super) fn find_totals_below(&mut self) {
        let (mut open, mut parts_end) = (Unsummed::default(), 0);
        for index in 0..self.lines.len() {
            let line = self.lines[index];
            if self.opens_block(index) && self.claims[line] == TotalSign::None {
                open.block = open.terms.len();
            }
            if line < parts_end || self.found.checks.contains_key(&line) {
                continue;
            }
            let is_plain = self.claims[line] == TotalSign::None
                && !self.is_bold(line)
                && !self.opens_block(index + 1);
            if self.is_carried(index, &open) {
                self.layout.lines[line].role = LineRole::Carried;
                // What is brought into a table's first row counts towards its total.
                open.terms.extend((index == 0).then_some(line));
            } else if is_plain || !self.settle(index, &mut open) {
                open.terms.push(line);
                parts_end = self.found.parents.get(&line).map_or(0, |parts| parts.end);
            }
        }
    }

    /// Gives the line at `index` its role if it is worked out from the `open` ones, and says whether
    /// it is dealt with.
    fn settle(&mut self, index: usize, open: &mut Unsummed) -> bool {
        let line = self.lines[index];
        if let Some(count) = self.run_above(index, open) {
            open.bare_totals += usize::from(self.claims[line] == TotalSign::Bare);
            self.close(line, open.terms.len() - count, open);
        } else if let Some(deducted) = self.deduction(line, open) {
            // What is taken off may itself be a total, of rows that are served already.
            if self.says_total(deducted) {
                self.layout.lines[deducted].role = LineRole::Total;
            }
            self.layout.lines[line].role = LineRole::Total;
            self.found.checks.insert(line, TotalCheck::Agrees);
            open.terms.splice(open.terms.len() - 2.., [line]);
            open.block = open.terms.len();
        } else if self.is_average(index, open) {
            self.layout.lines[line].role = LineRole::Average;
        } else if !self.is_believed(index, open) {
            return false;
        } else if self.opens_block(index) && !self.opens_block(index + 1) {
            let next = (index + 1..self.lines.len())
                .find(|&next| self.opens_block(next) || self.says_total(self.lines[next]));
            let end = next.map_or(self.layout.lines.len(), |next| self.lines[next]);
            self.found.parents.remove(&line);
            self.set_apart(line, &self.terms_in(line + 1..end).collect::<Vec<_>>());
        } else {
            self.close(line, self.nearest_start(line, open), open);
        }
        true
    }

    /// Sets the line apart as the total of the open terms from `start`, and lets it stand for them.
    fn close(&mut self, line: usize, start: usize, open: &mut Unsummed) {
        let terms = open.terms.split_off(start);
        self.set_apart(line, &terms);
        if self.restates(line, &terms) {
            self.found.checks.insert(line, TotalCheck::Agrees);
        }
        self.ledger.close(line, &terms);
        let first = terms.first().map(|first| *self.found.closings.get(first).unwrap_or(first));
        self.found.closings.extend(first.map(|first| (line, first)));
        self.found.parents.remove(&line);
        open.terms.push(line);
        open.block = open.terms.len();
    }

    /// The last open row, if the line is called a total and is the total before that, less the row.
    fn deduction(&self, line: usize, open: &Unsummed) -> Option<usize> {
        let [.., gross, deducted] = open.terms[..] else { return None };
        let is_net = || {
            let net = self.ledger.less(gross, &self.ledger.sum(&[deducted]));
            self.ledger.compare(line, &net).digits >= MARKED_DIGITS
        };
        (self.says_total(line) && self.role(gross) == LineRole::Total && is_net())
            .then_some(deducted)
    }

    /// Whether the line is nearly the total above it, which has already vouched for every row.
    fn restates(&self, line: usize, terms: &[usize]) -> bool {
        let &[total] = terms else { return false };
        matches!(self.found.checks.get(&total), Some(TotalCheck::Agrees))
            && self.ledger.distance(line, terms) < RESTATED
    }

    /// How many of the last open terms the line at `index` sums.
    fn run_above(&self, index: usize, open: &Unsummed) -> Option<usize> {
        let (line, is_last) = (self.lines[index], index + 1 == self.lines.len());
        let is_closed = |term: usize| self.role(term) == LineRole::Total;
        let first = match self.claims[line] {
            _ if is_last => 0,
            TotalSign::Bare | TotalSign::Named | TotalSign::Unlabelled | TotalSign::Group => {
                // The rows since the last such claim, so that no row is added up again and again.
                let since =
                    open.terms.iter().rposition(|&term| self.claims[term] == self.claims[line]);
                open.block.max(since.unwrap_or(0)).min(open.terms.len().saturating_sub(REACH))
            }
            _ => open.block.max(open.terms.len().saturating_sub(REACH)),
        };
        let extent = |start: usize| {
            let term = open.terms[start];
            let opens = start == open.block
                || start == 0
                || is_closed(term)
                || self.opens_group(term, line);
            match start == 0 && is_last {
                true => Extent::Table,
                false if opens && (self.claims[line] != TotalSign::None || start == open.block) => {
                    Extent::Block
                }
                false => Extent::Part,
            }
        };
        // Whatever it is called, a last row that adds a subtotal and the rows after it ends a reckoning.
        let ends_reckoning = |found: SumFit, terms, extent| {
            extent == Extent::Table
                && terms > 1
                && found.digits > MARKED_DIGITS
                && is_closed(open.terms[0])
        };
        let candidates =
            (first..open.terms.len()).rev().map(|start| (open.terms[start], extent(start)));
        let enough = |found, terms, extent| {
            self.is_convincing(line, found, terms, extent) || ends_reckoning(found, terms, extent)
        };
        self.best_run(line, candidates, enough).map(|terms| terms.len())
    }

    /// Whether `term` is the first row of the group that `total` belongs to, by their outer label.
    fn opens_group(&self, term: usize, total: usize) -> bool {
        let [outer, _, ..] = self.labels[..] else { return false };
        let values = &self.body.draft.fields[outer].values;
        let is_new = !values[term].is_empty() && (term == 0 || values[term - 1] != values[term]);
        is_new && (values[total].is_empty() || values[total].contains(&values[term]))
    }

    /// A running sum has its words at the edge of a page. In any words, it is the sum so far at the
    /// foot of one page, and the same at the head of the next.
    fn is_carried(&self, index: usize, open: &Unsummed) -> bool {
        let line = self.lines[index];
        let stretch = |line: usize| self.layout.lines[line].stretch;
        let beyond = |other: Option<usize>| {
            self.lines.get(other?).copied().filter(|&other| stretch(other) != stretch(line))
        };
        let (before, after) = (beyond(index.checked_sub(1)), beyond(Some(index + 1)));
        let is_at_edge = index == 0 || index + 1 == self.lines.len() || before.or(after).is_some();
        self.claims[line] == TotalSign::Carried
            && (is_at_edge
                || self.is_sum(line, &open.terms[open.terms.len().saturating_sub(REACH)..]))
            || before.is_some_and(|before| {
                self.role(before) == LineRole::Carried && self.is_sum(line, &[before])
            })
            || after.is_some_and(|after| {
                open.terms.len() > 1
                    && self.is_sum(after, &[line])
                    && self.is_sum(line, &open.terms)
            })
    }

    /// An average ends its block and is its mean in some column, or in two if it has no label. Under
    /// a total, its word is enough.
    fn is_average(&self, index: usize, open: &Unsummed) -> bool {
        let (line, block) = (self.lines[index], &open.terms[open.block..]);
        let follows_total = || {
            index > 0
                && matches!(self.role(self.lines[index - 1]), LineRole::Total | LineRole::Average)
        };
        let means = || self.ledger.shortfall(line, block).means;
        match self.claims[line] {
            TotalSign::Average => self.ends_block(index) && (follows_total() || means() > 0),
            TotalSign::Unlabelled => {
                self.ends_block(index) && block.len() > UNNAMED_TERMS && means() > 1
            }
            _ => false,
        }
    }

    /// Whether no row of its block comes after the line at `index`, but others that sum it up.
    fn ends_block(&self, index: usize) -> bool {
        let sums_up = |&next: &usize| {
            matches!(self.claims[next], TotalSign::Bare | TotalSign::Average)
                || self.claims[next] == TotalSign::Named && Some(&next) == self.lines.last()
                || self.role(next) == LineRole::Foot
        };
        self.opens_block(index + 1) || self.lines.get(index + 1).is_some_and(sums_up)
    }

    /// Whether the line at `index` is a total by its word and its place, though it does not add up.
    fn is_believed(&self, index: usize, open: &Unsummed) -> bool {
        let line = self.lines[index];
        let is_sole_label = || texts(self.layout, self.body, line).count() == 1;
        // One with a name must at least be larger than its rows.
        let is_larger = || {
            let terms = &open.terms[self.nearest_start(line, open)..];
            let shortfall = self.ledger.shortfall(line, terms);
            terms.len() > 1 && shortfall.differ > shortfall.within
        };
        match self.claims[line] {
            // Its namesakes that add up vouch for it.
            TotalSign::Bare if self.role(line) == LineRole::Total || open.bare_totals > 0 => true,
            // Where many rows have it beside other labels, `Total` is one more category.
            TotalSign::Bare if self.bare > UNNAMED_TERMS && !is_sole_label() => false,
            TotalSign::Bare => self.opens_block(index) || self.ends_block(index),
            // The same total by another reckoning may follow it.
            TotalSign::Named
                if index > 0
                    && self.role(self.lines[index - 1]) == LineRole::Total
                    && index + 1 == self.lines.len() =>
            {
                true
            }
            TotalSign::Named => self.ends_block(index) && !self.opens_block(index) && is_larger(),
            _ => false,
        }
    }

    /// Where the run starts that comes nearest to being the line's sum: at its block, at the total
    /// before that, or at the top.
    fn nearest_start(&self, line: usize, open: &Unsummed) -> usize {
        let before = open
            .block
            .checked_sub(1)
            .filter(|&before| self.role(open.terms[before]) == LineRole::Total);
        let starts = [Some(open.block), before, Some(0).filter(|_| open.block <= REACH * REACH)];
        let distance = |&start: &usize| self.ledger.distance(line, &open.terms[start..]);
        let starts = starts.into_iter().flatten().filter(|&start| start < open.terms.len());
        starts.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    }
}
