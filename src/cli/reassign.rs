//! `review reassign`: its arguments, and the action that they ask for.

use clap::Args;
use color_eyre::eyre::{Result, bail, eyre};

use super::args::{Note, pair};
use crate::model::ids::{FamilyId, TableId};
use crate::model::names::normalise;
use crate::model::part::Selection;
use crate::model::review::{Action, Extras, SpreadChoice};
use crate::model::shaping::Source;
use crate::pipeline::Kb;

#[derive(Debug, Args)]
pub struct Reassignment {
    #[arg(value_name = "FAMILY|TABLE")]
    family: String,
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
    #[arg(long, value_parser = source, value_name = "PROPERTY=SOURCE")]
    take: Vec<(String, Source)>,
    #[command(flatten)]
    pub note: Note,
}

fn two_names(text: &str) -> Result<(String, String), &'static str> {
    let names = text.split_once(',').filter(|(_, amount)| !amount.contains(','));
    let names = names.ok_or("give two names, such as lane,salary")?;
    Ok((names.0.to_owned(), names.1.to_owned()))
}

fn source(text: &str) -> Result<(String, Source), &'static str> {
    let wrong = "give PROPERTY=caption, PROPERTY=section or PROPERTY=fact:NAME";
    let (property, source) = text.split_once('=').ok_or(wrong)?;
    let source = match source.trim() {
        "caption" => Source::Caption,
        "section" => Source::Section,
        other => Source::Fact(other.strip_prefix("fact:").map(normalise).ok_or(wrong)?),
    };
    Ok((property.to_owned(), source))
}

impl Reassignment {
    pub fn action(&self, kb: &Kb) -> Result<Action> {
        let (family, selection) = self.target(kb)?;
        let spread = self.into.clone().map(|(label, amount)| SpreadChoice {
            columns: self.spread.clone(),
            label,
            amount,
        });
        let constants =
            self.set.iter().map(|(name, value)| (name.clone(), Source::Constant(value.clone())));
        let extras =
            Extras { selection, spread, sources: constants.chain(self.take.clone()).collect() };
        let (to, mapping) = (self.to.clone(), self.map.iter().cloned().collect());
        Ok(Action::Reassign { family, to, mapping, extras })
    }

    fn target(&self, kb: &Kb) -> Result<(FamilyId, Option<Selection>)> {
        // Only a table's id has a hyphen.
        match (self.family.contains('-'), &self.titled) {
            (false, None) => Ok((FamilyId(self.family.clone()), None)),
            (false, Some(text)) => {
                let (family, titled) =
                    (FamilyId(self.family.clone()), Selection::Titled(text.clone()));
                let tables = kb.catalog.read(|tx| tx.tables_of(&family))?;
                if !tables.iter().any(|table| titled.takes(&table.at)) {
                    bail!("no table of family {family} has “{text}” in its caption or section");
                }
                Ok((family, Some(titled)))
            }
            (true, None) => {
                let found = kb.catalog.read(|tx| tx.find_table(&TableId(self.family.clone())))?;
                let (reading, position) = found.ok_or_else(|| {
                    eyre!("there is no table {}; `strata tables` lists them", self.family)
                })?;
                let table = &reading.tables[position];
                Ok((table.family.clone(), Some(Selection::Table(table.id.clone()))))
            }
            (true, Some(_)) => {
                bail!(
                    "--titled picks among a family's tables, so name the family and not one table"
                )
            }
        }
    }
}
