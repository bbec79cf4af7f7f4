//! The Experiment that stands for a UID: making it, finding it and ending it.

use std::time::{Duration, Instant};

use faultd_proto::chaosblade::{self, Flags, ILLEGAL, Mistake, UNSUPPORTED, mistake};
use faultd_proto::policy::Policy;
use faultd_proto::time;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::standing::{Word, show};
use super::{K8S_FAILED, failed};
use crate::api::contents::vet;
use crate::api::experiment::Status;
use crate::api::{Resource, check_label};
use crate::cluster::{EXPERIMENT, code_of, unless};
use crate::plugin::Session;
use crate::plugin::convert::blade::translate;

/// Its value is the Experiment's name, so that one is found in any namespace.
const LABEL: &str = "faultd.io/blade";

/// The command line that made it, as JSON.
pub const INVOCATION: &str = "faultd.io/blade-command";

const UNEXPECTED_STATUS: u32 = 54000;
const UID_REUSED: u32 = 67001;

const POLL: Duration = Duration::from_millis(250);

/// A shorter wait is taken as none, as in ChaosBlade.
const SHORTEST_WAIT: Duration = Duration::from_secs(1);

pub type Run = Resource<Status>;

/// The UID itself where Kubernetes takes that as a name, as ChaosBlade does.
fn name_of(uid: &str) -> String {
    if check_label("", uid).is_ok() {
        return uid.to_owned();
    }
    format!("blade-{}", hex::encode(&Sha256::digest(uid)[..10]))
}

impl Session {
    /// With its namespace.
    pub(super) fn manifest(
        &self,
        uid: &str,
        subject: &str,
        action: &str,
        flags: Flags,
    ) -> Result<(String, Value), Mistake> {
        let Some((scope, target)) = subject.split_once('-') else {
            return mistake(
                UNSUPPORTED,
                "write the target as in pod-network or node-cpu",
            );
        };
        let action = chaosblade::action_name(target, action).unwrap_or(action);
        let invocation = json!({
            "command": "k8s",
            "subcommand": format!("{subject} {action}"),
            "flags": flags.0,
        });
        // For nodes, it can only say where the Experiment goes.
        let given = flags.0.get("namespace").cloned();
        let mut made = translate(scope, target, action, flags)?;
        let namespace = made.namespace.or(given).unwrap_or(self.namespace.clone());
        if made.lacks_duration {
            made.spec["duration"] = time::show(Policy::default().max_duration).into();
        }
        let name = name_of(uid);
        // The key outlives the Experiment, so the UID is spent even once that is deleted.
        made.spec["once"] = format!("blade/{name}").into();
        check_label("namespace", &namespace)
            .and_then(|()| vet(EXPERIMENT.name, &made.spec))
            .or_else(|error| mistake(ILLEGAL, format!("illegal parameter value: {error}")))?;
        let manifest = json!({
            "metadata": {
                "name": name,
                "labels": {LABEL: name},
                "annotations": {INVOCATION: invocation.to_string()},
            },
            "spec": made.spec,
        });
        Ok((namespace, manifest))
    }

    /// Where it is expected, or else in any namespace that the caller may list.
    async fn find_run(&self, uid: &str, namespace: Option<&str>) -> anyhow::Result<Option<Run>> {
        let name = name_of(uid);
        let is_a_guess = namespace.is_none();
        let namespace = namespace.unwrap_or(&self.namespace);
        check_label("namespace", namespace)?;
        let found = self
            .cluster
            .get::<Run>(EXPERIMENT, namespace, &name)
            .await?;
        if let Some(found) = found.filter(|run| run.metadata.labels.contains_key(LABEL)) {
            return Ok(Some(found));
        }
        let selector = format!("{LABEL}={name}");
        let listed = self.cluster.list::<Run>(EXPERIMENT, "", &selector).await;
        match unless(&[403, 404], listed)? {
            Some(mut runs) => Ok(runs.pop()),
            None if is_a_guess => anyhow::bail!(
                "it is not in {namespace}, and the other namespaces cannot be listed; give --namespace"
            ),
            None => Ok(None),
        }
    }

    /// The run as it was last seen, or `None` once it is deleted.
    async fn await_run(
        &self,
        mut run: Run,
        is_over: fn(&Run) -> bool,
    ) -> Result<Option<Run>, Mistake> {
        let start = Instant::now();
        while !is_over(&run) && start.elapsed() < self.timeout {
            tokio::time::sleep(POLL).await;
            match self
                .cluster
                .reread(EXPERIMENT, &run.metadata)
                .await
                .map_err(failed)?
            {
                Some(later) => run = later,
                None => return Ok(None),
            }
        }
        Ok(Some(run))
    }

