//! What a user can start from a screen, each as the dialogs that lead to its command.

pub mod chosen;
pub mod corrections;
pub mod facts;
pub mod fill;
pub mod ingest;
mod mapping;
pub mod on_call;
pub mod reassign;
pub mod retire;
pub mod settle;
pub mod source;
pub mod undo;
