//! The CustomResourceDefinitions. The chart holds a copy, which a test keeps current.

mod fault;

use serde_json::{Value, json};

use crate::cluster::{CONTROL, EXPERIMENT, Kind, SCHEDULE, WORKFLOW};
use crate::resources::check::MAX_CHECKS;
use crate::resources::experiment::MAX_VICTIMS;
use crate::resources::schedule::MAX_HISTORY;
use crate::resources::workflow::MAX_STEPS;

fn typed(kind: &str, description: &str) -> Value {
    json!({"type": kind, "description": description})
}

fn with(mut schema: Value, key: &str, value: impl Into<Value>) -> Value {
    schema[key] = value.into();
    schema
}

fn text(description: &str) -> Value {
    typed("string", description)
}

fn flag(description: &str) -> Value {
    typed("boolean", description)
}

fn any(description: &str) -> Value {
    json!({"x-kubernetes-preserve-unknown-fields": true, "description": description})
}

fn opaque(description: &str) -> Value {
    with(any(description), "type", "object")
}

fn integer(description: &str, least: usize, most: usize) -> Value {
    with(with(typed("integer", description), "minimum", least), "maximum", most)
}

fn word(description: &str, words: &[&str]) -> Value {
    with(text(description), "enum", words)
}

fn duration(description: &str) -> Value {
    with(text(description), "pattern", "^(0|([0-9.]+ ?[a-zµ]+ ?)+)$")
}

fn label(description: &str) -> Value {
    with(text(description), "pattern", "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$")
}

fn list(description: &str, items: Value, most: usize) -> Value {
    with(with(typed("array", description), "items", items), "maxItems", most)
}

fn texts(description: &str) -> Value {
    with(list(description, json!({"type": "string"}), MAX_VICTIMS), "minItems", 1)
}

fn map(description: &str) -> Value {
    with(typed("object", description), "additionalProperties", json!({"type": "string"}))
}

fn object(description: &str, properties: Value, required: &[&str]) -> Value {
    let schema = with(typed("object", description), "properties", properties);
    if required.is_empty() { schema } else { with(schema, "required", required) }
}

fn one_of(description: &str, properties: Value) -> Value {
    with(with(object(description, properties, &[]), "minProperties", 1), "maxProperties", 1)
}

fn ruled(mut schema: Value, rule: &str, message: &str) -> Value {
    let mut rules = schema["x-kubernetes-validations"].as_array().cloned().unwrap_or_default();
    rules.push(json!({"rule": rule, "message": message}));
    schema["x-kubernetes-validations"] = rules.into();
    schema
}

fn expressions() -> Value {
    let operator = word("The test.", &["In", "NotIn", "Exists", "DoesNotExist"]);
    let expression = object(
        "",
        json!({"key": text("The label."), "operator": operator, "values": texts("For In and NotIn.")}),
        &["key", "operator"],
    );
    list("Requirements on labels, which must all hold.", expression, 32)
}

fn pods() -> Value {
    let properties = json!({
        "namespaces": texts("Default: the resource's own. Others need a drill namespace."),
        "labels": map("Labels that a pod must all have."),
        "expressions": expressions(),
        "names": texts("Pods by name, or by namespace/name."),
        "nodes": texts("Only pods on these nodes."),
        "nodeLabels": map("Only pods on nodes with these labels."),
        "zones": texts("Only pods in these zones (topology.kubernetes.io/zone)."),
    });
    object("Running pods. Different fields must all match.", properties, &[])
}

fn check(required: &[&str]) -> Value {
    let http = json!({
        "url": text("The URL. Redirects are not followed."),
        "method": word("Default: GET.", &["GET", "HEAD", "POST"]),
        "headers": map("Request headers."),
        "body": text("The request's body."),
        "status": {"x-kubernetes-int-or-string": true, "description": "The code, or range of codes, that passes. Default: 200-299."},
    });
    let prometheus = json!({
        "url": text("The server, such as http://prometheus:9090."),
        "query": text("An instant query. Every sample must be within the bounds, and there must be one."),
        "min": typed("number", "The least value that passes."),
        "max": typed("number", "The greatest value that passes."),
    });
    let properties = json!({
        "name": label("What the status calls it."),
        "http": object("An HTTP request.", http, &["url"]),
        "prometheus": object("A Prometheus query with a threshold.", prometheus, &["url", "query"]),
        "interval": duration("Time between readings. Default: 5s."),
        "timeout": duration("Up to 10s. Default: 3s."),
        "failureThreshold": integer("Failed readings in a row that count as a breach. Default: 1.", 1, 1000),
    });
    object("A reading that must pass. One that cannot be taken fails.", properties, required)
}

