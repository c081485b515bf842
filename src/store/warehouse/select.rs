//! The query behind a governed view: a branch for each family, or for those of its parts that are
//! placed alike.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;

use super::sql::{CORRECTED, DOUBTFUL, PROVENANCE, SPREAD_COLUMN, identifier, literal};
use crate::model::ids::{FamilyId, TableId};
use crate::model::long_form::{PERIOD_DATE, PERIOD_YEAR};
use crate::model::names::is_made;
use crate::model::ontology::{Implied, Mapping, ObjectType, Ontology, Placement, Property, Stated};
use crate::model::selection::Selection;
use crate::model::shaping::{Shaping, Spread, SpreadColumn, ValueSource};
use crate::model::value::ValueType;
use crate::store::relations::raw_relation;

const NULL: &str = "NULL::VARCHAR";
/// A branch names only the properties that it has. DuckDB fills in the rest for each side of a union,
/// so many branches are joined as a tree, whose lower unions are narrow.
const UNION: &str = " UNION ALL BY NAME ";
const BRANCHES_PER_UNION: usize = 16;

/// The rows of one family that reach a view in one way.
struct Branch<'a> {
    family: FamilyId,
    /// The family, or parts of it.
    holders: Vec<&'a FamilyId>,
    mapping: &'a Mapping,
    shaping: &'a Shaping,
}

/// `backing` is in the order of its ids.
pub fn select(ontology: &Ontology, object_type: &ObjectType, backing: &[&FamilyId]) -> String {
    let mut branches: Vec<Branch<'_>> = Vec::new();
    for &id in backing {
        let Placement::Backing { mapping, shaping, .. } = &ontology.placements[id] else {
            continue;
        };
        let family = id.whole();
        let mut same_family = branches.iter_mut().rev().take_while(|of| of.family == family);
        match same_family.find(|of| (of.mapping, of.shaping) == (mapping, shaping)) {
            Some(branch) => branch.holders.push(id),
            None => branches.push(Branch { family, holders: vec![id], mapping, shaping }),
        }
    }
    let spreads = branches.iter().any(|branch| branch.shaping.spread.is_some());
    let provenance = PROVENANCE.iter().map(|(name, _)| name).join(", ");
    let stated = object_type.properties.iter().filter(|of| of.stated.is_some()).collect_vec();
    let (mut selects, mut supplied) = (Vec::new(), HashSet::new());
    for branch in &branches {
        let values = branch.values(&stated);
        supplied.extend(values.keys().copied());
        let values = values.iter().map(|(name, value)| format!("{value} AS {}", identifier(name)));
        let spread = branch.shaping.spread.as_ref().map(|_| SPREAD_COLUMN.to_owned());
        let columns = values.chain([branch.provenance()]).chain(spread).join(", ");
        selects.push(format!("SELECT {columns}, _load FROM {}", branch.rows(ontology)));
    }
    while selects.len() > BRANCHES_PER_UNION {
        let unions = selects.chunks(BRANCHES_PER_UNION);
        selects = unions.map(|some| format!("SELECT * FROM ({})", some.join(UNION))).collect();
    }
    let mut typed = object_type.properties.iter().map(|property| {
        let own = if supplied.contains(&property.name) {
            identifier(&property.name)
        } else {
            NULL.to_owned()
        };
        let own = match property.implied.as_ref().filter(|of| supplied.contains(&of.by)) {
            Some(Implied { by, values }) => {
                looked_up(&format!("_r.{}", identifier(by)), values, &own)
            }
            None => own,
        };
        format!("{} AS {}", convert(property, own), identifier(&property.name))
    });

    let column = if spreads { format!(", {SPREAD_COLUMN}") } else { String::new() };
    format!(
        "SELECT {}, {provenance}{column} FROM ({}) _r WHERE _load <= (SELECT watermark FROM _strata)",
        typed.join(", "),
        selects.join(UNION),
    )
}

