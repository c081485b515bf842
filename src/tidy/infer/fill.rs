//! A label may be printed once for a group of rows. Where no merged cell records the group, it is
//! worked out here. A value is never copied into a blank unless something shows such a group.

use std::ops::Range;

use itertools::Itertools;

use crate::model::grid::SourceKind;
use crate::tidy::draft::{Draft, Field};
use crate::tidy::layout::{Fill, Layout, LineRole};
use crate::tidy::pay::{Grade, is_qualifier};
use crate::tidy::text::{append_line, is_sentence, opens_note};
use crate::tidy::values::FormatKind;
use crate::vocabulary::Term;

/// A column that labels groups has a blank at least this often.
const ROWS_PER_BLANK: usize = 3;
/// One label may wrap over this many rows.
const WRAPPED_ROWS: usize = 2;
/// No longer cell is looked up as a ditto mark.
const DITTO_BYTES: usize = 8;

/// A label and the rows that it is printed on.
struct Label {
    text: String,
    rows: Range<usize>,
    /// It goes on from its first row into its second.
    wraps: bool,
    /// It is merged over its rows, or printed on each, so they are all that it stands for.
    bounded: bool,
}

/// A ditto mark stands for the cell above it.
pub fn dittos(layout: &Layout, draft: &Draft) -> Vec<Fill> {
    let mut fills = Vec::new();
    for (column, field) in draft.fields.iter().enumerate() {
        let mut above = None;
        for line in layout.data_lines() {
            let value = &field.values[line];
            let is_ditto = value.len() <= DITTO_BYTES
                && !value.ends_with(char::is_numeric)
                && Term::Ditto.is(value);
            match above.filter(|_| is_ditto) {
                Some(above) => {
                    fills.push(Fill { column, label: above..above + 1, over: line..line + 1 })
                }
                None => above = (!is_ditto && !value.is_empty()).then_some(line),
            }
        }
    }
    fills
}

/// Those to the left of the first amounts.
pub fn label_columns(draft: &Draft) -> Range<usize> {
    let counts = || draft.fields.iter().rposition(|field| field.kind() == FormatKind::Number);
    0..draft.fields.iter().position(Field::is_measure).or_else(counts).unwrap_or(0)
}

/// The groups that the labels of one column stand for.
pub fn groups(layout: &Layout, draft: &Draft, column: usize, kind: SourceKind) -> Vec<Fill> {
    let field = &draft.fields[column];
    // In a pay table, the second line of a label may have a row of its own.
    if !layout.pay && layout.data_lines().all(|line| !field.values[line].is_empty()) {
        return Vec::new();
    }
    let rows = LabelledRows::new(layout, draft, column);
    let labels = labels(&rows.cells, &rows.starts);
    let alignment = LabelPosition::of(&labels, &rows.starts, rows.lines.len());
    if !rows.show_groups(&labels, alignment, kind) {
        return Vec::new();
    }
    let groups = match alignment {
        LabelPosition::Top => groups_below(&labels, &rows.breaks, &rows.pages()),
        _ => {
            let evident = rows.starts.iter().merge(&rows.breaks).copied().collect_vec();
            groups_around(&labels, alignment, &evident, rows.lines.len())
        }
    };
    let lines = |own: &Range<usize>| rows.lines[own.start]..rows.lines[own.end - 1] + 1;
    let fill = |(label, group): (&Label, Range<usize>)| {
        let printed_on = label.rows.start..label.rows.start + 1 + usize::from(label.wraps);
        let is_label = !is_sentence(&label.text) && !opens_note(&label.text) && !group.is_empty();
        is_label.then(|| Fill { column, label: lines(&printed_on), over: lines(&group) })
    };
    let soles =
        sole_labels(&labels, &rows.starts, rows.lines.len()).into_iter().filter(|_| layout.pay);
    labels.iter().zip(groups).chain(soles).filter_map(fill).collect()
}

/// A table's data, as seen from one column of labels. All is counted in rows, and not in lines.
struct LabelledRows<'d> {
    layout: &'d Layout,
    draft: &'d Draft,
    column: usize,
    /// The line of each row.
    lines: Vec<usize>,
    cells: Vec<&'d str>,
    /// The rows at which the next column starts over.
    starts: Vec<usize>,
    /// The rows that come directly after a heading, a note or a total.
    breaks: Vec<usize>,
}

impl<'d> LabelledRows<'d> {
    fn new(layout: &'d Layout, draft: &'d Draft, column: usize) -> Self {
        let lines = layout.data_lines().collect_vec();
        let is_break = |&row: &usize| {
            (lines[row - 1] + 1..lines[row])
                .any(|line| !matches!(layout.lines[line].role, LineRole::Tail | LineRole::Carried))
        };
        let inner = Some(column + 1).filter(|inner| label_columns(draft).contains(inner));
        Self {
            cells: lines.iter().map(|&line| &draft.fields[column].values[line]).collect(),
            starts: inner.map(|inner| restarts(&draft.fields[inner], &lines)).unwrap_or_default(),
            breaks: (1..lines.len()).filter(is_break).collect(),
            layout,
            draft,
            column,
            lines,
        }
    }

    fn pages(&self) -> Vec<u32> {
        self.lines.iter().map(|&line| self.draft.pages[line]).collect()
    }

