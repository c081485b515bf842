//! Unpivoting, periods, keys and steps.

use super::*;

#[test]
fn periods_in_headers_become_rows() {
    let table = pdf(grid(&[
        "Grade|Current salary|% on commencement|Salary on commencement|12 months later",
        "TO Level 6.1|$50,000|2.0%|$51,000|$52,000",
    ]));
    assert_eq!(
        lines(&table),
        [
            "grade|grade_key|grade_step|period|period_date|period_months|salary|pct",
            "TO Level 6.1|TO 6|1|Current salary||-1|50000|",
            "TO Level 6.1|TO 6|1|Salary on commencement||0|51000|2.0",
            "TO Level 6.1|TO 6|1|12 months later||12|52000|",
        ]
    );
}

#[test]
fn a_sibling_amount_is_unpivoted_but_a_step_and_a_total_are_not() {
    let table = pdf(grid(&["Step|Adjusted|From 14/2/2022|Total", "1|40,000|41,000|81,000"]));
    assert_eq!(
        select(&table, "step|total|period|period_date|amount"),
        ["1|81000|Adjusted||40000", "1|81000|From 14/2/2022|2022-02-14|41000"]
    );
}

#[test]
fn each_measure_of_a_period_gets_a_column() {
    let rows = grid(&["Job|2020||2021|", "|Weekly|Hourly|Weekly|Hourly", "Cook|$800|$20|$840|$21"]);
    let table = pdf(merged(rows, &[[0, 1, 1, 2], [0, 3, 1, 2]]));
    assert_eq!(select(&table, "period|weekly|hourly"), ["2020|800|20", "2021|840|21"]);
}

#[test]
fn minimum_and_maximum_are_steps_of_one_measure() {
    let headed =
        grid(&["Grade|Commencement||+12 months|", "|Min|Max|Min|Max", "TO 2|$10|$20|$11|$21"]);
    let ranged = grid(&["Grade|Commencement|+12 months", "TO 2|$10 - $20|$11 - $21"]);
    let wanted = "grade_step|period_months|amount";
    assert_eq!(select(&pdf(headed), wanted), ["Min|0|10", "Max|0|20", "Min|12|11", "Max|12|21"]);
    assert_eq!(select(&pdf(ranged), wanted), ["low|0|10", "high|0|20", "low|12|11", "high|12|21"]);
}

#[test]
fn a_transposed_table_takes_its_period_from_its_caption() {
    let rows = grid(&["|TO 1|TO2|SM 1", "1st pay point|100|200|300", "2nd pay point|110|-|"]);
    let table = pdf(captioned("Salaries before commencement", rows));
    assert_eq!(
        select(&table, "label_key|label_step|period_months|salary"),
        ["TO 1|1|-1|100", "TO 2|1|-1|200", "SM 1|1|-1|300", "TO 1|2|-1|110"]
    );
}

#[test]
fn a_transposed_table_may_list_its_periods_down_the_side() {
    let table =
        pdf(grid(&["|TO 1|TO 2|TO 3", "On commencement|100|200|300", "After 12 months|110||"]));
    assert_eq!(
        select(&table, "label_key|period_months"),
        ["TO 1|0", "TO 2|0", "TO 3|0", "TO 1|12"]
    );
}

#[test]
fn numbered_fields_and_data_files_stay_wide() {
    for rows in [
        ["job|annual1|annual2|annual3", "Cook|100|200|300"],
        ["item|old_price|new_price|sold_2020", "Pen|100|200|300"],
    ] {
        assert_eq!(lines(&csv(&rows)), rows);
        assert_eq!(
            lines(&pdf(grid(&rows.map(|row| row.to_uppercase()).each_ref().map(String::as_str))))
                [0],
            rows[0]
        );
    }
}

#[test]
fn a_data_file_with_years_for_columns_is_unpivoted() {
    let table = csv(&["Town|Sales 2019|Sales 2020", "Ayr|5|6"]);
    assert_eq!(select(&table, "town|period_date|sales"), ["Ayr|2019-01-01|5", "Ayr|2020-01-01|6"]);
}

fn keys(header: &str, labels: &[&str]) -> Vec<String> {
    let mut rows = vec![vec![header, "On commencement"]];
    rows.extend(labels.iter().map(|&label| vec![label, "$50,000"]));
    let table = pdf(Grid::from_rows(&rows));
    let name = &table.columns[0].name;
    select(&table, &format!("{name}_key|{name}_step"))
}

#[test]
fn a_label_may_lean_on_the_one_above() {
    assert_eq!(
        keys("Point", &["TO 6.1", "6.2", "Senior Level 1", "(at 19 years)", "Cadet*"]),
        ["TO 6|1", "TO 6|2", "SL 1|", "SL 1|at 19 years", "Cadet|"]
    );
}

#[test]
fn a_header_may_name_the_scale_of_bare_levels() {
    assert_eq!(keys("TSO level", &["5", "6.1", "Level 7"]), ["TSO 5|", "TSO 6|1", "TSO 7|"]);
}

