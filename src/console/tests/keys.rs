//! The bindings as a whole.

use itertools::{Itertools, chain, iproduct};

use super::{Driver, every_screen, world};
use crate::console::keys::{self, KeyBinding, KeyScope};
use crate::console::link::Narration;
use crate::console::screens;

#[test]
fn the_manual_lists_the_keys_as_they_are_bound() {
    use KeyScope::*;
    let screens = screens::all();
    let others = [Source, Demo, Question, Field, Path, Picker, Mapping, Prose, Always];
    let sections = chain!(
        [keys::digits(screens.iter().map(|screen| screen.info().help))],
        keys::sections(Browsing),
        screens.iter().flat_map(|screen| screen.sections()),
        others.into_iter().flat_map(keys::sections),
    );
    let mut expected = String::new();
    for section in sections.unique_by(|section| section.title) {
        expected += &format!("### {}\n\n| Key | Does |\n|---|---|\n", section.title);
        for binding in section.bindings {
            let keys = binding.keys().map(|key| format!("`{key}`")).join(" ");
            let changes = if binding.changes { " †" } else { "" };
            expected += &format!("| {keys} | {}{changes} |\n", binding.help);
        }
        expected += "\n";
    }
    let manual = include_str!("../../../docs/console.md");
    assert!(manual.contains(&expected), "docs/console.md should hold:\n{expected}");
}

#[test]
fn no_key_but_enter_has_two_meanings_in_one_pane() {
    // With alerts, and with either of Review's queues, every pane comes on show.
    for ((digit, screen), queue) in iproduct!(every_screen(), ["", "5 F"]) {
        let mut driver = Driver::new(world::failing());
        driver.app.narrate(Narration::default());
        driver.press(queue).press(digit);
        for tabs in 0..7 {
            let bindings = driver.app.bindings();
            let keys = bindings.iter().flat_map(KeyBinding::keys).filter(|key| *key != "Enter");
            assert_eq!(keys.duplicates().next(), None, "on {screen}, after {tabs} tabs");
            driver.press("Tab");
        }
    }
}

#[test]
fn help_lists_no_section_twice() {
    let mut driver = Driver::new(world::busy());
    assert_eq!(driver.resize(120, 200).press("5 ?").screen().matches("To the bottom").count(), 1);
}

#[test]
fn no_two_screens_have_one_name() {
    assert!(every_screen().into_iter().map(|(_, name)| name).all_unique());
}
