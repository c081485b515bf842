//! Overview: ingest progress, alerts, and the five live panes in brief.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strata_widgets::text::{self, grouped};
use strata_widgets::{Gauge, Prose, Scroll};

use super::families::{self, FamilyList};
use super::locks::{holders, lease};
use super::review::{self, FindingList, ItemList};
use super::{Pane, PaneSlot, Screen, ScreenId, budget, is_roomy, slots};
use crate::console::canvas::PaneCanvas;
use crate::console::content::{PaneContent, RowList};
use crate::console::context::UiContext;
use crate::console::effect::{Destination, Effect, KeyPlan};
use crate::console::keys::ScreenVerb;
use crate::console::link::Fetch;
use crate::console::operations;
use crate::console::phrases::count;
use crate::model::activity::brief;
use crate::model::printout::Pointer;
use crate::model::review::Item;

/// The cells that a pane's border and margins take from its width, and its border from its height.
const FRAME: (u16, u16) = (4, 2);

/// The first stages, whose documents the bar and its figure do not count yet.
const UNREAD_STAGES: usize = 2;

pub struct OverviewScreen {
    holders: RowList<holders::LockList>,
    families: RowList<FamilyList>,
    queue: RowList<ItemList>,
    /// They have the queue's pane while nothing is parked.
    findings: RowList<FindingList>,
    ingest: Scroll,
    alerts: Scroll,
    lease: Scroll,
    budget: Scroll,
}

impl Default for OverviewScreen {
    fn default() -> Self {
        Self {
            holders: RowList::default(),
            families: RowList::brief(),
            queue: RowList::brief(),
            findings: RowList::brief(),
            ingest: Scroll::default(),
            alerts: Scroll::default(),
            lease: Scroll::default(),
            budget: Scroll::default(),
        }
    }
}

impl Screen for OverviewScreen {
    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        self.holders.update(&holders::lock_rows(ui.state), ui);
        self.families.update(&ui.state.model, ui);
        self.queue.update(&ui.state.model, ui);
        self.findings.update(&ui.state.model, ui);
        Vec::new()
    }

    fn layout(&self, area: Rect, ui: UiContext) -> Vec<PaneSlot> {
        let width = area.width.saturating_sub(FRAME.0);
        let ingest = ingest(ui, width).height(width) + FRAME.1;
        let alerts = match alerts(ui).height(width) {
            0 => 0,
            rows => rows.saturating_add(FRAME.1).min(area.height / 4),
        };
        let (locks, budget) = if is_roomy(area) { (8, 6) } else { (5, 4) };
        // Alerts never squeeze out the panes below, which need a row each inside their borders.
        let alerts = alerts.min(area.height.saturating_sub(ingest + locks + budget + 3).max(3));
        let [ingest, alerts, locks, rest] =
            Layout::vertical([Length(ingest), Length(alerts), Length(locks), Fill(1)]).areas(area);
        let halves = Layout::horizontal([Fill(if is_roomy(area) { 6 } else { 5 }), Fill(5)]);
        let ([holders, lease], [families, right]) = (halves.areas(locks), halves.areas(rest));
        let [budget, queue] = Layout::vertical([Length(budget), Fill(1)]).areas(right);
        let mut slots = slots(
            [
                &[Pane::Ingest],
                &[Pane::Alerts],
                &[Pane::Holders],
                &[Pane::Lease],
                &[Pane::Families],
                &[Pane::Prompts],
                &[Pane::Queue],
            ],
            [ingest, alerts, holders, lease, families, budget, queue],
        );
        slots.retain(|slot| slot.panes != [Pane::Alerts] || !ui.state.alerts.is_empty());
        slots
    }

    fn draw(&mut self, pane: Pane, canvas: &mut PaneCanvas) -> Line<'static> {
        let (ui, width) = (canvas.ui, canvas.padded().width);
        match pane {
            Pane::Ingest => {
                canvas.prose(&ingest(ui, width), &mut self.ingest);
                pace(ui).into()
            }
            Pane::Alerts => {
                canvas.prose(&alerts(ui), &mut self.alerts);
                ui.theme.warning(count(ui.state.alerts.len(), "alert")).into()
            }
            Pane::Holders => holders::draw(&mut self.holders, canvas),
            Pane::Lease => lease::draw(&mut self.lease, canvas),
            Pane::Families => families::draw_list(&mut self.families, canvas),
            Pane::Prompts => budget::draw_brief(&mut self.budget, canvas),
            _ => {
                match ui.state.model.review.is_empty() {
                    true => {
                        self.findings.draw(canvas, "Nothing is parked, and no finding is open.")
                    }
                    false => self.queue.draw(canvas, ""),
                }
                review::tally(ui)
            }
        }
    }

    fn content(&mut self, pane: Pane) -> &mut dyn PaneContent {
        match pane {
            Pane::Ingest => &mut self.ingest,
            Pane::Alerts => &mut self.alerts,
            Pane::Holders => &mut self.holders,
            Pane::Lease => &mut self.lease,
            Pane::Families => &mut self.families,
            Pane::Prompts => &mut self.budget,
            _ if self.queue.selected().is_none() => &mut self.findings,
            _ => &mut self.queue,
        }
    }

    fn plan(&self, verb: ScreenVerb, pane: Pane, ui: UiContext) -> KeyPlan {
        if verb != ScreenVerb::Open {
            return operations::plan(verb, ui.state);
        }
        let (screen, family) = match pane {
            Pane::Ingest => (ScreenId::Documents, None),
            Pane::Families => (ScreenId::Families, self.families.selected().map(|row| &row.id)),
            Pane::Prompts => (ScreenId::Budget, None),
            Pane::Queue => (ScreenId::Review, self.queue.selected().map(|item| &item.drift.family)),
            _ => (ScreenId::Locks, None),
        };
        Ok(Effect::Show(screen, family.cloned().map(Destination::Family)))
    }

    fn pointer(&self, pane: Pane) -> Option<Pointer> {
        match pane {
            Pane::Families => {
                self.families.selected().map(|row| Pointer::Family(row.id.clone(), None))
            }
            Pane::Queue => {
                let finding = self.findings.selected().map(|finding| finding.source.clone());
                self.queue.selected().map(Item::source).or(finding)
            }
            _ => None,
        }
    }
}

