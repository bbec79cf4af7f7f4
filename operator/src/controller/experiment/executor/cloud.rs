//! Faults on a cloud's resources. The drill in the status decides, and the victims follow it.

use faultd_cloud::{Acted, Action};

use super::Executor;
use crate::api::clipped;
use crate::api::experiment::{Experiment, Status, VictimState};
use crate::controller::experiment::Kind;
use crate::controller::failpoint;
use crate::controller::outages::Account;
use crate::controller::run::Run;

const MAX_EVIDENCE_BYTES: usize = 600;

pub struct Cloud;

/// `trouble` is why the provider cannot be asked.
fn update_victims(status: &mut Status, trouble: Option<&str>) {
    let Some(run) = &status.cloud else {
        return;
    };
    let trouble = trouble.or(run.drill.trouble());
    for (victim, outage) in status.victims.iter_mut().zip(run.drill.outages()) {
        victim.acted = outage.acted() == Acted::Yes;
        victim.may_have_acted = outage.acted() == Acted::Unknown;
        victim.touched = outage.shows_effect();
        victim.state = match outage.outcome() {
            Some(_) => VictimState::Ended,
            None if outage.is_waiting() => VictimState::Chosen,
            None => VictimState::Active,
        };
        let outcome = outage.outcome().map(|outcome| outcome.name());
        victim.outcome = outcome.unwrap_or_default().to_owned();
        let evidence = match trouble.filter(|_| outcome.is_none()) {
            Some(trouble) => format!("its state is not known: {trouble}"),
            None => outage.evidence(),
        };
        victim.evidence = clipped(&evidence, MAX_EVIDENCE_BYTES);
    }
}

impl Executor for Cloud {
    async fn advance(run: &mut Run<Kind>, _: Option<&Experiment>) -> anyhow::Result<()> {
        let context = run.context.clone();
        let is_ending = run.status.progress.ending.is_some();
        let Some(stored) = run
            .status
            .cloud
            .as_mut()
            .filter(|all| !all.drill.has_ended())
        else {
            return Ok(());
        };
        let drill = &mut stored.drill;
        let account = Account::new(drill.place(), &run.meta.namespace, stored.secret.as_deref());
        let cloud = match context.reconnect(&account).await {
            Ok(cloud) => cloud,
            Err(error) => {
                update_victims(&mut run.status, Some(&format!("{error:#}")));
                return Ok(());
            }
        };
        let will_tag = drill.deadline().is_some() && !is_ending;
        if let Some(fault) = Action::named(&run.status.fault)
            && will_tag
            && drill.outages().iter().any(|outage| outage.is_waiting())
        {
            context.enter_in_ledger(&run.meta, &account, fault).await?;
        }
        let tasks = drill.look(&cloud, is_ending).await;
        update_victims(&mut run.status, None);
        // The lock on this write lets only one operator go on to the calls.
        run.save().await?;

        let Some(stored) = &mut run.status.cloud else {
            return Ok(());
        };
        stored.drill.act(&cloud, tasks).await;
        let has_ended = stored.drill.has_ended();
        update_victims(&mut run.status, None);
        if run.is_changed() {
            failpoint::reach("called");
        }
        run.save().await?;
        if has_ended {
            context.remove_from_ledger(&run.meta.uid).await?;
        }
        Ok(())
    }

    fn is_moot(_: &Status) -> bool {
        false
    }
}
