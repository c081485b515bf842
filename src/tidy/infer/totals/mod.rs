//! Finds the lines that are worked out from others, so that they can be set apart and sums stay true.
//!
//! Real amounts add up by chance and real things are called `Total`, so it takes both: a sum and
//! some other mark. The weaker the mark, the more must agree. Only a total's word at the edge of a
//! block is believed without its sum, and is then checked against it.

mod above;
mod below;
mod claims;
mod results;
mod sums;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use itertools::Itertools;

use self::claims::claims;
pub use self::claims::{TotalSign, claim_of};
pub use self::sums::TotalCheck;
use self::sums::{Ledger, SumFit, is_share, is_withheld};
use super::indents::indented_under;
use crate::tidy::apply::Body;
use crate::tidy::layout::{Layout, LineRole};
use crate::tidy::summable::is_summable;
use crate::tidy::values::FormatKind;

/// Digits that must agree where a word or the type marks a row, and where nothing does.
const MARKED_DIGITS: f64 = 2.5;
const UNMARKED_DIGITS: f64 = 7.0;
/// A row that is not called a total must sum this many.
const UNNAMED_TERMS: usize = 3;
/// A total is larger than so many of the rows that are within so many lines of it.
const NEIGHBOURS: usize = 3;
/// A longer table, or one with more labels to a row, is a list of records, in which rows may well
/// repeat the sums of others. Only a mark makes a total there.
pub const REPORT_LINES: usize = 1000;
const REPORT_LABELS: usize = 2;

/// What adding up has shown.
#[derive(Default)]
pub struct Reckoning {
    /// By line.
    pub checks: BTreeMap<usize, TotalCheck>,
    /// Each row that has others under it, be it their sum or not, with their lines.
    pub parents: BTreeMap<usize, Range<usize>>,
    /// Each total that stands below its rows, with the first of them.
    pub closings: BTreeMap<usize, usize>,
    /// Each total, with the lines that it was checked against.
    terms: BTreeMap<usize, Vec<usize>>,
}

/// Gives the lines that are worked out from others their roles.
pub fn reckon(layout: &mut Layout, body: &Body) -> Reckoning {
    let pinned =
        layout.lines.iter().copied().enumerate().filter(|(_, line)| line.pinned).collect_vec();
    let Some(mut reckoner) = Reckoner::new(layout, body) else { return Reckoning::default() };
    reckoner.find_indented_parents();
    reckoner.find_totals_above();
    reckoner.find_unmarked_parents();
    reckoner.find_totals_below();
    reckoner.note_kept_totals();
    let mut found = reckoner.found;
    for (index, line) in pinned {
        if std::mem::replace(&mut layout.lines[index].role, line.role) != line.role {
            found.checks.remove(&index);
            found.terms.remove(&index);
        }
    }
    found
}

/// Checks the totals that were `found` among other amounts against those of `body`.
pub fn check_again(layout: &mut Layout, body: &Body, mut found: Reckoning) -> Reckoning {
    let Some(mut reckoner) = Reckoner::new(layout, body) else { return found };
    for (line, terms) in &found.terms {
        reckoner.set_apart(*line, terms);
    }
    found.checks.append(&mut reckoner.found.checks);
    found
}

struct Reckoner<'a> {
    layout: &'a mut Layout,
    body: &'a Body,
    ledger: Ledger<'a>,
    /// The columns that name the rows.
    labels: Vec<usize>,
    /// The lines that have an amount. An `index` is a position among these.
    lines: Vec<usize>,
    /// By line.
    claims: Vec<TotalSign>,
    /// How many lines claim to be a [`TotalSign::Group`], and how many [`TotalSign::Bare`].
    groups: usize,
    bare: usize,
    /// The terms of the totals that agree, which are therefore counted once.
    vouched: BTreeSet<usize>,
    found: Reckoning,
}

/// How far a run of rows reaches from the line that may be their total.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    /// It ends at no place in particular.
    Part,
    /// To a heading, another total, or the end of a group.
    Block,
    Table,
}

