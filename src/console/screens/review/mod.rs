//! Review: the parked changes and the findings, all that is needed to judge one, and the decision log.

mod controls;
mod evidence;
mod lists;

use std::collections::BTreeMap;

use itertools::Itertools;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use strata_widgets::{Scroll, text};

use self::controls::{ReviewPane, ReviewVerb};
use self::evidence::MappingList;
use self::lists::DecisionList;
use crate::console::canvas::PaneCanvas;
use crate::console::content::{Fetched, PaneContent, PrintoutViewer, RowList};
use crate::console::context::UiContext;
use crate::console::dialogs::TextDialog;
use crate::console::effect::{Destination, Effect, KeyPlan};
use crate::console::keys::KeySection;
use crate::console::link::{ConsoleReply, Fetch};
use crate::console::operations::chosen::ChosenTables;
use crate::console::operations::source::SourceDialog;
use crate::console::operations::{reassign, settle, undo};
use crate::console::phrases::count;
use crate::console::screen::{PaneSlot, Screen, ScreenInfo, is_roomy, slots};
use crate::model::ids::{FamilyId, ItemId};
use crate::model::printout::Pointer;
use crate::model::review::Item;
use crate::monitor::detail::{ItemDetail, LineMark};

pub use self::lists::{FindingList, ItemList};

const NOTHING_PARKED: &str =
    "Nothing is parked, and no finding is open. A change that would disturb a view waits here.";
/// The rows that a list's border and headings take.
const LIST_FRAME: u16 = 3;
const NO_ITEM: &str = "No item is selected.";
const NO_FINDING: &str = "No finding is selected.";

/// How much is open, for a pane's border.
pub fn tally(ui: UiContext) -> Line<'static> {
    let (parked, findings) = (ui.state.model.review.len(), ui.state.model.findings.len());
    let said = [
        (parked > 0).then(|| format!("{parked} parked")),
        (findings > 0).then(|| count(findings, "finding")),
    ];
    ui.theme.warning(said.into_iter().flatten().join(" · ")).into()
}

#[derive(Default)]
pub struct ReviewScreen {
    queue: RowList<ItemList>,
    findings: RowList<FindingList>,
    /// Which queue is on show. It is never an empty one while the other has something.
    on_findings: bool,
    /// Written ahead of a decision.
    notes: BTreeMap<ItemId, String>,
    /// The items whose note is being typed.
    noting: Vec<ItemId>,
    detail: Fetched<ItemDetail>,
    why: Scroll,
    mapping: RowList<MappingList>,
    printed: PrintoutViewer,
    decisions: RowList<DecisionList>,
}

impl ReviewScreen {
    /// The marked items, or else the selected one.
    fn chosen(&self) -> Result<Vec<&Item>, &'static str> {
        Some(self.queue.chosen()).filter(|items| !items.is_empty()).ok_or(NO_ITEM)
    }

    fn note(&self, items: &[&Item]) -> String {
        items.iter().filter_map(|item| self.notes.get(&item.id)).unique().join("; ")
    }

    /// An item or a finding may be about one part of a family, and only that part is to move.
    fn reassign(&self, ui: UiContext) -> KeyPlan {
        let target = |id: &FamilyId| ChosenTables {
            family: id.clone(),
            selection: None,
            label: ui.family_name(id).to_owned(),
        };
        if self.on_findings {
            let placed = self
                .findings
                .chosen()
                .into_iter()
                .filter_map(|finding| finding.placed.as_ref())
                .unique()
                .collect_vec();
            let first = placed
                .first()
                .ok_or("This finding is about the reading, and not about a mapping.")?;
            let home = ui
                .state
                .model
                .ontology
                .placements
                .get(first)
                .and_then(|placement| placement.backing());
            return reassign::ask(
                placed.iter().copied().map(target).collect(),
                home.map(|(name, _)| name),
                String::new(),
            );
        }
        let items = self.chosen()?;
        if items.iter().any(|item| item.rewording().is_some()) {
            return Err("That change is about values, and not about a mapping.");
        }
        let targets = items.iter().map(|item| &item.drift.family).unique().map(target);
        let proposed = items.first().and_then(|item| item.drift.proposed.backing());
        reassign::ask(targets.collect(), proposed.map(|(name, _)| name), self.note(&items))
    }

    fn ask_for_note(&mut self) -> Effect {
        let items = self.queue.chosen();
        let note = self.note(&items);
        self.noting = items.iter().map(|item| item.id).collect();
        let guidance = "It goes into the decision log when you decide.";
        Effect::open(
            TextDialog::new("Note", guidance, &note, |note, _| Effect::Answer(note)).optional(),
        )
    }

    /// Where the selected finding or item is printed.
    fn subject(&self) -> Option<Pointer> {
        if self.on_findings {
            return self.findings.selected().map(|finding| finding.source.clone());
        }
        self.queue.selected().map(Item::source)
    }
}

impl Screen for ReviewScreen {
    type Pane = ReviewPane;
    type Verb = ReviewVerb;

