//! Sets a fresh reading beside those that its document already has.

use super::shared::Shared;
use crate::model::recipe::Ocr;
use crate::model::succession::{OldTable, Succession};
use crate::model::table::Table;
use crate::store::Result;
use crate::store::catalog::{Claim, NewReading, StoredReading};
use crate::store::warehouse::{HoldStage, Purpose};

pub enum Compared {
    First,
    /// The stored reading stands, and the claim has ended.
    Same,
    Differs(Succession),
    /// It is not to be loaded, for this reason.
    Worse(&'static str),
}

pub fn compare(shared: &Shared, claim: &Claim, new: &NewReading) -> Result<Compared> {
    let kb = &shared.kb;
    let stored = kb.catalog.read(|tx| tx.readings_of(&claim.document))?;
    let Some(before) = stored.first() else { return Ok(Compared::First) };
    if new.reading.recipe.ocr == Ocr::Absent && before.recipe.ocr != Ocr::Absent {
        return Ok(Compared::Worse(
            "it has scanned pages, and there is no tesseract to read them again",
        ));
    }
    let is_same = |stored: &StoredReading, digests: &[String]| {
        !stored.lost
            && stored.facts == new.reading.facts
            && (&stored.title, stored.pages, digests)
                == (&new.reading.title, new.reading.pages, &new.digests)
    };
    let confirm = |stored| {
        kb.kept.sync()?;
        kb.catalog.write(|tx| tx.confirm_reading(claim, stored, new)).map(|()| Compared::Same)
    };
    if let Some(same) =
        stored.iter().find(|one| one.digests().is_some_and(|digests| is_same(one, &digests)))
    {
        return confirm(same);
    }

    let tables = read_back(shared, claim, before)?;
    if before.digests().is_none()
        && is_same(before, &tables.iter().map(Table::digest).collect::<Vec<_>>())
    {
        return confirm(before);
    }
    let old = before
        .tables
        .iter()
        .zip(tables)
        .map(|(stored, table)| OldTable { table, pages: stored.pages.clone() });
    let mut succession =
        Succession::between(before.load, &old.collect::<Vec<_>>(), &new.reading.tables);
    succession.corrects = new.reading.recipe.only_corrects(&before.recipe);
    Ok(Compared::Differs(succession))
}

fn read_back(shared: &Shared, claim: &Claim, reading: &StoredReading) -> Result<Vec<Table>> {
    let (kb, purpose) =
        (&shared.kb, Purpose::new(HoldStage::Compare, &claim.name, &shared.shutdown));
    let families = kb.catalog.read(|tx| tx.families_among(reading.families()))?;
    kb.gatekeeper.read_patiently(&purpose, |warehouse| warehouse.read_back(reading, &families))
}
