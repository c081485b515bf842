//! The rows at the top and the foot of a body that are about its rows, and are none of them.

use itertools::Itertools;

use super::sample::RowSample;
use crate::tidy::Audience;
use crate::tidy::frame::Frame;
use crate::tidy::layout::LineRole;
use crate::tidy::values::Look;
use crate::vocabulary::{Term, is_dashes, is_missing};

/// `per 1,000 people` is about the longest of units.
const UNIT_WORDS: usize = 3;
/// Fewer columns are seldom numbered, and are too likely to count up by chance.
const NUMBERED_COLUMNS: usize = 3;
/// Fewer dashes are a missing value.
const RULE_LENGTH: usize = 3;

/// Whether the row is a `#` or `//` line of a data file. `#12` numbers a row.
pub fn is_comment(frame: &Frame<'_>, row: usize) -> bool {
    let first = frame.text(row, 0);
    let rest = first.strip_prefix('#').or_else(|| first.strip_prefix("//"));
    let is_prose =
        |rest: &str| rest.contains(' ') || frame.lone(row).is_some() && !is_missing(first);
    rest.is_some_and(|rest| !rest.trim_start().starts_with(char::is_numeric) && is_prose(rest))
}

/// Whether the row is a ruling line that was typed.
pub fn is_rule(frame: &Frame<'_>, row: usize) -> bool {
    let mut cells = frame.filled(row).map(|(_, text)| text);
    cells.clone().all(|text| text.chars().all(|c| "-=_+:─ ".contains(c)))
        && cells.any(|text| text.len() >= RULE_LENGTH && !text.starts_with('—'))
}

/// Whether the row only numbers the columns, labels and all: `(1)`, `(2)`, or `1`, `2`, `3 = 1 + 2`.
pub fn numbers_columns(sample: &RowSample<'_>, index: usize) -> bool {
    let (frame, row) = (sample.frame, sample.rows[index]);
    let place = |text: &str| {
        let mark = text
            .trim_start_matches(['(', '[', '-'])
            .split([')', ']', '=', ' ', '(', '.'])
            .next()?;
        let letter = mark.chars().exactly_one().ok().and_then(|c| c.to_digit(36)?.checked_sub(9));
        mark.parse().ok().filter(|_| !text.trim_end_matches('.').contains('.')).or(letter)
    };
    let mut cells = frame.filled(row);
    let counts = cells.clone().zip(1..).all(|((_, text), number)| place(text) == Some(number));
    let bracketed = cells.clone().all(|(_, text)| text.starts_with(['(', '[']));
    let count = cells.clone().count();
    // Over a column of serial numbers, the next row starts with 1 again.
    let over_labels = cells.next().is_some_and(|(col, text)| {
        let next = sample.rows.get(index + 1).map(|&next| frame.text(next, col));
        text.starts_with('1') && (!sample.holds_values(col) || next.and_then(place) == Some(1))
    });
    counts && count >= NUMBERED_COLUMNS && (bracketed || over_labels)
}

/// Marks the first rows of a body that describe its columns.
pub fn mark_top(sample: &RowSample<'_>, roles: &mut [LineRole], audience: Audience) {
    // Where other units follow, the first holds only for the rows under it.
    let heads_rows =
        matches!(roles, [LineRole::Heading, later @ ..] if later.contains(&LineRole::Heading));
    let mut count = usize::from(
        !sample.rows.is_empty()
            && (numbers_columns(sample, 0)
                || audience == Audience::Data && !heads_rows && gives_units(sample)),
    );
    // Above a column of dates, rows such as `Frequency` say what each series is.
    if let Some(&(col, Look::Date)) =
        sample.value_columns.first().filter(|(col, _)| Some(col) == sample.frame.columns.first())
    {
        let is_described = |&&row: &&usize| sample.frame.look(row, col) == Look::Text;
        let described = sample.rows.iter().take_while(is_described).count();
        let rest = &sample.rows[described..];
        let has_words =
            sample.rows[..described].iter().any(|&row| sample.words_over_values(row).count() > 1);
        if audience == Audience::Data
            && has_words
            && rest.len() > described
            && !rest.iter().any(|row| is_described(&row))
        {
            count = count.max(described);
        }
    }
    roles[..count].fill(LineRole::Note);
}

/// Whether a data file's first row only says what its numbers count, as `,,hours,$` does. Taken into
/// the header, it would put the file in another family than its plainer copies.
fn gives_units(sample: &RowSample<'_>) -> bool {
    let row = sample.rows[0];
    // A dash stands for no unit.
    let is_given = |text: &&str| !text.is_empty() && !is_dashes(text);
    let units = sample.over_values(row).filter(is_given);
    let is_unit =
        |text: &str| Look::of(text) == Look::Text && text.split_whitespace().count() <= UNIT_WORDS;
    let cells = sample.frame.filled(row).map(|(_, text)| text).filter(is_given);
    let is_labelled = cells.clone().count() > units.clone().count();
    let is_bracketed = units.clone().all(|text| text.starts_with(['(', '[']));
    let count = units.clone().unique().count();
    // `Lifeboat,Free,Waived` is a row like any other.
    let is_entry = |text: &str| {
        text.chars().take(2).map(char::is_uppercase).eq([true, false]) && text.len() > 2
    };
    !(is_labelled && units.clone().any(is_entry))
        && units.clone().all(is_unit)
        && count > usize::from(is_labelled && !is_bracketed)
}

