//! Picks one of several names by typing part of it, or takes a new name.

use ratatui::widgets::StatefulWidget;
use strata_widgets::{Cursor, ListColumn, ListTable, Motion, text};

use crate::console::canvas::PaneCanvas;
use crate::console::content::TextField;
use crate::console::context::UiContext;
use crate::console::effect::{Dialog, DialogOutcome, Effect, TextHandler};
use crate::console::keys::{DialogVerb, KeyScope};

const COLUMNS: &[ListColumn] =
    &[ListColumn::text("").shrinks_to(40), ListColumn::text("").shrinks_to(10)];
const MOST_ROWS: u16 = 22;

#[derive(Clone)]
pub struct PickerChoice {
    pub name: String,
    pub remark: String,
}

/// The text field and the choices that match it.
pub struct ChoiceList {
    field: TextField,
    choices: Vec<PickerChoice>,
    /// Makes a valid name of typed text, or "" if it cannot. None where no new name is taken.
    coin: Option<fn(&str) -> String>,
    cursor: Cursor,
}

impl ChoiceList {
    pub fn new(choices: Vec<PickerChoice>, coin: fn(&str) -> String) -> Self {
        Self { field: TextField::line(""), choices, coin: Some(coin), cursor: Cursor::default() }
    }

    /// An exact match comes first, and a new name last.
    fn matching(&self) -> Vec<PickerChoice> {
        let typed = self.field.text();
        let (needle, coined) = (
            typed.trim().to_lowercase(),
            self.coin.map(|coin| coin(typed.trim())).unwrap_or_default(),
        );
        let matches = |choice: &&PickerChoice| {
            choice.name == coined
                || needle.split(' ').all(|word| choice.name.to_lowercase().contains(word))
        };
        let mut found: Vec<PickerChoice> = self.choices.iter().filter(matches).cloned().collect();
        found.sort_by_key(|choice| choice.name != coined);
        if !coined.is_empty() && found.first().is_none_or(|choice| choice.name != coined) {
            found.push(PickerChoice { name: coined, remark: "new".to_owned() });
        }
        found
    }

    pub fn chosen(&self) -> Option<String> {
        let row = self.cursor.selected().unwrap_or(0);
        self.matching().into_iter().nth(row).map(|choice| choice.name)
    }

    pub fn step(&mut self, motion: Motion) {
        self.cursor.resize(self.matching().len());
        self.cursor.step(motion);
    }

    /// Typing puts the selection back on the best match.
    pub fn field(&mut self) -> &mut TextField {
        self.cursor.select(0);
        &mut self.field
    }

    pub fn height(&self) -> u16 {
        2 + text::cells(self.choices.len() + 1).min(MOST_ROWS)
    }

    pub fn draw(&mut self, canvas: &mut PaneCanvas) {
        let (theme, entry) = (canvas.ui.theme, canvas.take(1));
        let placeholder = if self.coin.is_some() {
            "Type to search, or to give a new name"
        } else {
            "Type to search"
        };
        self.field.draw(theme, placeholder, true, entry, canvas.buf);
        canvas.take(1);
        let found = self.matching();
        self.cursor.resize(found.len());
        let cells =
            |row: usize| vec![theme.text(&found[row].name), theme.muted(&found[row].remark)];
        ListTable::new(theme, COLUMNS, cells).render(canvas.area, canvas.buf, &mut self.cursor);
    }
}

pub struct PickerDialog {
    title: String,
    chooser: ChoiceList,
    on_text: TextHandler,
}

impl PickerDialog {
    /// `coin` makes a valid name of typed text, or "" if it cannot.
    pub fn new(
        title: String,
        choices: Vec<PickerChoice>,
        coin: fn(&str) -> String,
        on_text: impl Fn(String, UiContext) -> Effect + 'static,
    ) -> Self {
        Self { title, chooser: ChoiceList::new(choices, coin), on_text: Box::new(on_text) }
    }

    /// One that takes no new name.
    pub fn menu(
        title: impl Into<String>,
        choices: Vec<PickerChoice>,
        on_text: impl Fn(String, UiContext) -> Effect + 'static,
    ) -> Self {
        let chooser = ChoiceList { coin: None, ..ChoiceList::new(choices, str::to_owned) };
        Self { title: title.into(), chooser, on_text: Box::new(on_text) }
    }
}

impl Dialog for PickerDialog {
    fn title(&self) -> String {
        self.title.clone()
    }

    fn scope(&self) -> KeyScope {
        KeyScope::Picker
    }

    fn act(&mut self, verb: DialogVerb, ui: UiContext) -> DialogOutcome {
        match (verb, self.chooser.chosen()) {
            (DialogVerb::Cancel, _) => DialogOutcome::Close,
            (_, Some(name)) => DialogOutcome::Then((self.on_text)(name, ui)),
            (_, None) => DialogOutcome::Stay,
        }
    }

    fn step(&mut self, motion: Motion) {
        self.chooser.step(motion);
    }

    fn field(&mut self) -> Option<&mut TextField> {
        Some(self.chooser.field())
    }

    fn height(&self, _width: u16, _ui: UiContext) -> u16 {
        self.chooser.height()
    }

    fn draw(&mut self, canvas: &mut PaneCanvas) {
        self.chooser.draw(canvas);
    }
}
