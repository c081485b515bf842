use super::*;
use crate::model::family::ColumnRef;
use crate::model::fixtures::{families, family, modelled};
use crate::model::proposal::{ProposedProperty, ProposedType};

fn pay() -> Family {
    family(&[("grade", "A B"), ("rate", "10 20"), ("note", "")])
}

fn column(family: &Family, name: &str) -> ColumnRef {
    ColumnRef { family: family.id.clone(), column: name.to_owned() }
}

fn matched(members: &[ColumnRef]) -> Match {
    Match { members: members.iter().cloned().collect(), name: "whatever".into(), score: 1.0 }
}

/// Proposes that `family` backs `name`, with the given (column, property) pairs spelled out.
fn backing(name: &str, family: &Family, pairs: &[(&str, &str)]) -> ProposedType {
    let property = |(from, to): &(&str, &str)| ProposedProperty {
        name: (*to).to_owned(),
        columns: vec![column(family, from)],
        ..Default::default()
    };
    ProposedType {
        name: name.to_owned(),
        backing_families: vec![family.id.clone()],
        properties: pairs.iter().map(property).collect(),
        ..Default::default()
    }
}

struct Case {
    active: Ontology,
    novel: Vec<Family>,
    known: Vec<Family>,
    matches: Vec<Match>,
    earlier: Vec<Match>,
    draft: bool,
}

impl Case {
    fn new(novel: &[&Family]) -> Self {
        let novel = novel.iter().copied().cloned().collect();
        Self {
            active: modelled(&[("Pay", &pay())]),
            novel,
            known: vec![pay()],
            matches: vec![],
            earlier: vec![],
            draft: false,
        }
    }

    fn propose(&self, object_types: Vec<ProposedType>) -> Gated {
        self.run(&Proposal { object_types, ..Default::default() })
    }

    fn run(&self, proposal: &Proposal) -> Gated {
        let all = families(self.known.iter().chain(&self.novel).cloned());
        let novel: Vec<&Family> = self.novel.iter().collect();
        let brief = Brief {
            novel: &novel,
            families: &all,
            matches: &self.matches,
            ontology: &self.active,
            specimens: &Default::default(),
        };
        apply(brief, proposal, &self.earlier, |_| self.draft)
    }

    /// The one parked change's kind, having checked that the views are as they were.
    fn parked(&self, gated: &Gated) -> DriftKind {
        assert_eq!(gated.ontology.object_types, self.active.object_types);
        assert_eq!(gated.ontology.placements[&pay().id], self.active.placements[&pay().id]);
        gated.parked.iter().exactly_one().unwrap().kind
    }
}

fn properties(gated: &Gated, name: &str) -> String {
    gated.ontology.object_types[name].properties.iter().map(|property| &property.name).join(" ")
}

#[test]
fn a_family_stays_where_it_is_when_the_proposal_is_silent() {
    let case = Case::new(&[]);
    assert_eq!(case.propose(vec![]), Gated { ontology: case.active.clone(), parked: vec![] });
}

#[test]
fn a_new_family_becomes_a_new_object_type_with_all_its_columns() {
    let leave = family(&[("kind", "sick"), ("days", "3")]);
    let gated = Case::new(&[&leave]).propose(vec![backing(
        "leave rule",
        &leave,
        &[("days", "Days a year")],
    )]);
    assert_eq!(
        (properties(&gated, "LeaveRule").as_str(), gated.parked.len()),
        ("days_a_year kind", 0)
    );
}

#[test]
fn added_columns_widened_types_and_filled_columns_are_minted() {
    let wider =
        family(&[("grade", "C"), ("rate", "10.5"), ("note", "2020-01-01"), ("region", "North")]);
    let gated = Case::new(&[&wider]).propose(vec![backing("Pay", &wider, &[])]);
    assert_eq!(
        (properties(&gated, "Pay").as_str(), gated.parked.len()),
        ("grade rate note region", 0)
    );
}

#[test]
fn a_renamed_column_parks_whether_the_advisor_or_a_match_maps_it() {
    let renamed = family(&[("grade", "C"), ("wage", "30"), ("note", "")]);
    let mut case = Case::new(&[&renamed]);
    let gated = case.propose(vec![backing("Pay", &renamed, &[("wage", "rate")])]);
    assert_eq!(case.parked(&gated), DriftKind::Renamed);
    assert_eq!(gated.parked[0].reason, "joins Pay but maps wage → rate");
    assert_eq!(gated.ontology.placements[&renamed.id], Placement::Parked);

    case.matches = vec![matched(&[column(&pay(), "rate"), column(&renamed, "wage")])];
    assert_eq!(case.propose(vec![backing("Pay", &renamed, &[])]), gated);
}

