//! Finds the row that a correction was made on, in this edition of its document.

use itertools::Itertools;

use super::GridRow;
use crate::model::correction::Anchor;
use crate::model::grid::Grid;
use crate::model::source::nth;

pub enum Search {
    Found(GridRow),
    /// A row with its label has other cells, of which these are the first.
    Changed {
        was: String,
        now: String,
        row: Anchor,
    },
    Gone,
}

/// A row is the same if all its cells are, be it where it was or the only such row anywhere.
pub fn find(anchor: &Anchor, grids: &[Grid]) -> Search {
    let on_page = grids.iter().positions(|grid| grid.page == anchor.page).nth(anchor.grid);
    let in_place = on_page.map(|grid| (grid, anchor.row));
    let fits = |&(grid, row): &GridRow| {
        row < grids[grid].height() && grids[grid].width == anchor.cells.len()
    };
    let cells = |(grid, row): GridRow| grids[grid].row(row);
    let rows = |grid: usize| (0..grids[grid].height()).map(move |row| (grid, row));
    let only = |test: &dyn Fn(&GridRow) -> bool| {
        let anywhere =
            || (0..grids.len()).flat_map(rows).filter(fits).filter(test).exactly_one().ok();
        in_place.filter(fits).filter(test).or_else(anywhere)
    };
    if let Some(same) = only(&|&row| cells(row).eq(&anchor.cells)) {
        return Search::Found(same);
    }
    let label = |row: GridRow| cells(row).map(str::trim).find(|cell| !cell.is_empty());
    // The label itself may be what has changed.
    let differs_once = |&row: &GridRow| {
        anchor.cells.len() > 1
            && cells(row).zip(&anchor.cells).filter(|(now, was)| now != was).count() == 1
    };
    let kin = only(&|&row| label(row) == Some(anchor.label()))
        .or(in_place.filter(fits).filter(differs_once));
    let Some((grid, row)) = kin else { return Search::Gone };
    let (now, was) = cells((grid, row)).zip(&anchor.cells).find(|(now, was)| now != was).unzip();
    let pages = grids.iter().map(|grid| grid.page).collect_vec();
    Search::Changed {
        was: was.cloned().unwrap_or_default(),
        now: now.unwrap_or_default().to_owned(),
        row: Anchor::of(&grids[grid], nth(&pages, grid as u32), row),
    }
}
