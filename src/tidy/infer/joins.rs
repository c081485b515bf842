//! Which segments make one table, which may run over many grids and pages.

use itertools::Itertools;

use super::header::flatten;
use super::sample::RowSample;
use super::segments::{ColumnAlignment, Cuts, Segment, split};
use super::zones::Zones;
use crate::model::grid::Grid;
use crate::tidy::Audience;
use crate::tidy::frame::Frame;
use crate::tidy::text::{is_sentence, same_wording};
use crate::tidy::values::Look;
use crate::vocabulary::{Term, words};

/// The segments of each table, in reading order.
pub fn tables<'f>(
    frames: &'f [Frame<'f>],
    audience: Audience,
    cuts: &Cuts,
) -> Vec<Vec<Segment<'f>>> {
    let mut tables: Vec<Vec<Segment<'f>>> = Vec::new();
    for frame in frames {
        let before = tables.last().map(|table| table[0].likeness.clone());
        for mut segment in split(frame, before, audience, cuts) {
            let start = segment.start();
            let mut joins = |table: &[Segment<'f>]| {
                !cuts.starts.contains(&start) && segment.join(table, audience)
                    || cuts.joins.contains(&start) && segment.join_anyway(&table[0], audience)
            };
            match tables.last_mut().filter(|table| joins(table)) {
                Some(table) => table.push(segment),
                None => tables.push(vec![segment]),
            }
        }
    }
    tables
}