#[test]
fn a_missing_or_retyped_column_parks() {
    let missing = family(&[("grade", "C"), ("note", "")]);
    let retyped =
        family(&[("grade", "C"), ("rate", "high low"), ("note", ""), ("region", "North")]);
    for (family, kind) in [(missing, DriftKind::Missing), (retyped, DriftKind::Retyped)] {
        let case = Case::new(&[&family]);
        assert_eq!(case.parked(&case.propose(vec![backing("Pay", &family, &[])])), kind);
    }
}

#[test]
fn moving_retiring_and_renaming_what_exists_all_park() {
    let case = Case::new(&[]);
    assert_eq!(case.parked(&case.propose(vec![backing("Wage", &pay(), &[])])), DriftKind::Moved);
    assert_eq!(
        case.parked(&case.propose(vec![backing("Pay", &pay(), &[("rate", "wage")])])),
        DriftKind::Remapped
    );
    let retire = Proposal {
        raw_only: vec![(pay().id, RawReason::Advised("noise".into()))],
        ..Default::default()
    };
    assert_eq!(case.parked(&case.run(&retire)), DriftKind::Retired);
}

#[test]
fn safe_changes_are_minted_beside_parked_ones() {
    let (missing, leave) = (family(&[("grade", "C")]), family(&[("days", "3")]));
    let gated = Case::new(&[&missing, &leave])
        .propose(vec![backing("Pay", &missing, &[]), backing("Leave", &leave, &[])]);
    assert_eq!((properties(&gated, "Leave").as_str(), gated.parked.len()), ("days", 1));
}

#[test]
fn a_draft_parks_nothing() {
    let missing = family(&[("grade", "C")]);
    let gated =
        Case { draft: true, ..Case::new(&[&missing]) }.propose(vec![backing("Pay", &missing, &[])]);
    assert_eq!((gated.ontology.backing("Pay").count(), gated.parked.len()), (2, 0));
}

#[test]
fn a_steward_outranks_the_advisor() {
    let mut case = Case::new(&[]);
    case.active.pinned.insert(pay().id);
    assert_eq!(
        case.propose(vec![backing("Wage", &pay(), &[])]),
        Gated { ontology: case.active.clone(), parked: vec![] }
    );
}

#[test]
fn invented_families_are_ignored_and_omitted_ones_are_visibly_raw() {
    let (omitted, invented) = (family(&[("days", "3")]), family(&[("ghost", "1")]));
    let gated = Case::new(&[&omitted]).propose(vec![backing("Ghost", &invented, &[])]);
    assert_eq!(gated.ontology.placements[&omitted.id], Placement::RawOnly(RawReason::Omitted));
    assert_eq!(gated.ontology.object_types.keys().collect_vec(), ["Pay"]);
}

#[test]
fn eighteen_new_matches_that_change_mappings_are_not_a_no_op() {
    let names = (0..18).map(|n| (format!("old_{n}"), format!("new_{n}"))).collect_vec();
    let mut first = family(&names.iter().map(|(old, _)| (old.as_str(), "1")).collect_vec());
    first.rows = 100;
    let others = names.iter().map(|(_, new)| family(&[(new, "1")])).collect_vec();
    let mut case = Case::new(&[]);
    case.known = others.iter().chain([&first]).cloned().collect();
    case.active = modelled(&case.known.iter().map(|family| ("Pay", family)).collect_vec());
    let pairs = names.iter().zip(&others);
    case.matches = pairs
        .map(|((old, new), other)| matched(&[column(&first, old), column(other, new)]))
        .collect();

    let parked = case.propose(vec![]).parked;
    assert_eq!(parked.iter().filter(|drift| drift.kind == DriftKind::Remapped).count(), 18);
    case.earlier = case.matches.clone();
    assert_eq!(case.propose(vec![]).parked, []);
}

#[test]
fn a_match_does_not_merge_two_properties_that_one_family_has_both_of() {
    let mut large = pay();
    large.rows = 100;
    let small = family(&[("note", "C")]);
    let mut case = Case::new(&[]);
    case.active = modelled(&[("Pay", &large), ("Pay", &small)]);
    case.matches = vec![matched(&[column(&large, "grade"), column(&small, "note")])];
    case.known = vec![large, small];
    assert_eq!(case.propose(vec![]).parked, []);
}

#[test]
fn a_reason_names_a_renamed_label_once() {
    let keyed = family(&[("grade", "C"), ("grade_key", "C")]);
    let renamed = family(&[("rank", "C"), ("rank_key", "C")]);
    let case =
        Case { active: modelled(&[("Pay", &keyed)]), known: vec![keyed], ..Case::new(&[&renamed]) };
    let pairs = [("rank", "grade"), ("rank_key", "grade_key")];
    let gated = case.propose(vec![backing("Pay", &renamed, &pairs)]);
    assert_eq!(gated.parked[0].reason, "joins Pay but maps rank → grade");
}