/// The fields that an Experiment and a Workflow share.
fn run(description: &str, mut properties: Value, required: &[&str]) -> Value {
    properties["checks"] =
        list("Taken before and during the run. A breach aborts it.", check(&["name"]), MAX_CHECKS);
    properties["startBy"] = with(
        text("It does not start after this time, so a restored manifest cannot run late."),
        "format",
        "date-time",
    );
    properties["exclusionGroup"] =
        label("Of the runs in the cluster that name one group, one is active and the others wait.");
    object(description, properties, required)
}

fn experiment() -> Value {
    let nodes = json!({"labels": map("Labels that a node must all have."), "expressions": expressions(), "names": texts("Nodes by name."), "zones": texts("Only nodes in these zones.")});
    let peer = json!({"pods": pods(), "count": integer("Only this many of the pods, drawn at random.", 1, MAX_VICTIMS), "percent": integer("Only this share of them, rounded up.", 1, 100), "service": text("A Service: name, or namespace/name."), "host": text("A host name.")});
    let properties = json!({
        "selector": one_of("The candidates: pods or nodes.", json!({"pods": pods(), "nodes": object("Nodes. Needs a drill namespace that may target them.", nodes, &[])})),
        "mode": word("How many candidates become victims. Default: one.", &["one", "all", "count", "percent", "upToPercent"]),
        "count": integer("For mode count.", 1, MAX_VICTIMS),
        "percent": integer("For the modes percent and upToPercent. Rounded up.", 1, 100),
        "maxVictims": integer("A cap on the victims, whatever the mode.", 1, MAX_VICTIMS),
        "includeNewPods": flag("With mode all: pods that match later join until the deadline."),
        "container": text("For a fault on a container. Default: the pod's first."),
        "follow": flag("Apply the fault again to a container's successor."),
        "fault": fault::schema(),
        "peers": with(list("For network: only traffic with these. Resolved once, and added to the fault's own peers.", object("One of pods, service and host.", peer, &[]), 64), "minItems", 1),
        "duration": duration("How long a lasting fault lasts, such as 5m."),
    });
    run("One fault on the pods or nodes that a selector picks.", properties, &["selector", "fault"])
}

fn workflow() -> Value {
    let task = json!({
        "container": opaque("A Kubernetes container."),
        "labels": map("Labels for the pod."),
        "volumes": list("Kubernetes volumes.", opaque(""), 32),
        "serviceAccountName": text("Runs as this account, with its token. Default: no token."),
        "securityContext": opaque("The pod's security context."),
        "imagePullSecrets": list("As in a pod.", opaque(""), 8),
    });
    let branch = json!({"target": label("The template to run."), "expression": text("CEL over stdout (trimmed) and exitCode. Default: true.")});
    let template = json!({
        "name": label("What other templates call it."),
        "templateType": word("The kind of step.", &["Serial", "Parallel", "Pick", "Suspend", "Experiment", "Task", "Check"]),
        "deadline": duration("When the step is stopped. It is a Suspend's length, and an Experiment's default duration. A Task's default is 1h."),
        "children": list("For Serial, Parallel and Pick.", label(""), MAX_STEPS),
        "experiment": experiment(),
        "task": object("A pod that runs at most once.", task, &["container"]),
        "conditionalBranches": list("After a Task: every branch whose expression is true runs.", object("", branch, &["target"]), 32),
        "check": check(&[]),
        "continuous": flag("For Check: keep reading until the deadline. Default: end at the first pass."),
        "idempotent": flag("For a Task under finally: it may be tried again, three more times."),
        "continueOnFailure": flag("This step's failure does not fail its parent."),
    });
    let properties = json!({
        "entry": label("The template to start with."),
        "templates": list("The steps.", object("", template, &["name", "templateType"]), MAX_STEPS),
        "finally": list("Templates that run in turn after the faults are recovered, however the workflow ends.", label(""), 32),
    });
    run("A tree of steps, each of which runs at most once.", properties, &["entry", "templates"])
}

fn schedule() -> Value {
    let properties = json!({
        "schedule": text("Five cron fields, @daily and the like, or @every 1h."),
        "timeZone": text("Such as Europe/Berlin. Default: UTC."),
        "concurrencyPolicy": word("Whether a tick runs while an earlier run is unfinished. Default: Forbid.", &["Forbid", "Allow"]),
        "startingDeadlineSeconds": integer("A run that cannot start this soon after its tick is skipped. Default: 60.", 1, 86_400),
        "suspend": flag("Skip ticks while true."),
        "historyLimit": integer("Finished runs to keep. Default: 30.", 0, MAX_HISTORY),
        "experiment": experiment(),
        "workflow": workflow(),
    });
    ruled(
        object("An Experiment or a Workflow at each tick.", properties, &["schedule"]),
        "has(self.experiment) != has(self.workflow)",
        "give either experiment or workflow",
    )
}

