//! Outages: faults on a cloud's resources, and on nodes through the Kubernetes API.

use std::collections::BTreeMap;

use faultd_cloud::{Action as CloudAction, Drill, Fault, Place, Selection};
use faultd_proto::text::quoted;
use faultd_proto::{Invalid, invalid};
use jiff::Timestamp;
use schemars::{Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::action::Action;
use super::experiment::Spec;
use super::{parse, spec, status};

const NODE_CORDON: &str = "node-cordon";
pub const NODE_TAINT: &str = "node-taint";
pub const NODE_DRAIN: &str = "node-drain";
pub const NODE_FAULTS: [&str; 3] = [NODE_CORDON, NODE_TAINT, NODE_DRAIN];

const DEFAULT_TAINT: &str = "faultd.io/outage";

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub enum Effect {
    #[default]
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

spec! {
    #[schemars(extend("required" = ["provider", "region"]))]
    pub struct CloudSelector {
        /// aws or aliyun.
        pub provider: String,
        /// Such as us-east-1.
        pub region: String,
        /// Resources by ID. An instance stands for its disks, interfaces or addresses too.
        #[schemars(length(min = 1, max = 1000))]
        pub ids: Option<Vec<String>>,
        /// Tags that a resource must all have.
        pub tags: Option<BTreeMap<String, String>>,
    }

    /// Stop a cloud's instance, and start it again.
    pub struct InstanceStop {
        /// Even if that erases its instance store, or gives up its automatic public address.
        pub accept_loss: bool,
    }

    /// Reboot a cloud's instance, once.
    pub struct InstanceReboot {}

    /// Detach a cloud's data disk.
    pub struct DiskDetach {}

    /// Detach a cloud's secondary network interface.
    pub struct InterfaceDetach {}

    /// Unbind a cloud's elastic address.
    pub struct ElasticAddressUnbind {}

    /// Take a secondary private address off its interface.
    #[schemars(extend("required" = ["address"]))]
    pub struct PrivateAddressUnbind {
        /// The IPv4 address.
        pub address: String,
    }

    /// Take a network interface out of a security group.
    #[schemars(extend("required" = ["group"]))]
    pub struct SecurityGroupLeave {
        /// The group's ID.
        pub group: String,
    }

    /// Keep new pods off a node.
    pub struct NodeCordon {}

    /// Taint a node.
    #[derive(PartialEq, Serialize)]
    pub struct Taint {
        /// Default: faultd.io/outage.
        pub key: String,
        /// Default: none.
        pub value: String,
        /// Default: NoSchedule. NoExecute deletes pods, whatever their budgets say.
        pub effect: Effect,
    }

    /// Cordon a node and evict its pods, as their PodDisruptionBudgets allow.
    pub struct Drain {
        /// Also evict pods whose emptyDir volumes would be lost.
        pub delete_empty_dir_data: bool,
    }
}

#[derive(Debug, Clone)]
pub enum NodeFault {
    Cordon,
    Taint(Taint),
    Drain(Drain),
}

/// The part of a status that a cloud fault adds. Its outages are in the order of the victims.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CloudRun {
    /// Only its name. With none, the credentials are the operator's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    pub drill: Drill,
}

status! {
    /// The pods of a drained node. Those that no drain moves, such as a DaemonSet's, are left out.
    pub struct Tally {
        /// When they were first counted, which is stored before any is evicted.
        pub since: Option<Timestamp>,
        /// How many are to go, and those of them that are shutting down.
        pub due: usize,
        pub leaving: usize,
        /// By a budget, mostly.
        pub held: usize,
        pub spared: usize,
        /// One that is held or spared, and why.
        pub example: String,
    }
}

impl NodeFault {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Cordon => NODE_CORDON,
            Self::Taint(_) => NODE_TAINT,
            Self::Drain(_) => NODE_DRAIN,
        }
    }
}

impl CloudSelector {
    pub fn read(&self) -> Result<(Place, Selection), Invalid> {
        let place = Place::new(self.provider.parse()?, &self.region)?;
        let selection = match (&self.ids, &self.tags) {
            (Some(ids), None) => Selection::Ids(ids.clone()),
            (None, Some(tags)) => Selection::Tags(tags.clone()),
            _ => return Err(invalid!("give either ids or tags")),
        };
        selection.validate()?;
        Ok((place, selection))
    }
}

