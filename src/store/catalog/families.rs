//! Families, and their statistics as tables come and go.

use std::collections::BTreeSet;

use itertools::Itertools;
use rusqlite::{Row, params};

use super::Tx;
use super::codec::Json;
use super::table_rows::locator;
use crate::model::family::{Families, Family, FamilyColumn};
use crate::model::ids::{DocumentId, FamilyId, LoadSeq};
use crate::model::ontology::Ontology;
use crate::model::part::add_parts;
use crate::model::recipe::READER;
use crate::model::sample::Sample;
use crate::model::selection::Locator;
use crate::store::Result;

/// The rows that a family's statistics are to be taken from.
#[derive(Debug, Default)]
pub struct Recount {
    /// The readings whose rows must be read.
    pub in_sight: BTreeSet<LoadSeq>,
    pub held: BTreeSet<LoadSeq>,
    /// The topic and the columns of each table that was counted when it was loaded.
    pub counted: Vec<(Option<String>, Vec<FamilyColumn>)>,
}

pub(super) const FAMILIES: &str =
    "SELECT facts, profile FROM families JOIN family_facts USING (id)";

pub(super) fn family(row: &Row<'_>) -> rusqlite::Result<Family> {
    Ok(Family { described: Json::optional(row, 1)?, ..Json::get(row, 0)? })
}

struct Counted {
    load: LoadSeq,
    rows: u64,
    held: bool,
    at: Locator,
}

fn count(family: &mut Family, tables: &[&Counted]) {
    family.tables = tables.len() as u64;
    family.documents = tables.iter().map(|table| table.load).unique().count() as u64;
    family.rows = tables.iter().map(|table| table.rows).sum();
    family.untitled = tables.iter().filter(|table| table.at.caption.is_none()).count() as u64;
    (family.captions, family.sections) = (Sample::default(), Sample::default());
    for Counted { at, .. } in tables {
        at.caption.iter().for_each(|caption| family.captions.add_title(caption));
        at.section.iter().for_each(|section| family.sections.add_title(section));
    }
}

