//! Puts a page's tables and its other lines in the order of reading, so that each table comes
//! right after its own title, even when tables stand side by side.

use itertools::Itertools;

use super::page::Rect;
use super::running::PageRole;
use super::table::PageTable;
use super::text::{Line, Phrase};

/// So many lines of so many words beside a table are a column of text.
const COLUMN_LINES: usize = 3;
const COLUMN_WORDS: usize = 4;

/// What a line has outside every table.
pub(super) struct Loose<'a> {
    pub line: Line<'a>,
    pub role: PageRole,
    /// It stands over several columns of the page.
    pub shared: bool,
}

pub(super) enum PageItem<'a> {
    Text(Loose<'a>),
    Table(PageTable),
}

/// The gap between two columns of a page.
#[derive(Clone, Copy)]
struct Gutter {
    left: f32,
    right: f32,
}

impl Gutter {
    fn has_on_left(self, rect: &Rect) -> bool {
        rect.mid_x() < self.left.midpoint(self.right)
    }

    fn is_crossed_by(self, line: &Line<'_>) -> bool {
        let crosses = |Phrase { rect, .. }: &Phrase<'_>| {
            (rect.left < self.left && rect.right > self.right)
                || (self.left..self.right).contains(&rect.mid_x())
        };
        line.phrases.iter().any(crosses)
    }
}

/// Adds `tables` and `lines`, which run down the page, to `items`.
pub(super) fn arrange<'a>(
    mut tables: Vec<PageTable>,
    lines: Vec<Loose<'a>>,
    items: &mut Vec<PageItem<'a>>,
) {
    let area = Rect::around(tables.iter().map(|table| table.area));
    let level =
        lines.iter().map(|loose| &loose.line).filter(|line| is_level(line, area)).collect_vec();
    let gutter = between_tables(&tables).or_else(|| beside_text(area, &level));
    tables.sort_by(|a, b| a.area.top.total_cmp(&b.area.top));
    let bands = bands(&tables);
    match gutter {
        Some(gutter)
            if bands.len() == 1 || !level.iter().any(|line| gutter.is_crossed_by(line)) =>
        {
            arrange_columns(tables, lines, gutter, items);
        }
        _ => arrange_bands(tables, lines, &bands, items),
    }
}

fn is_level(line: &Line<'_>, area: Rect) -> bool {
    (area.top..area.bottom).contains(&line.rect.mid_y())
}

/// The leftmost gap that no table crosses.
fn between_tables(tables: &[PageTable]) -> Option<Gutter> {
    let areas = tables.iter().map(|table| table.area).sorted_by(|a, b| a.left.total_cmp(&b.left));
    let columns =
        areas.coalesce(|a, b| if b.left > a.right { Err((a, b)) } else { Ok(a.union(b)) });
    columns.tuple_windows().map(|(a, b)| Gutter { left: a.right, right: b.left }).next()
}

/// The gap between `area` and a column of text among the lines that are `level` with it.
fn beside_text(area: Rect, level: &[&Line<'_>]) -> Option<Gutter> {
    let phrases = level.iter().flat_map(|line| &line.phrases);
    let wordy = phrases.filter(|phrase| phrase.words.len() >= COLUMN_WORDS).map(|p| p.rect);
    let column = |is_beside: &dyn Fn(&Rect) -> bool| {
        let beside = || wordy.clone().filter(is_beside);
        (beside().count() >= COLUMN_LINES).then(|| Rect::around(beside()))
    };
    let on_left = column(&|rect| rect.right < area.left);
    on_left.map(|text| Gutter { left: text.right, right: area.left }).or_else(|| {
        column(&|rect| rect.left > area.right)
            .map(|text| Gutter { left: area.right, right: text.left })
    })
}

/// How many of the tables, which are ordered by their tops, stand level with each other in turn.
fn bands(tables: &[PageTable]) -> Vec<usize> {
    let bands = tables.iter().map(|table| (table.area, 1)).coalesce(|a, b| {
        if b.0.top < a.0.bottom { Ok((a.0.union(b.0), a.1 + b.1)) } else { Err((a, b)) }
    });
    bands.map(|(_, count)| count).collect()
}

fn arrange_bands<'a>(
    tables: Vec<PageTable>,
    lines: Vec<Loose<'a>>,
    bands: &[usize],
    items: &mut Vec<PageItem<'a>>,
) {
    let (mut tables, mut lines) = (tables.into_iter(), lines.into_iter().peekable());
    let mut down_to = |y: f32| lines.peeking_take_while(|l| l.line.rect.mid_y() < y).collect_vec();
    if let [_, _, ..] = bands {
        for &count in bands {
            let band = tables.by_ref().take(count).collect_vec();
            let bottom = Rect::around(band.iter().map(|table| table.area)).bottom;
            arrange(band, down_to(bottom), items);
        }
    }
    for table in tables {
        items.extend(down_to(table.area.top).into_iter().map(PageItem::Text));
        items.push(PageItem::Table(table));
    }
    items.extend(lines.map(PageItem::Text));
}

/// What spans the gutter above the tables comes first, and what lies below them last.
fn arrange_columns<'a>(
    tables: Vec<PageTable>,
    mut lines: Vec<Loose<'a>>,
    gutter: Gutter,
    items: &mut Vec<PageItem<'a>>,
) {
    let area = Rect::around(tables.iter().map(|table| table.area));
    let below = lines.split_off(lines.partition_point(|l| l.line.rect.mid_y() < area.bottom));
    let is_shared = |loose: &Loose<'_>| {
        loose.line.rect.mid_y() < area.top
            && (loose.role.apart || gutter.is_crossed_by(&loose.line))
    };
    let beside = lines.split_off(lines.iter().rposition(is_shared).map_or(0, |last| last + 1));
    items.extend(lines.into_iter().map(|loose| PageItem::Text(Loose { shared: true, ..loose })));

    let part = |on_left: bool| {
        let part = |loose: &Loose<'a>| {
            let line = loose.line.filtered(|phrase| gutter.has_on_left(&phrase.rect) == on_left)?;
            Some(Loose { line, ..*loose })
        };
        beside.iter().filter_map(part).collect_vec()
    };
    let (left, right): (Vec<_>, Vec<_>) =
        tables.into_iter().partition(|t| gutter.has_on_left(&t.area));
    let mut columns = [(left, part(true)), (right, part(false))];
    // A column of text must not come between a table and the title that they share.
    columns.sort_by_key(|(tables, _)| tables.is_empty());
    for (tables, lines) in columns {
        arrange(tables, lines, items);
    }
    items.extend(below.into_iter().map(PageItem::Text));
}
