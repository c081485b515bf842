//! What drawing may know, and the wording and signs that screens share.

use std::borrow::Cow;

use chrono::{DateTime, FixedOffset, Utc};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;
use ratatui::widgets::StatefulWidget;
use strata_widgets::text::grouped;
use strata_widgets::{Prose, Scroll, Theme};

use crate::model::activity::{Level, brief, elapsed};
use crate::model::ids::{DocumentId, FamilyId};
use crate::model::listing::{FamilyRow, FamilyState};
use crate::monitor::state::State;

#[derive(Clone, Copy)]
pub struct UiContext<'a> {
    pub theme: &'a Theme,
    pub state: &'a State,
    pub zone: FixedOffset,
}

impl<'a> UiContext<'a> {
    /// The local time of day, or the date if it is not today.
    pub fn clock(self, at: DateTime<Utc>) -> String {
        let [at, now] = [at, self.state.now].map(|time| time.with_timezone(&self.zone));
        let today = at.date_naive() == now.date_naive();
        at.format(if today { "%T" } else { "%d %b %R" }).to_string()
    }

    pub fn age(self, since: DateTime<Utc>) -> String {
        brief(elapsed(since, self.state.now))
    }

    /// For a part, the family that it is of.
    pub fn family(self, id: &FamilyId) -> Option<&'a FamilyRow> {
        let (families, id) = (&self.state.model.families, id.whole());
        families.binary_search_by(|family| family.id.cmp(&id)).ok().map(|index| &families[index])
    }

    pub fn family_name(self, id: &FamilyId) -> &'a str {
        self.family(id).map_or("an emptied family", |family| &family.label)
    }

    pub fn document_name(self, id: &DocumentId) -> &'a str {
        self.state
            .documents
            .iter()
            .find(|document| document.id == *id)
            .map_or("a document", |document| &document.name)
    }

    pub fn number(self, number: u64) -> Span<'static> {
        self.theme.text(grouped(number))
    }

    pub fn family_state(self, state: FamilyState) -> Span<'static> {
        let (sign, style) = match state {
            FamilyState::Parked => ('◆', self.theme.warning),
            FamilyState::Pending => ('◐', self.theme.accent),
            FamilyState::Assigned => ('+', self.theme.good),
            FamilyState::Retained => ('✓', self.theme.good),
            FamilyState::RawOnly => ('○', self.theme.muted),
        };
        Span::styled(format!("{sign} {}", state.word()), style)
    }

    /// `text` after the level's sign, in its colour.
    pub fn leveled(self, level: Level, text: &str) -> Span<'static> {
        match level {
            Level::Info => self.theme.muted(format!("· {text}")),
            Level::Warning => self.theme.warning(format!("▲ {text}")),
            Level::Error => self.theme.bad(format!("✗ {text}")),
        }
    }
}

/// The inside of one pane or dialog.
pub struct PaneCanvas<'a> {
    pub ui: UiContext<'a>,
    pub area: Rect,
    pub buf: &'a mut Buffer,
    pub focused: bool,
}

impl PaneCanvas<'_> {
    /// The area within the margins that tables keep for their selection mark.
    pub fn padded(&self) -> Rect {
        self.area.inner(Margin::new(1, 0))
    }

    pub fn prose(&mut self, prose: &Prose, scroll: &mut Scroll) {
        prose.render(self.padded(), self.buf, scroll);
    }

    /// Says why there is nothing to show.
    pub fn explain(&mut self, message: &str) {
        self.prose(&Prose::muted(self.ui.theme, message), &mut Scroll::default());
    }

    /// Draws `prose` at the top, and leaves the canvas covering what is below it.
    pub fn lead(&mut self, prose: &Prose) {
        let height = prose.height(self.padded().width).min(self.area.height / 2);
        let top = self.take(height);
        prose.render(top, self.buf, &mut Scroll::default());
    }

    /// Gives up the top rows, and returns them without their margins.
    pub fn take(&mut self, rows: u16) -> Rect {
        let height = rows.min(self.area.height);
        let top = Rect { height, ..self.padded() };
        self.area =
            Rect { y: self.area.y + height, height: self.area.height - height, ..self.area };
        top
    }
}

/// `1 table`, `1,200 tables`, `2 families`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    let noun: Cow<str> = match noun.strip_suffix('y') {
        _ if number == 1 => noun.into(),
        Some(stem) => format!("{stem}ies").into(),
        None => format!("{noun}s").into(),
    };
    format!("{} {noun}", grouped(number))
}

/// `p. 4`, or `pp. 4–6` for a table that runs on.
pub fn pages(pages: &[u32]) -> String {
    match pages {
        [] => String::new(),
        [only] => format!("p. {only}"),
        [first, .., last] => format!("pp. {first}–{last}"),
    }
}
