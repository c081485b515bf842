//! What titles say of amounts, and documents of themselves, as queries see it.

use crate::support::Kb;
use crate::support::documents::titled;

#[test]
fn amounts_of_different_bases_share_a_property_only_with_their_basis() {
    let kb = Kb::new();
    let page = |title, rows: [&str; 2]| {
        titled(title, &[&["Grade|1 May 2023|1 May 2024"], &rows[..]].concat())
    };
    let hourly = page("Hourly wages", ["Level 1|$31.50|$32.75", "Level 2|$33.50|$34.75"]);
    let annual = page("Annual wages", ["Level 1|£61,000|£62,000", "Level 2|£63,000|£64,000"]);
    kb.run(&["ingest", &kb.file("a.html", hourly), &kb.file("b.html", annual)]);
    let sql = "SELECT DISTINCT _document, wage_per, wage_currency FROM wage ORDER BY 1";
    assert_eq!(kb.answer(sql), ["a.html|hour|$", "b.html|annum|GBP"]);
    assert_eq!(kb.list(&["families"]).len(), 1);

    kb.run(&["review", "rename", "Wage.wage", "pay"]);
    kb.run(&["rebuild"]);
    assert_eq!(kb.answer(sql), ["a.html|hour|$", "b.html|annum|GBP"]);
    kb.run(&["verify"]);
}

#[test]
fn a_scale_spares_what_its_title_excepts_and_a_fiscal_year_has_no_date() {
    let kb = Kb::new();
    let rows =
        ["|FY2023|FY2024", "Sales|9,100|9,900", "Fuel|1,200|1,350", "Earnings per share|1.25|1.40"];
    kb.run(&[
        "ingest",
        &kb.file("a.html", titled("Income (in millions, except per share data)", &rows)),
    ]);
    let sql =
        "SELECT label, amount_scale, period_year, period_date FROM income WHERE period = 'FY2024'";
    assert_eq!(
        kb.answer(sql),
        ["Sales|1000000|2024|", "Fuel|1000000|2024|", "Earnings per share||2024|"]
    );
}

#[test]
fn a_contract_s_term_dates_the_periods_that_count_from_it() {
    let kb = Kb::new();
    let cover = "Agreement between Alderwick Ferries Ltd and the Deckhands Union</h2>\
                 <p>1 March 2022 to 28 February 2025</p><p>Reference: AF-7</p><h2>Salaries";
    let rows = [
        "Grade|On commencement|12 months after commencement",
        "Level 1|$51,000|$52,000",
        "Level 2|$53,000|$54,000",
    ];
    kb.run(&["ingest", &kb.file("a.html", titled(cover, &rows))]);
    let dates = kb.answer("SELECT DISTINCT period_months, period_date FROM salary ORDER BY 1");
    assert_eq!(dates, ["0|2022-03-01", "12|2023-03-01"]);
    let listed = || kb.answer("SELECT party, valid_from, valid_to FROM _documents");
    assert_eq!(listed(), ["Alderwick Ferries Ltd|2022-03-01|2025-02-28"]);
    assert_eq!(
        kb.answer("SELECT value, _page, origin FROM _facts WHERE name = 'reference'"),
        ["AF-7|1|field"]
    );

    kb.run(&["rebuild"]);
    assert_eq!(listed().len(), 1);
    kb.run(&["remove", "a.html"]);
    assert_eq!(kb.answer("FROM _facts"), [""; 0]);
}
