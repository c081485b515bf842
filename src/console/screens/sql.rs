//! SQL: an editor, its history, and the result of the last statement.

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use itertools::Itertools;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strata_widgets::{Column, Motion, Prose, Scroll};

use super::{Pane, Screen, Slot, is_roomy, slots};
use crate::console::dialog::Prompt;
use crate::console::effect::{Effect, Plan};
use crate::console::keys::ScreenVerb;
use crate::console::link::{Command, Fetch};
use crate::console::look::{Canvas, Look, count};
use crate::console::operations;
use crate::console::parts::{Field, List, Listing, Part, Sheet};
use crate::model::activity::brief;
use crate::model::rows::Rows;

/// The guide names this many views; the Model screen has them all.
const GUIDE_VIEWS: usize = 50;

#[derive(Default)]
enum Run {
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

/// The statement being written, and the earlier ones that can be recalled into it.
struct Editor {
    field: Field,
    /// Newest first, and distinct.
    history: Arc<Vec<String>>,
    /// While an earlier statement is shown: its place in the history, and the text set aside.
    recalled: Option<(usize, String)>,
}

impl Default for Editor {
    fn default() -> Self {
        Self { field: Field::editor(""), history: Arc::default(), recalled: None }
    }
}

impl Editor {
    fn set(&mut self, text: &str) {
        (self.field, self.recalled) = (Field::editor(text), None);
    }

    fn recall(&mut self, earlier: bool) {
        let text = self.field.text();
        // Just after a run the editor holds the newest statement, so the one before it is next.
        let shown = self.recalled.as_ref().map(|(place, _)| *place);
        let shown = shown.or((self.history.first() == Some(&text)).then_some(0));
        let place = if earlier {
            Some(shown.map_or(0, |at| at + 1))
        } else {
            shown.and_then(|at| at.checked_sub(1))
        };
        if place.is_some_and(|place| place >= self.history.len()) {
            return;
        }
        let draft = self.recalled.take().map_or(text, |(_, draft)| draft);
        self.field = Field::editor(place.map_or(&draft, |place| &self.history[place]));
        self.recalled = place.map(|place| (place, draft));
    }
}

impl Part for Editor {
    fn step(&mut self, motion: Motion) {
        if !self.field.climb(motion == Motion::Up) {
            self.recall(motion == Motion::Up);
        }
    }
}

#[derive(Default)]
pub struct Sql {
    editor: Editor,
    history_asked: bool,
    statements: List<StatementList>,
    run: Run,
    sheet: Sheet,
    message: Scroll,
}

impl Sql {
    /// Where the focus goes on arrival: an empty editor is ready for typing.
    pub fn landing(&self) -> Pane {
        if self.editor.field.is_blank() { Pane::Editor } else { Pane::Results }
    }

    pub fn field(&mut self) -> &mut Field {
        &mut self.editor.field
    }

    pub fn run(&mut self, sql: String, now: DateTime<Utc>) -> Command {
        // A statement that was being written is kept in the history, not lost.
        let draft =
            Some(self.editor.field.text().trim().to_owned()).filter(|text| !text.is_empty());
        let earlier = draft.into_iter().chain(self.editor.history.iter().cloned());
        self.editor.history = Arc::new([sql.clone()].into_iter().chain(earlier).unique().collect());
        self.editor.set(&sql);
        (self.sheet, self.message) = Default::default();
        self.run = Run::Running { sql: sql.clone(), since: now };
        Command::Query(sql)
    }

    pub fn receive_rows(&mut self, of: &str, result: Result<Arc<Rows>, String>, took: Duration) {
        if matches!(&self.run, Run::Running { sql, .. } if sql == of) {
            self.run = result.map_or_else(Run::Failed, |rows| {
                self.sheet.show(rows);
                Run::Done(took)
            });
        }
    }

    pub fn receive_history(&mut self, oldest_first: Vec<String>) {
        let all = self.editor.history.iter().cloned().chain(oldest_first.into_iter().rev());
        self.editor.history = Arc::new(all.unique().collect());
    }

    fn draw_results(&mut self, canvas: &mut Canvas) -> Line<'static> {
        let (look, theme) = (canvas.look, canvas.look.theme);
        let mut prose = Prose::default();
        let note = match &self.run {
            Run::Done(took) => {
                self.sheet.draw(canvas);
                let (rows, took) = (self.sheet.rows(), brief(*took));
                let size = count(rows.rows.len(), "row");
                return match rows.truncated {
                    true => theme.warning(format!("the first {size}, in {took}")).into(),
                    false => theme.good(format!("{size} in {took}")).into(),
                };
            }
            Run::Running { since, .. } => {
                let blocker = look.state.locks.holders.iter().find(|party| party.foreign);
                let pid = blocker.map(|party| {
                    party.pid.map_or("Another program".into(), |pid| format!("PID {pid}"))
                });
                let wait =
                    pid.map(|who| format!("{who} has the warehouse open. ")).unwrap_or_default();
                prose.line(vec![
                    theme.text("Running. "),
                    theme.warning(wait),
                    theme.key("x"),
                    theme.text(" cancels."),
                ]);
                theme.accent(format!("● {}", look.age(*since)))
            }
            Run::Failed(error) => {
                prose.line(theme.bad(error)).blank();
                guide(&mut prose, look);
                theme.bad("✗ failed; e edits")
            }
            Run::Cancelled | Run::None => {
                guide(&mut prose, look);
                theme.warning(if matches!(self.run, Run::Cancelled) { "cancelled" } else { "" })
            }
        };
        canvas.prose(&prose, &mut self.message);
        note.into()
    }

