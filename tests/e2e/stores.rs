//! Trouble in the stores: what fails stays apart from what does not.

use std::fs;

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::json;

use crate::support::documents::{
    ROWS_PER_TABLE, STOCK_HEADER, STOCK_ROWS, ingest_misread, reports, stock, word,
};
use crate::support::{Kb, Running, eventually, items, stderr_of, text};

fn stocked() -> Kb {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 1))]);
    kb
}

#[test]
fn a_wide_table_gets_every_comment_over_many_commits() {
    let (kb, columns) = (Kb::new(), 300);
    let line =
        |cell: &dyn Fn(usize) -> String| (0..columns).map(cell).collect::<Vec<_>>().join(",");
    let rows = [line(&word), line(&|n| format!("{n}.25")), line(&|n| format!("{n}.75"))];
    kb.run(&["ingest", &kb.file("wide.csv", rows.join("\n"))]);
    let sql = "SELECT count(comment) AS n FROM duckdb_columns() WHERE database_name = 'warehouse'";
    assert_eq!(kb.json(&["query", sql]), json!([{"n": 2 * columns}]));
}

#[test]
fn a_comment_that_fails_stops_neither_a_load_nor_a_removal() {
    let kb = stocked();
    let relation = kb.each(&["families"], "relation").remove(0);
    kb.tamper(&format!("ALTER TABLE {relation} DROP COLUMN product"));
    kb.catalog().execute("UPDATE families SET annotated = 0", []).unwrap();

    kb.run(&["ingest", &kb.file("leave.csv", "Kind,Days\nSick,10.5\nAnnual,20.5\n")]);
    assert!(kb.run(&["events"]).contains("some comments were left out"));
    kb.run(&["remove", "leave.csv"]);
    assert_eq!(kb.raw_rows(), STOCK_ROWS);
}

#[test]
fn a_view_whose_name_is_taken_is_named_and_stops_no_load() {
    for own in ["TABLE", "VIEW"] {
        let kb = stocked();
        let name = text(&kb.json(&["ontology"])["object_types"][0]["name"]);
        kb.tamper(&format!("CREATE {own} holding AS SELECT 'mine' AS whose"));
        kb.run(&["review", "rename", &name, "Holding"]);
        let said = kb.fail(0, &["ingest", &kb.file("more.csv", stock(STOCK_HEADER, 2))]);
        assert!(said.contains("the view holding cannot be made"), "{said}");
        assert_eq!((kb.alerts(), kb.raw_rows()), (vec!["view_failing".to_owned()], 2 * STOCK_ROWS));
        assert_eq!(kb.json(&["query", "FROM holding"]), json!([{"whose": "mine"}]));

        kb.tamper(&format!("DROP {own} holding"));
        kb.run(&["model"]);
        kb.assert_whole(2 * STOCK_ROWS);
        assert_eq!(kb.alerts(), [""; 0]);
    }
}

#[test]
fn only_the_document_that_the_warehouse_refuses_fails() {
    let kb = stocked();
    let relation = kb.each(&["families"], "relation").remove(0);
    kb.tamper(&format!("ALTER TABLE {relation} ALTER product SET NOT NULL"));
    for day in 2..6 {
        let product = if day == 4 { "" } else { "Bolts" };
        kb.file(&format!("in/{day}.csv"), stock(STOCK_HEADER, day).replace("Bolts", product));
    }
    let said = kb.fail(1, &["ingest", "in"]);
    assert!(said.contains("4.csv: the warehouse cannot hold it"), "{said}");
    assert_eq!(kb.each(&["documents"], "state"), ["done", "done", "done", "failed", "done"]);
    kb.assert_whole(4 * STOCK_ROWS);
}

#[test]
fn a_missing_corrupt_or_mismatched_warehouse_is_named_with_its_remedy_and_rebuilt() {
    let kb = stocked();
    let file = kb.own("warehouse.duckdb");
    let earlier = fs::read(&file).unwrap();
    kb.run(&["ingest", &kb.file("stock.csv", stock("Warehouse,Product,Qty,Unit price", 2))]);
    let (before, whole) = (kb.contents(), fs::read(&file).unwrap());
    let scribbled = [&whole[..12_288], &vec![7; whole.len() - 12_288]].concat();
    for (content, damage) in [
        (None, "is missing"),
        (Some(b"1\n".to_vec()), "is corrupt"),
        (Some(whole[..20_000].to_vec()), "is corrupt"),
        (Some(scribbled), "is corrupt"),
        (Some(earlier), "does not belong"),
    ] {
        fs::remove_file(&file).unwrap();
        content.iter().for_each(|content| fs::write(&file, content).unwrap());
        for command in
            [&["status", "--check"][..], &["doctor"], &["verify"], &["query", "SELECT 1"]]
        {
            let output = kb.command(command).output().unwrap();
            let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert!(
                !output.status.success()
                    && said.contains(damage)
                    && said.contains("strata rebuild"),
                "{command:?}: {said}"
            );
        }
        assert_eq!(kb.json(&["rebuild"])["old_warehouse"].is_string(), content.is_some());
        assert_eq!((kb.contents(), kb.alerts()), (before.clone(), vec![]));
    }
    kb.run(&["review", "accept", "--all"]);
    kb.assert_whole(STOCK_ROWS);
}

