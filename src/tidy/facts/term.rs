//! The days from which and to which a contract is valid.

use std::ops::Range;
use std::sync::LazyLock;

use chrono::NaiveDate;
use itertools::Itertools;
use regex::Regex;

use crate::model::context::{Fact, FactOrigin, VALID_FROM, VALID_TO};
use crate::model::grid::Passage;
use crate::tidy::time::{Mention, mentions};
use crate::tidy::values::Habits;
use crate::vocabulary::{Term, is_dashes, words};

/// A shorter span is a quarter that is reported on, or a window for some vote.
const SHORTEST_TERM_DAYS: i64 = 180;
/// `to and including` is the longest that joins two dates on a cover.
const MOST_JOINING_WORDS: usize = 3;
/// The document speaks of itself within so many words of its sentence's start.
const SUBJECT_WORDS: usize = 8;
/// The verb stands within so many words before its date.
const LEAD_WORDS: usize = 8;

/// A date, and where it is in its text.
type Day = (Range<usize>, NaiveDate);

/// The span of dates on the cover, or else what the sentences about the document agree on.
pub fn read(cover: &[Passage], prose: &[Passage], habits: &Habits) -> Vec<Fact> {
    let fact = |name: &str, day: NaiveDate, page: u32, origin: FactOrigin| Fact {
        name: name.to_owned(),
        value: day.to_string(),
        page: Some(page),
        origin,
    };
    let on_cover = cover.iter().find_map(|one| Some((one.page, span(&one.text, habits)?)));
    if let Some((page, (from, to))) = on_cover {
        let ends = [(VALID_FROM, from), (VALID_TO, to)];
        return ends.map(|(name, day)| fact(name, day, page, FactOrigin::Cover)).into();
    }
    let clauses = prose.iter().flat_map(|Passage { page, text }| {
        dated_sentences(text).flat_map(|text| clause(text, habits)).map(|said| (*page, said))
    });
    let clauses = clauses.collect_vec();
    let agreed = |name: &'static str| {
        let mut said = clauses.iter().filter(|(_, (of, _))| *of == name);
        let day = said.clone().map(|(_, (_, day))| *day).all_equal_value().ok()?;
        Some(fact(name, day, said.next()?.0, FactOrigin::Clause))
    };
    [VALID_FROM, VALID_TO].into_iter().filter_map(agreed).collect()
}

/// The first `D1 to D2`, and any that extends it from the next day.
fn span(text: &str, habits: &Habits) -> Option<(NaiveDate, NaiveDate)> {
    let spans =
        days(text, habits).into_iter().tuple_windows().filter_map(|(from, to): (Day, Day)| {
            let between = text.get(from.0.end..to.0.start)?.trim_matches([' ', ',', '\n', '\t']);
            let joins = is_dashes(between)
                || Term::Until.opens(between) && words(between).count() <= MOST_JOINING_WORDS;
            (joins && (to.1 - from.1).num_days() >= SHORTEST_TERM_DAYS).then_some((from.1, to.1))
        });
    spans.reduce(
        |term, next| if term.1.succ_opt() == Some(next.0) { (term.0, next.1) } else { term },
    )
}

/// The sentences that have a year. Few do, so a long document costs little.
fn dated_sentences(text: &str) -> impl Iterator<Item = &str> {
    static YEAR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:19|20)[0-9]{2}").expect("the pattern is valid"));
    static STOP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:[a-z)]|[0-9]{4})\.[ \t\n]").expect("the pattern is valid")
    });
    let stops = YEAR.is_match(text).then(|| STOP.find_iter(text).map(|stop| stop.end()));
    let edges = [0].into_iter().chain(stops.into_iter().flatten()).chain([text.len()]);
    edges.tuple_windows().map(|(start, end)| &text[start..end]).filter(|one| YEAR.is_match(one))
}

/// What a sentence says of the document's term. `on 1 May or on approval` settles nothing.
fn clause(sentence: &str, habits: &Habits) -> Vec<(&'static str, NaiveDate)> {
    let mut lines = sentence.lines().map(|line| words(line).take(SUBJECT_WORDS).join(" "));
    if !lines.any(|opening| Term::Itself.is_in(&opening)) {
        return Vec::new();
    }
    let (mut said, mut start) = (Vec::new(), 0);
    for (span, day) in days(sentence, habits) {
        let before = sentence.get(start..span.start).unwrap_or_default();
        let lead = words(before).tail(LEAD_WORDS).join(" ");
        let is_subject = Term::Itself.is_in(before);
        let name = if Term::Alternative.opens(&sentence[span.end..]) {
            None
        } else if Term::Expires.is_in(&lead) && (is_subject || !said.is_empty()) {
            Some(VALID_TO)
        } else if said.is_empty() {
            (is_subject && Term::InForce.is_in(before) && is_own_verb(before)).then_some(VALID_FROM)
        } else {
            Term::Until.is_in(&words(before).tail(MOST_JOINING_WORDS).join(" ")).then_some(VALID_TO)
        };
        said.extend(name.map(|name| (name, day)));
        start = span.end;
    }
    said.into_iter().unique_by(|(name, _)| *name).collect()
}

/// Whether the document is what takes effect, and is not only mentioned, as in `the rates in this
/// agreement take effect`.
fn is_own_verb(before: &str) -> bool {
    let words = words(before).collect_vec();
    let at =
        (0..words.len()).rfind(|&at| Term::Itself.opens(&words[at..].iter().take(2).join(" ")));
    at.is_some_and(|at| {
        let is_object = at > 0 && Term::Qualifier.is(words[at - 1]);
        !is_object && words.len() - at <= 2 * LEAD_WORDS
    })
}

/// Those that can be read in only one way.
fn days(text: &str, habits: &Habits) -> Vec<Day> {
    let day = |Mention { span, moment, order }| {
        Some((span, moment.day(order.or(habits.sure_order(moment))?)?))
    };
    mentions(text).filter_map(day).collect()
}
