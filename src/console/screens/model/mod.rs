//! Model: ObjectTypes with their properties and links, and the versions that led to them.

mod controls;
mod edits;
mod lists;

use ratatui::layout::Constraint::{Fill, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use strata_widgets::Prose;

use self::controls::{ModelPane, ModelVerb};
use self::lists::{ChangeList, LinkList, PropertyList, SilentDocumentList, TypeList, VersionList};
use crate::console::canvas::PaneCanvas;
use crate::console::content::{Fetched, PaneContent, RowList};
use crate::console::context::UiContext;
use crate::console::effect::{Effect, KeyPlan};
use crate::console::keys::KeySection;
use crate::console::link::{ConsoleReply, Fetch};
use crate::console::operations::undo;
use crate::console::screen::{PaneSlot, Screen, ScreenInfo, is_roomy, slots};
use crate::model::diff::Change;
use crate::model::ids::Version;
use crate::monitor::detail::TypeDetail;

const NO_TYPE: &str = "No ObjectType is selected.";
const NO_VERSION: &str = "No version is selected.";

#[derive(Default)]
pub struct ModelScreen {
    types: RowList<TypeList>,
    detail: Fetched<TypeDetail>,
    properties: RowList<PropertyList>,
    versions: RowList<VersionList>,
    /// The version that the selected one is compared with, if not its predecessor.
    base: Option<Version>,
    diff: Fetched<Vec<Change>>,
    changes: RowList<ChangeList>,
    links: RowList<LinkList>,
    silent: RowList<SilentDocumentList>,
}

impl ModelScreen {
    /// The two versions to compare, the earlier first.
    fn compared(&self) -> Option<(Version, Version)> {
        let selected = self.versions.selected()?.version;
        let base = self.base.filter(|base| *base != selected).unwrap_or(Version(selected.0 - 1));
        Some((base.min(selected), base.max(selected)))
    }

    fn draw_properties(&mut self, canvas: &mut PaneCanvas) -> Line<'static> {
        let (theme, ontology) = (canvas.ui.theme, &canvas.ui.state.model.ontology);
        let selected = self.types.selected();
        let object_type = selected.and_then(|row| ontology.object_types.get(&row.name));
        if let Some(object_type) = object_type.filter(|found| !found.description.is_empty()) {
            canvas.lead(&Prose::muted(theme, &object_type.description));
        }
        self.properties.draw(canvas, self.detail.absence(NO_TYPE));
        theme.accent(selected.map(|row| format!("view {}", row.view)).unwrap_or_default()).into()
    }

    fn draw_changes(&mut self, canvas: &mut PaneCanvas) -> Line<'static> {
        let Some((from, to)) = self.compared() else {
            canvas.explain(NO_VERSION);
            return Line::default();
        };
        self.changes.draw(
            canvas,
            self.diff.absence("The model is the same in both; only its rows differ."),
        );
        let from = if from.0 == 0 { "nothing".to_owned() } else { format!("v{from}") };
        canvas.ui.theme.accent(format!("{from} → v{to}")).into()
    }
}

impl Screen for ModelScreen {
    type Pane = ModelPane;
    type Verb = ModelVerb;

    const INFO: ScreenInfo = ScreenInfo::new("Model", "Model: ObjectTypes, links and versions");

