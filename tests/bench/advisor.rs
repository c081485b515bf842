//! Against a loopback LLM with a fixed delay.

use std::time::Duration;

use crate::measure::{cost, milliseconds, report};
use crate::support::documents::{reports, word};
use crate::support::llm::Llm;
use crate::support::redis::Redis;
use crate::support::{Kb, text};

const GROUPS: usize = 375;
const DELAY: Duration = Duration::from_millis(300);

/// Times a round that has only matching to do: the model is made by rules, and then the LLM takes over.
pub fn confirm() {
    let llm = Llm::start(DELAY);
    let round_time = |concurrency: usize, batch: usize| {
        let kb = Kb::new();
        // Each pair of files has one column in common, under two names.
        for (group, side) in (0..GROUPS).flat_map(|group| [(group, 0), (group, 1)]) {
            let own = |salt| word(group * 100 + salt);
            let rows: String = (10..16)
                .map(|row| format!("{},{}\n", own(row), own(row + 20 + 20 * side)))
                .collect();
            kb.file(
                &format!("pairs/{group}-{side}.csv"),
                format!("{}{},{}\n{rows}", own(0), [" name", ""][side], own(1 + side)),
            );
        }
        kb.run(&["ingest", "pairs"]);
        let kb = llm
            .advise(kb)
            .with("MATCH_CONFIRM_CONCURRENCY", concurrency)
            .with("MATCH_CONFIRM_BATCH", batch);
        kb.run(&["model", "--afresh"]);
        let round = kb.rounds().pop().unwrap();
        let calls = llm.take_calls().iter().filter(|call| *call == "confirm").count();
        let seconds = milliseconds(&round["started_at"], &round["ended_at"]) / 1000.0;
        report(
            &format!(
                "{} groups, {concurrency} calls of {batch} at once",
                text(&round["matching"]["groups"])
            ),
            format!("{seconds:.2} s, {calls} calls"),
        );
        kb.run(&["model"]);
        report("a round with nothing new", format!("{} calls", llm.take_calls().len()));
        seconds
    };
    let (batched, serial) = (round_time(16, 10), round_time(1, 1));
    report("speed-up", format!("{:.0} times", serial / batched));
}

pub fn workers() {
    let llm = Llm::start(Duration::from_secs(1));
    let redis = Redis::start();
    let kb = llm.advise(redis.kb());
    let _worker = kb.start(&["worker", "--workers", "1"]);
    let seconds = cost(&kb, &["ingest", "--workers", "0", &reports(&kb, 0..96, 1, 96)]).wall;
    report(
        "96 novel documents, one Redis worker",
        format!("{seconds:.1} s, {:.1} a second", 96.0 / seconds),
    );
}
