//! One delay on one pod, in turn with the baseline.

use std::path::Path;
use std::time::SystemTime;

use faultd_proto::v1::{InjectRequest, RecoverRequest};
use faultd_tests::agent::{Agent, request};
use faultd_tests::block_on;
use faultd_tests::command::shell;
use faultd_tests::pod::Pod;
use serde_json::json;

use super::{FilterWatch, aside, compare, milliseconds, spread};

const ROUNDS: u32 = 100;
const BLADE: &str = "/job/chaosblade/blade";

/// Returns the milliseconds until the traffic is free, and until `recover` returns.
fn time_recovery(pod: &Pod, recover: impl FnOnce()) -> (f64, f64) {
    let watch = FilterWatch::new(pod.sandbox_pid);
    std::thread::scope(|scope| {
        let watching = scope.spawn(|| watch.freed());
        let start = SystemTime::now();
        let replied = milliseconds(recover);
        let freed = watching.join().expect("the watch").duration_since(start);
        (freed.expect("a later time").as_secs_f64() * 1e3, replied)
    })
}

pub fn one_pod(agent: &Agent, pod: &Pod) {
    let api = agent.api();
    let delay = |uid: &str| {
        request(json!({"uid": uid, "pod": pod.name, "for": "1m", "network": {"delay": "100ms"}}))
    };
    let inject =
        |request| milliseconds(|| block_on(api.clone().inject(request)).expect("an injection"));
    let recover = |uid: &str| {
        let request = RecoverRequest {
            uid: uid.into(),
            allow_missing: false,
        };
        block_on(api.clone().recover(request)).expect("a recovery");
    };
    let in_pod = |line: &str| milliseconds(|| pod.run(line));

    let [mut add, mut delete, mut dry, mut rpc, mut cli, mut theirs]: [Vec<f64>; 6] =
        Default::default();
    let mut recoveries = Vec::new();
    for round in 0..ROUNDS {
        add.push(in_pod("tc qdisc add dev eth0 root netem delay 100ms"));
        delete.push(in_pod("tc qdisc del dev eth0 root"));

        let uid = format!("rpc-{round}");
        rpc.push(inject(delay(&uid)));
        recoveries.push(time_recovery(pod, || recover(&uid)));

        let uid = format!("cli-{round}");
        let line = format!(
            "inject network --pod {} --delay 100ms --uid {uid}",
            pod.name
        );
        cli.push(milliseconds(|| agent.ctl(&line).success()));
        recover(&uid);

        dry.push(inject(InjectRequest {
            dry_run: true,
            ..delay("dry")
        }));
        if Path::new(BLADE).exists() && round % 10 == 0 {
            theirs.push(in_pod(&format!(
                "{BLADE} create network delay --interface eth0 --time 100 --uid b{round}"
            )));
            pod.run(&format!("{BLADE} destroy b{round}"));
        }
    }
    let after_a_mount = |round| {
        let uid = format!("unindexed-{round}");
        shell("mount -t tmpfs tmpfs /mnt; umount /mnt");
        let time = inject(delay(&uid));
        recover(&uid);
        time
    };
    let unindexed: Vec<_> = (0..ROUNDS).map(after_a_mount).collect();
    let (freed, replied): (Vec<_>, Vec<_>) = recoveries.into_iter().unzip();

    compare("Inject RPC for a delay on a pod", &rpc, &add, 0.8);
    aside("The same as a dry run: resolve and plan", &spread(&dry));
    aside(
        "The same just after a mount, through containerd",
        &spread(&unindexed),
    );
    compare("`faultctl inject network`", &cli, &add, 1.5);
    if !theirs.is_empty() {
        aside("ChaosBlade's create", &spread(&theirs));
    }
    compare("Recover, until traffic is normal", &freed, &delete, 1.0);
    aside("Recover, until the reply", &spread(&replied));
}
