//! Column names as words, and how alike two names are.

use itertools::Itertools;

use super::index::{Key, key};
use crate::vocabulary::{self, Sets, is_slip, spelt_out, stem};

/// How much a word such as `name` or `code` counts beside one that names a subject.
const GENERIC_WEIGHT: f64 = 0.5;
/// How alike two different words are, by what relates them.
const VARIANT: f64 = 0.9;
const ABBREVIATED: f64 = 0.85;
const SYNONYMOUS: f64 = 0.8;
const COMPOUNDED: f64 = 0.7;
/// Shorter words begin or end too many others.
const SHORTEST_PREFIX: usize = 3;
const SHORTEST_SUFFIX: usize = 4;
const SHORTEST_STEM: usize = 6;
/// The length of `-ing` or `-ent`.
const LONGEST_ENDING: usize = 3;
/// The length of the German `-ungs-`.
const LONGEST_JOINT: usize = 4;
/// The share of likeness that one name earns by being wholly within the other, as `date` is
/// within `date_paid`.
const CONTAINMENT_SHARE: f64 = 0.3;
/// What is left of the likeness of names that contradict each other, as `min` and `max` do.
const CONTRADICTED: f64 = 0.4;
/// A header of many tiers differs from its neighbours in its last words. One of more is a paragraph.
const MOST_TERMS: usize = 32;

/// A column name, ready to compare.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// The terms with nothing between them, so that `postalcode` equals `postal_code`.
    pub(super) joined: String,
    pub(super) terms: Vec<NameWord>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct NameWord {
    pub text: String,
    weight: f64,
    senses: Sets,
    pub contrasts: Sets,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let mut terms = Vec::new();
        let numbered =
            name.strip_prefix("column_").filter(|rest| rest.starts_with(char::is_numeric));
        // A column's number says where it is, not what it is.
        let telling = numbered.map_or(name, |rest| rest.trim_start_matches(char::is_numeric));
        let words = words(telling).take(MOST_TERMS).collect_vec();
        // The `A` of `Plan A` joins nothing.
        let joins =
            |at: usize| is_filler(&words[at]) && (at + 1 < words.len() || words[at].len() > 1);
        for at in (0..words.len()).filter(|&at| !joins(at)) {
            terms.extend(spelt_out(stem(&words[at])).into_iter().map(NameWord::new));
        }
        let joined = match terms.as_slice() {
            [] => name.to_owned(),
            terms => terms.iter().map(|term| term.text.as_str()).collect(),
        };
        Self { joined, terms }
    }

    /// Its words: singular, with abbreviations spelt out.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.terms.iter().map(|term| term.text.as_str())
    }

    /// Whether it has words, and `other` has them all.
    pub fn is_within(&self, other: &Self) -> bool {
        !self.terms.is_empty() && self.beyond(other).next().is_none()
    }

    /// From 0, for nothing in common, to 1, for the same words.
    pub fn likeness(&self, other: &Self) -> f64 {
        if self.joined == other.joined {
            return 1.0;
        }
        let (mine, my_weight) = self.found_in(other);
        if mine == 0.0 {
            return 0.0;
        }
        let (theirs, their_weight) = other.found_in(self);
        let shared = (mine + theirs) / (my_weight + their_weight);
        let contained = f64::max(mine / my_weight, theirs / their_weight);
        let likeness = shared + CONTAINMENT_SHARE * (contained - shared);
        if self.contradicts(other) { likeness * CONTRADICTED } else { likeness }
    }

    /// Whether each takes a different side of one contrast, or has a different number.
    fn contradicts(&self, other: &Self) -> bool {
        self.beyond(other).cartesian_product(other.beyond(self)).any(|(mine, theirs)| {
            mine.contrasts.meets(&theirs.contrasts) || (mine.is_number() && theirs.is_number())
        })
    }

    /// Index keys, of which names that are alike share at least one.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let of_terms = self.terms.iter().flat_map(|term| {
            let start: String = term.text.chars().take(SHORTEST_PREFIX).collect();
            term.senses
                .numbers()
                .map(|set| key(("sense", set)))
                .chain([key(&term.text), key(("start", start))])
        });
        of_terms.chain([key(("name", &self.joined))])
    }

    /// The weight of its terms that `other` has too, and the weight of them all.
    fn found_in(&self, other: &Self) -> (f64, f64) {
        self.terms.iter().fold((0.0, 0.0), |(found, all), term| {
            let best = other.terms.iter().map(|theirs| term.likeness(theirs)).fold(0.0, f64::max);
            (found + best * term.weight, all + term.weight)
        })
    }

    pub(super) fn beyond(&self, other: &Self) -> impl Iterator<Item = &NameWord> + Clone {
        self.terms.iter().filter(|term| !other.terms().contains(term.text.as_str()))
    }
}

