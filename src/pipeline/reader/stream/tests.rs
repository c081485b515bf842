//! A file is streamed only if that gives what reading it whole does.

use super::*;
use crate::model::recipe::Packs;
use crate::model::summary::ColumnSummary;
use crate::pipeline::reader::request::ReadTask;
use crate::tidy::tests::tidy;

/// Far more than the first rows, and more than the sample of a file this wide.
const ROWS: usize = 14_000;
/// A row that no even sample has.
const LATE: usize = 9_001;

/// `change` may rewrite any row's line.
fn ledger(change: impl Fn(usize, String) -> String) -> String {
    let row = |n: usize| {
        let area = ["North", "South", "East"][n % 3];
        change(
            n,
            format!("{:02}/03/2024,R{},{area},{}.50\n", n % 9 + 1, n * 7919 % 99_991, n % 977 + 1),
        )
    };
    format!("Date,Reference,Area,Amount\n{}", (0..ROWS).map(row).join(""))
}

fn with_row(at: usize, line: &str) -> String {
    ledger(|n, usual| if n == at { format!("{line}\n") } else { usual })
}

/// Whether it was streamed. If it was, it came out as it does whole.
#[track_caller]
fn streams(bytes: impl AsRef<[u8]>) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let (file, spool) = (folder.path().join("a.csv"), Spool::new_in(folder.path()).unwrap());
    std::fs::write(&file, &bytes).unwrap();
    let request = ReadRequest::new(ReadTask::Tables, Packs::default());
    let streamed = match read(&file, &spool.path(), &request, &drop) {
        Err(StreamFailure::Irregular(_)) => return false,
        read => read.unwrap(),
    };
    let whole = extract::read("", bytes.as_ref().into(), &Options::default(), &drop).unwrap();
    let whole = tidy(whole, &[]);
    let ([ours], [theirs]) = (&streamed.tables[..], &whole.tables[..]) else {
        panic!("not one table")
    };
    assert_eq!((ours.rows(), ours.digests()), (theirs.rows(), theirs.digests()));
    assert_eq!(ColumnSummary::of_table(ours, &[]), ColumnSummary::of_table(theirs, &[]));
    for (ours, theirs) in ours.columns.iter().zip(&theirs.columns) {
        assert_eq!(ours.stats, theirs.stats);
    }
    assert_eq!((&streamed.diagnostics, &streamed.facts), (&whole.diagnostics, &whole.facts));
    true
}

#[test]
fn a_regular_file_streams_however_it_is_saved() {
    let plain = ledger(|_, line| line);
    let accented = with_row(LATE, "02/03/2024,R1,Côte d’Azur – été,3.50");
    for bytes in [
        plain.clone().into_bytes(),
        format!("\u{feff}{}\r\n", plain.replace('\n', "\r\n")).into_bytes(),
        plain.replace(',', ";").replace('.', ",").into_bytes(),
        plain.replace('\n', ",\n").into_bytes(),
        encoding_rs::WINDOWS_1252.encode(&accented).0.into_owned(),
    ] {
        assert!(streams(bytes));
    }
}

#[test]
fn a_field_of_many_lines_is_whole_wherever_a_stretch_ends() {
    let note = format!("\"{}\"", "a long line, and more\n".repeat(9));
    assert!(streams(ledger(|_, line| line.replace("North", &note).replace("East", &note))));
}

#[test]
fn one_late_cell_settles_a_format_or_is_counted_as_a_misfit() {
    for line in [
        "03/25/2024,R1,East,3.50",
        "02/03/2024,R1,East,pending",
        "02/03/2024,,East,",
        "02/03/2024,R1,Total Oil,3.50",
        "02/03/2024,R1,Total,3.50",
    ] {
        assert!(streams(with_row(LATE, line)), "{line}");
    }
}

#[test]
fn a_file_that_needs_judging_is_read_whole() {
    let sum = |rows: usize| (0..rows).map(|n| (n % 977) as f64 + 1.5).sum::<f64>();
    for (what, text) in [
        ("a total", with_row(ROWS - 1, &format!(",,Total,{:.2}", sum(ROWS - 1)))),
        ("a subtotal with no label", with_row(LATE, &format!(",,,{:.2}", sum(LATE)))),
        ("a total on top", with_row(0, &format!(",,,{:.2}", sum(ROWS) - 1.5))),
        (
            "a total with a name",
            with_row(ROWS - 1, &format!("02/03/2024,R1,All,{:.2}", sum(ROWS - 1))),
        ),
        (
            "a rounded total",
            with_row(ROWS - 1, &format!("02/03/2024,R1,All,{:.0}", sum(ROWS - 1) + 37.0)),
        ),
        ("an average", with_row(LATE, "02/03/2024,R1,Average,480.10")),
        ("a trailer", with_row(ROWS - 1, &format!("02/03/2024,T,Records,{}", ROWS - 1))),
        ("a shifted row", with_row(LATE, "02/03/2024,R1,East,3,")),
        ("a second header", with_row(LATE, "Date,Reference,Area,Amount")),
        ("a blank line", with_row(LATE, "")),
        ("a ragged row", with_row(LATE, "02/03/2024,R1,East,3,50")),
        ("a doubtful amount", with_row(LATE, "02/03/2024,R1,East,\"3,5\"")),
        ("a stray quote", with_row(LATE, "02/03/2024,R1,\"East,3.50")),
    ] {
        assert!(!streams(text), "{what}");
    }
}

#[test]
fn subtotals_of_long_groups_are_noticed_above_or_below_however_they_are_marked() {
    let amount = |group: usize, n: usize| (group * 31 + n * 7) % 977 + 1;
    for (label, is_above) in [("", true), ("", false), ("Everyone", true), ("Everyone", false)] {
        let group = |group: usize| {
            let rows =
                (0..1000).map(|n| format!("Unit {group},P{n},{}\n", amount(group, n))).join("");
            let total = format!(
                "Unit {group},{label},{}\n",
                (0..1000).map(|n| amount(group, n)).sum::<usize>()
            );
            if is_above { total + &rows } else { rows + &total }
        };
        let text = format!("Unit,Payee,Amount\nAdmin,Smith,12\n{}", (0..12).map(group).join(""));
        assert!(!streams(text), "{label:?}, {is_above}");
    }
}

#[test]
fn signed_amounts_beside_blanks_are_no_totals() {
    let mut rng = fastrand::Rng::with_seed(1);
    let rows = (0..ROWS).map(|n| {
        let note = if rng.u8(..100) == 0 { "" } else { "card" };
        format!("R{n},{note},{:.2}\n", f64::from(rng.i32(-50_000..50_000)) / 100.0)
    });
    assert!(streams(format!("Reference,Note,Amount\n{}", rows.collect::<String>())));
}
