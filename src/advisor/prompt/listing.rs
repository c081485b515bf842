//! The families section of a `propose` prompt: what a person would need to see of each.

use itertools::Itertools;

use super::sketch::{self, PHRASE_CHARS, VALUE_CHARS};
use super::{PromptText, ReplySize, Room};
use crate::model::description::Described;
use crate::model::diff::arrows;
use crate::model::family::{Family, FamilyColumn};
use crate::model::ontology::{Mapping, Placement};
use crate::model::proposal::{Brief, Specimen};
use crate::model::words::count;

/// Examples of a text column's values, whole rows, and facts of the document.
const VALUES: usize = 4;
const ROWS: usize = 2;
const FACTS: usize = 4;
/// The columns listed for one family. Those beyond are still modelled, under their own names.
const MOST_COLUMNS: usize = 120;
/// A row's first cells show how its labels go together.
const ROW_CELLS: usize = 8;
/// The reply's frame, and what a family and a column usually add. A longer reply gets more room.
const REPLY_TOKENS: u64 = 100;
const REPLY_TOKENS_PER_FAMILY: u64 = 40;
const REPLY_TOKENS_PER_COLUMN: u64 = 12;
/// Beside a property for each column, an ObjectType may have so many from spreads and sources.
const MADE_PROPERTIES: usize = 8;

#[derive(Debug)]
pub struct Listing {
    pub lines: PromptText,
    pub families: usize,
    columns: usize,
}

impl Listing {
    /// Lists families from the front while the section and its reply fit, and always the first.
    pub fn fill(heading: PromptText, families: &[&Family], brief: Brief, room: Room) -> Self {
        let mut listing = Self { lines: heading, families: 0, columns: 0 };
        for family in families {
            let mut columns = family.printed().take(MOST_COLUMNS).count();
            loop {
                let entry = entry(listing.families + 1, family, brief, columns);
                let reply = reply_tokens(listing.families + 1, listing.columns + columns);
                let fits =
                    listing.lines.tokens + entry.tokens <= room.prompt && reply <= room.reply;
                if !fits && listing.families > 0 {
                    return listing;
                }
                if fits || columns <= 1 {
                    listing.lines.push(&entry);
                    listing.families += 1;
                    listing.columns += columns;
                    break;
                }
                columns = columns * 3 / 4;
            }
        }
        listing
    }

    pub fn reply(&self) -> ReplySize {
        ReplySize {
            tokens: reply_tokens(self.families, self.columns),
            // For parts, and for placed families that move.
            outer: 2 * self.families + 1,
            inner: self.columns + self.families + MADE_PROPERTIES,
        }
    }
}

/// The tokens of a family's entry.
pub fn cost(family: &Family, brief: Brief) -> u64 {
    entry(1, family, brief, MOST_COLUMNS).tokens
}

fn reply_tokens(families: usize, columns: usize) -> u64 {
    REPLY_TOKENS
        + REPLY_TOKENS_PER_FAMILY * families as u64
        + REPLY_TOKENS_PER_COLUMN * columns as u64
}

/// A family's lines, with its first `columns` printed columns.
fn entry(id: usize, family: &Family, brief: Brief, columns: usize) -> PromptText {
    // A description is of a whole family, and so holds for a part only if that is all of it.
    let whole = brief.families.get(&family.id.whole()).unwrap_or(family);
    let described = family.described.as_ref().filter(|_| family.tables == whole.tables);
    let said =
        described.into_iter().flat_map(|of| [&of.description.label, &of.description.meaning]);
    let said = said.filter(|text| !text.is_empty()).map(|text| sketch::quote(text, PHRASE_CHARS));
    let (tables, documents) =
        (count(family.tables, "table", "tables"), count(family.documents, "document", "documents"));
    let mut lines =
        vec![[format!("f{id} {tables} in {documents}")].into_iter().chain(said).join(" | ")];
    lines.extend(brief.ontology.placements.get(&family.id).and_then(present_place));

    let apart: u64 = family.topics.values().map(|topic| topic.tables).sum();
    lines.extend(
        (apart > 0).then(|| {
            format!("{apart} of its tables are listed under other ids, and go with those")
        }),
    );

    let specimen = brief.specimens.get(&family.id);
    lines.extend(specimen.and_then(document));
    lines.extend(sketch::titles(family));
    let shown = family.printed().take(columns).collect_vec();
    lines.extend(shown.iter().map(|column| self::column(family, column, described)));
    let more = family.printed().count() - shown.len();
    lines.extend((more > 0).then(|| format!("and {more} more columns")));
    let rows = specimen.into_iter().flat_map(|specimen| &specimen.rows).take(ROWS);
    let first = &shown[..shown.len().min(ROW_CELLS)];
    lines.extend(rows.map(|row| format!("row: {}", sketch::row(family, row, first))));
    PromptText::one(lines.join("\n  "))
}

