//! The SQL screen.

use std::sync::Arc;

use crossterm::event::Event;

use super::{Driver, answers, world};
use crate::console::app::AppRequest;
use crate::console::link::ConsoleCommand;

fn queries(keys: &str) -> Vec<String> {
    let sql = |command| match command {
        ConsoleCommand::Query(sql) => sql,
        other => panic!("sent {other:?}"),
    };
    Driver::new(world::busy()).press(keys).sent().into_iter().map(sql).collect()
}

#[test]
fn the_editor_takes_every_key_as_text_once_it_has_some() {
    assert_eq!(queries("7 select Space 1 Ctrl-J q? Enter"), ["select 1\nq?"]);
}

#[test]
fn the_editor_is_easy_to_leave() {
    for keys in
        ["7 8", "7 select Esc 8", "7 select Alt-8", "7 select Enter 8", "7 select Esc 1 7 8"]
    {
        Driver::new(world::busy()).press(keys).shows("Event log");
    }
}

#[test]
fn a_pasted_statement_keeps_its_lines_and_does_not_run() {
    let mut driver = Driver::new(world::busy());
    assert_eq!(driver.press("7").event(Event::Paste("select\r\t1\r\n".into())).sent(), []);
    assert_eq!(driver.press("Enter").sent(), [ConsoleCommand::Query("select\n 1".into())]);
}

#[test]
fn history_is_recalled_without_losing_the_draft() {
    assert_eq!(queries("7 Up Up Up Enter"), ["SELECT 1"]);
    assert_eq!(queries("7 draft Up Up Down Down Enter"), ["draft"]);
    assert_eq!(queries("7 draft Ctrl-L Up Enter"), ["draft"]);
    assert_eq!(queries("7 new Enter e Ctrl-P Enter"), ["new", "SELECT 2"]);
    assert_eq!(queries("7 Esc Tab j Enter"), ["SELECT 1"]);
    assert_eq!(queries("7 draft Esc 3 Enter e Ctrl-P Enter")[1], "draft");
}

#[test]
fn enter_opens_the_rows_of_a_family_or_object_type_and_esc_returns() {
    assert_eq!(
        queries("3 Enter Esc j Enter"),
        [
            "-- Salary by grade\nSELECT * FROM raw.family_f1",
            "-- Allowances\nSELECT * FROM raw.family_f2"
        ]
    );
    assert_eq!(queries("6 Enter"), ["SELECT * FROM salary"]);
}

#[test]
fn a_label_cannot_break_out_of_its_comment() {
    let mut driver = Driver::new(world::busy());
    driver.change(|state| Arc::make_mut(&mut state.model).families[0].label = "a\r\nb; --".into());
    let expected = ConsoleCommand::Query("-- a  b; --\nSELECT * FROM raw.family_f1".into());
    assert_eq!(driver.press("3 Enter").sent(), [expected]);
}

#[test]
fn a_cancelled_or_replaced_query_never_shows_its_rows() {
    let mut driver = Driver::new(world::failing());
    driver.press("7 sleep Enter").shows("PID 9321 has the warehouse open");
    let earlier = answers::answer(&ConsoleCommand::Query("select".into()), &driver.state);
    driver.app.receive(earlier.unwrap());
    driver.hides("Clerk").press("x").shows("cancelled");
    assert_eq!(driver.sent(), [ConsoleCommand::Query("sleep".into()), ConsoleCommand::CancelQuery]);
}

#[test]
fn the_grid_scrolls_both_ways_filters_and_copies() {
    let mut driver = Driver::new(world::busy());
    driver.resize(60, 20).press("7 select Enter").hides("Schedule B");
    driver.press("G lllll").shows("Schedule B").shows("row 30 of 30 · column 6 of 6");
    driver.press("/ fitter Enter").shows("row 10 of 10").press("hhh c");
    assert_eq!(driver.requests.last(), Some(&AppRequest::Copy("74300".into())));
}

#[test]
fn a_result_is_saved_under_the_name_given() {
    let mut driver = Driver::new(world::busy());
    driver.press("7 Esc w").shows("There is no result to save.");
    let sent = driver.press("e select Enter w Ctrl-A pay- Enter").sent();
    let ConsoleCommand::Save { rows, path } = &sent[1] else { panic!("sent {sent:?}") };
    assert_eq!((rows.rows.len(), path.to_str()), (30, Some("pay-result.csv")));
}
