//! Workflow: a tree of steps, each of which runs at most once.

mod branch;
pub mod call;
mod expand;
mod status;
mod ticks;
mod types;
mod validate;
pub mod variables;

use std::collections::BTreeMap;

use faultd_proto::text::quoted;
use faultd_proto::{Invalid, invalid, time};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

pub use self::expand::{Arguments, Reference};
pub use self::status::{Status, Step, Summary};
pub use self::ticks::Ticks;
use super::check::{self, Check};
use super::experiment::Experiment;
use super::schema::{self, LABEL, Opaque};
use super::{Span, once, spec};

/// With [`MAX_STDOUT`], this keeps a status within the limit on an object's size.
pub const MAX_STEPS: usize = 200;
pub const MAX_STDOUT: usize = 4096;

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
    Http,
    Silence,
    Schedule,
}

spec! {
    /// A tree of steps, each of which runs at most once.
    #[schemars(extend("required" = ["entry", "templates"]))]
    pub struct Spec {
        /// The template to start with.
        #[schemars(pattern(LABEL))]
        pub entry: String,
        /// The steps.
        #[schemars(with = "Vec<Template>", length(max = MAX_STEPS))]
        #[schemars(transform = schema::allow_parameters)]
        pub templates: Vec<Value>,
        /// Templates that run in turn after the faults are recovered, however the workflow ends.
        #[schemars(length(max = 32), inner(pattern(LABEL)))]
        pub finally: Vec<String>,
        /// Read before, during and after the steps. A breach aborts it.
        #[schemars(length(max = check::MAX_CHECKS), transform = schema::named_items)]
        pub checks: Vec<Check>,
        /// How long the checks go on after the last fault. Default: 1m after one that acts once.
        pub watch: Option<Span>,
        /// It does not start after this time, so a restored manifest cannot run late.
        #[schemars(with = "String", extend("format" = "date-time"))]
        pub start_by: Option<Timestamp>,
        /// Of all the runs that ever have this key in this namespace, only the first can start.
        #[schemars(length(min = 1, max = once::MAX_KEY))]
        pub once: Option<String>,
        /// Of the runs in the cluster that name one group, one is active and the others wait.
        #[schemars(pattern(LABEL))]
        pub exclusion_group: Option<String>,
        /// Each template, once for each set of arguments that it gets.
        #[serde(skip)]
        pub instances: Vec<Template>,
        /// The entry, and then the `finally` steps.
        #[serde(skip)]
        pub roots: Vec<Reference>,
    }

    #[schemars(extend("required" = ["name", "templateType"]), transform = parts_by_type)]
    pub struct Template {
        /// What other templates call it.
        #[schemars(pattern(LABEL))]
        pub name: String,
        /// The kind of step.
        pub template_type: TemplateType,
        /// When the step is stopped. It is a Suspend's length, and an Experiment's default
        /// duration. A Task's default is 1h.
        pub deadline: Option<Span>,
        /// For Serial, Parallel and Pick. A Schedule has one.
        #[schemars(length(max = MAX_STEPS), inner(pattern(LABEL)))]
        pub children: Vec<String>,
        /// Names that stand in its text as $(name). Their values come from the parent.
        #[schemars(length(max = 16))]
        pub parameters: Vec<String>,
        /// For Serial, Parallel and Pick: the children, once for each of these sets of arguments.
        #[schemars(length(min = 1, max = MAX_STEPS))]
        pub with: Option<Vec<Arguments>>,
        /// Run the step this many times, in turn.
        #[schemars(range(min = 1, max = MAX_STEPS))]
        pub repeat: Option<usize>,
        #[schemars(with = "super::experiment::Spec")]
        pub experiment: Option<Value>,
        /// A pod that runs at most once.
        pub task: Option<Task>,
        /// After a Task: every branch whose expression is true runs.
        #[schemars(length(max = 32))]
        pub conditional_branches: Vec<Branch>,
        pub check: Option<Check>,
        pub http: Option<call::Http>,
        pub silence: Option<call::Silence>,
        pub schedule: Option<Ticks>,
        /// For Check: keep reading until the deadline. Default: end at the first pass.
        pub continuous: bool,
        /// For a Task or an Http under finally: it may be tried again, three more times.
        pub idempotent: bool,
        /// This step's failure does not fail its parent.
        pub continue_on_failure: bool,
        #[serde(skip)]
        pub reference: Reference,
        /// Its children with their arguments, or the targets of its branches.
        #[serde(skip)]
        pub plan: Vec<Reference>,
    }

    #[schemars(extend("required" = ["container"]))]
    pub struct Task {
        /// A Kubernetes container.
        #[schemars(with = "Opaque")]
        pub container: serde_json::Map<String, Value>,
        /// Labels for the pod.
        pub labels: BTreeMap<String, String>,
        /// Annotations for the pod.
        pub annotations: BTreeMap<String, String>,
        /// As in a pod.
        pub node_selector: BTreeMap<String, String>,
        /// As in a pod.
        #[schemars(with = "Vec<Opaque>", length(max = 32))]
        pub tolerations: Vec<Value>,
        /// As in a pod.
        #[schemars(with = "Opaque")]
        pub affinity: Option<Value>,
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

fn parts_by_type(template: &mut schemars::Schema) {
    let parts = [
        ("experiment", "Experiment"),
        ("task", "Task"),
        ("check", "Check"),
        ("http", "Http"),
        ("silence", "Silence"),
        ("schedule", "Schedule"),
    ];
    for (field, kind) in parts {
        schema::add_rule(
            template,
            &format!("has(self.{field}) == (self.templateType == '{kind}')"),
            &format!("templateType {kind} and {field} go together"),
        );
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

    /// Whether it is a Task, an Http or a Silence: one thing that is done, and then is over.
    pub fn is_job(&self) -> bool {
        self.task.is_some() || self.is_call()
    }

    /// Whether the operator does it itself.
    pub fn is_call(&self) -> bool {
        self.http.is_some() || self.silence.is_some()
    }

    /// What is to run beneath this step, as far as that has been decided.
    pub fn planned(&self, step: &Step) -> Vec<&Reference> {
        let named = |name: &String| self.plan.iter().find(|next| next.template == *name);
        match (step.picked, &step.chosen) {
            (Some(index), _) => self.plan.get(index).into_iter().collect(),
            (None, Some(chosen)) => chosen.iter().filter_map(named).collect(),
            (None, None) if self.is_job() => Vec::new(),
            (None, None) => self.plan.iter().collect(),
        }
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
}

impl Spec {
    pub fn instance(&self, reference: &Reference) -> Result<&Template, Invalid> {
        let found = self
            .instances
            .iter()
            .find(|known| known.reference == *reference);
        found.ok_or_else(|| no_template(&reference.template))
    }

    pub fn template_of(&self, step: &Step) -> Result<&Template, Invalid> {
        self.instance(&step.reference())
    }

    /// Every template that `finally` may come to.
    pub fn in_finally(&self) -> Vec<&Template> {
        let mut found: Vec<&Template> = Vec::new();
        let mut waiting: Vec<_> = self.roots.iter().skip(1).collect();
        while let Some(reference) = waiting.pop() {
            if let Ok(template) = self.instance(reference)
                && !found.iter().any(|known| known.reference == *reference)
            {
                found.push(template);
                waiting.extend(&template.plan);
            }
        }
        found
    }
}

pub fn no_template(name: &str) -> Invalid {
    invalid!(
        "there is no template {}; add it, or mend the name",
        quoted(name)
    )
}
