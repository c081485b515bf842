//! From anything to its page, and the corrections that are made there.

use super::{Driver, world};
use crate::console::ConsoleOptions;
use crate::console::link::{ConsoleCommand, KbChange};
use crate::model::correction::{Correction, LayoutChange, RowRole};
use crate::model::review::Action;
use crate::model::value::TypeChoice;

/// Opens the first finding's table, and goes to the cell that has 61.
const TO_MISPRINT: &str = "5 F v jjj l";

/// The actions of the one decision that these keys send.
fn decided(keys: &str) -> Vec<Action> {
    match &Driver::new(world::busy()).press(keys).sent()[..] {
        [ConsoleCommand::Change(KbChange::Decide { actions, .. })] => actions.clone(),
        other => panic!("{keys} sent {other:?}"),
    }
}

fn correction(keys: &str) -> Correction {
    match &decided(keys)[..] {
        [Action::Correct { correction, .. }] => correction.clone(),
        other => panic!("{keys} decided {other:?}"),
    }
}

#[test]
fn one_key_shows_the_source_of_a_finding_an_item_a_family_a_table_and_a_document() {
    for keys in ["5 F", "5", "3", "8 Enter", "8", "1 Shift-Tab"] {
        Driver::new(world::busy()).press(keys).press("v").shows("Esc close").shows("page text");
    }
}

#[test]
fn a_cell_is_set_after_its_rows_are_shown_and_the_page_stays_open() {
    let keys = format!("{TO_MISPRINT} e Ctrl-U 16 Enter");
    let mut driver = Driver::new(world::busy());
    driver.press(&keys).shows("its totals agree").shows("Closes a finding");
    assert_eq!(driver.sent(), []);
    driver.press("y").shows("e set cell");
    let Correction::Cell { row, col, text } = correction(&format!("{keys} y")) else { panic!() };
    assert_eq!((row.label(), &*row.cells[col], &*text), ("Clerk 2", "61", "16"));
}

#[test]
fn the_cursor_is_where_it_was_after_a_look_at_the_page_s_text() {
    let set = |detour| correction(&format!("{TO_MISPRINT} {detour} e Ctrl-U 16 Enter y"));
    assert_eq!(set("p p"), set(""));
}

#[test]
fn a_value_that_does_not_fit_cannot_be_confirmed() {
    let mut driver = Driver::new(world::busy());
    driver.press(TO_MISPRINT).press("e Ctrl-U lots Enter").shows("does not fit the column posts");
    assert_eq!(driver.press("y").sent(), []);
}

#[test]
fn a_layout_is_picked_from_the_menu_for_one_table_or_all_like_it() {
    for (keys, reach) in [("y", false), ("L y", true), ("L L y", false)] {
        let made = correction(&format!("{TO_MISPRINT} c note Enter {keys}"));
        let Correction::Layout { like, change, .. } = made else { panic!("{made:?}") };
        assert_eq!((like, change), (reach, LayoutChange::Role(RowRole::Note)));
    }
}

#[test]
fn a_fact_is_edited_from_its_present_value() {
    let (name, value) = ("party".into(), "Harbour Board Ltd".into());
    assert_eq!(
        correction("8 e Enter Space Ltd Enter y"),
        Correction::Fact { name, value, stated: None }
    );
}

#[test]
fn types_are_merged_in_four_keys_or_by_renaming_one_onto_another() {
    let merge = [Action::MergeTypes { from: "Salary".into(), into: "Allowance".into() }];
    assert_eq!(decided("6 m Enter y"), merge);
    assert_eq!(decided("6 e Ctrl-U allowance Enter y"), merge);
}

#[test]
fn marked_things_are_decided_together() {
    let retired = ["Allowance", "Salary"].map(|name| Action::RetireType { name: name.into() });
    assert_eq!(decided("6 * r y"), retired);
    assert_eq!(decided("3 Space Space r y").len(), 2);
    assert_eq!(decided("8 Enter * m Enter y").len(), 2);
}

#[test]
fn a_property_is_retyped() {
    let (object_type, property) = ("Salary".into(), "salary".into());
    let retype = Action::Retype { object_type, property, to: TypeChoice::Text };
    assert_eq!(decided("6 Tab G T text Enter y"), [retype]);
}

#[test]
fn a_document_leads_to_its_tables_a_table_to_its_rows_and_the_source_back() {
    let mut driver = Driver::new(world::busy());
    driver.press("8 Enter").shows("none: its family is parked").press("Enter");
    assert!(
        matches!(&driver.sent()[..], [ConsoleCommand::Query(sql)] if sql.contains("_table = 'd-0'"))
    );
    driver.press("Esc 5 F v t").shows("›p. 41");
}

#[test]
fn read_only_shows_the_source_and_corrects_nothing() {
    for key in ["e", "c"] {
        let mut driver = Driver::with(
            world::busy(),
            ConsoleOptions { read_only: true, ..ConsoleOptions::default() },
        );
        driver.press(TO_MISPRINT).shows("Clerk 2").press(key).shows("started with --read-only");
    }
}

#[test]
fn tab_completes_a_path_and_a_name_in_sql() {
    let sent = |keys| Driver::new(world::busy()).press(keys).sent();
    assert_eq!(sent("a /data/ag Tab Enter"), [ConsoleCommand::Add("/data/agreements/".into())]);
    assert_eq!(
        sent("7 from Space allo Tab Enter"),
        [ConsoleCommand::Query("from allowance".into())]
    );
}
