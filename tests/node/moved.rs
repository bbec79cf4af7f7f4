//! The thing to undo is not where it was left.

use std::path::Path;
use std::process::Child;

use faultd_tests::agent::Agent;
use faultd_tests::command::{read, run, shell, words};
use faultd_tests::pod::{Pod, WEB, is_cgroup_v2};
use faultd_tests::{eventually, number, snapshot};

/// Starts `command`, which must end by running `workload`, and waits until it has.
fn start(command: &str) -> Child {
    let child = words(&format!("{command} workload")).spawn().unwrap();
    eventually(10, "it runs", || {
        read(format!("/proc/{}/comm", child.id())) == "workload"
    });
    child
}

fn end(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

fn mebibytes_in(folder: &Path) -> f64 {
    let shown = run(&format!("du -sxk {}", folder.display()));
    (number(&shown.split('\t').next().into()) / 1024.0).round()
}

#[test]
fn a_named_namespace_is_cleaned_after_its_last_process_has_exited() {
    let agent = Agent::with("--allow-node-faults");
    shell(
        "ip netns add kept; ip -n kept link add eth0 type veth peer far; \
         ip -n kept link set eth0 up",
    );
    let state = || shell("ip -n kept -br link; tc -n kept qdisc");
    // Older kernels take up to a second to work out a new link's state.
    eventually(5, "the link settles", || !state().contains("UNKNOWN"));
    let before = state();
    let child = start("nsenter --net=/run/netns/kept");
    let uid = agent.inject(&format!(
        "network --pid {} --partition --interface eth0",
        child.id()
    ));
    assert_ne!(state(), before);
    end(child);
    agent.ends(&uid, "TARGET_GONE", 10);
    assert_eq!(state(), before);
    run("ip netns delete kept");
}

#[test]
fn a_fill_is_freed_wherever_it_was_moved() {
    let agent = Agent::start();
    let scratch = WEB.on_node("/scratch");
    for meddling in [
        "mv x x.1",
        "mv x/logs/.faultd-* x/logs/archived",
        "mv x/logs/.faultd-*/* ballast",
        "mv x/logs elsewhere; mkdir x/logs",
        "ln x/logs/.faultd-*/* linked",
        "rm -r x/logs; echo text >x/logs",
        "mv x/logs aside; ln -s /etc x/logs",
    ] {
        let in_scratch = |script: &str| shell(&format!("cd {}; {script}", scratch.display()));
        in_scratch("mkdir -p x/logs; echo theirs >x/logs/theirs");
        let uid = agent.inject(&format!(
            "disk-fill --pod {} --path /scratch/x/logs --size 8Mi",
            WEB.name
        ));
        assert_eq!(mebibytes_in(&scratch), 8.0);
        in_scratch(meddling);
        let theirs = in_scratch("grep -rl -e theirs -e text . | sort");
        agent.ctl(&format!("recover {uid}")).success();
        assert_eq!(mebibytes_in(&scratch), 0.0, "{meddling}");
        assert_eq!(
            in_scratch("grep -rl -e theirs -e text . | sort"),
            theirs,
            "{meddling}"
        );
        assert_eq!(agent.ok("verify")["clean"], true, "{meddling}");
        in_scratch("find . -mindepth 1 -delete");
    }
}

#[test]
fn the_clsact_of_an_interfaces_successor_is_not_ours() {
    let agent = Agent::start();
    let pod = Pod::start("rewired");
    let create = "ip link add net1 index 77 type veth peer far";
    pod.run(create);
    pod.run("ip link set net1 up");
    let uid = agent.inject(&format!(
        "network --pod {} --delay 1ms --interface net1",
        pod.name
    ));
    let replace = format!("ip link delete net1; {create}; tc qdisc add dev net1 clsact");
    faultd_tests::command::signal(agent.pid(), rustix::process::Signal::STOP);
    shell(&format!(
        "nsenter -t {} -n sh -c '{replace}'",
        pod.sandbox_pid
    ));
    faultd_tests::command::signal(agent.pid(), rustix::process::Signal::CONT);
    agent.ctl(&format!("recover {uid}")).success();
    assert!(pod.run("tc qdisc show dev net1").contains("clsact"));
    assert!(!snapshot::network(pod.sandbox_pid).contains("ifb"));
}

#[test]
fn a_cgroup_is_thawed_under_its_new_name_and_one_with_no_text_for_a_name_is_refused() {
    let agent = Agent::with("--allow-node-faults");
    let roots = if is_cgroup_v2() {
        "/sys/fs/cgroup"
    } else {
        "/sys/fs/cgroup/{freezer,cpu}"
    };
    let in_each_root =
        |script: &str| shell(&format!("for root in {roots}; do cd $root; {script}; done"));
    let child = start("env");
    let pid = child.id();
    in_each_root(&format!(
        "mkdir first $'\\xff'; echo {pid} >$'\\xff'/cgroup.procs"
    ));
    agent.refuses(
        &format!("inject pause --pid {pid}"),
        "FAILED_PRECONDITION",
        "not UTF-8",
    );
    assert_eq!(agent.ok("verify")["clean"], true);

    in_each_root(&format!("echo {pid} >first/cgroup.procs"));
    let uid = agent.inject(&format!("pause --pid {pid}"));
    // Only v1 lets a cgroup be renamed.
    let (name, state, thawed) = if is_cgroup_v2() {
        ("first", "/sys/fs/cgroup/first/cgroup.freeze", "0")
    } else {
        in_each_root("mv first second");
        (
            "second",
            "/sys/fs/cgroup/freezer/second/freezer.state",
            "THAWED",
        )
    };
    agent.ctl(&format!("recover {uid}")).success();
    assert_eq!(read(state), thawed);
    end(child);
    in_each_root(&format!("rmdir {name} $'\\xff'"));
}

#[test]
fn verify_scans_a_folder_of_any_depth() {
    let agent = Agent::start();
    let scratch = WEB.on_node("/scratch").display().to_string();
    let path = ["abcdefghijklm"; 200].join("/");
    shell(&format!(
        "cd {scratch}; mkdir -p {path}; cd {path}; mkdir -p {path}"
    ));
    let report = agent.ctl("verify");
    shell(&format!("rm -r {scratch}/abcdefghijklm"));
    report.success();
}

#[test]
fn a_fill_of_inodes_that_was_emptied_is_not_said_to_hold_them() {
    let agent = Agent::start();
    let pod = Pod::start("emptied");
    let memory = pod.on_node("/memory").display().to_string();
    run(&format!("mount -o remount,nr_inodes=200 {memory}"));
    let uid = agent.inject(&format!(
        "disk-fill --pod {} --path /memory --inodes 50%",
        pod.name
    ));
    shell(&format!("rm {memory}/.faultd-*/*"));
    agent.ends(&uid, "DISTURBED", 8);
}
