//! The pipeline with an LLM for its advisor.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::documents::{ROWS_PER_TABLE, STOCK_HEADER, reports, stock};
use crate::support::llm::Llm;
use crate::support::{Kb, eventually, items, text};

#[test]
fn a_careless_model_loses_no_table_and_the_next_round_is_unchanged() {
    let llm = Llm::start(Duration::ZERO);
    // Each time it echoes one family, invents another, and names a property as no match does.
    llm.script(|schema| {
        let property = json!({"name": "Office", "columns": ["branch", "no such column"]});
        let depot =
            json!({"name": "Depot", "backing_families": ["f1", "f99"], "properties": [property]});
        Ok((schema == "propose").then(|| json!({"object_types": [depot]})))
    });
    let kb = llm.advise(Kb::new());
    kb.run(&["ingest", &reports(&kb, 0..7, 2, 2)]);
    let depot = &kb.json(&["ontology"])["object_types"][0];
    assert_eq!(
        (items(&depot["backing_tables"]).len(), &depot["properties"][0]["name"]),
        (14, &json!("office"))
    );
    kb.assert_whole(14 * ROWS_PER_TABLE);
    assert_eq!(llm.take_calls().iter().filter(|call| *call == "describe").count(), 1);

    assert_eq!(kb.json(&["model"])["outcome"], "unchanged");
    kb.run(&["ingest", &reports(&kb, 7..8, 2, 2)]);
    kb.assert_whole(16 * ROWS_PER_TABLE);
    assert_eq!(
        (llm.take_calls(), kb.each(&["versions"], "cause").pop().unwrap()),
        (vec![], "attach".to_owned())
    );
}

#[test]
fn a_failing_llm_fails_the_round_visibly_and_resuming_pays_for_nothing_twice() {
    let llm = Llm::start(Duration::ZERO);
    llm.script(|schema| if schema == "propose" { Err(401) } else { Ok(None) });
    let kb = llm.advise(Kb::new());
    let folder = reports(&kb, 0..1, 3, 3);
    assert!(kb.fail(1, &["ingest", &folder]).contains("invalid key"));
    assert_eq!(kb.alerts(), ["model_stalled", "llm_unreachable"]);
    assert_eq!(kb.each(&["families"], "state"), ["pending"; 3], "rules must not stand in");

    llm.take_calls();
    llm.script(|_| Ok(None));
    kb.run(&["ingest", &folder]);
    assert_eq!((llm.take_calls(), kb.alerts()), (vec!["propose".to_owned(); 2], vec![]));
    assert_eq!(kb.each(&["families"], "state"), ["raw_only"; 3]);
    assert!(kb.run(&["ontology"]).contains("no ObjectType. `strata families` says why"));
}

#[test]
fn an_omitted_family_is_asked_about_again_only_when_a_steward_says_so() {
    let llm = Llm::start(Duration::ZERO);
    let kb = llm.advise(Kb::new());
    kb.run(&["ingest", &reports(&kb, 0..1, 1, 1)]);
    llm.script(|schema| {
        Ok((schema == "propose")
            .then(|| json!({"object_types": [{"name": "Depot", "backing_families": ["f1"]}]})))
    });
    assert_eq!(kb.json(&["model"])["outcome"], "unchanged");
    kb.run(&["review", "reconsider", &kb.each(&["families"], "id")[0]]);
    kb.assert_whole(ROWS_PER_TABLE);
}

#[test]
fn the_warehouse_is_free_while_the_advisor_thinks() {
    let llm = Llm::start(Duration::from_secs(600));
    let kb = llm.advise(Kb::new());
    let _ingest = kb.start(&["ingest", &reports(&kb, 0..1, 1, 1)]);
    eventually("it asks", || !llm.take_calls().is_empty());
    drop(kb.foreign_hold(rustix::fs::FlockOperation::NonBlockingLockExclusive));
    assert_eq!(kb.json(&["locks"])["holders"], json!([]));
}

