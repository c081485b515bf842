//! What a concept is about, in a few words that its tables use.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;

use super::concept::Concept;
use super::roles::is_vague;
use super::slot::Slot;
use super::title::{is_lead_in, phrases};
use crate::matching::{Name, is_filler, words};
use crate::model::description::ColumnRole;
use crate::model::family::Family;
use crate::model::headers::is_placeholder;
use crate::model::long_form::PERIOD;
use crate::model::sample::Sample;
use crate::vocabulary::{self, Term, cardinal, contrasts, language, singular, spelt_out, stem};

const LONGEST_SUBJECT: usize = 4;
/// Words that average fewer letters are the symbols of a formula.
const LEAST_LETTERS: usize = 3;
/// One word of a title says less than two.
const LONE_WORD: f64 = 0.6;
/// Each subject of a title counts so much beside the one before, and one that a header echoes so much.
const LATER: f64 = 0.75;
const ECHO: f64 = 1.25;
/// A subject of so many concepts says nothing of any.
const RUNNING_HEAD: usize = 5;
/// A word is true of a concept if it stands over this share of the rows that have titles, and at
/// least this share of all.
const MOST: f64 = 0.55;
const LEAST_REACH: f64 = 0.15;
/// Tesseract's name for the one language whose plurals are known.
const ENGLISH: &str = "eng";

/// How many concepts have each subject in their titles. One that many have is the name of a report
/// or of its publisher.
#[derive(Default)]
pub struct Commonness(HashMap<String, usize>);

impl Commonness {
    pub fn of(concepts: &[Concept]) -> Self {
        let subjects = concepts.iter().flat_map(|concept| {
            let wording = ConceptWords::new(concept);
            let titled = Title::BOTH.map(|titles| wording.titled(titles));
            titled.into_iter().flatten().map(|(subject, _)| subject).unique()
        });
        Self(subjects.counts())
    }
}

#[derive(Clone, Copy)]
enum Title {
    Caption,
    Section,
}

impl Title {
    const BOTH: [Self; 2] = [Self::Caption, Self::Section];

    /// The family's titles of this kind, and about how many of its rows stand under them.
    fn of(self, family: &Family) -> (&Sample, f64) {
        let untitled = family.untitled as f64 / family.tables.max(1) as f64;
        match self {
            Self::Caption => (&family.captions, family.rows as f64 * (1.0 - untitled)),
            Self::Section => (&family.sections, family.rows as f64),
        }
    }
}

pub struct ConceptWords<'c> {
    concept: &'c Concept<'c>,
    is_english: bool,
}

impl<'c> ConceptWords<'c> {
    pub fn new(concept: &'c Concept<'c>) -> Self {
        let texts = concept.families.iter().take(LONGEST_SUBJECT).flat_map(|family| {
            family
                .columns
                .iter()
                .map(|column| column.header.as_str())
                .chain(family.captions.values())
        });
        let is_english =
            language(&texts.collect_vec().join(" ")).is_none_or(|name| name == ENGLISH);
        Self { concept, is_english }
    }

    /// Lower-case phrases for the concept, the best first. There is always one.
    pub fn subjects(&self, common: &Commonness) -> Vec<String> {
        let concept = self.concept;
        let slot = |position: Option<usize>| position.map(|position| &concept.slots[position]);
        let (measure, label) = (slot(concept.main_measure()), slot(concept.main_label()));
        let is_about_it = concept.is_narrow() && concept.has_one_measure();
        let is_named = measure.is_some_and(|slot| !slot.is_vague());
        let telling = measure.filter(|of| is_about_it && !of.is_vague());
        let telling = telling.filter(|of| !of.is_dated).and_then(|slot| self.called(slot));
        // `Salary` is a subject under any title; `employees` is one only for want of a title.
        let is_plain =
            |name: &String| vocabulary::measure(name).is_some() || Term::WeakMeasure.is(name);
        let [measure, label] = [measure, label].map(|slot| self.called(slot?));
        let label = label.or_else(|| concept.is_long_form().then(|| PERIOD.to_owned()));
        let both = match (measure, label) {
            (Some(measure), Some(label)) if measure != label => Some(self.by(&measure, &label)),
            (measure, label) => measure.or(label),
        };
        // A sheet's name is often its author's note to self.
        let headed = [self.identified(), self.recurring_word().filter(|_| !is_about_it)];
        let is_data = concept.families.iter().all(|family| family.from_data);
        let (early, late) = if is_data { (headed, [None, None]) } else { ([None, None], headed) };
        let [(captions, heads), (sections, _)] = Title::BOTH.map(|of| self.ranked(of, common));
        let opening = self.commonest_opening();
        let phrases = itertools::chain!(
            telling.clone().filter(is_plain),
            captions,
            telling,
            self.shared_by_amounts(),
            early.into_iter().flatten(),
            sections,
            late.into_iter().flatten(),
            opening
                .clone()
                .filter(|(_, count)| *count > 1 && !is_named)
                .map(|(subject, _)| subject),
            self.shared_by_labels().filter(|_| concept.main_measure().is_some() && !is_named),
            self.short_title().filter(|_| !is_named),
            both,
            opening.map(|(subject, _)| subject),
            heads,
        );
        let phrases = phrases.filter(|phrase| is_telling(phrase) && !self.is_participle(phrase));
        let subjects = phrases.unique().sorted_by_key(|of| self.is_on_every_row(of)).collect_vec();
        if subjects.is_empty() { vec!["record".to_owned()] } else { subjects }
    }

