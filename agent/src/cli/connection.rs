//! How to reach the agent, and what to say when that fails.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use faultd_proto::reason::Cause;
use faultd_proto::v1::agent_service_client::AgentServiceClient;
use faultd_proto::v1::rehearsal_service_client::RehearsalServiceClient;
use faultd_proto::v1::{Experiment, ExperimentFilter, ListExperimentsRequest};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Code, Response, Status};

use crate::DEFAULT_SOCKET;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A Halt's reply lists every live experiment.
const MAX_REPLY_BYTES: usize = 64 << 20;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct Connection {
    /// The agent's Unix socket
    #[arg(
        long,
        global = true,
        env = "FAULTD_SOCKET",
        default_value = DEFAULT_SOCKET,
        value_name = "PATH"
    )]
    socket: PathBuf,
    /// An agent's TCP address, to use with mutual TLS instead of the socket
    #[arg(long, global = true, env = "FAULTD_ADDRESS", value_name = "HOST:PORT")]
    address: Option<String>,
    /// The client's certificate chain (PEM)
    #[arg(long, global = true, env = "FAULTD_TLS_CERT", value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// Its private key (PEM)
    #[arg(long, global = true, env = "FAULTD_TLS_KEY", value_name = "FILE")]
    tls_key: Option<PathBuf>,
    /// The authority that signed the agent's certificate (PEM)
    #[arg(long, global = true, env = "FAULTD_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// The name in the agent's certificate
    #[arg(
        long,
        global = true,
        env = "FAULTD_TLS_SERVER_NAME",
        default_value = "faultd-agent",
        value_name = "NAME"
    )]
    tls_server_name: String,
}

pub struct Client {
    channel: Channel,
    /// What to say if the agent cannot be reached.
    place: String,
    remedy: &'static str,
}

/// A call that did not succeed.
#[derive(Debug, thiserror::Error)]
#[error("{message} [{}]", code_name(*.code))]
pub struct Failure {
    pub code: Code,
    pub message: String,
    pub origin: Origin,
}

/// Where a failure arose.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin {
    /// The agent refused.
    Agent(Cause),
    /// The call did not get there, or its answer did not get back.
    Connection(Option<std::io::ErrorKind>),
    /// gRPC itself refused, as for a message that is too large.
    Protocol,
}

/// As the gRPC specification spells it: `NOT_FOUND`.
fn code_name(code: Code) -> String {
    let letters = format!("{code:?}")
        .chars()
        .map(|letter| {
            if letter.is_uppercase() {
                format!("_{letter}")
            } else {
                letter.to_string()
            }
        })
        .collect::<String>();
    letters.trim_start_matches('_').to_uppercase()
}

impl Failure {
    pub fn is_unreachable(&self) -> bool {
        matches!(self.origin, Origin::Connection(_))
    }

    pub fn cause(&self) -> Option<Cause> {
        match self.origin {
            Origin::Agent(cause) => Some(cause),
            Origin::Connection(_) | Origin::Protocol => None,
        }
    }
}

impl Connection {
    /// Connects on first use, and again after the agent has restarted.
    pub fn client(&self) -> anyhow::Result<Client> {
        let Some(address) = &self.address else {
            let place = self.socket.display().to_string();
            let channel = Endpoint::from_shared(format!("unix://{place}"))?.connect_lazy();
            return Ok(Client {
                channel,
                place,
                remedy: "start one with `faultd serve`, and run as root",
            });
        };
        let read = |flag: &str, path: &Option<PathBuf>| {
            let path = path.as_ref().ok_or_else(|| {
                super::Usage(faultd_proto::invalid!(
                    "--address needs {flag}, because TCP is always mutual TLS"
                ))
            })?;
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let tls = ClientTlsConfig::new()
            .identity(Identity::from_pem(
                read("--tls-cert", &self.tls_cert)?,
                read("--tls-key", &self.tls_key)?,
            ))
            .ca_certificate(Certificate::from_pem(read("--tls-ca", &self.tls_ca)?))
            .domain_name(&self.tls_server_name)
            .timeout(CONNECT_TIMEOUT);
        let endpoint = Endpoint::from_shared(format!("https://{address}"))
            .context("--address is not HOST:PORT")?;
        let endpoint = endpoint
            .tls_config(tls)
            .context("cannot use the TLS files")?
            .connect_timeout(CONNECT_TIMEOUT);
        // A fault on the node can cut this very connection.
        let channel = endpoint
            .http2_keep_alive_interval(CONNECT_TIMEOUT)
            .connect_lazy();
        Ok(Client {
            channel,
            place: address.clone(),
            remedy: "check the address and the certificates",
        })
    }
}

impl Client {
    pub fn api(&self) -> AgentServiceClient<Channel> {
        AgentServiceClient::new(self.channel.clone()).max_decoding_message_size(MAX_REPLY_BYTES)
    }

    pub fn rehearsals(&self) -> RehearsalServiceClient<Channel> {
        RehearsalServiceClient::new(self.channel.clone())
    }

    pub async fn call<T>(
        &self,
        reply: impl Future<Output = Result<Response<T>, Status>>,
    ) -> Result<T, Failure> {
        reply
            .await
            .map(Response::into_inner)
            .map_err(|status| self.explain(&status))
    }

    /// Newest first. Each page is fetched when it is needed.
    pub fn records(
        &self,
        filter: ExperimentFilter,
        limit: Option<usize>,
    ) -> impl Stream<Item = Result<Experiment, Failure>> {
        let limit = limit.unwrap_or(usize::MAX);
        let first = ListExperimentsRequest {
            filter: Some(filter),
            page_size: limit.try_into().unwrap_or(u32::MAX),
            page_token: String::new(),
        };
        let pages = stream::try_unfold(Some(first), async |request| {
            let Some(request) = request else {
                return Ok::<_, Failure>(None);
            };
            let page = self
                .call(self.api().list_experiments(request.clone()))
                .await?;
            let next = ListExperimentsRequest {
                page_token: page.next_page_token,
                ..request
            };
            let next = Some(next).filter(|next| !next.page_token.is_empty());
            Ok(Some((stream::iter(page.experiments).map(Ok), next)))
        });
        pages.try_flatten().take(limit)
    }

    pub fn explain(&self, status: &Status) -> Failure {
        match std::iter::successors(std::error::Error::source(status), |error| error.source())
            .last()
        {
            Some(cause) => {
                let message = format!(
                    "cannot reach the agent at {}: {cause}; {}",
                    self.place, self.remedy
                );
                let kind = cause.downcast_ref().map(std::io::Error::kind);
                Failure {
                    code: Code::Unavailable,
                    message,
                    origin: Origin::Connection(kind),
                }
            }
            None => Failure {
                code: status.code(),
                message: status.message().to_owned(),
                origin: Cause::of(status).map_or(Origin::Protocol, Origin::Agent),
            },
        }
    }
}
