//! `blade create`.

use faultd_proto::chaosblade::{self, Flags, Mistake, UNSUPPORTED, mistake};
use faultd_proto::v1::{self, CheckRequest, InjectRequest, RecoverRequest, fault, target};
use faultd_proto::{time, validate};

use super::launch::new_uid;
use super::line::Subject;
use super::record::Invocation;
use super::{ACTION_FAILED, Blade, UNKNOWN_UID, container, host, jvm, prepare, uid_reused};
use crate::cli::connection::Failure;

const NO_SUCH_FILE: u32 = 63041;
const NO_SUCH_UNIT: u32 = 66001;

impl Blade {
    /// Returns the UID.
    pub async fn create(&self, subject: Subject, mut flags: Flags) -> Result<String, Mistake> {
        flags.refuse_empty()?;
        let uid = flags.take("uid").unwrap_or_else(new_uid);
        let (command, subcommand) = subject.names();
        let invocation = Invocation {
            command,
            subcommand,
            flags: flags.0.clone(),
        };
        let timeout = flags.timeout()?;
        let may_be_absent = matches!(subject.target.as_str(), "process" | "systemd")
            && flags.switch("ignore-not-found")?;
        let evicts = subject.action == "occupy" && flags.switch("force")?;
        let in_container = subject.runtime.is_some();
        let choosers = in_container.then(|| container::FLAGS.map(|name| flags.take(name)));
        // More CPUs than there are means all of them.
        let online = std::fs::read_to_string("/sys/devices/system/cpu/online").unwrap_or_default();
        let cpus =
            faultd_proto::values::cpu_list(online.trim()).map_or(usize::MAX, |cpus| cpus.len());
        flags.0.retain(|name, value| {
            name != "cpu-count" || value.parse().map_or(true, |count: usize| count < cpus)
        });
        if subject.runtime.is_none() {
            host::make_paths_absolute(&mut flags)?;
        }
        let process = host::process_target(&subject, &mut flags);
        let mut fault = match subject.action {
            prepare::ACTION if subject.target == "cplus" => chaosblade::cplus_preparation(flags)?,
            prepare::ACTION => chaosblade::preparation(flags)?,
            action => chaosblade::fault(&subject.target, action, flags)?,
        };
        let is_in_a_jvm = jvm::selector_of(&mut fault).is_some();
        let names_it_twice = ["pid", "process"]
            .iter()
            .all(|name| invocation.flags.contains_key(*name));
        validate::message(&v1::GetExperimentRequest { uid: uid.clone() })
            .or_else(|error| mistake(chaosblade::ILLEGAL, error.0))?;

        match self.get(&uid).await {
            Ok(known) if known.outcome() == v1::Outcome::Cancelled && may_be_absent => {
                return Ok(uid);
            }
            Ok(known) if Invocation::of(&known) != invocation && !known.pruned => {
                return uid_reused(&uid);
            }
            Ok(known) if !known.pruned => return outcome(known),
            Err(unknown) if unknown.code != UNKNOWN_UID => return Err(unknown),
            _ => {}
        }
        let agent = self
            .client
            .call(self.client.api().check(CheckRequest { skip_probes: true }))
            .await?;
        if let Some(fault::Kind::DiskFill(fill)) = &mut fault.kind {
            fill.allow_eviction = agent.node_faults_allowed;
        }
        // Only now, because the process of a known UID may be gone.
        let kind = match (process?, choosers) {
            (Some(process), _) => process,
            (None, Some(choosers)) => {
                self.container(subject.runtime.as_deref() == Some("docker"), choosers)
                    .await?
            }
            (None, None) => jvm::selector_of(&mut fault)
                .map_or(Ok(target::Kind::Node(true)), jvm::target_on_host)?,
        };
        let duration = timeout
            .map(time::proto_duration)
            .or(agent.max_duration)
            .filter(|_| !fault.is_one_shot());
        let target = Some(v1::Target {
            kind: Some(kind),
            ..Default::default()
        });
        let request = InjectRequest {
            uid: uid.clone(),
            target,
            fault: Some(fault),
            duration,
            labels: invocation.labels(),
            ..Default::default()
        };
        if evicts {
            self.free_port(&request, &subject, &invocation).await?;
        }
        if subject.action == "drop" {
            self.refuse_own_address(&request).await?;
        }
        match self.client.call(self.client.api().inject(request)).await {
            Ok(reply) => outcome(reply.experiment.unwrap_or_default()),
            Err(failure) if may_be_absent && is_not_in_target(&failure) => {
                // So that the UID is known, and can never act later.
                self.client
                    .call(self.client.api().recover(RecoverRequest {
                        uid: uid.clone(),
                        allow_missing: true,
                    }))
                    .await?;
                Ok(uid)
            }
            Err(failure) if is_in_a_jvm => Err(jvm::refusal(failure, names_it_twice)),
            Err(failure) => Err(refusal(&subject, failure)),
        }
    }

    /// ChaosBlade would take it for the target's own end of the traffic, which a matcher cannot
    /// name.
    async fn refuse_own_address(&self, request: &InjectRequest) -> Result<(), Mistake> {
        let trial = InjectRequest {
            dry_run: true,
            ..request.clone()
        };
        let planned = self
            .client
            .call(self.client.api().inject(trial))
            .await?
            .experiment;
        let record = planned.unwrap_or_default();
        if record
            .note_codes()
            .any(|code| code == v1::NoteCode::OwnAddress)
        {
            let notes = record.notes.join("; ");
            return mistake(
                UNSUPPORTED,
                format!("{notes}; faultd supports only the other end's"),
            );
        }
        Ok(())
    }
}

fn is_not_in_target(failure: &Failure) -> bool {
    failure
        .cause()
        .is_some_and(|cause| cause.detail == v1::Detail::NotInTarget)
}

/// With ChaosBlade's codes for a unit or a script that is not found.
fn refusal(subject: &Subject, failure: Failure) -> Mistake {
    let is_absent = is_not_in_target(&failure);
    let Mistake { code, message } = failure.into();
    let code = match subject.target.as_str() {
        "systemd" if is_absent => NO_SUCH_UNIT,
        "script" if is_absent && message.contains("cannot open") => NO_SUCH_FILE,
        _ => code,
    };
    Mistake { code, message }
}

fn outcome(record: v1::Experiment) -> Result<String, Mistake> {
    if record.miscarried() {
        mistake(
            ACTION_FAILED,
            format!("{} is {}: {}", record.uid, record.standing(), record.cause),
        )
    } else {
        Ok(record.uid)
    }
}
