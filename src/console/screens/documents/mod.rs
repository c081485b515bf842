//! Documents: how far each has come, its tables and facts, what went wrong, and the event log.

mod controls;
mod lists;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strata_widgets::{Prose, Scroll, text};

use self::controls::{DocumentsPane, DocumentsVerb};
use self::lists::{DocumentList, EventList};
use super::tables::{self, TableList, TableVerb};
use crate::console::canvas::PaneCanvas;
use crate::console::content::{Fetched, PaneContent, RowList};
use crate::console::context::UiContext;
use crate::console::dialogs::QuestionDialog;
use crate::console::effect::{Destination, Effect, KeyPlan};
use crate::console::keys::KeySection;
use crate::console::link::{ConsoleCommand, ConsoleReply, Fetch, KbChange};
use crate::console::operations::{facts, ingest, undo};
use crate::console::phrases::count;
use crate::console::screen::{PaneSlot, Screen, ScreenInfo, is_roomy, slots};
use crate::model::activity::Severity;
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

impl Screen for DocumentsScreen {
    type Pane = DocumentsPane;
    type Verb = DocumentsVerb;

    const INFO: ScreenInfo = ScreenInfo::new(
        "Documents",
        "Documents: each file's stage, tables and facts, and the event log",
    );

    fn keys() -> Vec<KeySection<DocumentsVerb, DocumentsPane>> {
        controls::keys()
    }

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

    fn receive(&mut self, reply: &ConsoleReply) {
        if let ConsoleReply::Document(detail) = reply {
            self.fetched.offer(&Fetch::Document(detail.name.clone()), detail.clone());
        }
    }

    fn layout(&self, area: Rect, ui: UiContext) -> Vec<PaneSlot<DocumentsPane>> {
        // Few documents leave their room to the tables.
        let list = |most: u16| Length(text::cells(ui.state.documents.len().max(2) + 3).min(most));
        if !is_roomy(area) {
            let areas = Layout::vertical([list(area.height / 2), Fill(1)]).areas(area);
            return slots(
                [
                    &[DocumentsPane::Documents],
                    &[DocumentsPane::Tables, DocumentsPane::Document, DocumentsPane::Events],
                ],
                areas,
            );
        }
        let [list, tables, foot] =
            Layout::vertical([list(area.height * 2 / 5), Fill(1), Length(8)]).areas(area);
        let [detail, events] = Layout::horizontal([Fill(1), Fill(1)]).areas(foot);
        slots(
            [
                &[DocumentsPane::Documents],
                &[DocumentsPane::Tables],
                &[DocumentsPane::Document],
                &[DocumentsPane::Events],
            ],
            [list, tables, detail, events],
        )
    }

