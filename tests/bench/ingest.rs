//! Ingest under the rules advisor.

use std::fmt::Write;

use crate::console::first_frame;
use crate::measure::{cost, cost_under, holds, percentile, report, report_stages, spread};
use crate::support::documents::reports;
use crate::support::{Kb, items};

pub fn demo() {
    let kb = Kb::new();
    kb.run(&["demo", "--write", "corpus"]);
    let files = std::fs::read_dir(kb.path("corpus/agreements")).unwrap();
    let files: Vec<String> =
        files.map(|file| file.unwrap().path().to_str().unwrap().to_owned()).collect();
    let extract: Vec<&str> =
        ["extract", "--out", "grids"].into_iter().chain(files.iter().map(String::as_str)).collect();
    report("40 PDFs, extract alone", cost(&kb, &extract));
    report("40 PDFs, to a queryable model", cost(&kb, &["ingest", "corpus/agreements"]));
    report_stages(&kb);
    report("write holds at full speed", spread(holds(&kb.json(&["locks"]), "mode", "write")));

    let budget = kb.rounds().pop().unwrap()["budget"].take();
    let sections = items(&budget["prompts"]).iter().flat_map(|prompt| {
        ["instructions", "ontology", "families", "matches"].map(|section| &prompt[section])
    });
    let tokens: u64 = sections.map(|tokens| tokens.as_u64().unwrap()).sum();
    report(
        "estimated `propose` tokens",
        format!("{tokens}; a line per table would take {}", budget["per_table_tokens"]),
    );
}

/// On PDFs, since reading them is what more cores speed up.
pub fn cores() {
    let corpus = Kb::new();
    let folders: Vec<String> = (1..=10).map(|seed| corpus.path(&seed.to_string())).collect();
    for (seed, folder) in folders.iter().enumerate() {
        corpus.run(&["demo", "--write", folder, "--seed", &seed.to_string()]);
    }
    let ingest: Vec<&str> =
        ["ingest"].into_iter().chain(folders.iter().map(String::as_str)).collect();
    let [one, two] = ["0", "0,1"].map(|cores| {
        percentile(
            (0..3)
                .map(|_| cost_under(&Kb::new(), &["taskset", "-c", cores], &ingest).wall)
                .collect(),
            50,
        )
    });
    report(
        "440 PDFs on one core, and on two",
        format!("{one:.2} s, {two:.2} s: {:.2} times", one / two),
    );
}

pub fn scale() {
    for documents in [125, 1250] {
        let kb = Kb::new();
        report(
            &format!("{} tables of 23 shapes", documents * 8),
            cost(&kb, &["ingest", &reports(&kb, 0..documents, 8, 23)]),
        );
        report_stages(&kb);
        let next = (documents..documents + 9)
            .map(|id| cost(&kb, &["ingest", &reports(&kb, id..id + 1, 8, 23)]).wall);
        report("one more document", format!("{:.2} s", percentile(next.collect(), 50)));
        look_after(&kb);
    }
}

pub fn families() {
    let kb = Kb::new();
    report(
        "cold start: 10,000 tables of 2,000 shapes",
        cost(&kb, &["ingest", &reports(&kb, 0..1250, 8, 2000)]),
    );
    report_stages(&kb);
    report("one more document", cost(&kb, &["ingest", &reports(&kb, 1250..1251, 8, 2000)]));
    first_frame(&kb);
}

pub fn csv() {
    let (kb, mut rng) = (Kb::new(), fastrand::Rng::with_seed(1));
    let mut text = String::from("Order,Date,Region,Customer,Product,Quantity,Unit price,Total\n");
    for order in 1..=1_000_000 {
        let (quantity, pence, region) = (
            rng.u32(1..50),
            rng.u32(100..50_000),
            rng.choice(["North", "South", "East", "West"]).unwrap(),
        );
        let date = format!("2025-{:02}-{:02}", rng.u32(1..13), rng.u32(1..29));
        let [price, total] =
            [pence, pence * quantity].map(|pence| format!("{}.{:02}", pence / 100, pence % 100));
        writeln!(
            text,
            "{order},{date},{region},Customer {},Product {},{quantity},{price},{total}",
            rng.u32(..40_000),
            rng.u32(..900)
        )
        .unwrap();
    }
    report("1,000,000 rows of 8 columns", cost(&kb, &["ingest", &kb.file("orders.csv", text)]));
    report_stages(&kb);
    report(
        "a sum over its view",
        cost(
            &kb,
            &["query", &format!("SELECT region, sum(total) FROM {} GROUP BY 1", kb.views()[0])],
        ),
    );
    let table = kb.each(&["tables"], "id").remove(0);
    report("the source of its last cell", cost(&kb, &["source", &table, "1000000", "total"]));
    look_after(&kb);
}

fn look_after(kb: &Kb) {
    for command in [&["verify"][..], &["backup", "--out", "backup"], &["reread"], &["rebuild"]] {
        report(command[0], cost(kb, command));
    }
}
