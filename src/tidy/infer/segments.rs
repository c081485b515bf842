//! Cuts a grid into segments, each under one header or none.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::header::{abridges, flatten};
use super::likeness;
use super::restarts::{has_other_corner, next_table};
use super::sample::RowSample;
use super::zones::Zones;
use crate::model::correction::Likeness;
use crate::tidy::Audience;
use crate::tidy::frame::{Frame, GridRow};
use crate::tidy::layout::Header;
use crate::tidy::text::{squeeze, unwrap};
use crate::tidy::time::{CalendarTie, Timed};
use crate::tidy::values::Look;
use crate::vocabulary::Term;

/// For each of a table's columns, those of one grid.
pub type ColumnAlignment = Vec<Vec<usize>>;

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
    /// It may continue the segment before: only running heads and feet stand between them.
    pub follows: bool,
}

/// What stewards have settled of where tables and their headers start. A segment is named by its first row.
#[derive(Default)]
pub struct Cuts {
    /// Rows that open a table and its header.
    pub starts: BTreeSet<GridRow>,
    /// Rows that open a table under the header before.
    pub splits: BTreeSet<GridRow>,
    /// Segments that go on from the table before.
    pub joins: BTreeSet<GridRow>,
    /// Segments with so many rows of titles, and so many of header.
    pub heads: BTreeMap<GridRow, (usize, usize)>,
}

/// Cuts a grid wherever a header starts again, unless that only repeats the one before.
pub fn split<'f>(
    frame: &'f Frame<'f>,
    mut before: Option<Likeness>,
    audience: Audience,
    cuts: &Cuts,
) -> Vec<Segment<'f>> {
    let mut segments: Vec<Segment<'f>> = Vec::new();
    let mut rest = &frame.rows[..];
    while let Some(&first) = rest.first() {
        let next = cuts.starts.range((frame.index, first + 1)..(frame.index + 1, 0)).next();
        let open =
            &rest[..next.map_or(rest.len(), |&(_, next)| rest.partition_point(|&row| row < next))];
        let judged = Zones::find(frame, open, audience);
        let likeness = likeness::of(frame, judged, before.as_ref(), audience);
        let zones = cuts.zones((frame.index, first), open, judged);
        let head = zones.titles.len() + zones.header.len();
        let cut = next_table(frame, zones, audience).map_or(open.len(), |index| head + index);
        let (rows, later) = rest.split_at(cut);
        let zones = Zones::split(rows, zones.titles.len(), zones.header.len());
        let mut segment = Segment::new(frame, rows, zones, segments.is_empty(), audience);
        if let Some(before) = segments.last_mut()
            && let Some((&above, &own)) = before.zones.header.first().zip(zones.header.first())
            && has_other_corner(frame, own, above)
        {
            (before.titled_in_corner, segment.titled_in_corner) = (true, true);
        }
        let blocks = segment.by_period(audience).into_iter();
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
        .is_some_and(|timed| timed.rest.is_empty() && timed.tie >= CalendarTie::Year)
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
        audience: Audience,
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
            headers: flatten(frame, zones.header, audience),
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
    fn by_period(self, audience: Audience) -> Vec<Self> {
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
            let mut segment = Self::new(frame, rows, zones, false, audience);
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
}