fn run_status(properties: Value) -> Value {
    let mut status =
        with(opaque("What was decided, and what came of it."), "properties", properties);
    status["properties"]["phase"] =
        text("Pending, Running or Recovering; then Completed, Failed, Aborted or Halted.");
    status["properties"]["message"] = text("Why it is in that phase.");
    status["properties"]["conditions"] = any(
        "Finished and Succeeded. An Experiment adds Injected, PartiallyInjected and NoPacketsMatched; a Workflow adds FinallyFailed.",
    );
    status
}

/// `columns` are each a heading, a type and a path.
fn definition(
    kind: Kind,
    name_rule: (&str, &str),
    spec: Value,
    status: Value,
    columns: &[(&str, &str, &str)],
) -> Value {
    let age = ("Age", "date", ".metadata.creationTimestamp");
    let columns: Vec<_> = columns
        .iter()
        .chain([&age])
        .map(|(name, kind, path)| json!({"name": name, "type": kind, "jsonPath": path}))
        .collect();
    let description = spec["description"].as_str().unwrap_or_default().to_owned();
    let root = ruled(
        object(&description, json!({"spec": spec, "status": status}), &["spec"]),
        name_rule.0,
        name_rule.1,
    );
    let singular = kind.name.to_lowercase();
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{}.faultd.io", kind.plural)},
        "spec": {
            "group": "faultd.io",
            "scope": if kind == CONTROL { "Cluster" } else { "Namespaced" },
            "names": {"kind": kind.name, "plural": kind.plural, "singular": singular, "shortNames": [format!("f{singular}")], "categories": ["faultd"]},
            "versions": [{"name": "v1alpha1", "served": true, "storage": true, "subresources": {"status": {}}, "additionalPrinterColumns": columns, "schema": {"openAPIV3Schema": root}}],
        },
    })
}

pub fn definitions() -> [Value; 4] {
    let immutable = |spec| {
        ruled(
            spec,
            "self == oldSelf",
            "the spec is immutable; create a new resource to run something else",
        )
    };
    let counted = ruled(
        experiment(),
        "has(self.count) == (has(self.mode) && self.mode == 'count')",
        "mode count and count go together",
    );
    let counted = ruled(
        counted,
        "has(self.percent) == (has(self.mode) && self.mode in ['percent', 'upToPercent'])",
        "the modes percent and upToPercent and percent go together",
    );
    // Names become label values, and a schedule's runs add the time to its name.
    let short = ("size(self.metadata.name) <= 63", "the name may have 63 characters");
    let (phase, message) =
        (("Phase", "string", ".status.phase"), ("Message", "string", ".status.message"));
    let control = json!({"halted": flag("Stop everything, and start nothing."), "reason": text("Why."), "verify": text("A new value asks for a scan of every node.")});
    [
        definition(
            EXPERIMENT,
            short,
            immutable(counted),
            run_status(
                json!({"victims": any("Each victim by UID, with its outcome and evidence."), "peers": any("The addresses that the peers resolved to.")}),
            ),
            &[
                ("Fault", "string", ".status.fault"),
                phase,
                ("Victims", "integer", ".status.victimCount"),
                message,
            ],
        ),
        definition(
            WORKFLOW,
            short,
            immutable(workflow()),
            run_status(
                json!({"steps": any("The record of each step. See `kubectl faultd report`.")}),
            ),
            &[phase, message],
        ),
        definition(
            SCHEDULE,
            ("size(self.metadata.name) <= 52", "the name may have 52 characters"),
            schedule(),
            opaque("The latest tick, and the recent runs."),
            &[
                ("Schedule", "string", ".spec.schedule"),
                ("Suspend", "boolean", ".spec.suspend"),
                ("Last", "date", ".status.lastTick"),
                ("Next", "string", ".status.nextTick"),
            ],
        ),
        definition(
            CONTROL,
            ("self.metadata.name == 'cluster'", "the name must be cluster"),
            object("The cluster's stop button. `kubectl faultd` works it.", control, &[]),
            opaque("What the operator has done about the spec."),
            &[("Halted", "boolean", ".spec.halted"), ("Reason", "string", ".spec.reason")],
        ),
    ]
}
