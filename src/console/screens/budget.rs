//! Budget: how large each prompt of a round was, and what the design and the match cache saved.

use std::convert::Infallible;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strata_widgets::text::grouped;
use strata_widgets::{Gauge, ListColumn, Prose, Scroll, Theme};

use crate::console::canvas::PaneCanvas;
use crate::console::content::{ListSpec, PaneContent, RowList};
use crate::console::context::UiContext;
use crate::console::effect::KeyPlan;
use crate::console::keys::KeySection;
use crate::console::link::Fetch;
use crate::console::phrases::count;
use crate::console::screen::{Pane, PaneSlot, Screen, ScreenInfo, is_roomy, slots};
use crate::model::activity::Round;
use crate::model::budget::{BudgetReport, PromptSize, Subject};

const NO_PROPOSAL: &str =
    "No recent round had a new family to model, so there is no prompt to measure.";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum BudgetPane {
    #[default]
    Prompts,
    Savings,
    Cache,
    Costs,
}

impl Pane for BudgetPane {
    fn title(self) -> &'static str {
        match self {
            Self::Prompts => "Token budget",
            Self::Savings => "By family, not by table",
            Self::Cache => "Match cache",
            Self::Costs => "History",
        }
    }
}

#[derive(Default)]
pub struct BudgetScreen {
    /// The rounds that built a prompt. The selected one fills the gauges.
    history: RowList<CostList>,
    prompts: Scroll,
    savings: Scroll,
    cache: Scroll,
}

impl Screen for BudgetScreen {
    type Pane = BudgetPane;
    type Verb = Infallible;

    const INFO: ScreenInfo =
        ScreenInfo::new("Budget", "Budget: the size of each prompt of a round");

    fn keys() -> Vec<KeySection<Infallible, BudgetPane>> {
        Vec::new()
    }

    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        self.history.update(&ui.state.rounds.recent, ui);
        Vec::new()
    }

    fn layout(&self, area: Rect, _ui: UiContext) -> Vec<PaneSlot<BudgetPane>> {
        if !is_roomy(area) {
            return slots(
                [
                    &[BudgetPane::Prompts],
                    &[BudgetPane::Savings, BudgetPane::Cache, BudgetPane::Costs],
                ],
                Layout::vertical([Fill(1), Length(9)]).areas(area),
            );
        }
        let report = self.history.selected().and_then(|round| round.budget.as_ref());
        let batches = report.map_or(1, |report| report.prompts.len().min(u8::MAX.into())) as u16;
        let gauges = (4 + 4 * batches).min(area.height - 15);
        let [prompts, middle, costs] =
            Layout::vertical([Length(gauges), Length(9), Fill(1)]).areas(area);
        let [savings, cache] = Layout::horizontal([Fill(5), Fill(3)]).areas(middle);
        slots(
            [
                &[BudgetPane::Prompts],
                &[BudgetPane::Savings],
                &[BudgetPane::Cache],
                &[BudgetPane::Costs],
            ],
            [prompts, savings, cache, costs],
        )
    }

    fn draw(&mut self, pane: BudgetPane, canvas: &mut PaneCanvas) -> Line<'static> {
        let (ui, width) = (canvas.ui, canvas.padded().width);
        let chosen =
            self.history.selected().and_then(|round| Some((round, round.budget.as_ref()?)));
        match (pane, chosen) {
            (BudgetPane::Prompts, Some((round, report))) => {
                canvas.prose(&prompts(report, ui.theme, width), &mut self.prompts);
                let when = ui.theme.muted(format!("round of {} · ", ui.clock(round.started_at)));
                return vec![when, destination(round, report, ui.theme)].into();
            }
            (BudgetPane::Prompts, None) => canvas.prose(&unused(ui, width), &mut self.prompts),
            (BudgetPane::Savings, Some((_, report))) => {
                canvas.prose(&savings(report, ui.theme, width), &mut self.savings);
            }
            (BudgetPane::Savings, None) => {
                canvas.explain("A prompt lists each new family once, however many tables it has.")
            }
            (BudgetPane::Cache, _) => canvas.prose(&cache(ui, width), &mut self.cache),
            (BudgetPane::Costs, _) => self.history.draw(canvas, NO_PROPOSAL),
        }
        Line::default()
    }

    fn content(&mut self, pane: BudgetPane) -> &mut dyn PaneContent {
        match pane {
            BudgetPane::Prompts => &mut self.prompts,
            BudgetPane::Savings => &mut self.savings,
            BudgetPane::Cache => &mut self.cache,
            BudgetPane::Costs => &mut self.history,
        }
    }

    fn plan(&self, verb: Infallible, _pane: BudgetPane, _ui: UiContext) -> KeyPlan {
        match verb {}
    }
}

