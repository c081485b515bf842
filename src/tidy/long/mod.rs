//! Long form: time and labels move out of the headers into columns with the same names in every
//! document, so that tables worded differently can be queried together.

mod keys;
mod measure;
pub mod period;
mod places;
mod plan;
mod timeline;
mod unpivot;

use std::iter::{once, repeat_n};

use itertools::Itertools;

pub use self::keys::Scales;
use self::timeline::Timeline;
use super::draft::{Draft, Field, LABEL, Origin};
use super::values::Kind;
use super::values::date::Order;
use super::{Context, Style};

pub fn reshape(draft: &mut Draft, context: &mut Context) {
    if draft.headerless {
        return;
    }
    let order = context.habits.period_order();
    let facets = plan::facets(draft, context.style, order);
    let group = shared_tier(draft);
    let long = !facets.is_empty() && unpivot::unpivot(draft, &facets, context);
    if context.style == Style::Page {
        name_stub(draft);
    }
    // A title above a data file must not change its columns, or it would change its family.
    if !(long || context.style == Style::Page && draft.fields.iter().any(Field::is_measure)) {
        return;
    }
    let mut dated = facets.iter().any(|facet| facet.period.is_some());
    if !dated && let Some(fields) = stated_periods(draft, group.as_deref(), long, order, context) {
        // The unpivoted amounts are the last column, and their period goes before them.
        let at = draft.fields.len() - usize::from(long);
        draft.fields.splice(at..at, fields);
        dated = true;
    }
    if long || dated || context.kind.is_prose() {
        keys::add(draft, &context.scales);
    }
}

/// The header that stands over all the amounts, which says what a caption might.
fn shared_tier(draft: &Draft) -> Option<String> {
    let measures = draft.fields.iter().filter(|field| field.is_measure());
    measures.map(|field| field.tiers.first()).all_equal_value().ok()?.cloned()
}

/// Names a first column of labels that has no header.
fn name_stub(draft: &mut Draft) {
    let taken = draft.fields.iter().any(|field| field.name == LABEL);
    let stub = draft.fields.iter_mut().find(|field| field.origin == Origin::Column);
    if let Some(stub) = stub.filter(|f| !taken && f.tiers.is_empty() && f.kind == Kind::Text) {
        LABEL.clone_into(&mut stub.name);
    }
}

/// The periods that the rows' headings state, or the labels of a `transposed` table, or else the
/// caption or the `group` header.
fn stated_periods(
    draft: &Draft,
    group: Option<&str>,
    transposed: bool,
    order: Order,
    context: &mut Context,
) -> Option<[Field; 3]> {
    for field in &draft.fields {
        if (field.origin == Origin::Headings || transposed && field.origin == Origin::Column)
            && let Some(timeline) = Timeline::stated(field.printed.iter(), order)
        {
            return Some(timeline.fields(field.printed.iter(), context));
        }
    }
    let corner = draft.fields.first().filter(|_| transposed).map(Field::header);
    [group, draft.caption.as_deref(), corner.as_deref()].into_iter().flatten().find_map(|text| {
        Some(Timeline::stated(once(text), order)?.fields(repeat_n(text, draft.rows()), context))
    })
}
