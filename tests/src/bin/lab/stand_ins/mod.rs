//! A cluster to look at, on a control plane with no nodes: Node and Pod objects, agents that only
//! keep records, and applications that answer as if those faults were real. Nothing is injected,
//! and everything listens on loopback.

mod objects;
mod shop;

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use faultd_tests::agent_stand_in::{StandIn, serve_all};
use faultd_tests::block_on;
use faultd_tests::command::write;

/// `folder` has the agents' certificate. The file `ready` appears there once all is served.
pub fn serve(folder: &Path, agent_port: u16, shop_port: u16) {
    let pods = Arc::new(objects::create(shop_port));
    let agents: Vec<_> = objects::NODES
        .iter()
        .map(|_| Arc::new(StandIn::new(pods.clone())))
        .collect();
    agents[objects::NODE_OF_THE_LEDGER].inject_by_hand("payments/ledger-1");
    let address = |index| (objects::agent_address(index), agent_port).into();
    let placed = agents.iter().cloned().zip((0..).map(address));
    serve_all(&folder.join("faultd-agent"), placed.collect());
    block_on(async {
        let mut servers = tokio::task::JoinSet::new();
        for (index, (_, app, _)) in objects::APPS.into_iter().enumerate() {
            let address: (Ipv4Addr, u16) = (objects::service_address(index), shop_port);
            let listener = tokio::net::TcpListener::bind(address)
                .await
                .expect("the shop's port is free");
            let server = axum::serve(listener, shop::application(app, agents.clone()));
            servers.spawn(async { server.await.expect("the shop serves") });
        }
        write(folder.join("ready"), "");
        let ended = servers.join_next().await;
        panic!("a stand-in has ended: {ended:?}");
    });
}
