//! Who may use the console: whoever has this launch's token, from a page of its own.
//!
//! The token in the address is traded for a cookie, so that links need none. But a browser sends a
//! cookie to every port of a host, and so to whatever else listens on loopback. The cookie therefore
//! only reads. A change needs the token itself, which the page keeps where only its own port can
//! read it.

use std::sync::{Mutex, PoisonError};

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::header::{COOKIE, HOST, ORIGIN, SET_COOKIE};
use http::uri::Authority;
use http::{HeaderValue, Method, StatusCode};
use subtle::ConstantTimeEq;

use super::Shared;
use crate::cluster::connect::is_loopback;

const TOKEN_HEADER: &str = "x-faultd-token";

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub struct Keys {
    token: String,
    cookie: String,
    /// Stands for the token once. Other users of the machine can read a browser's command line.
    ticket: Mutex<Option<String>>,
}

/// On a request that has shown the token in its address. The page that answers it is told the token.
#[derive(Clone, Copy)]
pub struct Arrival;

fn secret() -> anyhow::Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("cannot make a token: {error}"))?;
    Ok(hex::encode(bytes))
}

fn is_same(given: &str, secret: &str) -> bool {
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}

impl Keys {
    pub fn new() -> anyhow::Result<Self> {
        Ok(Self {
            token: secret()?,
            cookie: secret()?,
            ticket: Mutex::default(),
        })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    pub fn issue_ticket(&self) -> anyhow::Result<String> {
        let mut ticket = self.ticket.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(ticket.insert(secret()?).clone())
    }

    fn admits(&self, given: &str) -> bool {
        let mut ticket = self.ticket.lock().unwrap_or_else(PoisonError::into_inner);
        is_same(given, &self.token) || ticket.take_if(|ticket| is_same(given, ticket)).is_some()
    }

    /// Returns the cookie to set, if the request has just earned one.
    fn judge(&self, request: &Request) -> Result<Option<String>, (StatusCode, &'static str)> {
        let header = |name: &str| request.headers().get(name)?.to_str().ok();
        // Any port will do, for a tunnel. A name could be another site's, pointed at this machine.
        let host = header(HOST.as_str()).and_then(|host| host.parse::<Authority>().ok());
        let Some(host) = host.filter(|host| is_loopback(host.host())) else {
            return Err((StatusCode::FORBIDDEN, "Open the console at 127.0.0.1."));
        };
        let mut origins = request.headers().get_all(ORIGIN).iter();
        if origins.any(|origin| *origin != format!("http://{host}")) {
            return Err((
                StatusCode::FORBIDDEN,
                "Another site may not use the console.",
            ));
        }
        if header(TOKEN_HEADER).is_some_and(|given| is_same(given, &self.token)) {
            return Ok(None);
        }
        if [Method::GET, Method::HEAD].contains(request.method()) {
            // With the port in its name, two consoles do not displace each other's.
            let name = format!("faultd-{}=", host.port_u16().unwrap_or_default());
            let query = request.uri().query().unwrap_or_default();
            let mut pairs = form_urlencoded::parse(query.as_bytes());
            if pairs.any(|(key, given)| key == "token" && self.admits(&given)) {
                let cookie = &self.cookie;
                return Ok(Some(format!(
                    "{name}{cookie}; Path=/; HttpOnly; SameSite=Strict"
                )));
            }
            let cookies = request.headers().get(COOKIE).map(HeaderValue::as_bytes);
            let cookies = String::from_utf8_lossy(cookies.unwrap_or_default());
            let mut given = cookies
                .split("; ")
                .filter_map(|one| one.strip_prefix(&name));
            if given.any(|given| is_same(given, &self.cookie)) {
                return Ok(None);
            }
        }
        Err((
            StatusCode::UNAUTHORIZED,
            "Open the address that `kubectl faultd console` printed. Each launch has a new token.",
        ))
    }
}

pub async fn guard(console: Shared, mut request: Request, next: Next) -> Response {
    let mut response = match console.keys.judge(&request) {
        Err(refusal) => refusal.into_response(),
        Ok(None) => next.run(request).await,
        Ok(Some(cookie)) => {
            request.extensions_mut().insert(Arrival);
            ([(SET_COOKIE, cookie)], next.run(request).await).into_response()
        }
    };
    for (name, value) in HEADERS {
        let value = HeaderValue::from_static(value);
        response.headers_mut().insert(name, value);
    }
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(keys: &Keys, line: &str, headers: &[(&str, &str)]) -> Result<Option<String>, u16> {
        let (method, address) = line.split_once(' ').unwrap();
        let mut request = Request::builder().method(method).uri(address);
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let request = request.body(Default::default()).unwrap();
        keys.judge(&request).map_err(|(status, _)| status.as_u16())
    }

    const OWN: (&str, &str) = ("host", "127.0.0.1:8300");

    #[test]
    fn a_cookie_reads_and_only_the_token_changes() {
        let keys = Keys::new().unwrap();
        let arrive = format!("GET /?token={}", keys.token);
        let set = judge(&keys, &arrive, &[OWN]).unwrap().unwrap();
        let cookie = ("cookie", set.split(';').next().unwrap());
        assert!(!set.contains(&keys.token));
        assert_eq!(judge(&keys, "GET /", &[OWN]), Err(401));
        assert_eq!(judge(&keys, "GET /?token=", &[OWN]), Err(401));
        assert_eq!(judge(&keys, "GET /", &[OWN, cookie]), Ok(None));
        assert_eq!(judge(&keys, "POST /stop", &[OWN, cookie]), Err(401));
        let token = (TOKEN_HEADER, keys.token());
        assert_eq!(judge(&keys, "POST /stop", &[OWN, token]), Ok(None));
    }

    #[test]
    fn another_name_or_site_is_refused_even_with_the_token() {
        let keys = Keys::new().unwrap();
        let token = (TOKEN_HEADER, keys.token());
        for host in ["shop.example:8300", "127.0.0.1.shop.example", ""] {
            assert_eq!(judge(&keys, "GET /", &[("host", host), token]), Err(403));
        }
        for origin in ["http://127.0.0.1:8301", "https://shop.example", "null"] {
            let headers = [OWN, ("origin", origin), token];
            assert_eq!(judge(&keys, "POST /stop", &headers), Err(403));
        }
    }

    #[test]
    fn a_ticket_works_once() {
        let keys = Keys::new().unwrap();
        let arrive = format!("GET /?token={}", keys.issue_ticket().unwrap());
        assert!(judge(&keys, &arrive, &[OWN]).unwrap().is_some());
        assert_eq!(judge(&keys, &arrive, &[OWN]), Err(401));
    }
}
