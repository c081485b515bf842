//! Leaves out the numbers that legal papers print in the margin beside every line.

use itertools::Itertools;

use super::page::{Rect, Word};

const FEWEST_LINES: usize = 8;
/// A table has no number for a row with nothing in it, so this many show that lines are counted.
const FEWEST_BLANK: usize = 2;
/// The name of a column stands within this many ems of its first number.
const HEADER_GAP: f32 = 4.0;

/// The words, less any count from 1 down the left that has no name and numbers blank lines too.
pub(super) fn without_line_numbers(mut words: Vec<&Word>) -> Vec<&Word> {
    if let Some(margin) = numbered_margin(&words) {
        words.retain(|word| !margin.holds(&word.rect));
    }
    words
}

fn numbered_margin(words: &[&Word]) -> Option<Rect> {
    let ones = words.iter().filter(|word| word.text == "1");
    let one = ones.min_by(|a, b| a.rect.left.total_cmp(&b.rect.left))?.rect;
    let nearby = words.iter().filter(|word| word.rect.bottom > one.top - HEADER_GAP * one.height());
    let (margin, text): (Vec<&Word>, Vec<&Word>) = nearby.partition(|w| w.rect.left < one.right);
    let margin = margin.into_iter().sorted_by(|a, b| a.rect.top.total_cmp(&b.rect.top));
    let counted = margin.zip(1u32..).take_while(|(word, count)| word.text.parse() == Ok(*count));
    let numbers = counted.map(|(word, _)| word.rect).collect_vec();
    let area = Rect::around(numbers.iter().copied());
    let is_blank = |number: &&Rect| text.iter().all(|word| word.rect.overlap_y(number) <= 0.0);
    let is_named = text.iter().any(|word| word.rect.left < area.right);
    (numbers.len() >= FEWEST_LINES
        && !is_named
        && numbers.iter().filter(is_blank).count() >= FEWEST_BLANK)
        .then_some(area)
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::table;

    const STEPS: &str = "
            1      Grade      Now       Later
            2
            3      Clerk      40,000    41,000
            4
            5      Typist     38,000    39,000
            6
            7      Porter     30,000    31,000
            8      Manager    60,000    61,000";

    #[test]
    fn line_numbers_are_no_column() {
        assert_eq!(table(STEPS)[..2], ["Grade|Now|Later", "Clerk|40,000|41,000"]);
    }

    #[test]
    fn a_count_under_a_name_is_a_column() {
        let rows = table(&format!("\n            No.    Post       Pay       Pay{STEPS}"));
        assert_eq!(rows.last().unwrap(), "8|Manager|60,000|61,000");
    }
}
