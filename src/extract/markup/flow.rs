//! Follows a document's text and tables in reading order, and gives each grid its context.

use itertools::Itertools;

use super::table::{Cell, Table};
use crate::extract::ExtractError;
use crate::model::grid::Grid;

/// A longer paragraph is prose, not a title.
const MAX_CAPTION_CHARS: usize = 200;

/// A longer raised run is not a footnote mark.
const MAX_MARK_CHARS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Body,
    Heading,
    Caption,
}

#[derive(Debug, Default)]
pub struct Flow {
    grids: Vec<Grid>,
    /// The tables that enclose the current position, outermost first.
    open: Vec<Open>,
    /// How many tables have started.
    started: u32,
    paragraph: String,
    context: Context,
}

#[derive(Clone, Debug, Default)]
struct Context {
    section: Option<String>,
    /// The last paragraph, if it could be a table's title.
    caption: Option<String>,
    /// No text has come since the last grid.
    after_grid: bool,
}

#[derive(Debug)]
struct Open {
    table: Table,
    /// Which of the file's tables it is, from 1.
    number: u32,
    /// As it was above the table.
    context: Context,
    /// How many grids came before the table.
    position: usize,
    /// The paragraphs of the current cell.
    lines: Vec<String>,
}

impl Flow {
    /// Adds running text, in which any white space counts as one space.
    pub fn text(&mut self, text: &str) {
        for c in text.chars().filter(|c| !matches!(c, '\u{ad}' | '\u{200b}' | '\u{feff}')) {
            if !c.is_whitespace() {
                self.paragraph.push(c);
            } else if !self.paragraph.is_empty() && !self.paragraph.ends_with([' ', '\n']) {
                self.paragraph.push(' ');
            }
        }
    }

    /// Adds raised text, so that a footnote mark cannot pass for one more digit of an amount.
    pub fn superscript(&mut self, text: &str) {
        let mark = text.trim();
        let is_ordinal = ["st", "nd", "rd", "th"].contains(&mark);
        if is_ordinal || mark.chars().count() > MAX_MARK_CHARS {
            self.text(text);
        } else {
            self.text(&text.chars().map(raise).collect::<String>());
        }
    }

    pub fn line_break(&mut self) {
        self.paragraph.truncate(self.paragraph.trim_end().len());
        self.paragraph.push('\n');
    }

    pub fn end_paragraph(&mut self, role: Role) {
        let paragraph = std::mem::take(&mut self.paragraph);
        let text = paragraph.trim();
        if text.is_empty() {
            return;
        }
        let title = (role != Role::Body || is_title(text)).then(|| text.replace('\n', " "));
        if role == Role::Heading {
            self.context.section.clone_from(&title);
        }
        (self.context.caption, self.context.after_grid) = (title, false);
        if let Some(open) = self.open.last_mut() {
            open.lines.push(text.to_owned());
        }
    }

    pub fn start_table(&mut self) {
        self.end_paragraph(Role::Body);
        self.started += 1;
        self.open.push(Open {
            table: Table::default(),
            number: self.started,
            context: self.context.clone(),
            position: self.grids.len(),
            lines: Vec::new(),
        });
    }

    /// The innermost open table.
    pub fn table(&mut self) -> Option<&mut Table> {
        self.open.last_mut().map(|open| &mut open.table)
    }

    /// Takes the text since the table's start as its caption.
    pub fn end_caption(&mut self) {
        self.end_paragraph(Role::Body);
        if let Some(open) = self.open.last_mut().filter(|open| !open.lines.is_empty()) {
            open.context.caption = Some(open.lines.drain(..).join(" ").replace('\n', " "));
            open.context.after_grid = false;
        }
    }

    /// Takes the text since the last cell as the next one.
    pub fn end_cell(&mut self, cell: Cell) -> Result<(), ExtractError> {
        self.end_paragraph(Role::Body);
        let Some(open) = self.open.last_mut() else { return Ok(()) };
        open.table.push(cell, open.lines.drain(..).join("\n"))
    }

    /// Makes a grid of the table, unless it only lays out text or other tables.
    pub fn end_table(&mut self) -> Result<(), ExtractError> {
        let Some(Open { table, number, context, position, .. }) = self.open.pop() else {
            return Ok(());
        };
        let nests = !self.open.is_empty() || self.grids.len() > position;
        let is_data = table.full_rows() > usize::from(nests) || table.header_rows().is_some();
        if !is_data {
            if let Some(outer) = self.open.last_mut() {
                outer.lines.push(table.into_texts().join(" "));
            }
            return Ok(());
        }
        let Context { section, caption, after_grid: follows } = context;
        self.context = Context { section: section.clone(), caption: None, after_grid: true };
        let mut grid = Grid { section, caption, follows, ..table.into_grid()? };
        grid.places.table = Some(number);
        self.grids.insert(position, grid);
        Ok(())
    }

    pub fn into_grids(self) -> Vec<Grid> {
        self.grids
    }
}

fn is_title(text: &str) -> bool {
    let is_numbered = text.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("table "));
    text.chars().count() <= MAX_CAPTION_CHARS && (is_numbered || !text.ends_with(['.', ';', ',']))
}

fn raise(c: char) -> char {
    const PLAIN: &str = "0123456789+-()abcdefghijklmnoprstuvwxyz";
    const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ";
    PLAIN.find(c).and_then(|index| RAISED.chars().nth(index)).unwrap_or(c)
}
