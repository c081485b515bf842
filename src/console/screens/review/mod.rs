//! Review: the parked changes and the findings, all that is needed to judge one, and the decision log.

mod evidence;
mod lists;

use std::collections::BTreeMap;

use itertools::Itertools;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use strata_widgets::{Scroll, text};

use self::evidence::MappingList;
use self::lists::DecisionList;
use super::{Pane, PaneSlot, Screen, is_roomy, slots};
use crate::console::canvas::PaneCanvas;
use crate::console::content::{Fetched, PaneContent, PrintoutViewer, RowList};
use crate::console::context::UiContext;
use crate::console::dialogs::TextDialog;
use crate::console::effect::{Destination, Effect, KeyPlan};
use crate::console::keys::ScreenVerb;
use crate::console::link::Fetch;
use crate::console::operations::chosen::ChosenTables;
use crate::console::operations::source::SourceDialog;
use crate::console::operations::{self, reassign, settle, undo};
use crate::console::phrases::count;
use crate::model::ids::{FamilyId, ItemId};
use crate::model::printout::Pointer;
use crate::model::review::{Item, Settlement};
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
    detail: Fetched<ItemDetail>,
    why: Scroll,
    mapping: RowList<MappingList>,
    pub printed: PrintoutViewer,
    decisions: RowList<DecisionList>,
}

impl ReviewScreen {
    pub fn receive(&mut self, mut detail: ItemDetail) {
        // What parked it comes first, since a wide table's other columns would push it out of view.
        detail
            .lines
            .sort_by_key(|line| (line.mark == LineMark::Same, line.mark == LineMark::Added));
        self.detail.offer(&Fetch::Item(detail.item), detail);
    }

    pub fn annotate(&mut self, items: &[ItemId], note: &str) {
        self.notes.extend(items.iter().map(|item| (*item, note.to_owned())));
        self.notes.retain(|_, note| !note.is_empty());
    }

