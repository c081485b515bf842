//! The one way that a version comes to be. Attaching, proposing and review all end here.

use itertools::Itertools;

use crate::model::diff::{Change, Sign, diff};
use crate::model::drift::Drift;
use crate::model::family::Families;
use crate::model::gate::judge;
use crate::model::ids::{LoadSeq, Version};
use crate::model::ontology::Ontology;
use crate::model::wording::Rewording;
use crate::model::words::count;
use crate::store::StoreError;
use crate::store::catalog::{Active, Epoch, NewVersion, Tx, VersionCause};

#[derive(Debug)]
pub struct Next<'a> {
    pub cause: VersionCause,
    pub author: &'a str,
    pub summary: VersionSummary<'a>,
    pub ontology: &'a Ontology,
    pub watermark: LoadSeq,
    /// The epoch under which a round took the lease. Stewards need none.
    pub epoch: Option<Epoch>,
}

#[derive(Clone, Copy, Debug)]
pub enum VersionSummary<'a> {
    Said(&'a str),
    /// A count of the changes, among them so many readings that take over.
    Counted {
        replaced: u64,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum MintError {
    /// Rebase on the new active version, run the gate again, and retry.
    #[error("another version was minted meanwhile")]
    Conflict,
    #[error("the lease passed to another holder, so this round may not mint")]
    Fenced,
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Adds the version after `base`, within the caller's immediate transaction.
pub fn mint(
    tx: &Tx<'_>,
    base: &Active,
    families: &Families,
    next: &Next<'_>,
) -> Result<Version, MintError> {
    check(tx, base.version, next.epoch)?;
    let changes = diff(&base.ontology, next.ontology);
    let summary = match next.summary {
        VersionSummary::Said(summary) => summary.to_owned(),
        VersionSummary::Counted { replaced } => {
            summarise(tx.tables_between(base.watermark, next.watermark)?, replaced, &changes)
        }
    };
    let new = NewVersion {
        cause: next.cause,
        author: next.author,
        summary: &summary,
        watermark: next.watermark.max(base.watermark),
        ontology: Some(next.ontology),
        changes: &changes,
    };
    let version = tx.swap_version(base.version, &new)?.ok_or(MintError::Conflict)?;
    reevaluate_items(tx, next.ontology, families)?;
    Ok(version)
}

/// As [`mint`], for a version that only shows more tables. It does not read the ontology.
pub fn attach(tx: &Tx<'_>, author: &str, epoch: Epoch) -> Result<Version, MintError> {
    let (base, watermark) = (tx.tip()?, tx.counters()?.last_load);
    check(tx, base.version, Some(epoch))?;
    let summary = &summarise(tx.tables_between(base.watermark, watermark)?, 0, &[]);
    let new = NewVersion {
        cause: VersionCause::Attach,
        author,
        summary,
        watermark,
        ontology: None,
        changes: &[],
    };
    tx.swap_version(base.version, &new)?.ok_or(MintError::Conflict)
}

/// Whether a mint on `base` would go through.
pub fn check(tx: &Tx<'_>, base: Version, epoch: Option<Epoch>) -> Result<(), MintError> {
    let counters = tx.counters()?;
    if epoch.is_some_and(|epoch| epoch != counters.epoch) {
        Err(MintError::Fenced)
    } else if counters.version != base {
        Err(MintError::Conflict)
    } else {
        Ok(())
    }
}

/// An open item always says what accepting it would do to the model as it now stands.
fn reevaluate_items(
    tx: &Tx<'_>,
    ontology: &Ontology,
    families: &Families,
) -> Result<(), StoreError> {
    for item in tx.open_items()? {
        if let Some(Rewording { object_type, property, by, .. }) = item.rewording() {
            let owner = ontology.object_types.get(object_type);
            if owner.and_then(|owner| owner.property(by.as_ref().unwrap_or(property))).is_none() {
                tx.close_item(item.id)?;
            }
            continue;
        }
        let Some(family) = families.get(&item.drift.family).filter(|_| item.is_of_placement())
        else {
            continue;
        };
        if ontology
            .placements
            .get(&family.id)
            .is_none_or(|placement| *placement == item.drift.proposed)
        {
            tx.close_item(item.id)?;
            continue;
        }
        let now = judge(ontology, families, family, &item.drift.proposed).unwrap_or_else(|| {
            let target = item.drift.proposed.backing().map_or("nothing", |(name, _)| name);
            Drift {
                reason: format!("joins {target}; since a later change, that disturbs no view"),
                ..item.drift.clone()
            }
        });
        if now != item.drift {
            tx.update_item(item.id, &now)?;
        }
    }
    Ok(())
}

fn summarise(tables: u64, replaced: u64, changes: &[Change]) -> String {
    let tally =
        |wanted: fn(&Change) -> bool| changes.iter().filter(|change| wanted(change)).count() as u64;
    let parts = [
        (tables, "table attached", "tables attached"),
        (replaced, "document replaced", "documents replaced"),
        (
            tally(|change| change.family.is_some() && change.sign == Sign::Added),
            "family modelled",
            "families modelled",
        ),
        (
            tally(|change| change.family.is_some() && change.sign != Sign::Added),
            "family parked or left raw",
            "families parked or left raw",
        ),
        (
            tally(|change| change.family.is_none()),
            "change to ObjectTypes",
            "changes to ObjectTypes",
        ),
    ];
    let said =
        parts.iter().filter(|(n, ..)| *n > 0).map(|(n, one, many)| count(*n, one, many)).join(", ");
    if said.is_empty() { "no change to the views".to_owned() } else { said }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::catalog::Catalog;

    fn attach(
        catalog: &Catalog,
        base: &Active,
        epoch: Option<Epoch>,
    ) -> Result<Version, MintError> {
        let next = Next {
            cause: VersionCause::Attach,
            author: "test",
            summary: VersionSummary::Counted { replaced: 0 },
            ontology: &base.ontology,
            watermark: LoadSeq(1),
            epoch,
        };
        catalog.write_durably(|tx| mint(tx, base, &Families::new(), &next))
    }

    #[test]
    fn neither_a_stale_base_nor_a_lost_lease_can_mint() {
        let folder = tempfile::tempdir().unwrap();
        let catalog = Catalog::open(&folder.path().join("catalog")).unwrap();
        let (stalled, successor) =
            catalog.write(|tx| Ok((tx.raise_epoch()?, tx.raise_epoch()?))).unwrap();
        let base = Active::default();
        assert!(matches!(attach(&catalog, &base, Some(stalled)), Err(MintError::Fenced)));
        assert_eq!(attach(&catalog, &base, Some(successor)).unwrap(), Version(1));
        assert!(matches!(attach(&catalog, &base, None), Err(MintError::Conflict)));
    }
}
