//! Headers that are the points of an ordered series: `Over 2`, `Over 3`; `0-4`, `5-9`; `Week 1`.

use itertools::Itertools;

use crate::tidy::Audience;
use crate::tidy::draft::Draft;
use crate::tidy::layout::Facet;
use crate::tidy::text::strip_marks;
use crate::vocabulary::{Term, is_weekday};

/// Fewer numbered headers are too likely to be names of fields.
const FEWEST_POINTS: usize = 3;
/// Fewer days, such as `Saturday` and `Sunday`, name kinds of rate.
const WORKING_DAYS: usize = 5;
/// A larger number in a header is an amount or a code.
const MOST_DIGITS: usize = 3;

/// Those of the `numeric` fields that are points of a series. Several series under headers of their
/// own are measures side by side.
pub fn facets(draft: &Draft, numeric: &[usize], audience: Audience) -> Option<Vec<Facet>> {
    let point = |&field: &usize| {
        let (last, outer) = draft.fields[field].header.tiers.split_last()?;
        let facet =
            Facet { field, point: last.clone(), measure: outer.join(" "), ..Facet::default() };
        Some((position(last)?, facet))
    };
    let mut points = numeric.iter().filter_map(point).collect_vec();
    let is_day =
        |&&field: &&usize| is_weekday(draft.fields[field].header.text().trim_end_matches('.'));
    if numeric.iter().filter(is_day).count() >= WORKING_DAYS {
        let day = |&field: &usize| Facet {
            field,
            point: draft.fields[field].header.text(),
            ..Facet::default()
        };
        points = numeric.iter().filter(is_day).map(|field| (0.0, day(field))).collect();
    }
    let is_series = |run: &&[(f64, Facet)]| {
        let mut texts = run.iter().map(|(_, facet)| &facet.point);
        let rises = run.is_sorted_by(|a, b| a.0 <= b.0) && texts.clone().all_unique();
        // In a data file, bare numbers are names that nobody troubled to give.
        rises
            && run.len() >= FEWEST_POINTS
            && (audience == Audience::Page || texts.any(|text| text.parse::<u16>().is_err()))
    };
    let runs = points.chunk_by(|a, b| a.1.measure == b.1.measure).filter(is_series).collect_vec();
    let facets = runs.iter().copied().flatten().map(|(_, facet)| facet.clone());
    // A header over the only series says what its points are, not what is measured.
    let facets =
        facets.map(
            |facet| if runs.len() > 1 { facet } else { Facet { measure: String::new(), ..facet } },
        );
    Some(facets.collect_vec()).filter(|facets| 2 * facets.len() > numeric.len())
}

/// The first number of a header that has only numbers, and words that bound or count them.
fn position(header: &str) -> Option<f64> {
    let header = strip_marks(header);
    let is_counting = |word: &str| {
        [Term::Bound, Term::Link, Term::Year, Term::Month, Term::Week, Term::Step, Term::Age]
            .iter()
            .any(|term| term.is(word))
    };
    let mut words = header.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let first = header.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?;
    first
        .parse()
        .ok()
        .filter(|_| first.len() <= MOST_DIGITS && !header.contains('%') && words.all(is_counting))
}
