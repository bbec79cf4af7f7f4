//! The Kubernetes API, with only the fields that faultd reads.

mod changes;
pub mod connect;
mod objects;

use std::time::Duration;

use faultd_proto::text::with_causes;
use futures_util::Stream;
use kube::api::{
    ApiResource, DeleteParams, DynamicObject, GetParams, ListParams, LogParams, Patch, PatchParams,
    PostParams, Preconditions,
};
use kube::core::{GroupVersionKind, Request};
use kube::runtime::{WatchStreamExt, watcher};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::changes::{Change, Listing};
pub use self::objects::{EndpointSlice, Machine, Meta, Node, Pod, Service};
use crate::api::{BY, Resource};

const CALL_TIMEOUT: Duration = Duration::from_secs(15);
const REVIEW_TIMEOUT: Duration = Duration::from_secs(2);
const PAGE: u32 = 250;

/// The field manager of the plugin's writes that name their user.
pub const PLUGIN_MANAGER: &str = "kubectl-faultd";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    pub name: &'static str,
    group: &'static str,
    version: &'static str,
    pub plural: &'static str,
}

const fn core(name: &'static str, plural: &'static str) -> Kind {
    in_group("", name, plural)
}

const fn in_group(group: &'static str, name: &'static str, plural: &'static str) -> Kind {
    Kind {
        name,
        group,
        version: "v1",
        plural,
    }
}

const fn ours(name: &'static str, plural: &'static str) -> Kind {
    Kind {
        name,
        group: "faultd.io",
        version: "v1alpha1",
        plural,
    }
}

pub const POD: Kind = core("Pod", "pods");
pub const NODE: Kind = core("Node", "nodes");
pub const SERVICE: Kind = core("Service", "services");
pub const NAMESPACE: Kind = core("Namespace", "namespaces");
pub const EVENT: Kind = core("Event", "events");
pub const SECRET: Kind = core("Secret", "secrets");
pub const CONFIG_MAP: Kind = core("ConfigMap", "configmaps");
pub const DEPLOYMENT: Kind = in_group("apps", "Deployment", "deployments");
pub const STATEFUL_SET: Kind = in_group("apps", "StatefulSet", "statefulsets");
pub const DAEMON_SET: Kind = in_group("apps", "DaemonSet", "daemonsets");
pub const ENDPOINT_SLICE: Kind = in_group("discovery.k8s.io", "EndpointSlice", "endpointslices");
pub const BUDGET: Kind = in_group("policy", "PodDisruptionBudget", "poddisruptionbudgets");
pub const LEASE: Kind = in_group("coordination.k8s.io", "Lease", "leases");
const SELF_REVIEW: Kind = in_group(
    "authentication.k8s.io",
    "SelfSubjectReview",
    "selfsubjectreviews",
);
const ACCESS_REVIEW: Kind = in_group(
    "authorization.k8s.io",
    "SelfSubjectAccessReview",
    "selfsubjectaccessreviews",
);
pub const EXPERIMENT: Kind = ours("Experiment", "experiments");
pub const WORKFLOW: Kind = ours("Workflow", "workflows");
pub const SCHEDULE: Kind = ours("Schedule", "schedules");
pub const PREVIEW: Kind = ours("Preview", "previews");
pub const CONTROL: Kind = ours("Control", "controls");
pub const NAMESPACE_CONTROL: Kind = ours("NamespaceControl", "namespacecontrols");

impl Kind {
    fn resource(self) -> ApiResource {
        ApiResource::from_gvk_with_plural(
            &GroupVersionKind::gvk(self.group, self.version, self.name),
            self.plural,
        )
    }

    pub fn api_version(self) -> String {
        self.resource().api_version
    }

    /// An empty namespace stands for all of them, or for the cluster's scope.
    fn within(self, namespace: &str) -> Request {
        Request::new(<DynamicObject as kube::Resource>::url_path(
            &self.resource(),
            Some(namespace).filter(|name| !name.is_empty()),
        ))
    }
}

/// The API server's refusal.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Rejection {
    pub code: u16,
    pub message: String,
    /// Its namespace is being deleted, so nothing can ever be made there.
    pub is_terminating: bool,
}

fn explain(error: kube::Error) -> anyhow::Error {
    let kube::Error::Api(status) = error else {
        return anyhow::anyhow!("cannot reach the Kubernetes API: {}", with_causes(&error));
    };
    let mut causes = status.details.iter().flat_map(|details| &details.causes);
    Rejection {
        code: status.code,
        is_terminating: causes.any(|cause| cause.reason == "NamespaceTerminating"),
        message: status.message,
    }
    .into()
}

pub fn code_of(error: &anyhow::Error) -> Option<u16> {
    error
        .downcast_ref::<Rejection>()
        .map(|rejection| rejection.code)
}

/// Turns the refusals with these codes into `None`.
pub fn unless<T>(codes: &[u16], result: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
    match result {
        Err(error) if code_of(&error).is_some_and(|code| codes.contains(&code)) => Ok(None),
        result => result.map(Some),
    }
}

