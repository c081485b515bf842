//! Wrapped, scrollable text, with labelled fields whose values line up.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::StatefulWidget;

use crate::{Scroll, Theme, text};

/// The space between the longest label and the values.
const GAP: usize = 2;

#[derive(Clone, Debug, Default)]
pub struct Prose<'a> {
    entries: Vec<(Lead<'a>, Line<'a>)>,
}

/// What stands before an entry. Its later lines hang under its first.
#[derive(Clone, Debug)]
enum Lead<'a> {
    Bullet(Span<'a>),
    Label(Span<'a>),
}

impl<'a> Prose<'a> {
    pub fn line(&mut self, line: impl Into<Line<'a>>) -> &mut Self {
        self.bullet(Span::default(), line)
    }

    pub fn blank(&mut self) -> &mut Self {
        self.line("")
    }

    /// `bullet` brings its own trailing space.
    pub fn bullet(&mut self, bullet: Span<'a>, line: impl Into<Line<'a>>) -> &mut Self {
        self.entries.push((Lead::Bullet(bullet), line.into()));
        self
    }

    pub fn field(&mut self, label: Span<'a>, value: impl Into<Line<'a>>) -> &mut Self {
        self.entries.push((Lead::Label(label), value.into()));
        self
    }

    /// One quiet paragraph, such as an empty pane shows.
    pub fn muted(theme: &Theme, message: &'a str) -> Self {
        let mut prose = Self::default();
        prose.line(theme.muted(message));
        prose
    }

    pub fn height(&self, width: u16) -> u16 {
        text::cells(self.rows(width).len())
    }

    /// Each row, with its indent and the lead that goes in that indent.
    fn rows(&self, width: u16) -> Vec<(Option<&Span<'a>>, u16, Line<'static>)> {
        let labels = self.entries.iter().filter_map(|(lead, _)| match lead {
            Lead::Label(label) => Some(text::width(&label.content) + GAP),
            Lead::Bullet(_) => None,
        });
        let label_width = labels.max().unwrap_or(0);
        let mut rows = Vec::new();
        for (lead, line) in &self.entries {
            let (span, indent) = match lead {
                Lead::Bullet(bullet) => (bullet, text::width(&bullet.content)),
                Lead::Label(label) => (label, label_width),
            };
            let indent = text::cells(indent).min(width / 2);
            let wrapped = text::wrap(line, (width - indent).into()).into_iter().enumerate();
            rows.extend(wrapped.map(|(index, row)| ((index == 0).then_some(span), indent, row)));
        }
        rows
    }
}

impl StatefulWidget for &Prose<'_> {
    type State = Scroll;

    fn render(self, area: Rect, buf: &mut Buffer, scroll: &mut Scroll) {
        let rows = self.rows(area.width);
        let first = scroll.first(rows.len(), area.height);
        for ((lead, indent, line), row) in rows[first..].iter().zip(area.rows()) {
            if let Some(lead) = lead {
                text::draw(&Line::from((*lead).clone()), Rect { width: *indent, ..row }, buf);
            }
            text::draw(line, Rect { x: row.x + indent, width: row.width - indent, ..row }, buf);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Motion;
    use crate::testing::{rows, stays_inside};

    fn prose() -> Prose<'static> {
        let mut prose = Prose::default();
        prose.field("Why".into(), "a column was renamed").field("Source".into(), "page 4");
        prose.bullet("- ".into(), "accept it or keep it out");
        prose
    }

    #[test]
    fn values_line_up_and_wrap_under_themselves() {
        let drawn = rows(20, 5, |area, buf| prose().render(area, buf, &mut Scroll::default()));
        let expected = [
            "Why     a column was",
            "        renamed",
            "Source  page 4",
            "- accept it or keep",
            "  it out",
        ];
        assert_eq!(drawn, expected);
        stays_inside(|area, buf| prose().render(area, buf, &mut Scroll::default()));
    }

    #[test]
    fn scrolling_stops_at_the_last_line() {
        let mut scroll = Scroll::default();
        rows(20, 2, |area, buf| prose().render(area, buf, &mut scroll));
        assert_eq!(scroll.below(), 3);
        scroll.step(Motion::Bottom);
        scroll.step(Motion::Down);
        let drawn = rows(20, 2, |area, buf| prose().render(area, buf, &mut scroll));
        assert_eq!(drawn, ["- accept it or keep", "  it out"]);
    }
}
