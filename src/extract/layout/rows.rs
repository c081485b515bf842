//! Divides a region's lines into rows: at its level rules, and between them by what the text shows.

use std::ops::Range;

use itertools::Itertools;

use super::columns::Columns;
use super::lexicon::{is_bullet, runs_on};
use super::region::Region;
use super::text::{Line, Phrase, median};

/// The lines of one cell stand at most this many ems apart.
const WRAP_GAP: f32 = 0.75;
/// Lines that overlap by this many ems are cells of one row, centred on each other.
const INTERLEAVED: f32 = 0.2;
/// Lines this many ems closer than rows usually are belong together.
const TIGHTER: f32 = 0.12;

#[derive(Clone, Debug)]
pub(super) struct Row {
    pub lines: Range<usize>,
    /// Counts the ruling lines above it: rows with no line between them share a band.
    pub band: usize,
}

pub(super) fn find(region: &Region<'_>, columns: &Columns) -> Vec<Row> {
    let lines = &region.lines;
    let ruled = |&i: &usize| {
        !region.rules.level_between(lines[i - 1].rect.mid_y(), lines[i].rect.mid_y()).is_empty()
    };
    let cuts = (1..lines.len()).filter(|i| *i == region.header || ruled(i));
    let bands = [0]
        .into_iter()
        .chain(cuts)
        .chain([lines.len()])
        .tuple_windows()
        .map(|(a, b)| a..b)
        .collect_vec();
    let body_bands = bands.iter().filter(|band| band.start >= region.header).count();
    let reader = Reader::new(region, columns);

    let mut rows = Vec::new();
    for (index, band) in bands.into_iter().enumerate() {
        let starts = if band.start < region.header {
            reader.header_starts(band.clone())
        } else {
            reader.body_starts(band.clone(), body_bands)
        };
        let edges = [band.start].into_iter().chain(starts).chain([band.end]);
        rows.extend(
            edges.tuple_windows().map(|(start, end)| Row { lines: start..end, band: index }),
        );
    }
    rows
}

struct Reader<'r> {
    region: &'r Region<'r>,
    lines: &'r [Line<'r>],
    columns: &'r Columns,
    /// The usual gap above a line of numbers that follows another.
    row_gap: Option<f32>,
}

impl<'r> Reader<'r> {
    fn new(region: &'r Region<'r>, columns: &'r Columns) -> Self {
        let pairs = region.lines[region.header..].iter().tuple_windows();
        let rows = pairs.filter(|(a, b)| a.has_numbers() && b.has_numbers());
        Self {
            region,
            lines: &region.lines,
            columns,
            row_gap: median(rows.map(|(a, b)| a.gap_to(b))),
        }
    }

    fn column(&self, phrase: &Phrase<'_>) -> usize {
        self.columns.under(&phrase.rect).start
    }

