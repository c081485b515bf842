//! Locks: who holds the warehouse and who waits, the lease, and what happened before.

mod history;
pub mod holders;
pub mod lease;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use strata_widgets::Scroll;

use self::history::{HoldList, RoundList, WINDOWS};
use super::{Pane, Screen, Slot, is_roomy, slots};
use crate::console::effect::{Effect, Plan};
use crate::console::keys::ScreenVerb;
use crate::console::link::Fetch;
use crate::console::look::{Canvas, Look};
use crate::console::operations;
use crate::console::parts::{List, Part};

pub struct Locks {
    holders: List<holders::Seats>,
    lease: Scroll,
    /// Its selection is also where the timeline looks.
    holds: List<HoldList>,
    rounds: List<RoundList>,
    /// An index into `WINDOWS`.
    window: usize,
}

impl Default for Locks {
    fn default() -> Self {
        let (holders, holds, rounds) = Default::default();
        Self { holders, lease: Scroll::default(), holds, rounds, window: 1 }
    }
}

impl Screen for Locks {
    fn sync(&mut self, look: Look) -> Vec<Fetch> {
        self.holders.update(&holders::seats(look.state), look);
        self.holds.update(&look.state.locks.history, look);
        self.rounds.update(&look.state.rounds.recent, look);
        Vec::new()
    }

    fn layout(&self, area: Rect, _look: Look) -> Vec<Slot> {
        let columns = Layout::horizontal([Fill(3), Fill(2)]);
        if is_roomy(area) {
            let [top, timeline, bottom] =
                Layout::vertical([Length(10), Length(8), Fill(1)]).areas(area);
            let ([holders, lease], [holds, rounds]) = (columns.areas(top), columns.areas(bottom));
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
        let [holders, lease, past] = Layout::vertical([Fill(1), Length(6), Length(8)]).areas(area);
        slots(
            [&[Pane::Holders], &[Pane::Lease], &[Pane::Timeline, Pane::Holds, Pane::Rounds]],
            [holders, lease, past],
        )
    }

    fn draw(&mut self, pane: Pane, canvas: &mut Canvas) -> Line<'static> {
        match pane {
            Pane::Holders => holders::draw(&mut self.holders, canvas),
            Pane::Lease => lease::draw(&mut self.lease, canvas),
            Pane::Timeline => {
                let latest = canvas.look.state.locks.history.first().map(|hold| hold.id);
                let chosen = self.holds.selected().filter(|hold| Some(hold.id) != latest);
                history::draw_timeline(WINDOWS[self.window], chosen, canvas)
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
            Pane::Timeline | Pane::Holds => &mut self.holds,
            _ => &mut self.rounds,
        }
    }

    fn plan(&self, verb: ScreenVerb, _pane: Pane, look: Look) -> Plan {
        match verb {
            ScreenVerb::Shorter if self.window == 0 => Err("The timeline is at its closest."),
            ScreenVerb::Longer if self.window + 1 == WINDOWS.len() => {
                Err("The timeline is at its widest.")
            }
            ScreenVerb::Shorter | ScreenVerb::Longer => Ok(Effect::Adjust),
            _ => operations::plan(verb, look.state),
        }
    }

    fn adjust(&mut self, verb: ScreenVerb) -> Option<Effect> {
        self.window = if verb == ScreenVerb::Shorter { self.window - 1 } else { self.window + 1 };
        None
    }
}
