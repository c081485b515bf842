//! On a page, a label is printed once for a group of rows, at its top or its middle. Where no
//! merged cell records the group, it is worked out here.

use std::ops::Range;

use itertools::Itertools;

use super::draft::{Draft, Field, Origin};
use super::grade::{Grade, is_qualifier};
use super::text::{append_line, is_sentence, opens_note};

use crate::model::grid::SourceKind;
use crate::model::texts::Texts;

/// A column that labels groups has a blank at least this often.
const ROWS_PER_BLANK: usize = 3;
/// One label may wrap over this many rows.
const WRAPPED_ROWS: usize = 2;

/// A label and the rows that it is printed on.
struct Label {
    text: String,
    rows: Range<usize>,
    /// It is merged over its rows, or printed on each, so they are all that it stands for.
    bounded: bool,
}

/// Fills the blanks of the label columns, which are those to the left of the first amounts.
/// `breaks` are the rows that come directly after a heading or a barrier.
pub fn fill_labels(draft: &mut Draft, breaks: &[usize], kind: SourceKind) {
    let Some(amounts) = draft.fields.iter().position(Field::is_measure) else { return };
    for index in (0..amounts).rev() {
        let field = &draft.fields[index];
        let outermost = draft.fields[..index].iter().all(|f| f.origin != Origin::Column);
        // The innermost of several label columns names single rows, so its blanks are real. So
        // are a few blanks among many labels, and those of a web page, which is often a data file.
        let blanks = field.printed.iter().filter(|text| text.is_empty()).count();
        let sparse =
            kind.is_prose() && !is_one_run(field) && blanks * ROWS_PER_BLANK >= draft.rows();
        let groups_rows = sparse && (outermost || index + 1 < amounts) || is_graded(field);
        if field.origin != Origin::Column || !groups_rows {
            continue;
        }
        let starts = restarts(&draft.fields[index + 1..=amounts], draft.rows());
        let Field { printed, values, addresses, .. } = &mut draft.fields[index];
        let origins;
        (*printed, origins) = fill(printed, &starts, breaks, &draft.pages);
        (*values, _) = fill(values, &starts, breaks, &draft.pages);
        *addresses = addresses.select(origins.into_iter());
    }
}

/// Whether different labels follow one another with no blank between, as those of single rows do.
fn is_one_run(field: &Field) -> bool {
    let runs = field.printed.iter().map(str::is_empty).dedup().filter(|blank| !blank).count();
    runs == 1
        && field.printed.iter().filter(|text| !text.is_empty()).unique().count() > WRAPPED_ROWS
}

fn is_graded(field: &Field) -> bool {
    let labels = field.printed.iter().filter(|text| !text.is_empty());
    labels.clone().filter(|text| Grade::parse(text).is_some()).count() * 2 > labels.count()
}

/// The filled cells, and the row on which each is printed.
fn fill(cells: &Texts, starts: &[usize], breaks: &[usize], pages: &[u32]) -> (Texts, Vec<usize>) {
    let labels = labels(cells, starts);
    let groups = match Alignment::of(&labels, starts, cells.len()) {
        Alignment::Top => groups_below(&labels, breaks, pages),
        alignment => {
            let evident = starts.iter().merge(breaks).copied().collect_vec();
            groups_around(&labels, alignment, &evident, cells.len())
        }
    };
    let mut filled = cells.iter().zip(0..).collect_vec();
    for (label, group) in labels.iter().zip(groups).chain(sole_labels(&labels, starts, cells.len()))
    {
        if !is_sentence(&label.text) && !opens_note(&label.text) {
            for row in group {
                let printed_on = if cells[row] == label.text { row } else { label.rows.start };
                filled[row] = (&label.text, printed_on);
            }
        }
    }
    (filled.iter().map(|(text, _)| text).collect(), filled.iter().map(|(_, row)| *row).collect())
}

/// The labels of a column, with those that wrap onto the next row made whole.
fn labels(cells: &Texts, starts: &[usize]) -> Vec<Label> {
    let mut labels: Vec<Label> = Vec::new();
    for (row, text) in cells.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
        match labels.last_mut().filter(|last| last.rows.end == row) {
            Some(last) if cells[row - 1] == *text => {
                (last.rows.end, last.bounded) = (row + 1, true)
            }
            Some(last) if starts.binary_search(&row).is_err() && wraps(last, text) => {
                append_line(&mut last.text, text);
                last.rows.end += 1;
            }
            _ => labels.push(Label { text: text.to_owned(), rows: row..row + 1, bounded: false }),
        }
    }
    labels
}

