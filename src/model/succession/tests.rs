use super::*;
use crate::model::family::{Families, Family};
use crate::model::fixtures::{families, modelled};
use crate::model::grid::SourceKind;
use crate::model::table::Column;

/// Each column is a name and its space-separated cells, all on page 1.
fn table(columns: &[(&str, &str)]) -> Table {
    let column = |(name, cells): &(&str, &str)| Column {
        name: (*name).to_owned(),
        header: (*name).to_owned(),
        values: cells.split(' ').collect(),
        printed: cells.split(' ').collect(),
        ..Column::default()
    };
    let row_pages = vec![1; columns[0].1.split(' ').count()];
    Table { columns: columns.iter().map(column).collect(), row_pages, ..Table::default() }
}

fn family(table: &Table) -> Family {
    Family::of_document(&Default::default(), std::slice::from_ref(table), SourceKind::Pdf).remove(0)
}

fn pay() -> Table {
    table(&[("grade", "A B C"), ("rate", "10 20 30"), ("days", "1 2 3")])
}

/// With `old` in the view Pay: the ontology once heirs have inherited, and the harm.
fn reread(old: Table, new: &[Table]) -> (Ontology, Option<String>) {
    let mut ontology = modelled(&[("Pay", &family(&old))]);
    ontology.pinned.insert(old.family());
    let all: Families = families(new.iter().chain([&old]).map(family));
    let succession =
        Succession::between(LoadSeq(1), &[OldTable { pages: vec![1], table: old }], new);
    for heir in
        heirs::find(std::slice::from_ref(&succession), &Ontology::default(), &all, &BTreeSet::new())
    {
        heir.inherit(&mut ontology, &all);
    }
    let harm = succession.harm(&ontology).map(|drift| drift.reason);
    (ontology, harm)
}

#[test]
fn more_rows_columns_or_tables_and_a_split_do_no_harm() {
    let grown = table(&[
        ("grade", "A B C D"),
        ("rate", "10 20 30 40"),
        ("days", "1 2 3 4"),
        ("note", "w x y z"),
    ]);
    assert_eq!(reread(pay(), &[table(&[("site", "N S")]), grown]).1, None);
    let halves = [
        table(&[("grade", "A"), ("rate", "10"), ("days", "1")]),
        table(&[("grade", "B C"), ("rate", "20 30"), ("days", "2 3")]),
    ];
    assert_eq!(reread(pay(), &halves).1, None);
}

#[test]
fn lost_rows_and_changed_values_are_counted_and_quoted() {
    let worse = table(&[("grade", "B C"), ("rate", "20 3.0"), ("days", "2 3")]);
    assert_eq!(
        reread(pay(), &[worse]).1.unwrap(),
        "was read again, and the views would lose 1 row and change 1 row: \
         on page 1, the row “A | 10 | 1” goes; on page 1, rate “30” becomes “3.0”"
    );
    assert!(reread(pay(), &[]).1.unwrap().contains("lose 3 rows"));
    let narrower = table(&[("grade", "A B C"), ("rate", "10 20 30")]);
    assert!(reread(pay(), &[narrower]).1.unwrap().contains("days “1” becomes “”"));
}

#[test]
fn a_placement_and_its_pin_follow_what_is_printed_and_not_its_name() {
    let new = table(&[("level", "A B C"), ("days", "10 20 30"), ("leave", "1 2 3")]);
    let (ontology, harm) = reread(pay(), std::slice::from_ref(&new));
    let (name, mapping) = ontology.placements[&new.family()].backing().unwrap();
    assert_eq!((name, mapping.values().join(" ").as_str(), harm), ("Pay", "rate days grade", None));
    assert!(ontology.pinned.contains(&new.family()));
}

#[test]
fn a_successor_with_a_place_of_its_own_keeps_it_and_the_move_is_harm() {
    let new = table(&[("level", "A B C"), ("rate", "10 20 30"), ("days", "1 2 3")]);
    let mut ontology = modelled(&[("Pay", &family(&pay())), ("Other", &family(&new))]);
    let all = families([family(&pay()), family(&new)]);
    let succession =
        Succession::between(LoadSeq(1), &[OldTable { pages: vec![1], table: pay() }], &[new]);
    let heirs = heirs::find(
        std::slice::from_ref(&succession),
        &Ontology::default(),
        &all,
        &BTreeSet::new(),
    );
    assert!(heirs.len() == 1 && !heirs[0].inherit(&mut ontology, &all));
    assert!(succession.harm(&ontology).unwrap().reason.contains("lose 3 rows"));
}

#[test]
fn the_same_printed_headers_make_an_heir_only_of_an_older_readers_family() {
    let mut new = pay();
    new.columns[1].name = "hourly_rate".to_owned();
    let all = families([family(&pay()), family(&new)]);
    assert_eq!(heirs::find(&[], &Ontology::default(), &all, &BTreeSet::new()), []);
    let mut twice = pay();
    twice.columns.push(Column { name: "rate_2".to_owned(), ..twice.columns[1].clone() });
    assert_eq!(
        heirs::find(
            &[],
            &Ontology::default(),
            &families([family(&pay()), family(&twice)]),
            &[pay().family()].into()
        ),
        []
    );
    let mut ontology = modelled(&[("Pay", &family(&pay()))]);
    assert!(
        heirs::find(&[], &Ontology::default(), &all, &[pay().family()].into())[0]
            .inherit(&mut ontology, &all)
    );
    assert_eq!(ontology.placements[&new.family()].backing().unwrap().1["hourly_rate"], "rate");
}

#[test]
fn a_reading_waits_only_for_what_it_brings_that_is_not_let_in() {
    let ids =
        ["unseen", "parked", "kept", "retired", "parked before"].map(|id| FamilyId(id.to_owned()));
    let [kept, retired] = [RawReason::Kept, RawReason::Retired].map(Placement::RawOnly);
    let placements =
        ids[1..].iter().cloned().zip([Placement::Parked, kept, retired, Placement::Parked]);
    let ontology = Ontology { placements: placements.collect(), ..Ontology::default() };
    let contender = Contender {
        families: ids.clone().into(),
        before: [ids[4].clone()].into(),
        succession: None,
    };
    assert_eq!(contender.awaited(&ontology), ids[..3].iter().cloned().collect());
}
