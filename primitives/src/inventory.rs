//! What runs on this node.

use faultd_proto::v1::{self, ListTargetsResponse};

use crate::runtime::{Containerd, Sandbox};
use crate::{Node, Result};

impl Node {
    pub async fn targets(&self) -> Result<ListTargetsResponse> {
        let pods = async { tokio::try_join!(self.cri.sandboxes(), self.cri.containers("")) };
        let (pods, others) = tokio::join!(pods, Containerd::running());
        let others = others?;
        // A Docker host has no CRI.
        let (sandboxes, containers) = if others.is_empty() {
            pods?
        } else {
            pods.unwrap_or_default()
        };
        let pod = |sandbox: Sandbox| {
            let own = containers
                .iter()
                .filter(|container| container.sandbox_id == sandbox.id);
            let mut containers: Vec<_> = own
                .map(|own| v1::Container {
                    id: own.id.clone(),
                    name: own.name.clone(),
                    ..Default::default()
                })
                .collect();
            containers.sort_by(|one, other| one.name.cmp(&other.name));
            let Sandbox {
                namespace,
                name,
                uid,
                id: sandbox_id,
                ..
            } = sandbox;
            v1::Pod {
                namespace,
                name,
                uid,
                sandbox_id,
                containers,
                protected: false,
            }
        };
        let mut pods: Vec<_> = sandboxes
            .into_iter()
            .filter(|sandbox| sandbox.ready)
            .map(pod)
            .collect();
        pods.sort_by(|one, other| {
            (&one.namespace, &one.name).cmp(&(&other.namespace, &other.name))
        });
        let containers = others.into_iter().map(|other| v1::Container {
            id: other.id,
            name: other.name,
            labels: other.labels,
        });
        Ok(ListTargetsResponse {
            pods,
            containers: containers.collect(),
        })
    }
}
