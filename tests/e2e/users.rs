//! Several users of one knowledgebase.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::support::documents::{STOCK_HEADER, STOCK_ROWS, stock};
use crate::support::{Kb, eventually, stderr_of, strata, text};

const NOBODY: u32 = 65534;

/// Runs commands as a user who may read the knowledgebase and not write it: as nobody if the tests
/// run as root, and else with the write bits taken off.
struct Guest<'k>(&'k Kb);

impl<'k> Guest<'k> {
    /// Lays the program out as the release archive does, where any user can run it.
    fn of(kb: &'k Kb) -> Self {
        let linked =
            String::from_utf8(Command::new("ldd").arg(strata()).output().unwrap().stdout).unwrap();
        let library =
            linked.split_whitespace().find(|word| word.ends_with("/libduckdb.so")).unwrap();
        for (from, to) in [(strata().as_str(), "bin/strata"), (library, "lib/libduckdb.so")] {
            // By another process, or a test that forks meanwhile would keep the copy open for writing.
            stderr_of(0, kb.program("install").args(["-D", from, to]));
        }
        fs::set_permissions(kb.path(""), Permissions::from_mode(0o755)).unwrap();
        Self(kb)
    }

    fn run(&self, args: &[&str]) -> std::process::Output {
        let (kb, root) = (self.0, rustix::process::geteuid().is_root());
        let mut command = kb.program(kb.path("bin/strata"));
        let allow_writes =
            |mode| stderr_of(0, kb.program("chmod").args([mode, "home/default/catalog.sqlite"]));
        if root {
            command.uid(NOBODY).gid(NOBODY);
        }
        allow_writes("a-w");
        let output = command.args(args).output().unwrap();
        allow_writes("u+w");
        output
    }

    #[track_caller]
    fn json(&self, args: &[&str]) -> Value {
        let output = self.run(&[args, &["--json"]].concat());
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

/// Each file and folder of the home, with its mode and size.
fn listing(kb: &Kb) -> Vec<(String, u32, u64)> {
    let entries = WalkDir::new(kb.path("home")).sort_by_file_name().into_iter().map(Result::unwrap);
    let about = |entry: walkdir::DirEntry| {
        let metadata = fs::metadata(entry.path()).unwrap();
        (
            entry.file_name().to_str().unwrap().to_owned(),
            metadata.permissions().mode(),
            metadata.len(),
        )
    };
    entries.map(about).collect()
}

#[test]
fn every_file_honours_the_umask() {
    let kb = Kb::new();
    kb.file("in/stock.csv", stock(STOCK_HEADER, 1));
    let _watching = crate::support::Running::spawn(
        kb.program("sh").args(["-c", "umask 002; exec $STRATA ingest --watch in"]),
    );
    eventually("it has started", || kb.own("catalog.sqlite-shm").exists());
    eventually("it is in", || kb.each(&["documents"], "stage") == ["done"]);
    let closed: Vec<_> =
        listing(&kb).into_iter().filter(|(_, mode, _)| mode & 0o060 != 0o060).collect();
    assert_eq!(closed, []);
}

#[test]
fn a_user_who_may_only_read_can_look_and_leaves_nothing_behind() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("in/stock.csv", stock(STOCK_HEADER, 1))]);
    let (view, table) = (kb.views().remove(0), kb.each(&["tables"], "id").remove(0));
    // As in a group's folder, where a colleague can make files.
    fs::set_permissions(kb.own(""), Permissions::from_mode(0o777)).unwrap();
    let (guest, before) = (Guest::of(&kb), listing(&kb));
    let count = || guest.json(&["query", &format!("SELECT count(*) AS n FROM {view}")]);
    assert_eq!(
        (count(), &guest.json(&["status"])["rows"]),
        (json!([{"n": STOCK_ROWS}]), &json!(STOCK_ROWS))
    );
    assert_eq!(guest.json(&["source", &table, "1", "product"])["cell"], "B2");
    for command in [&["verify"][..], &["locks"], &["review", "list"], &["events"]] {
        guest.json(command);
    }
    let refused = guest.run(&["remove", "stock.csv"]);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("Permission denied"));
    assert_eq!(listing(&kb), before);

    // What a running process has written is still in the catalog's log.
    let _watching = kb.start(&["ingest", "--watch", "in"]);
    kb.file("in/more.csv", stock(STOCK_HEADER, 2));
    eventually("it is in", || kb.each(&["documents"], "stage") == ["done"; 2]);
    assert_eq!(guest.json(&["status"])["documents"], 2);
}

#[test]
fn an_older_format_that_cannot_be_written_is_read_as_it_is() {
    let kb = Kb::new();
    let expected = kb.unpack(1);
    let (guest, before) = (Guest::of(&kb), fs::read(kb.own("catalog.sqlite")).unwrap());
    assert_eq!(guest.json(&["query", &text(&expected["sql"])]), expected["answer"]);
    assert_eq!(guest.json(&["status", "--check"])["rows"], expected["status"]["rows"]);
    assert!(fs::read(kb.own("catalog.sqlite")).unwrap() == before);
}
