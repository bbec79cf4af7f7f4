//! Turns templates with parameters and repeats into the steps that can run.

use std::collections::BTreeMap;
use std::fmt;

use faultd_proto::text::quoted;
use faultd_proto::{Invalid, invalid};
use serde::Deserialize;
use serde_json::Value;

use super::{MAX_STEPS, Spec, Template, TemplateType, no_template};
use crate::api::{parse, placeholder};

/// Each step's status holds its arguments.
const MAX_ARGUMENT_BYTES: usize = 512;

/// For all templates together, with their arguments filled in.
const MAX_EXPANDED_BYTES: usize = 4 << 20;

pub type Arguments = BTreeMap<String, String>;

/// A template with its arguments.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reference {
    pub template: String,
    pub arguments: Arguments,
    /// It stands for all the template's repeats, as a Serial of them.
    pub repeats: bool,
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.template)?;
        if !self.arguments.is_empty() {
            let values: Vec<_> = self.arguments.values().map(String::as_str).collect();
            write!(out, " ({})", values.join(", "))?;
        }
        Ok(())
    }
}

/// What can be read of a template before its arguments are known.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Heading {
    name: String,
    parameters: Vec<String>,
    repeat: Option<usize>,
}

struct Expansion<'a> {
    templates: Vec<(Heading, &'a Value)>,
    instances: Vec<Template>,
    steps_left: usize,
    bytes_left: usize,
}

impl Spec {
    /// Fills `roots` and `instances`.
    pub(super) fn expand(&mut self) -> Result<(), Invalid> {
        let mut expansion = Expansion::new(&self.templates)?;
        for name in std::iter::once(&self.entry).chain(&self.finally) {
            let root = expansion.reference(name, &Arguments::new())?;
            expansion.walk(&root, &mut Vec::new())?;
            self.roots.push(root);
        }
        self.instances = expansion.finish()?;
        Ok(())
    }
}

impl<'a> Expansion<'a> {
    fn new(given: &'a [Value]) -> Result<Self, Invalid> {
        let mut templates: Vec<(Heading, &Value)> = Vec::new();
        for template in given {
            let heading: Heading = parse(template).map_err(|error| error.at("a template"))?;
            let name = &heading.name;
            if templates.iter().any(|(known, _)| known.name == *name) {
                return Err(invalid!("two templates are named {name}; rename one"));
            }
            heading
                .validate()
                .map_err(|error| error.at(&format!("template {name}")))?;
            templates.push((heading, template));
        }
        Ok(Self {
            templates,
            instances: Vec::new(),
            steps_left: MAX_STEPS,
            bytes_left: MAX_EXPANDED_BYTES,
        })
    }

    fn find(&self, name: &str) -> Result<&(Heading, &'a Value), Invalid> {
        let found = self
            .templates
            .iter()
            .find(|(heading, _)| heading.name == name);
        found.ok_or_else(|| no_template(name))
    }

    fn reference(&self, name: &str, offered: &Arguments) -> Result<Reference, Invalid> {
        let (heading, _) = self.find(name)?;
        let mut arguments = Arguments::new();
        for parameter in &heading.parameters {
            let value = offered.get(parameter).ok_or_else(|| {
                invalid!(
                    "template {name} gets no value for {parameter}; its parent must give one \
                     under with, or have that parameter too"
                )
            })?;
            arguments.insert(parameter.clone(), value.clone());
        }
        if arguments
            .iter()
            .map(|(name, value)| name.len() + value.len())
            .sum::<usize>()
            > MAX_ARGUMENT_BYTES
        {
            return Err(invalid!(
                "the arguments of {name} are over {MAX_ARGUMENT_BYTES} bytes"
            ));
        }
        Ok(Reference {
            template: name.to_owned(),
            arguments,
            repeats: heading.repeat > Some(1),
        })
    }

    /// Visits every step that could run.
    fn walk(&mut self, reference: &Reference, path: &mut Vec<String>) -> Result<(), Invalid> {
        let name = &reference.template;
        if path.contains(name) {
            return Err(invalid!(
                "the templates form a cycle: {} -> {name}",
                path.join(" -> ")
            ));
        }
        self.steps_left = self
            .steps_left
            .checked_sub(1)
            .ok_or_else(|| invalid!("the workflow has more than {MAX_STEPS} steps; split it"))?;
        let known = self
            .instances
            .iter()
            .find(|known| known.reference == *reference);
        let plan = match known {
            Some(known) => known.plan.clone(),
            None => {
                let instance = self.instantiate(reference)?;
                self.instances.push(instance.clone());
                instance.plan
            }
        };
        let depth = path.len();
        if !reference.repeats {
            path.push(name.clone());
        }
        for next in &plan {
            self.walk(next, path)?;
        }
        path.truncate(depth);
        Ok(())
    }

    fn instantiate(&mut self, reference: &Reference) -> Result<Template, Invalid> {
        if reference.repeats {
            let (heading, _) = self.find(&reference.template)?;
            let once = Reference {
                repeats: false,
                ..reference.clone()
            };
            return Ok(Template {
                name: heading.name.clone(),
                template_type: TemplateType::Serial,
                plan: vec![once; heading.repeat.unwrap_or(1)],
                reference: reference.clone(),
                ..Template::default()
            });
        }
        let mut template = self.read(reference)?;
        let mut plan = Vec::new();
        for set in template.with.as_deref().unwrap_or(&[Arguments::new()]) {
            let mut offered = reference.arguments.clone();
            offered.extend(set.clone());
            let start = plan.len();
            for name in template.successors() {
                plan.push(self.reference(name, &offered)?);
            }
            let is_taken = |key| {
                plan[start..]
                    .iter()
                    .any(|next| next.arguments.contains_key(key))
            };
            if let Some(key) = set.keys().find(|key| !is_taken(*key)) {
                return Err(invalid!(
                    "template {reference}: none of its children has the parameter {}",
                    quoted(key)
                ));
            }
        }
        if let (Some(ticks), Some(deadline)) = (&template.schedule, template.deadline) {
            let most = ticks
                .most_within(deadline.0)
                .map_err(|error| error.at(&format!("template {reference}")))?;
            plan = plan.into_iter().cycle().take(most).collect();
        }
        template.plan = plan;
        Ok(template)
    }

