//! The words that reading knows, from packs: the built-in ones, and any that a user adds.
//!
//! Every language counts at once, since documents mix them. Nearly every step of reading asks about
//! some word, so the vocabulary is set for a whole reading ([`Vocabulary::apply`]) and not handed
//! from call to call.

mod gloss;
mod headers;
mod pack;
mod signs;
mod term;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use iso_currency::Currency;
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

pub use self::gloss::Gloss;
use self::headers::SetIndex;
pub use self::headers::{Sets, contrasts, is_slip, senses, singular, spelt_out, stem};
pub use self::pack::Pack;
pub use self::signs::{
    YEARS, is_currency_sign, is_dash, is_dashes, is_mark, is_minus, is_missing, is_year,
};
pub use self::term::Term;

const BUILT_IN: [&str; 12] = [
    include_str!("packs/signs.toml"),
    include_str!("packs/en.toml"),
    include_str!("packs/es.toml"),
    include_str!("packs/fr.toml"),
    include_str!("packs/de.toml"),
    include_str!("packs/it.toml"),
    include_str!("packs/pt.toml"),
    include_str!("packs/nl.toml"),
    include_str!("packs/pay.toml"),
    include_str!("packs/context.toml"),
    include_str!("packs/headers.toml"),
    include_str!("packs/model.toml"),
];

static STANDARD: LazyLock<Arc<Vocabulary>> = LazyLock::new(|| Arc::new(Vocabulary::with(&[])));

thread_local! {
    static CURRENT: RefCell<Arc<Vocabulary>> = RefCell::new(Arc::clone(&STANDARD));
}

/// All keys but those of `currencies` are [`fold`]ed.
#[derive(Debug, Default)]
pub struct Vocabulary {
    /// Each entry as it is written, with a bit for each of its terms.
    wholes: HashMap<String, u128>,
    /// A longer text is no entry, in bytes.
    longest: usize,
    /// Each entry by its first word, with the words after that.
    phrases: HashMap<String, Vec<(Term, Vec<String>)>>,
    months: HashMap<String, u32>,
    weekdays: HashSet<String>,
    cardinals: HashMap<String, u8>,
    ordinals: HashMap<String, u8>,
    currencies: HashMap<String, String>,
    measures: HashMap<String, String>,
    meanings: HashMap<String, Vec<gloss::GlossEntry>>,
    spellings: HashMap<String, Vec<String>>,
    synonyms: SetIndex,
    contrasts: SetIndex,
    /// Tesseract's name for each language, with its links, by which a text shows it.
    languages: Vec<(String, HashSet<String>)>,
}

impl Vocabulary {
    /// The built-in packs and then `added`, which win where the two disagree.
    pub fn with(added: &[Pack]) -> Self {
        let mut vocabulary = Self { currencies: currency_signs(), ..Self::default() };
        for text in BUILT_IN {
            vocabulary.add(&Pack::parse(text).expect("the built-in packs are valid"));
        }
        added.iter().for_each(|pack| vocabulary.add(pack));
        vocabulary
    }

    /// Does `work` with these words in force on this thread.
    pub fn apply<T>(self, work: impl FnOnce() -> T) -> T {
        let before = CURRENT.replace(Arc::new(self));
        let result = work();
        CURRENT.set(before);
        result
    }

    fn add(&mut self, pack: &Pack) {
        let key = |text: &str| fold(text.trim_end_matches('.')).into_owned();
        for (&term, entries) in &pack.words {
            entries.iter().for_each(|entry| self.add_entry(term, entry));
        }
        for locale in &pack.locales {
            self.months.extend(locale.months().map(|(name, number)| (key(name), number)));
            self.weekdays.extend(locale.weekdays().map(key));
            for set in locale.calendar_sets() {
                self.contrasts.add(set.iter().copied());
            }
        }
        pack.synonyms.iter().for_each(|line| self.synonyms.add(words(line)));
        pack.contrasts.iter().for_each(|line| self.contrasts.add(words(line)));
        for (short, full) in &pack.spellings {
            self.spellings.insert(stem(short), words(full).map(stem).collect());
        }
        for (&gloss, values) in &pack.meanings {
            for (value, phrases) in values {
                phrases.iter().for_each(|phrase| self.add_meaning(gloss, phrase, value));
            }
        }
        self.months.extend(pack.months.iter().map(|(name, number)| (key(name), number.0)));
        self.cardinals.extend(pack.cardinals.iter().map(|(word, &number)| (key(word), number)));
        self.ordinals.extend(pack.ordinals.iter().map(|(word, &number)| (key(word), number)));
        self.measures.extend(pack.measures.iter().map(|(word, name)| (key(word), name.clone())));
        self.currencies.extend(pack.currencies.clone());
        let links = pack.words.get(&Term::Link).into_iter().flatten().map(|word| key(word));
        self.languages.extend(pack.ocr.clone().map(|name| (name, links.collect())));
    }

    fn add_meaning(&mut self, gloss: Gloss, phrase: &str, value: &str) {
        let mut words = words(phrase).map(|word| fold(word).into_owned());
        if let Some(first) = words.next() {
            let entry = gloss::GlossEntry { gloss, tail: words.collect(), value: value.to_owned() };
            self.meanings.entry(first).or_default().push(entry);
        }
    }

