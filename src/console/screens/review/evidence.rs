//! What a steward judges a finding or an item by: the reason, the sources, the effects and the mapping.

use itertools::Itertools;
use ratatui::text::Span;
use strata_widgets::{ListColumn, Prose};

use crate::console::content::ListSpec;
use crate::console::context::UiContext;
use crate::console::phrases::{count, pages};
use crate::model::diagnostic::FindingKind;
use crate::model::finding::Finding;
use crate::model::review::Item;
use crate::monitor::detail::{ItemDetail, LineMark, MappingLine, MappingSide};

/// A family can have thousands of tables; the Families screen lists them all.
const SOURCES: usize = 3;

pub fn why<'a>(
    item: &'a Item,
    detail: Option<&'a ItemDetail>,
    note: Option<&'a String>,
    ui: UiContext<'a>,
) -> Prose<'a> {
    let theme = ui.theme;
    let mut prose = Prose::default();
    prose.field(theme.muted("Family"), theme.strong(ui.family_name(&item.drift.family)));
    prose.field(theme.muted("Reason"), theme.warning(&item.drift.reason));
    if let Some(note) = note {
        prose.field(theme.muted("Note"), theme.text(note));
    }
    let Some(detail) = detail else { return prose };
    let label = |index: usize, label| theme.muted(if index == 0 { label } else { "" });
    for (index, view) in detail.effects.iter().enumerate() {
        prose.field(
            label(index, "Effect"),
            vec![theme.accent(view.view()), theme.text(format!(" {}", view.outcome()))],
        );
        for nulls in &view.nulls {
            prose.field(theme.muted(""), theme.bad(nulls));
        }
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

pub fn finding<'a>(finding: &'a Finding, ui: UiContext<'a>) -> Prose<'a> {
    let remedy = match finding.kind {
        FindingKind::TotalDiffers => {
            "If a cell is misread or misprinted, v then e sets it; v then c changes a row's role."
        }
        FindingKind::UnreadPage => {
            "v shows the page's text, and c then reads it as a table. A scan needs tesseract."
        }
        FindingKind::RaggedRow => {
            "Mend the file and add it again, or set the row's cells with v then e, and dismiss this."
        }
        FindingKind::Misfit => {
            "Set the cells with v then e, or give the property another type on screen 6."
        }
        FindingKind::Renamed | FindingKind::KeptApart => "m confirms or changes the mapping.",
        FindingKind::Doubtful => {
            "Check the cell against the file with o, and set it with v then e."
        }
        FindingKind::Assumed => "v then c settles the column's decimal mark, date order or scale.",
        FindingKind::Concern if finding.remedy.is_some() => {
            "a shows the rows that would come of that."
        }
        FindingKind::Concern if finding.placed.is_some() => {
            "m gives the property a value or a source."
        }
        FindingKind::Concern => "v then c corrects the table's layout.",
        FindingKind::Unplaced => "m puts its tables into a view.",
    };
    let (theme, mut prose) = (ui.theme, Prose::default());
    prose.line(theme.warning(&finding.message));
    prose.line(theme.muted(format!("{remedy} If all is well, x dismisses it.")));
    prose
}

pub struct MappingList;

impl ListSpec for MappingList {
    type Source = ItemDetail;
    type Row = MappingLine;
    type Key = [Option<String>; 2];

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Change"),
        ListColumn::text("Column").shrinks_to(14),
        ListColumn::text("Before").shrinks_to(10).optional(),
        ListColumn::text("After").shrinks_to(16),
        // The printed table has these too.
        ListColumn::text("Its values").shrinks_to(16).optional(),
        ListColumn::text("Values there").shrinks_to(12),
    ];

    fn rows(detail: &ItemDetail) -> &[MappingLine] {
        &detail.lines
    }

    fn key(line: &MappingLine) -> Self::Key {
        [&line.column, &line.after].map(|side| side.as_ref().map(|side| side.name.clone()))
    }

    fn cells<'a>(line: &'a MappingLine, _: &'a ItemDetail, ui: UiContext<'a>) -> Vec<Span<'a>> {
        let theme = ui.theme;
        let mark = match line.mark {
            LineMark::Same => theme.muted("= same"),
            LineMark::Added => theme.good("+ added"),
            LineMark::Renamed => theme.warning("~ renamed"),
            LineMark::Retyped => theme.bad("! retyped"),
            LineMark::Missing => theme.warning("- missing"),
            LineMark::Dropped => theme.bad("- dropped"),
        };
        let name = |side: &MappingSide| match line.mark {
            LineMark::Retyped => format!("{} ({})", side.name, side.value_type),
            _ => side.name.clone(),
        };
        let values =
            |side: &Option<MappingSide>| side.iter().flat_map(|side| &side.samples).join("; ");
        let style = if line.mark == LineMark::Same { theme.text } else { theme.strong };
        let none = || theme.muted("–");
        vec![
            mark,
            line.column.as_ref().map_or_else(none, |side| Span::styled(name(side), style)),
            theme.text(line.before.as_deref().unwrap_or_default()),
            line.after.as_ref().map_or_else(none, |side| theme.accent(format!("→ {}", name(side)))),
            theme.muted(values(&line.column)),
            theme.muted(values(&line.after)),
        ]
    }
}
