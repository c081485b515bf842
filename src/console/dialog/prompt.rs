//! Asks for one piece of text.

use strata_widgets::Prose;

use super::{Dialog, Sequel, Step};
use crate::console::effect::Effect;
use crate::console::keys::{DialogVerb, Place};
use crate::console::look::{Canvas, Look};
use crate::console::parts::Field;

/// Room for a long path, or a note of a few sentences.
const ENTRY_ROWS: u16 = 3;

pub struct Prompt {
    title: String,
    guidance: &'static str,
    field: Field,
    optional: bool,
    sequel: Sequel,
}

impl Prompt {
    pub fn new(
        title: impl Into<String>,
        guidance: &'static str,
        text: &str,
        sequel: impl Fn(String, Look) -> Effect + 'static,
    ) -> Self {
        let (title, field) = (title.into(), Field::paragraph(text));
        Self { title, guidance, field, optional: false, sequel: Box::new(sequel) }
    }

    /// No text is an answer too.
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}

impl Dialog for Prompt {
    fn title(&self) -> String {
        self.title.clone()
    }

    fn place(&self) -> Place {
        Place::Field
    }

    fn act(&mut self, verb: DialogVerb, look: Look) -> Step {
        match verb {
            DialogVerb::Cancel => Step::Close,
            _ if self.field.is_blank() && !self.optional => Step::Stay,
            _ => Step::Then((self.sequel)(self.field.text().trim().to_owned(), look)),
        }
    }

    fn field(&mut self) -> Option<&mut Field> {
        Some(&mut self.field)
    }

    fn height(&self, width: u16, look: Look) -> u16 {
        Prose::muted(look.theme, self.guidance).height(width) + 1 + ENTRY_ROWS
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let theme = canvas.look.theme;
        canvas.lead(Prose::muted(theme, self.guidance).blank());
        self.field.draw(theme, "", true, canvas.padded(), canvas.buf);
    }
}
