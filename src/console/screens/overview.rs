//! Overview: ingest progress, alerts, and the five live panes in brief.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strata_widgets::text::{self, grouped};
use strata_widgets::{Gauge, Prose, Scroll};

use super::families::{self, FamilyList};
use super::locks::{holders, lease};
use super::review::{self, FindingList, ItemList};
use super::{Pane, Screen, ScreenId, Slot, budget, is_roomy, slots};
use crate::console::effect::{Effect, Plan, Subject};
use crate::console::keys::ScreenVerb;
use crate::console::link::Fetch;
use crate::console::look::{Canvas, Look, count};
use crate::console::operations;
use crate::console::parts::{List, Part};
use crate::model::activity::brief;
use crate::model::printout::Pointer;
use crate::model::review::Item;

/// The cells that a pane's border and margins take from its width, and its border from its height.
const FRAME: (u16, u16) = (4, 2);

/// The first stages, whose documents the bar and its figure do not count yet.
const UNREAD_STAGES: usize = 2;

pub struct Overview {
    holders: List<holders::Seats>,
    families: List<FamilyList>,
    queue: List<ItemList>,
    /// They have the queue's pane while nothing is parked.
    findings: List<FindingList>,
    ingest: Scroll,
    alerts: Scroll,
    lease: Scroll,
    budget: Scroll,
}

impl Default for Overview {
    fn default() -> Self {
        Self {
            holders: List::default(),
            families: List::brief(),
            queue: List::brief(),
            findings: List::brief(),
            ingest: Scroll::default(),
            alerts: Scroll::default(),
            lease: Scroll::default(),
            budget: Scroll::default(),
        }
    }
}

impl Screen for Overview {
    fn sync(&mut self, look: Look) -> Vec<Fetch> {
        self.holders.update(&holders::seats(look.state), look);
        self.families.update(&look.state.model, look);
        self.queue.update(&look.state.model, look);
        self.findings.update(&look.state.model, look);
        Vec::new()
    }

    fn layout(&self, area: Rect, look: Look) -> Vec<Slot> {
        let width = area.width.saturating_sub(FRAME.0);
        let ingest = ingest(look, width).height(width) + FRAME.1;
        let alerts = match alerts(look).height(width) {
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
        slots.retain(|slot| slot.panes != [Pane::Alerts] || !look.state.alerts.is_empty());
        slots
    }

    fn draw(&mut self, pane: Pane, canvas: &mut Canvas) -> Line<'static> {
        let (look, width) = (canvas.look, canvas.padded().width);
        match pane {
            Pane::Ingest => {
                canvas.prose(&ingest(look, width), &mut self.ingest);
                pace(look).into()
            }
            Pane::Alerts => {
                canvas.prose(&alerts(look), &mut self.alerts);
                look.theme.warning(count(look.state.alerts.len(), "alert")).into()
            }
            Pane::Holders => holders::draw(&mut self.holders, canvas),
            Pane::Lease => lease::draw(&mut self.lease, canvas),
            Pane::Families => families::draw_list(&mut self.families, canvas),
            Pane::Prompts => budget::draw_brief(&mut self.budget, canvas),
            _ => {
                match look.state.model.review.is_empty() {
                    true => {
                        self.findings.draw(canvas, "Nothing is parked, and no finding is open.")
                    }
                    false => self.queue.draw(canvas, ""),
                }
                review::tally(look)
            }
        }
    }

    fn part(&mut self, pane: Pane) -> &mut dyn Part {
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

    fn plan(&self, verb: ScreenVerb, pane: Pane, look: Look) -> Plan {
        if verb != ScreenVerb::Open {
            return operations::plan(verb, look.state);
        }
        let (screen, family) = match pane {
            Pane::Ingest => (ScreenId::Documents, None),
            Pane::Families => (ScreenId::Families, self.families.selected().map(|row| &row.id)),
            Pane::Prompts => (ScreenId::Budget, None),
            Pane::Queue => (ScreenId::Review, self.queue.selected().map(|item| &item.drift.family)),
            _ => (ScreenId::Locks, None),
        };
        Ok(Effect::Show(screen, family.cloned().map(Subject::Family)))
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

fn ingest(look: Look<'_>, width: u16) -> Prose<'_> {
    let (theme, state) = (look.theme, look.state);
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
        let stages = stages(look);
        let all = legend(&stages, look, |_| true);
        let occupied = || legend(&stages, look, |stage| stage.documents > 0);
        prose.line(progress(&stages, look, width));
        prose.line(if all.width() <= width.into() { all } else { occupied() });
    }
    prose
}

struct Stage {
    name: &'static str,
    documents: u64,
    /// Its cell in the bar, whose colour its name shares.
    fill: Span<'static>,
}

/// In the order that documents pass through them.
fn stages(look: Look) -> Vec<Stage> {
    let (theme, ingest) = (look.theme, &look.state.ingest);
    let stages = [
        ("queued", ingest.queued, theme.muted("╌")),
        ("reading", ingest.reading, theme.series(2)),
        ("loading", ingest.loading, theme.series(3)),
        ("profiling", ingest.describing, theme.series(1)),
        ("modelling", ingest.modelling, theme.series(1)),
        ("done", ingest.done, theme.good("█")),
    ];
    let failed = (ingest.failed > 0).then(|| ("failed", ingest.failed, theme.bad("✗")));
    let stage = |(name, documents, fill)| Stage { name, documents: documents as u64, fill };
    stages.into_iter().chain(failed).map(stage).collect()
}

fn progress(stages: &[Stage], look: Look, width: u16) -> Line<'static> {
    let (unread, read) = stages.split_at(UNREAD_STAGES);
    let total = look.state.ingest.total as u64;
    let figure = total.saturating_sub(unread.iter().map(|stage| stage.documents).sum());
    let figure = format!(" {} of {} read", grouped(figure), grouped(total));
    let mut gauge = Gauge::new(look.theme, total);
    for stage in read.iter().rev() {
        gauge = gauge.section(stage.documents, stage.fill.clone());
    }
    let mut bar = gauge.bar(width.saturating_sub(text::cells(figure.len())));
    bar.push_span(look.theme.strong(figure));
    bar
}

fn legend(stages: &[Stage], look: Look, shown: fn(&&Stage) -> bool) -> Line<'static> {
    let spans = stages.iter().filter(shown).flat_map(|stage| {
        let style = if stage.documents == 0 { look.theme.muted } else { stage.fill.style.bold() };
        let text = format!("{} {}", stage.name, grouped(stage.documents));
        [look.theme.muted(" · "), Span::styled(text, style)]
    });
    spans.skip(1).collect()
}

fn pace(look: Look) -> Span<'static> {
    let (theme, ingest) = (look.theme, &look.state.ingest);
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

fn alerts(look: Look<'_>) -> Prose<'_> {
    let mut prose = Prose::default();
    for alert in &look.state.alerts {
        let sign = look.leveled(alert.level, "");
        let since = alert.since.map(|since| format!(" (since {})", look.clock(since)));
        let line = vec![
            Span::styled(text::clean(&alert.message), sign.style),
            look.theme.muted(since.unwrap_or_default() + " → "),
            look.theme.text(alert.action),
        ];
        prose.bullet(sign, line);
    }
    prose
}
