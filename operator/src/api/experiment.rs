//! Experiment: one fault on the pods or nodes that a selector picks.

use std::collections::BTreeMap;
use std::time::Duration;

use faultd_proto::v1::{self, InjectRequest, target};
use faultd_proto::{Invalid, invalid, time, validate};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use super::action::{Action, POD_DELETE, POD_FAILURE, PodDelete, PodFailure};
use super::check::{self, Check};
use super::outage::{self, CloudRun, Tally};
use super::schema::{self, LABEL};
use super::selector::{Pods, Selector};
pub use super::service::Backends;
use super::{Progress, Span, check_label, once, parse, spec, status};

pub const MAX_VICTIMS: usize = 5000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    #[default]
    One,
    All,
    Count,
    Percent,
    UpToPercent,
}

fn pair_mode_with_number(spec: &mut schemars::Schema) {
    schema::add_rule(
        spec,
        "has(self.count) == (has(self.mode) && self.mode == 'count')",
        "mode count and count go together",
    );
    schema::add_rule(
        spec,
        "has(self.percent) == (has(self.mode) && self.mode in ['percent', 'upToPercent'])",
        "the modes percent and upToPercent and percent go together",
    );
}

spec! {
    /// One fault on the pods or nodes that a selector picks.
    #[schemars(extend("required" = ["selector", "fault"]), transform = pair_mode_with_number)]
    pub struct Spec {
        /// The candidates: pods, nodes, or a cloud's resources.
        pub selector: Selector,
        /// How many candidates become victims. Default: one.
        pub mode: Mode,
        /// For mode count.
        #[schemars(range(min = 1, max = MAX_VICTIMS))]
        pub count: Option<usize>,
        /// For the modes percent and upToPercent. Rounded up.
        #[schemars(range(min = 1, max = 100))]
        pub percent: Option<usize>,
        /// A cap on the victims, whatever the mode.
        #[schemars(range(min = 1, max = MAX_VICTIMS))]
        pub max_victims: Option<usize>,
        /// Take no more victims than their PodDisruptionBudgets allow.
        pub respect_disruption_budgets: bool,
        /// With mode all: pods that match later join until the deadline.
        pub include_new_pods: bool,
        /// For a fault on a container. Default: the pod's default container, or its first that is no
        /// mesh's proxy.
        pub container: String,
        /// Apply the fault again to a container's successor.
        pub follow: bool,
        /// What to do. Exactly one.
        #[schemars(schema_with = "schema::fault")]
        pub fault: Value,
        /// For network and reset: only traffic with these. Resolved once, and added to the fault's own peers.
        #[schemars(length(min = 1, max = 64))]
        pub peers: Option<Vec<Peer>>,
        /// How long a lasting fault lasts, such as 5m.
        pub duration: Option<Span>,
        /// For a cloud fault: the Secret with its keys, in this namespace. Default: the operator's own.
        pub cloud_secret: Option<String>,
        /// For an outage: accept that it lasts until an operator is there to end it.
        pub without_backstop: bool,
        /// It does not start after this time, so a restored manifest cannot run late.
        #[schemars(with = "String", extend("format" = "date-time"))]
        pub start_by: Option<Timestamp>,
        /// Read before, during and after the fault. A breach aborts it.
        #[schemars(length(max = check::MAX_CHECKS), transform = schema::named_items)]
        pub checks: Vec<Check>,
        /// How long the checks go on after the fault. Default: 1m after one that acts once.
        pub watch: Option<Span>,
        /// Of all the runs that ever have this key in this namespace, only the first can start.
        #[schemars(length(min = 1, max = once::MAX_KEY))]
        pub once: Option<String>,
        /// Of the runs in the cluster that name one group, one is active and the others wait.
        #[schemars(pattern(LABEL))]
        pub exclusion_group: Option<String>,
    }

    /// One of pods, service and host.
    pub struct Peer {
        /// Running pods. Different fields must all match.
        pub pods: Option<Pods>,
        /// Only this many of the pods, drawn at random.
        #[schemars(range(min = 1, max = MAX_VICTIMS))]
        pub count: Option<usize>,
        /// Only this share of them, rounded up.
        #[schemars(range(min = 1, max = 100))]
        pub percent: Option<usize>,
        /// A Service: name, or namespace/name.
        pub service: Option<String>,
        /// A host name.
        pub host: Option<String>,
    }
}

