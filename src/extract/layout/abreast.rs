//! Parts tables that are printed side by side, and gives each the title that stands over it.

use itertools::Itertools;

use super::page::Rect;
use super::table::{PageTable, TextCell};
use super::text::Line;
use crate::extract::blocks::{self, Block, FilledCell};

/// A title stands at most this many ems above its table.
const TITLE_GAP: f32 = 2.0;
/// The lines of one title stand at most this many ems apart.
const WRAP_GAP: f32 = 0.6;
const MOST_TITLE_LINES: usize = 3;

/// A table for each of its blocks.
pub(super) fn unfold(table: PageTable) -> Vec<PageTable> {
    let cells = table.entries.iter().map(|TextCell { rows, cols, text, kind, .. }| FilledCell {
        rows: rows.clone(),
        cols: cols.clone(),
        text,
        kind: *kind,
    });
    let Some(blocks) = blocks::unfold(&cells.collect_vec(), table.title.as_deref()) else {
        return vec![table];
    };
    let of_block = |Block { title, titles, body }| {
        let area = Rect::around(titles.iter().chain(&body).map(|&at| table.entries[at].rect));
        let entries = body.iter().map(|&at| table.entries[at].clone()).collect();
        PageTable { title, ..PageTable::new(entries, area, table.ruled_by) }
    };
    blocks.into_iter().map(of_block).collect()
}

/// Gives their titles to tables that start level with each other, under a line with one for each.
pub(super) fn entitle(tables: &mut [PageTable], lines: &[Line<'_>]) {
    tables.sort_by(|a, b| a.area.top.total_cmp(&b.area.top));
    let taken = tables.iter().map(|table| table.area).collect_vec();
    for abreast in tables.chunk_by_mut(|a, b| b.area.top - a.area.top < a.em()) {
        if abreast.len() < 2 || abreast.iter().any(|table| table.title.is_some()) {
            continue;
        }
        abreast.sort_by(|a, b| a.area.left.total_cmp(&b.area.left));
        let areas = abreast.iter().map(|table| table.area).collect_vec();
        let titles = title_lines(&areas, lines, &taken);
        for table in abreast {
            let phrases = titles.iter().flat_map(|line| &line.phrases);
            let own = phrases.filter(|p| p.rect.overlap_x(&table.area) > 0.0).collect_vec();
            table.area = own.iter().map(|phrase| phrase.rect).fold(table.area, Rect::union);
            table.title = (!own.is_empty()).then(|| own.iter().map(|p| &p.text).join(" "));
        }
    }
}

/// The lines just above the `areas` whose phrases each keep to one, if every area has some.
fn title_lines<'l>(areas: &[Rect], lines: &'l [Line<'l>], taken: &[Rect]) -> &'l [Line<'l>] {
    let whole = Rect::around(areas.iter().copied());
    let above = &lines[..lines.partition_point(|line| line.rect.mid_y() < whole.top)];
    let (mut top, mut reach, mut start) = (whole.top, TITLE_GAP, above.len());
    for line in above.iter().rev().take(MOST_TITLE_LINES) {
        let under = |rect: Rect| areas.iter().positions(move |area| area.overlap_x(&rect) > 0.0);
        let owners = line.phrases.iter().map(|phrase| under(phrase.rect).exactly_one().ok());
        if top - line.rect.bottom > reach * line.em()
            || taken.iter().any(|area| area.holds(&line.rect))
            || !owners.collect::<Option<Vec<_>>>().is_some_and(|all| all.iter().all_unique())
        {
            break;
        }
        (top, reach, start) = (line.rect.top, WRAP_GAP, start - 1);
    }
    let titles = &above[start..];
    if titles.iter().any(|line| line.phrases.len() == areas.len()) { titles } else { &[] }
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::{grids, rows};

    #[test]
    fn a_table_folded_into_columns_is_read_down_each() {
        let drawing = "
            Step    Pay          Step    Pay
            1       40,000       3       42,000
            2       41,000       4       43,000";
        let grids = grids(drawing);
        assert_eq!(rows(&grids[0]), ["Step|Pay", "1|40,000", "2|41,000"]);
        assert_eq!(rows(&grids[1]), ["Step|Pay", "3|42,000", "4|43,000"]);
        assert!(grids[1].follows);
    }

    #[test]
    fn tables_side_by_side_have_their_own_titles() {
        let open = "
            Office clerks        Night porters
            Step    Pay          Step    Pay
            1       40,000       1       32,000
            2       41,000       2       33,000";
        let framed = "
            +---------------+---------------+
            | Office clerks | Night porters |
            +------+--------+------+--------+
            | Step | Pay    | Step | Pay    |
            +------+--------+------+--------+
            | 1    | 40,000 | 1    | 32,000 |
            +------+--------+------+--------+
            | 2    | 41,000 | 2    | 33,000 |
            +------+--------+------+--------+";
        for grids in [open, framed].map(grids) {
            let captions: Vec<_> = grids.iter().map(|grid| grid.caption.as_deref()).collect();
            assert_eq!(captions, [Some("Office clerks"), Some("Night porters")]);
            assert_eq!(rows(&grids[1]), ["Step|Pay", "1|32,000", "2|33,000"]);
        }
    }
}
