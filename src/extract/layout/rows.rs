//! Divides a region's lines into rows: at its level rules, and between them by what the text shows.

use std::ops::Range;

use itertools::Itertools;

use super::columns::PageColumns;
use super::footing::{is_fragment, is_on_last_line};
use super::headings::repeated_groups;
use super::lexicon::{is_bullet, opens_range, runs_on};
use super::region::Region;
use super::rules::RulingLines;
use super::text::{Line, Phrase, median};
use crate::extract::glance::Glance;

/// The lines of one cell stand at most this many ems apart.
pub(super) const WRAP_GAP: f32 = 0.75;
/// Lines that overlap by this many ems are cells of one row, centred on each other.
const INTERLEAVED: f32 = 0.2;
/// Lines this many ems closer than rows usually are belong together.
const TIGHTER: f32 = 0.12;
/// Labels that start within this many ems of each other are at one level.
const IN_LINE: f32 = 0.15;
/// A body in this many ruled bands has a line under every row, except where numbers are stacked.
const RULED_BANDS: usize = 3;
/// Few rows have several cells that wrap to more lines than this.
const WRAPPED_LINES: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct LineRow {
    pub lines: Range<usize>,
    /// Counts the ruling lines above it: rows with no line between them share a band.
    pub band: usize,
}

pub(super) fn find(region: &Region<'_>, columns: &PageColumns) -> Vec<LineRow> {
    let lines = &region.lines;
    let is_cut = |&index: &usize| {
        let (above, below) = (lines[index - 1].rect.mid_y(), lines[index].rect.mid_y());
        index == region.header || !region.rules.level_between(above, below).is_empty()
    };
    let ranges = divide(0..lines.len(), (1..lines.len()).filter(is_cut));
    let pairs = lines[region.header..].iter().tuple_windows();
    let row_gap =
        median(pairs.filter(|(a, b)| a.has_numbers() && b.has_numbers()).map(|(a, b)| a.gap_to(b)));
    let band =
        |range: &Range<usize>| Band::new(&lines[range.clone()], columns, &region.rules, row_gap);
    let bands = ranges.iter().map(band).collect_vec();
    let body = &bands[ranges.partition_point(|range| range.start < region.header)..];
    let ruled = body.len() >= RULED_BANDS
        && (region.is_framed()
            || 3 * body.iter().filter(|band| band.is_stacked()).count() < body.len());

    let mut rows = Vec::new();
    for (index, (band, range)) in bands.iter().zip(ranges).enumerate() {
        let starts = if range.start < region.header {
            band.starts(Band::starts_header_row)
        } else if ruled
            && !band.is_stacked()
            && band.is_list(WRAPPED_LINES + usize::from(region.is_framed()))
        {
            band.starts(Band::starts_listed_row)
        } else if band.is_stacked() || !(ruled || (region.is_framed() && band.is_one_row())) {
            band.starts(Band::starts_row)
        } else {
            band.starts(Band::starts_beside_banner)
        };
        let starts = starts.into_iter().map(|start| range.start + start);
        rows.extend(
            divide(range.clone(), starts).into_iter().map(|lines| LineRow { lines, band: index }),
        );
    }
    rows
}

fn divide(whole: Range<usize>, cuts: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let edges = [whole.start].into_iter().chain(cuts).chain([whole.end]);
    edges.tuple_windows().map(|(start, end)| start..end).collect()
}

/// The lines between two level rules.
struct Band<'r> {
    lines: &'r [Line<'r>],
    columns: &'r PageColumns,
    rules: &'r RulingLines,
    /// For each column, how many values it holds; none if they are parts of wrapped text.
    values: Vec<usize>,
    /// The table's usual gap between two lines of numbers.
    row_gap: Option<f32>,
    /// Its cells sit on their last lines.
    wraps_up: bool,
}

