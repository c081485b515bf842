//! Asks for one piece of text.

use itertools::Itertools;
use strata_widgets::Prose;

use super::{Dialog, Sequel, Step};
use crate::console::effect::Effect;
use crate::console::keys::{DialogVerb, Place};
use crate::console::link::{Fetch, Reply};
use crate::console::look::{Canvas, Look};
use crate::console::parts::{Field, completion};

/// Room for a long path, or a note of a few sentences.
const ENTRY_ROWS: u16 = 3;
const NAME_ROWS: u16 = 3;

pub struct Prompt {
    title: String,
    guidance: &'static str,
    field: Field,
    optional: bool,
    /// Present if it asks for a path.
    completing: Option<Completing>,
    sequel: Sequel,
}

#[derive(Default)]
struct Completing {
    asked: bool,
    /// The names that the path could go on to.
    names: String,
}

impl Prompt {
    /// Tab completes it.
    pub fn for_path(self) -> Self {
        Self { completing: Some(Completing::default()), ..self }
    }

    pub fn new(
        title: impl Into<String>,
        guidance: &'static str,
        text: &str,
        sequel: impl Fn(String, Look) -> Effect + 'static,
    ) -> Self {
        let (title, field) = (title.into(), Field::paragraph(text));
        Self { title, guidance, field, optional: false, completing: None, sequel: Box::new(sequel) }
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
        if self.completing.is_some() { Place::Path } else { Place::Field }
    }

    fn act(&mut self, verb: DialogVerb, look: Look) -> Step {
        match verb {
            DialogVerb::Cancel => Step::Close,
            DialogVerb::Complete => {
                self.completing = Some(Completing { asked: true, names: String::new() });
                Step::Stay
            }
            _ if self.field.is_blank() && !self.optional => Step::Stay,
            _ => Step::Then((self.sequel)(self.field.text().trim().to_owned(), look)),
        }
    }

    fn field(&mut self) -> Option<&mut Field> {
        Some(&mut self.field)
    }

    fn sync(&mut self, _look: Look) -> Vec<Fetch> {
        let asked = self.completing.as_mut().is_some_and(|path| std::mem::take(&mut path.asked));
        asked.then(|| Fetch::Paths(self.field.text())).into_iter().collect()
    }

    fn receive(&mut self, reply: &Reply) {
        if let (Reply::Paths(typed, paths), Some(path)) = (reply, &mut self.completing)
            && *typed == self.field.text()
        {
            self.field = Field::paragraph(&format!("{typed}{}", completion(typed, paths)));
            let folder = typed.rfind('/').map_or(0, |slash| slash + 1);
            path.names = match &paths[..] {
                [] => "No file's name starts like that.".to_owned(),
                [_] => String::new(),
                several => several.iter().map(|path| &path[folder..]).join("  "),
            };
        }
    }

    fn height(&self, width: u16, look: Look) -> u16 {
        let names = self.completing.as_ref().map_or(0, |_| NAME_ROWS);
        Prose::muted(look.theme, self.guidance).height(width) + 1 + ENTRY_ROWS + names
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let theme = canvas.look.theme;
        canvas.lead(Prose::muted(theme, self.guidance).blank());
        let entry = canvas.take(ENTRY_ROWS);
        self.field.draw(theme, "", true, entry, canvas.buf);
        self.completing.iter().for_each(|path| canvas.explain(&path.names));
    }
}
