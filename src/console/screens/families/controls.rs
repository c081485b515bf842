//! The Families screen's panes and keys.

use crate::console::keys::{KeySection, bind, change};
use crate::console::operations::undo;
use crate::console::screen::Pane;
use crate::console::screens::tables::{self, TableVerb};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum FamiliesPane {
    #[default]
    Families,
    Description,
    Columns,
    Samples,
    Tables,
}

impl Pane for FamiliesPane {
    fn title(self) -> &'static str {
        match self {
            Self::Families => "Families",
            Self::Description => "Description",
            Self::Columns => "Columns",
            Self::Samples => "Sample rows",
            Self::Tables => "Tables",
        }
    }
}

#[derive(Clone, Copy)]
pub enum FamiliesVerb {
    Open,
    Reassign,
    Retire,
    Reconsider,
    Undo,
    Table(TableVerb),
}

#[rustfmt::skip]
pub fn keys() -> Vec<KeySection<FamiliesVerb, FamiliesPane>> {
    use {FamiliesPane as P, FamiliesVerb as V};
    const FAMILY_PANES: &[P] = &[P::Families, P::Description, P::Columns, P::Samples];
    vec![
        tables::keys(V::Table, &[P::Tables], &[P::Tables, P::Families]),
        KeySection::new("Families", [
            bind("Enter", V::Open, "rows", "Open the family's rows").only(&[P::Families, P::Description]),
            change("m", V::Reassign, "reassign", "Reassign the family or all that are marked, or name a headerless one's columns").only(FAMILY_PANES),
            change("r", V::Retire, "retire", "Retire the family: it becomes raw-only").only(FAMILY_PANES),
            change("A", V::Reconsider, "ask again", "Put a raw-only family to the advisor again").only(FAMILY_PANES),
            undo::key(V::Undo),
        ]),
    ]
}
