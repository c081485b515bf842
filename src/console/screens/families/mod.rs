//! Families: every table shape, and all that is known about the selected one.

mod detail;

use ratatui::layout::Constraint::{Fill, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strata_widgets::{Column, Scroll};

use self::detail::ColumnList;
use super::tables::{self, TableList};
use super::{Pane, PaneSlot, Screen, is_roomy, slots};
use crate::console::canvas::PaneCanvas;
use crate::console::content::{Fetched, ListSpec, PaneContent, RowList, SortKey, ValueGrid};
use crate::console::context::UiContext;
use crate::console::effect::{Destination, Effect, KeyPlan};
use crate::console::keys::ScreenVerb;
use crate::console::link::{Fetch, KbChange};
use crate::console::operations::chosen::ChosenTables;
use crate::console::operations::{self, reassign, retire};
use crate::console::phrases::count;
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

    const COLUMNS: &'static [Column] = &[
        Column::text("Family").shrinks_to(20),
        Column::text("State"),
        Column::text("ObjectType").shrinks_to(12).optional(),
        Column::number("Tables"),
        Column::number("Rows").optional(),
        Column::number("Docs").optional(),
        Column::text("Columns").shrinks_to(20).optional(),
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
    profile: Scroll,
    columns: RowList<ColumnList>,
    samples: ValueGrid,
    tables: RowList<TableList<FamilyDetail>>,
}

impl FamiliesScreen {
    pub fn receive(&mut self, detail: FamilyDetail) {
        let samples = detail::sample_rows(&detail);
        if self.detail.offer(&Fetch::Family(detail.family.id.clone()), detail) {
            self.samples.show(samples.into());
        }
    }
}

impl Screen for FamiliesScreen {
    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        self.list.update(&ui.state.model, ui);
        let wanted = self.list.selected().map(|family| Fetch::Family(family.id.clone()));
        let fetch = self.detail.want(wanted, &ui.state.model);
        if self.detail.get().is_none() {
            (self.profile, self.samples) = Default::default();
        }
        self.columns.update(self.detail.shared(), ui);
        self.tables.update(self.detail.shared(), ui);
        self.samples.update();
        fetch.into_iter().collect()
    }

    fn layout(&self, area: Rect, _ui: UiContext) -> Vec<PaneSlot> {
        if !is_roomy(area) {
            return slots(
                [&[Pane::Families], &[Pane::Profile, Pane::Columns, Pane::Samples, Pane::Tables]],
                Layout::vertical([Fill(1), Fill(1)]).areas(area),
            );
        }
        let [list, detail] = Layout::vertical([Percentage(42), Fill(1)]).areas(area);
        let [profile, right] = Layout::horizontal([Percentage(34), Fill(1)]).areas(detail);
        let [columns, rows] = Layout::vertical([Fill(5), Fill(4)]).areas(right);
        slots(
            [&[Pane::Families], &[Pane::Profile], &[Pane::Columns], &[Pane::Tables, Pane::Samples]],
            [list, profile, columns, rows],
        )
    }

    fn draw(&mut self, pane: Pane, canvas: &mut PaneCanvas) -> Line<'static> {
        let absence = self.detail.absence(NO_FAMILY);
        match (pane, self.list.selected()) {
            (Pane::Families, _) => return draw_list(&mut self.list, canvas),
            (Pane::Profile, Some(family)) => {
                canvas.prose(
                    &detail::profile(family, self.detail.get(), canvas.ui),
                    &mut self.profile,
                );
            }
            (Pane::Columns, _) => self.columns.draw(canvas, absence),
            (Pane::Tables, _) => {
                self.tables.draw(canvas, absence);
                return self.tables.note(canvas.ui, Line::default());
            }
            (Pane::Samples, _) if self.detail.get().is_some() => self.samples.draw(canvas),
            _ => canvas.explain(absence),
        }
        Line::default()
    }

    fn content(&mut self, pane: Pane) -> &mut dyn PaneContent {
        match pane {
            Pane::Families => &mut self.list,
            Pane::Profile => &mut self.profile,
            Pane::Columns => &mut self.columns,
            Pane::Samples => &mut self.samples,
            _ => &mut self.tables,
        }
    }

    fn plan(&self, verb: ScreenVerb, pane: Pane, ui: UiContext) -> KeyPlan {
        if pane == Pane::Tables {
            return tables::plan(&self.tables, verb, ui);
        }
        let (family, chosen) = (self.list.selected().ok_or(NO_FAMILY), self.list.chosen());
        let target = |family: &&FamilyRow| ChosenTables {
            family: family.id.clone(),
            selection: None,
            label: family.label.clone(),
        };
        match verb {
            ScreenVerb::Open => Ok(Effect::raw_rows(family?)),
            ScreenVerb::Reassign => {
                let likely = family?.object_type.as_deref().filter(|_| chosen.len() == 1);
                reassign::ask(chosen.iter().map(target).collect(), likely, String::new())
            }
            ScreenVerb::Retire => {
                let targets =
                    chosen.iter().filter(|family| family.state != FamilyState::RawOnly).map(target);
                family?;
                retire::ask(&targets.collect::<Vec<_>>())
                    .or(Err("This family is already raw-only."))
            }
            ScreenVerb::Reconsider => reconsider(family?),
            ScreenVerb::Mark | ScreenVerb::MarkAll => family.map(|_| Effect::Adjust),
            _ => operations::plan(verb, ui.state),
        }
    }

    fn adjust(&mut self, verb: ScreenVerb, pane: Pane) -> Option<Effect> {
        match pane {
            Pane::Tables => self.tables.mark_by(verb),
            _ => self.list.mark_by(verb),
        }
        None
    }

    fn reveal(&mut self, subject: Destination, ui: UiContext) -> Option<Pane> {
        let Destination::Family(family) = subject else { return None };
        self.list.reveal(&ui.state.model, ui, |row| row.id == family);
        Some(Pane::Families)
    }

    /// A family is shown by the table that is selected among its own.
    fn pointer(&self, _pane: Pane) -> Option<Pointer> {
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