impl<'a> Branch<'a> {
    /// By property, for those that it has any: from its columns, else from the `stated` ones'
    /// contexts, and else as an LLM inferred.
    fn values(&self, stated: &[&'a Property]) -> BTreeMap<&'a String, String> {
        let feeding: HashMap<&String, &String> =
            self.mapping.iter().map(|(column, property)| (property, column)).collect();
        let columns = |inferred: bool| {
            let is_inferred = |column| {
                matches!(self.shaping.sources.get(column), Some(ValueSource::Inferred { .. }))
            };
            let chosen =
                feeding.iter().filter(move |(_, column)| is_inferred(**column) == inferred);
            chosen.map(|(&property, column)| (property, self.column(column)))
        };
        let contexts = stated.iter().flat_map(|property| {
            let places = property.stated.iter().flat_map(|stated| self.stated(stated, &feeding));
            places.map(|place| (&property.name, place))
        });
        let first_of = |(property, places): (_, Vec<String>)| match &places[..] {
            [only] => (property, only.clone()),
            several => (property, format!("coalesce({})", several.join(", "))),
        };
        let places = columns(false).chain(contexts).chain(columns(true));
        places.into_group_map().into_iter().map(first_of).collect()
    }

    fn column(&self, name: &str) -> String {
        self.shaping.sources.get(name).map_or_else(|| identifier(name), take)
    }

    /// Where a raw row lists columns, the view lists the properties that they feed.
    fn provenance(&self) -> String {
        let renamed =
            self.mapping.iter().filter(|(column, property)| column != property && !is_made(column));
        let renamed = renamed.map(|(column, property)| {
            format!("WHEN _c = {} THEN {}", literal(column), literal(property))
        });
        let spread = self.shaping.spread.iter();
        let amount = spread.clone().filter_map(|spread| self.mapping.get(&spread.amount));
        let amount =
            amount.map(|property| format!("WHEN _c = {SPREAD_COLUMN} THEN {}", literal(property)));
        let unseen = spread
            .flat_map(|spread| &spread.slices)
            .map(|slice| &slice.column)
            .chain(&self.shaping.left_out);
        let unseen =
            Some(unseen.map(|column| literal(column)).join(", ")).filter(|all| !all.is_empty());
        let arms = renamed
            .chain(amount)
            .chain(unseen.map(|all| format!("WHEN _c IN ({all}) THEN NULL")))
            .join(" ");
        let mut columns = PROVENANCE.iter().map(|&(name, _)| match name {
            // Macros such as `array_to_string` and `nullif` would take three times as long to bind.
            DOUBTFUL | CORRECTED if !arms.is_empty() => format!(
                "list_aggr([CASE {arms} ELSE _c END FOR _c IN string_split({name}, ', ')], 'string_agg', ', ') AS {name}"
            ),
            _ => name.to_owned(),
        });
        columns.join(", ")
    }

    /// The places where a row may state it, the nearest first.
    fn stated(&self, stated: &Stated, feeding: &HashMap<&String, &String>) -> Vec<String> {
        let under = |key: &str| format!("(_context ->> {key})");
        match stated {
            Stated::Row(key) if key == PERIOD_YEAR => {
                let own = self.mapping.contains_key(PERIOD_DATE).then(|| identifier(PERIOD_DATE));
                let date = own.unwrap_or_else(|| under(&literal(PERIOD_DATE)));
                vec![under(&literal(key)), format!("left({date}, 4)")]
            }
            Stated::Row(key) => vec![under(&literal(key))],
            Stated::Amount { property, aspect } => {
                let Some(&column) = feeding.get(property) else { return Vec::new() };
                let key = match &self.shaping.spread {
                    Some(spread) if spread.amount == *column => {
                        format!("({SPREAD_COLUMN} || {})", literal(&aspect.of("")))
                    }
                    _ => literal(&aspect.of(column)),
                };
                vec![under(&key), under(&literal(aspect.word()))]
            }
        }
    }

    /// What follows `FROM`.
    fn rows(&self, ontology: &Ontology) -> String {
        let relation = raw_relation(&self.family);
        let test = self.test(ontology).map(|test| format!(" WHERE {test}")).unwrap_or_default();
        match &self.shaping.spread {
            Some(spread) => spread_out(spread, &format!("{relation}{test}")),
            None if self.shaping.sources.is_empty() => format!("{relation}{test}"),
            None => format!("{relation} _r{test}"),
        }
    }

    /// Picks the rows as [`Ontology::holder`] does. None if the family has no parts.
    fn test(&self, ontology: &Ontology) -> Option<String> {
        let parts = ontology.parts_of(&self.family).map(|(id, _)| id);
        let (chosen, topics): (Vec<_>, Vec<_>) =
            parts.partition(|id| ontology.selections.contains_key(id));
        let chosen = chosen.into_iter().sorted_by_key(|id| &ontology.selections[id]);
        let selected =
            chosen.map(|id| (selects(&ontology.selections[id]), self.holders.contains(&id)));
        let has_rest = self.holders.contains(&&self.family);
        let differing = topics.iter().filter(|id| self.holders.contains(id) != has_rest);
        let listed = differing.filter_map(|id| id.part()).map(literal).join(", ");
        let of_topic = (!listed.is_empty()).then(|| (format!("_topic IN ({listed})"), !has_rest));
        let arms = selected.chain(of_topic).map(|(test, held)| format!("WHEN {test} THEN {held}"));
        let arms = arms.collect_vec();
        (!arms.is_empty()).then(|| format!("CASE {} ELSE {has_rest} END", arms.join(" ")))
    }
}

/// A source's value for the row `_r`.
fn take(source: &ValueSource) -> String {
    match source {
        ValueSource::Constant(value) => literal(value),
        ValueSource::Inferred { value, documents } => {
            let stems =
                documents.iter().map(|document| literal(&TableId::stem(document))).join(", ");
            format!("CASE WHEN split_part(_table, '-', 1) IN ({stems}) THEN {} END", literal(value))
        }
        ValueSource::Caption => "_caption".to_owned(),
        ValueSource::Section => "_section".to_owned(),
        ValueSource::Fact(fact) => format!(
            "(SELECT min(_f.value) FROM _facts _f WHERE _f._load = _r._load AND _f.name = {})",
            literal(fact)
        ),
    }
}

fn selects(selection: &Selection) -> String {
    match selection {
        Selection::Table(table) => format!("_table = {}", literal(&table.0)),
        Selection::Titled(text) => {
            let has =
                |title| format!("contains(lower({title}), {})", literal(&text.to_lowercase()));
            format!("{} OR {}", has("_caption"), has("_section"))
        }
    }
}

/// A row for each filled cell of the block, and one for a row that fills none.
fn spread_out(spread: &Spread, rows: &str) -> String {
    let list = |item: &dyn Fn(&SpreadColumn) -> String| spread.slices.iter().map(item).join(", ");
    let cells = list(&|slice| identifier(&slice.column));
    let keys = spread.key().map(|name| (name, list(&|slice| literal(slice.key()))));
    let made = [
        (SPREAD_COLUMN.to_owned(), list(&|slice| literal(&slice.column))),
        (spread.label.clone(), list(&|slice| literal(&slice.header))),
        (spread.amount.clone(), cells.clone()),
    ];
    let made = made.into_iter().chain(keys);
    let made =
        made.map(|(name, items)| format!("unnest([{items}]) AS {}", identifier(&name))).join(", ");
    let first = spread.slices.first().map(|slice| literal(&slice.column)).unwrap_or_default();
    format!(
        "(SELECT *, {made} FROM {rows}) _r WHERE {} IS NOT NULL OR {SPREAD_COLUMN} = {first} AND coalesce({cells}) IS NULL",
        identifier(&spread.amount)
    )
}

/// Converts only what converts without loss: DuckDB's own casts round `25.75` and read `007` as 7.
fn convert(property: &Property, own: String) -> String {
    let column = match (own, &property.source) {
        (own, Some(source)) => format!("coalesce({own}, {})", take(source)),
        (own, None) => own,
    };
    let guarded = |pattern: &str, sql_type: &str| {
        format!(
            "CASE WHEN regexp_full_match({column}, '{pattern}') THEN TRY_CAST({column} AS {sql_type}) END"
        )
    };
    const WHOLE: &str = r"-?(0|[1-9]\d*)";
    const DAY: &str = r"\d{4}-\d\d-\d\d";
    match property.value_type {
        ValueType::Integer => guarded(WHOLE, "BIGINT"),
        ValueType::Decimal { precision, scale } => guarded(
            &format!(r"{WHOLE}(\.\d{{0,{scale}}}0*)?"),
            &format!("DECIMAL({precision}, {scale})"),
        ),
        ValueType::Date => guarded(DAY, "DATE"),
        ValueType::Timestamp => guarded(&format!(r"{DAY}( \d\d:\d\d:\d\d)?"), "TIMESTAMP"),
        ValueType::Empty | ValueType::Text if property.aliases.is_empty() => column,
        ValueType::Empty | ValueType::Text => looked_up(&column, &property.aliases, &column),
    }
}

/// What `values` has for the value of `key`, or else `otherwise`.
fn looked_up(key: &str, values: &BTreeMap<String, String>, otherwise: &str) -> String {
    let arms =
        values.iter().map(|(from, to)| format!("WHEN {} THEN {}", literal(from), literal(to)));
    format!("CASE {key} {} ELSE {otherwise} END", arms.format(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(value_type: ValueType, text: &str) -> Option<String> {
        let property = Property { name: "v".into(), value_type, ..Property::default() };
        let sql = format!(
            "SELECT ({})::VARCHAR FROM (SELECT ?::VARCHAR AS v)",
            convert(&property, "v".into())
        );
        duckdb::Connection::open_in_memory()
            .unwrap()
            .query_row(&sql, [text], |row| row.get(0))
            .unwrap()
    }

    #[test]
    fn a_view_converts_without_loss_or_not_at_all() {
        let cents = ValueType::Decimal { precision: 18, scale: 2 };
        assert_eq!(converted(ValueType::Integer, "-26").as_deref(), Some("-26"));
        assert_eq!(converted(cents, "25.7").as_deref(), Some("25.70"));
        for (value_type, misfit) in [
            (ValueType::Integer, "25.75"),
            (ValueType::Integer, "007"),
            (ValueType::Integer, "1e3"),
            (cents, "25.755"),
            (ValueType::Date, "2020-03-01 17:05:00"),
        ] {
            assert_eq!(converted(value_type, misfit), None, "{misfit}");
        }
    }
}
