//! The console as a value: input, states and replies go in; requests and frames come out.

mod chrome;
mod frame;
mod input;

use std::sync::Arc;

use chrono::{DateTime, FixedOffset, TimeDelta, Utc};
use ratatui::layout::Rect;
use strata_widgets::Theme;

use super::content::{PaneContent, TextField};
use super::context::UiContext;
use super::effect::{Destination, Dialog, Effect};
use super::link::{ConsoleCommand, ConsoleReply, Cue, Narration};
use super::operations::source::SourceDialog;
use super::operations::{corrections, settle};
use super::screens::{Pane, PaneSlot, Screen, ScreenId, Screens};
use crate::model::activity::Level;
use crate::model::printout::Pointer;
use crate::model::review::Action;
use crate::monitor::state::State;

/// How long good news stays. A refusal stays until the next key, since it has to be read.
const NOTICE_TIME: TimeDelta = TimeDelta::seconds(5);

#[derive(Clone, Debug, Default)]
pub struct ConsoleOptions {
    pub theme: Theme,
    /// Keys that would change the knowledgebase are disabled.
    pub read_only: bool,
    /// The names of those that the user can go to.
    pub knowledgebases: Vec<String>,
}

/// What the console wants done outside itself.
#[derive(Debug, PartialEq)]
pub enum AppRequest {
    Send(ConsoleCommand),
    Copy(String),
    Switch(String),
    Quit,
}

struct Notice {
    /// None for a plain list of names.
    level: Option<Level>,
    text: String,
    since: DateTime<Utc>,
}

/// What is on show. It is apart from the screens so that they can change while they read it.
struct DisplayState {
    theme: Theme,
    state: Arc<State>,
    zone: FixedOffset,
}

impl DisplayState {
    fn ui(&self) -> UiContext<'_> {
        UiContext { theme: &self.theme, state: &self.state, zone: self.zone }
    }
}

/// What a click on some area goes to.
#[derive(Clone, Copy)]
enum ClickTarget {
    Screen(ScreenId),
    Pane(Pane),
}

pub struct App {
    display: DisplayState,
    /// Ahead of the scene while the display is frozen.
    latest: Arc<State>,
    frozen: bool,
    read_only: bool,
    knowledgebases: Vec<String>,
    screens: Screens,
    screen: ScreenId,
    /// By screen.
    focus: [Pane; ScreenId::ALL.len()],
    /// The screen that opened this one, to which Esc returns.
    origin: Option<ScreenId>,
    zoomed: bool,
    /// The last is on top.
    dialogs: Vec<Box<dyn Dialog>>,
    /// A demo opened them, and the viewer has pressed no key since.
    staged: bool,
    /// Open while the focused pane's filter is being typed.
    filter: Option<TextField>,
    notice: Option<Notice>,
    narration: Option<Narration>,
    requests: Vec<AppRequest>,
    /// Where the panes went in the last frame, and what can be clicked there, topmost last.
    body: Rect,
    targets: Vec<(Rect, ClickTarget)>,
}

impl App {
    pub fn new(options: ConsoleOptions, state: Arc<State>, zone: FixedOffset) -> Self {
        let mut app = Self {
            latest: state.clone(),
            display: DisplayState { theme: options.theme, state, zone },
            frozen: false,
            read_only: options.read_only,
            knowledgebases: options.knowledgebases,
            screens: Screens::default(),
            screen: ScreenId::Overview,
            focus: ScreenId::ALL.map(ScreenId::first_pane),
            origin: None,
            zoomed: false,
            dialogs: Vec::new(),
            staged: false,
            filter: None,
            notice: None,
            narration: None,
            requests: Vec::new(),
            body: Rect::ZERO,
            targets: Vec::new(),
        };
        app.sync();
        app
    }

    pub fn take_requests(&mut self) -> Vec<AppRequest> {
        std::mem::take(&mut self.requests)
    }

    pub fn update(&mut self, state: Arc<State>, zone: FixedOffset) {
        self.notice.take_if(|notice| {
            notice.level != Some(Level::Error) && state.now - notice.since > NOTICE_TIME
        });
        (self.latest, self.display.zone) = (state, zone);
        self.sync();
    }

    pub fn receive(&mut self, reply: ConsoleReply) {
        self.dialogs.iter_mut().for_each(|dialog| dialog.receive(&reply));
        match reply {
            // Of several outcomes in a row, a refusal is the one that must not be missed.
            ConsoleReply::Done(_)
                if self.notice.as_ref().is_some_and(|n| n.level == Some(Level::Error)) => {}
            ConsoleReply::Done(text) => self.notify(Level::Info, text),
            ConsoleReply::Refused(text) => self.notify(Level::Error, text),
            ConsoleReply::Ask(actions) => self.ask(actions),
            detail => self.screens.receive(detail),
        }
        self.sync();
    }