    fn save(&self) -> Plan {
        let Run::Done(_) = self.run else { return Err("There is no result to save.") };
        let rows = self.sheet.rows().clone();
        let guidance = match rows.truncated {
            true => {
                "A new file for the rows fetched. For all of them, use `strata query --format csv`."
            }
            false => "The path of a new file.",
        };
        let sequel = move |typed: String, _: Look| {
            Effect::send(Command::Save { rows: rows.clone(), path: operations::path(&typed) })
        };
        Ok(Effect::open(Prompt::new("Save as CSV", guidance, "result.csv", sequel)))
    }
}

/// What there is to query.
fn guide<'a>(prose: &mut Prose<'a>, look: Look<'a>) {
    let (theme, model) = (look.theme, &look.state.model);
    if model.types.is_empty() {
        prose.line(theme.muted(
            "There are no views yet. They appear when a round has modelled some documents.",
        ));
        return;
    }
    prose
        .line(
            theme
                .muted("Each view also has _document, _page, _table, _row, _caption and _section."),
        )
        .blank();
    let views = model.types.iter().zip(model.ontology.object_types.values());
    for (row, object_type) in views.k_largest_by_key(GUIDE_VIEWS, |(row, _)| row.rows) {
        let properties = object_type.properties.iter().map(|property| &property.name).join(", ");
        prose.field(theme.accent(&row.view), theme.text(properties));
    }
}

impl Screen for Sql {
    fn sync(&mut self, look: Look) -> Vec<Fetch> {
        self.statements.update(&self.editor.history, look);
        self.sheet.update();
        let asked = std::mem::replace(&mut self.history_asked, true);
        if asked { Vec::new() } else { vec![Fetch::History] }
    }

    fn layout(&self, area: Rect, _look: Look) -> Vec<Slot> {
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

    fn draw(&mut self, pane: Pane, canvas: &mut Canvas) -> Line<'static> {
        let theme = canvas.look.theme;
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
            Pane::Results => return self.draw_results(canvas),
            _ => self.statements.draw(canvas, "Statements that you run are kept here."),
        }
        Line::default()
    }

    fn part(&mut self, pane: Pane) -> &mut dyn Part {
        match (pane, &self.run) {
            (Pane::Editor, _) => &mut self.editor,
            (Pane::Results, Run::Done(_)) => &mut self.sheet,
            (Pane::Results, _) => &mut self.message,
            _ => &mut self.statements,
        }
    }

    fn plan(&self, verb: ScreenVerb, _pane: Pane, _look: Look) -> Plan {
        match verb {
            ScreenVerb::Run if self.editor.field.is_blank() => Err("There is no statement to run."),
            ScreenVerb::Run => Ok(Effect::Query(self.editor.field.text().trim().to_owned())),
            ScreenVerb::Open => self
                .statements
                .selected()
                .cloned()
                .map(Effect::Query)
                .ok_or("The history is empty."),
            ScreenVerb::Edit => Ok(Effect::Focus(Pane::Editor)),
            ScreenVerb::Leave => Ok(Effect::Focus(Pane::Results)),
            ScreenVerb::Save => self.save(),
            ScreenVerb::Cancel if !matches!(self.run, Run::Running { .. }) => {
                Err("No query is running.")
            }
            _ => Ok(Effect::Adjust),
        }
    }

    fn adjust(&mut self, verb: ScreenVerb) -> Option<Effect> {
        match verb {
            ScreenVerb::Cancel => {
                self.run = Run::Cancelled;
                return Some(Effect::send(Command::CancelQuery));
            }
            ScreenVerb::New => self.editor.set(""),
            ScreenVerb::NewLine => self.editor.field.paste("\n"),
            _ => self.editor.recall(verb == ScreenVerb::Earlier),
        }
        Some(Effect::Focus(Pane::Editor))
    }
}

struct StatementList;

impl Listing for StatementList {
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

    fn cells<'a>(statement: &'a String, _: &'a Vec<String>, look: Look<'a>) -> Vec<Span<'a>> {
        vec![look.theme.text(statement)]
    }
}
