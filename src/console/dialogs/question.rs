//! Asks before something is changed, and shows what would come of it. Only `y` proceeds.

use std::sync::Arc;

use ratatui::layout::Rect;
use strata_widgets::{Motion, Prose, Scroll, text};

use crate::console::canvas::PaneCanvas;
use crate::console::content::{PaneContent, TextField, ValueGrid};
use crate::console::context::UiContext;
use crate::console::effect::{DIALOG_WIDTH, Dialog, DialogOutcome, Effect};
use crate::console::keys::{DialogVerb, KeyScope};
use crate::console::link::{ConsoleCommand, ConsoleReply, Fetch, KbChange};
use crate::model::activity::Severity;
use crate::model::correction::Correction;
use crate::model::ids::FindingId;
use crate::model::preview::Preview;
use crate::model::review::Action;

/// More subjects than this are counted and not listed, so that the question fits 24 rows.
const LISTED: usize = 6;
const NOTE_LABEL: &str = "Note ";
const NOTE_ROWS: u16 = 2;
/// With the rows that would result, of which so many are in view at once.
const WIDTH_WITH_ROWS: u16 = 110;
const PREVIEW_ROWS: u16 = 12;

pub struct QuestionDialog {
    title: String,
    subjects: Vec<String>,
    consequence: String,
    on_yes: ConfirmedAction,
    /// For the decision log.
    note: Option<TextField>,
    writing: bool,
}

enum ConfirmedAction {
    Send(Vec<ConsoleCommand>),
    Dismiss(Vec<FindingId>),
    Decide(Box<PendingDecision>),
}

#[derive(Default)]
struct PendingDecision {
    actions: Vec<Action>,
    asked: bool,
    /// What they would come to, or why they would be refused.
    preview: Option<Result<Arc<Preview>, String>>,
    rows: ValueGrid,
}

impl PendingDecision {
    /// A correction of a table is tried on its document before it can be made.
    fn is_ready(&self) -> bool {
        let must_be_tried = self.actions.iter().any(|action| action.to_try().is_some());
        self.preview.as_ref().map_or(!must_be_tried, Result::is_ok)
    }

    /// Whether its one correction holds for like tables, if it could.
    fn like(&self) -> Option<bool> {
        match self.actions[..] {
            [Action::Correct { correction: Correction::Layout { like, .. }, .. }] => Some(like),
            _ => None,
        }
    }

    fn toggle_like(&mut self) {
        let mut actions = std::mem::take(&mut self.actions);
        if let [Action::Correct { correction: Correction::Layout { like, .. }, .. }] =
            &mut actions[..]
        {
            *like = !*like;
        }
        *self = Self { actions, ..Self::default() };
    }

    fn height(&self) -> u16 {
        match self.rows.rows().rows.len() {
            0 => 0,
            rows => text::cells(rows).min(PREVIEW_ROWS) + 2,
        }
    }
}

impl QuestionDialog {
    pub fn command(title: impl Into<String>, commands: Vec<ConsoleCommand>) -> Self {
        Self::new(title.into(), ConfirmedAction::Send(commands), None)
    }

    /// A steward's decision, which is previewed and can carry a note.
    pub fn decision(title: impl Into<String>, actions: Vec<Action>, note: &str) -> Self {
        Self::new(
            title.into(),
            ConfirmedAction::Decide(Box::new(PendingDecision {
                actions,
                ..PendingDecision::default()
            })),
            Some(note),
        )
    }

    pub fn dismissal(title: impl Into<String>, findings: Vec<FindingId>) -> Self {
        Self::new(title.into(), ConfirmedAction::Dismiss(findings), Some(""))
    }

    fn new(title: String, on_yes: ConfirmedAction, note: Option<&str>) -> Self {
        let note = note.map(TextField::paragraph);
        Self {
            title,
            subjects: Vec::new(),
            consequence: String::new(),
            on_yes,
            note,
            writing: false,
        }
    }

    /// Lists what it would act on.
    pub fn about(mut self, mut subjects: impl ExactSizeIterator<Item = String>) -> Self {
        self.subjects = subjects.by_ref().take(LISTED).collect();
        if subjects.len() > 0 {
            self.subjects.push(format!("and {} more", subjects.len()));
        }
        self
    }

    /// Says what will follow.
    pub fn means(self, consequence: impl Into<String>) -> Self {
        Self { consequence: consequence.into(), ..self }
    }

    fn pending(&self) -> Option<&PendingDecision> {
        if let ConfirmedAction::Decide(decision) = &self.on_yes { Some(decision) } else { None }
    }

    fn prose<'a>(&'a self, ui: UiContext<'a>) -> Prose<'a> {
        let (theme, mut prose) = (ui.theme, Prose::default());
        for subject in &self.subjects {
            prose.bullet(theme.muted("• "), theme.strong(subject));
        }
        if self.pending().and_then(PendingDecision::like) == Some(true) {
            prose.bullet(
                theme.muted("• "),
                theme.strong("and the same in every table printed like it"),
            );
        }
        if !self.subjects.is_empty() {
            prose.blank();
        }
        match self.pending().map(|decision| (&decision.preview, decision.is_ready())) {
            Some((Some(Err(refusal)), _)) => {
                prose.bullet(ui.leveled(Severity::Error, ""), theme.bad(refusal))
            }
            Some((None, false)) => prose.line(theme.muted("Reading the document with it…")),
            _ if self.consequence.is_empty() => &mut prose,
            _ => prose.line(theme.text(&self.consequence)),
        };
        if let Some(Ok(preview)) = self.pending().and_then(|decision| decision.preview.as_ref()) {
            for warning in &preview.warnings {
                prose.bullet(ui.leveled(Severity::Warning, ""), theme.warning(warning));
            }
            for effect in &preview.effects {
                prose.line(theme.text(effect));
            }
        }
        prose
    }

