//! The open findings. They are worked out when asked for, from what is kept of each reading, the
//! active version and the decision log, so they are never out of step with any of the three.

use std::collections::HashSet;

use super::Tx;
use super::codec::Json;
use super::table_rows::locator;
use crate::model::diagnostic::FindingKind;
use crate::model::finding::{Finding, FindingEvidence, SummarisedTable};
use crate::model::ids::{FindingId, LoadSeq};
use crate::store::Result;

impl Tx<'_> {
    /// Those of the readings that are shown, worst first.
    pub fn findings(&self) -> Result<Vec<Finding>> {
        let (active, dismissed) = (self.active()?, self.dismissed()?);
        let (mut open, mut concerns) = (Vec::new(), self.open_concerns()?);
        for (load, mut evidence) in self.shown_evidence()? {
            evidence.concerns = concerns.remove(&evidence.document).unwrap_or_default();
            if load <= active.watermark {
                evidence.tables = self.summarised_tables(load)?;
            }
            open.extend(evidence.findings(&active.ontology));
        }
        open.sort_by_cached_key(|one| {
            // A table's id ends in its number, so the shorter of two comes first.
            let table = one.table.as_ref().map(|id| (id.0.len(), id.clone()));
            (one.kind, one.document.clone(), one.page, table)
        });
        // One mapping is one cause, however many documents have its family.
        let mut mappings = HashSet::new();
        let is_of_mapping = |kind| matches!(kind, FindingKind::Renamed | FindingKind::KeptApart);
        open.retain(|one| !is_of_mapping(one.kind) || mappings.insert(one.message.clone()));
        open.retain(|finding| !dismissed.contains(&finding.id));
        Ok(open)
    }

    /// Without their tables and concerns.
    fn shown_evidence(&self) -> Result<Vec<(LoadSeq, FindingEvidence)>> {
        let sql = "SELECT load, document, name, findings FROM readings WHERE shown AND NOT lost";
        self.all(sql, [], |row| {
            let (document, name, diagnostics) = (row.get(1)?, row.get(2)?, Json::get(row, 3)?);
            Ok((
                row.get(0)?,
                FindingEvidence { document, name, diagnostics, ..FindingEvidence::default() },
            ))
        })
    }

    fn summarised_tables(&self, load: LoadSeq) -> Result<Vec<SummarisedTable>> {
        let sql = "SELECT * FROM tables WHERE load = ? ORDER BY rowid";
        self.all(sql, [load], |row| {
            Ok(SummarisedTable { at: locator(row)?, columns: Json::get(row, "summary")? })
        })
    }

    fn dismissed(&self) -> Result<HashSet<FindingId>> {
        let sql = "SELECT action ->> '$.dismiss.finding' AS finding FROM decisions
                   WHERE NOT undone AND finding IS NOT NULL";
        self.all(sql, [], |row| row.get(0))
    }
}
