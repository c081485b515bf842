//! Which columns of a pay table are unpivoted, and what each one's header says: a period, a grade,
//! a point within the grade, a measure.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::grade::{Grade, is_qualifier};
use crate::model::stats::Unit;
use crate::tidy::Audience;
use crate::tidy::draft::{Draft, Field};
use crate::tidy::layout::Facet;
use crate::tidy::summable::names_codes;
use crate::tidy::time::{Calendar, Period};
use crate::tidy::values::date::Order;
use crate::vocabulary::{Term, words};

/// The measure that a period's own column of steps gives.
const STEP: &str = "step";
/// Amounts of one measure in neighbouring periods are within this factor of each other.
const SIBLING_FACTOR: f64 = 3.0;
/// Fewer headers that look like labels are too likely to be names of fields.
const MIN_LABELS: usize = 3;
/// A minimum and a maximum are enough.
const MIN_POINTS: usize = 2;
/// In `TO1` so few letters abbreviate a scale; in `ANNUAL1` they name a numbered field.
const GLUED_LETTERS: RangeInclusive<usize> = 2..=3;

/// A column of numbers.
struct NumberColumn<'d> {
    index: usize,
    field: &'d Field,
    header: String,
    /// Its typical size, if it is a measure.
    size: Option<f64>,
}

/// Those of the `numeric` fields that are to be unpivoted, if any.
pub fn facets(
    draft: &Draft,
    numeric: &[usize],
    audience: Audience,
    order: Order,
) -> Option<Vec<Facet>> {
    let columns =
        numeric.iter().map(|&index| NumberColumn::new(index, &draft.fields[index])).collect_vec();
    let as_label = |field, label| Facet { field, label, ..Facet::default() };
    let as_point = |field, point| Facet { field, point, ..Facet::default() };
    let is_label = |text: &str| is_label(text, audience);
    let numbered = columns
        .iter()
        .filter(|c| c.size.is_some())
        .zip(1..)
        .all(|(c, n)| c.header.parse() == Ok(n));
    let is_point = |text: &str| numbered || is_point(text);
    let points = || {
        by_header(&columns, is_point, MIN_POINTS, as_point).filter(|_| audience == Audience::Page)
    };
    by_period(&columns, audience, order)
        .map(|facets| with_steps(facets, &columns, draft))
        .or_else(|| by_header(&columns, is_label, MIN_LABELS, as_label))
        .or_else(points)
}

impl<'d> NumberColumn<'d> {
    fn new(index: usize, field: &'d Field) -> Self {
        let size = field.is_measure().then(|| field.size()).flatten();
        Self { index, field, header: field.header.text(), size }
    }

    fn is_percent(&self) -> bool {
        self.field.format.unit == Some(Unit::Percent)
    }

    /// Whether the two could be one measure.
    fn is_like(&self, other: &Self) -> bool {
        let close = |(a, b): (f64, f64)| a.max(b) <= a.min(b) * SIBLING_FACTOR;
        self.is_percent() == other.is_percent() && self.size.zip(other.size).is_some_and(close)
    }

    /// Whether it belongs with `others`, though its header is not like theirs.
    fn is_sibling<'o>(&self, mut others: impl Iterator<Item = &'o NumberColumn<'o>>) -> bool {
        let is_summary =
            [Term::Total, Term::Change, Term::Average].iter().any(|term| term.is_in(&self.header));
        !is_summary && !names_codes(self.field) && others.any(|other| self.is_like(other))
    }

    /// Whether `field` stands under the same period's header and gives the step of each amount.
    fn has_steps_in(&self, field: &Field) -> bool {
        let (own, other) = (&self.field.header.tiers, &field.header.tiers);
        let named = || {
            own.len() > 1
                && own.first() == other.first()
                && other.last().is_some_and(|tier| Term::Step.is_in(tier))
        };
        self.size.is_some() && (own == other || named()) && !field.is_measure()
    }

    /// The period of its header. A tier that stands over several periods is not itself one.
    fn period(&self, columns: &[Self], order: Order) -> Option<Period> {
        let calendar = Calendar { order, pay: true };
        let whole = calendar.read(&self.header)?;
        let [top, _, ..] = &self.field.header.tiers[..] else { return Some(whole) };
        let below = |column: &Self| calendar.read(&column.field.header.tiers[1..].join(" "));
        let Some(own) = below(self) else { return Some(whole) };
        let peers = columns.iter().filter(|column| column.field.header.tiers.first() == Some(top));
        let divided = peers.filter_map(below).any(|p| p.is_definite() && !p.same_time(&own));
        Some(if divided { own } else { whole })
    }
}