/// Every family that a `propose` prompt lists.
fn listed(data: &str) -> Vec<&str> {
    let ids = data.lines().filter_map(|line| line.split(' ').next());
    ids.filter(|id| id.strip_prefix('f').is_some_and(|n| n.parse::<u32>().is_ok())).collect()
}

/// An LLM that puts every family in one ObjectType as `said`, and gives `others` by their schemas' names.
fn modeller(said: Value, others: Value) -> Llm {
    let llm = Llm::start(Duration::ZERO);
    llm.read(move |schema, data| {
        let mut said = said.clone();
        said["backing_families"] = json!(listed(data));
        Ok((schema == "propose")
            .then(|| json!({"object_types": [said]}))
            .or(others.get(schema).cloned()))
    });
    llm
}

#[test]
fn a_family_that_the_server_refuses_stays_raw_with_the_reason() {
    let llm = Llm::start(Duration::ZERO);
    llm.read(|schema, data| match data.contains("Adder") {
        true => Err(400),
        false => Ok((schema == "propose").then(
            || json!({"object_types": [{"name": "Stock", "backing_families": listed(data)}]}),
        )),
    });
    let kb = llm.advise(Kb::new());
    let odd = kb.file("odd.csv", "Snake,Dose\nAdder,1.5\nCobra,0.3\n");
    kb.run(&["ingest", &odd, &kb.file("stock.csv", stock(STOCK_HEADER, 1))]);
    let mut reasons =
        kb.list(&["families"]).iter().map(|of| of["reason"].to_string()).collect::<Vec<_>>();
    reasons.sort();
    assert_eq!(reasons, [r#""the LLM refused it: HTTP 400 Bad Request: invalid key""#, "null"]);
    assert_eq!((kb.views().len(), kb.alerts()), (1, vec![]));
}

#[test]
fn an_llm_names_the_columns_of_a_table_that_has_no_header() {
    let properties = json!([{"name": "town", "columns": ["column_1"]}, {"name": "rainfall", "columns": ["column_2"]}]);
    let llm = modeller(json!({"name": "Rain", "properties": properties}), json!({}));
    let kb = llm.advise(Kb::new());
    kb.run(&["ingest", &kb.file("rain.csv", "Leeds,12.5\nDerby,9.25\nYork,11.75\nBath,8.5\n")]);
    assert_eq!(kb.answer("SELECT rainfall::VARCHAR FROM rain WHERE town = 'Leeds'"), ["12.50"]);
}

#[test]
fn aliases_of_served_rows_wait_for_a_steward_and_new_labels_for_a_round_that_calls() {
    let alias = |from, to| json!({"list": "l1", "wordings": [from], "to": to});
    let aliases = [
        alias("Grade One", "Grade 1"),
        alias("Grade Two", "Grade 2"),
        alias("Grade Three", "Grade 3"),
    ];
    let llm = modeller(json!({"name": "Pay"}), json!({"values": {"aliases": aliases}}));
    let kb = llm.advise(Kb::new());
    let ingest = |name: &str, grades: [&str; 2]| {
        kb.run(&[
            "ingest",
            &kb.file(name, format!("Post,Wage\n{},310\n{},420\n", grades[0], grades[1])),
        ])
    };
    let posts = || kb.answer("SELECT DISTINCT post FROM pay ORDER BY 1");
    ingest("a.csv", ["Grade 1", "Grade 2"]);
    llm.take_calls();
    ingest("b.csv", ["Grade One", "Grade Two"]);
    assert_eq!((llm.take_calls(), posts().len()), (vec![], 4));

    kb.run(&["ingest", &kb.file("c.csv", "Post,Wage,Hours\nGrade Three,530,35\nGrade 4,640,37\n")]);
    assert_eq!(posts(), ["Grade 1", "Grade 2", "Grade 3", "Grade 4", "Grade One", "Grade Two"]);
    kb.run(&["review", "rename", "Pay.post", "grade"]);
    let parked = kb.list(&["review", "list"]);
    assert_eq!(parked[0]["reason"], "would show “Grade One” as “Grade 1” in Pay.grade");
    kb.run(&["review", "undo"]);

    kb.run(&["review", "keep", &parked[1]["id"].to_string()]);
    kb.run(&["review", "accept", "--all"]);
    assert_eq!(posts(), ["Grade 1", "Grade 2", "Grade 3", "Grade 4", "Grade Two"]);
    kb.run(&["review", "undo"]);
    assert_eq!(posts().len(), 6);
    kb.run(&["review", "rename", "Pay.post", "grade"]);
    kb.run(&["model", "--afresh"]);
    assert_eq!(kb.each(&["review", "list"], "id"), [parked[0]["id"].to_string()]);
}

#[test]
fn the_wording_of_a_period_can_settle_its_months() {
    let periods = json!([{"list": "l1", "wording": "The next spring", "months": "9"}]);
    let spreads = json!([{"columns": ["*"], "label": "period", "amount": "fee"}]);
    let llm = modeller(
        json!({"name": "Fee", "spreads": spreads}),
        json!({"values": {"aliases": [], "periods": periods}}),
    );
    let kb = llm.advise(Kb::new());
    kb.run(&[
        "ingest",
        &kb.file("fees.csv", "Course,The outset,The next spring\nLaw,310,320\nArt,420,440\n"),
    ]);
    assert_eq!(
        kb.answer("SELECT fee::VARCHAR FROM fee WHERE period_months = 9 ORDER BY 1"),
        ["320", "440"]
    );

    let months =
        || kb.answer("SELECT DISTINCT period_months FROM fee WHERE period_months IS NOT NULL");
    kb.run(&["review", "alias", "Fee.period_months", "The next spring", "8"]);
    assert_eq!(months(), ["8"]);
    kb.run(&["review", "alias", "Fee.period_months", "The next spring", ""]);
    assert!(!kb.properties("fee").contains(&"period_months".to_owned()));
    kb.run(&["review", "undo"]);
    assert_eq!(months(), ["8"]);
}

#[test]
fn what_an_llm_inferred_of_one_document_is_not_served_for_the_next() {
    let constant =
        |property, value| json!({"property": property, "from": "constant", "value": value});
    let sources = [constant("employer", "Acme"), constant("wage_currency", "USD")];
    let llm = modeller(json!({"name": "Pay", "sources": sources}), json!({}));
    let kb = llm.advise(Kb::new());
    kb.run(&["ingest", &kb.file("acme.csv", "Post,Wage\nCook,£310\nClerk,£420\n")]);
    kb.run(&["ingest", &kb.file("other.csv", "Post,Wage\nCook,£350\nClerk,£450\n")]);
    let sql =
        "SELECT DISTINCT _document, coalesce(employer, 'none'), wage_currency FROM pay ORDER BY 1";
    assert_eq!(kb.answer(sql), ["acme.csv|Acme|GBP", "other.csv|none|GBP"]);
    let [finding] = &kb.list(&["findings"])[..] else { panic!("not one finding") };
    assert_eq!(finding["document"], "other.csv");
    assert!(text(&finding["message"]).starts_with("the view pay has no employer for it"));
}

#[test]
fn a_concern_is_a_finding_whose_correction_a_steward_can_accept() {
    let concern = json!({"problem": "Row 3 sums the others.", "fix": "total_row", "number": 3});
    let described = json!({"families": [{"id": "f1", "label": "Stock", "concerns": [concern]}]});
    let llm = modeller(json!({"name": "Stock"}), json!({"describe": described}));
    let kb = llm.advise(Kb::new());
    kb.run(&[
        "ingest",
        &kb.file("stock.csv", "Depot,Crates\nLeeds,10\nDerby,25\nThe lot,36\nYork,4\n"),
    ]);
    let [finding] = &kb.list(&["findings"])[..] else { panic!("not one finding") };
    assert_eq!((&finding["kind"], kb.raw_rows()), (&json!("concern"), 4));

    kb.run(&["review", "accept", &text(&finding["id"])]);
    assert_eq!(kb.answer("SELECT depot FROM stock ORDER BY _row"), ["Leeds", "Derby", "York"]);
    assert!(!kb.each(&["findings"], "kind").contains(&"concern".to_owned()));
    kb.run(&["review", "undo"]);
    assert_eq!(kb.each(&["findings"], "id"), [text(&finding["id"])]);
}

#[test]
fn modelling_afresh_goes_through_the_gate_and_leaves_what_a_steward_placed() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 1)), &reports(&kb, 0..1, 1, 1)]);
    kb.run(&["review", "reassign", &kb.each(&["families"], "id")[0], "--to", "Mine"]);
    let views = kb.views();
    assert_eq!(
        kb.json(&["model", "--afresh"])["outcome"],
        "unchanged",
        "the rules agree with themselves"
    );

    let llm = modeller(json!({"name": "Holding"}), json!({}));
    let kb = llm.advise(kb);
    kb.run(&["ingest", &kb.file("more.csv", stock(STOCK_HEADER, 2))]);
    assert_eq!(llm.take_calls(), Vec::<String>::new(), "a known shape costs no call");
    kb.run(&["model", "--afresh"]);
    assert_eq!(
        (kb.views(), kb.each(&["review", "list"], "kind")),
        (views, vec!["moved".to_owned()])
    );
    assert_eq!(kb.each(&["families"], "label"), ["Depot"; 2]);
    kb.run(&["review", "accept", "--all"]);
    assert_eq!(kb.views(), ["holding", "mine"]);
}

