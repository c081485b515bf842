//! Keys that change things: what they ask, and exactly what they send.

use std::sync::Arc;

use super::{Driver, world};
use crate::console::ConsoleOptions;
use crate::console::link::{ConsoleCommand, ConsoleReply, KbChange};
use crate::model::ids::{DecisionId, FamilyId, ItemId};
use crate::model::listing::Stage;
use crate::model::review::{Action, Settlement};

fn decide(actions: impl IntoIterator<Item = Action>, note: &str) -> [ConsoleCommand; 1] {
    [ConsoleCommand::Change(KbChange::Decide {
        actions: actions.into_iter().collect(),
        note: note.into(),
    })]
}

fn settle(items: &[i64], verdict: Settlement, note: &str) -> [ConsoleCommand; 1] {
    decide(items.iter().map(|id| Action::Settle { item: ItemId(*id), verdict }), note)
}

fn reassign(family: &str, to: &str, pairs: &[(&str, &str)]) -> Action {
    let mapping = pairs.iter().map(|(from, to)| (from.to_string(), to.to_string())).collect();
    Action::Reassign {
        family: FamilyId(family.into()),
        to: to.into(),
        mapping,
        extras: Default::default(),
    }
}

fn sent(keys: &str) -> Vec<ConsoleCommand> {
    Driver::new(world::busy()).press(keys).sent()
}

#[test]
fn only_y_proceeds() {
    assert_eq!(sent("5 a Enter a Y Space 1"), []);
    assert_eq!(sent("5 a Esc y a n y a Tab y Esc Esc"), []);
    assert_eq!(sent("5 a y"), settle(&[11], Settlement::Accept, ""));
    assert_eq!(sent("5 j r y"), settle(&[12], Settlement::Retire, ""));
    assert_eq!(sent("5 G x y"), settle(&[13], Settlement::Keep, ""));
}

#[test]
fn the_item_that_was_chosen_is_the_one_decided() {
    let mut driver = Driver::new(world::busy());
    driver.press("5 j a").change(|state| {
        let review = &mut Arc::make_mut(&mut state.model).review;
        review.insert(0, world::item(20, "f8", "late.pdf"));
        review.retain(|item| item.id != ItemId(12));
    });
    assert_eq!(driver.press("y").sent(), settle(&[12], Settlement::Accept, ""));
}

#[test]
fn marks_decide_a_set_or_a_whole_document() {
    assert_eq!(sent("5 Space j Space a y"), settle(&[11, 13], Settlement::Accept, ""));
    assert_eq!(sent("5 j d x y"), settle(&[11, 12], Settlement::Keep, ""));
    assert_eq!(sent("5 / river Enter * a y"), settle(&[13], Settlement::Accept, ""));
    assert_eq!(sent("5 * Esc a y"), settle(&[11], Settlement::Accept, ""));
}

#[test]
fn a_mark_goes_when_someone_else_settles_its_item() {
    let mut driver = Driver::new(world::busy());
    driver.press("5 d").change(|state| drop(Arc::make_mut(&mut state.model).review.remove(0)));
    assert_eq!(driver.press("a y").sent(), settle(&[12], Settlement::Accept, ""));
}

#[test]
fn a_note_goes_with_its_own_item_only() {
    assert_eq!(sent("5 n seen Enter a y"), settle(&[11], Settlement::Accept, "seen"));
    assert_eq!(sent("5 n seen Enter j a y"), settle(&[12], Settlement::Accept, ""));
    assert_eq!(sent("5 a Tab yes Ctrl-M q Enter y"), settle(&[11], Settlement::Accept, "yesq"));
}

#[test]
fn reassigning_sends_the_corrected_mapping() {
    let pairs = [
        ("band", "grade"),
        ("period_date", "period_date"),
        ("annual_pay", "salary"),
        ("zone", "zone"),
    ];
    let expected = decide([reassign("f3", "Salary", &pairs)], "");
    assert_eq!(sent("5 m Enter Enter gra Enter j e sal Enter a y"), expected);
}

#[test]
fn no_two_columns_can_be_given_one_property() {
    let pairs = [("class", "rate"), ("rate", "class")];
    assert_eq!(
        sent("5 G m allow Enter e rate Enter a y"),
        decide([reassign("f7", "Allowance", &pairs)], "")
    );
}

#[test]
fn a_headerless_family_gets_names_and_a_new_object_type() {
    let keys = "3 / unnamed Enter m on Space call Enter e Day Enter e Rate% Enter a y";
    let pairs = [("column_1", "day"), ("column_2", "rate_pct")];
    assert_eq!(sent(keys), decide([reassign("f6", "OnCall", &pairs)], ""));
}

#[test]
fn a_marked_set_is_reassigned_together() {
    let actions = [reassign("f3", "Allowance", &[]), reassign("f4", "Allowance", &[])];
    assert_eq!(sent("5 d m Down Enter y"), decide(actions, ""));
}

