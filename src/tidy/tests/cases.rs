//! Runs the cases in `cases/`, where each printed table stands above what it should become.
//! `cases/README.md` gives their form. With `BLESS=1`, the results are written into the files.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use super::*;
use crate::model::grid::RowStyle;

const OPENING: &str = "=== ";
const DIVIDER: &str = "\n---\n";

fn parse(input: &str) -> (SourceKind, Vec<Grid>) {
    let mut lines = input.lines();
    let kind =
        lines.next().and_then(|name| name.rsplit_once(" (")).unwrap().1.trim_end_matches(')');
    let blocks = lines.collect_vec();
    let grids =
        blocks.split(|line| *line == "@page").zip(1..).map(|(lines, page)| grid_of(lines, page));
    (serde_json::from_value(kind.into()).unwrap(), grids.collect())
}

fn grid_of(lines: &[&str], page: u32) -> Grid {
    let (settings, rows): (Vec<&str>, Vec<&str>) =
        lines.iter().partition(|line| line.starts_with('@'));
    let setting =
        |name| settings.iter().find_map(|line| line[1..].strip_prefix(name)).map(str::trim);
    let style = |row: &&str| RowStyle {
        bold: row.starts_with('!'),
        indent: row.chars().take_while(|c| "!>".contains(*c)).filter(|c| *c == '>').count() as f32,
    };
    let cells = rows
        .iter()
        .map(|row| row.trim_start_matches(['!', '>']).split('|').map(str::trim).collect_vec());
    let cells = cells.collect_vec();
    let is = |row: usize, col: usize, mark| {
        cells.get(row).and_then(|cells| cells.get(col)) == Some(&mark)
    };
    let text = |cell: &&str| {
        if matches!(*cell, "<" | "^") { String::new() } else { cell.replace("\\n", "\n") }
    };
    let grid =
        Grid::from_rows(&cells.iter().map(|row| row.iter().map(text).collect_vec()).collect_vec());
    let spans = (0..grid.height()).cartesian_product(0..grid.width).map(|(row, col)| Span {
        row,
        col,
        rows: 1 + (row + 1..).take_while(|&below| is(below, col, "^")).count(),
        cols: 1 + (col + 1..).take_while(|&right| is(row, right, "<")).count(),
    });
    let edge = |left: &str| left.parse().map(|left: f32| (left, left + 8.0)).unwrap();
    Grid {
        page,
        follows: page > 1,
        caption: setting("caption").map(str::to_owned),
        header_rows: setting("header").map(|count| count.parse().unwrap()),
        edges: setting("edges").into_iter().flat_map(str::split_whitespace).map(edge).collect(),
        typed: setting("typed")
            .into_iter()
            .flat_map(|text| grid.cells.iter().map(move |cell| cell == text))
            .collect(),
        row_styles: rows.iter().map(style).collect(),
        spans: spans
            .filter(|span| span.rows * span.cols > 1 && !grid.cell(span.row, span.col).is_empty())
            .collect(),
        ..grid.clone()
    }
}

fn render(reading: &Reading) -> String {
    let mut out = String::new();
    for table in &reading.tables {
        table.caption.iter().for_each(|caption| writeln!(out, "@caption {caption}").unwrap());
        lines(table).iter().for_each(|line| writeln!(out, "{line}").unwrap());
        for apart in &table.set_apart {
            let cells =
                apart.cells.iter().map(|(column, value)| format!(" {column}={value}")).join("");
            writeln!(out, "- {:?}: {}{cells}", apart.kind, apart.label).unwrap();
        }
        table.totals.iter().for_each(|totals| writeln!(out, "= {totals:?}").unwrap());
    }
    for diagnostic in &reading.diagnostics {
        let kind = diagnostic.kind.map_or_else(|| "Remark".to_owned(), |kind| format!("{kind:?}"));
        writeln!(out, "! {kind}: {diagnostic}").unwrap();
    }
    out
}

#[test]
fn each_case_reads_as_its_file_says() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(file!()).with_extension("");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files =
        files.filter(|file| file.extension().is_some_and(|ending| ending == "txt")).collect_vec();
    assert!(!files.is_empty());
    let mut wrong = String::new();
    for file in files {
        let mut blessed = Vec::new();
        for case in fs::read_to_string(&file).unwrap().split(OPENING).skip(1) {
            let (input, expected) = case.split_once(DIVIDER).unwrap_or((case.trim_end(), ""));
            let (kind, grids) = parse(input);
            let found = render(&read(kind, grids));
            blessed.push(format!("{OPENING}{input}{DIVIDER}{found}"));
            if found.trim_end() != expected.trim_end() {
                writeln!(wrong, "{}: {input}{DIVIDER}{found}", file.display()).unwrap();
            }
        }
        if std::env::var_os("BLESS").is_some() {
            fs::write(&file, blessed.join("\n")).unwrap();
        }
    }
    assert!(wrong.is_empty(), "these cases came out otherwise:\n{wrong}");
}