    fn commands(&self) -> Vec<ConsoleCommand> {
        let note = self.note.as_ref().map(|note| note.text().trim().to_owned()).unwrap_or_default();
        match &self.on_yes {
            ConfirmedAction::Send(commands) => commands.clone(),
            ConfirmedAction::Dismiss(findings) => {
                vec![ConsoleCommand::Change(KbChange::Dismiss { findings: findings.clone(), note })]
            }
            ConfirmedAction::Decide(decision) => {
                vec![ConsoleCommand::Change(KbChange::Decide {
                    actions: decision.actions.clone(),
                    note,
                })]
            }
        }
    }

    fn note_height(&self) -> u16 {
        self.note.as_ref().map_or(0, |_| 1 + NOTE_ROWS)
    }
}

impl Dialog for QuestionDialog {
    fn title(&self) -> String {
        self.title.clone()
    }

    fn scope(&self) -> KeyScope {
        if self.writing { KeyScope::Field } else { KeyScope::Question }
    }

    fn offers(&self, verb: DialogVerb) -> bool {
        match verb {
            DialogVerb::Edit => self.note.is_some(),
            DialogVerb::Like => self.pending().and_then(PendingDecision::like).is_some(),
            DialogVerb::Proceed => {
                self.writing || self.pending().is_none_or(PendingDecision::is_ready)
            }
            _ => true,
        }
    }

    fn act(&mut self, verb: DialogVerb, _ui: UiContext) -> DialogOutcome {
        match (verb, &mut self.on_yes) {
            _ if self.writing => self.writing = false,
            (DialogVerb::Edit, _) => self.writing = true,
            (DialogVerb::Like, ConfirmedAction::Decide(decision)) => decision.toggle_like(),
            (DialogVerb::Proceed, _) => return DialogOutcome::Then(Effect::Send(self.commands())),
            _ => return DialogOutcome::Close,
        }
        DialogOutcome::Stay
    }

    fn step(&mut self, motion: Motion) {
        if let ConfirmedAction::Decide(decision) = &mut self.on_yes {
            decision.rows.step(motion);
        }
    }

    fn field(&mut self) -> Option<&mut TextField> {
        self.note.as_mut().filter(|_| self.writing)
    }

    fn sync(&mut self, _ui: UiContext) -> Vec<Fetch> {
        let ConfirmedAction::Decide(decision) = &mut self.on_yes else { return Vec::new() };
        let asked = std::mem::replace(&mut decision.asked, true);
        (!asked).then(|| Fetch::Preview(decision.actions.clone())).into_iter().collect()
    }

    fn receive(&mut self, reply: &ConsoleReply) {
        if let (ConsoleReply::Preview(actions, preview), ConfirmedAction::Decide(decision)) =
            (reply, &mut self.on_yes)
            && *actions == decision.actions
        {
            if let Ok(preview) = preview {
                decision.rows.show(Arc::new(preview.rows.clone()));
                decision.rows.changed.clone_from(&preview.changed);
                let first = preview.changed.first().map_or(0, |cell| cell.column);
                (0..first).for_each(|_| decision.rows.step(Motion::Right));
            }
            decision.preview = Some(preview.clone());
        }
    }

    fn width(&self) -> u16 {
        if self.pending().is_some_and(|decision| decision.height() > 0) {
            WIDTH_WITH_ROWS
        } else {
            DIALOG_WIDTH
        }
    }

    fn height(&self, width: u16, ui: UiContext) -> u16 {
        let rows = self.pending().map_or(0, PendingDecision::height);
        self.prose(ui).height(width).saturating_add(rows + self.note_height())
    }

    /// Where room is short, the rows give way first.
    fn draw(&mut self, canvas: &mut PaneCanvas) {
        let (ui, prose) = (canvas.ui, self.prose(canvas.ui));
        canvas.prose(&prose, &mut Scroll::default());
        canvas.take(prose.height(canvas.padded().width).saturating_add(1));
        let is_short =
            canvas.area.height < self.pending().map_or(0, PendingDecision::height) + NOTE_ROWS;
        let room = canvas.area.height.saturating_sub(if is_short && !self.writing {
            1
        } else {
            NOTE_ROWS
        });
        if let ConfirmedAction::Decide(decision) = &mut self.on_yes {
            let area =
                Rect { height: decision.height().min(room).saturating_sub(1), ..canvas.area };
            decision.rows.draw(&mut PaneCanvas { ui, area, buf: canvas.buf, focused: false });
            canvas.take(decision.height().min(room));
        }
        if let Some(note) = &mut self.note {
            let area = canvas.padded();
            let indent = text::cells(NOTE_LABEL.len() + 1).min(area.width);
            text::draw(&ui.theme.muted(NOTE_LABEL).into(), area, canvas.buf);
            let entry = Rect { x: area.x + indent, width: area.width - indent, ..area };
            let placeholder = if self.writing { "" } else { "none; Tab writes one" };
            note.draw(ui.theme, placeholder, self.writing, entry, canvas.buf);
        }
    }
}