/// Whether `next` is the second line of a label: `Senior` and `Level 2`, or a name in brackets.
fn wraps(label: &Label, next: &str) -> bool {
    let broken =
        label.text.strip_suffix('-').is_some_and(|stem| stem.ends_with(char::is_alphabetic));
    let unfinished = broken
        || label.text.ends_with(['/', '&', ','])
        || !label.text.contains(char::is_numeric)
            && Grade::parse(next).is_some_and(|g| g.is_bare_rank());
    label.rows.len() == 1 && (unfinished || next.starts_with('(') && !is_qualifier(next))
}

/// The rows at which a new group seems to begin, because the column beside the labels starts over.
fn restarts(inner: &[Field], rows: usize) -> Vec<usize> {
    let Some(field) = inner.first().filter(|_| inner.len() > 1) else { return Vec::new() };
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
    (1..rows).filter(restarts).collect()
}

/// Where in its group each label is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Alignment {
    Top,
    Middle,
    Bottom,
}

impl Alignment {
    fn of(labels: &[Label], starts: &[usize], rows: usize) -> Self {
        let (Some(first), Some(last)) = (labels.first(), labels.last()) else { return Self::Top };
        let at_starts = labels[1..].iter().filter(|l| starts.binary_search(&l.rows.start).is_ok());
        let off_starts = starts.len() + 1 == labels.len() && at_starts.count() < starts.len();
        if labels.iter().any(|label| label.bounded) || first.rows.start == 0 && !off_starts {
            Self::Top
        } else if last.rows.end == rows {
            Self::Bottom
        } else {
            Self::Middle
        }
    }
}

/// Each label stands for the blanks below it. One whose rows are already known goes on only over
/// a page break, which cuts merged cells, and then as far as the next barrier.
fn groups_below(labels: &[Label], breaks: &[usize], pages: &[u32]) -> Vec<Range<usize>> {
    let nexts = labels.iter().skip(1).map(|next| next.rows.start).chain([pages.len()]);
    let group = |(label, next): (&Label, usize)| {
        let Range { start, end } = label.rows;
        if !label.bounded {
            return start..next;
        }
        let cut = pages.get(end).is_some_and(|&page| page > pages[end - 1]);
        let barrier = from(breaks, end).first().copied().unwrap_or(next);
        start..if cut { barrier.min(next) } else { end }
    };
    labels.iter().zip(nexts).map(group).collect()
}

/// Groups end at the `evident` row nearest to where the labels' alignment puts their end.
fn groups_around(
    labels: &[Label],
    alignment: Alignment,
    evident: &[usize],
    rows: usize,
) -> Vec<Range<usize>> {
    let mut start = 0;
    let group = |(index, label): (usize, &Label)| {
        let end = labels.get(index + 1).map_or(rows, |next| {
            let below = if alignment == Alignment::Middle { label.rows.start - start } else { 0 };
            let expected = (label.rows.end + below).min(next.rows.start);
            let possible =
                from(evident, label.rows.end).iter().take_while(|&&row| row <= next.rows.start);
            possible.copied().min_by_key(|row| row.abs_diff(expected)).unwrap_or(expected)
        });
        std::mem::replace(&mut start, end)..end
    };
    labels.iter().enumerate().map(group).collect()
}

/// A label that is alone between two restarts stands for all those rows, wherever it is printed.
fn sole_labels<'l>(
    labels: &'l [Label],
    starts: &[usize],
    rows: usize,
) -> Vec<(&'l Label, Range<usize>)> {
    let sole = |(start, end): (usize, usize)| {
        let later = &labels[labels.partition_point(|label| label.rows.end <= start)..];
        let within = later.iter().take_while(|label| label.rows.start < end);
        Some((within.exactly_one().ok().filter(|_| end - start < rows)?, start..end))
    };
    [0].iter().chain(starts).chain([&rows]).copied().tuple_windows().filter_map(sole).collect()
}

/// Those of the ascending `rows` that are at or below `first`.
fn from(rows: &[usize], first: usize) -> &[usize] {
    &rows[rows.partition_point(|&row| row < first)..]
}
