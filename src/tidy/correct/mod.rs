//! Stewards' corrections of one document. Cells are set before anything is judged, so that totals,
//! labels and long form all follow them. A change of layout overrules the step that would judge it.

mod anchor;
mod cells;
mod cuts;
mod steer;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use self::anchor::Search;
pub use self::cells::Patches;
use crate::model::context::{Fact, FactOrigin};
use crate::model::correction::{Correction, Lapse, LayoutChange, Likeness, Offered, quoted};
use crate::model::grid::Grid;
use crate::model::ids::DecisionId;

/// A grid's position in its document, and one of its rows.
pub type GridRow = (usize, usize);

#[derive(Default)]
pub struct Corrections {
    /// In the order in which they were made, so that the later of two prevails.
    rules: Vec<Rule>,
    pub patches: Patches,
    pub applied: BTreeSet<DecisionId>,
    pub lapses: Vec<Lapse>,
}

/// A change of layout, and where it holds.
struct Rule {
    id: DecisionId,
    reach: Reach,
    change: LayoutChange,
}

enum Reach {
    /// This row as printed, or the table that has it.
    Row(GridRow),
    /// The tables of this likeness, or their rows with this label.
    Like(Likeness, String),
}

impl Corrections {
    /// Finds each correction's place in the grids, and sets their cells.
    pub fn place(offered: &[Offered], grids: &mut [Grid]) -> Self {
        let mut placed = Self::default();
        for Offered { id, correction } in offered {
            match correction {
                Correction::Layout { change, .. } if change.is_of_file() => {}
                Correction::Layout { row, likeness, like: true, change } => {
                    let reach = Reach::Like(likeness.clone(), row.label().to_owned());
                    placed.rules.push(Rule { id: *id, reach, change: change.clone() });
                }
                Correction::Layout { row, change, .. } => {
                    let found = placed.note(*id, correction, anchor::find(row, grids));
                    placed.rules.extend(found.map(|row| Rule {
                        id: *id,
                        reach: Reach::Row(row),
                        change: change.clone(),
                    }));
                }
                Correction::Cell { row, col, text } => {
                    if let Some(row) = placed.note(*id, correction, anchor::find(row, grids)) {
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

    /// Records whether a correction found its row, and gives the row.
    fn note(&mut self, id: DecisionId, correction: &Correction, search: Search) -> Option<GridRow> {
        let (reason, now) = match search {
            Search::Found(row) => {
                self.applied.insert(id);
                return Some(row);
            }
            Search::Changed { was, now, row } => (
                format!("its row now has {} where it had {}", quoted(&now), quoted(&was)),
                Some(row),
            ),
            Search::Gone => ("its row is no longer printed".to_owned(), None),
        };
        let mut renewed = correction.clone();
        let (Correction::Cell { row, .. } | Correction::Layout { row, .. }) = &mut renewed else {
            return None;
        };
        let (page, is_there) = (Some(now.as_ref().unwrap_or(row).page), now.is_some());
        *row = now.unwrap_or_default();
        self.lapses.push(Lapse { id, reason, renewed: is_there.then_some(renewed), page });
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
                self.lapses.push(Lapse { id: *id, reason, renewed, page: now.page });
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
