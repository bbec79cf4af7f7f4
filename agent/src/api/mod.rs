//! The gRPC API, on a Unix socket and on TCP with mutual TLS.

mod access;
mod connections;
mod reflection;
mod rehearsal;
mod service;
mod socket;
mod status;
mod survey;
mod tls;

use std::sync::Arc;
use std::time::Duration;

use faultd_proto::MAX_REQUEST_BYTES;
use faultd_proto::v1::agent_service_server::AgentServiceServer;
use faultd_proto::v1::rehearsal_service_server::RehearsalServiceServer;
use tonic::service::{InterceptorLayer, Routes};
use tonic::transport::Server;

pub use self::access::{Roles, names_in};
use self::rehearsal::Rehearsals;
use self::service::Service;
pub use self::socket::Socket;
pub use self::tls::{Tls, TlsSettings};
use crate::metrics::Requests;
use crate::node::NodeEngine;

/// Above the limit on experiments, so that Recover and Halt get through a connection full of
/// Injects.
const MAX_STREAMS: u32 = 4096;

/// Finds a caller that has vanished with a watch open.
const KEEPALIVE: Duration = Duration::from_secs(60);

pub async fn serve(
    engine: Arc<NodeEngine>,
    requests: Requests,
    unix: Socket,
    tls: Option<Tls>,
    roles: Roles,
) -> anyhow::Result<()> {
    let (health, health_service) = tonic_health::server::health_reporter();
    health.set_serving::<AgentServiceServer<Service>>().await;
    let agent = AgentServiceServer::new(Service::new(engine.clone(), requests));
    let rehearsals = RehearsalServiceServer::new(Rehearsals::new(engine));
    let routes = Routes::new(agent.max_decoding_message_size(MAX_REQUEST_BYTES))
        .add_service(rehearsals.max_decoding_message_size(MAX_REQUEST_BYTES))
        .add_service(health_service);
    let routes = reflection::add_to(routes);
    let mut server = Server::builder()
        .max_concurrent_streams(MAX_STREAMS)
        .http2_keepalive_interval(Some(KEEPALIVE))
        .layer(InterceptorLayer::new(move |request| {
            roles.identify(request)
        }));

    // A limit for each, so that remote clients cannot push out the node's own.
    let limit = connections::limit();
    let local = connections::bounded(unix.incoming(), limit);
    let local = server.add_routes(routes.clone()).serve_with_incoming(local);
    let Some(tls) = tls else {
        return Ok(local.await?);
    };
    let remote = connections::bounded(tls.incoming(), limit);
    tokio::try_join!(local, server.add_routes(routes).serve_with_incoming(remote))?;
    Ok(())
}
