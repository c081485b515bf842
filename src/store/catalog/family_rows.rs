//! The list of families that users see, with where each stands in the model.

use std::collections::{BTreeMap, BTreeSet};

use super::Tx;
use super::codec::Json;
use super::versions::Active;
use crate::model::diff::Change;
use crate::model::ids::FamilyId;
use crate::model::listing::{FamilyRow, FamilyState};
use crate::model::ontology::{Placement, RawReason};
use crate::model::review::Item;
use crate::store::Result;
use crate::store::relations::raw_relation;

impl Tx<'_> {
    /// Every family, in fingerprint order, as it stands in the active version.
    pub fn family_rows(&self, active: &Active, open: &[Item]) -> Result<Vec<FamilyRow>> {
        let changes: Option<Vec<Change>> = self.optional(
            "SELECT changes FROM versions WHERE version = ?",
            [active.version],
            |row| Json::get(row, 0),
        )?;
        let changed: BTreeSet<FamilyId> =
            changes.into_iter().flatten().filter_map(|change| change.family).collect();
        let parked: BTreeMap<&FamilyId, &str> = (open.iter().filter(|item| item.is_of_placement()))
            .map(|item| (&item.drift.family, item.drift.reason.as_str()))
            .collect();

        let mut rows = self.bare_family_rows()?;
        for row in &mut rows {
            // A family in parts stands as the one that most needs a look, or else the first in a view.
            let whole = active.ontology.placements.get_key_value(&row.id);
            let parts = whole.into_iter().chain(active.ontology.parts_of(&row.id));
            let rank = |(id, placement): &(&FamilyId, &Placement)| {
                let is_parted = **placement == Placement::RawOnly(RawReason::Parted);
                (!parked.contains_key(id), placement.backing().is_none(), is_parted)
            };
            let (id, placement) = parts.min_by_key(rank).unzip();
            let id = id.unwrap_or(&row.id);
            row.object_type =
                placement.and_then(Placement::backing).map(|(name, _)| name.to_owned());
            let (state, reason) = match (parked.get(id), placement) {
                (Some(reason), _) => (FamilyState::Parked, Some(*reason)),
                (None, None) => (FamilyState::Pending, None),
                (None, Some(Placement::Parked)) => (FamilyState::Parked, None),
                (None, Some(Placement::RawOnly(reason))) => {
                    (FamilyState::RawOnly, Some(reason.explain()))
                }
                (None, Some(Placement::Backing { .. })) if changed.contains(id) => {
                    (FamilyState::Assigned, None)
                }
                (None, Some(Placement::Backing { .. })) => (FamilyState::Retained, None),
            };
            (row.state, row.reason) = (state, reason.map(str::to_owned));
        }
        Ok(rows)
    }

    /// In fingerprint order, and all `Pending`: the ontology says where each stands.
    fn bare_family_rows(&self) -> Result<Vec<FamilyRow>> {
        let sql = "SELECT id, label, columns, tables, documents, rows, headerless FROM families ORDER BY id";
        self.all(sql, [], |row| {
            let (id, label, columns): (FamilyId, String, Vec<String>) =
                (row.get(0)?, row.get(1)?, Json::get(row, 2)?);
            Ok(FamilyRow {
                relation: raw_relation(&id),
                id,
                label: if label.is_empty() { columns.join(", ") } else { label },
                columns,
                tables: row.get(3)?,
                documents: row.get(4)?,
                rows: row.get(5)?,
                headerless: row.get(6)?,
                state: FamilyState::Pending,
                object_type: None,
                reason: None,
                found_in: String::new(),
            })
        })
    }
}
