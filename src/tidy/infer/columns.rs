//! Which printed columns make each of a table's. On a page the two need not be the same.

use super::segments::Segment;
use crate::tidy::Audience;
use crate::tidy::frame::Frame;
use crate::tidy::layout::{Layout, LayoutLine, LineRole, Stretch};

pub fn settle(layout: &mut Layout, frames: &[Frame<'_>], first: &Segment<'_>, audience: Audience) {
    let mut columns = ColumnJoiner { layout, frames };
    for column in (0..columns.layout.columns.len()).rev() {
        // A header that is merged over a column names it only if there is something under it.
        if first.zones.header.iter().all(|&row| first.frame.text(row, column).is_empty())
            && columns.is_blank(column)
        {
            columns.merge(column, column.checked_sub(1).unwrap_or(1));
        }
    }
    if audience == Audience::Page {
        (1..columns.layout.columns.len()).rev().for_each(|right| columns.join_halves(right));
    }
}

struct ColumnJoiner<'a> {
    layout: &'a mut Layout,
    frames: &'a [Frame<'a>],
}

impl ColumnJoiner<'_> {
    fn is_filled(&self, line: &LayoutLine, column: usize) -> bool {
        let Stretch { grid, columns, .. } = &self.layout.stretches[line.stretch as usize];
        columns[column].iter().any(|&col| {
            line.row.is_some_and(|row| !self.frames[*grid].text(row as usize, col).is_empty())
        })
    }

    /// The lines that have cells in columns, as headings and notes have not.
    fn rows(&self) -> impl Iterator<Item = &LayoutLine> {
        self.layout
            .lines
            .iter()
            .filter(|line| !matches!(line.role, LineRole::Heading | LineRole::Note))
    }

    /// A column that has only headings is kept, since it shows their depth.
    fn is_blank(&self, column: usize) -> bool {
        !self
            .layout
            .lines
            .iter()
            .any(|line| line.role != LineRole::Note && self.is_filled(line, column))
    }

    /// Gives the cells of column `gone` to its neighbour `kept`.
    fn merge(&mut self, gone: usize, kept: usize) {
        if kept >= self.layout.columns.len() {
            return;
        }
        let has_cells = !self.is_blank(gone);
        for Stretch { columns, .. } in &mut self.layout.stretches {
            let moved = std::mem::take(&mut columns[gone]);
            columns[kept].extend(moved.into_iter().filter(|_| has_cells));
            columns[kept].sort_unstable();
            columns.remove(gone);
        }
        self.layout.columns.remove(gone);
    }

    /// Under a header that spans two columns, cells may be set in either; if no row uses both, they
    /// are one column. So are a header and the cells that are set one column to its side.
    fn join_halves(&mut self, right: usize) {
        let left = right - 1;
        let tiers = |column: usize| &self.layout.columns[column].header.tiers;
        let is_stray = |header: usize, cells: usize| {
            !tiers(header).is_empty()
                && tiers(cells).is_empty()
                && !self.rows().any(|line| self.is_filled(line, header))
        };
        let twins = !tiers(left).is_empty() && tiers(left) == tiers(right);
        if is_stray(right, left)
            && !self.is_blank(left)
            && self.rows().any(|line| self.is_filled(line, left))
        {
            self.merge(left, right);
        } else if is_stray(left, right)
            || twins
                && !self
                    .rows()
                    .any(|line| self.is_filled(line, left) && self.is_filled(line, right))
        {
            self.merge(right, left);
        }
    }
}
