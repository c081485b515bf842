//! The Round lock pane: the lease, the round under it, and what is queued behind it.

use ratatui::text::{Line, Span};
use strata_widgets::{Prose, Scroll, text};

use super::history::outcome;
use crate::console::canvas::PaneCanvas;
use crate::console::context::UiContext;
use crate::console::phrases::count;
use crate::model::activity::{Phase, Round, brief};

/// The cells that the pane's labels take.
const LABELS: usize = 8;

pub fn draw(scroll: &mut Scroll, canvas: &mut PaneCanvas) -> Line<'static> {
    let ui = canvas.ui;
    let (theme, rounds) = (ui.theme, &ui.state.rounds);
    let mut prose = Prose::default();
    prose.field(theme.muted("Lease"), lease(ui));
    if let Some(round) = rounds.recent.iter().find(|round| round.outcome.is_none()) {
        prose.field(theme.muted("Phase"), phases(round, ui, canvas.padded().width));
    }
    if rounds.unreachable.is_none() {
        prose.field(theme.muted("Next"), next(ui)).field(theme.muted("Jobs"), jobs(ui));
    }
    if let Some((round, ended)) = rounds.recent.iter().find_map(|r| Some((r, r.ended_at?))) {
        let when = theme.muted(format!(" at {} by {}", ui.clock(ended), round.advisor));
        prose.field(theme.muted("Last"), vec![outcome(round, ui), when]);
        if let Some(error) = &round.error {
            prose.field(theme.muted(""), theme.text(error));
        }
    }
    if let Some(since) = ui.state.kb.behind_since {
        let behind = format!("input has waited {} for a round", ui.age(since));
        prose.field(theme.muted("Behind"), theme.text(behind));
    }
    canvas.prose(&prose, scroll);
    theme.muted(rounds.redis.as_ref().map_or("local".to_owned(), |at| format!("Redis {at}"))).into()
}

fn lease(ui: UiContext<'_>) -> Vec<Span<'_>> {
    let (theme, rounds) = (ui.theme, &ui.state.rounds);
    if let Some(why) = &rounds.unreachable {
        return vec![theme.bad("✗ unknown: "), theme.text(why)];
    }
    let Some(holder) = &rounds.lease.holder else { return vec![theme.good("○ free")] };
    let who = match holder.pid {
        Some(pid) => theme.accent(format!("● PID {pid}")),
        None => theme.warning("● not Strata's"),
    };
    let ttl = holder.ttl.map_or("never expires".to_owned(), |ttl| format!("TTL {}", brief(ttl)));
    let silent = holder.pid.is_some() && !holder.heartbeat;
    vec![
        who,
        theme.text(format!(" · {ttl}")),
        theme.bad(if silent { " · no heartbeat" } else { "" }),
    ]
}

/// Every phase with the current one picked out, or the current one alone if they do not fit.
fn phases(round: &Round, ui: UiContext, width: u16) -> Line<'static> {
    let theme = ui.theme;
    let steps = Phase::ALL.into_iter().flat_map(|phase| {
        let current = theme.focus(format!("[{}]", phase.word()));
        [theme.muted(" › "), if phase == round.phase { current } else { theme.muted(phase.word()) }]
    });
    let age = theme.text(format!(" {}", ui.age(round.started_at)));
    let all: Line = steps.skip(1).chain([age.clone()]).collect();
    if LABELS + text::line_width(&all) <= width.into() {
        return all;
    }
    vec![theme.focus(round.phase.word()), theme.text(" ·"), age].into()
}

fn jobs(ui: UiContext) -> Span<'static> {
    let rounds = &ui.state.rounds;
    let (workers, active, queued) =
        (count(rounds.workers, "worker"), rounds.jobs_active, rounds.jobs_waiting);
    ui.theme.text(format!("{workers}, {active} active, {queued} queued"))
}

fn next(ui: UiContext<'_>) -> Vec<Span<'_>> {
    let (theme, lease) = (ui.theme, &ui.state.rounds.lease);
    let rerun =
        if lease.rerun { theme.warning("▲ rerun flagged") } else { theme.text("no rerun flag") };
    let debounce = lease.debounce.map(|left| format!(" · debounce {}", brief(left)));
    vec![rerun, theme.accent(debounce.unwrap_or_default())]
}
