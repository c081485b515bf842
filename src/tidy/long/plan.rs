//! Which amount columns are unpivoted, and what each one's header says: a period, a label, a
//! point within the label, a measure.

use itertools::{Either, Itertools};

use super::period::Period;
use crate::model::stats::Unit;
use crate::tidy::Style;
use crate::tidy::draft::{Draft, Field, Origin};
use crate::tidy::grade::{Grade, STEP_WORDS, is_qualifier};
use crate::tidy::text::{mentions, same_wording, words};
use crate::tidy::values::Kind;
use crate::tidy::values::date::Order;

/// Amounts of one measure in neighbouring periods are within this factor of each other.
const SIBLING_FACTOR: f64 = 3.0;
/// Fewer headers that look like labels are too likely to be names of fields.
const MIN_LABELS: usize = 3;
/// In `TO1` so few letters abbreviate a scale; in `ANNUAL1` they name a numbered field.
const GLUED_LETTERS: std::ops::RangeInclusive<usize> = 2..=3;

/// What the header of one amount column says. An empty text says nothing.
#[derive(Clone, Debug, Default)]
pub struct Facet {
    pub field: usize,
    /// As printed.
    pub period_text: String,
    pub period: Option<Period>,
    pub label: String,
    pub point: String,
    /// Empty for the table's main measure.
    pub measure: String,
}

/// The columns to unpivot, in printed order. None, if the table is to stay wide.
pub fn facets(draft: &Draft, style: Style, order: Order) -> Vec<Facet> {
    let numeric = |(_, f): &(usize, &Field)| f.kind == Kind::Number && f.origin == Origin::Column;
    let amounts = draft.fields.iter().enumerate().filter(numeric).collect_vec();
    let by_period = by_period(&amounts, style, order);
    if by_period.is_empty() { by_label(&amounts, style) } else { by_period }
}

fn by_period(amounts: &[(usize, &Field)], style: Style, order: Order) -> Vec<Facet> {
    // The lowest tier that names a period is the most exact.
    let period = |field: &Field| {
        let firm = |tier: &String| Period::parse(tier, order).filter(|period| period.firm);
        field.tiers.last().and_then(firm).or_else(|| Period::parse(&field.header(), order))
    };
    let has_measures = amounts.iter().any(|(_, field)| field.is_measure());
    let timed = amounts.iter().filter_map(|&(index, field)| Some((index, field, period(field)?)));
    let is_step = |field: &Field| style == Style::Page && has_measures && is_steps(field);
    let timed = timed.filter(|(_, field, _)| !is_step(field)).collect_vec();
    if !is_timeline(&timed.iter().map(|&(.., period)| period).collect_vec(), amounts.len(), style) {
        return Vec::new();
    }
    let is_sibling = |field: &Field| {
        style == Style::Page
            && field.is_measure()
            && !mentions(&field.header(), &["total", "totals", "change", "difference", "average"])
            && timed.iter().any(|(_, other, _)| alike(field, other))
    };
    let facet = |&(index, field): &(usize, &Field)| {
        let period = timed.iter().find(|(timed, ..)| *timed == index).map(|&(.., period)| period);
        let facet = Facet { field: index, period_text: field.header(), period, ..Facet::default() };
        let class = if field.unit == Some(Unit::Percent) { Either::Right } else { Either::Left };
        (period.is_some() || is_sibling(field)).then(|| class(facet))
    };
    let (facets, percents) = amounts.iter().filter_map(facet).partition_map(|class| class);
    tell_apart(facets, percents)
}

/// Whether a column numbers steps, though it stands under a period's header.
fn is_steps(field: &Field) -> bool {
    !field.is_measure()
        && field.tiers.last().is_none_or(|tier| {
            field.tiers.len() == 1 && field.size().is_some_and(|size| size < 10.0)
                || mentions(tier, STEP_WORDS)
        })
}

/// Whether headers with these periods put time across the table. A data file must leave no doubt,
/// since its columns are already as its author wants them.
fn is_timeline(periods: &[Period], amounts: usize, style: Style) -> bool {
    let several =
        |periods: Vec<&Period>| periods.iter().any(|period| !period.same_time(periods[0]));
    match style {
        Style::Page => {
            periods.iter().any(|period| period.firm)
                || several(periods.iter().filter(|period| period.is_definite()).collect())
        }
        Style::Data => {
            several(periods.iter().filter(|period| period.firm).collect())
                || periods.len() * 2 >= amounts
                    && several(periods.iter().filter(|period| period.date.is_some()).collect())
        }
    }
}

