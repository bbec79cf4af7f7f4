//! Changes to a request or a response that the server still gets to see or to make.

use std::collections::BTreeMap;
use std::time::Duration;

use faultd_proto::v1::{HttpPatch, HttpRequestPatch};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::Semaphore;

use super::fields::Fields;
use super::merge::merged;
use super::rule::Request;
use crate::Result;

/// A merge needs the whole body. One that is larger or slower than this is streamed as it is.
pub const MAX_MERGED_BYTES: usize = 1 << 20;
const MERGE_TIMEOUT: Duration = Duration::from_secs(2);

/// How many bodies may be held for a merge at once.
static MERGES: Semaphore = Semaphore::const_new(16);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Patch {
    set: BTreeMap<String, String>,
    add: BTreeMap<String, String>,
    remove: Vec<String>,
    body: Option<BodyPatch>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum BodyPatch {
    Replace(String),
    Merge(Value),
}

impl Patch {
    pub fn new(patch: Option<&HttpPatch>) -> Result<Self> {
        let Some(patch) = patch.cloned() else {
            return Ok(Self::default());
        };
        let body = if !patch.merge_json.is_empty() {
            Some(BodyPatch::Merge(faultd_proto::http::json(
                &patch.merge_json,
            )?))
        } else if !patch.body.is_empty() {
            Some(BodyPatch::Replace(patch.body))
        } else {
            None
        };
        Ok(Self {
            set: patch.set_headers,
            add: patch.add_headers,
            remove: patch.remove_headers,
            body,
        })
    }

    pub fn merges(&self) -> bool {
        matches!(self.body, Some(BodyPatch::Merge(_)))
    }

    pub fn edit(&self, fields: &mut Fields) {
        self.remove.iter().for_each(|name| fields.remove(name));
        self.set
            .iter()
            .for_each(|(name, value)| fields.set(name, value));
        self.add
            .iter()
            .for_each(|(name, value)| fields.add(name, value));
    }

    /// The body for a message with these headers; `None` where it stays as it is. `gather` gives
    /// the whole of the old one, and must keep what it has read if it is dropped.
    pub async fn new_body(
        &self,
        fields: &Fields,
        gather: impl Future<Output = Option<Vec<u8>>>,
    ) -> Option<Vec<u8>> {
        // Text would be no message to a gRPC peer.
        if fields.is_grpc() {
            return None;
        }
        let changes = match self.body.as_ref()? {
            BodyPatch::Replace(text) => return Some(text.clone().into()),
            BodyPatch::Merge(changes) => changes,
        };
        if !fields.text("content-type").contains("json") || fields.has("content-encoding") {
            return None;
        }
        let merge = async {
            let _turn = MERGES.acquire().await.ok()?;
            merged(&gather.await?, changes).ok()
        };
        tokio::time::timeout(MERGE_TIMEOUT, merge).await.ok()?
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RequestPatch {
    pub patch: Patch,
    method: String,
    path: String,
    query: BTreeMap<String, String>,
}

impl RequestPatch {
    pub fn new(request: Option<&HttpRequestPatch>) -> Result<Self> {
        let request = request.cloned().unwrap_or_default();
        Ok(Self {
            patch: Patch::new(request.patch.as_ref())?,
            method: faultd_proto::http::method(&request.method)?,
            path: request.path,
            query: request.query,
        })
    }

    /// Changes all but its body.
    pub fn edit(&self, request: &mut Request) {
        self.patch.edit(&mut request.fields);
        // The responses to these two are read differently, by a client that knows of no change.
        if !self.method.is_empty() && !matches!(request.method.as_str(), "HEAD" | "CONNECT") {
            request.method.clone_from(&self.method);
        }
        let (origin, path, query) = request.split_target();
        if (self.path.is_empty() && self.query.is_empty()) || !path.starts_with('/') {
            return;
        }
        let path = if self.path.is_empty() {
            path
        } else {
            &self.path
        };
        let is_kept = |pair: &&str| {
            let mut parsed = form_urlencoded::parse(pair.as_bytes());
            parsed
                .next()
                .is_some_and(|(key, _)| !self.query.contains_key(&*key))
        };
        let kept: Vec<_> = query.split('&').filter(is_kept).collect();
        let mut query = form_urlencoded::Serializer::for_suffix(kept.join("&"), 0);
        let query = query.extend_pairs(&self.query).finish();
        let separator = if query.is_empty() { "" } else { "?" };
        request.target = format!("{origin}{path}{separator}{query}");
    }
}
