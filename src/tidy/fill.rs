//! On a page, a label is printed once for a group of rows, at its top or its middle. Where no
//! merged cell records the group, it is worked out here.

use std::ops::Range;

use itertools::Itertools;

use super::draft::{Draft, Field, Origin};
use super::grade::{Grade, is_qualifier};
use super::text::{append_line, is_sentence, opens_note};
use super::values::Kind;
use crate::model::texts::Texts;

/// A label and the rows that it is printed on.
struct Label {
    text: String,
    rows: Range<usize>,
}

/// Fills the blanks of the label columns, which are those to the left of the first amounts.
/// `breaks` are the rows that come directly after a heading or a barrier.
pub fn fill_labels(draft: &mut Draft, breaks: &[usize]) {
    let Some(amounts) = draft.fields.iter().position(Field::is_measure) else { return };
    for index in (0..amounts).rev() {
        let field = &draft.fields[index];
        let outermost = draft.fields[..index].iter().all(|f| f.origin != Origin::Column);
        // The innermost of several label columns names single rows, so its blanks are real.
        let groups_rows = outermost || index + 1 < amounts || is_graded(field);
        if field.origin != Origin::Column || field.kind != Kind::Text || !groups_rows {
            continue;
        }
        if field.printed.iter().any(str::is_empty) {
            let starts = restarts(&draft.fields[index + 1..=amounts], breaks, draft.rows());
            let filled = fill(&field.printed, &starts);
            draft.fields[index].values = filled.clone();
            draft.fields[index].printed = filled;
        }
    }
}

fn is_graded(field: &Field) -> bool {
    let labels = field.printed.iter().filter(|text| !text.is_empty());
    labels.clone().filter(|text| Grade::parse(text).is_some()).count() * 2 > labels.count()
}

fn fill(cells: &Texts, starts: &[usize]) -> Texts {
    let labels = labels(cells, starts);
    let mut filled = cells.iter().collect_vec();
    for (label, group) in labels.iter().zip(groups(&labels, starts, cells.len())) {
        if !is_sentence(&label.text) && !opens_note(&label.text) {
            filled[group].fill(&label.text);
        }
    }
    filled.into_iter().collect()
}

/// The labels of a column, with those that wrap onto the next row made whole.
fn labels(cells: &Texts, starts: &[usize]) -> Vec<Label> {
    let mut labels: Vec<Label> = Vec::new();
    for (row, text) in cells.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
        match labels.last_mut().filter(|last| last.rows.end == row) {
            Some(last) if cells[row - 1] == *text => last.rows.end += 1,
            Some(last) if !starts.contains(&row) && wraps(last, text) => {
                append_line(&mut last.text, text);
                last.rows.end += 1;
            }
            _ => labels.push(Label { text: text.to_owned(), rows: row..row + 1 }),
        }
    }
    labels
}

/// Whether `next` is the second line of a label: `Senior` and `Level 2`, or a name in brackets.
fn wraps(label: &Label, next: &str) -> bool {
    let unfinished = label.text.ends_with(['/', '-', '&', ','])
        || !label.text.contains(char::is_numeric)
            && Grade::parse(next).is_some_and(|g| g.is_bare_rank());
    label.rows.len() == 1 && (unfinished || next.starts_with('(') && !is_qualifier(next))
}

/// The rows at which a new group seems to begin, because the column beside the labels starts over.
fn restarts(inner: &[Field], breaks: &[usize], rows: usize) -> Vec<usize> {
    let Some(field) = inner.first().filter(|_| inner.len() > 1) else { return breaks.to_vec() };
    let cells = &field.values;
    let pairs = (1..rows).filter_map(|row| Some((field.number(row - 1)?, field.number(row)?)));
    let rising = pairs.clone().filter(|(a, b)| b > a).count() * 2 >= pairs.count();
    let restarts = |&row: &usize| {
        let grades = Grade::parse(&cells[row - 1]).zip(Grade::parse(&cells[row]));
        match (field.number(row - 1), field.number(row), grades) {
            (Some(above), Some(step), _) if rising => step <= above,
            (Some(above), Some(step), _) => step >= above,
            (.., Some((above, grade))) => above.key() != grade.key(),
            _ => !cells[row].is_empty() && cells[row] == cells[0],
        }
    };
    (1..rows).filter(restarts).merge(breaks.iter().copied()).dedup().collect()
}

/// The rows that each label stands for.
fn groups(labels: &[Label], starts: &[usize], rows: usize) -> Vec<Range<usize>> {
    let Some(first) = labels.first() else { return Vec::new() };
    let centred = first.rows.start > 0;
    let mut groups = Vec::with_capacity(labels.len());
    let mut start = 0;
    for (index, label) in labels.iter().enumerate() {
        let end = labels.get(index + 1).map_or(rows, |next| {
            let possible = label.rows.end..=next.rows.start;
            let mirrored = label.rows.end + (label.rows.start - start);
            let expected = if centred { mirrored.min(next.rows.start) } else { next.rows.start };
            let evident = starts.iter().copied().filter(|row| possible.contains(row));
            evident.min_by_key(|row| row.abs_diff(expected)).unwrap_or(expected)
        });
        groups.push(start..end);
        start = end;
    }
    groups
}
