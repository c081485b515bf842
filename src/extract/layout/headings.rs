//! Works out which columns each heading of a header stands over, when no upright rule shows it.

use std::ops::Range;

use itertools::Itertools;

use super::columns::{PageColumn, PageColumns};
use super::page::Rect;
use super::rules::RulingLines;
use super::text::{Line, Phrase};

/// A heading is centred over columns if it is within this many ems of their middle.
const OFF_CENTRE: f32 = 1.5;

/// Some text in a row, and the columns that it reaches into.
pub(super) type HeadingText = (Range<usize>, Rect);

/// The part of a header under one row of headings.
pub(super) struct Beneath<'r> {
    /// Never empty.
    pub lines: &'r [Line<'r>],
    pub columns: &'r PageColumns,
    pub rules: &'r RulingLines,
}

impl Beneath<'_> {
    /// The columns of each of the `headings`, which share the columns in `room` from left to right.
    pub fn spans(&self, headings: &[HeadingText], room: Range<usize>) -> Vec<Range<usize>> {
        let groups = self.lines.iter().find_map(|line| repeated_groups(line, self.columns));
        let mut spans: Vec<Range<usize>> = Vec::new();
        for (index, (cols, rect)) in headings.iter().enumerate() {
            // The first column holds the labels, and is under no heading but its own.
            let start = spans.last().map_or(room.start, |before| before.end).max(1);
            let end = headings.get(index + 1).map_or(room.end, |(next, _)| next.start);
            let fits = |span: &Range<usize>| {
                start <= span.start
                    && span.start <= cols.start
                    && cols.end <= span.end
                    && span.end <= end
            };
            let grouped = || groups.iter().flatten().find(|group| fits(group)).cloned();
            let span = self.underlined(cols, *rect).filter(fits).or_else(grouped);
            spans.push(
                span.or_else(|| self.centred(cols, *rect, start..end))
                    .unwrap_or_else(|| cols.clone()),
            );
        }
        spans
    }

    fn underlined(&self, cols: &Range<usize>, rect: Rect) -> Option<Range<usize>> {
        let rules = self.rules.level_between(rect.mid_y(), self.lines[0].rect.mid_y());
        let rule = rules.iter().find(|rule| rule.covers(rect.mid_x()))?;
        let start = self.columns.0.partition_point(|column| column.middle() < rule.from);
        let end = self.columns.0.partition_point(|column| column.middle() <= rule.to);
        Some(start.max(1).min(cols.start)..end.max(cols.end))
    }

    /// The most columns in `room`, each with a name of its own, that the heading is centred over.
    fn centred(&self, cols: &Range<usize>, rect: Rect, room: Range<usize>) -> Option<Range<usize>> {
        let em = self.lines[0].em();
        let off_centre = |span: &Range<usize>| {
            let (PageColumn { left, .. }, PageColumn { right, .. }) =
                (self.columns.0[span.start], self.columns.0[span.end - 1]);
            // Names may be centred in their columns while the amounts are set to the right.
            let names = self.lines.iter().flat_map(|line| &line.phrases).map(|name| name.rect);
            let names = names.filter(|name| span.contains(&self.columns.under(name).start));
            let by_names = names.reduce(Rect::union).filter(|_| span.len() > 1);
            let middles =
                by_names.map(|names| names.mid_x()).into_iter().chain([left.midpoint(right)]);
            middles.map(|middle| (middle - rect.mid_x()).abs() / em).fold(f32::MAX, f32::min)
        };
        let underlined =
            self.rules.parts_rows(rect.mid_y(), self.lines[0].rect.mid_y(), rect.mid_x());
        if cols.len() == 1 && !underlined && off_centre(cols) < 1.0 {
            return None;
        }
        let names = self.lines.iter().flat_map(|line| &line.phrases);
        let named = names.flat_map(|phrase| self.columns.under(&phrase.rect)).collect_vec();
        let start = (room.start..cols.start)
            .rfind(|col| !named.contains(col))
            .map_or(room.start, |col| col + 1);
        let end = (cols.end..room.end).find(|col| !named.contains(col)).unwrap_or(room.end);
        let spans =
            (start..=cols.start).cartesian_product(cols.end..=end).map(|(start, end)| start..end);
        spans.filter(|span| off_centre(span) < OFF_CENTRE).max_by_key(Range::len)
    }
}

/// The runs of columns over which a line repeats its names, as in "Min Max Min Max".
pub(super) fn repeated_groups(line: &Line<'_>, columns: &PageColumns) -> Option<Vec<Range<usize>>> {
    let same = |a: &Phrase<'_>, b: &Phrase<'_>| a.text == b.text;
    let names = line
        .phrases
        .iter()
        .positions(|name| line.phrases.iter().filter(|other| same(name, other)).count() > 1);
    let names = &line.phrases[names.min()?..];
    let period = names[1..].iter().position(|name| same(name, &names[0]))? + 1;
    let groups = names
        .chunks_exact(period)
        .take_while(|group| group.iter().zip(names).all(|(a, b)| same(a, b)));
    let groups = groups
        .map(|group| columns.under(&group[0].rect.union(group[period - 1].rect)))
        .collect_vec();
    (period > 1 && groups.len() > 1).then_some(groups)
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::table;

    #[test]
    fn an_underline_shows_a_headings_columns() {
        let drawing = "
                      Staff
                      -----------------
            Office    Men       Women       Cost
            North     12        14          1,200
            South     9         11          1,050
            West      7         8           1,010";
        assert_eq!(
            table(drawing),
            [
                "Office<2x1>|Staff<1x2>||Cost<2x1>",
                "|Men|Women|",
                "North|12|14|1,200",
                "South|9|11|1,050",
                "West|7|8|1,010"
            ]
        );
    }

    #[test]
    fn repeated_names_show_their_headings_columns() {
        let drawing = "
                      Now                   Later
            Grade     Lowest     Highest    Lowest     Highest
            Clerk     40,000     44,000     41,000     45,000
            Manager   60,000     66,000     61,000     67,000";
        assert_eq!(
            table(drawing),
            [
                "Grade<2x1>|Now<1x2>||Later<1x2>|",
                "|Lowest|Highest|Lowest|Highest",
                "Clerk|40,000|44,000|41,000|45,000",
                "Manager|60,000|66,000|61,000|67,000"
            ]
        );
    }
}
