//! What `faultd_telemetry` exported in 0.1.0.

fn newcomers_new(
    listener: tokio::net::TcpListener,
    patience: std::time::Duration,
) -> faultd_telemetry::Newcomers {
    faultd_telemetry::Newcomers::new(listener, patience)
}
async fn newcomers_admit<Greeting: Future<Output = ()> + Send + 'static>(
    this: &mut faultd_telemetry::Newcomers,
    greet: impl FnOnce(tokio::net::TcpStream) -> Greeting,
) {
    faultd_telemetry::Newcomers::admit(this, greet).await;
}
fn newcomers_traits(it: faultd_telemetry::Newcomers) -> impl Send + Sync {
    it
}
fn start_logs(level: tracing::Level, output: impl std::io::Write + Send + 'static) {
    faultd_telemetry::start_logs(level, output);
}
async fn serve_metrics(
    listener: tokio::net::TcpListener,
    gather: impl Fn() -> prometheus_client::registry::Registry + Send + Sync + 'static,
) {
    faultd_telemetry::serve_metrics(listener, gather).await;
}
