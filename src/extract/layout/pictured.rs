//! Recognises a chart in a picture, of which OCR gives the labels and not the bars or the curves.

use itertools::Itertools;

use super::table::{PageTable, TextCell};

/// A chart's labels start in fewer of the cells of a grid than this share.
const SCATTERED: f32 = 0.6;
/// An axis counts in multiples of this. Steps, ranks and years count in ones.
const ROUND: i64 = 5;

/// Whether its cells are mostly empty, and an axis runs up its left or along its foot.
pub(super) fn is_chart(table: &PageTable) -> bool {
    let mut upwards = numbers(table.column(0));
    upwards.reverse();
    let along_foot = numbers(table.rows().next_back().into_iter().flatten());
    (table.entries.len() as f32) < SCATTERED * (table.width * table.height) as f32
        && (has_scale(&upwards) || has_scale(&along_foot))
}

fn numbers<'t>(entries: impl Iterator<Item = &'t TextCell>) -> Vec<i64> {
    let digits = |word: &str| word.matches(|c: char| c.is_ascii_digit()).collect::<String>();
    let words = entries.flat_map(|entry| entry.text.split_whitespace());
    words.filter_map(|word| digits(word).parse().ok()).collect()
}

/// Whether four numbers in a row rise in equal, round steps.
fn has_scale(numbers: &[i64]) -> bool {
    let steps = numbers.iter().tuple_windows().map(|(a, b)| b - a);
    steps.tuple_windows().any(|(a, b, c)| a > 0 && a % ROUND == 0 && a == b && b == c)
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::page;
    use crate::extract::layout::page::Page;
    use crate::extract::layout::read;

    #[test]
    fn the_labels_of_a_scanned_bar_chart_are_no_table_and_no_loss() {
        let drawing = "
            Parks                                      4,046
            Police                            3,118
            Schools         1,432
            Roads                    2,196
                       0    1,000    2,000    3,000    4,000";
        let found = read(&[Page { scanned: true, ..page(1, drawing) }], &[]);
        assert_eq!((found.grids, found.losses), (vec![], vec![]));
    }
}
