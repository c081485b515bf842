//! Headers, continuations, headings, totals and notes.

use proptest::prelude::*;

use super::*;
use crate::model::table::SetApartKind;

fn on_page(page: u32, grid: Grid) -> Grid {
    Grid { page, follows: true, ..grid }
}

#[test]
fn a_table_over_three_pages_is_one_and_an_unrelated_one_stays_apart() {
    for repeats_header in [true, false] {
        let page = |page: u32| {
            let header = (page == 1 || repeats_header).then(|| "Item|Cost".to_owned());
            let rows = (0..20).map(|row| format!("Part {page}{row}x|{row}.50"));
            let rows = header.into_iter().chain(rows).collect_vec();
            on_page(page, grid(&rows.iter().map(String::as_str).collect_vec()))
        };
        let unrelated = on_page(3, grid(&["Town|Shops", "Ayr|12", "Ely|7"]));
        let tables = read(SourceKind::Pdf, vec![page(1), page(2), page(3), unrelated]).tables;
        let shapes = tables.iter().map(|table| (table.rows(), table.pages())).collect_vec();
        assert_eq!(shapes, [(60, vec![1, 2, 3]), (2, vec![3])]);
    }
}

#[test]
fn a_new_caption_ends_a_table_unless_it_says_continued() {
    let part = |page, caption| on_page(page, captioned(caption, grid(&["Item|Cost", "Pen|2"])));
    let grids = vec![part(1, "Table 1 North"), part(2, "Table 1 (cont'd)"), part(3, "Table 2")];
    let tables = read(SourceKind::Pdf, grids).tables;
    assert_eq!(tables.iter().map(Table::rows).collect_vec(), [2, 1]);
}

#[test]
fn a_header_under_a_new_title_starts_a_table_and_a_bare_repeat_is_dropped() {
    let rows = ["North", "Item|Cost", "Pen|2", "Item|Cost", "Ink|3", "South", "Item|Cost", "Nib|4"];
    let tables = read(SourceKind::Sheet, vec![grid(&rows)]).tables;
    let found = tables.iter().map(|table| (table.caption.as_deref(), table.rows())).collect_vec();
    assert_eq!(found, [(Some("North"), 2), (Some("South"), 1)]);
}

#[test]
fn spans_give_distinct_names_and_filled_labels_however_the_header_wraps() {
    let body = ["North|5|6|See the map", "|7|8|", "|9|10|"];
    let spanned = grid(&[&["Region|Sales||Notes", "|Home|Over-\nseas|"][..], &body].concat());
    let spanned = pdf(merged(spanned, &[[0, 0, 2, 1], [0, 1, 1, 2], [2, 0, 3, 1], [2, 3, 3, 1]]));
    assert_eq!(
        lines(&spanned),
        [
            "region|sales_home|sales_overseas|notes",
            "North|5|6|See the map",
            "North|7|8|",
            "North|9|10|"
        ]
    );
    let wrapped =
        pdf(grid(&[&["|SALES|Sales Over-|", "Region|HOME|seas|Notes"][..], &body].concat()));
    assert_eq!(wrapped.family(), spanned.family());
}

#[test]
fn a_header_that_lost_its_lower_cells_takes_them_from_the_table_before() {
    let month = |caption, lower| {
        let rows = ["Port|Cars||Total", lower, "Eden|12|30|42", "Avoca|7|9|16"];
        let grid = Grid { header_rows: Some(2), ..merged(grid(&rows), &[[0, 1, 1, 2]]) };
        captioned(caption, grid)
    };
    let grids = vec![month("North", "|In|Out|"), month("South", "|||"), month("East", "|Up|Down|")];
    let reading = read(SourceKind::Pdf, grids);
    assert_eq!(
        reading.tables.iter().map(names).collect_vec(),
        [
            "port|cars_in|cars_out|total",
            "port|cars_in|cars_out|total",
            "port|cars_up|cars_down|total"
        ]
    );
    assert_eq!(reading.warnings(), ["page 1: blank headers were taken from the table before"]);
}

#[test]
fn a_group_name_without_a_span_covers_the_columns_to_its_right() {
    let table = csv(&["|Yes||No|", "Town|n|%|n|%", "Ayr|10|25.0|30|75.0"]);
    assert_eq!(names(&table), "town|yes_n|yes_pct|no_n|no_pct");
}

