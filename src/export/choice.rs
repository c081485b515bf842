//! Which rows an export takes.

use std::path::PathBuf;

use color_eyre::eyre::{Result, bail};
use itertools::Itertools;

use crate::model::names::view_name;
use crate::store;
use crate::store::warehouse::Warehouse;

pub const DOCUMENTS: &str = "_documents";
pub const DICTIONARY: &str = "_dictionary";

/// What can be chosen besides the governed views, and what each holds.
pub const OWN_VIEWS: [(&str, &str); 4] = [
    (DOCUMENTS, "The source documents"),
    (DICTIONARY, "What each column means, as the documents print it"),
    ("_facts", "What each document states about itself"),
    ("_set_apart", "The cells of totals, notes and headings, which are in no view"),
];

/// More names than this would bury the message that lists them.
const LISTED_VIEWS: usize = 20;

/// With nothing in it, it stands for every governed view.
#[derive(Debug)]
pub struct Choice {
    /// As the user wrote them.
    pub views: Vec<String>,
    pub answer: Option<ExportedQuery>,
}

/// The result of a user's query.
#[derive(Debug)]
pub struct ExportedQuery {
    pub name: String,
    pub sql: String,
    pub parquet: PathBuf,
}

impl Choice {
    pub fn is_everything(&self) -> bool {
        self.views.is_empty() && self.answer.is_none()
    }

    /// The chosen views' own names, each once.
    pub fn among(&self, ViewsAtHand { governed, own }: &ViewsAtHand) -> Result<Vec<String>> {
        if self.is_everything() {
            return Ok(governed.clone());
        }
        let find = |asked: &String| {
            let known = || governed.iter().chain(own);
            // `strata ontology` gives both an ObjectType's name and its view's, in quotes if need be.
            let exact = known().find(|view| view.eq_ignore_ascii_case(asked));
            if let Some(view) = exact.or_else(|| known().find(|view| **view == view_name(asked))) {
                return Ok(view.clone());
            }
            if governed.len() > LISTED_VIEWS {
                let own = own.join(", ");
                bail!("there is no view {asked}; choose from {own} and those in `strata ontology`");
            }
            bail!("there is no view {asked}; choose from {}", known().join(", "))
        };
        self.views.iter().map(find).process_results(|views| views.unique().collect())
    }
}

/// The views that a warehouse has.
#[derive(Debug)]
pub struct ViewsAtHand {
    governed: Vec<String>,
    own: Vec<String>,
}

impl ViewsAtHand {
    pub fn of(warehouse: &Warehouse) -> store::Result<Self> {
        let mut own = Vec::new();
        for (name, _) in OWN_VIEWS {
            own.extend(warehouse.has(name)?.then(|| name.to_owned()));
        }
        Ok(Self { governed: warehouse.views()?, own })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(asked: &[&str], governed: &[&str]) -> Result<Vec<String>> {
        let owned = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        let offer = ViewsAtHand { governed: owned(governed), own: owned(&[DOCUMENTS]) };
        Choice { views: owned(asked), answer: None }.among(&offer)
    }

    #[test]
    fn a_view_is_found_by_any_name_that_the_ontology_shows() {
        let asked = ["PayScale", "_documents", "pay_scale", "\"order\""];
        let found = choose(&asked, &["documents", "order", "pay_scale"]).unwrap();
        assert_eq!(found, ["pay_scale", "_documents", "order"]);
    }

    #[test]
    fn many_views_are_pointed_to_and_not_listed() {
        assert_eq!(
            choose(&["x"], &["a"; LISTED_VIEWS + 1]).unwrap_err().to_string(),
            "there is no view x; choose from _documents and those in `strata ontology`"
        );
    }
}