    /// The inner error is one after which nothing can have been made.
    async fn submit(
        &self,
        uid: &str,
        namespace: &str,
        manifest: Value,
    ) -> anyhow::Result<anyhow::Result<Run>> {
        if let Some(known) = self.find_run(uid, Some(namespace)).await.transpose() {
            return Ok(known);
        }
        let error = match self.cluster.create(EXPERIMENT, namespace, manifest).await {
            Ok(made) => return Ok(Ok(serde_json::from_value(made)?)),
            Err(error) => error,
        };
        match code_of(&error) {
            Some(409) => Ok(self.find_run(uid, Some(namespace)).await?.ok_or(error)),
            Some(404) => Ok(Err(error.context(format!(
                "is faultd's chart installed, and is there a namespace {namespace}?"
            )))),
            Some(400..500) => Ok(Err(error)),
            _ => Err(error),
        }
    }

    pub(super) async fn create_run(
        &self,
        uid: &str,
        subject: &str,
        action: &str,
        flags: Flags,
    ) -> Result<Value, Mistake> {
        let (namespace, manifest) = self.manifest(uid, subject, action, flags)?;
        let wanted = manifest["metadata"]["annotations"][INVOCATION].clone();
        let run = match self
            .submit(uid, &namespace, manifest)
            .await
            .map_err(failed)?
        {
            Ok(run) => run,
            Err(refusal) => return Ok(json!({"refusal": format!("{refusal:#}")})),
        };
        if run.metadata.annotations.get(INVOCATION).map(String::as_str) != wanted.as_str() {
            return mistake(
                UID_REUSED,
                format!("the UID {uid} was used for another experiment; choose a new one"),
            );
        }
        let has_started = |run: &Run| Word::of(run) != Word::Created;
        let Some(run) = self.await_run(run, has_started).await? else {
            return mistake(K8S_FAILED, "its Experiment was deleted as it started");
        };
        let progress = &run.status.progress;
        let has_acted = run.status.victims.iter().any(|victim| victim.acted);
        match Word::of(&run) {
            Word::Error => mistake(UNEXPECTED_STATUS, &progress.message),
            Word::Created if !has_acted && self.timeout > SHORTEST_WAIT => {
                // Or it could start later, after its caller was told that it had failed.
                let reason = format!(
                    "it was not seen to start within {}",
                    time::show(self.timeout)
                );
                self.ask_to_stop(EXPERIMENT, &run.metadata, &reason)
                    .await
                    .map_err(failed)?;
                let cause = match progress.message.as_str() {
                    "" => "no operator has taken it up",
                    message => message,
                };
                mistake(
                    UNEXPECTED_STATUS,
                    format!("{reason}, and is stopped: {cause}"),
                )
            }
            _ => Ok(show(&run)),
        }
    }

    /// Null if there is none.
    pub(super) async fn show_run(
        &self,
        uid: &str,
        namespace: Option<String>,
    ) -> Result<Value, Mistake> {
        let run = self
            .find_run(uid, namespace.as_deref())
            .await
            .map_err(failed)?;
        Ok(run.as_ref().map(show).into())
    }

    /// Null if there is none.
    pub(super) async fn destroy_run(
        &self,
        uid: &str,
        namespace: Option<String>,
        removes: bool,
    ) -> Result<Value, Mistake> {
        let Some(run) = self
            .find_run(uid, namespace.as_deref())
            .await
            .map_err(failed)?
        else {
            return Ok(Value::Null);
        };
        let meta = run.metadata.clone();
        let has_ended = |run: &Run| run.status.progress.phase.is_final();
        if !has_ended(&run) {
            self.ask_to_stop(EXPERIMENT, &meta, "blade destroy")
                .await
                .map_err(failed)?;
        }
        let Some(run) = self.await_run(run, has_ended).await? else {
            return Ok(Value::Null);
        };
        if removes {
            self.cluster
                .delete(EXPERIMENT, &meta, None)
                .await
                .map_err(failed)?;
        }
        let progress = &run.status.progress;
        if !has_ended(&run) {
            return mistake(
                UNEXPECTED_STATUS,
                format!(
                    "the stop is recorded, but it is still {:?}: {}",
                    progress.phase, progress.message
                ),
            );
        }
        Ok(show(&run))
    }
}
