//! What the rules make of series: editions together, strangers apart, and no number mislabelled.

use crate::support::Kb;
use crate::support::documents::titled;

fn grid(title: &str, lanes: &str, base: u32) -> String {
    let row = |step: u32| {
        let cells = (0..lanes.split('|').count() as u32)
            .map(|lane| format!("${}", base + 900 * step + 4000 * lane));
        format!("{step}|{}", cells.collect::<Vec<_>>().join("|"))
    };
    let rows: Vec<String> = [format!("Step|{lanes}")].into_iter().chain((1..=6).map(row)).collect();
    titled(title, &rows.iter().map(String::as_str).collect::<Vec<_>>())
}

fn by_region(title: &str, years: &str, base: u32) -> String {
    let rows = ["North coast", "South coast", "Western isles"].iter().zip(1..);
    let rows = rows.map(|(region, n)| format!("{region}|{}|{}", base + 110 * n, base + 170 * n));
    let rows: Vec<String> = [format!("|{years}")].into_iter().chain(rows).collect();
    titled(title, &rows.iter().map(String::as_str).collect::<Vec<_>>())
}

fn parked(kb: &Kb) -> Vec<String> {
    kb.each(&["review", "list"], "reason")
}

#[test]
fn salary_grids_spread_into_one_view_and_a_new_lane_parks_nothing() {
    let kb = Kb::new();
    let first = kb.file("a.html", grid("Salary schedule", "BA|MA|MA+30", 40_000));
    kb.run(&["ingest", &first, &kb.file("b.html", grid("Salaries", "Bachelor|Masters", 44_000))]);
    kb.run(&["ingest", &kb.file("c.html", grid("Salary schedule", "B|B+15|M|Doctorate", 42_000))]);
    assert_eq!((kb.views(), parked(&kb)), (vec!["salary".to_owned()], vec![]));
    let sql = "SELECT _document, min(salary), min(lane), min(_column) FROM salary WHERE lane_key = 'BA' \
               GROUP BY 1 ORDER BY 1";
    assert_eq!(
        kb.answer(sql),
        ["a.html|40900|BA|ba", "b.html|44900|Bachelor|bachelor", "c.html|42900|B|b"]
    );
}

#[test]
fn rises_in_a_grid_of_the_same_shape_are_not_served_as_salaries() {
    let kb = Kb::new();
    let levels = kb.file("a.html", grid("Salary schedule", "BA|MA", 60_000));
    kb.run(&["ingest", &levels, &kb.file("b.html", grid("Increase in salary", "BA|MA", 100))]);
    assert_eq!(kb.list(&["families"]).len(), 1);
    assert_eq!(kb.answer("SELECT DISTINCT _document FROM salary"), ["a.html"]);
    assert_eq!(kb.views().len(), 2);
}

#[test]
fn tables_with_no_named_column_go_by_their_titles() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a.html", by_region("Revenue by region", "2022|2023", 9000))]);
    kb.run(&["ingest", &kb.file("b.html", by_region("Costs by region", "2022|2023", 8000))]);
    kb.run(&["ingest", &kb.file("c.html", by_region("Regional revenue, 2025", "2024|2025", 9500))]);
    let documents =
        |view: &str| kb.answer(&format!("SELECT DISTINCT _document FROM {view} ORDER BY 1"));
    assert_eq!(
        [documents("revenue"), documents("cost")],
        [vec!["a.html", "c.html"], vec!["b.html"]]
    );
    assert_eq!(parked(&kb), [""; 0]);
    assert_eq!(kb.each(&["tables"], "object_type"), ["Revenue", "Cost", "Revenue"]);

    kb.run(&["remove", "b.html"]);
    kb.run(&["ingest", &kb.file("a.html", by_region("Takings of harbours", "2022|2023", 30))]);
    assert_eq!(documents("revenue"), ["c.html"]);
    kb.assert_whole(12);
}

#[test]
fn headers_that_differ_in_the_word_that_matters_stay_apart() {
    let kb = Kb::new();
    let rates = |last: &str| {
        let rows = (1..=6).map(|n| format!("Level {n},2{n}.10,2{n}.20,2{n}.30,3{n}.45\n"));
        let header = format!("Grade,Day rate,Evening rate,Night rate,{last} rate\n");
        kb.file(&format!("{last}.csv"), header + &rows.collect::<String>())
    };
    kb.run(&["ingest", &rates("Saturday"), &rates("Sunday")]);
    let sql = format!(
        "SELECT _document, count(saturday_rate), count(sunday_rate) FROM {} GROUP BY 1 ORDER BY 1",
        kb.views()[0]
    );
    assert_eq!(kb.answer(&sql), ["Saturday.csv|6|0", "Sunday.csv|0|6"]);
}

