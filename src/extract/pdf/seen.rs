//! Takes out the text that a reader does not see, or reads past: what is covered, drawn in the
//! colour of its background, struck through, or stamped across the page.

use std::ops::Range;

use hayro::kurbo::Rect;
use itertools::Itertools;

use super::canvas::Canvas;
use super::coats::{Coats, Layering};
use super::glyph::{Glyph, Ink, Turn, is_text_layer};
use super::shapes::{Colour, Shapes};
use crate::extract::layout::median;

/// A line that strikes text runs so many ems above its baseline. An underline runs below.
const STRIKE_HEIGHT: Range<f32> = 0.15..0.5;
/// Letters take up at least this share of such a line. A table's rule runs on past them.
const STRUCK_SHARE: f32 = 0.7;
/// Only hatching puts more lines than this through one line of text.
const MOST_STRIKES: usize = 256;
/// A pale watermark is at least this many times the size of the text, and a dark one so many.
const PALE_STAMP: f32 = 1.8;
const DARK_STAMP: f32 = 3.0;
/// Each is compared with the whole page, and only a poster has more large lines than this.
const MOST_STAMPS: usize = 64;
/// One letter in so many shows the size of a page's text.
const SAMPLING: usize = 5;
/// The height of capitals, in ems.
const CAPITALS: f32 = 0.7;

pub(super) fn drop_unseen(canvas: &mut Canvas<'_>) {
    let Canvas { glyphs, coats, shapes, .. } = canvas;
    if !is_text_layer(glyphs) {
        drop_hidden(glyphs, coats);
        drop_struck(glyphs, shapes);
        drop_watermarks(glyphs);
    }
}

fn drop_marked(glyphs: &mut Vec<Glyph>, marked: Vec<bool>) {
    if marked.contains(&true) {
        let mut marked = marked.into_iter();
        glyphs.retain(|_| marked.next() != Some(true));
    }
}

/// A white word that starts on a dark band and overhangs it is kept whole.
fn drop_hidden(glyphs: &mut Vec<Glyph>, coats: &Coats) {
    let on_paper = Layering::On(Colour::PAPER);
    let mut inks = glyphs.iter().map(|glyph| glyph.ink).dedup();
    if !coats.has_solid() && !inks.any(|ink| blends_in(ink, on_paper)) {
        return;
    }
    let mut hidden = Vec::with_capacity(glyphs.len());
    let mut layerings = Vec::new();
    let same_word = |a: &Glyph, b: &Glyph| {
        a.ink == b.ink
            && !b.is_blank()
            && a.baseline == b.baseline
            && (b.x - a.right()).abs() < a.size
    };
    for word in glyphs.chunk_by(same_word) {
        layerings.clear();
        layerings
            .extend(word.iter().zip(hidden.len()..).map(|(g, at)| coats.layering(at, g.middle())));
        let blends = layerings.iter().all(|&layering| blends_in(word[0].ink, layering));
        hidden.extend(layerings.iter().map(|&layering| blends || layering == Layering::Covered));
    }
    drop_marked(glyphs, hidden);
}

fn blends_in(ink: Ink, layering: Layering) -> bool {
    match (ink, layering) {
        (Ink::Plain(ink), Layering::On(ground)) => ink.looks_like(ground),
        (Ink::Invisible, Layering::On(ground)) => ground == Colour::PAPER,
        _ => layering == Layering::Covered,
    }
}

