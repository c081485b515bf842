//! The benchmarks behind docs/performance.md. They generate their inputs, drive the binary that
//! `STRATA` names, and print what they measure. An argument picks benchmarks by name.

#![allow(clippy::unwrap_used, reason = "a benchmark that cannot run fails by panicking")]

#[path = "../support/mod.rs"]
#[allow(dead_code, reason = "the end-to-end tests use the rest")]
mod support;

mod advisor;
mod console;
mod growth;
mod ingest;
mod measure;

const BENCHMARKS: [(&str, fn()); 14] = [
    ("demo", ingest::demo),
    ("cores", ingest::cores),
    ("scale", ingest::scale),
    ("families", ingest::families),
    ("csv", ingest::csv),
    ("columns", growth::columns),
    ("branches", growth::branches),
    ("items", growth::items),
    ("ledger", growth::ledger),
    ("holds", console::holds),
    ("keys", console::keys),
    ("source", console::source),
    ("confirm", advisor::confirm),
    ("workers", advisor::workers),
];

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, benchmark) in BENCHMARKS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("{name}");
            benchmark();
        }
    }
}
