//! Readies a page's words: rows of dashes become rules, leaders go, and a skewed scan is levelled.

use std::borrow::Cow;

use hayro::kurbo::Affine;

use super::page::{Page, Rect, Word};
use super::text::median;

/// Fewer dashes are a missing value.
const SHORTEST_RULE: usize = 4;
/// The narrowest space between two words, in ems.
const LEAST_SPACE: f32 = 0.1;
/// A smaller slope moves no word out of its line.
const LEAST_SKEW: f32 = 0.002;
/// Skew is measured between words this many apart, and on at least `SKEW_SAMPLES` such pairs.
const SKEW_STRIDE: usize = 3;
const SKEW_SAMPLES: usize = 12;

/// The words, the rules, and what takes their coordinates to a viewer's.
pub(super) fn words_and_rules(page: &Page) -> (Vec<Cow<'_, Word>>, Vec<Rect>, Affine) {
    let (mut words, mut rules) = (Vec::with_capacity(page.words.len()), page.rules.clone());
    rules.retain(|rule| (rule.width() + rule.height()).is_finite());
    for run in page.words.chunk_by(is_spaced_leader) {
        let word = &run[0];
        if !is_placed(&word.rect) || word.text.is_empty() {
            continue;
        }
        if word.text.chars().all(|c| "-_=─—".contains(c))
            && word.text.chars().count() >= SHORTEST_RULE
        {
            rules.push(Rect { top: word.rect.mid_y(), bottom: word.rect.mid_y(), ..word.rect });
        } else if word.text.contains("....") || word.text.contains("……") {
            words.extend(around_leader(word).map(Cow::Owned));
        } else if run[1..].iter().map(|dots| dots.text.len()).sum::<usize>() > 1 {
            let text = word.text.trim_end_matches(is_dot).to_owned();
            words.extend((!text.is_empty()).then_some(Cow::Owned(Word { text, ..*word })));
        } else {
            words.extend(run.iter().filter(|word| is_placed(&word.rect)).map(Cow::Borrowed));
        }
    }
    if page.scanned {
        space_out(&mut words);
    }
    let skew = if page.scanned && page.rules.is_empty() { level(&mut words) } else { 0.0 };
    (words, rules, page.to_viewer * Affine::rotate(skew.atan().into()))
}

fn is_placed(rect: &Rect) -> bool {
    (rect.width() + rect.height()).is_finite() && rect.width() >= 0.0 && rect.height() > 0.0
}

fn is_dot(letter: char) -> bool {
    matches!(letter, '.' | '…')
}

/// Whether `dots` carries on a leader from `word`.
fn is_spaced_leader(word: &Word, dots: &Word) -> bool {
    dots.text.starts_with(is_dot)
        && dots.text.chars().all(is_dot)
        && word.rect.overlap_y(&dots.rect) > 0.0
        && -word.rect.overlap_x(&dots.rect) < word.rect.height()
}

/// What stands before and after the leader in a word. Letters are taken to be half an em wide.
fn around_leader(word: &Word) -> impl Iterator<Item = Word> {
    let start = word.text.find("..").or_else(|| word.text.find('…')).unwrap_or_default();
    let (before, after) = (&word.text[..start], word.text[start..].trim_start_matches(is_dot));
    let Word { rect, bold, .. } = *word;
    let width = |text: &str| (text.chars().count() as f32 * rect.height() / 2.0).min(rect.width());
    let parts = [
        (before, Rect { right: rect.left + width(before), ..rect }),
        (after, Rect { left: rect.right - width(after), ..rect }),
    ];
    let parts = parts.into_iter().filter(|(text, _)| !text.is_empty());
    parts.map(move |(text, rect)| Word { text: text.to_owned(), rect, bold })
}

/// Recognised words are whole, however close their boxes, and must not be taken for pieces of one.
fn space_out(words: &mut [Cow<'_, Word>]) {
    for index in 1..words.len() {
        let (before, next) = (words[index - 1].rect, words[index].rect);
        let right = next.left - LEAST_SPACE * before.height().max(next.height());
        if (before.mid_x()..before.right).contains(&right) && before.overlap_y(&next) > 0.0 {
            words[index - 1].to_mut().rect.right = right;
        }
    }
}

/// Turns the words back by the usual slope between those that were read as one line, and gives it.
fn level(words: &mut [Cow<'_, Word>]) -> f32 {
    let slope = |pair: &[Cow<'_, Word>]| {
        let (first, last) = (pair[0].rect, pair[SKEW_STRIDE].rect);
        let (run, rise) = (last.mid_x() - first.mid_x(), last.bottom - first.bottom);
        (run > 4.0 * first.height() && rise.abs() < first.height() / 2.0).then(|| rise / run)
    };
    let slopes: Vec<f32> = words.windows(SKEW_STRIDE + 1).filter_map(slope).collect();
    let skew = if slopes.len() < SKEW_SAMPLES { None } else { median(slopes) };
    let Some(skew) = skew.filter(|skew| skew.abs() > LEAST_SKEW) else { return 0.0 };
    for word in words {
        let Rect { left, top, right, bottom } = word.rect;
        let (x, y) = (skew * word.rect.mid_y(), -skew * word.rect.mid_x());
        word.to_mut().rect =
            Rect { left: left + x, top: top + y, right: right + x, bottom: bottom + y };
    }
    skew
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::layout::find_tables;
    use crate::extract::layout::fixtures::{page, rows, table};

    #[test]
    fn leaders_are_dropped_and_typed_rules_are_not_text() {
        let drawing = "
            Grade                Pay
            ===========================
            Clerk............    40,000
            Manager . . . . .    60,000";
        assert_eq!(table(drawing), ["Grade|Pay", "Clerk|40,000", "Manager|60,000"]);
    }

    #[test]
    fn a_skewed_and_shaky_scan_reads_like_the_clean_page() {
        let row = |step| format!("\nStep {step}{}", format!("{:30}4{step},000", "").repeat(5));
        let clean = page(1, &(1..9).map(row).collect::<String>());
        let mut scan = Page { scanned: true, ..clean.clone() };
        let mut random = fastrand::Rng::with_seed(1);
        for word in &mut scan.words {
            let drop = 0.012 * word.rect.left + random.f32() - 0.5;
            word.rect =
                Rect { top: word.rect.top + drop, bottom: word.rect.bottom + drop, ..word.rect };
        }
        let last = scan.words.last().unwrap().rect;
        let grids = find_tables(&[clean, scan]);
        let [_, top, _, bottom] = *grids[1].places.boxes.last().unwrap();
        assert!((top - last.top).abs() < 1.0 && (bottom - last.bottom).abs() < 1.0);
        assert_eq!((grids[0].height(), grids[0].width), (8, 6));
        assert_eq!(rows(&grids[1]), rows(&grids[0]));
        assert!(grids[1].scanned && !grids[0].scanned);
    }
}