/// The largest prompt of the latest proposal, for Overview.
pub fn draw_brief(scroll: &mut Scroll, canvas: &mut PaneCanvas) -> Line<'static> {
    let (ui, width) = (canvas.ui, canvas.padded().width);
    let latest = ui.state.rounds.recent.iter().find_map(|round| {
        let report = round.budget.as_ref()?;
        Some((round, report, report.prompts.iter().max_by_key(|prompt| tokens(prompt))?))
    });
    let Some((round, report, prompt)) = latest else {
        canvas.explain("No prompt has been needed lately.");
        return Line::default();
    };
    let (theme, gauge) = (ui.theme, gauge(prompt, report, ui.theme));
    let mut prose = Prose::default();
    let mut figures = Line::from(usage(tokens(prompt), report, theme));
    if figures.width() > width.into() {
        figures.spans.pop();
    }
    prose.line(figures).line(gauge.bar(width));
    if canvas.area.height > 2 {
        let by_table = grouped(report.per_table_tokens);
        let alternative = match report.prompts.len() {
            1 => format!("Listing every table would take {by_table}."),
            prompts => format!("Largest of {prompts} prompts. By table: {by_table}."),
        };
        prose.line(gauge.ruler(width)).line(theme.muted(alternative));
    }
    canvas.prose(&prose, scroll);
    destination(round, report, theme).into()
}

/// By the server's count where that is higher than the estimate.
fn tokens(prompt: &PromptSize) -> u64 {
    prompt.estimated().max(prompt.reported.unwrap_or(0))
}

fn sections(prompt: &PromptSize) -> [u64; 4] {
    [prompt.instructions, prompt.ontology, prompt.families, prompt.matches]
}

fn percent(part: u64, whole: u64) -> String {
    match part * 100 / whole.max(1) {
        0 if part > 0 => "<1%".to_owned(),
        share => format!("{}%", grouped(share)),
    }
}

fn destination(round: &Round, report: &BudgetReport, theme: &Theme) -> Span<'static> {
    if report.sent {
        theme.accent(format!("sent to {}", round.advisor))
    } else {
        theme.muted(format!("{}: nothing sent", round.advisor))
    }
}

/// The last span only puts the verdict in words.
fn usage(tokens: u64, report: &BudgetReport, theme: &Theme) -> Vec<Span<'static>> {
    let (sign, words, style) = match tokens {
        _ if tokens > report.ceiling => ("✗ ", ", over ceiling", theme.bad),
        _ if tokens > report.budget => ("▲ ", ", over budget", theme.bad),
        _ => ("", "", theme.good),
    };
    vec![
        theme.strong(grouped(tokens)),
        theme.text(format!(" of {} tokens  ", grouped(report.budget))),
        Span::styled(format!("{sign}{}", percent(tokens, report.budget)), style),
        Span::styled(words, style),
    ]
}

fn limits(theme: &Theme, scale: u64, budget: u64, ceiling: u64) -> Gauge<'_> {
    Gauge::new(theme, scale).limit(budget, "budget").limit(ceiling, "ceiling")
}

/// The prompts of one report share a scale, so that their bars compare.
fn gauge<'a>(prompt: &PromptSize, report: &BudgetReport, theme: &'a Theme) -> Gauge<'a> {
    let gauge = limits(theme, report.largest(), report.budget, report.ceiling);
    let stacked = sections(prompt).into_iter().enumerate();
    let gauge =
        stacked.fold(gauge, |gauge, (index, tokens)| gauge.section(tokens, theme.series(index)));
    gauge.section(tokens(prompt) - prompt.estimated(), theme.muted("+"))
}

fn prompts<'a>(report: &BudgetReport, theme: &'a Theme, width: u16) -> Prose<'a> {
    let mut prose = Prose::default();
    prose.line(theme.muted(if report.sent {
        "Each bar is one prompt, against the budget and the model's ceiling."
    } else {
        "Nothing was sent: rules decided. An LLM would have been sent this."
    }));
    let batches = report.batches().count();
    for (index, prompt) in report.prompts.iter().enumerate() {
        let (name, noun, listed) = match prompt.subject {
            Subject::Families => {
                (format!("Batch {} of {batches},", index + 1), "family", "families")
            }
            Subject::ObjectTypes => ("Merge of".to_owned(), "ObjectType", "ObjectTypes"),
            Subject::Wordings => ("Values,".to_owned(), "wording", "wordings"),
        };
        let name = format!("{name} {}  ", count(prompt.items, noun));
        let counted = prompt.reported.map(|reported| {
            format!("  estimated {}, reported {}", grouped(prompt.estimated()), grouped(reported))
        });
        let mut title = vec![theme.heading(name)];
        title.extend(usage(tokens(prompt), report, theme));
        title.push(theme.muted(counted.unwrap_or_default()));
        let names = ["instructions", "ontology", listed, "matches"];
        let legend =
            names.iter().zip(sections(prompt)).enumerate().flat_map(|(index, (name, tokens))| {
                [
                    theme.swatch(index),
                    theme.muted(format!(" {name} ")),
                    theme.text(format!("{}  ", grouped(tokens))),
                ]
            });
        let gauge = gauge(prompt, report, theme);
        prose.blank().line(title).line(Line::from_iter(legend)).line(gauge.bar(width));
        if index + 1 == report.prompts.len() {
            prose.line(gauge.ruler(width));
        }
    }
    prose
}

