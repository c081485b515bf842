//! One family's description, dictionary and sample rows.

use ratatui::text::Span;
use strata_widgets::text::grouped;
use strata_widgets::{ListColumn, Prose};

use crate::console::content::ListSpec;
use crate::console::context::UiContext;
use crate::console::phrases::count;
use crate::model::description::Forecast;
use crate::model::family::FamilyColumn;
use crate::model::listing::FamilyRow;
use crate::model::rows::{CellKind, Heading, Rows};
use crate::monitor::detail::FamilyDetail;

const SAMPLE_VALUES: usize = 8;
const CAPTIONS: usize = 3;

pub fn description<'a>(
    row: &'a FamilyRow,
    detail: Option<&'a FamilyDetail>,
    ui: UiContext<'a>,
) -> Prose<'a> {
    let theme = ui.theme;
    let described = detail.and_then(|detail| detail.family.described.as_ref());
    let mut prose = Prose::default();
    prose.line(theme.strong(&row.label));
    if let Some(described) = described.filter(|described| !described.description.meaning.is_empty())
    {
        prose.line(theme.text(&described.description.meaning));
    }
    let home = row.object_type.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
    prose.blank().field(theme.muted("State"), vec![ui.family_state(row.state), theme.text(home)]);
    if let Some(reason) = &row.reason {
        prose.field(theme.muted("Why"), theme.text(reason));
    }
    if row.headerless && row.object_type.is_none() {
        prose.field(theme.muted("To do"), vec![theme.key("m"), theme.text(" names its columns")]);
    }
    if ui.state.model.ontology.pinned.contains(&row.id) {
        prose.field(
            theme.muted("Pinned"),
            theme.text("a steward placed it, so no advisor moves it"),
        );
    }
    let size =
        [count(row.rows, "row"), count(row.tables, "table"), count(row.documents, "document")];
    prose.field(theme.muted("Size"), theme.text(size.join(", ")));
    if let Some(described) = described {
        prose.field(theme.muted("Forecast"), forecast(&described.forecast, ui));
        if !described.description.tags.is_empty() {
            prose.field(theme.muted("Tags"), theme.text(described.description.tags.join(", ")));
        }
        prose.field(theme.muted("Advisor"), theme.text(&described.advisor));
    }
    let captions = detail.iter().flat_map(|detail| detail.family.captions.values()).take(CAPTIONS);
    for (index, caption) in captions.enumerate() {
        prose.field(theme.muted(if index == 0 { "Captions" } else { "" }), theme.text(caption));
    }
    prose
}

fn forecast<'a>(forecast: &'a Forecast, ui: UiContext) -> Vec<Span<'a>> {
    match forecast {
        Forecast::Ready { column, points, cadence } => vec![
            ui.theme.good("✓ ready"),
            ui.theme.text(format!(": {} of {column}, {cadence}", count(*points, "point"))),
        ],
        Forecast::NotReady { reason } => {
            vec![ui.theme.muted("○ not ready: "), ui.theme.text(reason)]
        }
    }
}

pub fn sample_rows(detail: &FamilyDetail) -> Rows {
    let heading = |column: &FamilyColumn| {
        let numeric = column.stats.value_type().is_numeric();
        Heading {
            name: column.name.clone(),
            kind: if numeric { CellKind::Number } else { CellKind::Text },
        }
    };
    let row = |values: &Vec<String>| values.iter().cloned().map(Some).collect();
    Rows {
        columns: detail.family.columns.iter().map(heading).collect(),
        rows: detail.sample_rows.iter().map(row).collect(),
        truncated: false,
    }
}

pub struct ColumnList;

impl ListSpec for ColumnList {
    type Source = FamilyDetail;
    type Row = FamilyColumn;
    type Key = String;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Column").shrinks_to(22),
        ListColumn::text("Type"),
        ListColumn::text("Role").optional(),
        ListColumn::text("Feeds").shrinks_to(14).optional(),
        ListColumn::number("Filled").optional(),
        ListColumn::text("Values").shrinks_to(14).optional(),
        ListColumn::text("Meaning").shrinks_to(20).optional(),
        ListColumn::text("Printed as").shrinks_to(16).optional(),
    ];

    fn rows(detail: &FamilyDetail) -> &[FamilyColumn] {
        &detail.family.columns
    }

    fn key(column: &FamilyColumn) -> String {
        column.name.clone()
    }

    fn cells<'a>(
        column: &'a FamilyColumn,
        detail: &'a FamilyDetail,
        ui: UiContext<'a>,
    ) -> Vec<Span<'a>> {
        let (theme, stats, family) = (ui.theme, &column.stats, &detail.family);
        let note = family.described.as_ref().and_then(|p| p.description.columns.get(&column.name));
        let placement = ui.state.model.ontology.placements.get(&family.id);
        let property = placement.and_then(|placement| placement.property_of(&column.name));
        let value_type = stats.value_type();
        let kind = match stats.misfits(value_type) {
            0 => theme.text(value_type.to_string()),
            misfits => theme.warning(format!("{value_type}, {} misfit", grouped(misfits))),
        };
        let values = stats.gist(SAMPLE_VALUES).join("; ");
        vec![
            theme.text(&column.name),
            kind,
            theme.text(note.map_or("", |note| note.role.word())),
            theme.accent(property.map_or("", String::as_str)),
            theme
                .text(format!("{}%", stats.filled() * 100 / (stats.filled() + stats.empty).max(1))),
            theme.muted(values),
            theme.text(note.map_or("", |note| &note.meaning)),
            theme.muted(&column.header),
        ]
    }
}
