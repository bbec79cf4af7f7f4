//! `blade check`, and the queries about the node.

use faultd_proto::chaosblade::{Flags, ILLEGAL, Mistake, mistake};
use faultd_proto::text::{printable, quoted};
use faultd_proto::v1::{CheckRequest, CheckResponse};
use serde_json::Value;

use super::{ACTION_FAILED, Blade};
use crate::cli::render;

impl Blade {
    pub async fn check(&self, is_for_java: bool, mut flags: Flags) -> Result<String, Mistake> {
        let objects = flags.take("object").unwrap_or("jdk,tools".into());
        flags.finish("check")?;
        let mut api = self.client.api();
        let reply = self.client.call(api.check(CheckRequest::default())).await?;
        let mut text = String::new();
        for object in objects.split(',').filter(|_| is_for_java) {
            text += &java_line(object.trim(), &reply)?;
        }
        Ok(text + &render::check(&reply))
    }
}

/// The agent attaches by itself, so each object is as good as its faults in a JVM are.
fn java_line(object: &str, reply: &CheckResponse) -> Result<String, Mistake> {
    let subject = match object {
        "jdk" => "jdk version",
        "tools" => "tools.jar",
        _ => {
            let object = quoted(object);
            return mistake(
                ILLEGAL,
                format!("illegal `object` parameter value: {object}; give jdk or tools"),
            );
        }
    };
    let support = reply.faults.iter().find(|one| one.fault == "jvm-method");
    Ok(match support {
        Some(support) if support.available => {
            format!("[success] check {subject} success! faultd needs none on this machine\n")
        }
        Some(support) => format!("[failed] {}\n", printable(&support.reason)),
        None => "[failed] this agent has no faults for a JVM; upgrade it\n".to_owned(),
    })
}

pub fn mount_points() -> Result<Value, Mistake> {
    from_node("mounts", |line| {
        line.starts_with('/').then(|| line.split(' ').nth(1))?
    })
}

pub fn interfaces() -> Result<Value, Mistake> {
    from_node("net/dev", |line| Some(line.split_once(':')?.0.trim()))
}

/// Through PID 1, so that it is the node's also from inside the agent's pod.
fn from_node(file: &str, pick: fn(&str) -> Option<&str>) -> Result<Value, Mistake> {
    let bytes = std::fs::read(format!("/proc/1/{file}")).or_else(|error| {
        mistake(
            ACTION_FAILED,
            format!("cannot read /proc/1/{file}: {error}"),
        )
    })?;
    Ok(String::from_utf8_lossy(&bytes)
        .lines()
        .filter_map(pick)
        .map(|name| name.replace("\\040", " "))
        .collect())
}
