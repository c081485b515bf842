//! What a screen must say of itself: its name, panes and keys, and how it draws and plans.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::canvas::PaneCanvas;
use super::content::PaneContent;
use super::context::UiContext;
use super::effect::{Destination, Effect, KeyPlan, ScreenName};
use super::keys::KeySection;
use super::link::{ConsoleReply, Fetch};
use crate::model::printout::Pointer;
use crate::monitor::state::State;

/// From this size up, a screen shows all its panes at once. Below it, some share a slot.
const ROOMY: (u16, u16) = (100, 26);

pub trait Screen: Default + 'static {
    type Pane: Pane;
    /// What its own keys ask for.
    type Verb: Copy;

    const INFO: ScreenInfo;

    /// Its own keys, in the order of the footer. They hide the same keys of every screen.
    fn keys() -> Vec<KeySection<Self::Verb, Self::Pane>>;

    /// Catches up with the state and the selection, and says what detail it lacks.
    fn sync(&mut self, ui: UiContext) -> Vec<Fetch>;

    /// Every screen sees every reply, and takes what it asked for.
    fn receive(&mut self, _reply: &ConsoleReply) {}

    /// At least one slot, in the order that Tab visits them.
    fn layout(&self, area: Rect, ui: UiContext) -> Vec<PaneSlot<Self::Pane>>;

    /// Draws the inside of a pane, and returns a note for its border.
    fn draw(&mut self, pane: Self::Pane, canvas: &mut PaneCanvas) -> Line<'static>;

    fn content(&mut self, pane: Self::Pane) -> &mut dyn PaneContent;

    /// What a verb would do. The footer asks for each key in every frame, so this must be quick.
    fn plan(&self, verb: Self::Verb, pane: Self::Pane, ui: UiContext) -> KeyPlan;

    /// Carries out a verb that was planned as [`Effect::Adjust`]. It may move the focus.
    fn adjust(
        &mut self,
        _verb: Self::Verb,
        _focus: &mut Self::Pane,
        _ui: UiContext,
    ) -> Option<Effect> {
        None
    }

    /// Takes the text of an [`Effect::Answer`].
    fn answer(&mut self, _text: String) {}

    /// The pane to start in when the user comes to it, if not the one that was left.
    fn entrance(&self) -> Option<Self::Pane> {
        None
    }

    /// Selects something and says which pane has it, if this is the screen that shows such things.
    fn reveal(&mut self, _destination: &Destination, _ui: UiContext) -> Option<Self::Pane> {
        None
    }

    /// Leads to where the pane's selection is printed.
    fn pointer(&self, _pane: Self::Pane) -> Option<Pointer> {
        None
    }

    /// Clears any marks, and says whether there were some.
    fn unmark(&mut self) -> bool {
        false
    }
}

/// One of a screen's panes. The default has the focus at first.
pub trait Pane: Copy + Default + PartialEq + 'static {
    fn title(self) -> &'static str;
}

/// What the tabs, the banner and the help need to know of a screen.
#[derive(Clone, Copy)]
pub struct ScreenInfo {
    pub name: ScreenName,
    /// For the digit that goes to it.
    pub help: &'static str,
    /// How many things wait there for the user, which its tab shows.
    pub waiting: fn(&State) -> usize,
    /// It has a pane for alerts, and so no banner.
    pub lists_alerts: bool,
    /// What to say when its selection leads to nothing printed.
    pub no_source: &'static str,
}

impl ScreenInfo {
    pub const fn new(name: &'static str, help: &'static str) -> Self {
        Self {
            name: ScreenName(name),
            help,
            waiting: |_| 0,
            lists_alerts: false,
            no_source: "Select a row, a table, a finding or an item to see where it is printed.",
        }
    }
}

/// An area, and the panes that take turns in it.
pub struct PaneSlot<P: 'static> {
    pub panes: &'static [P],
    pub area: Rect,
}

pub fn slots<P, const N: usize>(panes: [&'static [P]; N], areas: [Rect; N]) -> Vec<PaneSlot<P>> {
    panes.into_iter().zip(areas).map(|(panes, area)| PaneSlot { panes, area }).collect()
}

pub fn is_roomy(area: Rect) -> bool {
    area.width >= ROOMY.0 && area.height >= ROOMY.1
}
