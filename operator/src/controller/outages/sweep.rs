//! Finds outages by their marks and tags, and undoes those that no run holds any more.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use faultd_cloud::{Action, Drill};
use faultd_proto::text::printable;
use futures_util::future::join_all;
use serde::de::IgnoredAny;

use super::ledger::Entry;
use super::{Account, node_mark};
use crate::api::control::Verdict;
use crate::api::{Progress, Resource, after, clipped, now};
use crate::cluster::{EXPERIMENT, Machine, NODE};
use crate::controller::Context;

/// For one account in one sweep. An undo that needs longer goes on in the next.
const SWEEP_TIMEOUT: Duration = Duration::from_secs(45);

const SCAN_TIMEOUT: Duration = Duration::from_secs(45);

fn warn(what: &str, result: anyhow::Result<()>) {
    if let Err(error) = result {
        let error = printable(&format!("{error:#}"));
        tracing::warn!(target: "faultd", what, error, "cannot undo leftover outages");
    }
}

/// As often as a lease lapses, so that these faults outlast a vanished run no longer than others.
pub async fn sweep_forever(context: &Context) {
    let nodes = async {
        if !context.tenancy.outages.nodes {
            return;
        }
        loop {
            warn("nodes", context.sweep_nodes().await);
            tokio::time::sleep(context.lease).await;
        }
    };
    // Also with cloud faults turned off, because one may have begun before that.
    let clouds = async {
        loop {
            warn("clouds", context.sweep_clouds().await);
            tokio::time::sleep(context.lease).await;
        }
    };
    tokio::join!(nodes, clouds);
}

/// For `verify`: one verdict for each account in which a fault could be.
pub async fn scan_clouds(context: &Context) -> anyhow::Result<Vec<Verdict>> {
    let accounts = context.accounts(&context.ledger().await?);
    let judge = |account: Account| async move {
        let scan = async { anyhow::Ok(context.reconnect(&account).await?.scan().await?) };
        let scan = tokio::time::timeout(SCAN_TIMEOUT, scan).await;
        let (state, detail) = match scan.unwrap_or_else(|elapsed| Err(elapsed.into())) {
            Err(error) => ("unknown", format!("{error:#}")),
            Ok(scan) => match (scan.leftovers().join("; "), scan.blind_spot()) {
                (lines, _) if !lines.is_empty() => ("dirty", lines),
                (_, Some(denial)) => ("unknown", denial.to_owned()),
                (_, None) => ("clean", String::new()),
            },
        };
        Verdict {
            node: account.place.to_string(),
            state: state.into(),
            detail: clipped(&detail, 2000),
        }
    };
    Ok(join_all(accounts.into_iter().map(judge)).await)
}

impl Context {
    /// The runs that may have an outage on, by UID. An outage has no lease, and so is not over
    /// just because its run has vanished.
    pub async fn runs_with_outages(&self) -> anyhow::Result<BTreeMap<String, String>> {
        let ledger = self.ledger().await?.into_iter();
        let mut runs: BTreeMap<_, _> = ledger.map(|(uid, entry)| (uid, entry.experiment)).collect();
        if !self.tenancy.outages.nodes {
            return Ok(runs);
        }
        for (name, cached) in self.recent_nodes().await?.iter() {
            if node_mark::marks(&cached.metadata).next().is_some()
                && let Some(node) = self.cluster.get::<Machine>(NODE, "", name).await?
            {
                let marks = node_mark::marks(&node.metadata);
                runs.extend(marks.map(|(uid, mark)| (uid.to_owned(), mark.experiment)));
            }
        }
        Ok(runs)
    }

    async fn is_live(&self, experiment: &str, uid: &str) -> anyhow::Result<bool> {
        let Some((namespace, name)) = experiment.split_once('/') else {
            return Ok(false);
        };
        let found = self
            .cluster
            .get::<Resource<Progress>>(EXPERIMENT, namespace, name)
            .await?;
        Ok(found.is_some_and(|run| run.metadata.uid == uid && !run.status.phase.is_final()))
    }

