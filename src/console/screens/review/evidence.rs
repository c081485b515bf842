//! What a steward judges an item by: the reason, the sources, the effects and the mapping.

use itertools::Itertools;
use ratatui::text::Span;
use strata_widgets::text::grouped;
use strata_widgets::{Column, Prose, Theme};

use crate::console::look::{Look, count, pages};
use crate::console::parts::Listing;
use crate::model::review::Item;
use crate::monitor::detail::{ItemDetail, LineMark, MappingLine, Side, ViewEffect};

/// A family can have thousands of tables; the Families screen lists them all.
const SOURCES: usize = 3;

pub fn why<'a>(
    item: &'a Item,
    detail: Option<&'a ItemDetail>,
    note: Option<&'a String>,
    look: Look<'a>,
) -> Prose<'a> {
    let theme = look.theme;
    let mut prose = Prose::default();
    prose.field(theme.muted("Family"), theme.strong(look.family_name(&item.drift.family)));
    prose.field(theme.muted("Reason"), theme.warning(&item.drift.reason));
    if let Some(note) = note {
        prose.field(theme.muted("Note"), theme.text(note));
    }
    let Some(detail) = detail else { return prose };
    let label = |index: usize, label| theme.muted(if index == 0 { label } else { "" });
    for (index, view) in detail.effects.iter().enumerate() {
        prose.field(label(index, "Effect"), effect(view, theme));
    }
    for (index, table) in detail.tables.iter().take(SOURCES).enumerate() {
        let place = format!("{}, {}", table.document, pages(&table.pages));
        let caption = table.caption.as_ref().map(|caption| format!(" {caption}"));
        prose.field(
            label(index, "Source"),
            vec![theme.text(place), theme.muted(caption.unwrap_or_default())],
        );
    }
    if detail.tables.len() > SOURCES {
        let rest = count(detail.tables.len() - SOURCES, "more table");
        prose.field(theme.muted(""), theme.muted(format!("and {rest}")));
    }
    prose
}

fn effect<'a>(view: &'a ViewEffect, theme: &Theme) -> Vec<Span<'a>> {
    let after = count(view.rows_after, "row");
    let rows = if view.rows_before == view.rows_after {
        format!(" keeps its {after}")
    } else {
        format!(" {} → {after}", grouped(view.rows_before))
    };
    let listed = |verb: &str, names: &[String]| match names {
        [] => String::new(),
        names => format!("; {verb} {}", names.join(", ")),
    };
    vec![
        theme.accent(&view.view),
        theme.text(rows),
        theme.good(listed("gains", &view.added_properties)),
        theme.bad(listed("loses", &view.removed_properties)),
    ]
}

pub struct MappingList;

impl Listing for MappingList {
    type Source = ItemDetail;
    type Row = MappingLine;
    type Key = [Option<String>; 2];

    const COLUMNS: &'static [Column] = &[
        Column::text("Change"),
        Column::text("Column").shrinks_to(12),
        Column::text("Its values").shrinks_to(8),
        Column::text("Before").shrinks_to(10).optional(),
        Column::text("After").shrinks_to(14),
        Column::text("Values there").shrinks_to(8),
    ];

    fn rows(detail: &ItemDetail) -> &[MappingLine] {
        &detail.lines
    }

    fn key(line: &MappingLine) -> Self::Key {
        [&line.column, &line.after].map(|side| side.as_ref().map(|side| side.name.clone()))
    }

    fn cells<'a>(line: &'a MappingLine, _: &'a ItemDetail, look: Look<'a>) -> Vec<Span<'a>> {
        let theme = look.theme;
        let mark = match line.mark {
            LineMark::Same => theme.muted("= same"),
            LineMark::Added => theme.good("+ added"),
            LineMark::Renamed => theme.warning("~ renamed"),
            LineMark::Retyped => theme.bad("! retyped"),
            LineMark::Missing => theme.warning("- missing"),
            LineMark::Dropped => theme.bad("- dropped"),
        };
        let name = |side: &Side| match line.mark {
            LineMark::Retyped => format!("{} ({})", side.name, side.value_type),
            _ => side.name.clone(),
        };
        let values = |side: &Option<Side>| side.iter().flat_map(|side| &side.samples).join("; ");
        let style = if line.mark == LineMark::Same { theme.text } else { theme.strong };
        let none = || theme.muted("–");
        vec![
            mark,
            line.column.as_ref().map_or_else(none, |side| Span::styled(name(side), style)),
            theme.muted(values(&line.column)),
            theme.text(line.before.as_deref().unwrap_or_default()),
            line.after.as_ref().map_or_else(none, |side| theme.accent(format!("→ {}", name(side)))),
            theme.muted(values(&line.after)),
        ]
    }
}
