//! The review queue and the decision log.

use rusqlite::{Row, params};

use super::Tx;
use super::codec::{Json, Millis};
use crate::model::drift::Drift;
use crate::model::ids::{DecisionId, ItemId, LoadSeq};
use crate::model::review::{Decision, Item, ItemSubject};
use crate::model::wording::{Rewording, Spoken};
use crate::store::Result;

impl Tx<'_> {
    /// Grouped by document, oldest first.
    pub fn open_items(&self) -> Result<Vec<Item>> {
        let sql = "SELECT i.id, i.drift, i.opened_at, coalesce(r.name, ''), i.reading, i.lapse, i.rewording FROM items i
                   LEFT JOIN readings r ON r.load = coalesce(i.reading,
                       (SELECT load FROM tables WHERE family = substr(i.family, 1, instr(i.family || '.', '.') - 1)
                        AND i.family IN (family, family || '.' || topic) ORDER BY held, rowid LIMIT 1))
                   WHERE i.open ORDER BY min(i.id) OVER (PARTITION BY r.load), i.id";
        self.all(sql, [], |row| {
            Ok(Item {
                id: row.get(0)?,
                drift: Json::get(row, 1)?,
                opened_at: row.get::<_, Millis>(2)?.0,
                document: row.get(3)?,
                about: match (row.get(4)?, Json::optional(row, 5)?, Json::optional(row, 6)?) {
                    (.., Some(rewording)) => ItemSubject::Wordings(rewording),
                    (Some(reading), Some(lapse), _) => ItemSubject::Lapse(reading, Box::new(lapse)),
                    (Some(reading), ..) => ItemSubject::Reading(reading),
                    (None, ..) => ItemSubject::Placement,
                },
            })
        })
    }

    /// Opens an item, in place of any other for the family. Returns false if the same change is
    /// open already.
    pub fn park(&self, drift: &Drift) -> Result<bool> {
        let sql = "SELECT id, drift FROM items WHERE open AND reading IS NULL AND rewording IS NULL AND family = ?";
        match self
            .optional(sql, [&drift.family], |row| Ok((row.get(0)?, Json::<Drift>::get(row, 1)?)))?
        {
            Some((_, open)) if open.proposed == drift.proposed => return Ok(false),
            Some((superseded, _)) => self.close_item(superseded)?,
            None => {}
        }
        let sql = "INSERT INTO items (family, opened_at, drift) VALUES (?, ?, ?)";
        self.run(sql, params![drift.family, Millis::now(), Json(drift)])?;
        self.revise().map(|()| true)
    }

    /// Opens an item about a whole reading.
    pub fn park_reading(&self, load: LoadSeq, drift: &Drift) -> Result<()> {
        let sql = "INSERT INTO items (family, opened_at, drift, reading) VALUES (?, ?, ?, ?)";
        self.run(sql, params![drift.family, Millis::now(), Json(drift), load])?;
        self.revise()
    }

    pub fn park_rewording(&self, drift: &Drift, rewording: &Rewording) -> Result<()> {
        let sql = "INSERT INTO items (family, opened_at, drift, rewording) VALUES (?, ?, ?, ?)";
        self.run(sql, params![drift.family, Millis::now(), Json(drift), Json(rewording)])?;
        self.revise()
    }

    /// Of all items, open or not.
    pub fn rewordings(&self) -> Result<Vec<(ItemId, Rewording)>> {
        let sql = "SELECT id, rewording FROM items WHERE rewording IS NOT NULL";
        self.all(sql, [], |row| Ok((row.get(0)?, Json::get(row, 1)?)))
    }

    pub fn update_rewording(&self, id: ItemId, rewording: &Rewording) -> Result<()> {
        let sql = "SELECT drift FROM items WHERE id = ?";
        let drift = self.one(sql, [id], |row| Json::get(row, 0))?;
        let drift = Drift { reason: rewording.reason(), ..drift };
        let sql = "UPDATE items SET rewording = ?, drift = ? WHERE id = ?";
        self.run(sql, params![Json(rewording), Json(&drift), id])?;
        self.revise()
    }

    /// The wordings of open or settled items, and those that a steward has aliased or unaliased.
    pub fn spoken_wordings(&self) -> Result<Spoken> {
        let sql = "SELECT rewording ->> 'object_type', rewording ->> 'property', w.value
                   FROM items i, json_each(rewording, '$.wordings') w
                   WHERE open OR i.id IN (SELECT item FROM decisions WHERE NOT undone)
                   UNION SELECT alias ->> 'object_type', alias ->> 'property', alias ->> 'from'
                   FROM (SELECT action -> 'alias' AS alias FROM decisions WHERE NOT undone) WHERE alias IS NOT NULL";
        self.all(sql, [], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))
    }

    /// The reading that an item holds back, if it is about that.
    pub fn reading_of(&self, item: ItemId) -> Result<Option<LoadSeq>> {
        self.value("SELECT (SELECT reading FROM items WHERE id = ? AND lapse IS NULL)", [item])
    }

    pub fn update_item(&self, id: ItemId, drift: &Drift) -> Result<()> {
        self.run("UPDATE items SET drift = ? WHERE id = ?", params![Json(drift), id])?;
        self.revise()
    }

    pub fn close_item(&self, id: ItemId) -> Result<()> {
        self.run("UPDATE items SET open = 0 WHERE id = ?", [id])?;
        self.revise()
    }

    pub fn reopen_item(&self, id: ItemId) -> Result<()> {
        self.run("UPDATE OR IGNORE items SET open = 1 WHERE id = ? AND (lapse IS NULL OR reading IN (SELECT load FROM readings))", [id])?;
        self.revise()
    }

    /// Returns the id that it gets in place of its own.
    pub fn log_decision(&self, decision: &Decision) -> Result<DecisionId> {
        let Decision { action, family, item, summary, who, at, note, version, .. } = decision;
        self.run(
            "INSERT INTO decisions (action, family, item, summary, who, at, note, version) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![Json(action), family, item, summary, who, Millis(*at), note, version],
        )?;
        let id = DecisionId(self.0.last_insert_rowid());
        self.revise().map(|()| id)
    }

    /// Newest first.
    pub fn decisions(&self) -> Result<Vec<Decision>> {
        self.decisions_where("1 ORDER BY id DESC")
    }

    pub(super) fn decisions_where(&self, test: &str) -> Result<Vec<Decision>> {
        self.all(&format!("SELECT * FROM decisions WHERE {test}"), [], decision)
    }

    /// The latest decision that stands.
    pub fn latest_decision(&self) -> Result<Option<Decision>> {
        self.optional("SELECT * FROM decisions WHERE NOT undone ORDER BY id DESC", [], decision)
    }

    pub fn decision_on(&self, item: ItemId) -> Result<Option<Decision>> {
        self.optional("SELECT * FROM decisions WHERE NOT undone AND item = ?", [item], decision)
    }

    pub fn mark_undone(&self, decision: DecisionId) -> Result<()> {
        self.run("UPDATE decisions SET undone = 1 WHERE id = ?", [decision])?;
        self.revise()
    }
}

fn decision(row: &Row<'_>) -> rusqlite::Result<Decision> {
    Ok(Decision {
        id: row.get("id")?,
        action: Json::get(row, "action")?,
        family: row.get("family")?,
        item: row.get("item")?,
        summary: row.get("summary")?,
        who: row.get("who")?,
        at: Millis::get(row, "at")?,
        note: row.get("note")?,
        version: row.get("version")?,
        undone: row.get("undone")?,
    })
}
