//! The log format and the metrics endpoint that the agent and the operator share.

mod newcomers;

use std::convert::Infallible;
use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hyper::{Response, StatusCode, header};
use hyper_util::rt::TokioIo;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

pub use self::newcomers::Newcomers;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// JSON lines, one to a write: our own from `level` up, and every audit line.
pub fn start_logs(level: tracing::Level, output: impl Write + Send + 'static) {
    let lines = tracing_subscriber::fmt::layer()
        .json()
        .flatten_event(true)
        .with_writer(Mutex::new(output))
        .log_internal_errors(false);
    let ours = Targets::new().with_targets([("faultd", level), ("audit", tracing::Level::INFO)]);
    tracing_subscriber::registry().with(lines).with(ours).init();
}

/// As [`serve`], for a program that is ready whenever it runs.
pub async fn serve_metrics(
    listener: TcpListener,
    gather: impl Fn() -> Registry + Send + Sync + 'static,
) {
    serve(listener, gather, || Ok(())).await;
}

/// Serves `/metrics`, `/healthz` and `/readyz` over plain HTTP, for ever. `readiness` fails with
/// the reason why the program is not ready.
pub async fn serve(
    listener: TcpListener,
    gather: impl Fn() -> Registry + Send + Sync + 'static,
    readiness: impl Fn() -> Result<(), String> + Send + Sync + 'static,
) {
    let gather = Arc::new(gather);
    let readiness = Arc::new(readiness);
    let mut newcomers = Newcomers::new(listener, REQUEST_TIMEOUT);
    loop {
        let gather = gather.clone();
        let readiness = readiness.clone();
        let answer = move |request: hyper::Request<_>| {
            let (status, kind, body) = match request.uri().path() {
                "/metrics" => {
                    let mut text = String::new();
                    let _ = prometheus_client::encoding::text::encode(&mut text, &gather());
                    (
                        StatusCode::OK,
                        "application/openmetrics-text; version=1.0.0; charset=utf-8",
                        text,
                    )
                }
                "/healthz" => (StatusCode::OK, "text/plain", "ok\n".to_owned()),
                "/readyz" => match readiness() {
                    Ok(()) => (StatusCode::OK, "text/plain", "ok\n".to_owned()),
                    Err(reason) => (StatusCode::SERVICE_UNAVAILABLE, "text/plain", reason + "\n"),
                },
                _ => (
                    StatusCode::NOT_FOUND,
                    "text/plain",
                    "try /metrics, /healthz or /readyz\n".to_owned(),
                ),
            };
            let mut response = Response::new(body);
            *response.status_mut() = status;
            response
                .headers_mut()
                .insert(header::CONTENT_TYPE, header::HeaderValue::from_static(kind));
            std::future::ready(Ok::<_, Infallible>(response))
        };
        let mut http = hyper::server::conn::http1::Builder::new();
        http.keep_alive(false).max_buf_size(16 << 10);
        newcomers
            .admit(async move |stream| {
                let service = hyper::service::service_fn(answer);
                let _ = http.serve_connection(TokioIo::new(stream), service).await;
            })
            .await;
    }
}