fn unused(ui: UiContext<'_>, width: u16) -> Prose<'_> {
    let gauge = limits(ui.theme, 0, ui.state.kb.token_budget, ui.state.kb.token_ceiling);
    let mut prose = Prose::muted(ui.theme, NO_PROPOSAL);
    prose.blank().line(gauge.bar(width)).line(gauge.ruler(width));
    prose
}

fn savings<'a>(report: &BudgetReport, theme: &'a Theme, width: u16) -> Prose<'a> {
    let by_family: u64 = report.batches().map(tokens).sum();
    let by_table = report.per_table_tokens;
    let scale = by_family.max(by_table).max(report.budget).max(report.ceiling);
    // The limits apply to one prompt, so they are not marked on what may be a sum of several.
    let ours = Gauge::new(theme, scale).section(by_family, theme.good("█"));
    let theirs =
        limits(theme, scale, report.budget, report.ceiling).section(by_table, theme.warning("█"));
    let prompts = theme.text(format!(" tokens in {}", count(report.batches().count(), "prompt")));
    let ratio = by_table as f64 / by_family.max(1) as f64;
    let mut prose = Prose::default();
    prose.field(theme.muted("Each family once"), vec![theme.strong(grouped(by_family)), prompts]);
    prose.line(ours.bar(width));
    prose.field(theme.muted("A line per table"), usage(by_table, report, theme));
    prose.line(theirs.bar(width)).line(theirs.ruler(width)).blank();
    prose.line(
        theme.muted(format!("Listing every table would have cost {ratio:.1} times as much.")),
    );
    prose
}

fn cache(ui: UiContext<'_>, width: u16) -> Prose<'_> {
    let theme = ui.theme;
    let tallies: Vec<_> =
        ui.state.rounds.recent.iter().filter_map(|round| round.matching).collect();
    let Some(last) = tallies.first() else {
        return Prose::muted(theme, "No recent round had columns to match.");
    };
    let hits = |cached: usize, groups: usize| {
        let share = theme.good(format!("  {}", percent(cached as u64, groups as u64)));
        vec![
            theme.text(format!("{} of {} cached", grouped(cached as u64), count(groups, "group"))),
            share,
        ]
    };
    let gauge = Gauge::new(theme, last.groups as u64).section(last.cached as u64, theme.good("█"));
    let asked = format!("{} in {}", count(last.asked, "group"), count(last.calls, "call"));
    let (cached, groups) =
        tallies.iter().fold((0, 0), |sum, t| (sum.0 + t.cached, sum.1 + t.groups));
    let mut prose = Prose::default();
    prose
        .field(theme.muted("Latest"), hits(last.cached, last.groups))
        .line(gauge.bar(width))
        .field(theme.muted("Asked"), theme.text(asked))
        .field(theme.muted("Recent"), hits(cached, groups))
        .blank()
        .line(theme.muted("A group of columns that has not changed is not asked about again."));
    prose
}

struct CostList;

impl ListSpec for CostList {
    type Source = Vec<Round>;
    type Row = Round;
    type Key = i64;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Round"),
        ListColumn::number("Families"),
        ListColumn::number("Prompts"),
        ListColumn::number("Largest"),
        ListColumn::number("Of budget"),
        ListColumn::number("Estimated").optional(),
        ListColumn::number("Reported").optional(),
        ListColumn::number("By table").optional(),
        ListColumn::number("Cached").optional(),
        ListColumn::text("Advisor").shrinks_to(8).optional(),
    ];
    const LEADS: bool = true;
    const LOG: bool = true;

    fn rows(rounds: &Vec<Round>) -> &[Round] {
        rounds
    }

    fn includes(round: &Round) -> bool {
        round.budget.is_some()
    }

    fn key(round: &Round) -> i64 {
        round.id.0
    }

    fn cells<'a>(round: &'a Round, _: &'a Vec<Round>, ui: UiContext<'a>) -> Vec<Span<'a>> {
        let (theme, Some(report)) = (ui.theme, &round.budget) else { return Vec::new() };
        let families = report.batches().map(|p| p.items as u64);
        let reported: Option<u64> = report.prompts.iter().map(|prompt| prompt.reported).sum();
        let unreported = theme.muted(if report.sent { "unknown" } else { "not sent" });
        let share = if report.largest() > report.budget { theme.bad } else { theme.good };
        let cached = round.matching.map(|tally| format!("{} of {}", tally.cached, tally.groups));
        vec![
            theme.muted(ui.clock(round.started_at)),
            ui.number(families.sum()),
            ui.number(report.prompts.len() as u64),
            ui.number(report.largest()),
            Span::styled(percent(report.largest(), report.budget), share),
            ui.number(report.prompts.iter().map(PromptSize::estimated).sum()),
            reported.map_or(unreported, |tokens| ui.number(tokens)),
            ui.number(report.per_table_tokens),
            theme.text(cached.unwrap_or_default()),
            theme.text(&round.advisor),
        ]
    }
}
