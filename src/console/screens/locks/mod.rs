//! Locks: who holds the warehouse and who waits, the lease, and what happened before.

mod history;
pub mod holders;
pub mod lease;
mod timeline;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use strata_widgets::Scroll;

use self::history::{HoldList, RoundList};
use self::timeline::TimeWindow;
use super::{Pane, PaneSlot, Screen, is_roomy, slots};
use crate::console::canvas::PaneCanvas;
use crate::console::content::{PaneContent, RowList};
use crate::console::context::UiContext;
use crate::console::effect::{Effect, KeyPlan};
use crate::console::keys::ScreenVerb;
use crate::console::link::Fetch;
use crate::console::operations::{self, on_call};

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
    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        self.holders.update(&holders::lock_rows(ui.state), ui);
        self.holds.update(&ui.state.locks.history, ui);
        self.rounds.update(&ui.state.rounds.recent, ui);
        Vec::new()
    }

    fn layout(&self, area: Rect, _ui: UiContext) -> Vec<PaneSlot> {
        if is_roomy(area) {
            let [top, timeline, bottom] =
                Layout::vertical([Length(9), Length(8), Fill(1)]).areas(area);
            let [holders, lease] = Layout::horizontal([Fill(6), Fill(5)]).areas(top);
            let [holds, rounds] = Layout::vertical([Fill(4), Fill(3)]).areas(bottom);
            return slots(
                [
                    &[Pane::Holders],
                    &[Pane::Lease],
                    &[Pane::Timeline],
                    &[Pane::Holds],
                    &[Pane::Rounds],
                ],
                [holders, lease, timeline, holds, rounds],
            );
        }
        let areas = Layout::vertical([Fill(1), Length(6), Length(8)]).areas(area);
        slots(
            [&[Pane::Holders], &[Pane::Lease, Pane::Rounds], &[Pane::Timeline, Pane::Holds]],
            areas,
        )
    }

    fn draw(&mut self, pane: Pane, canvas: &mut PaneCanvas) -> Line<'static> {
        match pane {
            Pane::Holders => holders::draw(&mut self.holders, canvas),
            Pane::Lease => lease::draw(&mut self.lease, canvas),
            Pane::Timeline => {
                let latest = canvas.ui.state.locks.history.first().map(|hold| hold.id);
                let chosen = self.holds.selected().filter(|hold| Some(hold.id) != latest);
                self.window.draw(chosen, canvas)
            }
            Pane::Holds => {
                self.holds.draw(canvas, "No Strata process has opened the warehouse lately.");
                Line::default()
            }
            _ => {
                self.rounds.draw(canvas, "No round has run yet.");
                Line::default()
            }
        }
    }

    fn content(&mut self, pane: Pane) -> &mut dyn PaneContent {
        match pane {
            Pane::Holders => &mut self.holders,
            Pane::Lease => &mut self.lease,
            Pane::Timeline => &mut self.window,
            Pane::Holds => &mut self.holds,
            _ => &mut self.rounds,
        }
    }

    fn plan(&self, verb: ScreenVerb, _pane: Pane, ui: UiContext) -> KeyPlan {
        match verb {
            ScreenVerb::Shorter | ScreenVerb::Longer => {
                let window = self.window.rescaled(verb == ScreenVerb::Longer);
                window.map(|_| Effect::Adjust).ok_or("The timeline goes no further that way.")
            }
            ScreenVerb::Evict => {
                on_call::evict(ui.state, self.holders.selected().and_then(|row| row.pid))
            }
            _ => operations::plan(verb, ui.state),
        }
    }

    fn adjust(&mut self, verb: ScreenVerb, _pane: Pane) -> Option<Effect> {
        self.window = self.window.rescaled(verb == ScreenVerb::Longer)?;
        None
    }
}
