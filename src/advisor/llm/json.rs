//! A reply's strict JSON schema, and the reply's object within whatever a model wrote.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::advisor::prompt::ReplySize;

/// Bounds on a reply's strings. With those on its lists, they stop a model that repeats itself,
/// on servers that enforce them.
pub const ID_CHARS: u32 = 8;
pub const NAME_CHARS: u32 = 64;
pub const COLUMN_CHARS: u32 = 160;
pub const SENTENCE_CHARS: u32 = 200;

/// llama.cpp refuses a grammar with very long repetitions, so a longer list goes unbounded.
const MAX_BOUND: usize = 500;
/// Opening braces tried in one stretch of text, which keeps the search linear.
const MAX_STARTS: usize = 64;

/// The schema of `R` in OpenAI's strict subset: every field required, no others, no references.
pub fn schema<R: JsonSchema>(size: ReplySize) -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<R>().to_value();
    tighten(&mut schema, &[size.outer, size.inner, size.outer.max(size.inner)]);
    schema
}

/// `bounds` are those of lists by their depth. The last holds for all below it.
fn tighten(schema: &mut Value, bounds: &[usize]) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|key, _| !matches!(key.as_str(), "title" | "description" | "default" | "format"));
    if let (Some(items), &[bound, ref deeper @ ..]) = (schema.get_mut("items"), bounds) {
        tighten(items, if deeper.is_empty() { bounds } else { deeper });
        if bound <= MAX_BOUND {
            schema.entry("maxItems").or_insert(bound.max(1).into());
        }
    }
    if let Some(fields) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        fields.values_mut().for_each(|field| tighten(field, bounds));
        let names = fields.keys().cloned().collect();
        schema.insert("required".to_owned(), names);
        schema.insert("additionalProperties".to_owned(), false.into());
    }
}

/// A schema without the limits on its lists and strings.
pub fn unbounded(schema: &Value) -> Value {
    let Value::Object(fields) = schema else { return schema.clone() };
    let kept = fields.iter().filter(|(key, _)| !matches!(key.as_str(), "maxItems" | "maxLength"));
    kept.map(|(key, value)| (key.clone(), unbounded(value))).collect()
}

/// The first object that is an `R`, outside any thinking and by preference inside a fence.
pub fn find<R: DeserializeOwned>(content: &str) -> Result<Value, String> {
    if let Ok(whole @ Value::Object(_)) = serde_json::from_str(content) {
        return check::<R>(whole);
    }
    // Some chat templates open the block themselves, so only its end shows.
    let answer = content.rsplit_once("</think>").map_or(content, |(_, answer)| answer);
    let answer = answer.split_once("<think>").map_or(answer, |(answer, _)| answer);
    let stretches = answer.split("```").skip(1).step_by(2).chain([answer]);
    let objects = stretches.flat_map(|text| {
        text.match_indices('{').take(MAX_STARTS).filter_map(|(start, _)| {
            let values = serde_json::Deserializer::from_str(&text[start..]);
            values.into_iter::<Map<String, Value>>().next()?.ok()
        })
    });
    let mut problem = None;
    for object in objects {
        match check::<R>(object.into()) {
            Ok(object) => return Ok(object),
            Err(error) => problem = problem.or(Some(error)),
        }
    }
    Err(problem.unwrap_or_else(|| "it holds no JSON object".to_owned()))
}

fn check<R: DeserializeOwned>(object: Value) -> Result<Value, String> {
    match R::deserialize(&object) {
        Ok(_) => Ok(object),
        Err(error) => {
            Err(format!("it does not fit the schema: {}", super::short_line(&error.to_string())))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Deserialize, JsonSchema)]
    struct Shelf {
        /// Not for the model.
        boxes: Vec<Carton>,
    }

    #[derive(Deserialize, JsonSchema)]
    struct Carton {
        #[serde(default)]
        description: Vec<String>,
    }

    #[test]
    fn a_schema_is_strict_and_bounded_at_every_depth() {
        let carton = json!({
            "type": "object",
            "properties": {"description": {"type": "array", "items": {"type": "string"}, "maxItems": 5}},
            "required": ["description"],
            "additionalProperties": false,
        });
        let shelf = json!({
            "type": "object",
            "properties": {"boxes": {"type": "array", "items": carton, "maxItems": 2}},
            "required": ["boxes"],
            "additionalProperties": false,
        });
        assert_eq!(schema::<Shelf>(ReplySize { tokens: 0, outer: 2, inner: 5 }), shelf);
    }

    #[test]
    fn the_answer_is_found_among_thinking_and_prose() {
        let (answer, decoy) = (r#"{"boxes": [{"description": ["yes"]}]}"#, r#"{"boxes": []}"#);
        for content in [
            format!("{decoy} no</think>{answer}"),
            format!("Not {decoy} but\n```json\n{answer}\n```"),
            format!("With {{braces}} and {{}}: {answer} Done."),
        ] {
            let shelf: Shelf = serde_json::from_value(find::<Shelf>(&content).unwrap()).unwrap();
            assert_eq!(shelf.boxes[0].description, ["yes"], "{content}");
        }
        assert!(find::<Shelf>(r#"{"boxes": [{"description": ["</think>"]}]}"#).is_ok());
        assert!(find::<Shelf>(&format!("<think>{decoy}")).is_err());
        assert!(find::<Shelf>("{}").unwrap_err().contains("`boxes`"));
    }
}
