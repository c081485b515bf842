//! The terminal console. It draws a plain state value and sends commands, and does no other I/O.
//!
//! A module imports only from the layers below its own. From the top:
//!
//! | Modules | Job |
//! |---|---|
//! | `app` | Turns input into requests and frames, and knows no screen by name |
//! | `screens` | Each screen with its panes and keys, and the one list of them |
//! | `host`, `operations` | Focus and borders for any screen; what users can start, as chains of dialogs |
//! | `screen`, `dialogs` | What a screen must provide; questions, pickers and text to type or read |
//! | `effect` | What a key leads to, which may be a dialog |
//! | `content` | Lists, grids, text fields and printed tables |
//! | `canvas` | The area that is drawn in |
//! | `context`, `keys`, `link`, `phrases` | What drawing may know; bindings; messages in and out; wording |
//!
//! Only this file uses `terminal`, which alone touches the real terminal, and `theme`.

mod app;
mod canvas;
mod content;
mod context;
mod phrases;

mod dialogs;
mod effect;
mod host;
mod keys;
pub mod link;
mod screen;

mod operations;
mod screens;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;

use std::io;

use chrono::{FixedOffset, Local};

use tokio::sync::watch;

pub use self::app::ConsoleOptions;
use self::app::{App, AppRequest};
use self::link::{ConsoleLink, Narration};
use self::terminal::Terminal;
pub use self::theme::{ThemeError, load_theme};
use crate::child::failpoint;

/// Runs until the user quits, a signal says to end, or the terminal goes away. Returns the
/// knowledgebase that the user has left for, if any.
///
/// It must stay on one thread, as it does under `block_on`: a panic on that thread restores the
/// terminal, while a panic on any other is logged and leaves the screen alone.
pub async fn run(link: ConsoleLink, options: ConsoleOptions) -> io::Result<Option<String>> {
    let mut terminal = Terminal::open()?;
    match converse(&mut terminal, link, options).await {
        Err(_) if terminal::is_gone() => Ok(None),
        result => result,
    }
}

async fn converse(
    terminal: &mut Terminal,
    mut link: ConsoleLink,
    options: ConsoleOptions,
) -> io::Result<Option<String>> {
    let mut app = App::new(options, link.states.borrow_and_update().clone(), local_zone());
    if let Some(narration) = &mut link.narration {
        app.narrate(narration.borrow_and_update().clone());
    }
    loop {
        for request in app.take_requests() {
            match request {
                // If the pipeline has stopped, its closed state channel ends the loop below.
                AppRequest::Send(command) => drop(link.commands.send(command)),
                AppRequest::Copy(text) => terminal.copy(&text)?,
                AppRequest::Switch(name) => return Ok(Some(name)),
                AppRequest::Quit => return Ok(None),
            }
        }
        // A burst of keys is answered by one frame.
        if !terminal.has_input() {
            failpoint::reach("draw", "");
            terminal.draw(|buf| app.draw(buf))?;
        }
        tokio::select! {
            event = terminal.next_event() => match event {
                Some(event) => app.handle(event),
                None => return Ok(None),
            },
            Some(reply) = link.replies.recv() => app.receive(reply),
            Some(narration) = next_narration(&mut link.narration) => app.narrate(narration),
            changed = link.states.changed() => {
                changed.map_err(|_| io::Error::other("the pipeline stopped reporting its state"))?;
                let state = link.states.borrow_and_update().clone();
                app.update(state, local_zone());
            }
        }
    }
}

async fn next_narration(narration: &mut Option<watch::Receiver<Narration>>) -> Option<Narration> {
    let narration = narration.as_mut()?;
    narration.changed().await.ok()?;
    Some(narration.borrow_and_update().clone())
}

fn local_zone() -> FixedOffset {
    *Local::now().offset()
}