impl<'a> Reckoner<'a> {
    /// None if there is nothing to add up.
    fn new(layout: &'a mut Layout, body: &'a Body) -> Option<Self> {
        let fields = &body.draft.fields;
        let numeric =
            fields.iter().positions(|field| field.kind() == FormatKind::Number).collect_vec();
        let summable = numeric
            .iter()
            .copied()
            .filter(|&index| is_summable(&fields[index], index == 0))
            .collect_vec();
        let first_amount = *summable.first().or(numeric.last())?;
        let is_used = |&column: &usize| {
            layout.data_lines().any(|line| !fields[column].values[line].is_empty())
        };
        let mut labels = (0..first_amount).filter(is_used).collect_vec();
        if labels.is_empty() {
            labels =
                (first_amount..fields.len()).filter(|column| !numeric.contains(column)).collect();
        }
        let has_amount = |&line: &usize| {
            let mut amounts = numeric.iter().filter(|&&column| column >= first_amount);
            // A row whose only figure is withheld is still a term, and leaves its total unknown.
            amounts.any(|&column| {
                fields[column].number(line).is_some() && !is_share(&fields[column], line)
                    || layout.lines[line].role == LineRole::Data
                        && is_withheld(&fields[column], line)
            })
        };
        let lines = (0..layout.lines.len()).filter(has_amount).collect_vec();
        let (claims, ledger) = (claims(layout, body, &labels), Ledger::new(&body.draft, &summable));
        let [groups, bare] = [TotalSign::Group, TotalSign::Bare]
            .map(|claim| lines.iter().filter(|&&line| claims[line] == claim).count());
        let found = Reckoning::default();
        (lines.len() > 1).then_some(Self {
            layout,
            body,
            ledger,
            labels,
            lines,
            claims,
            groups,
            bare,
            vouched: BTreeSet::new(),
            found,
        })
    }

    /// Whether `terms` add up to `line`, well enough for a line that is marked as their sum.
    fn is_sum(&self, line: usize, terms: &[usize]) -> bool {
        self.ledger.compare(line, &self.ledger.sum(terms)).digits >= MARKED_DIGITS
    }

    fn role(&self, line: usize) -> LineRole {
        self.layout.lines[line].role
    }

    /// Whether a steward has said that it is a row like the others.
    fn is_kept(&self, line: usize) -> bool {
        self.layout.lines[line].pinned && self.role(line) == LineRole::Data
    }

    fn is_bold(&self, line: usize) -> bool {
        self.body.label_styles[line].bold
    }

    fn says_total(&self, line: usize) -> bool {
        matches!(self.claims[line], TotalSign::Bare | TotalSign::Named)
    }

    fn is_report(&self) -> bool {
        self.lines.len() <= REPORT_LINES && self.labels.len() <= REPORT_LABELS
    }

    /// Whether a heading, or the end of the table, lies before the line at `index`. A heading that
    /// is only the label of a line of amounts parts nothing.
    fn opens_block(&self, index: usize) -> bool {
        let Some((&before, &line)) =
            index.checked_sub(1).map(|before| &self.lines[before]).zip(self.lines.get(index))
        else {
            return true;
        };
        let end = if claims::is_unlabelled(self.body, line) { line - 1 } else { line };
        (before..end).any(|between| self.role(between) == LineRole::Heading)
    }

    /// Whether the line's mark and its match with `terms` rows are together enough.
    fn is_convincing(&self, line: usize, found: SumFit, terms: usize, extent: Extent) -> bool {
        let (is_whole, is_exact) =
            (extent > Extent::Part, terms > 1 && found.digits >= MARKED_DIGITS);
        let is_many = terms >= UNNAMED_TERMS;
        match self.claims[line] {
            TotalSign::Bare => is_whole || is_exact,
            TotalSign::Named => is_whole && (terms > 1 || found.digits >= 1.0) || is_exact,
            TotalSign::Unlabelled => is_whole && terms > 1,
            // One such row alone may be a payment with a cell left blank.
            TotalSign::Group => is_whole && is_exact && (found.agree > 1 || self.groups > 1),
            // Such as the country below its states.
            _ if extent == Extent::Table && terms > UNNAMED_TERMS && found.agree > 1 => true,
            _ if extent == Extent::Table && terms > 2 * UNNAMED_TERMS => {
                found.digits > MARKED_DIGITS + 1.0
            }
            _ if self.is_bold(line) => is_whole && is_many && is_exact,
            _ => {
                is_whole
                    && is_many
                    && self.is_report()
                    && found.agree > 1
                    && found.digits >= UNMARKED_DIGITS
            }
        }
    }

