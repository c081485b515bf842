//! The screens. This is the only place that lists them.

mod budget;
mod documents;
mod families;
mod locks;
mod model;
mod overview;
mod review;
mod sql;
mod tables;

use super::host::{HostedScreen, host};
use super::keys::DIGITS;

/// In the order of their tabs and digits. The console opens on the first.
const SCREENS: &[fn() -> Box<dyn HostedScreen>] = &[
    host::<overview::OverviewScreen>,
    host::<locks::LocksScreen>,
    host::<families::FamiliesScreen>,
    host::<budget::BudgetScreen>,
    host::<review::ReviewScreen>,
    host::<model::ModelScreen>,
    host::<sql::SqlScreen>,
    host::<documents::DocumentsScreen>,
];

const _: () = assert!(SCREENS.len() <= DIGITS.len(), "each screen needs a digit");

pub fn all() -> Vec<Box<dyn HostedScreen>> {
    SCREENS.iter().map(|host| host()).collect()
}
