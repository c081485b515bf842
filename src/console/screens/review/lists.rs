//! The rows of the two queues and of the decision log.

use ratatui::text::Span;
use strata_widgets::ListColumn;

use crate::console::content::ListSpec;
use crate::console::context::UiContext;
use crate::console::operations::settle;
use crate::model::finding::Finding;
use crate::model::ids::{DecisionId, FindingId, ItemId};
use crate::model::review::{Decision, Item};
use crate::model::words::word;
use crate::monitor::state::Model;

pub struct ItemList;

impl ListSpec for ItemList {
    type Source = Model;
    type Row = Item;
    type Key = ItemId;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Document").shrinks_to(12),
        ListColumn::text("Family").shrinks_to(12),
        ListColumn::text("Drift"),
        ListColumn::text("Into").shrinks_to(12).optional(),
    ];
    const LEADS: bool = true;

    fn rows(model: &Model) -> &[Item] {
        &model.review
    }

    fn key(item: &Item) -> ItemId {
        item.id
    }

    fn cells<'a>(item: &'a Item, _: &'a Model, ui: UiContext<'a>) -> Vec<Span<'a>> {
        vec![
            ui.theme.muted(&item.document),
            ui.theme.text(ui.family_name(&item.drift.family)),
            ui.theme.warning(item.drift.kind.word()),
            ui.theme.accent(settle::target(item)),
        ]
    }
}

pub struct FindingList;

impl ListSpec for FindingList {
    type Source = Model;
    type Row = Finding;
    type Key = FindingId;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Finding"),
        ListColumn::text("Document").shrinks_to(16),
        ListColumn::number("Page").optional(),
        ListColumn::text("What differs").shrinks_to(30).optional(),
    ];
    const LEADS: bool = true;

    fn rows(model: &Model) -> &[Finding] {
        &model.findings
    }

    fn key(finding: &Finding) -> FindingId {
        finding.id.clone()
    }

    fn cells<'a>(finding: &'a Finding, _: &'a Model, ui: UiContext<'a>) -> Vec<Span<'a>> {
        let on_page = finding.page.map(|page| format!("page {page}: ")).unwrap_or_default();
        vec![
            ui.theme.warning(word(&finding.kind).replace('_', " ")),
            ui.theme.text(&finding.document),
            finding.page.map(|page| ui.number(page.into())).unwrap_or_default(),
            ui.theme.muted(finding.message.trim_start_matches(&on_page)),
        ]
    }
}

pub struct DecisionList;

impl ListSpec for DecisionList {
    type Source = Model;
    type Row = Decision;
    type Key = DecisionId;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("When"),
        ListColumn::text("Who").shrinks_to(8),
        ListColumn::text("State"),
        ListColumn::text("Decision").shrinks_to(24),
        ListColumn::text("Note").shrinks_to(12).optional(),
    ];
    const LOG: bool = true;

    fn rows(model: &Model) -> &[Decision] {
        &model.decisions
    }

    fn key(decision: &Decision) -> DecisionId {
        decision.id
    }

    fn cells<'a>(decision: &'a Decision, _: &'a Model, ui: UiContext<'a>) -> Vec<Span<'a>> {
        let (theme, version) = (ui.theme, decision.version);
        let state = if decision.undone {
            theme.muted("○ undone")
        } else if version.0 == 0 {
            theme.warning("◐ reading")
        } else if decision.is_waiting(ui.state.kb.published) {
            theme.warning(format!("◐ v{version} waiting"))
        } else {
            theme.good(format!("✓ v{version}"))
        };
        vec![
            theme.muted(ui.clock(decision.at)),
            theme.text(&decision.who),
            state,
            Span::styled(&decision.summary, if decision.undone { theme.muted } else { theme.text }),
            theme.muted(&decision.note),
        ]
    }
}
