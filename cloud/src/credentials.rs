//! Where keys come from. Nothing here can be printed or serialized, and no source is a metadata
//! address.

use std::path::PathBuf;

use faultd_proto::{Invalid, invalid};
use jiff::Timestamp;

use crate::Provider;

/// The names of a provider's variables. A Secret's keys have the same names.
pub(crate) struct Names {
    pub id: &'static str,
    pub secret: &'static str,
    pub token: &'static str,
    role: &'static str,
    token_file: &'static str,
}

impl Names {
    pub fn of(provider: Provider) -> Self {
        match provider {
            Provider::Aws => Self {
                id: "AWS_ACCESS_KEY_ID",
                secret: "AWS_SECRET_ACCESS_KEY",
                token: "AWS_SESSION_TOKEN",
                role: "AWS_ROLE_ARN",
                token_file: "AWS_WEB_IDENTITY_TOKEN_FILE",
            },
            Provider::Aliyun => Self {
                id: "ALIBABA_CLOUD_ACCESS_KEY_ID",
                secret: "ALIBABA_CLOUD_ACCESS_KEY_SECRET",
                token: "ALIBABA_CLOUD_SECURITY_TOKEN",
                role: "ALIBABA_CLOUD_ROLE_ARN",
                token_file: "ALIBABA_CLOUD_OIDC_TOKEN_FILE",
            },
        }
    }
}

const ALIYUN_ISSUER: &str = "ALIBABA_CLOUD_OIDC_PROVIDER_ARN";

/// The role with which AWS's scheduler makes the inverse call.
const BACKSTOP_ROLE: &str = "FAULTD_BACKSTOP_ROLE_ARN";

#[derive(Clone, PartialEq)]
pub(crate) struct Keys {
    pub id: String,
    pub secret: String,
    pub token: Option<String>,
    pub expiry: Option<Timestamp>,
}

impl Keys {
    pub fn secrets(&self) -> Vec<&str> {
        let mut all = vec![self.secret.as_str(), self.id.as_str()];
        all.extend(self.token.as_deref());
        all
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct WebIdentity {
    pub role: String,
    /// Aliyun alone needs it.
    pub issuer: String,
    /// Read anew each time, because the kubelet rotates it.
    pub token_file: PathBuf,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Source {
    Keys(Keys),
    WebIdentity(WebIdentity),
}

#[derive(Clone, PartialEq)]
pub struct Credentials {
    pub(crate) source: Source,
    pub(crate) backstop_role: Option<String>,
}

/// Without what an editor or `echo` leaves around a value.
fn clean(value: Option<String>) -> Option<String> {
    let value = value?;
    let bare = value.trim_start_matches('\u{feff}').trim();
    (!bare.is_empty()).then(|| bare.to_owned())
}

impl Credentials {
    /// Keys by the names of the usual variables, such as a Secret holds them.
    pub fn from_keys(
        provider: Provider,
        value_of: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, Invalid> {
        let names = Names::of(provider);
        let get = |name: &str| clean(value_of(name));
        let need = |name: &str| get(name).ok_or_else(|| invalid!("{name} is missing"));
        let keys = Keys {
            id: need(names.id)?,
            secret: need(names.secret)?,
            token: get(names.token),
            expiry: None,
        };
        let is_plain = |text: &&str| text.bytes().all(|byte| byte.is_ascii_graphic());
        if !keys.secrets().iter().all(is_plain) {
            return Err(invalid!(
                "a key has a space or an unusual character inside it; copy it again"
            ));
        }
        Ok(Self {
            source: Source::Keys(keys),
            backstop_role: get(BACKSTOP_ROLE),
        })
    }

    /// Whether they expire at a time that we do not know, and cannot be renewed.
    pub(crate) fn are_temporary(&self) -> bool {
        matches!(&self.source, Source::Keys(keys) if keys.token.is_some())
    }

    /// This process's own: keys, or else a web identity.
    pub fn from_environment(provider: Provider) -> Result<Self, Invalid> {
        let names = Names::of(provider);
        let get = |name: &str| clean(std::env::var(name).ok());
        if get(names.id).is_some() {
            return Self::from_keys(provider, get);
        }
        let (Some(role), Some(token_file)) = (get(names.role), get(names.token_file)) else {
            return Err(invalid!(
                "there are no credentials for {provider}; set {} and {}, or {} and {}",
                names.id,
                names.secret,
                names.role,
                names.token_file
            ));
        };
        Ok(Self {
            source: Source::WebIdentity(WebIdentity {
                role,
                issuer: get(ALIYUN_ISSUER).unwrap_or_default(),
                token_file: token_file.into(),
            }),
            backstop_role: get(BACKSTOP_ROLE),
        })
    }
}