    /// A subject with each thing that might set it apart from a namesake: what it is listed by, and
    /// what it measures.
    pub fn distinguished(&self, subject: &str) -> Vec<String> {
        let concept = self.concept;
        let leading = [concept.main_label(), concept.main_measure()].into_iter().flatten();
        let slots = leading
            .chain(concept.printed().map(|(at, _)| at))
            .unique()
            .map(|at| &concept.slots[at]);
        let phrase = |slot: &Slot| {
            let called = self.called(slot)?;
            let own = called
                .split(' ')
                .filter(|word| !subject.split(' ').any(|had| stem(had) == stem(word)));
            let own = self.phrase(own.map(str::to_owned))?;
            let is_label = slot.role != ColumnRole::Measure;
            Some(if is_label { self.by(subject, &own) } else { format!("{subject} {own}") })
        };
        slots.filter_map(phrase).collect()
    }

    fn by(&self, subject: &str, label: &str) -> String {
        format!("{subject} {}{label}", if self.is_english { "by " } else { "" })
    }

    /// Each subject that titles have, with the share of the concept's rows that stand under it. A
    /// subject keeps only the words that are true of most of them: of `World rice supply` and `World
    /// wheat supply`, that is `world supply`.
    fn titled(&self, titles: Title) -> Vec<(String, f64)> {
        let rows: u64 = self.concept.families.iter().map(|family| family.rows).sum();
        let titles = self.concept.families.iter().flat_map(|family| {
            let (titles, under) = titles.of(family);
            let share = under / (rows * titles.values().len() as u64).max(1) as f64;
            let named = titles.values().filter(|title| !is_lead_in(title));
            named.map(move |title| (phrases(title), share))
        });
        let titles = titles.collect_vec();
        let stems = titles.iter().flat_map(|(phrases, share)| {
            phrases.iter().flatten().map(|word| stem(word)).unique().map(move |stem| (stem, *share))
        });
        let reach = stems.into_grouping_map().sum();
        let titled: f64 =
            titles.iter().filter(|(of, _)| !of.is_empty()).map(|(_, share)| share).sum();
        let is_true = |word: &String| reach[&stem(word)] >= f64::max(titled * MOST, LEAST_REACH);
        let subjects = titles.iter().flat_map(|(phrases, share)| {
            let kept =
                phrases.iter().map(|phrase| phrase.iter().filter(|word| is_true(word)).cloned());
            let weights = std::iter::successors(Some(*share), |weight| Some(weight * LATER));
            kept.filter_map(|words| self.phrase(words)).unique().zip(weights)
        });
        subjects.into_grouping_map().sum().into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).collect()
    }

    /// What most of its captions open with, be they titles or not, and how many do.
    fn commonest_opening(&self) -> Option<(String, usize)> {
        let titles = self.concept.families.iter().flat_map(|family| family.captions.values());
        let openings =
            titles.filter_map(|title| self.phrase(phrases(title).into_iter().next()?.into_iter()));
        commonest(openings.sorted().collect())
    }

    /// A title of a few words, whole, for when none of them is a subject by itself.
    fn short_title(&self) -> Option<String> {
        let titles = self.concept.families.iter().flat_map(|family| family.captions.values());
        let title = titles.unique().exactly_one().ok()?;
        let words = words(title).skip_while(|word| !is_word(word)).collect_vec();
        let is_short = words.len() <= LONGEST_SUBJECT && words.iter().all(|word| is_word(word));
        self.phrase(words.into_iter()).filter(|_| is_short)
    }

    /// Whether a printed column has it as its only value, as it might have a publisher's name.
    fn is_on_every_row(&self, subject: &str) -> bool {
        let headed = self.concept.printed().filter(|(_, slot)| !slot.is_unheaded);
        let mut constants =
            headed.filter_map(|(_, of)| of.stats.sample.values().exactly_one().ok());
        constants.any(|value| subject.split(' ').all(|word| words(value).contains(word)))
    }

    /// `Received` says what befell a thing, and not what it is.
    fn is_participle(&self, word: &str) -> bool {
        let start = word.strip_suffix("ed").filter(|_| self.is_english && !word.contains(' '));
        start.is_some_and(|start| start.len() >= LEAST_LETTERS && !start.ends_with('e'))
    }

    /// The best is over most rows, is the concept's own, and has words that its headers have.
    /// Those that very many concepts have are running heads, and come apart.
    fn ranked(&self, titles: Title, common: &Commonness) -> (Vec<String>, Vec<String>) {
        let names = self.concept.printed().flat_map(|(_, slot)| &slot.signature.names);
        let headed = names.flat_map(Name::terms).collect_vec();
        let score = |(subject, share): &(String, f64)| {
            let echoes = subject.split(' ').any(|word| headed.contains(&stem(word).as_str()));
            let length = if subject.contains(' ') { 1.0 } else { LONE_WORD };
            let rivals = common.0.get(subject).copied().unwrap_or(1) as f64;
            share * length * if echoes { ECHO } else { 1.0 } / rivals.sqrt()
        };
        let ranked =
            self.titled(titles).into_iter().sorted_by(|a, b| score(b).total_cmp(&score(a)));
        let is_own =
            |subject: &String| common.0.get(subject).is_none_or(|&count| count < RUNNING_HEAD);
        ranked.map(|(subject, _)| subject).partition(is_own)
    }

    /// `earning` for `earnings_males` and `earnings_females`: the word that most amounts have.
    fn shared_by_amounts(&self) -> Option<String> {
        let amounts = self.concept.printed().filter(|(_, slot)| slot.role == ColumnRole::Measure);
        let names =
            amounts.map(|(_, slot)| slot.name()).filter(|name| !is_placeholder(name)).collect_vec();
        let words = names.iter().flat_map(|name| words(name).filter(|word| is_word(word)).unique());
        let words = words.filter(|word| self.is_about(word));
        let (word, count) = commonest(words.collect())?;
        // Of `fair_value` and `fair_value_per_share`, `fair` is only half of what they share.
        let next =
            names.iter().filter_map(|name| name.split('_').skip_while(|of| *of != word).nth(1));
        let next =
            next.clone().all_equal_value().ok().filter(|of| next.count() == count && is_word(of));
        self.phrase([word.clone()].into_iter().chain(next.map(str::to_owned)))
            .filter(|_| count > 1 && 2 * count > names.len())
    }

    /// `coach amount` for amounts that nothing names, beside `Head coach` and `Assistant coach`.
    fn shared_by_labels(&self) -> Option<String> {
        let labels = self.concept.slots[self.concept.main_label()?].stats.sample.values().sorted();
        let words = labels.flat_map(|label| words(label).unique());
        let (word, count) =
            commonest(words.filter(|word| is_word(word) && is_subject(word)).collect())?;
        Some(format!("{} amount", self.phrase([word].into_iter())?)).filter(|_| count > 1)
    }

    /// A table with columns for `male` and for `female` is about neither.
    fn is_about(&self, word: &str) -> bool {
        let (own, names) =
            (stem(word), self.concept.printed().flat_map(|(_, of)| &of.signature.names));
        let mut others = names.flat_map(Name::terms).filter(|other| *other != own);
        let sets = contrasts(&own);
        is_subject(word) && (sets.is_empty() || !others.any(|other| contrasts(other).meets(&sets)))
    }

    /// `order` for a table whose first column is `order_id`.
    fn identified(&self) -> Option<String> {
        let name = self.concept.identifier()?.name();
        self.phrase(words(&name).collect_vec().into_iter().dropping_back(1))
    }

    /// `flight` for a table with `flight_date` and `flight_crew`.
    fn recurring_word(&self) -> Option<String> {
        let first_word = |slot: &Slot| Some(self.called(slot)?.split(' ').next()?.to_owned());
        let firsts = self.concept.printed().filter_map(|(_, slot)| first_word(slot));
        let firsts = firsts.filter(|word| self.is_about(word));
        let (word, columns) = commonest(firsts.collect())?;
        self.phrase([word].into_iter()).filter(|_| columns > 1)
    }

    /// `cases` for `No. of cases`, and `month` for `Summary by month`.
    fn called(&self, slot: &Slot) -> Option<String> {
        let name = Some(slot.name()).filter(|name| !is_placeholder(name))?;
        let opens = |word: &String| {
            let is_count = spelt_out(stem(word)).iter().all(|word| Term::Number.is(word));
            is_count || Term::Boilerplate.is(word) || Term::Qualifier.is(word) || is_filler(word)
        };
        let words =
            words(&name).filter(|word| is_word(word) && spelt_out(stem(word)) != ["percent"]);
        let words = words.skip_while(opens);
        self.phrase(words.take_while(|word| !Term::ClauseOpener.is(word) && !Term::Verb.is(word)))
    }

    /// The few words that say most, ending in a singular noun. English has its noun last, or before
    /// the first link; other languages have it first.
    fn phrase(&self, words: impl Iterator<Item = String>) -> Option<String> {
        let mut words = words.skip_while(|word| is_filler(word)).collect_vec();
        if words.len() > LONGEST_SUBJECT {
            let link = words.iter().position(|word| is_filler(word) && !Term::And.is(word));
            let start = match link.unwrap_or(words.len()) {
                end if self.is_english && end > 1 => {
                    words.truncate(end);
                    end.saturating_sub(LONGEST_SUBJECT - 1)
                }
                _ => 0,
            };
            words = words
                .into_iter()
                .skip(start)
                .skip_while(|word| is_filler(word))
                .take(LONGEST_SUBJECT)
                .collect();
        }
        while let [before @ .., last] = words.as_slice()
            && (is_filler(last)
                || Term::Link.is(last)
                || Term::Qualifier.is(last)
                || !before.is_empty() && self.is_participle(last))
        {
            words.pop();
        }
        let last = words.pop()?;
        // English seldom has a plural before its noun, and a few words may hide their language.
        let is_noun_last = self.is_english
            && !words.iter().any(|word| is_filler(word))
            && words.last().is_none_or(|word| singular(word) == *word);
        words.push(if is_noun_last { singular(&last) } else { last });
        Some(words.join(" "))
    }
}

