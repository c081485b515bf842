//! Works out the intents that bring the warehouse's rows to what the paths ask for.
//!
//! A reading that a path shows is wholly in sight. One that waits at the gate has only its awaited
//! families in sight, one that an undo could bring back has none, and any other is dropped.

use std::collections::BTreeSet;

use itertools::Itertools;
use rusqlite::params;

use super::Tx;
use super::documents::Claim;
use super::paths::path_of;
use super::readings::{NewReading, StoredReading};
use crate::model::family::Family;
use crate::model::ids::{DocumentId, FamilyId, LoadSeq};
use crate::model::ontology::Ontology;
use crate::model::succession::Contender;
use crate::model::table::Table;
use crate::store::Result;
use crate::store::intent::{Arranged, Dropped, Intent, Loaded, LoadedTable, Showing};

/// Ends the ids of a waiting reading's tables, while an earlier one of the same bytes is shown.
const WAITING_TAG: &str = "-new";

/// Fewer rows are counted again about as fast as their statistics could be read.
const ROWS_WORTH_STATS: usize = 1_000;

/// The readings that are not simply shown, under the name and path of the first path to show them.
const UNSETTLED: &str = "NOT (shown AND EXISTS (
    SELECT 1 FROM paths p WHERE p.id = (SELECT min(id) FROM paths WHERE shown = r.load)
    AND p.name = r.name AND p.path = r.path))";

