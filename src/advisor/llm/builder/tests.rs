use serde_json::{Value, json};

use super::*;
use crate::advisor::keep_apart;
use crate::advisor::prompt::fixtures::{Corpus, family};
use crate::model::gate::{self, Gated};
use crate::model::part::add_parts;
use crate::model::value::ValueType;

/// What the gate makes of a reply that calls these families `f1`, `f2` and so on.
fn gated(corpus: &mut Corpus, listed: &[&Family], reply: Value) -> Gated {
    let mut builder = ProposalBuilder::new(corpus.brief(listed));
    let by_id = |id: &str| listed.get(id.strip_prefix('f')?.parse::<usize>().ok()? - 1).copied();
    builder.add(&serde_json::from_value(reply).unwrap(), by_id);
    let proposal = builder.proposal;
    add_parts(&mut corpus.families, proposal.selections.keys());
    let brief = corpus.brief(listed);
    gate::apply(brief, &keep_apart(proposal, brief), &[], |_| false)
}

fn first(families: &[&Family], reply: Value) -> Gated {
    gated(&mut Corpus::with(families.iter().copied().cloned()), families, reply)
}

/// As `column>property`, and then what its shaping does.
fn outline(gated: &Gated, id: &FamilyId) -> String {
    let placement = &gated.ontology.placements[id];
    let mapping = placement.backing().unwrap().1.iter().map(|(from, to)| format!("{from}>{to}"));
    mapping.chain(placement.shaping().unwrap().clauses()).join(" | ")
}

fn one_type(mut said: Value) -> Value {
    said["name"] = json!("Type0");
    said["backing_families"] = json!(["f1", "f2"]);
    json!({"object_types": [said]})
}

#[test]
fn a_reply_spreads_fills_leaves_out_and_types() {
    let wide =
        family(&[("ward", "3"), ("ada", "120"), ("bo", "90"), ("total", "210"), ("page", "x")]);
    let mut long = family(&[("precinct", "4"), ("name", "Cy"), ("count", "70")]);
    long.captions.add_title("Mayor");
    let reply = one_type(json!({
        "properties": [
            {"name": "ward", "type": "text", "columns": ["ward", "precinct"]},
            {"name": "candidate", "columns": ["name"]},
            {"name": "votes", "columns": ["count"]},
            {"name": "turnout", "columns": ["total"]},
        ],
        "spreads": [{"families": ["f1"], "columns": ["*", "page"], "label": "candidate", "amount": "votes"}],
        "sources": [
            {"families": [], "property": "office", "from": "caption"},
            {"families": ["f1"], "property": "office", "from": "constant", "value": "Clerk"},
            {"families": ["f2"], "property": "votes", "from": "fact", "value": "party"},
        ],
        "left_out": ["page"],
    }));
    let gated = first(&[&wide, &long], reply);
    assert_eq!(
        outline(&gated, &wide.id),
        "+candidate>candidate | +office>office | +votes>votes | total>turnout | ward>ward \
         | spreads ada, bo | takes office from “Clerk” in 1 document | leaves page raw"
    );
    assert_eq!(
        outline(&gated, &long.id),
        "+office>office | count>votes | name>candidate | precinct>ward | takes office from the caption"
    );
    assert_eq!(gated.ontology.object_types["Type0"].properties[0].value_type, ValueType::Text);
}

#[test]
fn the_percentages_beside_a_spread_stay_raw() {
    let mut wide = family(&[("ward", "A"), ("ada", "60"), ("ada_pct", "75"), ("bo", "20")]);
    wide.columns[2].header = "ada".to_owned();
    let reply =
        one_type(json!({"spreads": [{"columns": ["*"], "label": "name", "amount": "votes"}]}));
    assert!(
        outline(&first(&[&wide], reply), &wide.id)
            .ends_with("spreads ada, bo | leaves ada_pct raw")
    );
}

#[test]
fn a_constant_holds_for_later_documents_only_if_a_header_says_it() {
    let north = family(&[("day", "Monday"), ("north_sales", "9")]);
    let constant =
        |property, value| json!({"property": property, "from": "constant", "value": value});
    let reply = one_type(json!({"sources": [constant("area", "North"), constant("shop", "Acme")]}));
    assert!(
        outline(&first(&[&north], reply), &north.id)
            .ends_with("takes area from “North” | takes shop from “Acme” in 1 document")
    );
}

