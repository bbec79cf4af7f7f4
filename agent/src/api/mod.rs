//! The gRPC API, on a Unix socket and on TCP with mutual TLS.

mod access;
mod service;
mod status;
mod tls;

use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use faultd_proto::v1::agent_service_server::AgentServiceServer;
use faultd_proto::{MAX_REQUEST_BYTES, schema};
use tokio::net::UnixListener;
use tonic::service::{InterceptorLayer, Routes};
use tonic::transport::Server;

pub use self::access::Roles;
pub use self::service::Service;
pub use self::tls::{Tls, TlsSettings};

/// Above the limit on experiments, so that Recover and Halt get through a connection full of Injects.
const MAX_STREAMS: u32 = 4096;

/// Finds a caller that has vanished with a watch open.
const KEEPALIVE: Duration = Duration::from_secs(60);

/// Fails if another agent serves at `path`.
pub fn check_vacant(path: &Path) -> anyhow::Result<()> {
    ensure!(
        std::os::unix::net::UnixStream::connect(path).is_err(),
        "another agent serves on {}; stop it, or give this one its own --socket",
        path.display()
    );
    let is_other_file = path.symlink_metadata().is_ok_and(|found| !found.file_type().is_socket());
    ensure!(!is_other_file, "{} exists and is not a socket; give another --socket", path.display());
    Ok(())
}

/// The process's umask makes the socket root's alone.
pub fn bind(path: &Path) -> anyhow::Result<UnixListener> {
    let bind = || {
        std::fs::create_dir_all(path.with_file_name(""))?;
        let _ = std::fs::remove_file(path);
        UnixListener::bind(path)
    };
    bind().with_context(|| format!("cannot listen on {}", path.display()))
}

pub async fn serve(
    service: Service,
    unix: UnixListener,
    tls: Option<Tls>,
    roles: Roles,
) -> anyhow::Result<()> {
    let (health, health_service) = tonic_health::server::health_reporter();
    health.set_serving::<AgentServiceServer<Service>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .include_reflection_service(false)
            .register_encoded_file_descriptor_set(tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(
                tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET,
            )
            .register_encoded_file_descriptor_set(schema::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let routes =
        Routes::new(AgentServiceServer::new(service).max_decoding_message_size(MAX_REQUEST_BYTES))
            .add_service(health_service)
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?);
    let mut server = Server::builder()
        .max_concurrent_streams(MAX_STREAMS)
        .http2_keepalive_interval(Some(KEEPALIVE))
        .layer(InterceptorLayer::new(move |request| roles.identify(request)));

    let local = server
        .add_routes(routes.clone())
        .serve_with_incoming(tokio_stream::wrappers::UnixListenerStream::new(unix));
    match tls {
        Some(tls) => drop(tokio::try_join!(
            local,
            server.add_routes(routes).serve_with_incoming(tls.incoming())
        )?),
        None => local.await?,
    }
    Ok(())
}