/// The lines go too, or they would be taken for a table's.
fn drop_struck(glyphs: &mut Vec<Glyph>, shapes: &mut Shapes) {
    let turn = Turn::commonest(glyphs);
    let lines =
        shapes.inked_lines().map(|(at, line)| (at, turn.upright().transform_rect_bbox(line)));
    let mut lines = lines.filter(|(_, line)| line.width() > line.height()).collect_vec();
    if lines.is_empty() {
        return;
    }
    lines.sort_by(|a, b| a.1.center().y.total_cmp(&b.1.center().y));

    let crossed = crossings(glyphs, turn, &lines);
    let mut lettered = vec![0.0; lines.len()];
    crossed.iter().for_each(|&(glyph, line)| lettered[line] += glyphs[glyph].width);
    let strikes = |line: usize| lettered[line] >= STRUCK_SHARE * lines[line].1.width() as f32;
    let mut struck = vec![false; glyphs.len()];
    crossed.iter().filter(|&&(_, line)| strikes(line)).for_each(|&(glyph, _)| struck[glyph] = true);
    drop_marked(glyphs, struck);
    shapes
        .drop_lines(&(0..lines.len()).filter(|&line| strikes(line)).map(|l| lines[l].0).collect());
}

/// The index of each glyph that one of `lines` runs through, with the index of that line.
fn crossings(glyphs: &[Glyph], turn: Turn, lines: &[(usize, Rect)]) -> Vec<(usize, usize)> {
    let (mut crossed, mut start) = (Vec::new(), 0);
    for run in glyphs.chunk_by(|a, b| (a.baseline, a.size, a.turn) == (b.baseline, b.size, b.turn))
    {
        let above = |ems: f32| {
            let y = f64::from(run[0].baseline - ems * run[0].size);
            lines.partition_point(|(_, line)| line.center().y < y)
        };
        let level = above(STRIKE_HEIGHT.end)..above(STRIKE_HEIGHT.start);
        for line in level.take(if run[0].turn == turn { MOST_STRIKES } else { 0 }) {
            let reach = lines[line].1.x0..lines[line].1.x1;
            let inside = run.iter().positions(|glyph| reach.contains(&glyph.mid_x().into()));
            crossed.extend(inside.map(|index| (start + index, line)));
        }
        start += run.len();
    }
    crossed
}

/// A large `DRAFT` goes if smaller text runs through it. If it is pale, text beside it is enough.
fn drop_watermarks(glyphs: &mut Vec<Glyph>) {
    let Some(body) = median(glyphs.iter().step_by(SAMPLING).map(|glyph| glyph.size)) else {
        return;
    };
    if glyphs.iter().all(|glyph| glyph.size < PALE_STAMP * body) {
        return;
    }
    let mut stamped = Vec::with_capacity(glyphs.len());
    let mut tried = 0;
    for line in glyphs.chunk_by(|a, b| (a.baseline, a.size, a.ink) == (b.baseline, b.size, b.ink)) {
        let is_large = line[0].size >= PALE_STAMP * body;
        tried += usize::from(is_large);
        let is_stamp = is_large && tried <= MOST_STAMPS && is_watermark(line, glyphs, body);
        stamped.extend(line.iter().map(|_| is_stamp));
    }
    drop_marked(glyphs, stamped);
}

fn is_watermark(line: &[Glyph], glyphs: &[Glyph], body: f32) -> bool {
    let Glyph { baseline, size, turn, ink, .. } = line[0];
    let mut level = glyphs.iter().filter(|glyph| {
        let height = baseline - glyph.baseline;
        glyph.turn == turn
            && PALE_STAMP * glyph.size <= size
            && !glyph.is_blank()
            && (-glyph.size..CAPITALS * size).contains(&height)
            && height != 0.0
    });
    if matches!(ink, Ink::Plain(colour) if colour.is_pale()) {
        return level.next().is_some();
    }
    let mut letters = line.iter().filter(|glyph| !glyph.is_blank());
    let reach = letters.next().map(|first| first.x..letters.next_back().unwrap_or(first).right());
    let runs_through = |glyph: &Glyph| {
        glyph.baseline < baseline && reach.as_ref().is_some_and(|x| x.contains(&glyph.mid_x()))
    };
    size >= DARK_STAMP * body && level.any(runs_through)
}

#[cfg(test)]
mod tests {
    use pdf_writer::types::TextRenderingMode;
    use pdf_writer::{Content, Name};

