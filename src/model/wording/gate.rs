//! Checks what an advisor says of wordings. What is sound goes into the model if only new rows have
//! the wording, and to a steward if the view has served it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;

use super::{PeriodField, Rewording, Suggestion, Wording, Wordings};
use crate::model::drift::{Drift, DriftKind};
use crate::model::family::Families;
use crate::model::ids::FamilyId;
use crate::model::ontology::{Ontology, Placement, feeds};
use crate::model::value::parse_date;

const FOUR_DIGITS: std::ops::RangeInclusive<i32> = 1000..=9999;

/// The ObjectType, property and wording of each thing that a steward has settled, or has been asked to.
pub type Spoken = HashSet<[String; 3]>;

/// Returns the rewordings that are parked, each with its reason.
pub fn apply(
    ontology: &mut Ontology,
    families: &Families,
    (lists, suggestions): (&[Wordings], &[Suggestion]),
    spoken: &Spoken,
) -> Vec<(Drift, Rewording)> {
    let mut parked = Vec::new();
    for list in lists {
        let is_of_list = |of: &&Suggestion| {
            (&of.object_type, &of.property) == (&list.object_type, &list.property)
        };
        let suggestions =
            suggestions.iter().filter(is_of_list).unique_by(|of| (&of.wording, of.field));
        let found = |of| Some((list.new.iter().find(|new| is_about(of, new))?, of));
        let suggestions = suggestions.filter_map(found).collect_vec();
        let sound = match list.are_periods() {
            true => periods(ontology, list, &suggestions),
            false => aliases(ontology, families, list, &suggestions),
        };
        let mut alike = BTreeMap::<_, (Option<&FamilyId>, Vec<String>)>::new();
        for Sound { wording: Wording { text, served_by, .. }, property, value } in sound {
            if !spoken.contains(&[&*list.object_type, property, text].map(str::to_owned)) {
                let key = (property, value, served_by.is_some());
                alike.entry(key).or_insert((served_by.as_ref(), Vec::new())).1.push(text.clone());
            }
        }
        for ((property, value, _), (served_by, wordings)) in alike {
            let (object_type, by) =
                (list.object_type.clone(), list.are_periods().then(|| list.property.clone()));
            let rewording =
                Rewording { object_type, property: property.to_owned(), by, wordings, value };
            match served_by.cloned() {
                Some(family) => {
                    let reason = rewording.reason();
                    let drift = Drift {
                        family,
                        kind: DriftKind::Reworded,
                        reason,
                        proposed: Placement::Parked,
                    };
                    parked.push((drift, rewording));
                }
                // It fails only where a steward has given the property another type.
                None => _ = ontology.reword(&rewording),
            }
        }
    }
    parked
}

fn is_about(suggestion: &Suggestion, wording: &Wording) -> bool {
    suggestion.wording == wording.text
}

/// A value that a property may take for a wording.
struct Sound<'a> {
    wording: &'a Wording,
    property: &'a str,
    value: String,
}

/// An alias states no other number than its wording, and never makes one of two labels of a table.
fn aliases<'a>(
    ontology: &Ontology,
    families: &Families,
    list: &'a Wordings,
    suggestions: &[(&'a Wording, &Suggestion)],
) -> Vec<Sound<'a>> {
    let suppliers = ontology.suppliers(&list.object_type, families);
    let tables = feeds(&suppliers, &list.property).filter(|(family, _)| family.tables == 1);
    let tables = tables.map(|(_, column)| column.stats.sample.values().collect_vec()).collect_vec();
    let property =
        ontology.object_types.get(&list.object_type).and_then(|of| of.property(&list.property));
    let before = property.map(|property| property.aliases.clone()).unwrap_or_default();

    let said = suggestions.iter().filter(|(_, of)| of.field.is_none() && !of.value.is_empty());
    let said = said.map(|(wording, of)| (*wording, before.get(&of.value).unwrap_or(&of.value)));
    let said = said.filter(|(wording, to)| wording.text != **to).collect_vec();
    let mut all: BTreeMap<&str, &str> = before.iter().map(|(from, to)| (&**from, &**to)).collect();
    all.extend(said.iter().map(|(wording, to)| (&*wording.text, to.as_str())));
    let is_sound = |(Wording { text, .. }, to): &&(&Wording, &String)| {
        let is_rival = |other: &&str| other != text && all.get(other).unwrap_or(other) == to;
        let shares_a_table =
            |labels: &Vec<&str>| labels.contains(&&**text) && labels.iter().any(is_rival);
        !all.values().contains(&&**text)
            && (numbers(text).is_empty() || numbers(to).is_subset(&numbers(text)))
            && !tables.iter().any(shares_a_table)
    };
    let sound = said.iter().filter(is_sound);
    sound
        .map(|&(wording, to)| Sound { wording, property: &list.property, value: to.clone() })
        .collect()
}

fn numbers(text: &str) -> BTreeSet<&str> {
    let runs = text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    runs.map(|run| run.trim_start_matches('0')).collect()
}

/// A wording that documents use for different times, such as "Year 2", settles nothing.
fn periods<'a>(
    ontology: &Ontology,
    list: &Wordings,
    suggestions: &[(&'a Wording, &Suggestion)],
) -> Vec<Sound<'a>> {
    let existing = |field: PeriodField| {
        ontology.object_types.get(&list.object_type)?.property(field.property())
    };
    let said = suggestions
        .iter()
        .filter_map(|(wording, of)| Some((*wording, of.field?, of.value.as_str())));
    let is_open = |(wording, field, value): &(&Wording, PeriodField, &str)| {
        let read = wording.readings.get(field).into_iter().flatten().collect_vec();
        let is_implied = |field| existing(field)?.implied.as_ref()?.values.get(&wording.text);
        is_canonical(*field, value)
            && read.iter().copied().flatten().count() < 2
            && read != [&Some((*value).to_owned())]
            && is_implied(*field).is_none()
    };
    let open = said.filter(is_open).collect_vec();
    // A year that was worked out from the date must not stay behind when that changes.
    let dated = open.iter().filter(|(_, field, _)| *field == PeriodField::Date);
    let years = dated.map(|&(wording, _, date)| (wording, PeriodField::Year, &date[..4]));
    let years = years.filter(|year| existing(PeriodField::Year).is_some() && is_open(year));
    let all =
        open.iter().copied().chain(years).unique_by(|(wording, field, _)| (&wording.text, *field));
    all.map(|(wording, field, value)| Sound {
        wording,
        property: field.property(),
        value: value.to_owned(),
    })
    .collect()
}

fn is_canonical(field: PeriodField, value: &str) -> bool {
    let number = value.parse::<i32>().ok().filter(|number| number.to_string() == value);
    match field {
        PeriodField::Date => parse_date(value).is_some_and(|date| date.to_string() == value),
        PeriodField::Year => number.is_some_and(|year| FOUR_DIGITS.contains(&year)),
        PeriodField::Months => number.is_some(),
    }
}
