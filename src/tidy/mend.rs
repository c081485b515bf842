//! Undoes what authors do to a grid only for its looks: signs in cells of their own, spacer
//! columns, and several rows typed as the lines of one. No text is lost.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::values::Look;
use crate::model::grid::{Grid, RowStyle, SourceKind, Span};
use crate::vocabulary::currency;

pub struct Mended {
    pub grid: Grid,
    /// For each cell, its row and column as printed. Empty if nothing was mended.
    pub origins: Vec<(usize, usize)>,
    pub moves: Rc<Moves>,
}

/// How a mended grid's rows and columns answer to the printed ones.
#[derive(Debug)]
pub struct Moves {
    /// The printed row of each. Empty if they are the same.
    rows: Vec<usize>,
    /// The column that each printed one has become.
    pub columns: Vec<usize>,
}

impl Moves {
    pub fn printed_row(&self, row: usize) -> usize {
        self.rows.get(row).copied().unwrap_or(row)
    }
}

/// A cell that holds text.
struct MendedCell<'g> {
    row: usize,
    rows: usize,
    cols: Range<usize>,
    text: &'g str,
}

pub fn mend(grid: Grid, kind: SourceKind) -> Mended {
    let mended = if kind == SourceKind::Csv { None } else { remake(&grid, kind) };
    let moves = Moves { rows: Vec::new(), columns: (0..grid.width).collect() };
    mended.unwrap_or(Mended { grid, origins: Vec::new(), moves: moves.into() })
}

/// None if the grid needs no mending.
fn remake(grid: &Grid, kind: SourceKind) -> Option<Mended> {
    let is_sheet = kind == SourceKind::Sheet;
    let is_suspect = |text: &str| text.contains('\n') || !is_sheet && is_sign(text);
    if grid.spans.is_empty() && !grid.cells.iter().any(is_suspect) {
        return None;
    }
    let pieces = pieces(grid);
    let rows = pieces.chunk_by(|a, b| a.row == b.row).collect_vec();
    let glued = if is_sheet { Vec::new() } else { glued_columns(&rows) };
    let places = match grid.spans.is_empty() && glued.is_empty() {
        true => (0..grid.width).collect(),
        false => column_places(&pieces, &glued, grid.width),
    };
    // In a PDF the lines of a row have already been judged, by their positions.
    let in_body = |row: &&&[MendedCell<'_>]| {
        kind != SourceKind::Pdf && row[0].row >= grid.header_rows.unwrap_or(0)
    };
    let mut heights = vec![1; grid.height()];
    rows.iter()
        .filter(in_body)
        .for_each(|row| heights[row[0].row] = stacked_rows(row).unwrap_or(1));
    let changed = !places.iter().all_unique() || heights.iter().any(|&height| height > 1);
    changed.then(|| lay_out(grid, &rows, &places, &heights))
}

fn pieces(grid: &Grid) -> Vec<MendedCell<'_>> {
    let spans: HashMap<_, _> = grid.spans.iter().map(|span| ((span.row, span.col), span)).collect();
    let piece = |(row, col): (usize, usize)| {
        let text = Some(grid.cell(row, col).trim()).filter(|text| !text.is_empty())?;
        let (rows, cols) = spans.get(&(row, col)).map_or((1, 1), |span| (span.rows, span.cols));
        let rows = rows.clamp(1, grid.height() - row);
        Some(MendedCell { row, rows, cols: col..col + cols.clamp(1, grid.width - col), text })
    };
    (0..grid.height()).cartesian_product(0..grid.width).filter_map(piece).collect()
}

fn opens_amount(text: &str) -> bool {
    let sign = text.trim_matches(['(', ' ']);
    text == "(" || sign.len() <= "CHF".len() && currency(sign).is_some()
}

fn closes_amount(text: &str) -> bool {
    matches!(text, ")" | "%" | ")%" | "%)")
}

fn is_sign(text: &str) -> bool {
    opens_amount(text) || closes_amount(text)
}

