//! Between a value in a draft and the text in its field.
//!
//! A field's name is its spelling and a JSON pointer, such as `number:/spec/count`.

use faultd_proto::text::quoted;
use faultd_proto::{Invalid, human, invalid};
use serde_json::{Map, Value, json};

use super::steps;
use crate::plugin::console::views::parts::yaml;

#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    Text,
    Lines,
    Number,
    Flag,
    Texts,
    Numbers,
    /// Each is `key=value`.
    Pairs,
    Yaml,
}

const SPELLINGS: [(Spelling, &str); 8] = [
    (Spelling::Text, "text"),
    (Spelling::Lines, "lines"),
    (Spelling::Number, "number"),
    (Spelling::Flag, "flag"),
    (Spelling::Texts, "texts"),
    (Spelling::Numbers, "numbers"),
    (Spelling::Pairs, "pairs"),
    (Spelling::Yaml, "yaml"),
];

/// The pointer to a key of the object at `parent`.
pub fn child(parent: &str, key: impl ToString) -> String {
    let token = key.to_string().replace('~', "~0").replace('/', "~1");
    format!("{parent}/{token}")
}

fn split(pointer: &str) -> Result<(&str, String), Invalid> {
    let parts = pointer.rsplit_once('/');
    let (parent, token) = parts.ok_or_else(|| invalid!("{} is no field", quoted(pointer)))?;
    Ok((parent, token.replace("~1", "/").replace("~0", "~")))
}

/// Empty if there is no list there.
pub fn items<'a>(draft: &'a Value, pointer: &str) -> &'a [Value] {
    let list = draft.pointer(pointer).and_then(Value::as_array);
    list.map_or(&[], Vec::as_slice)
}

/// The value there. It is made, as null, if it is missing.
pub fn slot<'a>(draft: &'a mut Value, pointer: &str) -> Result<&'a mut Value, Invalid> {
    /// Deeper than any resource.
    const MAX_DEPTH: usize = 32;

    if pointer.is_empty() {
        return Ok(draft);
    }
    let missing = || invalid!("the draft has no place for {}", quoted(pointer));
    if pointer.matches('/').count() > MAX_DEPTH {
        return Err(missing());
    }
    let (parent, key) = split(pointer)?;
    let parent = slot(draft, parent)?;
    if parent.is_null() {
        *parent = json!({});
    }
    match parent {
        Value::Object(fields) => Ok(fields.entry(key).or_insert(Value::Null)),
        Value::Array(items) => key
            .parse()
            .ok()
            .and_then(|index: usize| items.get_mut(index))
            .ok_or_else(missing),
        _ => Err(missing()),
    }
}

/// A list or a map that this empties goes too, because an empty one would not mean "any".
pub fn remove(draft: &mut Value, pointer: &str) -> Result<(), Invalid> {
    let (parent, key) = split(pointer)?;
    let is_emptied = match draft.pointer_mut(parent) {
        Some(Value::Object(fields)) => {
            fields.shift_remove(&key);
            fields.is_empty() && parent.ends_with("/labels")
        }
        Some(Value::Array(items)) => {
            if let Some(index) = key.parse().ok().filter(|index| *index < items.len()) {
                items.remove(index);
            }
            items.is_empty()
        }
        _ => false,
    };
    if is_emptied {
        remove(draft, parent)
    } else {
        Ok(())
    }
}

