//! ChaosBlade's flags for reaching a cluster.

use std::path::PathBuf;
use std::time::Duration;

use faultd_proto::chaosblade::{Flags, ILLEGAL, Mistake, mistake};
use faultd_proto::quantity;
use http::Uri;

use super::{K8S_FAILED, failed};
use crate::cluster::connect;
use crate::plugin::Session;

const DEFAULT_WAIT: Duration = Duration::from_secs(20);

fn keeps_secrets(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default();
    url.scheme_str() == Some("https") || connect::is_loopback(host)
}

/// With the cluster's address.
pub async fn session(flags: &mut Flags) -> Result<(Session, String), Mistake> {
    let file = flags.take("kubeconfig").map(PathBuf::from);
    let mut config = match flags.take("kubectl-proxy").map(|url| url.parse::<Uri>()) {
        Some(Ok(url)) if url.scheme().is_some() => kube::Config::new(url),
        Some(_) => {
            return mistake(
                ILLEGAL,
                "illegal `kubectl-proxy` parameter value; write it as in http://127.0.0.1:8001",
            );
        }
        None => connect::find(file.as_deref(), None).await.map_err(failed)?,
    };
    let cluster = config.cluster_url.to_string();
    if let Some(token) = flags.take("token") {
        if !keeps_secrets(&config.cluster_url) {
            return mistake(
                ILLEGAL,
                format!("the token would go to {cluster} in the clear; use https"),
            );
        }
        config.auth_info = Default::default();
        config.auth_info.token = Some(token.trim().into());
    }
    // Elsewhere, the Experiment would seem to be gone.
    if let Some(noted) = flags.take("cluster").filter(|noted| *noted != cluster) {
        return mistake(
            K8S_FAILED,
            format!(
                "it was made in the cluster at {noted}, and this is {cluster}; give --kubeconfig"
            ),
        );
    }
    let wait = flags.take("waiting-time").map(|text| {
        let seconds = text.trim().parse().map(Duration::from_secs);
        seconds.or_else(|_| quantity::duration(&text))
    });
    let timeout = wait.unwrap_or(Ok(DEFAULT_WAIT)).or_else(|error| {
        mistake(
            ILLEGAL,
            format!("illegal `waiting-time` parameter value: {error}"),
        )
    })?;
    let namespace = config.default_namespace.clone();
    let session = Session::open(config, namespace).map_err(failed)?;
    Ok((Session { timeout, ..session }, cluster))
}
