//! Long form: time and labels move out of the headers into columns with the same names in every
//! document, so that tables worded differently can be queried together.

use std::iter::{once, repeat_n};

use itertools::Itertools;

use super::timeline::Periods;
use super::{ranges, unpivot};
use crate::tidy::draft::{Draft, Field, LABEL, Origin};
use crate::tidy::layout::{Layout, TableText};
use crate::tidy::time::{Calendar, dated_part};
use crate::tidy::values::FormatKind;
use crate::tidy::{Audience, DocumentState, pay};

pub fn lengthen(layout: &Layout, draft: &mut Draft, document: &mut DocumentState) {
    if !layout.headerless {
        reshape(layout, draft, document);
    }
    ranges::widen(draft, document.audience);
    ranges::add_companions(draft);
}

fn reshape(layout: &Layout, draft: &mut Draft, document: &mut DocumentState) {
    let group = shared_tier(draft);
    let long = !layout.across.is_empty() && unpivot::unpivot(layout, draft, document);
    let on_page = document.audience == Audience::Page;
    if on_page || layout.corner.is_some() {
        name_stub(draft);
    }
    // A title above a data file must not change its columns, or it would change its family.
    if !(long || layout.corner.is_some() || on_page && draft.fields.iter().any(Field::is_measure)) {
        return;
    }
    let mut dated = long && layout.across.iter().any(|facet| facet.period.is_some());
    if !dated && let Some(fields) = stated_periods(layout, draft, group, long, document) {
        // The unpivoted amounts are the last column, and their period goes before them.
        let at = draft.fields.len() - usize::from(long);
        draft.fields.splice(at..at, fields);
        dated = true;
    }
    if layout.pay && (long || dated || document.kind.is_prose()) {
        pay::add_keys(layout, draft, &document.scales);
        pay::add_lane(layout, draft);
    }
}

/// The header that stands over all the amounts, which says what a caption might.
fn shared_tier(draft: &Draft) -> Option<TableText> {
    let mut measures = draft.fields.iter().filter(|field| field.is_measure());
    let tier =
        measures.clone().map(|field| field.header.tiers.first()).all_equal_value().ok()??;
    Some((tier.clone(), measures.next()?.header.address(tier)))
}

/// Names a first column of labels that has no header.
fn name_stub(draft: &mut Draft) {
    let taken = draft.fields.iter().any(|field| field.name == LABEL);
    let stub = draft.fields.iter_mut().find(|field| field.origin == Origin::Column);
    if let Some(stub) =
        stub.filter(|f| !taken && f.header.tiers.is_empty() && f.kind() == FormatKind::Text)
    {
        LABEL.clone_into(&mut stub.name);
    }
}

/// The periods that the rows' headings state, or the labels of a `transposed` table, or else the
/// corner cell, the `group` header or the caption.
fn stated_periods(
    layout: &Layout,
    draft: &Draft,
    group: Option<TableText>,
    transposed: bool,
    document: &mut DocumentState,
) -> Option<[Field; 3]> {
    let calendar = Calendar { order: document.habits.period_order(), pay: layout.pay };
    for field in &draft.fields {
        if (field.origin == Origin::Headings || transposed && field.origin == Origin::Column)
            && let Some(timeline) = Periods::stated(field.values.iter(), calendar)
        {
            let addresses = (0..).map(|row| field.addresses.get(row));
            return Some(
                timeline
                    .fields(field.values.iter().map(|text| ("", text)).zip(addresses), document),
            );
        }
    }
    let corner = layout.corner.as_ref().and_then(|wording| {
        Some((Periods::new(once((("", &*wording.0), Some(calendar.read(&wording.0)?)))), wording))
    });
    let stub = draft.fields.first().filter(|_| transposed).map(|field| &field.header);
    let stub = stub.map(|header| (header.text(), header.address(&header.text())));
    let caption =
        layout.caption.as_deref().filter(|_| document.audience == Audience::Page).map(dated_part);
    let others = [group, caption.map(|caption| (caption, None)), stub];
    let stated = |wording| {
        let (text, _): &TableText = wording;
        Some((Periods::stated(once(&**text), calendar)?, wording))
    };
    let (timeline, (text, address)) =
        corner.or_else(|| others.iter().flatten().find_map(stated))?;
    Some(timeline.fields(repeat_n((("", &**text), *address), draft.rows()), document))
}
