//! Which stretches of which grids make one table: a grid may hold several, and a table may run
//! over many grids.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::header::{abridges, flatten};
use super::likeness;
use super::restarts::{has_other_corner, next_table};
use super::sample::RowSample;
use super::zones::Zones;
use crate::model::correction::Likeness;
use crate::model::grid::Grid;
use crate::tidy::Audience;
use crate::tidy::frame::{Frame, GridRow};
use crate::tidy::layout::Header;
use crate::tidy::text::{is_sentence, same_wording, squeeze, unwrap};
use crate::tidy::time::{CalendarTie, Timed};
use crate::tidy::values::Look;
use crate::vocabulary::{Term, words};

/// For each of a table's columns, those of one grid.
type ColumnAlignment = Vec<Vec<usize>>;

/// A stretch of one grid, with one header or none.
pub struct Segment<'f> {
    pub frame: &'f Frame<'f>,
    pub zones: Zones<'f>,
    pub caption: Option<String>,
    pub columns: ColumnAlignment,
    /// For each of the grid's columns. Those of a table's first segment are the table's.
    pub headers: Vec<Header>,
    /// Its neighbour in the grid has the same header but for the corner, so that is a title.
    pub titled_in_corner: bool,
    /// The title above it, if it goes on from the segment before and that is a heading among their rows.
    pub heading: Option<String>,
    /// One of its titles, which has a total over a column of amounts.
    pub total_above: Option<usize>,
    /// All its rows, whatever their zone.
    pub rows: &'f [usize],
    /// By its zones as they were judged, so that no correction changes it.
    pub likeness: Likeness,
    follows: bool,
}

/// What stewards have settled of where tables and their headers start. A segment is named by its first row.
#[derive(Default)]
pub struct Cuts {
    /// Rows that open a table and its header.
    pub starts: BTreeSet<GridRow>,
    /// Rows that open a table under the header before.
    pub splits: BTreeSet<GridRow>,
    /// Parts that go on from the table before.
    pub joins: BTreeSet<GridRow>,
    /// Parts with so many rows of titles, and so many of header.
    pub heads: BTreeMap<GridRow, (usize, usize)>,
}

/// The segments of each table, in reading order.
pub fn tables<'f>(frames: &'f [Frame<'f>], style: Audience, cuts: &Cuts) -> Vec<Vec<Segment<'f>>> {
    let mut tables: Vec<Vec<Segment<'f>>> = Vec::new();
    for frame in frames {
        let before = tables.last().map(|table| table[0].likeness.clone());
        for mut segment in split(frame, before, style, cuts) {
            let start = segment.start();
            let mut joins = |table: &[Segment<'f>]| {
                !cuts.starts.contains(&start) && segment.join(table, style)
                    || cuts.joins.contains(&start) && segment.join_anyway(&table[0], style)
            };
            match tables.last_mut().filter(|table| joins(table)) {
                Some(table) => table.push(segment),
                None => tables.push(vec![segment]),
            }
        }
    }
    tables
}

/// Cuts a grid wherever a header starts again, unless that only repeats the one before.
fn split<'f>(
    frame: &'f Frame<'f>,
    mut before: Option<Likeness>,
    style: Audience,
    cuts: &Cuts,
) -> Vec<Segment<'f>> {
    let mut segments: Vec<Segment<'f>> = Vec::new();
    let mut rest = &frame.rows[..];
    while let Some(&first) = rest.first() {
        let next = cuts.starts.range((frame.index, first + 1)..(frame.index + 1, 0)).next();
        let open =
            &rest[..next.map_or(rest.len(), |&(_, next)| rest.partition_point(|&row| row < next))];
        let judged = Zones::find(frame, open, style);
        let likeness = likeness::of(frame, judged, before.as_ref(), style);
        let zones = cuts.zones((frame.index, first), open, judged);
        let head = zones.titles.len() + zones.header.len();
        let cut = next_table(frame, zones, style).map_or(open.len(), |index| head + index);
        let (rows, later) = rest.split_at(cut);
        let zones = Zones::split(rows, zones.titles.len(), zones.header.len());
        let mut segment = Segment::new(frame, rows, zones, segments.is_empty(), style);
        if let Some(before) = segments.last_mut()
            && let Some((&above, &own)) = before.zones.header.first().zip(zones.header.first())
            && has_other_corner(frame, own, above)
        {
            (before.titled_in_corner, segment.titled_in_corner) = (true, true);
        }
        let blocks = segment.by_period(style).into_iter();
        segments.extend(blocks.map(|block| Segment { likeness: likeness.clone(), ..block }));
        before = Some(likeness);
        rest = later;
    }
    segments
}

impl Cuts {
    /// The zones of `rows`, which open at `start`. At least one row is left under a chosen header.
    fn zones<'f>(&self, start: GridRow, rows: &'f [usize], judged: Zones<'f>) -> Zones<'f> {
        let (titles, header) = match self.heads.get(&start) {
            Some(&chosen) => chosen,
            None if self.starts.contains(&start) && judged.header.is_empty() => (0, 1),
            None => return judged,
        };
        if titles + header < rows.len() { Zones::split(rows, titles, header) } else { judged }
    }
}

/// Whether `text` is a year or a part of one, and nothing else.
pub fn is_period(text: &str) -> bool {
    Timed::of(text, false)
        .is_some_and(|timed| timed.rest.is_empty() && timed.anchor >= CalendarTie::Year)
}

