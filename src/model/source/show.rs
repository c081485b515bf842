//! The printout that a source map gives of what is sought.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{MappedColumn, MappedTable, Sought, SourceMap, TableKey, nth, window};
use crate::model::address::Address;
use crate::model::correction::RowRole;
use crate::model::grid::{Extraction, Grid, SourceKind};
use crate::model::long_form::{PERIOD, PERIOD_DATE, PERIOD_MONTHS};
use crate::model::outline::GridOutline;
use crate::model::printout::{CellSource, PrintedRow, PrintedTable, Printout, Spot};

/// A printout reaches this far to each side of its cursor, which covers any page of print.
const ROWS_AROUND: usize = 200;
/// The first rows of a longer grid are shown too, since they hold its header.
const TOP_ROWS: usize = 3;

impl SourceMap {
    /// None if this is the map of a reading that has no such table. `fetch` gives one of its grids.
    pub fn show(
        &self,
        sought: &Sought,
        fetch: impl FnOnce(u32) -> Option<Grid>,
    ) -> Option<Printout> {
        let (position, at) = match sought {
            Sought::Cell { table, row, column, amount } => {
                let position = self.position(table)?;
                let column = column
                    .as_deref()
                    .or_else(|| self.tables[position].printer(*row, amount.as_deref()?));
                return self.show_cell(position, *row, column, fetch);
            }
            Sought::Table { table, page } => {
                let position = self.position(table)?;
                let on_page = page.and_then(|page| self.start_on(position, page));
                (position, on_page.unwrap_or(self.tables[position].outline.opening))
            }
            Sought::Spot(Spot::Cell(at)) => match self.holder(*at) {
                Some(position) => (position, *at),
                None => return Some(self.text_of(*self.pages.get(at.grid as usize)?)),
            },
            Sought::Spot(Spot::Page(page)) => {
                let start = |position| Some((position, self.start_on(position, *page)?));
                let Some(first) = (0..self.tables.len()).find_map(start) else {
                    return Some(self.text_of(*page));
                };
                first
            }
            Sought::Spot(Spot::Text(page)) => return Some(self.text_of(*page)),
        };
        let marked = matches!(sought, Sought::Spot(Spot::Cell(_)));
        Some(Printout { marked, ..self.printout(position, at, &fetch(at.grid)?) })
    }

    fn position(&self, key: &TableKey) -> Option<usize> {
        let is_it = |&position: &usize| {
            self.tables.get(position).is_some_and(|table| table.digests.contains(&key.digest))
        };
        [key.position].into_iter().chain(0..self.tables.len()).find(is_it)
    }

    /// A table's first row of data on a page.
    fn start_on(&self, position: usize, page: u32) -> Option<Address> {
        let mut grids = self.tables[position].outline.grids.iter();
        let on_page = grids.find(|of| self.pages.get(of.grid as usize) == Some(&page))?;
        let (rows, _) = on_page.roles.iter().find(|(_, role)| *role == RowRole::Data)?;
        Some(Address { grid: on_page.grid, row: rows.start, col: 0 })
    }

    /// The table that has the row, or else the first of its grid.
    fn holder(&self, at: Address) -> Option<usize> {
        let on_grid = self.tables.iter().enumerate();
        let on_grid = on_grid.filter_map(|(position, table)| Some((position, table.on(at.grid)?)));
        on_grid
            .min_by_key(|(_, outline)| outline.role(at.row).is_none())
            .map(|(position, _)| position)
    }

    fn show_cell(
        &self,
        position: usize,
        row: usize,
        column: Option<&str>,
        fetch: impl FnOnce(u32) -> Option<Grid>,
    ) -> Option<Printout> {
        let table = &self.tables[position];
        let column = column.and_then(|name| table.column(name));
        let own = column.and_then(|column| column.addresses.get(row));
        // Labels may be printed far above their row, and amounts never are.
        let all = table.columns.iter().filter_map(|of| of.addresses.get(row));
        let at = own.or_else(|| all.max_by_key(|at| (at.grid, at.row, Reverse(at.col))))?;
        let grid = fetch(at.grid)?;
        let cell =
            column.and_then(|column| table.cell(column, row, own, &grid, self.extraction.kind));
        Some(Printout { marked: own.is_some(), cell, ..self.printout(position, at, &grid) })
    }