/// The runs of columns that hold one amount between them, as `$`, `(1,204` and `)` do. A column
/// headed `Currency` beside one headed `Amount` is no such run.
fn glued_columns(rows: &[&[MendedCell<'_>]]) -> Vec<Range<usize>> {
    let is_figures = |text: &str| {
        let figures = text.trim_start_matches('(').trim_end_matches(')');
        matches!(Look::of(figures), Look::Number | Look::Year | Look::Missing)
    };
    let pairs = rows.iter().flat_map(|row| row.array_windows());
    let runs = pairs.filter_map(|[left, right]| {
        let belong = opens_amount(left.text) && is_figures(right.text)
            || closes_amount(right.text) && is_figures(left.text);
        belong.then(|| left.cols.end - 1..right.cols.start + 1)
    });
    let holds_two = |run: &Range<usize>, row: &[MendedCell<'_>]| {
        let inside =
            |piece: &&MendedCell<'_>| piece.cols.start < run.end && run.start < piece.cols.end;
        row.iter().filter(inside).filter(|piece| !is_sign(piece.text)).nth(1).is_some()
    };
    runs.unique().filter(|run| !rows.iter().any(|row| holds_two(run, row))).collect()
}

/// The new column of each old one. A new column starts only where one text does after another has
/// ended, so a spacer, or the padding under a merged cell, is none.
fn column_places(pieces: &[MendedCell<'_>], glued: &[Range<usize>], width: usize) -> Vec<usize> {
    let (mut starts, mut ends) = (vec![false; width + 1], vec![false; width + 1]);
    for piece in pieces {
        (starts[piece.cols.start], ends[piece.cols.end]) = (true, true);
    }
    for run in glued {
        for edge in run.start + 1..run.end {
            starts[run.start] |= std::mem::take(&mut starts[edge]);
            ends[run.end] |= std::mem::take(&mut ends[edge]);
        }
    }
    let (mut place, mut ended) = (0, false);
    let places = (0..width).map(|col| {
        ended |= ends[col];
        if starts[col] && std::mem::take(&mut ended) {
            place += 1;
        }
        place
    });
    places.collect()
}

/// How many rows are typed as the lines of this one: each cell has as many lines, one of them a
/// list of names and one a list of amounts. `120` above `(4%)` is one amount with its remark.
fn stacked_rows(row: &[MendedCell<'_>]) -> Option<usize> {
    let count = row.iter().map(|piece| piece.text.lines().count()).all_equal_value().ok()?;
    let is_amounts = |piece: &MendedCell<'_>| {
        let mut lines = piece.text.lines().map(str::trim);
        lines.clone().map(|line| line.starts_with('(')).all_equal()
            && lines.all(|line| Look::of(line) == Look::Number)
    };
    let is_names = |piece: &MendedCell<'_>| {
        piece
            .text
            .lines()
            .all(|line| !line.trim().starts_with(|c: char| c.is_lowercase() || c == '('))
    };
    let is_flat = row.iter().all(|piece| piece.rows == 1);
    (count > 1 && is_flat && is_names(&row[0]) && row[1..].iter().any(is_amounts)).then_some(count)
}

/// `places` has the new column of each old one, and `heights` the new rows that each old one takes.
fn lay_out(old: &Grid, rows: &[&[MendedCell<'_>]], places: &[usize], heights: &[usize]) -> Mended {
    let width = places.last().map_or(0, |last| last + 1);
    let first_of = |place: usize| places.partition_point(|&other| other < place);
    let old_rows =
        heights.iter().enumerate().flat_map(|(row, &height)| std::iter::repeat_n(row, height));
    let old_rows = old_rows.collect_vec();
    let top_of = |row: usize| old_rows.partition_point(|&other| other < row);
    let mut origins =
        old_rows.iter().copied().cartesian_product((0..width).map(first_of)).collect_vec();
    let mut cells = vec![String::new(); origins.len()];
    let mut styles = old_rows
        .iter()
        .map(|&row| old.row_styles.get(row).copied().unwrap_or_default())
        .collect::<Vec<RowStyle>>();
    let mut spans = Vec::new();
    for pieces in rows {
        // A label that starts one empty cell in is indented.
        let MendedCell { row, cols, .. } = &pieces[0];
        if places[cols.start] == 0 {
            styles[top_of(*row)].indent += cols.start as f32;
        }
        for MendedCell { row: old_row, rows, cols, text } in *pieces {
            let (row, col) = (top_of(*old_row), places[cols.start]);
            for (line, text) in text.splitn(heights[*old_row], '\n').enumerate() {
                let index = (row + line) * width + col;
                if cells[index].is_empty() || !is_sign(text) {
                    origins[index] = (*old_row, cols.start);
                }
                cells[index].push_str(text);
            }
            let rows = if *rows > 1 { top_of(old_row + rows) - row } else { 1 };
            let span = Span { row, col, rows, cols: places[cols.end - 1] + 1 - col };
            spans.extend((span.rows > 1 || span.cols > 1).then_some(span));
        }
    }
    let edge = |place: usize| {
        Some((old.edges.get(first_of(place))?.0, old.edges.get(first_of(place + 1) - 1)?.1))
    };
    let typed =
        origins.iter().map_while(|&(row, col)| old.typed.get(row * old.width + col).copied());
    let grid = Grid {
        width,
        cells: cells.into_iter().collect(),
        spans,
        row_styles: styles,
        typed: typed.collect(),
        edges: (0..width).filter_map(edge).collect(),
        caption: old.caption.clone(),
        section: old.section.clone(),
        places: Default::default(),
        ..*old
    };
    Mended { grid, origins, moves: Moves { rows: old_rows, columns: places.to_vec() }.into() }
}
