//! The lists of recent holds and rounds.

use std::time::Duration;

use chrono::{DateTime, Utc};
use ratatui::text::Span;
use strata_widgets::ListColumn;

use crate::console::content::{ListSpec, SortKey};
use crate::console::context::UiContext;
use crate::model::activity::{Hold, Round, RoundOutcome, brief, elapsed};

/// A shorter wait is only the cost of opening the file.
pub const REAL_WAIT: Duration = Duration::from_millis(100);

pub struct HoldList;

impl ListSpec for HoldList {
    type Source = Vec<Hold>;
    type Row = Hold;
    type Key = i64;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Asked"),
        ListColumn::number("PID"),
        ListColumn::text("Mode"),
        ListColumn::text("Stage"),
        ListColumn::number("Waited"),
        ListColumn::number("Held"),
        ListColumn::text("Working on").shrinks_to(8).optional(),
    ];
    const LOG: bool = true;
    const SORT_KEY: Option<fn(&Hold, usize) -> SortKey<'_>> = Some(|hold, column| {
        // What has not ended ranks as the longest.
        let never = DateTime::<Utc>::MAX_UTC;
        match column {
            0 => SortKey::Order(hold.id.unsigned_abs()),
            1 => SortKey::Order(hold.pid.into()),
            2 => SortKey::Text(hold.mode.word()),
            3 => SortKey::Text(&hold.stage),
            4 => SortKey::size(hold.waited(never).as_millis() as u64),
            5 => SortKey::size(hold.held(never).unwrap_or_default().as_millis() as u64),
            _ => SortKey::Text(&hold.subject),
        }
    });

    fn rows(holds: &Vec<Hold>) -> &[Hold] {
        holds
    }

    fn key(hold: &Hold) -> i64 {
        hold.id
    }

    fn cells<'a>(hold: &'a Hold, _: &'a Vec<Hold>, ui: UiContext<'a>) -> Vec<Span<'a>> {
        let (theme, waited) = (ui.theme, hold.waited(ui.state.now));
        let held = match hold.held(ui.state.now) {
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
            theme.muted(ui.clock(hold.asked_at)),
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

pub fn outcome(round: &Round, ui: UiContext) -> Span<'static> {
    let theme = ui.theme;
    match (round.outcome, round.version) {
        (None, _) => theme.accent(format!("● {}", round.phase.word())),
        (Some(RoundOutcome::Minted), Some(version)) => theme.good(format!("✓ minted v{version}")),
        (Some(RoundOutcome::Failed), _) => theme.bad(format!("✗ failed in {}", round.phase.word())),
        (Some(quiet @ (RoundOutcome::Minted | RoundOutcome::Unchanged)), _) => {
            theme.text(format!("✓ {}", quiet.word()))
        }
        (Some(other), _) => theme.warning(format!("○ {}", other.word())),
    }
}

pub struct RoundList;

impl ListSpec for RoundList {
    type Source = Vec<Round>;
    type Row = Round;
    type Key = i64;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Started"),
        ListColumn::text("Outcome"),
        ListColumn::number("Took"),
        ListColumn::text("Note").shrinks_to(8).optional(),
        ListColumn::number("PID").optional(),
        ListColumn::text("Advisor").shrinks_to(8).optional(),
    ];
    const LOG: bool = true;

    fn rows(rounds: &Vec<Round>) -> &[Round] {
        rounds
    }

    fn key(round: &Round) -> i64 {
        round.id.0
    }

    fn cells<'a>(round: &'a Round, _: &'a Vec<Round>, ui: UiContext<'a>) -> Vec<Span<'a>> {
        let theme = ui.theme;
        let trailing = theme.accent(if round.trailing { "trailing" } else { "" });
        vec![
            theme.muted(ui.clock(round.started_at)),
            outcome(round, ui),
            theme.text(brief(elapsed(round.started_at, round.ended_at.unwrap_or(ui.state.now)))),
            round.error.as_ref().map_or(trailing, |error| theme.bad(error)),
            theme.text(round.pid.to_string()),
            theme.text(&round.advisor),
        ]
    }
}