    /// The run of `candidates`, from their start, that the line sums in the most columns, if any
    /// is `enough`. Each comes with the extent of the run that it ends.
    fn best_run(
        &self,
        line: usize,
        candidates: impl Iterator<Item = (usize, Extent)>,
        enough: impl Fn(SumFit, usize, Extent) -> bool,
    ) -> Option<Vec<usize>> {
        if self.is_kept(line) {
            return None;
        }
        let (mut running, mut terms, mut best) =
            (self.ledger.start(), Vec::new(), (SumFit::default(), 0));
        for (term, extent) in candidates {
            self.ledger.add(&mut running, term);
            terms.push(term);
            let found = self.ledger.compare(line, &running);
            if found.agree > best.0.agree && enough(found, terms.len(), extent) {
                best = (found, terms.len());
            }
        }
        let (found, count) = best;
        terms.truncate(count);
        // A wrong sum may stand beside a total's word, or beside sums that are beyond chance.
        let differ = self.ledger.shortfall(line, &terms).differ;
        let is_sound = match self.says_total(line) {
            true => found.agree > differ || found.digits >= MARKED_DIGITS,
            false => {
                let digits = || match indented_under(self.layout, self.body, line) {
                    Some(_) => MARKED_DIGITS + 1.0,
                    None => UNMARKED_DIGITS,
                };
                found.agree > 2 * differ || found.agree > differ && found.digits >= digits()
            }
        };
        is_sound.then_some(terms)
    }

    /// The rows among `lines` that are terms of a sum over them: neither totals nor parts of another row.
    fn terms_in(&self, lines: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        let [start, end] =
            [lines.start, lines.end].map(|edge| self.lines.partition_point(|&line| line < edge));
        let mut parts_end = 0;
        self.lines[start..end].iter().copied().filter(move |&line| {
            let is_term = line >= parts_end && self.role(line) == LineRole::Data;
            if let Some(parts) = self.found.parents.get(&line).filter(|_| is_term) {
                parts_end = parts.end;
            }
            is_term
        })
    }

    fn set_apart(&mut self, line: usize, terms: &[usize]) {
        self.layout.lines[line].role = LineRole::Total;
        let agree = self.ledger.compare(line, &self.ledger.sum(terms)).agree;
        let shortfall = self.ledger.shortfall(line, terms);
        // Beside a sum that agrees, a smaller amount is a rate. By itself, it may be a row like the others.
        let check = shortfall.first.or(if agree > 0 {
            Some(TotalCheck::Agrees)
        } else {
            shortfall.first_within
        });
        self.found.terms.insert(line, terms.to_vec());
        self.vouched.extend(terms.iter().filter(|_| agree > 0));
        self.found.checks.extend(check.map(|check| (line, check)));
    }

    /// Notes the rows of a report that look like totals by their word and their size, and are rows
    /// still. A sum over the table may well count some amounts twice.
    fn note_kept_totals(&mut self) {
        let is_row = |line: &usize| self.role(*line) == LineRole::Data;
        let is_suspect = |&(index, &line): &(usize, &usize)| {
            let near =
                index.saturating_sub(NEIGHBOURS)..self.lines.len().min(index + NEIGHBOURS + 1);
            let others = self.lines[near].iter().copied().filter(is_row);
            let others = others.filter(|&other| !self.says_total(other));
            self.claims[line] == TotalSign::Named
                && is_row(&line)
                && !self.vouched.contains(&line)
                && others.filter(|&other| self.ledger.exceeds(line, other)).count() >= NEIGHBOURS
        };
        let kept = self.lines.iter().enumerate().filter(|_| self.is_report()).filter(is_suspect);
        let kept = kept.map(|(_, &line)| (line, TotalCheck::Kept)).collect_vec();
        self.found.checks.extend(kept);
    }
}
