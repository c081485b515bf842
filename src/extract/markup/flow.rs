//! Follows a document's text and tables in reading order, and gives each grid its context.

use itertools::Itertools;

use super::table::{CellMarkup, MarkupTable};
use crate::extract::runs::{self, Font, Runs};
use crate::extract::{ExtractError, unpaged};
use crate::model::grid::{Extraction, Grid, Passage, RowStyle, SourceKind};
use crate::vocabulary::Term;

/// A longer paragraph is prose, not a title.
const MAX_CAPTION_CHARS: usize = 200;

/// A firm's name, a statement's name, its period, its unit and "unaudited".
const MAX_TITLE_LINES: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ParagraphRole {
    #[default]
    Body,
    Heading,
    Caption,
    /// An item of a list or a link, which makes no title with its neighbours.
    Item,
}

#[derive(Debug, Default)]
pub struct Flow {
    grids: Vec<Grid>,
    /// The paragraphs that are in no grid, a line each.
    prose: String,
    /// The tables that enclose the current position, outermost first.
    open: Vec<OpenTable>,
    /// How many tables have started.
    started: u32,
    paragraph: Paragraph,
    context: Surroundings,
}

#[derive(Debug, Default)]
struct Paragraph {
    runs: Runs,
    /// That of its first words.
    style: RowStyle,
    /// The indent that does not come of white space.
    margin: f32,
    has_words: bool,
    is_link: bool,
}

#[derive(Clone, Debug, Default)]
struct Surroundings {
    section: Option<String>,
    /// The last paragraphs, if they could be a table's title.
    title: Vec<String>,
    /// The next short paragraph adds a line to the title.
    title_is_open: bool,
    /// No text has come since the last grid.
    after_grid: bool,
}

impl Surroundings {
    /// `ACME INC.`, `Balance sheet` and `(in millions)`, one under another, make one title.
    fn pass(&mut self, paragraph: &str, role: ParagraphRole) {
        let line = paragraph.replace('\n', " ");
        let is_numbered = role == ParagraphRole::Caption || Term::Caption.opens(&line);
        let is_title = matches!(role, ParagraphRole::Heading | ParagraphRole::Caption)
            || is_title(&line, is_numbered);
        let is_apart = matches!(role, ParagraphRole::Heading | ParagraphRole::Item)
            || Term::Note.opens(&line)
            || !line.contains(char::is_alphabetic) && self.title.is_empty();
        if !is_title || is_apart || is_numbered || !self.title_is_open {
            self.title.clear();
        } else if self.title.len() == MAX_TITLE_LINES {
            self.title.remove(0);
        }
        if role == ParagraphRole::Heading {
            self.section = Some(line.clone());
        }
        self.title.extend(is_title.then_some(line));
        (self.title_is_open, self.after_grid) = (!is_apart, false);
    }
}

#[derive(Debug)]
struct OpenTable {
    table: MarkupTable,
    /// Which of the file's tables it is, from 1.
    number: u32,
    /// As it was above the table.
    context: Surroundings,
    /// How many grids came before the table.
    position: usize,
    /// The paragraphs of the current cell.
    lines: Vec<String>,
    /// That of the first of them.
    style: RowStyle,
    /// What the pictures in the current cell stand for.
    pictures: Vec<String>,
}

impl Flow {
    /// Adds running text, in which any white space counts as one space, or as an indent.
    pub fn text(&mut self, text: &str, font: Font) {
        let paragraph = &mut self.paragraph;
        if !paragraph.has_words && !font.void {
            paragraph.style =
                RowStyle { indent: paragraph.style.indent + runs::indent(text), bold: font.bold };
            paragraph.has_words = !text.trim().is_empty();
        }
        let seen = text.chars().filter(|c| !matches!(c, '\u{ad}' | '\u{200b}' | '\u{feff}'));
        paragraph
            .runs
            .push(&seen.map(|c| if c == '\n' { ' ' } else { c }).collect::<String>(), font);
    }

    /// Adds a space that is no indent.
    pub fn space(&mut self, font: Font) {
        self.paragraph.runs.push(" ", font);
    }

    /// Says how far in the text that follows is set, in ems, and whether it is a link.
    pub fn place(&mut self, margin: f32, linked: bool) {
        if !self.paragraph.has_words {
            self.paragraph.margin = margin;
        }
        self.paragraph.is_link = linked && (self.paragraph.is_link || !self.paragraph.has_words);
    }

    /// Adds a picture's description, which counts only in a cell that has no text.
    pub fn picture(&mut self, description: &str) {
        if let Some(open) = self.open.last_mut() {
            open.pictures.push(description.split_whitespace().join(" "));
        }
    }

