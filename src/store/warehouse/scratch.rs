//! A DuckDB that never has the warehouse, for the work on an export that needs no hold. Rows come
//! to it and leave it as Parquet files.

use std::collections::HashSet;
use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use duckdb::arrow::array::{ArrayRef, RecordBatch, StringArray};
use duckdb::arrow::datatypes::{DataType, SchemaRef};
use duckdb::arrow::error::ArrowError;
use duckdb::vtab::arrow::{ArrowBatchRegistration, ArrowVTab};
use duckdb::{Config, Connection};
use itertools::Itertools;

use super::sql::literal;
use super::{cells, copy};
use crate::model::names::claim;
use crate::model::rows::{ColumnType, Row, TypedColumn};
use crate::store::{Result, StoreError};

/// Beyond this, a query's result spills to disk.
const MEMORY_LIMIT: &str = "512MB";
/// A row group is built in memory, and the usual number of wide rows would not fit.
const ROW_GROUP: &str = "32MB";

#[derive(Debug)]
pub struct Scratch(Connection);

impl Scratch {
    /// What does not fit in memory goes into `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        let settings = Config::default()
            .enable_autoload_extension(false)?
            .max_memory(MEMORY_LIMIT)?
            // DuckDB limits a row group's size only if it may reorder rows, which one thread does not.
            .threads(1)?
            .with("preserve_insertion_order", "false")?
            .with("enable_external_file_cache", "false")?
            .with("temp_directory", folder.join("spill").to_string_lossy())?;
        Ok(Self(Connection::open_in_memory_with_flags(settings)?))
    }

    /// Takes in a query's result. The query itself runs elsewhere, where it can touch no file.
    pub(super) fn receive(
        &self,
        schema: SchemaRef,
        batches: impl Iterator<Item = duckdb::Result<RecordBatch>>,
    ) -> Result<(), Box<dyn Error>> {
        let shape = ArrowBatchRegistration::new(storable(&RecordBatch::new_empty(schema))?);
        self.0.register_table_function::<ArrowVTab>("batch")?;
        self.0.execute("CREATE TABLE result AS FROM batch(?)", [&shape])?;
        let mut appender = self.0.appender("result")?;
        for batch in batches {
            appender.append_record_batch(storable(&batch?)?)?;
            // It would otherwise keep 200,000 rows in memory, however wide.
            appender.flush()?;
        }
        Ok(())
    }

    /// Writes out the result that it took in.
    pub fn save(&self, parquet: &Path) -> Result<()> {
        let options = format!("{}, ROW_GROUP_SIZE_BYTES '{ROW_GROUP}'", copy::PARQUET);
        copy::copy(&self.0, "FROM result", parquet, &options)
    }

    pub fn copy_to_csv(&self, parquet: &Path, file: &Path) -> Result<()> {
        copy::to_csv(&self.0, &relation(parquet), file)
    }

    pub fn columns(&self, parquet: &Path) -> Result<Vec<TypedColumn>> {
        let mut statement = self.0.prepare(&format!("FROM {} LIMIT 0", relation(parquet)))?;
        let schema = statement.query_arrow([])?.get_schema();
        let columns = schema.fields().iter().map(|field| TypedColumn {
            name: field.name().clone(),
            column_type: type_of(field.data_type()),
        });
        Ok(columns.collect())
    }

    /// Goes through the rows in order, with only a few in memory at a time.
    pub fn each_row<E: From<StoreError>>(
        &self,
        parquet: &Path,
        mut visit: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let sql = format!("FROM {}", relation(parquet));
        let mut statement = self.0.prepare(&sql).map_err(StoreError::from)?;
        for batch in statement.stream_arrow([]).map_err(StoreError::from)? {
            let rows = cells::rows(&batch.map_err(StoreError::from)?).map_err(|cause| {
                StoreError::File { file: parquet.to_owned(), cause: cause.to_string() }
            })?;
            rows.into_iter().try_for_each(&mut visit)?;
        }
        Ok(())
    }
}

/// DuckDB would take `out[1]` in the path for a pattern, and `year=2024` for a column.
fn relation(parquet: &Path) -> String {
    let path = parquet.to_string_lossy();
    let exact = path.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]");
    format!("read_parquet({}, hive_partitioning = false)", literal(&exact))
}

/// With text for the columns that cannot be appended, and with names that differ in more than case.
fn storable(batch: &RecordBatch) -> Result<RecordBatch, ArrowError> {
    let plain = |array: &ArrayRef| match is_appendable(array.data_type()) {
        true => Ok(Arc::clone(array)),
        false => cells::texts(array).map(|texts| Arc::new(StringArray::from(texts)) as ArrayRef),
    };
    let arrays: Vec<ArrayRef> = batch.columns().iter().map(plain).try_collect()?;
    let mut taken = HashSet::new();
    let names = batch.schema_ref().fields().iter().map(|field| {
        let lower = field.name().to_lowercase();
        let free = claim(&lower, &mut taken);
        format!("{}{}", field.name(), &free[lower.len()..])
    });
    RecordBatch::try_from_iter_with_nullable(itertools::izip!(
        names,
        arrays,
        std::iter::repeat(true)
    ))
}

/// Enums, unions and untyped NULLs are not, at any depth.
fn is_appendable(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(..) | DataType::Union(..) | DataType::Null => false,
        DataType::List(item) | DataType::FixedSizeList(item, _) | DataType::Map(item, _) => {
            is_appendable(item.data_type())
        }
        DataType::Struct(fields) => fields.iter().all(|field| is_appendable(field.data_type())),
        _ => true,
    }
}

fn type_of(data_type: &DataType) -> ColumnType {
    match data_type {
        DataType::Boolean => ColumnType::Boolean,
        DataType::Date32 => ColumnType::Date,
        DataType::Timestamp(..) => ColumnType::Timestamp,
        DataType::Decimal32(_, scale)
        | DataType::Decimal64(_, scale)
        | DataType::Decimal128(_, scale) => ColumnType::Exact { decimals: scale.unsigned_abs() },
        integer if integer.is_integer() => ColumnType::Exact { decimals: 0 },
        float if float.is_floating() => ColumnType::Float,
        _ => ColumnType::Text,
    }
}
