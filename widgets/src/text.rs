//! Text from documents, made safe to draw: no control bytes, and measured in terminal cells.

use std::borrow::Cow;

use ratatui::buffer::Buffer;
use ratatui::layout::{Alignment, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

const ELLIPSIS: &str = "…";

/// Whether a character could move the cursor, or reorder what is around it.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Tabs and line breaks become spaces, and other controls become `�`.
pub fn clean(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let safe = |c: char| match (is_unsafe(c), c.is_whitespace()) {
        (false, _) => c,
        (true, true) => ' ',
        (true, false) => char::REPLACEMENT_CHARACTER,
    };
    Cow::Owned(text.chars().map(safe).collect())
}

/// The cells that `text` takes when drawn.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { clean(text).graphemes(true).map(str::width).sum() }
}

/// The cells that `line` takes when drawn.
pub fn line_width(line: &Line) -> usize {
    line.iter().map(|span| width(&span.content)).sum()
}

/// A count of cells as a coordinate.
pub fn cells(count: usize) -> u16 {
    u16::try_from(count).unwrap_or(u16::MAX)
}

/// The longest start of clean `text` that fits, in whole characters as a reader sees them.
fn prefix(text: &str, mut room: usize) -> &str {
    for (index, grapheme) in text.grapheme_indices(true) {
        match room.checked_sub(grapheme.width()) {
            Some(left) => room = left,
            None => return &text[..index],
        }
    }
    text
}

/// Draws on the first row of `area`. What does not fit is cut, and ends in `…`.
pub fn draw(line: &Line, area: Rect, buf: &mut Buffer) {
    put(&line.spans, line.style, line.alignment.unwrap_or_default(), area, buf);
}

pub(crate) fn put(spans: &[Span], base: Style, align: Alignment, area: Rect, buf: &mut Buffer) {
    let area = area.intersection(buf.area);
    if area.is_empty() {
        return;
    }
    let wanted = cells(spans.iter().map(|span| width(&span.content)).sum());
    let spare = area.width.saturating_sub(wanted);
    let mut x = match align {
        Alignment::Left => area.x,
        Alignment::Center => area.x + spare / 2,
        Alignment::Right => area.x + spare,
    };
    let end = area.right() - u16::from(wanted > area.width);
    for span in spans {
        let (text, style) = (clean(&span.content), base.patch(span.style));
        let room = usize::from(end - x);
        (x, _) = buf.set_stringn(x, area.y, &text, room, style);
        if width(&text) > room {
            buf.set_stringn(x, area.y, ELLIPSIS, 1, style);
            return;
        }
    }
}

/// Breaks a line at spaces and line feeds, and within a word only if it is wider than `room`.
pub fn wrap(line: &Line, room: usize) -> Vec<Line<'static>> {
    let mut wrapper = Wrapper { room: room.max(1), ..Wrapper::default() };
    for span in line {
        let style = line.style.patch(span.style);
        for (index, paragraph) in span.content.split('\n').enumerate() {
            if index > 0 {
                wrapper.break_line();
            }
            clean(paragraph).split_inclusive(' ').for_each(|word| wrapper.word(word, style));
        }
    }
    wrapper.break_line();
    wrapper.lines
}

#[derive(Default)]
struct Wrapper {
    room: usize,
    lines: Vec<Line<'static>>,
    spans: Vec<Span<'static>>,
    used: usize,
}

impl Wrapper {
    fn word(&mut self, mut word: &str, style: Style) {
        let needed = width(word.trim_end());
        if needed > 0 && self.used > 0 && self.used + needed > self.room {
            self.break_line();
        }
        loop {
            // A character wider than the room still has to be consumed.
            let fitting = match prefix(word, self.room) {
                "" => word.graphemes(true).next().unwrap_or_default(),
                fitting => fitting,
            };
            self.append(fitting, style);
            word = &word[fitting.len()..];
            if word.trim_start().is_empty() {
                return;
            }
            self.break_line();
        }
    }

    fn append(&mut self, text: &str, style: Style) {
        self.used += width(text);
        match self.spans.last_mut() {
            Some(last) if last.style == style => last.content.to_mut().push_str(text),
            _ => self.spans.push(Span::styled(text.to_owned(), style)),
        }
    }

    fn break_line(&mut self) {
        while let Some(last) = self.spans.pop() {
            let kept = last.content.trim_end();
            if !kept.is_empty() {
                self.spans.push(Span::styled(kept.to_owned(), last.style));
                break;
            }
        }
        self.lines.push(Line::from(std::mem::take(&mut self.spans)));
        self.used = 0;
    }
}

/// `149729` as `149,729`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{rows, stays_inside};

    const AWKWARD: &str =
        "給与表 👩‍👩‍👧 \u{1112}\u{1161}\u{11ab}\t\u{1b}[2J\u{9b}\u{202e}e\u{301} ｶﾞ end";

    fn drawn(text: &str, width: u16) -> String {
        rows(width, 1, |area, buf| draw(&text.into(), area, buf)).remove(0)
    }

    fn wrapped(text: &str, room: usize) -> Vec<String> {
        wrap(&Span::raw(text).into(), room).iter().map(Line::to_string).collect()
    }

    #[test]
    fn controls_are_shown_and_not_obeyed() {
        assert_eq!(drawn("a\tb\u{1b}[2J", 10), "a b�[2J");
        for width in 1..=120 {
            assert!(!drawn(AWKWARD, width).contains(is_unsafe), "at {width}");
        }
    }

    #[test]
    fn a_cut_is_marked_and_never_splits_a_character() {
        assert_eq!(drawn("salary", 6), "salary");
        assert_eq!(drawn("salary", 5), "sala…");
        assert_eq!(drawn("給与表", 4), "給 …");
        assert_eq!(drawn("\u{1112}\u{1161}\u{11ab}xyz", 3), "\u{1112}\u{1161}\u{11ab} …");
        stays_inside(|area, buf| draw(&AWKWARD.into(), area, buf));
    }

    #[test]
    fn wrapping_prefers_spaces_and_keeps_line_breaks() {
        assert_eq!(wrapped("one two three\n  four", 7), ["one two", "three", "  four"]);
        assert_eq!(wrapped("a abcdefgh", 3), ["a", "abc", "def", "gh"]);
        assert_eq!(wrapped("給与", 1), ["給", "与"]);
        assert_eq!(wrapped("", 5), [""]);
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1000, 149_729].map(grouped), ["0", "999", "1,000", "149,729"]);
    }
}
