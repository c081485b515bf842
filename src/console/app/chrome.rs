//! What surrounds the panes: header, tabs, alert banner, a demo's caption, and the footer.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use strata_widgets::{Hints, text};

use super::App;
use crate::console::keys::DIGITS;
use crate::console::phrases::count;

const CAPTION_ROWS: usize = 3;
/// The hints that keep their place in the footer, however many others there are.
const PINNED: [&str; 2] = ["help", "quit"];

/// The first that fits is used.
const TAB_FORMS: [TabForm; 4] = [
    TabForm { named: true, padding: " ", gap: 1 },
    TabForm { named: true, padding: " ", gap: 0 },
    TabForm { named: true, padding: "", gap: 1 },
    TabForm { named: false, padding: "", gap: 1 },
];

#[derive(Clone, Copy)]
struct TabForm {
    /// Otherwise only the current tab has its name.
    named: bool,
    padding: &'static str,
    gap: usize,
}

impl App {
    pub(super) fn draw_header(&self, area: Rect, buf: &mut Buffer) {
        let (theme, state) = (&self.display.theme, &self.display.state);
        let modes = self.modes();
        let [left, right] =
            Layout::horizontal([Fill(1), Length(text::cells(text::line_width(&modes)))])
                .areas(area.inner(Margin::new(1, 0)));
        let version = match (state.kb.version.0, state.kb.draft) {
            (0, _) => "no model yet".to_owned(),
            (number, true) => format!("v{number} draft"),
            (number, false) => format!("v{number}"),
        };
        let facts = [
            version,
            format!("advisor {}", state.kb.advisor),
            count(state.documents.len(), "document"),
            count(state.model.tables, "table"),
            count(state.model.families.len(), "family"),
            count(state.model.rows, "row"),
        ];
        let mut line = Line::from(vec![theme.focus("Strata  "), theme.strong(&state.kb.name)]);
        for fact in facts {
            let fact = theme.muted(format!(" · {fact}"));
            if text::line_width(&line) + text::width(&fact.content) > left.width.into() {
                break;
            }
            line.push_span(fact);
        }
        text::draw(&line, left, buf);
        text::draw(&modes, right, buf);
    }

    /// Whatever makes this screen differ from the plain, live truth.
    fn modes(&self) -> Line<'static> {
        let (theme, kb) = (&self.display.theme, &self.display.state.kb);
        let demo = self.narration.as_ref();
        let modes = [
            (kb.published < kb.version)
                .then(|| theme.warning(format!("views at v{}", kb.published))),
            self.display.state.ingest.paused_at.map(|_| theme.warning("ingest paused")),
            self.frozen.then(|| theme.warning("frozen")),
            self.zoomed.then(|| theme.accent("zoomed")),
            self.read_only.then(|| theme.accent("read-only")),
            demo.filter(|demo| demo.paused).map(|_| theme.warning("demo paused")),
            demo.filter(|demo| !demo.pacing.is_empty())
                .map(|demo| theme.accent(demo.pacing.clone())),
        ];
        modes
            .into_iter()
            .flatten()
            .map(|mode| Span::styled(format!(" [{mode}]"), mode.style))
            .collect()
    }

    pub(super) fn draw_tabs(&mut self, area: Rect, buf: &mut Buffer) {
        let fits = |form: &TabForm| {
            let widths =
                (0..self.screens.len()).map(|screen| self.tab(screen, *form).width() + form.gap);
            widths.sum::<usize>() <= area.width.into()
        };
        let [.., tightest] = TAB_FORMS;
        let form = TAB_FORMS.into_iter().find(fits).unwrap_or(tightest);
        let mut x = area.x + u16::from(form.padding.is_empty());
        self.tabs.clear();
        for screen in 0..self.screens.len() {
            let tab = self.tab(screen, form);
            let place = Rect { x, width: text::cells(tab.width()), ..area }.intersection(area);
            text::draw(&tab, place, buf);
            self.tabs.push(place);
            x += text::cells(tab.width() + form.gap);
        }
    }

    fn tab(&self, screen: usize, form: TabForm) -> Line<'static> {
        let (theme, info) = (&self.display.theme, self.screens[screen].info());
        let (current, waiting) = (screen == self.current, (info.waiting)(&self.display.state));
        let spans = [
            Some(theme.key(format!("{}{}", form.padding, DIGITS[screen]))),
            (form.named || current).then(|| theme.muted(format!(" {}", info.name.0))),
            (waiting > 0).then(|| theme.warning(format!("({waiting})"))),
            Some(Span::raw(form.padding)),
        ];
        let spans = spans.into_iter().flatten();
        spans.map(|span| if current { span.style(theme.badge) } else { span }).collect()
    }

    /// The gravest alert, on the screens that have no pane for alerts.
    pub(super) fn banner(&self) -> Option<Line<'static>> {
        let ui = self.display.ui();
        let alerts = &ui.state.alerts;
        let gravest = alerts.first().filter(|_| !self.screen().info().lists_alerts)?;
        let text = match alerts.len() {
            1 => gravest.message.clone(),
            several => format!("1 of {several} alerts: {}", gravest.message),
        };
        Some(ui.leveled(gravest.level, &text).into())
    }

    pub(super) fn caption(&self, width: u16) -> Vec<Line<'static>> {
        let Some(demo) = self.narration.as_ref().filter(|demo| !demo.caption.is_empty()) else {
            return Vec::new();
        };
        let mut lines =
            text::wrap(&Span::raw(&demo.caption).into(), width.saturating_sub(2).into());
        lines.truncate(CAPTION_ROWS);
        lines
    }

    pub(super) fn draw_footer(&mut self, area: Rect, buf: &mut Buffer) {
        let hints = self.hints();
        let theme = &self.display.theme;
        let (pinned, leading) = hints
            .into_iter()
            .partition(|hint| self.filter.is_some() || PINNED.contains(&hint.label));
        let pinned = Hints::new(theme, pinned).line(area.width);
        let [left, right] = Layout::horizontal([Fill(1), Length(text::cells(pinned.width()))])
            .spacing(2)
            .areas(area);
        text::draw(&pinned, right, buf);
        Hints::new(theme, leading).render(left, buf);
        if let Some(field) = &mut self.filter {
            let [slash, entry] = Layout::horizontal([Length(1), Fill(1)]).areas(left);
            text::draw(&theme.key("/").into(), slash, buf);
            field.draw(theme, "", true, entry, buf);
        }
    }
}
