//! Who may call the server, and which commands they may give.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Context;
use faultd_proto::chaosblade::{Flags, ILLEGAL, MISSING, Mistake, UNSUPPORTED, mistake};
use faultd_proto::text::quoted;
use subtle::ConstantTimeEq;

use crate::cli::blade::line::Line;
use crate::cli::blade::{cloud, failed};

pub const TOKEN_VARIABLE: &str = "FAULTD_BLADE_TOKEN";

const SHORTEST_TOKEN: usize = 16;

/// With these, a caller would have the server read a file, or call a host, of its choice.
const FORBIDDEN_FLAGS: [&str; 4] = ["endpoint", "kubeconfig", "kubectl-proxy", "token"];

pub struct Access {
    token: Option<String>,
    /// The certificate, its key, and the clients' authority.
    pub tls: Option<[PathBuf; 3]>,
    clients: Vec<String>,
}

fn token(flags: &mut Flags) -> Result<Option<String>, Mistake> {
    let text = match flags.take("token-file") {
        Some(path) => std::fs::read_to_string(&path)
            .with_context(|| format!("cannot read {}", quoted(&path)))
            .map_err(failed)?,
        None => match std::env::var(TOKEN_VARIABLE) {
            Ok(text) if !text.is_empty() => text,
            _ => return Ok(None),
        },
    };
    let token = text.trim_start_matches('\u{feff}').trim();
    if token.len() < SHORTEST_TOKEN || !token.chars().all(|next| next.is_ascii_graphic()) {
        return mistake(
            ILLEGAL,
            format!(
                "a token needs {SHORTEST_TOKEN} or more visible ASCII characters, on one line; \
                 make one with `openssl rand -hex 32`"
            ),
        );
    }
    Ok(Some(token.to_owned()))
}

impl Access {
    pub fn read(flags: &mut Flags, address: SocketAddr) -> Result<Self, Mistake> {
        let token = token(flags)?;
        let clients = flags.list("clients");
        let files = ["tls-cert", "tls-key", "tls-ca"].map(|name| flags.take(name));
        let tls = match files {
            [None, None, None] if clients.is_empty() => None,
            [Some(chain), Some(key), Some(authority)] if !clients.is_empty() => {
                Some([chain, key, authority].map(PathBuf::from))
            }
            _ => {
                return mistake(
                    MISSING,
                    "less parameter: give all of `tls-cert`, `tls-key`, `tls-ca` and `clients`",
                );
            }
        };
        if tls.is_none() && token.is_none() {
            return mistake(
                MISSING,
                format!(
                    "less parameter: its callers can cut networks and kill processes, so it needs \
                     a token, in --token-file or {TOKEN_VARIABLE}, or client certificates"
                ),
            );
        }
        if tls.is_none() && !address.ip().is_loopback() {
            return mistake(
                MISSING,
                "less parameter: off loopback a token would travel in the clear; \
                 give --tls-cert, --tls-key, --tls-ca and --clients",
            );
        }
        Ok(Self {
            token,
            tls,
            clients,
        })
    }

    /// `names` are those in the caller's certificate. Where both are set up, both must hold.
    pub fn admits(&self, names: &[String], authorization: &[u8]) -> bool {
        let has_certificate =
            self.tls.is_none() || names.iter().any(|name| self.clients.contains(name));
        let has_token = self.token.as_ref().is_none_or(|token| {
            let (scheme, given) = authorization
                .split_at_checked("Bearer ".len())
                .unwrap_or_default();
            scheme.eq_ignore_ascii_case(b"Bearer ") && bool::from(given.ct_eq(token.as_bytes()))
        });
        has_certificate && has_token
    }
}

/// Splits a command as a shell would, but expands and runs nothing.
pub fn parse(command: &str) -> Result<Line, Mistake> {
    let Some(arguments) = shlex::split(command).filter(|_| !command.contains('\0')) else {
        return mistake(
            ILLEGAL,
            "illegal `cmd` parameter value: a quote is left open, or it holds a NUL",
        );
    };
    Line::parse(arguments)
}

/// `AGENT_ONLY` stops the commands that name a cloud fault or an Experiment by its UID.
pub fn permit(line: &Line) -> Result<(), Mistake> {
    let word = |place: usize| line.words.get(place).map_or("", String::as_str);
    let has_flag = |name: &&str| line.flags.0.contains_key(*name);
    if ["server", "srv"].contains(&word(0))
        || word(1) == "k8s"
        || cloud::is_provider(word(1))
        || FORBIDDEN_FLAGS.iter().any(has_flag)
    {
        return mistake(
            UNSUPPORTED,
            "the server acts only through its agent; run `server`, k8s, a cloud's command or \
             --endpoint from a shell",
        );
    }
    Ok(())
}
