//! What a pipeline would answer about the invented knowledgebases.

use std::sync::Arc;
use std::time::Duration;

use super::world::strings;
use crate::console::link::{ConsoleCommand, ConsoleReply, Fetch};
use crate::model::context::{Fact, FactOrigin};
use crate::model::correction::Offered;
use crate::model::description::{ColumnNote, ColumnRole, Described, Description, Forecast};
use crate::model::diff::{Change, Sign};
use crate::model::effect::ViewEffect;
use crate::model::family::{Family, FamilyColumn};
use crate::model::grid::{Extraction, Grid, SourceKind};
use crate::model::ids::*;
use crate::model::listing::{FamilyRow, TableRow};
use crate::model::ontology::Placement;
use crate::model::preview::Preview;
use crate::model::printout::{Pointer, Traced};
use crate::model::review::Action;
use crate::model::rows::{CellKind, Heading, Rows};
use crate::model::selection::Locator;
use crate::model::source::{Sought, SourceMap, TableKey};
use crate::model::stats::ColumnStats;
use crate::model::value::ValueType;
use crate::monitor::detail::*;
use crate::monitor::state::State;
use crate::tidy::tests::tidy;
use crate::tidy::tests::{extraction, grid};

/// A query that says `sleep` is never answered, and one that says `nowhere` fails.
pub fn answer(command: &ConsoleCommand, state: &State) -> Option<ConsoleReply> {
    let family = |id: &FamilyId| state.model.families.iter().find(|family| family.id == *id);
    Some(match command.clone() {
        ConsoleCommand::Query(sql) if !sql.contains("sleep") => {
            let missing = || "Catalog Error: Table with name nowhere does not exist!".to_owned();
            let result =
                if sql.contains("nowhere") { Err(missing()) } else { Ok(Arc::new(rows())) };
            ConsoleReply::Rows { sql, result, took: Duration::from_millis(38) }
        }
        ConsoleCommand::Fetch(Fetch::Family(id)) => {
            ConsoleReply::Family(Box::new(family_detail(family(&id)?)))
        }
        ConsoleCommand::Fetch(Fetch::Item(item)) => ConsoleReply::Item(item_detail(item)),
        ConsoleCommand::Fetch(Fetch::History) => {
            ConsoleReply::History(strings(&["SELECT 1", "SELECT 2"]))
        }
        ConsoleCommand::Fetch(Fetch::Type(name)) => {
            let properties = state.model.ontology.object_types.get(&name)?.properties.iter();
            let properties = properties.map(|property| PropertyDetail {
                name: property.name.clone(),
                columns: vec![property.name.clone()],
                samples: strings(&values(&property.name)),
                misfits: if property.name == "salary" { 2 } else { 0 },
            });
            ConsoleReply::Type(TypeDetail { properties: properties.collect(), name })
        }
        ConsoleCommand::Fetch(Fetch::Diff { from, to }) => {
            let change = |sign, family: Option<&str>, text: &str| Change {
                sign,
                family: family.map(|id| FamilyId(id.into())),
                text: text.into(),
            };
            let changes = vec![
                change(Sign::Added, None, "Salary.step (text)"),
                change(Sign::Changed, Some("f5"), "maps role → grade"),
                change(Sign::Removed, Some("f6"), "leaves Allowance"),
            ];
            ConsoleReply::Diff { from, to, changes }
        }
        ConsoleCommand::Fetch(Fetch::Placement(chosen)) => {
            let own =
                family(&chosen.family)?.columns.iter().map(|name| (name.clone(), name.clone()));
            let placement =
                Placement::unshaped(&chosen.to, own.chain(chosen.mapping.clone()).collect());
            ConsoleReply::Placement(chosen, Ok(placement))
        }
        ConsoleCommand::Fetch(Fetch::Document(name)) => {
            let [known, parked] = ["f1", "f3"].map(|id| tables(&FamilyId(id.into()), 2));
            let party = Fact {
                name: "party".into(),
                value: "Harbour Board".into(),
                page: Some(1),
                origin: FactOrigin::Steward,
            };
            ConsoleReply::Document(DocumentDetail {
                name,
                tables: vec![known[0].clone(), parked[1].clone()],
                facts: vec![party],
            })
        }
        ConsoleCommand::Fetch(Fetch::Source(pointer) | Fetch::Beside(pointer)) => {
            ConsoleReply::Source(pointer.clone(), Ok(Arc::new(traced(&pointer))))
        }
        ConsoleCommand::Fetch(Fetch::Preview(actions)) => {
            ConsoleReply::Preview(actions.clone(), preview(&actions).map(Arc::new))
        }
        ConsoleCommand::Fetch(Fetch::Paths(typed)) => {
            let known = ["/data/agreements/", "/data/awards/"]
                .into_iter()
                .filter(|path| path.starts_with(&typed));
            ConsoleReply::Paths(typed.clone(), known.map(String::from).collect())
        }
        _ => return None,
    })
}

/// The one table that is printed, whose total is wrong by a pair of swapped digits.
fn printed() -> Extraction {
    let rows = [
        "Grade|Posts|Annual pay",
        "Clerical staff||",
        "Clerk 1|12|$52,400",
        "Clerk 2|61|$61,950",
        "Trades staff||",
        "Fitter 1|21|$74,300",
        "Total|49|",
    ];
    let caption = Some("Table 1: Annual rates of pay".into());
    extraction(SourceKind::Pdf, vec![Grid { page: 41, caption, ..grid(&rows) }])
}

