//! Files that appear, grow, change their mode, vanish and move.

mod blade;
mod guards;
mod meanwhile;
mod scripts;

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use faultd_tests::agent::Agent;
use faultd_tests::command::{read, shell};
use faultd_tests::pod::{Pod, Spec};
use faultd_tests::{eventually, snapshot, text};
use serde_json::Value;

/// Runs a script of the node's in the container's root, and so writes as the workload would.
fn in_root(pod: &Pod, script: &str) -> String {
    shell(&format!("cd {}; {script}", pod.app.path("/").display()))
}

/// What the record says has stayed.
#[track_caller]
fn stayed(record: &Value) -> String {
    let lines = record["evidence"]["file"]["stayed"].as_array();
    let lines: Vec<_> = lines.into_iter().flatten().map(text).collect();
    lines.join("; ")
}

#[test]
fn each_change_is_felt_and_taken_back() {
    let agent = Agent::start();
    let spec = Spec {
        programs: true,
        locked_down: true,
        ..Spec::default()
    };
    let pod = Pod::with("files", spec);
    in_root(&pod, "echo one >scratch/a; chown 7:8 scratch/a");
    let before = snapshot::of(&pod);
    for (flags, check) in [
        (
            "/scratch/new/er --add --content $(id) --make-parents",
            r#"[ "$(cat new/er)" = '$(id)' ]"#,
        ),
        (
            "/scratch/a --append two --count 2",
            r#"[ "$(echo $(cat a))" = 'one two two' ]"#,
        ),
        ("/scratch/a --chmod 600", "! cat a"),
        ("/scratch/a --delete", r#"[ -z "$(ls)" ]"#),
        (
            "/scratch/a --move-to /memory",
            "[ ! -e a ] && grep one /memory/a",
        ),
    ] {
        let uid = agent.inject(&format!("file --pod {} --path {flags}", pod.name));
        pod.shell(&format!("cd /scratch; {check}")).success();
        let evidence = agent.recover(&uid);
        assert_eq!(evidence["file"]["stayed"], serde_json::json!([]), "{flags}");
        assert_eq!(snapshot::of(&pod), before, "{flags}");
    }
}

mod slow {
    use faultd_tests::command::{Finally, run, try_shell};
    use faultd_tests::pause;
    use faultd_tests::pod::DB;

    use super::*;

    #[test]
    fn a_file_of_the_image_or_of_a_volume_comes_back_as_the_same_file() {
        let agent = Agent::start();
        let pod = Pod::with(
            "layers",
            Spec {
                volume: true,
                ..Spec::default()
            },
        );
        in_root(
            &pod,
            "mkdir -p data/db app; echo rows >data/db/table; echo x >app/conf",
        );
        let before = snapshot::of(&pod);
        let inode = || pod.app.path("/data/db/table").metadata().unwrap().ino();
        let table = inode();
        for (flags, gone) in [
            ("/workload --delete", "/workload"),
            ("/workload --move-to /tmp", "/workload"),
            ("/app --move-to /new/place --make-parents", "/app"),
            ("/app/conf --move-to /data", "/app/conf"),
            ("/data/db --delete", "/data/db"),
            ("/data/db/table --move-to /scratch", "/data/db/table"),
        ] {
            let uid = agent.inject(&format!("file --pod {} --path {flags}", pod.name));
            assert!(!pod.app.path(gone).exists(), "{flags}");
            assert!(DB.app.path("/workload").exists());
            agent.recover(&uid);
            assert_eq!(snapshot::of(&pod), before, "{flags}");
        }
        assert_eq!(inode(), table);

        let uid = agent.inject(&format!("file --pod {} --path /data --chmod 500", pod.name));
        assert_eq!(in_root(&pod, "stat -c %a data"), "500\n");
        agent.recover(&uid);
        let folder = format!("inject file --pod {} --path /tmp --delete", pod.name);
        let failed = agent.ctl(&format!("{folder} -o json")).json();
        assert!(
            text(&failed["cause"]).contains("a folder of the image")
                && failed["acted"] == "ACTED_NO",
            "{failed:#}"
        );
        assert_eq!(snapshot::of(&pod), before);
    }

    #[test]
    fn an_append_repeats_until_its_deadline_and_is_then_cut_off() {
        let mut agent = Agent::start();
        let pod = Pod::start("log");
        in_root(&pod, "echo old >scratch/log");
        let log = pod.app.path("/scratch/log");
        let uid = agent.inject(&format!(
            "file --pod {} --path /scratch/log --append @{{DATE:+%s}}:@{{RANDOM:10-99}} --expand \
             --count 2 --every 1s --for 4s",
            pod.name
        ));
        agent.kill_with_watchdog();
        pause(6.0);
        let lines = read(&log);
        let times: Vec<_> = lines
            .lines()
            .skip(1)
            .map(|line| line[..10].parse::<u64>().unwrap())
            .collect();
        let seconds: Vec<_> = times.iter().map(|time| time - times[0]).collect();
        assert_eq!(seconds, [0, 0, 1, 1, 2, 2, 3, 3], "{lines}");
        agent.launch();
        agent.ends(&uid, "EXPIRED", 10);
        assert_eq!(read(&log), "old");
    }

    #[test]
    fn a_volume_cannot_leave_before_its_file_is_back() {
        let mut agent = Agent::start();
        let mut pod = Pod::with(
            "leaving",
            Spec {
                volume: true,
                ..Spec::default()
            },
        );
        in_root(&pod, "echo rows >data/table");
        let uid = agent.inject(&format!(
            "file --pod {} --path /data/table --delete",
            pod.name
        ));
        pod.app.stop();
        pod.restart_app();
        assert_eq!(agent.get(&uid)["state"], "STATE_ACTIVE");
        assert!(!pod.app.path("/data/table").exists());

        agent.kill_with_watchdog();
        pod.delete();
        let unmount = format!("umount {}", pod.on_node("/data").display());
        try_shell(&unmount).fails_saying("busy");
        agent.launch();
        assert_eq!(stayed(&agent.ends(&uid, "TARGET_GONE", 10)), "");
        assert_eq!(read(pod.on_node("/data").join("table")), "rows");
        run(&unmount);
    }

    mod on_recent_linux {
        use super::*;

        #[test]
        fn a_pod_in_a_user_namespace_owns_and_feels_what_is_changed() {
            let agent = Agent::start();
            let spec = Spec {
                user_namespace: true,
                programs: true,
                ..Spec::default()
            };
            let pod = Pod::with("mapped", spec);
            pod.shell("echo 'work() { :; }; work' >/scratch/run.sh")
                .success();
            let before = snapshot::of(&pod);
            for (fault, flags, check) in [
                ("file", "--path /scratch/new --add", "[ -O /scratch/new ]"),
                ("file", "--path /tmp/new --add", "[ -O /tmp/new ]"),
                (
                    "script",
                    "--path /scratch/run.sh --function work --exit 3",
                    "! sh /scratch/run.sh",
                ),
            ] {
                let uid = agent.inject(&format!("{fault} --pod {} {flags}", pod.name));
                pod.shell(check).success();
                agent.recover(&uid);
                assert_eq!(snapshot::of(&pod), before, "{flags}");
            }
        }
    }

    #[test]
    fn it_follows_its_container() {
        let agent = Agent::start();
        let mut pod = Pod::start("followed");
        let uid = agent.inject(&format!(
            "file --pod {} --path /flag --add --follow",
            pod.name
        ));
        pod.app.stop();
        pod.restart_app();
        eventually(20, "the new container has it", || {
            pod.app.path("/flag").exists()
        });
        assert_eq!(agent.recover(&uid)["file"]["stayed"], serde_json::json!([]));
        assert!(!pod.app.path("/flag").exists());
    }

    #[test]
    fn verify_finds_each_change_with_no_journal_and_a_sweep_undoes_it() {
        let folder = PathBuf::from("/srv/files");
        let _removal = Finally("rm -r /srv/files".into());
        shell(
            "mkdir -p /srv/files/to; cd /srv/files; for name in a b c d; do echo $name >$name; done",
        );
        let listing = || shell("cd /srv/files; find . -printf '%p %m %s %i\\n' | sort");
        let before = listing();
        let mut first = Agent::with("--allow-node-faults");
        for flags in [
            "a --append x",
            "b --chmod 600",
            "c --delete",
            "d --move-to /srv/files/to",
            "e --add",
        ] {
            first.inject(&format!("file --node --path {}/{flags}", folder.display()));
        }
        first.kill_with_watchdog();

        let mut second = Agent::start();
        let report = second.ctl("verify -o json").json();
        assert_eq!(
            report["leftovers"].as_array().unwrap().len(),
            5,
            "{report:#}"
        );
        second.kill_with_watchdog();
        second.recover_all("--sweep").success();
        assert_eq!(listing(), before);
    }

    #[test]
    fn a_deleted_file_is_brought_back_by_its_hidden_name_alone() {
        let mut agent = Agent::start();
        let pod = Pod::start("kept");
        in_root(
            &pod,
            "echo rows >scratch/table; for name in scratch/table ./workload; do \
            mv $name ${name%/*}/.faultd-0123456789ab.${name#*/}.kept; done",
        );
        assert!(agent.ctl("verify").stdout.contains("table.kept"));
        agent.kill_with_watchdog();
        agent.recover_all("--sweep").success();
        in_root(&pod, "grep rows scratch/table; [ -x workload ]");
    }
}
