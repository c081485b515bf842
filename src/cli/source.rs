//! `source`: a cell where it is printed.

use std::path::Path;

use color_eyre::eyre::{Result, WrapErr, eyre};
use itertools::Itertools;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::Exit;
use super::output::{Output, escape};
use crate::config::Config;
use crate::model::correction::RowRole;
use crate::model::grid::SourceKind;
use crate::model::ids::TableId;
use crate::model::printout::{CellSource, Printout};
use crate::model::source::window;
use crate::model::words::{count, gist, word};
use crate::pipeline::Kb;
use crate::pipeline::trace::{picture, trace_cell};

/// Longer lines of a cell are cut, but for the marked one's.
const CELL_CHARS: usize = 24;
/// So many are shown to each side of the cell, which most terminals have room for.
const ROWS_AROUND: usize = 10;
const COLUMNS_AROUND: usize = 4;
/// The first rows of a long grid are shown too, since they hold its header.
const TOP_ROWS: usize = 3;

pub async fn source(
    config: &Config,
    table: String,
    row: u64,
    column: &str,
    png: Option<&Path>,
    out: Output,
) -> Result<Exit> {
    let kb = Kb::look(config)?;
    let traced = trace_cell(&kb, &TableId(table), row, column).await?;
    let (document, printout) = (&traced.name, &traced.printout);
    let cell = printout.cell.as_ref().ok_or_else(|| eyre!("{document} has no such cell"))?;
    let set = printout.rows[printout.cursor.0]
        .corrected
        .iter()
        .find(|(col, _)| *col == printout.cursor.1);
    let corrected = set.map(|(_, text)| text).filter(|_| printout.marked);
    // Through text, or 72.1 would come out as 72.0999984741211.
    let bounds = cell.bounds.map(|edges| edges.map(|edge| edge.to_string().parse::<f64>().ok()));
    let value = json!({
        "document": document, "page": printout.page, "printed": cell.printed, "header": cell.header,
        "cell": cell.reference, "box": bounds, "sheet": printout.sheet, "table": printout.number,
        "corrected": corrected,
    });
    out.show(&value, || {
        let quoted = |text: &String| (!text.is_empty()).then(|| format!("“{text}”"));
        let said = [
            quoted(&cell.printed).or(Some("Nothing".to_owned())),
            quoted(&cell.header).map(|header| format!(" under {header}")),
            corrected.map(|text| format!(", which a steward has set to “{text}”")),
        ];
        let head = [
            format!("{document}, {}", place(printout, cell)),
            said.into_iter().flatten().collect(),
        ];
        head.into_iter().chain([String::new()]).chain(lines(printout)).collect()
    })?;
    if let Some(file) = png {
        std::fs::write(file, picture(&kb, &traced).await?)
            .wrap_err_with(|| format!("cannot write {}", file.display()))?;
    }
    Ok(Exit::Done)
}

fn place(printout: &Printout, cell: &CellSource) -> String {
    let cell = match (&cell.reference, cell.bounds) {
        (Some(cell), _) if printout.kind == SourceKind::Csv => {
            format!("cell {cell}, on line {}", cell.trim_start_matches(char::is_alphabetic))
        }
        (Some(cell), _) => format!("cell {cell}"),
        (None, Some(bounds)) => format!("box {}", bounds.iter().join(" ")),
        (None, None) if cell.printed.is_empty() => "where no cell is printed".to_owned(),
        (None, None) => "in the table's title".to_owned(),
    };
    printout.place().into_iter().chain([cell]).join(", ")
}

/// The grid in aligned columns, with `>` before the cell's row, `[[ ]]` around the cell, and the
/// role after each row that is not data.
fn lines(printout: &Printout) -> Vec<String> {
    let Printout { letters, rows, cursor, .. } = printout;
    let around = |centre, reach, leading: usize, end| {
        let near = window(centre, reach, end);
        (0..leading.min(near.start)).chain(near).collect_vec()
    };
    let columns = rows.first().map_or(0, |row| row.cells.len());
    let (shown, cols) = (
        around(cursor.0, ROWS_AROUND, TOP_ROWS, rows.len()),
        around(cursor.1, COLUMNS_AROUND, 1, columns),
    );
    let mut grid: Vec<Vec<String>> = Vec::new();
    grid.extend(letters.iter().map(|letters| {
        [String::new()].into_iter().chain(cols.iter().map(|&col| letters[col].clone())).collect()
    }));
    let mut next = 0;
    for &at in &shown {
        let (row, marked) = (&rows[at], printout.marked && at == cursor.0);
        grid.extend(
            (std::mem::replace(&mut next, row.index + 1) != row.index)
                .then(|| vec!["  …".to_owned()]),
        );
        let cell = |&col: &usize| match &row.cells[col] {
            text if marked && col == cursor.1 => {
                format!("[[{text}]]").lines().map(|line| escape(line).into_owned()).collect_vec()
            }
            text => text.lines().map(|line| escape(&gist(line, CELL_CHARS)).into_owned()).collect(),
        };
        let number = letters.as_ref().map(|_| row.number.to_string()).unwrap_or_default();
        let margin = vec![format!("{} {number}", if marked { '>' } else { ' ' })];
        let role = row
            .role
            .iter()
            .filter(|role| **role != RowRole::Data)
            .map(|role| format!("({})", word(role)));
        let cells =
            [margin].into_iter().chain(cols.iter().map(cell)).chain([role.collect()]).collect_vec();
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
    let omitted = [
        (printout.height - shown.len(), "row", "rows"),
        (columns - cols.len(), "column", "columns"),
    ];
    let omitted = omitted
        .iter()
        .filter(|(n, ..)| *n > 0)
        .map(|(n, one, many)| count(*n, one, many))
        .join(" and ");
    let omitted = (!omitted.is_empty()).then(|| format!("({omitted} not shown)"));
    printout.caption.iter().cloned().chain(grid.iter().map(line)).chain(omitted).collect()
}
