//! A dbt project for the dbt-duckdb adapter: the governed views as sources, and a model on each.

use std::path::Path;

use itertools::Itertools;

use crate::model::names::view_name;
use crate::model::ontology::{ObjectType, Ontology};
use crate::store::warehouse::{PROVENANCE, SPREAD_COLUMN, quote_if_needed};

const PROJECT: &str = "name: strata\nversion: \"1.0.0\"\nprofile: strata\nmodel-paths: [models]\n";

/// Each file's path and text.
pub fn project(ontology: &Ontology, warehouse: &Path) -> Vec<(String, String)> {
    let views = ontology
        .object_types
        .iter()
        .map(|(name, object_type)| (view_name(name), object_type))
        .collect_vec();
    let sources =
        views.iter().map(|(view, object_type)| entry(view, object_type, "      ")).join("");
    let models = views
        .iter()
        .map(|(view, object_type)| entry(&format!("stg_{view}"), object_type, "  "))
        .join("");
    let mut files = vec![
        ("dbt_project.yml".into(), PROJECT.to_owned()),
        ("profiles.yml".into(), profile(warehouse)),
        (
            "models/sources.yml".into(),
            format!(
                "version: 2\nsources:\n  - name: strata\n    database: warehouse\n    schema: main\n    tables:\n{sources}"
            ),
        ),
        ("models/models.yml".into(), format!("version: 2\nmodels:\n{models}")),
    ];
    for (name, (view, object_type)) in ontology.object_types.keys().zip(&views) {
        let provenance = PROVENANCE.iter().map(|(name, _)| *name);
        let provenance = provenance.chain(ontology.spreads(name).then_some(SPREAD_COLUMN));
        let properties =
            object_type.properties.iter().map(|property| quote_if_needed(&property.name));
        let columns = properties.chain(provenance.map(str::to_owned)).join(",\n    ");
        files.push((
            format!("models/stg_{view}.sql"),
            format!("select\n    {columns}\nfrom {{{{ source('strata', '{view}') }}}}\n"),
        ));
    }
    files
}

/// dbt builds in a file of its own, and only reads the warehouse.
fn profile(warehouse: &Path) -> String {
    format!(
        "strata:\n  target: local\n  outputs:\n    local:\n      type: duckdb\n      path: models.duckdb\n      attach:\n        \
         - path: {}\n          alias: warehouse\n          read_only: true\n",
        scalar(&warehouse.to_string_lossy())
    )
}

fn entry(name: &str, object_type: &ObjectType, indent: &str) -> String {
    let head = [
        format!("- name: {}", scalar(name)),
        format!("  description: {}", scalar(&object_type.description)),
        "  columns:".to_owned(),
    ];
    let columns = object_type.properties.iter().flat_map(|property| {
        [
            format!("    - name: {}", scalar(&property.name)),
            format!("      description: {}", scalar(&property.description)),
        ]
    });
    head.into_iter().chain(columns).map(|line| format!("{indent}{line}\n")).collect()
}

/// A JSON string is a YAML scalar. dbt runs these through Jinja, so no brace may open a template.
fn scalar(text: &str) -> String {
    serde_json::Value::from(text.replace('{', "{ ")).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_cannot_become_a_template_or_break_the_yaml() {
        assert_eq!(scalar("{{ env_var('X') }}: \"a\"\n"), r#""{ {  env_var('X') }}: \"a\"\n""#);
    }
}
