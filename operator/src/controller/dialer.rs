//! Connections to agents. The operator keeps one to every node, so each must be small.
//!
//! tonic's own `Channel` has a TLS configuration, a queue and a task of its own, which together
//! take about as much as the connection does.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Context as _;
use faultd_proto::v1::agent_service_client::AgentServiceClient;
use hyper_rustls::{FixedServerNameResolver, HttpsConnector};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use tokio_rustls::rustls::client::Resumption;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

use super::outbound::tls_builder;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// It connects at its first call, and again if that connection closes.
pub type AgentClient = AgentServiceClient<Client<HttpsConnector<HttpConnector>, tonic::body::Body>>;

#[derive(PartialEq)]
struct Files {
    certificates: Vec<u8>,
    key: Vec<u8>,
    authorities: Vec<u8>,
}

pub struct Dialer {
    folder: PathBuf,
    server_name: ServerName<'static>,
    /// With the files that it was made from.
    latest: Mutex<Option<(Files, Arc<ClientConfig>)>>,
}

impl Files {
    fn configure(&self) -> anyhow::Result<ClientConfig> {
        let parse = |pem| CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(parse(&self.authorities).context("ca.crt is not PEM")?);
        let chain = parse(&self.certificates).context("tls.crt is not PEM")?;
        let key = PrivateKeyDer::from_pem_slice(&self.key).context("tls.key holds no key")?;
        let mut config = tls_builder()?
            .with_root_certificates(roots)
            .with_client_auth_cert(chain, key)
            .context("tls.crt and tls.key do not make a pair")?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        // All agents go by one name, so a session would be offered to the wrong one.
        config.resumption = Resumption::disabled();
        Ok(config)
    }
}

impl Dialer {
    /// `folder` has `tls.crt`, `tls.key` and `ca.crt`. Fails unless they can be used.
    pub fn new(folder: PathBuf, server_name: String) -> anyhow::Result<Self> {
        let dialer = Self {
            folder,
            server_name: server_name.try_into().context("--tls-server-name")?,
            latest: Mutex::default(),
        };
        dialer.config()?;
        Ok(dialer)
    }

    /// The files are read each time, so that rotated ones are used.
    fn config(&self) -> anyhow::Result<Arc<ClientConfig>> {
        let read = |name| {
            std::fs::read(self.folder.join(name))
                .with_context(|| format!("cannot read {name} in {}", self.folder.display()))
        };
        let files = Files {
            certificates: read("tls.crt")?,
            key: read("tls.key")?,
            authorities: read("ca.crt")?,
        };
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, config)) = latest.as_ref().filter(|(known, _)| *known == files) {
            return Ok(config.clone());
        }
        let config = Arc::new(files.configure()?);
        *latest = Some((files, config.clone()));
        Ok(config)
    }

    pub fn client(&self, address: SocketAddr) -> anyhow::Result<AgentClient> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        let name = Arc::new(FixedServerNameResolver::new(self.server_name.clone()));
        let only_https = true;
        let tls = HttpsConnector::new(tcp, self.config()?, only_https, name);
        let client = Client::builder(TokioExecutor::new())
            .http2_only(true)
            // A halt is quicker over a connection that is open already.
            .pool_idle_timeout(None)
            .build(tls);
        let origin = format!("https://{address}").parse()?;
        Ok(AgentServiceClient::with_origin(client, origin))
    }
}
