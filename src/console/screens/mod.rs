//! The eight screens. Each lays out its panes, draws them, and plans what its own keys do.

mod budget;
mod documents;
mod families;
mod locks;
mod model;
mod overview;
mod review;
mod sql;
mod tables;

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::canvas::PaneCanvas;
use super::content::PaneContent;
use super::context::UiContext;
use super::effect::{Destination, Effect, KeyPlan};
use super::keys::ScreenVerb;
use super::link::{ConsoleReply, Fetch};
use super::operations;
use crate::model::printout::Pointer;

/// From this size up, a screen shows all its panes at once. Below it, some share a slot.
const ROOMY: (u16, u16) = (100, 26);

pub trait Screen {
    /// Catches up with the state and the selection, and says what detail it lacks.
    fn sync(&mut self, ui: UiContext) -> Vec<Fetch>;

    /// In the order that Tab visits them.
    fn layout(&self, area: Rect, ui: UiContext) -> Vec<PaneSlot>;

    /// Draws the inside of a pane, and returns a note for its border.
    fn draw(&mut self, pane: Pane, canvas: &mut PaneCanvas) -> Line<'static>;

    fn content(&mut self, pane: Pane) -> &mut dyn PaneContent;

    fn plan(&self, verb: ScreenVerb, _pane: Pane, ui: UiContext) -> KeyPlan {
        operations::plan(verb, ui.state)
    }

    /// Carries out a verb that was planned as [`Effect::Adjust`].
    fn adjust(&mut self, _verb: ScreenVerb, _pane: Pane) -> Option<Effect> {
        None
    }

    /// Selects something, and says which pane has it.
    fn reveal(&mut self, _subject: Destination, _ui: UiContext) -> Option<Pane> {
        None
    }

    /// Leads to where the pane's selection is printed.
    fn pointer(&self, _pane: Pane) -> Option<Pointer> {
        None
    }

    /// Clears any marks, and says whether there were some.
    fn unmark(&mut self) -> bool {
        false
    }
}

/// An area, and the panes that take turns in it.
pub struct PaneSlot {
    pub panes: &'static [Pane],
    pub area: Rect,
}

fn slots<const N: usize>(panes: [&'static [Pane]; N], areas: [Rect; N]) -> Vec<PaneSlot> {
    panes.into_iter().zip(areas).map(|(panes, area)| PaneSlot { panes, area }).collect()
}

fn is_roomy(area: Rect) -> bool {
    area.width >= ROOMY.0 && area.height >= ROOMY.1
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScreenId {
    Overview,
    Locks,
    Families,
    Budget,
    Review,
    Model,
    Sql,
    Documents,
}

impl ScreenId {
    pub const ALL: [Self; 8] = [
        Self::Overview,
        Self::Locks,
        Self::Families,
        Self::Budget,
        Self::Review,
        Self::Model,
        Self::Sql,
        Self::Documents,
    ];

    pub fn key(self) -> u8 {
        self as u8 + 1
    }

    pub fn by_key(key: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|screen| screen.key() == key)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Locks => "Locks",
            Self::Families => "Families",
            Self::Budget => "Budget",
            Self::Review => "Review",
            Self::Model => "Model",
            Self::Sql => "SQL",
            Self::Documents => "Documents",
        }
    }

    pub fn first_pane(self) -> Pane {
        match self {
            Self::Overview => Pane::Ingest,
            Self::Locks => Pane::Holders,
            Self::Families => Pane::Families,
            Self::Budget => Pane::Prompts,
            Self::Review => Pane::Queue,
            Self::Model => Pane::Types,
            Self::Sql => Pane::Editor,
            Self::Documents => Pane::Documents,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Ingest,
    Alerts,
    Holders,
    Lease,
    Timeline,
    Holds,
    Rounds,
    Families,
    Profile,
    Columns,
    Samples,
    Tables,
    Prompts,
    Savings,
    Cache,
    Costs,
    Queue,
    Item,
    Mapping,
    Findings,
    Finding,
    Printed,
    Decisions,
    Types,
    Properties,
    Versions,
    Diff,
    Links,
    Silent,
    Editor,
    Results,
    Statements,
    Documents,
    Document,
    Events,
}

impl Pane {
    pub fn title(self) -> &'static str {
        match self {
            Self::Ingest => "Ingest",
            Self::Alerts => "Alerts",
            Self::Holders => "Lock holders",
            Self::Lease => "Round lock",
            Self::Timeline => "Timeline",
            Self::Holds => "Recent holds",
            Self::Rounds => "Recent rounds",
            Self::Families => "Families",
            Self::Profile => "Profile",
            Self::Columns => "Columns",
            Self::Samples => "Sample rows",
            Self::Tables => "Tables",
            Self::Prompts => "Token budget",
            Self::Savings => "By family, not by table",
            Self::Cache => "Match cache",
            Self::Costs | Self::Statements => "History",
            Self::Queue => "Review queue",
            Self::Item => "Why it is parked",
            Self::Mapping => "Mapping",
            Self::Findings => "Findings",
            Self::Finding => "What differs",
            Self::Printed => "As printed",
            Self::Decisions => "Decision log",
            Self::Types => "ObjectTypes",
            Self::Properties => "Properties",
            Self::Versions => "Versions",
            Self::Diff => "Changes",
            Self::Links => "Links",
            Self::Silent => "Documents in no view",
            Self::Editor => "Statement",
            Self::Results => "Results",
            Self::Documents => "Documents",
            Self::Document => "Detail",
            Self::Events => "Event log",
        }
    }
}

#[derive(Default)]
pub struct Screens {
    overview: overview::OverviewScreen,
    locks: locks::LocksScreen,
    families: families::FamiliesScreen,
    budget: budget::BudgetScreen,
    pub review: review::ReviewScreen,
    model: model::ModelScreen,
    pub sql: sql::SqlScreen,
    documents: documents::DocumentsScreen,
}

impl Screens {
    pub fn get(&mut self, id: ScreenId) -> &mut dyn Screen {
        match id {
            ScreenId::Overview => &mut self.overview,
            ScreenId::Locks => &mut self.locks,
            ScreenId::Families => &mut self.families,
            ScreenId::Budget => &mut self.budget,
            ScreenId::Review => &mut self.review,
            ScreenId::Model => &mut self.model,
            ScreenId::Sql => &mut self.sql,
            ScreenId::Documents => &mut self.documents,
        }
    }

    /// Hands fetched detail to the screen that asked for it.
    pub fn receive(&mut self, reply: ConsoleReply) {
        match reply {
            ConsoleReply::Family(detail) => self.families.receive(*detail),
            ConsoleReply::Item(detail) => self.review.receive(detail),
            ConsoleReply::Type(detail) => self.model.receive_type(detail),
            ConsoleReply::Diff { from, to, changes } => self.model.receive_diff(from, to, changes),
            ConsoleReply::Rows { sql, result, took } => self.sql.receive_rows(&sql, result, took),
            ConsoleReply::History(statements) => self.sql.receive_history(statements),
            ConsoleReply::Document(detail) => self.documents.receive(detail),
            ConsoleReply::Source(pointer, answer) => self.review.printed.receive(&pointer, &answer),
            ConsoleReply::Done(_)
            | ConsoleReply::Refused(_)
            | ConsoleReply::Ask(_)
            | ConsoleReply::Placement(..)
            | ConsoleReply::Preview(..)
            | ConsoleReply::Paths(..) => {}
        }
    }
}