    pub fn line_break(&mut self) {
        self.paragraph.runs.push("\n", Font::default());
    }

    pub fn end_paragraph(&mut self, role: ParagraphRole) {
        let Paragraph { mut runs, style, margin, has_words, is_link } =
            std::mem::take(&mut self.paragraph);
        if !has_words {
            return;
        }
        let text = runs.take();
        let lines = text.lines().map(|line| line.split_whitespace().join(" "));
        let text = lines.filter(|line| !line.is_empty()).join("\n");
        if text.is_empty() {
            return;
        }
        self.context.pass(
            &text,
            if is_link && role == ParagraphRole::Body { ParagraphRole::Item } else { role },
        );
        if let Some(open) = self.open.last_mut() {
            if open.lines.is_empty() {
                open.style = RowStyle { indent: margin + style.indent, ..style };
            }
            open.lines.push(text);
        } else {
            self.prose.extend([&text, "\n"]);
        }
    }

    /// Parts the title so far from whatever follows.
    pub fn rule(&mut self) {
        self.end_paragraph(ParagraphRole::Body);
        self.context.title_is_open = false;
    }

    pub fn start_table(&mut self) {
        self.end_paragraph(ParagraphRole::Body);
        self.started += 1;
        self.open.push(OpenTable {
            table: MarkupTable::default(),
            number: self.started,
            context: self.context.clone(),
            position: self.grids.len(),
            lines: Vec::new(),
            style: RowStyle::default(),
            pictures: Vec::new(),
        });
    }

    /// The innermost open table.
    pub fn table(&mut self) -> Option<&mut MarkupTable> {
        self.open.last_mut().map(|open| &mut open.table)
    }

    /// Takes the text since the table's start as its caption.
    pub fn end_caption(&mut self) {
        self.end_paragraph(ParagraphRole::Body);
        if let Some(open) = self.open.last_mut().filter(|open| !open.lines.is_empty()) {
            open.context.title = open.lines.drain(..).map(|line| line.replace('\n', " ")).collect();
            open.context.after_grid = false;
        }
    }

    /// Takes the text since the last cell as the next one.
    pub fn end_cell(&mut self, cell: CellMarkup) -> Result<(), ExtractError> {
        self.rule();
        let Some(open) = self.open.last_mut() else { return Ok(()) };
        let pictures = open.pictures.drain(..).join(" ");
        let text = if open.lines.is_empty() { pictures } else { open.lines.drain(..).join("\n") };
        open.table.push(cell, text, std::mem::take(&mut open.style))
    }

    /// Makes a grid of the table, unless it only lays out text or other tables.
    pub fn end_table(&mut self) -> Result<(), ExtractError> {
        let Some(OpenTable { table, number, context, position, .. }) = self.open.pop() else {
            return Ok(());
        };
        let nests = !self.open.is_empty() || self.grids.len() > position;
        let is_data = table.full_rows() > usize::from(nests) || table.header_rows().is_some();
        if !is_data {
            match self.open.last_mut() {
                Some(outer) => outer.lines.push(table.into_texts().join(" ")),
                None => self.prose.extend([&table.into_texts().join("\t"), "\n"]),
            }
            return Ok(());
        }
        let Surroundings { section, title, after_grid: follows, .. } = context;
        self.context =
            Surroundings { section: section.clone(), after_grid: true, ..Surroundings::default() };
        let caption = (!title.is_empty()).then(|| title.join(" "));
        let grids = table.into_grids(caption)?.into_iter().enumerate().map(|(index, mut grid)| {
            grid.places.table = Some(number);
            let follows = if index == 0 { follows } else { grid.caption.is_none() };
            Grid { section: section.clone(), follows, ..grid }
        });
        self.grids.splice(position..position, grids);
        Ok(())
    }

    pub fn finish(self, kind: SourceKind, title: Option<String>) -> Extraction {
        let prose = vec![Passage { page: 1, text: self.prose }];
        Extraction { prose, ..unpaged(kind, title, self.grids) }
    }
}

/// Whether a paragraph is short, and no sentence. The point of `ACME INC.` ends none.
fn is_title(text: &str, is_numbered: bool) -> bool {
    let last = text.rsplit(' ').next().unwrap_or(text);
    let is_short_form = last.starts_with(char::is_uppercase)
        && last.len() <= "Corp.".len()
        && !text.split(' ').any(|word| word.starts_with(char::is_lowercase));
    let is_sentence = text.ends_with([';', ',']) || text.ends_with('.') && !is_short_form;
    text.chars().count() <= MAX_CAPTION_CHARS && (is_numbered || !is_sentence)
}
