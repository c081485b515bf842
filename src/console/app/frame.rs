//! One frame: the chrome, the panes, and whatever lies over them.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin};
use ratatui::style::Style;
use ratatui::widgets::{Clear, StatefulWidget, Widget};
use strata_widgets::{Hints, Panel, Prose, Scroll, ascii, text};

use super::App;
use crate::console::canvas::PaneCanvas;
use crate::model::activity::Severity;

const NOTICE_ROWS: u16 = 4;

impl App {
    pub fn draw(&mut self, buf: &mut Buffer) {
        let caption = self.caption(buf.area.width);
        let banner = self.banner();
        let heights = [1, 1, u16::from(banner.is_some())].map(Length);
        let below = [Fill(1), Length(text::cells(caption.len())), Length(1)];
        let [header, tabs, alert, body, captions, footer] =
            Layout::vertical(heights.into_iter().chain(below)).areas(buf.area);
        self.body = body;

        self.draw_header(header, buf);
        self.draw_tabs(tabs, buf);
        text::draw(&banner.unwrap_or_default(), alert.inner(Margin::new(1, 0)), buf);
        let (ui, focused) = (self.display.ui(), self.dialogs.is_empty());
        self.screens[self.current]
            .draw(&mut PaneCanvas { ui, area: body, buf, focused }, self.zoomed);
        buf.set_style(captions, self.display.theme.selected);
        for (line, row) in caption.iter().zip(captions.inner(Margin::new(1, 0)).rows()) {
            text::draw(line, row, buf);
        }
        if self.dialogs.is_empty() {
            self.draw_footer(footer.inner(Margin::new(1, 0)), buf);
        } else {
            self.draw_dialogs(buf);
        }
        self.draw_notice(buf);
        if self.display.theme.ascii {
            ascii::downgrade(buf);
        }
    }

    /// The topmost, over any that stays beneath it. It carries its own key hints, in place of the footer.
    fn draw_dialogs(&mut self, buf: &mut Buffer) {
        let (hints, ui) = (self.hints(), self.display.ui());
        let Some((top, beneath)) = self.dialogs.split_last_mut() else { return };
        let staying = beneath.iter_mut().filter(|dialog| dialog.stays());
        for (dialog, hints) in staying.map(|dialog| (dialog, Vec::new())).chain([(top, hints)]) {
            let width = dialog.width().saturating_add(2).min(self.body.width);
            let height = dialog.height(width.saturating_sub(4), ui).saturating_add(4);
            let area = self.body.centered(Length(width), Length(height));
            buf.set_style(self.body, Style::reset().patch(ui.theme.disabled));
            Clear.render(area, buf);
            // A blank row above and below, where the terminal can spare them.
            let inner = Panel::inner(area).inner(Margin::new(0, u16::from(area.height == height)));
            dialog.draw(&mut PaneCanvas { ui, area: inner, buf, focused: true });
            let hints = Hints::new(ui.theme, hints).line(width.saturating_sub(4));
            Panel::new(ui.theme, ui.theme.focus(dialog.title()), true)
                .footer(hints, ui.theme.muted(dialog.position()))
                .render(area, buf);
        }
    }

    /// Over the foot of the panes, so that nothing moves when it comes and goes.
    fn draw_notice(&self, buf: &mut Buffer) {
        let Some(notice) = &self.notice else { return };
        let ui = self.display.ui();
        let sign = match notice.level {
            None => ui.theme.accent(""),
            Some(Severity::Info) => ui.theme.good("✓ "),
            Some(level) => ui.leveled(level, ""),
        };
        let mut prose = Prose::default();
        prose.bullet(sign.clone(), ui.theme.text(&notice.text).style(sign.style));
        let rows = prose.height(self.body.width.saturating_sub(2)).min(NOTICE_ROWS);
        let [_, area] = Layout::vertical([Fill(1), Length(rows)]).areas(self.body);
        Clear.render(area, buf);
        prose.render(area.inner(Margin::new(1, 0)), buf, &mut Scroll::default());
    }
}
