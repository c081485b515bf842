//! `documents`, `tables`, `families`, `ontology` and `versions`. They read only the catalog.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, Local, Utc};
use color_eyre::eyre::{Result, eyre};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::Exit;
use super::output::OutputColumn::{Number, Text};
use super::output::{Output, table};
use crate::config::Config;
use crate::model::ids::{FamilyId, Version};
use crate::model::listing::{DocumentRow, Stage, TableRow};
use crate::model::ontology::ObjectType;
use crate::model::shaping::Shaping;
use crate::model::words::{count, word};
use crate::store::catalog::{Active, Catalog, Tx};
use crate::store::warehouse::view_sql_name;
use crate::store::{self, CATALOG_FILE};

const NOTHING_YET: &str = "Nothing here yet. Add documents with `strata ingest PATH`.";

pub fn open(config: &Config) -> Result<Catalog> {
    Ok(Catalog::look(&config.kb_folder().join(CATALOG_FILE))?)
}

pub fn read<T>(config: &Config, work: impl FnOnce(&Tx<'_>) -> store::Result<T>) -> Result<T> {
    Ok(open(config)?.read(work)?)
}

pub fn local_time(at: DateTime<Utc>) -> String {
    at.with_timezone(&Local).format("%F %T").to_string()
}

/// The four states that scripts rely on. `stage` says more.
pub fn state(document: &DocumentRow) -> &'static str {
    match document.stage {
        Stage::Duplicate => "duplicate",
        Stage::Failed => "failed",
        stage if stage.is_pending() => "pending",
        _ => "done",
    }
}

pub fn document_json(document: &DocumentRow) -> Value {
    let DocumentRow {
        name,
        path,
        title,
        stage,
        pages,
        tables,
        rows,
        warnings,
        error,
        waiting,
        recipe,
        ..
    } = document;
    json!({
        "name": name, "state": state(document), "tables": tables, "error": error, "stage": stage,
        "path": path, "title": title, "pages": pages, "rows": rows, "warnings": warnings,
        "waiting": waiting, "recipe": recipe, "percent": document.percent.filter(|_| stage.is_pending()),
    })
}

pub fn documents(config: &Config, out: Output) -> Result<Exit> {
    let documents = read(config, |tx| tx.documents())?;
    out.show(&documents.iter().map(document_json).collect_vec(), || {
        let rows = documents.iter().map(|document| {
            let remark =
                document.error.iter().chain(&document.waiting).chain(&document.warnings).join("; ");
            let counts =
                [document.pages.into(), document.tables, document.rows].map(|n| n.to_string());
            [document.name.clone(), document.stage.word().to_owned()]
                .into_iter()
                .chain(counts)
                .chain([remark])
        });
        table(
            &[
                Text("document"),
                Text("stage"),
                Number("pages"),
                Number("tables"),
                Number("rows"),
                Text("remarks"),
            ],
            rows,
            NOTHING_YET,
        )
    })
}

/// A table with the view that shows it, or else why none does.
#[derive(Serialize)]
struct ServedTable<'a> {
    #[serde(flatten)]
    table: &'a TableRow,
    object_type: Option<&'a str>,
    reason: Option<&'a str>,
}

impl<'a> ServedTable<'a> {
    fn of(table: &'a TableRow, active: &'a Active) -> Self {
        let standing = table.standing(&active.ontology, active.watermark);
        Self { table, object_type: standing.ok(), reason: standing.err() }
    }
}

pub fn tables(config: &Config, out: Output) -> Result<Exit> {
    let (tables, active) = read(config, |tx| Ok((tx.tables()?, tx.active()?)))?;
    out.show(&tables.iter().map(|table| ServedTable::of(table, &active)).collect_vec(), || {
        let rows = tables.iter().map(|row| {
            let pages =
                [row.pages.first(), row.pages.last()].into_iter().flatten().dedup().join("-");
            let (rows, set_apart) = (row.rows.to_string(), row.set_apart.len().to_string());
            [
                row.id.to_string(),
                row.document.clone(),
                pages,
                row.family.to_string(),
                rows,
                set_apart,
                row.totals.as_ref().map(word).unwrap_or_default(),
                row.caption.clone().unwrap_or_default(),
            ]
        });
        let columns = [
            Text("table"),
            Text("document"),
            Number("pages"),
            Text("family"),
            Number("rows"),
            Number("set apart"),
            Text("totals"),
            Text("caption"),
        ];
        table(&columns, rows, NOTHING_YET)
    })
}

