//! From a selection to a drill. Nothing here changes a resource.

mod find;
mod guards;
mod rehearsal;

use std::collections::BTreeMap;

use faultd_proto::{Invalid, invalid};
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use crate::change::Change;
use crate::drill::CONCURRENT_CALLS;
use crate::fault::check_id;
use crate::resource::{Link, Resource};
use crate::{Action, Cloud, Drill, Fault, Outage, Provider};

/// A provider's rate limits would hold more than this up for too long.
pub const MAX_VICTIMS: usize = 100;

const MAX_IDS: usize = 1000;

/// Aliyun's limit for a query.
const MAX_TAGS: usize = 20;

#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Selection {
    /// An instance's ID stands for its disks, interfaces or addresses, if the fault is on those.
    Ids(Vec<String>),
    /// A resource must have them all.
    Tags(BTreeMap<String, String>),
}

impl Selection {
    pub fn validate(&self) -> Result<(), Invalid> {
        match self {
            Self::Ids(ids) if !(1..=MAX_IDS).contains(&ids.len()) => {
                Err(invalid!("give 1 to {MAX_IDS} IDs"))
            }
            Self::Ids(ids) => ids.iter().try_for_each(|id| check_id(id)),
            Self::Tags(tags) if !(1..=MAX_TAGS).contains(&tags.len()) => {
                Err(invalid!("give 1 to {MAX_TAGS} tags"))
            }
            Self::Tags(_) => Ok(()),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub(crate) resource: Resource,
    pub(crate) change: Change,
    /// The instance that it is, or is on.
    owner: Option<Resource>,
    refusal: Option<String>,
}

impl Candidate {
    pub fn id(&self) -> &str {
        &self.resource.id
    }

    pub fn instance(&self) -> Option<&str> {
        Some(&self.owner.as_ref()?.id)
    }

    pub fn zone(&self) -> &str {
        &self.owner.as_ref().unwrap_or(&self.resource).zone
    }

    /// Why it must not be hit.
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_deref()
    }

    /// Whether its instance has a network interface with this hardware or private address.
    pub fn is_on_machine_with(&self, address: &str) -> bool {
        let mut addresses = self.owner.iter().flat_map(|one| &one.machine.addresses);
        addresses.any(|own| own.eq_ignore_ascii_case(address))
    }

    /// The group that would replace its instance, on finding it unhealthy.
    pub fn scaling_group(&self) -> Option<&str> {
        guards::scaling_group(self.owner.as_ref()?)
    }
}

#[derive(Debug, Clone)]
pub struct Terms {
    uid: String,
    without_backstop: bool,
}

impl Terms {
    /// With `without_backstop`, the user accepts that only a live faultd may be there to end it.
    pub fn new(uid: &str, without_backstop: bool) -> Self {
        Self {
            uid: uid.to_owned(),
            without_backstop,
        }
    }
}

fn change_of(fault: &Fault, resource: &Resource) -> Change {
    let link = match fault.action {
        Action::PrivateAddressUnbind | Action::SecurityGroupLeave => Link {
            instance: resource.link.instance.clone(),
            is_primary: resource.link.is_primary,
            ..Link::default()
        },
        _ if fault.is_reversed => Link {
            instance: fault.instance.clone(),
            ..Link::default()
        },
        _ => resource.link.clone(),
    };
    Change {
        action: fault.action,
        resource: resource.id.clone(),
        part: fault.part.clone(),
        is_reversed: fault.is_reversed,
        link,
    }
}

impl Cloud {
    /// What the fault could hit, and what matches but is refused. There is at least one.
    pub async fn candidates(
        &self,
        fault: &Fault,
        selection: &Selection,
    ) -> Result<Vec<Candidate>, Invalid> {
        selection.validate()?;
        let kind = fault.action.kind();
        let mut found = self.matching(kind, selection).await?;
        found.sort_by(|one, other| one.id.cmp(&other.id));
        found.dedup_by(|one, other| one.id == other.id);
        let owners = self.owners(kind, &found).await?;
        let lossy_types = self.lossy_types(fault, &found).await?;
        let destination = self.destination(fault).await?;

        let mut candidates = Vec::new();
        let mut passed_over = None;
        for resource in found {
            let owner = owners.get(&resource.id);
            let misfit = guards::misfit(fault, &resource, owner);
            let is_named = matches!(selection, Selection::Ids(ids) if ids.contains(&resource.id));
            if let Some(misfit) = misfit.as_ref().filter(|_| !is_named) {
                passed_over.get_or_insert(format!(" but {}, and {misfit}", resource.id));
                continue;
            }
            let refusal = misfit
                .or_else(|| guards::lacks_consent(&resource, owner, destination.as_ref()))
                .or_else(|| guards::is_held(&resource))
                .or_else(|| guards::irreversible(fault, &resource, &lossy_types));
            candidates.push(Candidate {
                change: change_of(fault, &resource),
                owner: owner.cloned(),
                resource,
                refusal,
            });
        }
        if candidates.is_empty() {
            return Err(invalid!(
                "no {} in {} matches{}",
                kind.noun(),
                self.place,
                passed_over.unwrap_or_default()
            ));
        }
        Ok(candidates)
    }

    /// Whether a schedule will stand behind the fault. An error if one is needed and cannot be had.
    pub fn has_backstop(&self, fault: &Fault, terms: &Terms) -> Result<bool, Invalid> {
        let is_possible =
            self.place.provider == Provider::Aws && self.credentials.backstop_role.is_some();
        if fault.action.is_one_shot() {
            return Ok(false);
        }
        if is_possible || terms.without_backstop {
            return Ok(is_possible);
        }
        let remedy = match self.place.provider {
            Provider::Aws => "put FAULTD_BACKSTOP_ROLE_ARN beside the credentials, or accept",
            Provider::Aliyun => "Aliyun has no backstop, so accept",
        };
        Err(invalid!(
            "if faultd died, nothing would end this fault; {remedy} that with withoutBackstop \
             (for blade, --without-backstop)"
        ))
    }

    /// Tries every permission that it can without acting. [`Drill::begin`] then sets its times.
    pub async fn plan(
        &self,
        fault: &Fault,
        victims: Vec<Candidate>,
        terms: &Terms,
    ) -> Result<Drill, Invalid> {
        if victims.len() > MAX_VICTIMS {
            return Err(invalid!(
                "that is {} victims, and the limit in a cloud is {MAX_VICTIMS}",
                victims.len()
            ));
        }
        if let Some((victim, refusal)) = victims.iter().find_map(|one| Some((one, one.refusal()?)))
        {
            return Err(invalid!("{} is refused: {refusal}", victim.id()));
        }
        let has_backstop = self.has_backstop(fault, terms)?;
        let rehearsals: Vec<_> = victims
            .iter()
            .map(|victim| rehearsal::rehearse(self, victim, &terms.uid, has_backstop))
            .collect();
        let rehearsals = stream::iter(rehearsals).buffered(CONCURRENT_CALLS);
        rehearsals.try_collect::<()>().await?;
        Ok(Drill {
            uid: terms.uid.clone(),
            place: self.place.clone(),
            account: self.account().await?,
            has_backstop,
            start_by: Timestamp::UNIX_EPOCH,
            deadline: None,
            trouble: String::new(),
            outages: victims
                .into_iter()
                .map(|victim| Outage::planned(victim.change))
                .collect(),
        })
    }
}
