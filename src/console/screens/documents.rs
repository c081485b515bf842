//! Documents: how far each has come, its tables and facts, what went wrong, and the event log.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strata_widgets::{Column, Prose, Scroll, text};

use super::tables::{self, TableList};
use super::{Pane, PaneSlot, Screen, is_roomy, slots};
use crate::console::canvas::PaneCanvas;
use crate::console::content::{Fetched, ListSpec, PaneContent, RowList, SortKey};
use crate::console::context::UiContext;
use crate::console::dialogs::QuestionDialog;
use crate::console::effect::{Destination, Effect, KeyPlan};
use crate::console::keys::ScreenVerb;
use crate::console::link::{ConsoleCommand, Fetch, KbChange};
use crate::console::operations::{self, facts};
use crate::console::phrases::count;
use crate::model::activity::{Event, Level};
use crate::model::context::Fact;
use crate::model::ids::TableId;
use crate::model::listing::{DocumentRow, Stage};
use crate::model::printout::{Pointer, Spot};
use crate::monitor::detail::DocumentDetail;

const NONE_YET: &str = "There are none yet. Press a to add some, or run `strata ingest PATH`.";
const NO_DOCUMENT: &str = "No document is selected.";

#[derive(Default)]
pub struct DocumentsScreen {
    list: RowList<DocumentList>,
    fetched: Fetched<DocumentDetail>,
    tables: RowList<TableList<DocumentDetail>>,
    /// To be selected once its document's tables have arrived.
    sought: Option<TableId>,
    detail: Scroll,
    events: RowList<EventList>,
}

impl DocumentsScreen {
    pub fn receive(&mut self, detail: DocumentDetail) {
        self.fetched.offer(&Fetch::Document(detail.name.clone()), detail);
    }
}

impl Screen for DocumentsScreen {
    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        self.list.update(&ui.state.documents, ui);
        self.events.update(&ui.state.events, ui);
        let wanted = self.list.selected().map(|document| Fetch::Document(document.name.clone()));
        let fetch = self.fetched.want(wanted, &ui.state.model);
        self.tables.update(self.fetched.shared(), ui);
        if let Some(id) = self.sought.take_if(|_| self.fetched.get().is_some()) {
            self.tables.reveal(self.fetched.shared(), ui, |table| table.id == id);
        }
        fetch.into_iter().collect()
    }

    fn layout(&self, area: Rect, ui: UiContext) -> Vec<PaneSlot> {
        // Few documents leave their room to the tables.
        let list = |most: u16| Length(text::cells(ui.state.documents.len().max(2) + 3).min(most));
        if !is_roomy(area) {
            let areas = Layout::vertical([list(area.height / 2), Fill(1)]).areas(area);
            return slots(
                [&[Pane::Documents], &[Pane::Tables, Pane::Document, Pane::Events]],
                areas,
            );
        }
        let [list, tables, foot] =
            Layout::vertical([list(area.height * 2 / 5), Fill(1), Length(8)]).areas(area);
        let [detail, events] = Layout::horizontal([Fill(1), Fill(1)]).areas(foot);
        slots(
            [&[Pane::Documents], &[Pane::Tables], &[Pane::Document], &[Pane::Events]],
            [list, tables, detail, events],
        )
    }

    fn draw(&mut self, pane: Pane, canvas: &mut PaneCanvas) -> Line<'static> {
        let ui = canvas.ui;
        match (pane, self.list.selected()) {
            (Pane::Documents, _) => {
                self.list.draw(canvas, NONE_YET);
                return tally(ui);
            }
            (Pane::Tables, Some(document)) => {
                self.tables.draw(canvas, self.fetched.absence("It has none. v shows its text."));
                return self.tables.note(ui, ui.theme.muted(document.name.clone()).into());
            }
            (Pane::Document, Some(document)) => {
                canvas.prose(&detail(document, &self.fetched.shared().facts, ui), &mut self.detail)
            }
            (Pane::Tables | Pane::Document, None) => canvas.explain(NO_DOCUMENT),
            _ => self.events.draw(canvas, "Nothing has happened yet."),
        }
        Line::default()
    }

    fn content(&mut self, pane: Pane) -> &mut dyn PaneContent {
        match pane {
            Pane::Documents => &mut self.list,
            Pane::Tables => &mut self.tables,
            Pane::Document => &mut self.detail,
            _ => &mut self.events,
        }
    }

    fn plan(&self, verb: ScreenVerb, pane: Pane, ui: UiContext) -> KeyPlan {
        let document = self.list.selected().ok_or(NO_DOCUMENT);
        let order = |order| Ok(Effect::change(order));
        match verb {
            ScreenVerb::LoadFacts => Ok(facts::load()),
            ScreenVerb::EditFacts if document?.recipe.is_none() => Err("It has not been read."),
            ScreenVerb::EditFacts => Ok(facts::edit(document?, &self.fetched.shared().facts, ui)),
            _ if pane == Pane::Tables => tables::plan(&self.tables, verb, ui),
            ScreenVerb::Open if document?.tables == 0 && self.tables.selected().is_none() => {
                Ok(Effect::Focus(Pane::Document))
            }
            ScreenVerb::Open => Ok(Effect::Focus(Pane::Tables)),
            ScreenVerb::Retry => match document?.stage {
                Stage::Failed => order(KbChange::Retry(document?.name.clone())),
                stage if stage.is_finished() => order(KbChange::Reread(document?.id.clone())),
                _ => Err("It is being read now."),
            },
            ScreenVerb::Remove => Ok(remove(document?)),
            _ => operations::plan(verb, ui.state),
        }
    }

    fn adjust(&mut self, verb: ScreenVerb, _pane: Pane) -> Option<Effect> {
        self.tables.mark_by(verb);
        None
    }

    fn reveal(&mut self, subject: Destination, ui: UiContext) -> Option<Pane> {
        let Destination::Table(table) = subject else { return None };
        self.list.reveal(&ui.state.documents, ui, |document| table.is_of(&document.id));
        self.sought = Some(table);
        Some(Pane::Tables)
    }

    fn pointer(&self, pane: Pane) -> Option<Pointer> {
        let document = self.list.selected().filter(|document| document.recipe.is_some());
        let first_page =
            document.map(|document| Pointer::Within(document.id.clone(), Spot::Page(1)));
        self.tables.selected().filter(|_| pane == Pane::Tables).map(tables::pointer).or(first_page)
    }

    fn unmark(&mut self) -> bool {
        self.tables.unmark()
    }
}

