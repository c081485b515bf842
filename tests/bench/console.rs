//! The console in a real terminal. Each time includes a round trip or two to tmux.

use std::time::Instant;

use crate::measure::{holds as hold_times, percentile, report, spread};
use crate::support::documents::{reports, word};
use crate::support::terminal::Terminal;
use crate::support::{Kb, PATIENCE, pdf};

/// Milliseconds from pressing keys until the screen shows, or stops showing, the text.
fn answer_time(terminal: &Terminal<'_>, keys: &[&str], text: &str, shown: bool) -> f64 {
    let start = Instant::now();
    terminal.press(keys);
    while terminal.tmux(&["capture-pane", "-p"]).contains(text) != shown {
        assert!(start.elapsed() < PATIENCE, "the screen never answered {keys:?}");
    }
    start.elapsed().as_secs_f64() * 1000.0
}

pub fn first_frame(kb: &Kb) {
    let terminal = Terminal::open(kb, "while echo ready; read line; do clear; $STRATA; done");
    let times = (0..7).map(|_| {
        terminal.shows("ready");
        let time = answer_time(&terminal, &["Enter"], "Review queue", true);
        terminal.press(&["q"]);
        time
    });
    report("the console's first frame", format!("{:.0} ms", percentile(times.collect(), 50)));
}

pub fn keys() {
    let kb = Kb::new();
    let terminal = Terminal::open(&kb, &format!("exec $STRATA {}", reports(&kb, 0..2500, 8, 23)));
    terminal.shows("Token budget");
    let mut times = Vec::new();
    while kb.json(&["status"])["published"] == 0 {
        times.extend(
            [("3", false), ("1", true)]
                .map(|(key, shown)| answer_time(&terminal, &[key], "Token budget", shown)),
        );
    }
    report("a key during a full-speed ingest", spread(times));
}

pub fn holds() {
    let kb = Kb::new();
    let terminal = Terminal::open(&kb, "exec $STRATA demo");
    terminal.shows("tables attached");
    let mut folders =
        std::fs::read_dir(kb.scratch.path()).unwrap().map(|entry| entry.unwrap().path());
    let home = folders.find(|folder| folder.join("demo").is_dir()).unwrap();
    let locks = kb.json(&["locks", "--kb", "demo", "--home", home.to_str().unwrap()]);
    report("write holds in the demo's 40 documents", spread(hold_times(&locks, "mode", "write")));
}

/// In a PDF that has a table of its own on each of 700 pages.
pub fn source() {
    let (kb, mut rng) = (Kb::new(), fastrand::Rng::with_seed(1));
    let mut page = |page: usize| {
        let rows =
            (0..7).map(|row| format!("{}|{}|{}", word(row), rng.u32(10..99), rng.u32(1000..9999)));
        let head = [format!("Table {page}: {}", word(page)), "Depot|Bays|Crates".to_owned()];
        head.into_iter().chain(rows).collect::<Vec<_>>()
    };
    let pages: Vec<_> = (1..=700).map(&mut page).collect();
    let pages: Vec<Vec<&str>> =
        pages.iter().map(|rows| rows.iter().map(String::as_str).collect()).collect();
    let bytes = pdf::with_pages(&pages.iter().map(Vec::as_slice).collect::<Vec<_>>());
    kb.run(&["ingest", &kb.file("depots.pdf", bytes)]);

    let terminal = Terminal::open(&kb, "exec $STRATA");
    terminal.shows("Review queue");
    terminal.press(&["8", "Enter"]);
    terminal.shows("1 of 700");
    let (mut opening, mut correcting) = (Vec::new(), Vec::new());
    for turn in 0..15 {
        terminal.press(&["PageDown", "PageDown", "PageDown"]);
        opening.push(answer_time(&terminal, &["v"], "row 1 of 8", true));
        terminal.press(&["G", "l", "e", "C-u", &(100 + turn).to_string(), "Enter"]);
        terminal.shows("has 7 rows");
        correcting.push(answer_time(&terminal, &["y"], &format!("→ {}", 100 + turn), true));
        answer_time(&terminal, &["q"], "e set cell", false);
    }
    report("a source in 700 pages, from its key", spread(opening));
    report("a correction there, from y to the view", spread(correcting));
}
