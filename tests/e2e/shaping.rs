//! A steward spreads columns, gives properties other sources, and places parts of a family.

use crate::support::Kb;
use crate::support::documents::titled;

const SALES: &str = "Shop,Tea,Jo's cake\nLeeds,12,3100\nDerby,,2800\nYork,,\n";

fn family(kb: &Kb) -> String {
    kb.each(&["families"], "id").remove(0)
}

#[test]
fn a_spread_with_a_constant_is_one_decision_that_can_be_undone() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a.csv", SALES)]);
    let before = kb.contents();
    let spread = ["--spread", "tea,jos_cake", "--into", "item,units", "--set", "chain=O'Hare"];
    kb.run(&[&["review", "reassign", &family(&kb), "--to", "Sale"], &spread[..]].concat());
    let rows = [
        "Leeds|Tea|12|O'Hare|tea",
        "Leeds|Jo's cake|3100|O'Hare|jos_cake",
        "Derby|Jo's cake|2800|O'Hare|jos_cake",
        "York|Tea||O'Hare|tea",
    ];
    assert_eq!(kb.answer("SELECT shop, item, units, chain, _column FROM sale"), rows);
    let shaped = kb.run(&["ontology"]);
    assert!(shaped.contains("spreads tea, jos_cake; takes chain from “O'Hare”"), "{shaped}");

    kb.run(&["export", "--format", "dbt", "--out", &kb.path("dbt")]);
    let model = std::fs::read_to_string(kb.path("dbt/models/stg_sale.sql")).unwrap();
    assert!(model.contains("chain,") && model.contains("_column\n"), "{model}");
    kb.run(&["review", "undo"]);
    assert!(kb.contents() == before);
}

#[test]
fn a_spread_that_makes_no_sense_is_refused_with_the_reason() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a.csv", SALES)]);
    for (flags, reason) in [
        (&["--spread", "tea,jam", "--into", "item,units"][..], "has no column jam"),
        (&["--spread", "tea", "--into", "item,item"], "cannot both feed item"),
        (&["--spread", "tea", "--into", "item,units", "--map", "tea=pots"], "tea is spread"),
        (&["--titled", "Harbour"], "has “Harbour” in its caption or section"),
    ] {
        let said =
            kb.fail(1, &[&["review", "reassign", &family(&kb), "--to", "Sale"], flags].concat());
        assert!(said.contains(reason), "{said}");
    }
    assert_eq!(kb.list(&["review", "log"]).len(), 0);
}

#[test]
fn chosen_tables_leave_their_family_and_take_properties_from_titles_and_facts() {
    let kb = Kb::new();
    let page = |name: &str, title: &str| {
        let title = format!("Tariff</h2><p>Port: {name}ford</p><h2>{title}");
        kb.file(
            &format!("{name}.html"),
            titled(&title, &["Deck|Fare", "Upper|12.50", "Lower|9.50"]),
        )
    };
    kb.run(&[
        "ingest",
        &page("Ash", "Day fares"),
        &page("Elm", "Night fares"),
        &page("Oak", "Day fares"),
    ]);
    let (view, table) = (
        kb.views().remove(0),
        kb.answer(&format!(
            "SELECT min(_table) FROM raw.f_{} WHERE _document = 'Oak.html'",
            family(&kb)
        )),
    );
    let takes = ["--take", "sailing=caption", "--take", "port=fact:Port"];
    kb.run(
        &[&["review", "reassign", &family(&kb), "--titled", "NIGHT", "--to", "Late"], &takes[..]]
            .concat(),
    );
    kb.run(&["review", "reassign", &table[0], "--to", "Spare"]);
    kb.run(&["ingest", &page("Yew", "Late night fares"), &page("Fir", "Day fares")]);

    let documents =
        |view: &str| kb.answer(&format!("SELECT DISTINCT _document FROM {view} ORDER BY 1"));
    let late = kb.answer("SELECT DISTINCT port, sailing FROM late ORDER BY 1");
    assert_eq!(late, ["Elmford|Night fares", "Yewford|Late night fares"]);
    assert_eq!(
        [documents(&view), documents("spare")],
        [vec!["Ash.html", "Fir.html"], vec!["Oak.html"]]
    );
    kb.assert_whole(10);

    kb.run(&["review", "undo"]);
    assert_eq!(documents(&view), ["Ash.html", "Fir.html", "Oak.html"]);
}

#[test]
fn naming_the_columns_of_a_table_with_no_header_lets_in_its_kin_and_no_stranger() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a.csv", "Leeds,10,2.5\nDerby,20,3.5\nYork,30,4.5\n")]);
    kb.run(&["review", "reassign", &family(&kb), "--to", "Shop", "--map", "column_1=town"]);
    let kin = kb.file("b.csv", "Leeds,11,2.6\nDerby,21,3.6\nYork,31,4.6\nHull,41,5.6\n");
    kb.run(&["ingest", &kin, &kb.file("c.csv", "Cod,900,1.5\nHake,800,1.7\nLing,700,1.9\n")]);
    assert_eq!(kb.answer("SELECT DISTINCT _document FROM shop ORDER BY 1"), ["a.csv", "b.csv"]);
    assert_eq!(kb.each(&["findings"], "document"), ["c.csv"]);
}
