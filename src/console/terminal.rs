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
/// How soon the input thread notices that the console has closed.
const INPUT_WAIT: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };
/// The pause after input that made no event, which keeps the input thread from spinning.
const INPUT_REST: Duration = Duration::from_millis(5);

pub struct Terminal {
    /// Never dropped: its destructor prints if the terminal is gone, and that print panics.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    events: mpsc::UnboundedReceiver<Event>,
    resized: Signal,
    endings: [Signal; 3],
    _takeover: Takeover,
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
        let resized = signal(SignalKind::window_change())?;
        let takeover = Takeover::begin()?;
        let backend = CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout()));
        let screen = ManuallyDrop::new(ratatui::Terminal::new(backend)?);
        let (sender, events) = mpsc::unbounded_channel();
        thread::Builder::new().name("input".into()).spawn(move || read_input(&sender))?;
        Ok(Self { screen, events, resized, endings, _takeover: takeover })
    }

    /// None when it is time to end.
    pub async fn next_event(&mut self) -> Option<Event> {
        let [terminate, hangup, interrupt] = &mut self.endings;
        tokio::select! {
            event = self.events.recv() => event,
            _ = self.resized.recv() => terminal::size().ok().map(|(w, h)| Event::Resize(w, h)),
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
    await_input(&Timespec::default()).is_none()
}

/// Whether input came in time, or None if the terminal has hung up.
fn await_input(timeout: &Timespec) -> Option<bool> {
    let stdin = io::stdin();
    let mut fds = [PollFd::new(&stdin, PollFlags::IN)];
    // A wait that a signal interrupts reports no flags, as one that times out does.
    let _ = poll(&mut fds, Some(timeout));
    let flags = fds[0].revents();
    let gone = flags.intersects(PollFlags::HUP | PollFlags::ERR | PollFlags::NVAL);
    (!gone).then_some(flags.contains(PollFlags::IN))
}

/// Waits here and not in crossterm, which spins for ever on a terminal that has hung up.
fn read_input(sender: &mpsc::UnboundedSender<Event>) -> Option<()> {
    loop {
        let ready = await_input(&INPUT_WAIT).filter(|_| !sender.is_closed())?;
        let mut stalled = ready;
        while ready && !is_gone() && event::poll(Duration::ZERO).ok()? {
            sender.send(event::read().ok()?).ok()?;
            stalled = false;
        }
        if stalled {
            thread::sleep(INPUT_REST);
        }
    }
}

/// Raw mode and the alternate screen, undone on drop or on a panic of the console's own thread.
struct Takeover(Arc<AtomicBool>);

impl Takeover {
    fn begin() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let takeover = Self(Arc::new(AtomicBool::new(true)));
        let (active, console) = (takeover.0.clone(), thread::current().id());
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if thread::current().id() == console {
                give_back(&active);
            }
            if active.load(Ordering::SeqCst) { tracing::error!("{info}") } else { report(info) }
        }));
        execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste, Print(MOUSE_ON))?;
        Ok(takeover)
    }
}

impl Drop for Takeover {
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
