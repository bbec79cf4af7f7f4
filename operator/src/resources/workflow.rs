//! Workflow: a tree of steps, each of which runs at most once.

use std::collections::{BTreeMap, BTreeSet};

use faultd_proto::text::quoted;
use faultd_proto::{Invalid, invalid, time};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::check::{self, Check, Reading};
use super::experiment::Experiment;
use super::schema::{self, LABEL, Opaque};
use super::{Ending, Phase, Progress, Span, check_label, parse, spec, status};

/// With [`MAX_STDOUT`], this keeps a status within the limit on an object's size.
pub const MAX_STEPS: usize = 200;
pub const MAX_STDOUT: usize = 4096;

const MAX_EXPRESSION: usize = 512;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, schemars::JsonSchema)]
pub enum TemplateType {
    #[default]
    Serial,
    Parallel,
    Pick,
    Suspend,
    Experiment,
    Task,
    Check,
}

spec! {
    /// A tree of steps, each of which runs at most once.
    #[schemars(extend("required" = ["entry", "templates"]))]
    pub struct Spec {
        /// The template to start with.
        #[schemars(pattern(LABEL))]
        pub entry: String,
        /// The steps.
        #[schemars(length(max = MAX_STEPS))]
        pub templates: Vec<Template>,
        /// Templates that run in turn after the faults are recovered, however the workflow ends.
        #[schemars(length(max = 32), inner(pattern(LABEL)))]
        pub finally: Vec<String>,
        /// Taken before and during the run. A breach aborts it.
        #[schemars(length(max = check::MAX_CHECKS), transform = schema::named_items)]
        pub checks: Vec<Check>,
        /// It does not start after this time, so a restored manifest cannot run late.
        #[schemars(with = "String", extend("format" = "date-time"))]
        pub start_by: Option<Timestamp>,
        /// Of the runs in the cluster that name one group, one is active and the others wait.
        #[schemars(pattern(LABEL))]
        pub exclusion_group: Option<String>,
    }

    #[schemars(extend("required" = ["name", "templateType"]))]
    pub struct Template {
        /// What other templates call it.
        #[schemars(pattern(LABEL))]
        pub name: String,
        /// The kind of step.
        pub template_type: TemplateType,
        /// When the step is stopped. It is a Suspend's length, and an Experiment's default
        /// duration. A Task's default is 1h.
        pub deadline: Option<Span>,
        /// For Serial, Parallel and Pick.
        #[schemars(length(max = MAX_STEPS), inner(pattern(LABEL)))]
        pub children: Vec<String>,
        #[schemars(with = "super::experiment::Spec")]
        pub experiment: Option<Value>,
        /// A pod that runs at most once.
        pub task: Option<Task>,
        /// After a Task: every branch whose expression is true runs.
        #[schemars(length(max = 32))]
        pub conditional_branches: Vec<Branch>,
        pub check: Option<Check>,
        /// For Check: keep reading until the deadline. Default: end at the first pass.
        pub continuous: bool,
        /// For a Task under finally: it may be tried again, three more times.
        pub idempotent: bool,
        /// This step's failure does not fail its parent.
        pub continue_on_failure: bool,
    }

    #[schemars(extend("required" = ["container"]))]
    pub struct Task {
        /// A Kubernetes container.
        #[schemars(with = "Opaque")]
        pub container: serde_json::Map<String, Value>,
        /// Labels for the pod.
        pub labels: BTreeMap<String, String>,
        /// Kubernetes volumes.
        #[schemars(with = "Vec<Opaque>", length(max = 32))]
        pub volumes: Vec<Value>,
        /// Runs as this account, with its token. Default: no token.
        pub service_account_name: Option<String>,
        /// The pod's security context.
        #[schemars(with = "Opaque")]
        pub security_context: Option<Value>,
        /// As in a pod.
        #[schemars(with = "Vec<Opaque>", length(max = 8))]
        pub image_pull_secrets: Vec<Value>,
    }

    #[schemars(extend("required" = ["target"]))]
    pub struct Branch {
        /// The template to run.
        #[schemars(pattern(LABEL))]
        pub target: String,
        /// CEL over stdout (trimmed) and exitCode. Default: true.
        pub expression: String,
    }
}

