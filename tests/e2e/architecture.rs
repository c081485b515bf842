//! The boundaries that docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;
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

/// Each file that is not a test's, as its module's path and its code up to its tests.
fn modules() -> Vec<(Vec<String>, String)> {
    let of_tests = Regex::new(r"\b(tests|testing|fixtures|mock)\b").unwrap();
    let module = |(path, _, text): (String, String, String)| {
        let path = path.trim_end_matches(".rs").trim_end_matches("/mod");
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = code.filter(|line| !line.trim_start().starts_with("//")).join("\n");
        (path.split('/').map(str::to_owned).collect(), code)
    };
    sources().into_iter().filter(|(path, ..)| !of_tests.is_match(path)).map(module).collect()
}

/// The paths within the crate that a module's code names, each from the crate's root.
fn paths_named(module: &[String], code: &str, pattern: &Regex) -> Vec<Vec<String>> {
    let mut named = Vec::new();
    for found in pattern.captures_iter(code) {
        let mut path = module.to_vec();
        for step in found[1].split("::") {
            match step {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                _ => path.push(step.to_owned()),
            }
        }
        let ends = found.get(2).map_or("", |ends| ends.as_str()).split(',');
        named.extend(ends.map(|end| [&path[..], &[end.trim().to_owned()]].concat()));
    }
    named
}

#[test]
fn no_sibling_modules_import_each_other_in_a_circle() {
    let pattern = Regex::new(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^}]*)\})?").unwrap();
    let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
    for (module, code) in modules() {
        for path in paths_named(&module, &code, &pattern) {
            if let Some(fork) = module.iter().zip(&path).position(|(own, other)| own != other) {
                let [from, to] = [&module, &path].map(|path| path[..=fork].join("::"));
                imports.entry(from).or_default().insert(to);
            }
        }
    }
    assert!(imports["model::gate"].contains("model::ontology"));
    // Whatever imports nothing that is left cannot be in a circle.
    while let Some(free) = imports
        .iter()
        .find(|(_, imported)| !imported.iter().any(|other| imports.contains_key(other)))
        .map(|(module, _)| module.clone())
    {
        imports.remove(&free);
    }
    assert!(imports.is_empty(), "these are in a circle, or import one: {imports:#?}");
}

#[test]
fn no_two_types_share_a_name() {
    let definition =
        Regex::new(r"(?m)^(?:pub(?:\(.*?\))? )?(?:struct|enum|trait|type) (\w+)").unwrap();
    let mut homes = BTreeMap::<String, Vec<String>>::new();
    // A stored form has the name of its live type.
    for (module, code) in
        modules().iter().filter(|(path, _)| !path.join("/").contains("catalog/format"))
    {
        for found in definition.captures_iter(code) {
            homes.entry(found[1].to_owned()).or_default().push(module.join("::"));
        }
    }
    assert_eq!(homes["Ontology"], ["model::ontology"]);
    homes.retain(|name, homes| homes.len() > 1 && name != "Result");
    assert!(homes.is_empty(), "{homes:#?}");
}

#[test]
fn every_file_that_the_architecture_page_names_exists() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let paths = Regex::new(r"`([\w/]+(?:\.rs|/))`").unwrap();
    let named = paths.captures_iter(&page).map(|found| found[1].to_owned()).collect_vec();
    let exists = |path: &String| root.join(path).exists() || root.join("src").join(path).exists();
    assert!(named.len() > 20);
    assert_eq!(named.iter().filter(|path| !exists(path)).collect_vec(), [""; 0]);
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