#[test]
fn words_that_all_of_a_table_s_headers_share_become_a_constant() {
    let kb = Kb::new();
    let catch = |port: &str| {
        let header =
            ["Cod", "Hake", "Ling"].map(|fish| format!("{fish} landings {port}")).join(",");
        let rows = (1..=5).map(|n| format!("2024-0{n}-01,4{n}0.5,3{n}0.5,2{n}0.5\n"));
        kb.file(&format!("{port}.csv"), format!("Date,{header}\n{}", rows.collect::<String>()))
    };
    kb.run(&["ingest", &catch("Port Ellen"), &catch("Oban")]);
    kb.run(&["ingest", &catch("Wick")]);
    assert_eq!(parked(&kb), [""; 0]);
    let sql = "SELECT scope, count(cod_landings) FROM landing GROUP BY 1 ORDER BY 1";
    assert_eq!(kb.answer(sql), ["Oban|5", "Port Ellen|5", "Wick|5"]);
}

#[test]
fn a_weak_rename_in_a_first_model_is_a_finding_until_a_steward_places_the_family() {
    let kb = Kb::new();
    let ledger = |name: &str, amount: &str, cents: u32| {
        let rows = (1..=5).map(|n| format!("Acme {n},Fuel,Deck,2024-05-0{n},12{n}.{cents}\n"));
        kb.file(name, format!("Supplier,Expense,Area,Paid,{amount}\n{}", rows.collect::<String>()))
    };
    kb.run(&[
        "ingest",
        &ledger("a.csv", "Outlay", 25),
        &ledger("b.csv", "Outlay", 35),
        &ledger("c.csv", "Value", 75),
    ]);
    let [finding] = &kb.list(&["findings"])[..] else { panic!("{}", kb.run(&["findings"])) };
    assert_eq!([&finding["kind"], &finding["document"]], ["renamed", "c.csv"]);

    let table =
        kb.list(&["tables"]).into_iter().find(|table| table["document"] == "c.csv").unwrap();
    let [family, to] = ["family", "object_type"].map(|field| table[field].as_str().unwrap());
    kb.run(&["review", "reassign", family, "--to", to]);
    assert_eq!(kb.list(&["findings"]).len(), 0);
    kb.run(&["review", "undo"]);
    assert_eq!(kb.list(&["findings"]).len(), 1);
}

#[test]
fn an_empty_column_gets_its_property_with_its_first_value() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a.csv", "Deck,Remark,Fare\nUpper,,12.5\nLower,,9.5\n")]);
    assert_eq!(kb.properties("fare"), ["deck", "fare"]);
    kb.run(&["ingest", &kb.file("b.csv", "Deck,Remark,Fare\nUpper,Windy,13.5\nLower,,9.5\n")]);
    assert_eq!(kb.answer("SELECT remark FROM fare WHERE fare = 13.5"), ["Windy"]);
}

#[test]
fn a_step_in_words_is_kept_among_numbered_steps() {
    let kb = Kb::new();
    let rows: String = (1..=9).map(|step| format!("{step},{step}1.50\n")).collect();
    kb.run(&["ingest", &kb.file("a.csv", format!("Step,Fee\nMin,9.50\n{rows}"))]);
    assert_eq!(kb.answer("SELECT step FROM fee WHERE fee < 12"), ["Min", "1"]);
}

#[test]
fn like_amounts_that_may_differ_are_kept_apart_with_a_finding() {
    let kb = Kb::new();
    let takings = |name: &str, last: &str| {
        let rows =
            ["Oban", "Wick", "Mallaig"].map(|port| format!("{port},Ferry,310.5,220.5,140.5\n"));
        kb.file(name, format!("Port,Service,Fares,Freight,{last}\n{}", rows.concat()))
    };
    kb.run(&["ingest", &takings("a.csv", "Berth dues"), &takings("b.csv", "Net berth dues")]);
    let properties = kb.properties(&kb.views()[0]);
    assert!(
        ["berth_dues", "net_berth_dues"].iter().all(|name| properties.contains(&name.to_string()))
    );
    assert_eq!(kb.each(&["findings"], "kind"), ["kept_apart"]);
}