#[test]
fn undo_names_the_decisions_that_were_shown() {
    let undo = |decision| ConsoleCommand::Change(KbChange::Undo { decision: DecisionId(decision) });
    assert_eq!(sent("5 u y"), [undo(2)]);
    assert_eq!(sent("5 Shift-Tab j u y"), [undo(2), undo(1)]);
}

#[test]
fn a_decision_waits_until_the_warehouse_shows_it() {
    let mut driver = Driver::new(world::failing());
    driver.press("5").shows("v4 waiting");
    driver.change(|state| state.kb.published = state.kb.version).hides("waiting");
}

#[test]
fn families_are_retired_or_put_to_the_advisor_again() {
    assert_eq!(
        sent("3 r y"),
        decide([Action::Retire { family: FamilyId("f1".into()), selection: None }], "")
    );
    let mut driver = Driver::new(world::busy());
    driver.press("3 / unnamed Enter A").shows("Press m to name its columns");
    driver.change(|state| Arc::make_mut(&mut state.model).families[5].headerless = false);
    assert_eq!(
        driver.press("A").sent(),
        [ConsoleCommand::Change(KbChange::Reconsider(FamilyId("f6".into())))]
    );
}

#[test]
fn the_model_screen_renames_and_aliases() {
    let [object_type, property] = ["Salary", "grade"].map(String::from);
    let rename = Action::RenameType { from: object_type.clone(), to: "SalaryScale".into() };
    assert_eq!(sent("6 e Space scale Enter y"), decide([rename], ""));
    let (from, to) = (property.clone(), "grade_name".into());
    let rename = Action::RenameProperty { object_type: object_type.clone(), from, to };
    assert_eq!(sent("6 Tab e Space Name Enter y"), decide([rename], ""));
    let alias = Action::Alias { object_type, property, from: "Fitter 1".into(), to: "F1".into() };
    assert_eq!(sent("6 Tab a fit Enter F1 Enter y"), decide([alias], ""));
}

#[test]
fn on_call_releases_only_the_lease_that_was_shown() {
    let mut driver = Driver::new(world::busy());
    driver
        .press("2 L")
        .change(|state| state.rounds.lease.holder.as_mut().unwrap().token = "t2".into());
    assert_eq!(
        driver.press("y").sent(),
        [ConsoleCommand::Change(KbChange::ReleaseLease { token: "t1".into() })]
    );
    assert_eq!(
        sent("P R X y"),
        [
            ConsoleCommand::Change(KbChange::PauseIngest(true)),
            ConsoleCommand::Change(KbChange::RunRound),
            ConsoleCommand::Change(KbChange::CancelRound)
        ]
    );
    Driver::new(world::empty()).press("L").shows("Nobody holds the lease.");
}

#[test]
fn documents_are_added_retried_and_removed() {
    assert_eq!(sent("a Enter /data/q1.csv Enter"), [ConsoleCommand::Add("/data/q1.csv".into())]);
    assert_eq!(sent("8 a '/a Space b.pdf' Enter"), [ConsoleCommand::Add("/a b.pdf".into())]);
    let mut driver = Driver::new(world::failing());
    driver.press("8 r d").change(|state| {
        Arc::make_mut(&mut state.documents).insert(0, world::document("late.pdf", Stage::Queued));
    });
    let expected = [
        ConsoleCommand::Change(KbChange::Retry("torn.pdf".into())),
        ConsoleCommand::Change(KbChange::Remove("torn.pdf".into())),
    ];
    assert_eq!(driver.press("y").sent(), expected);
}

#[test]
fn read_only_changes_nothing_and_says_why() {
    let options = ConsoleOptions { read_only: true, ..ConsoleOptions::default() };
    let keys = [
        "a", "P", "R", "X", "L", "3 m", "3 r", "3 A", "5 a", "5 x", "5 u", "6 e", "6 Tab a", "8 r",
        "8 d",
    ];
    for keys in keys {
        let mut driver = Driver::with(world::failing(), options.clone());
        assert_eq!(driver.press(keys).shows("started with --read-only").press("y").sent(), []);
    }
}

#[test]
fn a_refusal_outlasts_later_good_news_and_time() {
    let mut driver = Driver::new(world::busy());
    driver.app.receive(ConsoleReply::Refused("item 11 is settled".into()));
    driver.app.receive(ConsoleReply::Done("accepted item 12".into()));
    driver.change(|state| state.now = world::ago(-60.0)).shows("item 11 is settled");
    driver.press("j").hides("item 11").app.receive(ConsoleReply::Done("accepted item 13".into()));
    driver.shows("item 13").change(|state| state.now = world::ago(-70.0)).hides("item 13");
}

#[test]
fn on_call_steps_round_a_reader_at_once_and_evicts_it_after_a_yes() {
    let mut driver = Driver::new(world::failing());
    assert_eq!(driver.press("2 W").sent(), [ConsoleCommand::Change(KbChange::StepRound)]);
    driver.press("E").shows("End PID 9321?").shows("run by etl");
    assert_eq!(driver.press("y").sent(), [ConsoleCommand::Change(KbChange::Evict(9321))]);
    Driver::new(world::busy()).press("2 E").shows("No other program holds the warehouse.");
}
