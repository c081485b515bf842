//! Keeps a screen's focus and frames its panes, so that the app can treat all screens alike.

use itertools::Itertools;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;
use strata_widgets::{Panel, Theme, text};

use super::canvas::PaneCanvas;
use super::content::PaneContent;
use super::context::UiContext;
use super::effect::{Destination, Effect, KeyPlan};
use super::keys::{BindingIndex, KeyBinding, KeySection, Verb};
use super::link::{ConsoleReply, Fetch};
use super::screen::{Pane, PaneSlot, Screen, ScreenInfo};
use crate::model::printout::Pointer;

const TITLE_GAP: &str = " · ";

/// A [`Screen`] without its types of pane and verb. A method that `Screen` has too is about the
/// pane with the focus.
pub trait HostedScreen {
    fn info(&self) -> ScreenInfo;

    /// All its keys.
    fn sections(&self) -> Vec<KeySection>;

    /// Those of its keys that work in the pane with the focus.
    fn bindings(&self) -> Vec<KeyBinding>;

    fn sync(&mut self, ui: UiContext) -> Vec<Fetch>;

    fn receive(&mut self, reply: &ConsoleReply);

    /// Draws every pane with its border, or only the one with the focus if it is `zoomed`.
    fn draw(&mut self, canvas: &mut PaneCanvas, zoomed: bool);

    fn content(&mut self) -> &mut dyn PaneContent;

    /// Of the pane that was last drawn there.
    fn content_at(&mut self, position: Position) -> Option<&mut dyn PaneContent>;

    fn plan(&self, key: BindingIndex, ui: UiContext) -> KeyPlan;

    fn adjust(&mut self, key: BindingIndex, ui: UiContext) -> Option<Effect>;

    fn answer(&mut self, text: String);

    /// Says whether the focus is now in another pane.
    fn move_focus(&mut self, to: FocusMove, area: Rect, ui: UiContext) -> bool;

    /// Says whether this is the screen that shows such things.
    fn reveal(&mut self, destination: &Destination, ui: UiContext) -> bool;

    fn pointer(&self) -> Option<Pointer>;

    fn unmark(&mut self) -> bool;
}

#[derive(Clone, Copy)]
pub enum FocusMove {
    Next,
    Previous,
    /// To the first pane, unless that takes text: Esc is for leaving such a pane.
    Back,
    /// To the first pane, if the layout no longer has the one with the focus.
    IntoLayout,
    /// To where the screen would have a user start.
    Entrance,
    /// To the pane that was last drawn there.
    At(Position),
}

pub fn host<S: Screen>() -> Box<dyn HostedScreen> {
    let (screen, focus) = (S::default(), S::Pane::default());
    Box::new(ScreenHost { screen, keys: S::keys(), focus, targets: Vec::new() })
}

struct ScreenHost<S: Screen> {
    screen: S,
    keys: Vec<KeySection<S::Verb, S::Pane>>,
    focus: S::Pane,
    /// Where the panes and their tabs were last drawn, topmost last.
    targets: Vec<(Rect, S::Pane)>,
}

impl<S: Screen> ScreenHost<S> {
    /// Its keys as the app sees them: those of one pane, or else all.
    fn indexed(&self, pane: Option<S::Pane>) -> impl Iterator<Item = KeySection> {
        self.keys.iter().enumerate().map(move |(section, own)| {
            let bindings = own.bindings.iter().enumerate();
            let bindings =
                bindings.filter(|(_, key)| pane.is_none_or(|pane| key.works_in(pane))).map(
                    |(binding, key)| key.with_verb(Verb::Screen(BindingIndex { section, binding })),
                );
            KeySection { title: own.title, bindings: bindings.collect() }
        })
    }

    fn verb(&self, key: BindingIndex) -> S::Verb {
        self.keys[key.section].bindings[key.binding].verb
    }

    fn pane_at(&self, position: Position) -> Option<S::Pane> {
        self.targets.iter().rfind(|(area, _)| area.contains(position)).map(|(_, pane)| *pane)
    }

