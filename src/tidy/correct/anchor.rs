//! Finds the row that a correction was made on, in this edition of its document. Where that is in
//! any doubt the correction lapses, since a wrong row would be a wrong number.

use itertools::Itertools;

use crate::model::correction::{Anchor, Correction, quoted};
use crate::model::grid::Grid;
use crate::model::source::nth;
use crate::tidy::frame::{Frame, GridRow};
use crate::tidy::text::same_wording;

pub enum Search {
    Found(GridRow),
    /// This row is probably what has become of it.
    Changed(GridRow),
    Gone,
}

pub struct Seeker<'a> {
    pub anchor: &'a Anchor,
    pub grids: &'a [Grid],
}

impl Seeker<'_> {
    /// Its own grid has the first word, since another table may well print the same row.
    pub fn find(&self) -> Search {
        let own = self.own_grid().filter(|&grid| self.is_like_own(grid));
        let all = || 0..self.grids.len();
        let may_have_moved = own.is_none() || !self.anchor.title.is_empty();
        if let Some(row) = self.pick(own, Self::is_same) {
            Search::Found(row)
        } else if let Some(row) = self.pick(own, Self::has_label) {
            Search::Changed(row)
        } else if let Some(row) = self.pick(all(), Self::is_same).filter(|_| may_have_moved) {
            Search::Found(row)
        } else {
            let relabelled = self.place().filter(|&row| self.differs_once(row));
            self.pick(all(), Self::has_label).or(relabelled).map_or(Search::Gone, Search::Changed)
        }
    }

    /// Why `at` is not taken for the row.
    pub fn difference(&self, at: GridRow) -> String {
        let (Anchor { cells, title, .. }, grid) = (self.anchor, &self.grids[at.0]);
        let other = grid.row(at.1).zip(cells).find(|(now, was)| now != was);
        match (self.lost_head(at), other) {
            (Some(head), _) => format!("its column is no longer headed {}", quoted(head)),
            (_, Some((now, was))) => {
                format!("its row now has {} where it had {}", quoted(now), quoted(was))
            }
            _ if grid.width != cells.len() => "its table now has other columns".to_owned(),
            _ if grid.title() != title => {
                format!("its table is now titled {}", quoted(grid.title()))
            }
            _ => "its row is now in another place".to_owned(),
        }
    }

    /// The same correction of the row `at`. A cell follows its header, if that is still there.
    pub fn renew(&self, correction: &Correction, at: GridRow) -> Option<Correction> {
        let pages = self.grids.iter().map(|grid| grid.page).collect_vec();
        let now = Anchor::of(&self.grids[at.0], nth(&pages, at.0 as u32), at.1);
        let mut renewed = correction.clone();
        match &mut renewed {
            Correction::Cell { row, col, .. } => {
                let heads = if self.lost_head(at).is_none() && now.cells.len() == row.cells.len() {
                    row.heads.clone()
                } else {
                    let (_, head) = row.heads.last()?;
                    let headed = (0..now.cells.len()).filter(|&col| self.is_above(at, col, head));
                    *col = headed.exactly_one().ok()?;
                    vec![(*col, head.clone())]
                };
                *row = Anchor { heads, ..now };
            }
            Correction::Layout { row, .. } => *row = now,
            Correction::ReadPage(_) | Correction::Fact { .. } => {}
        }
        Some(renewed)
    }

    fn own_grid(&self) -> Option<usize> {
        self.grids.iter().positions(|grid| grid.page == self.anchor.page).nth(self.anchor.grid)
    }

    /// Where it was, if there is still a row.
    fn place(&self) -> Option<GridRow> {
        let grid = self.own_grid().filter(|&grid| self.anchor.row < self.grids[grid].height())?;
        Some((grid, self.anchor.row))
    }

    /// Of the rows of these grids that pass the test, the one in its place, or else the only one.
    fn pick(
        &self,
        grids: impl IntoIterator<Item = usize> + Clone,
        test: fn(&Self, GridRow) -> bool,
    ) -> Option<GridRow> {
        let passes = |row: &GridRow| test(self, *row);
        let in_place = self.place().filter(|(own, _)| grids.clone().into_iter().contains(own));
        let rows = |grid: usize| (0..self.grids[grid].height()).map(move |row| (grid, row));
        in_place
            .filter(passes)
            .or_else(|| grids.into_iter().flat_map(rows).filter(passes).exactly_one().ok())
    }

    fn is_like_own(&self, grid: usize) -> bool {
        let grid = &self.grids[grid];
        grid.title() == self.anchor.title && grid.width == self.anchor.cells.len()
    }

    fn is_same(&self, at: GridRow) -> bool {
        self.is_like_own(at.0)
            && self.grids[at.0].row(at.1).eq(&self.anchor.cells)
            && self.lost_head(at).is_none()
    }

    fn has_label(&self, (grid, row): GridRow) -> bool {
        self.grids[grid].row(row).map(str::trim).find(|cell| !cell.is_empty())
            == Some(self.anchor.label())
    }

    fn differs_once(&self, (grid, row): GridRow) -> bool {
        let pairs = self.grids[grid].row(row).zip(&self.anchor.cells);
        self.is_like_own(grid)
            && self.anchor.cells.len() > 1
            && pairs.filter(|(now, was)| now != was).count() == 1
    }

    /// The first of its heads that does not stand above `at`.
    fn lost_head(&self, at: GridRow) -> Option<&str> {
        let mut heads = self.anchor.heads.iter();
        heads.find(|(col, text)| !self.is_above(at, *col, text)).map(|(_, text)| text.as_str())
    }

    fn is_above(&self, (grid, row): GridRow, col: usize, text: &str) -> bool {
        let grid = &self.grids[grid];
        col < grid.width && (0..row).any(|above| grid.cell(above, col) == text)
    }
}

/// Whether a row of another table is the counterpart of `like`: it has the same label, and the same
/// words in the cells that have no figure. `North | All | 31` is that of `North | All | 28`, and not
/// of `North | Hull | 20`.
pub fn is_worded_as(frame: &Frame<'_>, row: usize, like: &Anchor) -> bool {
    let is_words =
        |text: &&str| text.contains(char::is_alphabetic) && !text.contains(char::is_numeric);
    let are_alike =
        |a: &str, b: &str| a == b || a.contains(char::is_alphabetic) && same_wording(a, b);
    let cells = || frame.filled(row).map(|(_, text)| text);
    let theirs = like.cells.iter().map(String::as_str).filter(is_words).join(" ");
    cells().next().is_some_and(|label| are_alike(label, like.label()))
        && are_alike(&cells().filter(is_words).join(" "), &theirs)
}