impl Tx<'_> {
    /// A family, or a part of one.
    pub fn family(&self, id: &FamilyId) -> Result<Option<Family>> {
        let whole = self.optional(&format!("{FAMILIES} WHERE id = ?"), [id.whole()], family)?;
        Ok(whole.map(|whole| if id.part().is_some() { whole.part(id) } else { whole }))
    }

    /// Every family and its topics, and the other parts that `ontology` places.
    pub fn families_and_parts(&self, ontology: &Ontology) -> Result<Families> {
        let mut families = self.families()?;
        add_parts(&mut families, ontology.placements.keys());
        Ok(families)
    }

    pub fn families(&self) -> Result<Families> {
        self.all(FAMILIES, [], |row| family(row).map(|family| (family.id.clone(), family)))
    }

    pub fn families_among<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a FamilyId>,
    ) -> Result<Families> {
        let sql = format!("{FAMILIES} WHERE id IN (SELECT value FROM json_each(?))");
        let ids: Vec<&FamilyId> = ids.into_iter().collect();
        let wholes = Json(ids.iter().map(|id| id.whole()).collect::<BTreeSet<_>>());
        let mut found: Families =
            self.all(&sql, [wholes], |row| family(row).map(|family| (family.id.clone(), family)))?;
        let parts = ids.iter().filter(|id| id.part().is_some());
        let parts = parts.filter_map(|&id| Some((id.clone(), found.get(&id.whole())?.part(id))));
        found.extend(parts.collect::<Vec<_>>());
        Ok(found)
    }

    pub fn family_count(&self) -> Result<usize> {
        self.value("SELECT count(*) FROM families", [])
    }

    /// Every family, with the number of its rows in sight.
    pub fn family_sizes(&self) -> Result<Vec<(FamilyId, u64)>> {
        self.all("SELECT id, rows FROM families ORDER BY id", [], |row| row.try_into())
    }

    /// Those of `ids` that an earlier load has brought.
    pub fn known_among<'a>(
        &self,
        ids: impl Iterator<Item = &'a FamilyId>,
    ) -> Result<BTreeSet<FamilyId>> {
        let sql = "SELECT id FROM families WHERE id IN (SELECT value FROM json_each(?))";
        self.all(sql, [Json(ids.collect::<Vec<_>>())], |row| row.get(0))
    }

    /// Returns whether the family was known, and is to be modelled as before.
    pub(super) fn merge_family(&self, addition: &Family, document: &DocumentId) -> Result<bool> {
        let Some(before) = self.family(&addition.id)? else {
            return self.save_family(addition.clone(), document).map(|()| false);
        };
        let mut family = before.clone();
        family.merge(addition);
        let is_as_before = family.is_modelled_as(&before);
        self.save_family(family, document).map(|()| is_as_before)
    }

    fn save_family(&self, family: Family, first_document: &DocumentId) -> Result<()> {
        let Family { id, tables, documents, rows, headerless, .. } = &family;
        let columns: Vec<String> = family.names().map(str::to_owned).collect();
        self.run(
            "INSERT INTO families (id, document, columns, tables, documents, rows, headerless) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT DO UPDATE SET columns = ?3, tables = ?4, documents = ?5, rows = ?6, headerless = ?7, outgrown = 1",
            params![id, first_document, Json(columns), tables, documents, rows, headerless],
        )?;
        let sql = "INSERT INTO family_facts (id, facts) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET facts = ?2";
        self.run(sql, params![id.clone(), Json(Family { described: None, ..family })]).map(drop)
    }

    /// Counts the family's tables that are in sight, and all those of each of its topics.
    pub(super) fn count_family(&self, id: &FamilyId) -> Result<()> {
        let Some(mut family) = self.family(id)? else { return Ok(()) };
        let tables: Vec<Counted> =
            self.all("SELECT * FROM tables WHERE family = ?", [id], |row| {
                let (load, rows, held) = (row.get("load")?, row.get("rows")?, row.get("held")?);
                Ok(Counted { load, rows, held, at: locator(row)? })
            })?;
        count(&mut family, &tables.iter().filter(|table| !table.held).collect_vec());
        let by_topic = tables.iter().into_group_map_by(|table| table.at.topic.as_ref());
        for (name, topic) in &mut family.topics {
            count(topic, by_topic.get(&Some(name)).map_or(&[], Vec::as_slice));
        }
        self.save_family(family, &DocumentId::default())
    }

    pub(super) fn note_reader(&self, id: &FamilyId, reader: u32) -> Result<()> {
        self.run(
            "UPDATE families SET reader = ?2 WHERE id = ?1 AND reader < ?2",
            params![id, reader],
        )
        .map(drop)
    }

    /// The families that only older readers have made.
    pub fn older_families(&self) -> Result<BTreeSet<FamilyId>> {
        self.all("SELECT id FROM families WHERE reader < ?", [READER], |row| row.get(0))
    }

    /// Families whose statistics still count rows that have gone. The held rows of a reading that
    /// waits to take over do count, since the views' types must have room for them.
    pub fn stale_families(&self) -> Result<Vec<(Family, Recount)>> {
        let stale: Vec<Family> = self.all(&format!("{FAMILIES} WHERE stale"), [], family)?;
        let sql = "SELECT t.load, held, topic, stats
                   FROM tables t JOIN readings r USING (load) LEFT JOIN documents d ON d.id = r.document
                   WHERE family = ? AND NOT lost
                   AND (NOT held OR d.load = t.load AND EXISTS (SELECT 1 FROM paths WHERE wanted = d.id))";
        let with_recount = |family: Family| {
            let mut recount = Recount::default();
            self.all::<_, ()>(sql, [&family.id], |row| {
                match (Json::optional(row, "stats")?, row.get("held")?) {
                    (Some(stats), _) => recount.counted.push((row.get("topic")?, stats)),
                    (None, true) => recount.held.extend([row.get::<_, LoadSeq>("load")?]),
                    (None, false) => recount.in_sight.extend([row.get::<_, LoadSeq>("load")?]),
                }
                Ok(())
            })?;
            Ok((family, recount))
        };
        stale.into_iter().map(with_recount).collect()
    }

    /// Takes statistics that were read afresh from the warehouse.
    pub fn refresh_family(&self, family: Family, sample_rows: &[Vec<String>]) -> Result<()> {
        // The basis goes too, since it holds values of the removed rows.
        self.run(
            "UPDATE family_facts SET sample_rows = ?, basis = NULL WHERE id = ?",
            params![Json(sample_rows), family.id],
        )?;
        self.run("UPDATE families SET stale = 0 WHERE id = ?", [&family.id])?;
        self.save_family(family, &DocumentId::default())?;
        self.revise()
    }
}