    fn add_entry(&mut self, term: Term, entry: &str) {
        let folded = fold(entry);
        // Accents that are typed apart from their letters take more room.
        self.longest = self.longest.max(2 * entry.len());
        *self.wholes.entry(folded.to_string()).or_default() |= term.bit();
        let mut words = words(&folded).map(str::to_owned);
        if let Some(first) = words.next() {
            self.phrases.entry(first).or_default().push((term, words.collect()));
        }
    }
}

fn with_current<T>(ask: impl FnOnce(&Vocabulary) -> T) -> T {
    CURRENT.with_borrow(|vocabulary| ask(vocabulary))
}

/// The signs that no one takes for a word. `L` and `K` are as often litres and thousands.
fn currency_signs() -> HashMap<String, String> {
    let currencies = (0..1000).filter_map(Currency::from_numeric);
    let current = currencies.filter(|currency| currency.is_superseded().is_none());
    let by_sign = current.map(|currency| (currency.symbol().symbol, currency)).into_group_map();
    let signs = by_sign.into_iter().filter(|(sign, _)| sign.contains('$') || !sign.is_ascii());
    signs
        .map(|(sign, users)| match users[..] {
            [only] => (sign, only.code().to_owned()),
            _ => (sign.clone(), sign),
        })
        .collect()
}

/// `text` in lower case and without accents.
fn fold(text: &str) -> Cow<'_, str> {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    if !text.is_ascii() {
        text.nfd().filter(|c| !is_accent(c)).flat_map(char::to_lowercase).collect()
    } else if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

/// The runs of letters and digits.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The number of a month, from its name or its usual short form.
pub fn month(word: &str) -> Option<u32> {
    with_current(|known| known.months.get(&*fold(word)).copied())
}

pub fn is_weekday(word: &str) -> bool {
    with_current(|known| known.weekdays.contains(&*fold(word)))
}

/// The 2 of `two`.
pub fn cardinal(word: &str) -> Option<u8> {
    with_current(|known| known.cardinals.get(&*fold(word)).copied())
}

/// The 2 of `second`.
pub fn ordinal(word: &str) -> Option<u8> {
    with_current(|known| known.ordinals.get(&*fold(word)).copied())
}

/// The name that a noun such as `Salaries` gives a column of amounts.
pub fn measure(word: &str) -> Option<String> {
    with_current(|known| known.measures.get(&*fold(word)).cloned())
}

/// The ISO code that a sign or a code stands for, or else the sign if several currencies share it.
pub fn currency(sign: &str) -> Option<String> {
    let coded = || Currency::from_code(sign).filter(|found| !found.is_special());
    with_current(|known| known.currencies.get(sign).cloned())
        .or_else(|| coded().map(|found| found.code().to_owned()))
}

/// Tesseract's name for the language whose small words are commonest in `text`, if it has any.
pub fn language(text: &str) -> Option<String> {
    let words = words(text).map(fold).collect_vec();
    with_current(|known| {
        let counted = known.languages.iter().rev().map(|(name, links)| {
            (words.iter().filter(|&word| links.contains(&**word)).count(), name)
        });
        let (count, name) = counted.max_by_key(|&(count, _)| count)?;
        (count > 0).then(|| name.clone())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_phrases_are_found_whatever_their_case_and_accents() {
        assert!(Term::Carried.is_in("Balance BROUGHT forward:"));
        assert!(!Term::Carried.is_in("Brought in"));
        assert!(Term::Average.opens("MÉDIA anual") && !Term::Average.opens("Anual média"));
        assert!(Term::Missing.is("N/A") && !Term::Missing.is("n a"));
    }

    #[test]
    fn each_language_names_its_months() {
        for name in ["Sept", "septiembre", "septembre", "settembre", "setembro", "September"] {
            assert_eq!(month(name), Some(9), "{name}");
        }
        assert_eq!(
            ["März", "maart", "févr", "Marching"].map(month),
            [Some(3), Some(3), Some(2), None]
        );
    }

    #[test]
    fn a_sign_gives_a_code_only_where_it_settles_the_currency() {
        let found = ["€", "zł", "R$", "£", "CHF", "$", "kr"].map(|sign| currency(sign).unwrap());
        assert_eq!(found, ["EUR", "PLN", "BRL", "GBP", "CHF", "$", "kr"]);
        assert_eq!(["L", "kg", "usd"].map(currency), [None, None, None]);
    }

    #[test]
    fn a_text_shows_its_language() {
        assert_eq!(language("Zahl der Fälle nach Alter und Ort").as_deref(), Some("deu"));
        assert_eq!(language("12 34"), None);
    }

    #[test]
    fn an_added_pack_counts_only_while_it_is_applied() {
        let polish = Pack::parse("locales = ['pl_PL']\n[words]\ntotal = ['razem']").unwrap();
        let ask = || (Term::Total.is("Razem"), Term::Total.is("Total"), month("lutego"));
        assert_eq!(Vocabulary::with(&[polish]).apply(ask), (true, true, Some(2)));
        assert_eq!(ask(), (false, true, None));
    }

    #[test]
    fn a_bad_pack_is_refused_with_its_line() {
        for (text, start) in [
            ("[words]\n\ntotl = ['x']", "line 3: unknown variant `totl`"),
            ("\nlocales = ['xx']", "line 2: there is no locale"),
            ("[months]\nfoo = 13", "line 2: months go from"),
        ] {
            let message = Pack::parse(text).unwrap_err().to_string();
            assert!(message.starts_with(start), "{message}");
        }
    }
}