fn alike(a: &Field, b: &Field) -> bool {
    let percent = |field: &Field| field.unit == Some(Unit::Percent);
    let sizes = a.size().zip(b.size());
    percent(a) == percent(b) && sizes.is_some_and(|(a, b)| a.max(b) <= a.min(b) * SIBLING_FACTOR)
}

/// Splits the headers of columns that share a period into the period and what tells them apart.
/// A lone percentage beside an amount is a second measure of that amount's period.
fn tell_apart(mut facets: Vec<Facet>, mut percents: Vec<Facet>) -> Vec<Facet> {
    let same_time =
        |a: &Facet, b: &Facet| a.period.zip(b.period).is_some_and(|(a, b)| a.same_time(&b));
    let crowded = |group: &[Facet]| group.iter().array_combinations().any(|[a, b]| same_time(a, b));
    if facets.is_empty() || crowded(&facets) || crowded(&percents) {
        facets.append(&mut percents);
        facets.sort_by_key(|facet| facet.field);
    }
    let whole = facets.clone();
    for facet in &mut facets {
        let peers = whole.iter().filter(|peer| same_time(facet, peer)).collect_vec();
        if peers.len() > 1 {
            let shared =
                |word: &&str| peers.iter().all(|p| p.period_text.split(' ').contains(word));
            let (period, own): (Vec<_>, Vec<_>) = facet.period_text.split(' ').partition(shared);
            let (period, own) = (period.join(" "), own.join(" "));
            if !period.is_empty() {
                facet.period_text = period;
            }
            facet.describe(own);
        }
    }
    // Unless measures recur from period to period, each header is a period of its own.
    let measures = facets.iter().map(|facet| &facet.measure).filter(|measure| !measure.is_empty());
    let single = whole.iter().all(|facet| same_time(facet, &whole[0]));
    if !single && measures.clone().next().is_some() && measures.clone().all_unique() {
        facets = whole;
    }
    for mut percent in percents {
        if let Some(amount) = facets.iter().find(|amount| same_time(amount, &percent)) {
            percent.period_text.clone_from(&amount.period_text);
        }
        facets.push(Facet { measure: "%".to_owned(), ..percent });
    }
    facets
}

impl Facet {
    /// Files the part of a header that is not its period.
    fn describe(&mut self, text: String) {
        if is_point(&text) {
            self.point = text;
        } else if is_label(&text, Style::Page) {
            self.label = text;
        } else {
            self.measure = text;
        }
    }

    /// Whether the two columns' cells belong in one row.
    pub fn same_row(&self, other: &Self) -> bool {
        same_wording(&self.period_text, &other.period_text)
            && (&self.label, &self.point) == (&other.label, &other.point)
    }
}

/// A transposed table, whose headers are grades or the steps of a grade.
fn by_label(amounts: &[(usize, &Field)], style: Style) -> Vec<Facet> {
    let measures = amounts.iter().filter(|(_, field)| field.is_measure()).collect_vec();
    let own_header = |field: &Field, is: &dyn Fn(&str) -> bool| {
        field
            .tiers
            .last()
            .filter(|tier| is(tier))
            .cloned()
            .or(Some(field.header()).filter(|h| is(h)))
    };
    let read = |is: &dyn Fn(&str) -> bool, least: usize| {
        let named =
            measures.iter().filter(|(_, field)| own_header(field, is).is_some()).collect_vec();
        let distinct = named.iter().map(|(_, field)| own_header(field, is)).all_unique();
        let enough = distinct && named.len() >= least && named.len() * 2 > measures.len();
        let joins = |field: &Field| {
            own_header(field, is).is_some()
                || !mentions(&field.header(), &["total"])
                    && named.iter().any(|(_, f)| alike(field, f))
        };
        let members = measures.iter().filter(|(_, field)| enough && joins(field));
        members
            .map(|(index, f)| (*index, own_header(f, is).unwrap_or_else(|| f.header())))
            .collect_vec()
    };
    let labels = read(&|text| is_label(text, style), MIN_LABELS);
    if !labels.is_empty() || style == Style::Data {
        return labels
            .into_iter()
            .map(|(field, label)| Facet { field, label, ..Facet::default() })
            .collect();
    }
    let points = read(&is_point, 2).into_iter();
    points.map(|(field, point)| Facet { field, point, ..Facet::default() }).collect()
}

fn is_label(header: &str, style: Style) -> bool {
    Grade::parse(header).is_some_and(|grade| {
        let glued = words(header).count() == 1 || header.contains('_');
        match grade.acronym() {
            Some(letters) if glued => {
                style == Style::Page && GLUED_LETTERS.contains(&letters.len())
            }
            Some(_) => true,
            None => !glued && grade.has_rank_word(),
        }
    })
}

fn is_point(header: &str) -> bool {
    is_qualifier(header) && mentions(header, STEP_WORDS)
}