impl<'r> Band<'r> {
    fn new(
        lines: &'r [Line<'r>],
        columns: &'r PageColumns,
        rules: &'r RulingLines,
        row_gap: Option<f32>,
    ) -> Self {
        // Values, amounts among them, and other text.
        let mut tallies = vec![(0, 0, 0); columns.0.len()];
        for phrase in lines.iter().flat_map(|line| &line.phrases).filter(|p| !opens_range(&p.text))
        {
            let under = columns.under(&phrase.rect);
            let (values, amounts, texts) = &mut tallies[under.start];
            *values += usize::from(phrase.kind.is_value());
            *amounts += usize::from(phrase.kind == Glance::Amount);
            *texts += usize::from(!phrase.kind.is_value() && under.len() == 1);
        }
        let values = tallies.into_iter().map(|(values, amounts, texts)| {
            if values > 2 * texts || amounts >= texts { values } else { 0 }
        });
        let wraps_up = is_on_last_line(lines, columns);
        Self { lines, columns, rules, values: values.collect(), row_gap, wraps_up }
    }

    fn column(&self, phrase: &Phrase<'_>) -> usize {
        self.columns.under(&phrase.rect).start
    }

    fn spans(&self, phrase: &Phrase<'_>) -> bool {
        self.columns.under(&phrase.rect).len() > 1
    }

    /// The columns in which the line has a value.
    fn value_columns(&self, line: &'r Line<'r>) -> impl Iterator<Item = usize> {
        let values = line.phrases.iter().filter(|p| p.kind.is_value() && !opens_range(&p.text));
        values.map(|phrase| self.column(phrase)).filter(|&column| self.values[column] > 0)
    }

    fn has_values(&self, line: &'r Line<'r>) -> bool {
        self.value_columns(line).any(|column| column > 0)
    }

    /// How many lines have values beside something else. A line in brackets qualifies the one above.
    fn records(&self) -> usize {
        let is_aside = |line: &Line<'_>| line.phrases.iter().all(|p| p.text.starts_with('('));
        self.lines
            .iter()
            .filter(|line| line.phrases.len() > 1 && self.has_values(line) && !is_aside(line))
            .count()
    }

    /// Whether values stand one above another, which no single row has.
    fn is_stacked(&self) -> bool {
        self.records() > 1 && self.values[1..].iter().any(|&count| count > 1)
    }

    /// Whether `fewest` lines fill several columns, and nothing shows that they are one record
    /// whose cells wrap.
    fn is_list(&self, fewest: usize) -> bool {
        let divided = || self.lines.iter().filter(|line| self.is_divided(line));
        let wraps = |(last, line): (&'r Line<'r>, &'r Line<'r>)| {
            let (label, next) = (&last.phrases[0], &line.phrases[0]);
            (self.is_full(label, next) && runs_on(&label.text, &next.text))
                || self
                    .stacked(last, line)
                    .any(|(a, b)| a.words.len() > 1 && runs_on(&a.text, &b.text))
        };
        divided().count() >= fewest && self.records() != 1 && !divided().tuple_windows().any(wraps)
    }

    fn is_divided(&self, line: &Line<'_>) -> bool {
        !line.phrases.iter().map(|phrase| self.column(phrase)).all_equal()
    }

    fn starts_listed_row(&self, row: Range<usize>) -> bool {
        let (last, line) = (&self.lines[row.end - 1], &self.lines[row.end]);
        let is_below = last.gap_to(line) > -INTERLEAVED * line.em();
        (is_below && self.is_divided(line) && self.stacked(last, line).next().is_some())
            || self.starts_row(row)
    }

    /// Shading may put a heading in one band with a row, over some of whose amounts it stands.
    fn starts_beside_banner(&self, row: Range<usize>) -> bool {
        let is_banner = |line: &Line<'_>| matches!(&line.phrases[..], [only] if only.kind.is_wording() && self.spans(only) && self.column(only) > 0);
        let (row, line) = (&self.lines[row.clone()], &self.lines[row.end]);
        (is_banner(line) || row.iter().all(is_banner)) && self.clashes(row, line)
    }

    /// Whether it could be one row of wrapped cells.
    fn is_one_row(&self) -> bool {
        self.records() > 0
            || self.lines.iter().filter(|line| line.phrases.len() > 1).count() <= WRAPPED_LINES
    }

    /// The lines, after the first, that start a row.
    fn starts(&self, starts_row: fn(&Self, Range<usize>) -> bool) -> Vec<usize> {
        let mut starts = Vec::new();
        for index in 1..self.lines.len() {
            if starts_row(self, starts.last().copied().unwrap_or_default()..index) {
                starts.push(index);
            }
        }
        starts
    }

    /// A header has a new row wherever a heading over several columns gives way to theirs.
    fn starts_header_row(&self, row: Range<usize>) -> bool {
        let line = &self.lines[row.end];
        let divides = |wide: &Phrase<'_>| {
            let over = self.columns.under(&wide.rect);
            let is_below = |name: &&Phrase<'_>| {
                let under = self.columns.under(&name.rect);
                under.start < over.end && over.start < under.end
                    || name.rect.overlap_x(&wide.rect) > 0.0
            };
            line.phrases
                .iter()
                .filter(is_below)
                .map(|name| self.columns.under(&name.rect))
                .dedup()
                .count()
                > 1
        };
        let above = || self.lines[row.clone()].iter().flat_map(|line| &line.phrases);
        let heads_group =
            |group: &Range<usize>| above().filter(|p| group.contains(&self.column(p))).count() == 1;
        let between = self.lines[row.end - 1].rect.mid_y()..line.rect.mid_y();
        above().any(divides)
            || self.rules.upright.iter().any(|rule| between.contains(&rule.from))
            || repeated_groups(line, self.columns).is_some_and(|groups| {
                groups.iter().all(heads_group) && above().map(|p| &p.text).all_unique()
            })
    }

    /// Whether `line` and `row` want the same column, one of them for a value.
    fn clashes(&self, row: &'r [Line<'r>], line: &'r Line<'r>) -> bool {
        let takes = |line: &'r Line<'r>, column| {
            let covers = |phrase: &Phrase<'_>| self.columns.under(&phrase.rect).contains(&column);
            self.value_columns(line).contains(&column)
                || line.phrases.iter().any(|p| self.spans(p) && covers(p))
        };
        let displaces = |a: &'r Line<'r>, b| self.value_columns(a).any(|column| takes(b, column));
        row.iter().any(|earlier| displaces(earlier, line) || displaces(line, earlier))
    }

    /// Whether the line after `row` starts another.
    fn starts_row(&self, row: Range<usize>) -> bool {
        let (last, line, after) =
            (&self.lines[row.end - 1], &self.lines[row.end], self.lines.get(row.end + 1));
        let (row, em, gap) = (&self.lines[row], line.em(), last.gap_to(line));
        if self.wraps_up && gap > -INTERLEAVED * em {
            if row.iter().all(|line| is_fragment(line, self.columns)) && gap <= WRAP_GAP * em {
                return false;
            } else if is_fragment(line, self.columns) && self.has_values(last) {
                return true;
            }
        }
        let leans_on = |after: &'r Line<'r>| {
            let centred =
                line.gap_to(after) < gap.min(-INTERLEAVED * em) && gap > -INTERLEAVED * em;
            centred
                && !self.clashes(std::slice::from_ref(line), after)
                && row.iter().any(|l| l.phrases.len() > 1)
                && after
                    .phrases
                    .iter()
                    .all(|p| line.phrases.iter().all(|q| self.column(p) != self.column(q)))
        };
        let is_child = |after| self.is_first_child(last, line, after);
        if self.clashes(row, line) || after.is_some_and(|after| leans_on(after) || is_child(after))
        {
            return true;
        }
        if gap < -INTERLEAVED * em {
            return false;
        }
        gap > WRAP_GAP * em || !self.carries_on(row, line, after)
    }

    /// Whether `line` is set in under the bare label `last`, in line with the row `after` it. The
    /// second line of a wrapped label would be set in further than the next row.
    fn is_first_child(&self, last: &'r Line<'r>, line: &'r Line<'r>, after: &'r Line<'r>) -> bool {
        let (label, em) = (&line.phrases[0], line.em());
        matches!(&last.phrases[..], [parent] if self.column(parent) == 0 && !runs_on(&parent.text, &label.text))
            && self.column(label) == 0
            && line.rect.left - last.rect.left > IN_LINE * em
            && (after.rect.left - line.rect.left).abs() < IN_LINE * em
            && self.has_values(line)
            && self.has_values(after)
    }

    /// Whether `line`, which lies close under `row` and repeats none of its values, belongs to it.
    fn carries_on(
        &self,
        row: &'r [Line<'r>],
        line: &'r Line<'r>,
        after: Option<&Line<'_>>,
    ) -> bool {
        let (last, first, em) = (&row[row.len() - 1], &line.phrases[0], line.em());
        let (had_values, has_values) =
            (row.iter().any(|l| self.has_values(l)), self.has_values(line));
        let is_banner = |line: &Line<'_>| matches!(&line.phrases[..], [only] if self.column(only) > 0 && (self.spans(only) || self.values[self.column(only)] > 1) && !only.kind.is_value());
        if (is_banner(last) && row.len() == 1 && has_values)
            || (had_values
                && is_banner(line)
                && (self.spans(first) || line.is_bold() && !last.is_bold()))
        {
            return false;
        }
        let is_unlike = |(above, below): &(&Phrase<'_>, &Phrase<'_>)| {
            (above.kind == Glance::Amount) != (below.kind == Glance::Amount)
                && !runs_on(&above.text, &below.text)
        };
        if self.stacked(last, line).filter(is_unlike).count() > 1 {
            return false;
        }
        if self.column(first) > 0 {
            return !(had_values && has_values)
                || row.iter().flat_map(|l| &l.phrases).any(|p| opens_range(&p.text));
        }
        let label = row.iter().rev().map(|line| &line.phrases[0]).find(|p| self.column(p) == 0);
        let Some(label) = label else {
            return !had_values || (!has_values && last.gap_to(line) <= 0.0);
        };
        if (had_values && has_values)
            || (first.kind == Glance::Amount && has_values && !runs_on(&label.text, &first.text))
            || label.is_bold() != first.is_bold()
            || label.text.ends_with(':')
            || is_bullet(&first.words[0].text)
        {
            return false;
        }
        let tight = self.row_gap.is_some_and(|usual| last.gap_to(line) < usual - TIGHTER * em);
        let indent = (first.rect.left - label.rect.left) / em;
        let full = self.is_full(label, first) && indent > -0.5;
        let hangs =
            indent > 0.3 && after.is_none_or(|next| next.rect.left < first.rect.left - 0.3 * em);
        runs_on(&label.text, &first.text)
            || tight
            || match (had_values, has_values) {
                (true, _) => full && hangs,
                (false, true) => full && !self.spans(label) && !label.is_bold(),
                (false, false) => {
                    // `Current year` under each tax is a label of its own.
                    let recurs = || {
                        self.lines
                            .iter()
                            .filter(|l| l.phrases[0].text == first.text)
                            .nth(1)
                            .is_some()
                    };
                    (full && line.phrases.len() == 1 && !recurs()) || self.others_run_on(last, line)
                }
            }
    }

    /// Whether `above` broke because the first word of `below` would not have fitted after it.
    fn is_full(&self, above: &Phrase<'_>, below: &Phrase<'_>) -> bool {
        let column = self.columns.0[self.column(above)];
        above.words.len() > 2 && above.rect.right + below.words[0].rect.width() > column.right
    }

    /// Each phrase of `line` after its label that has one of `last` above it, with that one.
    fn stacked(
        &self,
        last: &'r Line<'r>,
        line: &'r Line<'r>,
    ) -> impl Iterator<Item = (&'r Phrase<'r>, &'r Phrase<'r>)> {
        line.phrases.iter().filter(|below| self.column(below) > 0).filter_map(|below| {
            Some((
                last.phrases.iter().find(|above| self.column(above) == self.column(below))?,
                below,
            ))
        })
    }

    /// Whether the cells beside the label are in the middle of a sentence.
    fn others_run_on(&self, last: &'r Line<'r>, line: &'r Line<'r>) -> bool {
        let mut pairs = self.stacked(last, line).peekable();
        pairs.peek().is_some()
            && pairs
                .all(|(above, below)| above.words.len() > 2 && runs_on(&above.text, &below.text))
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::table;

    #[test]
    fn a_ruled_cell_that_wraps_is_one_row_even_with_numbers_in_it() {
        let drawing = "
            +---------+-----------+----------+
            | Age     | Band      | Pay      |
            +---------+-----------+----------+
            | Under   | Junior    | 26,800   |
            | 18      | 1         |          |
            +---------+-----------+----------+";
        assert_eq!(table(drawing), ["Age|Band|Pay", "Under/18|Junior/1|26,800"]);
    }

    #[test]
    fn amounts_stacked_in_one_box_are_rows() {
        let drawing = "
            +-----------+----------+
            | Step      | Pay      |
            +-----------+----------+
            | First     | 40,000   |
            | Second    | 41,000   |
            +-----------+----------+
            | Third     | 42,000   |
            +-----------+----------+";
        assert_eq!(table(drawing), ["Step|Pay", "First|40,000", "Second|41,000", "Third|42,000"]);
    }

    #[test]
    fn unruled_labels_wrap_and_headings_stand_alone() {
        let drawing = "
            Allowance             Now       Later!
            Travel!
            Meals taken away      12.50     13.00
            from home
            Lodging in a town or
            remote place          80.00     82.00
            Fares                 4.00      4.10";
        assert_eq!(
            table(drawing),
            [
                "Allowance|Now|Later",
                "Travel||",
                "Meals taken away/from home|12.50|13.00",
                "Lodging in a town or/remote place|80.00|82.00",
                "Fares|4.00|4.10"
            ]
        );
    }

    #[test]
    fn a_range_over_two_lines_is_one_cell() {
        let drawing = "
            Point     Clerk        Manager
            First     $40,000      $60,000
            Second    $41,000      $61,000
            Top       $42,000 -    $62,000 -
                      $45,000      $66,000";
        assert_eq!(
            table(drawing),
            [
                "Point|Clerk|Manager",
                "First|$40,000|$60,000",
                "Second|$41,000|$61,000",
                "Top|$42,000 -/$45,000|$62,000 -/$66,000"
            ]
        );
    }

    #[test]
    fn a_parent_is_not_the_first_line_of_its_first_child() {
        let drawing = "
            Item                    Now       Later
            Travel On Business
             Rail                   12.50     13.00
             Air                    80.00     82.00";
        assert_eq!(
            table(drawing),
            ["Item|Now|Later", "Travel On Business||", "Rail|12.50|13.00", "Air|80.00|82.00"]
        );
    }
}
