//! A one-time EventBridge schedule that makes the inverse call if nobody is left to make it.

use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Request, partition, url};
use crate::Cloud;
use crate::call::Call;
use crate::transport::{Error, Fate, retried};

/// After the deadline, so that a live operator comes first.
const DELAY: SignedDuration = SignedDuration::from_secs(30);

/// The scheduler's own retries stop after this, when the call would be a surprise.
const MAX_LATENESS_SECONDS: u32 = 3600;

/// Follows from what the tags say, so that whoever finds them can delete the schedule.
fn name(uid: &str, resource: &str) -> String {
    let digest = Sha256::digest(format!("{uid}/{resource}"));
    format!("faultd-{}", hex::encode(&digest[..16]))
}

async fn send(
    cloud: &Cloud,
    action: &str,
    method: Method,
    name: &str,
    body: String,
) -> Result<(), Error> {
    let mut url = url(cloud, "scheduler")?;
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(["schedules", name]);
    }
    if method == Method::DELETE {
        // The SDKs always send one.
        let token = format!("{:032x}", fastrand::u128(..));
        url.query_pairs_mut().append_pair("clientToken", &token);
    }
    let request = Request {
        service: "scheduler",
        method,
        url,
        content_type: "application/json",
        body,
    };
    let keys = cloud.keys().await?;
    let reply = request.send(cloud, action, &keys).await?;
    if reply.status.is_success() {
        return Ok(());
    }
    let failure: Value = serde_json::from_str(&reply.body).unwrap_or_default();
    let kind = reply.headers.get("x-amzn-errortype");
    let kind = kind.and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    // A namespace may follow the code.
    let code = kind.split(':').next().unwrap_or_default();
    let reason = failure["Message"].as_str().or(failure["message"].as_str());
    Err(Error::answered(
        action,
        reply.status,
        code,
        reason.unwrap_or_default(),
        &keys.secrets(),
    ))
}

pub async fn arm(
    cloud: &Cloud,
    uid: &str,
    resource: &str,
    deadline: Timestamp,
    undo: &Call,
) -> Result<(), Error> {
    let Some(role) = &cloud.credentials.backstop_role else {
        let message = "the credentials no longer name a role for the backstop";
        return Err(Error::new(Fate::Refused, message.into()));
    };
    let (partition, _) = partition(&cloud.place.region);
    let (initial, rest) = undo.action.split_at(1);
    let target = format!(
        "arn:{partition}:scheduler:::aws-sdk:ec2:{}{rest}",
        initial.to_lowercase()
    );
    let time = deadline.saturating_add(DELAY).unwrap_or(deadline);
    let name = name(uid, resource);
    let schedule = json!({
        "ClientToken": name,
        "Description": format!("Undoes faultd's fault {uid} on {resource}"),
        "ScheduleExpression": time.strftime("at(%Y-%m-%dT%H:%M:%S)").to_string(),
        "ScheduleExpressionTimezone": "UTC",
        "FlexibleTimeWindow": {"Mode": "OFF"},
        "ActionAfterCompletion": "DELETE",
        "Target": {
            "Arn": target,
            "RoleArn": role,
            "Input": undo.input.to_string(),
            "RetryPolicy": {"MaximumEventAgeInSeconds": MAX_LATENESS_SECONDS},
        },
    });
    let body = schedule.to_string();
    match retried(|| send(cloud, "CreateSchedule", Method::POST, &name, body.clone())).await {
        // An earlier try has made it.
        Err(error) if error.code == "ConflictException" => Ok(()),
        result => result,
    }
}

pub async fn disarm(cloud: &Cloud, uid: &str, resource: &str) -> Result<(), Error> {
    let name = name(uid, resource);
    match retried(|| {
        send(
            cloud,
            "DeleteSchedule",
            Method::DELETE,
            &name,
            String::new(),
        )
    })
    .await
    {
        Err(error) if error.is_not_found() => Ok(()),
        result => result,
    }
}