#[test]
fn rows_that_another_program_changed_are_found() {
    let kb = stocked();
    let (relation, before) = (kb.each(&["families"], "relation").remove(0), kb.contents());
    for (sql, damage) in [
        (format!("UPDATE {relation} SET quantity = '5' WHERE _row = 2"), "has other values"),
        (format!("DELETE FROM {relation} WHERE _row = 2"), "has 5 rows, and not the 6"),
        (
            format!("INSERT INTO {relation} (product) VALUES ('Nails')"),
            "rows that no document brought",
        ),
        (format!("DROP TABLE {relation}"), "cannot be queried"),
        ("DELETE FROM _documents".to_owned(), "_documents does not list"),
    ] {
        kb.tamper(&sql);
        assert_eq!(kb.alerts(), ["warehouse_damaged"], "{sql}");
        let said = kb.fail(1, &["verify"]);
        assert!(said.contains(damage), "{sql}: {said}");
        kb.run(&["rebuild"]);
        assert_eq!(kb.contents(), before);
    }
}

#[test]
fn a_spoilt_kept_file_is_named_and_its_rows_are_never_lost_unasked() {
    let kb = stocked();
    let kept = kb.kept().remove(0);
    kb.run(&["ingest", &kb.file("more.csv", stock(STOCK_HEADER, 2))]);
    fs::rename(kb.path("stock.csv"), kb.path("elsewhere.csv")).unwrap();
    fs::write(&kept, "spoilt").unwrap();
    assert!(kb.fail(1, &["verify"]).contains("stock.csv: its kept file is damaged"));
    assert_eq!(kb.json(&["rebuild"])["carried"], json!(["stock.csv"]));
    kb.assert_whole(2 * STOCK_ROWS);

    fs::remove_file(&kept).unwrap();
    fs::remove_file(kb.own("warehouse.duckdb")).unwrap();
    let said = kb.fail(1, &["rebuild"]);
    assert!(
        said.contains("stock.csv: its kept file is missing")
            && !kb.own("warehouse.duckdb").exists(),
        "{said}"
    );
    assert_eq!(kb.json(&["rebuild", "--without-lost"])["lost"], json!(["stock.csv"]));
    kb.assert_whole(STOCK_ROWS);
    assert_eq!(kb.each(&["documents"], "state"), ["failed", "done"]);
    kb.run(&["verify"]);

    kb.run(&["ingest", "elsewhere.csv"]);
    kb.assert_whole(2 * STOCK_ROWS);
    fs::write(&kept, "spoilt").unwrap();
    kb.run(&["ingest", "elsewhere.csv"]);
    kb.run(&["verify"]);
}

#[test]
fn an_older_readers_rows_are_carried_over_or_if_lost_give_way_to_this_readers() {
    let kb = Kb::new();
    ingest_misread(
        &kb,
        "stock.csv",
        &stock(STOCK_HEADER, 1),
        &stock("Ware house,Product,Quantity,Unit price", 9),
    );
    let least = || {
        kb.json(&["query", &format!("SELECT min(quantity) AS n FROM {}", kb.views()[0])])[0]["n"]
            .clone()
    };
    assert_eq!((&kb.json(&["rebuild"])["carried"], least()), (&json!(["stock.csv"]), json!(109)));
    fs::remove_file(kb.own("warehouse.duckdb")).unwrap();
    assert_eq!(kb.json(&["rebuild"])["renewed"], json!(["stock.csv"]));
    assert!(kb.run(&["events"]).contains("a new reading is admitted"));
    kb.run(&["verify"]);
    assert_eq!(least(), 101);
    kb.assert_whole(STOCK_ROWS);
}

#[test]
fn an_undo_whose_old_reading_was_lost_is_refused() {
    let kb = stocked();
    let old = kb.kept().remove(0);
    kb.run(&["ingest", &kb.file("stock.csv", stock("Warehouse,Product,Qty,Unit price", 2))]);
    kb.run(&["review", "accept", "--all"]);
    [old, kb.own("warehouse.duckdb")].iter().for_each(|file| fs::remove_file(file).unwrap());
    kb.run(&["rebuild"]);
    assert!(kb.fail(1, &["review", "undo"]).contains("the earlier reading of stock.csv was lost"));
    kb.assert_whole(STOCK_ROWS);
    kb.run(&["verify"]);
}

