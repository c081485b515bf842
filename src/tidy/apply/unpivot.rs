//! Turns the planned columns into rows.

use itertools::Itertools;

use super::timeline::Periods;
use super::{measure, ranges};
use crate::model::address::Address;
use crate::model::long_form::{PERIOD_GROUP, POINT};
use crate::tidy::DocumentState;
use crate::tidy::draft::{Draft, Field, LABEL, Origin, name_for};
use crate::tidy::layout::{Facet, Layout};
use crate::tidy::text::same_wording;
use crate::tidy::values::FormatKind;
use crate::vocabulary::is_dashes;

/// Unpivoting repeats the other columns. Past this many bytes, the table stays wide.
const MAX_BYTES: usize = 256 << 20;

/// One new row for each printed one: what it is about, and the field that gives each measure.
struct UnpivotedGroup<'p> {
    facet: &'p Facet,
    fields: Vec<Option<usize>>,
}

/// One row of the long table.
struct LongRow<'s> {
    source: usize,
    slice: &'s UnpivotedGroup<'s>,
    end: Option<RangeEnd>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RangeEnd {
    Low,
    High,
}

/// For each field that holds ranges, their high ends.
type Highs = Vec<Option<Field>>;

/// Returns whether the table was small enough to unpivot.
pub fn unpivot(layout: &Layout, draft: &mut Draft, document: &mut DocumentState) -> bool {
    let facets = &layout.across;
    let measures = facets.iter().map(|facet| name_for(&facet.measure)).unique().collect_vec();
    let slices = slices(facets, &measures);
    let is_kept = |index: usize| facets.iter().all(|facet| facet.field != index);
    if size(layout, draft, &slices, is_kept) > MAX_BYTES {
        document
            .findings
            .remark("a table is too large to unpivot, so it keeps its printed columns".to_owned());
        return false;
    }
    // With one measure, the ends of a range are two rows, so that one column holds every amount.
    let mut highs: Highs = vec![None; draft.fields.len()];
    for facet in facets.iter().filter(|_| measures.len() == 1) {
        if let Some((low, high)) = ranges::ends(&draft.fields[facet.field], document.audience) {
            (draft.fields[facet.field], highs[facet.field]) = (low, Some(high));
        }
    }
    let rows = rows(draft, &slices, &highs);
    let mut added = label_fields(&rows, draft);
    let timed = facets.iter().any(|facet| facet.period.is_some());
    if timed {
        let timeline =
            Periods::new(slices.iter().map(|slice| (slice.period(), slice.facet.period)));
        let periods = rows
            .iter()
            .map(|row| (row.slice.period(), row.in_header(&row.slice.facet.period_text, draft).1));
        added.extend(timeline.fields(periods, document));
    }
    for (index, name) in measures.iter().enumerate() {
        let sources = slices
            .iter()
            .filter_map(|slice| Some(&draft.fields[slice.fields[index]?]))
            .collect_vec();
        let name =
            if name.is_empty() { &measure::name(&sources, timed, layout, draft) } else { name };
        let mut field = gathering(name, &sources);
        rows.iter().for_each(|row| row.copy_measure(index, draft, &highs, &mut field));
        added.push(field);
    }
    let mut indexes = 0..;
    draft.fields.retain(|_| indexes.next().is_some_and(is_kept));
    draft.select(&rows.iter().map(|row| row.source).collect_vec());
    draft.fields.extend(added);
    true
}

/// An empty field for the cells of all `sources`.
fn gathering(name: &str, sources: &[&Field]) -> Field {
    let headers = sources.iter().map(|source| source.header.text()).collect_vec();
    let mut field = Field::derived(name, &headers.join("; "), Origin::Derived);
    field.format = sources.first().map(|source| source.format).unwrap_or_default();
    field.columns = sources.iter().flat_map(|source| source.columns.clone()).collect();
    field.format.unit = sources.iter().filter_map(|source| source.format.unit).min();
    if sources.iter().any(|source| source.kind() != FormatKind::Number) {
        field.format.kind = FormatKind::Text;
    }
    for (source, header) in sources.iter().zip(&headers) {
        field.addresses.note_header(&source.addresses, header);
    }
    field
}

impl UnpivotedGroup<'_> {
    fn period(&self) -> (&str, &str) {
        (&self.facet.period_group, &self.facet.period_text)
    }
}

