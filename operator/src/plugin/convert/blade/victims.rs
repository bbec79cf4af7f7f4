//! The flags by which ChaosBlade chooses nodes, pods and containers.

use std::collections::BTreeMap;

use faultd_proto::chaosblade::{self, Flags, ILLEGAL, MISSING, Mistake, UNSUPPORTED, mistake};
use serde_json::{Value, json};

use super::Translated;
use crate::plugin::convert::fields::compact;

/// An Experiment's selector, and the fields that say how many it hits.
pub fn choose(
    scope: &str,
    is_random: bool,
    flags: &mut Flags,
    made: &mut Translated,
) -> Result<Value, Mistake> {
    let names = flags.list("names");
    let names = Vec::from_iter(names.iter().map(|name| chaosblade::object_name(name)));
    let expressions = expressions(&flags.list("labels"))?;
    if !names.is_empty() && expressions.len() > 1 {
        made.warnings
            .push("beside names, ChaosBlade asks for one of the labels, and faultd for all");
    }
    let mut selector = json!({"names": names, "expressions": expressions});
    let namespaces = flags.list("namespace");
    let kind = if scope == "node" {
        "nodes"
    } else {
        made.namespace = Some(match &namespaces[..] {
            [] => "default".into(),
            [only] => chaosblade::object_name(only).into(),
            _ => return mistake(ILLEGAL, "illegal `namespace` parameter value: give one"),
        });
        let ids = flags.list("container-ids");
        if ids.len() > 1 {
            made.warnings
                .push("two container-ids in one pod fail the run; use container-names for that");
        }
        selector["containerIds"] = ids.iter().map(|id| chaosblade::container_id(id)).collect();
        "pods"
    };
    let selector = compact(selector);
    if selector == json!({}) {
        return mistake(
            MISSING,
            "less parameter: `names|labels`; with neither, it would select everything",
        );
    }

    let count = positive(flags, "evict-count")?;
    let percent = positive(flags, "evict-percent")?.filter(|percent| *percent < 100);
    // ChaosBlade takes the first of the API server's list, and draws no node at random.
    let is_in_order = count.or(percent).is_some() && (!is_random || scope == "node");
    if is_in_order && !names.is_sorted() {
        made.warnings
            .push("ChaosBlade takes the first names as listed, and faultd by the alphabet");
    }
    Ok(json!({
        "selector": {kind: selector},
        "mode": if percent.is_some() { "percent" } else { "all" },
        "percent": percent,
        "rounding": percent.map(|_| "nearest"),
        "maxVictims": count,
        "inOrder": is_in_order.then_some(true),
    }))
}

fn positive(flags: &mut Flags, name: &str) -> Result<Option<u64>, Mistake> {
    match flags.number(name)? {
        Some(0) => mistake(
            ILLEGAL,
            format!("illegal `{name}` parameter value: 0; give 1 or more"),
        ),
        number => Ok(number),
    }
}

/// The values of one key are alternatives.
fn expressions(pairs: &[String]) -> Result<Vec<Value>, Mistake> {
    let mut by_key = BTreeMap::<_, Vec<_>>::new();
    for pair in pairs {
        match pair.split_once('=') {
            Some((key, value)) if !key.ends_with('!') && !value.starts_with('=') => {
                by_key.entry(key).or_default().push(value);
            }
            _ => return mistake(UNSUPPORTED, format!("the label {pair} is not key=value")),
        }
    }
    let expression = |(key, values)| json!({"key": key, "operator": "In", "values": values});
    Ok(by_key.into_iter().map(expression).collect())
}

/// By name. As in ChaosBlade, IDs come before names, and names before an index.
pub fn containers(scope: &str, victims: &Value, flags: &mut Flags) -> Result<Vec<String>, Mistake> {
    if scope == "node" {
        return Ok(Vec::new());
    }
    let names = flags.list("container-names");
    let index = flags.number("container-index")?;
    if !victims["selector"]["pods"]["containerIds"].is_null() {
        return Ok(Vec::new());
    }
    if names.is_empty() && index.is_some_and(|index| index > 0) {
        return mistake(
            UNSUPPORTED,
            "an index means another container once a sidecar is added; give container-names",
        );
    }
    Ok(names)
}
