//! A stacked bar whose scale grows to hold its value, so that an overrun is drawn as one.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use crate::{Theme, text};

#[derive(Clone, Debug)]
pub struct Gauge<'a> {
    theme: &'a Theme,
    scale: u64,
    sections: Vec<(u64, Span<'static>)>,
    limits: Vec<(u64, &'a str)>,
}

impl<'a> Gauge<'a> {
    /// The full width stands for `scale`, or for the total or a limit if that is greater.
    pub fn new(theme: &'a Theme, scale: u64) -> Self {
        Self { theme, scale, sections: Vec::new(), limits: Vec::new() }
    }

    /// `fill` is one cell wide.
    pub fn section(mut self, value: u64, fill: Span<'static>) -> Self {
        self.sections.push((value, fill));
        self
    }

    /// Marks a limit. What lies beyond the lowest is drawn in the theme's `bad` style.
    pub fn limit(mut self, value: u64, name: &'a str) -> Self {
        self.limits.push((value, name));
        self.limits.sort_unstable();
        self
    }

    fn total(&self) -> u64 {
        self.sections.iter().map(|(value, _)| value).sum()
    }

    /// How many of `width` cells a value covers. Anything above zero shows.
    fn reach(&self, value: u64, width: usize) -> usize {
        let limit = self.limits.last().map_or(0, |(value, _)| *value);
        let scale = self.scale.max(self.total()).max(limit).max(1);
        let cells = (value as f64 / scale as f64 * width as f64).round() as usize;
        cells.max(usize::from(value > 0)).min(width)
    }

    pub fn bar(&self, width: u16) -> Line<'static> {
        let width = usize::from(width);
        let mut cells = Vec::with_capacity(width);
        let mut sum = 0;
        for (value, fill) in &self.sections {
            sum += value;
            cells.resize(self.reach(sum, width), fill.clone());
        }
        if let Some((lowest, _)) = self.limits.first() {
            let beyond = cells.iter_mut().skip(self.reach(*lowest, width));
            beyond.for_each(|cell| cell.style = self.theme.bad);
        }
        cells.resize(width, self.theme.border("╌"));
        for (limit, _) in &self.limits {
            if let Some(cell) = cells.get_mut(self.reach(*limit, width).saturating_sub(1)) {
                *cell = if sum > *limit { self.theme.bad("┃") } else { self.theme.strong("┃") };
            }
        }
        Line::from(cells)
    }

    /// Names each limit under its mark, with its value if there is room. Where the marks are too
    /// close for that, it lists the limits in order.
    pub fn ruler(&self, width: u16) -> Line<'static> {
        let mut used = 0;
        let under_marks = self.limits.iter().map(|(limit, name)| {
            let room = self.reach(*limit, width.into()) - used;
            let gap = usize::from(used > 0);
            used += room;
            let labels = [format!("{name} {} ┘", text::grouped(*limit)), format!("{name} ┘")];
            let label = labels.into_iter().find(|label| text::width(label) + gap <= room)?;
            Some(format!("{label:>room$}"))
        });
        let listed = || {
            let label =
                |(limit, name): &(u64, &str)| format!("┃ {name} {}  ", text::grouped(*limit));
            self.limits.iter().map(label).collect()
        };
        self.theme.muted(under_marks.collect::<Option<String>>().unwrap_or_else(listed)).into()
    }
}

/// The bar, and under it the ruler.
impl Widget for Gauge<'_> {
    fn render(self, area: Rect, buf: &mut Buffer) {
        for (line, row) in [self.bar(area.width), self.ruler(area.width)].iter().zip(area.rows()) {
            text::draw(line, row, buf);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{rows, stays_inside};

    fn draw(sections: &[u64]) -> impl Fn(Rect, &mut Buffer) {
        move |area, buf| {
            let theme = Theme::default();
            let mut gauge = Gauge::new(&theme, 0).limit(100_000, "budget").limit(131_071, "max");
            for (index, value) in sections.iter().enumerate() {
                gauge = gauge.section(*value, theme.series(index));
            }
            gauge.render(area, buf);
        }
    }

    #[test]
    fn an_overrun_passes_both_marks_in_proportion() {
        let expected = ["██████████▓▓▓▓▓▓▓▓▓┃▓▓▓▓▓┃▓▓▓▓", "    budget 100,000 ┘ max ┘"];
        assert_eq!(rows(30, 2, draw(&[49_729, 100_000])), expected);
        stays_inside(draw(&[49_729, 100_000]));
    }

    #[test]
    fn limits_that_a_huge_value_crowds_together_are_still_named() {
        assert_eq!(rows(40, 2, draw(&[2_000_000]))[1], "┃ budget 100,000  ┃ max 131,071");
    }

    #[test]
    fn a_small_value_shows_and_zero_does_not() {
        assert_eq!(rows(13, 1, draw(&[12])), ["█╌╌╌╌╌╌╌╌┃╌╌┃"]);
        assert_eq!(rows(13, 1, draw(&[0])), ["╌╌╌╌╌╌╌╌╌┃╌╌┃"]);
    }
}
