//! `/chaosblade?cmd=`.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use faultd_proto::chaosblade::{ILLEGAL, MISSING, Mistake, UNSUPPORTED, mistake};
use futures_util::StreamExt;
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::access::{self, Access, TOKEN_VARIABLE};
use crate::api::{Tls, TlsSettings, names_in};
use crate::cli::blade::line::Line;
use crate::cli::blade::{NOT_ROOT, envelope, failed, helper};
use crate::log;

const MAX_REQUEST_BYTES: usize = 64 << 10;
const READ_TIMEOUT: Duration = Duration::from_secs(10);
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// Each command is a process. Further ones wait their turn.
static COMMANDS: Semaphore = Semaphore::const_new(16);

pub enum Listener {
    Plain(TcpListener),
    Tls(Box<Tls>),
}

struct Caller {
    /// For the log.
    address: String,
    /// Its certificate, if it has one.
    certificate: Vec<u8>,
}

impl Listener {
    pub async fn bind(address: SocketAddr, access: &Access) -> anyhow::Result<Self> {
        let Some(files) = access.tls.clone() else {
            let listener = TcpListener::bind(address).await;
            return Ok(Self::Plain(
                listener.with_context(|| format!("cannot listen on {address}"))?,
            ));
        };
        let tls = TlsSettings::for_http1(address, files).bind().await?;
        Ok(Self::Tls(tls.context("it has no address")?.into()))
    }

    pub async fn serve(self, access: Access) {
        let access = Arc::new(access);
        match self {
            Self::Plain(listener) => loop {
                let Ok((stream, peer)) = listener.accept().await else {
                    tokio::time::sleep(ACCEPT_RETRY).await;
                    continue;
                };
                let caller = Caller {
                    address: peer.to_string(),
                    certificate: Vec::new(),
                };
                tokio::spawn(converse(stream, caller, access.clone()));
            },
            Self::Tls(tls) => {
                let mut incoming = tls.incoming();
                while let Some(stream) = incoming.next().await {
                    let (socket, session) = stream.get_ref();
                    let leaf = session.peer_certificates().and_then(<[_]>::first);
                    let caller = Caller {
                        address: socket
                            .peer_addr()
                            .map(|peer| peer.to_string())
                            .unwrap_or_default(),
                        certificate: leaf.map(|leaf| leaf.to_vec()).unwrap_or_default(),
                    };
                    tokio::spawn(converse(stream, caller, access.clone()));
                }
            }
        }
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    caller: Caller,
    access: Arc<Access>,
) {
    let service = hyper::service::service_fn(|request| async {
        let (status, body) = answer(request, &caller, &access).await;
        let mut response = Response::new(body + "\n");
        *response.status_mut() = status;
        let json = HeaderValue::from_static("application/json");
        response.headers_mut().insert(CONTENT_TYPE, json);
        Ok::<_, Infallible>(response)
    });
    let mut http = hyper::server::conn::http1::Builder::new();
    http.keep_alive(false).max_buf_size(MAX_REQUEST_BYTES);
    http.timer(TokioTimer::new())
        .header_read_timeout(READ_TIMEOUT);
    let _ = http.serve_connection(TokioIo::new(stream), service).await;
}

async fn answer(
    request: Request<Incoming>,
    caller: &Caller,
    access: &Access,
) -> (StatusCode, String) {
    let names = names_in(&caller.certificate);
    let who = format!("{} {}", caller.address, names.join(","));
    let authorization = request.headers().get(AUTHORIZATION);
    if !access.admits(&names, authorization.map_or(&[], HeaderValue::as_bytes)) {
        log::audit(
            "connect",
            who.trim_end(),
            "",
            "",
            "refused: not an allowed client",
        );
        let advice =
            "send the token as `Authorization: Bearer TOKEN`, or a certificate named in --clients";
        return (
            StatusCode::UNAUTHORIZED,
            envelope(mistake(NOT_ROOT, advice)),
        );
    }
    if request.uri().path() != "/chaosblade"
        || ![Method::GET, Method::POST].contains(request.method())
    {
        return (
            StatusCode::NOT_FOUND,
            envelope(mistake(UNSUPPORTED, "try GET /chaosblade?cmd=help")),
        );
    }
    let line = match command_of(request)
        .await
        .and_then(|command| access::parse(&command))
    {
        Ok(line) => line,
        Err(mistake) => return (StatusCode::OK, envelope(Err(mistake))),
    };
    // On a task of its own, so that a command is logged even if its caller hangs up.
    let reply = tokio::spawn(async move {
        let reply = run(&line)
            .await
            .unwrap_or_else(|mistake| envelope(Err(mistake)));
        log::audit("blade", who.trim_end(), "", &line.without_secrets(), &reply);
        reply
    });
    let reply = reply
        .await
        .unwrap_or_else(|error| envelope(Err(failed(error))));
    (StatusCode::OK, reply)
}

/// From the query, or from a form.
async fn command_of(request: Request<Incoming>) -> Result<String, Mistake> {
    let (head, body) = request.into_parts();
    let read = tokio::time::timeout(
        READ_TIMEOUT,
        Limited::new(body, MAX_REQUEST_BYTES).collect(),
    );
    let Ok(Ok(form)) = read.await else {
        return mistake(
            ILLEGAL,
            "the request's body must come within 10s, and have 64Ki at most",
        );
    };
    let form = form.to_bytes();
    let query = head.uri.query().unwrap_or_default().as_bytes();
    let pairs = form_urlencoded::parse(query).chain(form_urlencoded::parse(&form));
    let commands = Vec::from_iter(pairs.filter(|(name, _)| name == "cmd"));
    match &commands[..] {
        [(_, command)] if !command.trim().is_empty() => Ok(command.to_string()),
        _ => mistake(MISSING, "less parameter: give `cmd` once"),
    }
}

/// Returns the envelope.
async fn run(line: &Line) -> Result<String, Mistake> {
    access::permit(line)?;
    let words = Vec::from_iter(line.words.iter().map(String::as_str));
    let mut command = helper::own_command(&words, &line.flags).map_err(failed)?;
    command
        .env_remove(TOKEN_VARIABLE)
        .env(helper::AGENT_ONLY, "true");
    command.stdin(Stdio::null());
    let _turn = COMMANDS.acquire().await.map_err(failed)?;
    let output = tokio::process::Command::from(command)
        .output()
        .await
        .map_err(failed)?;
    let printed = if output.status.success() {
        &output.stdout
    } else {
        &output.stderr
    };
    let text = String::from_utf8_lossy(printed).trim_end().to_owned();
    match (text.starts_with('{'), output.status.success()) {
        (true, _) => Ok(text),
        (false, true) => Ok(envelope(Ok(text.into()))),
        (false, false) => Err(failed(anyhow::anyhow!(
            "the command has died ({})",
            output.status
        ))),
    }
}