    use crate::extract::pdf::fixtures::{BOLD, PAY, REGULAR, pay_table, table, write};

    /// The last cell of the table, 61,000.
    const CELL: (f32, f32) = (304.0, 446.0);

    fn paint_cell(content: &mut Content, grey: f32) {
        content
            .set_fill_gray(grey)
            .rect(300.0, 441.0, 60.0, 16.0)
            .fill_nonzero()
            .set_fill_gray(0.0);
    }

    #[test]
    fn a_value_under_an_opaque_box_gives_way_to_the_one_on_it() {
        let mut content = pay_table(|_| {});
        paint_cell(&mut content, 1.0);
        write(&mut content, REGULAR, 10.0, CELL, "72,500");
        assert_eq!(table(content)[2], "Manager|60,000|72,500");
    }

    #[test]
    fn a_frame_drawn_over_a_table_covers_nothing() {
        let mut content = pay_table(|_| {});
        content.rect(50.0, 400.0, 400.0, 150.0).rect(60.0, 410.0, 380.0, 130.0).fill_even_odd();
        assert_eq!(table(content), PAY);
    }

    #[test]
    fn white_text_is_read_only_on_a_dark_ground() {
        let with_white = |grey| {
            let mut content = pay_table(|content| paint_cell(content, grey));
            write(content.set_fill_gray(1.0), REGULAR, 10.0, (334.6, 446.0), ".50");
            table(content).remove(2)
        };
        assert_eq!(with_white(1.0), PAY[2]);
        assert_eq!(with_white(0.4), "Manager|60,000|61,000.50");
    }

    #[test]
    fn invisible_text_on_bare_paper_is_not_read_among_visible_text() {
        let mut content = pay_table(|_| {});
        content.set_text_rendering_mode(TextRenderingMode::Invisible);
        write(&mut content, REGULAR, 10.0, (334.6, 446.0), "99");
        assert_eq!(table(content), PAY);
    }

    #[test]
    fn text_ends_where_its_cell_clips_it() {
        let mut content = pay_table(|_| {});
        write(&mut content, REGULAR, 10.0, (204.0, 426.0), "1,000");
        write(&mut content, REGULAR, 10.0, (304.0, 426.0), "2,000");
        content.rect(100.0, 420.0, 42.0, 20.0).clip_nonzero().end_path();
        write(&mut content, REGULAR, 10.0, (104.0, 426.0), "Director of works");
        assert_eq!(table(content)[3], "Director|1,000|2,000");
    }

    #[test]
    fn a_struck_value_goes_and_an_underlined_one_stays() {
        let with_line = |y| {
            let mut content = pay_table(|_| {});
            write(&mut content, REGULAR, 10.0, (338.0, 446.0), "62,000");
            content.rect(304.0, y, 30.6, 0.5).fill_nonzero();
            table(content).remove(2)
        };
        assert_eq!(with_line(449.0), "Manager|60,000|62,000");
        assert!(with_line(444.0).contains("61,000"));
    }

    #[test]
    fn a_level_watermark_joins_no_cell() {
        for grey in [0.85, 0.3] {
            let content = pay_table(|content| {
                write(content.set_fill_gray(grey), BOLD, 50.0, (150.0, 452.0), "DRAFT");
                content.set_fill_gray(0.0);
            });
            assert_eq!(table(content), PAY);
        }
    }

    #[test]
    fn text_that_the_file_calls_a_watermark_is_left_out() {
        let mut content = pay_table(|_| {});
        let mut mark = content.begin_marked_content_with_properties(Name(b"Artifact"));
        mark.properties().pair(Name(b"Subtype"), Name(b"Watermark"));
        drop(mark);
        write(&mut content, REGULAR, 10.0, (250.0, 466.0), "Copy");
        content.end_marked_content();
        assert_eq!(table(content), PAY);
    }
}
