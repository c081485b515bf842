//! Supervised child processes of this same binary, for work that may hang, abort or exhaust memory.
//!
//! The parent writes a request; the child answers with any number of progress frames and then one
//! result. All three are opaque bytes. A child ends as soon as its standard input closes, and so
//! with its parent, however the parent ends.

pub mod failpoint;
mod pool;
mod serve;

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

pub use self::pool::Pool;
pub use self::serve::serve;

/// The hidden subcommand that starts a child. Its one argument is the child's role.
pub const SUBCOMMAND: &str = "child";

/// A frame is one of these tags, a little-endian `u64` length, and that many bytes.
const REQUEST: u8 = b'?';
const PROGRESS: u8 = b'.';
const RESULT: u8 = b'=';

#[derive(Debug, thiserror::Error)]
pub enum ChildError {
    #[error("could not be started: {0}")]
    Start(io::Error),
    #[error("made no progress for {} s and was stopped", .0.as_secs())]
    Hung(Duration),
    #[error("crashed ({0})")]
    Died(String),
}

#[derive(Debug)]
pub struct Child {
    process: tokio::process::Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    last_words: JoinHandle<Option<String>>,
}

impl Child {
    pub fn spawn(role: &str) -> Result<Self, ChildError> {
        // The link still leads to this binary after an upgrade has replaced the file.
        let program = std::env::current_exe().ok().filter(|path| path.exists());
        let mut process = Command::new(program.unwrap_or_else(|| PathBuf::from("/proc/self/exe")))
            .args([SUBCOMMAND, role])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // A group of its own: Ctrl-C reaches only the parent, and a kill reaches grandchildren.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()
            .map_err(ChildError::Start)?;
        let (Some(input), Some(output), Some(errors)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            return Err(ChildError::Start(io::ErrorKind::BrokenPipe.into()));
        };
        Ok(Self {
            process,
            input,
            output: BufReader::new(output),
            last_words: tokio::spawn(last_words(errors)),
        })
    }

    /// Fails if the child is silent for `patience`. After a failure the child is gone.
    pub async fn call(
        &mut self,
        request: &[u8],
        patience: Duration,
        mut on_progress: impl FnMut(Vec<u8>),
    ) -> Result<Vec<u8>, ChildError> {
        let exchange = async {
            timeout(patience, self.send(request)).await??;
            loop {
                match timeout(patience, self.receive()).await?? {
                    (RESULT, result) => return io::Result::Ok(result),
                    (_, progress) => on_progress(progress),
                }
            }
        };
        match exchange.await {
            Ok(result) => Ok(result),
            Err(cause) if cause.kind() == io::ErrorKind::TimedOut => {
                self.kill().await;
                Err(ChildError::Hung(patience))
            }
            Err(_) => Err(ChildError::Died(self.kill().await)),
        }
    }

    /// Lets an idle child end, and collects it.
    pub async fn close(self) {
        let Self { mut process, input, .. } = self;
        drop(input);
        let _ = timeout(Duration::from_secs(1), process.wait()).await;
    }

    async fn send(&mut self, request: &[u8]) -> io::Result<()> {
        self.input.write_all(&header(REQUEST, request)).await?;
        self.input.write_all(request).await
    }

    async fn receive(&mut self) -> io::Result<(u8, Vec<u8>)> {
        let tag = self.output.read_u8().await?;
        if tag != PROGRESS && tag != RESULT {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut body = vec![0; self.output.read_u64_le().await? as usize];
        self.output.read_exact(&mut body).await?;
        Ok((tag, body))
    }

    /// Returns how it ended.
    async fn kill(&mut self) -> String {
        if let Some(group) = self.process.id().and_then(|pid| Pid::from_raw(pid as i32)) {
            let _ = kill_process_group(group, Signal::KILL);
        }
        let status = self
            .process
            .wait()
            .await
            .map_or_else(|cause| cause.to_string(), |status| status.to_string());
        (&mut self.last_words).await.ok().flatten().unwrap_or(status)
    }
}

fn header(tag: u8, body: &[u8]) -> [u8; 9] {
    let mut header = [tag; 9];
    header[1..].copy_from_slice(&(body.len() as u64).to_le_bytes());
    header
}

/// The last line on standard error that is not the runtime's advice about backtraces.
async fn last_words(errors: ChildStderr) -> Option<String> {
    let (mut lines, mut last) = (BufReader::new(errors).lines(), None);
    while let Ok(Some(line)) = lines.next_line().await {
        if !line.trim().is_empty() && !line.starts_with("note:") {
            last = Some(line);
        }
    }
    last
}
