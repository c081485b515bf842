//! Puts a region's phrases into cells, and works out which cells are merged.

use std::ops::Range;

use itertools::Itertools;

use super::columns::Columns;
use super::lexicon::runs_on;
use super::page::Rect;
use super::region::Region;
use super::rows::Row;
use super::table::Cell;
use super::text::Phrase;

/// The lines of one label stand at most this many ems apart.
const WRAP_GAP: f32 = 0.7;

/// Every cell, empty ones too, ordered by its first row.
pub(super) fn build<'r>(
    region: &'r Region<'r>,
    columns: &'r Columns,
    rows: &'r [Row],
) -> Vec<Cell<'r>> {
    let builder = Builder::new(region, columns, rows);
    let mut cells: Vec<Cell<'_>> = Vec::new();
    // The cell that last started in each column.
    let mut latest: Vec<Option<usize>> = vec![None; columns.0.len()];
    for row in 0..rows.len() {
        for cell in builder.row(row) {
            let above = latest[cell.cols.start].map(|index| &mut cells[index]);
            match above.filter(|above| {
                above.rows.end == row && above.cols == cell.cols && builder.merges(above, &cell)
            }) {
                Some(above) => {
                    above.rows.end += 1;
                    above.phrases.extend(cell.phrases);
                }
                None => {
                    latest[cell.cols.start] = Some(cells.len());
                    cells.push(cell);
                }
            }
        }
    }
    cells
}

struct Builder<'r> {
    region: &'r Region<'r>,
    columns: &'r Columns,
    rows: &'r [Row],
    /// For each row and column, whether a ruling line runs down its left.
    walls: Vec<Vec<bool>>,
    /// For each column, whether most rows have that line, so that its absence means a merged cell.
    walled: Vec<bool>,
    /// The first column in which most of the body is values.
    first_values: usize,
}

impl<'r> Builder<'r> {
    fn new(region: &'r Region<'r>, columns: &'r Columns, rows: &'r [Row]) -> Self {
        let walls_of = |row: &Row| {
            let y =
                Rect::around(region.lines[row.lines.clone()].iter().map(|line| line.rect)).mid_y();
            let inner = columns.0.iter().tuple_windows();
            let inner = inner
                .map(|(a, b)| b.ruled && region.rules.parts_columns(a.middle(), b.middle(), y));
            [true].into_iter().chain(inner).collect_vec()
        };
        let walls = rows.iter().map(walls_of).collect_vec();
        let walled = (0..columns.0.len())
            .map(|col| 2 * walls.iter().filter(|row| row[col]).count() >= rows.len());
        let mut balance = vec![0; columns.0.len()];
        for phrase in region.lines[region.header..].iter().flat_map(|line| &line.phrases) {
            balance[columns.under(&phrase.rect).start] +=
                if phrase.kind.is_value() { 1 } else { -1 };
        }
        let first_values = balance.iter().position(|&values| values > 0).unwrap_or(balance.len());
        Self { region, columns, rows, walled: walled.collect(), walls, first_values }
    }

    fn is_header(&self, row: usize) -> bool {
        self.rows[row].lines.start < self.region.header
    }

    fn phrases(&self, row: usize) -> impl Iterator<Item = &'r Phrase<'r>> {
        self.region.lines[self.rows[row].lines.clone()].iter().flat_map(|line| &line.phrases)
    }

    /// The columns of a phrase, stopping at the ruling lines on either side of its middle.
    fn place(&self, phrase: &Phrase<'_>, row: usize) -> Range<usize> {
        let (under, x) = (self.columns.under(&phrase.rect), phrase.rect.mid_x());
        let home = self
            .columns
            .under(&Rect { left: x, right: x, ..phrase.rect })
            .start
            .clamp(under.start, under.end - 1);
        let walls = &self.walls[row];
        let start = (under.start + 1..=home).rfind(|&col| walls[col]).unwrap_or(under.start);
        start..(home + 1..under.end).find(|&col| walls[col]).unwrap_or(under.end)
    }

