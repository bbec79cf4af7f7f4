//! Which faults this node can run.

use faultd_proto::catalogue::{self, FaultKind};
use faultd_proto::v1::{CheckResponse, FaultSupport};

use crate::error::Doing;
use crate::fault::Reach;
use crate::linux::{cgroup, host, privileges};
use crate::plan::kind_of;
use crate::runtime::Containerd;
use crate::{Node, Result, faults};

struct Runtimes {
    /// Its name and version.
    cri: Result<String>,
    has_standalone: bool,
}

/// Returns what this kind of fault cannot do here, though it runs.
fn probe(kind: &FaultKind, runtimes: &Runtimes) -> Result<Vec<String>> {
    privileges::check()?;
    let traits = faults::traits(kind_of(&kind.blank())?);
    let needs_cri = match traits.reach {
        Reach::Kernel | Reach::Nothing => false,
        Reach::AnyRuntime => !runtimes.has_standalone,
        Reach::Cri => true,
    };
    if needs_cri {
        runtimes.cri.clone()?;
    }
    (traits.check_node)()?;
    (traits.limits)()
}

fn support(kind: &FaultKind, runtimes: &Runtimes) -> FaultSupport {
    let probed = probe(kind, runtimes);
    FaultSupport {
        fault: kind.name.clone(),
        available: probed.is_ok(),
        limits: probed.clone().unwrap_or_default(),
        reason: probed.err().map(|error| error.message).unwrap_or_default(),
    }
}

impl Node {
    /// Fills in what the node itself knows.
    pub async fn check(&self) -> Result<CheckResponse> {
        let runtimes = Runtimes {
            cri: self.cri.version().await,
            has_standalone: Containerd::running()
                .await
                .is_ok_and(|running| !running.is_empty()),
        };
        let probe_all = move || CheckResponse {
            faults: catalogue::kinds()
                .iter()
                .map(|kind| support(kind, &runtimes))
                .collect(),
            kernel: host::kernel_release(),
            cgroup: cgroup::layout_name().unwrap_or_default().to_owned(),
            runtime: runtimes.cri.unwrap_or_default(),
            ..Default::default()
        };
        tokio::task::spawn_blocking(probe_all)
            .await
            .doing("check the node")
    }
}
