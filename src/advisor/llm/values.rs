//! Asks which labels are other spellings of one another, and which periods were misread.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::chat::{Asked, Chat};
use super::json::{COLUMN_CHARS, ID_CHARS};
use super::short_line;
use crate::advisor::AdvisorError;
use crate::advisor::prompt::values::ValuesPrompt;
use crate::model::budget::PromptSize;
use crate::model::wording::{PeriodField, Suggestion, Wordings};

/// As long as a date.
const FIELD_CHARS: u32 = 10;

#[derive(Deserialize, JsonSchema)]
struct ValuesReply {
    aliases: Vec<AliasReply>,
    #[serde(default)]
    periods: Vec<PeriodReply>,
}

#[derive(Deserialize, JsonSchema)]
struct AliasReply {
    #[schemars(length(max = ID_CHARS))]
    list: String,
    #[schemars(inner(length(max = COLUMN_CHARS)))]
    wordings: Vec<String>,
    #[schemars(length(max = COLUMN_CHARS))]
    to: String,
}

#[derive(Deserialize, JsonSchema)]
struct PeriodReply {
    #[schemars(length(max = ID_CHARS))]
    list: String,
    #[schemars(length(max = COLUMN_CHARS))]
    wording: String,
    #[serde(default)]
    date: LooseString,
    #[serde(default)]
    year: LooseString,
    #[serde(default)]
    months: LooseString,
}

/// A string by the schema. A model that is not held to that may write a number or a null.
#[derive(Default, Deserialize, JsonSchema)]
struct LooseString(#[schemars(with = "String", length(max = FIELD_CHARS))] serde_json::Value);

impl LooseString {
    fn text(&self) -> Option<String> {
        self.0.as_str().map(short_line).or_else(|| self.0.as_i64().map(|number| number.to_string()))
    }
}

/// What the model says of the new wordings, unchecked, and the sizes of the prompts.
pub async fn values(
    chat: &Chat,
    lists: &[Wordings],
) -> Result<(Vec<Suggestion>, Vec<PromptSize>), AdvisorError> {
    let entries =
        lists.iter().flat_map(|list| list.new.iter().map(move |new| (list, new))).collect_vec();
    let parts = chat
        .ask_in_parts::<ValuesReply, _>(entries.len(), |some| ValuesPrompt::new(&entries[some]))
        .await?;
    let (mut suggestions, mut sizes) = (Vec::new(), Vec::new());
    for Asked { prompt: sheet, answer, .. } in parts {
        let Ok(answer) = answer else { continue };
        let mut suggest = |list: &str, text: &str, field, value: String| {
            suggestions.extend(sheet.find(list, text).map(|(list, wording)| Suggestion {
                object_type: list.object_type.clone(),
                property: list.property.clone(),
                wording: wording.text.clone(),
                field,
                value: value.clone(),
            }));
        };
        for AliasReply { list, wordings, to } in &answer.reply.aliases {
            wordings.iter().for_each(|wording| suggest(list, wording, None, short_line(to)));
        }
        for PeriodReply { list, wording, date, year, months } in &answer.reply.periods {
            for (field, said) in PeriodField::ALL.into_iter().zip([date, year, months]) {
                said.text()
                    .into_iter()
                    .for_each(|value| suggest(list, wording, Some(field), value));
            }
        }
        sizes.push(PromptSize { reported: answer.reported, ..sheet.size });
    }
    Ok((suggestions, sizes))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::mock::{Server, replies};
    use super::*;
    use crate::config::TokenLimits;
    use crate::model::wording::Wording;

    fn list(property: &str, texts: impl IntoIterator<Item = impl Into<String>>) -> Wordings {
        let new = texts.into_iter().map(|text| Wording { text: text.into(), ..Wording::default() });
        Wordings { property: property.into(), new: new.collect(), ..Wordings::default() }
    }

    #[tokio::test]
    async fn only_wordings_that_were_shown_are_taken() {
        let server = Server::script([replies(json!({
            "aliases": [{"list": "l1", "wordings": ["Grade Four", "Grade Five"], "to": "Grade 4"}],
            "periods": [{"list": "l2", "wording": "A year on", "date": null, "months": 12}],
        }))])
        .await;
        let lists = [list("grade", ["Grade\nFour"]), list("period", ["A year on"])];
        let (suggestions, _) = values(&server.chat(), &lists).await.unwrap();
        assert_eq!(
            suggestions.iter().map(|of| (&*of.wording, of.field, &*of.value)).collect_vec(),
            [("Grade\nFour", None, "Grade 4"), ("A year on", Some(PeriodField::Months), "12")]
        );
    }

    #[tokio::test]
    async fn every_prompt_keeps_to_the_budget() {
        let server = Server::script([replies(json!({"aliases": []}))]).await;
        let limits = TokenLimits { budget: 1_500, ..TokenLimits::default() };
        let chat = Chat::new(server.endpoint(), limits, server.store.clone()).unwrap();
        let lists = [list("town", (0..400).map(|n| format!("Town {n}")))];
        let (_, sizes) = values(&chat, &lists).await.unwrap();
        assert!(sizes.len() > 1 && sizes.iter().all(|size| size.estimated() <= 1_500));
        assert_eq!(sizes.iter().map(|size| size.items).sum::<usize>(), 400);
    }
}
