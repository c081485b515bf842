use super::*;
use crate::matching::testing::{by_id, column_of, family};
use crate::model::matches::Match;
use crate::model::ontology::{Link, Mapping, ObjectType, Ontology, Placement, Property};

const RANKS: &str = "Deck Officer 1|Deck Officer 2|Engineer 1|Engineer 2";
const WAGES: &str = "51000|58000|64000|72000";

/// A long-form table of one measure by one keyed label.
fn long_form(label: (&str, &str), measure: (&str, &str)) -> Family {
    let key = format!("{}_key", label.0);
    let period = [("period", "Now"), ("period_date", ""), ("period_months", "0")];
    let mut family = family(&[&[label, (&key, label.1)], &period[..], &[measure]].concat());
    family.columns[1].header = family.columns[0].header.clone();
    family
}

fn sightings(names: [&str; 5], extra: &[(&str, &str)]) -> Family {
    let values = ["Tern|Skua|Auk", "2024-05-01", "54.1|55.3", "-3.2|-4.7", "12|340|7"];
    family(&names.into_iter().zip(values).chain(extra.iter().copied()).collect_vec())
}

fn propose_for(novel: &[&Family], placed: &[&Family], ontology: &Ontology) -> Proposal {
    let families = by_id(novel.iter().chain(placed).map(|&family| family.clone()));
    propose(Brief {
        novel,
        families: &families,
        matches: &[],
        ontology,
        specimens: &Default::default(),
    })
}

fn first_ingest(families: &[Family]) -> Proposal {
    propose_for(
        &families.iter().sorted_by_key(|of| &of.id).collect_vec(),
        &[],
        &Ontology::default(),
    )
}

/// Each property as `name: its columns' names`.
fn properties(proposed: &ProposedType) -> Vec<String> {
    let columns =
        |of: &ProposedProperty| of.columns.iter().map(|of| &of.column).unique().sorted().join(" ");
    proposed.properties.iter().map(|of| format!("{}: {}", of.name, columns(of))).collect()
}

#[test]
fn tables_that_share_no_name_are_one_type_by_role() {
    let common = Family { documents: 3, ..long_form(("rank", RANKS), ("amount", WAGES)) };
    let other = long_form(("post", "Engineer 3|Deck Officer 4"), ("wage", "55000|69000"));
    let proposal = first_ingest(&[common, other]);
    let [wage] = &proposal.object_types[..] else { panic!("{proposal:?}") };
    assert_eq!(wage.name, "Wage");
    let expected = [
        "rank: post rank",
        "rank_key: post_key rank_key",
        "period: period",
        "period_date: period_date",
        "period_months: period_months",
        "wage: amount wage",
    ];
    assert_eq!(properties(wage), expected);
}

#[test]
fn another_size_vocabulary_or_subject_keeps_tables_apart() {
    let wages = long_form(("rank", RANKS), ("wage", WAGES));
    for other in [
        long_form(("rank", RANKS), ("amount", "12.5|14|19.25|22")),
        long_form(("port", "Oslo|Cork|Riga|Bari"), ("amount", WAGES)),
        long_form(("rank", RANKS), ("insurance", "50500|57500|65000|73500")),
    ] {
        let proposal = first_ingest(&[wages.clone(), other]);
        assert_eq!(proposal.object_types.len(), 2, "{proposal:?}");
        assert!(proposal.object_types.iter().map(|proposed| &proposed.name).all_unique());
    }
}

#[test]
fn a_later_family_takes_the_names_of_the_active_ontology() {
    let names = ["species", "seen", "latitude", "longitude", "birds"];
    let old = sightings(names, &[]);
    let new = sightings(["species", "seen", "lat", "lng", "birds"], &[("observer", "Ann")]);
    let mapping: Mapping = names.map(|name| (name.to_owned(), format!("our_{name}"))).into();
    let property = |name: &String| Property { name: name.clone(), ..Property::default() };
    let object_type = ObjectType {
        properties: mapping.values().map(property).collect(),
        ..ObjectType::default()
    };
    let ontology = Ontology {
        object_types: [("Survey".to_owned(), object_type)].into(),
        placements: [(old.id.clone(), Placement::unshaped("Survey", mapping))].into(),
        ..Ontology::default()
    };

    let proposal = propose_for(&[&new], &[&old], &ontology);
    let [survey] = &proposal.object_types[..] else { panic!("{proposal:?}") };
    assert_eq!((survey.name.as_str(), &survey.backing_families[..]), ("Survey", &[new.id][..]));
    let expected = [
        "our_birds: birds",
        "our_latitude: lat",
        "our_longitude: lng",
        "our_seen: seen",
        "our_species: species",
        "observer: observer",
    ];
    assert_eq!(properties(survey), expected);
}

