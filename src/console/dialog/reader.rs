//! A page to read and close: help, or one row in full.

use itertools::Itertools;
use strata_widgets::{Motion, Prose, Scroll, Theme};

use super::{Dialog, Step};
use crate::console::keys::{self, DialogVerb, Place};
use crate::console::look::{Canvas, Look};
use crate::console::parts::{Part, Record};

const WIDTH: u16 = 90;

pub struct Reader {
    title: &'static str,
    prose: Prose<'static>,
    scroll: Scroll,
}

impl Reader {
    pub fn help(places: &[Place], read_only: bool, theme: &Theme) -> Self {
        let mut prose = Prose::default();
        for (index, section) in keys::sections(places).enumerate() {
            if index > 0 {
                prose.blank();
            }
            prose.line(theme.heading(section.title));
            for binding in section.bindings {
                let off = if binding.changes && read_only { " (off: --read-only)" } else { "" };
                let keys = theme.key(format!("  {}", binding.keys().join(" ")));
                prose.field(keys, vec![theme.text(binding.help), theme.muted(off)]);
            }
        }
        Self { title: "Help", prose, scroll: Scroll::default() }
    }

    pub fn record(record: Record, theme: &Theme) -> Self {
        let mut prose = Prose::default();
        for (title, text) in record {
            prose.field(theme.muted(title), theme.text(text));
        }
        Self { title: "Details", prose, scroll: Scroll::default() }
    }
}

impl Dialog for Reader {
    fn title(&self) -> String {
        self.title.to_owned()
    }

    fn place(&self) -> Place {
        Place::Reader
    }

    fn act(&mut self, _verb: DialogVerb, _look: Look) -> Step {
        Step::Close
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

    fn height(&self, width: u16, _look: Look) -> u16 {
        self.prose.height(width)
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        canvas.prose(&self.prose, &mut self.scroll);
    }
}
