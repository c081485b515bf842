//! What an advisor is shown beyond the families, and what is kept of its answers.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rusqlite::params;

use super::Tx;
use super::codec::Json;
use crate::model::concern::Raised;
use crate::model::family::{Families, Family};
use crate::model::ids::{DocumentId, FamilyId, MatchId};
use crate::model::matches::Verdict;
use crate::model::proposal::Specimen;
use crate::store::Result;

impl Tx<'_> {
    /// The rows that are kept are a whole family's, so a part has them only if it is all of that.
    pub fn specimen(&self, id: &FamilyId) -> Result<Specimen> {
        let sql = "SELECT r.title, r.facts,
                          iif(?2 IS NULL OR NOT EXISTS (SELECT 1 FROM tables WHERE family = ?1 AND topic IS NOT ?2),
                              (SELECT sample_rows FROM family_facts WHERE id = ?1), '[]')
                   FROM tables t JOIN readings r USING (load)
                   WHERE family = ?1 AND (?2 IS NULL OR topic = ?2) ORDER BY r.document LIMIT 1";
        let found = self.optional(sql, params![id.whole(), id.part()], |row| {
            Ok(Specimen { title: row.get(0)?, facts: Json::get(row, 1)?, rows: Json::get(row, 2)? })
        })?;
        Ok(found.unwrap_or_default())
    }

    /// Has the next round put everything to `advisor`, which first describes what another did.
    pub fn ask_afresh(&self, advisor: &str) -> Result<()> {
        let sql = "UPDATE families SET profile = NULL, think_error = NULL WHERE rows > 0 AND profile ->> 'advisor' != ?";
        self.run(sql, [advisor])?;
        self.run("DELETE FROM seen_wordings", [])?;
        self.add_input_afresh()
    }

    pub fn seen_wordings(&self) -> Result<HashSet<String>> {
        self.all("SELECT mark FROM seen_wordings", [], |row| row.get(0))
    }

    pub fn see_wordings(&self, marks: &[String]) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO seen_wordings SELECT value FROM json_each(?)";
        self.run(sql, [Json(marks)]).map(drop)
    }

    /// Takes these in place of any earlier ones about the family.
    pub fn raise_concerns(&self, family: &FamilyId, raised: &[(DocumentId, Raised)]) -> Result<()> {
        self.run("DELETE FROM concerns WHERE family = ?", [family])?;
        raised.iter().try_for_each(|(document, concern)| {
            let sql = "INSERT INTO concerns VALUES (?, ?, ?)";
            self.run(sql, params![document, family, Json(concern)]).map(drop)
        })
    }

    /// Those whose corrections no steward has made.
    pub(super) fn open_concerns(&self) -> Result<BTreeMap<DocumentId, Vec<Raised>>> {
        let all: Vec<(DocumentId, Raised)> =
            self.all("SELECT document, body FROM concerns", [], |row| {
                Ok((row.get(0)?, Json::get(row, 1)?))
            })?;
        let mut open = BTreeMap::<_, Vec<_>>::new();
        for (document, concern) in all {
            let made = self.corrections_for(&document)?;
            if !made
                .iter()
                .any(|one| concern.correction.iter().any(|(of, _)| of.is_as(&one.correction)))
            {
                open.entry(document).or_default().push(concern);
            }
        }
        Ok(open)
    }

    pub fn ask_to_reconsider(&self, id: &FamilyId) -> Result<()> {
        self.run("UPDATE families SET reconsider = 1 WHERE id = ?", [id.whole()])?;
        self.add_input().map(drop)
    }

    pub fn to_reconsider(&self) -> Result<BTreeSet<FamilyId>> {
        self.all("SELECT id FROM families WHERE reconsider", [], |row| row.get(0))
    }

    /// Each family as it was when first matched. Matching uses these, so that another table in a
    /// known family changes no match.
    pub fn match_bases(&self) -> Result<Families> {
        self.all("SELECT id, basis FROM family_facts WHERE basis IS NOT NULL", [], |row| {
            Ok((row.get(0)?, Json::get(row, 1)?))
        })
    }

    /// Records that a round has considered the family as it is here.
    pub fn considered(&self, family: &Family) -> Result<()> {
        self.run("UPDATE families SET reconsider = 0 WHERE id = ?", [family.id.whole()])?;
        let basis = Json(family.without_topics());
        self.run("UPDATE family_facts SET basis = ? WHERE id = ?", params![basis, family.id])
            .map(drop)
    }

    /// Who gave the cached verdicts.
    pub fn matcher(&self) -> Result<String> {
        self.value("SELECT matcher FROM kb", [])
    }

    pub fn verdicts(&self) -> Result<Vec<Verdict>> {
        self.all("SELECT body FROM verdicts ORDER BY id", [], |row| Json::get(row, 0))
    }

    pub fn replace_verdicts(&self, matcher: &str, verdicts: &[Verdict]) -> Result<()> {
        self.run("DELETE FROM verdicts", [])?;
        let by_id: BTreeMap<MatchId, &Verdict> =
            verdicts.iter().map(|verdict| (MatchId::of(&verdict.group), verdict)).collect();
        for (id, verdict) in by_id {
            self.run("INSERT INTO verdicts VALUES (?, ?)", params![id, Json(verdict)])?;
        }
        self.run("UPDATE kb SET matcher = ?", [matcher]).map(drop)
    }

    pub fn reply(&self, key: &str) -> Result<Option<String>> {
        self.optional("SELECT reply FROM replies WHERE key = ?", [key], |row| row.get(0))
    }

    pub fn forget_replies(&self, key_prefix: &str) -> Result<()> {
        self.run("DELETE FROM replies WHERE instr(key, ?) = 1", [key_prefix]).map(drop)
    }

    pub fn keep_reply(&self, key: &str, reply: &str) -> Result<()> {
        self.run("INSERT OR REPLACE INTO replies VALUES (?, ?)", [key, reply]).map(drop)
    }
}
