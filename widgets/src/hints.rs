//! One row of keys and what they do.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;

use crate::{Theme, text};

const GAP: &str = "  ";

#[derive(Clone, Debug)]
pub struct Hint {
    pub key: String,
    pub label: &'static str,
    pub enabled: bool,
}

impl Hint {
    fn width(&self) -> usize {
        text::width(&self.key) + 1 + text::width(self.label) + GAP.len()
    }
}

/// A hint is shown whole or not at all. Where room is short, disabled ones go first.
#[derive(Debug)]
pub struct Hints<'a> {
    theme: &'a Theme,
    hints: Vec<Hint>,
}

impl<'a> Hints<'a> {
    /// The most useful first.
    pub fn new(theme: &'a Theme, hints: Vec<Hint>) -> Self {
        Self { theme, hints }
    }

    pub fn line(mut self, width: u16) -> Line<'static> {
        while self.hints.iter().map(Hint::width).sum::<usize>() > usize::from(width) + GAP.len() {
            let disabled = self.hints.iter().rposition(|hint| !hint.enabled);
            self.hints.remove(disabled.unwrap_or(self.hints.len() - 1));
        }
        let theme = self.theme;
        let spans = self.hints.into_iter().flat_map(|Hint { key, label, enabled }| {
            let [key, label] = if enabled {
                [theme.key(key), theme.muted(label)]
            } else {
                [theme.disabled(key), theme.disabled(label)]
            };
            [GAP.into(), key, " ".into(), label]
        });
        spans.skip(1).collect()
    }
}

impl Widget for Hints<'_> {
    fn render(self, area: Rect, buf: &mut Buffer) {
        text::draw(&self.line(area.width), area, buf);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{rows, stays_inside};

    fn draw(area: Rect, buf: &mut Buffer) {
        let hints = [("a", "add", true), ("u", "undo", false), ("z", "zoom", true)]
            .map(|(key, label, enabled)| Hint { key: key.into(), label, enabled });
        Hints::new(&Theme::default(), hints.to_vec()).render(area, buf);
    }

    #[test]
    fn hints_go_whole_and_the_disabled_first() {
        assert_eq!(rows(21, 1, draw), ["a add  u undo  z zoom"]);
        assert_eq!(rows(20, 1, draw), ["a add  z zoom"]);
        assert_eq!(rows(12, 1, draw), ["a add"]);
        stays_inside(draw);
    }
}
