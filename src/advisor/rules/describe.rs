//! Plain descriptions of families, ObjectTypes and their columns.

use std::collections::HashMap;

use itertools::Itertools;

use super::concept::Concept;
use super::roles::role;
use super::slot::Slot;
use super::subject::{Commonness, ConceptWords};
use crate::model::description::{ColumnNote, ColumnRole, Description};
use crate::model::family::Family;
use crate::model::headers::is_placeholder;
use crate::model::long_form::{PERIOD, PERIOD_DATE, PERIOD_GROUP, PERIOD_MONTHS};
use crate::model::stats::Unit;

/// The most columns that a sentence lists.
const MOST_LISTED: usize = 3;

pub fn describe(family: &Family) -> Description {
    let concept = Concept::of_family(family);
    let notes = concept.slots.iter().flat_map(|slot| {
        let companions =
            slot.companions.iter().map(|(ending, of)| (&of.columns, about_companion(ending)));
        let all = [(&slot.columns, about_slot(slot))].into_iter().chain(companions);
        all.filter_map(|(columns, meaning)| {
            let (_, column) = columns.first()?;
            Some((column.name.clone(), ColumnNote { role: role(column, family), meaning }))
        })
    });
    let subject = ConceptWords::new(&concept).subjects(&Commonness::default()).swap_remove(0);
    let label = concept.main_label().map(|at| &concept.slots[at]);
    let label = match label.filter(|slot| !is_placeholder(&slot.name())).map(spoken) {
        _ if family.headerless => format!("{} unnamed columns", family.columns.len()),
        Some(label) if concept.main_measure().is_some() && !subject.contains(&label) => {
            format!("{subject} by {label}")
        }
        _ => subject.clone(),
    };
    Description {
        label: capitalised(&with_initials(&label, &concept)),
        meaning: about_concept(&concept),
        tags: tags(&concept, subject),
        columns: notes.collect(),
    }
}

/// One sentence, such as "Salary by grade and region, over time."
pub fn about_concept(concept: &Concept) -> String {
    let list = |roles: &[ColumnRole]| {
        let slots = concept.printed().filter(|(_, slot)| roles.contains(&slot.role));
        listed(slots.map(|(_, slot)| spoken(slot)).collect())
    };
    let (measures, labels) = (list(&[ColumnRole::Measure]), list(&[ColumnRole::Label]));
    let what =
        match (measures, labels.or_else(|| list(&[ColumnRole::Identifier, ColumnRole::Note]))) {
            (Some(measures), Some(labels)) => format!("{measures} by {labels}"),
            (Some(measures), None) => measures,
            (None, Some(labels)) => format!("a list of {labels}"),
            (None, None) => "a list of dates".to_owned(),
        };
    let when = if is_series(concept) { ", over time" } else { "" };
    capitalised(&format!("{}{when}.", with_initials(&what, concept)))
}

/// One sentence on what a column holds. It quotes no value, so it stays true as rows come and go.
pub fn about_slot(slot: &Slot) -> String {
    let name = capitalised(&spoken(slot));
    let period = slot.columns.first().filter(|_| slot.is_period).map(|(_, of)| of.name.as_str());
    let what = match (period, slot.role, slot.stats.unit) {
        (Some(PERIOD), ..) => return "When the amount applies, as printed.".into(),
        (Some(PERIOD_GROUP), ..) => return "What is printed over the period.".into(),
        (Some(PERIOD_DATE), ..) => return "The date that the period states.".into(),
        (Some(PERIOD_MONTHS), ..) => return "Months from commencement, negative before it.".into(),
        _ if slot.keys().is_some() => "the row's label, as printed",
        (_, ColumnRole::Measure, Some(Unit::Money)) => "an amount of money",
        (_, ColumnRole::Measure, Some(Unit::Percent)) => "a percentage",
        (_, ColumnRole::Measure, None) => "a quantity",
        (_, ColumnRole::Identifier, _) => "an identifier",
        (_, ColumnRole::Label, _) => "a label to group or filter by",
        (_, ColumnRole::Temporal, _) => "a date or period",
        (_, ColumnRole::Note, _) => "free text",
    };
    format!("{name}: {what}.")
}

/// One sentence on a column that was derived from another, by its ending.
pub fn about_companion(ending: &str) -> String {
    let said = match ending {
        "_key" => "The label in a standard spelling, for filters and joins.",
        "_step" => "The step within the label.",
        "_per" => "What the amount is paid for.",
        "_currency" => "The amount's currency.",
        "_pct" => "The percentage that is printed with the amount.",
        _ => "The high end of the amount's range.",
    };
    said.to_owned()
}

fn tags(concept: &Concept, subject: String) -> Vec<String> {
    let has_money = concept.slots.iter().any(|slot| slot.stats.unit == Some(Unit::Money));
    let traits = [
        (has_money, "money"),
        (is_series(concept), "time series"),
        (concept.main_measure().is_none(), "reference"),
    ];
    let traits = traits.into_iter().filter(|(has, _)| *has).map(|(_, tag)| tag.to_owned());
    std::iter::once(subject).chain(traits).unique().collect()
}

fn is_series(concept: &Concept) -> bool {
    concept.main_measure().is_some()
        && concept.slots.iter().any(|slot| slot.role == ColumnRole::Temporal)
}

fn spoken(slot: &Slot) -> String {
    slot.name().replace('_', " ")
}

/// Puts back the capitals of words that a header has in capitals among ordinary words, as in `EU region`.
fn with_initials(text: &str, concept: &Concept) -> String {
    let headers = concept.families.iter().flat_map(|family| &family.columns).map(|of| &of.header);
    let mixed = headers.filter(|header| header.contains(char::is_lowercase));
    let words = mixed.flat_map(|header| header.split(|c: char| !c.is_alphabetic()));
    let initials = words.filter(|word| word.len() > 1 && word.chars().all(char::is_uppercase));
    let initials: HashMap<String, &str> =
        initials.map(|word| (word.to_lowercase(), word)).collect();
    text.split(' ').map(|word| initials.get(word).unwrap_or(&word).to_owned()).join(" ")
}

/// `a`, `a and b`, or `a, b, c and 2 more`.
fn listed(mut items: Vec<String>) -> Option<String> {
    if items.len() > MOST_LISTED + 1 {
        let rest = items.split_off(MOST_LISTED);
        items.push(format!("{} more", rest.len()));
    }
    let last = items.pop()?;
    Some(if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) })
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::testing::family;

    #[test]
    fn a_family_is_described_by_its_measure_and_labels() {
        let mut fares =
            family(&[("deck", "Upper|Lower"), ("day", "2024-05-01"), ("fare", "12.5|9")]);
        fares.columns[2].stats.unit = Some(Unit::Money);
        let description = describe(&fares);
        assert_eq!(description.label, "Fare by deck");
        assert_eq!(description.meaning, "Fare by deck, over time.");
        assert_eq!(description.tags, ["fare", "money", "time series"]);
        let roles = description.columns.values().map(|note| note.role).collect_vec();
        assert_eq!(roles, [ColumnRole::Temporal, ColumnRole::Label, ColumnRole::Measure]);
    }

    #[test]
    fn initials_keep_their_capitals() {
        let mut fares = family(&[("eu_port", "Cork|Riga"), ("fare", "12.5|9")]);
        fares.columns[0].header = "EU port".into();
        assert_eq!(describe(&fares).label, "Fare by EU port");
    }

    #[test]
    fn a_family_with_no_usable_word_still_gets_a_label() {
        assert_eq!(describe(&family(&[("1", "")])).label, "Record");
    }
}
