//! The console as a value: input, states and replies go in; requests and frames come out.

mod bindings;
mod chrome;
mod frame;
mod input;
mod verbs;

use std::sync::Arc;

use chrono::{DateTime, FixedOffset, TimeDelta, Utc};
use ratatui::layout::Rect;
use strata_widgets::Theme;

use super::content::{PaneContent, TextField};
use super::context::UiContext;
use super::effect::{Destination, Dialog, Effect, ScreenName};
use super::host::{FocusMove, HostedScreen};
use super::link::{ConsoleCommand, ConsoleReply, Cue, Narration};
use super::operations::source::SourceDialog;
use super::operations::{corrections, settle};
use super::screens;
use crate::model::activity::Severity;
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
    level: Option<Severity>,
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

pub struct App {
    display: DisplayState,
    /// Ahead of the display while that is frozen.
    latest: Arc<State>,
    frozen: bool,
    read_only: bool,
    knowledgebases: Vec<String>,
    screens: Vec<Box<dyn HostedScreen>>,
    /// An index into `screens`, as is `origin`.
    current: usize,
    /// The screen that opened this one, to which Esc returns.
    origin: Option<usize>,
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
    /// Where the panes went in the last frame, and each screen's tab.
    body: Rect,
    tabs: Vec<Rect>,
}

impl App {
    pub fn new(options: ConsoleOptions, state: Arc<State>, zone: FixedOffset) -> Self {
        let mut app = Self {
            latest: state.clone(),
            display: DisplayState { theme: options.theme, state, zone },
            frozen: false,
            read_only: options.read_only,
            knowledgebases: options.knowledgebases,
            screens: screens::all(),
            current: 0,
            origin: None,
            zoomed: false,
            dialogs: Vec::new(),
            staged: false,
            filter: None,
            notice: None,
            narration: None,
            requests: Vec::new(),
            body: Rect::ZERO,
            tabs: Vec::new(),
        };
        app.sync();
        app
    }

    pub fn take_requests(&mut self) -> Vec<AppRequest> {
        std::mem::take(&mut self.requests)
    }

    pub fn update(&mut self, state: Arc<State>, zone: FixedOffset) {
        self.notice.take_if(|notice| {
            notice.level != Some(Severity::Error) && state.now - notice.since > NOTICE_TIME
        });
        (self.latest, self.display.zone) = (state, zone);
        self.sync();
    }

    pub fn receive(&mut self, reply: ConsoleReply) {
        self.dialogs.iter_mut().for_each(|dialog| dialog.receive(&reply));
        match reply {
            // Of several outcomes in a row, a refusal is the one that must not be missed.
            ConsoleReply::Done(_)
                if self.notice.as_ref().is_some_and(|n| n.level == Some(Severity::Error)) => {}
            ConsoleReply::Done(text) => self.notify(Severity::Info, text),
            ConsoleReply::Refused(text) => self.notify(Severity::Error, text),
            ConsoleReply::Ask(actions) => self.ask(actions),
            detail => self.screens.iter_mut().for_each(|screen| screen.receive(&detail)),
        }
        self.sync();
    }

    pub fn narrate(&mut self, narration: Narration) {
        let is_new = self.narration.as_ref().is_none_or(|last| last.step != narration.step);
        let writing = self.content().field().is_some_and(|field| !field.is_blank());
        let busy = writing || !self.dialogs.is_empty() && !self.staged || self.filter.is_some();
        if let Some(cue) = narration.cue.clone().filter(|_| is_new && !busy) {
            self.dialogs.clear();
            self.staged = true;
            match cue {
                Cue::Screen(name) => self.apply(Effect::Show(ScreenName(name))),
                Cue::Query(sql) => self.apply(Effect::Query(sql)),
                Cue::Findings => self.reveal(&Destination::Findings),
                Cue::Parked(family) => self.reveal(&Destination::Parked(family)),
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
        let mut fetches = self.screens[self.current].sync(ui);
        fetches.extend(self.dialogs.last_mut().into_iter().flat_map(|dialog| dialog.sync(ui)));
        self.send(fetches.into_iter().map(ConsoleCommand::Fetch));
        self.move_focus(FocusMove::IntoLayout);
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
            Effect::Refuse(reason) => self.notify(Severity::Warning, reason),
            Effect::Switch(name) => self.requests.push(AppRequest::Switch(name)),
            Effect::Suggest(names) => {
                self.notice =
                    Some(Notice { level: None, text: names.join("  "), since: self.latest.now });
            }
            Effect::Show(name) => {
                if let Some(screen) =
                    self.screens.iter().position(|screen| screen.info().name == name)
                {
                    self.visit(screen);
                    self.move_focus(FocusMove::Entrance);
                }
            }
            Effect::Reveal(destination) => self.reveal(&destination),
            Effect::Query(sql) => {
                self.reveal(&Destination::Query { sql: sql.clone(), since: self.latest.now });
                self.send([ConsoleCommand::Query(sql)]);
            }
            Effect::Answer(text) => self.screens[self.current].answer(text),
            Effect::Adjust => {}
        }
    }

    fn show(&mut self, screen: usize) {
        (self.current, self.origin, self.zoomed, self.filter) = (screen, None, false, None);
        self.move_focus(FocusMove::Entrance);
    }

    /// Goes to a screen such that Esc comes back.
    fn visit(&mut self, screen: usize) {
        if screen != self.current {
            self.origin = Some(self.current);
            (self.current, self.zoomed, self.filter) = (screen, false, None);
        }
    }

    fn reveal(&mut self, destination: &Destination) {
        let ui = self.display.ui();
        let screen = self.screens.iter_mut().position(|screen| screen.reveal(destination, ui));
        screen.into_iter().for_each(|screen| self.visit(screen));
    }

    fn send(&mut self, commands: impl IntoIterator<Item = ConsoleCommand>) {
        self.requests.extend(commands.into_iter().map(AppRequest::Send));
    }

    fn notify(&mut self, level: Severity, text: impl Into<String>) {
        self.notice =
            Some(Notice { level: Some(level), text: text.into(), since: self.latest.now });
    }

    fn screen(&self) -> &dyn HostedScreen {
        self.screens[self.current].as_ref()
    }

    /// Of the pane with the focus.
    fn content(&mut self) -> &mut dyn PaneContent {
        self.screens[self.current].content()
    }

    /// A filter that is being typed is for one pane, so it closes if the focus leaves that.
    fn move_focus(&mut self, to: FocusMove) {
        if self.screens[self.current].move_focus(to, self.body, self.display.ui()) {
            self.filter = None;
        }
    }
}
