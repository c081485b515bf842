//! Review: the queue of parked changes, all that is needed to judge one, and the decision log.

mod evidence;
mod lists;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use strata_widgets::{Motion, Scroll, text};

use self::evidence::MappingList;
use self::lists::DecisionList;
pub use self::lists::ItemList;
use super::{Pane, Screen, Slot, is_roomy, slots};
use crate::console::dialog::{Prompt, Question};
use crate::console::effect::{Effect, Plan};
use crate::console::keys::ScreenVerb;
use crate::console::link::Fetch;
use crate::console::look::{Canvas, Look};
use crate::console::operations;
use crate::console::parts::{Fetched, List, Part};
use crate::model::ids::{FamilyId, ItemId};
use crate::model::listing::FamilyRow;
use crate::model::review::{Action, Item, Settlement};
use crate::monitor::detail::{ItemDetail, LineMark};

const NOTHING_PARKED: &str = "Nothing is parked. A change that would disturb a view waits here.";
/// The rows that the queue's border and headings take.
const QUEUE_FRAME: u16 = 3;
const NO_ITEM: &str = "No item is selected.";

/// How many items are open, for a pane's border.
pub fn tally(look: Look, marked: usize) -> Line<'static> {
    match (look.state.model.review.len(), marked) {
        (0, _) => Line::default(),
        (open, 0) => look.theme.warning(format!("{open} parked")).into(),
        (open, _) => look.theme.key(format!("{marked} of {open} marked")).into(),
    }
}

#[derive(Default)]
pub struct Review {
    queue: List<ItemList>,
    marks: BTreeSet<ItemId>,
    /// Written ahead of a decision.
    notes: BTreeMap<ItemId, String>,
    detail: Fetched<ItemDetail>,
    why: Scroll,
    mapping: List<MappingList>,
    decisions: List<DecisionList>,
}

impl Review {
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
    fn chosen<'a>(&'a self, look: Look<'a>) -> Result<Vec<&'a Item>, &'static str> {
        if self.marks.is_empty() {
            return Ok(vec![self.queue.selected().ok_or(NO_ITEM)?]);
        }
        Ok(look.state.model.review.iter().filter(|item| self.marks.contains(&item.id)).collect())
    }

    fn note(&self, items: &[&Item]) -> String {
        items.iter().filter_map(|item| self.notes.get(&item.id)).unique().join("; ")
    }

    fn settle(&self, verdict: Settlement, look: Look) -> Plan {
        let items = self.chosen(look)?;
        let what = match items.len() {
            1 => "this change".to_owned(),
            several => format!("{several} changes"),
        };
        let (title, consequence) = match verdict {
            Settlement::Accept => {
                (format!("Accept {what}?"), "The views change as proposed, in a new version.")
            }
            Settlement::Retire => (
                format!("Retire the family behind {what}?"),
                "Its rows will be in no view, but stay readable raw. No data is deleted.",
            ),
            Settlement::Keep => (
                format!("Keep the model without {what}?"),
                "The views stay as they are, and a new family stays raw-only.",
            ),
        };
        let actions = items.iter().map(|item| Action::Settle { item: item.id, verdict });
        let subjects = items.iter().map(|item| {
            let (family, target) = (look.family_name(&item.drift.family), lists::target(item));
            format!("{family} → {target}, from {}", item.document)
        });
        let question = Question::decision(title, actions.collect(), &self.note(&items));
        Ok(Effect::open(question.about(subjects).means(consequence)))
    }

    fn reassign(&self, look: Look) -> Plan {
        let items = self.chosen(look)?;
        let families = items.iter().map(|item| &item.drift.family).unique();
        // An item may be about one part of a family, and only that part is to move.
        let rows = families
            .filter_map(|id| Some(FamilyRow { id: id.clone(), ..look.family(id)?.clone() }));
        let rows = rows.collect_vec();
        let families = rows.iter().collect_vec();
        let proposed = items.first().and_then(|item| item.drift.proposed.backing());
        operations::reassign(
            &families,
            proposed.map(|(name, _)| name),
            self.note(&items),
            look.state,
        )
    }

    fn ask_for_note(&self, look: Look) -> Plan {
        let items = self.chosen(look)?;
        let ids = items.iter().map(|item| item.id).collect_vec();
        let guidance = "It goes into the decision log when you decide.";
        let sequel = move |note, _: Look| Effect::Note(ids.clone(), note);
        Ok(Effect::open(Prompt::new("Note", guidance, &self.note(&items), sequel).optional()))
    }
}

impl Screen for Review {
    fn sync(&mut self, look: Look) -> Vec<Fetch> {
        let model = &look.state.model;
        self.queue.update(model, look);
        self.decisions.update(model, look);
        self.marks.retain(|id| model.review.iter().any(|item| item.id == *id));
        let fetch = self.detail.want(self.queue.selected().map(|item| Fetch::Item(item.id)), model);
        if self.detail.get().is_none() {
            self.why = Scroll::default();
        }
        self.mapping.update(self.detail.shared(), look);
        fetch.into_iter().collect()
    }

