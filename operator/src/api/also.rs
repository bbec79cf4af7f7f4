//! Further faults on an Experiment's victims.

use faultd_proto::{Invalid, invalid};
use serde_json::Value;

use super::experiment::{Action, Experiment, Spec};
use super::schema::Opaque;
use super::spec;

pub const MAX_ALSO: usize = 7;

spec! {
    /// One more fault on each victim, for the same time.
    #[schemars(extend("minProperties" = 1))]
    pub struct Also {
        /// Written as the spec's fault is. Default: that one.
        #[schemars(with = "Opaque")]
        pub fault: Option<Value>,
        /// Default: the spec's container.
        pub container: Option<String>,
    }
}

/// Each as an experiment of its own, so that it is held to the same rules.
pub(super) fn parts_of(main: &Experiment) -> Result<Vec<Experiment>, Invalid> {
    let spec = &main.spec;
    if spec.also.len() > MAX_ALSO {
        return Err(invalid!("it takes {MAX_ALSO} entries at most"));
    }
    let mut parts: Vec<Experiment> = Vec::new();
    for also in &spec.also {
        let part = Experiment::single(Spec {
            fault: also.fault.clone().unwrap_or(spec.fault.clone()),
            container: also.container.clone().unwrap_or(spec.container.clone()),
            also: Vec::new(),
            ..spec.clone()
        })?;
        let is_on_agent = |one: &Experiment| matches!(one.action, Action::Agent(_));
        if !is_on_agent(main) || !is_on_agent(&part) {
            return Err(invalid!("it goes only with the faults that faultctl has"));
        }
        if spec.peers.is_some() || spec.include_new_pods {
            return Err(invalid!("it goes with neither peers nor includeNewPods"));
        }
        if parts
            .iter()
            .chain([main])
            .any(|earlier| does_the_same(earlier, &part))
        {
            return Err(invalid!(
                "it would put {} in one place twice; change its fault or its container",
                part.action.name()
            ));
        }
        parts.push(part);
    }
    Ok(parts)
}

fn does_the_same(one: &Experiment, other: &Experiment) -> bool {
    one.action.on_agent(&[]) == other.action.on_agent(&[])
        && (one.spec.container == other.spec.container || !one.action.needs_container())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_entry_is_held_to_the_rules_of_a_fault() {
        let with = |also: Value| {
            Experiment::parse(&json!({
                "selector": {"pods": {}},
                "duration": "1m",
                "fault": {"cpu": {"cores": 1}},
                "also": [also],
            }))
        };
        assert_eq!(
            with(json!({"container": "logs"})).unwrap().parts().count(),
            2
        );
        for (also, words) in [
            (json!({"fault": {"cpu": {"cores": "1000m"}}}), "twice"),
            (json!({"fault": {"memory": {"sise": "1Mi"}}}), "sise"),
            (json!({"fault": {"podFailure": {}}}), "faultctl has"),
            (json!({"fault": {"containerKill": {}}}), "duration"),
        ] {
            let error = with(also).unwrap_err().0;
            assert!(
                error.starts_with("also") && error.contains(words),
                "{error}"
            );
        }
    }
}