#[test]
fn a_reply_cannot_leave_out_everything_or_lose_a_number_to_its_type() {
    let mut pay = family(&[("rate", "1.125")]);
    ["tbd", "ask", "varies"].iter().for_each(|word| pay.columns[0].stats.add(word));
    assert_eq!(
        outline(&first(&[&pay], one_type(json!({"left_out": ["rate"]}))), &pay.id),
        "rate>rate"
    );
    let typed =
        one_type(json!({"properties": [{"name": "rate", "type": "decimal", "columns": ["rate"]}]}));
    let value_type = first(&[&pay], typed).ontology.object_types["Type0"].properties[0].value_type;
    assert!(matches!(value_type, ValueType::Decimal { scale: 3.., .. }), "{value_type:?}");
}

#[test]
fn a_family_that_a_steward_has_parted_gets_no_further_part() {
    let mut pay = family(&[("grade", "A"), ("rate", "9")]);
    pay.captions.add_title("Annual pay of nurses");
    let mut corpus = Corpus::with([pay.clone()]);
    let nurses = Selection::Titled("nurses".into());
    corpus
        .ontology
        .placements
        .insert(nurses.id_in(&pay.id), Placement::RawOnly(RawReason::Retired));
    corpus.ontology.selections.insert(nurses.id_in(&pay.id), nurses.clone());
    let part = json!({"id": "f1a", "family": "f1", "titled": "annual"});
    let reply =
        json!({"parts": [part], "object_types": [{"name": "Pay", "backing_families": ["f1a"]}]});
    assert_eq!(
        gated(&mut corpus, &[&pay], reply).ontology.selections.into_values().collect_vec(),
        [nurses]
    );
}

#[test]
fn a_namesake_that_the_reply_passes_over_does_not_follow() {
    let (pay, meals) =
        (family(&[("grade", "A"), ("rate", "9")]), family(&[("meal", "B"), ("rate", "7")]));
    let reply = one_type(json!({"properties": [{"name": "wage", "columns": ["f1.rate"]}]}));
    assert_eq!(outline(&first(&[&pay, &meals], reply), &meals.id), "meal>meal | rate>rate");
}

#[test]
fn a_part_is_placed_apart_only_if_a_title_shows_it() {
    let mut pay = family(&[("grade", "A"), ("rate", "9")]);
    ["Day rates", "Night rates"].iter().for_each(|title| pay.captions.add_title(title));
    let reply = json!({
        "parts": [{"id": "f1a", "family": "f1", "titled": "night"}, {"id": "f1b", "family": "f1", "titled": "dusk"}],
        "object_types": [{"name": "Day", "backing_families": ["f1"]}, {"name": "Night", "backing_families": ["f1a", "f1b"]}],
    });
    let ontology = first(&[&pay], reply).ontology;
    let night = Selection::Titled("night".into());
    assert_eq!(
        ontology.backing("Night").map(|(id, _)| id.clone()).collect_vec(),
        [night.id_in(&pay.id)]
    );
    assert_eq!(ontology.selections.into_values().collect_vec(), [night]);
}

#[test]
fn a_family_in_a_view_changes_only_through_the_gate() {
    let mut pay = family(&[("grade", "A"), ("north", "9"), ("south", "8")]);
    pay.captions.add_title("Night rates");
    let mut corpus = Corpus::with([pay.clone()]);
    corpus.place(1);
    let mut parked = |reply| {
        let gated = gated(&mut corpus, &[&pay], reply);
        assert_eq!(gated.ontology.object_types.keys().collect_vec(), ["Type0"]);
        assert!(gated.ontology.placements.values().all(|placement| placement.backing().is_some()));
        gated.parked.into_iter().map(|drift| drift.reason).collect_vec()
    };
    assert!(parked(one_type(json!({}))).is_empty());
    assert!(parked(json!({"object_types": []})).is_empty());
    assert_eq!(
        parked(one_type(json!({"left_out": ["south"]}))),
        ["would change in Type0: leaves south raw"]
    );
    let part = json!({"id": "f1a", "family": "f1", "titled": "night"});
    assert_eq!(
        parked(
            json!({"parts": [part], "object_types": [{"name": "Night", "backing_families": ["f1a"]}]})
        ),
        ["would move from Type0 to Night"]
    );
}
