//! What a line's labels say of it, before any adding up.

use std::collections::VecDeque;

use itertools::Itertools;

use crate::tidy::apply::Body;
use crate::tidy::draft::Field;
use crate::tidy::layout::{Layout, LineRole};
use crate::tidy::text::{is_sentence, strip_marks};
use crate::tidy::values::FormatKind;
use crate::vocabulary::{Term, words};

/// A row that has more cells of words than this is a record, whatever they say, unless it is the last.
const MOST_LABELS: usize = 3;
/// A row may close any of so many headings before it.
const OPEN_HEADINGS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TotalSign {
    /// `Total` and nothing else.
    Bare,
    /// `Total staff`.
    Named,
    /// It has no label, or a word among labels that are numbers.
    Unlabelled,
    /// It names a group and none of its members.
    Group,
    Average,
    Carried,
    None,
}

/// The claim of each line. `labels` are the columns that name the rows.
pub fn claims(layout: &Layout, body: &Body, labels: &[usize]) -> Vec<TotalSign> {
    let (fields, data) = (&body.draft.fields, layout.data_lines());
    let is_usual = |field: &&Field| {
        3 * data.clone().filter(|&line| field.values[line].is_empty()).count()
            <= data.clone().count()
    };
    let innermost = labels
        .last()
        .filter(|_| labels.len() <= MOST_LABELS)
        .map(|&column| &fields[column])
        .filter(is_usual);
    let last = data.clone().next_back();
    let claim = |line: usize| {
        let mut texts = texts(layout, body, line);
        let is_record = texts.clone().nth(MOST_LABELS).is_some();
        let mut filled = labels
            .iter()
            .map(|&column| &fields[column])
            .filter(|field| !field.values[line].is_empty());
        // Words that follow one another are names, as of townships after numbered wards.
        let is_odd = |field: &Field| {
            let is_named = |other: usize| {
                other < layout.lines.len()
                    && is_words(&field.values[other])
                    && claim_of(&field.values[other]).is_none()
            };
            matches!(field.kind(), FormatKind::Number | FormatKind::Date)
                && is_words(&field.values[line])
                && !is_named(line + 1)
                && !line.checked_sub(1).is_some_and(is_named)
        };
        match layout.lines[line].role {
            LineRole::Total => TotalSign::Bare,
            _ if layout.lines[line].pinned => TotalSign::None,
            LineRole::Data if is_record && Some(line) != last => TotalSign::None,
            LineRole::Data | LineRole::Foot => match texts.find_map(claim_of) {
                Some(claim) if !is_record || claim == TotalSign::Bare => claim,
                _ if is_record || labels.is_empty() => TotalSign::None,
                _ if filled.all(is_odd) => TotalSign::Unlabelled,
                _ if innermost.is_some_and(|field| field.values[line].is_empty()) => {
                    TotalSign::Group
                }
                _ => TotalSign::None,
            },
            _ => TotalSign::None,
        }
    };
    let mut claims = (0..layout.lines.len()).map(claim).collect_vec();
    for line in echoes(layout, body) {
        if claims[line] == TotalSign::None && !layout.lines[line].pinned {
            claims[line] = TotalSign::Group;
        }
    }
    claims
}

/// The rows that take up the words of a heading after others that do not, as `Net cash used in
/// investing activities` does under `Cash flows from investing activities`.
fn echoes(layout: &Layout, body: &Body) -> Vec<usize> {
    let telling = |line: usize| {
        let words = words(body.label(line).0).filter(|word| !Term::Link.is(word));
        words.map(str::to_lowercase).collect_vec()
    };
    let (mut headings, mut found, mut after_row) = (VecDeque::new(), Vec::new(), false);
    for (line, role) in layout.lines.iter().map(|line| line.role).enumerate() {
        if role == LineRole::Heading {
            headings.truncate(OPEN_HEADINGS - 1);
            headings.push_front(telling(line));
            after_row = false;
        } else if role == LineRole::Data && !headings.is_empty() {
            let own = telling(line);
            let is_echoed = |heading: &Vec<String>| {
                let shared = heading.iter().filter(|word| own.contains(word)).count();
                shared > 1 && 4 * shared >= 3 * heading.len()
            };
            let is_echo = headings.iter().any(is_echoed);
            found.extend((is_echo && after_row).then_some(line));
            after_row = !is_echo;
        }
    }
    found
}

fn is_words(value: &str) -> bool {
    value.contains(char::is_alphabetic)
}

/// Whether a line has only amounts.
pub fn is_unlabelled(body: &Body, line: usize) -> bool {
    !body
        .draft
        .fields
        .iter()
        .any(|field| is_words(&field.values[line]) && field.kind() == FormatKind::Text)
}

/// The words on a line. One that has none takes those of a heading directly above it.
pub fn texts<'b>(
    layout: &Layout,
    body: &'b Body,
    line: usize,
) -> impl Iterator<Item = &'b str> + Clone {
    let own = body
        .draft
        .fields
        .iter()
        .map(move |field| &field.values[line])
        .filter(|value| is_words(value));
    let above = line.checked_sub(1).filter(|&above| {
        layout.lines[above].role == LineRole::Heading && is_unlabelled(body, line)
    });
    let asides =
        [Some(line), above].into_iter().flatten().filter_map(|line| body.asides.get(&line));
    own.chain(asides.flat_map(|aside| &aside.cells).map(|(_, text)| &**text))
}

pub fn claim_of(label: &str) -> Option<TotalSign> {
    let label = strip_marks(label);
    // A footnote's number may follow the word.
    let adds_nothing = |word: &str| {
        Term::Total.is(word)
            || Term::TotalQualifier.is(word)
            || word.len() == 1 && word.starts_with(char::is_numeric)
    };
    let is_spaced = || {
        words(label).all(|word| word.chars().count() == 1) && Term::Total.is(&words(label).join(""))
    };
    if is_sentence(label) && !Term::Total.opens(label) {
        None
    } else if Term::Carried.is_in(label) {
        Some(TotalSign::Carried)
    } else if Term::Total.is_in(label) {
        Some(if words(label).all(adds_nothing) { TotalSign::Bare } else { TotalSign::Named })
    } else if Term::Average.is_in(label) {
        Some(TotalSign::Average)
    } else {
        is_spaced().then_some(TotalSign::Bare)
    }
}
