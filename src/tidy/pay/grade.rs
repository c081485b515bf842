//! Labels that name a grade on a scale, such as `TO Level 6.1`, and the key and step within them.

use itertools::Itertools;

use crate::tidy::text::{is_capitals, strip_marks};
use crate::vocabulary::{Term, is_currency_sign, is_dash, month, words};

/// A longer word in capitals is shouting rather than an abbreviation.
const ACRONYM_LETTERS: usize = 5;
/// More words before the number make a sentence.
const STEM_WORDS: usize = 6;
/// A longer number is a year or an amount.
const LEVEL_DIGITS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grade {
    /// The words before the number, in a standard case. Empty in a bare `6.2`.
    stem: Vec<String>,
    level: String,
    /// Whatever follows the number.
    rest: String,
}

impl Grade {
    /// A name followed by a number. Where the label gives an equivalent, as `Analyst 2 (TO 5)` and
    /// `Analyst 2 / TO 5` do, that is the grade, since it is the one that others share.
    pub fn parse(label: &str) -> Option<Self> {
        let label = strip_marks(label);
        let named = |text: &str| Self::split(text).filter(Self::is_named);
        let own = named(label);
        let Some(at) = label.find(['(', '/']) else { return own };
        let (before, aside) = (&label[..at], &label[at + 1..]);
        let abbreviated = named(before).is_some_and(|grade| grade.acronym().is_some());
        let is_equivalent = |grade: &Self| match grade.acronym() {
            Some(_) => !abbreviated || label[at..].starts_with('('),
            None => !abbreviated && grade.stem.len() == 2 && grade.is_on_a_scale(),
        };
        aside.split(')').next().and_then(named).filter(is_equivalent).or(own)
    }

    /// A number with no name before it, such as `6.2`.
    pub fn parse_bare(label: &str) -> Option<Self> {
        Self::split(strip_marks(label)).filter(|grade| grade.stem.is_empty())
    }

    fn split(label: &str) -> Option<Self> {
        let (name, rest) = label.split_at(label.find(|c: char| c.is_ascii_digit())?);
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &rest[..rest.len() - after.len()];
        let letters = after.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();

        let is_amount =
            name.contains(|c| is_currency_sign(c) || c == '+') || after.starts_with([',', '%']);
        let is_long = |word: &str| word.len() > LEVEL_DIGITS && word.chars().all(char::is_numeric);
        let too_long = is_long(digits)
            || words(after).next().is_some_and(is_long)
            || words(name).count() > STEM_WORDS;
        if is_amount || too_long || Term::OrdinalEnding.is(letters) {
            return None;
        }
        let number = digits.strip_prefix('0').filter(|rest| !rest.is_empty()).unwrap_or(digits);
        Some(Self { stem: stem(name), level: number.to_owned(), rest: after.trim().to_owned() })
    }

    fn is_named(&self) -> bool {
        let is_month = |word: &String| month(word).is_some();
        // In `Grade A 3.5`, the letter is the grade.
        let lettered = matches!(&self.stem[..], [.., _, last] if last.len() == 1);
        !self.stem.iter().all(|word| is_within_grade(word))
            && !self.stem.last().is_some_and(is_month)
            && !lettered
    }

    /// Whether it is only `Level 2` or the like, and does not say of what.
    pub fn is_bare_rank(&self) -> bool {
        matches!(&self.stem[..], [word] if Term::Rank.is(word))
    }

    /// Whether its name says that it is a grade, as `Table 2` and `Plus 3` do not.
    pub fn is_on_a_scale(&self) -> bool {
        self.acronym().is_some() || self.stem.iter().any(|word| Term::Rank.is(word))
    }

    pub fn acronym(&self) -> Option<&str> {
        self.stem.iter().exactly_one().ok().map(String::as_str).filter(|word| is_acronym(word))
    }

    /// The same level on the scale that `name` names.
    pub fn on_scale(self, name: &str) -> Self {
        Self { stem: stem(name), ..self }
    }

    /// The same level on the scale of the grade `above`.
    pub fn continuing(self, above: &Self) -> Self {
        Self { stem: above.stem.clone(), ..self }
    }

    /// The name that it spells out, and its initials: `FSO` for `Field Service Officer Level 2` and,
    /// with `short_names`, `SL` for `Senior Level 2`. `Entry Level` is a place, and no name.
    pub fn initials(&self, short_names: bool) -> Option<(String, String)> {
        let words = match &self.stem[..] {
            [name, level] if Term::Level.is(level) && short_names && !is_within_grade(name) => {
                &self.stem[..]
            }
            [name @ .., level] if Term::Level.is(level) && name.len() > 2 => name,
            _ => return None,
        };
        Some((words.join(" "), words.iter().filter_map(|word| word.chars().next()).collect()))
    }

    pub fn rename(&mut self, acronym: String) {
        self.stem = vec![acronym];
    }

    /// Reads `TO 3-4` and `TO 3/4` as one band of two levels, and not as a level and a step.
    /// Returns whether it was such a band.
    pub fn widen_to_band(&mut self) -> bool {
        let Some(last) = self.last_level() else { return false };
        self.level = format!("{}-{last}", self.level);
        self.rest.clear();
        true
    }

