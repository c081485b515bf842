//! What titles say their tables are about, without their publishers, numbers, dates and units.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::matching::{Key, is_filler, key};
use crate::model::family::Family;
use crate::model::sample::Sample;
use crate::vocabulary::{Gloss, Term, cardinal, month, stem, words};

/// A concept answers to this many of its titles, which bounds the cost of comparing it.
const MOST_TITLES: usize = 24;
/// Titles are the same if they have this share of their words in common.
const SAME_SHARE: f64 = 0.75;
/// A shorter word in capitals among ordinary ones is someone's initials.
const LONGEST_INITIALS: usize = 4;
/// A title with more words in lower case is a sentence.
const MOST_LOWER_CASE: usize = 10;
/// Other languages' short months, such as `set` and `out`, are as often English words.
const SHORTEST_MONTH: usize = 4;

/// The words of one subject, in lower case.
pub type TitlePhrase = Vec<String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    Same,
    /// They share some word.
    Related,
    /// One has no title that says anything.
    Unknown,
    Differ,
}

impl Agreement {
    /// What it adds to the strength of a fit.
    pub fn weight(self) -> f64 {
        match self {
            Self::Same => 1.0,
            Self::Related => 0.25,
            Self::Unknown | Self::Differ => 0.0,
        }
    }
}

/// The stems of the subjects of each of a concept's captions.
#[derive(Clone, Debug, Default)]
pub struct Titles(Vec<BTreeSet<String>>);

impl Titles {
    pub fn of(family: &Family) -> Self {
        let stems = |title: &str| {
            let words = phrases(title).into_iter().flatten().filter(|word| !is_filler(word));
            words.map(|word| stem(&word)).collect::<BTreeSet<_>>()
        };
        let of = |titles: &'_ Sample| {
            let titles = titles.values().map(stems).filter(|stems| !stems.is_empty());
            titles.unique().take(MOST_TITLES).collect_vec()
        };
        // A sheet's name is its section, and often its only title.
        let is_sheet = family.from_data && family.captions.distinct() == 0;
        Self(of(if is_sheet { &family.sections } else { &family.captions }))
    }

    pub fn absorb(&mut self, other: Self) {
        for title in other.0 {
            if self.0.len() < MOST_TITLES && !self.0.contains(&title) {
                self.0.push(title);
            }
        }
    }

    /// Of the two titles that agree best.
    pub fn agreement(&self, other: &Self) -> Agreement {
        let shares = self
            .0
            .iter()
            .cartesian_product(&other.0)
            .map(|(a, b)| 2.0 * a.intersection(b).count() as f64 / (a.len() + b.len()) as f64);
        match shares.max_by(f64::total_cmp) {
            None => Agreement::Unknown,
            Some(share) if share >= SAME_SHARE => Agreement::Same,
            Some(share) if share > 0.0 => Agreement::Related,
            Some(_) => Agreement::Differ,
        }
    }

    /// Whether all speak of increases or the like.
    pub fn tell_of_rises(&self) -> bool {
        let tells = |title: &BTreeSet<String>| title.iter().any(|stem| Term::Addition.is(stem));
        !self.0.is_empty() && self.0.iter().all(tells)
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.0.iter().flatten().unique().map(|word| key(("title", word)))
    }
}

/// Whether it is a clause or other prose, and says nothing of what its table shows. Its words tell
/// tables apart, but make poor names.
pub fn is_lead_in(title: &str) -> bool {
    let lower = words(title).filter(|word| word.starts_with(char::is_lowercase));
    let describes = Term::Below.is_in(title)
        || words(title).tuple_windows().any(|(a, b)| points_to_table(a, b));
    lower.clone().any(|word| Term::Obligation.is(word))
        || lower.count() > MOST_LOWER_CASE && !describes
}

/// `following table`
fn points_to_table(word: &str, next: &str) -> bool {
    Term::Caption.is(&stem(next)) && Term::Verb.is(word)
}

/// The subjects that a title may have. `Table 3: Harbour Board. Berth fees for night work, 2024` has
/// only `berth fees`.
pub fn phrases(title: &str) -> Vec<TitlePhrase> {
    let mut reader = TitleParser::default();
    let tokens = unbracketed(title);
    let tokens =
        tokens.split([' ', '_', '/', '\n']).filter(|token| !token.is_empty()).collect_vec();
    for (at, token) in tokens.iter().enumerate() {
        let word = token.trim_matches(|c: char| !c.is_alphanumeric());
        let word = word.trim_end_matches("'s").trim_end_matches("’s");
        let next = tokens.get(at + 1).copied().unwrap_or_default();
        reader.read(word, next, at == 0);
        if token.ends_with([':', ',', ';', '.']) && !word.contains('.')
            || word.is_empty() && *token != "&"
        {
            reader.close();
            reader.skipping &= token.ends_with(',');
        }
    }
    reader.close();
    reader.phrases
}

fn unbracketed(title: &str) -> String {
    let mut depth = 0_usize;
    let outside = title.chars().flat_map(|c| {
        let opens = matches!(c, '(' | '[' | '（');
        depth += usize::from(opens);
        let kept = (depth == 0).then_some(c);
        depth = depth.saturating_sub(usize::from(matches!(c, ')' | ']' | '）')));
        // A bracket or a dash parts two phrases, with or without spaces around it.
        let parts = opens || matches!(kept, Some('—' | '–'));
        if parts { " - ".chars().collect_vec() } else { kept.into_iter().collect() }
    });
    outside.collect()
}