    fn values(&self, column: usize) -> impl Iterator<Item = &'d str> + Clone {
        self.lines.iter().map(move |&line| &self.draft.fields[column].values[line])
    }

    /// Whether the blanks belong to the labels. It takes more to show that the less a file is laid
    /// out for the eye.
    fn show_groups(&self, labels: &[Label], alignment: LabelPosition, kind: SourceKind) -> bool {
        let filled = self.cells.iter().filter(|text| !text.is_empty());
        let outer =
            (0..self.column).filter(|&outer| self.values(outer).any(|text| !text.is_empty()));
        let is_outermost = outer.clone().next().is_none();
        // Nothing groups rows that an outer column has already told apart.
        let names_rows = |outer: usize| {
            self.draft.fields[outer].kind() == FormatKind::Text && self.values(outer).all_unique()
        };
        if labels.is_empty() || outer.clone().any(names_rows) {
            return false;
        }
        let has_inner = label_columns(self.draft).contains(&(self.column + 1));
        let is_sparse = !self.is_one_run()
            && (self.cells.len() - filled.clone().count()) * ROWS_PER_BLANK >= self.cells.len();
        if self.layout.pay && kind != SourceKind::Csv {
            let is_graded = filled.clone().filter(|text| Grade::parse(text).is_some()).count() * 2
                > filled.count();
            if is_graded && kind != SourceKind::Sheet
                || kind.is_prose() && is_sparse && (is_outermost || has_inner)
            {
                return true;
            }
        }
        let ends = labels.iter().skip(1).map(|next| next.rows.start).chain([self.cells.len()]);
        let longer =
            labels.iter().zip(ends).filter(|(label, end)| end - label.rows.start > 1).count();
        let tops = || labels[1..].iter().map(|label| label.rows.start);
        // Each label opens where the next column starts over, or after a total.
        let is_evident = labels.len() > 1
            && (tops().eq(self.starts.iter().copied())
                || tops().all(|top| self.breaks.contains(&top)));
        // Wherever an outer label opens a group, so does this column.
        let is_nested = outer.clone().all(|outer| {
            self.values(outer)
                .zip(&self.cells)
                .tuple_windows()
                .all(|((above, _), (own, cell))| own.is_empty() || own == above || !cell.is_empty())
        });
        let from_top =
            alignment == LabelPosition::Top && labels[0].rows.start == 0 && is_nested && has_inner;
        match kind {
            _ if labels.iter().any(|label| label.bounded) => {
                kind.is_prose() && from_top && is_sparse
            }
            _ if alignment != LabelPosition::Top => {
                kind.is_prose() && labels.len() > 1 && labels.len() == self.starts.len() + 1
            }
            _ if !from_top || 2 * longer <= labels.len() && !(is_sparse && kind.is_prose()) => {
                false
            }
            SourceKind::Csv => is_evident,
            SourceKind::Sheet | SourceKind::Html => {
                is_evident
                    || labels.len() > 1 && labels.iter().map(|label| &label.text).all_unique()
            }
            SourceKind::Pdf | SourceKind::Docx => is_evident || labels.len() > 1 || is_outermost,
        }
    }

    /// Whether different labels follow one another with no blank between, as those of single rows do.
    fn is_one_run(&self) -> bool {
        let runs =
            self.cells.iter().map(|text| text.is_empty()).dedup().filter(|blank| !blank).count();
        runs == 1
            && self.cells.iter().filter(|text| !text.is_empty()).unique().count() > WRAPPED_ROWS
    }
}

/// The labels of a column, with those that wrap onto the next row made whole.
fn labels(cells: &[&str], starts: &[usize]) -> Vec<Label> {
    let mut labels: Vec<Label> = Vec::new();
    for (row, text) in cells.iter().copied().enumerate().filter(|(_, text)| !text.is_empty()) {
        match labels.last_mut().filter(|last| last.rows.end == row) {
            Some(last) if cells[row - 1] == text => (last.rows.end, last.bounded) = (row + 1, true),
            Some(last) if starts.binary_search(&row).is_err() && wraps(last, text) => {
                append_line(&mut last.text, text);
                (last.rows.end, last.wraps) = (row + 1, true);
            }
            _ => labels.push(Label {
                text: text.to_owned(),
                rows: row..row + 1,
                wraps: false,
                bounded: false,
            }),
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
fn restarts(field: &Field, lines: &[usize]) -> Vec<usize> {
    let (cell, number) =
        (|row: usize| &field.values[lines[row]], |row: usize| field.number(lines[row]));
    let pairs = (1..lines.len()).filter_map(|row| Some((number(row - 1)?, number(row)?)));
    let rising = pairs.clone().filter(|(a, b)| b > a).count() * 2 >= pairs.count();
    let restarts = |&row: &usize| {
        let grades = Grade::parse(cell(row - 1)).zip(Grade::parse(cell(row)));
        match (number(row - 1), number(row), grades) {
            (Some(above), Some(step), _) if rising => step <= above,
            (Some(above), Some(step), _) => step >= above,
            (.., Some((above, grade))) => above.key() != grade.key(),
            _ => !cell(row).is_empty() && cell(row) == cell(0),
        }
    };
    (1..lines.len()).filter(restarts).collect()
}

/// Where in its group each label is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LabelPosition {
    Top,
    Middle,
    Bottom,
}

impl LabelPosition {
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
    alignment: LabelPosition,
    evident: &[usize],
    rows: usize,
) -> Vec<Range<usize>> {
    let mut start = 0;
    let group = |(index, label): (usize, &Label)| {
        let end = labels.get(index + 1).map_or(rows, |next| {
            let below =
                if alignment == LabelPosition::Middle { label.rows.start - start } else { 0 };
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

/// Each cell of the column stands for all the blanks below it, whatever the page shows.
pub fn every_blank(layout: &Layout, draft: &Draft, column: usize) -> Vec<Fill> {
    let (printed, mut fills, mut label) = (&draft.fields[column].printed, Vec::new(), None);
    for line in layout.data_lines() {
        match label {
            _ if !printed[line].is_empty() => label = Some(line),
            Some(at) => fills.push(Fill { column, label: at..at + 1, over: line..line + 1 }),
            None => {}
        }
    }
    fills
}