    /// The cells of one row, from left to right.
    fn row(&self, row: usize) -> Vec<Cell<'r>> {
        let width = self.columns.0.len();
        let placed =
            self.phrases(row).map(|phrase| (self.place(phrase, row), phrase)).collect_vec();
        let mut joined = vec![false; width];
        for (cols, _) in &placed {
            joined[cols.start + 1..cols.end].fill(true);
        }
        let boxes = (0..width).filter(|&col| self.walls[row][col]).chain([width]);
        for (start, end) in boxes.tuple_windows().filter(|(start, end)| end - start > 1) {
            let inside = placed.iter().filter(|(cols, _)| (start..end).contains(&cols.start));
            let texts = inside
                .map(|(cols, phrase)| (cols.clone(), phrase.rect))
                .sorted_by_key(|(cols, _)| cols.start);
            let texts = texts
                .coalesce(|a, b| {
                    if b.0.start < a.0.end {
                        Ok((a.0.start..a.0.end.max(b.0.end), a.1.union(b.1)))
                    } else {
                        Err((a, b))
                    }
                })
                .collect_vec();
            for cols in self.widen(row, start..end, &texts) {
                joined[cols.start + 1..cols.end].fill(true);
            }
        }
        let starts = (0..width).filter(|&col| !joined[col]).chain([width]).collect_vec();
        let mut cells = starts
            .iter()
            .tuple_windows()
            .map(|(&a, &b)| Cell { rows: row..row + 1, cols: a..b, phrases: Vec::new() })
            .collect_vec();
        for (cols, phrase) in placed {
            cells[starts.partition_point(|&start| start <= cols.start) - 1].phrases.push(phrase);
        }
        cells
    }

    /// The columns that each text really spans, in a stretch of a row with no upright rule.
    fn widen(
        &self,
        row: usize,
        room: Range<usize>,
        texts: &[(Range<usize>, Rect)],
    ) -> Vec<Range<usize>> {
        let whole_row = room.len() == self.columns.0.len();
        let boxed = self.walled[room.start + 1..room.end].iter().all(|&walled| walled);
        if texts.len() <= 1 && (boxed || (self.is_header(row) && self.region.framed && !whole_row))
        {
            return vec![room];
        }
        if !self.is_header(row) || row + 1 == self.rows.len() {
            return Vec::new();
        }
        let mut spans: Vec<Range<usize>> = Vec::new();
        for (index, (cols, rect)) in texts.iter().enumerate() {
            let start = spans.last().map_or(room.start, |before| before.end);
            let end = texts.get(index + 1).map_or(room.end, |(next, _)| next.start);
            let heads_others = self.is_header(row + 1) && cols.start > 0;
            let span =
                heads_others.then(|| self.span_of_heading(row, cols, *rect, start.max(1)..end));
            spans.push(span.unwrap_or_else(|| cols.clone()));
        }
        spans
    }

    /// The columns that a heading's underline covers, or else those that it is centred over.
    fn span_of_heading(
        &self,
        row: usize,
        cols: &Range<usize>,
        rect: Rect,
        room: Range<usize>,
    ) -> Range<usize> {
        let columns = &self.columns.0;
        let next = self.region.lines[self.rows[row + 1].lines.start].rect;
        let rules = self.region.rules.level_between(rect.mid_y(), next.mid_y());
        if let Some(rule) = rules.iter().find(|rule| rule.covers(rect.mid_x())) {
            let start = columns.partition_point(|column| column.middle() < rule.from);
            let end = columns.partition_point(|column| column.middle() <= rule.to);
            if room.start <= start.max(1) && end <= room.end {
                return start.max(1).min(cols.start)..end.max(cols.end);
            }
        }
        let off_centre = |span: &Range<usize>| {
            (columns[span.start].left.midpoint(columns[span.end - 1].right) - rect.mid_x()).abs()
        };
        let spans =
            (room.start..=cols.start).cartesian_product(cols.end..=room.end).map(|(a, b)| a..b);
        let centred =
            spans.filter(|span| off_centre(span) < 1.5 * rect.height().min(next.height()));
        let named_below = |span: &Range<usize>| {
            let below = (row + 1..self.rows.len())
                .take_while(|&r| self.is_header(r))
                .flat_map(|r| self.phrases(r));
            let below = below.map(|p| self.columns.under(&p.rect)).collect_vec();
            span.clone().all(|col| below.iter().any(|under| under.contains(&col)))
        };
        let stands_alone = cols.len() == 1 && rules.is_empty() && off_centre(cols) < rect.height();
        centred
            .filter(|span| !stands_alone && named_below(span))
            .max_by_key(Range::len)
            .unwrap_or_else(|| cols.clone())
    }

    /// Whether `below` is more of the cell `above`, which has the same columns.
    fn merges(&self, above: &Cell<'_>, below: &Cell<'_>) -> bool {
        let row = below.rows.start;
        let (upper, lower) = (&self.rows[row - 1], &self.rows[row]);
        let (top, bottom) = (
            self.region.lines[upper.lines.end - 1].rect,
            self.region.lines[lower.lines.start].rect,
        );
        let x = self.columns.0[below.cols.start].middle();
        if self.region.rules.parts_rows(top.mid_y(), bottom.mid_y(), x) {
            return false;
        }
        if self.is_header(row) {
            return true;
        }
        if upper.band == lower.band {
            return self.labels_band(row, &below.cols);
        }
        let drawn = self.region.framed
            && !self.region.rules.level_between(top.mid_y(), bottom.mid_y()).is_empty();
        match (above.phrases.last(), below.phrases.first()) {
            _ if !drawn || self.is_header(row - 1) => false,
            (Some(last), Some(next)) => {
                let tight = next.rect.top - last.rect.bottom < WRAP_GAP * next.rect.height();
                let astride = !self
                    .region
                    .rules
                    .level_between(last.rect.top + 1.0, last.rect.bottom - 1.0)
                    .is_empty();
                let values = last.kind.is_value() && next.kind.is_value();
                tight
                    && !values
                    && (astride
                        || runs_on(&last.text, &next.text)
                        || !self.is_listed(row, &below.cols))
            }
            _ => true,
        }
    }

    fn texts_in(&self, rows: Range<usize>, cols: &Range<usize>) -> Vec<Option<&'r Phrase<'r>>> {
        rows.map(|row| self.phrases(row).find(|p| cols.contains(&self.place(p, row).start)))
            .collect()
    }

    /// Whether every row of the ruled box around `row` has text of its own in these columns.
    fn is_listed(&self, row: usize, cols: &Range<usize>) -> bool {
        let x = self.columns.0[cols.start].middle();
        let closed = |&row: &usize| {
            let (lines, start) = (&self.region.lines, self.rows[row].lines.start);
            self.region.rules.parts_rows(
                lines[start - 1].rect.mid_y(),
                lines[start].rect.mid_y(),
                x,
            )
        };
        let start = (1..row).rfind(closed).unwrap_or(0);
        let end = (row + 1..self.rows.len()).find(closed).unwrap_or(self.rows.len());
        let texts = self.texts_in(start..end, cols);
        let filled = texts.iter().flatten().count();
        (filled > 2 && 4 * filled >= 3 * texts.len()) || are_alike(&texts)
    }

    /// Whether these columns hold one label for all the rows between two ruling lines.
    fn labels_band(&self, row: usize, cols: &Range<usize>) -> bool {
        let band = self.rows[row].band;
        let bands = self.rows.last().map_or(0, |last| last.band + 1);
        if cols.end > self.first_values || bands < 4 || !self.region.framed {
            return false;
        }
        let rows = self.rows.partition_point(|r| r.band < band)
            ..self.rows.partition_point(|r| r.band <= band);
        let texts = self.texts_in(rows.clone(), cols);
        let blocks = texts.iter().map(Option::is_some).dedup().filter(|&filled| filled).count();
        let filled = texts.iter().flatten().count();
        let labelled_beside = cols.end < self.first_values
            && self.texts_in(rows, &(cols.end..cols.end + 1)).iter().all(Option::is_some);
        blocks == 1
            && filled <= 3
            && !are_alike(&texts)
            && (filled < texts.len() || labelled_beside)
    }
}

/// Whether several texts read like items of one list, not like the lines of one label.
fn are_alike(texts: &[Option<&Phrase<'_>>]) -> bool {
    texts.iter().flatten().tuple_windows().any(|(a, b)| {
        a.words[0].text == b.words[0].text || (a.kind.is_value() && b.kind.is_value())
    })
}
