//! AWSChaos.

use serde_json::json;

use super::experiment::Effect;
use crate::plugin::convert::fields::Fields;

pub fn effect(spec: &mut Fields) -> Effect {
    let mut id = spec.required_text("ec2Instance");
    let fault = match spec.text("action").as_deref() {
        Some("ec2-stop") => json!({"instanceStop": {}}),
        Some("ec2-restart") => json!({"instanceReboot": {}}),
        Some("detach-volume") => {
            id = spec.required_text("volumeID");
            spec.take("deviceName");
            spec.warn(
                "volumeID",
                "faultd detaches it from whichever instance has it, with no force, \
                 and puts it back as it was",
            );
            json!({"diskDetach": {}})
        }
        _ => {
            spec.error(
                "action",
                "it must be ec2-stop, ec2-restart or detach-volume",
            );
            json!({})
        }
    };
    for key in ["volumeID", "deviceName"] {
        spec.leave_out(key, "Chaos Mesh ignores it for this action");
    }
    spec.warn(
        "ec2Instance",
        "faultd refuses a resource that lacks the tag faultd:allow=true",
    );
    if fault.get("instanceReboot").is_none() {
        spec.warn(
            "action",
            "it is refused unless it can end with no operator: put FAULTD_BACKSTOP_ROLE_ARN \
             beside the keys, or add withoutBackstop",
        );
    }
    spec.leave_out(
        "endpoint",
        "faultd calls AWS itself, unless the chart's operator.extraEnv sets AWS_ENDPOINT_URL",
    );
    let secret = spec.text("secretName");
    if secret.is_some() {
        spec.warn(
            "secretName",
            "give the Secret the label faultd.io/allow=true",
        );
    }
    let region = spec.required_text("awsRegion");
    Effect {
        extra: json!({
            "selector": {"cloud": {"provider": "aws", "region": region, "ids": [id]}},
            "cloudSecret": secret,
        }),
        ..Effect::of(fault)
    }
}
