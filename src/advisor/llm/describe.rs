//! Asks what families and their columns mean, and whether any was misread.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::chat::{Asked, Chat};
use super::json::{COLUMN_CHARS, ID_CHARS, NAME_CHARS, SENTENCE_CHARS};
use super::short_line;
use crate::advisor::prompt::describe::{ROWS, find, pieces, prompt};
use crate::advisor::{AdvisorError, Rules};
use crate::model::concern::{Concern, Remedy};
use crate::model::correction::{Notation, RowRole};
use crate::model::description::{Account, ColumnNote, ColumnRole, Description};
use crate::model::family::Family;
use crate::model::snapshot::Snapshot;
use crate::model::value::{DecimalMark, Order};

const MAX_TAGS: usize = 3;
const MAX_CONCERNS: usize = 2;
const ROLES: [ColumnRole; 5] = [
    ColumnRole::Identifier,
    ColumnRole::Label,
    ColumnRole::Measure,
    ColumnRole::Temporal,
    ColumnRole::Note,
];
const FIXES: [&str; 14] = [
    "none",
    "header_ends_at",
    "header_is",
    "header_is_data",
    "total_row",
    "heading_row",
    "note_row",
    "fill_down",
    "keep_wide",
    "scale",
    "decimal_comma",
    "decimal_point",
    "day_first",
    "month_first",
];

#[derive(Deserialize, JsonSchema)]
struct DescribeReply {
    families: Vec<FamilyReply>,
}

#[derive(Deserialize, JsonSchema)]
struct FamilyReply {
    #[schemars(length(max = ID_CHARS))]
    id: String,
    #[schemars(length(max = NAME_CHARS))]
    label: String,
    #[serde(default)]
    #[schemars(length(max = SENTENCE_CHARS))]
    meaning: String,
    #[serde(default)]
    #[schemars(length(max = MAX_TAGS), inner(length(max = NAME_CHARS)))]
    tags: Vec<String>,
    #[serde(default)]
    columns: Vec<ColumnReply>,
    #[serde(default)]
    #[schemars(length(max = MAX_CONCERNS))]
    concerns: Vec<ConcernReply>,
}

#[derive(Deserialize, JsonSchema)]
struct ColumnReply {
    #[schemars(length(max = COLUMN_CHARS))]
    name: String,
    #[schemars(extend("enum" = ROLES.map(ColumnRole::word)))]
    role: String,
    #[serde(default)]
    #[schemars(length(max = SENTENCE_CHARS))]
    meaning: String,
}

#[derive(Deserialize, JsonSchema)]
struct ConcernReply {
    #[schemars(length(max = SENTENCE_CHARS))]
    problem: String,
    #[serde(default)]
    #[schemars(extend("enum" = FIXES))]
    fix: String,
    #[serde(default)]
    #[schemars(with = "i64")]
    number: Option<i64>,
    #[serde(default)]
    #[schemars(inner(length(max = COLUMN_CHARS)))]
    columns: Vec<String>,
}

/// One account for each snapshot. A family that is omitted or declined has an empty one.
pub async fn describe(chat: &Chat, snapshots: &[Snapshot]) -> Result<Vec<Account>, AdvisorError> {
    let pieces = pieces(snapshots);
    let parts =
        chat.ask_in_parts::<DescribeReply, _>(pieces.len(), |some| prompt(&pieces[some])).await?;
    let mut accounts = snapshots.iter().map(|of| of_derived_columns(&of.family)).collect_vec();
    for Asked { items, answer, .. } in parts {
        for reply in answer.into_iter().flat_map(|answer| answer.reply.families) {
            if let Some(piece) = find(&pieces[items.clone()], &reply.id) {
                read(reply, &snapshots[piece.family].family, &mut accounts[piece.family]);
            }
        }
    }
    Ok(accounts)
}

/// What Strata's own columns mean is no matter of judgement.
fn of_derived_columns(family: &Family) -> Account {
    let mut columns = Rules::description(family).columns;
    columns.retain(|name, _| family.column(name).is_some_and(|of| family.is_derived(of)));
    Account::from(Description { columns, ..Description::default() })
}

/// The first word on a family or a column stands.
fn read(reply: FamilyReply, family: &Family, Account { description, concerns }: &mut Account) {
    if description.label.is_empty() {
        description.label = short_line(&reply.label);
        description.meaning = short_line(&reply.meaning);
        let tags = reply.tags.iter().map(|tag| short_line(tag).to_lowercase());
        description.tags = tags.filter(|tag| !tag.is_empty()).unique().take(MAX_TAGS).collect();
    }
    for column in reply.columns {
        let role = ROLES.into_iter().find(|role| role.word().eq_ignore_ascii_case(&column.role));
        if let Some(role) = role.filter(|_| family.column(&column.name).is_some()) {
            let note = ColumnNote { role, meaning: short_line(&column.meaning) };
            description.columns.entry(column.name).or_insert(note);
        }
    }
    let raised = reply.concerns.into_iter().map(|concern| Concern {
        problem: short_line(&concern.problem),
        remedy: remedy(concern, family),
    });
    concerns.extend(raised.filter(|concern| !concern.problem.is_empty()));
    concerns.truncate(MAX_CONCERNS);
}

