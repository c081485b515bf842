//! The Lock holders pane: each holder above its waiters, then the readers that were left behind,
//! and the holds that just ended.

use std::sync::Arc;
use std::time::Duration;

use ratatui::text::{Line, Span};
use strata_widgets::ListColumn;

use crate::console::canvas::PaneCanvas;
use crate::console::content::{ListSpec, RowList};
use crate::console::context::UiContext;
use crate::model::activity::{Mode, Process, ProcessState, brief, elapsed};
use crate::monitor::state::{Party, State};

/// Most holds last a few milliseconds, so without the latest the pane would nearly always be empty.
const ENDED_HOLDS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum LockStanding {
    Holds,
    Waits,
    Behind,
    Held,
}

pub struct LockRow {
    standing: LockStanding,
    pub pid: Option<u32>,
    /// Empty for a hold that has ended.
    process: Process,
    mode: Mode,
    age: Duration,
    /// None for a program other than Strata.
    stage: Option<String>,
    subject: String,
}

pub fn lock_rows(state: &State) -> Arc<Vec<LockRow>> {
    let row = |standing, party: &Party| LockRow {
        standing,
        pid: party.pid,
        process: party.process.clone(),
        mode: party.mode,
        age: elapsed(party.since, state.now),
        stage: (!party.foreign).then(|| party.stage.clone()),
        subject: if party.subject.is_empty() { &party.process.command } else { &party.subject }
            .clone(),
    };
    let holders = state.locks.holders.iter().map(|party| row(LockStanding::Holds, party));
    let waiters = state.locks.waiters.iter().map(|party| row(LockStanding::Waits, party));
    let catalog = (state.locks.catalog.iter()).map(|party| LockRow {
        stage: Some("catalog".to_owned()),
        ..row(LockStanding::Holds, party)
    });
    let behind = state.locks.left_behind.iter().map(|(party, version)| LockRow {
        stage: Some(format!("on v{version}")),
        ..row(LockStanding::Behind, party)
    });
    let ended =
        state.locks.history.iter().filter(|hold| hold.closed_at.is_some()).filter_map(|hold| {
            Some(LockRow {
                standing: LockStanding::Held,
                pid: Some(hold.pid),
                process: Process::default(),
                mode: hold.mode,
                age: hold.held(state.now)?,
                stage: Some(hold.stage.clone()),
                subject: hold.subject.clone(),
            })
        });
    let contended = !state.locks.waiters.is_empty();
    let ended = ended.take(if contended { 0 } else { ENDED_HOLDS });
    Arc::new(itertools::chain!(catalog, holders, waiters, behind, ended).collect())
}

pub struct LockList;

impl ListSpec for LockList {
    type Source = Vec<LockRow>;
    type Row = LockRow;
    type Key = (Option<u32>, Option<String>, String);

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text(""),
        ListColumn::number("PID"),
        ListColumn::text("Mode"),
        ListColumn::number("Time"),
        ListColumn::text("Stage").shrinks_to(7).optional(),
        ListColumn::text("Working on").shrinks_to(18).optional(),
        ListColumn::text("User").optional(),
        ListColumn::text("State").optional(),
    ];
    const LOG: bool = true;

    fn rows(rows: &Vec<LockRow>) -> &[LockRow] {
        rows
    }

    fn key(row: &LockRow) -> Self::Key {
        (row.pid, row.stage.clone(), row.subject.clone())
    }

    fn cells<'a>(row: &'a LockRow, _: &'a Vec<LockRow>, ui: UiContext<'a>) -> Vec<Span<'a>> {
        let theme = ui.theme;
        let (standing, style) = match (row.standing, &row.stage) {
            (LockStanding::Holds, None) => (theme.bad("● holds"), theme.bad),
            (LockStanding::Holds, _) => (theme.good("● holds"), theme.text),
            (LockStanding::Waits, _) => (theme.warning("└ waits"), theme.text),
            (LockStanding::Behind, _) => (theme.accent("◌ behind"), theme.text),
            (LockStanding::Held, _) => (theme.muted("  ended"), theme.muted),
        };
        let subject = match row.pid {
            None if row.subject.is_empty() => "the system does not say who",
            _ => &row.subject,
        };
        let Process { user, state, .. } = &row.process;
        let state = if *state == ProcessState::Unknown { "" } else { state.word() };
        vec![
            standing,
            Span::styled(row.pid.map_or("unknown".to_owned(), |pid| pid.to_string()), style),
            Span::styled(row.mode.word(), style),
            Span::styled(brief(row.age), style),
            Span::styled(row.stage.as_deref().unwrap_or("foreign"), style),
            Span::styled(subject, style),
            Span::styled(user, style),
            Span::styled(state, style),
        ]
    }
}

pub fn draw(list: &mut RowList<LockList>, canvas: &mut PaneCanvas) -> Line<'static> {
    list.draw(canvas, "Nothing has the warehouse open.");
    let (theme, locks) = (canvas.ui.theme, &canvas.ui.state.locks);
    let queue = match (locks.holders.len(), locks.waiters.len()) {
        (0, 0) => theme.good("○ free"),
        (_, 0) => theme.accent("● held"),
        (_, waiting) => theme.warning(format!("{waiting} waiting")),
    };
    // A narrow pane has no room for these columns.
    let mut others = locks.holders.iter().filter(|holder| holder.foreign || holder.is_stopped());
    let about = others.find(|holder| holder.process.state != ProcessState::Unknown).map(|holder| {
        theme.bad(format!("run by {}, {} · ", holder.process.user, holder.process.state.word()))
    });
    about.into_iter().chain([queue]).collect()
}