fn remove(document: &DocumentRow) -> Effect {
    let command = ConsoleCommand::Change(KbChange::Remove(document.name.clone()));
    let question = QuestionDialog::command("Remove this document?", vec![command])
        .about([document.name.clone()].into_iter())
        .means(format!(
            "This takes {} out of every version, unless another path has the same content. \
             There is no undo, and the kept copy goes too. The file itself is not touched.",
            count(document.rows, "row")
        ));
    Effect::open(question)
}

fn tally(ui: UiContext) -> Line<'static> {
    let with =
        |wanted: fn(&DocumentRow) -> bool| ui.state.documents.iter().filter(|d| wanted(d)).count();
    let counts = [
        (with(|document| !document.stage.is_finished()), "under way", ui.theme.accent),
        (with(|document| !document.warnings.is_empty()), "with warnings", ui.theme.warning),
        (with(|document| document.waiting.is_some()), "waiting", ui.theme.warning),
        (with(|document| document.stage == Stage::Failed), "failed", ui.theme.bad),
    ];
    let spans = counts.into_iter().filter(|(documents, ..)| *documents > 0).flat_map(
        |(documents, word, style)| {
            [ui.theme.muted(" · "), Span::styled(format!("{documents} {word}"), style)]
        },
    );
    spans.skip(1).collect()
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

fn detail<'a>(document: &'a DocumentRow, facts: &'a [Fact], ui: UiContext<'a>) -> Prose<'a> {
    let theme = ui.theme;
    let mut prose = Prose::default();
    prose.line(theme.strong(document.title.as_ref().unwrap_or(&document.name)));
    if let Some(error) = &document.error {
        prose.bullet(ui.leveled(Level::Error, ""), theme.bad(error));
    }
    for Fact { name, value, page, .. } in facts {
        let origin = page.map_or(" (set by a steward)".to_owned(), |page| format!(" (p. {page})"));
        prose.field(theme.muted(name), vec![theme.text(value), theme.muted(origin)]);
    }
    for warning in document.waiting.iter().chain(&document.warnings) {
        prose.bullet(ui.leveled(Level::Warning, ""), theme.warning(warning));
    }
    prose.field(theme.muted("Path"), theme.text(&document.path));
    prose.field(theme.muted("Added"), theme.text(ui.clock(document.added_at)));
    if ui.state.model.silent_documents.contains(&document.name) {
        prose.field(theme.muted("Views"), theme.warning("none has a row of it"));
    }
    prose
}

struct DocumentList;

impl ListSpec for DocumentList {
    type Source = Vec<DocumentRow>;
    type Row = DocumentRow;
    type Key = String;

    const COLUMNS: &'static [Column] = &[
        Column::text("Document").shrinks_to(24),
        Column::text("Stage"),
        Column::number("Pages").optional(),
        Column::number("Tables"),
        Column::number("Rows"),
        Column::text("Problem or title").shrinks_to(16).optional(),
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
            (_, Some(waiting), _) => ui.leveled(Level::Warning, waiting),
            (.., []) => theme.muted(document.title.as_deref().unwrap_or_default()),
            (.., warnings) => ui.leveled(Level::Warning, &warnings.join("\n")),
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

struct EventList;

impl ListSpec for EventList {
    type Source = Vec<Event>;
    type Row = Event;
    type Key = i64;

    const COLUMNS: &'static [Column] = &[
        Column::text("When"),
        Column::text("Kind"),
        Column::text("Event").shrinks_to(50),
        Column::number("PID").optional(),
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
