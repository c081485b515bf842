//! Stewards' decisions.

use rustix::fs::FlockOperation::LockShared;
use serde_json::json;

use crate::support::documents::{
    ROWS_PER_TABLE, STOCK_HEADER, STOCK_ROWS, park_a_rename, reports, stock,
};
use crate::support::{Kb, Running, eventually, text};

#[test]
fn each_verdict_is_logged_outranks_later_rounds_and_can_be_undone() {
    let kb = Kb::new();
    let item = park_a_rename(&kb);
    let parked = kb.json(&["ontology"])["object_types"].clone();
    for (verdict, governed) in
        [("accept", 2 * STOCK_ROWS), ("retire", STOCK_ROWS), ("keep", STOCK_ROWS)]
    {
        kb.run(&["review", verdict, &item, "--note", "because"]);
        assert_eq!(kb.json(&["model"])["outcome"], "unchanged");
        assert_eq!(
            (kb.count(&kb.views()), kb.raw_rows(), kb.list(&["review", "list"]).len()),
            (governed, 2 * STOCK_ROWS, 0)
        );
        let latest = &kb.json(&["review", "log"])[0];
        assert_eq!([&latest["who"], &latest["note"]], ["tester", "because"]);

        kb.run(&["review", "undo"]);
        assert_eq!(
            (kb.each(&["review", "list"], "id"), &kb.json(&["ontology"])["object_types"]),
            (vec![item.clone()], &parked)
        );
    }
    assert!(kb.fail(1, &["review", "undo"]).contains("no decision to undo"));
}

#[test]
fn of_two_stewards_only_one_settles_an_item() {
    let kb = Kb::new();
    let item = park_a_rename(&kb);
    let mut codes = ["accept", "retire"]
        .map(|verdict| kb.start(&["review", verdict, &item]))
        .map(Running::exit_code);
    codes.sort();
    assert_eq!((codes, kb.list(&["review", "log"]).len()), ([Some(0), Some(1)], 1));
}

#[test]
fn a_decision_behind_a_lock_is_kept_shown_as_waiting_and_then_published() {
    let kb = Kb::new();
    let item = park_a_rename(&kb);
    let hold = kb.foreign_hold(LockShared);
    let deciding = kb.start(&["review", "accept", &item]);
    eventually("it is waiting", || kb.run(&["review", "log"]).contains("waiting"));
    drop(hold);
    deciding.succeeds();
    kb.assert_whole(2 * STOCK_ROWS);
}

#[test]
fn attach_synthesis_and_review_mint_at_once_with_no_gap_and_no_decision_lost() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 0))]);
    let name = text(&kb.json(&["ontology"])["object_types"][0]["name"]);
    let (novel, target) = (reports(&kb, 0..1, 1, 1), format!("{name}.product"));
    let mut all = vec![kb.start(&["ingest", &novel])];
    for day in 1..=4 {
        all.push(
            kb.start(&["ingest", &kb.file(&format!("day-{day}.csv"), stock(STOCK_HEADER, day))]),
        );
    }
    let mut aliases = serde_json::Map::new();
    for n in 0.. {
        aliases.insert(format!("old {n:04}"), json!("new"));
        kb.run(&["review", "alias", &target, &format!("old {n:04}"), "new"]);
        if all.iter_mut().all(|process| process.0.try_wait().unwrap().is_some()) {
            break;
        }
    }
    all.into_iter().for_each(Running::succeeds);
    kb.assert_whole(5 * STOCK_ROWS + ROWS_PER_TABLE);
    let ontology = kb.json(&["ontology"]);
    let mut properties = crate::support::items(&ontology["object_types"])
        .iter()
        .flat_map(|found| crate::support::items(&found["properties"]));
    assert_eq!(
        properties.find(|property| property["name"] == "product").unwrap()["aliases"],
        json!(aliases)
    );
}

#[test]
fn renames_and_aliases_reach_the_view_and_a_parked_item_follows_them() {
    let kb = Kb::new();
    let item = park_a_rename(&kb);
    kb.run(&[
        "review",
        "rename",
        &text(&kb.json(&["ontology"])["object_types"][0]["name"]),
        "order",
    ]);
    kb.run(&["review", "rename", "Order.quantity", "Units held"]);
    kb.run(&["review", "alias", "Order.product", "Bolts", "O'Brien's; DROP"]);
    kb.run(&["review", "accept", &item]);
    assert_eq!(kb.views(), ["\"order\""]);
    let sql = "SELECT sum(units_held) AS n FROM \"order\" WHERE product = 'O''Brien''s; DROP'";
    assert_eq!(kb.json(&["query", sql]), json!([{"n": 203}]));
}

#[test]
fn reassigning_names_a_headerless_tables_columns() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("bare.csv", "Leeds,10,2.5\nDerby,20,3.5\nYork,30,4.5\n")]);
    let family = &kb.json(&["families"])[0];
    assert_eq!(family["state"], "raw_only");
    let (id, map) = (text(&family["id"]), format!("{}=Town", text(&family["columns"][0])));
    assert!(
        kb.fail(1, &["review", "reassign", &id, "--to", "Site", "--map", "ghost=town"])
            .contains("no column ghost")
    );
    kb.run(&["review", "reassign", &id, "--to", "Site", "--map", &map]);
    assert_eq!(kb.each(&["query", "SELECT town FROM site"], "town"), ["Leeds", "Derby", "York"]);
}
