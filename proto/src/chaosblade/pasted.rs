//! Values as people paste them from other tools' output, in the form that ChaosBlade documents.

use super::Flags;

const PORT_FLAGS: [&str; 5] = [
    "port",
    "local-port",
    "remote-port",
    "source-port",
    "destination-port",
];

/// Lists that `pidof`, `pgrep` and `hostname -I` part by white space.
const LISTS: [&str; 6] = [
    "pid",
    "cpu-list",
    "destination-ip",
    "source-ip",
    "exclude-ip",
    "exclude-port",
];

/// Without the runtime's name, which a pod's status puts before it.
pub fn container_id(text: &str) -> &str {
    let text = text.trim();
    text.split_once("://").map_or(text, |(_, id)| id)
}

/// Without the kind, which `kubectl get -o name` puts before it.
pub fn object_name(text: &str) -> &str {
    let mut kinds = ["pod/", "pods/", "node/", "nodes/", "namespace/"].into_iter();
    kinds
        .find_map(|kind| text.strip_prefix(kind))
        .unwrap_or(text)
}

/// Without what `ip link` prints after it, as in `eth0@if12:`.
pub fn interface_name(text: &str) -> &str {
    let name = text.split('@').next().unwrap_or_default();
    name.trim().trim_end_matches(':')
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|next: char| next == ',' || next.is_whitespace());
    parts.filter(|item| !item.is_empty())
}

pub(super) fn respell(target: &str, flags: &mut Flags) {
    for (name, value) in &mut flags.0 {
        if LISTS.contains(&name.as_str()) || PORT_FLAGS.contains(&name.as_str()) {
            // In `80 - 90`, the spaces part nothing.
            *value = Vec::from_iter(items(&value.replace(" - ", "-"))).join(",");
        } else if name == "interface" {
            *value = Vec::from_iter(items(value).map(interface_name)).join(",");
        }
    }
    let protocol = take_protocol(flags);
    if let Some(protocol) = protocol.filter(|_| target == "network") {
        flags.0.entry("protocol".into()).or_insert(protocol);
    }
}

/// Takes the `/tcp` from each `8080/tcp`, if all the ports have the same.
fn take_protocol(flags: &mut Flags) -> Option<String> {
    let lists = PORT_FLAGS.iter().filter_map(|name| flags.0.get(*name));
    let protocols: Vec<_> = lists
        .flat_map(|list| items(list))
        .map(|port| Some(port.split_once('/')?.1.to_lowercase()))
        .collect();
    let protocol = protocols.first()?.clone()?;
    let is_shared = protocols.iter().all(|other| *other == protocols[0]);
    if !is_shared || !["tcp", "udp"].contains(&protocol.as_str()) {
        return None;
    }
    for name in PORT_FLAGS {
        if let Some(list) = flags.0.get_mut(name) {
            *list = list.to_lowercase().replace(&format!("/{protocol}"), "");
        }
    }
    Some(protocol)
}
