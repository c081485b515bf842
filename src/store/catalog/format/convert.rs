//! Between a live value and its stored form.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;

use crate::model::address::Numbering;
use crate::model::correction::Likeness;
use crate::model::ids::{DecisionId, DocumentId, FamilyId, FindingId, ItemId, LoadSeq, TableId};
use crate::model::recipe::Packs;
use crate::model::sample::Sample;

pub trait Store {
    type Form: Serialize;

    fn store(&self) -> Self::Form;
}

pub trait Restore: Store {
    fn restore(form: Self::Form) -> Self;
}

/// Declares stored forms, each `for` a live type, with the conversions both ways. A tuple variant
/// names its fields, since a macro cannot make names up.
macro_rules! stored {
    ($($(#[$meta:meta])* $kind:ident $form:ident for $module:ident::$live:ident $body:tt)*) => {$(
        stored!(@$kind [$(#[$meta])*] $form $module::$live $body);
    )*};
    (@struct [$($meta:tt)*] $form:ident $module:ident::$live:ident {
        $($(#[$on_field:meta])* $field:ident: $type:ty),* $(,)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        $($meta)*
        pub struct $form {
            $($(#[$on_field])* $field: $type),*
        }

        impl super::convert::Store for $module::$live {
            type Form = $form;

            fn store(&self) -> $form {
                $form { $($field: super::convert::Store::store(&self.$field)),* }
            }
        }

        impl super::convert::Restore for $module::$live {
            fn restore(form: $form) -> Self {
                Self { $($field: super::convert::Restore::restore(form.$field)),* }
            }
        }
    };
    (@enum [$($meta:tt)*] $form:ident $module:ident::$live:ident {$(
        $(#[$on_variant:meta])* $variant:ident
        $(($($item:ident: $item_type:ty),*))?
        $({ $($(#[$on_field:meta])* $field:ident: $type:ty),* $(,)? })?
    ),* $(,)?}) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "snake_case")]
        $($meta)*
        pub enum $form {$(
            $(#[$on_variant])* $variant $(($($item_type),*))? $({ $($(#[$on_field])* $field: $type),* })?
        ),*}

        impl super::convert::Store for $module::$live {
            type Form = $form;

            fn store(&self) -> $form {
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => $form::$variant
                        $(($(super::convert::Store::store($item)),*))?
                        $({ $($field: super::convert::Store::store($field)),* })?
                ),*}
            }
        }

        impl super::convert::Restore for $module::$live {
            fn restore(form: $form) -> Self {
                match form {$(
                    $form::$variant $(($($item),*))? $({ $($field),* })? => Self::$variant
                        $(($(super::convert::Restore::restore($item)),*))?
                        $({ $($field: super::convert::Restore::restore($field)),* })?
                ),*}
            }
        }
    };
}
pub(super) use stored;

macro_rules! as_it_is {
    ($($plain:ty),*) => {$(
        impl Store for $plain {
            type Form = Self;

            fn store(&self) -> Self {
                self.clone()
            }
        }

        impl Restore for $plain {
            fn restore(form: Self) -> Self {
                form
            }
        }
    )*};
}
as_it_is!(
    bool,
    char,
    u8,
    u32,
    u64,
    usize,
    i16,
    f32,
    f64,
    String,
    [String; 2],
    [f32; 4],
    Range<u32>
);
as_it_is!((u32, u32, String));

macro_rules! as_what_it_wraps {
    ($($wrapper:ident: $inner:ty),*) => {$(
        impl Store for $wrapper {
            type Form = $inner;

            fn store(&self) -> $inner {
                self.0.clone()
            }
        }

        impl Restore for $wrapper {
            fn restore(form: $inner) -> Self {
                Self(form)
            }
        }
    )*};
}
as_what_it_wraps!(DocumentId: String, FamilyId: String, TableId: String, FindingId: String);
as_what_it_wraps!(DecisionId: i64, ItemId: i64, LoadSeq: i64);
as_what_it_wraps!(Likeness: String, Packs: Vec<String>, Numbering: Vec<(usize, usize)>);

impl Store for Sample {
    type Form = Vec<String>;

    fn store(&self) -> Vec<String> {
        self.values().map(str::to_owned).collect()
    }
}

impl Restore for Sample {
    fn restore(values: Vec<String>) -> Self {
        values.into()
    }
}

impl<T: Store + ?Sized> Store for &T {
    type Form = T::Form;

    fn store(&self) -> T::Form {
        T::store(self)
    }
}

impl<T: Store> Store for Option<T> {
    type Form = Option<T::Form>;

    fn store(&self) -> Self::Form {
        self.as_ref().map(T::store)
    }
}

impl<T: Restore> Restore for Option<T> {
    fn restore(form: Self::Form) -> Self {
        form.map(T::restore)
    }
}

impl<A: Store, B: Store> Store for (A, B) {
    type Form = (A::Form, B::Form);

    fn store(&self) -> Self::Form {
        (self.0.store(), self.1.store())
    }
}

impl<A: Restore, B: Restore> Restore for (A, B) {
    fn restore((a, b): Self::Form) -> Self {
        (A::restore(a), B::restore(b))
    }
}

impl<T: Store> Store for [T] {
    type Form = Vec<T::Form>;

    fn store(&self) -> Self::Form {
        self.iter().map(T::store).collect()
    }
}

impl<T: Store> Store for Vec<T> {
    type Form = Vec<T::Form>;

    fn store(&self) -> Self::Form {
        self.as_slice().store()
    }
}

impl<T: Restore> Restore for Vec<T> {
    fn restore(form: Self::Form) -> Self {
        form.into_iter().map(T::restore).collect()
    }
}

impl<T: Store> Store for BTreeSet<T> {
    type Form = Vec<T::Form>;

    fn store(&self) -> Self::Form {
        self.iter().map(T::store).collect()
    }
}

impl<T: Restore + Ord> Restore for BTreeSet<T> {
    fn restore(form: Self::Form) -> Self {
        form.into_iter().map(T::restore).collect()
    }
}

impl<K: Store<Form: Ord>, V: Store> Store for BTreeMap<K, V> {
    type Form = BTreeMap<K::Form, V::Form>;

    fn store(&self) -> Self::Form {
        self.iter().map(|(key, value)| (key.store(), value.store())).collect()
    }
}

impl<K: Restore<Form: Ord> + Ord, V: Restore> Restore for BTreeMap<K, V> {
    fn restore(form: Self::Form) -> Self {
        form.into_iter().map(|(key, value)| (K::restore(key), V::restore(value))).collect()
    }
}