fn column(family: &Family, column: &FamilyColumn, described: Option<&Described>) -> String {
    let companions = family.companions(column).map(|(_, ending)| format!("+{ending}"));
    let note = described.and_then(|of| of.description.columns.get(&column.name));
    let meaning = note.filter(|note| !note.meaning.is_empty());
    let meaning = meaning.map(|note| sketch::quote(&note.meaning, PHRASE_CHARS));
    [sketch::column(column, VALUES)].into_iter().chain(companions).chain(meaning).join(" ")
}

fn document(Specimen { title, facts, .. }: &Specimen) -> Option<String> {
    let title = title.iter().map(|title| sketch::quote(title, PHRASE_CHARS));
    let facts = facts.iter().take(FACTS).map(|fact| {
        format!("fact {} {}", sketch::name(&fact.name), sketch::quote(&fact.value, VALUE_CHARS))
    });
    let all = title.chain(facts).join(", ");
    (!all.is_empty()).then(|| format!("first document: {all}"))
}

/// `now in Pay: "grade → rank; spreads north, south"`.
fn present_place(placement: &Placement) -> Option<String> {
    let (object_type, mapping) = placement.backing()?;
    let mut renamed = mapping.clone();
    renamed.retain(|column, property| column != property);
    let renamed = (!renamed.is_empty()).then(|| arrows(&renamed, &Mapping::new()));
    let how = renamed.into_iter().chain(placement.shaping()?.clauses()).join("; ");
    Some(format!("now in {}: {}", sketch::name(object_type), sketch::quote(&how, 4 * PHRASE_CHARS)))
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{Corpus, family};
    use super::*;
    use crate::model::context::{Fact, FactOrigin};

    #[test]
    fn an_entry_shows_titles_whole_periods_rows_and_the_present_place() {
        let wording = "From the first full pay period twelve months after commencement";
        let cells =
            [("grade", "Clerk"), ("period", wording), ("period_months", "12"), ("pay", "9")];
        let mut pay = family(&cells);
        pay.captions.add_title("Table 1: Pay");
        let mut corpus = Corpus::with([pay.clone()]);
        corpus.place(1);
        let party = Fact {
            name: "party".into(),
            value: "Acme".into(),
            page: None,
            origin: FactOrigin::Cover,
        };
        let rows = vec![cells.map(|(_, cell)| cell.to_owned()).into()];
        let specimen = Specimen { title: Some("Agreement".into()), facts: vec![party], rows };
        corpus.specimens.insert(pay.id.clone(), specimen);
        assert_eq!(
            entry(1, &pay, corpus.brief(&[]), MOST_COLUMNS)
                .text
                .lines()
                .map(str::trim)
                .collect_vec(),
            [
                "f1 1 table in 1 document",
                r#"now in Type0: """#,
                r#"first document: "Agreement", fact party "Acme""#,
                r#"captions: "Table 1: Pay""#,
                &format!(r#"periods: "{wording}""#),
                r#"grade (text "Clerk")"#,
                "pay (number 9 to 9)",
                &format!(r#"row: "Clerk", "9", "{}...""#, &wording[..VALUE_CHARS]),
            ]
        );
    }
}