#[test]
fn a_one_off_without_a_measure_waits_for_a_second_document() {
    let block = Family { from_data: false, ..family(&[("signed", "A. Reed"), ("role", "Master")]) };
    let once = first_ingest(std::slice::from_ref(&block));
    assert_eq!(
        (once.object_types, once.raw_only),
        (vec![], vec![(block.id.clone(), RawReason::OneOff)])
    );
    let twice = first_ingest(&[Family { documents: 2, ..block }]);
    assert_eq!((twice.object_types.len(), twice.raw_only), (1, vec![]));
}

#[test]
fn a_lookup_table_is_linked_to_its_facts_and_not_merged_with_them() {
    let ships = family(&[("ship_id", "S1|S2|S3|S4"), ("ship_name", "Tern|Skua|Auk|Gull")]);
    let voyages = family(&[
        ("voyage_id", "901|902|903|904|905|906"),
        ("ship_id", "S1|S2|S3|S4|S1|S2"),
        ("amount", "5|7|9|4|6|8"),
    ]);
    let link = Link {
        from_type: "Voyage".into(),
        from_property: "ship_id".into(),
        to_type: "Ship".into(),
        to_property: "ship_id".into(),
    };
    assert_eq!(first_ingest(&[ships, voyages]).links, [link]);
}

#[test]
fn the_rarest_side_labels_are_left_raw_and_share_no_property() {
    let sides =
        "berth cabin dock fleet guild hull jetty keel league mast oar pier quay rig sail tug";
    let with_side = |side: &str| {
        let mut wages = long_form(("rank", RANKS), ("wage", WAGES));
        wages.columns.extend(family(&[(side, side)]).columns);
        Family { id: FamilyId::of(wages.names()), ..wages }
    };
    let families = sides.split(' ').map(with_side).collect_vec();
    let proposal = first_ingest(&families);
    let [wage] = &proposal.object_types[..] else { panic!("{proposal:?}") };
    let left_out: usize = proposal.shapings.values().map(|shaping| shaping.left_out.len()).sum();
    assert_eq!((wage.properties.len(), left_out), (20, 2));
    assert!(wage.properties[6..].iter().all(|side| side.columns.len() == 1));
}

#[test]
fn schedules_of_one_named_amount_are_one_type_whatever_their_labels() {
    let ashore = long_form(("job", "Clerk|Rigger|Pilot|Cook"), ("wages", WAGES));
    let proposal = first_ingest(&[long_form(("rank", RANKS), ("wage", WAGES)), ashore]);
    assert_eq!(proposal.object_types.len(), 1);
}

#[test]
fn an_amount_under_an_unrelated_header_lands_in_the_same_property() {
    let ledger = |amount: (&str, &str)| {
        let who = [("supplier", "Acme|Brill"), ("expense_type", "Fuel|Rope"), ("entity", "Tern")];
        let what = [("paid", "2024-05-01"), ("invoice", "501|502"), ("area", "Deck"), amount];
        family(&[&who[..], &what].concat())
    };
    let usual = Family { documents: 2, ..ledger(("amount", "1250.5|870.25")) };
    let proposal = first_ingest(&[usual, ledger(("gbp", "990.75|1410.1"))]);
    assert!(properties(&proposal.object_types[0]).contains(&"amount: amount gbp".to_owned()));
}

#[test]
fn lists_with_the_same_fields_but_different_identifiers_stay_apart() {
    let list = |id: (&str, &str)| {
        family(&[id, ("name", "Ann|Raj"), ("city", "Oslo|Cork"), ("street", "Quay 1|Dock 2")])
    };
    let proposal =
        first_ingest(&[list(("pilot_id", "P-1|P-2")), list(("passenger_no", "7001|7002"))]);
    let names = proposal.object_types.iter().map(|of| of.name.as_str()).sorted().collect_vec();
    assert_eq!(names, ["Passenger", "Pilot"]);
}

