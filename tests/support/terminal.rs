//! A real pseudo-terminal, through a tmux server of its own.

use std::process::Command;

use super::{Kb, PATIENCE};

pub struct Terminal<'a>(&'a Kb);

impl<'a> Terminal<'a> {
    /// Runs a shell line, in which `$STRATA` is the program, at 120×36.
    pub fn open(kb: &'a Kb, line: &str) -> Self {
        let terminal = Self(kb);
        terminal.tmux(&["new-session", "-d", "-x", "120", "-y", "36", "sh", "-c", line]);
        terminal
    }

    pub fn tmux(&self, args: &[&str]) -> String {
        let output = self.command().args(args).output().expect("these tests need tmux");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn command(&self) -> Command {
        let mut tmux = self.0.program("tmux");
        tmux.env("TMPDIR", self.0.scratch.path()).args([
            "-u",
            "-f",
            "/dev/null",
            "-S",
            &self.0.path("tmux"),
        ]);
        tmux
    }

    pub fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    /// Waits for the text, and returns the screen that has it.
    #[track_caller]
    pub fn shows(&self, text: &str) -> String {
        let deadline = std::time::Instant::now() + PATIENCE;
        loop {
            let screen = self.tmux(&["capture-pane", "-p"]);
            if screen.contains(text) {
                return screen;
            }
            assert!(
                std::time::Instant::now() < deadline,
                "the screen never showed {text:?}:\n{screen}"
            );
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}