status! {
    pub struct Status {
        #[serde(flatten)]
        pub progress: Progress,
        /// The first is the entry. The other roots are the `finally` steps.
        pub steps: Vec<Step>,
    }

    pub struct Step {
        pub template: String,
        pub parent: Option<usize>,
        pub phase: Phase,
        pub message: String,
        pub start_time: Timestamp,
        pub end_time: Option<Timestamp>,
        /// Set once it is to end early.
        pub stop: Option<Ending>,
        /// The name of its pod or Experiment.
        pub child: String,
        /// Only the object with this UID is ever let through its gate.
        pub child_uid: String,
        /// When its Experiment was found to be gone.
        pub vanished: Option<Timestamp>,
        /// The pods of its earlier tries.
        pub earlier: Vec<String>,
        pub exit_code: Option<i32>,
        pub stdout: String,
        pub truncated: bool,
        /// What a Pick or a Task's branches chose.
        pub chosen: Option<Vec<String>>,
        pub result: Summary,
    }

    /// What stays on record of an Experiment or a check, whatever becomes of the object.
    pub struct Summary {
        pub zones: Vec<String>,
        pub victim_count: usize,
        /// The first few.
        pub victims: Vec<String>,
        pub outcomes: BTreeMap<String, usize>,
        pub checks: Vec<Reading>,
    }
}

impl Summary {
    const NAMED: usize = 5;

    pub fn of_experiment(status: &super::experiment::Status) -> Self {
        Self {
            zones: status.zones.iter().take(Self::NAMED).cloned().collect(),
            victim_count: status.victims.len(),
            victims: status
                .victims
                .iter()
                .take(Self::NAMED)
                .map(|victim| victim.name.clone())
                .collect(),
            outcomes: status.outcomes.clone(),
            checks: status.progress.checks.clone(),
        }
    }

    pub fn of_workflow(status: &Status) -> Self {
        let mut all = Self {
            checks: status.progress.checks.clone(),
            ..Self::default()
        };
        for Step { result, .. } in &status.steps {
            all.zones.extend(
                result
                    .zones
                    .iter()
                    .filter(|zone| !all.zones.contains(zone))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            all.victim_count += result.victim_count;
            all.victims.extend_from_slice(&result.victims);
            all.checks.extend_from_slice(&result.checks);
            result.outcomes.iter().for_each(|(outcome, count)| {
                *all.outcomes.entry(outcome.clone()).or_default() += count
            });
        }
        all.victims.truncate(Self::NAMED);
        all.checks.truncate(check::MAX_CHECKS);
        all
    }
}

impl Branch {
    fn compile(&self) -> Result<cel::Program, Invalid> {
        let source = if self.expression.trim().is_empty() {
            "true"
        } else {
            &self.expression
        };
        // The parser recurses, so its input is kept shallow.
        if source.len() > MAX_EXPRESSION || source.matches(['(', '[', '{']).count() > 16 {
            return Err(invalid!(
                "an expression may have {MAX_EXPRESSION} bytes and 16 brackets; shorten it"
            ));
        }
        let program = cel::Program::compile(source).map_err(|error| {
            invalid!(
                "{} is not CEL: {}",
                quoted(source),
                error.to_string().lines().next().unwrap_or_default()
            )
        })?;
        // Nested loops can take hours, and the library has no visitor to find them with.
        if format!("{:?}", program.expression()).contains("Comprehension(") {
            return Err(invalid!(
                "{} has a loop such as all or exists; compare stdout and exitCode directly",
                quoted(source)
            ));
        }
        match program
            .references()
            .variables()
            .into_iter()
            .find(|name| !["stdout", "exitCode"].contains(name))
        {
            Some(name) => Err(invalid!(
                "{} uses {name}; only stdout and exitCode exist",
                quoted(source)
            )),
            None => Ok(program),
        }
    }