#[derive(Clone)]
pub struct Cluster(pub kube::Client);

impl Cluster {
    async fn text(&self, request: http::Request<Vec<u8>>) -> anyhow::Result<String> {
        match tokio::time::timeout(CALL_TIMEOUT, self.0.request_text(request)).await {
            Ok(Ok(body)) => Ok(body),
            Ok(Err(error)) => Err(explain(error)),
            Err(_) => anyhow::bail!("the Kubernetes API did not answer within {CALL_TIMEOUT:?}"),
        }
    }

    async fn send<T: DeserializeOwned>(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> anyhow::Result<T> {
        Ok(serde_json::from_str(&self.text(request).await?)?)
    }

    /// Always from the API server, never from a cache.
    pub async fn get<T: DeserializeOwned>(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
    ) -> anyhow::Result<Option<T>> {
        unless(
            &[404],
            self.send(kind.within(namespace).get(name, &GetParams::default())?)
                .await,
        )
    }

    /// That very object, as it is now. `None` if it is gone, or another has its name.
    pub async fn reread<Status: DeserializeOwned + Default>(
        &self,
        kind: Kind,
        known: &Meta,
    ) -> anyhow::Result<Option<Resource<Status>>> {
        let found = self.get::<Resource<Status>>(kind, &known.namespace, &known.name);
        Ok(found.await?.filter(|found| found.metadata.uid == known.uid))
    }

    pub async fn list<T: DeserializeOwned>(
        &self,
        kind: Kind,
        namespace: &str,
        labels: &str,
    ) -> anyhow::Result<Vec<T>> {
        Ok(self.listing(kind, namespace, labels).await?.items)
    }

    pub async fn pods_on<T: DeserializeOwned>(&self, node: &str) -> anyhow::Result<Vec<T>> {
        let within = POD.within("");
        let field = format!("spec.nodeName={node}");
        let listing = self.pages("", |params| within.list(&params.clone().fields(&field)));
        Ok(listing.await?.items)
    }

    /// Only each object's metadata, which for a Node is a small part of it.
    pub async fn list_metadata<T: DeserializeOwned>(&self, kind: Kind) -> anyhow::Result<Vec<T>> {
        let within = kind.within("");
        let listing = self.pages("", |params| within.list_metadata(params));
        Ok(listing.await?.items)
    }

    async fn pages<T: DeserializeOwned>(
        &self,
        labels: &str,
        request: impl Fn(&ListParams) -> Result<http::Request<Vec<u8>>, kube::core::request::Error>,
    ) -> anyhow::Result<Listing<T>> {
        #[derive(Deserialize)]
        struct Page<T> {
            /// An empty list of metadata is null.
            items: Option<Vec<T>>,
            metadata: Value,
        }
        let mut items = Vec::new();
        let mut params = ListParams::default().labels(labels).limit(PAGE);
        loop {
            let page: Page<T> = self.send(request(&params)?).await?;
            items.extend(page.items.into_iter().flatten());
            match page.metadata["continue"]
                .as_str()
                .filter(|token| !token.is_empty())
            {
                Some(token) => params = params.continue_token(token),
                None => {
                    let version = page.metadata["resourceVersion"].as_str();
                    let version = version.unwrap_or_default().to_owned();
                    return Ok(Listing { items, version });
                }
            }
        }
    }

    pub async fn create(
        &self,
        kind: Kind,
        namespace: &str,
        object: Value,
    ) -> anyhow::Result<Value> {
        self.post(kind, namespace, object, false).await
    }

    /// Whether RBAC lets the caller do that.
    pub async fn may(
        &self,
        verb: &str,
        kind: Kind,
        namespace: &str,
        name: &str,
    ) -> anyhow::Result<bool> {
        let question = serde_json::json!({"spec": {"resourceAttributes": {
            "verb": verb,
            "group": kind.group,
            "resource": kind.plural,
            "namespace": namespace,
            "name": name,
        }}});
        let review = self.create(ACCESS_REVIEW, "", question).await?;
        Ok(review["status"]["allowed"] == true)
    }

    /// Passes the object through admission, and makes nothing.
    pub async fn dry_run(&self, kind: Kind, namespace: &str, object: Value) -> anyhow::Result<()> {
        self.post(kind, namespace, object, true).await?;
        Ok(())
    }

    async fn post(
        &self,
        kind: Kind,
        namespace: &str,
        mut object: Value,
        dry_run: bool,
    ) -> anyhow::Result<Value> {
        object["apiVersion"] = kind.api_version().into();
        object["kind"] = kind.name.into();
        let params = PostParams {
            dry_run,
            ..PostParams::default()
        };
        self.send(
            kind.within(namespace)
                .create(&params, serde_json::to_vec(&object)?)?,
        )
        .await
    }

    /// A merge patch. A UID or a resource version in its metadata is a precondition.
    pub async fn patch<T: DeserializeOwned>(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
        patch: Value,
    ) -> anyhow::Result<T> {
        self.send(kind.within(namespace).patch(
            name,
            &PatchParams::default(),
            &Patch::Merge(patch),
        )?)
        .await
    }

    /// As [`Self::patch`], and records the caller's name with the change.
    pub async fn patch_signed<T: DeserializeOwned>(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
        mut patch: Value,
    ) -> anyhow::Result<T> {
        // A stop button must work even if the name cannot be had.
        let review = self.create(SELF_REVIEW, "", serde_json::json!({}));
        let review = tokio::time::timeout(REVIEW_TIMEOUT, review).await;
        let review = review.ok().and_then(Result::ok).unwrap_or_default();
        patch["metadata"]["annotations"][BY] = review["status"]["userInfo"]["username"].clone();
        let params = PatchParams {
            field_manager: Some(PLUGIN_MANAGER.into()),
            ..PatchParams::default()
        };
        self.send(
            kind.within(namespace)
                .patch(name, &params, &Patch::Merge(patch))?,
        )
        .await
    }

    /// As [`Self::patch`], for a built-in kind whose lists merge by key.
    pub async fn patch_strategically<T: DeserializeOwned>(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
        patch: Value,
    ) -> anyhow::Result<T> {
        self.send(kind.within(namespace).patch(
            name,
            &PatchParams::default(),
            &Patch::Strategic(patch),
        )?)
        .await
    }

    /// Changes the annotations of the child with this very UID, if it is still there.
    pub async fn annotate(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
        uid: &str,
        annotations: Value,
    ) -> anyhow::Result<()> {
        let patch = serde_json::json!({"metadata": {"uid": uid, "annotations": annotations}});
        unless(
            &[404, 409, 422],
            self.patch::<IgnoredAny>(kind, namespace, name, patch).await,
        )?;
        Ok(())
    }

    /// Fails with 409 unless the object still has the version that was read. Returns its new
    /// metadata.
    pub async fn replace_status(
        &self,
        kind: Kind,
        meta: &Meta,
        status: &impl Serialize,
    ) -> anyhow::Result<Meta> {
        #[derive(Deserialize)]
        struct Stored {
            metadata: Meta,
        }
        let metadata = serde_json::json!({
            "name": meta.name,
            "uid": meta.uid,
            "resourceVersion": meta.resource_version,
        });
        let object = serde_json::json!({
            "apiVersion": kind.api_version(),
            "kind": kind.name,
            "metadata": metadata,
            "status": status,
        });
        let request = kind.within(&meta.namespace).replace_subresource(
            "status",
            &meta.name,
            &PostParams::default(),
            serde_json::to_vec(&object)?,
        )?;
        Ok(self.send::<Stored>(request).await?.metadata)
    }

    /// Deletes that very object. Returns false if it was gone, or another has its name.
    pub async fn delete(
        &self,
        kind: Kind,
        meta: &Meta,
        grace_period_seconds: Option<u32>,
    ) -> anyhow::Result<bool> {
        let preconditions = Some(Preconditions {
            uid: Some(meta.uid.clone()),
            resource_version: None,
        });
        let params = DeleteParams {
            preconditions,
            grace_period_seconds,
            ..DeleteParams::default()
        };
        Ok(unless(
            &[404, 409],
            self.send::<IgnoredAny>(kind.within(&meta.namespace).delete(&meta.name, &params)?)
                .await,
        )?
        .is_some())
    }

    /// Evicts that very pod. One that is gone is no error. Its budget refuses with 429.
    pub async fn evict(&self, pod: &Meta) -> anyhow::Result<()> {
        let eviction = serde_json::json!({
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": pod.name, "namespace": pod.namespace},
            "deleteOptions": {"preconditions": {"uid": pod.uid}},
        });
        let request = POD.within(&pod.namespace).create_subresource(
            "eviction",
            &pod.name,
            &PostParams::default(),
            serde_json::to_vec(&eviction)?,
        )?;
        unless(&[404, 409], self.text(request).await)?;
        Ok(())
    }

    /// Each line starts with its time and a space.
    pub async fn stamped_logs(
        &self,
        pod: &Meta,
        container: &str,
        most: usize,
    ) -> anyhow::Result<String> {
        let params = LogParams {
            container: Some(container.to_owned()),
            timestamps: true,
            limit_bytes: most.try_into().ok(),
            ..LogParams::default()
        };
        let read = async {
            let stream = self
                .0
                .request_stream(POD.within(&pod.namespace).logs(&pod.name, &params)?)
                .await?;
            let mut bytes = Vec::new();
            futures_util::AsyncReadExt::read_to_end(&mut std::pin::pin!(stream), &mut bytes)
                .await?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        tokio::time::timeout(CALL_TIMEOUT, read).await?
    }

    pub fn watch(
        &self,
        kind: Kind,
        namespace: &str,
        labels: &str,
    ) -> impl Stream<Item = watcher::Result<watcher::Event<DynamicObject>>> + use<> {
        let api = match namespace {
            "" => kube::Api::all_with(self.0.clone(), &kind.resource()),
            _ => kube::Api::namespaced_with(self.0.clone(), namespace, &kind.resource()),
        };
        watcher(api, watcher::Config::default().labels(labels).page_size(50)).default_backoff()
    }
}
