//! Finds a missing permission before anything acts, above all one that only the undo needs.

use faultd_proto::Invalid;

use super::Candidate;
use crate::call::Call;
use crate::change::Standing;
use crate::transport::{Error, Fate};
use crate::{Action, Cloud, Provider, aws};

fn has_dry_run(provider: Provider, action: Action) -> bool {
    match provider {
        Provider::Aws => action != Action::PrivateAddressUnbind,
        Provider::Aliyun => matches!(action, Action::InstanceStop | Action::InstanceReboot),
    }
}

/// Both providers say yes to a dry run with an error.
async fn dry_run(cloud: &Cloud, call: Call) -> Result<(), Error> {
    match cloud.send_retried(&call.with("DryRun", true)).await {
        Err(error) if error.code == "DryRunOperation" => Ok(()),
        result => result,
    }
}

/// For a call that does not suit the resource's present state, so that only a denial counts.
fn unless_for_its_state(result: Result<(), Error>) -> Result<(), Error> {
    match result {
        Err(error) if error.fate == Fate::Refused && !error.is_denial() => Ok(()),
        result => result,
    }
}

async fn try_calls(cloud: &Cloud, victim: &Candidate) -> Result<(), Error> {
    let Candidate {
        change, resource, ..
    } = victim;
    let provider = cloud.place.provider;
    let has_dry_run = has_dry_run(provider, change.action);
    if has_dry_run {
        dry_run(cloud, cloud.fault_call(change, resource)).await?;
    }
    if change.action.is_one_shot() {
        return Ok(());
    }
    // Where there is no dry run, the undo is sent for real. It asks for what is so already,
    // and could do harm only if it is the one that detaches.
    let undo = cloud.undo_call(change, resource);
    unless_for_its_state(match has_dry_run {
        true => dry_run(cloud, undo).await,
        false if change.is_reversed => Ok(()),
        false => cloud.send_retried(&undo).await,
    })?;
    if let Some(setting) = cloud.setting_call(change, resource) {
        unless_for_its_state(dry_run(cloud, setting).await)?;
    }
    let untag = cloud.untag_call(change);
    unless_for_its_state(match provider {
        Provider::Aws => dry_run(cloud, untag).await,
        Provider::Aliyun => {
            let of_no_tag = untag.with("TagKey", ["faultd:none"]);
            cloud.send_retried(&of_no_tag).await
        }
    })
}

/// Tags and schedules need no rehearsal: every victim gets them before the first is hit.
pub async fn rehearse(
    cloud: &Cloud,
    victim: &Candidate,
    uid: &str,
    has_backstop: bool,
) -> Result<(), Invalid> {
    if victim.change.standing(Some(&victim.resource)) != Standing::Normal {
        return Ok(());
    }
    let rehearsal = async {
        try_calls(cloud, victim).await?;
        if has_backstop {
            aws::disarm(cloud, uid, victim.id()).await?;
        }
        Ok(())
    };
    let result: Result<(), Error> = rehearsal.await;
    result.map_err(|error| Invalid::from(error).at(victim.id()))
}
