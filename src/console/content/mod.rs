//! The stateful pieces that fill panes and dialogs.

mod arrangement;
mod fetched;
mod field;
mod grid;
mod list;
mod pane;
mod printout;

pub use self::fetched::Fetched;
pub use self::field::{TextField, completion};
pub use self::grid::ValueGrid;
pub use self::list::{ListSpec, MarkScope, RowList, SortKey};
pub use self::pane::{PaneContent, RowDetails};
pub use self::printout::PrintoutViewer;
