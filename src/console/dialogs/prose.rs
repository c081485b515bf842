//! A text to read and close: help, or one row in full.

use itertools::Itertools;
use strata_widgets::{Motion, Prose, Scroll, Theme};

use crate::console::canvas::PaneCanvas;
use crate::console::content::{PaneContent, RowDetails};
use crate::console::context::UiContext;
use crate::console::effect::{Dialog, DialogOutcome};
use crate::console::keys::{DialogVerb, KeyScope, KeySection};

const WIDTH: u16 = 90;

pub struct ProseDialog {
    title: &'static str,
    prose: Prose<'static>,
    scroll: Scroll,
}

impl ProseDialog {
    pub fn help(sections: &[KeySection], read_only: bool, theme: &Theme) -> Self {
        let mut prose = Prose::default();
        for (index, section) in sections.iter().enumerate() {
            if index > 0 {
                prose.blank();
            }
            prose.line(theme.heading(section.title));
            for binding in &section.bindings {
                let off = if binding.changes && read_only { " (off: --read-only)" } else { "" };
                let keys = theme.key(format!("  {}", binding.keys().join(" ")));
                prose.field(keys, vec![theme.text(binding.help), theme.muted(off)]);
            }
        }
        Self { title: "Help", prose, scroll: Scroll::default() }
    }

    pub fn record(record: RowDetails, theme: &Theme) -> Self {
        let mut prose = Prose::default();
        for (title, text) in record {
            prose.field(theme.muted(title), theme.text(text));
        }
        Self { title: "Details", prose, scroll: Scroll::default() }
    }
}

impl Dialog for ProseDialog {
    fn title(&self) -> String {
        self.title.to_owned()
    }

    fn scope(&self) -> KeyScope {
        KeyScope::Prose
    }

    fn act(&mut self, _verb: DialogVerb, _ui: UiContext) -> DialogOutcome {
        DialogOutcome::Close
    }

    fn step(&mut self, motion: Motion) {
        self.scroll.step(motion);
    }

    fn position(&self) -> String {
        self.scroll.position()
    }

    fn width(&self) -> u16 {
        WIDTH
    }

    fn height(&self, width: u16, _ui: UiContext) -> u16 {
        self.prose.height(width)
    }

    fn draw(&mut self, canvas: &mut PaneCanvas) {
        canvas.prose(&self.prose, &mut self.scroll);
    }
}
