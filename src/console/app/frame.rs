//! One frame: the chrome, the panes, and whatever lies over them.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Clear, StatefulWidget, Widget};
use strata_widgets::{Hints, Panel, Prose, Scroll, ascii, text};

use super::{App, ClickTarget};
use crate::console::canvas::PaneCanvas;
use crate::console::screens::{Pane, PaneSlot};
use crate::model::activity::Level;

const TITLE_GAP: &str = " · ";
const NOTICE_ROWS: u16 = 4;

impl App {
    pub fn draw(&mut self, buf: &mut Buffer) {
        self.targets.clear();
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
        for slot in self.visible_slots() {
            self.draw_slot(&slot, buf);
        }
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

    fn visible_slots(&mut self) -> Vec<PaneSlot> {
        let mut slots = self.slots();
        if self.zoomed {
            slots.retain(|slot| slot.panes.contains(&self.pane()));
            slots.iter_mut().for_each(|slot| slot.area = self.body);
        }
        slots
    }

    fn draw_slot(&mut self, slot: &PaneSlot, buf: &mut Buffer) {
        let holds_focus = slot.panes.contains(&self.pane());
        let pane = if holds_focus { self.pane() } else { slot.panes[0] };
        let focused = holds_focus && self.dialogs.is_empty();
        self.targets.push((slot.area, ClickTarget::Pane(pane)));
        let title = self.slot_title(slot, pane, focused);

        let (ui, screen) = (self.display.ui(), self.screens.get(self.screen));
        let note =
            screen.draw(pane, &mut PaneCanvas { ui, area: Panel::inner(slot.area), buf, focused });
        let content = screen.content(pane);
        let filter = content.arrangement().map(|a| a.filter.as_str()).filter(|f| !f.is_empty());
        let filter = ui.theme.key(filter.map(|filter| format!("/{filter}")).unwrap_or_default());
        let position =
            ui.theme.muted(if holds_focus { content.position() } else { content.overflow() });
        Panel::new(ui.theme, title, focused)
            .note(note)
            .footer(filter, position)
            .render(slot.area, buf);
    }

    /// Panes that share a slot are its tabs, and the one on show is in brackets.
    fn slot_title(&mut self, slot: &PaneSlot, shown: Pane, focused: bool) -> Line<'static> {
        let theme = &self.display.theme;
        let mut title = Line::default();
        for pane in slot.panes {
            if !title.spans.is_empty() {
                title.push_span(theme.muted(TITLE_GAP));
            }
            let style = if focused { theme.focus } else { theme.strong };
            let span = match slot.panes.len() {
                _ if *pane != shown => theme.muted(pane.title()),
                1 => theme.text(pane.title()).style(style),
                _ => theme.text(format!("[{}]", pane.title())).style(style),
            };
            let x = slot.area.x.saturating_add(2 + text::cells(title.width()));
            let tab = Rect::new(x, slot.area.y, text::cells(span.width()), 1);
            self.targets.push((tab.intersection(slot.area), ClickTarget::Pane(*pane)));
            title.push_span(span);
        }
        title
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
            Some(Level::Info) => ui.theme.good("✓ "),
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