    fn draw(&mut self, pane: DocumentsPane, canvas: &mut PaneCanvas) -> Line<'static> {
        let ui = canvas.ui;
        match (pane, self.list.selected()) {
            (DocumentsPane::Documents, _) => {
                self.list.draw(canvas, NONE_YET);
                return tally(ui);
            }
            (DocumentsPane::Tables, Some(document)) => {
                self.tables.draw(canvas, self.fetched.absence("It has none. v shows its text."));
                return self.tables.note(ui, ui.theme.muted(document.name.clone()).into());
            }
            (DocumentsPane::Document, Some(document)) => {
                canvas.prose(&detail(document, &self.fetched.shared().facts, ui), &mut self.detail)
            }
            (DocumentsPane::Tables | DocumentsPane::Document, None) => canvas.explain(NO_DOCUMENT),
            (DocumentsPane::Events, _) => self.events.draw(canvas, "Nothing has happened yet."),
        }
        Line::default()
    }

    fn content(&mut self, pane: DocumentsPane) -> &mut dyn PaneContent {
        match pane {
            DocumentsPane::Documents => &mut self.list,
            DocumentsPane::Tables => &mut self.tables,
            DocumentsPane::Document => &mut self.detail,
            DocumentsPane::Events => &mut self.events,
        }
    }

    fn plan(&self, verb: DocumentsVerb, _pane: DocumentsPane, ui: UiContext) -> KeyPlan {
        let document = self.list.selected().ok_or(NO_DOCUMENT);
        match verb {
            DocumentsVerb::Open => document.map(|_| Effect::Adjust),
            DocumentsVerb::Add => Ok(ingest::add()),
            DocumentsVerb::EditFacts if document?.recipe.is_none() => Err("It has not been read."),
            DocumentsVerb::EditFacts => {
                Ok(facts::edit(document?, &self.fetched.shared().facts, ui))
            }
            DocumentsVerb::LoadFacts => Ok(facts::load()),
            DocumentsVerb::Retry => match document?.stage {
                Stage::Failed => Ok(Effect::change(KbChange::Retry(document?.name.clone()))),
                stage if stage.is_finished() => {
                    Ok(Effect::change(KbChange::Reread(document?.id.clone())))
                }
                _ => Err("It is being read now."),
            },
            DocumentsVerb::Remove => Ok(remove(document?)),
            DocumentsVerb::PauseIngest => Ok(ingest::pause_or_resume(ui.state)),
            DocumentsVerb::Undo => undo::ask(ui.state, None),
            DocumentsVerb::Table(verb) => tables::plan(&self.tables, verb, ui),
        }
    }

    fn adjust(
        &mut self,
        verb: DocumentsVerb,
        focus: &mut DocumentsPane,
        _ui: UiContext,
    ) -> Option<Effect> {
        match verb {
            DocumentsVerb::Open => {
                let has_tables =
                    self.list.selected()?.tables > 0 || self.tables.selected().is_some();
                *focus = if has_tables { DocumentsPane::Tables } else { DocumentsPane::Document };
            }
            DocumentsVerb::Table(TableVerb::Mark(scope)) => self.tables.mark_by(scope),
            _ => {}
        }
        None
    }

    fn reveal(&mut self, destination: &Destination, ui: UiContext) -> Option<DocumentsPane> {
        let Destination::Table(table) = destination else { return None };
        self.list.reveal(&ui.state.documents, ui, |document| table.is_of(&document.id));
        self.sought = Some(table.clone());
        Some(DocumentsPane::Tables)
    }

    fn pointer(&self, pane: DocumentsPane) -> Option<Pointer> {
        let document = self.list.selected().filter(|document| document.recipe.is_some());
        let first_page =
            document.map(|document| Pointer::Within(document.id.clone(), Spot::Page(1)));
        self.tables
            .selected()
            .filter(|_| pane == DocumentsPane::Tables)
            .map(tables::pointer)
            .or(first_page)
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

fn detail<'a>(document: &'a DocumentRow, facts: &'a [Fact], ui: UiContext<'a>) -> Prose<'a> {
    let theme = ui.theme;
    let mut prose = Prose::default();
    prose.line(theme.strong(document.title.as_ref().unwrap_or(&document.name)));
    if let Some(error) = &document.error {
        prose.bullet(ui.leveled(Severity::Error, ""), theme.bad(error));
    }
    for Fact { name, value, page, .. } in facts {
        let origin = page.map_or(" (set by a steward)".to_owned(), |page| format!(" (p. {page})"));
        prose.field(theme.muted(name), vec![theme.text(value), theme.muted(origin)]);
    }
    for warning in document.waiting.iter().chain(&document.warnings) {
        prose.bullet(ui.leveled(Severity::Warning, ""), theme.warning(warning));
    }
    prose.field(theme.muted("Path"), theme.text(&document.path));
    prose.field(theme.muted("Added"), theme.text(ui.clock(document.added_at)));
    if ui.state.model.silent_documents.contains(&document.name) {
        prose.field(theme.muted("Views"), theme.warning("none has a row of it"));
    }
    prose
}
