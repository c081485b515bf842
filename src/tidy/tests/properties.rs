//! What holds for any grid: nothing printed is lost, and nothing is put where it is not printed.

use proptest::prelude::*;

use super::*;
use crate::model::grid::RowStyle;
use crate::model::table::SetApartKind;

/// Small grids of every kind of cell, each word and amount marked with its own position.
pub fn grids() -> impl Strategy<Value = Grid> {
    const CELLS: &[&str] = &[
        "",
        "",
        "w@z",
        "w@z",
        "9,@",
        "9,@",
        "$9,@",
        "Total w@z",
        "TO 3 w@z",
        "* w@z",
        "1 July 2020 w@z",
        "On commencement w@z",
        "$1,@ - $9,@",
        "-",
        "2019 w@z",
    ];
    let row = |width| prop::collection::vec(prop::sample::select(CELLS), width);
    (1..6usize).prop_flat_map(move |width| prop::collection::vec(row(width), 1..9)).prop_map(
        |rows| {
            let mark = |(r, row): (usize, &Vec<&str>)| {
                row.iter()
                    .enumerate()
                    .map(|(c, cell)| cell.replace('@', &format!("7{r}{c}")))
                    .collect_vec()
            };
            Grid::from_rows(&rows.iter().enumerate().map(mark).collect_vec())
        },
    )
}

/// Such grids, with some rows indented or bold.
fn styled_grids() -> impl Strategy<Value = Grid> {
    let style =
        (0..3u8, any::<bool>()).prop_map(|(indent, bold)| RowStyle { indent: indent.into(), bold });
    (grids(), prop::collection::vec(style, 0..9))
        .prop_map(|(grid, row_styles)| Grid { row_styles, ..grid })
}

fn kinds() -> impl Strategy<Value = SourceKind> {
    prop::sample::select(vec![
        SourceKind::Pdf,
        SourceKind::Html,
        SourceKind::Sheet,
        SourceKind::Csv,
    ])
}

/// The row and column of each marked word or amount in `text`.
fn marks(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let digit = |byte: u8| usize::from(byte - b'0');
    let mark = move |mark: &[u8; 3]| {
        (mark[0] == b'7' && mark.iter().all(u8::is_ascii_digit))
            .then(|| (digit(mark[1]), digit(mark[2])))
    };
    let runs =
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.as_bytes().last_chunk());
    runs.filter_map(mark)
}

/// Every text of a reading that a user can reach.
fn reachable(reading: &Reading) -> String {
    let of_table = |table: &Table| {
        let cells =
            table.columns.iter().flat_map(|column| column.printed.iter().chain([&*column.header]));
        let apart = table
            .set_apart
            .iter()
            .flat_map(|row| row.cells.iter().map(|(_, value)| &**value).chain([&*row.label]));
        cells.chain(apart).chain(table.caption.as_deref()).join(" ")
    };
    reading.tables.iter().map(of_table).chain(reading.warnings()).join(" ")
}

proptest! {
    #![proptest_config(Config { cases: 2000, ..seeded() })]

    #[test]
    fn every_printed_cell_is_in_a_row_a_header_a_caption_or_set_apart(grid in styled_grids(), kind in kinds()) {
        let reading = read(kind, vec![grid.clone()]);
        let kept = marks(&reachable(&reading)).collect_vec();
        for mark in grid.cells.iter().flat_map(marks) {
            prop_assert!(kept.contains(&mark), "the cell at {mark:?} is lost");
        }
        for table in &reading.tables {
            prop_assert!(table.rows() > 0 && table.columns.iter().map(|c| &c.name).all_unique());
            prop_assert!(table.columns.iter().all(|c| c.values.len() == table.rows() && c.printed.len() == table.rows()));
            // No amounts here add up, so a total must say that it is one, or stand above the header.
            for total in table.set_apart.iter().filter(|row| row.kind == SetApartKind::Total) {
                let first_row = table.columns.iter().flat_map(|c| marks(&c.printed[0])).map(|(row, _)| row).max();
                let is_title = marks(&total.text).all(|(row, _)| first_row.is_none_or(|first| row < first));
                let is_labelled = table.set_apart.iter().any(|row| row.text.contains("Total"));
                prop_assert!(is_title || is_labelled, "{} is no total", total.text);
            }
        }
    }

    /// A row's amounts are all from one printed row. Anything else in it is a label, which is from
    /// above if it is not its own; only a pay table may have one beside the middle of its group.
    #[test]
    fn no_value_is_in_a_row_where_the_page_does_not_put_it(grid in styled_grids(), kind in kinds()) {
        for table in &read(kind, vec![grid.clone()]).tables {
            let last_amounts = table.columns.iter().rposition(|column| column.stats.numbers > 0).unwrap_or(0);
            for row in 0..table.rows() {
                let own = table.columns.iter().filter(|c| !c.name.starts_with("heading") && !c.name.starts_with("period"));
                let amounts = own.filter(|c| c.printed[row].contains("9,7") && !c.printed[row].contains('w') && c.stats.numbers > 0);
                let homes = amounts.flat_map(|c| marks(&c.printed[row])).map(|(home, _)| home).dedup().collect_vec();
                prop_assert!(homes.len() <= 1, "row {row} has amounts of the rows {homes:?}");
                let Some(&home) = homes.first() else { continue };
                for (index, column) in table.columns.iter().enumerate().filter(|(_, c)| c.printed[row].is_empty()) {
                    for (from, col) in marks(&column.values[row]) {
                        prop_assert!(index < last_amounts, "{} is filled, and is no label", column.name);
                        prop_assert!(grid.cell(home, col).is_empty(), "a printed cell was filled over");
                        prop_assert!(from < home || kind != SourceKind::Csv && kind != SourceKind::Sheet, "a data file was filled upwards");
                        let between = from.min(home) + 1..from.max(home);
                        let stored = |other: &usize| column.printed.iter().flat_map(marks).contains(&(*other, col));
                        prop_assert!(between.filter(stored).count() <= 1, "a label passed over others");
                    }
                }
            }
        }
    }

    #[test]
    fn stray_spans_cause_no_panic(
        grid in grids(),
        merges in prop::collection::vec(prop::array::uniform4(0..9usize), 0..4),
        header_rows in prop::option::of(0..12usize),
    ) {
        let grid = Grid { header_rows, follows: true, scanned: true, ..merged(grid, &merges) };
        let reading = read(SourceKind::Pdf, vec![grid.clone(), grid]);
        prop_assert!(reading.tables.iter().all(|table| !table.columns.is_empty()));
    }
}