    fn draw_slot(&mut self, slot: &PaneSlot<S::Pane>, canvas: &mut PaneCanvas) {
        let (ui, holds_focus) = (canvas.ui, slot.panes.contains(&self.focus));
        let pane = if holds_focus { self.focus } else { slot.panes[0] };
        let focused = holds_focus && canvas.focused;
        self.targets.push((slot.area, pane));
        let title = self.slot_title(slot, pane, focused, ui.theme);

        let area = Panel::inner(slot.area);
        let note = self.screen.draw(pane, &mut PaneCanvas { ui, area, buf: canvas.buf, focused });
        let content = self.screen.content(pane);
        let filter = content.arrangement().map(|a| a.filter.as_str()).filter(|f| !f.is_empty());
        let filter = ui.theme.key(filter.map(|filter| format!("/{filter}")).unwrap_or_default());
        let position =
            ui.theme.muted(if holds_focus { content.position() } else { content.overflow() });
        Panel::new(ui.theme, title, focused)
            .note(note)
            .footer(filter, position)
            .render(slot.area, canvas.buf);
    }

    /// Panes that share a slot are its tabs, and the one on show is in brackets.
    fn slot_title(
        &mut self,
        slot: &PaneSlot<S::Pane>,
        shown: S::Pane,
        focused: bool,
        theme: &Theme,
    ) -> Line<'static> {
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
            self.targets.push((tab.intersection(slot.area), *pane));
            title.push_span(span);
        }
        title
    }
}

impl<S: Screen> HostedScreen for ScreenHost<S> {
    fn info(&self) -> ScreenInfo {
        S::INFO
    }

    fn sections(&self) -> Vec<KeySection> {
        self.indexed(None).collect()
    }

    fn bindings(&self) -> Vec<KeyBinding> {
        self.indexed(Some(self.focus)).flat_map(|section| section.bindings).collect()
    }

    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        self.screen.sync(ui)
    }

    fn receive(&mut self, reply: &ConsoleReply) {
        self.screen.receive(reply);
    }

    fn draw(&mut self, canvas: &mut PaneCanvas, zoomed: bool) {
        self.targets.clear();
        for slot in self.screen.layout(canvas.area, canvas.ui) {
            if !zoomed {
                self.draw_slot(&slot, canvas);
            } else if slot.panes.contains(&self.focus) {
                self.draw_slot(&PaneSlot { area: canvas.area, ..slot }, canvas);
            }
        }
    }

    fn content(&mut self) -> &mut dyn PaneContent {
        self.screen.content(self.focus)
    }

    fn content_at(&mut self, position: Position) -> Option<&mut dyn PaneContent> {
        self.pane_at(position).map(|pane| self.screen.content(pane))
    }

    fn plan(&self, key: BindingIndex, ui: UiContext) -> KeyPlan {
        self.screen.plan(self.verb(key), self.focus, ui)
    }

    fn adjust(&mut self, key: BindingIndex, ui: UiContext) -> Option<Effect> {
        self.screen.adjust(self.verb(key), &mut self.focus, ui)
    }

    fn answer(&mut self, text: String) {
        self.screen.answer(text);
    }

    fn move_focus(&mut self, to: FocusMove, area: Rect, ui: UiContext) -> bool {
        let slots = self.screen.layout(area, ui);
        let panes = slots.iter().flat_map(|slot| slot.panes).copied().collect_vec();
        let (first, at) = (panes[0], panes.iter().position(|pane| *pane == self.focus));
        let onward = |steps: usize| panes[(at.unwrap_or(0) + steps) % panes.len()];
        let pane = match to {
            FocusMove::Next => Some(onward(1)),
            FocusMove::Previous => Some(onward(panes.len() - 1)),
            FocusMove::Back => self.screen.content(first).field().is_none().then_some(first),
            FocusMove::IntoLayout => at.is_none().then_some(first),
            FocusMove::Entrance => self.screen.entrance(),
            FocusMove::At(position) => self.pane_at(position),
        };
        pane.is_some_and(|pane| std::mem::replace(&mut self.focus, pane) != pane)
    }

    fn reveal(&mut self, destination: &Destination, ui: UiContext) -> bool {
        let Some(pane) = self.screen.reveal(destination, ui) else { return false };
        self.focus = pane;
        true
    }

    fn pointer(&self) -> Option<Pointer> {
        self.screen.pointer(self.focus)
    }

    fn unmark(&mut self) -> bool {
        self.screen.unmark()
    }
}
