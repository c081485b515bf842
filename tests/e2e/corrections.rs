//! A steward's corrections of how documents are read: that they hold, lapse and are undone.

use rustix::fs::FlockOperation::LockShared;

use crate::support::documents::{STOCK_HEADER, deliveries, stock};
use crate::support::{Kb, eventually, pdf, text};

/// Ingests a file, and returns the id of its first table.
fn ingest(kb: &Kb, name: &str, content: impl AsRef<[u8]>) -> String {
    kb.run(&["ingest", &kb.file(name, content)]);
    text(&kb.list(&["tables"]).iter().find(|table| table["document"] == name).unwrap()["id"])
}

/// Its total is that of a row which has 310.00 for the 130.00 printed.
fn misprinted() -> String {
    deliveries("Total", "960.50").replace("310.00", "130.00")
}

fn riga(kb: &Kb) -> Vec<String> {
    kb.answer(&format!(
        "SELECT freight::INT, _corrected FROM {} WHERE port = 'Riga'",
        kb.views()[0]
    ))
}

fn versions(kb: &Kb) -> usize {
    kb.list(&["versions"]).len()
}

#[test]
fn a_cell_is_set_in_one_version_cures_its_finding_lasts_and_is_undone() {
    let kb = Kb::new();
    let table = ingest(&kb, "freight.csv", misprinted());
    assert_eq!(kb.each(&["findings"], "kind"), ["total_differs"]);

    kb.run(&["review", "set", &table, "2", "freight", "310", "--note", "digits swapped"]);
    assert_eq!((versions(&kb), kb.list(&["findings"]).len()), (2, 0));
    assert_eq!(kb.each(&["review", "log"], "note"), ["digits swapped"]);
    for command in ["verify", "reread", "rebuild", "verify"] {
        kb.run(&[command]);
        assert_eq!(riga(&kb), ["310|freight"], "after {command}");
    }
    assert_eq!(kb.json(&["source", &table, "2", "freight"])["printed"], "130.00");

    kb.run(&["review", "undo"]);
    assert_eq!((riga(&kb), versions(&kb)), (vec!["130|".to_owned()], 3));
    assert_eq!(kb.each(&["versions"], "cause")[1..], ["correction", "undo"]);
    assert_eq!(kb.each(&["findings"], "kind"), ["total_differs"]);
    kb.run(&["verify"]);
}

#[test]
fn a_value_that_does_not_fit_is_refused_and_not_logged() {
    let kb = Kb::new();
    let table = ingest(&kb, "freight.csv", misprinted());
    let said = kb.fail(1, &["review", "set", &table, "2", "freight", "lots"]);
    assert!(
        said.contains("freight.csv") && said.contains("does not fit the column freight"),
        "{said}"
    );
    assert_eq!((kb.list(&["review", "log"]).len(), versions(&kb)), (0, 1));
}

#[test]
fn a_correction_goes_on_to_later_editions_until_its_row_changes() {
    let kb = Kb::new();
    let table = ingest(&kb, "freight.csv", misprinted());
    kb.run(&["review", "set", &table, "2", "freight", "310"]);
    ingest(&kb, "freight.csv", misprinted().replace("Cork", "Cobh"));
    assert_eq!(riga(&kb), ["310|freight"]);

    ingest(&kb, "freight.csv", misprinted().replace("130.00", "131.00"));
    assert_eq!(riga(&kb), ["131|"]);
    let [item] = kb.list(&["review", "list"]).try_into().unwrap();
    assert!(text(&item["reason"]).contains("now has “131.00” where it had “130.00”"), "{item}");
    kb.run(&["review", "accept", &text(&item["id"])]);
    assert_eq!((riga(&kb), kb.list(&["review", "list"])), (vec!["310|freight".to_owned()], vec![]));
    kb.run(&["review", "undo"]);
    assert_eq!((riga(&kb), kb.list(&["review", "list"]).len()), (vec!["131|".to_owned()], 1));
}

#[test]
fn a_correction_that_is_made_under_a_lock_lands_when_that_goes() {
    let kb = Kb::new();
    let table = ingest(&kb, "freight.csv", misprinted());
    let hold = kb.foreign_hold(LockShared);
    let setting = kb.start(&["review", "set", &table, "2", "freight", "310"]);
    eventually("it is logged", || kb.list(&["review", "log"]).len() == 1);
    drop((setting, hold));
    kb.run(&["ingest", &kb.path("freight.csv")]);
    assert_eq!((riga(&kb), versions(&kb)), (vec!["310|freight".to_owned()], 2));
}