fn slices<'p>(facets: &'p [Facet], measures: &[String]) -> Vec<UnpivotedGroup<'p>> {
    let mut slices: Vec<UnpivotedGroup<'p>> = Vec::new();
    for facet in facets {
        let name = name_for(&facet.measure);
        let measure = measures.iter().position(|known| *known == name).unwrap_or_default();
        let has_room = |UnpivotedGroup { facet: other, fields }: &UnpivotedGroup<'_>| {
            fields[measure].is_none()
                && same_wording(&facet.period_text, &other.period_text)
                && (&facet.period_group, &facet.label, &facet.point)
                    == (&other.period_group, &other.label, &other.point)
        };
        let index = slices.iter().position(has_room).unwrap_or_else(|| {
            slices.push(UnpivotedGroup { facet, fields: vec![None; measures.len()] });
            slices.len() - 1
        });
        slices[index].fields[measure] = Some(facet.field);
    }
    slices
}

/// Roughly the bytes that the long table would add.
fn size(
    layout: &Layout,
    draft: &Draft,
    slices: &[UnpivotedGroup<'_>],
    is_kept: impl Fn(usize) -> bool,
) -> usize {
    let kept = draft.fields.iter().enumerate().filter(|&(index, _)| is_kept(index));
    let cells = kept.flat_map(|(_, field)| field.printed.iter());
    let kept: usize = cells.map(|text| text.len() + size_of::<u32>()).sum();
    let caption = layout.caption.as_ref().map_or(0, String::len);
    let added = |UnpivotedGroup { facet, fields }: &UnpivotedGroup<'_>| {
        let texts = facet.period_text.len().max(caption) + facet.label.len() + facet.point.len();
        draft.rows() * (texts + size_of::<LongRow<'_>>() + fields.len() * size_of::<u32>())
    };
    slices.iter().map(|slice| kept + added(slice)).sum()
}

/// A blank or a dash makes no row, but a printed row with nothing else still makes one.
fn rows<'s>(draft: &Draft, slices: &'s [UnpivotedGroup<'s>], highs: &Highs) -> Vec<LongRow<'s>> {
    let mut rows = Vec::new();
    for source in 0..draft.rows() {
        let before = rows.len();
        let is_range = |&f: &usize| highs[f].as_ref().is_some_and(|h| !h.values[source].is_empty());
        let is_filled = |&field: &usize| {
            let text = &draft.fields[field].printed[source];
            !text.is_empty() && !is_dashes(text)
        };
        for slice in slices {
            if slice.fields.iter().flatten().any(is_range) {
                rows.extend([RangeEnd::Low, RangeEnd::High].map(|end| LongRow {
                    source,
                    slice,
                    end: Some(end),
                }));
            } else if slice.fields.iter().flatten().any(is_filled) {
                rows.push(LongRow { source, slice, end: None });
            }
        }
        if rows.len() == before {
            rows.extend(slices.first().map(|slice| LongRow { source, slice, end: None }));
        }
    }
    rows
}

impl LongRow<'_> {
    /// Adds its cell of one measure to `into`.
    fn copy_measure(&self, measure: usize, draft: &Draft, highs: &Highs, into: &mut Field) {
        let Some(index) = self.slice.fields[measure] else { return into.push("", "", None) };
        let (field, row) = (&draft.fields[index], self.source);
        let high = highs[index].as_ref().filter(|_| self.end == Some(RangeEnd::High));
        into.push(
            &field.printed[row],
            &high.unwrap_or(field).values[row],
            field.addresses.get(row),
        );
    }

    /// A text from the header that the row stood under, with its address.
    fn in_header<'t>(&self, text: &'t str, draft: &Draft) -> (&'t str, Option<Address>) {
        (text, draft.fields[self.slice.facet.field].header.address(text))
    }
}

/// The columns for labels, points and groups of periods, where any row has one.
fn label_fields(rows: &[LongRow<'_>], draft: &Draft) -> Vec<Field> {
    let mut labels = Field::derived(LABEL, "Label", Origin::Labels);
    let mut points = Field::derived(POINT, "Point", Origin::Points);
    let mut groups = Field::derived(PERIOD_GROUP, "Period group", Origin::Derived);
    for row in rows {
        let (group, address) = row.in_header(&row.slice.facet.period_group, draft);
        groups.push(group, group, address);
        let (label, address) = row.in_header(&row.slice.facet.label, draft);
        labels.push(label, label, address);
        let (point, address) = row.in_header(&row.slice.facet.point, draft);
        let range =
            || address.or_else(|| draft.fields[row.slice.facet.field].addresses.get(row.source));
        match row.end {
            None => points.push(point, point, address),
            Some(RangeEnd::Low) => points.push(point, format!("{point} low").trim(), range()),
            Some(RangeEnd::High) => points.push(point, format!("{point} high").trim(), range()),
        }
    }
    [labels, points, groups].into_iter().filter(|field| !field.is_blank()).collect()
}
