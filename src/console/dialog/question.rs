//! Asks before something is changed, and shows what would come of it. Only `y` proceeds.

use std::sync::Arc;

use ratatui::layout::Rect;
use strata_widgets::{Motion, Prose, Scroll, text};

use super::{Dialog, Step, WIDTH};
use crate::console::effect::Effect;
use crate::console::keys::{DialogVerb, Place};
use crate::console::link::{Command, Fetch, Order, Reply};
use crate::console::look::{Canvas, Look};
use crate::console::parts::{Field, Part, Sheet};
use crate::model::activity::Level;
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

pub struct Question {
    title: String,
    subjects: Vec<String>,
    consequence: String,
    deed: Deed,
    /// For the decision log.
    note: Option<Field>,
    writing: bool,
}

enum Deed {
    Send(Vec<Command>),
    Dismiss(Vec<FindingId>),
    Decide(Box<Deciding>),
}

#[derive(Default)]
struct Deciding {
    actions: Vec<Action>,
    asked: bool,
    /// What they would come to, or why they would be refused.
    preview: Option<Result<Arc<Preview>, String>>,
    rows: Sheet,
}

impl Deciding {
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

impl Question {
    pub fn command(title: impl Into<String>, commands: Vec<Command>) -> Self {
        Self::new(title.into(), Deed::Send(commands), None)
    }

    /// A steward's decision, which is previewed and can carry a note.
    pub fn decision(title: impl Into<String>, actions: Vec<Action>, note: &str) -> Self {
        Self::new(
            title.into(),
            Deed::Decide(Box::new(Deciding { actions, ..Deciding::default() })),
            Some(note),
        )
    }

    pub fn dismissal(title: impl Into<String>, findings: Vec<FindingId>) -> Self {
        Self::new(title.into(), Deed::Dismiss(findings), Some(""))
    }

    fn new(title: String, deed: Deed, note: Option<&str>) -> Self {
        let note = note.map(Field::paragraph);
        Self { title, subjects: Vec::new(), consequence: String::new(), deed, note, writing: false }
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

    fn deciding(&self) -> Option<&Deciding> {
        if let Deed::Decide(deciding) = &self.deed { Some(deciding) } else { None }
    }

    fn prose<'a>(&'a self, look: Look<'a>) -> Prose<'a> {
        let (theme, mut prose) = (look.theme, Prose::default());
        for subject in &self.subjects {
            prose.bullet(theme.muted("• "), theme.strong(subject));
        }
        if self.deciding().and_then(Deciding::like) == Some(true) {
            prose.bullet(
                theme.muted("• "),
                theme.strong("and the same in every table printed like it"),
            );
        }
        if !self.subjects.is_empty() {
            prose.blank();
        }
        match self.deciding().map(|deciding| (&deciding.preview, deciding.is_ready())) {
            Some((Some(Err(refusal)), _)) => {
                prose.bullet(look.leveled(Level::Error, ""), theme.bad(refusal))
            }
            Some((None, false)) => prose.line(theme.muted("Reading the document with it…")),
            _ if self.consequence.is_empty() => &mut prose,
            _ => prose.line(theme.text(&self.consequence)),
        };
        if let Some(Ok(preview)) = self.deciding().and_then(|deciding| deciding.preview.as_ref()) {
            for warning in &preview.warnings {
                prose.bullet(look.leveled(Level::Warning, ""), theme.warning(warning));
            }
            for effect in &preview.effects {
                prose.line(theme.text(effect));
            }
        }
        prose
    }

    fn commands(&self) -> Vec<Command> {
        let note = self.note.as_ref().map(|note| note.text().trim().to_owned()).unwrap_or_default();
        match &self.deed {
            Deed::Send(commands) => commands.clone(),
            Deed::Dismiss(findings) => {
                vec![Command::Order(Order::Dismiss { findings: findings.clone(), note })]
            }
            Deed::Decide(deciding) => {
                vec![Command::Order(Order::Decide { actions: deciding.actions.clone(), note })]
            }
        }
    }

    fn note_height(&self) -> u16 {
        self.note.as_ref().map_or(0, |_| 1 + NOTE_ROWS)
    }
}

impl Dialog for Question {
    fn title(&self) -> String {
        self.title.clone()
    }

