//! SQL: an editor, its history, and the result of the last statement.

mod editor;
mod names;

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use itertools::Itertools;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strata_widgets::{Column, Prose, Scroll};

use self::editor::SqlEditor;
use super::{Pane, PaneSlot, Screen, is_roomy, slots};
use crate::console::canvas::PaneCanvas;
use crate::console::content::{ListSpec, PaneContent, RowList, TextField, ValueGrid};
use crate::console::context::UiContext;
use crate::console::dialogs::TextDialog;
use crate::console::effect::{Effect, KeyPlan};
use crate::console::keys::ScreenVerb;
use crate::console::link::{ConsoleCommand, Fetch};
use crate::console::phrases::count;
use crate::model::activity::brief;
use crate::model::printout::Pointer;
use crate::model::rows::Rows;
use crate::monitor::state::Party;

/// The guide names this many views; the Model screen has them all.
const GUIDE_VIEWS: usize = 50;

#[derive(Default)]
enum QueryStatus {
    #[default]
    None,
    Running {
        sql: String,
        since: DateTime<Utc>,
    },
    Done(Duration),
    Failed(String),
    Cancelled,
}

#[derive(Default)]
pub struct SqlScreen {
    editor: SqlEditor,
    history_asked: bool,
    statements: RowList<StatementList>,
    run: QueryStatus,
    grid: ValueGrid,
    message: Scroll,
}

impl SqlScreen {
    pub fn is_blank(&self) -> bool {
        self.editor.field.is_blank()
    }

    pub fn field(&mut self) -> &mut TextField {
        &mut self.editor.field
    }

    pub fn run(&mut self, sql: String, now: DateTime<Utc>) -> ConsoleCommand {
        self.editor.replace(&sql);
        (self.grid, self.message) = Default::default();
        self.run = QueryStatus::Running { sql: sql.clone(), since: now };
        ConsoleCommand::Query(sql)
    }

    pub fn receive_rows(&mut self, of: &str, result: Result<Arc<Rows>, String>, took: Duration) {
        if matches!(&self.run, QueryStatus::Running { sql, .. } if sql == of) {
            self.run = result.map_or_else(QueryStatus::Failed, |rows| {
                self.grid.show(names::useful_first(&rows).map_or(rows, Arc::new));
                QueryStatus::Done(took)
            });
        }
    }

    pub fn receive_history(&mut self, oldest_first: Vec<String>) {
        self.editor.remember(oldest_first);
    }

    fn draw_results(&mut self, canvas: &mut PaneCanvas) -> Span<'static> {
        let (ui, theme) = (canvas.ui, canvas.ui.theme);
        let mut prose = Prose::default();
        let note = match &self.run {
            QueryStatus::Done(took) => {
                self.grid.draw(canvas);
                let (size, took) = (count(self.grid.rows().rows.len(), "row"), brief(*took));
                if self.grid.rows().truncated {
                    return theme.warning(format!("only the first {size}, in {took}"));
                }
                return theme.good(format!("{size} in {took}"));
            }
            QueryStatus::Running { since, .. } => {
                prose.line(waiting(ui));
                theme.accent(format!("● {}", ui.age(*since)))
            }
            QueryStatus::Failed(error) => {
                guide(prose.line(theme.bad(error)).blank(), ui);
                theme.bad("✗ failed; e edits")
            }
            QueryStatus::Cancelled => {
                guide(&mut prose, ui);
                theme.warning("cancelled")
            }
            QueryStatus::None => {
                guide(&mut prose, ui);
                Span::default()
            }
        };
        canvas.prose(&prose, &mut self.message);
        note
    }

    fn save(&self) -> KeyPlan {
        let QueryStatus::Done(_) = self.run else { return Err("There is no result to save.") };
        let rows = self.grid.rows().clone();
        let guidance = if rows.truncated {
            "A new file for the rows fetched. For all of them, use `strata query --format csv`."
        } else {
            "The path of a new file."
        };
        let save = move |path| ConsoleCommand::Save { rows: rows.clone(), path };
        Ok(Effect::open(TextDialog::for_path("Save as CSV", guidance, "result.csv", save)))
    }
}

fn waiting(ui: UiContext) -> Vec<Span<'static>> {
    let theme = ui.theme;
    let blocker = match ui.state.locks.holders.iter().find(|party| party.foreign) {
        Some(Party { pid: Some(pid), .. }) => format!("PID {pid} has the warehouse open. "),
        Some(_) => "Another program has the warehouse open. ".to_owned(),
        None => String::new(),
    };
    vec![theme.text("Running. "), theme.warning(blocker), theme.key("x"), theme.text(" cancels.")]
}

