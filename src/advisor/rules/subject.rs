//! What a concept is about, in a few words that its tables use.

use std::cmp::Reverse;

use chrono::Month;
use itertools::Itertools;

use super::concept::{Concept, Slot};
use super::roles::{is_placeholder, is_vague, names_a_unit};
use crate::matching::{Name, is_filler, singular, words};
use crate::model::family::Family;
use crate::model::stats::Sample;
use crate::model::table::PERIOD;
use crate::vocabulary::{Term, month};

/// Common kinds of record whose columns never name them. A table is one when, for each of the
/// two lists, some column mentions one of its words.
const RECORDS: &[(&str, [&str; 2])] = &[
    ("payment", ["supplier vendor payee merchant", "expense transaction invoice paid payment"]),
    ("case count", ["confirmed case infection", "death recovered hospitalised"]),
    ("account entry", ["debit withdrawal", "credit deposit"]),
    ("stock price", ["ticker symbol open", "close"]),
    ("weather observation", ["temperature", "humidity rainfall precipitation wind"]),
];
/// A heading with more words is a sentence.
const LONGEST_HEADING: usize = 10;
const LONGEST_SUBJECT: usize = 4;
/// Words that average fewer letters are the symbols of a formula.
const LEAST_LETTERS: usize = 3;

/// Lower-case phrases for the concept, the best first. There is always one.
pub fn subjects(concept: &Concept) -> Vec<String> {
    let slot = |position: Option<usize>| position.map(|position| &concept.slots[position]);
    let (measure, label) = (slot(concept.main_measure()), slot(concept.main_label()));
    let is_about_it = concept.is_narrow() && concept.has_one_measure();
    let telling = measure.filter(|of| is_about_it && !of.is_vague());
    // `Fare` is a subject; `days_per_year` is one only for want of a heading.
    let plain = telling.filter(|of| !names_a_unit(&Name::new(&of.name())));
    let (measure, label) = (measure.and_then(called), label.and_then(called));
    let both = label.iter().chain(&measure).flat_map(|name| name.split(' ')).unique().join(" ");
    let phrases = [
        kind_of_record(concept),
        plain.and_then(called),
        heading(concept, |family| &family.captions),
        heading(concept, |family| &family.sections),
        telling.and_then(called),
        identified(concept),
    ];
    let stated = phrases.into_iter().flatten().filter(|phrase| is_telling(phrase)).unique();
    let mut subjects = stated.collect_vec();
    if subjects.is_empty() {
        // A guess is a worse name than a stated subject with a number, so it is never a second choice.
        let mut guesses = recurring_word(concept).into_iter().chain([both]);
        let guess = guesses.find(|phrase| is_telling(phrase));
        subjects.push(guess.unwrap_or_else(|| "record".to_owned()));
    }
    subjects
}

/// What the concept's amounts are listed by: its main label, or the word that its columns share.
pub fn distinction(concept: &Concept) -> Option<String> {
    let label = concept.main_label().and_then(|position| called(&concept.slots[position]));
    label.or_else(|| recurring_word(concept))
}

/// Not a formula, and not a heading such as `Rates` that any table could have.
fn is_telling(phrase: &str) -> bool {
    let (letters, words) = (phrase.replace(' ', "").len(), phrase.split(' ').count());
    letters >= words * LEAST_LETTERS && phrase != PERIOD && !is_vague(&Name::new(phrase))
}

fn kind_of_record(concept: &Concept) -> Option<String> {
    let names = || concept.printed().flat_map(|(_, slot)| &slot.signature.names);
    let mentioned = |words: &&str| names().any(|name| name.mentions(words));
    let record = RECORDS.iter().find(|(_, signs)| signs.iter().all(mentioned));
    record.map(|(name, _)| (*name).to_owned())
}

/// The subject that the most headings have.
fn heading(concept: &Concept, headings: fn(&Family) -> &Sample) -> Option<String> {
    let headings = concept.families.iter().flat_map(|family| headings(family).values());
    commonest(headings.filter_map(subject_of_heading)).map(|(subject, _)| subject)
}

