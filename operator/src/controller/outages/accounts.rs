//! Connections to clouds. Their keys stay in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use faultd_cloud::{Cloud, Credentials, Place};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use crate::controller::Context;

/// A region, and where its credentials are.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Account {
    pub place: Place,
    /// A Secret's namespace and name. With none, the credentials are the operator's own.
    pub secret: Option<(String, String)>,
}

impl Account {
    pub fn new(place: &Place, namespace: &str, secret: Option<&str>) -> Self {
        Self {
            place: place.clone(),
            secret: secret.map(|name| (namespace.to_owned(), name.to_owned())),
        }
    }
}

#[derive(Default)]
pub struct Connections(Mutex<BTreeMap<Account, Arc<Cloud>>>);

impl Connections {
    pub async fn keep_only(&self, accounts: &BTreeSet<Account>) {
        let mut all = self.0.lock().await;
        all.retain(|account, _| accounts.contains(account));
    }
}

impl Context {
    async fn credentials(&self, account: &Account) -> anyhow::Result<Credentials> {
        let provider = account.place.provider();
        let Some((namespace, name)) = &account.secret else {
            return Ok(Credentials::from_environment(provider)?);
        };
        let keys = self.secret(namespace, name).await?;
        // Chaos Mesh's Secrets have the same keys in lower case.
        let value_of = |key: &str| {
            let value = keys.text(key).or_else(|_| keys.text(&key.to_lowercase()));
            value.ok().map(str::to_owned)
        };
        let credentials = Credentials::from_keys(provider, value_of);
        Ok(credentials.map_err(|error| error.at(&format!("the Secret {name}")))?)
    }

    /// With the credentials as they are now, so that a rotation is followed.
    pub async fn connect(&self, account: &Account) -> anyhow::Result<Arc<Cloud>> {
        let credentials = self.credentials(account).await?;
        let mut all = self.outages.connections.0.lock().await;
        if let Some(known) = all.get(account).filter(|known| known.uses(&credentials)) {
            return Ok(known.clone());
        }
        let settings = &self.outages.settings.cloud;
        let cloud = Arc::new(Cloud::new(account.place.clone(), credentials, settings)?);
        all.insert(account.clone(), cloud.clone());
        Ok(cloud)
    }

    /// For a fault that has begun. Deleting its namespace deletes its Secret too, and it must
    /// still be undone.
    pub async fn reconnect(&self, account: &Account) -> anyhow::Result<Arc<Cloud>> {
        match self.connect(account).await {
            Err(error) => {
                let all = self.outages.connections.0.lock().await;
                all.get(account).cloned().ok_or(error)
            }
            connected => connected,
        }
    }
}
