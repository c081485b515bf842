//! What each key means where. The same bindings feed dispatch, the footer, help and the manual.
//!
//! A screen brings its own bindings, and `table` has all the others.

mod binding;
mod table;
mod verbs;

pub use self::binding::{KeyBinding, KeySection, bind, change, mark_all};
pub use self::table::{DIGITS, KeyScope, digits, sections};
pub use self::verbs::{AppVerb, BindingIndex, DialogVerb, Verb};
