//! Overview: ingest progress, alerts, and the five live panes in brief.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strata_widgets::text::{self, grouped};
use strata_widgets::{Gauge, Prose, Scroll};

use super::budget::{self, BudgetScreen};
use super::documents::DocumentsScreen;
use super::families::{self, FamiliesScreen, FamilyList};
use super::locks::{LocksScreen, holders, lease};
use super::review::{self, FindingList, ItemList, ReviewScreen};
use crate::console::canvas::PaneCanvas;
use crate::console::content::{PaneContent, RowList};
use crate::console::context::UiContext;
use crate::console::effect::{Destination, Effect, KeyPlan};
use crate::console::keys::{KeySection, bind};
use crate::console::link::Fetch;
use crate::console::operations::ingest;
use crate::console::operations::on_call::{self, OnCallVerb};
use crate::console::phrases::count;
use crate::console::screen::{Pane, PaneSlot, Screen, ScreenInfo, is_roomy, slots};
use crate::model::activity::brief;
use crate::model::printout::Pointer;
use crate::model::review::Item;

/// The cells that a pane's border and margins take from its width, and its border from its height.
const FRAME: (u16, u16) = (4, 2);

/// The first stages, whose documents the bar and its figure do not count yet.
const UNREAD_STAGES: usize = 2;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum OverviewPane {
    #[default]
    Ingest,
    Alerts,
    Holders,
    Lease,
    Families,
    Prompts,
    Queue,
}

impl Pane for OverviewPane {
    fn title(self) -> &'static str {
        match self {
            Self::Ingest => "Ingest",
            Self::Alerts => "Alerts",
            Self::Holders => "Lock holders",
            Self::Lease => "Round lock",
            Self::Families => "Families",
            Self::Prompts => "Token budget",
            Self::Queue => "Review queue",
        }
    }
}

#[derive(Clone, Copy)]
pub enum OverviewVerb {
    Open,
    Add,
    OnCall(OnCallVerb),
}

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

impl OverviewScreen {
    /// Goes to the pane's own screen, and there to what is selected here.
    fn open(&self, pane: OverviewPane) -> Effect {
        let show = |screen: ScreenInfo| Effect::Show(screen.name);
        match pane {
            OverviewPane::Ingest => show(DocumentsScreen::INFO),
            OverviewPane::Alerts | OverviewPane::Holders | OverviewPane::Lease => {
                show(LocksScreen::INFO)
            }
            OverviewPane::Families => match self.families.selected() {
                Some(family) => Effect::Reveal(Destination::Family(family.id.clone())),
                None => show(FamiliesScreen::INFO),
            },
            OverviewPane::Prompts => show(BudgetScreen::INFO),
            OverviewPane::Queue => match self.queue.selected() {
                Some(item) => Effect::Reveal(Destination::Parked(item.drift.family.clone())),
                None => show(ReviewScreen::INFO),
            },
        }
    }
}

impl Screen for OverviewScreen {
    type Pane = OverviewPane;
    type Verb = OverviewVerb;

    const INFO: ScreenInfo = ScreenInfo {
        lists_alerts: true,
        ..ScreenInfo::new("Overview", "Overview: progress, alerts and the five live panes")
    };

    #[rustfmt::skip]
    fn keys() -> Vec<KeySection<OverviewVerb, OverviewPane>> {
        use OverviewVerb as V;
        vec![
            KeySection::new("Overview", [
                bind("Enter", V::Open, "open", "Open the pane's own screen"),
                ingest::add_key(V::Add),
            ]),
            on_call::keys(V::OnCall),
        ]
    }

    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        self.holders.update(&holders::lock_rows(ui.state), ui);
        self.families.update(&ui.state.model, ui);
        self.queue.update(&ui.state.model, ui);
        self.findings.update(&ui.state.model, ui);
        Vec::new()
    }

    fn layout(&self, area: Rect, ui: UiContext) -> Vec<PaneSlot<OverviewPane>> {
        let width = area.width.saturating_sub(FRAME.0);
        let ingest = ingest_summary(ui, width).height(width) + FRAME.1;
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
                &[OverviewPane::Ingest],
                &[OverviewPane::Alerts],
                &[OverviewPane::Holders],
                &[OverviewPane::Lease],
                &[OverviewPane::Families],
                &[OverviewPane::Prompts],
                &[OverviewPane::Queue],
            ],
            [ingest, alerts, holders, lease, families, budget, queue],
        );
        slots.retain(|slot| slot.panes != [OverviewPane::Alerts] || !ui.state.alerts.is_empty());
        slots
    }

    fn draw(&mut self, pane: OverviewPane, canvas: &mut PaneCanvas) -> Line<'static> {
        let (ui, width) = (canvas.ui, canvas.padded().width);
        match pane {
            OverviewPane::Ingest => {
                canvas.prose(&ingest_summary(ui, width), &mut self.ingest);
                pace(ui).into()
            }
            OverviewPane::Alerts => {
                canvas.prose(&alerts(ui), &mut self.alerts);
                ui.theme.warning(count(ui.state.alerts.len(), "alert")).into()
            }
            OverviewPane::Holders => holders::draw(&mut self.holders, canvas),
            OverviewPane::Lease => lease::draw(&mut self.lease, canvas),
            OverviewPane::Families => families::draw_list(&mut self.families, canvas),
            OverviewPane::Prompts => budget::draw_brief(&mut self.budget, canvas),
            OverviewPane::Queue => {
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

    fn content(&mut self, pane: OverviewPane) -> &mut dyn PaneContent {
        match pane {
            OverviewPane::Ingest => &mut self.ingest,
            OverviewPane::Alerts => &mut self.alerts,
            OverviewPane::Holders => &mut self.holders,
            OverviewPane::Lease => &mut self.lease,
            OverviewPane::Families => &mut self.families,
            OverviewPane::Prompts => &mut self.budget,
            OverviewPane::Queue if self.queue.selected().is_none() => &mut self.findings,
            OverviewPane::Queue => &mut self.queue,
        }
    }

    fn plan(&self, verb: OverviewVerb, pane: OverviewPane, ui: UiContext) -> KeyPlan {
        match verb {
            OverviewVerb::Open => Ok(self.open(pane)),
            OverviewVerb::Add => Ok(ingest::add()),
            OverviewVerb::OnCall(verb) => on_call::plan(verb, ui.state, None),
        }
    }

    fn pointer(&self, pane: OverviewPane) -> Option<Pointer> {
        match pane {
            OverviewPane::Families => {
                self.families.selected().map(|row| Pointer::Family(row.id.clone(), None))
            }
            OverviewPane::Queue => {
                let finding = self.findings.selected().map(|finding| finding.source.clone());
                self.queue.selected().map(Item::source).or(finding)
            }
            _ => None,
        }
    }
}

fn ingest_summary(ui: UiContext<'_>, width: u16) -> Prose<'_> {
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
        ("describing", ingest.describing, theme.series(1)),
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
    } else if ingest.queued + ingest.reading + ingest.loading > 0 && !ingest.attended {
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
