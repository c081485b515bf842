//! Looking back: the timeline, and the lists of holds and rounds.

use std::ops::Range;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use strata_widgets::{Column, Lane, Timeline};

use crate::console::look::{Canvas, Look};
use crate::console::parts::{Listing, Rank};
use crate::model::activity::{Hold, Mode, Outcome, Round, brief, elapsed};
use crate::monitor::state::{Spread, State};

/// The lengths of time that the timeline can show, with their names.
pub const WINDOWS: [(i64, &str); 6] =
    [(15, "15s"), (60, "1m"), (300, "5m"), (900, "15m"), (3600, "1h"), (21_600, "6h")];
/// A shorter wait is only the cost of opening the file.
const REAL_WAIT: Duration = Duration::from_millis(100);

/// The window ends now, unless that would leave the chosen hold out.
pub fn draw_timeline(
    window: (i64, &str),
    chosen: Option<&Hold>,
    canvas: &mut Canvas,
) -> Line<'static> {
    let look = canvas.look;
    let (theme, state, length) = (look.theme, look.state, TimeDelta::seconds(window.0));
    let earlier = chosen.map(|hold| hold.asked_at).filter(|at| *at < state.now - length);
    let end = earlier.map_or(state.now, |at| at + length / 2);
    let ends = match earlier {
        Some(_) => [look.clock(end - length), look.clock(end)],
        None => [format!("{} ago", window.1), "now".to_owned()],
    };
    let held = |mode| {
        let holds = state.locks.history.iter().filter(|hold| hold.mode == mode);
        holds.filter_map(|hold| Some(interval(hold.opened_at?, hold.closed_at, state))).collect()
    };
    let waits = state.locks.history.iter().filter(|hold| hold.waited(state.now) >= REAL_WAIT);
    let rounds = state.rounds.recent.iter().map(|r| interval(r.started_at, r.ended_at, state));
    Timeline::new(theme, interval(end - length, Some(end), state), ends)
        .lane(Lane { label: "write", fill: theme.good("■"), intervals: held(Mode::Write) })
        .lane(Lane { label: "read", fill: theme.accent("■"), intervals: held(Mode::Read) })
        .lane(Lane { label: "foreign", fill: theme.bad("■"), intervals: foreign(state) })
        .lane(Lane {
            label: "waiting",
            fill: theme.warning("■"),
            intervals: waits.map(|hold| wait(hold, state)).collect(),
        })
        .lane(Lane { label: "round", fill: theme.series2("■"), intervals: rounds.collect() })
        .pointer(chosen.map(|hold| hold.asked_at.timestamp_millis()))
        .render(canvas.padded(), canvas.buf);

    let spread = |name: &str, spread: Spread| {
        format!("{name} {} typical, {} worst", brief(spread.median), brief(spread.worst))
    };
    if state.locks.holds.count + state.locks.waits.count == 0 {
        return Line::default();
    }
    let spreads = [spread("hold", state.locks.holds), spread("wait", state.locks.waits)];
    theme.text(spreads.join(" · ")).into()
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

pub struct HoldList;

impl Listing for HoldList {
    type Source = Vec<Hold>;
    type Row = Hold;
    type Key = i64;

    const COLUMNS: &'static [Column] = &[
        Column::text("Asked"),
        Column::number("PID"),
        Column::text("Mode"),
        Column::text("Stage"),
        Column::number("Waited"),
        Column::number("Held"),
        Column::text("For").shrinks_to(8).optional(),
    ];
    const LOG: bool = true;
    const RANK: Option<fn(&Hold, usize) -> Rank<'_>> = Some(|hold, column| {
        // What has not ended ranks as the longest.
        let never = DateTime::<Utc>::MAX_UTC;
        match column {
            0 => Rank::Order(hold.id.unsigned_abs()),
            1 => Rank::Order(hold.pid.into()),
            2 => Rank::Text(hold.mode.word()),
            3 => Rank::Text(&hold.stage),
            4 => Rank::size(hold.waited(never).as_millis() as u64),
            5 => Rank::size(hold.held(never).unwrap_or_default().as_millis() as u64),
            _ => Rank::Text(&hold.subject),
        }
    });

    fn rows(holds: &Vec<Hold>) -> &[Hold] {
        holds
    }

    fn key(hold: &Hold) -> i64 {
        hold.id
    }

    fn cells<'a>(hold: &'a Hold, _: &'a Vec<Hold>, look: Look<'a>) -> Vec<Span<'a>> {
        let (theme, waited) = (look.theme, hold.waited(look.state.now));
        let held = match hold.held(look.state.now) {
            Some(held) => theme.text(brief(held)),
            None if hold.closed_at.is_some() => theme.bad("gave up"),
            None => theme.warning("not yet"),
        };
        let subject = match &hold.blocker {
            Some(blocker) => {
                let pid =
                    blocker.pid.map_or("an unknown holder".to_owned(), |pid| format!("PID {pid}"));
                theme.warning(format!("behind {pid} ({}): {}", blocker.command, hold.subject))
            }
            None => theme.muted(&hold.subject),
        };
        vec![
            theme.muted(look.clock(hold.asked_at)),
            theme.text(hold.pid.to_string()),
            theme.text(hold.mode.word()),
            theme.text(&hold.stage),
            Span::styled(
                brief(waited),
                if waited >= REAL_WAIT { theme.warning } else { theme.text },
            ),
            held,
            subject,
        ]
    }
}

pub fn outcome(round: &Round, look: Look) -> Span<'static> {
    let theme = look.theme;
    match (round.outcome, round.version) {
        (None, _) => theme.accent(format!("● {}", round.phase.word())),
        (Some(Outcome::Minted), Some(version)) => theme.good(format!("✓ minted v{version}")),
        (Some(Outcome::Failed), _) => theme.bad(format!("✗ failed in {}", round.phase.word())),
        (Some(quiet @ (Outcome::Minted | Outcome::Unchanged)), _) => {
            theme.text(format!("✓ {}", quiet.word()))
        }
        (Some(other), _) => theme.warning(format!("○ {}", other.word())),
    }
}

pub struct RoundList;

impl Listing for RoundList {
    type Source = Vec<Round>;
    type Row = Round;
    type Key = i64;

    const COLUMNS: &'static [Column] = &[
        Column::text("Started"),
        Column::text("Outcome"),
        Column::number("Took"),
        Column::text("Note").shrinks_to(8).optional(),
        Column::number("PID").optional(),
        Column::text("Advisor").shrinks_to(8).optional(),
    ];
    const LOG: bool = true;

    fn rows(rounds: &Vec<Round>) -> &[Round] {
        rounds
    }

    fn key(round: &Round) -> i64 {
        round.id
    }

    fn cells<'a>(round: &'a Round, _: &'a Vec<Round>, look: Look<'a>) -> Vec<Span<'a>> {
        let theme = look.theme;
        let trailing = theme.accent(if round.trailing { "trailing" } else { "" });
        vec![
            theme.muted(look.clock(round.started_at)),
            outcome(round, look),
            theme.text(brief(elapsed(round.started_at, round.ended_at.unwrap_or(look.state.now)))),
            round.error.as_ref().map_or(trailing, |error| theme.bad(error)),
            theme.text(round.pid.to_string()),
            theme.text(&round.advisor),
        ]
    }
}
