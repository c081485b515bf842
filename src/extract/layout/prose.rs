//! Takes columns of running text out of a page, so that a table beside one stands alone.

use super::page::Rect;
use super::text::{Line, Phrase};

/// So many long lines in a row, of one width, are a paragraph and not a table's labels.
const FEWEST_LINES: usize = 4;
const FEWEST_WORDS: usize = 4;
/// The lines of a paragraph are at least this share of its width.
const RAGGED: f32 = 0.78;

/// The areas that paragraphs take up.
pub(super) fn paragraphs(lines: &[Line<'_>]) -> Vec<Rect> {
    let mut stacks: Vec<Vec<&Phrase<'_>>> = Vec::new();
    let long =
        lines.iter().flat_map(|line| &line.phrases).filter(|p| p.words.len() >= FEWEST_WORDS);
    for phrase in long {
        match stacks
            .iter_mut()
            .rfind(|stack| stack.last().is_some_and(|last| stacks_on(last, phrase)))
        {
            Some(stack) => stack.push(phrase),
            None => stacks.push(vec![phrase]),
        }
    }
    stacks.retain(|stack| {
        let mid_sentence = stack.iter().filter(|p| p.text.starts_with(char::is_lowercase)).count();
        stack.len() >= FEWEST_LINES && 2 * mid_sentence >= stack.len()
    });
    stacks.iter().map(|stack| lane(Rect::around(stack.iter().map(|p| p.rect)), lines)).collect()
}

fn stacks_on(above: &Phrase<'_>, below: &Phrase<'_>) -> bool {
    let (a, b) = (above.rect, below.rect);
    b.top - a.bottom < a.height() && a.overlap_x(&b) >= RAGGED * a.width().max(b.width())
}

/// A paragraph's area, extended down over the short lines and headings of the same column.
fn lane(mut area: Rect, lines: &[Line<'_>]) -> Rect {
    let start = lines.partition_point(|line| line.rect.mid_y() < area.bottom);
    let mut bottom = area.bottom;
    for line in &lines[start..] {
        let mut inside = line.phrases.iter().filter(|phrase| phrase.rect.overlap_x(&area) > 0.0);
        let Some(phrase) = inside.next() else { continue };
        let (rect, em) = (phrase.rect, phrase.rect.height());
        if inside.next().is_some()
            || rect.right > area.right + 2.0 * em
            || rect.top - bottom > 2.5 * em
        {
            break;
        }
        // A short line belongs only if it ends a paragraph, or more of the column follows.
        let ends_paragraph = bottom == area.bottom && rect.top - bottom < em / 2.0;
        bottom = rect.bottom;
        if ends_paragraph || rect.width() >= RAGGED * area.width() {
            area.bottom = bottom;
        }
    }
    area
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::table;

    #[test]
    fn a_table_beside_a_paragraph_stands_alone() {
        let drawing = "
            the board met twice in the year and      Grade      Pay
            agreed that all of the rates should      Clerk      40,000
            rise in line with the prices of the      Typist     38,000
            goods that its employees most often      Manager    60,000
            buy in the towns in which they live";
        assert_eq!(
            table(drawing),
            ["Grade|Pay", "Clerk|40,000", "Typist|38,000", "Manager|60,000"]
        );
    }
}
