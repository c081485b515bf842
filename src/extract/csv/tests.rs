//! Small files of delimited text, read whole.

use super::*;
use crate::extract::fixtures::rows;

fn table(text: &str) -> Vec<String> {
    let found = read(text, None, &|_| {}).unwrap();
    assert_eq!(found.grids.len(), 1, "{text:?}");
    rows(&found.grids[0]).into_iter().filter(|row| row.contains(|c| c != '|')).collect()
}

#[test]
fn every_separator_and_line_ending_gives_the_same_table() {
    for separator in [",", ";", "\t", "|"] {
        for ending in ["\n", "\r\n", "\r", "\r\r\n"] {
            let text = "name~pay\n\"Lee, A; B\"~\"1,5\"\nBo~2\n";
            let text = text.replace('~', separator).replace('\n', ending);
            assert_eq!(table(&text), ["name|pay", "Lee, A; B|1,5", "Bo|2"]);
        }
    }
}

#[test]
fn decimal_commas_and_titles_do_not_mislead() {
    assert_eq!(table("Pay, 2024\n\nA;1,5\nB;2,5\nC;3,5\n")[1..], ["A|1,5", "B|2,5", "C|3,5"]);
    assert_eq!(table("Pay\nby grade\nin full\na,b\n1,2\n")[3..], ["a|b", "1|2"]);
}

#[test]
fn inch_marks_are_not_taken_for_cut_quotes() {
    let text = format!("<name>,size\n{}", "\"24\"\" screen\",\"24\"\"\"\n".repeat(5));
    assert_eq!(table(&text)[1], "24\" screen|24\"");
}

#[test]
fn a_single_column_stays_whole() {
    assert_eq!(table("name\nx\na;b\n"), ["name", "x", "a;b"]);
    assert_eq!(table("rate\n1,5\n2,25\n"), ["rate", "1,5", "2,25"]);
}

#[test]
fn code_fences_are_not_rows() {
    assert_eq!(table("```csv\na,b\n1,2\n```\n"), ["a|b", "1|2"]);
}

#[test]
fn rows_are_numbered_by_the_files_own_lines() {
    let found = read("sep=,\r\na,b\r\n\"x\r\ny\",1\r\n\r\nz,2\r\n", None, &|_| {}).unwrap();
    assert_eq!([1, 2, 3, 4].map(|row| found.grids[0].places.row_number(row)), [2, 3, 5, 6]);
}

#[test]
fn a_declared_separator_is_obeyed() {
    assert_eq!(table("sep=:\r\na,b:c\r\n1,2:3"), ["a,b|c", "1,2|3"]);
}

#[test]
fn quotes_are_read_as_people_write_them() {
    let text = "a, b\n\"x \"\"y\"\"\r\nz\", \"1,2\" \n\"Bud\" Jones,5\" nail\n=\"007\",\"a \\\"b\\\" c\"\n";
    assert_eq!(table(text), ["a|b", "x \"y\"\nz|1,2", "\"Bud\" Jones|5\" nail", "007|a \"b\" c"]);
}

fn messages(text: &str) -> Vec<String> {
    read(text, None, &|_| {}).unwrap().diagnostics.into_iter().map(|found| found.message).collect()
}

#[test]
fn a_quote_left_open_is_text_and_its_line_is_named() {
    for text in ["a,b\n1,\"2\n3,4\n", "a,b\n1,\"2\n3,\"4\"\n"] {
        assert_eq!(table(text), ["a|b", "1|\"2", "3|4"]);
        assert!(messages(text)[0].contains("line 2 is never closed"));
    }
    assert!(matches!(read("a,b\n1,\"cut sh", None, &|_| {}), Err(ExtractError::Truncated(_))));
}

#[test]
fn bare_ditto_marks_do_not_swallow_rows() {
    let text = "port,tons\nAyr,1\n\",2\n\",3\n";
    assert_eq!(table(text), ["port|tons", "Ayr|1", "\"|2", "\"|3"]);
    assert_eq!(messages(text), [""; 0]);
}

#[test]
fn a_rare_separator_must_split_every_row_alike() {
    for separator in ["~", "^", ":", " ", "\x1f"] {
        let text = "port/ships/tons\nAyr/2/1,5\nRye/3/2,5\n".replace('/', separator);
        assert_eq!(table(&text), ["port|ships|tons", "Ayr|2|1,5", "Rye|3|2,5"]);
    }
    for text in ["pay grade\nLevel 1\nLevel 2\n", "start\n10:30:00\n11:15:00\n", "size\n~5\n~6\n"] {
        assert_eq!(table(text), text.lines().collect::<Vec<_>>());
    }
}

