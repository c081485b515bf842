//! Which columns might mean the same thing, and which of those questions are already answered.
//!
//! [`candidates`] finds groups of columns that resemble each other, and [`Cache`] settles a group
//! from earlier verdicts or turns it into an [`Inquiry`]. Confirming is the advisor's job.

mod cache;
mod candidates;
mod content;
mod index;
mod inquiry;
mod lexicon;
mod name;
mod signature;
#[cfg(test)]
pub(crate) mod testing;

pub use cache::{Cache, Standing};
pub use candidates::candidates;
pub use content::Kind;
pub use index::{Index, Key};
pub use inquiry::Inquiry;
pub use name::{Name, is_filler, singular, words};
pub use signature::{Evidence, Signature};
