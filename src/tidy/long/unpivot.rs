//! Turns the planned columns into rows.

use itertools::Itertools;

use super::plan::Facet;
use super::{Timeline, period};
use crate::model::names::normalise;
use crate::tidy::draft::{Draft, Field, LABEL, Origin};
use crate::tidy::text::{is_one_of, mentions, words};
use crate::tidy::values::{Kind, is_dash};
use crate::tidy::{Context, ranges};

/// The column for headers that are steps, and for the ends of ranges.
const POINT: &str = "point";
/// The name of a measure that nothing names.
const AMOUNT: &str = "amount";
/// Unpivoting repeats the other columns. Past this many bytes, the table stays wide.
const MAX_BYTES: usize = 256 << 20;
/// Nouns that say what amounts are, each with its spellings.
const NOUNS: &[&[&str]] = &[
    &["salary", "salaries"],
    &["wage", "wages"],
    &["allowance", "allowances"],
    &["stipend", "stipends"],
    &["fee", "fees"],
    &["price", "prices"],
    &["pay", "remuneration"],
];
/// Words that headers share because they word a period, not because they name a measure.
const PERIOD_WORDS: &[&str] = &[
    "a",
    "after",
    "agreement",
    "as",
    "at",
    "commencement",
    "date",
    "effective",
    "for",
    "from",
    "fy",
    "in",
    "increase",
    "month",
    "months",
    "of",
    "on",
    "p",
    "pa",
    "the",
    "this",
    "to",
    "year",
];

/// One new row for each old one: the columns whose cells it takes, by measure.
struct Slice<'p> {
    facet: &'p Facet,
    fields: Vec<Option<usize>>,
}

/// One row of the long table.
struct Row {
    source: usize,
    slice: usize,
    end: Option<End>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Low,
    High,
}

pub fn unpivot(draft: &mut Draft, facets: &[Facet], context: &mut Context) {
    let measures = facets.iter().map(|facet| normalise(&facet.measure)).unique().collect_vec();
    let slices = slices(facets, &measures);
    let is_moved = |index: usize| facets.iter().any(|facet| facet.field == index);
    if !fits_memory(draft, &slices, is_moved) {
        context.warn("a table is too large to unpivot, so it keeps its printed columns".to_owned());
        return;
    }
    // With one measure, the ends of a range are two rows, so that one column holds every amount.
    let mut highs = vec![None; draft.fields.len()];
    for facet in facets.iter().filter(|_| measures.len() == 1) {
        if let Some((low, high)) = ranges::ends(&draft.fields[facet.field], context) {
            (draft.fields[facet.field], highs[facet.field]) = (low, Some(high));
        }
    }
    let rows = rows(draft, &slices, &highs);
    let mut added = facet_fields(&slices, &rows);
    if facets.iter().any(|facet| facet.period.is_some()) {
        let periods = slices.iter().map(|slice| slice.facet.period).collect_vec();
        let texts = slices.iter().map(|slice| slice.facet.period_text.as_str()).collect();
        let timeline = Timeline { texts, months: period::months(&periods), periods };
        added.extend(timeline.fields(rows.iter().map(|row| row.slice), context));
    }
    for (index, name) in measures.iter().enumerate() {
        let sources = slices.iter().filter_map(|slice| Some(&draft.fields[slice.fields[index]?]));
        let mut measure = measure_field(name, &sources.collect_vec(), draft);
        for row in &rows {
            let field = slices[row.slice].fields[index];
            let high = field
                .and_then(|field| highs[field].as_ref())
                .filter(|_| row.end == Some(End::High));
            match field.map(|field| &draft.fields[field]) {
                Some(field) => measure
                    .push(&field.printed[row.source], &high.unwrap_or(field).values[row.source]),
                None => measure.push("", ""),
            }
        }
        added.push(measure);
    }
    let mut index = 0..;
    draft.fields.retain(|_| !index.next().is_some_and(is_moved));
    draft.select(&rows.iter().map(|row| row.source).collect_vec());
    draft.fields.extend(added);
}

fn slices<'p>(facets: &'p [Facet], measures: &[String]) -> Vec<Slice<'p>> {
    let mut slices: Vec<Slice<'p>> = Vec::new();
    for facet in facets {
        let name = normalise(&facet.measure);
        let measure = measures.iter().position(|known| *known == name).unwrap_or_default();
        let has_room =
            |slice: &Slice<'_>| slice.fields[measure].is_none() && slice.facet.same_row(facet);
        let index = slices.iter().position(has_room).unwrap_or_else(|| {
            slices.push(Slice { facet, fields: vec![None; measures.len()] });
            slices.len() - 1
        });
        slices[index].fields[measure] = Some(facet.field);
    }
    slices
}

