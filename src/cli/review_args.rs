//! The command line of `strata review`.

use clap::{Args, Subcommand};

use super::correct;
use super::reassign::Reassignment;
use super::shared_args::{Note, property, source};
use crate::model::shaping::ValueSource;
use crate::model::value::TypeChoice;

#[derive(Debug, Subcommand)]
pub enum ReviewCommand {
    /// List the open items
    List,
    #[command(flatten)]
    Decide(DecideCommand),
    /// List the decisions
    Log,
}

#[derive(Debug, Subcommand)]
pub enum DecideCommand {
    /// Make the parked change, or the correction that a finding comes with
    Accept(SettleArgs),
    /// Make the family raw-only; no data is deleted
    Retire(SettleArgs),
    /// Leave the model as it is
    Keep(SettleArgs),
    /// Put any family, or some of its tables, into an ObjectType; a new name creates one
    Reassign(Box<Reassignment>),
    /// Rename an ObjectType, or with TYPE.PROPERTY one of its properties
    Rename {
        #[arg(value_name = "TYPE[.PROPERTY]")]
        target: String,
        name: String,
        #[command(flatten)]
        note: Note,
    },
    /// Show one value of a text property as another, or say what a period's wording gives period_date,
    /// period_year or period_months; an empty alias removes it
    Alias {
        #[arg(value_name = "TYPE.PROPERTY", value_parser = property)]
        target: (String, String),
        value: String,
        alias: String,
        #[command(flatten)]
        note: Note,
    },
    /// Join two ObjectTypes, or with TYPE.PROPERTY two properties of one
    Merge {
        #[arg(value_name = "TYPE[.PROPERTY]")]
        from: String,
        #[arg(long, value_name = "TYPE|PROPERTY")]
        into: String,
        #[command(flatten)]
        note: Note,
    },
    /// Give a property another type
    Retype {
        #[arg(value_name = "TYPE.PROPERTY", value_parser = property)]
        target: (String, String),
        #[arg(value_enum, value_name = "TYPE")]
        to: TypeChoice,
        #[command(flatten)]
        note: Note,
    },
    /// Give a property, which may be new, a value wherever it has none; with no flag, stop that
    Fill {
        #[arg(value_name = "TYPE.PROPERTY", value_parser = property)]
        target: (String, String),
        /// `caption`, `section`, or a fact of the document, as in `fact:party`
        #[arg(long, value_parser = source, value_name = "SOURCE")]
        from: Option<ValueSource>,
        /// One value for all
        #[arg(long, conflicts_with = "from", allow_hyphen_values = true)]
        value: Option<String>,
        #[command(flatten)]
        note: Note,
    },
    /// Correct a cell
    Set(correct::SetArgs),
    /// Correct how a table is laid out or written
    Layout(Box<correct::LayoutArgs>),
    /// Read as a table the lines of a PDF's page that are in none
    Page(correct::PageArgs),
    /// Set a fact of a document, or many from a file
    Fact(correct::FactArgs),
    /// Close findings that need nothing done
    Dismiss(DismissArgs),
    /// Put a raw-only family to the advisor again, and run a round
    Reconsider { family: String },
    /// Revert the latest decision and reopen its item
    Undo,
}

#[derive(Debug, Args)]
pub struct SettleArgs {
    /// Item numbers; `accept` also takes a finding, and `retire` any family, table or ObjectType
    #[arg(value_name = "ID", required_unless_present = "all")]
    pub ids: Vec<String>,
    /// Every open item
    #[arg(long, conflicts_with = "ids")]
    pub all: bool,
    #[command(flatten)]
    pub note: Note,
}

#[derive(Debug, Args)]
pub struct DismissArgs {
    /// Their ids in `strata findings`
    #[arg(value_name = "ID", required_unless_present = "all")]
    pub ids: Vec<String>,
    /// Every open finding
    #[arg(long, conflicts_with = "ids")]
    pub all: bool,
    #[command(flatten)]
    pub note: Note,
}
