//! The console's only connection to the rest: states come in, commands go out, replies return.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};

use crate::model::diff::Change;
use crate::model::ids::{DecisionId, DocumentId, FamilyId, FindingId, ItemId, Version};
use crate::model::ontology::{Mapping, Placement};
use crate::model::preview::Preview;
use crate::model::printout::{Pointer, Traced};
use crate::model::review::{Action, Extras};
use crate::model::rows::Rows;
use crate::monitor::detail::{DocumentDetail, FamilyDetail, ItemDetail, TypeDetail};
use crate::monitor::state::State;

#[derive(Debug)]
pub struct ConsoleLink {
    /// A new state arrives several times a second while anything moves, and once a second otherwise.
    pub states: watch::Receiver<Arc<State>>,
    pub commands: mpsc::UnboundedSender<ConsoleCommand>,
    pub replies: mpsc::UnboundedReceiver<ConsoleReply>,
    /// Present in a demo.
    pub narration: Option<watch::Receiver<Narration>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConsoleCommand {
    Change(KbChange),
    Add(PathBuf),
    /// Replaces any query that is still running.
    Query(String),
    CancelQuery,
    /// Writes a result as CSV, to a file that does not exist yet.
    Save {
        rows: Arc<Rows>,
        path: PathBuf,
    },
    /// Opens the document in the user's own viewer, at that page.
    OpenFile(Pointer),
    /// Asks what a table of facts would set. The answer is [`ConsoleReply::Ask`].
    ReadFacts(PathBuf),
    Fetch(Fetch),
    PauseDemo(bool),
}

/// A change to the knowledgebase, which is answered by one line.
#[derive(Clone, Debug, PartialEq)]
pub enum KbChange {
    /// The actions are decided in order, and share one version.
    Decide {
        actions: Vec<Action>,
        note: String,
    },
    Dismiss {
        findings: Vec<FindingId>,
        note: String,
    },
    /// Refused unless this is still the latest decision.
    Undo {
        decision: DecisionId,
    },
    /// Puts a raw-only family to the advisor again.
    Reconsider(FamilyId),
    /// By the document's name, as is `Remove`.
    Retry(String),
    Remove(String),
    Reread(DocumentId),
    PauseIngest(bool),
    StepRound,
    /// Refused unless this PID is still a foreign holder.
    Evict(u32),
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
    Placement(Box<MappingChoices>),
    Document(String),
    /// For the source dialog, and for a pane. Each replaces the last of its kind that is unanswered.
    Source(Pointer),
    Beside(Pointer),
    Preview(Vec<Action>),
    /// The paths that start like this.
    Paths(String),
    /// Earlier statements from the SQL screen.
    History,
}

/// What a steward has chosen so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MappingChoices {
    pub family: FamilyId,
    pub to: String,
    pub mapping: Mapping,
    pub extras: Extras,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConsoleReply {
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
    Placement(Box<MappingChoices>, Result<Placement, String>),
    Document(DocumentDetail),
    Source(Pointer, Result<Arc<Traced>, String>),
    /// It may come twice: at once, and then with rows from the warehouse.
    Preview(Vec<Action>, Result<Arc<Preview>, String>),
    /// What was typed, and the paths that it may be the start of. A folder's ends in `/`.
    Paths(String, Vec<String>),
    /// Decisions for the steward to confirm.
    Ask(Vec<Action>),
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

/// Where a demo wants the viewer to look. The console ignores it while the viewer is in a dialog.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// By the name on its tab.
    Screen(&'static str),
    /// Opens the SQL screen with this statement, and runs it.
    Query(String),
    /// These two open the Review screen: on its findings, or on a family's parked change.
    Findings,
    Parked(FamilyId),
    /// These two open a dialog, which the next cue closes unless the viewer has pressed a key.
    Source(Pointer),
    Ask(Vec<Action>),
}