/// What there is to query.
fn guide<'a>(prose: &mut Prose<'a>, ui: UiContext<'a>) {
    let (theme, model) = (ui.theme, &ui.state.model);
    if model.types.is_empty() {
        prose.line(theme.muted(
            "There are no views yet. They appear when a round has modelled some documents.",
        ));
        return;
    }
    prose
        .line(
            theme
                .muted("Each view also has _document, _page, _table and _row, by which v finds a row on its page."),
        )
        .line(theme.muted("Totals and notes are in _set_apart, and titles in _documents."))
        .blank();
    let views = model.types.iter().zip(model.ontology.object_types.values());
    for (row, object_type) in views.k_largest_by_key(GUIDE_VIEWS, |(row, _)| row.rows) {
        let properties = object_type.properties.iter().map(|property| &property.name).join(", ");
        prose.field(theme.accent(&row.view), theme.text(properties));
    }
}

impl Screen for SqlScreen {
    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        self.statements.update(self.editor.history(), ui);
        self.grid.update();
        let asked = std::mem::replace(&mut self.history_asked, true);
        if asked { Vec::new() } else { vec![Fetch::History] }
    }

    fn layout(&self, area: Rect, _ui: UiContext) -> Vec<PaneSlot> {
        let roomy = is_roomy(area);
        let [editor, history] = Layout::horizontal([Fill(2), Fill(roomy.into())]).areas(area);
        // The statement, a spare row to type in, and the border.
        let rows = self.editor.field.height(editor.width.saturating_sub(4)).saturating_add(3);
        let height = rows.max(if roomy { 7 } else { 4 }).min(area.height / 2);
        let [_, results] = Layout::vertical([Length(height), Fill(1)]).areas(area);
        let [editor, history] = [editor, history].map(|area| Rect { height, ..area });
        if roomy {
            slots(
                [&[Pane::Editor], &[Pane::Results], &[Pane::Statements]],
                [editor, results, history],
            )
        } else {
            slots([&[Pane::Editor], &[Pane::Results, Pane::Statements]], [editor, results])
        }
    }

    fn draw(&mut self, pane: Pane, canvas: &mut PaneCanvas) -> Line<'static> {
        let theme = canvas.ui.theme;
        match pane {
            Pane::Editor => {
                let placeholder = "Type a query. It can read the views, and change nothing.";
                self.editor.field.draw(
                    theme,
                    placeholder,
                    canvas.focused,
                    canvas.padded(),
                    canvas.buf,
                );
            }
            Pane::Results => return self.draw_results(canvas).into(),
            _ => self.statements.draw(canvas, "Statements that you run are kept here."),
        }
        Line::default()
    }

    fn content(&mut self, pane: Pane) -> &mut dyn PaneContent {
        match (pane, &self.run) {
            (Pane::Editor, _) => &mut self.editor,
            (Pane::Results, QueryStatus::Done(_)) => &mut self.grid,
            (Pane::Results, _) => &mut self.message,
            _ => &mut self.statements,
        }
    }

    fn plan(&self, verb: ScreenVerb, _pane: Pane, _ui: UiContext) -> KeyPlan {
        match verb {
            ScreenVerb::Run => {
                self.editor.statement().map(Effect::Query).ok_or("There is no statement to run.")
            }
            ScreenVerb::Open => self
                .statements
                .selected()
                .cloned()
                .map(Effect::Query)
                .ok_or("The history is empty."),
            ScreenVerb::Edit => Ok(Effect::Focus(Pane::Editor)),
            ScreenVerb::Leave => Ok(Effect::Focus(Pane::Results)),
            ScreenVerb::Complete => {
                let (before, all) = (self.editor.field.before_cursor(), self.editor.field.text());
                let complete = move |ui: UiContext| names::complete(&before, &all, &ui.state.model);
                Ok(Effect::Later(Box::new(move |ui| {
                    complete(ui).unwrap_or(Effect::Focus(Pane::Results))
                })))
            }
            ScreenVerb::Save => self.save(),
            ScreenVerb::Cancel if !matches!(self.run, QueryStatus::Running { .. }) => {
                Err("No query is running.")
            }
            _ => Ok(Effect::Adjust),
        }
    }

    fn pointer(&self, pane: Pane) -> Option<Pointer> {
        self.grid.pointer().filter(|_| pane == Pane::Results)
    }

    fn adjust(&mut self, verb: ScreenVerb, _pane: Pane) -> Option<Effect> {
        match verb {
            ScreenVerb::Cancel => {
                self.run = QueryStatus::Cancelled;
                return Some(Effect::send(ConsoleCommand::CancelQuery));
            }
            ScreenVerb::New => self.editor.replace(""),
            ScreenVerb::NewLine => self.editor.field.paste("\n"),
            _ => self.editor.recall(verb == ScreenVerb::Earlier),
        }
        Some(Effect::Focus(Pane::Editor))
    }
}

struct StatementList;

impl ListSpec for StatementList {
    type Source = Vec<String>;
    type Row = String;
    type Key = String;

    const COLUMNS: &'static [Column] = &[Column::text("").shrinks_to(1)];
    const LOG: bool = true;

    fn rows(statements: &Vec<String>) -> &[String] {
        statements
    }

    fn key(statement: &String) -> String {
        statement.clone()
    }

    fn cells<'a>(statement: &'a String, _: &'a Vec<String>, ui: UiContext<'a>) -> Vec<Span<'a>> {
        vec![ui.theme.text(statement)]
    }
}
