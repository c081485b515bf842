//! The pipeline with an LLM for its advisor.

use std::time::Duration;

use serde_json::json;

use crate::support::documents::{ROWS_PER_TABLE, reports};
use crate::support::llm::Llm;
use crate::support::{Kb, eventually, items};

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
    assert_eq!(llm.take_calls().iter().filter(|call| *call == "describe").count(), 2);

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
