//! Aliyun: ECS, VPC and STS, which take a query and answer in JSON.

mod calls;
mod describe;
mod sign;

use std::collections::BTreeMap;

use jiff::Timestamp;
use reqwest::Url;
use reqwest::header::{ACCEPT, AUTHORIZATION};
use serde_json::{Value, json};

pub use self::calls::{cut, join, tag, untag};
pub use self::describe::describe;
use crate::Cloud;
use crate::call::{Call, Service};
use crate::credentials::{Keys, WebIdentity};
use crate::transport::{self, Error, Fate, Reply};

/// A service's URL and its API's version.
fn locate(cloud: &Cloud, service: Service) -> Result<(Url, &'static str), Error> {
    let (name, version) = match service {
        Service::Compute => ("ecs", "2014-05-26"),
        Service::Network => ("vpc", "2016-04-28"),
        Service::Tokens => ("sts", "2015-04-01"),
    };
    let url = cloud.url(&format!("{name}.{}.aliyuncs.com", cloud.place.region))?;
    Ok((url, version))
}

fn now() -> String {
    format!("{:.0}", Timestamp::now())
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn read(action: &str, reply: &Reply, secrets: &[&str]) -> Result<String, Error> {
    let answer: Value = serde_json::from_str(&reply.body).unwrap_or_default();
    if !reply.status.is_success() {
        let code = text(&answer["Code"]);
        let reason = text(&answer["Message"]);
        return Err(Error::answered(
            action,
            reply.status,
            &code,
            &reason,
            secrets,
        ));
    }
    // A proxy's page of its own must not pass for a yes, or for an empty list.
    if !answer["RequestId"].is_string() {
        return Err(Error::unreadable(action));
    }
    Ok(reply.body.clone())
}

fn parse(action: &str, body: &str) -> Result<Value, Error> {
    serde_json::from_str(body).map_err(|_| Error::unreadable(action))
}

pub async fn send(cloud: &Cloud, call: &Call) -> Result<String, Error> {
    let keys = cloud.keys().await?;
    let (mut url, version) = locate(cloud, call.service)?;
    let mut parameters = call.parameters();
    if call.service != Service::Tokens {
        parameters.insert("RegionId".into(), cloud.place.region.clone());
    }
    url.set_query(Some(&sign::query(&parameters)));
    let mut headers = BTreeMap::from([
        ("host", url.authority().to_owned()),
        ("x-acs-action", call.action.to_owned()),
        ("x-acs-content-sha256", sign::hash("")),
        ("x-acs-date", now()),
        (
            "x-acs-signature-nonce",
            format!("{:032x}", fastrand::u128(..)),
        ),
        ("x-acs-version", version.to_owned()),
    ]);
    if let Some(token) = &keys.token {
        headers.insert("x-acs-security-token", token.clone());
    }
    let authorization = sign::authorization(&url, &headers, &keys).map_err(|error| {
        Error::new(
            Fate::Refused,
            format!("cannot sign {}: {error}", call.action),
        )
    })?;
    let mut request = cloud.http.post(url).body("");
    for (name, value) in headers {
        request = request.header(name, value);
    }
    let request = request
        .header(ACCEPT, "application/json")
        .header(AUTHORIZATION, authorization);
    let reply = transport::send(call.action, request).await?;
    read(call.action, &reply, &keys.secrets())
}

pub async fn account(cloud: &Cloud) -> Result<String, Error> {
    let call = Call::new("GetCallerIdentity", json!({})).to(Service::Tokens);
    let answer = parse(call.action, &send(cloud, &call).await?)?;
    Ok(text(&answer["AccountId"]))
}

pub async fn assume_role(
    cloud: &Cloud,
    identity: &WebIdentity,
    token: &str,
) -> Result<Keys, Error> {
    const ACTION: &str = "AssumeRoleWithOIDC";
    let (mut url, version) = locate(cloud, Service::Tokens)?;
    let input = json!({
        "Action": ACTION,
        "Version": version,
        "Format": "JSON",
        "Timestamp": now(),
        "RoleArn": identity.role,
        "RoleSessionName": "faultd",
        "OIDCProviderArn": identity.issuer,
        "OIDCToken": token,
    });
    url.set_query(Some(&sign::query(&Call::new(ACTION, input).parameters())));
    let reply = transport::send(ACTION, cloud.http.get(url)).await?;
    let answer = parse(ACTION, &read(ACTION, &reply, &[token])?)?;
    let field = |name: &str| {
        let value = answer["Credentials"][name].as_str().map(str::to_owned);
        value.ok_or_else(|| Error::unreadable(ACTION))
    };
    Ok(Keys {
        id: field("AccessKeyId")?,
        secret: field("AccessKeySecret")?,
        token: Some(field("SecurityToken")?),
        expiry: field("Expiration")?.parse().ok(),
    })
}