fn traced(pointer: &Pointer) -> Traced {
    let reading = tidy(printed(), &[]);
    let table = TableKey { position: 0, digest: reading.tables[0].digest() };
    let sought = match pointer {
        Pointer::Row { row, columns, amount, .. } => Sought::Cell {
            table,
            row: *row as usize - 1,
            column: columns.first().cloned(),
            amount: amount.clone(),
        },
        Pointer::Table { .. } | Pointer::Family(..) => Sought::Table { table, page: None },
        Pointer::Within(_, spot) | Pointer::Named(_, spot) => Sought::Spot(*spot),
    };
    let (map, grids) = SourceMap::new(printed(), &reading);
    let printout = map.show(&sought, |_| grids.into_iter().next()).unwrap();
    let (name, table) =
        ("harbour-board.pdf", printout.table.as_ref().map(|_| TableId("d-0".into())));
    Traced { document: DocumentId(name.into()), name: name.into(), table, printout }
}

fn preview(actions: &[Action]) -> Result<Preview, String> {
    let [Action::Correct { correction, .. }] = actions else { return Ok(Preview::default()) };
    let offered = Offered { id: DecisionId(3), correction: correction.clone() };
    Preview::between(&tidy(printed(), &[]), &tidy(printed(), &[offered]))
}

fn values(column: &str) -> [&'static str; 3] {
    match column {
        "salary" | "annual_pay" | "amount" => ["52400", "61950", "74300"],
        "period_date" => ["2023-07-01", "2024-07-01", "2025-07-01"],
        "step" | "zone" => ["A", "B", "C"],
        "band" => ["Band 1", "Band 2", "Band 3"],
        _ => ["Clerk 1", "Clerk 2", "Fitter 1"],
    }
}

fn rows() -> Rows {
    let names = ["grade", "period_date", "salary", "_document", "_caption", "_section"];
    let heading = |name: &str| Heading {
        name: name.into(),
        kind: if name == "salary" { CellKind::Number } else { CellKind::Text },
    };
    let row = |n: usize| {
        let [grade, date, salary] = [0, 1, 2].map(|column| values(names[column])[n % 3]);
        let cells =
            [grade, date, salary, "city-library.pdf", "Table 1: Annual rates of pay", "Schedule B"];
        cells.iter().map(|cell| (n != 1 || *cell != salary).then(|| cell.to_string())).collect()
    };
    Rows { columns: names.map(heading).into(), rows: (0..30).map(row).collect(), truncated: false }
}

fn tables(family: &FamilyId, count: u64) -> Vec<TableRow> {
    let table = |n: u64| TableRow {
        id: TableId(format!("d-{n}")),
        document: "harbour-board.pdf".into(),
        pages: (41..=41 + n as u32 % 2).collect(),
        family: family.clone(),
        rows: 48,
        caption: Some("Rates of pay".into()),
        set_apart: Vec::new(),
        totals: None,
        load: LoadSeq(1),
        at: Locator { family: family.clone(), ..Default::default() },
    };
    (0..count).map(table).collect()
}

fn family_detail(row: &FamilyRow) -> FamilyDetail {
    let column = |name: &String| FamilyColumn {
        name: name.clone(),
        header: name.to_uppercase(),
        stats: ColumnStats::of(values(name)),
    };
    let note = ColumnNote { role: ColumnRole::Measure, meaning: "Pay for a full year".into() };
    let description = Description {
        label: row.label.clone(),
        meaning: "What each grade is paid in each period.".into(),
        tags: strings(&["pay", "employment"]),
        columns: [("salary".into(), note)].into(),
    };
    let forecast =
        Forecast::Ready { column: "period_date".into(), points: 9, cadence: "yearly".into() };
    FamilyDetail {
        family: Family {
            id: row.id.clone(),
            columns: row.columns.iter().map(column).collect(),
            described: Some(Described { description, advisor: "rules".into(), forecast }),
            ..Family::default()
        },
        tables: tables(&row.id, row.tables),
        sample_rows: (0..3)
            .map(|n| row.columns.iter().map(|name| values(name)[n].into()).collect())
            .collect(),
    }
}

fn item_detail(item: ItemId) -> ItemDetail {
    let side = |name: &str| {
        let samples = strings(&values(name));
        (!name.is_empty()).then(|| MappingSide {
            name: name.into(),
            value_type: ValueType::Text,
            samples,
        })
    };
    let line = |column, after, mark| MappingLine {
        column: side(column),
        before: None,
        after: side(after),
        mark,
    };
    let family = FamilyId("f3".into());
    ItemDetail {
        item,
        lines: vec![
            line("band", "grade", LineMark::Renamed),
            line("period_date", "period_date", LineMark::Same),
            line("annual_pay", "salary", LineMark::Renamed),
            line("zone", "zone", LineMark::Added),
            line("", "step", LineMark::Missing),
        ],
        tables: tables(&family, 2),
        effects: vec![ViewEffect {
            object_type: "Salary".into(),
            rows_before: Some(1824),
            rows_after: Some(1920),
            nulls: strings(&["2 values of salary would be NULL, such as “POA”"]),
            added_properties: strings(&["zone"]),
            removed_properties: Vec::new(),
        }],
    }
}
