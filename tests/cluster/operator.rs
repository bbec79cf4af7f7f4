//! The operator: as the chart runs it, or as a process here that a test can kill and stall.

use std::fs::File;
use std::path::PathBuf;
use std::process::Child;
use std::sync::LazyLock;

use faultd_tests::command::{self, shell, words};
use faultd_tests::eventually;
use rustix::process::Signal;

use crate::cluster::{get, install, kubectl, work_dir};

pub fn scale_chart_operator(replicas: u32) {
    // The two-node lab has an installation of its own.
    if std::env::var("LAB_COUNT").as_deref() != Ok("2") {
        install();
    }
    kubectl(&format!(
        "-n faultd scale deployment/faultd-operator --replicas {replicas}"
    ));
    kubectl("-n faultd rollout status deployment/faultd-operator --timeout 180s");
    let pods = || {
        get("-n faultd pods -l app.kubernetes.io/component=operator")["items"]
            .as_array()
            .map_or(0, Vec::len)
    };
    eventually(60, "the other replicas are gone", || {
        pods() == replicas as usize
    });
}

/// Writes a Secret's files into a folder of the same name.
pub fn secret_folder(name: &str) -> PathBuf {
    let folder = work_dir().join(name);
    shell(&format!(
        "mkdir -p {0}; for file in tls.crt tls.key ca.crt; do kubectl -n faultd get secret \
         {name} -o json | jq -r \".data[\\\"$file\\\"]\" | base64 -d >{0}/$file; done",
        folder.display()
    ));
    folder
}

/// A kubeconfig with the chart's service account, so that its RBAC is what is tested.
static ITS_ACCOUNT: LazyLock<PathBuf> = LazyLock::new(|| {
    let file = work_dir().join("operator.kubeconfig");
    secret_folder("faultd-operator-tls");
    shell(&format!(
        "cp $KUBECONFIG {0}; kubectl --kubeconfig {0} config set-credentials admin --token \
         $(kubectl -n faultd create token faultd-operator --duration 2h)",
        file.display()
    ));
    file
});

pub struct Operator {
    child: Child,
    log: PathBuf,
}

impl Operator {
    pub fn start() -> Self {
        Self::start_with("")
    }

    pub fn start_with(flags: &str) -> Self {
        scale_chart_operator(0);
        Self::spawn("here", "", flags)
    }

    pub fn log(&self) -> String {
        command::read(&self.log)
    }

    /// The chart's own replicas must be gone.
    pub fn spawn(identity: &str, failpoint: &str, flags: &str) -> Self {
        Self::spawn_in(&[], identity, failpoint, flags)
    }

    pub fn spawn_in(
        environment: &[(&str, &str)],
        identity: &str,
        failpoint: &str,
        flags: &str,
    ) -> Self {
        let log = work_dir().join(format!("operator-{identity}.log"));
        let account = &*ITS_ACCOUNT;
        let tls = work_dir().join("faultd-operator-tls");
        let mut command = words(&format!(
            "faultd-operator run --identity {identity} --own-namespace faultd --tls-dir {} {flags}",
            tls.display()
        ));
        command
            .envs(environment.iter().copied())
            .env("KUBECONFIG", account)
            .env("FAULTD_LEASE", "15s")
            .env("FAULTD_FAILPOINT", failpoint)
            .stderr(
                File::options()
                    .create(true)
                    .append(true)
                    .open(&log)
                    .unwrap(),
            );
        Self {
            child: command.spawn().unwrap(),
            log,
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn has_exited(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn kill(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "--- the end of the operator's log\n{}",
                shell(&format!("tail -n 25 {}", self.log.display()))
            );
        }
        if !self.has_exited() {
            [Signal::CONT, Signal::TERM]
                .into_iter()
                .for_each(|signal| command::signal(self.pid(), signal));
            self.child.wait().unwrap();
        }
    }
}

/// Runs `work` under an operator that dies at every first or second step between a write and an
/// action, and is started again. Returns how often it died.
pub fn with_dying_operator(work: impl FnOnce() + Send) -> u32 {
    with_dying_operator_and("", work)
}

pub fn with_dying_operator_and(flags: &str, work: impl FnOnce() + Send) -> u32 {
    scale_chart_operator(0);
    std::thread::scope(|scope| {
        let working = scope.spawn(work);
        let mut deaths = 0;
        while !working.is_finished() {
            let mut operator = Operator::spawn("here", &format!("kill:{}", 1 + deaths % 2), flags);
            eventually(600, "the operator dies or the work is done", || {
                working.is_finished() || operator.has_exited()
            });
            deaths += u32::from(operator.has_exited());
        }
        working
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        deaths
    })
}
