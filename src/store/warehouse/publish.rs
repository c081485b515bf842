//! Governed views, comments and the dictionary.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use duckdb::params;
use itertools::Itertools;

use super::sql::{PROVENANCE, identifier, literal, raw_relation};
use super::{Stamp, Warehouse};
use crate::model::family::Family;
use crate::model::ids::{FamilyId, digest};
use crate::model::names::view_name;
use crate::model::ontology::{Mapping, ObjectType, Ontology, Property};
use crate::model::value::ValueType;
use crate::store::Result;
use crate::store::catalog::Active;

impl Warehouse {
    /// Makes the views those of `active`, touching only the ones that differ.
    pub fn publish(&self, stamp: &Stamp, active: &Active) -> Result<()> {
        if stamp.ontology != active.digest {
            self.replace_views(&active.ontology)?;
        }
        let sql = "UPDATE _strata SET version = ?, watermark = ?, ontology = ?";
        self.0.execute(sql, params![active.version.0, active.watermark.0, active.digest])?;
        Ok(())
    }

    fn replace_views(&self, ontology: &Ontology) -> Result<()> {
        let mut statement = self.0.prepare("SELECT name, digest FROM _views")?;
        let existing = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let mut existing: HashMap<String, String> = existing.collect::<duckdb::Result<_>>()?;
        let backing = ontology.placements.iter().filter_map(|(family, placement)| {
            placement.backing().map(|(name, mapping)| (name, (family, mapping)))
        });
        let backing = backing.into_group_map();

        let mut digests = BTreeMap::new();
        for (name, object_type) in &ontology.object_types {
            let view = view_name(name);
            let sql =
                view_sql(&view, object_type, backing.get(name.as_str()).map_or(&[], Vec::as_slice));
            let digest = digest([&sql]);
            if existing.remove(&view).as_ref() != Some(&digest) {
                self.0.execute_batch(&sql)?;
            }
            digests.insert(view, digest);
        }
        for view in existing.keys() {
            self.0.execute_batch(&format!("DROP VIEW IF EXISTS {}", identifier(view)))?;
        }
        self.0.execute_batch("DELETE FROM _views")?;
        let mut appender = self.0.appender("_views")?;
        appender.append_rows(digests.iter().map(|(view, digest)| [view, digest]))?;
        Ok(appender.flush()?)
    }

    /// Applies the families' comments and merges them into the dictionary.
    pub fn annotate(&self, families: &[Family]) -> Result<()> {
        if families.is_empty() {
            return Ok(());
        }
        let ids = families.iter().map(|family| literal(&family.id.0)).join(", ");
        let mut sql = format!("DELETE FROM _dictionary WHERE family IN ({ids});");
        let mut entries = Vec::new();
        for (family, profile) in
            families.iter().filter_map(|family| Some((family, family.profile.as_ref()?)))
        {
            let relation = raw_relation(&family.id);
            comment(&mut sql, &format!("TABLE {relation}"), &profile.description.meaning);
            for column in &family.columns {
                let note = profile.description.columns.get(&column.name);
                let (role, meaning) =
                    note.map(|note| (note.role.word(), note.meaning.as_str())).unzip();
                comment(
                    &mut sql,
                    &format!("COLUMN {relation}.{}", identifier(&column.name)),
                    meaning.unwrap_or_default(),
                );
                entries.push([
                    Some(family.id.0.as_str()),
                    Some(&column.name),
                    Some(&column.header),
                    role,
                    meaning,
                    Some(&profile.advisor),
                ]);
            }
        }
        self.0.execute_batch(&sql)?;
        let mut appender = self.0.appender("_dictionary")?;
        appender.append_rows(entries)?;
        Ok(appender.flush()?)
    }
}

