//! Calls that the operator makes for a run: where they may go, and with which secrets.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context as _, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use faultd_proto::invalid;
use k8s_openapi::api::core::v1::Secret;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, Url};
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::{self, ClientConfig, ConfigBuilder, RootCertStore, WantsVerifier};

use super::Context;
use crate::api::request::{Credentials, SECRET_LABEL};
use crate::cluster::{SECRET, SERVICE, Service};
use crate::tenancy::{Purpose, service_named};

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(3);

/// A server that a run may call, with all that the call needs.
#[derive(Clone)]
pub struct Route {
    pub url: Url,
    /// Looked up once, so that DNS cannot send the request elsewhere.
    pub addresses: Vec<SocketAddr>,
    pub authorities: RootCertStore,
    /// Each holds a secret.
    pub headers: HeaderMap,
    secrets: Vec<String>,
}

/// The values of one Secret.
pub struct Keys {
    name: String,
    values: BTreeMap<String, k8s_openapi::ByteString>,
}

pub fn tls_builder() -> Result<ConfigBuilder<ClientConfig, WantsVerifier>, rustls::Error> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds with only a C compiler"
    )]
    let provider = rustls::crypto::ring::default_provider();
    ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()
}

impl Keys {
    /// Without the line break that `echo` and editors leave at the end.
    pub fn text(&self, key: &str) -> anyhow::Result<&str> {
        let name = &self.name;
        let Some(value) = self.values.get(key) else {
            bail!("the Secret {name} has no key {key}");
        };
        match str::from_utf8(&value.0) {
            Ok(text) => Ok(text.trim_end_matches(['\r', '\n'])),
            Err(_) => bail!("the key {key} of the Secret {name} is not text"),
        }
    }
}

impl Context {
    pub async fn secret(&self, namespace: &str, name: &str) -> anyhow::Result<Keys> {
        let found = self.cluster.get::<Secret>(SECRET, namespace, name).await?;
        let is_allowed = |secret: &Secret| {
            let mut labels = secret.metadata.labels.iter().flatten();
            labels.any(|(key, value)| key == SECRET_LABEL && value == "true")
        };
        let Some(secret) = found.filter(is_allowed) else {
            bail!(invalid!(
                "{namespace} has no Secret {name} with the label {SECRET_LABEL}=true"
            ));
        };
        Ok(Keys {
            name: name.to_owned(),
            values: secret.data.unwrap_or_default(),
        })
    }

    pub async fn route(
        &self,
        url: Url,
        namespace: &str,
        purpose: Purpose,
        credentials: Option<&Credentials>,
    ) -> anyhow::Result<Route> {
        let mut route = Route {
            addresses: self.addresses(&url, namespace, purpose).await?,
            url,
            authorities: RootCertStore::empty(),
            headers: HeaderMap::new(),
            secrets: Vec::new(),
        };
        if let Some(credentials) = credentials {
            let keys = self.secret(namespace, &credentials.name).await?;
            route.authenticate(credentials, &keys)?;
        }
        // The image holds no files but our binaries, so the public authorities are built in.
        if route.authorities.is_empty() && route.url.scheme() == "https" {
            let public = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned();
            route.authorities.add_parsable_certificates(public);
        }
        Ok(route)
    }

    async fn addresses(
        &self,
        url: &Url,
        namespace: &str,
        purpose: Purpose,
    ) -> anyhow::Result<Vec<SocketAddr>> {
        let host = url.host_str().unwrap_or_default();
        let port = url.port_or_known_default().unwrap_or_default();
        let is_listed = self.tenancy.may_call(host, purpose);
        if let Some((its_namespace, name)) = service_named(host, namespace)
            && (is_listed || its_namespace == namespace)
            && let Some(service) = self
                .cluster
                .get::<Service>(SERVICE, its_namespace, name)
                .await?
            && let Some(address) = service.addresses().next()
        {
            return Ok(vec![SocketAddr::new(address, port)]);
        }
        ensure!(is_listed, purpose.refusal(host, namespace));
        let lookup = tokio::net::lookup_host(format!("{host}:{port}"));
        match tokio::time::timeout(LOOKUP_TIMEOUT, lookup).await {
            Ok(Ok(found)) => Ok(found.collect()),
            Ok(Err(error)) => bail!("cannot look up {host}: {error}"),
            Err(_) => bail!("cannot look up {host}: DNS does not answer"),
        }
    }
}

