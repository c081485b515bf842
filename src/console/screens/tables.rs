//! A list of tables, each with its view or the reason for none, as two screens have it.

use std::marker::PhantomData;

use ratatui::text::Span;
use strata_widgets::ListColumn;

use crate::console::content::{ListSpec, MarkScope, RowList};
use crate::console::context::UiContext;
use crate::console::effect::{Effect, KeyPlan};
use crate::console::keys::{KeySection, bind, change, mark_all};
use crate::console::operations::chosen::ChosenTables;
use crate::console::operations::{reassign, retire};
use crate::console::phrases::pages;
use crate::model::ids::TableId;
use crate::model::listing::TableRow;
use crate::model::names::view_name;
use crate::model::printout::Pointer;
use crate::model::selection::Selection;
use crate::model::table::Totals;
use crate::monitor::detail::{DocumentDetail, FamilyDetail};

const NO_TABLE: &str = "No table is selected.";

#[derive(Clone, Copy)]
pub enum TableVerb {
    Open,
    Reassign,
    Retire,
    Mark(MarkScope),
}

/// `verb` makes a screen's own verb of each. They work in the `panes` that list tables, and those
/// that mark work wherever rows are `markable`.
#[rustfmt::skip]
pub fn keys<V, P: PartialEq>(
    verb: fn(TableVerb) -> V,
    panes: &'static [P],
    markable: &'static [P],
) -> KeySection<V, P> {
    KeySection::new("A list of tables", [
        bind("Enter", verb(TableVerb::Open), "rows", "Open the table's rows in its view"),
        change("m", verb(TableVerb::Reassign), "move", "Move the table, or all that are marked"),
        change("r", verb(TableVerb::Retire), "retire", "Take the table out of its view"),
        bind("Space", verb(TableVerb::Mark(MarkScope::Selected)), "mark", "Mark or unmark the table or family").only(markable),
        mark_all(verb(TableVerb::Mark(MarkScope::All))).only(markable),
    ]).only(panes)
}

pub trait HasTables: Default {
    /// They are all of one document, which the list then need not name.
    const OF_ONE_DOCUMENT: bool;

    fn tables(&self) -> &[TableRow];
}

impl HasTables for FamilyDetail {
    const OF_ONE_DOCUMENT: bool = false;

    fn tables(&self) -> &[TableRow] {
        &self.tables
    }
}

impl HasTables for DocumentDetail {
    const OF_ONE_DOCUMENT: bool = true;

    fn tables(&self) -> &[TableRow] {
        &self.tables
    }
}

pub struct TableList<S>(PhantomData<S>);

impl<S: HasTables> ListSpec for TableList<S> {
    type Source = S;
    type Row = TableRow;
    type Key = TableId;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Pages"),
        ListColumn::text("Document").shrinks_to(24).optional(),
        ListColumn::number("Rows"),
        ListColumn::text("View").shrinks_to(20),
        ListColumn::text("Caption").shrinks_to(20).optional(),
        ListColumn::text("Totals").optional(),
        ListColumn::text("Table").optional(),
    ];

    fn rows(detail: &S) -> &[TableRow] {
        detail.tables()
    }

    fn key(table: &TableRow) -> TableId {
        table.id.clone()
    }

    fn cells<'a>(table: &'a TableRow, _: &'a S, ui: UiContext<'a>) -> Vec<Span<'a>> {
        let theme = ui.theme;
        vec![
            theme.text(pages(&table.pages)),
            theme.text(if S::OF_ONE_DOCUMENT { "" } else { &table.document }),
            ui.number(table.rows),
            match standing(table, ui) {
                Ok(object_type) => theme.accent(view_name(object_type)),
                Err(reason) => theme.muted(format!("none: {reason}")),
            },
            theme.text(table.caption.as_deref().unwrap_or_default()),
            match table.totals {
                Some(Totals::Agree) => theme.good("✓ agree"),
                Some(Totals::Differ) => theme.warning("▲ differ"),
                None => Span::default(),
            },
            theme.muted(&table.id.0),
        ]
    }
}

fn standing<'a>(table: &TableRow, ui: UiContext<'a>) -> Result<&'a str, &'a str> {
    table.standing(&ui.state.model.ontology, ui.state.model.watermark)
}

pub fn pointer(table: &TableRow) -> Pointer {
    Pointer::Table { table: table.id.clone(), page: None }
}

pub fn plan<S: HasTables>(list: &RowList<TableList<S>>, verb: TableVerb, ui: UiContext) -> KeyPlan {
    let table = list.selected().ok_or(NO_TABLE);
    let target = |table: &TableRow| ChosenTables {
        family: ui.state.model.ontology.holder(&table.at),
        selection: Some(Selection::Table(table.at.id.clone())),
        label: format!("{}, {}", table.document, pages(&table.pages)),
    };
    let targets = || list.chosen().into_iter().map(target).collect::<Vec<_>>();
    match verb {
        TableVerb::Open => rows(table?, ui),
        TableVerb::Reassign => reassign::ask(targets(), standing(table?, ui).ok(), String::new()),
        TableVerb::Retire => retire::ask(&targets()),
        TableVerb::Mark(_) => table.map(|_| Effect::Adjust),
    }
}

/// In its view, or else raw. A table's id has only letters, digits and hyphens.
fn rows(table: &TableRow, ui: UiContext) -> KeyPlan {
    let view = standing(table, ui)
        .ok()
        .and_then(|name| ui.state.model.types.iter().find(|row| row.name == name));
    let relation = view.map(|row| &row.view).or(ui.family(&table.family).map(|row| &row.relation));
    Ok(Effect::Query(format!(
        "SELECT * FROM {} WHERE _table = '{}'",
        relation.ok_or(NO_TABLE)?,
        table.id
    )))
}
