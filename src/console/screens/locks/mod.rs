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
use self::timeline::Window;
use super::{Pane, Screen, Slot, is_roomy, slots};
use crate::console::effect::{Effect, Plan};
use crate::console::keys::ScreenVerb;
use crate::console::link::Fetch;
use crate::console::look::{Canvas, Look};
use crate::console::parts::{List, Part};
use crate::console::{on_call, operations};

#[derive(Default)]
pub struct Locks {
    holders: List<holders::Seats>,
    lease: Scroll,
    /// Its selection is also where the timeline looks.
    holds: List<HoldList>,
    rounds: List<RoundList>,
    window: Window,
}

impl Screen for Locks {
    fn sync(&mut self, look: Look) -> Vec<Fetch> {
        self.holders.update(&holders::seats(look.state), look);
        self.holds.update(&look.state.locks.history, look);
        self.rounds.update(&look.state.rounds.recent, look);
        Vec::new()
    }

    fn layout(&self, area: Rect, _look: Look) -> Vec<Slot> {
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

    fn draw(&mut self, pane: Pane, canvas: &mut Canvas) -> Line<'static> {
        match pane {
            Pane::Holders => holders::draw(&mut self.holders, canvas),
            Pane::Lease => lease::draw(&mut self.lease, canvas),
            Pane::Timeline => {
                let latest = canvas.look.state.locks.history.first().map(|hold| hold.id);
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

    fn part(&mut self, pane: Pane) -> &mut dyn Part {
        match pane {
            Pane::Holders => &mut self.holders,
            Pane::Lease => &mut self.lease,
            Pane::Timeline => &mut self.window,
            Pane::Holds => &mut self.holds,
            _ => &mut self.rounds,
        }
    }

    fn plan(&self, verb: ScreenVerb, _pane: Pane, look: Look) -> Plan {
        match verb {
            ScreenVerb::Shorter | ScreenVerb::Longer => {
                let window = self.window.rescaled(verb == ScreenVerb::Longer);
                window.map(|_| Effect::Adjust).ok_or("The timeline goes no further that way.")
            }
            ScreenVerb::Evict => {
                on_call::evict(look.state, self.holders.selected().and_then(|seat| seat.pid))
            }
            _ => operations::plan(verb, look.state),
        }
    }

    fn adjust(&mut self, verb: ScreenVerb, _pane: Pane) -> Option<Effect> {
        self.window = self.window.rescaled(verb == ScreenVerb::Longer)?;
        None
    }
}
