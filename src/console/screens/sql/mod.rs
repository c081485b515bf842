//! SQL: an editor, its history, and the result of the last statement.

mod controls;
mod editor;
mod names;

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use itertools::Itertools;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strata_widgets::{ListColumn, Prose, Scroll};

use self::controls::{SqlPane, SqlVerb};
use self::editor::SqlEditor;
use crate::console::canvas::PaneCanvas;
use crate::console::content::{ListSpec, PaneContent, RowList, ValueGrid};
use crate::console::context::UiContext;
use crate::console::dialogs::TextDialog;
use crate::console::effect::{Destination, Effect, KeyPlan};
use crate::console::keys::KeySection;
use crate::console::link::{ConsoleCommand, ConsoleReply, Fetch};
use crate::console::phrases::count;
use crate::console::screen::{PaneSlot, Screen, ScreenInfo, is_roomy, slots};
use crate::model::activity::brief;
use crate::model::printout::Pointer;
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
    type Pane = SqlPane;
    type Verb = SqlVerb;

    const INFO: ScreenInfo = ScreenInfo {
        no_source: "To see where a row is printed, select its _table and _row too, and any _column.",
        ..ScreenInfo::new("SQL", "SQL: query the views")
    };

    fn keys() -> Vec<KeySection<SqlVerb, SqlPane>> {
        controls::keys()
    }

    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        self.statements.update(self.editor.history(), ui);
        self.grid.update();
        let asked = std::mem::replace(&mut self.history_asked, true);
        if asked { Vec::new() } else { vec![Fetch::History] }
    }

    fn receive(&mut self, reply: &ConsoleReply) {
        match (reply, &self.run) {
            (ConsoleReply::Rows { sql: of, result, took }, QueryStatus::Running { sql, .. })
                if sql == of =>
            {
                self.run = result.clone().map_or_else(QueryStatus::Failed, |rows| {
                    self.grid.show(names::useful_first(&rows).map_or(rows, Arc::new));
                    QueryStatus::Done(*took)
                });
            }
            (ConsoleReply::History(statements), _) => self.editor.remember(statements),
            _ => {}
        }
    }

    fn layout(&self, area: Rect, _ui: UiContext) -> Vec<PaneSlot<SqlPane>> {
        let roomy = is_roomy(area);
        let [editor, history] = Layout::horizontal([Fill(2), Fill(roomy.into())]).areas(area);
        // The statement, a spare row to type in, and the border.
        let rows = self.editor.field.height(editor.width.saturating_sub(4)).saturating_add(3);
        let height = rows.max(if roomy { 7 } else { 4 }).min(area.height / 2);
        let [_, results] = Layout::vertical([Length(height), Fill(1)]).areas(area);
        let [editor, history] = [editor, history].map(|area| Rect { height, ..area });
        if roomy {
            slots(
                [&[SqlPane::Editor], &[SqlPane::Results], &[SqlPane::Statements]],
                [editor, results, history],
            )
        } else {
            slots([&[SqlPane::Editor], &[SqlPane::Results, SqlPane::Statements]], [editor, results])
        }
    }

    fn draw(&mut self, pane: SqlPane, canvas: &mut PaneCanvas) -> Line<'static> {
        let theme = canvas.ui.theme;
        match pane {
            SqlPane::Editor => {
                let placeholder = "Type a query. It can read the views, and change nothing.";
                self.editor.field.draw(
                    theme,
                    placeholder,
                    canvas.focused,
                    canvas.padded(),
                    canvas.buf,
                );
            }
            SqlPane::Results => return self.draw_results(canvas).into(),
            SqlPane::Statements => {
                self.statements.draw(canvas, "Statements that you run are kept here.")
            }
        }
        Line::default()
    }

    fn content(&mut self, pane: SqlPane) -> &mut dyn PaneContent {
        match (pane, &self.run) {
            (SqlPane::Editor, _) => &mut self.editor,
            (SqlPane::Results, QueryStatus::Done(_)) => &mut self.grid,
            (SqlPane::Results, _) => &mut self.message,
            (SqlPane::Statements, _) => &mut self.statements,
        }
    }

    fn plan(&self, verb: SqlVerb, _pane: SqlPane, _ui: UiContext) -> KeyPlan {
        match verb {
            SqlVerb::Run => {
                self.editor.statement().map(Effect::Query).ok_or("There is no statement to run.")
            }
            SqlVerb::Open => self
                .statements
                .selected()
                .cloned()
                .map(Effect::Query)
                .ok_or("The history is empty."),
            SqlVerb::Save => self.save(),
            SqlVerb::Cancel if !matches!(self.run, QueryStatus::Running { .. }) => {
                Err("No query is running.")
            }
            _ => Ok(Effect::Adjust),
        }
    }

    fn pointer(&self, pane: SqlPane) -> Option<Pointer> {
        self.grid.pointer().filter(|_| pane == SqlPane::Results)
    }

    fn adjust(&mut self, verb: SqlVerb, focus: &mut SqlPane, ui: UiContext) -> Option<Effect> {
        match verb {
            SqlVerb::Edit => *focus = SqlPane::Editor,
            SqlVerb::New => {
                self.editor.replace("");
                *focus = SqlPane::Editor;
            }
            SqlVerb::Cancel => {
                self.run = QueryStatus::Cancelled;
                return Some(Effect::send(ConsoleCommand::CancelQuery));
            }
            SqlVerb::Leave => *focus = SqlPane::Results,
            SqlVerb::Complete => match names::complete(&mut self.editor.field, &ui.state.model) {
                Some(names) => return (names.len() > 1).then_some(Effect::Suggest(names)),
                None => *focus = SqlPane::Results,
            },
            SqlVerb::NewLine => self.editor.field.paste("\n"),
            SqlVerb::Earlier => self.editor.recall(true),
            SqlVerb::Later => self.editor.recall(false),
            SqlVerb::Open | SqlVerb::Run | SqlVerb::Save => {}
        }
        None
    }

    /// An empty editor is ready for typing; one with a statement would swallow the next digit.
    fn entrance(&self) -> Option<SqlPane> {
        Some(if self.editor.field.is_blank() { SqlPane::Editor } else { SqlPane::Results })
    }

    fn reveal(&mut self, destination: &Destination, _ui: UiContext) -> Option<SqlPane> {
        let Destination::Query { sql, since } = destination else { return None };
        self.editor.replace(sql);
        (self.grid, self.message) = Default::default();
        self.run = QueryStatus::Running { sql: sql.clone(), since: *since };
        Some(SqlPane::Results)
    }
}

struct StatementList;

impl ListSpec for StatementList {
    type Source = Vec<String>;
    type Row = String;
    type Key = String;

    const COLUMNS: &'static [ListColumn] = &[ListColumn::text("").shrinks_to(1)];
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