/// The title row with an amount that stands over a column of them, and not beside a label such as
/// `Invoice number:`.
fn total_above(frame: &Frame<'_>, zones: Zones<'_>) -> Option<usize> {
    let sample = RowSample::new(frame, zones.body);
    let is_total = |&row: &usize| {
        let is_amount = |&(col, text): &(usize, &str)| {
            Look::of(text) == Look::Number && sample.value_columns.contains(&(col, Look::Number))
        };
        frame.filled(row).find(is_amount).is_some_and(|(col, _)| {
            let label = frame.filled(row).next().filter(|&(first, _)| first < col);
            label.is_none_or(|(first, text)| {
                Term::Total.is_in(text) || first + frame.reach(row, first) < col
            })
        })
    };
    let has_sum = !zones.header.is_empty() && zones.body.len() > 1;
    zones.titles.iter().copied().rfind(is_total).filter(|_| has_sum)
}

impl<'f> Segment<'f> {
    fn new(
        frame: &'f Frame<'f>,
        rows: &'f [usize],
        zones: Zones<'f>,
        opens_grid: bool,
        style: Audience,
    ) -> Self {
        let above = frame.grid.caption.iter().filter(|_| opens_grid || zones.titles.is_empty());
        let total_above = total_above(frame, zones);
        let title = |&row: &usize| {
            let cells = frame.filled(row).map(|(_, text)| text);
            cells
                .filter(|text| Some(row) != total_above || Look::of(text) != Look::Number)
                .map(unwrap)
                .join(" ")
        };
        let titles = zones.titles.iter().map(title).filter(|text| !text.is_empty());
        let caption = above.map(|text| squeeze(text).into_owned()).chain(titles).dedup().join(" ");
        Self {
            frame,
            zones,
            caption: Some(caption).filter(|caption| !caption.is_empty()),
            columns: (0..frame.grid.width).map(|col| vec![col]).collect(),
            headers: flatten(frame, zones.header, style),
            titled_in_corner: false,
            heading: None,
            total_above,
            rows,
            likeness: Likeness::default(),
            follows: frame.grid.follows || !opens_grid,
        }
    }

    pub fn start(&self) -> GridRow {
        (self.frame.index, self.rows[0])
    }

    /// Where the corner cell is a period, another one alone in its column starts a block of its own
    /// under the same header.
    fn by_period(self, style: Audience) -> Vec<Self> {
        let (frame, Zones { header, body, .. }) = (self.frame, self.zones);
        let corner = header.first().and_then(|&row| frame.filled(row).next());
        let Some((col, _)) = corner.filter(|(_, text)| is_period(text)) else { return vec![self] };
        let opens =
            |&row: &usize| frame.lone(row).is_some_and(|(at, text)| at == col && is_period(text));
        let mut blocks = body.chunk_by(|_, next| !opens(next));
        let Some(first) = blocks.next().filter(|rows| rows.len() < body.len() && !opens(&rows[0]))
        else {
            return vec![self];
        };
        let block = |rows: &'f [usize]| {
            let zones = Zones { titles: &[], header, body: &rows[1..] };
            let mut segment = Self::new(frame, rows, zones, false, style);
            segment.headers[col].cells[0] =
                (frame.address(rows[0], col), unwrap(frame.text(rows[0], col)).into_owned());
            Self {
                caption: self.caption.clone(),
                titled_in_corner: true,
                follows: false,
                ..segment
            }
        };
        let later = blocks.map(block).collect_vec();
        let zones = Zones { body: first, ..self.zones };
        [Self { zones, titled_in_corner: true, ..self }].into_iter().chain(later).collect()
    }

    /// Takes the header of the table `before`, if its own abridges that. Returns whether it did.
    pub fn complete_header(&mut self, before: &[Header]) -> bool {
        let abridged = abridges(&self.headers, before);
        for (own, whole) in self.headers.iter_mut().zip(before).filter(|_| abridged) {
            own.tiers.clone_from(&whole.tiers);
        }
        abridged
    }

    /// Takes every row for data.
    pub fn drop_header(&mut self) {
        self.zones = Zones::split(self.rows, 0, 0);
        self.headers.fill(Header::default());
    }

    /// Whether this segment continues `table`. If so, its columns are lined up with the table's.
    fn join(&mut self, table: &[Self], style: Audience) -> bool {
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
        } else if is_retitled || !(self.follows || resumes && style == Audience::Page) {
            return false;
        }
        let alignments = self.alignments(first);
        // The end of a row from the page before passes for one more line of the header.
        let depths =
            [self.zones.header.len(), first.zones.header.len().min(self.zones.header.len())];
        for depth in depths.into_iter().dedup().filter(|&depth| depth > 0) {
            let is_repeated =
                |columns: &&ColumnAlignment| self.repeats(depth, columns, first, style);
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
    fn join_anyway(&mut self, first: &Self, style: Audience) -> bool {
        let (mine, theirs) = (&self.frame.columns, &first.frame.columns);
        let in_order = (mine.len() == theirs.len()).then(|| self.placed(theirs, first));
        let Some(columns) = in_order.or_else(|| self.alignments(first).into_iter().next()) else {
            return false;
        };
        let is_repeated = self.repeats(self.zones.header.len(), &columns, first, style);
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
        style: Audience,
    ) -> bool {
        let own = flatten(self.frame, &self.zones.header[..depth], style);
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
