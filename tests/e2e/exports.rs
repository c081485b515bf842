//! Exports: the formats, choosing what goes out, and exporting again into one folder.

use std::fs::{self, File};

use calamine::{Data, Reader, Xlsx, open_workbook};
use itertools::Itertools;
use walkdir::WalkDir;

use crate::commands::stocked;
use crate::support::documents::STOCK_ROWS;
use crate::support::{Kb, stderr_of};

fn args<'a>(format: &'a str, choice: &[&'a str]) -> Vec<&'a str> {
    [&["export", "--out", "out", "--format", format], choice].concat()
}

fn read(kb: &Kb, name: &str) -> String {
    fs::read_to_string(kb.path(&format!("out/{name}"))).unwrap()
}

/// Everything in the folder but the record.
fn files(kb: &Kb) -> Vec<String> {
    let out = kb.path("out");
    let entries = WalkDir::new(&out).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    let names = files.map(|file| file.path().strip_prefix(&out).unwrap().display().to_string());
    names.filter(|name| name != ".strata-export.json").sorted().collect()
}

fn from_parquet(kb: &Kb, name: &str, value: &str) -> String {
    let sql = format!("SELECT ({value})::VARCHAR FROM '{}'", kb.path(&format!("out/{name}")));
    duckdb::Connection::open_in_memory().unwrap().query_row(&sql, [], |row| row.get(0)).unwrap()
}

fn sheets(file: &str) -> Vec<(String, Vec<Vec<Data>>)> {
    let mut book: Xlsx<_> = open_workbook(file).unwrap();
    let sheets = book.worksheets().into_iter();
    sheets.map(|(name, cells)| (name, cells.rows().map(Vec::from).collect())).collect()
}

fn sheet_xml(file: &str, number: usize) -> String {
    let mut book = zip::ZipArchive::new(File::open(file).unwrap()).unwrap();
    let sheet = book.by_name(&format!("xl/worksheets/sheet{number}.xml")).unwrap();
    std::io::read_to_string(sheet).unwrap()
}

fn text(text: &str) -> Data {
    Data::String(text.to_owned())
}

/// A knowledgebase whose one view is `stock`.
fn with_stock() -> Kb {
    let (kb, _) = stocked();
    rename(&kb, "Draft");
    rename(&kb, "Stock");
    kb
}

fn rename(kb: &Kb, to: &str) {
    let ontology = kb.json(&["ontology"]);
    kb.run(&["review", "rename", ontology["object_types"][0]["name"].as_str().unwrap(), to]);
}

#[test]
fn every_export_holds_the_view_and_csv_runs_no_formula() {
    let kb = with_stock();
    for format in ["csv", "parquet", "dbt", "mermaid"] {
        kb.run(&args(format, &[]));
    }
    assert!(read(&kb, "stock.csv").contains(",'=1+1,"));
    assert!(read(&kb, "ontology.mmd").contains("integer quantity"));
    assert!(read(&kb, "models/stg_stock.sql").contains("source('strata', 'stock')"));
    assert_eq!(from_parquet(&kb, "stock.parquet", "count(*)"), STOCK_ROWS.to_string());
}

#[test]
fn a_workbook_has_linked_contents_typed_cells_and_no_formula() {
    let kb = with_stock();
    kb.run(&args("xlsx", &[]));
    assert_eq!(files(&kb), ["default.xlsx"]);
    let file = kb.path("out/default.xlsx");
    let (names, sheets): (Vec<_>, Vec<_>) = sheets(&file).into_iter().unzip();
    assert_eq!(names, ["Contents", "stock", "_documents", "_dictionary", "Columns"]);
    assert_eq!(sheets[0][1][..3], [text("stock"), text("stock"), Data::Float(6.0)]);
    assert_eq!(
        sheets[1][1][..4],
        [text("Leeds"), text("=1+1"), Data::Float(101.0), Data::Float(3.25)]
    );
    assert_eq!(sheets[2][1][0], text("stock.csv"));
    assert_eq!(sheets[4][4][..3], ["stock", "unit_price", "decimal"].map(text));

    let (contents, stock) = (sheet_xml(&file, 1), sheet_xml(&file, 2));
    assert!(names[1..].iter().all(|name| contents.contains(&format!("'{name}'!A1"))), "{contents}");
    assert!(stock.contains(r#"state="frozen""#) && !stock.contains("<f>"));
}

#[test]
fn a_workbook_keeps_as_text_what_excel_would_alter() {
    let kb = with_stock();
    let sql =
        "SELECT DATE '2020-03-01', 1234567890123456789, DATE '1850-01-01', '007', true, ['a']";
    // DuckDB would read a pattern and a column into this name.
    kb.run(&["export", "--out", "a=[1]", "--format", "xlsx", "--query", sql]);
    let (name, rows) = sheets(&kb.path("a=[1]/default-query.xlsx")).remove(1);
    let [Data::DateTime(date), rest @ ..] = &rows[1][..] else { panic!("{name} has {rows:?}") };
    assert_eq!(date.as_datetime().unwrap().to_string(), "2020-03-01 00:00:00");
    let [number, old, code, list] =
        ["1234567890123456789", "1850-01-01", "007", r#"["a"]"#].map(text);
    assert_eq!(rest, [number, old, code, Data::Bool(true), list]);
}

#[test]
fn rows_past_a_sheets_end_continue_on_the_next() {
    let kb = with_stock();
    // Empty cells take no time to write.
    let sql = "SELECT if(range >= 1048574, range, NULL) AS n FROM range(1048577)";
    let said = stderr_of(0, &mut kb.command(&args("xlsx", &["--query", sql])));
    assert!(said.contains("continues on query (2)"), "{said}");
    let sheets = sheets(&kb.path("out/default-query.xlsx"));
    let [(_, contents), (_, first), (_, second), _] = &sheets[..] else { panic!("not 4 sheets") };
    assert_eq!((first.len(), &first[1_048_575][0]), (1_048_576, &Data::Float(1_048_574.0)));
    assert_eq!(*second, [[text("n")], [Data::Float(1_048_575.0)], [Data::Float(1_048_576.0)]]);
    assert!(contents[2][3].to_string().starts_with("Rows 1048576 to 1048577 of 1048577."));
}

#[test]
fn a_cell_too_long_for_excel_is_refused_and_the_last_workbook_stays() {
    let kb = with_stock();
    kb.run(&args("xlsx", &["--query", "SELECT 1"]));
    let before = fs::read(kb.path("out/default-query.xlsx")).unwrap();
    let sql = "SELECT repeat('x', 32767 + range) AS note FROM range(2)";
    let said = kb.fail(1, &args("xlsx", &["--query", sql]));
    assert!(said.contains("default-query.xlsx: note in row 2 of query is longer"), "{said}");
    assert_eq!(files(&kb), ["default-query.xlsx"]);
    assert!(fs::read(kb.path("out/default-query.xlsx")).unwrap() == before);
}

#[test]
fn views_can_be_chosen_and_an_unknown_one_is_answered_with_the_known() {
    let kb = with_stock();
    let said = kb.fail(1, &args("csv", &["--view", "stock", "--view", "stok"]));
    assert!(said.contains("there is no view stok; choose from stock, _documents,"), "{said}");
    assert_eq!(files(&kb), [""; 0]);
    assert!(kb.fail(2, &args("dbt", &["--view", "stock"])).contains("parquet, csv and xlsx"));

    kb.run(&args("csv", &["--view", "_documents", "--view", "_set_apart"]));
    kb.run(&args("parquet", &["--view", "_dictionary", "--view", "_facts"]));
    kb.run(&args("xlsx", &["--view", "Stock"]));
    assert_eq!(
        files(&kb).join(" "),
        "_dictionary.parquet _documents.csv _facts.parquet _set_apart.csv default-stock.xlsx"
    );
    assert_eq!(from_parquet(&kb, "_dictionary.parquet", "count(*)"), "4");
}

#[test]
fn a_querys_result_keeps_its_types_and_runs_no_formula() {
    let kb = with_stock();
    let sql = "-- totals\nSELECT sum(unit_price) AS p, sum(quantity) AS q, [1] AS l, ['a'::ENUM('a')] AS e, NULL AS P FROM stock";
    kb.run(&args("parquet", &["--query", sql, "--name", "Totals"]));
    assert_eq!(
        from_parquet(&kb, "totals.parquet", "concat_ws(' ', p, typeof(p), q, typeof(l), e, P_2)"),
        r#"34.50 DECIMAL(38,2) 1161 INTEGER[] ["a"]"#
    );
    kb.run(&args("csv", &["--query", r#"SELECT min(product) AS "=a" FROM stock WHERE _row = 1"#]));
    assert_eq!(read(&kb, "query.csv"), "'=a\n'=1+1\n");
    kb.run(&args("csv", &["--query", "SELECT product FROM stock LIMIT 0"]));
    assert_eq!(read(&kb, "query.csv"), "product\n");
}

#[test]
fn a_long_result_keeps_its_order() {
    let kb = with_stock();
    kb.run(&args("csv", &["--query", "FROM range(300000) ORDER BY 1 DESC"]));
    let csv = read(&kb, "query.csv");
    assert!(csv.lines().skip(1).map(|line| line.parse::<u32>().unwrap()).eq((0..300_000).rev()));
}

#[test]
fn an_exported_query_is_held_to_the_sandbox() {
    let kb = with_stock().with("QUERY_TIMEOUT", 1);
    for (sql, reason) in [
        ("COPY stock TO 'out/x.csv'", "not COPY"),
        ("FROM read_csv('stock.csv')", "disabled by configuration"),
        ("SELECT sum(range) FROM range(1000000000000000)", "stopped after"),
    ] {
        let said = kb.fail(1, &args("parquet", &["--query", sql]));
        assert!(said.contains(reason), "{sql}: {said}");
    }
    assert_eq!(files(&kb), [""; 0]);
}

#[test]
fn exporting_again_after_a_rename_removes_only_that_formats_old_files() {
    let kb = with_stock();
    for format in ["csv", "parquet", "dbt"] {
        kb.run(&args(format, &[]));
    }
    kb.run(&args("csv", &["--view", "_facts", "--query", "SELECT 1"]));
    kb.file("out/models/stg_mine.sql", "select 1");
    rename(&kb, "Item");
    kb.run(&args("parquet", &["--view", "item"]));
    kb.run(&args("dbt", &[]));
    assert!(kb.run(&args("csv", &[])).contains("Removed the old"));
    assert_eq!(
        files(&kb).into_iter().filter(|name| !name.ends_with(".yml")).join(" "),
        "_facts.csv item.csv item.parquet models/stg_item.sql models/stg_mine.sql query.csv stock.parquet"
    );
}

#[test]
fn a_users_file_of_the_same_name_is_left_and_named() {
    let kb = with_stock();
    kb.file("out/stock.csv", "mine");
    let said = kb.fail(1, &args("csv", &["--view", "stock", "--view", "_facts"]));
    assert!(said.contains("stock.csv was not replaced"), "{said}");
    assert_eq!(read(&kb, "stock.csv"), "mine");
    assert_eq!(files(&kb), ["_facts.csv", "stock.csv"]);
}

#[test]
fn the_files_of_a_release_that_kept_no_record_are_replaced() {
    let kb = with_stock();
    let export_all = || ["csv", "parquet", "dbt", "mermaid"].map(|to| kb.run(&args(to, &[])));
    export_all();
    fs::remove_file(kb.path("out/.strata-export.json")).unwrap();
    kb.run(&["review", "rename", "Stock.quantity", "units"]);
    export_all();
    for name in ["stock.csv", "ontology.mmd", "models/stg_stock.sql", "models/sources.yml"] {
        assert!(read(&kb, name).contains("units"), "{name}");
    }
    assert_eq!(from_parquet(&kb, "stock.parquet", "min(units)"), "101");
}

#[test]
#[cfg(debug_assertions)]
fn the_next_export_clears_up_after_a_crash() {
    let kb = with_stock();
    kb.run(&args("csv", &[]));
    rename(&kb, "Item");
    kb.crash_at("export", &args("csv", &["--view", "item", "--view", "_facts"]));
    rename(&kb, "Part");
    kb.run(&args("csv", &[]));
    assert_eq!(files(&kb), ["part.csv"]);
}
