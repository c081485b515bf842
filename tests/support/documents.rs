//! Generated documents.

use std::ops::Range;

use super::Kb;

pub const ROWS_PER_TABLE: u64 = 12;

/// A made-up word that differs for each number.
pub fn word(number: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(number as u64);
    (0..5)
        .flat_map(|_| [rng.choice(b"bcdfhlmnprstw"), rng.choice(b"aeiou")])
        .map(|letter| char::from(*letter.unwrap()))
        .collect()
}

/// Writes a folder of HTML documents, one per id, whose tables cycle through `shapes` shapes.
pub fn reports(kb: &Kb, ids: Range<usize>, tables: usize, shapes: usize) -> String {
    let folder = format!("reports-{}-{}", ids.start, ids.end);
    for id in ids {
        let mut rng = fastrand::Rng::with_seed(id as u64);
        let mut html = String::from("<html><body>");
        for shape in (0..tables).map(|table| (id * tables + table) % shapes) {
            let [kind, count, cost] = [0, 1, 2].map(|n| word(shape * 3 + n));
            html += &format!(
                "<h2>Depot {kind}</h2><table><tr><th>Branch</th><th>{kind} kind</th><th>{count} count</th><th>{cost} cost</th></tr>"
            );
            for row in 0..ROWS_PER_TABLE {
                let (label, count, cost) = (
                    word(shape * 100 + 10_000 + row as usize),
                    rng.u32(1..900),
                    rng.u32(100..99_999),
                );
                html += &format!(
                    "<tr><td>Branch {id}</td><td>{label}</td><td>{count}</td><td>{}.{:02}</td></tr>",
                    cost / 100,
                    cost % 100
                );
            }
            html += "</table>";
        }
        kb.file(&format!("{folder}/report-{id:05}.html"), html + "</body></html>");
    }
    kb.path(&folder)
}

pub const STOCK_HEADER: &str = "Warehouse,Product,Quantity,Unit price";
pub const STOCK_ROWS: u64 = 6;

/// A stock list under the given four headers. The same `day` gives the same values.
pub fn stock(header: &str, day: u32) -> String {
    let products = ["Bolts", "Hinges", "Washers", "Rivets", "Brackets", "Springs"];
    let rows = (0..).zip(products).map(|(n, product): (u32, _)| {
        format!(
            "{},{product},{},{}.25\n",
            ["Leeds", "Derby"][n as usize % 2],
            100 + 37 * n + day,
            3 + n
        )
    });
    format!("{header}\n{}", rows.collect::<String>())
}

/// Models one stock list, then parks another that renames a column. Returns the parked item's id.
pub fn park_a_rename(kb: &Kb) -> String {
    kb.run(&["ingest", &kb.file("monday.csv", stock(STOCK_HEADER, 1))]);
    kb.run(&["ingest", &kb.file("tuesday.csv", stock("Warehouse,Product,Qty,Unit price", 2))]);
    let [item] = kb.each(&["review", "list"], "id").try_into().unwrap();
    item
}

/// Has it seem that an older reader made of the bytes `real` the tables that this one makes of
/// `misread`. They are ingested as `name`.
pub fn ingest_misread(kb: &Kb, name: &str, real: &str, misread: &str) {
    kb.run(&["ingest", &kb.file(name, misread)]);
    let [old, new] =
        [misread, real].map(|text| blake3::hash(text.as_bytes()).to_hex()[..32].to_owned());
    kb.file(name, real);
    std::fs::remove_file(kb.own(&format!("kept/{old}"))).unwrap();
    std::fs::write(kb.own(&format!("kept/{new}")), real).unwrap();
    let sql = format!(
        "UPDATE documents SET id = '{new}' WHERE id = '{old}';
         UPDATE paths SET wanted = '{new}' WHERE wanted = '{old}';
         UPDATE readings SET document = '{new}', recipe = json_set(recipe, '$.reader', 1) WHERE document = '{old}';
         UPDATE families SET reader = 1;"
    );
    kb.catalog().execute_batch(&sql).unwrap();
}

/// Four deliveries that cost 960.50 in all, and under them a row with this label and amount.
pub fn deliveries(label: &str, amount: &str) -> String {
    format!("Port,Freight\nCork,120.25\nRiga,310.00\nBari,95.75\nOslo,434.50\n{label},{amount}\n")
}

/// A web page with one titled table, whose cells are parted by `|`.
pub fn titled(title: &str, rows: &[&str]) -> String {
    let row = |(at, row): (usize, &&str)| {
        let cell = if at == 0 { "<th>" } else { "<td>" };
        format!("<tr>{cell}{}", row.replace('|', cell))
    };
    let rows: String = rows.iter().enumerate().map(row).collect();
    format!("<html><meta charset=utf-8><body><h2>{title}</h2><table>{rows}</table></body></html>")
}

/// A ledger of about 80 bytes a row. Its amounts add up to 1.25 times the sum of the rows' numbers.
pub fn ledger(rows: Range<u64>) -> String {
    let suppliers: Vec<String> = (0..5000).map(|n| format!("{} Ltd", word(n))).collect();
    let row = |n: u64| {
        let (month, day, pence) = (n % 12 + 1, n % 28 + 1, n * 125);
        let area = ["North", "South", "East"][n as usize % 3];
        let supplier = &suppliers[(n * 31) as usize % suppliers.len()];
        format!(
            "2024-{month:02}-{day:02},R{},{supplier},{area},Repairs,{},{}.{:02},paid in full\n",
            n * 7919 % 100_000_000,
            n % 500 + 1,
            pence / 100,
            pence % 100
        )
    };
    format!(
        "Date,Reference,Supplier,Area,Expense,Units,Amount,Note\n{}",
        rows.map(row).collect::<String>()
    )
}

/// A CSV of 50 rows, with a label and so many other columns.
pub fn wide(columns: usize) -> String {
    let header = (0..columns).map(|column| format!(",{}", word(column))).collect::<String>();
    let row = |row: usize| format!("S{row}{}\n", format!(",kind{}", row % 7).repeat(columns));
    format!("Sample{header}\n{}", (0..50).map(row).collect::<String>())
}

/// Writes a folder of pay lists that belong in one view. Each has `amount` and the columns of `extra`.
pub fn pay_lists(
    kb: &Kb,
    count: usize,
    amount: &str,
    extra: impl Fn(usize) -> Vec<String>,
) -> String {
    let folder = format!("{amount}-{count}");
    for n in 0..count {
        let header: String = extra(n).iter().map(|name| format!(",{name}")).collect();
        let row = |level: usize| {
            let cells: String =
                extra(n).iter().map(|name| format!(",{}{}", &name[..4], level % 3)).collect();
            format!("Employer {n},Level {level},{}{cells}\n", 50_000 + n + level * 700)
        };
        let rows: String = (0..5).map(row).collect();
        kb.file(
            &format!("{folder}/{amount}-{n}.csv"),
            format!("Employer,Classification,{amount}{header}\n{rows}"),
        );
    }
    kb.path(&folder)
}

/// Another choice among twelve columns for each number.
pub fn some_columns(number: usize) -> Vec<String> {
    let names =
        "Region Unit Team Office Status Sector Campus Stream Basis Cohort Source Branch".split(' ');
    names
        .enumerate()
        .filter(|(bit, _)| number >> bit & 1 == 1)
        .map(|(_, name)| name.to_owned())
        .collect()
}

/// Three columns that all have, and one for this number alone.
pub fn own_column(number: usize) -> Vec<String> {
    [some_columns(7), vec![word(number)]].concat()
}
