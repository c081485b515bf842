//! Comments and the dictionary. They commit apart from rows and views, and one that fails is
//! only reported.

use std::collections::HashSet;

use itertools::Itertools;

use super::sql::{PROVENANCE, identifier, literal};
use super::{Warehouse, is_general};
use crate::model::family::Family;
use crate::model::names::view_name;
use crate::model::ontology::{Ontology, Placement};
use crate::store::Result;
use crate::store::relations::raw_relation;

/// Each comment copies every column of its table, or of each branch of its view, and the copies
/// live until the commit. So many take about 60 MB.
const COPIES_PER_COMMIT: usize = 50_000;

/// The copies that one relation's comments may take. That is every column of a table with 350, and
/// keeps the time for a wider one from growing with the square.
const COPIES_PER_RELATION: usize = 250_000;

struct Comment {
    sql: String,
    /// The columns that DuckDB copies for it.
    copies: usize,
}

impl Comment {
    fn on(target: &str, text: &str, copies: usize) -> Option<Self> {
        let sql = format!("COMMENT ON {target} IS {};", literal(text));
        (!text.is_empty()).then_some(Self { sql, copies })
    }
}

impl Warehouse {
    /// Comments on the families' raw tables, and enters their columns in the dictionary.
    /// Returns why comments failed, if any did.
    pub fn annotate(&self, families: &[Family]) -> Result<Option<String>> {
        if families.is_empty() {
            return Ok(None);
        }
        let (mut comments, mut entries) = (Vec::new(), Vec::new());
        for family in families {
            let Some(described) = &family.described else { continue };
            let (relation, copies) = (raw_relation(&family.id), 2 * family.columns.len());
            let about = &described.description;
            comments.extend(Comment::on(&format!("TABLE {relation}"), &about.meaning, copies));
            for (position, column) in family.columns.iter().enumerate() {
                let note = about.columns.get(&column.name);
                let (role, meaning) = note.map(|note| (note.role.word(), &*note.meaning)).unzip();
                let target = format!("COLUMN {relation}.{}", identifier(&column.name));
                let affordable = meaning.filter(|_| position < COPIES_PER_RELATION / copies);
                comments.extend(Comment::on(&target, affordable.unwrap_or_default(), copies));
                let [family, name, header, advisor] =
                    [&family.id.0, &column.name, &column.header, &described.advisor]
                        .map(|text| Some(text.as_str()));
                entries.push([family, name, header, role, meaning, advisor]);
            }
        }
        let ids = families.iter().map(|family| literal(&family.id.0)).join(", ");
        self.comment(&comments, || {
            self.0.execute_batch(&format!("DELETE FROM _dictionary WHERE family IN ({ids})"))?;
            let mut appender = self.0.appender("_dictionary")?;
            appender.append_rows(entries.iter().copied())?;
            Ok(appender.flush()?)
        })
    }

    /// Comments on the views that have been made since this was last done, from the `published`
    /// ontology. Returns why comments failed, if any did.
    pub fn annotate_views(
        &self,
        published: impl FnOnce() -> Result<Ontology>,
    ) -> Result<Option<String>> {
        let mut statement = self.0.prepare("SELECT name FROM _views WHERE NOT commented")?;
        let bare: HashSet<String> = statement.query_map([], |row| row.get(0))?.try_collect()?;
        if bare.is_empty() {
            return Ok(None);
        }
        let (ontology, mut comments) = (published()?, Vec::new());
        let backing = ontology.placements.values().filter_map(Placement::backing);
        let branch_sizes = backing.map(|(name, mapping)| (name, mapping.len() + PROVENANCE.len()));
        let branch_sizes = branch_sizes.into_grouping_map().sum();
        for (name, object_type) in &ontology.object_types {
            let view = view_name(name);
            if !bare.contains(&view) {
                continue;
            }
            let (view, properties) = (identifier(&view), &object_type.properties);
            let copies = 1 + properties.len() + branch_sizes.get(name.as_str()).unwrap_or(&0);
            comments.extend(Comment::on(&format!("VIEW {view}"), &object_type.description, copies));
            comments.extend(properties.iter().take(COPIES_PER_RELATION / copies).filter_map(
                |property| {
                    let target = format!("COLUMN {view}.{}", identifier(&property.name));
                    Comment::on(&target, &property.description, copies)
                },
            ));
        }
        self.comment(&comments, || {
            Ok(self.0.execute_batch("UPDATE _views SET commented = true")?)
        })
    }

    /// Applies comments in small batches, and then `record`s that this was done.
    fn comment(
        &self,
        comments: &[Comment],
        record: impl FnOnce() -> Result<()>,
    ) -> Result<Option<String>> {
        let (mut rest, mut failure) = (comments, None);
        while !rest.is_empty() {
            let sums = rest.iter().scan(0, |sum, comment| {
                *sum += comment.copies;
                Some(*sum)
            });
            let batch;
            (batch, rest) =
                rest.split_at(sums.take_while(|&sum| sum <= COPIES_PER_COMMIT).count().max(1));
            let sql: String = batch.iter().map(|comment| comment.sql.as_str()).collect();
            if self.transaction(|| Ok(self.0.execute_batch(&sql)?)).is_ok() {
                continue;
            }
            for cause in batch.iter().filter_map(|one| self.0.execute_batch(&one.sql).err()) {
                if is_general(&cause) {
                    return Err(cause.into());
                }
                failure.get_or_insert(cause.to_string());
            }
        }
        self.transaction(record).map(|()| failure)
    }
}
