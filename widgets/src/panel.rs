//! A titled border, with room for short notes at its corners.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};

use crate::{Theme, text};

/// The focused panel has a heavier border, so that focus shows without colour.
#[derive(Debug)]
pub struct Panel<'a> {
    theme: &'a Theme,
    focused: bool,
    top: [Line<'a>; 2],
    bottom: [Line<'a>; 2],
}

impl<'a> Panel<'a> {
    pub fn new(theme: &'a Theme, title: impl Into<Line<'a>>, focused: bool) -> Self {
        Self { theme, focused, top: [title.into(), Line::default()], bottom: Default::default() }
    }

    /// Opposite the title. It is left out where both do not fit.
    pub fn note(mut self, note: impl Into<Line<'a>>) -> Self {
        self.top[1] = note.into();
        self
    }

    pub fn footer(mut self, left: impl Into<Line<'a>>, right: impl Into<Line<'a>>) -> Self {
        self.bottom = [left.into(), right.into()];
        self
    }

    /// What is left of `area` inside the border.
    pub fn inner(area: Rect) -> Rect {
        area.inner(Margin::new(1, 1))
    }

    fn label_edge(&self, labels: &[Line; 2], edge: Rect, buf: &mut Buffer) {
        let [left, right] = labels.each_ref().map(|label| self.spaced(label));
        text::draw(&left, edge, buf);
        if text::line_width(&left) + text::line_width(&right) <= edge.width.into() {
            text::draw(&right.right_aligned(), edge, buf);
        }
    }

    fn spaced<'l>(&self, label: &Line<'l>) -> Line<'l> {
        if text::line_width(label) == 0 {
            return Line::default();
        }
        let spans = [Span::raw(" ")].into_iter().chain(label.spans.clone()).chain([Span::raw(" ")]);
        Line::from_iter(spans).style(Style::reset().patch(self.theme.text))
    }
}

impl Widget for Panel<'_> {
    fn render(self, area: Rect, buf: &mut Buffer) {
        let (kind, style) = if self.focused {
            (BorderType::Thick, self.theme.focus)
        } else {
            (BorderType::Rounded, self.theme.border)
        };
        Block::bordered().border_type(kind).border_style(style).render(area, buf);
        let mut edges = area.inner(Margin::new(1, 0)).rows();
        for (labels, edge) in [(&self.top, edges.next()), (&self.bottom, edges.next_back())] {
            if let Some(edge) = edge {
                self.label_edge(labels, edge, buf);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{rows, stays_inside};

    fn draw(focused: bool) -> impl Fn(Rect, &mut Buffer) {
        move |area, buf| {
            let theme = Theme::default();
            Panel::new(&theme, "Jobs", focused).note("3 open").footer("", "1/3").render(area, buf);
        }
    }

    #[test]
    fn notes_sit_at_the_corners() {
        assert_eq!(rows(18, 2, draw(false)), ["╭ Jobs ── 3 open ╮", "╰─────────── 1/3 ╯"]);
    }

    #[test]
    fn a_note_gives_way_to_the_title_and_focus_shows_without_colour() {
        assert_eq!(rows(12, 2, draw(true)), ["┏ Jobs ━━━━┓", "┗━━━━━ 1/3 ┛"]);
        stays_inside(draw(true));
    }
}