    fn printout(&self, position: usize, at: Address, grid: &Grid) -> Printout {
        let (table, kind, places) = (&self.tables[position], self.extraction.kind, &grid.places);
        let (outline, height) = (table.on(at.grid), grid.height());
        let near = window(at.row as usize, ROWS_AROUND, height);
        let rows = (0..TOP_ROWS.min(near.start)).chain(near.clone()).map(|index| {
            let spans = grid.spans.iter().filter(|span| span.row == index && span.cols > 1);
            let corrected = self
                .corrected
                .iter()
                .filter(|(of, _)| (of.grid, of.row as usize) == (at.grid, index));
            PrintedRow {
                index,
                number: places.row_number(index),
                role: outline.and_then(|outline| outline.role(index as u32)),
                indent: grid.row_styles.get(index).map_or(0, |style| style.indent.round() as u8),
                cells: grid.row(index).map(str::to_owned).collect(),
                spans: spans.map(|span| span.col..grid.width.min(span.col + span.cols)).collect(),
                corrected: corrected.map(|(of, text)| (of.col as usize, text.clone())).collect(),
            }
        });
        let rows = rows.collect_vec();
        let row = rows.iter().rposition(|row| row.index <= at.row as usize).unwrap_or(0);
        let within = |row: usize| Spot::Cell(Address { row: row as u32, ..at });
        let top_of = |grid: u32| Spot::Cell(Address { grid, row: 0, col: 0 });
        let is_read = |grid: &u32| self.tables.iter().any(|table| table.on(*grid).is_some());
        let letters = || (0..grid.width).map(|col| places.column_letters(col)).collect();
        Printout {
            kind,
            page: grid.page,
            sheet: places.sheet.clone(),
            number: places.table,
            caption: grid.caption.clone(),
            letters: (kind != SourceKind::Pdf).then(letters),
            rows,
            height,
            cursor: (row, (at.col as usize).min(grid.width.saturating_sub(1))),
            marked: false,
            cell: None,
            table: Some(PrintedTable {
                title: grid.title().to_owned(),
                position,
                grid: at.grid,
                nth: nth(&self.pages, at.grid),
                likeness: table.likeness.clone(),
                opening: table.opening.clone(),
                columns: table.outline.columns.clone(),
                places: outline.map(|outline| outline.places.clone()).unwrap_or_default(),
            }),
            neighbours: [
                near.start
                    .checked_sub(1)
                    .map(within)
                    .or_else(|| (0..at.grid).rfind(is_read).map(top_of)),
                (near.end < height)
                    .then(|| within(near.end))
                    .or_else(|| (at.grid + 1..self.pages.len() as u32).find(is_read).map(top_of)),
            ],
        }
    }

    /// A row for each line, parted at its wide gaps.
    fn text_of(&self, page: u32) -> Printout {
        let Extraction { kind, pages, prose, .. } = &self.extraction;
        let lines = prose.iter().filter(|of| of.page == page).flat_map(|of| of.text.lines());
        let mut rows =
            lines.map(|line| line.split('\t').map(str::to_owned).collect_vec()).collect_vec();
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let row = |(index, cells): (usize, &mut Vec<String>)| {
            let spans = (cells.len() < width).then(|| cells.len() - 1..width).into_iter().collect();
            cells.resize(width, String::new());
            PrintedRow {
                index,
                number: index + 1,
                spans,
                cells: std::mem::take(cells),
                ..PrintedRow::default()
            }
        };
        Printout {
            kind: *kind,
            page,
            sheet: None,
            number: None,
            caption: None,
            letters: None,
            height: rows.len(),
            rows: rows.iter_mut().enumerate().map(row).collect(),
            cursor: (0, 0),
            marked: false,
            cell: None,
            table: None,
            neighbours: [
                (page > 1).then(|| Spot::Text(page - 1)),
                (page < *pages).then(|| Spot::Text(page + 1)),
            ],
        }
    }
}

impl MappedTable {
    fn column(&self, name: &str) -> Option<&MappedColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The only column that has the digits of `amount` in this row. A view's amount may come from
    /// any of a spread's columns, or a query may have renamed it.
    fn printer(&self, row: usize, amount: &str) -> Option<&str> {
        let digits = |text: &str| {
            text.replace(|c: char| !c.is_ascii_digit(), "").trim_matches('0').to_owned()
        };
        let wanted = Some(digits(amount)).filter(|digits| !digits.is_empty())?;
        let prints = |column: &&MappedColumn| digits(&column.printed[row]) == wanted;
        Some(&self.columns.iter().filter(prints).exactly_one().ok()?.name)
    }

    fn on(&self, grid: u32) -> Option<&GridOutline> {
        self.outline.grids.iter().find(|outline| outline.grid == grid)
    }

    /// `own` is its address in `grid`, unless its value was made from the caption.
    fn cell(
        &self,
        column: &MappedColumn,
        row: usize,
        own: Option<Address>,
        grid: &Grid,
        kind: SourceKind,
    ) -> Option<CellSource> {
        let is_long = self.column(PERIOD_MONTHS).is_some();
        let (printed, header) = match column.name.as_str() {
            // These are worked out from a header, a label or the caption, and stand under no header.
            PERIOD | PERIOD_DATE | PERIOD_MONTHS if column.header == column.name && is_long => {
                (self.column(PERIOD)?, "")
            }
            _ => (column, own.and_then(|at| column.addresses.header(at)).unwrap_or(&column.header)),
        };
        let (own, places) = (own.map(|at| (at.row as usize, at.col as usize)), &grid.places);
        Some(CellSource {
            printed: match (printed.printed.iter().nth(row)?, own) {
                // A label that stands for several rows is printed on one of them.
                ("", Some((row, col))) if !header.is_empty() => grid.cell(row, col).to_owned(),
                (text, _) => text.to_owned(),
            },
            header: header.to_owned(),
            reference: (own.filter(|_| kind != SourceKind::Pdf))
                .map(|(row, col)| places.reference(row, col)),
            bounds: own.and_then(|(row, col)| places.boxes.get(row * grid.width + col).copied()),
        })
    }
}
