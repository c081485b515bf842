//! Parents, and totals that stand above their rows.

use std::ops::Range;

use itertools::Itertools;

use super::claims::TotalSign;
use super::sums::SumFit;
use super::{Extent, MARKED_DIGITS, Reckoner, UNMARKED_DIGITS, UNNAMED_TERMS};
use crate::tidy::infer::indents::indented_under;
use crate::tidy::layout::LineRole;

/// A parent that nothing marks is tried against this many rows.
const UNMARKED_REACH: usize = 100;

impl Reckoner<'_> {
    /// Rows with others indented under them, from the inside out. One that is not their sum stays a
    /// row, and still heads them.
    pub(super) fn find_indented_parents(&mut self) {
        let mut results = Vec::new();
        for index in (0..self.lines.len()).rev() {
            let line = self.lines[index];
            let Some(mut children) = indented_under(self.layout, self.body, line) else { continue };
            if self.sums_beside_subtotals(line, children.clone()) {
                continue;
            }
            // A total that is indented under the rows that it sums is no child of the last of them.
            if self.lines.get(index + 1).is_some_and(|&next| {
                self.says_total(next) && !self.found.parents.contains_key(&next)
            }) {
                children.end = line + 1;
            }
            let terms = self.terms_in(children.clone()).collect_vec();
            let Some(&last) = terms.last() else { continue };
            let extent = |term| if term == last { Extent::Block } else { Extent::Part };
            let enough = |found: SumFit, terms, extent| {
                extent == Extent::Block && (terms > 1 || found.digits >= 1.0)
            };
            let is_sum = self
                .best_run(line, terms.iter().map(|&term| (term, extent(term))), enough)
                .is_some();
            if is_sum {
                self.set_apart(line, &terms);
            } else if let Some(working) = self.working(index + 1) {
                results.push((self.lines[index + 1], working));
                continue;
            } else if let [siblings @ .., _] = &terms[..]
                && self.says_total(last)
                && self.ledger.compare(last, &self.ledger.sum(siblings)).agree == 0
            {
                children.end = last;
            }
            // In a pay table, an indented step leans on the grade above it in its own way.
            if is_sum
                || !self.layout.pay
                    && (!self.says_total(line) || self.opens_block(index) || terms.len() > 1)
            {
                self.found.parents.insert(line, children);
            }
        }
        self.claim_sums(&results);
    }

    /// Sets a parent apart that is the sum of its children but for some subtotals, which divide the
    /// same whole another way, and those with it. Says whether it did.
    fn sums_beside_subtotals(&mut self, line: usize, children: Range<usize>) -> bool {
        let (subtotals, terms): (Vec<_>, Vec<_>) =
            self.terms_in(children.clone()).partition(|&child| self.says_total(child));
        let is_sum = |terms: &[usize]| self.is_sum(line, terms);
        if subtotals.is_empty() || !is_sum(&terms) || !is_sum(&subtotals) {
            return false;
        }
        subtotals.into_iter().for_each(|child| self.layout.lines[child].role = LineRole::Total);
        self.set_apart(line, &terms);
        self.found.parents.insert(line, children);
        true
    }

    /// Rows that sum those below them, and that open a block or stand out in bold.
    pub(super) fn find_totals_above(&mut self) {
        let mut last_term = None;
        for index in 0..self.lines.len() - 1 {
            let (line, before) =
                (self.lines[index], index.checked_sub(1).map(|before| self.lines[before]));
            let stands_out = self.stands_out(index);
            let opens = self.opens_block(index)
                || before == last_term
                || before.is_some_and(|before| self.role(before) == LineRole::Total);
            let is_claimed = self.says_total(line)
                || matches!(self.claims[line], TotalSign::Unlabelled | TotalSign::Group);
            if self.role(line) != LineRole::Data
                || self.found.parents.contains_key(&line)
                || !(index == 0 || stands_out || opens && is_claimed)
            {
                continue;
            }
            let enough = |found: SumFit, terms, extent| {
                let heads_block = stands_out
                    && extent > Extent::Part
                    && terms > 1
                    && found.digits >= MARKED_DIGITS;
                heads_block
                    || (is_claimed || extent == Extent::Table)
                        && self.is_convincing(line, found, terms, extent)
            };
            let Some(terms) = self.best_run(line, self.run_below(index), enough) else { continue };
            self.set_apart(line, &terms);
            last_term = terms.last().copied();
            // What stands over the whole table tells none of its rows apart.
            let is_whole = index == 0
                && self.run_below(index).last().map(|(term, _)| term) == last_term
                && self.lines.len() <= terms.len() + 2;
            if let Some(last) =
                last_term.filter(|_| self.claims[line] != TotalSign::Bare && !is_whole)
            {
                self.found.parents.insert(line, line + 1..last + 1);
            }
        }
    }

    /// Bold type marks nothing where the next label has it too.
    fn stands_out(&self, index: usize) -> bool {
        self.is_bold(self.lines[index]) && !self.is_bold(self.lines[index + 1])
    }

    /// The rows below the one at `index`, as far as the next like it. A table's first row passes those.
    fn run_below(&self, index: usize) -> impl Iterator<Item = (usize, Extent)> {
        let stands_out = self.stands_out(index);
        let is_peer = move |at: usize| {
            let other = self.lines[at];
            self.claims[other] != TotalSign::None || stands_out && self.is_bold(other)
        };
        let extent = move |at: usize| match at + 1 == self.lines.len() {
            true if index == 0 => Extent::Table,
            _ if self.opens_block(at + 1) || is_peer(at + 1) => Extent::Block,
            _ => Extent::Part,
        };
        let later = (index + 1..self.lines.len()).take_while(move |&at| index == 0 || !is_peer(at));
        let terms =
            later.filter(move |&at| !is_peer(at) && self.role(self.lines[at]) == LineRole::Data);
        terms.map(move |at| (self.lines[at], extent(at)))
    }

    /// A table that is made wholly of groups, each under its sum, needs no other mark. One such row
    /// alone may be a gross profit, which equals the costs and the profit that follow it.
    pub(super) fn find_unmarked_parents(&mut self) {
        let is_plain = |&line: &usize| self.role(line) == LineRole::Data && !self.says_total(line);
        let rows = self.lines.iter().copied().filter(is_plain).collect_vec();
        let (mut groups, mut rest) = (Vec::new(), &rows[..]);
        while let Some((&line, later)) =
            rest.split_first().filter(|_| self.is_report() && self.found.parents.is_empty())
        {
            let candidates = later.iter().take(UNMARKED_REACH).map(|&term| (term, Extent::Part));
            let enough = |found: SumFit, terms, _| terms > 1 && found.digits >= MARKED_DIGITS;
            let Some(terms) = self.best_run(line, candidates, enough) else { return };
            rest = &later[terms.len()..];
            groups.push((line, terms));
        }
        let digits = groups
            .iter()
            .map(|(line, terms)| self.ledger.compare(*line, &self.ledger.sum(terms)).digits);
        if groups.len() > 1
            && (groups.len() >= UNNAMED_TERMS || digits.sum::<f64>() >= UNMARKED_DIGITS)
        {
            for (line, terms) in groups {
                self.set_apart(line, &terms);
                self.found.parents.insert(line, line + 1..terms[terms.len() - 1] + 1);
            }
        }
    }
}
