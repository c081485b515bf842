//! What every write hold does besides loading. Each step commits apart from the others.

use std::collections::BTreeMap;

use super::Kb;
use crate::advisor::Rules;
use crate::child::failpoint;
use crate::model::activity::{FaultSource, Severity};
use crate::model::description::{ColumnRole, Described};
use crate::model::forecast;
use crate::model::ids::FamilyId;
use crate::model::snapshot::Snapshot;
use crate::store::Result;
use crate::store::catalog::{ChoreCount, Tip, Tx};
use crate::store::warehouse::{Stamp, Warehouse};

/// Repairs what a crash left, and publishes the active version together with the rows that it
/// takes out or swaps. Returns the count of chores that this has covered, if any were due.
pub fn publish(kb: &Kb, warehouse: &Warehouse) -> Result<Option<ChoreCount>> {
    let stamp = warehouse.stamp()?;
    let due = kb.catalog.write(|tx| {
        tx.resolve_intents(stamp.applied)?;
        tx.note_published(stamp.version)?;
        let counters = tx.counters()?;
        let lacks_views = stamp.ontology.is_empty() && stamp.version.0 > 0;
        Ok(counters.has_chores() || counters.version != stamp.version || lacks_views)
    })?;
    if !due {
        return Ok(None);
    }
    if let Some(tip) = kb.catalog.read(|tx| attached(tx, &stamp))? {
        warehouse.attach(&tip)?;
        failpoint::reach("publish", "");
        return kb.catalog.write(|tx| tx.note_published(tip.version)).map(|()| None);
    }
    let (counters, active, intent, restated) = kb.catalog.write_durably(|tx| -> Result<_> {
        let active = tx.active()?;
        let intent = tx.intend(tx.plan_upkeep(&active.ontology)?)?;
        Ok((tx.counters()?, active, intent, tx.restated_set_apart()?))
    })?;
    warehouse.restate_set_apart(&restated)?;
    if intent.is_some() || (active.version, &active.digest) != (stamp.version, &stamp.ontology) {
        failpoint::reach("intent", "upkeep");
        let rearrange =
            || intent.iter().try_for_each(|(id, intent)| warehouse.rearrange(*id, intent));
        let troubles = warehouse.publish(&active, rearrange)?;
        failpoint::reach("publish", "");
        kb.catalog.write(|tx| {
            intent.iter().try_for_each(|(id, intent)| tx.complete(*id, intent))?;
            tx.note_published(active.version)?;
            match troubles.is_empty() {
                true => tx.clear_fault(FaultSource::View),
                false => tx.raise_fault(FaultSource::View, &troubles.join("; ")),
            }
        })?;
    }
    Ok(counters.has_chores().then_some(counters.chores))
}

/// The active version, if it differs from the published one only in its watermark.
fn attached(tx: &Tx<'_>, stamp: &Stamp) -> Result<Option<Tip>> {
    let (counters, tip) = (tx.counters()?, tx.tip()?);
    let is_all = !counters.has_chores() && tip.digest == stamp.ontology;
    Ok((is_all && !tx.has_unsettled_readings()?).then_some(tip))
}

/// Deletes the rows of a staged load that was abandoned.
pub fn unstage(kb: &Kb, warehouse: &Warehouse) -> Result<()> {
    let staged = kb.catalog.read(|tx| tx.staged())?;
    let Some(abandoned) = staged.filter(|staged| staged.process.is_none()) else { return Ok(()) };
    warehouse.unstage(&abandoned)?;
    kb.catalog.write(|tx| tx.end_staging())
}

/// Takes the statistics of families that have lost rows afresh.
pub fn recount(kb: &Kb, warehouse: &Warehouse) -> Result<()> {
    let (stale, now) = kb.catalog.read(|tx| Ok((tx.stale_families()?, tx.counters()?)))?;
    for (mut family, recount) in stale {
        let sample_rows = warehouse.recount(&mut family, &recount, now.last_load)?;
        kb.catalog.write(|tx| tx.refresh_family(family, &sample_rows))?;
    }
    Ok(())
}

/// Has descriptions follow their families' rows. An LLM's words stay, since asking again would cost.
pub fn follow_rows(kb: &Kb, warehouse: &Warehouse) -> Result<()> {
    let mut followed = Vec::new();
    let (outgrown, now) = kb.catalog.read(|tx| Ok((tx.outgrown_families()?, tx.counters()?)))?;
    for family in outgrown {
        let Some(Described { mut description, advisor, .. }) = family.described.clone() else {
            continue;
        };
        if advisor == Rules::NAME && family.rows > 0 {
            description = Rules::description(&family);
        }
        let mut series = BTreeMap::new();
        for (column, _) in
            description.columns.iter().filter(|(_, note)| note.role == ColumnRole::Temporal)
        {
            series.insert(column.clone(), warehouse.series(&family, column, now.last_load)?);
        }
        let snapshot = Snapshot { family, series, rows: Vec::new() };
        let forecast = forecast::assess(&snapshot, &description);
        followed.push((snapshot.family, Described { description, advisor, forecast }));
    }
    kb.catalog.write(|tx| {
        followed.iter().try_for_each(|(family, described)| tx.update_description(family, described))
    })
}

/// Applies the comments that are due. Returns the families that it has done.
pub fn annotate(kb: &Kb, warehouse: &Warehouse) -> Result<Vec<FamilyId>> {
    let families = kb.catalog.read(|tx| tx.unannotated())?;
    let published = || {
        kb.catalog.read(|tx| Ok(tx.version(tx.counters()?.published)?.unwrap_or_default().ontology))
    };
    if let Some(cause) = warehouse.annotate(&families)?.or(warehouse.annotate_views(published)?) {
        let message = format!("some comments were left out: {cause}");
        kb.catalog.write(|tx| tx.log(Severity::Warning, "comments", &message))?;
    }
    Ok(families.into_iter().map(|family| family.id).collect())
}
