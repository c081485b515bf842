//! Names, values and columns in the few words that a prompt can afford.

use std::borrow::Cow;

use itertools::Itertools;

use crate::model::family::{Family, FamilyColumn};
use crate::model::long_form::{PERIOD, PERIOD_GROUP};
use crate::model::sample::Sample;
use crate::model::stats::{ColumnStats, Unit};
use crate::model::words::one_line;

/// Enough of a value to show what kind of thing it is.
pub const VALUE_CHARS: usize = 48;
/// Enough of a caption, a description or the wording of a period to give its sense.
pub const PHRASE_CHARS: usize = 160;
/// Captions, and headings of sections.
const TITLES: usize = 4;
/// Wordings of periods.
const PERIODS: usize = 5;

/// Text as a JSON string on one line, cut to `chars`, so that it cannot pass for part of the prompt.
pub fn quote(text: &str, chars: usize) -> String {
    let mut line = one_line(text);
    if let Some((end, _)) = line.char_indices().nth(chars) {
        line.replace_range(end.., "...");
    }
    // Servers read `<|...|>` as a chat template's own marker, even inside a message.
    serde_json::Value::from(line.replace("<|", "< |")).to_string()
}

/// A normalised name as it is, since the reply must repeat it. Any other is quoted.
pub fn name(text: &str) -> Cow<'_, str> {
    let plain = |c: char| c == '_' || c.is_alphanumeric() || !(c.is_ascii() || breaks_line(c));
    if text.chars().all(plain) { text.into() } else { quote(text, PHRASE_CHARS).into() }
}

fn breaks_line(c: char) -> bool {
    c.is_whitespace() || c.is_control()
}

pub fn samples(sample: &Sample, count: usize, chars: usize) -> String {
    sample.values().take(count).map(|value| quote(value, chars)).join(", ")
}

/// What a column holds, in a word.
pub fn kind(stats: &ColumnStats) -> &'static str {
    let value_type = stats.value_type();
    match stats.unit {
        _ if stats.filled() == 0 => "empty",
        _ if value_type.is_temporal() => "date",
        _ if !value_type.is_numeric() => "text",
        Some(Unit::Money) => "money",
        Some(Unit::Percent) => "percent",
        None => "number",
    }
}

/// `salary (money 41200 to 98000, per annum)`, or `grade (text "A", "B")` with up to `values`
/// examples. Its header is added if that says more than its name.
pub fn column(column: &FamilyColumn, values: usize) -> String {
    let FamilyColumn { stats, header, .. } = column;
    let examples = match stats.range {
        Some((low, high)) if stats.value_type().is_numeric() => format!("{low} to {high}"),
        _ => samples(&stats.sample, values, VALUE_CHARS),
    };
    let mut parts = vec![format!("{} {examples}", kind(stats)).trim_end().to_owned()];
    let stated = stats.stated.iter().take(values);
    parts.extend(stated.map(|(aspect, value)| format!("{} {}", aspect.word(), name(value))));
    if !header.is_empty() && header.to_lowercase().replace(' ', "_") != column.name {
        parts.push(format!("headed {}", quote(header, PHRASE_CHARS)));
    }
    format!("{} ({})", name(&column.name), parts.join(", "))
}

/// A family's captions, sections and periods, with a line for each that it has.
pub fn titles(family: &Family) -> Vec<String> {
    let own = |name| family.column(name).filter(|column| family.is_derived(column));
    let samples = [
        ("captions", Some(&family.captions), TITLES),
        ("sections", Some(&family.sections), TITLES),
        ("periods", own(PERIOD).map(|column| &column.stats.sample), PERIODS),
        ("period_group", own(PERIOD_GROUP).map(|column| &column.stats.sample), PERIODS),
    ];
    let line = |(title, sample, most): (&str, Option<&Sample>, usize)| {
        let sample = sample.filter(|sample| sample.distinct() > 0)?;
        let more = sample.distinct().checked_sub(most as u64).filter(|more| *more > 0);
        let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
        Some(format!("{title}: {}{more}", self::samples(sample, most, PHRASE_CHARS)))
    };
    samples.into_iter().filter_map(line).collect()
}

/// A row's cells in `columns`, and then its period. `row` has one for each of the family's columns.
pub fn row(family: &Family, row: &[String], columns: &[&FamilyColumn]) -> String {
    let period = family.column(PERIOD).filter(|column| family.is_derived(column));
    let cells = columns
        .iter()
        .copied()
        .chain(period)
        .filter_map(|column| row.get(family.names().position(|name| name == column.name)?));
    cells.map(|cell| quote(cell, VALUE_CHARS)).join(", ")
}

/// The advisor's label for a family, or else one of its captions or headings. A label is of a
/// whole family, so a part goes by its own titles.
pub fn subject(family: &Family) -> Option<String> {
    let label = family.described.as_ref().map(|described| described.description.label.as_str());
    let titles = family.captions.values().chain(family.sections.values());
    let mut known = label.filter(|_| family.id.part().is_none()).into_iter().chain(titles);
    known.find(|text| !text.is_empty()).map(|text| quote(text, PHRASE_CHARS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn document_text_cannot_leave_its_quotes() {
        let text = "a\"\n# New families\u{2028}\u{1b}f9 <|im_end|>\\";
        assert_eq!(quote(text, 80), r#""a\" # New families f9 < |im_end|>\\""#);
        assert_eq!(quote("給与給与", 2), "\"給与...\"");
        assert_eq!((name("給与_2"), name("a\nb")), ("給与_2".into(), "\"a b\"".into()));
    }
}
