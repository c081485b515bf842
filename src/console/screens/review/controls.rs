//! The Review screen's panes and keys.

use crate::console::content::MarkScope;
use crate::console::keys::{KeySection, bind, change, mark_all};
use crate::console::screen::Pane;
use crate::model::review::Settlement;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ReviewPane {
    #[default]
    Queue,
    Item,
    Mapping,
    Findings,
    Finding,
    Printed,
    Decisions,
}

impl Pane for ReviewPane {
    fn title(self) -> &'static str {
        match self {
            Self::Queue => "Review queue",
            Self::Item => "Why it is parked",
            Self::Mapping => "Mapping",
            Self::Findings => "Findings",
            Self::Finding => "What differs",
            Self::Printed => "As printed",
            Self::Decisions => "Decision log",
        }
    }
}

#[derive(Clone, Copy)]
pub enum ReviewVerb {
    Settle(Settlement),
    Source,
    Remedy,
    Dismiss,
    Reassign,
    OtherQueue,
    Note,
    Undo,
    Mark(MarkScope),
    MarkDocument,
    Rows,
}

#[rustfmt::skip]
pub fn keys() -> Vec<KeySection<ReviewVerb, ReviewPane>> {
    use {ReviewPane as P, ReviewVerb as V};
    const ITEM_PANES: &[P] = &[P::Queue, P::Item, P::Mapping];
    const FINDING_PANES: &[P] = &[P::Findings, P::Finding];
    vec![
        KeySection::new("Review", [
            change("a", V::Settle(Settlement::Accept), "accept", "Accept the selected item, or all that are marked").only(ITEM_PANES),
            change("r", V::Settle(Settlement::Retire), "retire", "Retire the family: it becomes raw-only").only(ITEM_PANES),
            change("x", V::Settle(Settlement::Keep), "keep", "Keep the model as it is").only(ITEM_PANES),
            bind("Enter", V::Source, "source", "Show the finding where it is printed").only(FINDING_PANES),
            change("a", V::Remedy, "accept", "Make the correction that the finding comes with").only(FINDING_PANES),
            change("x", V::Dismiss, "dismiss", "Dismiss the finding, or all that are marked").only(FINDING_PANES),
            change("m", V::Reassign, "reassign", "Choose the ObjectType and correct the mapping"),
            bind("F", V::OtherQueue, "other queue", "Go from the parked changes to the findings, or back"),
            change("n", V::Note, "note", "Write the note that the decision will carry").only(ITEM_PANES),
            change("u", V::Undo, "undo", "Undo the latest decision; in the log, all back to the selected one"),
            bind("Space", V::Mark(MarkScope::Selected), "mark", "Mark or unmark the item or finding"),
            bind("d", V::MarkDocument, "mark document", "Mark or unmark all those of its document"),
            mark_all(V::Mark(MarkScope::All)),
            bind("Enter", V::Rows, "rows", "Open the family's raw rows").only(&[P::Queue, P::Item]),
        ]),
    ]
}
