//! Text entry.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::Widget;
use strata_widgets::{Theme, text};
use tui_textarea::{CursorMove, TextArea, WrapMode};

pub struct TextField {
    area: TextArea<'static>,
    multiline: bool,
}

impl TextField {
    /// One line, which scrolls sideways.
    pub fn line(text: &str) -> Self {
        Self::new(text, WrapMode::None, false)
    }

    /// One line, which wraps.
    pub fn paragraph(text: &str) -> Self {
        Self::new(text, WrapMode::WordOrGlyph, false)
    }

    pub fn editor(text: &str) -> Self {
        Self::new(text, WrapMode::WordOrGlyph, true)
    }

    fn new(text: &str, wrap: WrapMode, multiline: bool) -> Self {
        let mut field = Self { area: TextArea::default(), multiline };
        field.area.set_wrap_mode(wrap);
        field.area.set_cursor_line_style(Style::new());
        field.paste(text);
        field
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    /// About how many rows its text takes when wrapped.
    pub fn height(&self, width: u16) -> u16 {
        let rows = |line: &String| text::wrap(&line.as_str().into(), width.into()).len();
        text::cells(self.area.lines().iter().map(rows).sum())
    }

    /// The cursor's line, as far as the cursor.
    pub fn before_cursor(&self) -> String {
        let cursor = self.area.cursor();
        self.area.lines()[cursor.0].chars().take(cursor.1).collect()
    }

    pub fn is_blank(&self) -> bool {
        self.area.lines().iter().all(|line| line.trim().is_empty())
    }

    /// Ctrl-U clears the line, as in a shell.
    pub fn key(&mut self, key: KeyEvent) {
        if (key.code, key.modifiers) == (KeyCode::Char('u'), KeyModifiers::CONTROL) {
            self.area.move_cursor(CursorMove::End);
            if !self.before_cursor().is_empty() {
                self.area.delete_line_by_head();
            }
            return;
        }
        self.area.input(key);
        if !self.multiline && self.area.lines().len() > 1 {
            self.area.undo();
        }
    }

    /// Terminals send a pasted line break as a carriage return, a line feed or both.
    pub fn paste(&mut self, pasted: &str) {
        let pasted = pasted.replace("\r\n", "\n");
        let separator = if self.multiline { "\n" } else { " " };
        self.area.insert_str(pasted.split(['\r', '\n']).map(text::clean).join(separator));
    }

    /// Moves the cursor a row, and says whether there was one to move to.
    pub fn climb(&mut self, up: bool) -> bool {
        let before = self.area.cursor();
        self.area.move_cursor(if up { CursorMove::Up } else { CursorMove::Down });
        self.area.cursor() != before
    }

    /// `placeholder` shows while it is empty.
    pub fn draw(
        &mut self,
        theme: &Theme,
        placeholder: &str,
        typing: bool,
        area: Rect,
        buf: &mut Buffer,
    ) {
        self.area.set_style(theme.text);
        self.area.set_cursor_style(if typing { Style::new().reversed() } else { Style::new() });
        self.area.set_placeholder_text(placeholder);
        self.area.set_placeholder_style(theme.muted);
        if !area.is_empty() {
            self.area.render(area, buf);
        }
    }
}

/// What all of `names` have after `typed`, which each starts with.
pub fn completion(typed: &str, names: &[String]) -> String {
    let mut rests = names.iter().filter_map(|name| name.get(typed.len()..));
    let first = rests.next().unwrap_or_default();
    let shared = |rest: &str| first.chars().zip(rest.chars()).take_while(|(a, b)| a == b).count();
    first.chars().take(rests.map(shared).min().unwrap_or(usize::MAX)).collect()
}