/// Not a formula, and not a title such as `Rates` or `AP amount` that any table could have.
fn is_telling(phrase: &str) -> bool {
    let (letters, words) = (phrase.replace(' ', "").len(), phrase.split(' ').count());
    let spelt = phrase
        .split(' ')
        .filter(|word| word.len() >= LEAST_LETTERS && !Term::Boilerplate.is(word))
        .join(" ");
    letters >= words * LEAST_LETTERS && phrase != PERIOD && !is_vague(&Name::new(&spelt))
}

/// Whether a header's word could say what a whole table is about, as `three` and `pct` do not.
fn is_subject(word: &str) -> bool {
    let stem = spelt_out(stem(word)).join(" ");
    let slight = [Term::Unit, Term::Time, Term::Year, Term::Total, Term::Filler, Term::Generic];
    let is_slight =
        slight.iter().any(|term| term.is(&stem) || term.is(word)) || cardinal(word).is_some();
    is_telling(word) && !is_slight
}

/// Not a number, and not the letter that numbers an appendix.
fn is_word(word: &str) -> bool {
    word.len() > 1 && word.starts_with(char::is_alphabetic)
}

/// Of equals, the first.
fn commonest(words: Vec<String>) -> Option<(String, usize)> {
    let counts = words.iter().counts();
    words.iter().min_by_key(|word| Reverse(counts[word])).map(|word| (word.clone(), counts[word]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::testing::family;

    fn subject(family: &Family) -> String {
        ConceptWords::new(&Concept::of_family(family)).subjects(&Commonness::default()).remove(0)
    }

    #[test]
    fn a_table_without_a_title_is_named_from_its_columns() {
        let subject = |columns: &[(&str, &str)]| subject(&family(columns));
        assert_eq!(subject(&[("deck", "Upper"), ("fares", "12.5")]), "fare");
        assert_eq!(subject(&[("order_no", "17"), ("buyer", "Ann"), ("amount", "3")]), "order");
        assert_eq!(
            subject(&[("port", "Oslo"), ("cod_landings", "3"), ("hake_landings", "4")]),
            "landing"
        );
        assert_eq!(subject(&[("deck", "Upper"), ("amount", "12.5")]), "amount by deck");
    }

    #[test]
    fn a_name_is_a_thing_and_not_its_publisher() {
        let titled = |title: &str| {
            let mut table = family(&[("body", "Harbour Trust"), ("port", "Oslo"), ("amount", "3")]);
            table.captions.add(title);
            subject(&table)
        };
        assert_eq!(titled("Parcels received"), "parcel");
        assert_eq!(titled("Oilseed"), "oilseed");
        assert_eq!(titled("Night bonuses"), "night bonus");
        assert!(titled("Restated").starts_with("amount by"));
        assert!(titled("Harbour").starts_with("amount by"));
    }

    #[test]
    fn a_name_is_in_its_document_s_language() {
        let mut catches = family(&[("puerto", "Vigo"), ("importe", "12.5")]);
        catches.captions.add("Cuadro 2: Capturas de los buques en enero de 2024");
        assert_eq!(subject(&catches), "capturas de los buques");
    }
}
