//! One delay on one pod, in turn with the baseline.

use std::time::SystemTime;

use faultd_proto::v1::{InjectRequest, RecoverRequest};
use faultd_tests::agent::{Agent, request};
use faultd_tests::block_on;
use faultd_tests::command::{finish, words};
use faultd_tests::pod::Pod;
use serde_json::json;

use super::{FilterWatch, compare, milliseconds, spread};

const ROUNDS: u32 = 100;

pub fn one_pod(agent: &Agent, pod: &Pod) {
    let (mut api, blade) = (agent.api(), std::path::Path::new("/job/chaosblade/blade"));
    let [
        mut add,
        mut delete,
        mut rpc,
        mut freed,
        mut recovered,
        mut cli,
        mut dry,
        mut listed,
        mut theirs,
    ] = Default::default();
    let time = |samples: &mut Vec<f64>, work: &mut dyn FnMut()| samples.push(milliseconds(work));
    for round in 0..ROUNDS {
        time(&mut add, &mut || drop(pod.run("tc qdisc add dev eth0 root netem delay 100ms")));
        time(&mut delete, &mut || drop(pod.run("tc qdisc del dev eth0 root")));

        let uid = format!("rpc-{round}");
        let delay = request(
            json!({"uid": uid, "pod": pod.name, "for": "1m", "network": {"delay": "100ms"}}),
        );
        time(&mut listed, &mut || {
            drop(
                block_on(api.list_targets(faultd_proto::v1::ListTargetsRequest {}))
                    .expect("the targets"),
            )
        });
        time(&mut dry, &mut || {
            drop(
                block_on(api.inject(InjectRequest { dry_run: true, ..delay.clone() }))
                    .expect("a dry run"),
            )
        });
        time(&mut rpc, &mut || drop(block_on(api.inject(delay.clone())).expect("an injection")));
        let watch = FilterWatch::new(pod.sandbox_pid);
        std::thread::scope(|scope| {
            let (watching, start) = (scope.spawn(|| watch.freed()), SystemTime::now());
            time(&mut recovered, &mut || {
                drop(
                    block_on(
                        api.recover(RecoverRequest { uid: uid.clone(), allow_missing: false }),
                    )
                    .expect("a recovery"),
                )
            });
            Vec::push(
                &mut freed,
                watching
                    .join()
                    .expect("the watch")
                    .duration_since(start)
                    .expect("a later time")
                    .as_secs_f64()
                    * 1e3,
            );
        });

        time(&mut cli, &mut || {
            drop(
                agent
                    .ctl(&format!(
                        "inject network --pod {} --delay 100ms --uid cli-{round}",
                        pod.name
                    ))
                    .success(),
            )
        });
        agent.recover(&format!("cli-{round}"));
        if blade.exists() && round % 10 == 0 {
            let mut create = words(&format!(
                "nsenter -t {} -n {} create network delay --interface eth0 --time 100 --uid b{round}",
                pod.sandbox_pid,
                blade.display()
            ));
            time(&mut theirs, &mut || drop(finish(&mut create).success()));
            pod.run(&format!("{} destroy b{round}", blade.display()));
        }
    }
    compare("Inject RPC for a delay on a pod", &rpc, &add, 1.0);
    compare("`faultctl inject network`", &cli, &add, 2.0);
    compare("Recover, until traffic is normal", &freed, &delete, 1.0);
    let parts = [
        ("Recover, until the reply", recovered),
        ("A dry run of the Inject: resolve and plan", dry),
        ("ListTargets: the runtime's share", listed),
        ("ChaosBlade's create", theirs),
    ];
    parts
        .iter()
        .filter(|(_, times)| !times.is_empty())
        .for_each(|(measure, times)| println!("| {measure} | {} | | | | |", spread(times)));
}
