//! The stored format: a type of its own for everything that the catalog keeps as JSON or as a word.
//!
//! Only a type with a form here can be written, and each form names every field of its live type.
//! So a change to the live model stops the build in this folder, and changes no file by itself. To
//! rename a field, keep its stored name with `#[serde(rename)]`. To add one, give it a default.
//! Whatever else changes the test's snapshot needs a new format and a migration.

mod activity;
mod convert;
mod correction;
mod family;
mod intent;
mod ontology;
mod reading;
mod review;
mod source_map;

pub use self::convert::{Restore, Store};

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn the_stored_format_is_the_one_that_knowledgebases_hold() {
        let mut schemas = schemars::SchemaGenerator::default();
        schemas
            .subschema_for::<(ontology::Ontology, ontology::Change, review::Action, review::Drift)>(
            );
        schemas.subschema_for::<(intent::Intent, source_map::SourceMap, correction::Raised)>();
        schemas.subschema_for::<(family::Verdict, reading::Ruling, reading::Stage)>();
        schemas
            .subschema_for::<(activity::BudgetReport, activity::MatchTally, activity::Foreigner)>();
        schemas.subschema_for::<(activity::Phase, activity::RoundOutcome, activity::Severity, activity::FaultSource)>();
        let lines = schemas.definitions().iter().map(|(name, schema)| format!("{name} {schema}"));
        insta::with_settings!({ prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!("format", lines.sorted().join("\n"));
        });
    }
}
