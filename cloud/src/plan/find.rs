//! The resources that a selection names, and what the guards must know about them.

use std::collections::HashMap;

use faultd_proto::{Invalid, invalid};

use super::Selection;
use crate::resource::{Kind, Query, Resource};
use crate::{Action, Cloud, Fault, Provider, aws};

fn is_instance(id: &str) -> bool {
    id.starts_with("i-")
}

impl Cloud {
    pub(super) async fn matching(
        &self,
        kind: Kind,
        selection: &Selection,
    ) -> Result<Vec<Resource>, Invalid> {
        let ids = match selection {
            Selection::Tags(tags) => return Ok(self.describe(kind, Query::Tags(tags)).await?),
            Selection::Ids(ids) => ids.iter().cloned(),
        };
        let (instances, own): (Vec<_>, Vec<_>) =
            ids.partition(|id| kind != Kind::Instance && is_instance(id));
        let mut found = self.named(kind, &own).await?;
        for instance in self.named(Kind::Instance, &instances).await? {
            found.extend(self.describe(kind, Query::OfInstance(&instance.id)).await?);
        }
        Ok(found)
    }

    /// Fails unless every one exists.
    async fn named(&self, kind: Kind, ids: &[String]) -> Result<Vec<Resource>, Invalid> {
        let found = self.describe(kind, Query::Named(ids)).await?;
        let is_missing = |id: &&String| found.iter().all(|resource| resource.id != **id);
        match ids.iter().find(is_missing) {
            Some(id) => Err(invalid!("{} has no {} {id}", self.place, kind.noun())),
            None => Ok(found),
        }
    }

    /// The instance of each resource that has one, by the resource's ID.
    pub(super) async fn owners(
        &self,
        kind: Kind,
        resources: &[Resource],
    ) -> Result<HashMap<String, Resource>, Invalid> {
        if kind == Kind::Instance {
            let own = resources.iter().map(|one| (one.id.clone(), one.clone()));
            return Ok(own.collect());
        }
        let given = |ids: Vec<&String>| -> Vec<String> {
            let ids = ids.into_iter().filter(|id| !id.is_empty());
            ids.cloned().collect()
        };
        // Aliyun names only the interface that an elastic address is on.
        let ids = given(resources.iter().map(|one| &one.link.interface).collect());
        let interfaces = self.describe(Kind::Interface, Query::Ids(&ids)).await?;
        let instance_of = |resource: &Resource| {
            let mut all = interfaces.iter();
            let interface = all.find(|interface| interface.id == resource.link.interface);
            interface.unwrap_or(resource).link.instance.clone()
        };
        let ids: Vec<_> = resources.iter().map(instance_of).collect();
        let wanted = given(ids.iter().collect());
        let instances = self.describe(Kind::Instance, Query::Ids(&wanted)).await?;
        let pairs = resources.iter().zip(ids).filter_map(|(resource, id)| {
            let instance = instances.iter().find(|instance| instance.id == id)?;
            Some((resource.id.clone(), instance.clone()))
        });
        Ok(pairs.collect())
    }

    /// The instance that a reversed fault attaches to.
    pub(super) async fn destination(&self, fault: &Fault) -> Result<Option<Resource>, Invalid> {
        if !fault.is_reversed || fault.instance.is_empty() {
            return Ok(None);
        }
        let ids = [fault.instance.clone()];
        Ok(self.named(Kind::Instance, &ids).await?.pop())
    }

    /// The instance types here whose local disks the fault would erase. Aliyun keeps them.
    pub(super) async fn lossy_types(
        &self,
        fault: &Fault,
        found: &[Resource],
    ) -> Result<Vec<String>, Invalid> {
        let may_erase = self.place.provider == Provider::Aws
            && fault.action == Action::InstanceStop
            && !fault.accepts_loss;
        if !may_erase || found.is_empty() {
            return Ok(Vec::new());
        }
        let mut types: Vec<_> = found.iter().map(|one| one.machine.kind.as_str()).collect();
        types.sort_unstable();
        types.dedup();
        Ok(aws::types_with_local_disks(self, &types).await?)
    }
}