#[test]
fn a_backup_or_a_rebuild_in_mid_ingest_is_whole_and_disturbs_nothing() {
    let kb = Kb::new();
    kb.run(&["ingest", &reports(&kb, 0..2, 2, 2)]);
    let ingest = kb.start(&["ingest", "--workers", "1", &reports(&kb, 2..150, 2, 2)]);
    eventually("it is under way", || kb.list(&["tables"]).len() > 4);
    let copy = Kb::new();
    kb.run(&["backup", "--out", &copy.path("home")]);
    kb.run(&["rebuild"]);
    ingest.succeeds();
    assert!(kb.fail(1, &["backup", "--out", &copy.path("home")]).contains("exists already"));

    let [original, copied] = [&kb, &copy].map(|kb| kb.json(&["status"]));
    assert!(original["kb_id"] == copied["kb_id"] && original["keys"] != copied["keys"]);
    copy.run(&["verify"]);
    copy.run(&["ingest", &kb.path("reports-2-150")]);
    for kb in [&kb, &copy] {
        kb.assert_whole(300 * ROWS_PER_TABLE);
        kb.run(&["verify"]);
    }
}

/// The program, unable to make any file longer than `bytes`, as on a full disk.
fn cramped(kb: &Kb, bytes: u64, args: &str) -> std::process::Command {
    let mut command = kb.program("sh");
    command
        .args(["-c", &format!("trap '' XFSZ; ulimit -S -f {}; exec $STRATA {args}", bytes / 512)]);
    command
}

#[test]
fn a_document_that_cannot_be_kept_fails_alone_and_loads_later() {
    let kb = stocked();
    kb.file("in/large.csv", stock(STOCK_HEADER, 2) + &" ".repeat(5 << 20));
    kb.file("in/small.csv", stock(STOCK_HEADER, 3));
    let said = stderr_of(1, &mut cramped(&kb, 4 << 20, "ingest in"));
    assert!(said.contains("large.csv: it cannot be kept"), "{said}");
    assert_eq!(kb.kept().len(), 2);
    kb.assert_whole(2 * STOCK_ROWS);
    kb.run(&["ingest", "stock.csv"]);
    kb.assert_whole(3 * STOCK_ROWS);
}

#[test]
fn a_watch_takes_what_came_while_the_disk_was_full_and_its_error_clears() {
    let kb = stocked();
    kb.file("in/first.csv", stock(STOCK_HEADER, 2));
    let mut command = cramped(&kb, 1 << 30, "ingest --watch in");
    let mut watching = Running(
        command
            .stderr(std::process::Stdio::piped())
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap(),
    );
    let mut said =
        std::io::BufRead::lines(std::io::BufReader::new(watching.0.stderr.take().unwrap()))
            .map(Result::unwrap);
    let limit = |bytes| {
        prlimit(
            Some(Pid::from_child(&watching.0)),
            Resource::Fsize,
            Rlimit { current: bytes, maximum: None },
        )
        .unwrap()
    };
    eventually("the first is in", || kb.each(&["documents"], "stage") == ["done"; 2]);

    limit(Some(0));
    kb.file("in/second.csv", stock(STOCK_HEADER, 3));
    assert!(said.any(|line| line.contains("the catalog failed")));
    limit(None);
    assert!(said.any(|line| line.contains("the trouble is over")));
    kb.assert_whole(3 * STOCK_ROWS);
    assert_eq!(items(&kb.json(&["status"])["alerts"]), [""; 0]);
}

#[test]
fn known_damage_outlasts_a_write_and_is_named_by_a_backup() {
    let kb = stocked();
    kb.tamper(&format!("DELETE FROM {}", kb.each(&["families"], "relation")[0]));
    assert!(kb.fail(1, &["backup", "--out", "copy"]).contains("in the copy too"));
    kb.run(&["ingest", &kb.file("leave.csv", "Kind,Days\nSick,10.5\nAnnual,20.5\n")]);
    assert_eq!(kb.alerts(), ["warehouse_damaged"]);
}

#[test]
fn a_lost_catalog_is_not_replaced_by_an_empty_one() {
    let kb = stocked();
    fs::remove_file(kb.own("catalog.sqlite")).unwrap();
    for command in [&["status"][..], &["ingest", "stock.csv"], &["rebuild"]] {
        assert!(kb.fail(1, command).contains("restore a backup"), "{command:?}");
    }
    assert!(!kb.own("catalog.sqlite").exists() && kb.kept().len() == 1);
}
