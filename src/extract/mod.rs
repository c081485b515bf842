//! A file's bytes become grids, as printed.

mod layout;
mod pdf;

/// How far a reader has come. Each report also tells the supervisor that the reader still lives,
/// so a reader reports at least once a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Progress {
    pub done: u32,
    pub total: u32,
    /// The pages being counted are scans going through OCR.
    pub ocr: bool,
}

pub type Report<'a> = &'a (dyn Fn(Progress) + Sync);

/// Why a file cannot be read. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExtractError {
    #[error("it is password-protected; save a copy without the password")]
    Encrypted,
    #[error("it is not a readable {kind}: {cause}")]
    Corrupt { kind: &'static str, cause: String },
    #[error("it has more than the limit of {limit} {what}")]
    TooLarge { what: &'static str, limit: u64 },
}