#[test]
fn no_family_is_proposed_before_it_is_described() {
    let slow = Llm::start(Duration::from_secs(600));
    let kb = slow.advise(Kb::new());
    let _ingest = kb.start(&["ingest", &reports(&kb, 0..1, 1, 1)]);
    eventually("it asks", || !slow.take_calls().is_empty());
    // Another process has claimed the family, so this round does not wait for it.
    kb.run(&["model"]);
    assert_eq!(
        (slow.take_calls(), kb.each(&["families"], "state")),
        (vec![], vec!["pending".to_owned()])
    );
}

#[test]
fn a_round_that_is_interrupted_while_the_llm_thinks_ends_as_cancelled() {
    let (llm, slow) = (Llm::start(Duration::ZERO), Llm::start(Duration::from_secs(600)));
    let kb = llm.advise(Kb::new());
    kb.run(&["ingest", &reports(&kb, 0..1, 1, 1)]);
    let kb = slow.advise(kb);
    let model = kb.start(&["model", "--afresh"]);
    eventually("it asks", || slow.take_calls().contains(&"propose".to_owned()));
    model.signal(rustix::process::Signal::TERM);
    assert_eq!(model.exit_code(), Some(1));
    assert_eq!(kb.rounds().pop().unwrap()["outcome"], "cancelled");
}

