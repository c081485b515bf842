//! The console's only connection to the rest: states come in, commands go out, replies return.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};

use crate::model::diff::Change;
use crate::model::ids::{FamilyId, ItemId, Version};
use crate::model::ontology::Mapping;
use crate::model::review::Action;
use crate::model::rows::Rows;
use crate::monitor::detail::{FamilyDetail, ItemDetail, TypeDetail};
use crate::monitor::state::State;

#[derive(Debug)]
pub struct Link {
    /// A new state arrives several times a second while anything moves, and once a second otherwise.
    pub states: watch::Receiver<Arc<State>>,
    pub commands: mpsc::UnboundedSender<Command>,
    pub replies: mpsc::UnboundedReceiver<Reply>,
    /// Present in a demo.
    pub narration: Option<watch::Receiver<Narration>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Order(Order),
    Add(PathBuf),
    /// Replaces any query that is still running.
    Query(String),
    CancelQuery,
    /// Writes a result as CSV, to a file that does not exist yet.
    Save {
        rows: Arc<Rows>,
        path: PathBuf,
    },
    Fetch(Fetch),
    PauseDemo(bool),
}

/// A change to the knowledgebase, which is answered by one line.
#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    /// Each action is decided on its own, in order.
    Decide {
        actions: Vec<Action>,
        note: String,
    },
    /// Refused unless this is still the latest decision.
    Undo {
        decision: i64,
    },
    /// Puts a raw-only family to the advisor again.
    Reconsider(FamilyId),
    /// By the document's name, as is `Remove`.
    Retry(String),
    Remove(String),
    PauseIngest(bool),
    RunRound,
    CancelRound,
    /// Refused unless this token still holds the lease.
    ReleaseLease {
        token: String,
    },
}

/// A request for detail. It changes nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Fetch {
    Family(FamilyId),
    Type(String),
    Item(ItemId),
    Diff {
        from: Version,
        to: Version,
    },
    /// Where a family's columns would go in an ObjectType, which may be new.
    Mapping {
        family: FamilyId,
        to: String,
    },
    /// Earlier statements from the SQL screen.
    History,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// A command worked; one line says what it did.
    Done(String),
    /// A command failed or was refused; one line says why.
    Refused(String),
    Rows {
        sql: String,
        result: Result<Arc<Rows>, String>,
        took: Duration,
    },
    Family(Box<FamilyDetail>),
    Type(TypeDetail),
    Item(ItemDetail),
    Diff {
        from: Version,
        to: Version,
        changes: Vec<Change>,
    },
    Mapping {
        family: FamilyId,
        to: String,
        mapping: Mapping,
    },
    /// Oldest first.
    History(Vec<String>),
}

/// What a demo tells its viewer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Narration {
    pub caption: String,
    /// Says how the run is slowed for watching, such as `paced 1×`. It is always on screen.
    pub pacing: String,
    pub paused: bool,
    /// Rises with each new cue, so that the console follows each once.
    pub step: u32,
    pub cue: Option<Cue>,
}

/// Where a demo wants the viewer to look. The console ignores it while a dialog is open.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// By its key, 1 to 8.
    Screen(u8),
    /// Opens the SQL screen with this statement, and runs it.
    Query(String),
}
