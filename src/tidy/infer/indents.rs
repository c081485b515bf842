//! What a row's indent shows to be under it.

use std::ops::Range;

use crate::tidy::apply::Body;
use crate::tidy::layout::{Layout, LineRole};
use crate::tidy::values::FormatKind;
use crate::vocabulary::Term;

/// A smaller indent, in ems, is the unevenness of the type.
pub const INDENT: f32 = 0.4;

/// The lines that are indented under a row, or that say that they are parts of it.
pub fn indented_under(layout: &Layout, body: &Body, line: usize) -> Option<Range<usize>> {
    let own = body.label_styles[line];
    let is_part = |&other: &usize| Term::OfWhich.opens(body.label(other).0);
    let is_under = |other: &usize| {
        let label_style = body.label_styles[*other];
        layout.lines[*other].role == LineRole::Note
            || label_style.column == own.column
                && (label_style.indent > own.indent + INDENT
                    || layout.lines.len() < 10_000 && is_part(other) && !is_part(&line))
    };
    let end =
        (line + 1..layout.lines.len()).find(|other| !is_under(other)).unwrap_or(layout.lines.len());
    let is_label = body.draft.fields[own.column].kind() != FormatKind::Number;
    (end > line + 1 && is_label && layout.lines[line].role == LineRole::Data)
        .then_some(line + 1..end)
}
