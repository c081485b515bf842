//! Every cell leads back to where it is printed.

use proptest::prelude::*;

use super::*;
use crate::model::source::{Sought, SourceMap, TableKey};

/// For each row, the text printed at the address of its cell in `column`, and the header there.
fn sources(kind: SourceKind, grids: Vec<Grid>, column: &str) -> Vec<String> {
    let reading = read(kind, grids.clone());
    let ((map, grids), table) =
        (SourceMap::new(extraction(kind, grids), &reading), &reading.tables[0]);
    let source = |row| {
        let key = TableKey { position: 0, digest: table.digest() };
        let sought =
            Sought::Cell { table: key, row, column: Some(column.to_owned()), amount: None };
        let shown = map.show(&sought, |grid| grids.get(grid as usize).cloned()).unwrap();
        let found = shown.cell.unwrap_or_else(|| panic!("no {column} in {}", names(table)));
        format!("{} {} {}", shown.page, found.reference.unwrap_or_default(), found.header)
    };
    (0..table.rows()).map(source).collect()
}

#[test]
fn an_unpivoted_amount_keeps_its_cell_and_header_and_its_period_is_the_headers() {
    let pay = || vec![grid(&["Grade|1 July 2020|1 July 2021", "Clerk|$40,000|$41,000"])];
    let amount = read(SourceKind::Html, pay()).tables[0].columns.last().unwrap().name.clone();
    assert_eq!(sources(SourceKind::Html, pay(), &amount), ["1 B2 1 July 2020", "1 C2 1 July 2021"]);
    assert_eq!(sources(SourceKind::Html, pay(), "period"), ["1 B1 ", "1 C1 "]);
    assert_eq!(sources(SourceKind::Html, pay(), "grade"), ["1 A2 Grade"; 2]);
}

#[test]
fn a_period_over_several_rows_is_where_it_differs_from_its_neighbours() {
    let rows = [
        "Item|Six months ended|",
        "|1 July 2020|1 July 2021",
        "Sales|$40,000|$41,000",
        "Costs|$9,000|$9,500",
    ];
    let grids = vec![Grid { header_rows: Some(2), ..merged(grid(&rows), &[[0, 1, 1, 2]]) }];
    assert_eq!(sources(SourceKind::Html, grids, "period_date")[..2], ["1 B2 ", "1 C2 "]);
}

#[test]
fn a_filled_label_is_where_it_was_printed_once() {
    let rows = ["Site|Job|Pay", "North|Cook|$500", "|Clerk|$610", "South|Cook|$520", "|Clerk|$640"];
    let expected = ["1 A2 Site", "1 A2 Site", "1 A4 Site", "1 A4 Site"];
    assert_eq!(sources(SourceKind::Docx, vec![grid(&rows)], "site"), expected);
    let spanned = merged(grid(&rows), &[[1, 0, 2, 1], [3, 0, 2, 1]]);
    assert_eq!(sources(SourceKind::Html, vec![spanned], "site"), expected);
}

#[test]
fn joined_grids_keep_their_own_cells() {
    let first = grid(&["Job|Pay", "Cook|$500", "Clerk|$610", "Total|$1,110"]);
    let second = Grid { page: 2, follows: true, ..grid(&["Job|Pay", "Guard|$470"]) };
    assert_eq!(
        sources(SourceKind::Docx, vec![first, second], "pay"),
        ["1 B2 Pay", "1 B3 Pay", "2 B2 Pay"]
    );
}

proptest! {
    #![proptest_config(Config { cases: 1000, ..seeded() })]

    #[test]
    fn what_is_printed_at_a_cells_address_is_that_cell(
        grid in properties::grids(),
        kind in prop::sample::select(vec![SourceKind::Pdf, SourceKind::Csv]),
    ) {
        let reading = read(kind, vec![grid.clone()]);
        for table in &reading.tables {
            // A period may be put together from several cells, and has a test of its own.
            for column in table.columns.iter().filter(|column| !column.name.starts_with("period")) {
                for (row, printed) in column.printed.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
                    let there = column.addresses.get(row).map(|at| grid.cell(at.row as usize, at.col as usize));
                    let there = there.or(table.caption.as_deref()).unwrap_or_default();
                    let same = !there.is_empty() && (there.contains(printed) || printed.contains(there));
                    prop_assert!(same, "{}: {printed:?} is said to be at {there:?}", column.name);
                }
            }
        }
    }
}

#[test]
fn an_amount_with_no_column_is_marked_only_where_one_cell_prints_it() {
    let grids = vec![grid(&["Job|North|South|West", "Cook|$1,250.50|$980|$980"])];
    let reading = read(SourceKind::Html, grids.clone());
    let (map, grids) = SourceMap::new(extraction(SourceKind::Html, grids), &reading);
    let find = |amount: &str| {
        let table = TableKey { position: 0, digest: reading.tables[0].digest() };
        let sought = Sought::Cell { table, row: 0, column: None, amount: Some(amount.to_owned()) };
        let shown = map.show(&sought, |_| grids.first().cloned()).unwrap();
        (shown.marked, shown.cursor)
    };
    assert_eq!([find("1250.5"), find("980.00")], [(true, (1, 1)), (false, (1, 0))]);
}