#[test]
fn small_numbers_beside_the_amount_are_not_taken_for_it() {
    let mut stepped = long_form(("post", RANKS), ("amount", WAGES));
    stepped.columns.splice(..0, family(&[("column_2", "1|2|3|4"), ("rise", "2|2|3|3")]).columns);
    let proposal = first_ingest(&[long_form(("rank", RANKS), ("wage", WAGES)), stepped]);
    assert!(properties(&proposal.object_types[0]).contains(&"wage: amount wage".to_owned()));
}

#[test]
fn headers_are_spread_only_where_related_tables_each_have_their_own() {
    let wards = ("ward", "Quayside|Old Town|Mill Road|The Heights");
    let contest = |a, b| family(&[wards, (a, "120|340|95|410"), (b, "150|290|130|380")]);
    let contests = [contest("reed", "marsh"), contest("frost", "pike"), contest("wren", "stone")];
    let proposal = first_ingest(&contests);
    let [votes] = &proposal.object_types[..] else { panic!("{proposal:?}") };
    assert_eq!(properties(votes), ["ward: ward", "category: +category", "amount: +amount"]);

    let stable = contests.map(|family| Family { documents: 2, ..family });
    assert!(first_ingest(&stable).shapings.is_empty());
}

#[test]
fn an_amount_s_name_is_true_of_every_column_that_feeds_it() {
    let notices = |count| {
        let who = [("firm", "Acme|Brill"), ("town", "Oslo|Cork"), ("sent", "2024-05-01")];
        family(&[&who[..], &[(count, "120|45")]].concat())
    };
    let fuller = Family { documents: 5, ..notices("crew_affected") };
    let proposal = first_ingest(&[fuller, notices("crew")]);
    assert!(properties(&proposal.object_types[0]).contains(&"crew: crew crew_affected".to_owned()));
}

#[test]
fn labels_that_were_confirmed_to_match_share_a_property() {
    let log = |label, values| {
        let rest = [
            ("seen", "2024-05-01"),
            ("site", "Quay|Dock"),
            ("depth", "4.5|6.5"),
            ("birds", "12|340"),
        ];
        family(&[&rest[..], &[(label, values)]].concat())
    };
    let (old, new) = (log("observer", "Ann Reed|Raj Pike"), log("recorded_by", "JW|KL"));
    let members = [column_of(&old, "observer"), column_of(&new, "recorded_by")].into();
    let matches = [Match { members, name: "observer".into(), score: 0.9 }];
    let families = by_id([old, new]);
    let (novel, ontology) = (families.values().collect_vec(), Ontology::default());
    let count = |matches| {
        let brief = Brief {
            novel: &novel,
            families: &families,
            matches,
            ontology: &ontology,
            specimens: &Default::default(),
        };
        propose(brief).object_types[0].properties.len()
    };
    assert_eq!((count(&[]), count(&matches)), (6, 5));
}

#[test]
fn a_label_goes_to_the_property_that_mostly_has_its_header() {
    let graded = |documents, label, side: &[(&str, &str)]| {
        let mut family = long_form((label, RANKS), ("wage", WAGES));
        family.columns.splice(..0, self::family(&[&[("ship", "Tern")], side].concat()).columns);
        Family { documents, id: FamilyId::of(family.names().collect_vec()), ..family }
    };
    let points = [("point", "Entry|Middle|Top|Merit")];
    let families = [graded(4, "rank", &[]), graded(3, "point", &[]), graded(2, "post", &points)];
    let last = graded(1, "rank", &points);
    let proposal = first_ingest(&[&families[..], &[last]].concat());
    let found = properties(&proposal.object_types[0]);
    assert!(found.contains(&"rank: point post rank".to_owned()), "{found:?}");
    assert!(found.contains(&"point: point".to_owned()), "{found:?}");
}

#[test]
fn a_report_that_words_two_tables_differently_throughout_means_two_things() {
    let table = |title: &str, label, amount| {
        let places = (label, "Port Tern|Port Skua|Auk Bay|Gull Bay");
        let period = [("period", "Now"), ("period_date", ""), ("period_months", "0")];
        let mut table = family(&[&[places], &period[..], &[(amount, "120|340|95|410")]].concat());
        table.captions.add(title);
        table.brought_by.add("one report");
        table
    };
    let towns = table("Busiest towns", "town", "wrecks_reported");
    let types = |other| first_ingest(&[towns.clone(), other]).object_types.len();
    assert_eq!(types(table("Coastal districts", "district", "wrecks")), 2);
    assert_eq!(types(table("Quietest towns", "town", "wrecks")), 1);
}