    async fn sweep_nodes(&self) -> anyhow::Result<()> {
        for node in self.recent_nodes().await?.values() {
            let name = &node.metadata.name;
            for (uid, mark) in node_mark::marks(&node.metadata) {
                if !self.is_live(&mark.experiment, uid).await? {
                    warn(name, self.release_node(name, uid).await);
                }
            }
        }
        Ok(())
    }

    async fn release_node(&self, name: &str, uid: &str) -> anyhow::Result<()> {
        if let Some(node) = self.cluster.get::<Machine>(NODE, "", name).await?
            && let Some(mark) = node_mark::mark_of(&node, uid)
        {
            let (patch, result) = node_mark::undo(&node, uid, &mark);
            self.cluster
                .patch::<IgnoredAny>(NODE, "", name, patch)
                .await?;
            tracing::info!(target: "faultd", node = name, uid, result, "undid a leftover outage");
        }
        Ok(())
    }

    fn own_accounts(&self) -> impl Iterator<Item = Account> {
        let places = self.outages.settings.cloud_regions.iter();
        places.map(|place| Account::new(place, "", None))
    }

    fn accounts(&self, ledger: &BTreeMap<String, Entry>) -> BTreeSet<Account> {
        let in_use = ledger.values().map(|entry| entry.account.clone());
        in_use.chain(self.own_accounts()).collect()
    }

    async fn sweep_clouds(&self) -> anyhow::Result<()> {
        let ledger = &self.ledger().await?;
        let connections = &self.outages.connections;
        connections.keep_only(&self.accounts(ledger)).await;
        let orphans = ledger.iter().map(|(uid, entry)| async move {
            warn(&entry.experiment, self.sweep_run(uid, entry).await);
        });
        // Whoever made a fault has a lease's time to end it.
        let is_abandoned = |drill: &Drill| {
            let deadline = drill.deadline().unwrap_or_default();
            !ledger.contains_key(drill.uid()) && now() > after(deadline, self.lease)
        };
        let regions = self.own_accounts().map(|account| async move {
            let result = self.undo_in(&account, None, is_abandoned).await;
            warn(&account.place.to_string(), result);
        });
        tokio::join!(join_all(orphans), join_all(regions));
        Ok(())
    }

    async fn sweep_run(&self, uid: &str, entry: &Entry) -> anyhow::Result<()> {
        if !self.is_live(&entry.experiment, uid).await? {
            let is_its_own = |drill: &Drill| drill.uid() == uid;
            self.undo_in(&entry.account, Some(entry.fault), is_its_own)
                .await?;
            self.remove_from_ledger(uid).await?;
        }
        Ok(())
    }

    /// Fails unless all that is wanted has ended.
    async fn undo_in(
        &self,
        account: &Account,
        fault: Option<Action>,
        is_wanted: impl Fn(&Drill) -> bool,
    ) -> anyhow::Result<()> {
        let cloud = self.reconnect(account).await?;
        let scan = match fault {
            Some(fault) => cloud.scan_for(fault).await?,
            None => cloud.scan().await?,
        };
        let mut drills = scan.into_drills();
        drills.retain(is_wanted);
        let undos = join_all(drills.iter_mut().map(|drill| drill.undo(&cloud)));
        // What has not ended is reported below.
        let _ = tokio::time::timeout(SWEEP_TIMEOUT, undos).await;
        let mut unfinished = Vec::new();
        for drill in &drills {
            for outage in drill.outages() {
                let result = printable(&format!("{}: {}", outage.resource(), outage.evidence()));
                if outage.outcome().is_none() {
                    unfinished.push(result);
                    continue;
                }
                let uid = printable(drill.uid());
                tracing::info!(target: "faultd", uid, result, "undid a leftover outage");
            }
        }
        anyhow::ensure!(unfinished.is_empty(), unfinished.join("; "));
        Ok(())
    }
}