#[test]
fn colliding_and_blank_headers_stay_distinct() {
    let table = csv(&["Rate $|Rate %|rate|rate_1|%||Name", "1|2|3|4|5|6|Ann", "7|8|9|10|11|12|Bo"]);
    assert_eq!(names(&table), "rate_dollars|rate_pct|rate|rate_1|pct|column_6|name");
    assert_eq!(table.rows(), 2);
    assert_eq!(names(&csv(&["a|A|a_2", "1|2|3"])), "a|a_3|a_2");
}

#[test]
fn a_single_column_has_a_header_and_no_titles() {
    assert_eq!(lines(&csv(&["name", "x", "a;b"])), ["name", "x", "a;b"]);
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = csv(&["name|paid|amount", "Ann|2020-03-21|1234.50", "Bo|2020-03-02|7.00"]);
    let saved = csv(&[
        "Payments, March 2020",
        "",
        "| NAME |Paid|| Amount",
        "|Ann |21.03.2020||1.234,50",
        "",
        "|Bo|2 Mar 2020||7,00",
        "||||1.241,50",
        "|Source: ledger",
    ]);
    assert_eq!(lines(&saved), lines(&clean));
    assert_eq!(saved.caption.as_deref(), Some("Payments, March 2020"));
    assert_eq!(set_apart(&saved), ["Note: Source: ledger", "Total: 1.241,50"]);
}

#[test]
fn the_blanks_of_a_data_file_stay_blank() {
    let rows = ["state|land|cases|deaths", "Alba|Norland|500|", "|Southland|200|", "Cora|||"];
    assert_eq!(lines(&csv(&rows)), rows);
}

#[test]
fn a_table_without_a_header_keeps_its_first_row() {
    let table = csv(&["Ann|5", "Bo|6"]);
    assert!(table.headerless);
    assert_eq!(lines(&table), ["column_1|column_2", "Ann|5", "Bo|6"]);
}

#[test]
fn a_header_without_rows_is_reported() {
    let reading = read(SourceKind::Csv, vec![grid(&["name|cost"])]);
    assert!(reading.tables.is_empty());
    assert_eq!(reading.warnings(), ["the table headed \"name, cost\" has no rows"]);
}

#[test]
fn totals_are_set_apart_but_a_totals_column_and_a_name_are_data() {
    let table = pdf(grid(&[
        "Firm|Fuel|Total",
        "Ayr Oil|100|110",
        "Total Heat Ltd|200|220",
        "Total north|300|330",
        "Ely Gas|50|55",
        "Grand total|999|999",
    ]));
    assert_eq!(select(&table, "firm|total"), ["Ayr Oil|110", "Total Heat Ltd|220", "Ely Gas|55"]);
    assert_eq!(table.set_apart.len(), 2);
}

#[test]
fn an_unlabelled_row_that_does_not_add_up_is_data() {
    assert_eq!(csv(&["name|cost", "Ann|5", "Bo|6", "|12"]).rows(), 3);
}

#[test]
fn headings_become_a_column_and_barriers_become_notes() {
    let rows = ["Item|Cost", "Desk", "Pen|2", "Soft barrier", "Ink|3", "Yard", "Rake|9"];
    let table = pdf(grid(&rows));
    assert_eq!(lines(&table), ["heading|item|cost", "Desk|Pen|2", "Desk|Ink|3", "Yard|Rake|9"]);
    assert_eq!(set_apart(&table), ["Heading: Desk", "Note: Soft barrier", "Heading: Yard"]);
}

#[test]
fn a_label_printed_beside_the_middle_of_its_group_covers_the_group() {
    let rows = ["Job|Step|Pay", "|1|$10", "Cook|2|$11", "|3|$12", "Porter|1|$8", "|2|$9"];
    assert_eq!(select(&pdf(grid(&rows)), "job"), ["Cook", "Cook", "Cook", "Porter", "Porter"]);
}

#[test]
fn a_label_printed_at_the_foot_of_its_group_covers_the_group() {
    let rows = ["Job|Pay", "|$10", "|$11", "Cook|$12", "|$8", "Porter|$9"];
    assert_eq!(select(&pdf(grid(&rows)), "job"), ["Cook", "Cook", "Cook", "Porter", "Porter"]);
}

