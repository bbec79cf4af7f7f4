//! Chaos Mesh's selectors and modes.

use serde_json::{Value, json};

use crate::plugin::convert::fields::{Fields, compact, prune};

const OTHER_SELECTORS: [&str; 8] = [
    "namespaces",
    "labelSelectors",
    "expressionSelectors",
    "annotationSelectors",
    "fieldSelectors",
    "nodes",
    "nodeSelectors",
    "podPhaseSelectors",
];

/// An Experiment's fields for the `selector`, `mode` and `value` of `parent`.
pub fn victims(parent: &mut Fields) -> Value {
    let mut victims = json!({"selector": {"pods": pods(parent)}});
    let (mode, number) = match parent.text("mode").as_deref() {
        Some("one") => ("one", None),
        Some("all") => ("all", None),
        Some("fixed") => ("count", Some("count")),
        Some("fixed-percent") => ("percent", Some("percent")),
        Some("random-max-percent") => {
            parent.warn(
                "mode",
                "Chaos Mesh may draw no pod, and faultd draws one at least",
            );
            ("upToPercent", Some("percent"))
        }
        _ => {
            parent.error(
                "mode",
                "it must be one, all, fixed, fixed-percent or random-max-percent",
            );
            ("one", None)
        }
    };
    victims["mode"] = mode.into();
    match number {
        Some(_) if !parent.has("value") => parent.error("value", "it is missing"),
        Some(key) => victims[key] = parent.number("value").into(),
        None => parent.leave_out("value", "this mode takes none"),
    }
    victims
}

fn pods(parent: &mut Fields) -> Value {
    let mut selector = parent.required_object("selector");
    if let Some(listed) = selector.take("pods") {
        for key in OTHER_SELECTORS {
            selector.leave_out(key, "Chaos Mesh ignores it when pods are listed");
        }
        return listed_pods(&selector, &listed);
    }
    let phases = selector.texts("podPhaseSelectors");
    if phases.iter().any(|phase| phase != "Running") {
        selector.error("podPhaseSelectors", "faultd selects running pods only");
    }
    let nodes = selector.texts("nodes");
    let node_labels = selector.take("nodeSelectors");
    if !nodes.is_empty() && node_labels.is_some() {
        selector.error(
            "nodes",
            "Chaos Mesh takes pods on these nodes or on those of nodeSelectors, \
             and faultd cannot join the two; keep one",
        );
    }
    let mut fields = selector.pairs("fieldSelectors");
    if fields.values().any(String::is_empty) {
        selector.error(
            "fieldSelectors",
            "a value is empty; give one or leave it out",
        );
    }
    if fields
        .remove("status.phase")
        .is_some_and(|phase| phase != "Running")
    {
        selector.error("fieldSelectors", "faultd selects running pods only");
    }
    let name = fields.remove("metadata.name");
    let annotations = selector.pairs("annotationSelectors");
    prune(json!({
        "namespaces": selector.texts("namespaces"),
        "labels": selector.pairs("labelSelectors"),
        "expressions": selector.take("expressionSelectors"),
        "annotations": annotations,
        "fields": fields,
        "names": Vec::from_iter(name),
        "nodes": nodes,
        "nodeLabels": node_labels,
    }))
}

fn listed_pods(selector: &Fields, listed: &Value) -> Value {
    let mut namespaces = Vec::new();
    let mut names = Vec::new();
    for (namespace, pods) in listed.as_object().into_iter().flatten() {
        namespaces.push(namespace);
        for name in pods.as_array().into_iter().flatten() {
            names.push(format!("{namespace}/{}", name.as_str().unwrap_or_default()));
        }
    }
    if names.is_empty() {
        selector.error("pods", "it must map namespaces to lists of names");
    }
    compact(json!({"namespaces": namespaces, "names": names}))
}
