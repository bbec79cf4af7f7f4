//! One region of one account, whichever its provider.

use std::time::Duration;

use faultd_proto::{Invalid, invalid};
use jiff::{SignedDuration, Timestamp};
use reqwest::Url;
use tokio::sync::Mutex;

use crate::call::Call;
use crate::change::Change;
use crate::credentials::{Keys, Source};
use crate::resource::{Kind, Query, Resource};
use crate::transport::{self, Error, Fate, retried};
use crate::{Credentials, Place, Provider, Settings, aliyun, aws};

/// Temporary keys are replaced this long before they expire.
const RENEWAL_MARGIN: SignedDuration = SignedDuration::from_mins(5);

/// The fewest IDs that any call takes at once: Aliyun's, for elastic addresses.
const IDS_IN_A_CALL: usize = 50;

pub struct Cloud {
    pub(crate) place: Place,
    pub(crate) credentials: Credentials,
    pub(crate) http: reqwest::Client,
    pub(crate) endpoint: Option<Url>,
    pub(crate) state_timeout: Duration,
    assumed: Mutex<Option<Keys>>,
}

impl Cloud {
    /// Makes no call.
    pub fn new(
        place: Place,
        credentials: Credentials,
        settings: &Settings,
    ) -> Result<Self, Invalid> {
        let endpoint = match place.provider {
            Provider::Aws => settings.aws_endpoint.clone(),
            Provider::Aliyun => settings.aliyun_endpoint.clone(),
        };
        Ok(Self {
            place,
            credentials,
            http: transport::client().map_err(|error| invalid!("cannot set up TLS: {error:#}"))?,
            endpoint,
            state_timeout: settings.cloud_state_timeout,
            assumed: Mutex::default(),
        })
    }

    pub fn uses(&self, credentials: &Credentials) -> bool {
        self.credentials == *credentials
    }

    /// The endpoint that the settings give, or else this host of the provider's.
    pub(crate) fn url(&self, host: &str) -> Result<Url, Error> {
        match &self.endpoint {
            Some(endpoint) => Ok(endpoint.clone()),
            None => Url::parse(&format!("https://{host}/"))
                .map_err(|error| Error::new(Fate::Refused, format!("{host}: {error}"))),
        }
    }

    pub(crate) async fn keys(&self) -> Result<Keys, Error> {
        let identity = match &self.credentials.source {
            Source::Keys(keys) => return Ok(keys.clone()),
            Source::WebIdentity(identity) => identity,
        };
        let mut assumed = self.assumed.lock().await;
        let is_fresh = |keys: &&Keys| keys.expiry > Some(Timestamp::now() + RENEWAL_MARGIN);
        if let Some(keys) = assumed.as_ref().filter(is_fresh) {
            return Ok(keys.clone());
        }
        let file = &identity.token_file;
        let token = std::fs::read_to_string(file).map_err(|error| {
            let message = format!("cannot read the token {}: {error}", file.display());
            Error::new(Fate::NotDone, message)
        })?;
        let keys = match self.place.provider {
            Provider::Aws => aws::assume_role(self, identity, token.trim()).await,
            Provider::Aliyun => aliyun::assume_role(self, identity, token.trim()).await,
        };
        // Whatever became of this call, the one that needs the keys was not sent.
        let keys = keys.map_err(|error| Error::new(Fate::NotDone, error.to_string()))?;
        Ok(assumed.insert(keys).clone())
    }

    /// Sends a call exactly once.
    pub(crate) async fn send(&self, call: &Call) -> Result<(), Error> {
        match self.place.provider {
            Provider::Aws => aws::send(self, call).await?,
            Provider::Aliyun => aliyun::send(self, call).await?,
        };
        Ok(())
    }

    pub(crate) async fn send_retried(&self, call: &Call) -> Result<(), Error> {
        retried(|| self.send(call)).await
    }

    /// The account's ID. Asking needs no permission.
    pub(crate) async fn account(&self) -> Result<String, Error> {
        match self.place.provider {
            Provider::Aws => retried(|| aws::account(self)).await,
            Provider::Aliyun => retried(|| aliyun::account(self)).await,
        }
    }

    pub(crate) async fn describe(
        &self,
        kind: Kind,
        query: Query<'_>,
    ) -> Result<Vec<Resource>, Error> {
        let parts = match query {
            Query::Ids(ids) => ids.chunks(IDS_IN_A_CALL).map(Query::Ids).collect(),
            Query::Named(ids) => ids.chunks(IDS_IN_A_CALL).map(Query::Named).collect(),
            whole => vec![whole],
        };
        let mut all = Vec::new();
        for part in parts {
            all.extend(match self.place.provider {
                Provider::Aws => aws::describe(self, kind, part).await?,
                Provider::Aliyun => aliyun::describe(self, kind, part).await?,
            });
        }
        // A provider's filters only shorten the list: EC2 reads * and ? in them as wildcards.
        all.retain(|resource| match query {
            Query::Ids(ids) | Query::Named(ids) => ids.contains(&resource.id),
            Query::Tags(tags) => tags
                .iter()
                .all(|(key, value)| resource.tags.get(key) == Some(value)),
            Query::TagKey(key) => resource.tags.contains_key(key),
            Query::OfInstance(instance) => resource.link.instance == instance,
            Query::OnInterface(interface) => resource.link.interface == interface,
        });
        Ok(all)
    }

    /// The call that makes the change. `resource` is as it stands now.
    pub(crate) fn fault_call(&self, change: &Change, resource: &Resource) -> Call {
        self.call_toward(change.is_reversed, change, resource)
    }

    pub(crate) fn undo_call(&self, change: &Change, resource: &Resource) -> Call {
        self.call_toward(!change.is_reversed, change, resource)
    }

    fn call_toward(&self, is_whole: bool, change: &Change, resource: &Resource) -> Call {
        match (self.place.provider, is_whole) {
            (Provider::Aws, true) => aws::join(change, resource),
            (Provider::Aws, false) => aws::cut(change, resource),
            (Provider::Aliyun, true) => aliyun::join(change),
            (Provider::Aliyun, false) => aliyun::cut(change),
        }
    }

    pub(crate) fn tag_call(&self, change: &Change, tags: &[(&str, String)]) -> Call {
        match self.place.provider {
            Provider::Aws => aws::tag(change, tags),
            Provider::Aliyun => aliyun::tag(change, tags),
        }
    }

    pub(crate) fn untag_call(&self, change: &Change) -> Call {
        match self.place.provider {
            Provider::Aws => aws::untag(change),
            Provider::Aliyun => aliyun::untag(change),
        }
    }

    /// The call for a setting that the undo's own call cannot give.
    pub(crate) fn setting_call(&self, change: &Change, resource: &Resource) -> Option<Call> {
        match self.place.provider {
            Provider::Aws => aws::delete_with_instance(change, resource),
            Provider::Aliyun => None,
        }
    }
}
