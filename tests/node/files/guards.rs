//! What a fault on a file refuses, with nothing changed.

mod slow {
    use faultd_tests::agent::{Agent, request};
    use faultd_tests::command::{Finally, shell};
    use faultd_tests::pod::{Pod, Spec};
    use faultd_tests::{block_on, snapshot};
    use serde_json::json;

    use crate::files::in_root;

    #[test]
    fn a_way_out_a_special_file_or_a_large_one_is_refused() {
        let agent = Agent::start();
        let pod = Pod::start("guarded");
        in_root(
            &pod,
            "cd scratch; echo 'work() { :; }' | tee a setuid >../host/secret; chmod u+s setuid; \
             mkfifo pipe; touch locked; chattr +a locked; truncate -s 65M large; ln -s /host/secret to-node; ln -s /host node; \
             ln -s /proc/1/root/etc/hosts magic; ln -s ../../../../srv/host/secret climbing; \
             echo '#!/usr/bin/python3' >program.py",
        );
        let locked = pod.on_node("/scratch").join("locked");
        let _removal = Finally(format!(
            "rm /srv/host/secret; chattr -a {}",
            locked.display()
        ));
        let before = snapshot::of(&pod);
        let forbidden = "PERMISSION_DENIED";
        let refused = "FAILED_PRECONDITION";
        for (line, code, words) in [
            (
                "file /host/secret --delete",
                forbidden,
                "a folder of the node",
            ),
            (
                "file /scratch/to-node --append x",
                forbidden,
                "a folder of the node",
            ),
            (
                "file /scratch/node/new --add",
                forbidden,
                "a folder of the node",
            ),
            (
                "file /scratch/a --move-to /scratch/node",
                forbidden,
                "a folder of the node",
            ),
            ("file /host --chmod 777", forbidden, "a folder of the node"),
            ("file /scratch/to-node --delete", refused, "a symlink"),
            ("file /scratch/node/ --delete", refused, "a symlink"),
            (
                "file /scratch/magic --append x",
                refused,
                "leads out of the target",
            ),
            (
                "file /scratch/climbing --chmod 777",
                "NOT_FOUND",
                "cannot open",
            ),
            (
                "file /scratch/../../srv/host/a --add",
                "INVALID_ARGUMENT",
                "lead out",
            ),
            ("file /etc/hosts --append x", refused, "a mount of its own"),
            ("file /scratch --delete", refused, "a mount of its own"),
            ("file /etc --delete", refused, "is mounted in there"),
            ("file / --delete", refused, "does not end in a name"),
            ("file /scratch/pipe --append x", refused, "special file"),
            ("file /dev/null --chmod 600", refused, "special file"),
            (
                "file /proc/sys/kernel/hostname --append x",
                refused,
                "special file",
            ),
            ("file /scratch/setuid --chmod 777", refused, "setuid"),
            ("file /scratch/a --chmod 4755", "INVALID_ARGUMENT", "setuid"),
            ("file /scratch/locked --append x", refused, "append-only"),
            ("file /scratch/a --add", refused, "nothing is overwritten"),
            (
                "file /scratch/a --move-to /scratch",
                refused,
                "nothing is overwritten",
            ),
            ("file /scratch/no/such --add", "NOT_FOUND", "cannot open"),
            (
                "file /scratch/large --move-to /memory",
                refused,
                "larger than the limit",
            ),
            (
                "script /scratch/large --function work --exit 1",
                refused,
                "larger than the limit",
            ),
            (
                "script /scratch/pipe --function work --exit 1",
                refused,
                "special file",
            ),
            (
                "script /scratch/magic --function work --exit 1",
                refused,
                "leads out",
            ),
            (
                "script /scratch/program.py --function work --exit 1",
                refused,
                "not a shell",
            ),
            (
                "script /scratch/a --function wrok --exit 1",
                "NOT_FOUND",
                "no function",
            ),
        ] {
            let (fault, rest) = line.split_once(' ').unwrap();
            agent.refuses(
                &format!("inject {fault} --pod {} --path {rest}", pod.name),
                code,
                words,
            );
        }
        assert_eq!(snapshot::of(&pod), before);
    }

    #[test]
    fn a_tenant_reaches_the_node_by_no_fault_on_a_file() {
        let agent = Agent::with("--allow-node-faults");
        let plain = Pod::start("tenant");
        let privileged = Spec {
            privileged: true,
            ..Spec::default()
        };
        let privileged = Pod::with("privileged", privileged);
        for (pod, path) in [(&plain, "/host/new"), (&privileged, "/scratch/new")] {
            let asked = json!({
                "uid": "tenant",
                "pod": pod.name,
                "confined": true,
                "for": "1m",
                "file": {"path": path, "add": true},
            });
            let refusal = block_on(agent.api().inject(request(asked))).unwrap_err();
            assert!(refusal.message().contains("confined"), "{refusal}");
        }
        for path in [
            agent.state.join("journal.db"),
            plain.on_node("/scratch"),
            "/var/lib".into(),
        ] {
            let line = format!("inject file --node --path {} --chmod 0", path.display());
            agent.refuses(&line, "PERMISSION_DENIED", "belongs to the kubelet");
        }

        // A copy over a file of the node is seen by the pod alone.
        let _removal = Finally("rm /srv/host/run.sh".into());
        shell("echo 'work() { :; }' >/srv/host/run.sh");
        let flags = "--path /host/run.sh --function work --exit 1";
        agent.inject(&format!("script --pod {} {flags}", plain.name));
        in_root(&plain, "grep -q faultd host/run.sh");
        assert_eq!(shell("cat /srv/host/run.sh"), "work() { :; }\n");
    }

    #[test]
    fn two_faults_on_one_path_or_its_folder_are_refused() {
        let agent = Agent::start();
        let pod = Pod::start("rivals");
        pod.add_container("sidecar", 8);
        in_root(
            &pod,
            "mkdir scratch/d; echo 'work() { :; }' | tee scratch/d/a >scratch/d/b",
        );
        let on = |container: &str| format!("--pod {} --container {container} --path", pod.name);
        let uid = agent.inject(&format!("file {} /scratch/d/a --chmod 600", on("app")));
        for line in [
            format!("file {} /scratch/d --delete", on("app")),
            format!("file {} /scratch/d/a --append x", on("sidecar")),
            format!("script {} /scratch/d/a --function work --exit 1", on("app")),
        ] {
            agent.ctl(&format!("inject {line}")).fails_saying(&uid);
        }
        agent.inject(&format!("file {} /scratch/d/b --delete", on("app")));
    }
}
