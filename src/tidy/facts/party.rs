//! The two sides in `Agreement between A and B`.

use itertools::Itertools;

use crate::model::context::{Fact, FactOrigin, PARTY};
use crate::model::grid::Passage;
use crate::vocabulary::{Term, month, words};

/// The side that is not the [`PARTY`].
const OTHER_PARTY: &str = "other_party";
/// The contract is named within so many words before `between`.
const LEAD_WORDS: usize = 10;
/// The first side may have its address after it.
const LONGEST_SIDE: usize = 24;
const LONGEST_NAME: usize = 12;
/// The second side may have no name, as in `those of its employees`.
const STAFF_WORDS: usize = 4;

#[derive(Clone, Copy)]
struct Token<'t> {
    text: &'t str,
    opens_line: bool,
}

/// The party is the side that is no union, or else the first.
pub fn read(cover: &[Passage]) -> Vec<Fact> {
    let found = cover.iter().find_map(|Passage { page, text }| Some((*page, sides(text)?)));
    let Some((page, mut sides)) = found else { return Vec::new() };
    sides.sort_by_key(|name| {
        let is_employer = Term::Organisation.is_in(name) || Term::LegalForm.is_in(name);
        (Term::Union.is_in(name), !is_employer)
    });
    let fact = |(name, value): (&str, String)| Fact {
        name: name.to_owned(),
        value,
        page: Some(page),
        origin: FactOrigin::Cover,
    };
    [PARTY, OTHER_PARTY].into_iter().zip(sides).map(fact).collect()
}

fn sides(page: &str) -> Option<Vec<String>> {
    let tokens = page.lines().flat_map(|line| {
        line.split_whitespace().enumerate().map(|(at, text)| Token { text, opens_line: at == 0 })
    });
    let tokens = tokens.collect_vec();
    let mut starts = tokens.iter().positions(|token| Term::Between.is(bare(token.text)));
    starts.find_map(|start| {
        let lead = &tokens[start.saturating_sub(LEAD_WORDS)..start];
        let rest = &tokens[start + 1..];
        let and = divide(rest).filter(|_| lead.iter().any(|one| Term::Contract.is_in(one.text)))?;
        let (first, second) = (name(&rest[..and])?, &rest[and + 1..]);
        let is_staff = second.iter().take(STAFF_WORDS).any(|one| Term::Staff.is(bare(one.text)));
        match name(second) {
            Some(second) => Some(vec![first, second]),
            None => (is_staff && !Term::Union.is_in(&first)).then(|| vec![first]),
        }
    })
}

/// The `and` between the sides. One within a name, as in `Ports and Harbours Board`, seldom stands
/// at the edge of a line or before `the`.
fn divide(tokens: &[Token<'_>]) -> Option<usize> {
    let ands = tokens.iter().take(LONGEST_SIDE).positions(|token| Term::And.is(token.text));
    let is_plain = |&at: &usize| {
        let next = tokens.get(at + 1);
        tokens[at].opens_line
            || next.is_some_and(|next| next.opens_line || Term::Link.is(next.text))
    };
    ands.clone().find(is_plain).or_else(|| ands.clone().next())
}

/// The capitalised words with which `tokens` start, as far as they can be one name.
fn name(tokens: &[Token<'_>]) -> Option<String> {
    let tokens = tokens.iter().skip_while(|token| Term::Link.is(token.text)).collect_vec();
    let mut name: Vec<&str> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let word = bare(token.text);
        let is_link = Term::Link.is(word) || token.text == "&";
        let is_named = name
            .iter()
            .any(|word| [Term::Union, Term::Organisation].iter().any(|term| term.is(bare(word))));
        let next_is_date =
            tokens.get(at + 1).is_some_and(|next| next.text.contains(char::is_numeric));
        let ends = Term::AsOf.is(word)
            || Term::Qualifier.is(word)
            || Term::Contract.is(word)
            || month(word).is_some() && next_is_date
            || token.text.starts_with('(')
            || word.starts_with(char::is_lowercase) && !is_link
            || token.opens_line && word.starts_with(char::is_numeric)
            // `School District` goes on in `of Salem`, and `Board of Education` in a line of capitals.
            || token.opens_line && is_named && !is_link && !continues(&tokens[at..]);
        if ends {
            break;
        }
        name.push(token.text);
        if Term::LegalForm.is(word) || token.text.ends_with(['.', ';']) && word.len() > "Dept".len()
        {
            break;
        }
    }
    while name.pop_if(|last| Term::Link.is(last)).is_some() {}
    let name = name.join(" ");
    let is_name = (2..=LONGEST_NAME).contains(&words(&name).count());
    is_name.then(|| name.trim_end_matches([',', ';']).to_owned())
}

/// Whether the line that `tokens` start with names an organisation too.
fn continues(tokens: &[&Token<'_>]) -> bool {
    let line = tokens.iter().enumerate().take_while(|(at, token)| *at == 0 || !token.opens_line);
    line.map(|(_, token)| bare(token.text)).any(|word| Term::Organisation.is(word))
}

fn bare(token: &str) -> &str {
    token.trim_matches(|c: char| !c.is_alphanumeric())
}
