//! The real terminal: taking it over, reading it, and giving it back however the console ends.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{panic, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use crossterm::style::Print;
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc;

/// Buttons and the wheel only. crossterm's own command also reports every movement of the
/// pointer, and each report would cost a frame.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";
/// Holds a whole frame, so that the terminal never shows half of one.
const FRAME_BYTES: usize = 1 << 16;
/// How soon the input thread notices that the console has closed or the terminal has hung up.
const INPUT_WAIT: Duration = Duration::from_millis(200);

pub struct Terminal {
    /// Never dropped: its destructor prints if the terminal is gone, and that print panics.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    events: mpsc::UnboundedReceiver<Event>,
    endings: [Signal; 3],
    _guard: RawModeGuard,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return Err(io::Error::other(
                "the console needs a terminal; scripts can use `strata ingest` and `strata status`",
            ));
        }
        let endings = [
            signal(SignalKind::terminate())?,
            signal(SignalKind::hangup())?,
            signal(SignalKind::interrupt())?,
        ];
        let guard = RawModeGuard::begin()?;
        let backend = CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout()));
        let screen = ManuallyDrop::new(ratatui::Terminal::new(backend)?);
        let (sender, events) = mpsc::unbounded_channel();
        thread::Builder::new().name("input".into()).spawn(move || read_input(&sender))?;
        Ok(Self { screen, events, endings, _guard: guard })
    }

    /// None when it is time to end.
    pub async fn next_event(&mut self) -> Option<Event> {
        let [terminate, hangup, interrupt] = &mut self.endings;
        tokio::select! {
            event = self.events.recv() => event,
            _ = terminate.recv() => None,
            _ = hangup.recv() => None,
            _ = interrupt.recv() => None,
        }
    }

    pub fn has_input(&self) -> bool {
        !self.events.is_empty()
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        self.screen.draw(|frame| draw(frame.buffer_mut())).map(drop)
    }

    /// By OSC 52, which also works over SSH.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(self.screen.backend_mut(), CopyToClipboard::to_clipboard_from(text))
    }
}

/// Whether the terminal has hung up.
pub fn is_gone() -> bool {
    let stdin = io::stdin();
    let mut fds = [PollFd::new(&stdin, PollFlags::empty())];
    let polled = poll(&mut fds, Some(&Timespec::default()));
    polled.is_ok() && !fds[0].revents().is_empty()
}

/// Waits in short spells, since crossterm does not notice a terminal that has hung up.
fn read_input(sender: &mpsc::UnboundedSender<Event>) -> Option<()> {
    while !sender.is_closed() && !is_gone() {
        if event::poll(INPUT_WAIT).ok()? {
            sender.send(event::read().ok()?).ok()?;
        }
    }
    None
}

/// Raw mode and the alternate screen, undone on drop or on a panic of the console's own thread.
struct RawModeGuard(Arc<AtomicBool>);

impl RawModeGuard {
    fn begin() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let guard = Self(Arc::new(AtomicBool::new(true)));
        let (active, console) = (guard.0.clone(), thread::current().id());
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if thread::current().id() == console {
                give_back(&active);
            }
            if active.load(Ordering::SeqCst) { tracing::error!("{info}") } else { report(info) }
        }));
        execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste, Print(MOUSE_ON))?;
        Ok(guard)
    }
}

impl Drop for RawModeGuard {
    fn drop(&mut self) {
        give_back(&self.0);
    }
}

/// Failures are ignored: they mean that there is no terminal left to restore.
fn give_back(active: &AtomicBool) {
    if active.swap(false, Ordering::SeqCst) {
        let mouse_off = Print(MOUSE_OFF);
        let _ = execute!(
            io::stdout(),
            mouse_off,
            DisableBracketedPaste,
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}