/// None for what one line would not bring back as it is.
fn line(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => {
            let is_plain =
                !text.is_empty() && text.trim() == text && !text.contains(char::is_control);
            is_plain.then(|| text.clone())
        }
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn number(text: &str) -> Result<Value, Invalid> {
    let parsed = text.parse().map(Value::Number);
    parsed.map_err(|_| invalid!("{} is not a number", quoted(text)))
}

impl Spelling {
    pub fn name(self, pointer: &str) -> String {
        let found = SPELLINGS.iter().find(|(spelling, _)| *spelling == self);
        format!("{}:{pointer}", found.map_or("", |(_, word)| word))
    }

    /// The text of each of its inputs, or None if this spelling cannot hold the value.
    pub fn write(self, value: &Value) -> Option<Vec<String>> {
        let pair = |(key, value): (&String, &Value)| {
            let text = line(value).or((*value == "").then(String::new))?;
            let is_plain = line(&key.as_str().into()).is_some() && !key.contains('=');
            is_plain.then(|| format!("{key}={text}"))
        };
        match (self, value) {
            (_, Value::Null) => Some(Vec::new()),
            (Self::Yaml, _) => Some(vec![yaml(value)]),
            (Self::Text, _) | (Self::Number, Value::Number(_)) | (Self::Flag, Value::Bool(_)) => {
                Some(vec![line(value)?])
            }
            (Self::Lines, Value::String(text)) => {
                let is_plain =
                    !text.contains(|c: char| c.is_control() && !['\n', '\t'].contains(&c));
                is_plain.then(|| vec![text.clone()])
            }
            (Self::Texts | Self::Numbers, Value::Array(items)) if !items.is_empty() => {
                items.iter().map(line).collect()
            }
            (Self::Pairs, Value::Object(entries)) => entries.iter().map(pair).collect(),
            _ => None,
        }
    }

    /// `texts` holds at least one.
    fn read(self, texts: &[String]) -> Result<Value, Invalid> {
        // A box comes after the hidden field that stands for it when it is not ticked.
        let last = texts.last().map_or("", String::as_str);
        match self {
            Self::Text | Self::Lines => Ok(last.into()),
            Self::Number => number(last),
            Self::Flag => Ok((last == "true").into()),
            Self::Texts => Ok(texts.into()),
            Self::Numbers => texts.iter().map(|text| number(text)).collect(),
            Self::Pairs => read_pairs(texts),
            Self::Yaml => {
                // Under a key, so that a list stays one value.
                let document = format!(
                    "value:\n  {}",
                    last.trim_end_matches('\n').replace('\n', "\n  ")
                );
                match &human::manifests(format!("{document}\n").as_bytes())?[..] {
                    [only] => Ok(only["value"].clone()),
                    _ => Err(invalid!("give one value, not several documents")),
                }
            }
        }
    }

    fn tidy(self, text: &str) -> Option<String> {
        let tidied = match self {
            Self::Lines | Self::Yaml => text.replace("\r\n", "\n"),
            _ => text.trim().to_owned(),
        };
        Some(tidied).filter(|text| !text.trim().is_empty())
    }
}

/// A label that is dropped would widen a selector, so each mistake is an error.
fn read_pairs(texts: &[String]) -> Result<Value, Invalid> {
    let mut pairs = Map::new();
    for text in texts {
        let Some((key, value)) = text.split_once('=') else {
            return Err(invalid!("write {} as key=value", quoted(text)));
        };
        if pairs
            .insert(key.trim().into(), value.trim().into())
            .is_some()
        {
            return Err(invalid!("{} is there twice; keep one", quoted(key)));
        }
    }
    Ok(pairs.into())
}

/// Puts into the draft each field whose text is no longer what the draft gave it.
pub fn apply(draft: &mut Value, form: &[(String, String)]) -> Result<(), Invalid> {
    let names_before = steps::names(draft);
    // The inputs of one field follow each other.
    for inputs in form.chunk_by(|(one, _), (other, _)| one == other) {
        let Some((word, pointer)) = inputs[0].0.split_once(':') else {
            continue;
        };
        let Some((spelling, _)) = SPELLINGS.into_iter().find(|(_, known)| *known == word) else {
            continue;
        };
        let texts: Vec<_> = inputs
            .iter()
            .filter_map(|(_, text)| spelling.tidy(text))
            .collect();
        let current = draft.pointer(pointer).unwrap_or(&Value::Null);
        if spelling.write(current).as_ref() == Some(&texts) {
            continue;
        }
        if texts.is_empty() {
            remove(draft, pointer)?;
        } else {
            let (_, key) = split(pointer)?;
            *slot(draft, pointer)? = spelling.read(&texts).map_err(|error| error.at(&key))?;
        }
    }
    steps::follow_renames(draft, &names_before)
}