fn by_period(columns: &[NumberColumn<'_>], audience: Audience, order: Order) -> Option<Vec<Facet>> {
    let mut periods = columns.iter().map(|column| column.period(columns, order)).collect_vec();
    for (column, period) in columns.iter().zip(&mut periods) {
        period.take_if(|_| columns.iter().any(|host| host.has_steps_in(column.field)));
    }
    if !is_timeline(&periods, audience) {
        return None;
    }
    let timed =
        columns.iter().zip(&periods).filter_map(|(column, period)| period.and(Some(column)));
    let members = columns.iter().zip(periods.iter().copied()).filter(|(column, period)| {
        period.is_some() || audience == Audience::Page && column.is_sibling(timed.clone())
    });
    let (members, mut facets): (Vec<_>, Vec<_>) = members
        .map(|(column, period)| {
            let period_text = column.header.clone();
            (column, Facet { field: column.index, period_text, period, ..Facet::default() })
        })
        .unzip();
    date_by_rises(&mut facets, &members);
    match split_headers(&facets) {
        Some(split) => facets = split,
        None => name_minor_measures(&mut facets, &members),
    }
    Some(facets)
}

/// Where each period has a column of steps beside its amounts, those move with the amounts.
fn with_steps(mut facets: Vec<Facet>, columns: &[NumberColumn<'_>], draft: &Draft) -> Vec<Facet> {
    let beside = |facet: &Facet| {
        let host = columns.iter().find(|column| column.index == facet.field)?;
        let field =
            facet.field.checked_sub(1).filter(|&left| host.has_steps_in(&draft.fields[left]))?;
        Some(Facet { field, measure: STEP.to_owned(), ..facet.clone() })
    };
    let steps = facets.iter().filter_map(beside).collect_vec();
    if steps.len() > 1 {
        facets.extend(steps);
    }
    facets
}

/// Whether headers with these periods put time across the table. A data file must leave no doubt,
/// since its columns are already as its author wants them.
fn is_timeline(periods: &[Option<Period>], audience: Audience) -> bool {
    let named = periods.iter().flatten();
    let several = |counts: fn(&Period) -> bool| {
        named.clone().filter(|p| counts(p)).tuple_windows().any(|(a, b)| !a.same_time(b))
    };
    match audience {
        Audience::Page => named.clone().any(|period| period.firm) || several(Period::is_definite),
        Audience::Data => {
            let prevail = named.clone().count() * 2 >= periods.len();
            several(|period| period.firm) || prevail && several(|period| period.date.is_some())
        }
    }
}

/// In `Rise on commencement`, `New salary`, the percentage names the period of the amount after it.
fn date_by_rises(facets: &mut [Facet], columns: &[&NumberColumn<'_>]) {
    for (index, [rise, amount]) in columns.array_windows().enumerate() {
        let is_dated = |facet: &Facet| facet.period.is_some_and(|period| period.is_definite());
        if rise.is_percent()
            && !amount.is_percent()
            && is_dated(&facets[index])
            && !is_dated(&facets[index + 1])
        {
            facets[index + 1] = Facet { field: amount.index, ..facets[index].clone() };
        }
    }
}

/// Where columns share a period, splits their headers into the words they share and the words that
/// tell them apart. That is only right if the same words tell other periods' columns apart too.
fn split_headers(facets: &[Facet]) -> Option<Vec<Facet>> {
    let split = |facet: &Facet| {
        let peers = facets.iter().filter(|peer| peer.same_time(facet)).collect_vec();
        let shared = |word: &&str| peers.iter().all(|p| p.period_text.split(' ').contains(word));
        let (period, own): (Vec<_>, Vec<_>) = facet.period_text.split(' ').partition(shared);
        if period.is_empty() {
            return facet.clone();
        }
        Facet { period_text: period.join(" "), ..facet.clone() }.described(own.join(" "))
    };
    let split = facets.iter().map(split).collect_vec();
    let parts = split.iter().map(|facet| [&facet.label, &facet.point, &facet.measure]);
    let mut parts = parts.filter(|part| part.iter().any(|text| !text.is_empty()));
    let one_period = facets.iter().all(|facet| facet.same_time(&facets[0]));
    let steps = parts.clone().any(|[label, point, _]| !label.is_empty() || !point.is_empty());
    (one_period || steps || !parts.all_unique()).then_some(split)
}

/// A column unlike most, such as the rise beside a salary, is a second measure of its period.
fn name_minor_measures(facets: &mut [Facet], columns: &[&NumberColumn<'_>]) {
    let likes =
        |column: &NumberColumn<'_>| columns.iter().filter(|other| column.is_like(other)).count();
    let main = columns.iter().max_by_key(|c| (!c.is_percent(), likes(c), c.size.map(f64::to_bits)));
    let Some(main) = main else { return };
    for (index, column) in columns.iter().enumerate().filter(|(_, column)| !column.is_like(main)) {
        let hosts = facets.iter().zip(columns).filter(|(_, host)| host.is_like(main));
        let host = hosts.map(|(host, _)| host).find(|host| host.same_time(&facets[index])).cloned();
        let facet = &mut facets[index];
        if column.is_percent() != main.is_percent() {
            "%".clone_into(&mut facet.measure);
        } else if host.is_some() {
            facet.measure.clone_from(&column.header);
        }
        if let Some(host) = host {
            facet.period_text = host.period_text;
        }
    }
}

impl Facet {
    /// Files the part of a header that is not its period.
    fn described(self, text: String) -> Self {
        if is_point(&text) {
            Self { point: text, ..self }
        } else if is_label(&text, Audience::Page) {
            Self { label: text, ..self }
        } else {
            Self { measure: text, ..self }
        }
    }

    fn same_time(&self, other: &Self) -> bool {
        self.period.zip(other.period).is_some_and(|(a, b)| a.same_time(&b))
    }
}

/// A transposed table: at least `least` headers, and most, are grades or the steps of a grade.
fn by_header(
    columns: &[NumberColumn<'_>],
    fits: impl Fn(&str) -> bool,
    least: usize,
    facet: fn(usize, String) -> Facet,
) -> Option<Vec<Facet>> {
    let measures = columns.iter().filter(|column| column.size.is_some());
    let text = |column: &NumberColumn<'_>| {
        column
            .field
            .header
            .tiers
            .last()
            .into_iter()
            .chain([&column.header])
            .find(|t| fits(t))
            .cloned()
    };
    let named = measures.clone().filter(|column| text(column).is_some()).collect_vec();
    if named.len() < least
        || named.len() * 2 <= measures.clone().count()
        || !named.iter().map(|column| text(column)).all_unique()
    {
        return None;
    }
    let member = |column: &NumberColumn<'_>| {
        let sibling = || column.is_sibling(named.iter().copied()).then(|| column.header.clone());
        Some(facet(column.index, text(column).or_else(sibling)?))
    };
    Some(measures.filter_map(member).collect())
}

fn is_label(header: &str, audience: Audience) -> bool {
    Grade::parse(header).is_some_and(|grade| {
        let glued = words(header).count() == 1 || header.contains('_');
        match grade.acronym() {
            Some(letters) if glued => {
                audience == Audience::Page && GLUED_LETTERS.contains(&letters.len())
            }
            _ => !glued && grade.is_on_a_scale(),
        }
    })
}

fn is_point(header: &str) -> bool {
    is_qualifier(header) && Term::Step.is_in(header)
}
