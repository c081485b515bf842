//! Turns an advisor's concern about a family into one about a printed table, with its correction.

use color_eyre::eyre::Result;

use super::{Kb, trace};
use crate::model::concern::{Concern, Raised, Remedy};
use crate::model::correction::Correction;
use crate::model::ids::{DocumentId, FamilyId};
use crate::model::listing::TableRow;
use crate::model::printout::Pointer;

/// Finding a row on the page reads its document again, which is too dear for a longer table.
const MOST_ROWS: u64 = 100_000;

/// The advisor was shown the family's first rows, which may be of several tables. None if they have gone.
pub async fn locate(
    kb: &Kb,
    family: &FamilyId,
    Concern { problem, remedy }: &Concern,
) -> Result<Option<(DocumentId, Raised)>> {
    let tables = kb.catalog.read(|tx| tx.tables_of(family))?;
    let mut row = remedy.as_ref().and_then(Remedy::row).unwrap_or(1);
    let has_row = |table: &TableRow| {
        let is_here = row <= table.rows;
        row -= if is_here { 0 } else { table.rows };
        is_here
    };
    let Some(at) = tables.iter().position(has_row) else { return Ok(None) };
    let table = &tables[at];
    let Ok((reading, _)) = trace::find_table(kb, &table.id) else { return Ok(None) };
    let correction = match remedy.as_ref().filter(|_| table.rows <= MOST_ROWS) {
        Some(remedy) => correction(kb, (table, row), remedy, tables.len() > 1).await,
        None => None,
    };
    let nth = tables[..at].iter().filter(|other| other.load == table.load).count();
    Ok(Some((
        reading.document,
        Raised { family: family.clone(), nth, problem: problem.clone(), correction },
    )))
}

/// What is wrong with a header is wrong wherever that is printed, so it reaches the `others`.
async fn correction(
    kb: &Kb,
    (table, row): (&TableRow, u64),
    remedy: &Remedy,
    others: bool,
) -> Option<(Correction, String)> {
    let printout = trace::trace(kb, &Pointer::row(table.id.clone(), row, [])).await.ok()?.printout;
    let change = remedy.change(&printout)?;
    let is_of_header =
        matches!(remedy, Remedy::HeaderEndsAt(_) | Remedy::HeaderIs(_) | Remedy::KeepWide);
    let like = others && is_of_header;
    let reach = if like { ", here and in every table that is printed like it" } else { "" };
    Some((printout.change(change, like).ok()?, remedy.describe() + reach))
}
