//! A copy of all the objects of one kind that the user may see.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use tokio::time::sleep;

use super::{Freshness, Picture, Trouble};
use crate::api::{Resource, after, now};
use crate::cluster::{Change, Kind, Listing, Meta, code_of};
use crate::plugin::console::Console;

const RETRY_PAUSE: Duration = Duration::from_secs(1);
const DENIED_PAUSE: Duration = Duration::from_secs(10);

/// So that a server which ends each watch at once is not asked in a tight loop.
const SHORTEST_WATCH: Duration = Duration::from_millis(500);

/// No error need come to say that it is behind, as when a laptop has slept.
const MAX_AGE: Duration = Duration::from_secs(6);

pub struct Mirror<T> {
    items: BTreeMap<(String, String), Arc<T>>,
    /// The one namespace that it covers, if not all.
    pub namespace: Option<String>,
    /// When it was last known to be current.
    heard: Option<Timestamp>,
    pub trouble: Option<Trouble>,
}

impl<T> Default for Mirror<T> {
    fn default() -> Self {
        Self {
            items: BTreeMap::new(),
            namespace: None,
            heard: None,
            trouble: None,
        }
    }
}

impl<T> Mirror<T> {
    pub fn all(&self) -> impl Iterator<Item = &Arc<T>> {
        self.items.values()
    }

    pub fn get(&self, namespace: &str, name: &str) -> Option<&Arc<T>> {
        self.items.get(&(namespace.to_owned(), name.to_owned()))
    }

    pub fn is_loaded(&self) -> bool {
        self.heard.is_some()
    }

    pub fn is_denied(&self) -> bool {
        self.trouble
            .as_ref()
            .is_some_and(|trouble| trouble.is_denial)
    }

    /// One that is denied is empty, and so has nothing that could be stale.
    pub fn freshness(&self) -> Freshness {
        let why = match (&self.trouble, self.heard) {
            _ if self.is_denied() => return Freshness::Live,
            (Some(trouble), _) => trouble.message.clone(),
            (None, None) => return Freshness::Loading,
            (None, Some(heard)) if now() < after(heard, MAX_AGE) => return Freshness::Live,
            (None, Some(_)) => "the Kubernetes API has not been heard from".into(),
        };
        Freshness::Stale {
            since: self.heard,
            why,
        }
    }
}

fn key_of(meta: &Meta) -> (String, String) {
    (meta.namespace.clone(), meta.name.clone())
}

type Read<T> = fn(Kind, Resource<Value>) -> T;
type Slot<T> = fn(&mut Picture) -> &mut Mirror<T>;

struct Follower<T> {
    console: Arc<Console>,
    kind: Kind,
    read: Read<T>,
    slot: Slot<T>,
}

pub fn start<T: 'static>(console: &Arc<Console>, kind: Kind, read: Read<T>, slot: Slot<T>) {
    let follower = Follower {
        console: console.clone(),
        kind,
        read,
        slot,
    };
    tokio::spawn(async move {
        loop {
            let Err(error) = follower.follow().await;
            sleep(follower.note_failure(&error)).await;
        }
    });
}

impl<T> Follower<T> {
    fn change(&self, work: impl FnOnce(&mut Mirror<T>)) {
        work((self.slot)(&mut self.console.live.picture()));
    }

    /// Of every namespace, if that is wanted and allowed.
    async fn list(&self) -> anyhow::Result<(&str, Listing<Resource<Value>>)> {
        let session = &self.console.session;
        if !self.console.is_narrow {
            match session.cluster.listing(self.kind, "", "").await {
                Err(error) if code_of(&error) == Some(403) => {}
                listing => return Ok(("", listing?)),
            }
        }
        let own = &session.namespace;
        self.change(|mirror| mirror.namespace = Some(own.clone()));
        Ok((own, session.cluster.listing(self.kind, own, "").await?))
    }

    async fn follow(&self) -> anyhow::Result<Infallible> {
        let (namespace, Listing { items, mut version }) = self.list().await?;
        let entry = |object: Resource<Value>| {
            let key = key_of(&object.metadata);
            (key, Arc::new((self.read)(self.kind, object)))
        };
        self.change(|mirror| {
            *mirror = Mirror {
                items: items.into_iter().map(entry).collect(),
                namespace: Some(namespace.to_owned()).filter(|name| !name.is_empty()),
                heard: Some(now()),
                trouble: None,
            }
        });
        let apply = |change| {
            self.change(|mirror| {
                match change {
                    Change::Put(object) => mirror.items.extend([entry(object)]),
                    Change::Deleted(object) => _ = mirror.items.remove(&key_of(&object.metadata)),
                }
                mirror.heard = Some(now());
            });
        };
        let cluster = &self.console.session.cluster;
        loop {
            let pace = sleep(SHORTEST_WATCH);
            cluster
                .watch_briefly(self.kind, namespace, &mut version, apply)
                .await?;
            self.change(|mirror| mirror.heard = Some(now()));
            pace.await;
        }
    }

    /// Returns how long to wait before the next list.
    fn note_failure(&self, error: &anyhow::Error) -> Duration {
        let mut trouble = Trouble::from(error);
        match code_of(error) {
            // The watch is too far behind to go on, which a new list mends.
            Some(410) => return SHORTEST_WATCH,
            Some(404) => {
                let plural = self.kind.plural;
                trouble.message = format!("the cluster has no {plural}; install faultd's chart");
            }
            _ => {}
        }
        let is_denial = trouble.is_denial;
        self.change(|mirror| {
            if is_denial {
                mirror.items.clear();
                mirror.heard = None;
            }
            mirror.trouble = Some(trouble);
        });
        if is_denial { DENIED_PAUSE } else { RETRY_PAUSE }
    }
}
