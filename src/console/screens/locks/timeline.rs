//! The timeline of holds, waits and rounds.

use std::ops::Range;

use chrono::{DateTime, TimeDelta, Utc};
use ratatui::text::Line;
use ratatui::widgets::Widget;
use strata_widgets::{Motion, Timeline, TimelineLane};

use super::history::REAL_WAIT;
use crate::console::canvas::PaneCanvas;
use crate::console::content::PaneContent;
use crate::console::context::UiContext;
use crate::model::activity::{Hold, Mode, brief, elapsed};
use crate::monitor::state::{Party, Percentiles, State};

/// The lengths of time that it can show, in seconds and by name.
const LENGTHS: [(i64, &str); 6] =
    [(15, "15s"), (60, "1m"), (300, "5m"), (900, "15m"), (3600, "1h"), (21_600, "6h")];
/// How many key presses move it by its own length.
const STEPS: i32 = 4;

/// The stretch of time on show.
pub struct TimeWindow {
    /// An index into `LENGTHS`.
    scale: usize,
    /// How far the user has moved it into the past.
    back: TimeDelta,
}

impl Default for TimeWindow {
    fn default() -> Self {
        Self { scale: 1, back: TimeDelta::zero() }
    }
}

impl TimeWindow {
    /// The next shorter or longer window, if there is one.
    pub fn rescaled(&self, longer: bool) -> Option<Self> {
        let scale = self.scale.checked_add_signed(if longer { 1 } else { -1 })?;
        (scale < LENGTHS.len()).then_some(Self { scale, back: self.back })
    }

    fn length(&self) -> TimeDelta {
        TimeDelta::seconds(LENGTHS[self.scale].0)
    }

    /// It ends now, unless the user has moved it or has chosen a hold that would be left out.
    pub fn draw(&self, chosen: Option<&Hold>, canvas: &mut PaneCanvas) -> Line<'static> {
        let (ui, now, length) = (canvas.ui, canvas.ui.state.now, self.length());
        let earlier = chosen.map(|hold| hold.asked_at).filter(|at| *at < now - length);
        let end = earlier.map_or(now, |at| at + length / 2) - self.back;
        let ends = if end == now {
            [format!("{} ago", LENGTHS[self.scale].1), "now".to_owned()]
        } else {
            [ui.clock(end - length), ui.clock(end)]
        };
        let window = interval(end - length, Some(end), ui.state);
        let pointer = chosen.map(|hold| hold.asked_at.timestamp_millis());
        let pointer = pointer.filter(|moment| window.contains(moment));
        let timeline = Timeline::new(ui.theme, window, ends).pointer(pointer);
        lanes(ui).into_iter().fold(timeline, Timeline::lane).render(canvas.padded(), canvas.buf);
        spreads(ui)
    }
}

impl PaneContent for TimeWindow {
    fn step(&mut self, motion: Motion) {
        let back = match motion {
            Motion::Left | Motion::Down => self.back + self.length() / STEPS,
            Motion::Right | Motion::Up => self.back - self.length() / STEPS,
            Motion::PageDown => self.back + self.length(),
            Motion::PageUp => self.back - self.length(),
            Motion::Top | Motion::Bottom => TimeDelta::zero(),
        };
        self.back = back.max(TimeDelta::zero());
    }
}

fn lanes(ui: UiContext) -> [TimelineLane<'static>; 5] {
    let (theme, state) = (ui.theme, ui.state);
    let held = |mode| {
        let holds = state.locks.history.iter().filter(|hold| hold.mode == mode);
        holds.filter_map(|hold| Some(interval(hold.opened_at?, hold.closed_at, state))).collect()
    };
    let waits = state.locks.history.iter().filter(|hold| hold.waited(state.now) >= REAL_WAIT);
    let rounds = state.rounds.recent.iter().map(|r| interval(r.started_at, r.ended_at, state));
    [
        ("write", theme.good("■"), held(Mode::Write)),
        ("read", theme.accent("■"), held(Mode::Read)),
        ("foreign", theme.bad("■"), foreign(state)),
        ("waiting", theme.warning("■"), waits.map(|hold| wait(hold, state)).collect()),
        ("round", theme.series2("■"), rounds.collect()),
    ]
    .map(|(label, fill, intervals)| TimelineLane { label, fill, intervals })
}

fn spreads(ui: UiContext) -> Line<'static> {
    let locks = &ui.state.locks;
    if locks.holds.count + locks.waits.count == 0 {
        return Line::default();
    }
    // In a storm, the worst hold and wait are those that have not ended.
    let spread = |name: &str, ended: Percentiles, open: &[Party]| {
        let ages = open.iter().map(|party| elapsed(party.since, ui.state.now));
        let worst = ages.fold(ended.worst, Ord::max);
        format!("{name} {} typical, {} worst", brief(ended.median), brief(worst))
    };
    let holds = spread("hold", locks.holds, &locks.holders);
    ui.theme.text(format!("{holds} · {}", spread("wait", locks.waits, &locks.waiters))).into()
}

fn interval(start: DateTime<Utc>, end: Option<DateTime<Utc>>, state: &State) -> Range<i64> {
    start.timestamp_millis()..end.unwrap_or(state.now).timestamp_millis()
}

fn wait(hold: &Hold, state: &State) -> Range<i64> {
    interval(hold.asked_at, hold.opened_at.or(hold.closed_at), state)
}

/// Other programs leave no record, so their past holds are known only by the waits they caused.
fn foreign(state: &State) -> Vec<Range<i64>> {
    let blocked = state.locks.history.iter().filter(|hold| hold.blocker.is_some());
    let current = state.locks.holders.iter().filter(|party| party.foreign);
    let current = current.map(|party| interval(party.since, None, state));
    blocked.map(|hold| wait(hold, state)).chain(current).collect()
}
