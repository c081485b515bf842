//! Keys and clicks that only change what is shown.

use std::sync::Arc;

use chrono::{Offset, Utc};
use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

use super::{Driver, answers, world};
use crate::console::app::AppRequest;
use crate::console::link::{ConsoleCommand, Cue, Fetch, Narration};
use crate::model::ids::FamilyId;
use crate::model::listing::FamilyState;

impl Driver {
    /// Acts with the pointer on the first place where `text` shows.
    fn point(&mut self, text: &str, kind: MouseEventKind) -> &mut Self {
        let screen = self.screen();
        let (row, before) = (0..)
            .zip(screen.lines())
            .find_map(|(row, line)| Some((row, line.split_once(text)?.0)))
            .unwrap_or_else(|| panic!("{text:?} is not on\n{screen}"));
        let column = before.chars().count() as u16;
        self.event(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    }

    fn click(&mut self, text: &str) -> &mut Self {
        self.point(text, MouseEventKind::Down(MouseButton::Left))
    }

    fn cue(&mut self, step: u32, cue: Cue) -> &mut Self {
        let (caption, pacing) = ("Tables fall into families.".into(), "paced 1×".into());
        self.app.narrate(Narration { caption, pacing, paused: false, step, cue: Some(cue) });
        self.settle()
    }
}

#[test]
fn the_selection_follows_its_row_through_arrivals_sorts_and_filters() {
    let mut driver = Driver::new(world::busy());
    driver.press("3 j").change(|state| {
        let larger = world::family("f0", "Overtime", &["hours"], 99, FamilyState::Pending);
        Arc::make_mut(&mut state.model).families.insert(0, larger);
    });
    driver.shows("›Allowances").shows("3 of 9");
    driver.press("S").shows("›Allowances").shows("Rows▲").shows("7 of 9");
    driver.press("/ RETAINED Space amount Enter").shows("›Allowances").shows("1 of 1");
    driver.press("Esc s").shows("›Allowances").shows("by Docs");
    driver.press("/ zzz").shows("No row matches");
}

#[test]
fn a_frozen_display_holds_still_and_then_catches_up() {
    let mut driver = Driver::new(world::busy());
    driver.press("f").change(|state| *state = world::failing()).shows("[frozen]").hides("9321");
    driver.press("f").shows("9321");
}

#[test]
fn esc_backs_out_one_thing_at_a_time() {
    let mut driver = Driver::new(world::busy());
    driver.press("3 z / pay Enter").hides("Description").shows("/pay");
    driver.press("Esc").hides("/pay").hides("Description");
    driver.press("Esc").shows("Description");
}

#[test]
fn enter_on_overview_opens_the_selected_thing_in_its_own_screen() {
    let mut driver = Driver::new(world::busy());
    driver.press("Shift-Tab G Enter").shows("Decision log").shows("›river-trust.pdf");
    driver.press("Esc").shows("Round lock");
}

#[test]
fn the_mouse_picks_screens_panes_and_rows() {
    let mut driver = Driver::new(world::busy());
    driver.click("3 Families").click("Casual rates").shows("›Casual rates");
    driver.point("Allowances", MouseEventKind::ScrollUp).shows("›Salary by role");
    driver.click("Sample rows ─").shows("[Sample rows]").shows("52400");
}

#[test]
fn detail_that_arrives_after_the_selection_moved_is_not_shown() {
    let mut driver = Driver::new(world::busy());
    let late = answers::answer(
        &ConsoleCommand::Fetch(Fetch::Family(FamilyId("f1".into()))),
        &driver.state,
    );
    driver.press("3 / casual Enter").app.receive(late.unwrap());
    driver.hides("52400").shows("RATE");
}

#[test]
fn an_unchanged_model_is_not_fetched_again() {
    let mut driver = Driver::new(world::busy());
    driver.press("3");
    driver.app.update(Arc::new(driver.state.clone()), Utc.fix());
    assert_eq!(driver.app.take_requests(), []);
}

#[test]
fn any_two_versions_can_be_compared() {
    let mut driver = Driver::new(world::busy());
    driver.press("6 Tab Tab").shows("v3 → v4").press("Space G").shows("v1 → v4");
    driver.press("Esc").shows("nothing → v1");
}

#[test]
fn the_timeline_looks_back_to_the_selected_hold() {
    let mut driver = Driver::new(world::busy());
    driver.press("2 +").shows("15s ago").press("Tab Tab hh").hides("15s ago").shows("14:29:37");
    driver.press("g").shows("15s ago").press("Tab G").shows("14:29:16");
}

#[test]
fn a_demo_cue_is_followed_once_and_never_through_a_dialog() {
    let mut driver = Driver::new(world::busy());
    driver
        .cue(1, Cue::Screen("Families"))
        .shows("Description")
        .shows("Tables fall into")
        .shows("[paced 1×]");
    driver.press("5").cue(1, Cue::Screen("Families")).shows("Decision log");
    driver.press("a").cue(2, Cue::Screen("Overview")).press("Esc").shows("Decision log");
    driver.cue(3, Cue::Query("SELECT 7".into())).press("p");
    assert_eq!(
        driver.sent(),
        [ConsoleCommand::Query("SELECT 7".into()), ConsoleCommand::PauseDemo(true)]
    );
}

#[test]
fn q_quits_unless_it_is_typed_and_ctrl_c_always_does() {
    let quits = |keys| Driver::new(world::busy()).press(keys).requests.contains(&AppRequest::Quit);
    assert!(["q", "7 q", "7 select Ctrl-C", "5 a Ctrl-C", "3 / Ctrl-C"].into_iter().all(quits));
    assert!(!["7 sq", "3 / q", "a q", "? q"].into_iter().any(quits));
}
