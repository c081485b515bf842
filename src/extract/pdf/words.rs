//! Joins glyphs into words, in the order in which they are drawn.

use hayro::kurbo::{self, Affine, Point};
use itertools::Itertools;

use super::glyph::{ASCENT, Glyph, Turn};
use super::spelling::{raise_marks, spell};
use super::{bidi, to_rect};
use crate::extract::layout::page::{Rect, Word};

/// A gap of this many ems parts words. The tightest justified space is about 0.2.
const WORD_GAP: f32 = 0.17;
/// A drawn space parts words only if it leaves this many ems; some are overprinted.
const SPACE_GAP: f32 = 0.04;
/// Kerning and accents step back less than this many ems.
const MOST_BACKSTEP: f32 = 0.6;
/// Superscripts and subscripts stay within this many ems of the baseline.
const MOST_SHIFT: f32 = 0.6;
/// A slanted header stays in its column for this share of the way to the next.
const FOOT_SHARE: f32 = 0.4;
/// So many sideways lines, whose lower ends are within so many points of each other, are a header.
const FEWEST_HEADERS: usize = 3;
const LEVEL_FEET: f32 = 1.5;

/// The words of a page whose main direction is `turn`, and which `view` makes upright.
pub(super) fn words(mut glyphs: Vec<Glyph>, turn: Turn, view: Affine) -> Vec<Word> {
    let is_mixed = glyphs.iter().any(|glyph| bidi::is_right_to_left(glyph.letter));
    if is_mixed {
        bidi::order_from_left(&mut glyphs);
    }
    let (mut words, mut slanted, mut feet): (Vec<Word>, _, _) =
        (Vec::new(), Vec::new(), Vec::new());
    let mut rest = glyphs.as_slice();
    while let Some(start) = rest.iter().position(|glyph| !glyph.is_blank()) {
        let (own_turn, letters) = (rest[start].turn, &rest[start..]);
        let (letters, after) = letters.split_at(word_length(letters, own_turn != turn));
        let word =
            word(letters, own_turn != turn, view, words.last().is_some_and(|word| word.bold));
        match own_turn {
            Turn::Aslant(_) => slanted.push((own_turn, word)),
            _ if own_turn != turn => {
                let length = letters[letters.len() - 1].right() - letters[0].x;
                feet.push((words.len(), word.rect.mid_y() + length / 2.0));
                words.push(word);
            }
            _ => words.push(word),
        }
        rest = after;
    }
    stand_on_feet(&mut words, feet);
    raise_marks(&mut words);
    if is_mixed {
        words = bidi::in_reading_order(words);
    }
    words.extend(headers(slanted));
    words
}

/// How many glyphs make up the first word. A sideways line is kept whole, spaces and all.
fn word_length(glyphs: &[Glyph], sideways: bool) -> usize {
    let mut last = 0;
    for (index, glyph) in glyphs.iter().enumerate().skip(1).filter(|(_, glyph)| !glyph.is_blank()) {
        let before = &glyphs[last];
        let em = before.size.max(glyph.size);
        let gap = (glyph.x - before.right()) / em;
        let widest = match (sideways, index > last + 1) {
            (true, _) => 1.0,
            (false, true) if glyph.is_invisible() => f32::MIN,
            (false, true) => SPACE_GAP,
            (false, false) => WORD_GAP,
        };
        let level = (glyph.baseline - before.baseline).abs() < MOST_SHIFT * em;
        if glyph.turn != before.turn || !level || !(-MOST_BACKSTEP..widest).contains(&gap) {
            break;
        }
        last = index;
    }
    last + 1
}