#[test]
fn a_layout_holds_for_like_tables_that_are_there_and_that_come() {
    let kb = Kb::new();
    let orders = |n: u32| {
        format!("Product,Units,Buyer\nBolts,1{n},\nHinges,2{n},Ash\nRivets,3{n},\nPins,4{n},\n")
    };
    let bought = || kb.answer(&format!("SELECT count(buyer) FROM {}", kb.views()[0]));
    let table = ingest(&kb, "a.csv", orders(1));
    ingest(&kb, "b.csv", orders(2));
    let before = versions(&kb);
    kb.run(&["review", "layout", &table, "--fill-down", "buyer", "--like"]);
    assert_eq!((bought(), versions(&kb)), (vec!["6".to_owned()], before + 1));
    ingest(&kb, "c.csv", orders(3));
    assert_eq!(bought(), ["9"]);
    kb.run(&["review", "undo"]);
    assert_eq!(bought(), ["3"]);
}

#[test]
fn a_table_is_split_and_joined_again() {
    let kb = Kb::new();
    let table = ingest(&kb, "stock.csv", stock(STOCK_HEADER, 1));
    kb.run(&["review", "layout", &table, "--split-at", "3"]);
    assert_eq!(kb.each(&["tables"], "rows"), ["2", "4"]);
    kb.run(&["review", "layout", &kb.each(&["tables"], "id")[1], "--join-previous"]);
    assert_eq!(kb.each(&["tables"], "rows"), ["6"]);
    kb.assert_whole(6);
}

#[test]
fn a_table_whose_header_is_corrected_keeps_its_place_in_the_view() {
    let kb = Kb::new();
    let table =
        ingest(&kb, "sites.csv", "Site,Keeper\nname,surname\nLeeds,Ash\nHull,Birch\nYork,Cole\n");
    let views = kb.views();
    kb.run(&["review", "layout", &table, "--header-rows", "2"]);
    assert_eq!((kb.views(), kb.list(&["review", "list"])), (views, vec![]));
    kb.assert_whole(3);
}

#[test]
fn a_file_is_read_in_the_encoding_that_is_chosen() {
    let kb = Kb::new();
    let table = ingest(&kb, "towns.csv", b"Town,People\nS\xf8by,410\nRye,520\n");
    kb.run(&["review", "layout", &table, "--encoding", "windows-1250"]);
    assert_eq!(
        kb.answer(&format!("SELECT town FROM {} ORDER BY people", kb.views()[0])),
        ["Sřby", "Rye"]
    );
}

#[test]
fn a_page_that_gave_no_table_is_read_as_one() {
    let kb = Kb::new();
    kb.run(&[
        "ingest",
        &kb.file("fees.pdf", pdf::with_pages(&[&["Berth|Mooring fee", "North quay|on request"]])),
    ]);
    assert_eq!(kb.list(&["tables"]).len(), 0);
    assert!(kb.fail(1, &["review", "page", "fees.pdf", "2"]).contains("has only 1 page"));
    kb.run(&["review", "page", "fees.pdf", "1"]);
    assert_eq!(kb.each(&["tables"], "rows"), ["1"]);
    kb.run(&["rebuild"]);
    kb.run(&["verify"]);
}

#[test]
fn facts_come_from_a_file_in_one_version_and_a_wrong_line_stops_no_other() {
    let kb = Kb::new();
    ingest(&kb, "monday.csv", stock(STOCK_HEADER, 1));
    ingest(&kb, "tuesday.csv", stock(STOCK_HEADER, 2));
    let before = versions(&kb);
    let facts = "Document;Party;Valid from\nmonday.csv;Ash & Co;31.03.2024\nfriday.csv;Birch;\ntuesday.csv;Cole's;\n";
    let said = kb.fail(1, &["review", "fact", "--from", &kb.file("facts.csv", facts)]);
    assert!(said.contains("facts.csv") && said.contains("friday.csv"), "{said}");
    let stated = "SELECT party, valid_from FROM _documents ORDER BY _document";
    assert_eq!(kb.answer(stated), ["Ash & Co|2024-03-31", "Cole's|"]);
    assert_eq!((versions(&kb), kb.list(&["review", "log"]).len()), (before + 1, 3));
    kb.run(&["review", "undo"]);
    assert_eq!(kb.answer(stated), ["Ash & Co|2024-03-31", "|"]);
}

