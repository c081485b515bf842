//! The whole console, driven by keys against invented states.

mod answers;
mod correcting;
mod deciding;
mod keys;
mod moving;
mod pictures;
mod querying;
mod world;

use std::sync::Arc;

use chrono::{Offset, Utc};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;

use super::ConsoleOptions;
use super::app::{App, AppRequest};
use super::keys::DIGITS;
use super::link::ConsoleCommand;
use super::screens;
use crate::monitor::state::State;

/// A console whose requests for detail are answered at once.
struct Driver {
    app: App,
    state: State,
    size: (u16, u16),
    /// All but requests for detail.
    requests: Vec<AppRequest>,
}

impl Driver {
    fn new(state: State) -> Self {
        Self::with(state, ConsoleOptions::default())
    }

    fn with(state: State, options: ConsoleOptions) -> Self {
        let app = App::new(options, Arc::new(state.clone()), Utc.fix());
        let mut driver = Self { app, state, size: (120, 36), requests: Vec::new() };
        driver.buffer();
        driver
    }

    fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.size = (width, height);
        self.buffer();
        self
    }

    /// Keys by their names in the manual, separated by spaces. Any other word is typed.
    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.split_whitespace().flat_map(key_events) {
            self.event(Event::Key(key));
        }
        self
    }

    fn event(&mut self, event: Event) -> &mut Self {
        self.app.handle(event);
        self.settle()
    }

    fn change(&mut self, change: impl FnOnce(&mut State)) -> &mut Self {
        change(&mut self.state);
        self.app.update(Arc::new(self.state.clone()), Utc.fix());
        self.settle()
    }

    fn settle(&mut self) -> &mut Self {
        for request in self.app.take_requests() {
            if let AppRequest::Send(command) = &request
                && let Some(reply) = answers::answer(command, &self.state)
            {
                self.app.receive(reply);
            }
            if !matches!(request, AppRequest::Send(ConsoleCommand::Fetch(_))) {
                self.requests.push(request);
            }
        }
        self
    }

    /// The commands sent since this was last asked.
    fn sent(&mut self) -> Vec<ConsoleCommand> {
        let commands = self.requests.drain(..).filter_map(|request| match request {
            AppRequest::Send(command) => Some(command),
            _ => None,
        });
        commands.collect()
    }

    fn buffer(&mut self) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        terminal.draw(|frame| self.app.draw(frame.buffer_mut())).unwrap().buffer.clone()
    }

    fn screen(&mut self) -> String {
        let buffer = self.buffer();
        let rows = buffer.content.chunks(usize::from(self.size.0).max(1));
        let row = |cells: &[ratatui::buffer::Cell]| -> String {
            cells.iter().map(|c| c.symbol()).collect()
        };
        rows.map(|cells| row(cells).trim_end().to_owned() + "\n").collect()
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(text), "{text:?} is not on\n{screen}");
        self
    }

    #[track_caller]
    fn hides(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} is on\n{screen}");
        self
    }
}

/// Each screen's digit and name.
fn every_screen() -> Vec<(&'static str, &'static str)> {
    DIGITS.into_iter().zip(screens::all().iter().map(|screen| screen.info().name.0)).collect()
}

fn key_events(word: &str) -> Vec<KeyEvent> {
    let held = |key: &str, modifier| {
        key.chars()
            .map(|c| KeyEvent::new(KeyCode::Char(c.to_ascii_lowercase()), modifier))
            .collect()
    };
    let code = match word {
        "Enter" => KeyCode::Enter,
        "Esc" => KeyCode::Esc,
        "Tab" => KeyCode::Tab,
        "Shift-Tab" => KeyCode::BackTab,
        "Up" => KeyCode::Up,
        "Down" => KeyCode::Down,
        "Space" => KeyCode::Char(' '),
        _ => {
            return match word.split_once('-') {
                Some(("Ctrl", key)) => held(key, KeyModifiers::CONTROL),
                Some(("Alt", key)) => held(key, KeyModifiers::ALT),
                _ => word.chars().map(|c| KeyCode::Char(c).into()).collect(),
            };
        }
    };
    vec![code.into()]
}
