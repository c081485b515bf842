//! The rows that go into a workbook, and what it says about them.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::export::choice::{ExportedQuery, OWN_VIEWS};
use crate::model::names::view_name;
use crate::model::ontology::Ontology;

const PROVENANCE: [(&str, &str); 9] = [
    ("_document", "The file that the row is from"),
    ("_page", "The row's page or sheet in that file"),
    ("_table", "The id of the row's table"),
    ("_row", "The row's position in that table"),
    ("_caption", "The table's title"),
    ("_section", "The heading above the table"),
    ("_doubtful", "The cells that should be checked against the page"),
    ("_corrected", "The cells that a steward has set"),
    ("_column", "The printed column that the row's amount is from"),
];

/// A view, or a query's result.
#[derive(Debug)]
pub struct ExportedTable {
    pub name: String,
    pub description: String,
    pub parquet: PathBuf,
    /// By property.
    meanings: HashMap<String, String>,
}

impl ExportedTable {
    pub fn of_view(view: &str, parquet: PathBuf, ontology: &Ontology) -> Self {
        let mut types = ontology.object_types.iter();
        let object_type = types.find(|(name, _)| view_name(name) == view).map(|(_, found)| found);
        let description = object_type.map(|found| found.description.as_str());
        let description = description.or(look_up(&OWN_VIEWS, view)).unwrap_or_default().to_owned();
        let properties = object_type.iter().flat_map(|found| &found.properties);
        let meanings = properties.map(|each| (each.name.clone(), each.description.clone()));
        Self { name: view.to_owned(), description, parquet, meanings: meanings.collect() }
    }

    pub fn of_answer(ExportedQuery { name, sql, parquet }: &ExportedQuery) -> Self {
        let (name, description, parquet) = (name.clone(), sql.trim().to_owned(), parquet.clone());
        Self { name, description, parquet, meanings: HashMap::new() }
    }

    pub fn meaning(&self, column: &str) -> &str {
        let described = self.meanings.get(column).map(String::as_str);
        described.or(look_up(&PROVENANCE, column)).unwrap_or_default()
    }
}

fn look_up(glossary: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    glossary.iter().find(|(known, _)| *known == name).map(|(_, meaning)| *meaning)
}
