//! `blade`'s commands on files, scripts and hosts, by their effect.

mod slow {
    use faultd_tests::agent::Agent;
    use faultd_tests::command::{Finally, finish, read, shell, words};
    use faultd_tests::pod::Pod;
    use faultd_tests::programs::timed;
    use faultd_tests::{snapshot, text};

    use crate::blade::{code_of, result, under};
    use crate::files::in_root;

    #[test]
    fn each_action_has_its_effect_in_a_container() {
        let agent = Agent::start();
        let pod = Pod::with_programs("bladed");
        in_root(&pod, "echo 'work() { echo done; }; work' >scratch/a");
        let before = snapshot::of(&pod);
        for (action, check) in [
            (
                "file add --filepath /x/y --content aGk= --enable-base64 --auto-create-dir",
                "grep -x hi /x/y",
            ),
            ("file add --filepath /x --directory", "[ -d /x ]"),
            (
                r"file append --filepath /scratch/a --content 1\n@{RANDOM:7-8} --escape",
                "grep -x 7 a",
            ),
            ("file chmod --filepath /scratch/a --mark 777", "[ -x a ]"),
            ("file delete --filepath /scratch/a", "[ ! -e a ]"),
            (
                "file move --filepath /scratch/a --target /tmp",
                "[ ! -e a -a -e /tmp/a ]",
            ),
            (
                "script exit --file /scratch/a --function-name work --exit-message no",
                r#"[ "$(sh a; echo $?)" = "$(echo no; echo 1)" ]"#,
            ),
            (
                "network dns --domain a.test,b.test --ip 192.0.2.9",
                "getent hosts b.test | grep 192.0.2.9",
            ),
        ] {
            under(&agent, &pod, action, || {
                pod.shell(&format!("cd /scratch; {check}")).success()
            });
            assert_eq!(snapshot::of(&pod), before, "{action}");
        }
        let delay = "script delay --file /scratch/a --function-name work --time 4000";
        let (_, seconds) = under(&agent, &pod, delay, || timed(|| pod.shell("sh /scratch/a")));
        assert!(seconds >= 4.0, "{seconds}");
        let missing = delay.replace("/a", "/b");
        assert_eq!(
            code_of(
                &agent,
                &format!("create cri {missing} --container-id {}", pod.app.id)
            ),
            63041
        );
    }

    #[test]
    fn on_the_host_a_path_may_be_relative() {
        let agent = Agent::with("--allow-node-faults");
        let _removal = Finally("rm /srv/notes".into());
        shell("echo old >/srv/notes");
        let mut command = words("blade create file append --filepath notes --content new");
        let answer = finish(
            command
                .env("FAULTD_SOCKET", &agent.socket)
                .current_dir("/srv"),
        );
        assert_eq!(read("/srv/notes"), "old\nnew", "{answer:?}");
        result(
            &agent,
            &format!("destroy {}", text(&answer.json()["result"])),
        );
        assert_eq!(read("/srv/notes"), "old");
    }
}