impl NameWord {
    fn new(text: String) -> Self {
        let slight = vocabulary::Term::Generic.is(&text) || text.len() < 2;
        Self {
            weight: if slight { GENERIC_WEIGHT } else { 1.0 },
            senses: vocabulary::senses(&text),
            contrasts: vocabulary::contrasts(&text),
            text,
        }
    }

    pub fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    /// Whether the two are spellings or synonyms of one word.
    pub fn stands_for(&self, other: &Self) -> bool {
        self.likeness(other) >= SYNONYMOUS
    }

    fn likeness(&self, other: &Self) -> f64 {
        let (a, b) = (self.text.as_str(), other.text.as_str());
        let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        if short == long {
            1.0
        } else if self.is_number() || self.contrasts.meets(&other.contrasts) {
            0.0
        } else if self.senses.meets(&other.senses) {
            SYNONYMOUS
        } else if is_slip(short, long) || share_stem(short, long) {
            VARIANT
        } else if !self.senses.is_empty() && !other.senses.is_empty() {
            // Both are known words, so `count` does not abbreviate `country`.
            0.0
        } else if is_abbreviation(short, long) {
            ABBREVIATED
        } else if short.len() >= SHORTEST_SUFFIX && long.ends_with(short) {
            COMPOUNDED
        } else {
            0.0
        }
    }
}

/// Different endings on a long stem, as in `operating` and `operational`, or a compound with and
/// without a joint, as in `Einkommensteuer` and `Einkommenssteuer`.
fn share_stem(short: &str, long: &str) -> bool {
    let stem = short.bytes().zip(long.bytes()).take_while(|(a, b)| a == b).count();
    let is_jointed = || {
        long.len() <= short.len() + LONGEST_JOINT
            && short.len() >= stem + SHORTEST_STEM
            && long.as_bytes().ends_with(&short.as_bytes()[stem..])
    };
    stem >= SHORTEST_STEM && (stem + LONGEST_ENDING >= short.len() || is_jointed())
}

/// The start of a word, or its first letter and some of its consonants.
fn is_abbreviation(short: &str, long: &str) -> bool {
    let mut letters = long.chars();
    let mut is_skeleton = || {
        short.chars().next() == long.chars().next()
            && !short.chars().skip(1).any(|letter| "aeiou".contains(letter))
            && short.chars().all(|letter| letters.contains(&letter))
    };
    short.len() >= SHORTEST_PREFIX && (long.starts_with(short) || is_skeleton())
}

/// The runs of letters and the runs of digits in a text, in lower case.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let numeric = rest.chars().next()?.is_numeric();
        let end = rest.find(|c: char| !c.is_alphanumeric() || c.is_numeric() != numeric);
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after;
        Some(word.to_lowercase())
    })
}

/// Whether a lower-case word only joins others.
pub fn is_filler(word: &str) -> bool {
    vocabulary::Term::Filler.is(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn likeness(a: &str, b: &str) -> f64 {
        Name::new(a).likeness(&Name::new(b))
    }

    #[test]
    fn spelling_spacing_and_plurals_make_no_difference() {
        for (a, b) in [("qty", "quantities"), ("postalcode", "zip"), ("item_no", "item_number")] {
            assert_eq!(likeness(a, b), 1.0, "{a} and {b}");
        }
    }

    #[test]
    fn abbreviations_slips_and_synonyms_are_alike() {
        for (a, b) in [
            ("temp", "temperature"),
            ("hght", "height"),
            ("adress", "address"),
            ("vendor_name", "supplier"),
        ] {
            assert!(likeness(a, b) > 0.65, "{a} and {b}");
        }
    }

    #[test]
    fn opposites_and_chance_prefixes_are_not_alike() {
        for (a, b) in
            [("min_wind_speed", "max_wind_speed"), ("line_1", "line_2"), ("count", "country")]
        {
            assert!(likeness(a, b) < 0.3, "{a} and {b}");
        }
    }

    #[test]
    fn words_split_between_letters_and_digits_in_any_script() {
        assert_eq!(words("Größe12b – 東京").collect_vec(), ["größe", "12", "b", "東京"]);
    }
}
