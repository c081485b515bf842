//! Corrections within one table: the roles of its rows, and how its columns are read.

use itertools::Itertools;

use super::{CorrectionReach, Corrections, LayoutCorrection, anchor};
use crate::model::correction::{ColumnKey, LayoutChange, RowRole};
use crate::tidy::frame::Frame;
use crate::tidy::layout::{Layout, LayoutLine, LineRole};

impl Corrections {
    /// Gives rows the roles that stewards chose, which nothing judges again.
    pub fn set_roles(&mut self, layout: &mut Layout, frames: &[Frame<'_>]) {
        for rule in &self.rules {
            let LayoutChange::Role(chosen) = rule.change else { continue };
            let role = match chosen {
                RowRole::Data => LineRole::Data,
                RowRole::Heading => LineRole::Heading,
                RowRole::Total => LineRole::Total,
                RowRole::Title | RowRole::Header | RowRole::Note => LineRole::Note,
            };
            for index in
                layout.lines.iter().positions(|line| rule.names(line, layout, frames)).collect_vec()
            {
                self.applied.insert(rule.id);
                (layout.lines[index].role, layout.lines[index].pinned) = (role, true);
            }
        }
    }

    /// Records what stewards chose for the table's columns.
    pub fn choose_for_columns(&mut self, layout: &mut Layout) {
        let headers = layout.columns.iter().map(|column| column.header.text()).collect_vec();
        let find =
            |keys: &[ColumnKey]| keys.iter().filter_map(|key| key.find(&headers)).collect_vec();
        for rule in self.rules.iter().filter(|rule| rule.covers(layout)).collect_vec() {
            match &rule.change {
                LayoutChange::FillDown(key, fills) => {
                    key.find(&headers)
                        .into_iter()
                        .for_each(|at| layout.columns[at].chosen.fill_down = Some(*fills));
                }
                LayoutChange::Notation(keys, notation) => {
                    find(keys).into_iter().for_each(|at| layout.columns[at].chosen.take(*notation));
                }
                LayoutChange::Unpivot(keys) => layout.unpivoted = Some(find(keys)),
                _ => continue,
            }
            self.applied.insert(rule.id);
        }
    }
}

impl LayoutCorrection {
    fn covers(&self, layout: &Layout) -> bool {
        match &self.reach {
            CorrectionReach::Row((grid, row)) => {
                layout.stretches.iter().any(|of| of.grid == *grid && of.own.contains(row))
            }
            CorrectionReach::Like(likeness, _) => *likeness == layout.likeness,
        }
    }

    fn names(&self, line: &LayoutLine, layout: &Layout, frames: &[Frame<'_>]) -> bool {
        let frame = &frames[layout.stretches[line.stretch as usize].grid];
        line.row.map(|row| row as usize).is_some_and(|row| match &self.reach {
            CorrectionReach::Row(printed) => (frame.index, frame.printed_row(row)) == *printed,
            CorrectionReach::Like(likeness, like) => {
                *likeness == layout.likeness && anchor::is_worded_as(frame, row, like)
            }
        })
    }
}
