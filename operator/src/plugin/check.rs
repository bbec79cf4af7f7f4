//! `check`: which faults each node can run. The operator asks the agents.

use anyhow::{Context as _, ensure};
use faultd_proto::output::headed;
use faultd_proto::text::printable;
use serde_json::{Value, json};

use super::control::CLUSTER;
use super::{Session, show};
use crate::api::control::{CHECK, Capability, NodeGroup};

/// A group's heading names this many of its nodes.
const NAMES_SHOWN: usize = 5;

fn describe(group: &NodeGroup) -> String {
    let mut names = group.nodes[..group.nodes.len().min(NAMES_SHOWN)].join(", ");
    if group.nodes.len() > NAMES_SHOWN {
        names += &format!(" and {} more", group.nodes.len() - NAMES_SHOWN);
    }
    let answer = &group.answer;
    if !answer.error.is_empty() {
        return printable(&format!("{names}: unknown; {}", answer.error));
    }
    let runtime = Some(answer.runtime.as_str()).filter(|runtime| !runtime.is_empty());
    let heading = format!(
        "{names}: Linux {}, cgroup {}, {}, agent {}{}",
        answer.kernel,
        answer.cgroup,
        runtime.unwrap_or("no runtime found"),
        answer.version,
        if answer.halted { ", halted" } else { "" }
    );
    let row = |fault: &Capability| match fault.available {
        true => [fault.fault.clone(), "yes".into(), fault.limits.join("; ")],
        false => [fault.fault.clone(), "no".into(), fault.reason.clone()],
    };
    let rows = answer.faults.iter().map(row);
    let table = headed(["FAULT", "AVAILABLE", "REASON"], rows);
    format!("{}\n{table}", printable(&heading))
}

fn by_node(groups: &[NodeGroup]) -> Vec<Value> {
    let mut nodes = Vec::new();
    for group in groups {
        for node in &group.nodes {
            let mut entry = json!(group.answer);
            entry["node"] = node.as_str().into();
            nodes.push(entry);
        }
    }
    nodes.sort_by(|one, other| one["node"].as_str().cmp(&other["node"].as_str()));
    nodes
}

impl Session {
    pub(super) async fn ask_to_check(&self) -> anyhow::Result<i64> {
        let token = format!("{:016x}", fastrand::u64(..));
        let request = json!({"metadata": {"annotations": {CHECK: token}}});
        self.change(CLUSTER, request).await
    }

    pub async fn check(&self) -> anyhow::Result<bool> {
        // Someone else's check may replace this one, and its answer is as fresh.
        let earlier = self
            .control(CLUSTER)
            .await?
            .map(|found| found.status.checked);
        let generation = self.ask_to_check().await?;
        let is_fresh = |checked: &String| !checked.is_empty() && Some(checked) != earlier.as_ref();
        let status = self
            .wait(CLUSTER, generation, |status| is_fresh(&status.checked))
            .await?
            .filter(|status| is_fresh(&status.checked))
            .context(
                "the operator has not answered; see whether it is ready, with \
                 `kubectl get pods -A -l app.kubernetes.io/name=faultd`",
            )?;
        let groups = status.capabilities;
        ensure!(!groups.is_empty(), "the cluster has no nodes");
        show(self.format, &json!({"nodes": by_node(&groups)}), || {
            groups.iter().map(describe).collect::<Vec<_>>().join("\n\n")
        })?;
        Ok(groups.iter().all(|group| group.answer.error.is_empty()))
    }
}
