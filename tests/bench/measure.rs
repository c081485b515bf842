//! Timing, and reading Strata's own record of its holds.

use std::fmt;

use chrono::{DateTime, Utc};
use serde_json::Value;

use crate::support::{Kb, items, stderr_of, strata};

/// What a command cost, children included. Memory is that of its largest process.
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
    megabytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} s, {:.2} s of CPU, {:.0} MB", self.wall, self.cpu, self.megabytes)
    }
}

pub fn cost(kb: &Kb, args: &[&str]) -> Cost {
    cost_under(kb, &[], args)
}

/// `wrapper` is a command, such as `taskset`, that runs Strata.
pub fn cost_under(kb: &Kb, wrapper: &[&str], args: &[&str]) -> Cost {
    let said = stderr_of(
        0,
        kb.program("/usr/bin/time")
            .args(["-f", "%e %U %S %M"])
            .args(wrapper)
            .arg(strata())
            .args(args),
    );
    let figures: Vec<f64> =
        said.lines().last().unwrap().split(' ').map(|figure| figure.parse().unwrap()).collect();
    Cost { wall: figures[0], cpu: figures[1] + figures[2], megabytes: figures[3] / 1024.0 }
}

pub fn report(what: &str, figure: impl fmt::Display) {
    println!("  {what:44} {figure}");
}

pub fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent).div_ceil(100) - 1]
}

pub fn spread(milliseconds: Vec<f64>) -> String {
    let [median, p99] = [50, 99].map(|percent| percentile(milliseconds.clone(), percent));
    format!("median {median:.0} ms, 99th percentile {p99:.0} ms, of {}", milliseconds.len())
}

pub fn milliseconds(from: &Value, to: &Value) -> f64 {
    let time = |value: &Value| serde_json::from_value::<DateTime<Utc>>(value.clone()).unwrap();
    (time(to) - time(from)).num_milliseconds() as f64
}

/// The lengths of the finished holds in the output of `locks` whose `field` is `value`.
pub fn holds(locks: &Value, field: &str, value: &str) -> Vec<f64> {
    let finished = items(&locks["recent"]["holds"])
        .iter()
        .filter(|hold| !hold["opened_at"].is_null() && !hold["closed_at"].is_null());
    finished
        .filter(|hold| hold[field] == value)
        .map(|hold| milliseconds(&hold["opened_at"], &hold["closed_at"]))
        .collect()
}

/// Where the warehouse's and the rounds' time went.
pub fn report_stages(kb: &Kb) {
    let locks = kb.json(&["locks"]);
    let held = ["load", "snapshot", "reconcile", "publish"].map(|stage| {
        let times = holds(&locks, "stage", stage);
        format!("{stage} {}× {:.0} ms", times.len(), times.iter().fold(0.0, |sum, time| sum + time))
    });
    report("holds, in all", held.join(", "));
    let rounds = kb.rounds();
    let in_rounds: f64 =
        rounds.iter().map(|round| milliseconds(&round["started_at"], &round["ended_at"])).sum();
    report("rounds, with their publishing", format!("{}× {in_rounds:.0} ms", rounds.len()));
}
