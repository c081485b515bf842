//! How model types are written in catalog columns.

use chrono::{DateTime, Utc};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Result, Row, RowIndex, ToSql};
use serde::de::{DeserializeOwned, IntoDeserializer};

use super::format::{Restore, Store};
use crate::model::activity::{FaultSource, Mode, Phase, RoundOutcome, Severity};
use crate::model::ids::{
    DecisionId, DocumentId, FamilyId, FindingId, IntentId, ItemId, LoadSeq, MatchId, RoundId,
    TableId, Version,
};
use crate::model::listing::Stage;
use crate::model::succession::Ruling;
use crate::model::table::Totals;
use crate::model::words::word;

/// A value in its stored form.
pub struct Json<T>(pub T);

impl<T: Restore<Form: DeserializeOwned>> Json<T> {
    pub fn get(row: &Row<'_>, column: impl RowIndex) -> Result<T> {
        row.get::<_, Self>(column).map(|json| json.0)
    }

    pub fn optional(row: &Row<'_>, column: impl RowIndex) -> Result<Option<T>> {
        Ok(row.get::<_, Option<Self>>(column)?.map(|json| json.0))
    }
}

pub fn to_json(value: &impl Store) -> Result<String> {
    serde_json::to_string(&value.store())
        .map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))
}

impl<T: Store> ToSql for Json<T> {
    fn to_sql(&self, slot: Assign<'_>) -> Result<()> {
        to_json(&self.0)?.as_str().to_sql(slot)
    }
}

impl<T: Restore<Form: DeserializeOwned>> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let form = serde_json::from_str(value.as_str()?).map_err(FromSqlError::other)?;
        Ok(Self(T::restore(form)))
    }
}

pub struct Millis(pub DateTime<Utc>);

impl Millis {
    pub fn now() -> Self {
        Self(Utc::now())
    }

    pub fn get(row: &Row<'_>, column: &str) -> Result<DateTime<Utc>> {
        row.get::<_, Self>(column).map(|time| time.0)
    }

    pub fn optional(row: &Row<'_>, column: &str) -> Result<Option<DateTime<Utc>>> {
        Ok(row.get::<_, Option<Self>>(column)?.map(|time| time.0))
    }
}

impl ToSql for Millis {
    fn to_sql(&self, slot: Assign<'_>) -> Result<()> {
        self.0.timestamp_millis().to_sql(slot)
    }
}

impl FromSql for Millis {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let millis = value.as_i64()?;
        DateTime::from_timestamp_millis(millis).map(Self).ok_or(FromSqlError::OutOfRange(millis))
    }
}

/// Ids are stored as what they wrap.
macro_rules! stored_as_inner {
    ($($id:ty),*) => {$(
        impl rusqlite::ToSql for $id {
            fn to_sql(&self, slot: rusqlite::types::Assign<'_>) -> rusqlite::Result<()> {
                self.0.to_sql(slot)
            }
        }

        impl rusqlite::types::FromSql for $id {
            fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
                rusqlite::types::FromSql::column_result(value).map(Self)
            }
        }
    )*};
}
pub(super) use stored_as_inner;
stored_as_inner!(DocumentId, TableId, FamilyId, FindingId, MatchId);
stored_as_inner!(DecisionId, IntentId, ItemId, LoadSeq, RoundId, Version);

/// Plain enums are stored as the names of their forms.
macro_rules! stored_as_word {
    ($($word:ty),*) => {$(
        impl ToSql for $word {
            fn to_sql(&self, slot: Assign<'_>) -> Result<()> {
                word(&self.store()).as_str().to_sql(slot)
            }
        }

        impl FromSql for $word {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                serde::Deserialize::deserialize(value.as_str()?.into_deserializer())
                    .map(Self::restore)
                    .map_err(|cause: serde::de::value::Error| FromSqlError::other(cause))
            }
        }
    )*};
}
stored_as_word!(Stage, Ruling, Totals, Mode, Phase, RoundOutcome, Severity, FaultSource);
