//! ChaosBlade's cloud actions and their flags, as faults.

use std::time::Duration;

use faultd_proto::Invalid;
use faultd_proto::chaosblade::{Flags, ILLEGAL, MISSING, Mistake, UNSUPPORTED, mistake};
use faultd_proto::text::quoted;

use crate::credentials::Names;
use crate::fault::check_id;
use crate::{Action, Credentials, Fault, Place, Provider, Selection};

/// Also the time of a fault that names none.
const MAX_DURATION: Duration = Duration::from_hours(24);

pub struct Request {
    pub place: Place,
    pub fault: Fault,
    pub selection: Selection,
    /// `None` for a reboot.
    pub duration: Option<Duration>,
    pub has_timeout: bool,
    pub without_backstop: bool,
    pub allows_scaling_group: bool,
}

pub fn illegal(error: Invalid) -> Mistake {
    Mistake {
        code: ILLEGAL,
        message: format!("illegal parameter value: {error}"),
    }
}

fn required(flags: &mut Flags, name: &str) -> Result<String, Mistake> {
    match flags.take(name) {
        Some(value) => Ok(value.trim().to_owned()),
        None => mistake(MISSING, format!("less parameter: `{name}`")),
    }
}

/// ChaosBlade's own ways to give keys. They are taken out of the flags before those are stored.
#[derive(Default)]
pub struct GivenKeys {
    id: Option<String>,
    secret: Option<String>,
}

impl GivenKeys {
    pub fn take(flags: &mut Flags) -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        // An empty flag stays empty, so that it cannot lead to other keys.
        Self {
            id: flags.0.remove("accessKeyId").or(variable("ACCESS_KEY_ID")),
            secret: flags
                .0
                .remove("accessKeySecret")
                .or(variable("ACCESS_KEY_SECRET")),
        }
    }

    /// The provider's usual variables, as these keys would set them.
    pub fn variables(&self, provider: Provider) -> Vec<(&'static str, String)> {
        if self.id.is_none() && self.secret.is_none() {
            return Vec::new();
        }
        let names = Names::of(provider);
        vec![
            (names.id, self.id.clone().unwrap_or_default()),
            (names.secret, self.secret.clone().unwrap_or_default()),
            // A token in the environment belongs to other keys.
            (names.token, String::new()),
        ]
    }

    pub fn credentials(&self, provider: Provider) -> Result<Credentials, Invalid> {
        let given = self.variables(provider);
        if given.is_empty() {
            return Credentials::from_environment(provider);
        }
        let is_blank = |key: &Option<String>| key.as_ref().is_none_or(|key| key.trim().is_empty());
        if is_blank(&self.id) || is_blank(&self.secret) {
            return Err(Invalid("give both accessKeyId and accessKeySecret".into()));
        }
        Credentials::from_keys(provider, |name| {
            let found = given.iter().find(|(key, _)| *key == name);
            found.map_or(std::env::var(name).ok(), |(_, value)| Some(value.clone()))
        })
    }
}

/// The fault that an action and its `--type` mean, and whether it is the inverse.
fn action_of(provider: Provider, action: &str, kind: &str) -> Result<(Action, bool), Mistake> {
    let found = match (action, kind) {
        ("ecs", "stop" | "start") => (Action::InstanceStop, kind == "start"),
        ("ecs", "reboot") => (Action::InstanceReboot, false),
        ("disk", "detach" | "attach") => (Action::DiskDetach, kind == "attach"),
        ("networkInterface", "detach" | "attach") => (Action::InterfaceDetach, kind == "attach"),
        ("privateIp", "unassign") => (Action::PrivateAddressUnbind, false),
        ("publicIp", "unassociateEip") => (Action::ElasticAddressUnbind, false),
        ("publicIp", "associateEip") => (Action::ElasticAddressUnbind, true),
        ("securityGroup", "remove" | "join") => (Action::SecurityGroupLeave, kind == "join"),
        ("publicIp", "release" | "associate") | ("vSwitch", _) => {
            let why = "is refused, because the address or the vSwitch could not be had again";
            return mistake(UNSUPPORTED, format!("`{action} --type {kind}` {why}"));
        }
        _ => {
            let line = quoted(&format!("{provider} {action} --type {kind}"));
            let message = format!("{line} is not supported by faultd; see `blade help`");
            return mistake(UNSUPPORTED, message);
        }
    };
    // ChaosBlade has these for Aliyun only, so they have no flag for AWS's device or index.
    if provider == Provider::Aws && matches!(kind, "attach" | "associateEip") {
        let message = format!("`--type {kind}` is for Aliyun; `blade destroy` undoes a fault");
        return mistake(UNSUPPORTED, message);
    }
    Ok(found)
}

