//! `source`: a cell where it is printed.

use std::path::Path;

use color_eyre::eyre::{Result, WrapErr};
use itertools::Itertools;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::Exit;
use super::output::{Output, escape};
use crate::config::Config;
use crate::model::grid::SourceKind;
use crate::model::ids::TableId;
use crate::model::source::{CellSource, Excerpt};
use crate::model::words::{count, gist};
use crate::pipeline::Kb;
use crate::pipeline::trace::trace;

/// Longer lines of a cell are cut, but for the marked one's.
const CELL_CHARS: usize = 24;

pub async fn source(
    config: &Config,
    table: String,
    row: u64,
    column: &str,
    png: Option<&Path>,
    out: Output,
) -> Result<Exit> {
    let kb = Kb::look(config)?;
    let traced = trace(&kb, &TableId(table), row, column).await?;
    let (document, source) = (traced.document(), &traced.source);
    // Through text, or 72.1 would come out as 72.0999984741211.
    let bounds = source.bounds.map(|edges| edges.map(|edge| edge.to_string().parse::<f64>().ok()));
    let value = json!({
        "document": document, "page": source.page, "printed": source.printed, "header": source.header,
        "cell": source.cell, "box": bounds, "sheet": source.sheet, "table": source.table,
    });
    out.show(&value, || {
        let printed = if source.printed.is_empty() {
            "Nothing".to_owned()
        } else {
            format!("“{}”", source.printed)
        };
        let said = if source.header.is_empty() {
            printed
        } else {
            format!("{printed} under “{}”", source.header)
        };
        [format!("{document}, {}", place(source)), said, String::new()]
            .into_iter()
            .chain(lines(&source.excerpt))
            .collect()
    })?;
    if let Some(file) = png {
        std::fs::write(file, traced.picture(&kb).await?)
            .wrap_err_with(|| format!("cannot write {}", file.display()))?;
    }
    Ok(Exit::Done)
}

fn place(source: &CellSource) -> String {
    let part = match (source.kind, &source.sheet) {
        (SourceKind::Pdf, _) => Some(format!("page {}", source.page)),
        (_, Some(name)) => Some(format!("sheet “{name}”")),
        _ => source.table.map(|number| format!("table {number}")),
    };
    let cell = match (&source.cell, source.bounds) {
        (Some(cell), _) if source.kind == SourceKind::Csv => {
            format!("cell {cell}, on line {}", cell.trim_start_matches(char::is_alphabetic))
        }
        (Some(cell), _) => format!("cell {cell}"),
        (None, Some(bounds)) => format!("box {}", bounds.iter().join(" ")),
        (None, None) if source.printed.is_empty() => "where no cell is printed".to_owned(),
        (None, None) => "in the table's title".to_owned(),
    };
    part.into_iter().chain([cell]).join(", ")
}

/// The grid in aligned columns, with `>` before the cell's row and `[[ ]]` around the cell.
fn lines(excerpt: &Excerpt) -> Vec<String> {
    let mut grid: Vec<Vec<String>> = Vec::new();
    grid.extend(
        excerpt
            .letters
            .iter()
            .map(|letters| [String::new()].iter().chain(letters).cloned().collect()),
    );
    for (index, row) in excerpt.rows.iter().enumerate() {
        grid.extend(row.after_gap.then(|| vec!["  …".to_owned()]));
        let marked = excerpt.marked.filter(|(row, _)| *row == index).map(|(_, col)| col);
        let cell = |(col, text): (usize, &String)| match marked == Some(col) {
            true => {
                format!("[[{text}]]").lines().map(|line| escape(line).into_owned()).collect_vec()
            }
            false => {
                text.lines().map(|line| escape(&gist(line, CELL_CHARS)).into_owned()).collect()
            }
        };
        let number = excerpt.letters.as_ref().map(|_| row.number.to_string()).unwrap_or_default();
        let margin = vec![format!("{} {number}", if marked.is_some() { '>' } else { ' ' })];
        let cells =
            [margin].into_iter().chain(row.cells.iter().enumerate().map(cell)).collect_vec();
        let height = cells.iter().map(Vec::len).max().unwrap_or(1);
        grid.extend((0..height).map(|line| {
            cells.iter().map(|cell| cell.get(line).cloned().unwrap_or_default()).collect()
        }));
    }
    let width = |col: usize| {
        grid.iter().filter_map(|row| row.get(col)).map(|text| text.width()).max().unwrap_or(0)
    };
    let widths = (0..grid.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect_vec();
    let line = |row: &Vec<String>| {
        let padded = row
            .iter()
            .zip(&widths)
            .map(|(text, width)| format!("{text}{}", " ".repeat(width - text.width())));
        padded.format("  ").to_string().trim_end().to_owned()
    };
    let (rows, columns) = excerpt.omitted;
    let omitted = [(rows, "row", "rows"), (columns, "column", "columns")];
    let omitted = omitted
        .iter()
        .filter(|(n, ..)| *n > 0)
        .map(|(n, one, many)| count(*n, one, many))
        .join(" and ");
    let omitted = (!omitted.is_empty()).then(|| format!("({omitted} not shown)"));
    excerpt.caption.iter().cloned().chain(grid.iter().map(line)).chain(omitted).collect()
}