#[test]
fn single_quotes_enclose_fields_but_apostrophes_do_not() {
    assert_eq!(table("a,b\n'x, y',1\n'O'Neil',2\n"), ["a|b", "x, y|1", "O'Neil|2"]);
    assert_eq!(table("a,b\n'-4,'-5\n'',O'Neil\n"), ["a|b", "'-4|'-5", "''|O'Neil"]);
}

#[test]
fn a_backslash_escapes_only_where_that_makes_rows_regular() {
    let escaped = "a,b\n\"3\\\", red\",1\n\"\\\"Go\\\"\",2\nx\\, y,\\N\n";
    assert_eq!(table(escaped), ["a|b", "3\", red|1", "\"Go\"|2", "x, y|\\N"]);
    assert_eq!(table("a,b\n\"C:\\in\\\",1\nD:\\,2\n"), ["a|b", "C:\\in\\|1", "D:\\|2"]);
}

#[test]
fn columns_lined_up_with_spaces_are_read() {
    let text = "Arrivals in the harbour\n\nPort        Ships    Tons\nSt Ives         2   1,200\n  Old quay          9,300\nRye            11      40\n";
    let expected = [
        "Arrivals in the harbour||",
        "Port|Ships|Tons",
        "St Ives|2|1,200",
        "Old quay||9,300",
        "Rye|11|40",
    ];
    assert_eq!(table(text), expected);
    assert!(read(text, None, &|_| {}).unwrap().grids[0].row_styles[4].indent > 0.5);
    assert_eq!(
        table("Ships\nport,   tons\nAyr,    1\nRye,    2\n")[1..],
        ["port|tons", "Ayr|1", "Rye|2"]
    );
}

#[test]
fn a_header_one_field_short_keeps_its_names_over_their_columns() {
    let counted = "port,tons\n1,Ayr,5\n2,Rye,6\n3,Looe,7\n";
    assert_eq!((&*table(counted)[0], messages(counted).len()), ("|port|tons", 0));
    let labelled = "ships,tons\nAyr,1,5\nRye,2,6\nLooe,3,7\n";
    assert_eq!((&*table(labelled)[0], messages(labelled).len()), ("|ships|tons", 1));
    let remarked = "port,tons\nAyr,5,late\nRye,6,\nLooe,7,\n";
    assert_eq!((&*table(remarked)[0], messages(remarked).len()), ("port|tons|", 1));
    assert_eq!(table("port,tons\nAyr,5,\nRye,6,\nLooe,7,\n")[0], "port|tons");
}

#[test]
fn shifted_rows_give_one_finding_for_each_cause() {
    let rows = "Ayr,2,coal,10\n".repeat(4);
    let text = format!(
        "port,ships,cargo,tons\n{rows}Rye,,3,salt,20\nRye,3salt,20\nSt,Ives,1,tin,5\n{rows}"
    );
    let [long, short] = &messages(&text)[..] else { panic!("{:?}", messages(&text)) };
    assert!(long.starts_with("line 6 (and 1 more like it) has 5 fields, not 4"), "{long}");
    assert!(short.starts_with("line 7 has 3 fields"), "{short}");
}

#[test]
fn titles_comments_trailers_and_trailing_blanks_are_not_ragged() {
    let rows = "Ayr,coal,2,10\n".repeat(4);
    let text = format!(
        "Arrivals, by port\nport,cargo,ships,tons\n{rows}# checked, twice, 2\nRye,salt\n{rows}Count,9\nSource: port, town, county, state, nation\n"
    );
    assert_eq!(messages(&text), [""; 0]);
    assert_eq!(
        messages(&format!("port,cargo,ships,tons,remark\n{rows}Rye,salt,1,2,late\n")),
        [""; 0]
    );
}

#[test]
fn ragged_rows_keep_every_field_and_an_overflow_is_pointed_out() {
    let text = "a,b\n1,2\n3\n4,5\n6,7,8\n";
    assert_eq!(table(text), ["a|b|", "1|2|", "3||", "4|5|", "6|7|8"]);
    assert!(read(text, None, &|_| {}).unwrap().diagnostics[0].message.contains("line 5"));
}

#[test]
fn a_file_cut_in_mid_row_is_refused_but_a_short_total_is_not() {
    let whole = "name,days,pay\nAnn,1,10\nBo,2,20\n";
    assert!(matches!(
        read(&format!("{whole}Cy,3"), None, &|_| {}),
        Err(ExtractError::Truncated(_))
    ));
    assert_eq!(table(&format!("{whole}Total,3")).len(), 4);
}

#[test]
fn a_late_odd_value_survives_exactly() {
    let text = format!("code,amount\n{}007,25.75\n", "1,2\n".repeat(21_000));
    assert_eq!(table(&text).last().unwrap(), "007|25.75");
}