    pub fn narrate(&mut self, narration: Narration) {
        let is_new = self.narration.as_ref().is_none_or(|last| last.step != narration.step);
        let writing = self.pane() == Pane::Editor && !self.screens.sql.is_blank();
        let busy = writing || !self.dialogs.is_empty() && !self.staged || self.filter.is_some();
        if let Some(cue) = narration.cue.clone().filter(|_| is_new && !busy) {
            self.dialogs.clear();
            self.staged = true;
            match cue {
                Cue::Screen(key) => ScreenId::by_key(key).into_iter().for_each(|id| self.show(id)),
                Cue::Query(sql) => self.apply(Effect::Query(sql)),
                Cue::Findings => {
                    self.apply(Effect::Show(ScreenId::Review, Some(Destination::Findings)))
                }
                Cue::Parked(family) => {
                    self.apply(Effect::Show(ScreenId::Review, Some(Destination::Family(family))))
                }
                Cue::Source(pointer) => self.apply(Effect::open(SourceDialog::new(pointer))),
                Cue::Ask(actions) => self.ask(actions),
            }
        }
        self.narration = Some(narration);
        self.sync();
    }

    /// Brings the current screen up to date, after anything has happened.
    fn sync(&mut self) {
        if !self.frozen {
            self.display.state = self.latest.clone();
        }
        let ui = self.display.ui();
        let mut fetches = self.screens.get(self.screen).sync(ui);
        fetches.extend(self.dialogs.last_mut().into_iter().flat_map(|dialog| dialog.sync(ui)));
        self.send(fetches.into_iter().map(ConsoleCommand::Fetch));
        if !self.panes().contains(&self.pane()) {
            self.focus_on_first();
        }
    }

    /// Puts decisions that were not made with keys to the user.
    fn ask(&mut self, actions: Vec<Action>) {
        let ui = self.display.ui();
        let question = match &actions[..] {
            [Action::Settle { item, verdict }] => {
                let items = ui.state.model.review.iter().filter(|open| open.id == *item);
                settle::question(&items.collect::<Vec<_>>(), *verdict, "", ui)
            }
            _ => corrections::question(actions, |id| ui.document_name(id)),
        };
        self.apply(Effect::open(question));
    }

    fn apply(&mut self, effect: Effect) {
        match effect {
            Effect::Send(commands) => self.send(commands),
            Effect::Open(dialog) => self.dialogs.push(dialog),
            Effect::Later(effect) => self.apply(effect(self.display.ui())),
            Effect::Refuse(reason) => self.notify(Level::Warning, reason),
            Effect::Switch(name) => self.requests.push(AppRequest::Switch(name)),
            Effect::Complete(rest, names) => {
                self.screens.sql.field().paste(&rest);
                if names.len() > 1 {
                    self.notice = Some(Notice {
                        level: None,
                        text: names.join("  "),
                        since: self.latest.now,
                    });
                }
            }
            Effect::Show(screen, subject) => {
                self.visit(screen);
                let pane = subject.and_then(|subject| {
                    self.screens.get(screen).reveal(subject, self.display.ui())
                });
                pane.into_iter().for_each(|pane| self.focus_on(pane));
            }
            Effect::Focus(pane) => self.focus_on(pane),
            Effect::Query(sql) => {
                self.visit(ScreenId::Sql);
                self.focus_on(Pane::Results);
                let command = self.screens.sql.run(sql, self.latest.now);
                self.send([command]);
            }
            Effect::Note(items, note) => self.screens.review.annotate(&items, &note),
            Effect::Adjust => {}
        }
    }

    fn show(&mut self, screen: ScreenId) {
        (self.screen, self.origin, self.zoomed, self.filter) = (screen, None, false, None);
        if screen == ScreenId::Sql {
            // An empty editor is ready for typing; one with a statement would swallow the next digit.
            self.focus_on(if self.screens.sql.is_blank() { Pane::Editor } else { Pane::Results });
        }
    }

    /// Shows a screen such that Esc comes back.
    fn visit(&mut self, screen: ScreenId) {
        let origin = self.screen;
        if screen != origin {
            self.show(screen);
            self.origin = Some(origin);
        }
    }

    fn send(&mut self, commands: impl IntoIterator<Item = ConsoleCommand>) {
        self.requests.extend(commands.into_iter().map(AppRequest::Send));
    }

    fn notify(&mut self, level: Level, text: impl Into<String>) {
        self.notice =
            Some(Notice { level: Some(level), text: text.into(), since: self.latest.now });
    }

    fn current(&mut self) -> &mut dyn Screen {
        self.screens.get(self.screen)
    }

    fn pane(&self) -> Pane {
        self.focus[self.screen as usize]
    }

    fn focus_on(&mut self, pane: Pane) {
        if self.pane() != pane {
            (self.focus[self.screen as usize], self.filter) = (pane, None);
        }
    }

    fn focus_on_first(&mut self) {
        self.panes().first().into_iter().for_each(|pane| self.focus_on(*pane));
    }

    /// Leads to where the selected thing is printed.
    fn pointer(&mut self) -> Option<Pointer> {
        let pane = self.pane();
        self.current().pointer(pane)
    }

    fn content(&mut self) -> &mut dyn PaneContent {
        let pane = self.pane();
        self.current().content(pane)
    }

    fn slots(&mut self) -> Vec<PaneSlot> {
        self.screens.get(self.screen).layout(self.body, self.display.ui())
    }

    /// The current screen's panes, in the order that Tab visits them.
    fn panes(&mut self) -> Vec<Pane> {
        self.slots().iter().flat_map(|slot| slot.panes).copied().collect()
    }
}