/// A spec that has been read and checked.
#[derive(Debug, Clone)]
pub struct Experiment {
    pub spec: Spec,
    pub action: Action,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum VictimState {
    #[default]
    Chosen,
    Active,
    Ended,
}

status! {
    pub struct Status {
        #[serde(flatten)]
        pub progress: Progress,
        pub fault: String,
        pub deadline: Option<Timestamp>,
        pub zones: Vec<String>,
        pub peers: Vec<String>,
        pub victim_count: usize,
        pub outcomes: BTreeMap<String, usize>,
        pub victims: Vec<Victim>,
        /// The Services among the fault's peers and exceptions.
        pub services: Vec<Backends>,
        /// The name of each victim that is a static pod, by its UID. That is its mirror's, which
        /// its node does not know.
        pub static_pods: BTreeMap<String, String>,
        /// The limit that kept a new pod from joining.
        pub held_back: String,
        /// How many matches could not be drawn, because they opt out.
        pub opted_out: usize,
        pub cloud: Option<CloudRun>,
    }

    pub struct Victim {
        pub uid: String,
        /// Left out where there are too many victims to fit.
        pub name: String,
        /// Set where the name is left out, and the victim before it is in another namespace.
        pub namespace: String,
        pub node: String,
        /// Set where the fault needs one and the spec names none.
        pub container: String,
        /// Set for one that came after the start.
        pub joined: Option<Timestamp>,
        pub state: VictimState,
        pub outcome: String,
        pub acted: bool,
        /// Set, in place of `acted`, where nobody can tell.
        pub may_have_acted: bool,
        pub no_packets: bool,
        /// Its evidence has shown an effect.
        pub touched: bool,
        /// It was recovered before its time was up, though the run was not.
        pub cut_short: bool,
        pub drain: Tally,
        /// No pod is left that its drain would evict.
        pub drained: bool,
        pub evidence: String,
    }
}

impl Victim {
    /// Empty for a node. Needs the name, which a candidate always has.
    pub fn named_namespace(&self) -> &str {
        self.name
            .split_once('/')
            .map_or("", |(namespace, _)| namespace)
    }
}

impl Status {
    /// Each victim with its namespace.
    pub fn placed_victims(&self) -> impl Iterator<Item = (&str, &Victim)> {
        self.victims.iter().scan("", |namespace, victim| {
            if !victim.name.is_empty() {
                *namespace = victim.named_namespace();
            } else if !victim.namespace.is_empty() {
                *namespace = &victim.namespace;
            }
            Some((*namespace, victim))
        })
    }
}

impl Experiment {
    pub fn parse(spec: &Value) -> Result<Self, Invalid> {
        let spec: Spec = parse(spec)?;
        let experiment = Self {
            action: Action::parse(&spec.fault).map_err(|error| error.at("fault"))?,
            spec,
        };
        experiment.validate()?;
        Ok(experiment)
    }

    pub fn duration(&self) -> Duration {
        self.spec.duration.map_or(Duration::ZERO, |span| span.0)
    }

    fn validate(&self) -> Result<(), Invalid> {
        let spec = &self.spec;
        let name = self.action.name();
        spec.selector
            .validate()
            .map_err(|error| error.at("selector"))?;
        outage::validate(spec, &self.action)?;
        let takes_peers =
            matches!(&self.action, Action::Agent(fault) if fault.clone().matchers_mut().is_some());
        let on_nodes = spec.selector.nodes.is_some();
        let mistakes = [
            (
                (spec.mode == Mode::Count) != spec.count.is_some_and(|count| count > 0),
                "mode count and a count of 1 or more go together".to_owned(),
            ),
            (
                matches!(spec.mode, Mode::Percent | Mode::UpToPercent)
                    != spec
                        .percent
                        .is_some_and(|percent| (1..=100).contains(&percent)),
                "the modes percent and upToPercent and a percent from 1 to 100 go together".into(),
            ),
            (
                spec.max_victims == Some(0),
                "maxVictims must be 1 or more".into(),
            ),
            (
                spec.include_new_pods
                    && (spec.mode != Mode::All || on_nodes || self.action.is_one_shot()),
                "includeNewPods needs pods, mode all and a lasting fault".into(),
            ),
            (
                on_nodes
                    && (spec.follow || !spec.container.is_empty() || !self.action.runs_on_nodes()),
                "this needs pods, not nodes".into(),
            ),
            (
                !on_nodes && matches!(&self.action, Action::Agent(fault) if !fault.runs_on_pods()),
                "this needs nodes, not pods".into(),
            ),
            (
                spec.peers.is_some() && !takes_peers,
                format!("{name} takes no peers"),
            ),
            (
                matches!(self.action, Action::PodDelete(_))
                    && (spec.duration.is_some() || spec.follow),
                format!("{name} acts once and takes no duration or follow"),
            ),
        ];
        if let Some((_, mistake)) = mistakes.into_iter().find(|(holds, _)| *holds) {
            return Err(Invalid(mistake));
        }
        spec.peers
            .iter()
            .flatten()
            .try_for_each(|peer| peer.validate().map_err(|error| error.at("peers")))?;
        spec.exclusion_group
            .iter()
            .try_for_each(|group| check_label("exclusionGroup", group))?;
        spec.once.as_deref().map_or(Ok(()), once::check_key)?;
        check::validate_all(&spec.checks)?;
        check::check_wait("watch", spec.watch)?;
        let Some(fault) = self.action.on_agent(&[]) else {
            return Ok(());
        };
        let target = Some(v1::Target {
            kind: Some(target::Kind::Pod("any".into())),
            container: spec.container.clone(),
            confined: false,
        });
        let duration = spec.duration.map(|span| time::proto_duration(span.0));
        validate::inject(&InjectRequest {
            uid: "any".into(),
            target,
            fault: Some(fault),
            duration,
            follow: spec.follow,
            ..Default::default()
        })
    }
}

impl Peer {
    fn validate(&self) -> Result<(), Invalid> {
        match (&self.pods, &self.service, &self.host) {
            (Some(pods), None, None) if self.count.and(self.percent).is_none() => pods.validate(),
            _ if self.count.or(self.percent).is_some() => {
                Err(invalid!("count or percent goes with pods alone"))
            }
            (None, Some(service), None) => service
                .splitn(2, '/')
                .try_for_each(|part| check_label("service", part)),
            (None, None, Some(_)) => Ok(()),
            _ => Err(invalid!("give each one of pods, service, host")),
        }
    }
}
