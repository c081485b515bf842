//! Locks: who holds the warehouse and who waits, the lease, and what happened before.

mod controls;
mod history;
pub mod holders;
pub mod lease;
mod timeline;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use strata_widgets::Scroll;

use self::controls::{LocksPane, LocksVerb};
use self::history::{HoldList, RoundList};
use self::timeline::TimeWindow;
use crate::console::canvas::PaneCanvas;
use crate::console::content::{PaneContent, RowList};
use crate::console::context::UiContext;
use crate::console::effect::{Effect, KeyPlan};
use crate::console::keys::KeySection;
use crate::console::link::Fetch;
use crate::console::operations::on_call;
use crate::console::screen::{PaneSlot, Screen, ScreenInfo, is_roomy, slots};

#[derive(Default)]
pub struct LocksScreen {
    holders: RowList<holders::LockList>,
    lease: Scroll,
    /// Its selection is also where the timeline looks.
    holds: RowList<HoldList>,
    rounds: RowList<RoundList>,
    window: TimeWindow,
}

impl Screen for LocksScreen {
    type Pane = LocksPane;
    type Verb = LocksVerb;

    const INFO: ScreenInfo =
        ScreenInfo::new("Locks", "Locks: who holds the warehouse, who waits, and rounds");

    fn keys() -> Vec<KeySection<LocksVerb, LocksPane>> {
        controls::keys()
    }

    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        self.holders.update(&holders::lock_rows(ui.state), ui);
        self.holds.update(&ui.state.locks.history, ui);
        self.rounds.update(&ui.state.rounds.recent, ui);
        Vec::new()
    }

    fn layout(&self, area: Rect, _ui: UiContext) -> Vec<PaneSlot<LocksPane>> {
        if is_roomy(area) {
            let [top, timeline, bottom] =
                Layout::vertical([Length(9), Length(8), Fill(1)]).areas(area);
            let [holders, lease] = Layout::horizontal([Fill(6), Fill(5)]).areas(top);
            let [holds, rounds] = Layout::vertical([Fill(4), Fill(3)]).areas(bottom);
            return slots(
                [
                    &[LocksPane::Holders],
                    &[LocksPane::Lease],
                    &[LocksPane::Timeline],
                    &[LocksPane::Holds],
                    &[LocksPane::Rounds],
                ],
                [holders, lease, timeline, holds, rounds],
            );
        }
        let areas = Layout::vertical([Fill(1), Length(6), Length(8)]).areas(area);
        slots(
            [
                &[LocksPane::Holders],
                &[LocksPane::Lease, LocksPane::Rounds],
                &[LocksPane::Timeline, LocksPane::Holds],
            ],
            areas,
        )
    }

    fn draw(&mut self, pane: LocksPane, canvas: &mut PaneCanvas) -> Line<'static> {
        match pane {
            LocksPane::Holders => holders::draw(&mut self.holders, canvas),
            LocksPane::Lease => lease::draw(&mut self.lease, canvas),
            LocksPane::Timeline => {
                let latest = canvas.ui.state.locks.history.first().map(|hold| hold.id);
                let chosen = self.holds.selected().filter(|hold| Some(hold.id) != latest);
                self.window.draw(chosen, canvas)
            }
            LocksPane::Holds => {
                self.holds.draw(canvas, "No Strata process has opened the warehouse lately.");
                Line::default()
            }
            LocksPane::Rounds => {
                self.rounds.draw(canvas, "No round has run yet.");
                Line::default()
            }
        }
    }

    fn content(&mut self, pane: LocksPane) -> &mut dyn PaneContent {
        match pane {
            LocksPane::Holders => &mut self.holders,
            LocksPane::Lease => &mut self.lease,
            LocksPane::Timeline => &mut self.window,
            LocksPane::Holds => &mut self.holds,
            LocksPane::Rounds => &mut self.rounds,
        }
    }

    fn plan(&self, verb: LocksVerb, _pane: LocksPane, ui: UiContext) -> KeyPlan {
        match verb {
            LocksVerb::Shorter | LocksVerb::Longer => {
                let window = self.window.rescaled(matches!(verb, LocksVerb::Longer));
                window.map(|_| Effect::Adjust).ok_or("The timeline goes no further that way.")
            }
            LocksVerb::OnCall(verb) => {
                on_call::plan(verb, ui.state, self.holders.selected().and_then(|row| row.pid))
            }
        }
    }

    fn adjust(
        &mut self,
        verb: LocksVerb,
        _focus: &mut LocksPane,
        _ui: UiContext,
    ) -> Option<Effect> {
        self.window = self.window.rescaled(matches!(verb, LocksVerb::Longer))?;
        None
    }
}
