//! The rules of one trade: pay scales, with their grades, steps and dates of effect. They run only
//! on tables that show it, and their words are the `pay` pack's.

mod grade;
mod keys;
mod places;
mod plan;

pub use self::grade::{Grade, is_qualifier};
pub use self::keys::{Scales, add_keys, add_lane};
pub use self::plan::facets;
use itertools::Itertools;

use super::draft::Draft;
use super::time::Placing;
use crate::vocabulary::{Term, words};

/// Rows enough to show whether a column names grades.
pub const SAMPLE_ROWS: usize = 60;

/// Whether a table with these `titles`, and these `headers` from the left, is about pay. Its first
/// `labels` show it too, if a third of them are grades.
pub fn is_shown<'t>(
    mut titles: impl Iterator<Item = &'t String>,
    headers: &[String],
    labels: &[&str],
) -> bool {
    let names_place = |header: &String| {
        words(header).next_back().is_some_and(|word| Term::BareRank.is(word))
            || Term::Step.opens(header)
    };
    titles.any(|title| Term::PaySign.is_in(title))
        || headers.iter().any(|header| Term::PaySign.is_in(header) || Placing::of(header).is_event)
        || headers.first().is_some_and(names_place)
        || are_grades(headers.iter().map(String::as_str))
        || are_grades(labels.iter().copied())
}

fn are_grades<'t>(labels: impl Iterator<Item = &'t str> + Clone) -> bool {
    // `A1` is as often the number of an item.
    let is_on_scale = |grade: &Grade| {
        grade.is_on_a_scale() && grade.acronym().is_none_or(|letters| letters.len() > 1)
    };
    let labels = labels.filter(|label| !label.is_empty());
    let grades = labels.clone().filter_map(Grade::parse).filter(is_on_scale).count();
    grades > 0 && 3 * grades >= labels.count()
}

/// Whether a pay table lists grades or steps, or counts the periods of its `amounts` from
/// commencement. Those are then pay, though they may have no currency's sign.
pub fn is_scale(draft: &Draft, amounts: &[usize]) -> bool {
    let headers = draft.fields.iter().map(|field| field.header.text()).collect_vec();
    let is_pay = |&field: &usize| {
        Placing::of(&headers[field]).offset.is_some() || Term::Pay.is_in(&headers[field])
    };
    // A column of steps beside each period's amounts has that period's header.
    let has_steps = amounts.array_windows().any(|&[left, right]| {
        headers[left] == headers[right]
            && !draft.fields[left].is_measure()
            && draft.fields[right].is_measure()
    });
    has_steps
        || amounts.iter().any(is_pay)
        || headers.iter().any(|header| {
            Term::Rank.is_in(header) && !Term::LooseRank.is_in(header) || Term::Step.is_in(header)
        })
        || are_grades(headers.iter().map(String::as_str))
        || draft.fields.iter().any(|field| are_grades(field.values.iter().take(SAMPLE_ROWS)))
}
