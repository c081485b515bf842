//! What drawing and planning may know, and the signs that screens share.

use chrono::{DateTime, FixedOffset, Utc};
use ratatui::text::Span;
use strata_widgets::Theme;
use strata_widgets::text::grouped;

use crate::model::activity::{Severity, brief, elapsed};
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
    pub fn leveled(self, level: Severity, text: &str) -> Span<'static> {
        match level {
            Severity::Info => self.theme.muted(format!("· {text}")),
            Severity::Warning => self.theme.warning(format!("▲ {text}")),
            Severity::Error => self.theme.bad(format!("✗ {text}")),
        }
    }
}
