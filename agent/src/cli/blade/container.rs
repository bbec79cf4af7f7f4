//! The container that a `cri` or `docker` command means.

use std::collections::BTreeMap;

use faultd_proto::chaosblade::{self, MISSING, Mistake, mistake};
use faultd_proto::v1::{Container, ListTargetsRequest, target};

use super::{Blade, CONTAINER_ERROR};

/// The first that is given counts.
pub const FLAGS: [&str; 3] = ["container-id", "container-name", "container-label-selector"];

impl Blade {
    pub async fn container(
        &self,
        is_docker: bool,
        [id, name, selector]: [Option<String>; 3],
    ) -> Result<target::Kind, Mistake> {
        let id = id.map(|id| chaosblade::container_id(&id).to_owned());
        // `docker inspect` puts a slash before a name.
        let name = name.map(|name| name.trim().trim_start_matches('/').to_owned());
        if id
            .as_ref()
            .or(name.as_ref())
            .or(selector.as_ref())
            .is_none_or(String::is_empty)
        {
            return mistake(
                MISSING,
                "less parameter: `container-id|container-name|container-label-selector`",
            );
        }
        let targets = self
            .client
            .call(self.client.api().list_targets(ListTargetsRequest {}))
            .await?;
        let mut all = targets.containers;
        for pod in targets.pods {
            all.extend(pod.containers.into_iter().map(|container| {
                let labels = [
                    ("pod.namespace", &pod.namespace),
                    ("pod.name", &pod.name),
                    ("pod.uid", &pod.uid),
                    ("container.name", &container.name),
                ];
                let labels: BTreeMap<_, _> = labels
                    .map(|(key, value)| (format!("io.kubernetes.{key}"), value.clone()))
                    .into();
                // Docker never knows a pod's container by the name that the pod gives it.
                let name = if is_docker {
                    String::new()
                } else {
                    container.name
                };
                Container {
                    labels,
                    name,
                    ..container
                }
            }));
        }
        let has_label = |container: &Container, pair: &str| {
            pair.trim().split_once('=').is_some_and(|(key, value)| {
                container.labels.get(key).is_some_and(|own| own == value)
            })
        };
        all.retain(|container| match (&id, &name) {
            (Some(id), _) => container.id.starts_with(id),
            (None, Some(name)) => container.name == *name,
            (None, None) => selector
                .iter()
                .flat_map(|pairs| pairs.split(','))
                .all(|pair| has_label(container, pair)),
        });
        match &all[..] {
            [only] => Ok(target::Kind::ContainerId(only.id.clone())),
            _ => mistake(
                CONTAINER_ERROR,
                format!(
                    "{} running containers match, and one must; see `faultctl targets`",
                    all.len()
                ),
            ),
        }
    }
}
