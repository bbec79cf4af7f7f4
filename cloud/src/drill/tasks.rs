//! The calls behind each task.

use jiff::Timestamp;

use super::Drill;
use crate::change::{Change, Standing};
use crate::marks::{self, Mark};
use crate::outage::Task;
use crate::resource::{Kind, Query, Resource, State};
use crate::transport::{Error, Fate};
use crate::{Acted, Action, Cloud, Outage, Outcome, Provider, aws};

/// How the providers say that someone else has a private address. EC2 has no code of its own for it.
const ADDRESS_TAKEN: [&str; 5] = [
    "move is not allowed",
    "InUse",
    "IpAssigned",
    "AlreadyUsed",
    "Duplicated",
];

/// How an undo ended, if not with an error that is worth another try.
enum Undo {
    Accepted,
    Impossible(Outcome, String),
}

impl Drill {
    pub(super) async fn perform(
        &self,
        cloud: &Cloud,
        outage: &mut Outage,
        task: Task,
        resource: Option<Resource>,
    ) {
        let change = &outage.change.clone();
        let result = match (task, &resource) {
            (Task::Mark, Some(resource)) => self.mark(cloud, change, resource).await,
            (Task::Fault, Some(resource)) => self.fault(cloud, change, resource).await,
            (Task::Undo, Some(resource)) => match undo(cloud, change, resource).await {
                Ok(Undo::Impossible(outcome, why)) => return outage.give_up(outcome, &why),
                Ok(Undo::Accepted) => Ok(()),
                Err(error) => Err(error),
            },
            // Clearing is all that is left for a resource that is gone.
            (Task::Clear, _) | (_, None) => self.clear(cloud, outage, resource.as_ref()).await,
        };
        outage.note(task, result);
    }

    /// A reboot leaves nothing to find or to undo, and so gets no mark.
    async fn mark(&self, cloud: &Cloud, change: &Change, resource: &Resource) -> Result<(), Error> {
        let Some(deadline) = self.deadline else {
            return Ok(());
        };
        let mark = Mark {
            uid: self.uid.clone(),
            deadline,
            has_backstop: self.has_backstop,
            change: change.clone(),
        };
        // The tags come first, because only they lead anyone else to the schedule.
        let tag = cloud.tag_call(change, &mark.tags());
        cloud.send_retried(&tag).await?;
        if self.has_backstop {
            let undo = cloud.undo_call(change, resource);
            aws::arm(cloud, &self.uid, &change.resource, deadline, &undo).await?;
        }
        Ok(())
    }

    async fn fault(
        &self,
        cloud: &Cloud,
        change: &Change,
        resource: &Resource,
    ) -> Result<(), Error> {
        // This process may have been stalled since it decided, and another have ended the drill.
        if Timestamp::now() > self.start_by {
            let message = "the time to start had passed";
            return Err(Error::new(Fate::NotDone, message.into()));
        }
        cloud.send(&cloud.fault_call(change, resource)).await
    }

    async fn clear(
        &self,
        cloud: &Cloud,
        outage: &mut Outage,
        resource: Option<&Resource>,
    ) -> Result<(), Error> {
        let change = &outage.change.clone();
        if self.deadline.is_none() {
            return Ok(());
        }
        let has_acted = outage.acted != Acted::No;
        if let Some(resource) = resource
            && has_acted
            && change.standing(Some(resource)) == Standing::Normal
            && !resource.link.deleted_with_instance
            && let Some(call) = cloud.setting_call(change, resource)
        {
            match cloud.send_retried(&call).await {
                Err(error) if error.fate == Fate::Refused => {
                    let why = format!("it is no longer deleted with its instance: {error}");
                    outage.give_up(Outcome::Disturbed, &why);
                }
                result => result?,
            }
        }
        // One that was left unchanged had no rehearsal, and may lack these permissions.
        let holder = resource.and_then(marks::holder);
        let may_have_no_mark = !has_acted && holder != Some(&self.uid);
        let lenient = |result: Result<(), Error>| match result {
            Err(error) if error.is_denial() && may_have_no_mark => Ok(()),
            Err(error) if error.is_not_found() => Ok(()),
            result => result,
        };
        if self.has_backstop {
            lenient(aws::disarm(cloud, &self.uid, &change.resource).await)?;
        }
        // Our tags may be too new to show.
        if resource.is_some() && holder.is_none_or(|uid| *uid == self.uid) {
            lenient(cloud.send_retried(&cloud.untag_call(change)).await)?;
        }
        Ok(())
    }
}

async fn undo(cloud: &Cloud, change: &Change, resource: &Resource) -> Result<Undo, Error> {
    if let Some(other) = usurper(cloud, change).await? {
        let why = format!("{other} has taken its place, so it was left alone");
        return Ok(Undo::Impossible(Outcome::Disturbed, why));
    }
    let error = match cloud.send(&cloud.undo_call(change, resource)).await {
        Ok(()) => return Ok(Undo::Accepted),
        Err(error) if error.fate != Fate::Refused || error.is_denial() => return Err(error),
        Err(error) => error,
    };
    let why = format!("it cannot be put back: {error}");
    let is_taken = change.action == Action::PrivateAddressUnbind
        && ADDRESS_TAKEN.iter().any(|part| why.contains(part));
    if is_taken {
        Ok(Undo::Impossible(Outcome::Disturbed, why))
    } else if error.is_not_found() || has_lost_its_instance(cloud, change).await? {
        Ok(Undo::Impossible(Outcome::TargetGone, why))
    } else {
        Err(error)
    }
}

/// An elastic address that is now where ours was. EC2 would unbind it without a word.
async fn usurper(cloud: &Cloud, change: &Change) -> Result<Option<String>, Error> {
    if cloud.place.provider != Provider::Aws || change.action != Action::ElasticAddressUnbind {
        return Ok(None);
    }
    let link = &change.link;
    let query = Query::OnInterface(&link.interface);
    let bound = cloud.describe(Kind::ElasticAddress, query).await?;
    let is_in_its_place =
        |other: &Resource| other.id != change.resource && other.link.address == link.address;
    Ok(bound.into_iter().find(is_in_its_place).map(|one| one.id))
}

async fn has_lost_its_instance(cloud: &Cloud, change: &Change) -> Result<bool, Error> {
    // The others need no instance: their resource can be put back wherever it is.
    let needs_it = matches!(change.action, Action::DiskDetach | Action::InterfaceDetach)
        || change.action == Action::ElasticAddressUnbind && change.link.interface.is_empty();
    if !needs_it {
        return Ok(false);
    }
    let ids = [change.link.instance.clone()];
    let found = cloud.describe(Kind::Instance, Query::Ids(&ids)).await?;
    Ok(found.iter().all(|instance| instance.state == State::Gone))
}
