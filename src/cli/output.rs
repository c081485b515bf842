//! Results for people and for scripts. Text for people has its control characters escaped, since
//! most of it comes from documents.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use color_eyre::eyre::Result;
use itertools::Itertools;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::Exit;

/// A column is padded to its widest cell, up to this. A wider cell is still printed whole.
const WIDEST_PADDING: usize = 72;

#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `value` with `--json`, and otherwise the lines that `for_people` makes.
    pub fn show(
        self,
        value: &impl Serialize,
        for_people: impl FnOnce() -> Vec<String>,
    ) -> Result<Exit> {
        let mut out = BufWriter::new(io::stdout().lock());
        if self.json {
            serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from)?;
            writeln!(out)?;
        } else {
            for_people().iter().try_for_each(|line| writeln!(out, "{}", escape(line)))?;
        }
        out.flush()?;
        Ok(Exit::Done)
    }
}

/// Progress or a warning, on standard error.
pub fn note(message: &str) {
    let _ = writeln!(io::stderr(), "strata: {}", escape(message));
}

/// As [`note`], but a message of several lines, such as DuckDB's, keeps them.
pub fn error(message: &str) {
    let _ = writeln!(io::stderr(), "strata: {}", escape_lines(message));
}

/// A tab becomes one space, which keeps DuckDB's `^` under the word that it points at.
fn escape_lines(message: &str) -> String {
    message.replace('\t', " ").lines().map(escape).join("\n")
}

pub fn escape(text: &str) -> Cow<'_, str> {
    // Direction overrides would reorder the rest of the line.
    let unsafe_char =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(unsafe_char) {
        return text.into();
    }
    text.chars()
        .map(|c| if unsafe_char(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutputColumn<'a> {
    Text(&'a str),
    Number(&'a str),
}

/// Aligned lines under a header, or just `when_empty`.
pub fn table<R: IntoIterator<Item = String>>(
    columns: &[OutputColumn<'_>],
    rows: impl IntoIterator<Item = R>,
    when_empty: &str,
) -> Vec<String> {
    let rows = rows.into_iter().map(|row| row.into_iter().collect_vec()).collect_vec();
    if rows.is_empty() {
        return vec![when_empty.to_owned()];
    }
    let mut alignment = ColumnWidths::new(columns);
    rows.iter().for_each(|row| alignment.widen_for(row));
    alignment.header().into_iter().chain(rows.iter().map(|row| alignment.line(row))).collect()
}

/// A table's columns, each as wide as the cells that it has been shown.
pub struct ColumnWidths<'a> {
    columns: &'a [OutputColumn<'a>],
    widths: Vec<usize>,
}

impl<'a> ColumnWidths<'a> {
    pub fn new(columns: &'a [OutputColumn<'a>]) -> Self {
        let mut alignment = Self { columns, widths: vec![0; columns.len()] };
        alignment.widen_for(alignment.names());
        alignment
    }

    pub fn widen_for(&mut self, row: impl IntoIterator<Item: AsRef<str>>) {
        for (width, cell) in self.widths.iter_mut().zip(row) {
            *width = escape(cell.as_ref()).width().clamp(*width, WIDEST_PADDING);
        }
    }

    pub fn header(&self) -> [String; 2] {
        [self.line(self.names()), self.line(self.widths.iter().map(|width| "-".repeat(*width)))]
    }

    pub fn line(&self, row: impl IntoIterator<Item: AsRef<str>>) -> String {
        let mut cells =
            itertools::izip!(row, &self.widths, self.columns).map(|(cell, width, column)| {
                let cell = escape(cell.as_ref());
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                if matches!(column, OutputColumn::Number(_)) {
                    padding + &cell
                } else {
                    format!("{cell}{padding}")
                }
            });
        cells.join("  ").trim_end().to_owned()
    }

    fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.columns.iter().map(|(OutputColumn::Text(name) | OutputColumn::Number(name))| *name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_keeps_its_lines_and_shows_no_tab() {
        assert_eq!(escape_lines("a:\n\tb\x1b"), "a:\n b\\u{1b}");
    }

    #[test]
    fn a_table_aligns_wide_characters_and_escapes_control_bytes() {
        let rows = [["給与".to_owned(), "5".to_owned()], ["\x1b[2J".to_owned(), "120".to_owned()]];
        let lines = table(&[OutputColumn::Text("name"), OutputColumn::Number("n")], rows, "");
        assert_eq!(
            lines,
            ["name         n", "---------  ---", "給与         5", "\\u{1b}[2J  120"]
        );
    }
}
