use super::*;
use crate::model::family::Family;
use crate::model::fixtures::{family, modelled};
use crate::model::ontology::{Placement, RawReason};
use crate::model::selection::Locator;
use crate::model::stats::ColumnStats;
use crate::model::summary::ColumnSummary;
use crate::model::table::{CellIndex, Column, Table};

/// A column `fare`, with a page for each value.
fn fares(values: &str) -> Table {
    let values = values.split(' ');
    let column = Column {
        name: "fare".into(),
        values: values.clone().collect(),
        printed: values.clone().collect(),
        stats: ColumnStats::of(values.clone()),
        ..Column::default()
    };
    let row_pages = (1..).take(values.count()).collect();
    Table { columns: vec![column], row_pages, ..Table::default() }
}

fn document(tables: &[Table], measures: &[String]) -> FindingEvidence {
    let document = DocumentId("d".into());
    let tables = tables.iter().enumerate().map(|(position, table)| SummarisedTable {
        at: Locator {
            id: TableId::of(&document, position),
            family: table.family(),
            ..Locator::default()
        },
        columns: ColumnSummary::of_table(table, measures),
    });
    FindingEvidence { tables: tables.collect(), document, ..FindingEvidence::default() }
}

fn with_amounts(tables: &[Table]) -> FindingEvidence {
    document(tables, &["fare".to_owned()])
}

fn trips(values: &str) -> (Family, Ontology) {
    let family = family(&[("fare", values)]);
    let ontology = modelled(&[("Trip", &family)]);
    (family, ontology)
}

#[test]
fn the_cells_that_a_view_drops_from_a_family_are_one_finding_at_the_first_of_them() {
    let evidence = with_amounts(&[fares("1 2"), fares("3 free 4"), fares("tbc 007")]);
    let [found] = evidence.findings(&trips("1").1).try_into().unwrap();
    assert_eq!(found.message, "the view trip shows NULL for 3 cells in fare, such as “free”");
    assert_eq!((found.page, found.table), (Some(2), Some(TableId("d-2".into()))));
}

#[test]
fn a_doubtful_cell_is_not_also_a_misfit() {
    let doubted =
        |values| [Table { doubts: vec![CellIndex { row: 1, column: 0 }], ..fares(values) }];
    assert_eq!(with_amounts(&doubted("1 2O 3")).findings(&trips("1").1), []);
    let found = with_amounts(&doubted("1 2O free")).findings(&trips("1").1);
    assert_eq!(found[0].message, "the view trip shows NULL for 1 cell in fare, “free”");
}

#[test]
fn numbers_that_are_served_as_text_are_a_misfit_only_if_they_are_amounts() {
    let (tables, ontology) = ([fares("1.5 2")], trips("free").1);
    let found = with_amounts(&tables).findings(&ontology);
    assert_eq!(found[0].message, "the view trip has text for 2 amounts in fare, such as “1.5”");
    assert_eq!(document(&tables, &[]).findings(&ontology), []);
}

#[test]
fn a_misfit_that_reading_foresaw_is_not_found_twice() {
    let foreseen = Diagnostic {
        table: Some(0),
        ..Diagnostic::finding(FindingKind::Misfit, 1, "words among amounts".into())
    };
    let evidence =
        FindingEvidence { diagnostics: vec![foreseen], ..document(&[fares("1 free")], &[]) };
    for (first_value, start) in [("1", "the view trip shows NULL"), ("free", "words among")] {
        let [found] = evidence.findings(&trips(first_value).1).try_into().unwrap();
        assert!(found.message.starts_with(start), "{found:?}");
    }
}

#[test]
fn amounts_are_unplaced_unless_they_wait_or_a_steward_put_them_out() {
    let (evidence, (family, mut ontology)) = (with_amounts(&[fares("1 2")]), trips("1"));
    for (placement, expected) in [
        (Placement::Parked, 0),
        (Placement::RawOnly(RawReason::Retired), 0),
        (Placement::RawOnly(RawReason::Kept), 0),
        (Placement::RawOnly(RawReason::Headerless), 1),
        (Placement::RawOnly(RawReason::Advised("a contents page".into())), 1),
    ] {
        ontology.place(&family, placement.clone());
        assert_eq!(evidence.findings(&ontology).len(), expected, "{placement:?}");
    }
    ontology.pinned.insert(family.id);
    assert_eq!(evidence.findings(&ontology), []);
    assert_eq!(evidence.findings(&Ontology::default()), []);
}

#[test]
fn an_id_outlasts_a_rename_and_a_tables_move_but_tells_like_findings_apart() {
    let differs = |table| Diagnostic {
        table: Some(table),
        ..Diagnostic::finding(FindingKind::TotalDiffers, 1, "it is 2 too high".into())
    };
    let ids = |first: usize, ontology: &Ontology| -> Vec<FindingId> {
        let diagnostics =
            vec![Diagnostic::remark("aside".into()), differs(first), differs(first + 1)];
        let evidence = FindingEvidence { diagnostics, ..with_amounts(&[fares("free")]) };
        evidence.findings(ontology).into_iter().map(|found| found.id).collect()
    };
    let mut ontology = trips("1").1;
    let before = ids(0, &ontology);
    ontology.rename_type("Trip", "Ride").unwrap();
    ontology.rename_property("Ride", "fare", "price").unwrap();
    assert_eq!(ids(1, &ontology), before);
    // Stored dismissals name these.
    assert_eq!(
        before.iter().map(|id| id.0.as_str()).collect::<Vec<_>>(),
        ["dbaf7ba137f8", "3038804f58a5", "8091c25ebdb7"]
    );
}
