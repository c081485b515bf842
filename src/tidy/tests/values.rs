//! Values read by column.

use super::*;
use crate::model::stats::Unit;
use crate::model::table::CellIndex;

#[test]
fn late_decimals_and_codes_survive_exactly() {
    let mut rows = vec!["code|amount".to_owned()];
    rows.extend((100..21_100).map(|n| format!("{n}|{n}")).chain(["007|25.75".to_owned()]));
    let rows = rows.iter().map(String::as_str).collect_vec();
    assert_eq!(lines(&csv(&rows)), rows);
}

#[test]
fn an_unreadable_amount_keeps_its_row_and_every_cell_its_printed_text() {
    let table = pdf(grid(&["Job|Pay", "Cook|$ 62,100**", "Chef|by offer", "Aide|n/a", "Boy|$900"]));
    assert_eq!(select(&table, "pay"), ["62100", "by offer", "", "900"]);
    assert_eq!(&table.columns[1].printed[0], "$ 62,100**");
    assert_eq!(table.columns[1].stats.unit, Some(Unit::Money));
}

#[test]
fn one_cell_settles_the_reading_of_its_column_and_of_its_neighbours() {
    let rows = ["a|b|from|to", "1.200|3.400|2/4/2012|3/4/2012", "7,5|5.600|2/14/2012|5/4/2012"];
    let reading = read(SourceKind::Csv, vec![grid(&rows)]);
    assert_eq!(
        lines(&reading.tables[0])[1..],
        ["1200|3400|2012-02-04|2012-03-04", "7.5|5600|2012-02-14|2012-05-04"]
    );
    assert!(reading.warnings().is_empty());
}

#[test]
fn a_decimal_comma_puts_the_day_first_unless_a_date_in_the_document_shows_otherwise() {
    let open = || grid(&["Paid|Sum", "2/4/2012|7,5"]);
    let paid = |grids| select(&read(SourceKind::Sheet, grids).tables[0], "paid");
    assert_eq!(paid(vec![open()]), ["2012-04-02"]);
    assert_eq!(paid(vec![open(), grid(&["Item|Due", "Rent|2/14/2012"])]), ["2012-02-04"]);
}

#[test]
fn a_true_ambiguity_is_named_with_what_was_assumed() {
    let reading = read(SourceKind::Csv, vec![grid(&["Paid|Sum", "2/4/2012|1,200"])]);
    assert_eq!(lines(&reading.tables[0])[1], "2012-04-02|1200");
    assert_eq!(
        reading.warnings(),
        [
            "column \"Paid\" could have the day or the month first; day first was assumed",
            "column \"Sum\" could have either decimal mark; a decimal point was assumed",
        ]
    );
}

#[test]
fn clause_numbers_in_brackets_are_not_negative() {
    assert_eq!(select(&csv(&["clause|text", "(1)|Hours", "(2)|Leave"]), "clause"), ["(1)", "(2)"]);
}

#[test]
fn a_range_gives_low_and_high() {
    let table = pdf(grid(&["Job|Pay", "Cook|$900 - $1,100", "Chef|$1,200 to $1,500"]));
    assert_eq!(lines(&table), ["job|pay_low|pay_high", "Cook|900|1100", "Chef|1200|1500"]);
}

#[test]
fn a_slip_of_the_mark_in_print_is_flagged_and_not_read_as_a_decimal() {
    let table =
        pdf(grid(&["Job|Pay", "A|$81,000", "B|$82,000", "C|$83.000", "D|$84,000", "E|$85,000"]));
    assert_eq!(&table.columns[1].values[2], "$83.000");
    assert_eq!(table.doubts, [CellIndex { row: 2, column: 1 }]);
}

#[test]
fn scanned_cells_of_an_odd_format_or_size_are_flagged() {
    let rows = [
        "Job|Factor|Pay",
        "A|1.7|41,000",
        "B|1.8|4,200",
        "C|19|43,000",
        "D|2.0|44.000",
        "E|2.1|45,000",
        "F|2.2|4b,000",
    ];
    let reading = read(SourceKind::Pdf, vec![Grid { scanned: true, ..grid(&rows) }]);
    let doubts = reading.tables[0].doubts.iter().map(|d| (d.row, d.column)).collect_vec();
    assert_eq!(doubts, [(1, 2), (2, 1), (3, 2), (5, 2)]);
    assert_eq!(&reading.tables[0].columns[2].values[3], "44000");
    assert!(reading.warnings()[0].starts_with("page 1: \"4,200\" does not fit column \"pay\""));
}

#[test]
fn a_rate_keeps_what_it_is_paid_for() {
    let table = pdf(grid(&["Duty|Rate", "Diving|$22 per day", "First aid|$900 p.a."]));
    assert_eq!(lines(&table), ["duty|rate|rate_per", "Diving|22|day", "First aid|900|annum"]);
}

#[test]
fn a_speck_beside_a_scanned_amount_is_dropped_and_flagged() {
    let table = pdf(Grid { scanned: true, ..grid(&["Job|Pay", "A|900.00", "B|923.00."]) });
    assert_eq!(select(&table, "pay"), ["900.00", "923.00"]);
    assert_eq!(table.doubts, [CellIndex { row: 1, column: 1 }]);
}

#[test]
fn a_name_in_a_scanned_signature_block_is_not_flagged() {
    let table = pdf(Grid { scanned: true, ..grid(&["Name:|Ann Lee", "Date:|21 May 2020"]) });
    assert_eq!(table.doubts, []);
}

#[test]
fn full_width_figures_are_numbers_and_full_width_words_stay_as_typed() {
    let table = csv(&["site|sum", "Ａ棟|１２３４．５", "B|7"]);
    assert_eq!(lines(&table)[1..], ["Ａ棟|1234.5", "B|7"]);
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
}