impl Taint {
    /// The API server checks its spelling.
    fn read(settings: &Value) -> Result<Self, Invalid> {
        let mut taint: Self = parse(settings)?;
        if taint.key.is_empty() {
            taint.key = DEFAULT_TAINT.into();
        }
        // Its controllers would take such a taint off again, or detach the node's volumes for it.
        let (domain, _) = taint.key.split_once('/').unwrap_or_default();
        if domain.starts_with("node.") && domain.ends_with(".kubernetes.io") {
            return Err(invalid!(
                "{} is Kubernetes' own taint; choose another key",
                quoted(&taint.key)
            ));
        }
        Ok(taint)
    }
}

/// The fault that this key names, if it is an outage.
pub fn action(key: &str, settings: &Value) -> Result<Option<Action>, Invalid> {
    let cloud = |action, part: &str| Fault::new(action, part).map(Action::Cloud);
    let action = match key {
        "instanceStop" | "instance-stop" => {
            let InstanceStop { accept_loss } = parse(settings)?;
            Action::Cloud(Fault::new(CloudAction::InstanceStop, "")?.accepting_loss(accept_loss))
        }
        "instanceReboot" | "instance-reboot" => {
            let InstanceReboot {} = parse(settings)?;
            cloud(CloudAction::InstanceReboot, "")?
        }
        "diskDetach" | "disk-detach" => {
            let DiskDetach {} = parse(settings)?;
            cloud(CloudAction::DiskDetach, "")?
        }
        "interfaceDetach" | "interface-detach" => {
            let InterfaceDetach {} = parse(settings)?;
            cloud(CloudAction::InterfaceDetach, "")?
        }
        "elasticAddressUnbind" | "elastic-address-unbind" => {
            let ElasticAddressUnbind {} = parse(settings)?;
            cloud(CloudAction::ElasticAddressUnbind, "")?
        }
        "privateAddressUnbind" | "private-address-unbind" => {
            let PrivateAddressUnbind { address } = parse(settings)?;
            cloud(CloudAction::PrivateAddressUnbind, &address)?
        }
        "securityGroupLeave" | "security-group-leave" => {
            let SecurityGroupLeave { group } = parse(settings)?;
            cloud(CloudAction::SecurityGroupLeave, &group)?
        }
        "nodeCordon" | NODE_CORDON => {
            let NodeCordon {} = parse(settings)?;
            Action::Node(NodeFault::Cordon)
        }
        "nodeTaint" | NODE_TAINT => Action::Node(NodeFault::Taint(Taint::read(settings)?)),
        "nodeDrain" | NODE_DRAIN => Action::Node(NodeFault::Drain(parse(settings)?)),
        _ => return Ok(None),
    };
    Ok(Some(action))
}