    fn place(&self) -> Place {
        if self.writing { Place::Field } else { Place::Question }
    }

    fn offers(&self, verb: DialogVerb) -> bool {
        match verb {
            DialogVerb::Edit => self.note.is_some(),
            DialogVerb::Like => self.deciding().and_then(Deciding::like).is_some(),
            DialogVerb::Proceed => self.writing || self.deciding().is_none_or(Deciding::is_ready),
            _ => true,
        }
    }

    fn act(&mut self, verb: DialogVerb, _look: Look) -> Step {
        match (verb, &mut self.deed) {
            _ if self.writing => self.writing = false,
            (DialogVerb::Edit, _) => self.writing = true,
            (DialogVerb::Like, Deed::Decide(deciding)) => deciding.toggle_like(),
            (DialogVerb::Proceed, _) => return Step::Then(Effect::Send(self.commands())),
            _ => return Step::Close,
        }
        Step::Stay
    }

    fn step(&mut self, motion: Motion) {
        if let Deed::Decide(deciding) = &mut self.deed {
            deciding.rows.step(motion);
        }
    }

    fn field(&mut self) -> Option<&mut Field> {
        self.note.as_mut().filter(|_| self.writing)
    }

    fn sync(&mut self, _look: Look) -> Vec<Fetch> {
        let Deed::Decide(deciding) = &mut self.deed else { return Vec::new() };
        let asked = std::mem::replace(&mut deciding.asked, true);
        (!asked).then(|| Fetch::Preview(deciding.actions.clone())).into_iter().collect()
    }

    fn receive(&mut self, reply: &Reply) {
        if let (Reply::Preview(actions, preview), Deed::Decide(deciding)) = (reply, &mut self.deed)
            && *actions == deciding.actions
        {
            if let Ok(preview) = preview {
                deciding.rows.show(Arc::new(preview.rows.clone()));
                deciding.rows.changed.clone_from(&preview.changed);
                let first = preview.changed.first().map_or(0, |cell| cell.column);
                (0..first).for_each(|_| deciding.rows.step(Motion::Right));
            }
            deciding.preview = Some(preview.clone());
        }
    }

    fn width(&self) -> u16 {
        if self.deciding().is_some_and(|deciding| deciding.height() > 0) {
            WIDTH_WITH_ROWS
        } else {
            WIDTH
        }
    }

    fn height(&self, width: u16, look: Look) -> u16 {
        let rows = self.deciding().map_or(0, Deciding::height);
        self.prose(look).height(width).saturating_add(rows + self.note_height())
    }

    /// Where room is short, the rows give way first.
    fn draw(&mut self, canvas: &mut Canvas) {
        let (look, prose) = (canvas.look, self.prose(canvas.look));
        canvas.prose(&prose, &mut Scroll::default());
        canvas.take(prose.height(canvas.padded().width).saturating_add(1));
        let is_short = canvas.area.height < self.deciding().map_or(0, Deciding::height) + NOTE_ROWS;
        let room = canvas.area.height.saturating_sub(if is_short && !self.writing {
            1
        } else {
            NOTE_ROWS
        });
        if let Deed::Decide(deciding) = &mut self.deed {
            let area =
                Rect { height: deciding.height().min(room).saturating_sub(1), ..canvas.area };
            deciding.rows.draw(&mut Canvas { look, area, buf: canvas.buf, focused: false });
            canvas.take(deciding.height().min(room));
        }
        if let Some(note) = &mut self.note {
            let area = canvas.padded();
            let indent = text::cells(NOTE_LABEL.len() + 1).min(area.width);
            text::draw(&look.theme.muted(NOTE_LABEL).into(), area, canvas.buf);
            let entry = Rect { x: area.x + indent, width: area.width - indent, ..area };
            let placeholder = if self.writing { "" } else { "none; Tab writes one" };
            note.draw(look.theme, placeholder, self.writing, entry, canvas.buf);
        }
    }
}