impl Tx<'_> {
    /// All that is to change but loads, for the views of `ontology`.
    pub fn plan_upkeep(&self, ontology: &Ontology) -> Result<Intent> {
        let mut intent = Intent::default();
        for reading in self.readings_where(UNSETTLED, [])? {
            let (document, load) = (&reading.document, reading.load);
            let due = self.showing_due(document, load)?;
            let waits = due.is_some() && self.latest_reading(document)? == Some(load);
            let (showing, in_sight) = match due {
                Some(showing) if showing.shown => {
                    (showing, reading.families().into_iter().cloned().collect())
                }
                Some(showing) if waits => (showing, self.contender(&reading)?.awaited(ontology)),
                _ if self.is_restorable(load)? && !reading.lost => {
                    (hidden(&reading), BTreeSet::new())
                }
                _ => {
                    let families = reading.families().into_iter().cloned().collect();
                    intent.dropped.push(Dropped { document: document.clone(), load, families });
                    continue;
                }
            };
            intent.arranged.extend(arrange(&reading, showing, &in_sight));
        }
        let mut revealed = intent.arranged.iter().flat_map(|arranged| &arranged.revealed);
        intent.needs_round = revealed.any(|family| !ontology.placements.contains_key(family));
        Ok(intent)
    }

    /// Whether any reading is other than simply shown, so that [`Self::plan_upkeep`] may find work.
    pub fn has_unsettled_readings(&self) -> Result<bool> {
        self.value(&format!("SELECT EXISTS (SELECT 1 FROM readings r WHERE {UNSETTLED})"), [])
    }

    /// The claims must stand. The loads are numbered from `first`.
    pub fn plan_loads(&self, ready: &[(&Claim, &NewReading)], first: LoadSeq) -> Result<Intent> {
        let (mut intent, mut ontology) = (Intent::default(), None);
        for (&(Claim { document, .. }, new), load) in ready.iter().zip(first.0..) {
            let (load, reading) = (LoadSeq(load), &new.reading);
            // A claim lapses with its document's last path.
            let due =
                self.showing_due(document, load)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
            let before = self.predecessors(document, load)?;
            let families: Vec<FamilyId> =
                reading.tables.iter().map(|table| table.family()).collect();
            let shown = before.is_empty();
            let mut in_sight: BTreeSet<FamilyId> = families.iter().cloned().collect();
            if !shown {
                let ontology = match &ontology {
                    Some(ontology) => ontology,
                    None => ontology.insert(self.active()?.ontology),
                };
                let contender = Contender {
                    families: in_sight,
                    before: self.families_in(&before)?,
                    succession: new.succession.clone(),
                };
                in_sight = contender.awaited(ontology);
            }
            // An earlier reading that was itself still waiting makes way in the same commit.
            let sql = "document = ? AND NOT EXISTS (SELECT 1 FROM paths WHERE shown = r.load)";
            for earlier in
                self.readings_where(sql, [document])?.iter().filter(|one| !one.showing.shown)
            {
                intent.arranged.extend(arrange(earlier, hidden(earlier), &BTreeSet::new()));
            }
            let rows = families.iter().cloned().zip(reading.tables.iter().map(Table::rows));
            let rows = rows.into_grouping_map().sum();
            let tables = itertools::izip!(&reading.tables, families, &new.digests, &new.summaries);
            let tables = tables.map(|(table, family, digest, summary)| LoadedTable {
                held: !in_sight.contains(&family),
                stats: (rows[&family] >= ROWS_WORTH_STATS).then(|| Family::of_table(table).columns),
                family,
                pages: table.pages(),
                rows: table.rows() as u64,
                caption: table.caption.clone(),
                section: table.section.clone(),
                topic: table.topic.clone(),
                set_apart: table.set_apart.clone(),
                digest: Some(digest.clone()),
                totals: table.totals,
                summary: summary.clone(),
                likeness: Some(table.likeness.clone()),
            });
            intent.loaded.push(Loaded {
                document: document.clone(),
                load,
                title: reading.title.clone(),
                pages: reading.pages,
                facts: reading.facts.clone(),
                showing: Showing { shown, ..due },
                tables: tables.collect(),
                warnings: reading.warnings(),
                findings: new.findings(),
                recipe: reading.recipe.clone(),
                succession: new.succession.clone(),
                lapses: reading.lapses.clone(),
            });
            self.save_source_map(load, &new.source_map)?;
        }
        Ok(intent)
    }

    /// A reading is named for the first path that shows it, or else that wants its document.
    pub(super) fn showing_due(
        &self,
        document: &DocumentId,
        load: LoadSeq,
    ) -> Result<Option<Showing>> {
        let sql = "SELECT name, path, shown IS ?2,
                          EXISTS (SELECT 1 FROM readings r JOIN paths p ON p.shown = r.load WHERE document = ?1 AND load != ?2)
                   FROM paths WHERE wanted = ?1 OR shown = ?2 ORDER BY shown IS ?2 DESC, id";
        self.optional(sql, params![document, load], |row| {
            Ok(Showing {
                name: row.get(0)?,
                path: path_of(row)?.to_string_lossy().into_owned(),
                shown: row.get(2)?,
                tag: if row.get(3)? { WAITING_TAG } else { "" }.to_owned(),
            })
        })
    }
}

fn hidden(reading: &StoredReading) -> Showing {
    Showing { shown: false, ..reading.showing.clone() }
}

/// None if the reading is already so.
fn arrange(
    reading: &StoredReading,
    showing: Showing,
    in_sight: &BTreeSet<FamilyId>,
) -> Option<Arranged> {
    let moving = |held: bool| -> Vec<FamilyId> {
        let tables = reading.tables.iter().filter(|table| table.held == held);
        let families: BTreeSet<_> = tables.map(|table| &table.family).collect();
        families.into_iter().filter(|family| in_sight.contains(family) == held).cloned().collect()
    };
    let (hidden, revealed) = (moving(false), moving(true));
    let same_label = (&showing.name, &showing.tag) == (&reading.showing.name, &reading.showing.tag);
    (showing != reading.showing || !hidden.is_empty() || !revealed.is_empty()).then(|| Arranged {
        document: reading.document.clone(),
        load: reading.load,
        title: reading.title.clone(),
        pages: reading.pages,
        facts: reading.facts.clone(),
        relabelled: if same_label { Vec::new() } else { in_sight.iter().cloned().collect() },
        showing,
        hidden,
        revealed,
    })
}
