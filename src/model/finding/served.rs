//! The findings that depend on the model: cells that a view does not serve as they are printed,
//! close calls in a mapping, and amounts that are in no view. A document's tables of one family are one cause.

use itertools::Itertools;

use super::{Finding, FindingEvidence};
use crate::model::diagnostic::FindingKind;
use crate::model::ids::{DocumentId, FamilyId, TableId};
use crate::model::names::view_name;
use crate::model::ontology::{CloseCall, ObjectType, Ontology, Placement, RawReason};
use crate::model::printout::Pointer;
use crate::model::selection::Locator;
use crate::model::shaping::ValueSource;
use crate::model::summary::ColumnSummary;
use crate::model::tally::Tally;
use crate::model::value::ValueType;
use crate::model::words::count;

/// The most columns that a message names.
const MOST_NAMED: usize = 3;
/// A lone number in a box, such as a fee beside a signature, makes no table of amounts.
const FEWEST_AMOUNTS: u64 = 2;

#[derive(Clone, Debug)]
pub struct SummarisedTable {
    pub at: Locator,
    pub columns: Vec<ColumnSummary>,
}

/// Some cells of one column of one table.
struct ServedCells<'a> {
    table: &'a TableId,
    column: &'a str,
    tally: &'a Tally,
}

/// The cells that a finding is about, and what it says of them.
struct ServedTrouble<'a> {
    kind: FindingKind,
    cells: Vec<ServedCells<'a>>,
    message: String,
}

pub(super) fn findings(
    evidence: &FindingEvidence,
    ontology: &Ontology,
) -> impl Iterator<Item = Finding> {
    let by_family = evidence.tables.iter().into_group_map_by(|table| ontology.holder(&table.at));
    let troubles = by_family.into_iter().flat_map(|(family, tables)| {
        let [renamed, apart] = [FindingKind::Renamed, FindingKind::KeptApart]
            .map(|kind| close_calls(kind, ontology, &family, &tables));
        let uncovered = uncovered(ontology, &family, &evidence.document, &tables);
        let troubles = [trouble(ontology, &family, &tables), renamed, apart, uncovered];
        troubles.into_iter().flatten().map(move |trouble| (family.clone(), trouble))
    });
    troubles.filter_map(|(family, ServedTrouble { kind, cells, message })| {
        let first = cells.first()?;
        let columns = cells.iter().map(|cells| cells.column).sorted().dedup();
        Some(Finding {
            id: evidence.id(kind, columns.chain([family.0.as_str()])),
            kind,
            document: evidence.name.clone(),
            page: Some(first.tally.page),
            table: Some(first.table.clone()),
            message,
            source: Pointer::row(
                first.table.clone(),
                first.tally.row as u64 + 1,
                [first.column.to_owned()],
            ),
            placed: Some(family),
            remedy: None,
        })
    })
}

/// A family that waits for a round or a steward, or that a steward has put out, is in no trouble.
fn trouble<'a>(
    ontology: &Ontology,
    family: &FamilyId,
    tables: &[&'a SummarisedTable],
) -> Option<ServedTrouble<'a>> {
    match ontology.placements.get(family)? {
        placement @ Placement::Backing { object_type: name, .. } => {
            misfit(name, ontology.object_types.get(name)?, placement, tables)
        }
        Placement::Parked | Placement::RawOnly(RawReason::Retired | RawReason::Kept) => None,
        Placement::RawOnly(_) if ontology.pinned.contains(family) => None,
        Placement::RawOnly(reason) => unplaced(family, reason, tables),
    }
}

fn misfit<'a>(
    name: &str,
    object_type: &ObjectType,
    placement: &Placement,
    tables: &[&'a SummarisedTable],
) -> Option<ServedTrouble<'a>> {
    let served_as = |column: &ColumnSummary| {
        let property =
            placement.property_of(&column.name).and_then(|name| object_type.property(name));
        property.map_or(ValueType::Empty, |property| property.value_type)
    };
    let mut dropped = select(tables, |column| {
        let value_type = served_as(column);
        column.tallies.iter().filter(move |tally| !tally.kind.fits(value_type))
    });
    let as_text =
        select(tables, |column| column.amounts().filter(|_| served_as(column) == ValueType::Text));
    let clauses = [
        describe(&dropped, "cell", "cells").map(|cells| format!("shows NULL for {cells}")),
        describe(&as_text, "amount", "amounts").map(|amounts| format!("has text for {amounts}")),
    ];
    let clauses = clauses.into_iter().flatten().reduce(|a, b| format!("{a}, and {b}"))?;
    dropped.extend(as_text);
    let message = format!("the view {} {clauses}", view_name(name));
    Some(ServedTrouble { kind: FindingKind::Misfit, cells: dropped, message })
}

