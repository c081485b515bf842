//! Ten times the work, in each direction that a corpus can grow.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use crate::measure::{cost, holds, report};
use crate::support::Kb;
use crate::support::documents::{self, own_column, pay_lists, some_columns, wide};

pub fn columns() {
    for columns in [200, 2000] {
        let kb = Kb::new();
        report(
            &format!("a CSV of {columns} columns"),
            cost(&kb, &["ingest", &kb.file("wide.csv", wide(columns))]),
        );
    }
}

pub fn branches() {
    for families in [30, 300] {
        let kb = Kb::new();
        let ingest = cost(&kb, &["ingest", &pay_lists(&kb, families, "Salary", own_column)]);
        report(&format!("{families} families, each with a column of its own"), ingest);
    }
    for families in [120, 1200] {
        let kb = Kb::new();
        kb.run(&["ingest", &pay_lists(&kb, families, "Salary", some_columns)]);
        let query = cost(&kb, &["query", &format!("SELECT sum(salary) FROM {}", kb.views()[0])]);
        report(&format!("a query on a view of {families} families"), query);
    }
}

pub fn items() {
    for files in [50, 500] {
        let kb = Kb::new();
        kb.run(&["ingest", &pay_lists(&kb, 1, "Salary", some_columns)]);
        kb.run(&["ingest", &pay_lists(&kb, files, "Salary amount", some_columns)]);
        let (items, versions) = (kb.list(&["review", "list"]).len(), kb.list(&["versions"]).len());
        let accepting = cost(&kb, &["review", "accept", "--all"]);
        let minted = kb.list(&["versions"]).len() - versions;
        report(&format!("accepting {items} items, in {minted} version"), accepting);
    }
}

pub fn ledger() {
    const STEP: u64 = 500_000;
    for rows in [2_000_000, 10_000_000] {
        let kb = Kb::new();
        let path = kb.file("ledger.csv", documents::ledger(0..0));
        let mut file = File::options().append(true).open(&path).unwrap();
        for start in (0..rows).step_by(STEP as usize) {
            let text = documents::ledger(start..start + STEP);
            file.write_all(text.split_once('\n').unwrap().1.as_bytes()).unwrap();
        }
        let (ours, theirs) = (cost(&kb, &["ingest", &path]), read_csv(&kb, &path));
        report(&format!("a CSV of {rows} rows"), &ours);
        let times = ours.cpu / theirs.as_secs_f64();
        report("DuckDB's own read_csv", format!("{theirs:.2?} of CPU: {times:.1} times"));
        let longest = holds(&kb.json(&["locks"]), "mode", "write").into_iter().fold(0.0, f64::max);
        report("the longest hold", format!("{longest:.0} ms"));
        if rows == 2_000_000 {
            let query = ["query", "--format", "csv", &format!("FROM {}", kb.views()[0])];
            report("a query that gives every row", cost(&kb, &query));
            kb.run(&["ingest", &kb.file("four.csv", documents::ledger(rows..rows + 4))]);
            report("removing four rows beside them", cost(&kb, &["remove", "four.csv"]));
        }
    }
}

/// The CPU time that it takes to load the file into a database of its own.
fn read_csv(kb: &Kb, file: &str) -> Duration {
    let ticks = || {
        let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
        let times = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
        times.map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
    };
    let before = ticks();
    let plain = duckdb::Connection::open(kb.path("plain.duckdb")).unwrap();
    plain.execute_batch(&format!("CREATE TABLE t AS FROM '{file}'; CHECKPOINT")).unwrap();
    drop(plain);
    Duration::from_millis((ticks() - before) * 1000 / rustix::param::clock_ticks_per_second())
}