fn tags(text: &str) -> Result<Selection, Mistake> {
    let tag = |pair: &str| match pair.split_once('=') {
        Some((key, value)) => Ok((key.trim().to_owned(), value.trim().to_owned())),
        None => Err(illegal(Invalid(format!(
            "{} is not KEY=VALUE",
            quoted(pair)
        )))),
    };
    Ok(Selection::Tags(
        text.split(',').map(tag).collect::<Result<_, _>>()?,
    ))
}

pub fn request(
    provider: Provider,
    action_name: &str,
    mut flags: Flags,
) -> Result<Request, Mistake> {
    let kind = required(&mut flags, "type")?;
    let (action, is_reversed) = action_of(provider, action_name, &kind)?;
    let place = Place::new(provider, &required(&mut flags, "regionId")?).map_err(illegal)?;
    let (id_flag, part) = match action {
        Action::InstanceStop | Action::InstanceReboot => ("instances", String::new()),
        Action::DiskDetach => ("diskId", String::new()),
        Action::InterfaceDetach => ("networkInterfaceId", String::new()),
        Action::ElasticAddressUnbind => ("allocationId", String::new()),
        Action::PrivateAddressUnbind => (
            "networkInterfaceId",
            required(&mut flags, "privateIpAddress")?,
        ),
        Action::SecurityGroupLeave => (
            "networkInterfaceId",
            required(&mut flags, "securityGroupId")?,
        ),
    };
    let mut fault = Fault::new(action, &part).map_err(illegal)?;
    fault.is_reversed = is_reversed;
    fault.accepts_loss = flags.switch("accept-loss")?;
    let mut ids = flags.list(id_flag);
    let is_attaching = is_reversed && !matches!(kind.as_str(), "start" | "join");
    let instance = match action {
        Action::InstanceStop | Action::InstanceReboot => None,
        _ if is_attaching => Some(required(&mut flags, "instanceId")?),
        _ => flags.take("instanceId").map(|id| id.trim().to_owned()),
    };
    if let Some(instance) = instance {
        check_id(&instance).map_err(illegal)?;
        if action == Action::SecurityGroupLeave && ids.is_empty() {
            ids.push(instance.clone());
            fault.is_primary_only = true;
        }
        fault.instance = instance;
    }
    if action == Action::ElasticAddressUnbind {
        // ChaosBlade takes it, and goes by the allocation alone.
        flags.take("publicIpAddress");
    }
    let selection = match (flags.take("tags"), ids.is_empty()) {
        (None, false) => Selection::Ids(ids),
        (Some(text), true) => tags(&text)?,
        (None, true) => return mistake(MISSING, format!("less parameter: `{id_flag}|tags`")),
        (Some(_), false) => {
            return mistake(ILLEGAL, format!("give `{id_flag}` or `tags`, not both"));
        }
    };
    selection.validate().map_err(illegal)?;
    let timeout = flags.timeout()?;
    let duration = timeout.unwrap_or(MAX_DURATION);
    if duration > MAX_DURATION {
        return mistake(ILLEGAL, "illegal `timeout` parameter value; give up to 24h");
    }
    let request = Request {
        place,
        fault,
        selection,
        duration: (!action.is_one_shot()).then_some(duration),
        has_timeout: timeout.is_some(),
        without_backstop: flags.switch("without-backstop")?,
        allows_scaling_group: flags.switch("allow-scaling-group")?,
    };
    flags.finish(&format!("{provider} {action_name}"))?;
    Ok(request)
}
