//! The Java libraries that `jvm-call` knows. Each is rows of data, in `libraries.yaml`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::calls::{near_names, suggestion};
use crate::text::quoted;
use crate::v1::JvmCallFault;
use crate::{Invalid, invalid};

/// The start of a chain that only a row which `remembers` gives a value.
const REMEMBERED: &str = "remembered";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Library {
    #[serde(default)]
    derive: BTreeMap<String, String>,
    /// For a pool: how to read the most connections that it may have.
    pub size: Option<String>,
    rows: Vec<Row>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Row {
    pub types: Vec<String>,
    pub methods: Vec<String>,
    #[serde(default)]
    is: BTreeMap<String, String>,
    #[serde(default)]
    pub read: BTreeMap<String, String>,
    #[serde(default)]
    pub remembers: bool,
}

static LIBRARIES: LazyLock<BTreeMap<String, Library>> = LazyLock::new(|| {
    let mut libraries: BTreeMap<String, Library> =
        serde_saphyr::from_str(include_str!("libraries.yaml")).expect("a test reads the table");
    libraries.values_mut().for_each(Library::add_derived);
    libraries
});

pub fn names() -> impl Iterator<Item = &'static str> {
    LIBRARIES.keys().map(String::as_str)
}

pub fn named(name: &str) -> Result<&'static Library, Invalid> {
    let found = LIBRARIES.get(&name.trim().to_lowercase());
    found.ok_or_else(|| unknown(name, "a library", names().collect()))
}

fn unknown(name: &str, what: &str, known: BTreeSet<&str>) -> Invalid {
    let near = near_names(name, known.iter().map(ToString::to_string));
    let all = format!("use one of {}", Vec::from_iter(known).join(", "));
    invalid!("{} is not {what}{}", quoted(name), suggestion(&near, &all))
}

impl Library {
    fn add_derived(&mut self) {
        for row in &mut self.rows {
            for (source, expression) in row.read.clone() {
                let place = format!("{{{source}}}");
                let uses_it = self.derive.iter().filter(|(_, form)| form.contains(&place));
                let derived =
                    uses_it.map(|(key, form)| (key.clone(), form.replace(&place, &expression)));
                row.read.extend(derived);
            }
        }
    }

    pub fn matchers(&self) -> BTreeSet<&str> {
        let keys = self
            .rows
            .iter()
            .flat_map(|row| row.is.keys().chain(row.read.keys()));
        keys.map(String::as_str).collect()
    }

    /// The values that a matcher can have, if it is one that picks rows.
    fn choices(&self, key: &str) -> BTreeSet<&str> {
        let values = self.rows.iter().filter_map(|row| row.is.get(key));
        values.map(String::as_str).collect()
    }

    fn check_matchers(&self, fault: &JvmCallFault) -> Result<(), Invalid> {
        for (key, value) in fault.matchers.iter().chain(&fault.regex_matchers) {
            if !self.matchers().contains(key.as_str()) {
                let what = format!("a matcher of {}", fault.library);
                return Err(unknown(key, &what, self.matchers()));
            }
            // An empty value mostly comes from a variable that was not set.
            if value.is_empty() {
                return Err(invalid!("{key} is empty; give a value or leave it out"));
            }
        }
        for key in fault.regex_matchers.keys() {
            if fault.matchers.contains_key(key) || !self.choices(key).is_empty() {
                return Err(invalid!(
                    "{key} takes match alone; leave it out of match-regex"
                ));
            }
        }
        for (key, value) in &fault.matchers {
            let choices = self.choices(key);
            let is_wrong = |word: &String| !choices.is_empty() && !choices.contains(word.as_str());
            if let Some(word) = alternatives(value).find(is_wrong) {
                return Err(unknown(&word, &format!("a {key}"), choices));
            }
        }
        Ok(())
    }
}

fn alternatives(value: &str) -> impl Iterator<Item = String> {
    value.split('|').map(|word| word.trim().to_lowercase())
}

impl Row {
    /// It, with only what these matchers read. `None` if no call of it could meet them.
    fn narrowed(&self, fault: &JvmCallFault) -> Option<Self> {
        let mut read = BTreeMap::new();
        for (key, wanted) in fault.matchers.iter().chain(&fault.regex_matchers) {
            match self.is.get(key) {
                Some(value) if alternatives(wanted).any(|word| word == *value) => {}
                Some(_) => return None,
                None => {
                    read.insert(key.clone(), self.read.get(key)?.clone());
                }
            }
        }
        Some(Self {
            read,
            ..self.clone()
        })
    }
}

/// Where this fault hooks. Refuses a matcher that would be ignored, or that nothing could meet.
pub fn rows(fault: &JvmCallFault) -> Result<Vec<Row>, Invalid> {
    let library = named(&fault.library)?;
    library.check_matchers(fault)?;
    let (remembering, acting): (Vec<_>, Vec<_>) =
        library.rows.iter().partition(|row| row.remembers);
    let mut rows: Vec<_> = acting
        .into_iter()
        .filter_map(|row| row.narrowed(fault))
        .collect();
    if rows.is_empty() {
        return Err(invalid!(
            "no call of {} has all of these matchers; leave one out",
            fault.library
        ));
    }
    let mut expressions = rows.iter().flat_map(|row| row.read.values());
    if expressions.any(|expression| expression.contains(REMEMBERED)) {
        rows.extend(remembering.into_iter().cloned());
    }
    Ok(rows)
}