fn fits_memory(draft: &Draft, slices: &[Slice<'_>], is_moved: impl Fn(usize) -> bool) -> bool {
    let kept = draft.fields.iter().enumerate().filter(|&(index, _)| !is_moved(index));
    let kept: usize =
        kept.flat_map(|(_, f)| f.printed.iter()).map(|text| text.len() + size_of::<u32>()).sum();
    let added = |Slice { facet, fields }: &Slice<'_>| {
        let texts = facet.period_text.len() + facet.label.len() + facet.point.len();
        draft.rows() * (texts + size_of::<Row>() + fields.len() * size_of::<u32>())
    };
    slices.iter().map(|slice| kept + added(slice)).sum::<usize>() <= MAX_BYTES
}

/// A blank or a dash makes no row, but a printed row with nothing else still makes one.
fn rows(draft: &Draft, slices: &[Slice<'_>], highs: &[Option<Field>]) -> Vec<Row> {
    let mut rows = Vec::new();
    for source in 0..draft.rows() {
        let before = rows.len();
        for (slice, Slice { fields, .. }) in slices.iter().enumerate() {
            let mut fields = fields.iter().flatten();
            let mut cells = fields.clone().map(|&field| &draft.fields[field].printed[source]);
            if fields
                .any(|&f| highs[f].as_ref().is_some_and(|high| !high.values[source].is_empty()))
            {
                rows.extend([End::Low, End::High].map(|end| Row { source, slice, end: Some(end) }));
            } else if cells.any(|text| !text.is_empty() && !is_dash(text)) {
                rows.push(Row { source, slice, end: None });
            }
        }
        if rows.len() == before {
            rows.push(Row { source, slice: 0, end: None });
        }
    }
    rows
}

/// The label and point columns, where any row has one.
fn facet_fields(slices: &[Slice<'_>], rows: &[Row]) -> Vec<Field> {
    let mut labels = Field::derived(LABEL, "Label", Origin::Labels);
    let mut points = Field::derived(POINT, "Point", Origin::Points);
    for row in rows {
        let Facet { label, point, .. } = slices[row.slice].facet;
        let end = row.end.map_or("", |end| if end == End::Low { "low" } else { "high" });
        labels.push(label, label);
        points.push(point, format!("{point} {end}").trim());
    }
    [labels, points]
        .into_iter()
        .filter(|field| field.values.iter().any(|v| !v.is_empty()))
        .collect()
}

/// An empty field for the amounts of `sources`. The main measure has no `name` of its own.
fn measure_field(name: &str, sources: &[&Field], draft: &Draft) -> Field {
    let name = if name.is_empty() { main_name(sources, draft) } else { name.to_owned() };
    let header = sources.iter().map(|field| field.header()).join("; ");
    Field {
        kind: Kind::Number,
        unit: sources.iter().find_map(|field| field.unit),
        ..Field::derived(&name, &header, Origin::Derived)
    }
}

/// What the headers say that the amounts are, or else the caption, or else the section.
fn main_name(sources: &[&Field], draft: &Draft) -> String {
    let headers = sources.iter().map(|field| field.header()).collect_vec();
    let noun =
        |text: &str| NOUNS.iter().find(|noun| mentions(text, noun)).map(|noun| noun[0].to_owned());
    let shared = || {
        let (first, others) = headers.split_first().filter(|(_, others)| !others.is_empty())?;
        let names = |word: &&str| {
            word.chars().all(char::is_alphabetic)
                && !is_one_of(word, PERIOD_WORDS)
                && crate::tidy::values::date::month(word).is_none()
                && others.iter().all(|other| mentions(other, &[word]))
        };
        let labelled = crate::tidy::grade::Grade::parse(first).is_some();
        Some(normalise(&words(first).filter(names).join(" ")))
            .filter(|name| !name.is_empty() && !labelled)
    };
    let around =
        || [&draft.caption, &draft.section].into_iter().flatten().find_map(|text| noun(text));
    noun(&headers.join(" ")).or_else(around).or_else(shared).unwrap_or_else(|| AMOUNT.to_owned())
}