    fn read(&mut self, reference: &Reference) -> Result<Template, Invalid> {
        let mut json = self.find(&reference.template)?.1.clone();
        let arguments = &reference.arguments;
        if !arguments.is_empty() {
            let text = json.to_string();
            let values = placeholder::names(&text).filter_map(|name| arguments.get(name));
            let bytes = text.len() + values.map(String::len).sum::<usize>();
            self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(|| {
                invalid!("with their arguments filled in, the templates are over 4 MiB")
            })?;
            placeholder::fill_all(&mut json, &|name| arguments.get(name).cloned());
        }
        let read = || {
            self.refuse_undeclared(&json)?;
            let template: Template = parse(&json)?;
            template.validate()?;
            Ok(Template {
                reference: reference.clone(),
                ..template
            })
        };
        read().map_err(|error: Invalid| error.at(&format!("template {reference}")))
    }

    /// In a Task, `$(name)` may be the shell's or the kubelet's. So it may anywhere, in a workflow
    /// that has no parameters.
    fn refuse_undeclared(&self, template: &Value) -> Result<(), Invalid> {
        if self
            .templates
            .iter()
            .all(|(heading, _)| heading.parameters.is_empty())
        {
            return Ok(());
        }
        let fields = template.as_object().into_iter().flatten();
        for (_, value) in fields.filter(|(key, _)| *key != "task") {
            let text = value.to_string();
            if let Some(name) = placeholder::names(&text).find(|name| is_parameter_name(name)) {
                return Err(invalid!(
                    "it uses $({name}), which is not among its parameters"
                ));
            }
        }
        Ok(())
    }

    /// All instances, in the order of their templates. Those that nothing leads to are checked too.
    fn finish(mut self) -> Result<Vec<Template>, Invalid> {
        let mut all = Vec::new();
        for index in 0..self.templates.len() {
            let (heading, _) = &self.templates[index];
            let before = all.len();
            all.extend(
                self.instances
                    .extract_if(.., |known| known.name == heading.name),
            );
            if all.len() == before {
                if !heading.parameters.is_empty() {
                    return Err(invalid!(
                        "template {} has parameters, and no step gives it any; use it or take it out",
                        heading.name
                    ));
                }
                let unused = self.read(&Reference {
                    template: heading.name.clone(),
                    ..Reference::default()
                })?;
                for name in unused.successors() {
                    self.find(name)?;
                }
                all.push(unused);
            }
        }
        Ok(all)
    }
}

fn is_parameter_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric())
}

impl Heading {
    fn validate(&self) -> Result<(), Invalid> {
        if let Some(name) = self.parameters.iter().find(|name| !is_parameter_name(name)) {
            return Err(invalid!(
                "the parameter {} must be letters and digits, and start in lower case",
                quoted(name)
            ));
        }
        if self
            .repeat
            .is_some_and(|times| !(1..=MAX_STEPS).contains(&times))
        {
            return Err(invalid!("repeat must be from 1 to {MAX_STEPS}"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn drill(with: Value, wait: Value) -> Result<Spec, Invalid> {
        let all =
            json!({"name": "all", "templateType": "Serial", "children": ["wait"], "with": with});
        let mut template = json!({"name": "wait", "templateType": "Suspend"});
        template
            .as_object_mut()
            .unwrap()
            .extend(wait.as_object().cloned().unwrap());
        Spec::parse(&json!({"entry": "all", "templates": [all, template]}))
    }

    #[test]
    fn a_template_runs_with_each_set_of_arguments_and_as_often_as_it_repeats() {
        let wait = json!({"parameters": ["time"], "deadline": "$(time)s", "repeat": 3});
        let spec = drill(json!([{"time": "1"}, {"time": "20"}]), wait).unwrap();
        let mut seconds = Vec::new();
        for repeats in &spec.instance(&spec.roots[0]).unwrap().plan {
            for once in &spec.instance(repeats).unwrap().plan {
                seconds.push(spec.instance(once).unwrap().deadline.unwrap().0.as_secs());
            }
        }
        assert_eq!(seconds, [1, 1, 1, 20, 20, 20]);
    }

    #[test]
    fn a_misspelt_or_missing_argument_is_named() {
        let wait = |deadline| json!({"parameters": ["time"], "deadline": deadline});
        for (with, wait, words) in [
            (
                json!([{"tiem": "1s"}]),
                wait("$(time)"),
                "gets no value for time",
            ),
            (
                json!([{"time": "1s", "zone": "a"}]),
                wait("$(time)"),
                "has the parameter \"zone\"",
            ),
            (json!([{"time": "1s"}]), wait("$(tiem)"), "uses $(tiem)"),
            (
                json!([{"time": "soon"}]),
                wait("$(time)"),
                "template wait (soon): ",
            ),
            (
                json!([{"time": "1".repeat(600)}]),
                wait("$(time)"),
                "over 512 bytes",
            ),
            (json!([]), wait("$(time)"), "with is empty"),
            (
                json!(null),
                json!({"deadline": "1s", "repeat": 200}),
                "more than 200 steps",
            ),
        ] {
            let error = drill(with, wait).unwrap_err().0;
            assert!(error.contains(words), "{error}");
        }
    }
}
