//! Who is calling, and what they may do.

use std::time::UNIX_EPOCH;

use faultd_primitives::clock::true_time;
use faultd_proto::policy::names;
use tonic::transport::server::UdsConnectInfo;
use tonic::{Request, Status};
use x509_parser::extensions::GeneralName;
use x509_parser::time::ASN1Time;

use crate::engine::Sender;
use crate::refusal::refusal;
use crate::{Refusal, log};

#[derive(Debug, Clone, clap::Args)]
#[group(id = "clients", multiple = true)]
pub struct Roles {
    /// Names in client certificates (DNS, URI or else common name) that may do everything
    #[arg(
        long,
        env = "FAULTD_INJECT_CLIENTS",
        value_name = "NAMES",
        value_delimiter = ','
    )]
    inject_clients: Vec<String>,
    /// Names in client certificates that may only read
    #[arg(
        long,
        env = "FAULTD_READ_CLIENTS",
        value_name = "NAMES",
        value_delimiter = ','
    )]
    read_clients: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Caller {
    pub sender: Sender,
    may_inject: bool,
}

impl Caller {
    pub fn of<T>(request: &Request<T>) -> Self {
        request.extensions().get().cloned().unwrap_or_default()
    }

    /// For a method that changes something, or tries to.
    pub fn permit(&self, method: &str) -> Result<(), Refusal> {
        if self.may_inject {
            return Ok(());
        }
        let name = &self.sender.name;
        Err(refusal!(
            Role,
            "{name} may only read; {method} needs a client named in --inject-clients"
        ))
    }
}

/// Empty for a certificate that has expired since its connection was made.
pub fn names_in(certificate: &[u8]) -> Vec<String> {
    let since_epoch = true_time().duration_since(UNIX_EPOCH).unwrap_or_default();
    let now = ASN1Time::from_timestamp(since_epoch.as_secs().cast_signed()).ok();
    let Some((_, parsed)) = x509_parser::parse_x509_certificate(certificate)
        .ok()
        .filter(|(_, parsed)| now.is_some_and(|now| parsed.validity().is_valid_at(now)))
    else {
        return Vec::new();
    };
    let alternatives = parsed
        .subject_alternative_name()
        .ok()
        .flatten()
        .into_iter()
        .flat_map(|extension| &extension.value.general_names);
    let found: Vec<_> = alternatives
        .filter_map(|name| match name {
            GeneralName::DNSName(name) | GeneralName::URI(name) => Some((*name).to_owned()),
            _ => None,
        })
        .collect();
    if found.is_empty() {
        parsed
            .subject()
            .iter_common_name()
            .filter_map(|name| name.as_str().ok())
            .map(str::to_owned)
            .collect()
    } else {
        found
    }
}

impl Roles {
    /// Runs before every call, health and reflection included.
    pub fn identify(&self, mut request: Request<()>) -> Result<Request<()>, Status> {
        let caller = match request.extensions().get::<UdsConnectInfo>() {
            Some(UdsConnectInfo {
                peer_cred: Some(peer),
                ..
            }) => {
                let pid = peer.pid().unwrap_or_default().unsigned_abs();
                let name = format!("unix:uid={},pid={pid}", peer.uid());
                // It is 0 for a process outside our PID namespace.
                let pid = Some(pid).filter(|pid| *pid != 0);
                Caller {
                    sender: Sender { name, pid },
                    may_inject: true,
                }
            }
            _ => self.by_certificate(&request)?,
        };
        request.extensions_mut().insert(caller);
        Ok(request)
    }

    fn by_certificate(&self, request: &Request<()>) -> Result<Caller, Status> {
        let presented = request
            .peer_certs()
            .and_then(|chain| chain.first().map(|leaf| names_in(leaf)))
            .unwrap_or_default();
        let listed = |allowed: &[String], may_inject| {
            let name = presented
                .iter()
                .find(|name| names(allowed).any(|allowed| allowed == *name))?;
            Some(Caller {
                sender: Sender {
                    name: format!("tls:{name}"),
                    pid: None,
                },
                may_inject,
            })
        };
        let caller =
            listed(&self.inject_clients, true).or_else(|| listed(&self.read_clients, false));
        caller.ok_or_else(|| {
            let presented = presented.join(", ");
            let caller = format!("tls:{presented}");
            log::audit("connect", &caller, "", "", "refused: not an allowed client");
            let refusal = refusal!(
                Role,
                "the certificate ({presented}) has expired or names no allowed client; \
                 add its name to --inject-clients or --read-clients"
            );
            refusal.into()
        })
    }
}