pub fn families(config: &Config, out: Output) -> Result<Exit> {
    let families = read(config, |tx| tx.family_rows(&tx.active()?, &tx.open_items()?))?;
    out.show(&families, || {
        let rows = families
            .iter()
            .sorted_by_key(|row| (row.state, &row.object_type, std::cmp::Reverse(row.rows)))
            .map(|row| {
                let place =
                    row.reason.clone().or_else(|| row.object_type.clone()).unwrap_or_default();
                let counts = [row.tables, row.documents, row.rows].map(|n| n.to_string());
                [row.id.to_string(), row.label.clone(), row.state.word().to_owned()]
                    .into_iter()
                    .chain(counts)
                    .chain([place])
            });
        let columns = [
            Text("family"),
            Text("name"),
            Text("state"),
            Number("tables"),
            Number("documents"),
            Number("rows"),
            Text("ObjectType, or why not"),
        ];
        table(&columns, rows, NOTHING_YET)
    })
}

pub fn versions(config: &Config, out: Output) -> Result<Exit> {
    let versions = read(config, |tx| tx.versions())?;
    out.show(&versions, || {
        let rows = versions.iter().map(|row| {
            [
                row.version.to_string(),
                local_time(row.created_at),
                row.cause.clone(),
                row.author.clone(),
                row.summary.clone(),
            ]
        });
        table(
            &[Number("version"), Text("created"), Text("cause"), Text("by"), Text("changes")],
            rows,
            NOTHING_YET,
        )
    })
}

/// One ObjectType with the families and tables behind it in some version.
struct Backed<'a> {
    name: &'a str,
    object_type: &'a ObjectType,
    /// Those that it has whole, or a part of.
    families: Vec<FamilyId>,
    /// Those that are shaped, with how.
    shapings: BTreeMap<&'a FamilyId, &'a Shaping>,
    tables: Vec<&'a TableRow>,
}

pub fn ontology(config: &Config, version: Option<i64>, out: Output) -> Result<Exit> {
    let (found, latest, tables) = read(config, |tx| {
        let found =
            version.map_or_else(|| tx.active().map(Some), |number| tx.version(Version(number)))?;
        Ok((found, tx.counters()?.version, tx.tables()?))
    })?;
    let Active { version, watermark, ontology, .. } =
        found.ok_or_else(|| eyre!("there is no such version; the latest is {latest}"))?;
    let by_family: HashMap<FamilyId, Vec<&TableRow>> = tables
        .iter()
        .filter(|row| row.load <= watermark)
        .into_group_map_by(|row| ontology.holder(&row.at));
    let types = ontology.object_types.iter().map(|(name, object_type)| {
        let holders = ontology.backing(name).map(|(id, _)| id);
        let tables =
            holders.clone().filter_map(|id| by_family.get(id)).flatten().copied().collect();
        let shapings =
            holders.clone().filter_map(|id| Some((id, ontology.placements[id].shaping()?)));
        let shapings = shapings.filter(|(_, shaping)| !shaping.is_none()).collect();
        let families = holders.map(FamilyId::whole).dedup().collect();
        Backed { name, object_type, families, shapings, tables }
    });
    let types = types.collect_vec();

    let value = json!({"version": version, "object_types": types.iter().map(Backed::json).collect_vec(), "links": ontology.links});
    out.show(&value, || {
        if tables.is_empty() && types.is_empty() {
            return vec![NOTHING_YET.to_owned()];
        } else if types.is_empty() {
            return vec![format!(
                "Version {version} has no ObjectType. `strata families` says why."
            )];
        }
        let links = ontology.links.iter().map(|link| format!("link  {link}"));
        [format!("Version {version}"), String::new()]
            .into_iter()
            .chain(types.iter().flat_map(Backed::lines))
            .chain(links)
            .collect()
    })
}

impl Backed<'_> {
    fn json(&self) -> Value {
        let properties = self.object_type.properties.iter().map(|property| {
            json!({"name": property.name, "type": property.value_type.to_string(), "description": property.description, "aliases": property.aliases, "implied": property.implied})
        });
        json!({
            "name": self.name, "view": view_sql_name(self.name), "description": self.object_type.description,
            "properties": properties.collect_vec(),
            "backing_families": self.families, "backing_tables": self.tables.iter().map(|row| &row.id).collect_vec(),
            "shapings": self.shapings,
        })
    }

    fn lines(&self) -> Vec<String> {
        let rows: u64 = self.tables.iter().map(|row| row.rows).sum();
        let size = [
            count(self.families.len(), "family", "families"),
            count(self.tables.len(), "table", "tables"),
            count(rows, "row", "rows"),
        ];
        let properties = &self.object_type.properties;
        let width =
            properties.iter().map(|property| property.name.chars().count()).max().unwrap_or(0);
        let properties = properties.iter().map(|property| {
            format!(
                "  {:width$}  {:9}  {}",
                property.name, property.value_type, property.description
            )
        });
        let shapings = self.shapings.iter();
        let shapings =
            shapings.map(|(id, shaping)| format!("  family {id} {}", shaping.clauses().join("; ")));
        let properties = properties.chain(shapings);
        let heading =
            format!("{}: view {}, {}", self.name, view_sql_name(self.name), size.join(", "));
        [heading].into_iter().chain(properties).chain([String::new()]).collect()
    }
}
