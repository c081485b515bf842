//! Which columns might mean the same thing, and which of those questions are already answered.
//!
//! [`candidates`] finds groups of columns that resemble each other, and [`Cache`] settles a group
//! from earlier verdicts or turns it into an [`Inquiry`]. Confirming is the advisor's job,
//! within what [`Contrasts`] allow.

mod cache;
mod candidates;
mod content;
mod index;
mod inquiry;
mod name;
mod sameness;
mod signature;
#[cfg(test)]
pub(crate) mod testing;

pub use cache::{Cache, GroupStanding};
pub use candidates::candidates;
pub use content::{Content, ContentKind};
pub use index::{Index, Key, key};
pub use inquiry::{Inquiry, Reach};
pub use name::{Name, is_filler, words};
pub use sameness::{Contrasts, Relation};
pub use signature::{MatchEvidence, Signature};