#[test]
fn a_draft_forgets_the_parts_that_an_earlier_round_made() {
    let llm = Llm::start(Duration::ZERO);
    llm.read(|schema, data| {
        assert!(schema != "propose" || listed(data) == ["f1"], "{data}");
        let part = json!({"id": "f1a", "family": "f1", "titled": "night"});
        let both = [("Day", "f1"), ("Night", "f1a")]
            .map(|(name, id)| json!({"name": name, "backing_families": [id]}));
        Ok((schema == "propose").then(|| json!({"parts": [part], "object_types": both})))
    });
    let kb = llm.advise(Kb::new());
    let table = |title| {
        format!(
            "<h2>{title}</h2><table><tr><th>Post<th>Wage<tr><td>Cook<td>31<tr><td>Clerk<td>42</table>"
        )
    };
    kb.run(&["ingest", &kb.file("pay.html", table("Day work") + &table("Night work"))]);
    kb.catalog().execute("UPDATE kb SET draft = 1, input = input + 1", []).unwrap();
    assert_eq!(kb.json(&["model"])["outcome"], "unchanged");

    // A steward who moves the family moves the LLM's part with it.
    assert_eq!(kb.answer("SELECT count(*) FROM night"), ["2"]);
    kb.run(&["review", "reassign", &kb.each(&["families"], "id")[0], "--to", "Wage"]);
    assert_eq!((kb.views(), kb.count(&kb.views())), (vec!["wage".to_owned()], 4));
}