#[test]
fn a_merged_label_goes_on_over_a_page_break_but_not_into_a_real_blank() {
    let first = grid(&["Band|Job|Pay", "|Chief|$20", "One|Cook|$10", "|Baker|$11"]);
    let narrower = on_page(2, grid(&["Porter|$8", "Aide|$7"]));
    let tables = read(SourceKind::Pdf, vec![merged(first, &[[2, 0, 2, 1]]), narrower]).tables;
    assert_eq!(
        select(&tables[0], "band|job"),
        ["|Chief", "One|Cook", "One|Baker", "One|Porter", "One|Aide"]
    );
}

#[test]
fn the_steps_show_the_group_of_a_label_whose_merge_was_missed() {
    let rows = grid(&["Job|Step|Pay", "TO 1|1|$10", "|2|$11", "|1|$8", "TO 2|2|$9"]);
    assert_eq!(
        select(&pdf(merged(rows, &[[1, 0, 2, 1]])), "job"),
        ["TO 1", "TO 1", "TO 2", "TO 2"]
    );
}

#[test]
fn a_row_of_units_is_set_apart_and_changes_no_name() {
    let table = csv(&["name|time|cost", "|hours|$", "Ann|2|30", "Bo|3|45"]);
    assert_eq!(lines(&table), ["name|time|cost", "Ann|2|30", "Bo|3|45"]);
    assert_eq!(set_apart(&table), ["Note: hours | $"]);
    assert_eq!(csv(&["name|rank|cost", "|-|$", "Ann|2|30", "Bo|3|45"]).rows(), 2);
}

#[test]
fn a_cover_sheet_has_no_header() {
    let sheets = vec![grid(&["Exported from the ledger", "2020-03-01"]), grid(&["a|b", "1|2"])];
    let tables = read(SourceKind::Sheet, sheets).tables;
    assert_eq!(tables.iter().map(|table| table.headerless).collect_vec(), [true, false]);
}

#[test]
fn labels_of_single_rows_are_neither_joined_nor_spread() {
    let rows = ["Step|Pay", "|$10", "|$11", "1-|$12", "2-|$13", "3-|$14"];
    assert_eq!(select(&pdf(grid(&rows)), "step"), ["", "", "1-", "2-", "3-"]);
}

#[test]
fn blocks_side_by_side_are_stacked() {
    let table = pdf(grid(&["Item|Cost|Item|Cost", "Pen|2|Nib|4", "Ink|3||"]));
    assert_eq!(lines(&table), ["item|cost", "Pen|2", "Ink|3", "Nib|4"]);
}

#[test]
fn a_currency_sign_and_a_header_set_beside_their_column_rejoin_it() {
    let table = pdf(grid(&["Item||Column 2 Cost|", "|Pen|$|2.50", "|Ink|$|3.00"]));
    assert_eq!(lines(&table), ["item|cost", "Pen|2.50", "Ink|3.00"]);
}

#[test]
fn a_list_of_definitions_has_no_header() {
    assert!(pdf(grid(&["Day|means any day but Sunday.", "Week|means six days."])).headerless);
}

#[test]
fn a_last_row_that_sums_the_rest_is_a_total_whatever_its_name() {
    let rows = ["Place|Men|Women", "Ayr|1|2", "Ely|3|4", "Rye|5|6", "Usk|7|8", "Realm|16|20"];
    assert_eq!(set_apart(&csv(&rows)), ["Total: Realm | 16 | 20"]);
}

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

proptest! {
    #![proptest_config(Config { cases: 1000, ..seeded() })]

    #[test]
    fn no_cell_is_lost(
        grid in grids(),
        kind in prop::sample::select(vec![SourceKind::Pdf, SourceKind::Csv]),
    ) {
        let reading = read(kind, vec![grid.clone()]);
        // A row may be set apart as a total only if it says that it is one. No amounts here add up.
        let mut honest = reading.clone();
        for table in &mut honest.tables {
            table.set_apart.retain(|row| row.kind != SetApartKind::Total || row.text.contains("Total"));
        }
        let kept = format!("{honest:?}");
        for mark in grid.cells.iter().flat_map(|cell| cell.split(' ')).filter(|w| w.contains('7')) {
            prop_assert!(kept.contains(mark), "{mark} is lost");
        }
        for table in &reading.tables {
            prop_assert!(table.rows() > 0 && table.columns.iter().map(|c| &c.name).all_unique());
            let whole = |column: &crate::model::table::Column| {
                column.values.len() == table.rows() && column.printed.len() == table.rows()
            };
            prop_assert!(table.columns.iter().all(whole));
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
