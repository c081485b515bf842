//! An intent. A crash under format 1 may have left one, so each field that it lacked has a default.

use super::convert::{Store, stored};
use super::correction::Lapse;
use super::family::{Family, FamilyColumn};
use super::reading::{ColumnSummary, Diagnostic, Fact, Recipe, SetApart, Succession, Totals};
use crate::model::recipe;
use crate::store::intent;

stored! {
    #[derive(Default)]
    #[serde(default)]
    struct Intent for intent::Intent {
        dropped: Vec<Dropped>,
        #[serde(alias = "renamed")]
        arranged: Vec<Arranged>,
        loaded: Vec<Loaded>,
        families: Vec<(Family, String)>,
        needs_round: bool,
    }

    struct Dropped for intent::Dropped {
        document: String,
        load: i64,
        families: Vec<String>,
    }

    struct Arranged for intent::Arranged {
        document: String,
        load: i64,
        #[serde(default)]
        title: Option<String>,
        #[serde(default)]
        pages: u32,
        #[serde(default)]
        facts: Vec<Fact>,
        #[serde(flatten)]
        showing: Showing,
        #[serde(default)]
        hidden: Vec<String>,
        #[serde(default)]
        revealed: Vec<String>,
        #[serde(alias = "families")]
        relabelled: Vec<String>,
    }

    struct Loaded for intent::Loaded {
        document: String,
        load: i64,
        title: Option<String>,
        pages: u32,
        #[serde(default)]
        facts: Vec<Fact>,
        #[serde(flatten)]
        showing: Showing,
        tables: Vec<LoadedTable>,
        warnings: Vec<String>,
        #[serde(default)]
        findings: Vec<Diagnostic>,
        #[serde(default = "first_recipe")]
        recipe: Recipe,
        #[serde(default)]
        succession: Option<Succession>,
        #[serde(default)]
        lapses: Vec<Lapse>,
    }

    struct LoadedTable for intent::LoadedTable {
        family: String,
        #[serde(default)]
        held: bool,
        pages: Vec<u32>,
        rows: u64,
        caption: Option<String>,
        section: Option<String>,
        #[serde(default)]
        topic: Option<String>,
        set_apart: Vec<SetApart>,
        #[serde(default)]
        digest: Option<String>,
        #[serde(default)]
        totals: Option<Totals>,
        #[serde(default)]
        summary: Vec<ColumnSummary>,
        #[serde(default)]
        likeness: Option<String>,
        #[serde(default)]
        stats: Option<Vec<FamilyColumn>>,
    }

    struct Showing for intent::Showing {
        name: String,
        path: String,
        #[serde(default = "always")]
        shown: bool,
        #[serde(default)]
        tag: String,
    }
}

fn always() -> bool {
    true
}

fn first_recipe() -> Recipe {
    recipe::Recipe { reader: recipe::FIRST_READER, ..recipe::Recipe::new(recipe::Ocr::Unneeded) }
        .store()
}
