//! The Locks screen's panes and keys.

use crate::console::keys::{KeySection, bind};
use crate::console::operations::on_call::{self, OnCallVerb};
use crate::console::screen::Pane;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum LocksPane {
    #[default]
    Holders,
    Lease,
    Timeline,
    Holds,
    Rounds,
}

impl Pane for LocksPane {
    fn title(self) -> &'static str {
        match self {
            Self::Holders => "Lock holders",
            Self::Lease => "Round lock",
            Self::Timeline => "Timeline",
            Self::Holds => "Recent holds",
            Self::Rounds => "Recent rounds",
        }
    }
}

#[derive(Clone, Copy)]
pub enum LocksVerb {
    Shorter,
    Longer,
    OnCall(OnCallVerb),
}

#[rustfmt::skip]
pub fn keys() -> Vec<KeySection<LocksVerb, LocksPane>> {
    use LocksVerb as V;
    vec![
        on_call::keys(V::OnCall),
        KeySection::new("Locks", [
            bind("+ =", V::Shorter, "closer", "Show less time in the timeline"),
            bind("-", V::Longer, "wider", "Show more time in the timeline"),
        ]),
    ]
}