/// None unless the fix names a row that was shown, or columns that the family has, as it needs.
fn remedy(mut reply: ConcernReply, family: &Family) -> Option<Remedy> {
    let number = reply.number.and_then(|number| u64::try_from(number).ok());
    let row = number.filter(|row| (1..=ROWS as u64).contains(row));
    reply.columns.retain(|name| family.column(name).is_some());
    let columns = Some(reply.columns).filter(|columns| !columns.is_empty());
    Some(match reply.fix.as_str() {
        "header_ends_at" => Remedy::HeaderEndsAt(row?),
        "header_is" => Remedy::HeaderIs(row?),
        "header_is_data" => Remedy::HeaderIsData,
        "total_row" => Remedy::Role(row?, RowRole::Total),
        "heading_row" => Remedy::Role(row?, RowRole::Heading),
        "note_row" => Remedy::Role(row?, RowRole::Note),
        "fill_down" => Remedy::FillDown(columns?.swap_remove(0)),
        "keep_wide" => Remedy::KeepWide,
        "scale" => Remedy::Notation(columns?, Notation::Scale(number.filter(|scale| *scale > 0)?)),
        "decimal_comma" => Remedy::Notation(columns?, Notation::Mark(DecimalMark::Comma)),
        "decimal_point" => Remedy::Notation(columns?, Notation::Mark(DecimalMark::Point)),
        "day_first" => Remedy::Notation(columns?, Notation::Order(Order::DayFirst)),
        "month_first" => Remedy::Notation(columns?, Notation::Order(Order::MonthFirst)),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::mock::{Server, data, error, ids, replies};
    use super::*;
    use crate::advisor::prompt::fixtures::family;

    fn snapshot(columns: &[(&str, &str)]) -> Snapshot {
        let rows = vec![columns.iter().map(|(_, value)| value.to_string()).collect()];
        Snapshot { family: family(columns), rows, ..Snapshot::default() }
    }

    async fn account(mut reply: Value) -> Account {
        reply["id"] = json!("f1");
        let server = Server::script([replies(json!({"families": [reply]}))]).await;
        let pay = snapshot(&[("grade", "Clerk"), ("pay", "900"), ("notes", "None")]);
        describe(&server.chat(), &[pay]).await.unwrap().remove(0)
    }

    #[tokio::test]
    async fn omitted_and_invented_columns_stay_undescribed() {
        let Account { description, .. } = account(json!({
            "label": "Pay\n\u{1b}scale", "meaning": "Pay by grade", "tags": ["Pay", "pay", ""],
            "columns": [
                {"name": "pay", "role": "Measure", "meaning": "Weekly"},
                {"name": "bonus", "role": "measure", "meaning": ""},
                {"name": "notes", "role": "gossip", "meaning": ""},
            ],
        }))
        .await;
        assert_eq!((&*description.label, description.tags), ("Pay scale", vec!["pay".into()]));
        let note = ColumnNote { role: ColumnRole::Measure, meaning: "Weekly".to_owned() };
        assert_eq!(description.columns, [("pay".to_owned(), note)].into());
    }

    #[tokio::test]
    async fn a_concern_keeps_only_a_remedy_that_fits_what_was_shown() {
        let concerns = json!([
            {"problem": "In thousands.", "fix": "scale", "number": 1000, "columns": ["pay", "bonus"]},
            {"problem": "A total.", "fix": "total_row", "number": 40},
        ]);
        let raised = account(json!({"label": "Pay", "concerns": concerns})).await.concerns;
        assert_eq!(
            raised.into_iter().map(|concern| concern.remedy).collect_vec(),
            [Some(Remedy::Notation(vec!["pay".into()], Notation::Scale(1000))), None]
        );
    }

    #[tokio::test]
    async fn derived_columns_are_described_without_asking() {
        let server = Server::script([replies(json!({"families": []}))]).await;
        let long = snapshot(&[("pay", "9"), ("period", "On commencement"), ("period_months", "0")]);
        let accounts = describe(&server.chat(), &[long]).await.unwrap();
        let request = server.requests().await.remove(0);
        assert!(!data(&request).contains("period_months"), "{}", data(&request));
        assert!(data(&request).ends_with(r#"row 1: "9", "On commencement""#));
        assert_eq!(accounts[0].description.columns["period_months"].role, ColumnRole::Temporal);
    }

    #[tokio::test]
    async fn families_share_a_call_and_one_that_is_refused_goes_without() {
        let server = Server::answering(|request| match data(request).contains("Adder") {
            true => error(400, "content filtered"),
            false => {
                let named =
                    ids(request, 'f').into_iter().map(|id| json!({"id": id, "label": "Pet"}));
                replies(json!({"families": named.collect_vec()}))
            }
        })
        .await;
        let pets = ["Cat", "Dog", "Adder", "Hen"].map(|pet| snapshot(&[("pet", pet)]));
        describe(&server.chat(), &pets[..2]).await.unwrap();
        assert_eq!(server.requests().await.len(), 1);
        let accounts = describe(&server.chat(), &pets).await.unwrap();
        let labels = accounts.into_iter().map(|account| account.description.label);
        assert_eq!(labels.collect_vec(), ["Pet", "Pet", "", "Pet"]);
    }
}