impl Segment<'_> {
    /// Whether this segment continues `table`. If so, its columns are lined up with the table's.
    fn join(&mut self, table: &[Self], audience: Audience) -> bool {
        let (Some(first), Some(last)) = (table.first(), table.last()) else { return false };
        // Above rows with no header, a lone cell is a heading within the table.
        let caption =
            if self.zones.header.is_empty() { &self.frame.grid.caption } else { &self.caption };
        // A footer may part two pages of a table. Then only its header, and no other title, shows it.
        let resumes = self.frame.grid.page == last.frame.grid.page + 1
            && self.frame.grid.section == last.frame.grid.section
            && self.caption == first.caption;
        let is_retitled = caption.as_deref().is_some_and(|new| !same_caption(new, first));
        if (is_retitled || !self.follows) && self.is_section_of(first, last) {
            let Grid { caption, section, .. } = self.frame.grid;
            let section = section.as_ref().filter(|_| *section != last.frame.grid.section);
            self.heading = caption.as_ref().filter(|_| is_retitled).or(section).cloned();
            self.drop_header();
            return true;
        } else if is_retitled || !(self.follows || resumes && audience == Audience::Page) {
            return false;
        }
        let alignments = self.alignments(first);
        // The end of a row from the page before passes for one more line of the header.
        let depths =
            [self.zones.header.len(), first.zones.header.len().min(self.zones.header.len())];
        for depth in depths.into_iter().dedup().filter(|&depth| depth > 0) {
            let is_repeated =
                |columns: &&ColumnAlignment| self.repeats(depth, columns, first, audience);
            if let Some(columns) =
                alignments.iter().find(is_repeated).filter(|_| self.names_no_values(depth))
            {
                self.zones = Zones::split(self.rows, self.zones.titles.len(), depth);
                self.columns = columns.clone();
                return true;
            }
        }
        let fitting = alignments
            .into_iter()
            .filter_map(|columns| Some((self.clashes(&columns, last)?, columns)));
        let Some((_, columns)) =
            fitting.min_by_key(|(clashes, _)| *clashes).filter(|_| self.follows)
        else {
            return false;
        };
        self.drop_header();
        self.columns = columns;
        true
    }

    /// Continues the table that `first` opens, whatever titles and headers stand between, if its
    /// columns can be lined up at all. A header that names nothing is a row.
    fn join_anyway(&mut self, first: &Self, audience: Audience) -> bool {
        let (mine, theirs) = (&self.frame.columns, &first.frame.columns);
        let in_order = (mine.len() == theirs.len()).then(|| self.placed(theirs, first));
        let Some(columns) = in_order.or_else(|| self.alignments(first).into_iter().next()) else {
            return false;
        };
        let is_repeated = self.repeats(self.zones.header.len(), &columns, first, audience);
        if self.zones.header.is_empty() || self.names_no_values(0) && !is_repeated {
            self.drop_header();
        }
        self.columns = columns;
        true
    }

    /// Whether the first `depth` rows of its header, in these columns, are the header of `first`.
    fn repeats(
        &self,
        depth: usize,
        columns: &ColumnAlignment,
        first: &Self,
        audience: Audience,
    ) -> bool {
        let own = flatten(self.frame, &self.zones.header[..depth], audience);
        let headers =
            columns.iter().map(|cols| cols.iter().map(|&col| own[col].text()).dedup().join(" "));
        headers.zip(&first.headers).all(|(own, theirs)| same_wording(&own, &theirs.text()))
    }

    /// Its columns, each in one of the `places` of the table that `first` opens.
    fn placed(&self, places: &[usize], first: &Self) -> ColumnAlignment {
        let mut columns = vec![Vec::new(); first.frame.grid.width];
        places.iter().zip(&self.frame.columns).for_each(|(&place, &col)| columns[place].push(col));
        columns
    }

    /// Whether it has no header, and stands in the very columns of the table above it.
    fn is_section_of(&self, first: &Self, last: &Self) -> bool {
        let (grid, above) = (self.frame.grid, last.frame.grid);
        let lines_up =
            |(own, theirs): (&(f32, f32), &(f32, f32))| own.0 < theirs.1 && theirs.0 < own.1;
        self.zones.header.is_empty()
            && !first.zones.header.is_empty()
            && grid.page <= above.page + 1
            && grid
                .caption
                .as_deref()
                .is_none_or(|text| !is_sentence(text) && !Term::Caption.opens(text))
            && [above.width, first.frame.grid.width, grid.edges.len()] == [grid.width; 3]
            && grid.edges.iter().zip(&above.edges).all(lines_up)
            && self.value_columns(&self.columns).len() > 1
            && self.clashes(&self.columns, last) == Some(0)
    }

    /// Whether the rows of its header, from the one at `depth` on, have nothing over its values.
    fn names_no_values(&self, depth: usize) -> bool {
        let sample = RowSample::new(self.frame, self.zones.body);
        let rest = &self.zones.header[depth..];
        rest.is_empty()
            || !sample.value_columns.is_empty()
                && rest.iter().all(|&row| sample.over_values(row).all(str::is_empty))
    }

    /// The ways in which its columns may be the table's, the likeliest first: one for one, by where
    /// they stand on the page, or without the outer labels, whose merged cells began earlier.
    fn alignments(&self, first: &Self) -> Vec<ColumnAlignment> {
        let (mine, theirs) = (&self.frame.columns, &first.frame.columns);
        let width = first.frame.grid.width;
        let placed = |places: &[usize]| self.placed(places, first);
        let under = |&col: &usize| {
            let &(left, right) = self.frame.grid.edges.get(col)?;
            let overlaps =
                first.frame.grid.edges.iter().map(|edge| edge.1.min(right) - edge.0.max(left));
            overlaps
                .enumerate()
                .filter(|&(_, overlap)| overlap > 0.0)
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map(|(place, _)| place)
        };
        let by_edges = mine.iter().map(under).collect::<Option<Vec<_>>>().filter(|places| {
            // Where many columns share one or have none, this is another table.
            let distinct = places.iter().dedup().count();
            4 * distinct >= 3 * mine.len()
                && 2 * distinct > theirs.len()
                && self.frame.grid.page > first.frame.grid.page
        });
        let lacking = theirs.len().checked_sub(mine.len()).filter(|&lacking| lacking < mine.len());
        let same_width = self.frame.grid.width == width;
        [
            same_width.then(|| self.columns.clone()),
            by_edges.map(|places| placed(&places)),
            lacking.filter(|_| !same_width).map(|lacking| placed(&theirs[lacking..])),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// How many columns hold other values than in `last`, if few enough do for these to be further
    /// rows of its kind, with no header of their own.
    fn clashes(&self, columns: &ColumnAlignment, last: &Self) -> Option<usize> {
        let (mine, theirs) = (self.value_columns(columns), last.value_columns(&last.columns));
        if self.names_no_values(0) {
            let blank =
                |index: usize| columns[index].iter().all(|col| !self.frame.columns.contains(col));
            let clashes = mine.iter().filter(|column| !theirs.contains(column)).count()
                + theirs.iter().filter(|c| !mine.contains(c) && !blank(c.0)).count();
            return (last.zones.body.is_empty() || clashes * 2 <= theirs.len()).then_some(clashes);
        }
        // Among words alone any first row passes for a header, but a page break explains it better.
        let goes_on = mine.is_empty()
            && theirs.is_empty()
            && self.frame.columns.len() == last.frame.columns.len()
            && self.frame.grid.header_rows.is_none()
            && self.frame.grid.page > last.frame.grid.page;
        goes_on.then_some(0)
    }

    /// The places in `columns` that hold values, and whether those are dates.
    fn value_columns(&self, columns: &ColumnAlignment) -> Vec<(usize, bool)> {
        let sample = RowSample::new(self.frame, self.zones.body);
        let place = |&(col, look): &(usize, Look)| {
            Some((columns.iter().position(|cols| cols.contains(&col))?, look == Look::Date))
        };
        sample.value_columns.iter().filter_map(place).collect()
    }
}

/// Whether `caption` only repeats the table's own, or the start of it, or says that the table goes on.
fn same_caption(caption: &str, first: &Segment<'_>) -> bool {
    let own = first.caption.as_deref().unwrap_or_default();
    let (ending, rest): (Vec<_>, Vec<_>) =
        words(caption).partition(|word| Term::Continued.is(word));
    // The `d` of `cont'd` is a word of its own.
    let is_known = |word: &&str| {
        word.len() == 1 && !word.starts_with(char::is_numeric)
            || words(own).any(|known| known.eq_ignore_ascii_case(word))
    };
    let above_titles = first.frame.grid.caption.as_deref().unwrap_or_default();
    same_wording(caption, own)
        || same_wording(caption, above_titles)
        || !ending.is_empty() && rest.iter().all(is_known)
}