#[test]
fn a_dash_joins_levels_unless_the_column_uses_it_for_steps() {
    assert_eq!(keys("Job", &["TO 1-3", "TO 4/5"]), ["TO 1-3|", "TO 4-5|"]);
    assert_eq!(keys("Job", &["TO 1-3", "TO 4-1"]), ["TO 1|3", "TO 4|1"]);
}

#[test]
fn the_main_label_is_the_classification_wherever_it_is_printed() {
    let beside = pdf(grid(&[
        "Broadband|Classification|Pay point|On commencement",
        "Band 1|TO 1|1|40,000",
        "||2|41,000",
        "|TO 2|1|45,000",
    ]));
    assert_eq!(
        select(&beside, "classification_key|classification_step"),
        ["TO 1|1", "TO 1|2", "TO 2|1"]
    );
    let above = pdf(grid(&["Point|On commencement", "TO Level 3", "3.1|$40,000", "3.2|$41,000"]));
    assert_eq!(select(&above, "heading_key|heading_step"), ["TO 3|1", "TO 3|2"]);
}

#[test]
fn a_heading_outranks_a_scale_guessed_from_the_header() {
    let rows = [
        "TSO Levels|On commencement",
        "TSO Level 3",
        "3.1|$40,000",
        "Senior Level 1",
        "1.1|$90,000",
    ];
    assert_eq!(select(&pdf(grid(&rows)), "heading_key"), ["TSO 3", "SL 1"]);
}

#[test]
fn the_scale_may_be_named_beside_the_level_or_in_the_caption() {
    let beside = grid(&["Stream|Level|On commencement", "TSO|5|$40,000", "|6|$50,000"]);
    assert_eq!(select(&pdf(beside), "level_key"), ["TSO 5", "TSO 6"]);
    let above = captioned("TO Level 6", grid(&["Pay point|On commencement", "1|$40,000"]));
    assert_eq!(select(&pdf(above), "label_key|label_step"), ["TO 6|1"]);
}

#[test]
fn a_rise_beside_a_salary_is_not_a_salary() {
    let table = pdf(grid(&[
        "Grade|Current salary|Rise on commencement|Salary on commencement",
        "TO 1|$50,000|$1,000|$51,000",
    ]));
    assert_eq!(
        select(&table, "period_months|salary|rise_on_commencement"),
        ["-1|50000|", "0|51000|1000"]
    );
}

#[test]
fn a_header_over_several_periods_is_not_taken_for_one() {
    let rows =
        grid(&["Grade|Rates from commencement|", "|1 July 2020|After 12 months", "TO 1|$10|$11"]);
    let table = pdf(merged(rows, &[[0, 1, 1, 2]]));
    assert_eq!(select(&table, "period_date|period_months"), ["2020-07-01|", "|12"]);
}

#[test]
fn an_ambiguous_period_is_taken_to_begin_a_month_and_a_warning_says_so() {
    let reading = read(SourceKind::Pdf, vec![grid(&["Job|From 9/1/08", "Cook|$10"])]);
    assert_eq!(select(&reading.tables[0], "period_date"), ["2008-09-01"]);
    assert!(reading.warnings()[0].ends_with("month first was assumed"));
}

#[test]
fn a_step_printed_under_each_period_moves_with_its_amount() {
    let rows = grid(&["Job|June 2010||June 2011|", "Cook|1|40,000|2|42,000"]);
    let table = pdf(captioned("Salaries", merged(rows, &[[0, 1, 1, 2], [0, 3, 1, 2]])));
    assert_eq!(select(&table, "period|step|amount"), ["June 2010|1|40000", "June 2011|2|42000"]);
}

#[test]
fn a_rise_names_the_period_of_the_amount_after_it() {
    let table =
        pdf(grid(&["Grade|Current|Rise on commencement|New salary", "TO 1|50,000|2%|51,000"]));
    assert_eq!(select(&table, "period_months|salary|pct"), ["-1|50000|", "0|51000|2"]);
}

#[test]
fn columns_numbered_from_one_are_steps() {
    let table = pdf(grid(&["Grade|1|2|3", "TO 1|50,000|51,000|52,000"]));
    assert_eq!(select(&table, "grade_step|amount"), ["1|50000", "2|51000", "3|52000"]);
}

#[test]
fn any_name_that_is_numbered_often_enough_is_a_scale() {
    assert_eq!(keys("Post", &["Cook 1", "Cook 2.1", "Cook 3"]), ["Cook 1|", "Cook 2|1", "Cook 3|"]);
}

#[test]
fn names_with_the_same_initials_keep_their_own_keys() {
    assert_eq!(
        keys(
            "Job",
            &["TO 1", "Entry Level 1", "Executive Level 1", "Senior Level 1", "Special Level 1"]
        ),
        ["TO 1|", "Entry Level 1|", "EL 1|", "Senior 1|", "Special 1|"]
    );
}
