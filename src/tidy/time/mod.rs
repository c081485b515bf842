//! Periods, as headers and captions word them.

mod period;
mod timeline;
mod wording;

pub use self::period::{Calendar, Period, habits};
pub use self::timeline::Timeline;
pub use self::wording::{Anchor, Timed, words_a_period};
