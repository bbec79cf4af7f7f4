//! An Experiment's fault, and who carries it out.

use std::time::Duration;

use faultd_proto::policy::OUTAGES;
use faultd_proto::v1::{self, NetworkFault, fault};
use faultd_proto::{Invalid, human, invalid};
use serde_json::Value;

use super::outage::{self, NodeFault};
use super::peer::{self, PortedPeers};
use super::service::Backends;
use super::{Span, parse, spec};

pub const POD_DELETE: &str = "pod-delete";
pub const POD_FAILURE: &str = "pod-failure";

spec! {
    /// Delete the pod through the Kubernetes API, once.
    pub struct PodDelete {
        /// The grace period. Default: the pod's own.
        pub grace: Option<Span>,
    }

    /// Cut the pod off from everything, the kubelet's probes included.
    pub struct PodFailure {}
}

#[derive(Debug, Clone)]
#[allow(
    clippy::large_enum_variant,
    reason = "there is one for each experiment"
)]
pub enum Action {
    Agent(v1::Fault),
    /// With the pod's own grace period, unless one is given.
    PodDelete(Option<Duration>),
    PodFailure,
    Cloud(faultd_cloud::Fault),
    Node(NodeFault),
}

impl Action {
    pub(crate) fn parse(fault: &Value) -> Result<Self, Invalid> {
        let only = fault
            .as_object()
            .filter(|entries| entries.len() == 1)
            .and_then(|entries| entries.iter().next());
        let (key, settings) = only.ok_or_else(|| {
            invalid!(
                "give exactly one of {}, pod-delete, pod-failure, {}",
                faultd_proto::catalogue::names(),
                OUTAGES.join(", ")
            )
        })?;
        let settings = if settings.is_null() {
            &Value::Object(Default::default())
        } else {
            settings
        };
        match key.as_str() {
            "podDelete" | "pod-delete" => Ok(Self::PodDelete(
                parse::<PodDelete>(settings)?.grace.map(|span| span.0),
            )),
            "podFailure" | "pod-failure" => parse::<PodFailure>(settings).map(|_| Self::PodFailure),
            _ => match outage::action(key, settings)? {
                Some(outage) => Ok(outage),
                None => human::parse(fault).map(Self::Agent),
            },
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Agent(fault) => fault.name(),
            Self::PodDelete(_) => POD_DELETE,
            Self::PodFailure => POD_FAILURE,
            Self::Cloud(fault) => fault.action().name(),
            Self::Node(fault) => fault.name(),
        }
    }

    /// What an agent is asked for; `None` where no agent is involved.
    pub fn on_agent(&self, peers: &[String]) -> Option<v1::Fault> {
        let mut fault = match self {
            Self::Agent(fault) => fault.clone(),
            Self::PodDelete(_) | Self::Cloud(_) | Self::Node(_) => return None,
            Self::PodFailure => v1::Fault {
                kind: Some(fault::Kind::Network(NetworkFault {
                    partition: true,
                    include_node_traffic: true,
                    ..Default::default()
                })),
            },
        };
        if let Some(matchers) = fault.matchers_mut().filter(|_| !peers.is_empty()) {
            matchers.resize_with(matchers.len().max(1), Default::default);
            matchers
                .iter_mut()
                .for_each(|matcher| matcher.peers.extend_from_slice(peers));
        }
        Some(fault)
    }

    /// As [`Self::on_agent`], with the peers that have ports, and what stands behind each Service.
    pub(crate) fn with_peers(
        &self,
        peers: &[String],
        ported: &[PortedPeers],
        services: &[Backends],
    ) -> Option<v1::Fault> {
        let mut fault = self.on_agent(peers)?;
        if let Some(matchers) = fault.matchers_mut() {
            peer::add_ported(matchers, ported);
            let expand = |matcher| super::service::expand(matcher, services);
            *matchers = matchers.iter().flat_map(expand).collect();
        }
        Some(fault)
    }

    pub fn is_one_shot(&self) -> bool {
        match self {
            Self::Agent(fault) => fault.is_one_shot(),
            Self::PodDelete(_) => true,
            Self::PodFailure | Self::Node(_) => false,
            Self::Cloud(fault) => fault.action().is_one_shot(),
        }
    }

    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Cloud(_) | Self::Node(_))
    }

    pub fn needs_container(&self) -> bool {
        matches!(self, Self::Agent(fault) if !fault.is_pod_wide())
    }

    /// How long a kill may take.
    pub fn grace(&self) -> Duration {
        self.on_agent(&[])
            .map_or(Duration::ZERO, |fault| fault.grace())
    }

    pub(super) fn runs_on_nodes(&self) -> bool {
        match self {
            Self::Agent(fault) => fault.runs_on_nodes(),
            Self::PodDelete(_) | Self::PodFailure => false,
            Self::Cloud(_) | Self::Node(_) => true,
        }
    }
}
