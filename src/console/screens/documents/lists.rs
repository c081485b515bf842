//! The rows of the documents and of the event log.

use ratatui::text::Span;
use strata_widgets::ListColumn;

use crate::console::content::{ListSpec, SortKey};
use crate::console::context::UiContext;
use crate::model::activity::{Event, Severity};
use crate::model::listing::{DocumentRow, Stage};

pub struct DocumentList;

impl ListSpec for DocumentList {
    type Source = Vec<DocumentRow>;
    type Row = DocumentRow;
    type Key = String;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("Document").shrinks_to(24),
        ListColumn::text("Stage"),
        ListColumn::number("Pages").optional(),
        ListColumn::number("Tables"),
        ListColumn::number("Rows"),
        ListColumn::text("Problem or title").shrinks_to(16).optional(),
    ];
    const LEADS: bool = true;
    const SORT_KEY: Option<fn(&DocumentRow, usize) -> SortKey<'_>> =
        Some(|document, column| match column {
            0 => SortKey::Text(&document.name),
            1 => SortKey::Order(document.stage as u64),
            2 => SortKey::size(document.pages.into()),
            3 => SortKey::size(document.tables),
            4 => SortKey::size(document.rows),
            _ if document.error.is_some() => SortKey::size(u64::MAX),
            _ => SortKey::size(document.warnings.len() as u64),
        });

    fn rows(documents: &Vec<DocumentRow>) -> &[DocumentRow] {
        documents
    }

    /// A name grows when a namesake arrives; a path does not change.
    fn key(document: &DocumentRow) -> String {
        document.path.clone()
    }

    fn cells<'a>(
        document: &'a DocumentRow,
        _: &'a Self::Source,
        ui: UiContext<'a>,
    ) -> Vec<Span<'a>> {
        let theme = ui.theme;
        let remark = match (&document.error, &document.waiting, document.warnings.as_slice()) {
            (Some(error), ..) => theme.bad(error),
            (_, Some(waiting), _) => ui.leveled(Severity::Warning, waiting),
            (.., []) => theme.muted(document.title.as_deref().unwrap_or_default()),
            (.., warnings) => ui.leveled(Severity::Warning, &warnings.join("\n")),
        };
        let known = |number: u64| {
            if number > 0 || document.stage == Stage::Done {
                ui.number(number)
            } else {
                Span::default()
            }
        };
        vec![
            theme.text(&document.name),
            stage(document, ui),
            known(document.pages.into()),
            known(document.tables),
            known(document.rows),
            remark,
        ]
    }
}

fn stage(document: &DocumentRow, ui: UiContext) -> Span<'static> {
    let (theme, word) = (ui.theme, document.stage.word());
    match document.stage {
        Stage::Done => theme.good(format!("✓ {word}")),
        Stage::Failed => theme.bad(format!("✗ {word}")),
        Stage::Duplicate => theme.muted(format!("= {word}")),
        Stage::Queued => theme.muted(format!("○ {word}")),
        _ => theme.accent(format!("◐ {}", document.progress())),
    }
}

pub struct EventList;

impl ListSpec for EventList {
    type Source = Vec<Event>;
    type Row = Event;
    type Key = i64;

    const COLUMNS: &'static [ListColumn] = &[
        ListColumn::text("When"),
        ListColumn::text("Kind"),
        ListColumn::text("Event").shrinks_to(50),
        ListColumn::number("PID").optional(),
    ];
    const LOG: bool = true;

    fn rows(events: &Vec<Event>) -> &[Event] {
        events
    }

    fn key(event: &Event) -> i64 {
        event.id
    }

    fn cells<'a>(event: &'a Event, _: &'a Vec<Event>, ui: UiContext<'a>) -> Vec<Span<'a>> {
        vec![
            ui.theme.muted(ui.clock(event.at)),
            ui.leveled(event.level, &event.kind),
            ui.theme.text(&event.message),
            ui.theme.muted(event.pid.to_string()),
        ]
    }
}
