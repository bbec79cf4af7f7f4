//! Which requests a fault is for, and what is done to them, in either version of HTTP.

use std::collections::BTreeMap;
use std::time::Duration;

use faultd_proto::http::{grpc_code, method, status_has_body};
use faultd_proto::v1::HttpFault;
use faultd_proto::{patterns, time};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::fields::Fields;
use super::patch::{Patch, RequestPatch};
use crate::Result;
use crate::intercept::{Hit, Session};

/// The kubelet's, over HTTP and gRPC. A sidecar that probes on its behalf keeps it.
const PROBE_AGENT: &str = "kube-probe/";

const DEFAULT_GRPC_MESSAGE: &str = "injected by faultd";
const GRPC_MESSAGE_ESCAPES: &AsciiSet = &CONTROLS.add(b'%');

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub method: String,
    /// A path and a query, perhaps after a scheme and a host.
    pub target: String,
    pub fields: Fields,
}

impl Request {
    /// The scheme with the host, the path, and the query. Each may be empty.
    pub fn split_target(&self) -> (&str, &str, &str) {
        let (address, query) = self.target.split_once('?').unwrap_or((&self.target, ""));
        let path_length = match address
            .split_once("://")
            .filter(|_| !address.starts_with('/'))
        {
            Some((_, rest)) => rest.find('/').map_or(0, |start| rest.len() - start),
            None => address.len(),
        };
        let (origin, path) = address.split_at(address.len() - path_length);
        (origin, path, query)
    }

    fn host(&self) -> &str {
        match self.split_target().0.split_once("://") {
            // A user and a password may come before it.
            Some((_, authority)) => authority.rsplit('@').next().unwrap_or_default(),
            None => self.fields.text("host"),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Rule {
    hosts: Vec<WildMatch>,
    paths: Vec<WildMatch>,
    methods: Vec<String>,
    headers: BTreeMap<String, String>,
    includes_probes: bool,
    percent: f64,
    pub delay: Duration,
    pub action: Action,
    pub request: RequestPatch,
    pub response: Patch,
    pub response_status: Option<u16>,
    /// Set, in place of `delay` and `action`, for a fault that waits for the server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    after: Option<After>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct After {
    status: Option<u16>,
    headers: BTreeMap<String, String>,
    delay: Duration,
    aborts: bool,
}

/// What becomes of the server's response to a request that was hit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fate {
    Pass,
    Patch,
    Abort,
}

/// What becomes of a request after its delay.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub enum Action {
    #[default]
    Forward,
    Abort,
    Answer(Answer),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Answer {
    Status { status: u16, body: String },
    Grpc { code: u8, message: String },
}

/// An answer as it is sent.
pub struct Reply<'a> {
    pub status: u16,
    pub fields: Fields,
    pub body: &'a [u8],
}

fn action_of(fault: &HttpFault) -> Result<Action> {
    Ok(if fault.abort {
        Action::Abort
    } else if let Some(status) = status_of(fault.status) {
        Action::Answer(Answer::Status {
            status,
            body: fault.body.clone(),
        })
    } else if !fault.grpc_status.is_empty() {
        let message = match fault.grpc_message.as_str() {
            "" => DEFAULT_GRPC_MESSAGE,
            given => given.trim_ascii(),
        };
        Action::Answer(Answer::Grpc {
            code: grpc_code(&fault.grpc_status)?,
            message: utf8_percent_encode(message, GRPC_MESSAGE_ESCAPES).to_string(),
        })
    } else {
        Action::Forward
    })
}

fn status_of(given: u32) -> Option<u16> {
    given.try_into().ok().filter(|status| *status != 0)
}

impl Rule {
    pub fn new(fault: &HttpFault) -> Result<Self> {
        let response = fault.response.clone().unwrap_or_default();
        let mut rule = Self {
            headers: fault.headers.clone(),
            includes_probes: fault.include_probes,
            percent: fault.percent.unwrap_or(100.0),
            delay: time::duration(fault.delay),
            action: action_of(fault)?,
            request: RequestPatch::new(fault.request.as_ref())?,
            response: Patch::new(response.patch.as_ref())?,
            response_status: status_of(response.status),
            ..Self::default()
        };
        if fault.after {
            rule.action = Action::Forward;
            rule.after = Some(After {
                status: status_of(fault.server_status),
                headers: fault.server_headers.clone(),
                delay: std::mem::take(&mut rule.delay),
                aborts: fault.abort,
            });
        }
        for host in &fault.hosts {
            rule.hosts.push(WildMatch::new(&patterns::host(host)?));
        }
        for path in &fault.paths {
            rule.paths.push(WildMatch::new(patterns::url_path(path)?));
        }
        for given in &fault.methods {
            rule.methods.push(method(given)?);
        }
        Ok(rule)
    }