    pub fn is_taken(&self, stdout: &str, exit_code: i32) -> Result<bool, Invalid> {
        let mut context = cel::Context::default();
        context.add_variable_from_value("stdout", stdout.trim().to_owned());
        context.add_variable_from_value("exitCode", i64::from(exit_code));
        match self.compile()?.execute(&context) {
            Ok(cel::Value::Bool(taken)) => Ok(taken),
            Ok(_) => Err(invalid!(
                "{} is neither true nor false",
                quoted(&self.expression)
            )),
            Err(error) => Err(invalid!("{} failed: {error}", quoted(&self.expression))),
        }
    }
}

impl Template {
    /// Every template that it may start.
    pub fn successors(&self) -> impl Iterator<Item = &String> {
        self.children.iter().chain(
            self.conditional_branches
                .iter()
                .map(|branch| &branch.target),
        )
    }

    /// The spec of its Experiment. The deadline stands in for a lasting fault's duration.
    pub fn experiment_spec(&self) -> Value {
        let given = self.experiment.clone().unwrap_or_default();
        let mut timed = given.clone();
        if let (Some(fields), Some(deadline)) = (timed.as_object_mut(), self.deadline) {
            fields
                .entry("duration")
                .or_insert(time::show(deadline.0).into());
        }
        if Experiment::parse(&given).is_ok() {
            given
        } else {
            timed
        }
    }

    fn validate(&self) -> Result<(), Invalid> {
        use TemplateType as Type;
        check_label("the name", &self.name)?;
        let kind = self.template_type;
        let parts = [
            (
                "children",
                !self.children.is_empty(),
                matches!(kind, Type::Serial | Type::Parallel | Type::Pick),
                true,
            ),
            (
                "experiment",
                self.experiment.is_some(),
                kind == Type::Experiment,
                true,
            ),
            ("task", self.task.is_some(), kind == Type::Task, true),
            ("check", self.check.is_some(), kind == Type::Check, true),
            (
                "deadline",
                self.deadline.is_some(),
                true,
                kind == Type::Suspend || self.continuous,
            ),
            (
                "conditionalBranches",
                !self.conditional_branches.is_empty(),
                kind == Type::Task,
                false,
            ),
            ("idempotent", self.idempotent, kind == Type::Task, false),
            ("continuous", self.continuous, kind == Type::Check, false),
        ];
        for (field, given, allowed, needed) in parts {
            if (given && !allowed) || (!given && allowed && needed) {
                return Err(invalid!(
                    "this {kind:?} step {} {field}",
                    if given { "takes no" } else { "needs" }
                ));
            }
        }
        if self
            .task
            .as_ref()
            .is_some_and(|task| !task.container.contains_key("image"))
        {
            return Err(invalid!("task.container needs an image"));
        }
        if kind == Type::Experiment {
            let spec = Experiment::parse(&self.experiment_spec())?.spec;
            if spec.exclusion_group.is_some() {
                return Err(invalid!(
                    "put exclusionGroup on the workflow, not on a step"
                ));
            }
        }
        self.check.iter().try_for_each(Check::validate)?;
        for branch in &self.conditional_branches {
            branch.compile()?;
        }
        Ok(())
    }
}

impl Spec {
    pub fn parse(spec: &Value) -> Result<Self, Invalid> {
        let spec: Self = parse(spec)?;
        let mut names = BTreeSet::new();
        for template in &spec.templates {
            template
                .validate()
                .map_err(|error| error.at(&format!("template {}", template.name)))?;
            if !names.insert(&template.name) {
                return Err(invalid!(
                    "two templates are named {}; rename one",
                    template.name
                ));
            }
        }
        let mut budget = MAX_STEPS;
        spec.walk(&spec.entry, false, &mut Vec::new(), &mut budget)?;
        spec.finally
            .iter()
            .try_for_each(|name| spec.walk(name, true, &mut Vec::new(), &mut budget))?;
        for name in spec.templates.iter().flat_map(Template::successors) {
            spec.template(name)?;
        }
        spec.exclusion_group
            .iter()
            .try_for_each(|group| check_label("exclusionGroup", group))?;
        check::validate_all(&spec.checks)?;
        Ok(spec)
    }

