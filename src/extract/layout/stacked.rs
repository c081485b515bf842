//! Parts tables that are printed one under another, each with the same header and its own title.

use itertools::Itertools;

use super::page::Rect;
use super::region::Region;
use super::rows::WRAP_GAP;
use super::text::Line;

/// A line is the header again if this share of its phrases are those of one of the header's lines.
const ECHO: f32 = 0.6;
/// The titles and upper tiers between two tables take no more lines than this.
const MOST_BETWEEN: usize = 12;

/// The areas of the first table in `region` and of the rest, if its header starts again under
/// something new. Titles between the two are in neither, and so are read as any table's are.
pub(super) fn cut(region: &Region<'_>) -> Option<[Rect; 2]> {
    let lines = &region.lines[..];
    let rows = lines.iter().positions(Line::has_amounts);
    let header = &lines[..rows.clone().next()?.min(region.header)];
    rows.tuple_windows().find_map(|(last, next)| {
        let between = Some(&lines[last + 1..next]).filter(|lines| lines.len() <= MOST_BETWEEN)?;
        let (echo, tier) = (between.iter().enumerate())
            .find_map(|(at, line)| Some((at, header.iter().position(|own| echoes(line, own))?)))?;
        let wrapped = lines[last..=last + echo].iter().tuple_windows().take_while(|(a, b)| {
            a.gap_to(b) < WRAP_GAP * b.em()
                && !b.is_bold()
                && b.phrases.len() < a.phrases.len()
                && region.rules.level_between(a.rect.mid_y(), b.rect.mid_y()).is_empty()
        });
        let end = last + 1 + wrapped.count();
        let above = &lines[end..last + 1 + echo];
        let tiers = above.iter().rev().zip(header[..tier].iter().rev());
        let tiers = tiers.take_while(|(own, first)| own.phrases.len() == first.phrases.len());
        let start = last + 1 + echo - tiers.count();
        let is_new = |line: &Line<'_>| header.iter().all(|own| own.text() != line.text());
        above.iter().any(is_new).then(|| [&lines[..end], &lines[start..]].map(Line::around))
    })
}

fn echoes(line: &Line<'_>, header: &Line<'_>) -> bool {
    let is_known = |text: &str| header.phrases.iter().any(|name| name.text == text);
    let known = line.phrases.iter().filter(|phrase| is_known(&phrase.text)).count();
    known > 1 && known as f32 >= ECHO * line.phrases.len() as f32
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::{grids, rows};

    #[test]
    fn blocks_above_and_beside_each_other_have_their_own_titles() {
        let drawing = "
            Office clerks!       Night porters!
            Step    Pay          Step    Pay
            1       40,000       1       32,000
            2       41,000       2       33,000
            Senior clerks!       Head porters!
            Step    Pay          Step    Pay
            1       50,000       1       42,000
            2       51,000       2       43,000";
        let grids = grids(drawing);
        let captions: Vec<_> = grids.iter().filter_map(|grid| grid.caption.as_deref()).collect();
        assert_eq!(captions.len(), 4);
        let last = grids.iter().find(|grid| grid.caption.as_deref() == Some("Head porters"));
        assert_eq!(rows(last.unwrap()), ["Step|Pay", "1|42,000", "2|43,000"]);
    }

    #[test]
    fn a_header_that_is_only_repeated_parts_nothing() {
        let drawing = "
            Step    Pay
            1       40,000
            2       41,000
            Step    Pay
            3       42,000
            4       43,000";
        assert_eq!(grids(drawing).len(), 1);
    }
}
