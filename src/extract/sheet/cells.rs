//! Gathers one sheet, whatever its format, and makes grids of what a reader sees there.

use std::collections::HashMap;
use std::ops::Range;

use calamine::DataRef;

use super::notation::NumberFormat;
use super::print;
use crate::extract::ExtractError;
use crate::extract::regions::{self, DefinedHeaders};
use crate::extract::runs::{self, Font, Runs};
use crate::extract::sparse::{IndexSet, Sparse};
use crate::model::address::Places;
use crate::model::diagnostic::{Diagnostic, FindingKind};
use crate::model::grid::{Grid, RowStyle, Span};

/// A row and a column, from 0.
pub type Position = (usize, usize);

#[derive(Clone, Debug, Default)]
pub struct CellStyle {
    pub notation: NumberFormat,
    pub font: Font,
    /// In ems.
    pub indent: f32,
    /// White text with no fill behind it.
    pub blank: bool,
}

/// Neighbouring rows or columns that are hidden or in an outline.
#[derive(Debug)]
pub struct OutlineBand {
    pub lines: Range<usize>,
    pub hidden: bool,
    /// Their depth in the sheet's outline.
    pub level: usize,
}

/// What a sheet says beside its cells' values and styles.
#[derive(Debug, Default)]
pub struct Markup {
    pub spans: Vec<Span>,
    /// In order.
    pub rows: Vec<OutlineBand>,
    pub cols: Vec<OutlineBand>,
    /// A filter is in force, and is what hides rows.
    pub filtered: bool,
    /// A table's style or a condition may fill cells that have no fill of their own.
    pub painted: bool,
    pub headers: DefinedHeaders,
    /// What shows in the cells that are set in several fonts.
    pub rich: HashMap<Position, String>,
    /// The formulas that have no stored value.
    pub uncalculated: Vec<Position>,
}

impl OutlineBand {
    /// None for lines that are like any others.
    pub fn of(lines: Range<usize>, hidden: bool, level: usize) -> Option<Self> {
        (hidden || level > 0).then_some(Self { lines, hidden, level })
    }
}

#[derive(Debug, Default)]
pub struct SheetCells {
    pub markup: Markup,
    sparse: Sparse,
    /// Of the cells that are bold or indented.
    styles: HashMap<Position, RowStyle>,
    /// The cells that are struck out, or white on white.
    unseen: Vec<Position>,
}

impl SheetCells {
    pub fn new(markup: Markup) -> Self {
        Self { markup, ..Self::default() }
    }

    pub fn put(
        &mut self,
        at: Position,
        value: &DataRef,
        style: &CellStyle,
    ) -> Result<(), ExtractError> {
        let (mut text, mut typed) = print::value(value, &style.notation);
        if text.trim().is_empty() {
            return Ok(());
        } else if let Some(rich) = self.markup.rich.remove(&at) {
            (text, typed) = (rich.into(), false);
        } else if style.font.void || style.blank && !self.markup.painted {
            self.unseen.push(at);
            return Ok(());
        } else if style.font.symbols.is_some() && !typed {
            let mut runs = Runs::default();
            runs.push(&text, style.font);
            text = runs.take().into();
        }
        if text.trim().is_empty() {
            return Ok(());
        }
        let set = RowStyle { indent: style.indent + runs::indent(&text), bold: style.font.bold };
        if set != RowStyle::default() {
            self.styles.insert(at, set);
        }
        self.sparse.put(at.0, at.1, text.trim(), typed)
    }

    /// The tables on the sheet called `name`. What is left out of them goes to `diagnostics`.
    pub fn into_grids(
        self,
        name: &str,
        page: u32,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Grid>, ExtractError> {
        let Self { markup, mut sparse, styles, unseen } = self;
        markup.spans.iter().for_each(|&span| sparse.merge(span));
        // Lines that a filter or an outline folds away are a click from sight, and count in totals.
        let lines = |bands: &[OutlineBand], filtered: bool, folded: bool| -> IndexSet {
            let hidden = bands.iter().filter(|b| b.hidden && (filtered || b.level > 0) == folded);
            hidden.map(|band| band.lines.clone()).collect()
        };
        let both = |folded| {
            (lines(&markup.rows, markup.filtered, folded), lines(&markup.cols, false, folded))
        };
        let ((rows, cols), (folded_rows, folded_cols)) = (both(false), both(true));
        let hidden = sparse.hide(rows, cols);
        let folded = sparse
            .positions()
            .filter(|at| folded_rows.contains(at.0) || folded_cols.contains(at.1));
        let say = |cells: &[Position], what: &str| {
            let (count, first) = (cells.len(), reference(*cells.iter().min()?));
            Some(format!("sheet {name:?} has {what} ({count} in all, from {first})"))
        };
        let remarks = [
            say(&hidden, "cells in hidden rows or columns, which were not read"),
            say(
                &folded.collect::<Vec<_>>(),
                "cells that a filter or an outline hides, which were read",
            ),
            say(&unseen, "cells that are struck out or white on white, which were not read"),
        ];
        diagnostics.extend(remarks.into_iter().flatten().map(Diagnostic::remark));
        diagnostics.extend(say(&markup.uncalculated, "formulas with no stored value").map(
            |said| {
                let message = format!("{said}; open it in a spreadsheet program and save it");
                Diagnostic::finding(FindingKind::Misfit, page, message)
            },
        ));

        let mut sheet = Grid { page, ..sparse.into_grid()? };
        sheet.places.sheet = Some(name.to_owned());
        let mut grids = regions::split(sheet, &markup.headers);
        for grid in &mut grids {
            let rows = 0..grid.height();
            grid.row_styles = rows.map(|row| row_style(grid, row, &styles, &markup.rows)).collect();
        }
        Ok(grids)
    }
}

fn row_style(
    grid: &Grid,
    row: usize,
    styles: &HashMap<Position, RowStyle>,
    bands: &[OutlineBand],
) -> RowStyle {
    let Some(col) = grid.row(row).position(|cell| !cell.is_empty()) else {
        return RowStyle::default();
    };
    let (row, col) = (grid.places.rows.get(row), grid.places.cols.get(col));
    let style = styles.get(&(row, col)).copied().unwrap_or_default();
    let band = bands.get(bands.partition_point(|band| band.lines.end <= row));
    let level = band.filter(|band| band.lines.contains(&row)).map_or(0, |band| band.level);
    RowStyle { indent: style.indent + level as f32, ..style }
}

/// Such as `B5`.
fn reference((row, col): Position) -> String {
    Places::default().reference(row, col)
}
