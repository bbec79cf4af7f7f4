//! The TCP listener. It speaks only mutual TLS, and picks up rotated certificates.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::Context;
use faultd_primitives::clock::true_time;
use faultd_telemetry::Newcomers;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use tokio_rustls::rustls::server::{NoServerSessionStorage, WebPkiClientVerifier};
use tokio_rustls::rustls::time_provider::TimeProvider;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};
use tokio_rustls::server::TlsStream;
use tokio_stream::wrappers::ReceiverStream;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const RELOAD_EVERY: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "TCP, with mutual TLS only")]
pub struct TlsSettings {
    /// Also serve on this address, such as 0.0.0.0:7443
    #[arg(
        long,
        env = "FAULTD_LISTEN",
        value_name = "ADDRESS",
        requires_all = ["tls_cert", "tls_key", "tls_ca", "clients"]
    )]
    pub listen: Option<SocketAddr>,
    /// The agent's certificate chain (PEM)
    #[arg(long, env = "FAULTD_TLS_CERT", value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// Its private key (PEM)
    #[arg(long, env = "FAULTD_TLS_KEY", value_name = "FILE")]
    tls_key: Option<PathBuf>,
    /// The authorities that sign clients' certificates (PEM)
    #[arg(long, env = "FAULTD_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    #[arg(skip)]
    is_for_http1: bool,
}

pub struct Tls {
    settings: TlsSettings,
    listener: TcpListener,
    files: [Vec<u8>; 3],
    acceptor: TlsAcceptor,
}

impl TlsSettings {
    pub(crate) fn for_http1(address: SocketAddr, [chain, key, authorities]: [PathBuf; 3]) -> Self {
        Self {
            listen: Some(address),
            tls_cert: Some(chain),
            tls_key: Some(key),
            tls_ca: Some(authorities),
            is_for_http1: true,
        }
    }

    fn read(&self) -> anyhow::Result<[Vec<u8>; 3]> {
        let read = |path: &Option<PathBuf>| {
            let path = path.clone().unwrap_or_default();
            std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
        };
        Ok([
            read(&self.tls_cert)?,
            read(&self.tls_key)?,
            read(&self.tls_ca)?,
        ])
    }

    /// `None` when TCP is not asked for.
    pub async fn bind(&self) -> anyhow::Result<Option<Tls>> {
        let Some(address) = self.listen else {
            return Ok(None);
        };
        let files = self.read()?;
        let acceptor = acceptor(&files, self.is_for_http1)?;
        let listener = TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen on {address}"))?;
        Ok(Some(Tls {
            settings: self.clone(),
            listener,
            files,
            acceptor,
        }))
    }
}

/// Certificates are judged by the true time, even while a fault has stepped the node's clock.
#[derive(Debug)]
struct TrueTime;

impl TimeProvider for TrueTime {
    fn current_time(&self) -> Option<UnixTime> {
        let since_epoch = true_time().duration_since(UNIX_EPOCH).ok()?;
        Some(UnixTime::since_unix_epoch(since_epoch))
    }
}

fn acceptor(
    [chain, key, authorities]: &[Vec<u8>; 3],
    is_for_http1: bool,
) -> anyhow::Result<TlsAcceptor> {
    let certificates =
        |pem: &[u8]| CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates(authorities).context("--tls-ca is not PEM")?);
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds with only a C compiler"
    )]
    let provider = Arc::new(tokio_rustls::rustls::crypto::ring::default_provider());
    let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
        .build()
        .context("--tls-ca holds no certificate")?;
    let key = PrivateKeyDer::from_pem_slice(key).context("--tls-key holds no private key")?;
    let mut config = ServerConfig::builder_with_details(provider, Arc::new(TrueTime))
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_single_cert(certificates(chain).context("--tls-cert is not PEM")?, key)
        .context("--tls-cert and --tls-key are not a pair")?;
    let protocol = if is_for_http1 { "http/1.1" } else { "h2" };
    config.alpn_protocols = vec![protocol.into()];
    // A resumed session would skip the check that the client's certificate is still valid.
    config.session_storage = Arc::new(NoServerSessionStorage {});
    Ok(Arc::new(config).into())
}

impl Tls {
    /// The connections whose handshake has succeeded.
    pub fn incoming(self) -> ReceiverStream<TlsStream<TcpStream>> {
        let Self {
            settings,
            listener,
            mut files,
            acceptor: mut current,
        } = self;
        let (accepted, incoming) = tokio::sync::mpsc::channel(16);
        let mut checked = Instant::now();
        let mut refreshed = move || {
            if checked.elapsed() > RELOAD_EVERY
                && let Some(changed) = settings.read().ok().filter(|read| *read != files)
            {
                match acceptor(&changed, settings.is_for_http1) {
                    Ok(rotated) => current = rotated,
                    Err(error) => {
                        tracing::warn!(
                            target: "faultd",
                            error = format!("{error:#}"),
                            "keeping the old certificates"
                        )
                    }
                }
                files = changed;
            }
            if checked.elapsed() > RELOAD_EVERY {
                checked = Instant::now();
            }
            current.clone()
        };
        tokio::spawn(async move {
            let mut newcomers = Newcomers::new(listener, HANDSHAKE_TIMEOUT);
            loop {
                let greet = |stream| {
                    let handshake = refreshed().accept(stream);
                    let accepted = accepted.clone();
                    async move {
                        match handshake.await {
                            Ok(stream) => {
                                let _ = accepted.send(stream).await;
                            }
                            Err(error) => {
                                tracing::debug!(target: "faultd", %error, "a TLS handshake failed")
                            }
                        }
                    }
                };
                newcomers.admit(greet).await;
            }
        });
        ReceiverStream::new(incoming)
    }
}
