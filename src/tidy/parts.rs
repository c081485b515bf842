//! Which stretches of which grids make one table: a grid may hold several, and a table may run
//! over many grids.

use itertools::Itertools;

use super::Style;
use super::frame::Frame;
use super::head::{Sample, Zones};
use super::header::{HeaderCells, Tiers, abridges, flatten};
use super::text::{is_one_of, opens_note, same_wording, squeeze, words};
use super::values::Look;

/// A stretch of one grid, with one header or none.
pub struct Part<'f> {
    pub frame: &'f Frame<'f>,
    pub zones: Zones<'f>,
    pub caption: Option<String>,
    /// For each of the table's columns, the grid's column, if it has one.
    pub columns: Vec<Option<usize>>,
    /// For each of the grid's columns, its header.
    tiers: Vec<Tiers>,
    pub header_cells: Vec<HeaderCells>,
    /// All its rows, whatever their zone.
    rows: &'f [usize],
    follows: bool,
}

/// The parts of each table, in reading order.
pub fn tables<'f>(frames: &'f [Frame<'f>], style: Style) -> Vec<Vec<Part<'f>>> {
    let mut tables: Vec<Vec<Part<'f>>> = Vec::new();
    for mut part in frames.iter().flat_map(|frame| split(frame, style)) {
        match tables.last_mut().and_then(|table| part.join(table).then_some(table)) {
            Some(table) => table.push(part),
            None => tables.push(vec![part]),
        }
    }
    tables
}

/// Cuts a grid wherever its header comes again under a title.
fn split<'f>(frame: &'f Frame<'f>, style: Style) -> Vec<Part<'f>> {
    let mut parts = Vec::new();
    let mut rest = &frame.rows[..];
    while !rest.is_empty() {
        let zones = Zones::find(frame, rest, style);
        let head = zones.titles.len() + zones.header.len();
        let cut = next_title(frame, zones).map_or(rest.len(), |index| head + index);
        let (rows, later) = rest.split_at(cut);
        let zones = Zones::split(rows, zones.titles.len(), zones.header.len());
        parts.push(Part::new(frame, rows, zones, parts.is_empty(), style));
        rest = later;
    }
    parts
}

fn next_title(frame: &Frame<'_>, zones: Zones<'_>) -> Option<usize> {
    let &header = zones.header.first().filter(|_| frame.columns.len() > 1)?;
    let titled = |(&title, &row): (&usize, &usize)| {
        repeats(frame, row, header) && frame.lone(title).is_some_and(|(_, text)| !opens_note(text))
    };
    zones.body.iter().tuple_windows().skip(1).position(titled).map(|index| index + 1)
}

/// Whether `row` says what the `header` row says.
pub fn repeats(frame: &Frame<'_>, row: usize, header: usize) -> bool {
    let same = |&col: &usize| {
        let (text, name) = (frame.text(row, col), frame.text(header, col));
        text.is_empty() == name.is_empty() && same_wording(text, name)
    };
    frame.columns.iter().all(same)
}

impl<'f> Part<'f> {
    fn new(
        frame: &'f Frame<'f>,
        rows: &'f [usize],
        zones: Zones<'f>,
        opens_grid: bool,
        style: Style,
    ) -> Self {
        let above = frame.grid.caption.iter().filter(|_| opens_grid);
        let titles = zones.titles.iter().map(|&row| frame.line(row, " "));
        let caption = above.map(|text| squeeze(text).into_owned()).chain(titles).dedup().join(" ");
        let (tiers, header_cells) = flatten(frame, zones.header, style);
        Self {
            frame,
            zones,
            caption: Some(caption).filter(|caption| !caption.is_empty()),
            columns: (0..frame.grid.width).map(Some).collect(),
            tiers,
            header_cells,
            rows,
            follows: frame.grid.follows || !opens_grid,
        }
    }

    /// The header of each of the grid's columns. Those of a table's first part are the table's.
    pub fn headers(&self) -> impl Iterator<Item = &Tiers> + Clone {
        self.tiers.iter()
    }

    /// Takes the header of the table `before`, if its own abridges that. Returns whether it did.
    pub fn complete_header(&mut self, before: &[Tiers]) -> bool {
        let abridged = abridges(&self.tiers, before);
        if abridged {
            self.tiers = before.to_vec();
        }
        abridged
    }

    /// Takes every row for data.
    pub fn drop_header(&mut self) {
        self.zones = Zones::split(self.rows, 0, 0);
        self.tiers.iter_mut().for_each(Vec::clear);
        self.header_cells.iter_mut().for_each(Vec::clear);
    }

    /// Whether this part continues `table`. If so, its columns are lined up with the table's.
    fn join(&mut self, table: &[Self]) -> bool {
        let (Some(first), Some(last)) = (table.first(), table.last()) else { return false };
        // Above rows with no header, a lone cell is a heading within the table.
        let bare = self.zones.header.is_empty();
        let caption = if bare { &self.frame.grid.caption } else { &self.caption };
        if !self.follows || caption.as_deref().is_some_and(|new| !same_caption(new, first)) {
            return false;
        }
        let Some(columns) = self.lined_up_with(first) else { return false };
        let headers =
            columns.iter().map(|col| col.map_or_else(String::new, |col| self.tiers[col].join(" ")));
        let repeated = headers.zip(first.headers()).all(|(a, b)| same_wording(&a, &b.join(" ")));
        if bare || !repeated {
            if !self.holds_more_of(&columns, last) {
                return false;
            }
            self.drop_header();
        }
        self.columns = columns;
        true
    }

    /// This grid's column for each of the table's. A part that has fewer lacks the outer labels,
    /// whose merged cells began on an earlier page.
    fn lined_up_with(&self, first: &Self) -> Option<Vec<Option<usize>>> {
        let (mine, theirs) = (&self.frame.columns, &first.frame.columns);
        if self.frame.grid.width == first.frame.grid.width {
            return Some(self.columns.clone());
        }
        let lacking =
            theirs.len().checked_sub(mine.len()).filter(|&lacking| lacking < mine.len())?;
        let mut columns = vec![None; first.frame.grid.width];
        theirs[lacking..].iter().zip(mine).for_each(|(&place, &col)| columns[place] = Some(col));
        Some(columns)
    }

    /// Whether these are further rows of the kind that `last` has, with no header of their own.
    fn holds_more_of(&self, columns: &[Option<usize>], last: &Self) -> bool {
        let (mine, theirs) = (self.value_columns(columns), last.value_columns(&last.columns));
        if self.zones.header.is_empty() {
            let blank = |index: &usize| {
                columns[*index].is_none_or(|col| !self.frame.columns.contains(&col))
            };
            let clashes = mine.iter().filter(|column| !theirs.contains(column)).count()
                + theirs.iter().filter(|c| !mine.contains(c) && !blank(&c.0)).count();
            return last.zones.body.is_empty() || clashes * 2 <= theirs.len();
        }
        // Among words alone any first row passes for a header, but a page break explains it better.
        mine.is_empty()
            && theirs.is_empty()
            && self.frame.columns.len() == last.frame.columns.len()
            && self.frame.grid.header_rows.is_none()
            && self.frame.grid.page > last.frame.grid.page
    }

    /// The places in `columns` that hold values, and whether those are dates.
    fn value_columns(&self, columns: &[Option<usize>]) -> Vec<(usize, bool)> {
        let sample = Sample::new(self.frame, self.zones.body);
        let place = |&(col, look): &(usize, Look)| {
            Some((columns.iter().position(|&c| c == Some(col))?, look == Look::Date))
        };
        sample.value_columns.iter().filter_map(place).collect()
    }
}

/// Whether `caption` only repeats the table's own, or says that the table goes on.
fn same_caption(caption: &str, first: &Part<'_>) -> bool {
    const GOES_ON: &[&str] = &["continued", "cont", "contd", "d"];
    let own = first.caption.as_deref().unwrap_or_default();
    let (ending, rest): (Vec<_>, Vec<_>) = words(caption).partition(|w| is_one_of(w, GOES_ON));
    let abridged = || rest.iter().all(|word| words(own).any(|w| w.eq_ignore_ascii_case(word)));
    same_wording(caption, own) || ending.iter().any(|word| word.len() > 1) && abridged()
}
