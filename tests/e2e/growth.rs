//! What keeps large models cheap must not change what they say.

use crate::support::Kb;
use crate::support::documents::{
    ROWS_PER_TABLE, STOCK_HEADER, own_column, pay_lists, reports, stock, wide, word,
};

#[test]
fn a_view_of_many_families_has_each_ones_own_column() {
    let kb = Kb::new();
    kb.run(&["ingest", &pay_lists(&kb, 40, "Salary", own_column)]);
    let [view] = kb.views().try_into().unwrap();
    for n in [3, 17, 39] {
        let sql = format!(
            "SELECT count({}), min(salary) FROM {view} WHERE employer = 'Employer {n}'",
            word(n)
        );
        assert_eq!(kb.answer(&sql), [format!("5|{}", 50_000 + n)]);
    }
    kb.assert_whole(200);
}

#[test]
fn a_batch_of_many_shapes_is_staged_whole() {
    let kb = Kb::new();
    kb.run(&["ingest", &reports(&kb, 0..1, 520, 520)]);
    assert!(kb.run(&["events"]).contains("part 2 of 2"));
    kb.run(&["verify"]);
    assert_eq!(kb.json(&["status"])["rows"], 520 * ROWS_PER_TABLE);
}

#[test]
fn a_table_past_the_limit_on_columns_is_refused() {
    let kb = Kb::new();
    let said = kb.fail(1, &["ingest", &kb.file("survey.csv", wide(5_000))]);
    assert!(said.contains("survey.csv") && said.contains("limit of 5000 columns"), "{said}");
}

#[test]
fn a_round_that_only_attaches_reads_no_other_family_and_one_that_must_widen_a_type_does() {
    let kb = Kb::new();
    let day = |day: u32| kb.file(&format!("{day}.csv"), stock(STOCK_HEADER, day));
    kb.run(&["ingest", &day(1), &day(2), &reports(&kb, 0..1, 1, 1)]);
    let spoil = "UPDATE family_facts SET facts = '!' || facts WHERE facts LIKE '%branch%'";
    assert_eq!(kb.catalog().execute(spoil, []).unwrap(), 1);
    kb.run(&["ingest", &day(3)]);
    assert_eq!(kb.json(&["versions"])[1]["summary"], "1 table attached");

    kb.catalog().execute_batch("UPDATE family_facts SET facts = ltrim(facts, '!')").unwrap();
    kb.run(&["ingest", &kb.file("4.csv", stock(STOCK_HEADER, 4).replace(".25", ".125"))]);
    let view =
        kb.views().into_iter().find(|view| kb.properties(view).contains(&"unit_price".to_owned()));
    assert_eq!(
        kb.answer(&format!(
            "SELECT count(unit_price), min(unit_price)::VARCHAR FROM {}",
            view.unwrap()
        )),
        ["24|3.125"]
    );
}
