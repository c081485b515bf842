//! Stewards' corrections of one document. Cells are set before anything is judged, so that totals,
//! labels and long form all follow them. A change of layout overrules the step that would judge it.

mod anchor;
mod cells;
mod cuts;
mod steer;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use self::anchor::{Search, Seeker};
pub use self::cells::Patches;
use super::frame::GridRow;
use crate::model::address::Address;
use crate::model::context::{Fact, FactOrigin};
use crate::model::correction::{
    Anchor, Correction, Lapse, LayoutChange, Likeness, Offered, quoted,
};
use crate::model::grid::Grid;
use crate::model::ids::DecisionId;

#[derive(Default)]
pub struct Corrections {
    /// In the order in which they were made, so that the later of two prevails.
    rules: Vec<LayoutCorrection>,
    pub patches: Patches,
    pub applied: BTreeSet<DecisionId>,
    pub lapses: Vec<Lapse>,
}

/// A change of layout, and where it holds.
struct LayoutCorrection {
    id: DecisionId,
    reach: CorrectionReach,
    change: LayoutChange,
}

enum CorrectionReach {
    /// This row as printed, or the table that has it.
    Row(GridRow),
    /// The tables of this likeness, or their rows that are worded as this one.
    Like(Likeness, Anchor),
}

impl Corrections {
    /// Finds each correction's place in the grids, and sets their cells.
    pub fn place(offered: &[Offered], grids: &mut [Grid]) -> Self {
        let mut placed = Self::default();
        for (index, one @ Offered { id, correction }) in offered.iter().enumerate() {
            match correction {
                Correction::Layout { change, .. } if change.is_of_file() => {}
                Correction::Layout { row, likeness, like: true, change } => {
                    let reach = CorrectionReach::Like(likeness.clone(), row.clone());
                    placed.rules.push(LayoutCorrection { id: *id, reach, change: change.clone() });
                }
                Correction::Layout { row, change, .. } => {
                    let found = placed.seek(one, row, grids);
                    placed.rules.extend(found.map(|row| LayoutCorrection {
                        id: *id,
                        reach: CorrectionReach::Row(row),
                        change: change.clone(),
                    }));
                }
                Correction::Cell { .. }
                    if offered[index + 1..]
                        .iter()
                        .any(|later| later.correction.sets_cell_of(correction)) => {}
                Correction::Cell { row, col, text } => {
                    if let Some(row) = placed.seek(one, row, grids) {
                        placed.patches.add(row, *col, text, grids);
                    }
                }
                Correction::ReadPage(_) => drop(placed.applied.insert(*id)),
                Correction::Fact { .. } => {}
            }
        }
        placed.patches.write(grids);
        placed
    }

    /// A correction's row. It is noted as applied if it has one, and otherwise as lapsed.
    fn seek(
        &mut self,
        Offered { id, correction }: &Offered,
        anchor: &Anchor,
        grids: &[Grid],
    ) -> Option<GridRow> {
        let seeker = Seeker { anchor, grids };
        let lapse = match seeker.find() {
            Search::Found(row) => {
                self.applied.insert(*id);
                return Some(row);
            }
            Search::Changed(row) => {
                let renewed = seeker.renew(correction, row);
                let col =
                    if let Some(Correction::Cell { col, .. }) = renewed { col as u32 } else { 0 };
                let at = Some(Address { grid: row.0 as u32, row: row.1 as u32, col });
                Lapse {
                    id: *id,
                    reason: seeker.difference(row),
                    renewed,
                    page: Some(grids[row.0].page),
                    at,
                }
            }
            Search::Gone => {
                let reason = "its row is no longer printed".to_owned();
                Lapse { id: *id, reason, renewed: None, page: Some(anchor.page), at: None }
            }
        };
        self.lapses.push(lapse);
        None
    }

    /// Puts stewards' facts in the place of those that the document states.
    pub fn set_facts(&mut self, offered: &[Offered], facts: &mut Vec<Fact>) {
        let read = facts.clone();
        for Offered { id, correction } in offered {
            let Correction::Fact { name, value, stated } = correction else { continue };
            let now = read.iter().find(|fact| fact.name == *name);
            if let Some(now) =
                now.filter(|now| Some(&now.value) != stated.as_ref() && now.value != *value)
            {
                let (name, value, stated) = (name.clone(), value.clone(), Some(now.value.clone()));
                let reason = format!("the document now states {}", quoted(&now.value));
                let renewed = Some(Correction::Fact { name, value, stated });
                self.lapses.push(Lapse { id: *id, reason, renewed, page: now.page, at: None });
                continue;
            }
            self.applied.insert(*id);
            facts.retain(|fact| fact.name != *name);
            let (name, value) = (name.clone(), value.clone());
            facts.extend((!value.is_empty()).then_some(Fact {
                name,
                value,
                page: None,
                origin: FactOrigin::Steward,
            }));
        }
    }
}
