//! The boundaries that docs/architecture.md describes.

use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// From the top down. A module may import only the floors below its own.
const FLOORS: [&[&str]; 9] = [
    &["cli"],
    &["demo"],
    &["console"],
    &["pipeline", "monitor", "export"],
    &["coord", "advisor"],
    &["store", "extract", "tidy", "matching"],
    &["config", "child"],
    &["model"],
    &["vocabulary"],
];

/// Each source file's path under `src`, its top module, and its text.
fn sources() -> Vec<(String, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files =
        WalkDir::new(&root).min_depth(2).into_iter().map(|entry| entry.unwrap().into_path());
    let source = |file: std::path::PathBuf| {
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        (
            path.clone(),
            path.split('/').next().unwrap().to_owned(),
            std::fs::read_to_string(file).unwrap(),
        )
    };
    files.filter(|file| file.extension().is_some_and(|ending| ending == "rs")).map(source).collect()
}

#[test]
fn imports_only_point_down() {
    let floor = |module: &str| {
        FLOORS
            .iter()
            .position(|floor| floor.contains(&module))
            .unwrap_or_else(|| panic!("{module} has no floor"))
    };
    let import = Regex::new(r"\bcrate::(\w+|\{[\w, ]+\})").unwrap();
    for (path, module, text) in sources() {
        let named = import
            .captures_iter(&text)
            .flat_map(|found| found.get(1).unwrap().as_str().split(['{', '}', ',', ' ']));
        for imported in named.filter(|name| !name.is_empty()) {
            assert!(
                imported == module || floor(imported) > floor(&module),
                "{path} imports {imported}, which is not below it"
            );
        }
    }
}

#[test]
fn each_technology_stays_in_its_own_module() {
    let sources = sources();
    for (owner, crates) in [
        ("console", "ratatui|crossterm"),
        ("store", "duckdb|rusqlite"),
        ("coord", "redis|bullmq"),
        ("advisor", "reqwest"),
    ] {
        let used = Regex::new(&format!(r"(^|[^:\w])({crates})::")).unwrap();
        let mut users: Vec<&str> = sources
            .iter()
            .filter(|(.., text)| used.is_match(text))
            .map(|(_, module, _)| module.as_str())
            .collect();
        users.dedup();
        assert_eq!(users, [owner], "{crates}");
    }
}

/// Where a pattern occurs, once per occurrence.
fn places(pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    sources()
        .into_iter()
        .flat_map(|(path, _, text)| vec![path; pattern.find_iter(&text).count()])
        .collect()
}

#[test]
fn queue_clients_come_from_one_constructor() {
    assert_eq!(
        places(r"(bullmq::\w+::new|\w+::with_options)\("),
        ["coord/queue/bull.rs"; 2],
        "one queue and one worker"
    );
    assert_eq!(
        places(r"use bullmq::.*\b(Queue|Worker|QueueEvents|FlowProducer)\b"),
        [""; 0],
        "clients are named in full"
    );
}

#[test]
fn only_the_gatekeeper_opens_the_warehouse() {
    let mut openers = places(r"Connection::open(_with_flags)?\(|ATTACH ");
    openers.retain(|path| path.starts_with("store/warehouse"));
    openers.dedup();
    assert_eq!(openers, ["store/warehouse/gatekeeper/engine.rs"]);
}
