//! Queries, knowledgebases and settings.

use std::path::Path;

use serde_json::json;

use crate::support::documents::{STOCK_HEADER, stock};
use crate::support::{Kb, stderr_of, text};

pub fn stocked() -> (Kb, String) {
    let kb = Kb::new();
    kb.run(&[
        "ingest",
        &kb.file(
            "stock.csv",
            stock(STOCK_HEADER, 1).replace("Bolts", "=1+1").replace("Hinges", "\x1b[2Jx"),
        ),
    ]);
    let view = kb.views().remove(0);
    (kb, view)
}

#[test]
fn a_query_can_neither_write_nor_touch_files() {
    let (kb, view) = stocked();
    let relation = kb.each(&["families"], "relation").remove(0);
    let file = text(&kb.json(&["status"])["warehouse"]);
    let before = std::fs::read(&file).unwrap();
    for (sql, reason) in [
        (format!("DELETE FROM {relation}"), "not DELETE"),
        (format!("DROP VIEW {view}"), "not DROP"),
        (format!("COPY (SELECT 1) TO '{file}' (FORMAT csv, USE_TMP_FILE false)"), "not COPY"),
        (format!("FROM {view}; DETACH warehouse; ATTACH '{file}' (READ_WRITE)"), "not DETACH"),
        ("SET enable_external_access = true".to_owned(), "not SET"),
        (format!("WITH a AS (SELECT 1) DELETE FROM {relation}"), "read-only mode"),
        ("FROM read_csv('stock.csv')".to_owned(), "disabled by configuration"),
        (format!("FROM read_blob('{file}')"), "disabled by configuration"),
    ] {
        let said = kb.fail(1, &["query", &sql]);
        assert!(said.contains(reason), "{sql}: {said}");
    }
    assert!(std::fs::read(&file).unwrap() == before);
    for verb in ["DESCRIBE", "SUMMARIZE", "EXPLAIN FROM"] {
        assert!(!kb.list(&["query", &format!("{verb} {view}")]).is_empty());
    }
    let pivot = format!("PIVOT (SELECT warehouse FROM {view}) ON warehouse USING count(*)");
    assert_eq!(kb.json(&["query", &pivot]), json!([{"Derby": 3, "Leeds": 3}]));
}

#[test]
fn an_endless_query_is_stopped_and_frees_the_warehouse() {
    let kb = stocked().0.with("QUERY_TIMEOUT", 1);
    assert!(
        kb.fail(1, &["query", "SELECT sum(range) FROM range(1000000000000000)"])
            .contains("stopped after 1.0s")
    );
    assert_eq!(kb.json(&["locks"])["holders"], json!([]));
}

#[test]
fn results_keep_their_types_and_cannot_disturb_a_terminal_or_a_pipe() {
    let (kb, view) = stocked();
    let sql = "SELECT 2.50 AS n, true AS b, NULL AS z, DATE '2020-03-01' AS d, [1, 2] AS l, TIMESTAMPTZ '2020-03-01 10:00:00+00' AS t";
    assert_eq!(
        kb.json(&["query", sql]),
        json!([{"n": 2.5, "b": true, "z": null, "d": "2020-03-01", "l": [1, 2], "t": "2020-03-01 10:00:00"}])
    );
    let shown = kb.run(&["query", &format!("FROM {view}")]);
    assert!(shown.contains("[2Jx") && !shown.contains('\x1b'));
    let piped = "$STRATA query 'FROM range(100000)' | head -1";
    assert_eq!(stderr_of(0, kb.program("sh").args(["-c", piped])), "");
}

#[test]
fn sql_comes_from_an_argument_a_file_or_a_pipe_and_may_start_with_a_comment() {
    let (kb, _) = stocked();
    let sql = "-- one = 1\nSELECT 1 AS n; -- done\n";
    kb.file("q.sql", format!("\u{feff}{sql}"));
    assert_eq!(kb.json(&["query", sql]), json!([{"n": 1}]));
    for way in ["--file q.sql", "- < q.sql", "< q.sql"] {
        let line = format!("$STRATA query --format csv {way}");
        assert_eq!(kb.program("sh").args(["-c", &line]).output().unwrap().stdout, b"n\n1\n");
    }
    assert!(kb.fail(1, &["query"]).contains("there is no SQL"));
    assert!(kb.fail(1, &["query", "--file", "none.sql"]).contains("cannot read none.sql"));
    assert!(kb.fail(2, &["query", "--jsn"]).contains("neither a flag nor a statement"));
    let said = kb.fail(1, &["query", "SELECT\tabs(1, 2)"]);
    assert!(said.contains("SELECT abs") && !said.contains(r"\t"), "{said}");
}

