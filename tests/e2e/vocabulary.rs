//! Users' vocabulary packs.

use serde_json::json;

use crate::support::documents::deliveries;
use crate::support::redis::Redis;
use crate::support::{Kb, text};

const POLISH: &str = "[words]\ntotal = ['razem']\n";
const IN_HOME: &str = "home/vocabulary/polish.toml";
const IN_KB: &str = "home/default/vocabulary/polish.toml";

/// It has four rows if `Razem` is known to mean a total, and otherwise five.
fn polish_file(kb: &Kb) -> String {
    kb.file("dostawy.csv", deliveries("Razem", "960.50"))
}

#[test]
fn a_pack_of_the_home_or_of_the_knowledgebase_counts_but_not_anothers() {
    for (pack, rows) in [(IN_HOME, 4), (IN_KB, 4), ("home/other/vocabulary/polish.toml", 5)] {
        let kb = Kb::new();
        kb.file(pack, POLISH);
        kb.run(&["ingest", &polish_file(&kb)]);
        kb.assert_whole(rows);
    }
}

#[test]
fn a_bad_pack_stops_the_commands_that_read_and_is_named_with_its_line() {
    let kb = Kb::new();
    let file = polish_file(&kb);
    kb.run(&["ingest", &file]);
    let pack = kb.file(IN_KB, "[words]\n\ntotl = ['razem']\n");
    let complaint = format!("{pack}: line 3: unknown variant `totl`");
    for command in [
        &["ingest", &file][..],
        &["reread"],
        &["remove", &file],
        &["extract", &file, "--out", "grids"],
        &["match", &file, &file],
    ] {
        assert!(kb.fail(2, command).contains(&complaint), "{command:?}");
    }
    assert!(kb.fail(0, &["status"]).contains(&complaint));
    let doctor = kb.command(&["doctor"]).output().unwrap();
    assert!(
        !doctor.status.success() && String::from_utf8_lossy(&doctor.stdout).contains(&complaint)
    );
    kb.run(&["rebuild"]);
    kb.assert_whole(5);
}

#[test]
fn status_counts_what_another_vocabulary_read_and_reread_takes_it_through_the_gate() {
    let kb = Kb::new();
    kb.run(&["ingest", &polish_file(&kb), &kb.file("other.csv", "Crane,Lifts\nEast,4\nWest,9\n")]);
    kb.file(IN_HOME, POLISH);
    assert!(kb.run(&["status"]).contains("2 documents were read with another vocabulary"));
    assert_eq!(kb.json(&["reread"])["parked"], 1);
    assert_eq!((kb.raw_rows(), &kb.json(&["status"])["other_vocabulary"]), (7, &json!(0)));
    kb.run(&["review", "accept", "--all"]);
    kb.assert_whole(6);
}

#[test]
fn rebuild_source_and_a_backup_read_with_the_packs_that_made_the_reading() {
    let kb = Kb::new();
    let pack = kb.file(IN_KB, POLISH);
    kb.run(&["ingest", &polish_file(&kb)]);
    kb.run(&["backup", "--out", "copy"]);
    assert_eq!(kb.json(&["--home", "copy", "status"])["other_vocabulary"], 0);

    std::fs::remove_file(pack).unwrap();
    std::fs::remove_file(kb.own("warehouse.duckdb")).unwrap();
    assert_eq!(kb.json(&["rebuild"])["remade"], 1);
    kb.assert_whole(4);
    let table = text(&kb.json(&["tables"])[0]["id"]);
    assert_eq!(kb.json(&["source", &table, "4", "freight"])["cell"], "B5");
}

#[test]
fn a_worker_reads_with_the_submitters_packs() {
    let redis = Redis::start();
    let [kb, elsewhere] = [(); 2].map(|()| redis.kb());
    kb.file(IN_HOME, POLISH);
    let _worker = elsewhere.start(&["worker"]);
    kb.run(&["ingest", "--workers", "0", &polish_file(&kb)]);
    kb.assert_whole(4);
}