    fn layout(&self, area: Rect, look: Look) -> Vec<Slot> {
        let items = text::cells(look.state.model.review.len());
        if items == 0 {
            let areas = Layout::vertical([Length(QUEUE_FRAME + 1), Fill(1)]).areas(area);
            return slots([&[Pane::Queue], &[Pane::Decisions]], areas);
        }
        if !is_roomy(area) {
            let areas = Layout::vertical([Length(QUEUE_FRAME + items.min(3)), Length(7), Fill(1)])
                .areas(area);
            return slots(
                [&[Pane::Queue], &[Pane::Item], &[Pane::Mapping, Pane::Decisions]],
                areas,
            );
        }
        // At least as tall as a usual reason beside it, and never so tall as to crowd the mapping.
        let queue = QUEUE_FRAME + items.clamp(9, (area.height / 3).max(9));
        let [top, mapping, log] =
            Layout::vertical([Length(queue), Fill(1), Percentage(20)]).areas(area);
        let [queue, item] = Layout::horizontal([Percentage(56), Fill(1)]).areas(top);
        slots(
            [&[Pane::Queue], &[Pane::Item], &[Pane::Mapping], &[Pane::Decisions]],
            [queue, item, mapping, log],
        )
    }

    fn draw(&mut self, pane: Pane, canvas: &mut Canvas) -> Line<'static> {
        let look = canvas.look;
        match (pane, self.queue.selected()) {
            (Pane::Queue, _) => {
                self.queue
                    .draw_marked(canvas, NOTHING_PARKED, |item| self.marks.contains(&item.id));
                return tally(look, self.marks.len());
            }
            (Pane::Item, Some(item)) => {
                let prose = evidence::why(item, self.detail.get(), self.notes.get(&item.id), look);
                canvas.prose(&prose, &mut self.why);
                return look.theme.muted(format!("since {}", look.clock(item.opened_at))).into();
            }
            (Pane::Item, None) => canvas.explain(NO_ITEM),
            (Pane::Mapping, _) => self.mapping.draw(canvas, self.detail.absence(NO_ITEM)),
            _ => self.decisions.draw(canvas, "No decision has been made yet."),
        }
        Line::default()
    }

    fn part(&mut self, pane: Pane) -> &mut dyn Part {
        match pane {
            Pane::Queue => &mut self.queue,
            Pane::Item => &mut self.why,
            Pane::Mapping => &mut self.mapping,
            _ => &mut self.decisions,
        }
    }

    fn plan(&self, verb: ScreenVerb, pane: Pane, look: Look) -> Plan {
        let selected = self.queue.selected().ok_or(NO_ITEM);
        match verb {
            ScreenVerb::Accept => self.settle(Settlement::Accept, look),
            ScreenVerb::Retire => self.settle(Settlement::Retire, look),
            ScreenVerb::Keep => self.settle(Settlement::Keep, look),
            ScreenVerb::Reassign => self.reassign(look),
            ScreenVerb::Note => self.ask_for_note(look),
            ScreenVerb::Open => {
                let family =
                    look.family(&selected?.drift.family).ok_or("Its family has no rows.")?;
                Ok(Effect::raw_rows(family))
            }
            ScreenVerb::Undo if pane == Pane::Decisions => match self.decisions.selected() {
                Some(decision) if decision.undone => Err("That decision has been undone already."),
                decision => operations::undo(look.state, decision.map(|decision| decision.id)),
            },
            ScreenVerb::Mark | ScreenVerb::MarkDocument | ScreenVerb::MarkAll => {
                selected.map(|_| Effect::Adjust)
            }
            _ => operations::plan(verb, look.state),
        }
    }

    /// Marks a set of items, or unmarks it if it is wholly marked.
    fn adjust(&mut self, verb: ScreenVerb) -> Option<Effect> {
        let selected = self.queue.selected()?;
        let in_set = |item: &&Item| match verb {
            ScreenVerb::MarkAll => true,
            ScreenVerb::MarkDocument => item.document == selected.document,
            _ => item.id == selected.id,
        };
        let set: BTreeSet<ItemId> = self.queue.iter().filter(in_set).map(|item| item.id).collect();
        self.marks =
            if set.is_subset(&self.marks) { &self.marks - &set } else { &self.marks | &set };
        if verb == ScreenVerb::Mark {
            self.queue.step(Motion::Down);
        }
        None
    }

    fn reveal(&mut self, family: &FamilyId, look: Look) {
        self.queue.reveal(&look.state.model, look, |item| item.drift.family == *family);
    }

    fn unmark(&mut self) -> bool {
        !std::mem::take(&mut self.marks).is_empty()
    }
}