/// Each outage's two keys, and the schema of its settings.
pub fn schemas(generator: &mut SchemaGenerator) -> Vec<([&'static str; 2], Schema)> {
    macro_rules! entries {
        ($($key:literal, $name:expr => $settings:ty;)*) => {
            vec![$(([$key, $name], generator.subschema_for::<$settings>())),*]
        };
    }
    entries! {
        "instanceStop", "instance-stop" => InstanceStop;
        "instanceReboot", "instance-reboot" => InstanceReboot;
        "diskDetach", "disk-detach" => DiskDetach;
        "interfaceDetach", "interface-detach" => InterfaceDetach;
        "elasticAddressUnbind", "elastic-address-unbind" => ElasticAddressUnbind;
        "privateAddressUnbind", "private-address-unbind" => PrivateAddressUnbind;
        "securityGroupLeave", "security-group-leave" => SecurityGroupLeave;
        "nodeCordon", NODE_CORDON => NodeCordon;
        "nodeTaint", NODE_TAINT => Taint;
        "nodeDrain", NODE_DRAIN => Drain;
    }
}

/// The rules that tie a spec's other fields to whether its fault is an outage.
pub fn validate(spec: &Spec, action: &Action) -> Result<(), Invalid> {
    let name = action.name();
    let is_in_a_cloud = matches!(action, Action::Cloud(_));
    if !is_in_a_cloud && (spec.selector.cloud.is_some() || spec.cloud_secret.is_some()) {
        return Err(invalid!(
            "{name} is no cloud fault, and takes no selector.cloud or cloudSecret"
        ));
    }
    if !action.is_outage() {
        return match spec.without_backstop {
            true => Err(invalid!("{name} ends by itself; leave withoutBackstop out")),
            false => Ok(()),
        };
    }
    if spec.selector.pods.is_some() {
        return Err(invalid!("this needs nodes, not pods"));
    }
    if spec.follow || spec.include_new_pods || !spec.container.is_empty() {
        return Err(invalid!(
            "{name} takes no container, follow or includeNewPods"
        ));
    }
    if let Some(secret) = &spec.cloud_secret {
        let mut parts = secret.split('.');
        parts.try_for_each(|part| super::check_label("cloudSecret", part))?;
    }
    match (action.is_one_shot(), spec.duration) {
        (true, Some(_)) => return Err(invalid!("{name} acts once and takes no duration")),
        (true, None) => {}
        (false, Some(span)) if span.0.as_secs() >= 1 => {}
        (false, _) => return Err(invalid!("{name} needs a duration of 1s or more")),
    }
    let is_aliyun = spec
        .selector
        .cloud
        .as_ref()
        .is_some_and(|cloud| cloud.provider == "aliyun");
    let needs_an_operator = !is_in_a_cloud || (is_aliyun && !action.is_one_shot());
    if needs_an_operator && !spec.without_backstop {
        return Err(invalid!(
            "only a live operator can end {name}; accept that with withoutBackstop: true"
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use faultd_proto::policy::OUTAGES;
    use serde_json::json;

    use super::*;
    use crate::api::experiment::Experiment;

    #[test]
    fn both_keys_of_each_outage_name_it_and_the_policy_knows_them_all() {
        let mut names = Vec::new();
        for (keys, _) in schemas(&mut SchemaGenerator::default()) {
            let settings = match keys[0] {
                "privateAddressUnbind" => json!({"address": "10.0.0.7"}),
                "securityGroupLeave" => json!({"group": "sg-1"}),
                _ => json!({}),
            };
            for key in keys {
                assert_eq!(action(key, &settings).unwrap().unwrap().name(), keys[1]);
            }
            names.push(keys[1]);
        }
        assert_eq!(names, OUTAGES);
    }

    #[test]
    fn a_spec_that_cannot_work_says_why() {
        let cloud = |more: Value| {
            let mut selector = json!({"provider": "aws", "region": "us-east-1"});
            selector
                .as_object_mut()
                .unwrap()
                .extend(more.as_object().unwrap().clone());
            json!({"cloud": selector})
        };
        for (key, value, cause) in [
            ("selector", json!({"pods": {}}), "needs nodes, not pods"),
            ("selector", cloud(json!({})), "give either ids or tags"),
            ("selector", cloud(json!({"tags": {}})), "give 1 to 20 tags"),
            ("selector", cloud(json!({"ids": ["*"]})), "is not an ID"),
            ("selector", cloud(json!({"region": "x"})), "is not a region"),
            ("selector", cloud(json!({"endpoint": "x"})), "unknown field"),
            (
                "selector",
                cloud(json!({"provider": "aliyun", "ids": ["i-1"]})),
                "withoutBackstop",
            ),
            ("duration", Value::Null, "needs a duration"),
            ("cloudSecret", json!("../other/keys"), "is not a name"),
            ("fault", json!({"instanceReboot": {}}), "takes no duration"),
            ("fault", json!({"nodeDrain": {}}), "withoutBackstop: true"),
            (
                "fault",
                json!({"nodeTaint": {"key": "node.kubernetes.io/out-of-service"}}),
                "Kubernetes' own",
            ),
        ] {
            let mut spec =
                json!({"selector": {"nodes": {}}, "duration": "1m", "fault": {"instanceStop": {}}});
            assert!(Experiment::parse(&spec).is_ok());
            spec[key] = value;
            let error = Experiment::parse(&spec).unwrap_err();
            assert!(error.0.contains(cause), "{error}");
        }
    }
}