fn word(letters: &[Glyph], sideways: bool, view: Affine, after_bold: bool) -> Word {
    let (first, last) = (&letters[0], &letters[letters.len() - 1]);
    let main = letters.iter().fold(first, |main, g| if g.size > main.size { g } else { main });
    let (top, em) = (main.baseline - ASCENT * main.size, f64::from(main.size));
    let to_page = view * first.turn.upright().inverse();
    let bounds = kurbo::Rect::from_points((first.x, top), (last.right(), top + main.size));
    let bounds = match first.turn {
        // A slanted header leans over its neighbours, and only its foot stands in its own column.
        Turn::Aslant(_) => {
            let on_baseline = |x: f32| to_page * Point::new(x.into(), main.baseline.into());
            let (start, end) = (on_baseline(first.x), on_baseline(last.right()));
            let foot = if start.y > end.y { start } else { end - (em, 0.0) };
            kurbo::Rect::from_origin_size(foot - (0.0, f64::from(ASCENT) * em), (em, em))
        }
        // Shrunk to its middle, a sideways label falls into its cell like any short word.
        _ if sideways => kurbo::Rect::from_center_size(to_page * bounds.center(), (em, em)),
        _ => to_page.transform_rect_bbox(bounds),
    };
    let bold = letters.iter().find_map(|glyph| glyph.bold).unwrap_or(after_bold);
    Word { text: spell(letters, main, sideways), rect: to_rect(bounds), bold }
}

/// Sideways headers of different lengths start on one line, so they are moved to it from their
/// middles. `feet` has the index of each sideways word, and the height of its lower end.
fn stand_on_feet(words: &mut [Word], mut feet: Vec<(usize, f32)>) {
    feet.sort_by(|a, b| a.1.total_cmp(&b.1));
    let rows = feet.chunk_by(|a, b| b.1 - a.1 < LEVEL_FEET);
    for &(index, foot) in rows.filter(|row| row.len() >= FEWEST_HEADERS).flatten() {
        let rect = &mut words[index].rect;
        (rect.top, rect.bottom) = (foot - rect.height(), foot);
    }
}

/// The slanted lines that stand in a row and differ. A watermark stands alone, or repeats itself.
fn headers(mut slanted: Vec<(Turn, Word)>) -> Vec<Word> {
    slanted.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.rect.top.total_cmp(&b.1.rect.top)));
    let are_level = |a: &Rect, b: &Rect| a.overlap_y(b) > a.height().max(b.height()) / 2.0;
    let rows = slanted.chunk_by(|a, b| a.0 == b.0 && are_level(&a.1.rect, &b.1.rect));
    let rows = rows.filter(|row| !row.iter().map(|(_, word)| &word.text).all_equal());
    rows.flat_map(widened).collect()
}

/// Each header of a row, reaching from its foot towards the side to which it leans.
fn widened(row: &[(Turn, Word)]) -> impl Iterator<Item = Word> {
    let feet = row.iter().map(|(_, word)| word.rect.left).sorted_by(f32::total_cmp);
    let pitch = feet.tuple_windows().map(|(a, b)| b - a).fold(f32::MAX, f32::min);
    row.iter().cloned().map(move |(turn, mut word)| {
        let more = (FOOT_SHARE * pitch - word.rect.width()).max(0.0);
        match turn {
            Turn::Aslant(..0) => word.rect.right += more,
            _ => word.rect.left -= more,
        }
        word
    })
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_1_SQRT_2 as SINE;

    use pdf_writer::Content;

    use crate::extract::pdf::fixtures::{BOLD, PAY, pay_table, table, write, write_rows};

    fn write_aslant(content: &mut Content, size: f32, (x, y): (f32, f32), text: &str) {
        content.save_state().transform([SINE, SINE, -SINE, SINE, x, y]);
        write(content, BOLD, size, (0.0, 0.0), text);
        content.restore_state();
    }

    #[test]
    fn slanted_headers_stand_over_the_columns_at_their_feet() {
        let mut content = Content::new();
        write_rows(&mut content, &["Grade", PAY[1], PAY[2]]);
        write_aslant(&mut content, 10.0, (212.0, 485.0), "Pay now");
        write_aslant(&mut content, 10.0, (312.0, 485.0), "Pay later");
        assert_eq!(table(content), PAY);
    }

    #[test]
    fn slanted_watermarks_are_left_out() {
        let mut content = pay_table(|_| {});
        write_aslant(&mut content, 10.0, (170.0, 466.0), "Sample");
        write_aslant(&mut content, 10.0, (270.0, 466.0), "Sample");
        assert_eq!(table(content), PAY);
    }
}
