//! Judges a table's layout from the evidence on its page. Words count only beside other evidence.

mod across;
mod columns;
mod fill;
mod formats;
mod header;
mod indents;
mod joins;
mod likeness;
mod margins;
mod nesting;
mod outline;
mod recurring;
mod restarts;
mod roles;
mod sample;
mod segments;
mod series;
mod split;
mod totals;
mod zones;

use std::collections::BTreeMap;

use itertools::Itertools;

pub use self::across::across;
pub use self::formats::{ColumnSurvey, formats};
pub use self::joins::tables;
pub use self::outline::outlines;
pub use self::segments::{Cuts, Segment};
use self::totals::Reckoning;
pub use self::totals::{TotalCheck, TotalSign, claim_of};
use super::apply::Body;
use super::layout::{Fill, Layout};
use super::{Audience, DocumentState};

/// Settles the part that each line plays: which are worked out from others, what each stands under,
/// and which labels stand for several. Gives the outcome for each total that could be added up.
pub fn rows(
    layout: &mut Layout,
    body: &mut Body,
    document: &DocumentState,
) -> BTreeMap<usize, TotalCheck> {
    let mut reckoning = reckon(layout, body, document);
    if document.audience == Audience::Page && reckoning.parents.is_empty() {
        reckoning.parents.extend(recurring::parents(layout, body));
    }
    let mut fills = nesting::nest(layout, body, &reckoning);
    fills.extend(fill::dittos(layout, &body.draft));
    fill_open_columns(layout, body, fills);
    // From the inside out, since an inner label shows where the group of an outer one starts.
    for column in fill::label_columns(&body.draft).rev() {
        let fills = fill::groups(layout, &body.draft, column, document.kind);
        fill_open_columns(layout, body, fills);
    }
    let chosen = layout.columns.iter().positions(|column| column.chosen.fill_down == Some(true));
    let fills =
        chosen.flat_map(|column| fill::every_blank(layout, &body.draft, column)).collect_vec();
    body.fill(&fills);
    layout.fills.extend(fills);
    reckoning.checks
}

/// What adds up as it is printed stays a total, which then differs, when a steward sets one of its
/// terms. As a row, it would have its amounts counted twice.
fn reckon(layout: &mut Layout, body: &mut Body, document: &DocumentState) -> Reckoning {
    let printed = document.corrections.patches.as_printed(body, |body| {
        let mut layout = layout.clone();
        (totals::reckon(&mut layout, body), layout)
    });
    let corrected = totals::reckon(layout, body);
    match printed.filter(|(_, printed)| printed.data_lines().count() < layout.data_lines().count())
    {
        Some((found, printed)) => {
            *layout = printed;
            totals::check_again(layout, body, found)
        }
        None => corrected,
    }
}

/// Carries out those of `fills` whose columns no steward has decided on.
fn fill_open_columns(layout: &mut Layout, body: &mut Body, mut fills: Vec<Fill>) {
    fills.retain(|fill| layout.columns[fill.column].chosen.fill_down.is_none());
    body.fill(&fills);
    layout.fills.append(&mut fills);
}
