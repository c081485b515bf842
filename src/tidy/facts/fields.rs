//! Labelled fields on a document's first page: `Invoice number: A-1042`.

use itertools::Itertools;

use crate::model::context::{Fact, FactOrigin};
use crate::model::grid::{Grid, Passage, SourceKind};
use crate::model::names::normalise;
use crate::tidy::values::Habits;
use crate::tidy::values::date::Moment;
use crate::tidy::values::number::{Amount, DecimalMark};
use crate::vocabulary::{Term, words};

/// A file with no pages has its fields within a page's worth of lines.
const MOST_LINES: usize = 80;
/// Fields that are set in columns make a grid of no more rows.
const MOST_GRID_ROWS: usize = 20;
const MOST_LABEL_WORDS: usize = 4;
/// A longer value is a sentence.
const MOST_VALUE_WORDS: usize = 8;

/// The lines of the first page that may hold fields, with a tab between the cells of a grid's row.
pub fn field_lines(kind: SourceKind, prose: &[Passage], grids: &[Grid]) -> Vec<String> {
    let first = prose.iter().filter(|passage| passage.page == 1);
    let lines = first.flat_map(|passage| passage.text.lines().take(MOST_LINES)).map(str::to_owned);
    let small = grids.iter().take_while(|grid| grid.page == 1 && kind != SourceKind::Csv);
    let rows = small.filter(|grid| grid.height() <= MOST_GRID_ROWS).flat_map(|grid| {
        (0..grid.height()).map(|row| grid.row(row).filter(|cell| !cell.is_empty()).join("\t"))
    });
    lines.chain(rows.take(MOST_LINES)).filter(|line| line.contains(':')).collect()
}

/// A label that recurs with other values is a column of some list, and no fact.
pub fn read(lines: &[String], habits: &Habits) -> Vec<Fact> {
    let fields = lines.iter().flat_map(|line| fields(line)).unique().collect_vec();
    // By itself, a word after a gap is as likely a code in the margin of a heading.
    if fields.len() == 1 && !lines.iter().any(|line| line.contains(": ")) {
        return Vec::new();
    }
    let counts = fields.iter().counts_by(|(name, _)| name.clone());
    let single = fields.into_iter().filter(|(name, _)| counts[name] == 1);
    let fact = |(name, value): (String, &str)| Fact {
        name,
        value: canonical(value, habits).unwrap_or_else(|| value.split_whitespace().join(" ")),
        page: Some(1),
        origin: FactOrigin::Field,
    };
    single.map(fact).collect()
}

/// A value follows its label's colon, or else stands in the next cell.
fn fields(line: &str) -> Vec<(String, &str)> {
    let cells = line.split('\t').map(str::trim).collect_vec();
    let field = |(index, cell): (usize, &&'_ str)| {
        let next = || cells.get(index + 1).copied().filter(|next| !next.ends_with(':'));
        let (label, value) = match cells[index].split_once(": ") {
            Some((label, value)) => (label, value.trim()),
            None => (cell.strip_suffix(':')?, next()?),
        };
        (is_label(label) && is_value(value)).then(|| (normalise(label), value))
    };
    cells.iter().enumerate().filter_map(field).collect()
}

/// Not `Table 3`, `Note` or `Source`, which open other things.
fn is_label(text: &str) -> bool {
    let opens_other = [Term::Caption, Term::Figure, Term::Note, Term::Division];
    text.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        && !text.contains(char::is_numeric)
        && words(text).count() <= MOST_LABEL_WORDS
        && !opens_other.iter().any(|term| term.opens(text))
        && !Term::Verb.is_in(text)
}

fn is_value(text: &str) -> bool {
    (1..=MOST_VALUE_WORDS).contains(&text.split_whitespace().count())
        && text.contains(char::is_alphanumeric)
        && !text.contains(": ")
        && !text.ends_with([',', ';', ':'])
}

/// The day that a text names by itself, as canonical text: `15/11/2025` does, and `01/07/2025` does not.
pub fn day(text: &str) -> Option<String> {
    Moment::parse(text).and_then(|_| canonical(text, &Habits::default()))
}

/// None if it is no date or amount, or could be read in two ways.
fn canonical(text: &str, habits: &Habits) -> Option<String> {
    if let Some(moment) = Moment::parse(text) {
        let order = moment.requires().or(habits.sure_order(moment))?;
        let day = moment.day(order).filter(|_| moment.time.is_none())?;
        return Some(day.to_string());
    }
    let amount = Amount::parse(text).filter(|amount| amount.currency.is_some())?;
    let marks =
        [DecimalMark::Point, DecimalMark::Comma].into_iter().filter(|&mark| amount.fits(mark));
    let usual = habits
        .mark()
        .or((amount.is_plain() || amount.implies_point()).then_some(DecimalMark::Point));
    let mut value = String::new();
    amount.write(marks.exactly_one().ok().or(usual)?, &mut value);
    Some(value)
}
