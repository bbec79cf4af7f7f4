//! AWS: EC2 and STS, which take forms and answer in XML, and the scheduler.

mod backstop;
mod calls;
mod describe;

use std::time::SystemTime;

use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use jiff::Timestamp;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, RequestBuilder, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

pub use self::backstop::{arm, disarm};
pub use self::calls::{cut, delete_with_instance, join, tag, untag};
pub use self::describe::{describe, types_with_local_disks};
use crate::Cloud;
use crate::call::{Call, Service};
use crate::credentials::{Keys, WebIdentity};
use crate::transport::{self, Error, Fate, Reply};

const FORM: &str = "application/x-www-form-urlencoded; charset=utf-8";

/// Lists that the SDKs, and so the scheduler, name differently from EC2's forms.
const FORM_NAMES: [(&str, &str); 3] = [
    ("InstanceIds.", "InstanceId."),
    ("Groups.", "SecurityGroupId."),
    ("PrivateIpAddresses.", "PrivateIpAddress."),
];

/// The partition's name and its domain.
fn partition(region: &str) -> (&'static str, &'static str) {
    match region.split('-').collect::<Vec<_>>()[..] {
        ["cn", ..] => ("aws-cn", "amazonaws.com.cn"),
        ["eusc", ..] => ("aws-eusc", "amazonaws.eu"),
        ["us", "gov", ..] => ("aws-us-gov", "amazonaws.com"),
        _ => ("aws", "amazonaws.com"),
    }
}

fn url(cloud: &Cloud, service: &str) -> Result<Url, Error> {
    let region = &cloud.place.region;
    let (_, domain) = partition(region);
    cloud.url(&format!("{service}.{region}.{domain}"))
}

struct Request {
    service: &'static str,
    method: Method,
    url: Url,
    content_type: &'static str,
    body: String,
}

impl Request {
    fn form(cloud: &Cloud, call: &Call) -> Result<Self, Error> {
        let (service, version) = match call.service {
            Service::Tokens => ("sts", "2011-06-15"),
            Service::Compute | Service::Network => ("ec2", "2016-11-15"),
        };
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("Action", call.action);
        form.append_pair("Version", version);
        for (name, value) in call.parameters() {
            let renamed = FORM_NAMES.iter().find_map(|(in_sdk, in_form)| {
                Some(format!("{in_form}{}", name.strip_prefix(in_sdk)?))
            });
            form.append_pair(&renamed.unwrap_or(name), &value);
        }
        Ok(Self {
            service,
            method: Method::POST,
            url: url(cloud, service)?,
            content_type: FORM,
            body: form.finish(),
        })
    }

    fn unsigned(self, cloud: &Cloud) -> RequestBuilder {
        let request = cloud.http.request(self.method, self.url);
        request
            .header(CONTENT_TYPE, self.content_type)
            .body(self.body)
    }

    fn signature(&self, region: &str, keys: Keys) -> anyhow::Result<Vec<(String, String)>> {
        let credentials = aws_credential_types::Credentials::new(
            keys.id,
            keys.secret,
            keys.token,
            None,
            "faultd",
        );
        let identity = credentials.into();
        let parameters = SigningParams::builder()
            .identity(&identity)
            .region(region)
            .name(self.service)
            .time(SystemTime::now())
            .settings(SigningSettings::default())
            .build()?;
        let signable = SignableRequest::new(
            self.method.as_str(),
            self.url.as_str(),
            [(CONTENT_TYPE.as_str(), self.content_type)].into_iter(),
            SignableBody::Bytes(self.body.as_bytes()),
        )?;
        let signed = sign(signable, &parameters.into())?;
        let headers = signed.output().headers();
        Ok(headers
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect())
    }

    async fn send(self, cloud: &Cloud, action: &str, keys: &Keys) -> Result<Reply, Error> {
        let signature = self
            .signature(&cloud.place.region, keys.clone())
            .map_err(|error| Error::new(Fate::Refused, format!("cannot sign {action}: {error}")))?;
        let mut request = self.unsigned(cloud);
        for (name, value) in signature {
            request = request.header(name, value);
        }
        transport::send(action, request).await
    }
}

/// EC2 puts its error inside `Errors`, and STS does not.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Failure {
    errors: Option<Box<Failure>>,
    error: Vec<Cause>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Cause {
    code: String,
    message: String,
}

fn body_of(action: &str, reply: Reply, secrets: &[&str]) -> Result<String, Error> {
    if reply.status.is_success() {
        return Ok(reply.body);
    }
    let failure: Failure = quick_xml::de::from_str(&reply.body).unwrap_or_default();
    let causes = failure.errors.map_or(failure.error, |inner| inner.error);
    let Cause { code, message } = causes.into_iter().next().unwrap_or_default();
    Err(Error::answered(
        action,
        reply.status,
        &code,
        &message,
        secrets,
    ))
}

fn parse<T: DeserializeOwned>(action: &str, body: &str) -> Result<T, Error> {
    quick_xml::de::from_str(body).map_err(|_| Error::unreadable(action))
}

pub async fn send(cloud: &Cloud, call: &Call) -> Result<String, Error> {
    let keys = cloud.keys().await?;
    let request = Request::form(cloud, call)?;
    let reply = request.send(cloud, call.action, &keys).await?;
    let body = body_of(call.action, reply, &keys.secrets())?;
    // A proxy's page of its own must not pass for a yes, or for an empty list.
    if !body.contains(&format!("<{}Response", call.action)) {
        return Err(Error::unreadable(call.action));
    }
    Ok(body)
}

pub async fn account(cloud: &Cloud) -> Result<String, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Response {
        get_caller_identity_result: Identity,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Identity {
        account: String,
    }
    let call = Call::new("GetCallerIdentity", json!({})).to(Service::Tokens);
    let response: Response = parse(call.action, &send(cloud, &call).await?)?;
    Ok(response.get_caller_identity_result.account)
}

pub async fn assume_role(
    cloud: &Cloud,
    identity: &WebIdentity,
    token: &str,
) -> Result<Keys, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Response {
        assume_role_with_web_identity_result: Session,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Session {
        credentials: Issued,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Issued {
        access_key_id: String,
        secret_access_key: String,
        session_token: String,
        expiration: Timestamp,
    }
    let input = json!({
        "RoleArn": identity.role,
        "RoleSessionName": "faultd",
        "WebIdentityToken": token,
    });
    let call = Call::new("AssumeRoleWithWebIdentity", input).to(Service::Tokens);
    let request = Request::form(cloud, &call)?.unsigned(cloud);
    let reply = transport::send(call.action, request).await?;
    let response: Response = parse(call.action, &body_of(call.action, reply, &[token])?)?;
    let issued = response.assume_role_with_web_identity_result.credentials;
    Ok(Keys {
        id: issued.access_key_id,
        secret: issued.secret_access_key,
        token: Some(issued.session_token),
        expiry: Some(issued.expiration),
    })
}
