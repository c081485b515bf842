//! What each release stored opens whole.

use serde_json::{Value, json};

use crate::support::documents::{STOCK_HEADER, STOCK_ROWS, stock};
use crate::support::{Kb, items, text};

/// Unpacks a fixture, and checks what was recorded of it. Returns that record.
fn opened(format: u32) -> (Kb, Value) {
    let kb = Kb::new();
    let expected = kb.unpack(format);
    let status = kb.json(&["status", "--check"]);
    for (field, value) in expected["status"].as_object().unwrap() {
        assert_eq!(&status[field], value, "{field}");
    }
    assert_eq!(json!(kb.raw_rows()), status["rows"]);
    assert_eq!(kb.json(&["query", &text(&expected["sql"])]), expected["answer"]);
    assert_eq!(kb.json(&["model"])["outcome"], "unchanged");
    kb.run(&["verify"]);
    (kb, expected)
}

#[test]
fn a_knowledgebase_of_format_1_opens_whole() {
    let (kb, expected) = opened(1);
    // Its stored decisions, items, statistics and verdicts all still work.
    kb.run(&["review", "undo"]);
    kb.run(&["review", "accept", "--all"]);
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 1))]);
    kb.run(&["review", "accept", "--all"]);
    kb.assert_whole(expected["status"]["rows"].as_u64().unwrap() + STOCK_ROWS);
}

#[test]
fn format_1_is_rebuilt_from_its_old_file_or_not_at_all() {
    let (kb, _) = opened(1);
    let before = kb.contents();
    assert_eq!(items(&kb.json(&["rebuild"])["carried"]).len(), 9);
    assert!(kb.contents() == before);

    std::fs::remove_file(kb.own("warehouse.duckdb")).unwrap();
    let said = kb.fail(1, &["rebuild"]);
    assert!(said.contains("alderwick-libraries.pdf: it was stored before Strata kept"), "{said}");
}

#[test]
fn format_1_takes_its_bytes_from_their_recorded_paths_or_a_later_ingest() {
    let (kb, _) = opened(1);
    assert_eq!(kb.json(&["status"])["older_reader"], 9);
    kb.run(&["demo", "--write", "corpus"]);
    let find = |name: &String| {
        let mut files = walkdir::WalkDir::new(kb.path("corpus")).into_iter().flatten();
        files
            .find(|file| file.file_name() == name.as_str())
            .unwrap()
            .path()
            .to_str()
            .unwrap()
            .to_owned()
    };
    let files: Vec<String> = kb.each(&["documents"], "name").iter().map(find).collect();
    let sql = "UPDATE paths SET path = CAST(? AS BLOB) WHERE id = (SELECT min(id) FROM paths)";
    kb.catalog().execute(sql, [&files[0]]).unwrap();
    let table = kb.each(&["tables"], "id").remove(0);
    let column = text(
        &kb.json(&["families"])
            .as_array()
            .unwrap()
            .iter()
            .find(|family| family["id"] == kb.json(&["tables"])[0]["family"])
            .unwrap()["columns"][0],
    );

    assert_eq!(kb.fail(1, &["reread"]).matches("ingest the same file again").count(), 8);
    kb.run(&[&["ingest"], &files.iter().map(String::as_str).collect::<Vec<_>>()[..]].concat());
    assert_eq!((kb.kept().len(), kb.list(&["documents"]).len()), (9, 9));
    assert!(kb.json(&["source", &table, "1", &column])["box"].is_array());
    kb.run(&["reread"]);
    assert_eq!(kb.json(&["status"])["older_reader"], 0);
    kb.run(&["verify"]);
}

#[test]
fn a_knowledgebase_of_format_2_opens_whole() {
    let (kb, expected) = opened(2);
    let answer = || kb.json(&["query", &text(&expected["sql"])]);
    let cell: Vec<String> = items(&expected["cell"]).iter().map(text).collect();
    assert_eq!(kb.json(&["source", &cell[0], &cell[1], &cell[2]])["box"], expected["box"]);
    kb.run(&["rebuild"]);
    assert_eq!(answer(), expected["answer"]);
    let totals = "SELECT _document, label, value FROM _set_apart WHERE value IS NOT NULL";
    assert_eq!(kb.json(&["query", totals]), expected["set_apart"]);

    // Its latest decision dismissed a third finding.
    assert_eq!(json!(kb.each(&["findings"], "id")), expected["findings"]);
    kb.run(&["review", "undo"]);
    assert_eq!(kb.list(&["findings"]).len(), 3);

    // It holds one reading for an undo, and others that wait.
    kb.run(&["review", "undo"]);
    assert_eq!(answer(), expected["undone"]);
    kb.run(&["review", "accept", "--all"]);
    assert_eq!(answer(), expected["accepted"]);
    kb.run(&["verify"]);
}

#[test]
fn a_knowledgebase_of_format_3_opens_whole() {
    let (kb, expected) = opened(3);
    let answer = || kb.json(&["query", &text(&expected["sql"])]);
    kb.run(&["rebuild"]);
    assert_eq!(answer(), expected["answer"]);
    assert_eq!(kb.json(&["query", &text(&expected["context_sql"])]), expected["context"]);

    // Its latest decision moved one table out of a family that a steward had spread.
    kb.run(&["review", "undo"]);
    assert_eq!(answer(), expected["undone"]);
    kb.run(&["verify"]);
}

#[test]
fn a_knowledgebase_of_format_4_opens_whole() {
    let (kb, expected) = opened(4);
    let answer = || kb.json(&["query", &text(&expected["sql"])]);
    let cell: Vec<String> = items(&expected["cell"]).iter().map(text).collect();
    assert_eq!(kb.json(&["source", &cell[0], &cell[1], &cell[2]])["printed"], "164");
    for command in ["rebuild", "reread"] {
        kb.run(&[command]);
        assert_eq!(answer(), expected["answer"], "after {command}");
    }

    // Its latest decision set a cell that has changed since, and so has lapsed.
    assert_eq!(kb.each(&["review", "list"], "kind"), ["lapsed"]);
    kb.run(&["review", "accept", "--all"]);
    assert_eq!(answer(), expected["accepted"]);
    kb.run(&["verify"]);
}

#[test]
fn a_knowledgebase_of_format_5_opens_whole() {
    let (kb, expected) = opened(5);
    let answer = || items(&kb.json(&["query", &text(&expected["sql"])])).to_vec();
    kb.run(&["rebuild"]);
    assert_eq!(answer(), items(&expected["answer"]));

    // Its long table's stored statistics stand for that table's rows.
    kb.run(&["remove", "monday.csv"]);
    assert_eq!(answer(), items(&expected["answer"])[1..]);
    let sql = "SELECT facts ->> '$.columns[2].stats.numbers' FROM family_facts";
    assert_eq!(kb.catalog().query_row(sql, [], |row| row.get(0)), Ok(1004));
}

#[test]
fn a_knowledgebase_of_format_6_opens_whole() {
    let (kb, _) = opened(6);
    // What an LLM left for a steward can still be accepted.
    kb.run(&["review", "accept", "--all"]);
    // A correction needs a current reading, which keeps the finding that offers it.
    let finding = kb.each(&["findings"], "id").remove(0);
    kb.run(&["reread"]);
    kb.run(&["review", "accept", &finding]);
    let courses = kb.answer("SELECT DISTINCT college, course FROM fee ORDER BY ALL");
    assert_eq!(courses, ["North|Art", "North|Law", "South|Art", "South|Law"]);
}
