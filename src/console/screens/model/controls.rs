//! The Model screen's panes and keys.

use crate::console::content::MarkScope;
use crate::console::keys::{KeySection, bind, change, mark_all};
use crate::console::operations::undo;
use crate::console::screen::Pane;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ModelPane {
    #[default]
    Types,
    Properties,
    Versions,
    Diff,
    Links,
    Silent,
}

impl Pane for ModelPane {
    fn title(self) -> &'static str {
        match self {
            Self::Types => "ObjectTypes",
            Self::Properties => "Properties",
            Self::Versions => "Versions",
            Self::Diff => "Changes",
            Self::Links => "Links",
            Self::Silent => "Documents in no view",
        }
    }
}

#[derive(Clone, Copy)]
pub enum ModelVerb {
    Open,
    Rename,
    Merge,
    Retire,
    Fill,
    Retype,
    Alias,
    Mark(MarkScope),
    Compare,
    Undo,
}

#[rustfmt::skip]
pub fn keys() -> Vec<KeySection<ModelVerb, ModelPane>> {
    use {ModelPane as P, ModelVerb as V};
    vec![
        KeySection::new("Model", [
            bind("Enter", V::Open, "rows", "Open the ObjectType's view").only(&[P::Types]),
            change("e", V::Rename, "rename", "Rename the ObjectType or property").only(&[P::Types, P::Properties]),
            change("m", V::Merge, "merge", "Merge it, or the marked ObjectTypes, into another").only(&[P::Types, P::Properties]),
            change("r", V::Retire, "retire", "Retire the ObjectType, or all that are marked").only(&[P::Types]),
            change("i", V::Fill, "fill", "Fill a property, or a new one, from a fact, a title or a constant").only(&[P::Types, P::Properties]),
            change("T", V::Retype, "retype", "Give the property another type").only(&[P::Properties]),
            change("a", V::Alias, "alias", "Show one value of a text property as another").only(&[P::Properties]),
            bind("Space", V::Mark(MarkScope::Selected), "mark", "Mark or unmark the ObjectType").only(&[P::Types]),
            mark_all(V::Mark(MarkScope::All)).only(&[P::Types]),
            bind("Space", V::Compare, "compare from", "Compare other versions with this one").only(&[P::Versions]),
            undo::key(V::Undo),
        ]),
    ]
}
