//! Findings: where what Strata serves may differ from the page. They come from a reading, from
//! what the active version makes of its tables, and from an advisor's concerns.

mod served;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use serde::Serialize;

pub use self::served::SummarisedTable;
use super::concern::Raised;
use super::diagnostic::{Diagnostic, FindingKind};
use super::ids::{DocumentId, FamilyId, FindingId, TableId, digest};
use super::ontology::Ontology;
use super::printout::{Pointer, Spot};
use super::review::Action;
use super::words::word;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The same for as long as the document's bytes and the cause are.
    pub id: FindingId,
    pub kind: FindingKind,
    /// The document's name.
    pub document: String,
    /// The first page and table that it touches.
    pub page: Option<u32>,
    pub table: Option<TableId>,
    pub message: String,
    /// Leads to what it is about.
    #[serde(skip)]
    pub source: Pointer,
    /// The family, or the part of one, whose placement is its cause.
    #[serde(skip)]
    pub placed: Option<FamilyId>,
    /// The correction that accepting it makes, if it comes with one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Action>,
}

/// What is kept of a reading, to work out its findings.
#[derive(Clone, Debug, Default)]
pub struct FindingEvidence {
    pub document: DocumentId,
    pub name: String,
    pub diagnostics: Vec<Diagnostic>,
    /// Those that no steward has accepted.
    pub concerns: Vec<Raised>,
    /// Empty until a version covers the reading.
    pub tables: Vec<SummarisedTable>,
}

impl FindingEvidence {
    pub fn findings(&self, ontology: &Ontology) -> Vec<Finding> {
        let served: Vec<Finding> = served::findings(self, ontology).collect();
        // What a view makes of a column says more than what reading expected it to.
        let known: HashSet<_> = served.iter().filter_map(|one| self.misfit_family(one)).collect();
        let is_news =
            |one: &Finding| self.misfit_family(one).is_none_or(|family| !known.contains(family));
        self.of_reading().filter(is_news).chain(served).chain(self.of_concerns()).collect()
    }

    /// A concern ends when the document no longer gives the table that it is about.
    fn of_concerns(&self) -> impl Iterator<Item = Finding> {
        self.concerns.iter().filter_map(|Raised { family, nth, problem, correction }| {
            let table = self.tables.iter().filter(|table| table.at.family == *family).nth(*nth)?;
            let tallies = table.columns.iter().flat_map(|column| &column.tallies);
            let (correction, effect) = correction.clone().unzip();
            let offer = effect.map(|effect| format!(" Accepting this would {effect}."));
            let correct =
                |correction| Action::Correct { document: self.document.clone(), correction };
            Some(Finding {
                id: self.id(FindingKind::Concern, [family.0.as_str(), problem]),
                kind: FindingKind::Concern,
                document: self.name.clone(),
                page: tallies.map(|tally| tally.page).min(),
                table: Some(table.at.id.clone()),
                message: format!("the LLM says “{problem}”{}", offer.unwrap_or_default()),
                source: Pointer::Table { table: table.at.id.clone(), page: None },
                placed: None,
                remedy: correction.map(correct),
            })
        })
    }

    /// None for a finding of another kind.
    fn misfit_family(&self, finding: &Finding) -> Option<&FamilyId> {
        let id = finding.table.as_ref().filter(|_| finding.kind == FindingKind::Misfit)?;
        self.tables.iter().find(|table| table.at.id == *id).map(|table| &table.at.family)
    }

    fn of_reading(&self) -> impl Iterator<Item = Finding> {
        // A table's position may shift in a new reading, so like findings are told apart by count.
        let mut seen = HashMap::<_, usize>::new();
        self.diagnostics.iter().filter_map(
            move |Diagnostic { kind, page, table, cell, message }| {
                let kind = (*kind)?;
                let table = table.map(|position| TableId::of(&self.document, position));
                let within = |spot| Pointer::Within(self.document.clone(), spot);
                let source = match (cell, &table) {
                    (Some(cell), _) => within(Spot::Cell(*cell)),
                    (_, Some(table)) => Pointer::Table { table: table.clone(), page: *page },
                    _ if kind == FindingKind::UnreadPage => within(Spot::Text(page.unwrap_or(1))),
                    _ => within(Spot::Page(page.unwrap_or(1))),
                };
                let nth =
                    seen.entry((kind, page, message)).and_modify(|nth| *nth += 1).or_default();
                let cause = [&page.unwrap_or_default().to_string(), message, &nth.to_string()];
                Some(Finding {
                    id: self.id(kind, cause.map(String::as_str)),
                    kind,
                    document: self.name.clone(),
                    page: *page,
                    table,
                    message: message.clone(),
                    source,
                    placed: None,
                    remedy: None,
                })
            },
        )
    }

    /// Dismissals hang on these, so they must never change.
    fn id<'a>(&self, kind: FindingKind, cause: impl IntoIterator<Item = &'a str>) -> FindingId {
        FindingId(digest([&self.document.0, &word(&kind), &digest(cause)]))
    }
}
