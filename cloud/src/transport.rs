//! One HTTP exchange with a provider, and what its failure means for the call.

use std::time::Duration;

use faultd_proto::Invalid;
use faultd_proto::text::{printable, with_causes};
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, StatusCode};
use tokio_rustls::rustls::{self, ClientConfig, RootCertStore};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const CALL_TIMEOUT: Duration = Duration::from_secs(15);

/// The pauses between the tries of a call that is safe to repeat. Each gets some jitter.
const RETRY_PAUSES_MS: [u64; 3] = [200, 600, 1800];

const MAX_MESSAGE_BYTES: usize = 400;

/// The starts of the codes with which either provider says "not now".
const BUSY: [&str; 10] = [
    "Throttl",
    "RequestLimitExceeded",
    "RequestThrottled",
    "EC2ThrottledException",
    "TooManyRequests",
    "OperationConflict",
    "Operation.Conflict",
    "InvalidOperation.Conflict",
    "TaskConflict",
    "LastTokenProcessing",
];

/// The starts of the codes that refuse the caller, whatever the resource's state. Aliyun has
/// three spellings of "Forbidden".
const DENIALS: [&str; 7] = [
    "UnauthorizedOperation",
    "AuthFailure",
    "AccessDenied",
    "Forb",
    "NotBelongUser",
    "InvalidParameter.KMSKeyId",
    "NoPermission",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    /// It did nothing, and may work later.
    NotDone,
    /// It did nothing, and the provider has said why.
    Refused,
    /// It may have been carried out.
    Unknown,
}

/// Why a call failed, in the provider's own words where there are any. It holds no secret.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub(crate) fate: Fate,
    pub(crate) code: String,
    message: String,
}

impl From<Error> for Invalid {
    fn from(error: Error) -> Self {
        Self(error.message)
    }
}

impl Error {
    pub(crate) fn new(fate: Fate, message: String) -> Self {
        Self {
            fate,
            code: String::new(),
            message,
        }
    }

    /// For an answer with an error's status. A provider may repeat what it was sent, so `secrets`
    /// are taken out.
    pub(crate) fn answered(
        action: &str,
        status: StatusCode,
        code: &str,
        reason: &str,
        secrets: &[&str],
    ) -> Self {
        let is_busy = BUSY.iter().any(|start| code.starts_with(start));
        let fate = if is_busy || status == StatusCode::TOO_MANY_REQUESTS {
            Fate::NotDone
        } else if status.is_client_error() && status != StatusCode::REQUEST_TIMEOUT {
            Fate::Refused
        } else {
            Fate::Unknown
        };
        let mut message = match code {
            "" => format!("{action}: HTTP {status}"),
            _ => format!("{action}: {code}: {reason}"),
        };
        for secret in secrets {
            let encoded: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            message = message.replace(secret, "[secret]");
            message = message.replace(&encoded, "[secret]");
        }
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
        Self {
            fate,
            code: code.to_owned(),
            message: printable(&message),
        }
    }

    /// The answer is not quoted, because it may hold keys.
    pub(crate) fn unreadable(action: &str) -> Self {
        let message = format!("{action}: the answer is not in the provider's format");
        Self::new(Fate::Unknown, message)
    }

    pub(crate) fn is_denial(&self) -> bool {
        DENIALS.iter().any(|start| self.code.starts_with(start))
    }

    pub(crate) fn is_not_found(&self) -> bool {
        self.fate == Fate::Refused && self.code.contains("NotFound") && !self.is_about_keys()
    }

    /// Aliyun says `InvalidAccessKeyId.NotFound` and `Abs.InvalidAccount.NotFound`.
    fn is_about_keys(&self) -> bool {
        self.code.contains("AccessKey") || self.code.contains("Account")
    }
}

pub(crate) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: String,
}

pub(crate) fn client() -> anyhow::Result<Client> {
    // The image holds no files but our binaries, so the public authorities are built in.
    let mut authorities = RootCertStore::empty();
    authorities.add_parsable_certificates(webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned());
    #[allow(deprecated, reason = "ring builds with only a C compiler")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(authorities)
        .with_no_client_auth();
    let client = Client::builder()
        .tls_backend_preconfigured(tls)
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        // A call on a connection that the server has just closed would look like a lost answer.
        .pool_max_idle_per_host(0)
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(CALL_TIMEOUT)
        .build()?;
    Ok(client)
}

pub(crate) async fn send(action: &str, request: RequestBuilder) -> Result<Reply, Error> {
    let exchange = async {
        let response = request.send().await?;
        Ok(Reply {
            status: response.status(),
            headers: response.headers().clone(),
            body: response.text().await?,
        })
    };
    exchange.await.map_err(|error: reqwest::Error| {
        let host = error.url().and_then(|url| url.host_str());
        let host = host.unwrap_or_default().to_owned();
        let was_sent = !error.is_connect() && !error.is_builder();
        // The URL may hold a token.
        let cause = with_causes(&error.without_url());
        if was_sent {
            Error::new(Fate::Unknown, format!("{action}: no answer came: {cause}"))
        } else {
            let message = format!("{action}: cannot reach {host}; is the region right? {cause}");
            Error::new(Fate::NotDone, message)
        }
    })
}

/// Only for a call that does no harm if it is carried out twice.
pub(crate) async fn retried<T, Try: Future<Output = Result<T, Error>>>(
    attempt: impl Fn() -> Try,
) -> Result<T, Error> {
    for pause in RETRY_PAUSES_MS {
        match attempt().await {
            Err(error) if error.fate != Fate::Refused => {}
            result => return result,
        }
        let jittered = fastrand::u64(pause / 2..=pause);
        tokio::time::sleep(Duration::from_millis(jittered)).await;
    }
    attempt().await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_no_counts_as_not_carried_out() {
        for (status, code, expected) in [
            (503, "RequestLimitExceeded", Fate::NotDone),
            (400, "Throttling.User", Fate::NotDone),
            (429, "", Fate::NotDone),
            (400, "IncorrectInstanceState", Fate::Refused),
            (403, "Forbidden.RAM", Fate::Refused),
            (408, "", Fate::Unknown),
            (500, "InternalError", Fate::Unknown),
            (503, "Unavailable", Fate::Unknown),
            (302, "", Fate::Unknown),
        ] {
            let status = StatusCode::from_u16(status).unwrap();
            let error = Error::answered("Stop", status, code, "", &[]);
            assert_eq!(error.fate, expected, "{status} {code}");
        }
    }

    #[test]
    fn a_reason_loses_its_secrets_and_its_controls() {
        let reason = "signed token:a/b+c and token=a%2Fb%2Bc\n\x1b[2J";
        let error = Error::answered("Stop", StatusCode::FORBIDDEN, "No", reason, &["a/b+c"]);
        assert_eq!(
            error.to_string(),
            r"Stop: No: signed token:[secret] and token=[secret]\n\u{1b}[2J"
        );
    }
}
