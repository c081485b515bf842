//! Asks what a family and its columns mean.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::chat::Chat;
use super::json::{COLUMN_CHARS, NAME_CHARS, SENTENCE_CHARS};
use super::one_line;
use crate::advisor::{AdvisorError, prompt};
use crate::model::profile::{ColumnNote, Description, Role, Snapshot};

const MAX_TAGS: usize = 4;
const ROLES: [Role; 5] = [Role::Identifier, Role::Label, Role::Measure, Role::Temporal, Role::Note];

#[derive(Deserialize, JsonSchema)]
struct Reply {
    #[schemars(length(max = NAME_CHARS))]
    label: String,
    #[serde(default)]
    #[schemars(length(max = SENTENCE_CHARS))]
    meaning: String,
    #[serde(default)]
    #[schemars(length(max = MAX_TAGS), inner(length(max = NAME_CHARS)))]
    tags: Vec<String>,
    columns: Vec<Column>,
}

#[derive(Deserialize, JsonSchema)]
struct Column {
    #[schemars(length(max = COLUMN_CHARS))]
    name: String,
    #[schemars(extend("enum" = ROLES.map(Role::word)))]
    role: String,
    #[serde(default)]
    #[schemars(length(max = SENTENCE_CHARS))]
    meaning: String,
}

pub async fn describe(chat: &Chat, snapshot: &Snapshot) -> Result<Description, AdvisorError> {
    let family = &snapshot.family;
    let render = |columns| prompt::describe::prompt(snapshot, columns);
    let parts = chat.ask_in_parts::<Reply, _>(family.columns.len(), render).await?;
    let mut description = Description::default();
    if let Some((_, _, first)) = parts.first() {
        description.label = one_line(&first.label);
        description.meaning = one_line(&first.meaning);
        let tags = first.tags.iter().map(|tag| one_line(tag).to_lowercase());
        description.tags = tags.filter(|tag| !tag.is_empty()).unique().take(MAX_TAGS).collect();
    }
    for column in parts.into_iter().flat_map(|(_, _, reply)| reply.columns) {
        let role = ROLES.into_iter().find(|role| role.word().eq_ignore_ascii_case(&column.role));
        if let Some(role) = role.filter(|_| family.column(&column.name).is_some()) {
            let note = ColumnNote { role, meaning: one_line(&column.meaning) };
            description.columns.entry(column.name).or_insert(note);
        }
    }
    Ok(description)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::mock::{Server, cut_short, data, replies};
    use super::*;
    use crate::advisor::prompt::fixtures::family;

    fn snapshot() -> Snapshot {
        let family = family(&[("grade", "Clerk"), ("pay", "900"), ("notes", "None")]);
        Snapshot { family, ..Snapshot::default() }
    }

    #[tokio::test]
    async fn omitted_and_invented_columns_stay_undescribed() {
        let server = Server::script([replies(json!({
            "label": "Pay\n\u{1b}scale", "meaning": "Pay by grade", "tags": ["Pay", "pay", ""],
            "columns": [
                {"name": "pay", "role": "Measure", "meaning": "Weekly"},
                {"name": "bonus", "role": "measure", "meaning": ""},
                {"name": "notes", "role": "gossip", "meaning": ""},
            ],
        }))])
        .await;
        let description = describe(&server.chat(), &snapshot()).await.unwrap();
        assert_eq!(
            (description.label.as_str(), description.tags),
            ("Pay scale", vec!["pay".into()])
        );
        let note = ColumnNote { role: Role::Measure, meaning: "Weekly".to_owned() };
        assert_eq!(description.columns, [("pay".to_owned(), note)].into());
    }

    #[tokio::test]
    async fn a_family_too_wide_for_one_reply_is_described_in_parts() {
        let server = Server::answering(|request| {
            let asked = data(request).lines().filter(|line| line.contains("headed"));
            let note = |line: &str| json!({"name": line.split(' ').next(), "role": "label"});
            match asked.map(note).collect_vec() {
                columns if columns.len() > 2 => cut_short(),
                columns => replies(json!({"label": "Pay", "columns": columns})),
            }
        })
        .await;
        assert_eq!(describe(&server.chat(), &snapshot()).await.unwrap().columns.len(), 3);
    }
}