    pub fn template(&self, name: &str) -> Result<&Template, Invalid> {
        self.templates
            .iter()
            .find(|template| template.name == name)
            .ok_or_else(|| {
                invalid!(
                    "there is no template {}; add it, or mend the name",
                    quoted(name)
                )
            })
    }

    /// Visits every step that could run.
    fn walk<'a>(
        &'a self,
        name: &'a str,
        in_finally: bool,
        path: &mut Vec<&'a str>,
        budget: &mut usize,
    ) -> Result<(), Invalid> {
        let template = self.template(name)?;
        if path.contains(&name) {
            return Err(invalid!(
                "the templates form a cycle: {} -> {name}",
                path.join(" -> ")
            ));
        }
        if in_finally && template.template_type == TemplateType::Experiment {
            return Err(invalid!(
                "finally leads to the Experiment {name}, and it runs even during a halt; \
                 move that step"
            ));
        }
        if in_finally && template.deadline.is_some() && template.successors().next().is_some() {
            return Err(invalid!(
                "the deadline of {name} could skip the finally steps beneath it; \
                 give each of those its own"
            ));
        }
        *budget = budget
            .checked_sub(1)
            .ok_or_else(|| invalid!("the workflow has more than {MAX_STEPS} steps; split it"))?;
        path.push(name);
        template
            .successors()
            .try_for_each(|next| self.walk(next, in_finally, path, budget))?;
        path.pop();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn mistakes_are_found_before_anything_runs() {
        let serial =
            |name, child| json!({"name": name, "templateType": "Serial", "children": [child]});
        let branching = |expression| {
            json!({
                "name": "a",
                "templateType": "Task",
                "task": {"container": {"image": "x"}},
                "conditionalBranches": [{"target": "b", "expression": expression}],
            })
        };
        let cases = [
            (
                json!([serial("a", "b"), serial("b", "a")]),
                "cycle: a -> b -> a",
            ),
            (json!([serial("a", "typo")]), "no template \"typo\""),
            (
                json!([{"name": "a", "templateType": "Suspend"}]),
                "needs deadline",
            ),
            (json!([branching("stdout ==")]), "is not CEL"),
            (json!([branching("stderr == ''")]), "uses stderr"),
            (json!([branching("[1, 2].all(stdout, true)")]), "has a loop"),
            (
                json!([
                    {
                        "name": "a",
                        "templateType": "Suspend",
                        "deadline": "18446744073709551615s 1000ms",
                    },
                ]),
                "too long",
            ),
        ];
        for (templates, words) in cases {
            let error = Spec::parse(&json!({"entry": "a", "templates": templates}))
                .unwrap_err()
                .0;
            assert!(error.contains(words), "{error}");
        }
    }

    #[test]
    fn no_deadline_can_skip_a_finally_step() {
        let wait = json!({"name": "wait", "templateType": "Suspend", "deadline": "1s"});
        let cleanup = json!({
            "name": "cleanup",
            "templateType": "Serial",
            "deadline": "1m",
            "children": ["wait"],
        });
        let spec = json!({"entry": "wait", "finally": ["cleanup"], "templates": [wait, cleanup]});
        assert!(Spec::parse(&spec).unwrap_err().0.contains("could skip"));
    }

    #[test]
    fn branches_see_trimmed_output_and_the_exit_code() {
        let taken = |expression: &str| {
            Branch {
                target: String::new(),
                expression: expression.into(),
            }
            .is_taken(" zone-a\n", 3)
        };
        assert_eq!(taken("stdout == 'zone-a' && exitCode != 0"), Ok(true));
        assert_eq!(
            taken("stdout.contains('b') || stdout.matches('^x')"),
            Ok(false)
        );
        assert_eq!(taken(""), Ok(true));
        assert!(taken("exitCode + 1").is_err());
    }
}
