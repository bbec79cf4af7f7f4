//! Shell functions that are slow or exit, and false entries in /etc/hosts.

use faultd_tests::agent::Agent;
use faultd_tests::command::{read, write};
use faultd_tests::pod::{Pod, Spec};
use faultd_tests::programs::timed;
use faultd_tests::snapshot;

const SCRIPT: &str = "#!/bin/sh\nset -eu\nupload() {\n  echo \"sent $1\"\n}\nupload a\n";

fn pod_with_script(name: &str) -> Pod {
    let spec = Spec {
        programs: true,
        locked_down: true,
        unlimited: true,
        ..Spec::default()
    };
    let pod = Pod::with(name, spec);
    write(pod.app.path("/scratch/run.sh"), SCRIPT);
    pod
}

#[test]
fn a_function_exits_and_a_name_is_false_in_one_container_only() {
    let agent = Agent::start();
    let pod = pod_with_script("scripted");
    let before = snapshot::of(&pod);
    let message = "it's $(touch /scratch/ran) `id` \"%s\"; exit 9";
    let script = agent.inject_with(
        &format!(
            "script --pod {} --path /scratch/run.sh --function upload --exit 3",
            pod.name
        ),
        &["--message", message],
    );
    let hosts = agent.inject(&format!(
        "hosts --pod {} --name localhost,DB.test --answer 192.0.2.9",
        pod.name
    ));
    let nothing = agent.inject(&format!("noop --pod {}", pod.name));
    let check = "getent ahostsv4 localhost db.test | cut -d' ' -f1 | uniq; sh /scratch/run.sh";
    let ran = pod.shell(check);
    assert_eq!(
        (ran.code, ran.stdout),
        (3, format!("192.0.2.9\n{message}\n"))
    );
    assert_eq!(
        read(pod.on_node("/scratch").join("run.sh")),
        SCRIPT.trim_end()
    );
    assert!(!read("/etc/hosts").contains("192.0.2.9"));

    assert_eq!(agent.recover(&script)["script"]["faulted"], "1");
    agent.recover(&hosts);
    agent.recover(&nothing);
    assert_eq!(snapshot::of(&pod), before);
}

mod slow {
    use faultd_tests::command::{Finally, Running, run, shell, try_shell, words};
    use faultd_tests::{assert_near, eventually, pause};

    use super::*;

    fn inject(agent: &Agent, pod: &Pod, flags: &str) -> String {
        let place = "--path /scratch/run.sh --function upload";
        agent.inject(&format!("script --pod {} {place} {flags}", pod.name))
    }

    #[test]
    fn a_delay_is_as_long_as_asked_and_a_recovery_frees_a_held_call() {
        let agent = Agent::start();
        let pod = pod_with_script("slow-script");
        let call = |shell: &str| timed(|| pod.shell(&format!("{shell} /scratch/run.sh")).success());
        for shell in ["sh", "bash"] {
            let (_, usual) = call(shell);
            let uid = inject(&agent, &pod, "--delay 3s");
            let (printed, seconds) = call(shell);
            assert_eq!(printed, "sent a\n");
            assert_near("the delay", seconds - usual, 3.0, 1.0);
            agent.recover(&uid);
        }
        let uid = inject(&agent, &pod, "--delay 1h");
        std::thread::scope(|scope| {
            let held = scope.spawn(|| call("sh"));
            eventually(20, "it is held", || {
                agent.get(&uid)["evidence"]["script"]["faulted"] == "1"
            });
            agent.recover(&uid);
            eventually(5, "it is free", || held.is_finished());
        });
    }

    #[test]
    fn with_faultd_dead_the_script_ends_the_fault_by_itself() {
        let mut agent = Agent::start();
        let pod = pod_with_script("orphan");
        let before = snapshot::of(&pod);
        let uid = inject(&agent, &pod, "--exit 0 --for 6s");
        agent.kill_with_watchdog();
        assert_eq!(pod.shell("sh /scratch/run.sh").success(), "");
        pause(6.0);
        assert_eq!(pod.shell("sh /scratch/run.sh").success(), "sent a\n");

        let stranger = Agent::start();
        let report = stranger.ctl("verify -o json").json();
        assert_eq!(report["leftovers"][0]["kind"], "mount", "{report:#}");
        agent.launch();
        agent.ends(&uid, "EXPIRED", 10);
        assert_eq!(snapshot::of(&pod), before);
    }

    #[test]
    fn a_script_that_is_replaced_or_whose_container_dies_leaves_nothing() {
        let agent = Agent::start();
        let pod = pod_with_script("replaced");
        let uid = inject(&agent, &pod, "--exit 1");
        let on_node = pod.on_node("/scratch");
        shell(&format!(
            "cd {}; cp run.sh new; echo echo new >>new; mv new run.sh",
            on_node.display()
        ));
        agent.ends(&uid, "DISTURBED", 10);
        assert_eq!(pod.shell("sh /scratch/run.sh").success(), "sent a\nnew\n");

        let uid = inject(&agent, &pod, "--exit 1");
        pod.app.stop();
        agent.ends(&uid, "TARGET_GONE", 10);
        assert_eq!(shell("find /run/containerd -path '*/shm/*'"), "");
    }

    #[test]
    fn the_nodes_hosts_file_is_never_written_and_no_namespace_keeps_the_copy() {
        let agent = Agent::with("--allow-node-faults");
        let before = read("/etc/hosts");
        let _restored = Finally(format!("echo '{before}' >/etc/hosts"));
        let uid = agent.inject("hosts --node --name db.test --answer 192.0.2.9,2001:db8::9");
        assert!(run("getent hosts db.test").starts_with("2001:db8::9"));
        try_shell("echo 192.0.2.1 own >>/etc/hosts").fails_saying("Read-only");
        agent
            .ctl("inject hosts --node --name b.test --answer 192.0.2.8")
            .fails_saying(&uid);
        let private = Running::start(&mut words("unshare --mount sleep 60"));
        let its_hosts = format!("/proc/{}/root/etc/hosts", private.pid());
        eventually(10, "it has its own mounts", || {
            read(format!("/proc/{}/comm", private.pid())) == "sleep"
        });
        assert!(read(&its_hosts).contains("db.test"));
        agent.recover(&uid);
        assert_eq!(
            [read("/etc/hosts"), read(&its_hosts)],
            [before.clone(), before]
        );
    }
}