#[test]
fn a_correction_passes_to_an_edition_that_is_known_under_another_name() {
    let kb = Kb::new();
    let table = ingest(&kb, "freight.csv", misprinted());
    kb.run(&["review", "set", &table, "2", "freight", "310"]);
    let later = misprinted().replace("Cork", "Cobh");
    ingest(&kb, "copy.csv", &later);
    kb.run(&["ingest", &kb.file("freight.csv", &later)]);
    assert_eq!(riga(&kb), ["310|freight"]);
}

#[test]
fn a_correction_is_not_undone_under_an_edition_that_waits() {
    let kb = Kb::new();
    let table = ingest(&kb, "stock.csv", stock(STOCK_HEADER, 1));
    kb.run(&["review", "set", &table, "1", "quantity", "7"]);
    kb.run(&["ingest", &kb.file("stock.csv", stock("Warehouse,Product,Qty,Unit price", 1))]);
    assert!(kb.fail(1, &["review", "undo"]).contains("stock.csv has changed since"));
}

#[test]
fn a_column_that_is_worked_out_cannot_be_set() {
    let kb = Kb::new();
    let table =
        ingest(&kb, "pay.csv", "Job,1 July 2020,1 July 2021\nCook,$500,$520\nClerk,$600,$630\n");
    assert!(
        kb.fail(1, &["review", "set", &table, "1", "period_date", "2020-08-01"])
            .contains("worked out")
    );
    kb.run(&["review", "set", &table, "1", "period", "1 August 2020"]);
    assert_eq!(
        kb.answer(&format!("SELECT min(period_date) FROM {}", kb.views()[0])),
        ["2020-08-01"]
    );
}

#[test]
fn unpivoted_amounts_take_no_one_columns_property_and_undo_restores_the_model() {
    let kb = Kb::new();
    let table = ingest(
        &kb,
        "wards.csv",
        "Ward,Town,Keeper,Cod,Hake\nA,Hull,Ash,12,3100\nB,Rye,Cole,15,2800\nC,Deal,Birch,11,3350\n",
    );
    let (model, view) = (kb.json(&["ontology"])["object_types"].take(), kb.views().remove(0));
    kb.run(&["review", "layout", &table, "--unpivot", "cod,hake"]);
    assert_eq!(
        kb.answer(&format!("SELECT count(cod), count(hake), count(amount) FROM {view}")),
        ["0|0|6"]
    );
    kb.run(&["review", "undo"]);
    assert_eq!(kb.json(&["ontology"])["object_types"], model);
    kb.assert_whole(3);
}

#[test]
fn undo_takes_back_a_wider_type_and_a_scale() {
    let kb = Kb::new();
    let table = ingest(&kb, "stock.csv", stock(STOCK_HEADER, 1));
    let model = kb.json(&["ontology"])["object_types"].take();
    kb.run(&["review", "set", &table, "1", "quantity", "7.125"]);
    kb.run(&["review", "layout", &table, "--scale", "unit_price=1000"]);
    kb.run(&["review", "undo"]);
    kb.run(&["review", "undo"]);
    assert_eq!(kb.json(&["ontology"])["object_types"], model);
    kb.run(&["model"]);
    assert_eq!(
        kb.answer(&format!("SELECT DISTINCT typeof(quantity) FROM {}", kb.views()[0])),
        ["BIGINT"]
    );
}

#[test]
fn corrected_cells_go_by_the_views_names_and_only_in_their_own_row_of_a_spread() {
    let kb = Kb::new();
    let table = ingest(&kb, "shops.csv", "Shop,Tea,Cake\nLeeds,12,3100\nDerby,15,2800\n");
    let family = text(&kb.list(&["families"])[0]["id"]);
    kb.run(&[
        "review",
        "reassign",
        &family,
        "--to",
        "Sale",
        "--map",
        "shop=town",
        "--spread",
        "tea,cake",
        "--into",
        "item,units",
    ]);
    kb.run(&["review", "set", &table, "1", "tea", "21"]);
    kb.run(&["review", "set", &table, "1", "town", "Hull"]);
    kb.run(&["review", "set", &table, "2", "cake", "2900"]);
    let named = "SELECT town, item, coalesce(_corrected, 'none') FROM sale ORDER BY ALL";
    assert_eq!(
        kb.answer(named),
        ["Derby|Cake|units", "Derby|Tea|none", "Hull|Cake|town", "Hull|Tea|town, units"]
    );
}