/// The statements that create one view and comment on it.
fn view_sql(view: &str, object_type: &ObjectType, backing: &[(&FamilyId, &Mapping)]) -> String {
    let provenance = PROVENANCE.iter().map(|(name, _)| name).join(", ");
    let mut branches = backing.iter().map(|(family, mapping)| {
        let source: HashMap<&String, &String> =
            mapping.iter().map(|(column, property)| (property, column)).collect();
        let mut columns = object_type.properties.iter().map(|property| {
            let column = source
                .get(&property.name)
                .map_or_else(|| "NULL::VARCHAR".to_owned(), |column| identifier(column));
            format!("{column} AS {}", identifier(&property.name))
        });
        format!("SELECT {}, {provenance}, _load FROM {}", columns.join(", "), raw_relation(family))
    });
    let mut typed = object_type
        .properties
        .iter()
        .map(|property| format!("{} AS {}", convert(property), identifier(&property.name)));

    let view = identifier(view);
    let mut sql = format!(
        "CREATE OR REPLACE VIEW {view} AS SELECT {}, {provenance} FROM ({}) WHERE _load <= (SELECT watermark FROM _strata);",
        typed.join(", "),
        branches.join(" UNION ALL "),
    );
    comment(&mut sql, &format!("VIEW {view}"), &object_type.description);
    for property in &object_type.properties {
        comment(
            &mut sql,
            &format!("COLUMN {view}.{}", identifier(&property.name)),
            &property.description,
        );
    }
    sql
}

/// Converts only what converts without loss: DuckDB's own casts round `25.75` and read `007` as 7.
fn convert(property: &Property) -> String {
    let column = identifier(&property.name);
    let guarded = |pattern: &str, sql_type: &str| {
        format!(
            "CASE WHEN regexp_full_match({column}, '{pattern}') THEN TRY_CAST({column} AS {sql_type}) END"
        )
    };
    const WHOLE: &str = r"-?(0|[1-9]\d*)";
    const DAY: &str = r"\d{4}-\d\d-\d\d";
    match property.value_type {
        ValueType::Integer => guarded(WHOLE, "BIGINT"),
        ValueType::Decimal { precision, scale } => guarded(
            &format!(r"{WHOLE}(\.\d{{0,{scale}}}0*)?"),
            &format!("DECIMAL({precision}, {scale})"),
        ),
        ValueType::Date => guarded(DAY, "DATE"),
        ValueType::Timestamp => guarded(&format!(r"{DAY}( \d\d:\d\d:\d\d)?"), "TIMESTAMP"),
        ValueType::Empty | ValueType::Text if property.aliases.is_empty() => column,
        ValueType::Empty | ValueType::Text => {
            let mut arms = property
                .aliases
                .iter()
                .map(|(from, to)| format!("WHEN {} THEN {}", literal(from), literal(to)));
            format!("CASE {column} {} ELSE {column} END", arms.join(" "))
        }
    }
}

fn comment(sql: &mut String, target: &str, text: &str) {
    if !text.is_empty() {
        // Writing to a string cannot fail.
        let _ = write!(sql, "COMMENT ON {target} IS {};", literal(text));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(value_type: ValueType, text: &str) -> Option<String> {
        let property = Property { name: "v".into(), value_type, ..Property::default() };
        let sql = format!("SELECT ({})::VARCHAR FROM (SELECT ?::VARCHAR AS v)", convert(&property));
        duckdb::Connection::open_in_memory()
            .unwrap()
            .query_row(&sql, [text], |row| row.get(0))
            .unwrap()
    }

    #[test]
    fn a_view_converts_without_loss_or_not_at_all() {
        let cents = ValueType::Decimal { precision: 18, scale: 2 };
        assert_eq!(converted(ValueType::Integer, "-26").as_deref(), Some("-26"));
        assert_eq!(converted(cents, "25.7").as_deref(), Some("25.70"));
        for (value_type, misfit) in [
            (ValueType::Integer, "25.75"),
            (ValueType::Integer, "007"),
            (ValueType::Integer, "1e3"),
            (cents, "25.755"),
            (ValueType::Date, "2020-03-01 17:05:00"),
        ] {
            assert_eq!(converted(value_type, misfit), None, "{misfit}");
        }
    }
}
