//! Lines that are typed rather than drawn: rows of dashes are rules, and rows of dots are leaders.

use std::borrow::Cow;

use super::page::{Page, Rect, Word};

/// Fewer dots are an ellipsis, and fewer dashes a missing value.
const SHORTEST_RUN: usize = 4;

/// A page's words without leaders, and its ruling lines with the typed ones added.
pub(super) fn separate(page: &Page) -> (Vec<Cow<'_, Word>>, Vec<Rect>) {
    let (mut words, mut rules) = (Vec::with_capacity(page.words.len()), page.rules.clone());
    let is_dots = |word: &Word| word.text.chars().all(is_dot);
    let spaced_dots = |a: &Word, b: &Word| {
        is_dots(a)
            && is_dots(b)
            && a.rect.overlap_y(&b.rect) > 0.0
            && -a.rect.overlap_x(&b.rect) < a.rect.height()
    };
    for word in page.words.chunk_by(spaced_dots).filter(|run| run.len() < 2).flatten() {
        if word.text.chars().all(|c| "-_=─—".contains(c))
            && word.text.chars().count() >= SHORTEST_RUN
        {
            rules.push(Rect { top: word.rect.mid_y(), bottom: word.rect.mid_y(), ..word.rect });
        } else if word.text.contains("....") || word.text.contains("……") {
            words.extend(around_leader(word).map(Cow::Owned));
        } else if !word.text.is_empty() {
            words.push(Cow::Borrowed(word));
        }
    }
    (words, rules)
}

fn is_dot(letter: char) -> bool {
    matches!(letter, '.' | '…')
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
