//! Reads a foreign resource so that no field can be dropped silently: what is not taken is
//! reported.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::{Map, Value};

#[derive(Debug, Default)]
pub struct Findings {
    pub errors: RefCell<Vec<String>>,
    pub warnings: RefCell<Vec<String>>,
}

/// One object of the resource. When it is dropped, each field that is left is an error.
pub struct Fields<'a> {
    path: String,
    entries: Map<String, Value>,
    findings: &'a Findings,
}

impl<'a> Fields<'a> {
    pub fn root(resource: Value, findings: &'a Findings) -> Self {
        Self {
            path: String::new(),
            entries: Map::new(),
            findings,
        }
        .inner("", resource)
    }

    fn place(&self, key: &str) -> String {
        format!("{}.{key}", self.path).trim_matches('.').to_owned()
    }

    pub fn error(&self, key: &str, why: impl std::fmt::Display) {
        self.findings
            .errors
            .borrow_mut()
            .push(format!("{}: {why}", self.place(key)));
    }

    pub fn warn(&self, key: &str, how: impl std::fmt::Display) {
        let warning = format!("{}: {how}", self.place(key));
        let mut warnings = self.findings.warnings.borrow_mut();
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    fn inner(&self, key: &str, value: Value) -> Self {
        let entries = match value {
            Value::Object(entries) => entries,
            _ => {
                self.error(key, "it must be an object");
                Map::new()
            }
        };
        Self {
            path: self.place(key),
            entries,
            findings: self.findings,
        }
    }

    /// Null and empty values count as absent, as they do in Go.
    pub fn take(&mut self, key: &str) -> Option<Value> {
        self.entries
            .shift_remove(key)
            .filter(|value| !is_empty(value))
    }

    /// Looks without taking.
    pub fn peek(&self, key: &str) -> Option<&Value> {
        self.entries.get(key).filter(|found| !is_empty(found))
    }

    pub fn is(&self, key: &str, value: &str) -> bool {
        self.peek(key).is_some_and(|found| found == value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.peek(key).is_some()
    }

    /// Does nothing if the new key has a value.
    pub fn rename(&mut self, old: &str, new: &str) {
        if !self.has(new)
            && let Some(value) = self.take(old)
        {
            self.entries.insert(new.to_owned(), value);
        }
    }

    pub fn object(&mut self, key: &str) -> Option<Self> {
        let value = self
            .entries
            .shift_remove(key)
            .filter(|value| !value.is_null())?;
        Some(self.inner(key, value))
    }

    pub fn required_object(&mut self, key: &str) -> Self {
        self.object(key).unwrap_or_else(|| {
            self.error(key, "it is missing");
            self.inner(key, Map::new().into())
        })
    }

    pub fn objects(&mut self, key: &str) -> Vec<Self> {
        self.items(key)
            .into_iter()
            .enumerate()
            .map(|(index, item)| self.inner(&format!("{key}[{index}]"), item))
            .collect()
    }

    pub fn items(&mut self, key: &str) -> Vec<Value> {
        match self.take(key) {
            Some(Value::Array(items)) => items,
            single => single.into_iter().collect(),
        }
    }

    /// Counts and percentages come quoted and unquoted.
    pub fn text(&mut self, key: &str) -> Option<String> {
        self.take(key).map(as_text)
    }

    pub fn required_text(&mut self, key: &str) -> Option<String> {
        let text = self.text(key);
        if text.is_none() {
            self.error(key, "it is missing");
        }
        text
    }

    /// An object whose values are all text. An empty value stays.
    pub fn pairs(&mut self, key: &str) -> BTreeMap<String, String> {
        let Some(mut object) = self.object(key) else {
            return BTreeMap::new();
        };
        let mut pairs = BTreeMap::new();
        for (key, value) in std::mem::take(&mut object.entries) {
            if value.is_null() || value.is_array() || value.is_object() {
                object.error(&key, "it must be text");
            }
            pairs.insert(key, as_text(value));
        }
        pairs
    }

    pub fn texts(&mut self, key: &str) -> Vec<String> {
        self.items(key).into_iter().map(as_text).collect()
    }

    pub fn number(&mut self, key: &str) -> Option<u64> {
        self.text(key)?
            .parse()
            .inspect_err(|_| self.error(key, "it must be a whole number"))
            .ok()
    }

    /// A field whose absence makes a harmless difference.
    pub fn leave_out(&mut self, key: &str, how: &str) {
        if self.take(key).is_some() {
            self.warn(key, how);
        }
    }

    pub fn refuse(&mut self, key: &str, why: &str) {
        if self.take(key).is_some() {
            self.error(key, why);
        }
    }

    /// For what has been reported as a whole, or is not part of the meaning.
    pub fn discard(&mut self) {
        self.entries.clear();
    }
}

impl Drop for Fields<'_> {
    fn drop(&mut self) {
        self.entries
            .iter()
            .filter(|(_, value)| !is_empty(value))
            .for_each(|(key, _)| self.error(key, "faultd has nothing that stands for this field"));
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null()
        || value == ""
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
}

pub fn as_text(value: Value) -> String {
    if let Value::String(text) = value {
        text
    } else {
        value.to_string()
    }
}

/// Leaves out what is null or an empty list, at the top of an object.
pub fn compact(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|entries| {
        entries.retain(|_, value| {
            !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty())
        })
    });
    object
}

/// Leaves out all that is empty, at any depth. Entries of a map that are text stay.
pub fn prune(mut value: Value) -> Value {
    if let Some(entries) = value.as_object_mut() {
        for inner in entries.values_mut() {
            *inner = prune(inner.take());
        }
        entries.retain(|_, inner| inner.is_string() || !is_empty(inner));
    }
    value
}

/// The fields of several objects, in their order.
pub fn joined<const N: usize>(objects: [Value; N]) -> Value {
    let entries = objects.into_iter().filter_map(|object| match object {
        Value::Object(entries) => Some(entries),
        _ => None,
    });
    compact(entries.flatten().collect())
}
