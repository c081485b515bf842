//! What a table is about, where its columns' names do not say.

use itertools::Itertools;

use super::draft::{Draft, Field, LABEL, Origin};
use super::layout::Layout;
use super::values::FormatKind;
use crate::model::headers::{names_scale, undated_words};
use crate::model::ids::digest;
use crate::model::long_form::AMOUNT;
use crate::vocabulary::Term;

/// Labels enough to tell one table from another.
const SAMPLE_LABELS: usize = 50;

/// A table has a topic if no header names its labels or its amounts, or if its title may make its
/// amounts rises and not levels. Tables have the same one if their titles differ only in dates, or
/// they have no titles and the same labels.
pub fn of(layout: &Layout, draft: &Draft) -> Option<String> {
    let caption = layout.caption.as_deref().unwrap_or_default();
    let is_unnamed = layout.headerless || draft.fields.iter().all(says_nothing);
    let is_addition = layout.pay && Term::Addition.is_in(caption);
    if !is_unnamed && !is_addition {
        return None;
    }
    let title = undated_words(caption).collect_vec();
    if !title.is_empty() {
        return Some(digest(title));
    }
    let labels =
        draft.fields.iter().find(|f| f.origin == Origin::Column && f.kind() == FormatKind::Text);
    let labels = labels.iter().flat_map(|field| field.values.iter().unique().take(SAMPLE_LABELS));
    Some(digest(labels.sorted()))
}

fn says_nothing(field: &Field) -> bool {
    match field.origin {
        Origin::Column => {
            let header = field.header.text();
            header.is_empty()
                || field.name == LABEL
                || field.kind() == FormatKind::Text && names_scale(&header)
        }
        Origin::Derived if field.kind() == FormatKind::Number => field.name.starts_with(AMOUNT),
        Origin::Derived | Origin::Headings | Origin::Labels | Origin::Points => true,
    }
}