    fn keys() -> Vec<KeySection<ModelVerb, ModelPane>> {
        controls::keys()
    }

    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        let model = &ui.state.model;
        self.types.update(model, ui);
        self.versions.update(model, ui);
        self.links.update(model, ui);
        self.silent.update(model, ui);
        let fetches = [
            self.detail.want(self.types.selected().map(|row| Fetch::Type(row.name.clone())), model),
            self.diff.want(self.compared().map(|(from, to)| Fetch::Diff { from, to }), model),
        ];
        self.properties.update(self.detail.shared(), ui);
        self.changes.update(self.diff.shared(), ui);
        fetches.into_iter().flatten().collect()
    }

    fn receive(&mut self, reply: &ConsoleReply) {
        match reply {
            ConsoleReply::Type(detail) => {
                self.detail.offer(&Fetch::Type(detail.name.clone()), detail.clone());
            }
            ConsoleReply::Diff { from, to, changes } => {
                self.diff.offer(&Fetch::Diff { from: *from, to: *to }, changes.clone());
            }
            _ => {}
        }
    }

    fn layout(&self, area: Rect, ui: UiContext) -> Vec<PaneSlot<ModelPane>> {
        // The lists above get the room that those below have no use for.
        let longest = ui.state.model.types.len();
        let share = if longest > usize::from(area.height / 2) { 68 } else { 55 };
        let [top, bottom] = Layout::vertical([Percentage(share), Fill(1)]).areas(area);
        let columns = Layout::horizontal([Percentage(38), Fill(1)]);
        let ([types, properties], [versions, changes]) =
            (columns.areas(top), columns.areas(bottom));
        if !is_roomy(area) {
            return slots(
                [
                    &[ModelPane::Types],
                    &[ModelPane::Properties, ModelPane::Links, ModelPane::Silent],
                    &[ModelPane::Versions],
                    &[ModelPane::Diff],
                ],
                [types, properties, versions, changes],
            );
        }
        let lower = Layout::vertical([Fill(2), Fill(1)]);
        let ([versions, silent], [changes, links]) = (lower.areas(versions), lower.areas(changes));
        slots(
            [
                &[ModelPane::Types],
                &[ModelPane::Properties],
                &[ModelPane::Versions],
                &[ModelPane::Diff],
                &[ModelPane::Silent],
                &[ModelPane::Links],
            ],
            [types, properties, versions, changes, silent, links],
        )
    }

    fn draw(&mut self, pane: ModelPane, canvas: &mut PaneCanvas) -> Line<'static> {
        match pane {
            ModelPane::Properties => return self.draw_properties(canvas),
            ModelPane::Diff => return self.draw_changes(canvas),
            ModelPane::Types => {
                self.types.draw(
                    canvas,
                    "There is none yet. A round models the families that documents bring.",
                );
                return self.types.note(canvas.ui, Line::default());
            }
            ModelPane::Versions => {
                let is_base = |version| Some(version) == self.base;
                self.versions
                    .draw_marked(canvas, "None has been minted.", |row| is_base(row.version));
            }
            ModelPane::Links => self.links.draw(canvas, "No two ObjectTypes are linked."),
            ModelPane::Silent => self.silent.draw(canvas, "None."),
        }
        Line::default()
    }

    fn content(&mut self, pane: ModelPane) -> &mut dyn PaneContent {
        match pane {
            ModelPane::Types => &mut self.types,
            ModelPane::Properties => &mut self.properties,
            ModelPane::Versions => &mut self.versions,
            ModelPane::Diff => &mut self.changes,
            ModelPane::Links => &mut self.links,
            ModelPane::Silent => &mut self.silent,
        }
    }

    fn plan(&self, verb: ModelVerb, pane: ModelPane, ui: UiContext) -> KeyPlan {
        let row = self.types.selected().ok_or(NO_TYPE);
        let property = self.properties.selected().ok_or("No property is selected.");
        let names = || self.types.chosen().into_iter().map(|row| row.name.clone()).collect();
        match verb {
            ModelVerb::Open => Ok(Effect::Query(format!("SELECT * FROM {}", row?.view))),
            ModelVerb::Rename if pane == ModelPane::Types => Ok(edits::rename_type(&row?.name)),
            ModelVerb::Rename => Ok(edits::rename_property(&row?.name, &property?.name)),
            ModelVerb::Merge if pane == ModelPane::Types => {
                row.map(|_| edits::merge_types(names()))
            }
            ModelVerb::Merge => {
                Ok(edits::merge_property(&row?.name, property?, self.detail.shared(), ui))
            }
            ModelVerb::Retire => row.map(|_| edits::retire(names())),
            ModelVerb::Retype => Ok(edits::retype(&row?.name, &property?.name)),
            ModelVerb::Fill => {
                let first = self.properties.selected().filter(|_| pane == ModelPane::Properties);
                Ok(edits::fill_property(
                    &row?.name,
                    first.map(|property| property.name.as_str()),
                    ui,
                ))
            }
            ModelVerb::Alias => edits::alias(&row?.name, property?, ui),
            ModelVerb::Mark(_) => row.map(|_| Effect::Adjust),
            ModelVerb::Compare => {
                self.versions.selected().map(|_| Effect::Adjust).ok_or(NO_VERSION)
            }
            ModelVerb::Undo => undo::ask(ui.state, None),
        }
    }

    fn adjust(
        &mut self,
        verb: ModelVerb,
        _focus: &mut ModelPane,
        _ui: UiContext,
    ) -> Option<Effect> {
        match verb {
            ModelVerb::Mark(scope) => self.types.mark_by(scope),
            ModelVerb::Compare => {
                let selected = self.versions.selected()?.version;
                self.base = (self.base != Some(selected)).then_some(selected);
            }
            _ => {}
        }
        None
    }

    fn unmark(&mut self) -> bool {
        self.base.take().is_some() | self.types.unmark()
    }
}