    /// The marked items, or else the selected one.
    fn chosen(&self) -> Result<Vec<&Item>, &'static str> {
        Some(self.queue.chosen()).filter(|items| !items.is_empty()).ok_or(NO_ITEM)
    }

    fn note(&self, items: &[&Item]) -> String {
        items.iter().filter_map(|item| self.notes.get(&item.id)).unique().join("; ")
    }

    fn settle(&self, verdict: Settlement, ui: UiContext) -> KeyPlan {
        let items = self.chosen()?;
        Ok(Effect::open(settle::question(&items, verdict, &self.note(&items), ui)))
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
        if items.iter().any(|item| item.rewording.is_some()) {
            return Err("That change is about values, and not about a mapping.");
        }
        let targets = items.iter().map(|item| &item.drift.family).unique().map(target);
        let proposed = items.first().and_then(|item| item.drift.proposed.backing());
        reassign::ask(targets.collect(), proposed.map(|(name, _)| name), self.note(&items))
    }

    fn ask_for_note(&self) -> KeyPlan {
        let items = self.chosen()?;
        let ids = items.iter().map(|item| item.id).collect_vec();
        let guidance = "It goes into the decision log when you decide.";
        let on_text = move |note, _: UiContext| Effect::Note(ids.clone(), note);
        Ok(Effect::open(TextDialog::new("Note", guidance, &self.note(&items), on_text).optional()))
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

    fn layout(&self, area: Rect, ui: UiContext) -> Vec<PaneSlot> {
        let model = &ui.state.model;
        let rows =
            text::cells(if self.on_findings { model.findings.len() } else { model.review.len() });
        let [queue, why]: [&[Pane]; 2] = if self.on_findings {
            [&[Pane::Findings], &[Pane::Finding]]
        } else {
            [&[Pane::Queue], &[Pane::Item]]
        };
        if rows == 0 {
            let areas = Layout::vertical([Length(LIST_FRAME + 1), Fill(1)]).areas(area);
            return slots([queue, &[Pane::Decisions]], areas);
        }
        if !is_roomy(area) {
            let (reason, evidence): (_, &[Pane]) = match self.on_findings {
                true => (5, &[Pane::Printed, Pane::Decisions]),
                false => (7, &[Pane::Mapping, Pane::Printed, Pane::Decisions]),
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
                [queue, why, &[Pane::Printed], &[Pane::Decisions]],
                [list, reason, evidence, log],
            );
        }
        let [mapping, printed] = halves.areas(evidence);
        slots(
            [queue, why, &[Pane::Mapping], &[Pane::Printed], &[Pane::Decisions]],
            [list, reason, mapping, printed, log],
        )
    }

    fn draw(&mut self, pane: Pane, canvas: &mut PaneCanvas) -> Line<'static> {
        let ui = canvas.ui;
        match (pane, self.queue.selected(), self.findings.selected()) {
            (Pane::Queue, ..) => {
                self.queue.draw(canvas, NOTHING_PARKED);
                return self.queue.note(ui, tally(ui));
            }
            (Pane::Findings, ..) => {
                self.findings.draw(canvas, "");
                return self.findings.note(ui, tally(ui));
            }
            (Pane::Item, Some(item), _) => {
                let prose = evidence::why(item, self.detail.get(), self.notes.get(&item.id), ui);
                canvas.prose(&prose, &mut self.why);
                return ui.theme.muted(format!("since {}", ui.clock(item.opened_at))).into();
            }
            (Pane::Finding, _, Some(finding)) => {
                canvas.prose(&evidence::finding(finding, ui), &mut self.why)
            }
            (Pane::Item, ..) => canvas.explain(NO_ITEM),
            (Pane::Finding, ..) => canvas.explain(NO_FINDING),
            (Pane::Mapping, ..) => {
                self.mapping.draw(canvas, self.detail.absence("No mapping would change."))
            }
            (Pane::Printed, ..) => {
                self.printed.draw(canvas);
                return ui.theme.muted(self.printed.title()).into();
            }
            _ => self.decisions.draw(canvas, "No decision has been made yet."),
        }
        Line::default()
    }

    fn content(&mut self, pane: Pane) -> &mut dyn PaneContent {
        match pane {
            Pane::Queue => &mut self.queue,
            Pane::Findings => &mut self.findings,
            Pane::Item | Pane::Finding => &mut self.why,
            Pane::Mapping => &mut self.mapping,
            Pane::Printed => &mut self.printed,
            _ => &mut self.decisions,
        }
    }

    fn plan(&self, verb: ScreenVerb, pane: Pane, ui: UiContext) -> KeyPlan {
        let (selected, model) = (self.queue.selected().ok_or(NO_ITEM), &ui.state.model);
        match verb {
            ScreenVerb::Accept if self.on_findings => {
                Ok(Effect::open(settle::accept(self.findings.selected().ok_or(NO_FINDING)?)?))
            }
            ScreenVerb::Accept => self.settle(Settlement::Accept, ui),
            ScreenVerb::Retire => self.settle(Settlement::Retire, ui),
            ScreenVerb::Keep => self.settle(Settlement::Keep, ui),
            ScreenVerb::Dismiss if self.findings.selected().is_none() => Err(NO_FINDING),
            ScreenVerb::Dismiss => Ok(Effect::open(settle::dismiss(&self.findings.chosen()))),
            ScreenVerb::Reassign => self.reassign(ui),
            ScreenVerb::Note => self.ask_for_note(),
            ScreenVerb::OtherQueue if model.findings.is_empty() => Err("No finding is open."),
            ScreenVerb::OtherQueue if model.review.is_empty() => Err("Nothing is parked."),
            ScreenVerb::OtherQueue => Ok(Effect::Adjust),
            ScreenVerb::Open if self.on_findings => {
                Ok(Effect::open(SourceDialog::new(self.subject().ok_or(NO_FINDING)?)))
            }
            ScreenVerb::Open => {
                let family = ui.family(&selected?.drift.family).ok_or("Its family has no rows.")?;
                Ok(Effect::raw_rows(family))
            }
            ScreenVerb::Undo if pane == Pane::Decisions => match self.decisions.selected() {
                Some(decision) if decision.undone => Err("That decision has been undone already."),
                decision => undo::ask(ui.state, decision.map(|decision| decision.id)),
            },
            ScreenVerb::Mark | ScreenVerb::MarkDocument | ScreenVerb::MarkAll => {
                if self.on_findings { Ok(Effect::Adjust) } else { selected.map(|_| Effect::Adjust) }
            }
            _ => operations::plan(verb, ui.state),
        }
    }

    fn adjust(&mut self, verb: ScreenVerb, _pane: Pane) -> Option<Effect> {
        match (verb, self.on_findings) {
            (ScreenVerb::OtherQueue, on_findings) => {
                self.on_findings = !on_findings;
                return Some(Effect::Focus(if on_findings { Pane::Queue } else { Pane::Findings }));
            }
            (ScreenVerb::MarkDocument, true) => self.findings.mark(|a, b| a.document == b.document),
            (ScreenVerb::MarkDocument, false) => self.queue.mark(|a, b| a.document == b.document),
            (_, true) => self.findings.mark_by(verb),
            (_, false) => self.queue.mark_by(verb),
        }
        None
    }

    fn reveal(&mut self, subject: Destination, ui: UiContext) -> Option<Pane> {
        self.on_findings = matches!(subject, Destination::Findings);
        let Destination::Family(family) = subject else { return Some(Pane::Findings) };
        self.queue.reveal(&ui.state.model, ui, |item| item.drift.family == family);
        Some(Pane::Queue)
    }

    fn pointer(&self, pane: Pane) -> Option<Pointer> {
        match pane {
            Pane::Printed => self.printed.pointer(),
            Pane::Decisions => None,
            _ if self.on_findings || self.queue.selected()?.lapse.is_some() => self.subject(),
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
