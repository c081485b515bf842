//! Finds the character that separates a file's fields.

use itertools::Itertools;

use super::records::Records;

/// The last of equals wins, so the comma, which is also a decimal mark, comes first.
const CANDIDATES: [u8; 4] = *b",|;\t";

/// Enough to outweigh any titles above the header.
const SAMPLE_RECORDS: usize = 500;

/// The separator, or `None` for a single column, and the text without any `sep=` line.
pub fn find(text: &str) -> (Option<u8>, &str) {
    if let Some((separator, rest)) = declared(text) {
        return (Some(separator), rest);
    }
    let scored = CANDIDATES.into_iter().filter_map(|c| Some((c, score(text, c)?)));
    let best = scored.max_by_key(|&(_, score)| score).map(|(separator, _)| separator);
    (best.filter(|&separator| separator != b',' || !is_column_of_amounts(text)), text)
}

fn declared(text: &str) -> Option<(u8, &str)> {
    let (line, rest) = text.split_at(text.find(['\r', '\n'])?);
    match line.trim_matches('"').as_bytes().split_at_checked(4)? {
        (key, &[separator, ..]) if key.eq_ignore_ascii_case(b"sep=") && separator.is_ascii() => {
            Some((separator, rest))
        }
        _ => None,
    }
}

/// How well `separator` explains the text, if it does at all: a point for each record that it
/// splits, another if into the usual number of fields, and one off for each left whole between
/// those. A cut through quotes is no split.
fn score(text: &str, separator: u8) -> Option<usize> {
    let mut records = Records::new(text, Some(separator));
    let mut widths = Vec::new();
    let mut first_gap = None;
    while widths.len() < SAMPLE_RECORDS
        && let Ok(Some(fields)) = records.read()
    {
        let cuts_quotes = fields.iter().any(|field| opens_quote_midway(field));
        if fields.len() > 1 || !fields[0].trim().is_empty() {
            widths.push(if cuts_quotes { 1 } else { fields.len() });
        } else if !widths.is_empty() {
            first_gap.get_or_insert(widths.len());
        }
    }
    // A line set off above a table is its title, whatever punctuation it holds.
    if first_gap == Some(1) && widths.len() > 2 && widths[1..].iter().all_equal() && widths[1] > 1 {
        widths.remove(0);
    }
    let titles = widths.iter().position(|&width| width > 1)?;
    let notes = widths.iter().rev().position(|&width| width > 1)?;
    let table = &widths[titles..widths.len() - notes];
    let split = table.iter().filter(|&&width| width > 1).counts();
    let (total, usual) = (split.values().sum::<usize>(), *split.values().max()?);
    // A split first line is a header; lower down it takes a run of split lines to make a table.
    let convincing = if titles == 0 { total * 4 > widths.len() || usual > 1 } else { usual > 1 };
    (convincing && total * 2 > table.len()).then(|| total + usual - (table.len() - total))
}

/// One heading over amounts such as `1,5` or `12,000`.
fn is_column_of_amounts(text: &str) -> bool {
    let is_amount = |line: &str| line.chars().all(|c| !c.is_alphabetic() && c != '"');
    let mut lines = text.split(['\r', '\n']).filter(|line| !line.is_empty()).take(SAMPLE_RECORDS);
    lines.next().is_some_and(|heading| !heading.contains(',')) && lines.all(is_amount)
}

/// Whether a field ends inside quotes that another separator introduced. Inch marks do not count.
fn opens_quote_midway(field: &str) -> bool {
    let last_quote = field.bytes().tuple_windows().filter(|&(_, byte)| byte == b'"').last();
    last_quote.is_some_and(|(before, _)| CANDIDATES.contains(&before))
}