/// Marks the last `rows` of a table that reckon with it or count it.
pub fn mark_foot(
    sample: &RowSample<'_>,
    rows: &[usize],
    roles: &mut [LineRole],
    audience: Audience,
) {
    let frame = sample.frame;
    let data = (0..rows.len()).filter(|&index| roles[index] == LineRole::Data).collect_vec();
    let (Some(&first), Some(&last)) = (data.first(), data.last()) else { return };
    // `VAT | 100.20`, with the word in a column of numbers and nothing before it.
    let is_reckoning = |&&index: &&usize| {
        let mut cells = frame.filled(rows[index]);
        let label = cells.next().filter(|&(col, text)| {
            Look::of(text) == Look::Text
                && frame.look(rows[first], col).is_value()
                && Some(&col) != frame.columns.first()
        });
        label.is_some()
            && cells.clone().next().is_some()
            && cells.all(|(_, text)| Look::of(text).is_value())
    };
    let foot = data[1..].iter().rev().take_while(is_reckoning).collect_vec();
    // In the first column of numbers, such a word may be a step among numbered ones.
    let first_value =
        frame.filled(rows[first]).find(|(_, text)| Look::of(text).is_value()).map(|(col, _)| col);
    let is_sure = |&&index: &&usize| {
        frame
            .filled(rows[index])
            .next()
            .is_some_and(|(col, text)| Some(col) > first_value || Term::Total.is_in(text))
    };
    if foot.iter().any(is_sure) {
        foot.into_iter().for_each(|&index| roles[index] = LineRole::Foot);
    }
    // Remarks with figures in them may stand under a table whose rows all have a label.
    let is_unlabelled = |&&index: &&usize| frame.text(rows[index], frame.columns[0]).is_empty();
    let remarks = data[1..].iter().rev().take_while(is_unlabelled).collect_vec();
    let is_worded = |&&index: &&usize| sample.words_over_values(rows[index]).next().is_some();
    if audience == Audience::Page
        && 4 * remarks.len() < data.len()
        && remarks.iter().all(|index| is_worded(index) && roles[**index] == LineRole::Data)
        && data.iter().filter(is_unlabelled).count() == remarks.len()
    {
        remarks.into_iter().for_each(|&index| roles[index] = LineRole::Note);
    }
    if audience == Audience::Data
        && data.len() > 2
        && (is_trailer(sample, rows[last], rows[last - 1], data.len() - 1)
            || is_sign_off(sample, rows[last]))
    {
        roles[last] = LineRole::Note;
    }
}

/// Whether `row` gives the number of `records`, as `Record count,4` does, in a row unlike the one
/// `above`. Some count the header, and the trailer too.
fn is_trailer(sample: &RowSample<'_>, row: usize, above: usize, records: usize) -> bool {
    let frame = sample.frame;
    let counts = |(col, text): (usize, &str)| {
        let digits = text.rsplit([' ', ':', '=']).next().unwrap_or(text);
        let is_count = digits.parse().is_ok_and(|count| (records..=records + 2).contains(&count));
        is_count && frame.look(above, col) != Look::Number
    };
    let is_blank =
        |&&col: &&usize| frame.text(row, col).is_empty() && !frame.text(above, col).is_empty();
    frame.filled(row).any(counts)
        && (frame.columns.iter().any(|col| is_blank(&col))
            || frame.filled(row).any(|(col, text)| {
                Look::of(text) == Look::Number && frame.look(above, col) == Look::Text
            }))
}

/// Whether `row` is one cell unlike any above it, in a table whose other rows are whole: `END OF LIST`.
fn is_sign_off(sample: &RowSample<'_>, row: usize) -> bool {
    let Some((col, text)) = sample.frame.lone(row).filter(|_| !sample.value_columns.is_empty())
    else {
        return false;
    };
    let shape = |text: &str| {
        (Look::of(text), text.contains(char::is_numeric), text.contains(char::is_lowercase))
    };
    let is_unlike = |&peer: &usize| {
        let label = sample.frame.text(peer, col);
        sample.frame.lone(peer).is_none()
            && (shape(label) != shape(text)
                || text.split(' ').count() > 2 * label.split(' ').count())
    };
    sample.rows.iter().filter(|&&peer| peer != row && !is_rule(sample.frame, peer)).all(is_unlike)
}
