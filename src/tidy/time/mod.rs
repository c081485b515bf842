//! Periods, as headers and captions word them.

mod period;
mod timeline;
mod title;
mod wording;

pub use self::period::{Calendar, Mention, Period, habits, mentions};
pub use self::timeline::Timeline;
pub use self::title::{dated_part, year_of_title};
pub use self::wording::{Anchor, Timed, words_a_period};
