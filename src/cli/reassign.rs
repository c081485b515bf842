//! `review reassign`: its arguments, and the action that they ask for.

use clap::Args;
use color_eyre::eyre::{Result, bail};

use super::shared_args::{Note, pair, source};
use crate::model::ids::{FamilyId, TableId};
use crate::model::review::{Action, Extras, SpreadChoice};
use crate::model::selection::Selection;
use crate::model::shaping::ValueSource;
use crate::pipeline::{Kb, trace};

#[derive(Debug, Args)]
pub struct Reassignment {
    #[arg(required = true, value_name = "FAMILY|TABLE")]
    targets: Vec<String>,
    #[arg(long, value_name = "TYPE")]
    to: String,
    /// Feed a column to a property of your choice; this also names a headerless column
    #[arg(long, value_parser = pair, value_name = "COLUMN=PROPERTY")]
    map: Vec<(String, String)>,
    /// Take only the family's tables, now and later, whose caption or section has this text
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    titled: Option<String>,
    /// Turn these columns into rows, each with its header and its amount
    #[arg(long, value_delimiter = ',', value_name = "COLUMN,…", requires = "into")]
    spread: Vec<String>,
    /// The properties for the spread columns' headers and amounts
    #[arg(long, value_parser = two_names, value_name = "LABEL,AMOUNT", requires = "spread")]
    into: Option<(String, String)>,
    /// Give a property one value in all these rows
    #[arg(long, value_parser = pair, value_name = "PROPERTY=VALUE")]
    set: Vec<(String, String)>,
    /// Fill a property from `caption`, `section`, or a fact of the document, as in `fact:party`
    #[arg(long, value_parser = taken, value_name = "PROPERTY=SOURCE")]
    take: Vec<(String, ValueSource)>,
    #[command(flatten)]
    pub note: Note,
}

fn two_names(text: &str) -> Result<(String, String), &'static str> {
    let names = text.split_once(',').filter(|(_, amount)| !amount.contains(','));
    let names = names.ok_or("give two names, such as lane,salary")?;
    Ok((names.0.to_owned(), names.1.to_owned()))
}

fn taken(text: &str) -> Result<(String, ValueSource), &'static str> {
    let (property, from) = text.split_once('=').ok_or("write it as PROPERTY=SOURCE")?;
    Ok((property.to_owned(), source(from)?))
}

impl Reassignment {
    pub fn actions(&self, kb: &Kb) -> Vec<Result<Action>> {
        self.targets.iter().map(|target| self.action(kb, target)).collect()
    }

    fn action(&self, kb: &Kb, target: &str) -> Result<Action> {
        let (family, selection) = self.target(kb, target)?;
        let spread = self.into.clone().map(|(label, amount)| SpreadChoice {
            columns: self.spread.clone(),
            label,
            amount,
        });
        let constants = self
            .set
            .iter()
            .map(|(name, value)| (name.clone(), ValueSource::Constant(value.clone())));
        let extras =
            Extras { selection, spread, sources: constants.chain(self.take.clone()).collect() };
        let (to, mapping) = (self.to.clone(), self.map.iter().cloned().collect());
        Ok(Action::Reassign { family, to, mapping, extras })
    }

    fn target(&self, kb: &Kb, target: &str) -> Result<(FamilyId, Option<Selection>)> {
        let family = FamilyId(target.to_owned());
        match (TableId::parse(target), &self.titled) {
            (None, None) => Ok((family, None)),
            (None, Some(text)) => {
                let (tables, titled) =
                    (kb.catalog.read(|tx| tx.tables_of(&family))?, Selection::Titled(text.clone()));
                if !tables.iter().any(|table| titled.takes(&table.at)) {
                    bail!("no table of family {family} has “{text}” in its caption or section");
                }
                Ok((family, Some(titled)))
            }
            (Some(table), None) => {
                one_table(kb, &table).map(|(family, table)| (family, Some(table)))
            }
            (Some(_), Some(_)) => {
                bail!(
                    "--titled picks among a family's tables, so name the family and not one table"
                )
            }
        }
    }
}

/// A table's family, and the table as a selection from it.
pub fn one_table(kb: &Kb, id: &TableId) -> Result<(FamilyId, Selection)> {
    let (mut reading, position) = trace::find_table(kb, id)?;
    let table = reading.tables.swap_remove(position);
    Ok((table.family, Selection::Table(table.id)))
}
