//! Asks for one piece of text.

use std::path::PathBuf;

use itertools::Itertools;
use strata_widgets::Prose;

use crate::console::canvas::PaneCanvas;
use crate::console::content::{TextField, completion};
use crate::console::context::UiContext;
use crate::console::effect::{Dialog, DialogOutcome, Effect, TextHandler};
use crate::console::keys::{DialogVerb, KeyScope};
use crate::console::link::{ConsoleCommand, ConsoleReply, Fetch};

/// Room for a long path, or a note of a few sentences.
const ENTRY_ROWS: u16 = 3;
const NAME_ROWS: u16 = 3;

pub struct TextDialog {
    title: String,
    guidance: &'static str,
    field: TextField,
    optional: bool,
    /// Present if it asks for a path.
    completing: Option<PathCompletion>,
    on_text: TextHandler,
}

#[derive(Default)]
struct PathCompletion {
    asked: bool,
    /// The names that the path could go on to.
    names: String,
}

impl TextDialog {
    pub fn new(
        title: impl Into<String>,
        guidance: &'static str,
        text: &str,
        on_text: impl Fn(String, UiContext) -> Effect + 'static,
    ) -> Self {
        let (title, field) = (title.into(), TextField::paragraph(text));
        Self {
            title,
            guidance,
            field,
            optional: false,
            completing: None,
            on_text: Box::new(on_text),
        }
    }

    /// Asks for a path, which Tab completes, and sends the command that is made of it.
    pub fn for_path(
        title: &str,
        guidance: &'static str,
        text: &str,
        command: impl Fn(PathBuf) -> ConsoleCommand + 'static,
    ) -> Self {
        let dialog = Self::new(title, guidance, text, move |typed, _| {
            Effect::send(command(typed_path(&typed)))
        });
        Self { completing: Some(PathCompletion::default()), ..dialog }
    }

    /// No text is an answer too.
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}

impl Dialog for TextDialog {
    fn title(&self) -> String {
        self.title.clone()
    }

    fn scope(&self) -> KeyScope {
        if self.completing.is_some() { KeyScope::Path } else { KeyScope::Field }
    }

    fn act(&mut self, verb: DialogVerb, ui: UiContext) -> DialogOutcome {
        match verb {
            DialogVerb::Cancel => DialogOutcome::Close,
            DialogVerb::Complete => {
                self.completing = Some(PathCompletion { asked: true, names: String::new() });
                DialogOutcome::Stay
            }
            _ if self.field.is_blank() && !self.optional => DialogOutcome::Stay,
            _ => DialogOutcome::Then((self.on_text)(self.field.text().trim().to_owned(), ui)),
        }
    }

    fn field(&mut self) -> Option<&mut TextField> {
        Some(&mut self.field)
    }

    fn sync(&mut self, _ui: UiContext) -> Vec<Fetch> {
        let asked = self.completing.as_mut().is_some_and(|path| std::mem::take(&mut path.asked));
        asked.then(|| Fetch::Paths(self.field.text())).into_iter().collect()
    }

    fn receive(&mut self, reply: &ConsoleReply) {
        if let (ConsoleReply::Paths(typed, paths), Some(path)) = (reply, &mut self.completing)
            && *typed == self.field.text()
        {
            self.field = TextField::paragraph(&format!("{typed}{}", completion(typed, paths)));
            let folder = typed.rfind('/').map_or(0, |slash| slash + 1);
            path.names = match &paths[..] {
                [] => "No file's name starts like that.".to_owned(),
                [_] => String::new(),
                several => several.iter().map(|path| &path[folder..]).join("  "),
            };
        }
    }

    fn height(&self, width: u16, ui: UiContext) -> u16 {
        let names = self.completing.as_ref().map_or(0, |_| NAME_ROWS);
        Prose::muted(ui.theme, self.guidance).height(width) + 1 + ENTRY_ROWS + names
    }

    fn draw(&mut self, canvas: &mut PaneCanvas) {
        let theme = canvas.ui.theme;
        canvas.lead(Prose::muted(theme, self.guidance).blank());
        let entry = canvas.take(ENTRY_ROWS);
        self.field.draw(theme, "", true, entry, canvas.buf);
        self.completing.iter().for_each(|path| canvas.explain(&path.names));
    }
}

/// `~/` is the home folder, and the quotes that a terminal puts around a dropped
/// file are not part of it.
fn typed_path(typed: &str) -> PathBuf {
    let typed = typed.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(typed);
    match typed.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => typed.into(),
    }
}
