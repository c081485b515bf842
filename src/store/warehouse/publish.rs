//! Governed views.

use std::collections::{BTreeMap, HashMap};

use duckdb::params;
use itertools::Itertools;

use super::select::select;
use super::sql::identifier;
use super::{Warehouse, is_general};
use crate::model::ids::digest;
use crate::model::names::view_name;
use crate::model::ontology::Ontology;
use crate::store::catalog::{Active, Tip};
use crate::store::{Result, StoreError};

/// The statement that one view needs.
struct ViewStatement {
    view: String,
    sql: String,
    /// Of what the view will be. None if it goes.
    digest: Option<String>,
    /// Strata made the view that stands there now.
    own: bool,
}

impl ViewStatement {
    fn dropping(view: String) -> Self {
        let sql = format!("DROP VIEW IF EXISTS {}", identifier(&view));
        Self { view, sql, digest: None, own: true }
    }
}

impl Warehouse {
    /// Makes the views those of `active`, in one commit with the work `alongside`. A view that
    /// cannot be made is left out, since an old one would mislead. Returns a sentence on each such.
    pub fn publish(
        &self,
        active: &Active,
        alongside: impl Fn() -> Result<()>,
    ) -> Result<Vec<String>> {
        let outdated = self.stamp()?.ontology != active.digest;
        let mut changes = if outdated { self.changes(&active.ontology)? } else { BTreeMap::new() };
        let mut troubles = Vec::new();
        loop {
            let attempt = self.transaction(|| {
                changes.values().try_for_each(|change| self.make(change))?;
                alongside()?;
                // Without its digest, the next write tries the missing views again.
                let digest = if troubles.is_empty() { active.digest.as_str() } else { "" };
                let sql = "UPDATE _strata SET version = ?, watermark = ?, ontology = ?";
                self.0.execute(sql, params![active.version.0, active.watermark.0, digest])?;
                Ok(())
            });
            let Err(StoreError::View { view, cause }) = attempt else {
                return attempt.map(|()| troubles);
            };
            let Some(failed) = changes.remove(&view) else { continue };
            if failed.digest.is_none() {
                self.0.execute("DELETE FROM _views WHERE name = ?", [&view])?;
                continue;
            }
            changes
                .extend(failed.own.then(|| (view.clone(), ViewStatement::dropping(view.clone()))));
            troubles.push(StoreError::View { view, cause }.to_string());
        }
    }

    /// Shows a version whose ontology is the one that the views were made from.
    pub fn attach(&self, tip: &Tip) -> Result<()> {
        let sql = "UPDATE _strata SET version = ?, watermark = ?";
        Ok(self.0.execute(sql, params![tip.version.0, tip.watermark.0]).map(drop)?)
    }

    /// By view, for those that differ from the ontology's.
    fn changes(&self, ontology: &Ontology) -> Result<BTreeMap<String, ViewStatement>> {
        let mut statement = self.0.prepare("SELECT name, digest FROM _views")?;
        let existing = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let mut existing: HashMap<String, String> = existing.collect::<duckdb::Result<_>>()?;
        let backing = ontology
            .placements
            .iter()
            .filter_map(|(family, placement)| placement.backing().map(|(name, _)| (name, family)));
        let backing = backing.into_group_map();

        let mut changes = Vec::new();
        for (name, object_type) in &ontology.object_types {
            let view = view_name(name);
            let backing = backing.get(name.as_str()).map_or(&[][..], Vec::as_slice);
            let select = select(ontology, object_type, backing);
            let comments = object_type.properties.iter().map(|property| &property.description);
            let digest = digest([&select, &object_type.description].into_iter().chain(comments));
            let before = existing.remove(&view);
            if before.as_ref() != Some(&digest) {
                // Whatever a user has made under the name is never replaced.
                let create = if before.is_some() { "CREATE OR REPLACE" } else { "CREATE" };
                let sql = format!("{create} VIEW {} AS {select}", identifier(&view));
                changes.push(ViewStatement {
                    view,
                    sql,
                    digest: Some(digest),
                    own: before.is_some(),
                });
            }
        }
        changes.extend(existing.into_keys().map(ViewStatement::dropping));
        Ok(changes.into_iter().map(|change| (change.view.clone(), change)).collect())
    }

    fn make(&self, ViewStatement { view, sql, digest, own }: &ViewStatement) -> Result<()> {
        self.0.execute_batch(sql).map_err(|cause| match is_general(&cause) {
            true => cause.into(),
            false => StoreError::View { view: view.clone(), cause: cause.to_string() },
        })?;
        if *own {
            self.0.execute("DELETE FROM _views WHERE name = ?", [view])?;
        }
        if let Some(digest) = digest {
            self.0.execute("INSERT INTO _views VALUES (?, ?, false)", [view, digest])?;
        }
        Ok(())
    }
}
