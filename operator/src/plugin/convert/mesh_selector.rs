//! Chaos Mesh's selectors and modes.

use serde_json::{Value, json};

use super::fields::{Fields, compact};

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

/// The `selector` of `parent`, as faultd's selector of pods.
pub fn pods(parent: &mut Fields) -> Value {
    let mut selector = parent.required_object("selector");
    if let Some(listed) = selector.take("pods") {
        OTHER_SELECTORS
            .iter()
            .for_each(|key| selector.leave_out(key, "Chaos Mesh ignores it when pods are listed"));
        let by_namespace = listed.as_object().into_iter().flatten();
        let names = by_namespace.clone().flat_map(|(namespace, names)| {
            names
                .as_array()
                .into_iter()
                .flatten()
                .map(move |name| format!("{namespace}/{}", name.as_str().unwrap_or_default()))
        });
        let names: Vec<_> = names.collect();
        if names.is_empty() {
            selector.error("pods", "it must map namespaces to lists of names");
        }
        return json!({
            "namespaces": by_namespace.map(|(namespace, _)| namespace).collect::<Vec<_>>(),
            "names": names,
        });
    }
    selector.refuse(
        "annotationSelectors",
        "faultd does not select by annotations; use labels",
    );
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
    let names = selector
        .object("fieldSelectors")
        .map(|mut fields| fields.texts("metadata.name"));
    compact(json!({
        "namespaces": selector.texts("namespaces"),
        "labels": selector.take("labelSelectors"),
        "expressions": selector.take("expressionSelectors"),
        "names": names,
        "nodes": nodes,
        "nodeLabels": node_labels,
    }))
}

/// The mode of `parent`, with its count and its percentage.
pub fn mode(parent: &mut Fields) -> (&'static str, Option<u64>, Option<u64>) {
    let plain = |parent: &mut Fields, mode| {
        parent.leave_out("value", "this mode takes none");
        (mode, None, None)
    };
    match parent.text("mode").as_deref() {
        Some("one") => plain(parent, "one"),
        Some("all") => plain(parent, "all"),
        Some("fixed") => ("count", parent.number("value"), None),
        Some("fixed-percent") => ("percent", None, parent.number("value")),
        Some("random-max-percent") => ("upToPercent", None, parent.number("value")),
        _ => {
            parent.error(
                "mode",
                "it must be one, all, fixed, fixed-percent or random-max-percent",
            );
            ("one", None, None)
        }
    }
}