#[derive(Default)]
struct TitleParser {
    phrases: Vec<TitlePhrase>,
    open: TitlePhrase,
    /// The open phrase is in capitals.
    in_capitals: Option<bool>,
    /// The words until the next break qualify a subject, or finish a sentence or a body's name.
    skipping: bool,
    /// A sentence has spoken of the table, so that its object is the table's subject.
    points_to_table: bool,
    /// How many phrases came before that sentence.
    before_sentence: Option<usize>,
}

impl TitleParser {
    fn read(&mut self, word: &str, next: &str, is_first: bool) {
        let lower = word.to_lowercase();
        let letters = word.chars().filter(|c| c.is_alphabetic()).count();
        let in_capitals = !word.contains(char::is_lowercase);
        if letters > LONGEST_INITIALS && self.in_capitals.replace(in_capitals) == Some(!in_capitals)
        {
            self.close();
            self.skipping = false;
        }
        let is_any = |terms: &[Term]| terms.iter().any(|term| term.is(&lower));
        let is_initials = in_capitals
            && letters <= LONGEST_INITIALS
            && word.is_ascii()
            && (self.in_capitals == Some(false) || next.contains(char::is_lowercase));
        let is_numbered =
            next.trim_end_matches([':', '.']).len() <= 1 || next.contains(char::is_numeric);
        if word.is_empty() {
            // A dash or an ampersand.
        } else if points_to_table(word, next) {
            // The title, if any, ended before `The following table`.
            self.close();
            (self.skipping, self.points_to_table) = (true, true);
            self.before_sentence = Some(self.phrases.len());
        } else if is_any(&[Term::Verb]) && !word.starts_with(char::is_uppercase) {
            self.close();
            self.skipping = !std::mem::take(&mut self.points_to_table);
        } else if is_any(&[Term::Organisation, Term::LegalForm]) {
            // The comma of `Acme, Inc.` closed the company's name as a phrase.
            if self.open.is_empty() && Term::LegalForm.is(word) {
                self.phrases.pop();
            }
            self.open.clear();
            self.skipping |= is_filler(next) && !Term::And.is(next);
        } else if word.contains(char::is_numeric) || is_month(&lower) {
            self.close();
            self.skipping = false;
        } else if is_any(&[Term::Qualifier, Term::ClauseOpener]) {
            // `In port` and `The following table shows details by port` have no other subject.
            self.close();
            self.skipping |= !is_first && self.before_sentence != Some(self.phrases.len());
        } else if is_any(&[
            Term::Figure,
            Term::Sheet,
            Term::Continued,
            Term::Note,
            Term::Total,
            Term::OtherDate,
        ]) || is_any(&[Term::Caption, Term::Division]) && is_numbered
            || Term::PeriodWording.is(&lower)
                && !is_filler(&lower)
                && !Term::Fiscal.opens(next)
                && letters > 2
            || !Gloss::Scale.find(&[word]).is_empty()
        {
            self.close();
        } else if !self.skipping && word.chars().count() > 1 && (!is_initials || is_filler(&lower))
        {
            self.open.push(lower);
        }
    }

    fn close(&mut self) {
        let mut phrase = std::mem::take(&mut self.open);
        // `Statewide report` needs its noun, and `Sales summary report` does not.
        let is_plain = |word: &String| Term::Boilerplate.is(word) || Term::Caption.is(&stem(word));
        let own = phrase.iter().filter(|word| !is_plain(word)).count();
        if own != 1 || phrase.len() != 2 {
            phrase.retain(|word| !is_plain(word));
        }
        let is_edge = |word: &String| {
            is_filler(word) || Term::Link.is(word) || Term::Length.is(word) && Term::Bound.is(word)
        };
        while phrase.pop_if(|last| is_edge(last)).is_some() {}
        // A heading may be said again as the sentence after it opens.
        let phrase = phrase.into_iter().skip_while(is_edge).unique().collect_vec();
        let is_time = |word: &String| {
            is_edge(word)
                || Term::Division.is(word)
                || Term::Time.is(&stem(word))
                || cardinal(word).is_some()
        };
        if !phrase.iter().all(is_time) {
            self.phrases.push(phrase);
        }
    }
}

fn is_month(word: &str) -> bool {
    word.parse::<chrono::Month>().is_ok() || word.len() >= SHORTEST_MONTH && month(word).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_gives_its_subjects_without_numbering_publishers_dates_or_qualifiers() {
        for (title, expected) in [
            ("Table 3: Meal allowances for night work", "meal allowances"),
            ("APPENDIX B – Berth fees (2024)", "berth fees"),
            ("NSF junior rates", "junior rates"),
            ("Alderwick Ferries Inc. CONDENSED BALANCE SHEETS (In millions)", "balance sheets"),
            ("Ferry crossings January - 2024 [continued]", "ferry crossings"),
            ("Cuadro 2: Capturas enero 2024", "capturas"),
            ("Set dinners", "set dinners"),
            ("The following table shows net sales by port", "net sales"),
            ("Nine Months Ended June 30", ""),
            ("Schedule 12", ""),
            ("The rates below apply to every member of the crew while at sea", "rates"),
        ] {
            let found = phrases(title).iter().map(|phrase| phrase.join(" ")).join("; ");
            assert_eq!(found, expected, "{title}");
        }
    }
}
