//! Families: every table shape, and all that is known about the selected one.

mod controls;
mod detail;

use ratatui::layout::Constraint::{Fill, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strata_widgets::{ListColumn, Scroll};

use self::controls::{FamiliesPane, FamiliesVerb};
use self::detail::ColumnList;
use super::tables::{self, TableList, TableVerb};
use crate::console::canvas::PaneCanvas;
use crate::console::content::{Fetched, ListSpec, PaneContent, RowList, SortKey, ValueGrid};
use crate::console::context::UiContext;
use crate::console::effect::{Destination, Effect, KeyPlan};
use crate::console::keys::KeySection;
use crate::console::link::{ConsoleReply, Fetch, KbChange};
use crate::console::operations::chosen::ChosenTables;
use crate::console::operations::{reassign, retire, undo};
use crate::console::phrases::count;
use crate::console::screen::{PaneSlot, Screen, ScreenInfo, is_roomy, slots};
use crate::model::ids::FamilyId;
use crate::model::listing::{FamilyRow, FamilyState};
use crate::model::printout::Pointer;
use crate::monitor::detail::FamilyDetail;
use crate::monitor::state::Model;

const NO_FAMILY: &str = "No family is selected.";
const ROWS_COLUMN: usize = 4;

pub struct FamilyList;

impl ListSpec for FamilyList {
    type Source = Model;
    type Row = FamilyRow;
    type Key = FamilyId;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Family").shrinks_to(20),
        ListColumn::text("State"),
        ListColumn::text("ObjectType").shrinks_to(12).optional(),
        ListColumn::number("Tables"),
        ListColumn::number("Rows").optional(),
        ListColumn::number("Docs").optional(),
        ListColumn::text("Columns").shrinks_to(20).optional(),
    ];
    const LEADS: bool = true;
    const SORTED_BY: Option<usize> = Some(ROWS_COLUMN);
    const SORT_KEY: Option<fn(&FamilyRow, usize) -> SortKey<'_>> =
        Some(|family, column| match column {
            0 => SortKey::Text(&family.label),
            1 => SortKey::Order(family.state as u64),
            2 => SortKey::Text(family.object_type.as_deref().unwrap_or_default()),
            3 => SortKey::size(family.tables),
            ROWS_COLUMN => SortKey::size(family.rows),
            5 => SortKey::size(family.documents),
            _ => SortKey::size(family.columns.len() as u64),
        });

    fn rows(model: &Model) -> &[FamilyRow] {
        &model.families
    }

    fn key(family: &FamilyRow) -> FamilyId {
        family.id.clone()
    }

    fn keywords(family: &FamilyRow) -> &str {
        &family.found_in
    }

    fn cells<'a>(family: &'a FamilyRow, _: &'a Model, ui: UiContext<'a>) -> Vec<Span<'a>> {
        vec![
            ui.theme.text(&family.label),
            ui.family_state(family.state),
            ui.theme.accent(family.object_type.as_deref().unwrap_or_default()),
            ui.number(family.tables),
            ui.number(family.rows),
            ui.number(family.documents),
            ui.theme.muted(family.columns.join(", ")),
        ]
    }
}

pub fn draw_list(list: &mut RowList<FamilyList>, canvas: &mut PaneCanvas) -> Line<'static> {
    list.draw(canvas, "Tables with the same column names form a family. None has been loaded yet.");
    let (theme, model) = (canvas.ui.theme, &canvas.ui.state.model);
    if model.families.is_empty() {
        return Line::default();
    }
    let (tables, families) = (count(model.tables, "table"), count(model.families.len(), "family"));
    list.note(canvas.ui, theme.muted(format!("{tables} in {families}")).into())
}

#[derive(Default)]
pub struct FamiliesScreen {
    list: RowList<FamilyList>,
    detail: Fetched<FamilyDetail>,
    description: Scroll,
    columns: RowList<ColumnList>,
    samples: ValueGrid,
    tables: RowList<TableList<FamilyDetail>>,
}

impl Screen for FamiliesScreen {
    type Pane = FamiliesPane;
    type Verb = FamiliesVerb;

    const INFO: ScreenInfo =
        ScreenInfo::new("Families", "Families: every table shape, with its description");

