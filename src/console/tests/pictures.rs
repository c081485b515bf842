//! What is drawn: every screen and dialog, at every size, with any text.

use std::sync::Arc;
use std::time::Instant;

use crossterm::event::Event;
use itertools::{Itertools, iproduct};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::style::{Color, Modifier};
use strata_widgets::Theme;

use super::{Driver, every_screen, world};
use crate::console::ConsoleOptions;
use crate::console::link::{ConsoleReply, Narration};

use crate::monitor::state::State;

/// The keys that open, from Overview, each dialog and each pane that a screen hides at first.
const DIALOGS: [(&str, &str); 16] = [
    ("help", "5 ?"),
    ("accept", "5 d a"),
    ("picker", "5 m"),
    ("mapping", "5 m Enter"),
    ("property", "5 m Enter Enter"),
    ("add", "8 a /data"),
    ("release", "2 L"),
    ("details", "3 Tab Tab Enter"),
    ("findings", "5 F"),
    ("printed", "5 Tab Tab Tab"),
    ("tables", "8 Enter"),
    ("source", "5 F v"),
    ("correct", "5 F v j j j l c"),
    ("preview", "5 F v j j j l e Ctrl-U 16 Enter"),
    ("merge", "6 m"),
    ("fact", "8 e"),
];

fn snapshot(name: &str, picture: &str) {
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, picture);
    });
}

/// Keys that reach every pane of every screen, and every dialog.
fn tours() -> impl Iterator<Item = String> {
    let panes = iproduct!(every_screen(), 0..7).map(|((digit, screen), tabs)| {
        let query = if screen == "SQL" { " select Enter" } else { "" };
        format!("{digit}{query}{}", " Tab".repeat(tabs))
    });
    let dialogs = DIALOGS.iter().map(|(_, keys)| keys.to_string());
    panes.chain(dialogs).chain(["3 / pay", "3 z", "5 a Tab note"].map(String::from))
}

#[test]
fn every_screen_when_empty_busy_and_failing() {
    for (digit, screen) in every_screen() {
        let cases = [
            ("empty", world::empty(), "", (80, 24)),
            ("busy", world::busy(), "from Space salary Enter", (120, 36)),
            ("busy", world::busy(), "from Space salary Enter", (80, 24)),
            ("failing", world::failing(), "from Space nowhere Enter", (120, 36)),
        ];
        let pictures = cases.map(|(name, state, query, (width, height))| {
            let mut driver = Driver::new(state);
            driver.resize(width, height).press(digit);
            driver.press(if screen == "SQL" { query } else { "" });
            format!("# {name}, {width}x{height}\n{}", driver.screen())
        });
        snapshot(&screen.to_lowercase(), &pictures.join("\n"));
    }
}

#[test]
fn every_dialog() {
    let pictures = DIALOGS.map(|(name, keys)| {
        format!("# {name}\n{}", Driver::new(world::busy()).resize(80, 24).press(keys).screen())
    });
    snapshot("dialogs", &pictures.join("\n"));
}

#[test]
fn overview_keeps_its_five_panes_and_a_foreign_pid_on_a_small_terminal() {
    let mut driver = Driver::new(world::failing());
    for (width, height) in [(120, 36), (80, 24)] {
        for text in [
            "Lock holders",
            "Round lock",
            "╭ Families",
            "Token budget",
            "Review queue",
            "9321  read",
        ] {
            driver.resize(width, height).shows(text);
        }
    }
}

#[test]
fn a_holder_that_the_system_does_not_name_is_still_shown() {
    let mut driver = Driver::new(world::failing());
    driver.change(|state| state.locks.holders[0].pid = None).shows("● holds  unknown");
}

#[test]
fn no_size_panics() {
    let sizes = [(0, 0), (1, 1), (2, 9), (5, 4), (9, 30), (20, 6), (43, 13), (100, 31), (300, 3)];
    for keys in tours() {
        let mut driver = Driver::new(world::failing());
        driver.app.narrate(Narration { caption: "A caption".into(), ..Narration::default() });
        driver.press(&keys).app.receive(ConsoleReply::Refused("A refusal".into()));
        for (width, height) in sizes {
            assert_eq!(driver.resize(width, height).press("Down").buffer().area.width, width);
        }
    }
}

#[test]
fn no_control_byte_reaches_the_screen_at_any_width() {
    const AWKWARD: &str = "給与 👩‍👩‍👧 \u{1112}\u{1161}\u{11ab}\t\u{1b}[2J\u{7}\u{9b}\u{202e}x";
    let mut driver = Driver::new(world::failing());
    driver.change(|state| {
        let model = Arc::make_mut(&mut state.model);
        model.families.iter_mut().for_each(|family| family.label = AWKWARD.into());
        model.review[0].drift.reason = AWKWARD.into();
        Arc::make_mut(&mut state.documents)[0].name = AWKWARD.into();
        state.locks.holders[0].process.command = AWKWARD.into();
        state.alerts[0].message = AWKWARD.into();
    });
    driver.press("3").shows("\u{1112}\u{1161}\u{11ab}  �[2J");
    driver.press("7").event(Event::Paste(AWKWARD.into()));
    for keys in ["", "Esc 1", "8", "5 m"] {
        driver.press(keys);
        for width in 1..=120 {
            driver.size = (width, 18);
            let screen = driver.screen().replace('\n', "");
            assert!(!screen.contains(|c: char| c.is_control() || c == '\u{202e}'), "{screen}");
        }
    }
}

#[test]
fn ascii_mode_leaves_nothing_else_on_any_screen() {
    let options = ConsoleOptions {
        theme: Theme { ascii: true, ..Theme::default() },
        ..ConsoleOptions::default()
    };
    for (state, keys) in iproduct!([world::busy(), world::failing()], tours().collect_vec()) {
        let screen = Driver::with(state, options.clone()).press(&keys).screen();
        assert!(screen.is_ascii(), "after {keys}:\n{screen}");
    }
}

#[test]
fn without_colour_the_selection_still_shows() {
    let mut driver = Driver::new(world::busy());
    let buffer = driver.press("3 j").shows("›Allowances").buffer();
    assert!(buffer.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    let mark = buffer.content.iter().find(|cell| cell.symbol() == "›").unwrap();
    assert!(mark.modifier.contains(Modifier::REVERSED));
}

/// Each frame follows a key or a new state, and includes handling it and comparing with the last.
#[test]
#[ignore = "a benchmark; run it in a release build"]
fn frame_time() {
    const FRAMES: usize = 200;
    println!("frame time at 120x36, with 2,000 families and 10,000 tables");
    for (digit, screen) in every_screen() {
        let mut driver = Driver::new(world::large());
        let mut terminal = Terminal::new(TestBackend::new(120, 36)).unwrap();
        driver.press(digit);
        driver.press(if screen == "SQL" { "select Enter" } else { "" });
        let frame = |index: usize| {
            let renewed = index.is_multiple_of(10).then(|| Arc::new((*driver.state.model).clone()));
            let start = Instant::now();
            match renewed {
                Some(model) => driver.change(|state: &mut State| state.model = model),
                None => driver.press("j"),
            };
            terminal.draw(|frame| driver.app.draw(frame.buffer_mut())).unwrap();
            start.elapsed()
        };
        let times = (0..FRAMES).map(frame).sorted().collect_vec();
        let (median, worst) = (times[FRAMES / 2], times[FRAMES - 1]);
        println!("{screen:<10} median {median:>9.2?}  worst {worst:>9.2?}");
    }
}
