//! Drills to start from. Their targets are examples, which the review shows up if they are not there.

use faultd_proto::{Invalid, human};
use serde_json::Value;

use super::draft;

pub struct Template {
    pub name: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    text: &'static str,
}

pub const ALL: [Template; 4] = [
    Template {
        name: "zone-outage",
        title: "A zone outage",
        summary: "Cut off an application's pods in one zone, and see that it is whole again soon.",
        text: include_str!("zone-outage.yaml"),
    },
    Template {
        name: "slow-dependency",
        title: "A slow dependency",
        summary: "Delay only the traffic to one Service, such as a database.",
        text: include_str!("slow-dependency.yaml"),
    },
    Template {
        name: "dns-failure",
        title: "A DNS failure",
        summary: "Fail every lookup that one pod makes.",
        text: include_str!("dns-failure.yaml"),
    },
    Template {
        name: "full-disk",
        title: "A full disk",
        summary: "Fill one pod's volume, and free it again.",
        text: include_str!("full-disk.yaml"),
    },
];

pub fn find(name: &str) -> Option<&'static Template> {
    ALL.iter().find(|template| template.name == name)
}

impl Template {
    pub fn draft(&self, namespace: &str) -> Result<Value, Invalid> {
        let resource = human::manifests(self.text.as_bytes())?.pop();
        draft::of_file(&resource.unwrap_or_default(), namespace)
    }
}