/// `Table 3: Meal allowances for night work` as `meal allowance`.
fn subject_of_heading(heading: &str) -> Option<String> {
    let numbering = [Term::Caption, Term::Figure, Term::Sheet, Term::Division];
    let numbers = |word: &str| numbering.iter().any(|term| term.is(word));
    let clauses = heading.split([':', '–', '—', '(', ',', '.']).flat_map(|part| part.split(" - "));
    let mut subjects = clauses.filter_map(|clause| {
        // Capitals among ordinary words tend to be the publisher's initials.
        let is_cased = |text: &str| text.contains(char::is_lowercase);
        let own = clause.split_whitespace().filter(|word| is_cased(word) || !is_cased(clause));
        // A month dates one table of a series, and the subject is what they share.
        let words = own.flat_map(words).filter(|word| is_word(word) && !is_month(word));
        let words = words.skip_while(|word| numbers(word) || is_filler(word));
        phrase(words.take_while(|word| !Term::Qualifier.is(word)))
    });
    let is_sentence = heading.starts_with(char::is_lowercase)
        || heading.split_whitespace().count() > LONGEST_HEADING
        || Term::Verb.is_in(heading);
    subjects.next().filter(|_| !is_sentence)
}

/// `order` for a table whose first column is `order_id`.
fn identified(concept: &Concept) -> Option<String> {
    let name = Name::new(&concept.identifier()?.name());
    phrase(name.terms().dropping_back(1).map(str::to_owned))
}

/// `flight` for a table with `flight_date` and `flight_crew`.
fn recurring_word(concept: &Concept) -> Option<String> {
    let first_word = |slot: &Slot| Some(called(slot)?.split(' ').next()?.to_owned());
    let (word, columns) = commonest(concept.printed().filter_map(|(_, slot)| first_word(slot)))?;
    phrase(std::iter::once(word)).filter(|_| columns > 1)
}

fn called(slot: &Slot) -> Option<String> {
    let name = Some(slot.name()).filter(|name| !is_placeholder(name))?;
    phrase(words(&name).filter(|word| is_word(word)))
}

/// The first few words, ending in a singular noun.
fn phrase(words: impl Iterator<Item = String>) -> Option<String> {
    let mut words = words.skip_while(|word| is_filler(word)).collect_vec();
    if words.len() > LONGEST_SUBJECT {
        let first_filler = words.iter().position(|word| is_filler(word));
        words.truncate(first_filler.unwrap_or(words.len()).min(LONGEST_SUBJECT));
    }
    let last = std::iter::from_fn(|| words.pop()).find(|word| !is_filler(word))?;
    words.push(singular(&last));
    Some(words.join(" "))
}

/// Other languages' short forms, such as `set` and `out`, are as often English words.
fn is_month(word: &str) -> bool {
    word.parse::<Month>().is_ok() || word.len() > LEAST_LETTERS && month(word).is_some()
}

/// Not a number, and not the letter that numbers an appendix.
fn is_word(word: &str) -> bool {
    word.len() > 1 && word.starts_with(char::is_alphabetic)
}

fn commonest(phrases: impl Iterator<Item = String>) -> Option<(String, usize)> {
    let counts = phrases.counts().into_iter();
    counts.min_by_key(|(phrase, count)| (Reverse(*count), phrase.len(), phrase.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::testing::family;

    #[test]
    fn a_heading_gives_its_subject_without_numbering_or_qualifiers() {
        for (heading, subject) in [
            ("Table 3: Meal allowances for night work", Some("meal allowance")),
            ("APPENDIX B – Berth fees (2024)", Some("berth fee")),
            ("NSF junior rates", Some("junior rate")),
            ("HARBOUR DUES", Some("harbour due")),
            ("Ferry crossings January - 2024", Some("ferry crossing")),
            ("Cuadro 2: Capturas enero 2024", Some("captura")),
            ("Set dinners", Some("set dinner")),
            ("Schedule 12", None),
            ("The rates below apply to every member of the crew while at sea", None),
        ] {
            assert_eq!(subject_of_heading(heading).as_deref(), subject, "{heading}");
        }
    }

    #[test]
    fn a_table_without_a_heading_is_named_from_its_columns() {
        let subject =
            |columns: &[(&str, &str)]| subjects(&Concept::of_family(&family(columns))).remove(0);
        assert_eq!(subject(&[("deck", "Upper"), ("fares", "12.5")]), "fare");
        assert_eq!(subject(&[("order_no", "17"), ("buyer", "Ann"), ("amount", "3")]), "order");
        assert_eq!(subject(&[("vendor", "Acme"), ("invoice", "A1"), ("total", "3")]), "payment");
        assert_eq!(subject(&[("deck", "Upper"), ("amount", "12.5")]), "deck amount");
    }
}