/// The labels that an LLM inferred for other documents of the family, and that this one lacks.
fn uncovered<'a>(
    ontology: &Ontology,
    family: &FamilyId,
    document: &DocumentId,
    tables: &[&'a SummarisedTable],
) -> Option<ServedTrouble<'a>> {
    let placement = ontology.placements.get(family)?;
    let ((name, mapping), shaping) = placement.backing().zip(placement.shaping())?;
    let lacking = shaping.sources.iter().filter_map(|(column, source)| {
        let ValueSource::Inferred { documents, .. } = source else { return None };
        let property = ontology.object_types.get(name)?.property(mapping.get(column)?)?;
        let has_other_source = property.stated.is_some() || property.source.is_some();
        (!has_other_source && !documents.contains(document)).then_some(&property.name)
    });
    let lacking = Some(lacking.format(", ").to_string()).filter(|all| !all.is_empty())?;
    let message = format!(
        "the view {} has no {lacking} for it, which an LLM inferred for earlier documents only; \
         `strata model --afresh` asks again",
        view_name(name)
    );
    Some(ServedTrouble {
        kind: FindingKind::Concern,
        cells: select(tables, |column| column.tallies.iter()),
        message,
    })
}

/// Those of one kind.
fn close_calls<'a>(
    kind: FindingKind,
    ontology: &Ontology,
    family: &FamilyId,
    tables: &[&'a SummarisedTable],
) -> Option<ServedTrouble<'a>> {
    let (calls, placement) =
        ontology.unreviewed.get(family).zip(ontology.placements.get(family))?;
    let (columns, pairs): (Vec<_>, Vec<_>) = calls
        .iter()
        .filter_map(|(column, call)| match (kind, call, placement.property_of(column)?) {
            (FindingKind::Renamed, CloseCall::Renamed(other), property) => {
                Some((column, format!("{column} as {property}, with “{other}”")))
            }
            (FindingKind::KeptApart, CloseCall::KeptApart(other), property) => {
                Some((column, format!("{property} apart from “{other}”")))
            }
            _ => None,
        })
        .unzip();
    let though = match kind {
        FindingKind::Renamed => "they share no word or value",
        _ => "they may mean the same",
    };
    let message = format!(
        "the view {} serves {}, though {though}; reassign family {family} to confirm or change that",
        view_name(placement.backing()?.0),
        pairs.iter().take(MOST_NAMED).join(", and "),
    );
    let cells = select(tables, |of| of.tallies.first().filter(|_| columns.contains(&&of.name)));
    Some(ServedTrouble { kind, cells, message })
}

fn unplaced<'a>(
    family: &FamilyId,
    reason: &RawReason,
    tables: &[&'a SummarisedTable],
) -> Option<ServedTrouble<'a>> {
    let cells = select(tables, ColumnSummary::amounts);
    let amounts =
        describe(&cells, "amount", "amounts").filter(|_| size(&cells) >= FEWEST_AMOUNTS)?;
    let message = format!("no view has {amounts}, of family {family}: {}", reason.explain());
    Some(ServedTrouble { kind: FindingKind::Unplaced, cells, message })
}

/// The cells that `pick` takes from each column.
fn select<'a, T: IntoIterator<Item = &'a Tally>>(
    tables: &[&'a SummarisedTable],
    pick: impl Fn(&'a ColumnSummary) -> T,
) -> Vec<ServedCells<'a>> {
    let columns =
        tables.iter().flat_map(|table| table.columns.iter().map(|one| (&table.at.id, one)));
    let picked = columns.flat_map(|(table, column)| {
        pick(column).into_iter().map(move |tally| ServedCells {
            table,
            column: &column.name,
            tally,
        })
    });
    picked.collect()
}

fn size(cells: &[ServedCells<'_>]) -> u64 {
    cells.iter().map(|cells| cells.tally.cells).sum()
}

/// `3 cells in sales, such as “see note”`. None if there are no cells.
fn describe(cells: &[ServedCells<'_>], one: &str, many: &str) -> Option<String> {
    let example = &cells.first()?.tally.example;
    let mut columns = cells.iter().map(|cells| cells.column).unique();
    let named = columns.by_ref().take(MOST_NAMED).join(", ");
    let more = match columns.count() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    let such_as = if size(cells) > 1 { "such as " } else { "" };
    Some(format!("{} in {named}{more}, {such_as}“{example}”", count(size(cells), one, many)))
}
