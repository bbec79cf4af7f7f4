//! Asks CoreDNS for names, from a pod's network.

use std::net::UdpSocket;
use std::sync::LazyLock;
use std::time::Duration;

use crate::command::{finish, words};
use crate::pod::Pod;
use crate::servers::{BACKEND, COREDNS};
use crate::traffic::{IPV4, in_network};

#[derive(Debug)]
pub struct Dug {
    /// The response code, or `TIMEOUT`; then each address.
    pub outcome: String,
    pub milliseconds: f64,
}

/// `arguments` may hold several questions.
pub fn dig_all(from: &Pod, family: usize, arguments: &str) -> Vec<Dug> {
    LazyLock::force(&COREDNS);
    let shown = finish(&mut words(&format!(
        "nsenter -t {} -n dig @{} +tries=1 +time=2 {arguments}",
        from.sandbox_pid, BACKEND.pod.addresses[family]
    )));
    let mut replies: Vec<Dug> = Vec::new();
    for line in shown.stdout.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        let outcome = match (&words[..], replies.last_mut()) {
            ([_, "->>HEADER<<-", _, _, _, code, ..], _) => code.trim_end_matches(','),
            ([.., "timed", "out"], _) => "TIMEOUT",
            ([_, _, "IN", "A" | "AAAA", address], Some(reply)) => {
                reply.outcome += &format!(" {address}");
                continue;
            }
            ([_, "Query", "time:", time, _], Some(reply)) => {
                reply.milliseconds = time.parse().expect("a time");
                continue;
            }
            _ => continue,
        };
        replies.push(Dug {
            outcome: outcome.to_owned(),
            milliseconds: f64::NAN,
        });
    }
    assert!(!replies.is_empty(), "{shown:#?}");
    replies
}

pub fn dig(from: &Pod, family: usize, arguments: &str) -> Dug {
    dig_all(from, family, arguments).remove(0)
}

/// A query for the A record of a name.
fn query(name: &str) -> Vec<u8> {
    let mut message = vec![0, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0];
    for label in name.split('.') {
        message.push(label.len().try_into().expect("a short label"));
        message.extend(label.bytes());
    }
    message.extend([0, 0, 1, 0, 1]);
    message
}

/// A socket that stays open, as a long-lived resolver's does.
pub struct Resolver(UdpSocket);

impl Resolver {
    pub fn new(from: &Pod) -> Self {
        LazyLock::force(&COREDNS);
        let socket =
            in_network(from.sandbox_pid, || UdpSocket::bind("0.0.0.0:0")).expect("a socket");
        socket.connect(BACKEND.address(IPV4, 53)).expect("a route");
        socket
            .set_read_timeout(Some(Duration::from_secs(1)))
            .expect("a timeout");
        Self(socket)
    }

    pub fn send(&self, name: &str) {
        self.0.send(&query(name)).expect("the query leaves");
    }

    /// The code of the next response; `None` if there is none for a second.
    pub fn receive(&self) -> Option<u8> {
        let mut response = [0; 512];
        self.0.recv(&mut response).ok()?;
        Some(response[3] & 0xf)
    }

    pub fn ask(&self, name: &str) -> Option<u8> {
        self.send(name);
        self.receive()
    }
}
