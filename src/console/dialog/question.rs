//! Asks before something is changed. Only `y` proceeds.

use ratatui::layout::Rect;
use strata_widgets::{Prose, Scroll, Theme, text};

use super::{Dialog, Step};
use crate::console::effect::Effect;
use crate::console::keys::{DialogVerb, Place};
use crate::console::link::{Command, Order};
use crate::console::look::{Canvas, Look};
use crate::console::parts::Field;
use crate::model::review::Action;

/// More subjects than this are counted and not listed, so that the question fits 24 rows.
const LISTED: usize = 6;
const NOTE_LABEL: &str = "Note ";
const NOTE_ROWS: u16 = 2;

pub struct Question {
    title: String,
    subjects: Vec<String>,
    consequence: String,
    deed: Deed,
    writing: bool,
}

enum Deed {
    Send(Vec<Command>),
    Decide(Vec<Action>, Box<Field>),
}

impl Question {
    pub fn command(title: impl Into<String>, commands: Vec<Command>) -> Self {
        Self::new(title.into(), Deed::Send(commands))
    }

    /// A steward's decision, which can carry a note.
    pub fn decision(title: impl Into<String>, actions: Vec<Action>, note: &str) -> Self {
        Self::new(title.into(), Deed::Decide(actions, Box::new(Field::paragraph(note))))
    }

    fn new(title: String, deed: Deed) -> Self {
        Self { title, subjects: Vec::new(), consequence: String::new(), deed, writing: false }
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

    fn prose(&self, theme: &Theme) -> Prose<'_> {
        let mut prose = Prose::default();
        for subject in &self.subjects {
            prose.bullet(theme.muted("• "), theme.strong(subject));
        }
        if !self.subjects.is_empty() {
            prose.blank();
        }
        prose.line(theme.text(&self.consequence));
        prose
    }

    fn commands(&self) -> Vec<Command> {
        match &self.deed {
            Deed::Send(commands) => commands.clone(),
            Deed::Decide(actions, note) => {
                vec![Command::Order(Order::Decide {
                    actions: actions.clone(),
                    note: note.text().trim().into(),
                })]
            }
        }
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
        verb != DialogVerb::Edit || matches!(self.deed, Deed::Decide(..))
    }

    fn act(&mut self, verb: DialogVerb, _look: Look) -> Step {
        match verb {
            _ if self.writing => self.writing = false,
            DialogVerb::Edit => self.writing = true,
            DialogVerb::Proceed => return Step::Then(Effect::Send(self.commands())),
            DialogVerb::Cancel => return Step::Close,
        }
        Step::Stay
    }

    fn field(&mut self) -> Option<&mut Field> {
        match &mut self.deed {
            Deed::Decide(_, note) if self.writing => Some(note),
            _ => None,
        }
    }

    fn height(&self, width: u16, look: Look) -> u16 {
        let note = if self.offers(DialogVerb::Edit) { 1 + NOTE_ROWS } else { 0 };
        self.prose(look.theme).height(width).saturating_add(note)
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let theme = canvas.look.theme;
        let prose = self.prose(theme);
        canvas.prose(&prose, &mut Scroll::default());
        canvas.take(prose.height(canvas.padded().width).saturating_add(1));
        if let Deed::Decide(_, note) = &mut self.deed {
            let area = canvas.padded();
            let indent = text::cells(NOTE_LABEL.len() + 1).min(area.width);
            text::draw(&theme.muted(NOTE_LABEL).into(), area, canvas.buf);
            let entry = Rect { x: area.x + indent, width: area.width - indent, ..area };
            let placeholder = if self.writing { "" } else { "none; Tab writes one" };
            note.draw(theme, placeholder, self.writing, entry, canvas.buf);
        }
    }
}