    /// Counts the request. `None` means that it passes untouched.
    pub fn judge<'a>(&self, request: &Request, session: &'a Session) -> Option<Hit<'a>> {
        if !self.includes_probes && request.fields.text("user-agent").starts_with(PROBE_AGENT) {
            session.note(|tally| tally.probes += 1);
            return None;
        }
        // Without the query, which may hold a secret.
        let describe = || {
            format!(
                "{} {}{}",
                request.method,
                request.host(),
                request.split_target().1
            )
        };
        session.judge(self.matches(request), self.percent, describe)
    }

    fn matches(&self, request: &Request) -> bool {
        let has_header = |(name, value): (&String, &String)| {
            // HTTP/2 sends the host in another way.
            let is_host = name.eq_ignore_ascii_case("host") && request.host() == value;
            is_host
                || request
                    .fields
                    .all(name)
                    .any(|sent| sent == value.as_bytes())
        };
        let needs_grpc = matches!(self.action, Action::Answer(Answer::Grpc { .. }));
        (self.methods.is_empty() || self.methods.contains(&request.method))
            && (self.paths.is_empty() || self.matches_path(request.split_target().1))
            && (self.hosts.is_empty() || self.matches_host(request.host()))
            && self.headers.iter().all(has_header)
            && (!needs_grpc || request.fields.is_grpc())
    }

    fn matches_path(&self, sent: &str) -> bool {
        let decoded = percent_decode_str(sent).decode_utf8_lossy();
        let matches =
            |path: &WildMatch| path.matches(sent) || (decoded != sent && path.matches(&decoded));
        self.paths.iter().any(matches)
    }

    fn matches_host(&self, sent: &str) -> bool {
        let with_port = sent.to_ascii_lowercase();
        let name = match with_port.rsplit_once(':') {
            Some((name, port)) if !port.ends_with(']') => name,
            _ => &with_port,
        };
        let spellings = [
            &with_port,
            name.trim_end_matches('.'),
            name.trim_matches(['[', ']']),
        ];
        self.hosts
            .iter()
            .any(|host| spellings.iter().any(|spelling| host.matches(spelling)))
    }

    /// Holds a response for as long as the fault says, and then tells what to do with it.
    pub async fn await_fate(
        &self,
        hit: &Hit<'_>,
        status: u16,
        fields: &Fields,
        session: &Session,
    ) -> Fate {
        if let Some(after) = &self.after {
            let has_header = |(name, value): (&String, &String)| {
                fields.all(name).any(|sent| sent == value.as_bytes())
            };
            let matches = after.status.is_none_or(|wanted| wanted == status)
                && after.headers.iter().all(has_header);
            if !matches {
                return Fate::Pass;
            }
            hit.hold(after.delay).await;
        }
        match &self.after {
            _ if session.has_ended() => Fate::Pass,
            Some(after) if after.aborts => {
                hit.count();
                Fate::Abort
            }
            _ => Fate::Patch,
        }
    }

    /// Changes all of a request but its body, and says whether that is a fault.
    pub fn edit_request(&self, request: &mut Request) -> bool {
        // A compressed response could not be merged.
        if self.response.merges() {
            request.fields.remove("accept-encoding");
        }
        let before = request.clone();
        self.request.edit(request);
        *request != before
    }

    /// Changes all of a response but its body, and says whether anything differs.
    pub fn edit_response(&self, status: &mut u16, fields: &mut Fields) -> bool {
        let before = (*status, fields.clone());
        *status = self.response_status.unwrap_or(*status);
        self.response.edit(fields);
        *status != before.0 || *fields != before.1
    }

    pub fn reply<'a>(&self, answer: &'a Answer, request: &Request) -> Reply<'a> {
        let mut reply = Reply {
            status: 200,
            fields: Fields::default(),
            body: &[],
        };
        match answer {
            Answer::Status { status, body } => {
                reply.status = *status;
                if !body.is_empty() {
                    reply
                        .fields
                        .add("Content-Type", "text/plain; charset=utf-8");
                }
                if status_has_body((*status).into()) {
                    reply.fields.describe_body(body.len());
                }
                if request.method != "HEAD" {
                    reply.body = body.as_bytes();
                }
            }
            // Its trailers are its headers, as in any call that fails before its first message.
            Answer::Grpc { code, message } => {
                reply
                    .fields
                    .add("content-type", request.fields.text("content-type"));
                reply.fields.add("grpc-status", &code.to_string());
                reply.fields.add("grpc-message", message);
            }
        }
        self.response.edit(&mut reply.fields);
        reply
    }
}
