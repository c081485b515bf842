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
use crate::model::address::Address;

/// A text that holds for a whole table, and its cell if it has one.
type Wording = (String, Option<Address>);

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
    if !dated && let Some(fields) = stated_periods(draft, group, long, order, context) {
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
fn shared_tier(draft: &Draft) -> Option<Wording> {
    let mut measures = draft.fields.iter().filter(|field| field.is_measure());
    let tier = measures.clone().map(|field| field.tiers.first()).all_equal_value().ok()??;
    Some((tier.clone(), measures.next()?.header_address(tier)))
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
    group: Option<Wording>,
    transposed: bool,
    order: Order,
    context: &mut Context,
) -> Option<[Field; 3]> {
    for field in &draft.fields {
        if (field.origin == Origin::Headings || transposed && field.origin == Origin::Column)
            && let Some(timeline) = Timeline::stated(field.printed.iter(), order)
        {
            let addresses = (0..).map(|row| field.addresses.get(row));
            return Some(timeline.fields(field.printed.iter().zip(addresses), context));
        }
    }
    let corner = draft.fields.first().filter(|_| transposed);
    let corner = corner.map(|field| (field.header(), field.header_address(&field.header())));
    let caption = draft.caption.clone().map(|caption| (caption, None));
    [group, caption, corner].iter().flatten().find_map(|(text, address)| {
        let cells = repeat_n((text.as_str(), *address), draft.rows());
        Some(Timeline::stated(once(text.as_str()), order)?.fields(cells, context))
    })
}
