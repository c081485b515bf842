//! Periods, as headers and captions word them.

mod commencement;
mod months;
mod period;
mod title;
mod wording;

pub use self::commencement::{Offset, Placing};
pub use self::months::months;
pub use self::period::{Calendar, Mention, Period, habits, mentions};
pub use self::title::{dated_part, year_of_title};
pub use self::wording::{CalendarTie, Timed, words_a_period};
