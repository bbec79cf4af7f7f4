//! The fleet's Nodes and Pods. kubectl would send them one by one, for minutes.

use std::net::Ipv4Addr;
use std::path::Path;

use faultd_tests::block_on;
use faultd_tests::command::read;
use futures_util::{StreamExt, stream};
use reqwest::{Certificate, Client, Method};
use serde_json::{Value, json};

const REQUESTS_AT_ONCE: usize = 32;

pub struct Api {
    client: Client,
    url: String,
    token: String,
}

/// As long as a name on EKS, because each victim's entry in the status holds one.
fn node_name(node: usize) -> String {
    format!("ip-10-200-100-{node:04}.eu-central-1.compute.internal")
}

fn loopback(network: u8, index: usize) -> Ipv4Addr {
    let first = Ipv4Addr::new(127, network, 0, 1).to_bits();
    Ipv4Addr::from_bits(first + u32::try_from(index).expect("a few thousand"))
}

pub fn agent_address(node: usize) -> Ipv4Addr {
    loopback(94, node)
}

impl Api {
    /// As the administrator of the cluster whose files are in `folder`.
    pub fn new(folder: &Path, port: u16) -> Self {
        #[allow(
            deprecated,
            reason = "ring is the provider that the product builds with"
        )]
        let _ = tokio_rustls::rustls::crypto::ring::default_provider().install_default();
        let authority = Certificate::from_pem(read(folder.join("ca.crt")).as_bytes());
        let client = Client::builder().tls_certs_only([authority.expect("a certificate")]);
        let tokens = read(folder.join("tokens"));
        Self {
            client: client.build().expect("a client"),
            url: format!("https://localhost:{port}"),
            token: tokens.split(',').next().expect("a token").to_owned(),
        }
    }

    async fn send(&self, method: Method, path: &str, body: String) -> String {
        let kind = match method {
            Method::PATCH => "application/merge-patch+json",
            _ => "application/json",
        };
        let request = self.client.request(method, format!("{}{path}", self.url));
        let request = request
            .bearer_auth(&self.token)
            .header("content-type", kind);
        let reply = request.body(body).send().await.expect("an answer");
        let status = reply.status();
        let text = reply.text().await.expect("a body");
        assert!(status.is_success(), "{path}: {text}");
        text
    }

    pub fn get(&self, path: &str) -> String {
        block_on(self.send(Method::GET, path, String::new()))
    }

    pub fn create(&self, path: &str, object: &Value) {
        block_on(self.send(Method::POST, path, object.to_string()));
    }

    async fn add_pod(&self, namespace: &str, metadata: Value, node: usize, address: Ipv4Addr) {
        let pods = format!("/api/v1/namespaces/{namespace}/pods");
        let status = format!("{pods}/{}/status", faultd_tests::text(&metadata["name"]));
        let containers = json!([{"name": "app", "image": "stand-in.invalid/nothing"}]);
        let spec = json!({"nodeName": node_name(node), "containers": containers});
        let pod = json!({"metadata": metadata, "spec": spec});
        self.send(Method::POST, &pods, pod.to_string()).await;
        let running = json!({"status": {"phase": "Running", "podIP": address}});
        self.send(Method::PATCH, &status, running.to_string()).await;
    }

    async fn add_node(&self, node: usize) {
        let labels = json!({"topology.kubernetes.io/zone": format!("zone-{}", node % 3)});
        let object = json!({"metadata": {"name": node_name(node), "labels": labels}});
        self.send(Method::POST, "/api/v1/nodes", object.to_string())
            .await;
        let labels =
            json!({"app.kubernetes.io/name": "faultd", "app.kubernetes.io/component": "agent"});
        let agent = json!({"name": format!("faultd-agent-{node}"), "labels": labels});
        self.add_pod("faultd", agent, node, agent_address(node))
            .await;
    }

    /// The victims are dealt to the nodes in turn.
    pub fn add_fleet(&self, nodes: usize, victims: usize) {
        let add_victim = |victim: usize| {
            let name = format!("checkout-7c9d8b6f54-{victim:05}");
            let metadata = json!({"name": name, "labels": {"app": "checkout"}});
            self.add_pod("shop", metadata, victim % nodes, loopback(97, victim))
        };
        let add_node = |node| self.add_node(node);
        block_on(stream::iter(0..nodes).for_each_concurrent(REQUESTS_AT_ONCE, add_node));
        block_on(stream::iter(0..victims).for_each_concurrent(REQUESTS_AT_ONCE, add_victim));
    }
}
