//! What a service mesh has put into a pod, known by the ports that its proxy listens on.

use std::collections::BTreeSet;

use crate::linux::connections::Connection;

/// In a pod of Istio's ambient mode, all traffic with other such pods passes through this port.
pub const AMBIENT_TUNNEL_PORT: u16 = 15008;

/// Where the pod's connections are redirected: by Istio, Kuma and Consul, and by Linkerd.
const OUTBOUND_PORTS: [u16; 2] = [15001, 4140];

/// Where connections to the pod are redirected: by Istio and Kuma, and by Linkerd.
const INBOUND_PORTS: [u16; 2] = [ISTIO_INBOUND_PORT, 4143];
const ISTIO_INBOUND_PORT: u16 = 15006;

const ROOT: u32 = 0;
const ISTIO_USER: u32 = 1337;

/// The users whose connections are a sidecar's. They repeat what the application has sent.
pub fn sidecar_users(listeners: &[Connection]) -> BTreeSet<u32> {
    let is_sidecars = |listener: &&Connection| {
        let port = listener.local.port();
        OUTBOUND_PORTS.contains(&port) || INBOUND_PORTS.contains(&port)
    };
    // A proxy may listen as root and connect as its own user. Root is never spared, because the
    // application may run as root too.
    let user = |listener: &Connection| match listener.user {
        ROOT => ISTIO_USER,
        user => user,
    };
    listeners.iter().filter(is_sidecars).map(user).collect()
}

/// The ports on which a sidecar takes connections that were meant for other ports.
pub fn inbound_ports(listeners: &[Connection]) -> BTreeSet<u16> {
    let ports = listeners.iter().map(|listener| listener.local.port());
    ports.filter(|port| INBOUND_PORTS.contains(port)).collect()
}

/// Whether a call that the sidecar makes to its own pod is redirected into that sidecar again, as
/// when a Service leads back to its caller. Such a call is not yet plain text.
pub fn sidecar_reenters(listeners: &[Connection]) -> bool {
    inbound_ports(listeners).contains(&ISTIO_INBOUND_PORT)
}
