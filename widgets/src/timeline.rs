//! Lanes of intervals over one window of time.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use crate::{Theme, text};

#[derive(Clone, Debug)]
pub struct TimelineLane<'a> {
    pub label: &'a str,
    /// One cell wide.
    pub fill: Span<'a>,
    /// In the window's unit. However brief, an interval in the window fills a cell.
    pub intervals: Vec<Range<i64>>,
}

/// The lanes, and under them an axis.
#[derive(Debug)]
pub struct Timeline<'a> {
    theme: &'a Theme,
    window: Range<i64>,
    lanes: Vec<TimelineLane<'a>>,
    ends: [String; 2],
    pointer: Option<i64>,
}

impl<'a> Timeline<'a> {
    /// `ends` name the start and end of the window.
    pub fn new(theme: &'a Theme, window: Range<i64>, ends: [String; 2]) -> Self {
        Self { theme, window, lanes: Vec::new(), ends, pointer: None }
    }

    pub fn lane(mut self, lane: TimelineLane<'a>) -> Self {
        self.lanes.push(lane);
        self
    }

    /// Points at one moment on the axis.
    pub fn pointer(self, pointer: Option<i64>) -> Self {
        Self { pointer, ..self }
    }

    /// The cell, of `width`, that holds a moment; the nearest if it lies outside the window.
    fn cell(&self, moment: i64, width: u16) -> u16 {
        let length = (self.window.end - self.window.start).max(1);
        let cell = (moment - self.window.start).clamp(0, length) * i64::from(width) / length;
        u16::try_from(cell).unwrap_or(width).min(width - 1)
    }

    fn track(&self, lane: &TimelineLane<'a>, width: u16) -> Line<'a> {
        let mut cells = vec![self.theme.border("╌"); width.into()];
        for Range { start, end } in &lane.intervals {
            if *end >= self.window.start && *start <= self.window.end {
                for cell in self.cell(*start, width)..=self.cell(*end, width) {
                    cells[usize::from(cell)] = lane.fill.clone();
                }
            }
        }
        Line::from(cells)
    }
}

impl Widget for Timeline<'_> {
    fn render(self, area: Rect, buf: &mut Buffer) {
        let widest = self.lanes.iter().map(|lane| text::width(lane.label)).max().unwrap_or(0);
        let indent = text::cells(widest + 1);
        if area.width <= indent {
            return;
        }
        let track = |row: Rect| Rect { x: row.x + indent, width: row.width - indent, ..row };
        let mut rows = area.rows();
        for (lane, row) in self.lanes.iter().zip(&mut rows) {
            text::draw(&self.theme.muted(lane.label).into(), row, buf);
            text::draw(&self.track(lane, area.width - indent), track(row), buf);
        }
        let Some(axis) = rows.next().map(track) else { return };
        let [start, end] = &self.ends;
        text::draw(&self.theme.muted(start).into(), axis, buf);
        text::draw(&self.theme.muted(end).into_right_aligned_line(), axis, buf);
        if let Some(moment) = self.pointer {
            let x = axis.x + self.cell(moment, axis.width);
            text::draw(&self.theme.key("▲").into(), Rect { x, width: 1, ..axis }, buf);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{rows, stays_inside};

    fn draw(area: Rect, buf: &mut Buffer) {
        Timeline::new(&Theme::default(), 0..1200, ["-1m".into(), "now".into()])
            .lane(TimelineLane {
                label: "hold",
                fill: "█".into(),
                intervals: vec![-90..-5, 500..501],
            })
            .lane(TimelineLane {
                label: "wait",
                fill: "▒".into(),
                intervals: vec![-50..150, 900..9000],
            })
            .pointer(Some(500))
            .render(area, buf);
    }

    #[test]
    fn brief_intervals_show_and_others_are_clipped_to_the_window() {
        assert_eq!(
            rows(17, 3, draw),
            ["hold ╌╌╌╌╌█╌╌╌╌╌╌", "wait ▒▒╌╌╌╌╌╌╌▒▒▒", "     -1m  ▲   now"]
        );
        stays_inside(draw);
    }
}