    fn keys() -> Vec<KeySection<FamiliesVerb, FamiliesPane>> {
        controls::keys()
    }

    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        self.list.update(&ui.state.model, ui);
        let wanted = self.list.selected().map(|family| Fetch::Family(family.id.clone()));
        let fetch = self.detail.want(wanted, &ui.state.model);
        if self.detail.get().is_none() {
            (self.description, self.samples) = Default::default();
        }
        self.columns.update(self.detail.shared(), ui);
        self.tables.update(self.detail.shared(), ui);
        self.samples.update();
        fetch.into_iter().collect()
    }

    fn receive(&mut self, reply: &ConsoleReply) {
        if let ConsoleReply::Family(detail) = reply
            && self
                .detail
                .offer(&Fetch::Family(detail.family.id.clone()), FamilyDetail::clone(detail))
        {
            self.samples.show(detail::sample_rows(detail).into());
        }
    }

    fn layout(&self, area: Rect, _ui: UiContext) -> Vec<PaneSlot<FamiliesPane>> {
        if !is_roomy(area) {
            return slots(
                [
                    &[FamiliesPane::Families],
                    &[
                        FamiliesPane::Description,
                        FamiliesPane::Columns,
                        FamiliesPane::Samples,
                        FamiliesPane::Tables,
                    ],
                ],
                Layout::vertical([Fill(1), Fill(1)]).areas(area),
            );
        }
        let [list, detail] = Layout::vertical([Percentage(42), Fill(1)]).areas(area);
        let [description, right] = Layout::horizontal([Percentage(34), Fill(1)]).areas(detail);
        let [columns, rows] = Layout::vertical([Fill(5), Fill(4)]).areas(right);
        slots(
            [
                &[FamiliesPane::Families],
                &[FamiliesPane::Description],
                &[FamiliesPane::Columns],
                &[FamiliesPane::Tables, FamiliesPane::Samples],
            ],
            [list, description, columns, rows],
        )
    }

    fn draw(&mut self, pane: FamiliesPane, canvas: &mut PaneCanvas) -> Line<'static> {
        let absence = self.detail.absence(NO_FAMILY);
        match (pane, self.list.selected()) {
            (FamiliesPane::Families, _) => return draw_list(&mut self.list, canvas),
            (FamiliesPane::Description, Some(family)) => {
                canvas.prose(
                    &detail::description(family, self.detail.get(), canvas.ui),
                    &mut self.description,
                );
            }
            (FamiliesPane::Columns, _) => self.columns.draw(canvas, absence),
            (FamiliesPane::Tables, _) => {
                self.tables.draw(canvas, absence);
                return self.tables.note(canvas.ui, Line::default());
            }
            (FamiliesPane::Samples, _) if self.detail.get().is_some() => self.samples.draw(canvas),
            _ => canvas.explain(absence),
        }
        Line::default()
    }

    fn content(&mut self, pane: FamiliesPane) -> &mut dyn PaneContent {
        match pane {
            FamiliesPane::Families => &mut self.list,
            FamiliesPane::Description => &mut self.description,
            FamiliesPane::Columns => &mut self.columns,
            FamiliesPane::Samples => &mut self.samples,
            FamiliesPane::Tables => &mut self.tables,
        }
    }

    fn plan(&self, verb: FamiliesVerb, pane: FamiliesPane, ui: UiContext) -> KeyPlan {
        let (family, chosen) = (self.list.selected().ok_or(NO_FAMILY), self.list.chosen());
        let target = |family: &&FamilyRow| ChosenTables {
            family: family.id.clone(),
            selection: None,
            label: family.label.clone(),
        };
        match verb {
            FamiliesVerb::Open => Ok(Effect::raw_rows(family?)),
            FamiliesVerb::Reassign => {
                let likely = family?.object_type.as_deref().filter(|_| chosen.len() == 1);
                reassign::ask(chosen.iter().map(target).collect(), likely, String::new())
            }
            FamiliesVerb::Retire => {
                let targets =
                    chosen.iter().filter(|family| family.state != FamilyState::RawOnly).map(target);
                family?;
                retire::ask(&targets.collect::<Vec<_>>())
                    .or(Err("This family is already raw-only."))
            }
            FamiliesVerb::Reconsider => reconsider(family?),
            FamiliesVerb::Undo => undo::ask(ui.state, None),
            FamiliesVerb::Table(TableVerb::Mark(_)) if pane == FamiliesPane::Families => {
                family.map(|_| Effect::Adjust)
            }
            FamiliesVerb::Table(verb) => tables::plan(&self.tables, verb, ui),
        }
    }

    fn adjust(
        &mut self,
        verb: FamiliesVerb,
        focus: &mut FamiliesPane,
        _ui: UiContext,
    ) -> Option<Effect> {
        let FamiliesVerb::Table(TableVerb::Mark(scope)) = verb else { return None };
        match focus {
            FamiliesPane::Tables => self.tables.mark_by(scope),
            _ => self.list.mark_by(scope),
        }
        None
    }

    fn reveal(&mut self, destination: &Destination, ui: UiContext) -> Option<FamiliesPane> {
        let Destination::Family(family) = destination else { return None };
        self.list.reveal(&ui.state.model, ui, |row| row.id == *family);
        Some(FamiliesPane::Families)
    }

    /// A family is shown by the table that is selected among its own.
    fn pointer(&self, _pane: FamiliesPane) -> Option<Pointer> {
        self.tables.selected().map(tables::pointer)
    }

    fn unmark(&mut self) -> bool {
        self.tables.unmark() || self.list.unmark()
    }
}

fn reconsider(family: &FamilyRow) -> KeyPlan {
    match family.state {
        _ if family.headerless => Err("Its tables have no header. Press m to name its columns."),
        FamilyState::RawOnly => Ok(Effect::change(KbChange::Reconsider(family.id.clone()))),
        _ => Err("Only a raw-only family can be put to the advisor again."),
    }
}