    /// Whether a dash leads to a number that is no higher, as no band's does.
    pub fn descends(&self) -> bool {
        self.last_level().zip(self.level.parse().ok()).is_some_and(|(last, first)| last <= first)
    }

    /// The number after a dash or a stroke.
    fn last_level(&self) -> Option<u8> {
        let last =
            self.rest.strip_prefix(|c| is_dash(c) || c == '/' || c == '&').or_else(|| {
                self.rest
                    .split_once(' ')
                    .filter(|(word, _)| Term::Link.is(word))
                    .map(|(_, last)| last)
            })?;
        let last =
            Self::split(last).filter(|last| last.stem.is_empty() || last.stem == self.stem)?;
        last.level.parse().ok().filter(|_| last.rest.is_empty())
    }

    /// `Officer Level 2` and `Officer 2` are one grade, but `Pay Level 2` needs its `Level`.
    pub fn key(&self) -> String {
        let stem = match self.stem.split_last() {
            Some((rank, name @ [.., last])) if Term::Level.is(rank) && !is_within_grade(last) => {
                name
            }
            _ => &self.stem,
        };
        stem.iter().chain([&self.level]).join(" ")
    }

    /// What follows the level, if that names a step.
    pub fn step(&self) -> Option<String> {
        let rest = self.rest.trim_matches(|c: char| !c.is_alphanumeric());
        let aside =
            self.rest.starts_with(['(', '/']) && !is_qualifier(rest) && rest.parse::<u8>().is_err();
        (!rest.is_empty() && !aside).then(|| step(rest))
    }
}

/// The words of a name. An acronym needs no `Level` after it, so `TO Level` and `TO` are one stem.
fn stem(name: &str) -> Vec<String> {
    let shouted = words(name).any(|word| word.len() > ACRONYM_LETTERS && is_capitals(word));
    let cased = |word: &str| {
        let mut letters = word.chars();
        if is_acronym(word) && !shouted {
            return word.to_owned();
        }
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters.flat_map(char::to_lowercase)).collect()
    };
    let mut stem = words(name).map(cased).collect_vec();
    while let [.., name, rank] = &stem[..]
        && Term::SilentRank.is(rank)
        && (is_acronym(name) || Term::Rank.is(name))
    {
        stem.pop();
    }
    // The `L` of `TSOL` is the same word, but that of `SL` is half of the name.
    if let [name] = &mut stem[..]
        && is_acronym(name)
        && name.len() > "TSO".len()
        && name.ends_with('L')
    {
        name.pop();
    }
    stem
}

pub fn is_acronym(word: &str) -> bool {
    is_capitals(word)
        && word.len() <= ACRONYM_LETTERS
        && !Term::Rank.is(word)
        && !is_step_word(word)
}

fn is_step_word(word: &str) -> bool {
    Term::Step.is(word) || Term::Age.is(word)
}

/// Whether the word speaks of a place or a payment within a grade, and so names none.
fn is_within_grade(word: &str) -> bool {
    is_step_word(word) || Term::StepFiller.is(word)
}

/// Whether `label` only narrows the grade above it: `Step 2`, `Max`, `(at 19 years)`.
pub fn is_qualifier(label: &str) -> bool {
    let fits = |word: &str| is_within_grade(word) || word.starts_with(char::is_numeric);
    words(label).all(fits) && words(label).any(is_step_word)
}

/// A step in its shortest form: `2nd pay point` and `Step 02` are both `2`.
pub fn step(text: &str) -> String {
    let text = strip_marks(text).trim_matches(['(', ')', ' ']);
    let number = words(text).filter_map(|word| {
        let digits = word.trim_matches(char::is_alphabetic);
        digits.parse::<u8>().ok()
    });
    let numbered = is_qualifier(text) && !Term::Age.is_in(text) || words(text).count() == 1;
    match number.exactly_one() {
        Ok(number) if numbered && !text.ends_with(char::is_uppercase) => number.to_string(),
        _ => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_grade_share_a_key() {
        for (label, step) in [
            ("TO Level 6.1", Some("1")),
            ("TO6", None),
            ("TO-06*", None),
            ("TO L6 (2)", Some("2")),
            ("TO 6B", Some("B")),
            ("Analyst 2 / TO 6", None),
            ("TO 6 (Band 2)", None),
            ("TO 6 min", Some("min")),
            ("TO 6 - pay point 3", Some("3")),
            ("Analyst 2 (TO Level 6)", None),
            ("TO Level 6 (banded with TO Level 5)", None),
        ] {
            let grade = Grade::parse(label).unwrap();
            assert_eq!((&*grade.key(), grade.step().as_deref()), ("TO 6", step), "{label}");
        }
    }

    #[test]
    fn level_is_left_out_of_a_key_that_has_a_name_without_it() {
        let keys = ["Officer Level 2", "Officer 2", "Pay Level 2", "Level 2"]
            .map(|label| Grade::parse(label).unwrap().key());
        assert_eq!(keys, ["Officer 2", "Officer 2", "Pay Level 2", "Level 2"]);
    }

    #[test]
    fn steps_ages_dates_and_amounts_are_no_grades() {
        for label in ["Step 2", "2nd pay point", "Under 18", "July 1", "Up to $20", "Plan 2020"] {
            assert_eq!(Grade::parse(label), None, "{label}");
        }
    }
}
