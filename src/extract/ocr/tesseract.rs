//! Runs the `tesseract` program on an image.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::image::Image;
use crate::extract::layout::page::Rect;

/// A dense page takes ten seconds on an idle core.
const DEADLINE: Duration = Duration::from_secs(180);
const POLL: Duration = Duration::from_millis(20);
const HEARTBEAT: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum TesseractFailure {
    #[error("tesseract could not be run: {0}")]
    Io(#[from] io::Error),
    #[error("tesseract took more than {} seconds", DEADLINE.as_secs())]
    Late,
    #[error("tesseract failed: {0}")]
    Exited(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recognised {
    pub text: String,
    /// In pixels.
    pub rect: Rect,
    /// From 0 to 100.
    pub confidence: f32,
}

#[derive(Clone, Copy)]
pub struct Tesseract<'a> {
    pub program: &'a str,
    /// None for its own choice, which is English.
    pub language: Option<&'a str>,
    /// Called every second while the program runs.
    pub beat: &'a (dyn Fn() + Sync),
}

impl<'a> Tesseract<'a> {
    /// `None` if `program` cannot be run.
    pub fn find(program: &'a str, beat: &'a (dyn Fn() + Sync)) -> Option<Self> {
        let answer = Command::new(program).arg("--version").stdin(Stdio::null()).output();
        answer.is_ok_and(|answer| answer.status.success()).then_some(Self {
            program,
            language: None,
            beat,
        })
    }

    /// The languages besides English that it has data for.
    pub fn other_languages(self) -> Vec<String> {
        let answer = Command::new(self.program).arg("--list-langs").stdin(Stdio::null()).output();
        let list = answer.map(|answer| answer.stdout).unwrap_or_default();
        // A line that introduces the list comes first, and `osd` only tells scripts apart.
        let list = String::from_utf8_lossy(&list);
        list.lines()
            .skip(1)
            .filter(|name| !matches!(*name, "eng" | "osd"))
            .map(str::to_owned)
            .collect()
    }

    /// Reads one block of dark text on white.
    pub fn read(self, image: &Image) -> Result<Vec<Recognised>, TesseractFailure> {
        // Nameless files cannot fill up as pipes do, and leave nothing behind if we are killed.
        let (mut input, output, errors) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(&image.to_pgm())?;
        input.rewind()?;
        let mut child = Command::new(self.program)
            .args(["stdin", "stdout", "--psm", "6", "--dpi", "300"])
            .args(self.language.into_iter().flat_map(|language| ["-l", language]))
            .args(["-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0"])
            // Pages already run in parallel, and its own threads only fight over the cores.
            .env("OMP_THREAD_LIMIT", "1")
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?)
            .spawn()?;
        let status = wait(&mut child, self.beat)?;
        if !status.success() {
            let complaint = contents(errors)?.lines().next().map(str::to_owned);
            return Err(TesseractFailure::Exited(complaint.unwrap_or_else(|| status.to_string())));
        }
        Ok(contents(output)?.lines().filter_map(word).collect())
    }
}

fn wait(child: &mut Child, beat: &dyn Fn()) -> Result<ExitStatus, TesseractFailure> {
    let (start, mut last_beat) = (Instant::now(), Instant::now());
    while start.elapsed() < DEADLINE {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if last_beat.elapsed() >= HEARTBEAT {
            last_beat = Instant::now();
            beat();
        }
        thread::sleep(POLL);
    }
    child.kill()?;
    child.wait()?;
    Err(TesseractFailure::Late)
}

fn contents(mut file: File) -> io::Result<String> {
    file.rewind()?;
    io::read_to_string(file)
}

/// The word on a line of tesseract's TSV, whose other lines describe blocks and paragraphs.
fn word(line: &str) -> Option<Recognised> {
    let fields: Vec<&str> = line.split('\t').collect();
    let ["5", .., left, top, width, height, confidence, text] = fields[..] else { return None };
    let [left, top, width, height, confidence] =
        [left, top, width, height, confidence].map(|n| n.parse::<f32>().ok());
    let rect = Rect { left: left?, top: top?, right: left? + width?, bottom: top? + height? };
    let text = text.trim().to_owned();
    (!text.is_empty()).then_some(Recognised { text, rect, confidence: confidence? })
}
