use std::collections::HashSet;

use itertools::Itertools;

use super::*;
use crate::model::family::Families;
use crate::model::fixtures::{families, family, modelled};
use crate::model::ontology::{Implied, Ontology, Property};
use crate::model::shaping::ValueSource;

struct World {
    families: Families,
    next: Ontology,
    served: Ontology,
    periods: PeriodReadings,
    spoken: Spoken,
}

impl World {
    /// Two families of one ObjectType, of which the view has served the first.
    fn new(column: &str, old: &str, new: &str) -> Self {
        let [old, new] = [("old", old), ("new", new)].map(|(document, values)| {
            let mut family = family(&[(column, values), (document, "1")]);
            family.brought_by.add(document);
            family
        });
        Self {
            next: modelled(&[("Pay", &old), ("Pay", &new)]),
            served: modelled(&[("Pay", &old)]),
            families: families([old, new]),
            periods: PeriodReadings::new(),
            spoken: Spoken::new(),
        }
    }

    fn unseen(&self, seen: &HashSet<String>) -> Vec<Wordings> {
        let Self { next, served, families, periods, .. } = self;
        WordingSurvey { next, served, families, periods }.unseen(seen)
    }

    /// Returns the reasons of what is parked.
    fn suggest(&mut self, said: &[(&str, Option<PeriodField>, &str)]) -> Vec<String> {
        let lists = self.unseen(&HashSet::new());
        let suggestions = said.iter().map(|&(wording, field, value)| Suggestion {
            object_type: "Pay".into(),
            property: lists[0].property.clone(),
            wording: wording.into(),
            field,
            value: value.into(),
        });
        let suggestions = suggestions.collect_vec();
        let parked = apply(&mut self.next, &self.families, (&lists, &suggestions), &self.spoken);
        parked.into_iter().map(|(drift, _)| drift.reason).collect()
    }

    fn property(&self, name: &str) -> &Property {
        self.next.object_types["Pay"].property(name).unwrap()
    }
}

#[test]
fn a_wording_is_new_once() {
    let world = World::new("grade", "G1 G2", "G2 Grade-3");
    let first = world.unseen(&HashSet::new());
    assert_eq!(first[0].new.iter().map(|of| &of.text).collect_vec(), ["G1", "G2", "Grade-3"]);
    let later = world.unseen(&first[0].marks().take(2).collect());
    assert_eq!((later[0].known.join(" "), later[0].new.len()), ("G1 G2".to_owned(), 1));
    assert!(world.unseen(&first[0].marks().collect()).is_empty());
}

#[test]
fn a_property_of_very_many_wordings_is_not_offered() {
    let people = (0..2_000).map(|n| format!("Person-{n}")).join(" ");
    assert!(World::new("payee", &people, "Ada").unseen(&HashSet::new()).is_empty());
}

#[test]
fn an_alias_of_new_rows_passes_and_one_of_served_rows_is_parked() {
    let mut world = World::new("grade", "G1 Grade-2 Grade-3", "Grade-1 G2 G3");
    world.spoken.insert(["Pay", "grade", "Grade-3"].map(String::from));
    let parked =
        world.suggest(&[("Grade-1", None, "G1"), ("Grade-2", None, "G2"), ("Grade-3", None, "G3")]);
    assert_eq!(parked, ["would show “Grade-2” as “G2” in Pay.grade"]);
    assert_eq!(world.property("grade").aliases, [("Grade-1".into(), "G1".into())].into());
}

#[test]
fn an_alias_is_parked_where_a_steward_fills_the_property() {
    let mut world = World::new("region", "South", "N.East");
    world.next.fill("Pay", "region", Some(ValueSource::Constant("N.East".into()))).unwrap();
    assert_eq!(world.suggest(&[("N.East", None, "North East")]).len(), 1);
}

#[test]
fn an_alias_changes_no_number_and_joins_no_two_rows_of_a_table() {
    let mut world = World::new("grade", "G1 G2", "Grade-5 G2 G2-legal Min Minimum");
    world.suggest(&[
        ("Grade-5", None, "G1"),
        ("G2-legal", None, "G2"),
        ("Min", None, "Low"),
        ("Minimum", None, "Low"),
    ]);
    assert_eq!(world.property("grade").aliases, BTreeMap::new());
}

#[test]
fn a_period_is_set_only_where_its_wording_alone_can_settle_it() {
    let mut world = World::new("period", "Start Year-2 Later", "Outset Soon");
    let old = world.served.placements.keys().next().unwrap().clone();
    let read = [("Start", "0"), ("Year-2", "12"), ("Year-2", "24"), ("Later", "1")];
    world.periods.insert(
        old,
        read.map(|(text, months)| (text.into(), [None, None, Some(months.into())])).into(),
    );
    let said =
        [("Start", "0"), ("Year-2", "12"), ("Later", "12"), ("Outset", "0"), ("Soon", "a few")];
    let parked =
        world.suggest(&said.map(|(text, months)| (text, Some(PeriodField::Months), months)));
    assert_eq!(parked, ["would show 12 in Pay.period_months where period is “Later”"]);

    world.next.rename_property("Pay", "period", "stage").unwrap();
    world.next.settle(&world.families);
    let implied = Implied { by: "stage".into(), values: [("Outset".into(), "0".into())].into() };
    assert_eq!(world.property("period_months").implied, Some(implied));
}

#[test]
fn taking_a_rewording_back_leaves_the_model_as_it_was() {
    let World { mut next, families, .. } = World::new("period", "Start", "Outset");
    let before = next.clone();
    for (property, by, value) in
        [("period", None, "Start"), ("period_date", Some("period".into()), "2031-07-01")]
    {
        let (object_type, wordings) = ("Pay".into(), vec!["Outset".into()]);
        let rewording =
            Rewording { object_type, property: property.into(), by, wordings, value: value.into() };
        next.reword(&rewording).unwrap();
        assert_ne!(next, before);
        next.unword(&rewording, &before);
        next.settle(&families);
        assert_eq!(next, before);
    }
}
