//! Experiment: one fault on the pods or nodes that a selector picks.

use std::collections::BTreeMap;
use std::time::Duration;

use faultd_proto::v1::{self, Direction, InjectRequest, fault, target};
use faultd_proto::{Invalid, time, validate};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use super::action::{Action, POD_DELETE, POD_FAILURE, PodDelete, PodFailure};
use super::also::{self, Also, MAX_ALSO};
use super::check::{self, Check};
use super::outage::{self, CloudRun, Tally};
use super::peer::{self, Peer, PortedPeers};
use super::schema::{self, LABEL};
use super::selector::Selector;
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Rounding {
    #[default]
    Up,
    Nearest,
    Down,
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
        /// For the modes percent and upToPercent.
        #[schemars(range(min = 1, max = 100))]
        pub percent: Option<usize>,
        /// How a percent becomes a number of victims. Default: up.
        pub rounding: Rounding,
        /// Take the first candidates by name. Default: draw at random.
        pub in_order: bool,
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
        /// More faults, or more containers, on the same victims.
        #[schemars(length(max = MAX_ALSO))]
        pub also: Vec<Also>,
        /// For network and reset: only traffic with these. Resolved once, and added to the fault's own peers.
        #[schemars(length(min = 1, max = 64))]
        pub peers: Option<Vec<Peer>>,
        /// For direction both, where victims are peers too: hit a packet between two only once.
        pub once_per_packet: bool,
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
}

/// A spec that has been read and checked.
#[derive(Debug, Clone)]
pub struct Experiment {
    pub spec: Spec,
    pub action: Action,
    /// What `spec.also` adds.
    others: Vec<Experiment>,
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
        pub ported_peers: Vec<PortedPeers>,
        /// With `oncePerPacket`: the peers' addresses that lead only to victims.
        pub victim_peers: Vec<String>,
        pub victim_count: usize,
        pub outcomes: BTreeMap<String, usize>,
        /// Each has an entry for the spec's fault, and then one for each of `also`.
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
        /// Which entry of `also` this is, from 1, and its fault.
        pub part: usize,
        pub fault: String,
        /// With `oncePerPacket`: it is among the peers.
        pub is_peer: bool,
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
    /// Its name, and for an entry of `also` what tells it from the first.
    pub fn title(&self) -> String {
        match (self.part, self.container.as_str()) {
            (0, _) => self.name.clone(),
            (_, "") => format!("{} ({})", self.name, self.fault),
            (_, container) => format!("{} ({} in {container})", self.name, self.fault),
        }
    }

    /// Empty for a node. Needs the name, which a candidate always has.
    pub fn named_namespace(&self) -> &str {
        self.name
            .split_once('/')
            .map_or("", |(namespace, _)| namespace)
    }
}

impl Status {
    /// The first entry of each victim.
    pub fn distinct_victims(&self) -> impl Iterator<Item = &Victim> {
        self.victims.iter().filter(|victim| victim.part == 0)
    }

    pub fn fault_of<'a>(&'a self, victim: &'a Victim) -> &'a str {
        if victim.part == 0 {
            &self.fault
        } else {
            &victim.fault
        }
    }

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
        let mut experiment = Self::single(parse(spec)?)?;
        experiment.others = also::parts_of(&experiment).map_err(|error| error.at("also"))?;
        Ok(experiment)
    }

    /// With no regard to `also`.
    pub(super) fn single(spec: Spec) -> Result<Self, Invalid> {
        let experiment = Self {
            action: Action::parse(&spec.fault).map_err(|error| error.at("fault"))?,
            spec,
            others: Vec::new(),
        };
        experiment.validate()?;
        Ok(experiment)
    }

    /// Itself, and then each of `also`.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.others)
    }

    pub fn part_for(&self, victim: &Victim) -> &Self {
        self.parts().nth(victim.part).unwrap_or(self)
    }

    /// Those of its victims and of its peers.
    pub fn namespaces_read<'a>(&'a self, own: &'a str) -> impl Iterator<Item = &'a str> {
        let peers = self.spec.peers.iter().flatten();
        let peers = peers.filter_map(|peer| peer.pods.as_ref());
        let selectors = self.spec.selector.pods.iter().chain(peers);
        selectors.flat_map(move |pods| pods.namespaces(own))
    }

    pub fn container_ids(&self) -> Option<&[String]> {
        self.spec.selector.pods.as_ref()?.container_ids.as_deref()
    }

    fn goes_both_ways(&self) -> bool {
        let fault = self.action.on_agent(&[]).and_then(|fault| fault.kind);
        let Some(fault::Kind::Network(network)) = fault else {
            return false;
        };
        let has_no_way = |matcher: &v1::Matcher| matcher.only_direction() == Direction::Unspecified;
        network.direction() == Direction::Both && network.matchers.iter().all(has_no_way)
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
        let matchers = match &self.action {
            Action::Agent(fault) => fault.clone().matchers_mut().cloned(),
            _ => None,
        };
        let takes_peers = matchers.is_some();
        let has_ported_peer = spec.peers.iter().flatten().any(Peer::has_port);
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
                has_ported_peer && matchers.iter().flatten().any(peer::names_a_port),
                "a peer with a port needs a fault that names no port or protocol".into(),
            ),
            (
                spec.once_per_packet
                    && (spec.peers.is_none() || spec.include_new_pods || !self.goes_both_ways()),
                "oncePerPacket needs network with direction both, peers, and no includeNewPods"
                    .into(),
            ),
            (
                self.container_ids().is_some() && !spec.container.is_empty(),
                "containerIds chooses the container; leave container out".into(),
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