    /// A header has a new row wherever a heading over several columns gives way to theirs.
    fn header_starts(&self, band: Range<usize>) -> Vec<usize> {
        let mut starts = Vec::new();
        for index in band.start + 1..band.end {
            let row = &self.lines[starts.last().copied().unwrap_or(band.start)..index];
            let divides = |wide: &Phrase<'_>| {
                let over = self.columns.under(&wide.rect);
                let below = self.lines[index].phrases.iter().map(|p| self.columns.under(&p.rect));
                let below = below.filter(|under| under.start < over.end && over.start < under.end);
                below.dedup().count() > 1
            };
            if row.iter().flat_map(|line| &line.phrases).any(divides) {
                starts.push(index);
            }
        }
        starts
    }

    fn body_starts(&self, band: Range<usize>, bands: usize) -> Vec<usize> {
        let lines = &self.lines[band.clone()];
        let is_record = |line: &&Line<'_>| {
            let values = line.phrases.iter().filter(|p| p.kind.is_value() && self.column(p) > 0);
            line.phrases.len() > 1
                && values.count() > 0
                && !line.phrases.iter().all(|p| p.text.starts_with('('))
        };
        let records = lines.iter().filter(is_record).count();
        let rules_part_rows = bands > 2
            || (self.region.framed
                && records < 2
                && lines.iter().filter(|l| l.phrases.len() > 1).count() < 4);
        let has_heading = !self.region.framed && records == 1;
        if lines.len() < 2 || (rules_part_rows && records < 2 && !has_heading) {
            return Vec::new();
        }
        let mut starts = Vec::new();
        for index in band.start + 1..band.end {
            if self.starts_row(starts.last().copied().unwrap_or(band.start)..index, band.end) {
                starts.push(index);
            }
        }
        starts
    }

    /// Whether `line` has a value in a column in which `row` already has one.
    fn clashes(&self, row: &[Line<'_>], line: &Line<'_>) -> bool {
        let values = |line: &Line<'_>| {
            line.phrases.iter().filter(|p| p.kind.is_value()).map(|p| self.column(p)).collect_vec()
        };
        let new = values(line);
        row.iter().flat_map(values).any(|column| new.contains(&column))
    }

    fn has_values(&self, line: &Line<'_>) -> bool {
        line.phrases.iter().any(|phrase| phrase.kind.is_value() && self.column(phrase) > 0)
    }

    /// Whether the line after `row` starts another, in a band that stops at line `end`.
    fn starts_row(&self, row: Range<usize>, end: usize) -> bool {
        let (last, line) = (&self.lines[row.end - 1], &self.lines[row.end]);
        let after = self.lines[..end].get(row.end + 1);
        let (row, em, gap) = (&self.lines[row], line.em(), last.gap_to(line));
        let leans_on = |after: &Line<'_>| {
            line.gap_to(after) < gap.min(-INTERLEAVED * em)
                && self.clashes(row, after)
                && !self.clashes(std::slice::from_ref(line), after)
        };
        if self.clashes(row, line) || after.is_some_and(leans_on) {
            return true;
        }
        if gap < -INTERLEAVED * em {
            return false;
        }
        if gap > WRAP_GAP * em {
            return true;
        }
        let (had_values, has_values) =
            (row.iter().any(|l| self.has_values(l)), self.has_values(line));
        let first = &line.phrases[0];
        let above = row
            .iter()
            .rev()
            .flat_map(|l| &l.phrases)
            .find(|p| self.column(p) == self.column(first));
        let spans = |phrase: &Phrase<'_>| self.columns.under(&phrase.rect).len() > 1;
        if self.column(first) > 0 {
            return (had_values && (has_values || spans(first)))
                || last.phrases.iter().any(spans) && has_values;
        }
        let Some(above) = above else { return had_values && (has_values || gap > 0.0) };
        if (had_values && has_values)
            || above.is_bold() != first.is_bold()
            || above.text.ends_with(':')
            || is_bullet(&first.words[0].text)
        {
            return true;
        }
        let tight = self.row_gap.is_some_and(|usual| gap < usual - TIGHTER * em);
        let wraps = runs_on(&above.text, &first.text) || tight;
        let outdented = first.rect.left < above.rect.left - em / 2.0;
        let full = self.is_full(above, first) && !outdented;
        if had_values {
            let hangs = first.rect.left > above.rect.left + em / 3.0
                && after.is_none_or(|next| next.rect.left < first.rect.left - em / 3.0);
            !(wraps || (full && hangs))
        } else if has_values {
            !(wraps || (full && !spans(above) && !above.is_bold()))
        } else {
            !(wraps || (full && line.phrases.len() == 1))
        }
    }

    /// Whether `above` broke because the first word of `below` would not have fitted after it.
    fn is_full(&self, above: &Phrase<'_>, below: &Phrase<'_>) -> bool {
        let column = self.columns.0[self.column(above)];
        above.words.len() > 2 && above.rect.right + below.words[0].rect.width() > column.right
    }
}
