//! Lets waiting readings take over. A changed file and a rereading both come this way, in the
//! transaction that mints, so that a version's rows are fixed.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::mint::{MintError, Next, VersionSummary, mint};
use super::selections;
use crate::model::activity::Severity;
use crate::model::family::Families;
use crate::model::ids::{DecisionId, FamilyId, LoadSeq, Version};
use crate::model::ontology::{Ontology, Placement};
use crate::model::recipe::Ocr;
use crate::model::succession::{Contender, Ruling};
use crate::model::words::count;
use crate::store::Result;
use crate::store::catalog::{StoredReading, Swap, Tx, VersionCause};

#[derive(Debug, Default)]
pub struct Takeover {
    /// How many readings took over.
    pub admitted: u64,
    /// To be remembered once any decision that allowed them is in the log.
    pub swaps: Vec<Swap>,
    /// The corrections that the views had, and have no more.
    pub withdrawn: BTreeSet<DecisionId>,
}

/// Admits the readings up to `watermark` that have nothing to wait for in `ontology`, which is about
/// to be minted. Then it stops parking the families that no reading has any more.
pub fn advance(tx: &Tx<'_>, ontology: &mut Ontology, watermark: LoadSeq) -> Result<Takeover> {
    let mut takeover = Takeover::default();
    for reading in tx.waiting_readings()?.iter().filter(|one| one.load <= watermark && !one.lost) {
        let before = tx.predecessors(&reading.document, reading.load)?;
        let before = before.into_iter().map(|load| tx.reading(load)).flatten_ok();
        let before: Vec<StoredReading> = before.filter_ok(|earlier| !earlier.lost).try_collect()?;
        let contender = tx.contender(reading)?;
        let with_others = contender.corrects() && tx.corrections_are_under_way(watermark)?;
        let why = with_others.then(|| "other documents are being corrected with it".to_owned());
        if let Some(why) = obstacle(tx, reading, &contender, &before, ontology)?.or(why) {
            tx.hold_back(reading.load, &why)?;
            continue;
        }
        takeover.admitted += 1;
        let swaps = tx.admit(reading)?;
        match before.iter().find(|earlier| earlier.document == reading.document) {
            // To undo a correction is to read the document once more, so no reading is kept for that.
            Some(earlier) if contender.corrects() => {
                let offered = &reading.recipe.offered;
                takeover
                    .withdrawn
                    .extend(earlier.recipe.corrections.iter().filter(|id| !offered.contains(id)));
                selections::follow(tx, ontology, earlier, reading)?;
            }
            _ => takeover.swaps.extend(swaps),
        }
        tx.log(
            Severity::Info,
            "document",
            &format!("the new reading of {} takes over", reading.showing.name),
        )?;
        let edition = before.iter().find(|earlier| earlier.document != reading.document);
        if let Some(earlier) = edition.filter(|earlier| earlier.tables.len() > reading.tables.len())
        {
            let [had, has] =
                [earlier, reading].map(|one| count(one.tables.len(), "table", "tables"));
            tx.warn(
                reading.load,
                &format!("it has {has}, and has replaced an edition with {had}"),
            )?;
        }
    }
    restore(tx, ontology, &takeover.withdrawn)?;
    let parked =
        ontology.placements.iter().filter(|(_, placement)| **placement == Placement::Parked);
    for family in parked.map(|(family, _)| family.clone()).collect_vec() {
        if !tx.is_in_use(&family)? {
            ontology.placements.remove(&family);
        }
    }
    Ok(takeover)
}

/// Takes back the properties and wider types that undone corrections brought, as far as nothing else
/// has changed the model since.
fn restore(tx: &Tx<'_>, ontology: &mut Ontology, withdrawn: &BTreeSet<DecisionId>) -> Result<()> {
    let mut current = tx.counters()?.version;
    for version in tx.versions_of_only(withdrawn)? {
        if tx.ontology_at(version)? != tx.ontology_at(current)? {
            break;
        }
        current = Version(version.0 - 1);
        *ontology = tx.ontology_at(current)?;
    }
    Ok(())
}

/// Why the earlier reading stays in the views, if it does.
fn obstacle(
    tx: &Tx<'_>,
    reading: &StoredReading,
    contender: &Contender,
    before: &[StoredReading],
    ontology: &Ontology,
) -> Result<Option<String>> {
    if before.is_empty() {
        return Ok(None);
    }
    let had_more = |earlier: &StoredReading| {
        earlier.recipe.ocr != Ocr::Absent && earlier.rows() > reading.rows()
    };
    if reading.recipe.ocr == Ocr::Absent && before.iter().any(had_more) {
        return Ok(Some(
            "this one has fewer rows, and scanned pages that wait for tesseract".to_owned(),
        ));
    }
    Ok(match rule(tx, reading, contender, before, ontology)? {
        Ruling::Parked => Some("the differences are parked for review".to_owned()),
        Ruling::Kept => Some("a steward kept it".to_owned()),
        Ruling::Admitted => awaiting(&contender.awaited(ontology), ontology),
    })
}

/// A rereading is judged once, and parked if the views would lose by it. A draft has no gate, and
/// nor has a correction.
fn rule(
    tx: &Tx<'_>,
    reading: &StoredReading,
    contender: &Contender,
    before: &[StoredReading],
    ontology: &Ontology,
) -> Result<Ruling> {
    let succession = contender.succession.as_ref().filter(|found| {
        !found.corrects && before.iter().any(|earlier| earlier.load == found.before)
    });
    let Some(succession) = succession else { return Ok(Ruling::Admitted) };
    if let Some(ruling) = tx.ruling(reading.load)? {
        return Ok(ruling);
    }
    let ruling = match succession.harm(ontology) {
        Some(drift) if !tx.counters()?.draft => {
            tx.park_reading(reading.load, &drift)?;
            tx.log(
                Severity::Warning,
                "review",
                &format!("parked {}: it {}", reading.showing.name, drift.reason),
            )?;
            Ruling::Parked
        }
        _ => Ruling::Admitted,
    };
    tx.rule(reading.load, ruling).map(|()| ruling)
}

fn awaiting(families: &BTreeSet<FamilyId>, ontology: &Ontology) -> Option<String> {
    let why = |family| match ontology.placements.get(family) {
        Some(Placement::RawOnly(_)) => {
            format!("family {family} was kept out, until you reassign or retire it")
        }
        Some(_) => format!("family {family} is parked for review"),
        None => format!("family {family} waits for a round"),
    };
    (!families.is_empty()).then(|| families.iter().map(why).join("; "))
}

/// Mints a version in which only the rows differ, because a document has gone or been renamed.
pub fn mint_rows(tx: &Tx<'_>, cause: VersionCause, author: &str, summary: &str) -> Result<()> {
    let base = tx.active()?;
    if base.version.0 == 0 {
        return Ok(());
    }
    let families = match tx.open_items()?.is_empty() {
        true => Families::new(),
        false => tx.families_and_parts(&base.ontology)?,
    };
    let mut ontology = base.ontology.clone();
    let takeover = advance(tx, &mut ontology, base.watermark)?;
    let next = Next {
        cause,
        author,
        summary: VersionSummary::Said(summary),
        ontology: &ontology,
        watermark: base.watermark,
        epoch: None,
    };
    match mint(tx, &base, &families, &next) {
        Err(MintError::Store(error)) => Err(error),
        // With no epoch, and a base from this same transaction, nothing else can refuse it.
        _ => tx.remember_swaps(&takeover.swaps),
    }
}