#[test]
fn looking_at_a_missing_knowledgebase_warns_and_creates_nothing() {
    let kb = Kb::new();
    let looks = "documents,tables,findings,families,versions,events,review list,review log";
    for look in looks.split(',') {
        assert_eq!(kb.json(&look.split(' ').collect::<Vec<_>>()), json!([]), "{look}");
    }
    for look in [&["locks"][..], &["ontology"], &["query", "FROM _facts"], &["status", "--check"]] {
        assert!(kb.fail(0, look).contains("there is no knowledgebase default"), "{look:?}");
    }
    assert!(kb.fail(1, &["status", "--check", "--kb", "x"]).contains("no knowledgebase x"));
    assert_eq!(kb.json(&["status"])["warehouse"], json!(kb.own("warehouse.duckdb")));
    assert_eq!(kb.json(&["knowledgebases"]), json!([]));
    assert!(!Path::new(&kb.path("home")).exists());
}

#[test]
fn a_homes_knowledgebases_are_listed_and_its_other_contents_are_not() {
    let (kb, _) = stocked();
    kb.run(&["model", "--kb", "archive"]);
    kb.file("home/strata.toml", "");
    kb.file("home/notes/a.txt", "");
    assert_eq!(kb.each(&["knowledgebases"], "name"), ["archive", "default"]);
    assert_eq!(kb.each(&["knowledgebases"], "selected"), ["false", "true"]);
}

#[test]
fn comments_and_the_dictionary_are_in_the_warehouse() {
    let (kb, view) = stocked();
    let sql = format!(
        "SELECT (SELECT comment FROM duckdb_views() WHERE view_name = '{view}') IS NOT NULL AS view,
                (SELECT count(comment) FROM duckdb_columns() WHERE column_name = 'quantity') AS columns,
                (SELECT role FROM _dictionary WHERE column_name = 'unit_price') AS role"
    );
    assert_eq!(kb.json(&["query", &sql]), json!([{"view": true, "columns": 2, "role": "measure"}]));
}

#[test]
fn extract_and_match_need_no_knowledgebase() {
    let kb = Kb::new();
    let (a, b) = (
        kb.file("a.csv", stock(STOCK_HEADER, 1)),
        kb.file("b.csv", stock("Site,Product,Qty,Unit price", 1)),
    );
    kb.run(&["extract", &a, "--out", "grids"]);
    let grids: serde_json::Value =
        serde_json::from_slice(&std::fs::read(kb.path("grids/a.json")).unwrap()).unwrap();
    assert_eq!(
        grids["tables"][0]["cells"][5],
        json!({"row": 1, "col": 1, "row_span": 1, "col_span": 1, "text": "Bolts"})
    );
    assert_eq!(kb.each(&["match", &a, &b], "target"), ["Site", "Product", "Qty", "Unit price"]);
    assert!(!Path::new(&kb.path("home")).exists());
}

#[test]
fn wrong_usage_and_settings_exit_2_and_name_the_mistake() {
    let kb = Kb::new();
    assert!(kb.fail(2, &["staus"]).contains("staus is neither a command nor a file"));
    assert!(kb.fail(2, &["console"]).contains("needs a terminal"));
    assert!(kb.fail(2, &["ingest", ".", "--workers", "0"]).contains("STRATA_REDIS_URL"));
    assert!(kb.fail(2, &["status", "--kb", "../up"]).contains("cannot name a knowledgebase"));
    kb.file("home/strata.toml", "llm_modle = 'x'");
    assert!(kb.fail(2, &["status"]).contains("`llm_modle`"));
    assert!(
        kb.run(&["completions", "bash"]).contains("reassign")
            && kb.run(&["man"]).contains(".TH strata")
    );
}
