//! Corrections of where tables start and end, and where their headers do.

use itertools::Itertools;

use super::{CorrectionReach, Corrections, LayoutCorrection, anchor};
use crate::model::correction::LayoutChange;
use crate::tidy::Audience;
use crate::tidy::frame::{Frame, GridRow};
use crate::tidy::infer::{Cuts, Segment, tables};
use crate::tidy::text::same_wording;

/// A header that is printed again starts within so many rows of its page's first.
const REPEAT_REACH: usize = 4;

impl Corrections {
    /// Each is made on the tables as those before it leave them, which is how its steward saw them.
    pub fn cuts(&mut self, frames: &[Frame<'_>], audience: Audience) -> Cuts {
        use LayoutChange::{HeaderRows, JoinPrevious, SplitAt, StartAt, TitleRows};
        let mut cuts = Cuts::default();
        for rule in &self.rules {
            if !matches!(
                rule.change,
                TitleRows(_) | HeaderRows(_) | SplitAt | StartAt | JoinPrevious
            ) {
                continue;
            }
            for table in tables(frames, audience, &cuts) {
                for row in rule.rows_in(&table) {
                    self.applied.insert(rule.id);
                    cut(&mut cuts, &rule.change, row, &table);
                }
            }
        }
        cuts
    }
}

impl LayoutCorrection {
    /// The rows of the table that it names, as their frames number them.
    fn rows_in(&self, table: &[Segment<'_>]) -> Vec<GridRow> {
        let rows =
            table.iter().flat_map(|segment| segment.rows.iter().map(|&row| (segment.frame, row)));
        let named = match &self.reach {
            CorrectionReach::Row((grid, printed)) => {
                let is_it = |&(frame, row): &(&Frame<'_>, usize)| {
                    (frame.index, frame.printed_row(row)) == (*grid, *printed)
                };
                rows.filter(is_it).take(1).collect_vec()
            }
            CorrectionReach::Like(likeness, _) if *likeness != table[0].likeness => Vec::new(),
            CorrectionReach::Like(_, like) if self.change.is_of_row() => {
                rows.filter(|&(frame, row)| anchor::is_worded_as(frame, row, like)).collect()
            }
            CorrectionReach::Like(..) => rows.take(1).collect(),
        };
        named.into_iter().map(|(frame, row)| (frame.index, row)).collect()
    }
}

fn cut(cuts: &mut Cuts, change: &LayoutChange, row: GridRow, table: &[Segment<'_>]) {
    let first = &table[0];
    let (titles, header) = (first.zones.titles.len(), first.zones.header.len());
    match *change {
        LayoutChange::TitleRows(rows) => {
            set_head(cuts, table, rows, (titles + header).saturating_sub(rows).max(1))
        }
        LayoutChange::HeaderRows(rows) => set_head(cuts, table, titles, rows),
        LayoutChange::SplitAt => drop(cuts.splits.insert(row)),
        LayoutChange::StartAt => {
            cuts.joins.remove(&row);
            cuts.starts.insert(row);
        }
        LayoutChange::JoinPrevious => {
            // To join what was split is to take the split back.
            let was_split = cuts.splits.remove(&row);
            if !was_split {
                cuts.starts.remove(&first.start());
                cuts.joins.insert(first.start());
            }
        }
        _ => {}
    }
}

/// The table's later segments stay in it, and those that print the header again lose it too.
fn set_head(cuts: &mut Cuts, table: &[Segment<'_>], titles: usize, header: usize) {
    let Some((first, later)) = table.split_first() else { return };
    cuts.heads.insert(first.start(), (titles, header));
    let text = |segment: &Segment<'_>, row: usize| {
        segment.frame.filled(row).map(|(_, text)| text).join(" ")
    };
    let top = first.rows.get(titles).map(|&row| text(first, row)).unwrap_or_default();
    for segment in later {
        let mut rows = segment.rows.iter().take(titles + REPEAT_REACH);
        let again = rows.position(|&row| same_wording(&text(segment, row), &top));
        cuts.heads.extend(again.map(|titles| (segment.start(), (titles, header))));
        cuts.joins.insert(segment.start());
    }
}