fn ingest(ui: UiContext<'_>, width: u16) -> Prose<'_> {
    let (theme, state) = (ui.theme, ui.state);
    let mut prose = Prose::default();
    if state.documents.is_empty() {
        prose.line(theme.strong("This knowledgebase has no documents yet.")).line(vec![
            theme.text("Press "),
            theme.key("a"),
            theme.text(" to add a file or folder, or run "),
            theme.key("strata ingest PATH"),
            theme.text(". To watch an example, run "),
            theme.key("strata demo"),
            theme.text("."),
        ]);
    } else if state.ingest.total == 0 {
        let so_far = format!(
            "Nothing is being ingested. {} so far; ",
            count(state.documents.len(), "document")
        );
        prose.line(vec![theme.text(so_far), theme.key("a"), theme.text(" adds more.")]);
    } else {
        let stages = stages(ui);
        let all = legend(&stages, ui, |_| true);
        let occupied = || legend(&stages, ui, |stage| stage.documents > 0);
        prose.line(progress(&stages, ui, width));
        prose.line(if all.width() <= width.into() { all } else { occupied() });
    }
    prose
}

struct StageCount {
    name: &'static str,
    documents: u64,
    /// Its cell in the bar, whose colour its name shares.
    fill: Span<'static>,
}

/// In the order that documents pass through them.
fn stages(ui: UiContext) -> Vec<StageCount> {
    let (theme, ingest) = (ui.theme, &ui.state.ingest);
    let stages = [
        ("queued", ingest.queued, theme.muted("╌")),
        ("reading", ingest.reading, theme.series(2)),
        ("loading", ingest.loading, theme.series(3)),
        ("profiling", ingest.profiling, theme.series(1)),
        ("modelling", ingest.modelling, theme.series(1)),
        ("done", ingest.done, theme.good("█")),
    ];
    let failed = (ingest.failed > 0).then(|| ("failed", ingest.failed, theme.bad("✗")));
    let stage = |(name, documents, fill)| StageCount { name, documents: documents as u64, fill };
    stages.into_iter().chain(failed).map(stage).collect()
}

fn progress(stages: &[StageCount], ui: UiContext, width: u16) -> Line<'static> {
    let (unread, read) = stages.split_at(UNREAD_STAGES);
    let total = ui.state.ingest.total as u64;
    let figure = total.saturating_sub(unread.iter().map(|stage| stage.documents).sum());
    let figure = format!(" {} of {} read", grouped(figure), grouped(total));
    let mut gauge = Gauge::new(ui.theme, total);
    for stage in read.iter().rev() {
        gauge = gauge.section(stage.documents, stage.fill.clone());
    }
    let mut bar = gauge.bar(width.saturating_sub(text::cells(figure.len())));
    bar.push_span(ui.theme.strong(figure));
    bar
}

fn legend(stages: &[StageCount], ui: UiContext, shown: fn(&&StageCount) -> bool) -> Line<'static> {
    let spans = stages.iter().filter(shown).flat_map(|stage| {
        let style = if stage.documents == 0 { ui.theme.muted } else { stage.fill.style.bold() };
        let text = format!("{} {}", stage.name, grouped(stage.documents));
        [ui.theme.muted(" · "), Span::styled(text, style)]
    });
    spans.skip(1).collect()
}

fn pace(ui: UiContext) -> Span<'static> {
    let (theme, ingest) = (ui.theme, &ui.state.ingest);
    let unfinished = ingest.total > ingest.done + ingest.failed;
    if ingest.paused_at.is_some() {
        return theme.warning("paused; P resumes");
    } else if unfinished && !ingest.attended {
        return theme.warning("no process is working on these");
    }
    let facts = [
        (ingest.pages > 0).then(|| count(ingest.pages, "page")),
        ingest.rate.map(|rate| format!("{rate:.1} documents/s")),
        ingest.time_left.map(|left| format!("about {} left", brief(left))),
        (!unfinished).then(|| "idle".to_owned()),
    ];
    theme.muted(facts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
}

fn alerts(ui: UiContext<'_>) -> Prose<'_> {
    let mut prose = Prose::default();
    for alert in &ui.state.alerts {
        let sign = ui.leveled(alert.level, "");
        let since = alert.since.map(|since| format!(" (since {})", ui.clock(since)));
        let line = vec![
            Span::styled(text::clean(&alert.message), sign.style),
            ui.theme.muted(since.unwrap_or_default() + " → "),
            ui.theme.text(alert.action),
        ];
        prose.bullet(sign, line);
    }
    prose
}
