//! A steward's edits of whole ObjectTypes and their properties.

use crate::support::documents::{STOCK_HEADER, STOCK_ROWS, stock};
use crate::support::{Kb, text};

/// Two stock lists, in the ObjectTypes `Stock` and `Spare`.
fn two_types(header: &str) -> Kb {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("monday.csv", stock(STOCK_HEADER, 1))]);
    kb.run(&["ingest", &kb.file("tuesday.csv", stock(header, 2))]);
    let tables = kb.list(&["tables"]);
    kb.run(&["review", "rename", &text(&tables[0]["object_type"]), "Stock"]);
    let id = if header == STOCK_HEADER { "id" } else { "family" };
    kb.run(&["review", "reassign", &text(&tables[1][id]), "--to", "Spare"]);
    kb
}

#[test]
fn types_are_merged_and_parted_again() {
    let kb = two_types(STOCK_HEADER);
    let before = kb.contents();
    kb.run(&["review", "merge", "Spare", "--into", "Stock"]);
    assert_eq!(kb.views(), ["stock"]);
    kb.assert_whole(2 * STOCK_ROWS);
    kb.run(&["review", "undo"]);
    assert!(kb.contents() == before);
}

#[test]
fn properties_are_merged_unless_a_table_has_both() {
    let kb = two_types("Warehouse,Product,Crates,Unit price");
    let family = text(&kb.list(&["tables"])[1]["family"]);
    kb.run(&["review", "reassign", &family, "--to", "Stock", "--map", "crates=crates"]);
    let said = kb.fail(1, &["review", "merge", "Stock.unit_price", "--into", "quantity"]);
    assert!(said.contains("both"), "{said}");
    kb.run(&["review", "merge", "Stock.crates", "--into", "quantity"]);
    assert_eq!(kb.properties("stock"), ["warehouse", "product", "quantity", "unit_price"]);
    assert_eq!(kb.answer("SELECT count(quantity) FROM stock"), ["12"]);
}

#[test]
fn a_chosen_type_holds_when_more_rows_come() {
    let kb = two_types(STOCK_HEADER);
    kb.run(&["review", "retype", "Stock.quantity", "text"]);
    kb.run(&["ingest", &kb.file("friday.csv", stock(STOCK_HEADER, 5))]);
    assert_eq!(
        kb.answer("SELECT typeof(quantity), count(*) FROM stock GROUP BY ALL"),
        ["VARCHAR|12"]
    );
}

#[test]
fn a_property_is_filled_from_a_fact_in_later_documents_too() {
    let kb = two_types(STOCK_HEADER);
    kb.run(&["review", "fill", "Stock.owner", "--from", "fact:party"]);
    kb.run(&["ingest", &kb.file("friday.csv", stock(STOCK_HEADER, 5))]);
    kb.run(&["review", "fact", "friday.csv", "party", "Ash & Co"]);
    let owners = "SELECT DISTINCT _document, owner FROM stock ORDER BY ALL";
    assert_eq!(kb.answer(owners), ["friday.csv|Ash & Co", "monday.csv|"]);
}

#[test]
fn a_whole_type_is_retired_and_its_rows_stay_raw() {
    let kb = two_types(STOCK_HEADER);
    kb.run(&["review", "retire", "Spare"]);
    assert_eq!((kb.views(), kb.raw_rows()), (vec!["stock".to_owned()], 2 * STOCK_ROWS));
    kb.run(&["review", "undo"]);
    assert_eq!(kb.views(), ["spare", "stock"]);
}

#[test]
fn a_fact_that_its_property_cannot_hold_is_refused_whichever_comes_first() {
    let kb = two_types(STOCK_HEADER);
    let fill = ["review", "fill", "Stock.quantity", "--from", "fact:usual"];
    let fact = ["review", "fact", "monday.csv", "usual", "a dozen"];
    for [first, second] in [[fact, fill], [fill, fact]] {
        kb.run(&first);
        assert!(kb.fail(1, &second).contains("“a dozen”, does not fit quantity"));
        kb.run(&["review", "undo"]);
    }
}
