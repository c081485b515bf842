//! The rows of the Model screen's lists.

use ratatui::text::Span;
use strata_widgets::ListColumn;
use strata_widgets::text::grouped;

use crate::console::content::{ListSpec, SortKey};
use crate::console::context::UiContext;
use crate::model::diff::{Change, Sign, arrows};
use crate::model::ids::Version;
use crate::model::listing::VersionRow;
use crate::model::ontology::Link;
use crate::monitor::detail::{PropertyDetail, TypeDetail};
use crate::monitor::state::{Model, TypeRow};

const ROWS_COLUMN: usize = 2;

pub struct TypeList;

impl ListSpec for TypeList {
    type Source = Model;
    type Row = TypeRow;
    type Key = String;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Name").shrinks_to(30),
        ListColumn::number("Families").optional(),
        ListColumn::number("Rows"),
        ListColumn::number("Tables").optional(),
    ];
    const LEADS: bool = true;
    const SORTED_BY: Option<usize> = Some(ROWS_COLUMN);
    const SORT_KEY: Option<fn(&TypeRow, usize) -> SortKey<'_>> = Some(|row, column| match column {
        0 => SortKey::Text(&row.name),
        1 => SortKey::size(row.families as u64),
        ROWS_COLUMN => SortKey::size(row.rows),
        _ => SortKey::size(row.tables),
    });

    fn rows(model: &Model) -> &[TypeRow] {
        &model.types
    }

    fn key(row: &TypeRow) -> String {
        row.name.clone()
    }

    fn cells<'a>(row: &'a TypeRow, _: &'a Model, ui: UiContext<'a>) -> Vec<Span<'a>> {
        let figures = [row.families as u64, row.rows, row.tables].map(|n| ui.number(n));
        [ui.theme.accent(&row.name)].into_iter().chain(figures).collect()
    }
}

pub struct PropertyList;

impl ListSpec for PropertyList {
    type Source = TypeDetail;
    type Row = PropertyDetail;
    type Key = String;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Property").shrinks_to(22),
        ListColumn::text("Type"),
        ListColumn::text("Aliases").shrinks_to(12).optional(),
        ListColumn::text("Values").shrinks_to(16).optional(),
        ListColumn::text("Fed by").shrinks_to(14).optional(),
        ListColumn::text("Description").shrinks_to(24).optional(),
    ];

    fn rows(detail: &TypeDetail) -> &[PropertyDetail] {
        &detail.properties
    }

    fn key(property: &PropertyDetail) -> String {
        property.name.clone()
    }

    fn cells<'a>(
        row: &'a PropertyDetail,
        detail: &'a TypeDetail,
        ui: UiContext<'a>,
    ) -> Vec<Span<'a>> {
        let theme = ui.theme;
        let object_type = ui.state.model.ontology.object_types.get(&detail.name);
        let property = object_type.and_then(|object_type| object_type.property(&row.name));
        let value_type = property.map(|property| property.value_type).unwrap_or_default();
        let kind = match row.misfits {
            0 => theme.text(value_type.to_string()),
            misfits => theme.warning(format!("{value_type}, {} misfit", grouped(misfits))),
        };
        let aliases = property.map(|of| of.implied.as_ref().map_or(&of.aliases, |of| &of.values));
        let aliases = aliases.filter(|aliases| !aliases.is_empty());
        vec![
            theme.text(&row.name),
            kind,
            theme.accent(aliases.map(|all| arrows(all, &Default::default())).unwrap_or_default()),
            theme.muted(row.samples.join("; ")),
            theme.text(row.columns.join(", ")),
            theme.muted(property.map_or("", |property| &property.description)),
        ]
    }
}

pub struct VersionList;

impl ListSpec for VersionList {
    type Source = Model;
    type Row = VersionRow;
    type Key = Version;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text(""),
        ListColumn::text("No."),
        ListColumn::text("Cause"),
        ListColumn::text("By").shrinks_to(6).optional(),
        ListColumn::text("When").optional(),
        ListColumn::text("Summary").shrinks_to(16).optional(),
    ];
    const LEADS: bool = true;
    const LOG: bool = true;

    fn rows(model: &Model) -> &[VersionRow] {
        &model.versions
    }

    fn key(row: &VersionRow) -> Version {
        row.version
    }

    fn cells<'a>(row: &'a VersionRow, _: &'a Model, ui: UiContext<'a>) -> Vec<Span<'a>> {
        let (theme, kb, version) = (ui.theme, &ui.state.kb, row.version);
        let number = match version {
            _ if version > kb.published => theme.warning(format!("v{version} waiting")),
            _ if version == kb.version => theme.good(format!("v{version} active")),
            _ => theme.text(format!("v{version}")),
        };
        let when = theme.muted(ui.clock(row.created_at));
        let [cause, author, summary] =
            [&row.cause, &row.author, &row.summary].map(|t| theme.text(t));
        vec![Span::default(), number, cause, author, when, summary]
    }
}

pub struct ChangeList;

impl ListSpec for ChangeList {
    type Source = Vec<Change>;
    type Row = Change;
    type Key = Change;

    const COLUMNS: &'static [ListColumn] = &[ListColumn::text("").shrinks_to(1)];

    fn rows(changes: &Vec<Change>) -> &[Change] {
        changes
    }

    fn key(change: &Change) -> Change {
        change.clone()
    }

    fn cells<'a>(change: &'a Change, _: &'a Vec<Change>, ui: UiContext<'a>) -> Vec<Span<'a>> {
        let (sign, style) = match change.sign {
            Sign::Added => ('+', ui.theme.good),
            Sign::Removed => ('-', ui.theme.bad),
            Sign::Changed => ('~', ui.theme.warning),
        };
        let family = change.family.as_ref().map(|id| format!("“{}” ", ui.family_name(id)));
        vec![Span::styled(format!("{sign} {}{}", family.unwrap_or_default(), change.text), style)]
    }
}

pub struct LinkList;

impl ListSpec for LinkList {
    type Source = Model;
    type Row = Link;
    type Key = Link;

    const COLUMNS: &'static [ListColumn] = &[ListColumn::text("").shrinks_to(1)];

    fn rows(model: &Model) -> &[Link] {
        &model.ontology.links
    }

    fn key(link: &Link) -> Link {
        link.clone()
    }

    fn cells<'a>(link: &'a Link, _: &'a Model, ui: UiContext<'a>) -> Vec<Span<'a>> {
        vec![ui.theme.text(link.to_string())]
    }
}

pub struct SilentDocumentList;

impl ListSpec for SilentDocumentList {
    type Source = Model;
    type Row = String;
    type Key = String;

    const COLUMNS: &'static [ListColumn] = &[ListColumn::text("").shrinks_to(1)];

    fn rows(model: &Model) -> &[String] {
        &model.silent_documents
    }

    fn key(name: &String) -> String {
        name.clone()
    }

    fn cells<'a>(name: &'a String, _: &'a Model, ui: UiContext<'a>) -> Vec<Span<'a>> {
        vec![ui.theme.text(name)]
    }
}