    const INFO: ScreenInfo = ScreenInfo {
        waiting: |state| state.model.review.len() + state.model.findings.len(),
        ..ScreenInfo::new("Review", "Review: parked changes, findings and the decision log")
    };

    fn keys() -> Vec<KeySection<ReviewVerb, ReviewPane>> {
        controls::keys()
    }

    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        let model = &ui.state.model;
        self.queue.update(model, ui);
        self.findings.update(model, ui);
        self.decisions.update(model, ui);
        self.on_findings =
            !model.findings.is_empty() && (self.on_findings || model.review.is_empty());
        let fetch = self.detail.want(self.queue.selected().map(|item| Fetch::Item(item.id)), model);
        if self.detail.get().is_none() && !self.on_findings {
            self.why = Scroll::default();
        }
        self.mapping.update(self.detail.shared(), ui);
        self.printed.point(self.subject());
        fetch.into_iter().chain(self.printed.sync(ui).map(Fetch::Beside)).collect()
    }

    fn receive(&mut self, reply: &ConsoleReply) {
        match reply {
            ConsoleReply::Item(detail) => {
                let mut detail = detail.clone();
                // What parked it comes first, since a wide table's other columns would push it out of view.
                detail.lines.sort_by_key(|line| {
                    (line.mark == LineMark::Same, line.mark == LineMark::Added)
                });
                self.detail.offer(&Fetch::Item(detail.item), detail);
            }
            ConsoleReply::Source(pointer, answer) => self.printed.receive(pointer, answer),
            _ => {}
        }
    }

    fn layout(&self, area: Rect, ui: UiContext) -> Vec<PaneSlot<ReviewPane>> {
        let model = &ui.state.model;
        let rows =
            text::cells(if self.on_findings { model.findings.len() } else { model.review.len() });
        let [queue, why]: [&[ReviewPane]; 2] = if self.on_findings {
            [&[ReviewPane::Findings], &[ReviewPane::Finding]]
        } else {
            [&[ReviewPane::Queue], &[ReviewPane::Item]]
        };
        if rows == 0 {
            let areas = Layout::vertical([Length(LIST_FRAME + 1), Fill(1)]).areas(area);
            return slots([queue, &[ReviewPane::Decisions]], areas);
        }
        if !is_roomy(area) {
            let (reason, evidence): (_, &[ReviewPane]) = match self.on_findings {
                true => (5, &[ReviewPane::Printed, ReviewPane::Decisions]),
                false => (7, &[ReviewPane::Mapping, ReviewPane::Printed, ReviewPane::Decisions]),
            };
            let areas =
                Layout::vertical([Length(LIST_FRAME + rows.min(3)), Length(reason), Fill(1)])
                    .areas(area);
            return slots([queue, why, evidence], areas);
        }
        // At least as tall as a usual reason beside it, and never so tall as to crowd the evidence.
        let top = LIST_FRAME + rows.clamp(6, (area.height / 4).max(6));
        let log = LIST_FRAME + text::cells(model.decisions.len()).min(area.height / 10);
        let [top, evidence, log] =
            Layout::vertical([Length(top), Fill(1), Length(log)]).areas(area);
        let halves = Layout::horizontal([Percentage(56), Fill(1)]);
        let [list, reason] = halves.areas(top);
        if self.on_findings {
            return slots(
                [queue, why, &[ReviewPane::Printed], &[ReviewPane::Decisions]],
                [list, reason, evidence, log],
            );
        }
        let [mapping, printed] = halves.areas(evidence);
        slots(
            [queue, why, &[ReviewPane::Mapping], &[ReviewPane::Printed], &[ReviewPane::Decisions]],
            [list, reason, mapping, printed, log],
        )
    }

    fn draw(&mut self, pane: ReviewPane, canvas: &mut PaneCanvas) -> Line<'static> {
        let ui = canvas.ui;
        match (pane, self.queue.selected(), self.findings.selected()) {
            (ReviewPane::Queue, ..) => {
                self.queue.draw(canvas, NOTHING_PARKED);
                return self.queue.note(ui, tally(ui));
            }
            (ReviewPane::Findings, ..) => {
                self.findings.draw(canvas, "");
                return self.findings.note(ui, tally(ui));
            }
            (ReviewPane::Item, Some(item), _) => {
                let prose = evidence::why(item, self.detail.get(), self.notes.get(&item.id), ui);
                canvas.prose(&prose, &mut self.why);
                return ui.theme.muted(format!("since {}", ui.clock(item.opened_at))).into();
            }
            (ReviewPane::Finding, _, Some(finding)) => {
                canvas.prose(&evidence::finding(finding, ui), &mut self.why)
            }
            (ReviewPane::Item, ..) => canvas.explain(NO_ITEM),
            (ReviewPane::Finding, ..) => canvas.explain(NO_FINDING),
            (ReviewPane::Mapping, ..) => {
                self.mapping.draw(canvas, self.detail.absence("No mapping would change."))
            }
            (ReviewPane::Printed, ..) => {
                self.printed.draw(canvas);
                return ui.theme.muted(self.printed.title()).into();
            }
            (ReviewPane::Decisions, ..) => {
                self.decisions.draw(canvas, "No decision has been made yet.")
            }
        }
        Line::default()
    }

    fn content(&mut self, pane: ReviewPane) -> &mut dyn PaneContent {
        match pane {
            ReviewPane::Queue => &mut self.queue,
            ReviewPane::Findings => &mut self.findings,
            ReviewPane::Item | ReviewPane::Finding => &mut self.why,
            ReviewPane::Mapping => &mut self.mapping,
            ReviewPane::Printed => &mut self.printed,
            ReviewPane::Decisions => &mut self.decisions,
        }
    }

    fn plan(&self, verb: ReviewVerb, pane: ReviewPane, ui: UiContext) -> KeyPlan {
        let (item, model) = (self.queue.selected().ok_or(NO_ITEM), &ui.state.model);
        let finding = self.findings.selected().ok_or(NO_FINDING);
        match verb {
            ReviewVerb::Settle(verdict) => {
                let items = self.chosen()?;
                Ok(Effect::open(settle::question(&items, verdict, &self.note(&items), ui)))
            }
            ReviewVerb::Source => Ok(Effect::open(SourceDialog::new(finding?.source.clone()))),
            ReviewVerb::Remedy => settle::accept(finding?).map(Effect::open),
            ReviewVerb::Dismiss => {
                finding.map(|_| Effect::open(settle::dismiss(&self.findings.chosen())))
            }
            ReviewVerb::Reassign => self.reassign(ui),
            ReviewVerb::OtherQueue if model.findings.is_empty() => Err("No finding is open."),
            ReviewVerb::OtherQueue if model.review.is_empty() => Err("Nothing is parked."),
            ReviewVerb::OtherQueue => Ok(Effect::Adjust),
            ReviewVerb::Note => self.chosen().map(|_| Effect::Adjust),
            ReviewVerb::Undo => {
                match self.decisions.selected().filter(|_| pane == ReviewPane::Decisions) {
                    Some(decision) if decision.undone => {
                        Err("That decision has been undone already.")
                    }
                    decision => undo::ask(ui.state, decision.map(|decision| decision.id)),
                }
            }
            ReviewVerb::Mark(_) | ReviewVerb::MarkDocument if self.on_findings => {
                Ok(Effect::Adjust)
            }
            ReviewVerb::Mark(_) | ReviewVerb::MarkDocument => item.map(|_| Effect::Adjust),
            ReviewVerb::Rows => ui
                .family(&item?.drift.family)
                .map(Effect::raw_rows)
                .ok_or("Its family has no rows."),
        }
    }

    fn adjust(
        &mut self,
        verb: ReviewVerb,
        focus: &mut ReviewPane,
        _ui: UiContext,
    ) -> Option<Effect> {
        match (verb, self.on_findings) {
            (ReviewVerb::OtherQueue, true) => {
                (self.on_findings, *focus) = (false, ReviewPane::Queue)
            }
            (ReviewVerb::OtherQueue, false) => {
                (self.on_findings, *focus) = (true, ReviewPane::Findings)
            }
            (ReviewVerb::Note, _) => return Some(self.ask_for_note()),
            (ReviewVerb::MarkDocument, true) => self.findings.mark(|a, b| a.document == b.document),
            (ReviewVerb::MarkDocument, false) => self.queue.mark(|a, b| a.document == b.document),
            (ReviewVerb::Mark(scope), true) => self.findings.mark_by(scope),
            (ReviewVerb::Mark(scope), false) => self.queue.mark_by(scope),
            _ => {}
        }
        None
    }

    fn answer(&mut self, note: String) {
        self.notes.extend(self.noting.drain(..).map(|item| (item, note.clone())));
        self.notes.retain(|_, note| !note.is_empty());
    }

    fn reveal(&mut self, destination: &Destination, ui: UiContext) -> Option<ReviewPane> {
        match destination {
            Destination::Findings => {
                self.on_findings = true;
                Some(ReviewPane::Findings)
            }
            Destination::Parked(family) => {
                self.on_findings = false;
                self.queue.reveal(&ui.state.model, ui, |item| item.drift.family == *family);
                Some(ReviewPane::Queue)
            }
            _ => None,
        }
    }

    fn pointer(&self, pane: ReviewPane) -> Option<Pointer> {
        match pane {
            ReviewPane::Printed => self.printed.pointer(),
            ReviewPane::Decisions => None,
            _ if self.on_findings || self.queue.selected()?.lapse().is_some() => self.subject(),
            _ => {
                let table = self.printed.traced().and_then(|traced| traced.table.clone());
                table.map(|table| Pointer::Table { table, page: None }).or_else(|| self.subject())
            }
        }
    }

    fn unmark(&mut self) -> bool {
        self.queue.unmark() | self.findings.unmark()
    }
}
