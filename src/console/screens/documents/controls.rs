//! The Documents screen's panes and keys.

use crate::console::keys::{KeySection, bind, change};
use crate::console::operations::{ingest, undo};
use crate::console::screen::Pane;
use crate::console::screens::tables::{self, TableVerb};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum DocumentsPane {
    #[default]
    Documents,
    Tables,
    Document,
    Events,
}

impl Pane for DocumentsPane {
    fn title(self) -> &'static str {
        match self {
            Self::Documents => "Documents",
            Self::Tables => "Tables",
            Self::Document => "Detail",
            Self::Events => "Event log",
        }
    }
}

#[derive(Clone, Copy)]
pub enum DocumentsVerb {
    Open,
    Add,
    EditFacts,
    LoadFacts,
    Retry,
    Remove,
    PauseIngest,
    Undo,
    Table(TableVerb),
}

#[rustfmt::skip]
pub fn keys() -> Vec<KeySection<DocumentsVerb, DocumentsPane>> {
    use {DocumentsPane as P, DocumentsVerb as V};
    const DOCUMENT_PANES: &[P] = &[P::Documents, P::Document, P::Events];
    vec![
        tables::keys(V::Table, &[P::Tables], &[P::Tables]),
        KeySection::new("Documents", [
            bind("Enter", V::Open, "tables", "Go to the document's tables").only(&[P::Documents]),
            ingest::add_key(V::Add),
            change("e", V::EditFacts, "facts", "Set one of the document's facts, such as its party"),
            change("E", V::LoadFacts, "", "Set many documents' facts from a CSV"),
            change("r", V::Retry, "read again", "Read the document again").only(DOCUMENT_PANES),
            change("d Delete", V::Remove, "remove", "Remove the document and its rows").only(DOCUMENT_PANES),
            ingest::pause_key(V::PauseIngest),
            undo::key(V::Undo),
        ]),
    ]
}
