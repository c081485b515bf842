//! Drives the built `strata` from outside, for the end-to-end tests and the benchmarks.

pub mod documents;
pub mod llm;
pub mod pdf;
pub mod redis;
pub mod terminal;

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

/// Only a guard against hanging: no test passes or fails by how long something took.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// The program under test. The benchmarks name a release build.
pub fn strata() -> String {
    std::env::var("STRATA").unwrap_or_else(|_| env!("CARGO_BIN_EXE_strata").to_owned())
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// An empty knowledgebase in a scratch home, with only the settings that it is given.
pub struct Kb {
    pub scratch: TempDir,
    settings: Vec<(String, String)>,
}

impl Kb {
    pub fn new() -> Self {
        Self { scratch: tempfile::tempdir().unwrap(), settings: Vec::new() }
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.settings.push((format!("STRATA_{name}"), value.to_string()));
        self
    }

    pub fn path(&self, name: &str) -> String {
        self.scratch.path().join(name).to_str().unwrap().to_owned()
    }

    /// Writes a scratch file, and returns its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        std::fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Any program, in this knowledgebase's environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("STRATA_")) {
            command.env_remove(name);
        }
        command
            .env("STRATA", strata())
            .env("STRATA_HOME", self.path("home"))
            .env("STRATA_USER", "tester")
            .envs(self.settings.iter().cloned());
        command.current_dir(self.scratch.path()).stdin(Stdio::null());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(strata());
        command.args(args);
        command
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.command(args).output().unwrap();
        assert!(
            status.success(),
            "strata {args:?} ended with {status}: {}",
            String::from_utf8_lossy(&stderr)
        );
        String::from_utf8(stdout).unwrap()
    }

    /// Returns standard error, having checked the exit status.
    #[track_caller]
    pub fn fail(&self, status: i32, args: &[&str]) -> String {
        stderr_of(status, &mut self.command(args))
    }

    pub fn start(&self, args: &[&str]) -> Running {
        Running::spawn(&mut self.command(args))
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[args, &["--json"]].concat())).unwrap()
    }

    #[track_caller]
    pub fn list(&self, args: &[&str]) -> Vec<Value> {
        items(&self.json(args)).to_vec()
    }

    /// One field of everything that a command lists.
    #[track_caller]
    pub fn each(&self, args: &[&str], field: &str) -> Vec<String> {
        self.list(args).iter().map(|entry| text(&entry[field])).collect()
    }

    /// Each row of an answer as its values, parted by `|`.
    pub fn answer(&self, sql: &str) -> Vec<String> {
        let line = |row: &Value| {
            let cells = row.as_object().unwrap().values().map(|cell| match cell {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                other => other.to_string(),
            });
            cells.collect::<Vec<_>>().join("|")
        };
        self.list(&["query", sql]).iter().map(line).collect()
    }

    /// The names of a view's properties, in order.
    pub fn properties(&self, view: &str) -> Vec<String> {
        self.answer(&format!(
            "SELECT column_name FROM (DESCRIBE {view}) WHERE column_name[1] != '_'"
        ))
    }

    pub fn views(&self) -> Vec<String> {
        items(&self.json(&["ontology"])["object_types"])
            .iter()
            .map(|found| text(&found["view"]))
            .collect()
    }

    pub fn alerts(&self) -> Vec<String> {
        items(&self.json(&["status"])["alerts"]).iter().map(|alert| text(&alert["name"])).collect()
    }

    /// Oldest first.
    pub fn rounds(&self) -> Vec<Value> {
        items(&self.json(&["locks"])["recent"]["rounds"]).iter().rev().cloned().collect()
    }

    pub fn count(&self, relations: &[String]) -> u64 {
        let each = relations.iter().map(|relation| format!(" + (SELECT count(*) FROM {relation})"));
        self.json(&["query", &format!("SELECT 0{} AS n", each.collect::<String>())])[0]["n"]
            .as_u64()
            .unwrap()
    }

    pub fn raw_rows(&self) -> u64 {
        self.count(&self.each(&["families"], "relation"))
    }

    /// Exactly `rows` are stored, listed and governed, and the versions have no gap.
    #[track_caller]
    pub fn assert_whole(&self, rows: u64) {
        let listed: u64 =
            self.list(&["tables"]).iter().map(|table| table["rows"].as_u64().unwrap()).sum();
        assert_eq!(
            [self.raw_rows(), listed, self.count(&self.views())],
            [rows; 3],
            "raw, listed and governed rows"
        );
        let versions = self.each(&["versions"], "version");
        assert_eq!(versions, (1..=versions.len()).map(|n| n.to_string()).collect::<Vec<_>>());
    }

    /// A file of the knowledgebase's own.
    pub fn own(&self, name: &str) -> PathBuf {
        self.scratch.path().join("home/default").join(name)
    }

    /// The documents' kept files.
    pub fn kept(&self) -> Vec<PathBuf> {
        std::fs::read_dir(self.own("kept")).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    pub fn catalog(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.own("catalog.sqlite")).unwrap()
    }

    /// Unpacks a stored knowledgebase as this one, and returns what is recorded of it.
    pub fn unpack(&self, format: u32) -> Value {
        let fixture =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{format}"));
        std::fs::create_dir(self.path("home")).unwrap();
        let archive = fixture.with_extension("tar.gz");
        stderr_of(0, self.program("tar").arg("xzf").arg(archive).args(["-C", "home"]));
        serde_json::from_slice(&std::fs::read(fixture.with_extension("json")).unwrap()).unwrap()
    }

    /// Every row of every view and raw relation, and the list of documents.
    pub fn contents(&self) -> Vec<Value> {
        let relations =
            [self.views(), self.each(&["families"], "relation"), vec!["_documents".to_owned()]]
                .concat();
        let rows = relations.iter().map(|name| {
            format!("SELECT $${name}$$ AS name, to_json(t)::VARCHAR AS row FROM {name} t")
        });
        let sql = format!("{} ORDER BY ALL", rows.collect::<Vec<_>>().join(" UNION ALL "));
        let parse = |row: &Value| {
            let mut cells: serde_json::Map<_, _> =
                serde_json::from_str(&text(&row["row"])).unwrap();
            // A migration may add empty columns.
            cells.retain(|_, cell| !cell.is_null());
            serde_json::json!([row["name"], cells])
        };
        self.list(&["query", &sql]).iter().map(parse).collect()
    }

    /// Runs a command that is killed at one of the program's failpoints.
    #[track_caller]
    pub fn crash_at(&self, step: &str, args: &[&str]) {
        let crashing =
            Running::spawn(self.command(args).env("STRATA_FAILPOINT", format!("{step}=abort")));
        assert_eq!(crashing.exit_code(), None, "{step} was never reached");
    }

    /// Starts a command, and returns once it has stopped itself at one of the program's failpoints.
    pub fn stop_at(&self, step: &str, args: &[&str]) -> Running {
        let running =
            Running::spawn(self.command(args).env("STRATA_FAILPOINT", format!("{step}=stop")));
        let stat = format!("/proc/{}/stat", running.0.id());
        eventually("it stops", || std::fs::read_to_string(&stat).unwrap().contains(") T "));
        running
    }

    /// A real DuckDB in this process that keeps the warehouse open to read, as a notebook does.
    pub fn foreign_reader(&self) -> duckdb::Connection {
        let config = duckdb::Config::default().access_mode(duckdb::AccessMode::ReadOnly).unwrap();
        duckdb::Connection::open_with_flags(self.own("warehouse.duckdb"), config).unwrap()
    }

    /// Changes the warehouse as a user's own DuckDB would.
    #[track_caller]
    pub fn tamper(&self, sql: &str) {
        duckdb::Connection::open(self.own("warehouse.duckdb")).unwrap().execute_batch(sql).unwrap();
    }

    /// Locks the warehouse as another program's DuckDB would, until the result is dropped.
    pub fn foreign_hold(&self, lock: FlockOperation) -> File {
        let path = PathBuf::from(text(&self.json(&["status"])["warehouse"]));
        let file = File::options().read(true).write(true).open(path).unwrap();
        fcntl_lock(&file, lock).unwrap();
        file
    }
}

#[track_caller]
pub fn stderr_of(status: i32, command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "{command:?}: {stderr}");
    stderr
}

pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// A process that ends with its test at the latest.
pub struct Running(pub Child);

impl Running {
    pub fn spawn(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    #[track_caller]
    pub fn exit_code(mut self) -> Option<i32> {
        eventually("the process ends", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }

    #[track_caller]
    pub fn succeeds(self) {
        assert_eq!(self.exit_code(), Some(0));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