impl Route {
    fn authenticate(&mut self, credentials: &Credentials, keys: &Keys) -> anyhow::Result<()> {
        if let Some(key) = &credentials.token {
            self.add_header("authorization", "Bearer ", keys.text(key)?)?;
        }
        if let (Some(user), Some(password)) = (&credentials.username, &credentials.password) {
            let password = keys.text(password)?;
            let pair = BASE64_STANDARD.encode(format!("{}:{password}", keys.text(user)?));
            self.add_header("authorization", "Basic ", &pair)?;
            self.keep_secret(password);
        }
        for (name, key) in &credentials.headers {
            self.add_header(name, "", keys.text(key)?)?;
        }
        if let Some(key) = &credentials.ca {
            let certificates = CertificateDer::pem_slice_iter(keys.text(key)?.as_bytes());
            self.authorities
                .add_parsable_certificates(certificates.flatten());
            ensure!(
                !self.authorities.is_empty(),
                "the key {key} of the Secret {} holds no PEM certificate",
                keys.name
            );
        }
        Ok(())
    }

    fn add_header(&mut self, name: &str, scheme: &str, secret: &str) -> anyhow::Result<()> {
        let Ok(mut value) = HeaderValue::from_str(&format!("{scheme}{secret}")) else {
            bail!("the secret for the header {name} has a character that HTTP forbids");
        };
        value.set_sensitive(true);
        self.headers.insert(name.parse::<HeaderName>()?, value);
        self.keep_secret(secret);
        Ok(())
    }

    /// A request for `path` beneath its URL, or for the URL itself. No redirect is followed.
    pub fn request(
        &self,
        method: Method,
        path: &[&str],
        headers: &BTreeMap<String, String>,
        timeout: Duration,
    ) -> anyhow::Result<RequestBuilder> {
        let tls = tls_builder()?
            .with_root_certificates(self.authorities.clone())
            .with_no_client_auth();
        let client = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .tls_backend_preconfigured(tls)
            .resolve_to_addrs(self.url.host_str().unwrap_or_default(), &self.addresses)
            .timeout(timeout)
            .build()?;
        let mut url = self.url.clone();
        if !path.is_empty()
            && let Ok(mut segments) = url.path_segments_mut()
        {
            segments.pop_if_empty().extend(path);
        }
        let plain = HeaderMap::try_from(&headers.clone().into_iter().collect::<HashMap<_, _>>())
            .context("a header has a character that HTTP forbids")?;
        Ok(client
            .request(method, url)
            .headers(plain)
            .headers(self.headers.clone()))
    }

    pub fn keep_secret(&mut self, secret: &str) {
        self.secrets.push(secret.to_owned());
    }

    /// For text that a server wrote, which may repeat what it was sent.
    pub fn redact(&self, text: &str) -> String {
        let secrets = self.secrets.iter().filter(|secret| !secret.is_empty());
        secrets.fold(text.to_owned(), |text, secret| {
            text.replace(secret, "[secret]")
        })
    }
}

/// Why a call failed. The outer errors are left out, because they hold the URL.
pub fn cause_of(error: impl Into<anyhow::Error>) -> String {
    let error = error.into();
    match error.downcast_ref::<reqwest::Error>() {
        Some(error) if error.is_timeout() => "no answer in time".into(),
        Some(error) if std::error::Error::source(error).is_none() => "the request failed".into(),
        _ => error.root_cause().to_string(),
    }
}

/// Whether the server was reached, and only its certificate was refused.
pub fn is_distrusted(error: &anyhow::Error) -> bool {
    error.chain().any(|mut cause| {
        // An I/O error's source skips the error that it wraps.
        while let Some(inner) = cause
            .downcast_ref::<std::io::Error>()
            .and_then(|io| io.get_ref())
        {
            cause = inner;
        }
        matches!(
            cause.downcast_ref(),
            Some(rustls::Error::InvalidCertificate(_))
        )
    })
}

/// `None` if it is longer than `limit`.
pub async fn body_of(mut response: Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        if body.len() > limit {
            return Ok(None);
        }
    }
    Ok(Some(body))
}
