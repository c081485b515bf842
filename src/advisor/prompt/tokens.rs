//! Bounds on a text's token count, without a tokeniser.
//!
//! Every model has its own vocabulary, so no one tokeniser would be exact, and loading one costs
//! more than a whole round under rules. Costs are in hundredths of a token.

const TOKEN: u64 = 100;
/// A letter that commonly follows the one before it seldom starts a new token. Any other usually
/// does, and so does a capital.
const COMMON_LETTER: u64 = 10;
/// Few words longer than this are in a vocabulary, so the rest of one goes in small pieces.
const LONG_WORD: usize = 10;
const LATE_LETTER: u64 = 40;

/// For each letter from `a`, those that commonly follow it in English.
const FOLLOWERS: [&str; 26] = [
    "bcdgilmnprstuvy",
    "aeloy",
    "acehklortu",
    "aeios",
    "acdeflmnprstvwx",
    "aefior",
    "ehr",
    "aeiot",
    "acdefglmnorstv",
    "e",
    "e",
    "adeilosuy",
    "abeinop",
    "acdegiosty",
    "cdflmnoprstuvw",
    "aelopr",
    "u",
    "adeimostuy",
    "acehiopstu",
    "acehiorstuwy",
    "aelmnprst",
    "ei",
    "aehio",
    "t",
    "eop",
    "",
];

/// An estimate that errs high, and is never below a token per four bytes.
pub fn at_most(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let (mut total, mut letters) = (0, 0);
    for (index, &byte) in bytes.iter().enumerate() {
        letters = if byte.is_ascii_alphabetic() { letters + 1 } else { 0 };
        total += match byte {
            b' ' if bytes.get(index + 1).is_some_and(takes_a_space) => 0,
            _ if letters > 1 && !commonly_follows(bytes[index - 1], byte) => TOKEN,
            _ if letters > LONG_WORD => LATE_LETTER,
            _ if letters > 1 => COMMON_LETTER,
            // Many vocabularies spell out digits, and fall back to bytes outside ASCII.
            _ => TOKEN,
        };
    }
    total.div_ceil(TOKEN).max((bytes.len() as u64).div_ceil(4))
}

/// Whether a token that starts with this byte includes the space before it.
fn takes_a_space(byte: &u8) -> bool {
    byte.is_ascii_graphic() && !byte.is_ascii_digit()
}

fn commonly_follows(before: u8, letter: u8) -> bool {
    FOLLOWERS[usize::from(before.to_ascii_lowercase() - b'a')].as_bytes().contains(&letter)
}

/// A count that a server which read all of `text` would reach: a token for each word and for the
/// punctuation that ends one, or for every five characters if that is fewer.
pub fn at_least(text: &str) -> u64 {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stops = text.split_whitespace().filter(|chunk| !chunk.ends_with(char::is_alphanumeric));
    (words.count() + stops.count()).min(text.chars().count() / 5) as u64
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::super::{LlmTask, fixtures, propose};
    use super::*;
    use crate::config::TokenLimits;

    /// Words whose letters are drawn from each alphabet in turn.
    fn invented(alphabets: &[&str], length: usize, separator: &str) -> String {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut word = || -> String {
            let letters = alphabets.iter().cycle().take(length);
            letters.filter_map(|alphabet| rng.choice(alphabet.chars().collect_vec())).collect()
        };
        (0..200).map(|_| word()).join(separator)
    }

    fn propose_data() -> String {
        let corpus = fixtures::Corpus::of(20);
        let novel = corpus.novel();
        let planner = propose::Planner::new(corpus.brief(&novel), TokenLimits::default());
        planner.batches(&novel, propose::Asking::First).remove(0).prompt.data
    }

    #[test]
    fn real_tokenisers_count_within_the_bounds() {
        let letters = "abcdefghijklmnopqrstuvwxyz";
        let texts = [
            ("prose", LlmTask::Propose.instructions().to_owned()),
            ("families", propose_data()),
            ("numbers", (0..300).map(|n| format!("{}.{:02}", n * 7919, n % 100)).join(" ")),
            ("Chinese", "年度基本工资、加班费与各类津贴按职级发放。".repeat(9)),
            ("Japanese", "時間外勤務手当は、等級ごとに支給する。".repeat(9)),
            ("Korean", "직급별 연봉과 초과 근무 수당 ".repeat(9)),
            ("emoji", "🧾👩‍🔧🇳🇿 ".repeat(20)),
            (
                "German",
                "Die Zulage für Nachtarbeit richtet sich nach der Entgeltgruppe. ".repeat(9),
            ),
            ("Finnish", "Palkka maksetaan kuukausittain tehtavan vaativuuden mukaan. ".repeat(9)),
            ("syllables", invented(&["bdfgklmnprstvz", "aeiou"], 8, " ")),
            ("long syllables", invented(&["bdfgklmnprstvz", "aeiou"], 30, "_")),
            ("letters", invented(&[letters], 12, " ")),
            ("capitals", invented(&[&letters.to_uppercase()], 6, "_")),
            ("hashes", invented(&["0123456789abcdef"], 12, " ")),
            ("signs", invented(&["!#$%&()*+,-./:;<=>?@[]^_{|}~\"\\ \t"], 5, " ")),
        ];
        for tokeniser in [tiktoken_rs::cl100k_base().unwrap(), tiktoken_rs::o200k_base().unwrap()] {
            for (kind, text) in &texts {
                let counted = tokeniser.encode_ordinary(text).len() as u64;
                let bounds = at_least(text)..=at_most(text);
                assert!(bounds.contains(&counted), "{kind}: {counted} is outside {bounds:?}");
            }
            let text = propose_data();
            assert!(at_most(&text) < 2 * tokeniser.encode_ordinary(&text).len() as u64);
        }
    }

    #[test]
    fn no_estimate_is_below_a_token_per_four_bytes() {
        assert_eq!(at_most(&" statement".repeat(40)), 100);
        assert_eq!(at_most(""), 0);
    }
}
