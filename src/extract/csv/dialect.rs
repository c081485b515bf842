//! Finds how a file separates, quotes and escapes its fields.

use itertools::Itertools;

use super::records::{CsvDialect, Records};
use crate::extract::glance::Glance;

/// The last of equals wins, so the comma, which is also a decimal mark, comes first.
const CANDIDATES: [u8; 4] = *b",|;\t";

/// These separate fields only where they give every row as many.
const RARE: [u8; 6] = *b" :~^\x01\x1f";

/// Enough to outweigh any titles above the header.
const SAMPLE_RECORDS: usize = 500;

/// The dialect, and the text without any `sep=` line.
pub fn find(text: &str, chosen: Option<u8>) -> (CsvDialect, &str) {
    let (declared, text) = declared(text).map_or((None, text), |(found, rest)| (Some(found), rest));
    let plain = CsvDialect { separator: None, quote: quote(text), escapes: false };
    let plain =
        CsvDialect { separator: chosen.or(declared).or_else(|| separator(text, plain)), ..plain };
    (CsvDialect { escapes: has_escapes(text, plain), ..plain }, text)
}

fn separator(text: &str, dialect: CsvDialect) -> Option<u8> {
    let with = |separator| CsvDialect { separator: Some(separator), ..dialect };
    let rare = RARE.into_iter().filter(|&rare| splits_evenly(text, with(rare)));
    let scored = rare.chain(CANDIDATES).filter_map(|c| Some((c, score(text, with(c))?)));
    let best = scored.max_by_key(|&(_, score)| score).map(|(separator, _)| separator);
    best.filter(|&separator| separator != b',' || !is_column_of_amounts(text))
}

/// The single quote, if no field opens with a double one and it either encloses a separator or
/// encloses fields on most lines. `'-47` and `O'Neil` enclose nothing.
fn quote(text: &str) -> u8 {
    let is_separator = |c: char| u8::try_from(c).is_ok_and(|byte| CANDIDATES.contains(&byte));
    let is_edge = |c: Option<char>| c.is_none_or(is_separator);
    let (mut lines, mut quoted, mut needed) = (0, 0, false);
    for line in lines_of(text) {
        if line.split(is_separator).any(|field| field.trim_start().starts_with('"')) {
            return b'"';
        }
        let enclosed = line.split('\'').tuple_windows().filter(|(before, inner, after)| {
            is_edge(before.trim_end().chars().next_back())
                && is_edge(after.chars().next())
                && inner.starts_with(|c| !is_separator(c))
                && !inner.ends_with(is_separator)
        });
        let enclosed = enclosed.map(|(_, inner, _)| inner).collect_vec();
        needed |= enclosed.iter().any(|inner| inner.contains(is_separator));
        (lines, quoted) = (lines + 1, quoted + usize::from(!enclosed.is_empty()));
    }
    if needed || quoted * 2 > lines { b'\'' } else { b'"' }
}

/// Whether the rows from the first backslash that could escape anything are more regular if it does.
/// The one that ends `"C:\data\"` does not.
fn has_escapes(text: &str, plain: CsvDialect) -> bool {
    let could_escape = |&at: &usize| {
        text.as_bytes()
            .get(at + 1)
            .is_some_and(|&next| next == plain.quote || Some(next) == plain.separator)
    };
    let Some(at) = text.match_indices('\\').map(|(at, _)| at).find(could_escape) else {
        return false;
    };
    let rest = &text[text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1)..];
    let faults = |dialect| {
        let counts = widths(text, dialect).0.into_iter().counts();
        let usual =
            counts.into_iter().map(|(width, count)| (count, width)).max().unwrap_or_default().1;
        let (widths, strays) = widths(rest, dialect);
        strays + widths.into_iter().filter(|&width| width != usual).count()
    };
    faults(CsvDialect { escapes: true, ..plain }) < faults(plain)
}

/// How many fields each of the first records has, and how many stray quotes are among them.
fn widths(text: &str, dialect: CsvDialect) -> (Vec<usize>, usize) {
    let mut records = Records::new(text, dialect);
    let widths = std::iter::from_fn(|| Some(records.read()?.len())).take(SAMPLE_RECORDS).collect();
    (widths, records.strays.len())
}

/// Whether a header and every row under it have as many fields. Spaces and colons are also found in
/// names and times, so they must give three columns, of which one holds figures.
fn splits_evenly(text: &str, dialect: CsvDialect) -> bool {
    let is_common = matches!(dialect.separator, Some(b' ' | b':'));
    let mut records = Records::new(text, dialect);
    let rows =
        std::iter::from_fn(|| Some(records.read()?.iter().map(|f| Glance::of(f)).collect_vec()));
    let rows = rows.take(SAMPLE_RECORDS).filter(|row| row[..] != [Glance::Blank]);
    let rows = rows.skip_while(|row| row.len() == 1 && !is_common).collect_vec();
    let [header, body @ ..] = &rows[..] else { return false };
    let names = header.iter().filter(|&&name| name == Glance::Text).count();
    let has_figures = |col: usize| body.iter().all(|row| row[col].is_figures());
    !body.is_empty()
        && body.iter().all(|row| row.len() == header.len())
        && if is_common {
            names > 2 && (0..header.len()).any(has_figures)
        } else {
            names > 0 && header[0] != Glance::Blank
        }
}

fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\r', '\n']).filter(|line| !line.is_empty()).take(SAMPLE_RECORDS)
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

/// How well the separator explains the text, if it does at all: a point for each record that it
/// splits, another if into the usual number of fields, and one off for each left whole between
/// those. A cut through quotes is no split.
fn score(text: &str, dialect: CsvDialect) -> Option<usize> {
    let mut records = Records::new(text, dialect);
    let mut widths = Vec::new();
    let mut first_gap = None;
    while widths.len() < SAMPLE_RECORDS
        && let Some(fields) = records.read()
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
    let mut lines = lines_of(text);
    lines.next().is_some_and(|heading| !heading.contains(',')) && lines.all(is_amount)
}

/// Whether a field ends inside quotes that another separator introduced. Inch marks do not count.
fn opens_quote_midway(field: &str) -> bool {
    let last_quote = field.bytes().tuple_windows().filter(|&(_, byte)| byte == b'"').last();
    last_quote.is_some_and(|(before, _)| CANDIDATES.contains(&before))
}
