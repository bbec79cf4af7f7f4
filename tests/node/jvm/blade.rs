//! ChaosBlade's commands for the JVM.

mod slow {
    use faultd_tests::agent::Agent;
    use faultd_tests::command::{Running, signal, words};
    use faultd_tests::pod::{Pod, Spec};
    use faultd_tests::programs::{JAVA, ask, timed};
    use faultd_tests::{eventually, text};
    use rustix::process::Signal;
    use serde_json::Value;

    use crate::blade::{blade, result};
    use crate::jvm::TOTAL;

    const CART: &str = "--classname lab.Cart --methodname total";

    #[track_caller]
    fn code(agent: &Agent, arguments: &str) -> Value {
        let failed = blade(agent, arguments);
        serde_json::from_str::<Value>(&failed.stderr).expect(arguments)["code"].clone()
    }

    #[test]
    fn on_the_host_a_jvm_is_prepared_queried_and_revoked() {
        let agent = Agent::with("--allow-node-faults");
        // As a user other than the agent's.
        let nobody = "setpriv --reuid 65534 --regid 65534 --clear-groups";
        let java = Running::start(&mut words(&format!("{nobody} {JAVA} lab.Probe 9100")));
        let address = ([127, 0, 0, 1].into(), 9100);
        eventually(120, "it listens", || {
            std::net::TcpStream::connect(address).is_ok()
        });
        let total = || ask(address, &format!("{TOTAL}\n"));
        assert_eq!(total(), "10");

        let prepared = result(&agent, "prepare jvm -p lab.Probe -P 9526");
        assert_eq!(
            result(&agent, "p jvm --process lab.Probe --port 9526"),
            prepared
        );
        assert_eq!(
            result(&agent, &format!("prepare jvm --pid {}", java.pid())),
            prepared
        );
        let running = result(&agent, "status --type prepare --status Running");
        assert_eq!(running.as_array().unwrap().len(), 1);
        assert_eq!(
            running[0],
            result(&agent, &format!("status {}", text(&prepared)))
        );
        assert_eq!(running[0]["Pid"], java.pid().to_string());

        let uid = result(
            &agent,
            &format!("create jvm return {CART} --value 3 --effect-count 2 --process Probe"),
        );
        assert_eq!([total(), total(), total()], ["3", "3", "10"]);
        eventually(10, "the hits are counted", || {
            result(&agent, &format!("query jvm {}", text(&uid))) == "2"
        });
        assert_eq!(
            result(&agent, "status --type create")
                .as_array()
                .unwrap()
                .len(),
            1
        );

        let thrower = format!(
            "create jvm tce {CART} --exception java.lang.Exception --pid {}",
            java.pid()
        );
        let uid = result(&agent, &thrower);
        assert_eq!(
            total(),
            "threw java.lang.Exception: chaosblade-mock-exception"
        );
        assert_eq!(code(&agent, &format!("revoke {}", text(&uid))), 47000);
        for _ in 0..2 {
            assert_eq!(
                result(&agent, &format!("revoke {}", text(&prepared))),
                "success"
            );
        }
        assert_eq!(total(), "10");
        assert_eq!(
            result(&agent, &format!("status {}", text(&uid)))["Status"],
            "Destroyed"
        );

        assert_eq!(code(&agent, "create jvm cfl"), 45000);
        assert_eq!(code(&agent, "create jvm cfl --process tomcat"), 47001);
        let both = format!("create jvm cfl --process tomcat --pid {}", java.pid());
        assert_eq!(code(&agent, &both), 47002);
        assert!(
            blade(&agent, "create jvm script --process Probe")
                .stderr
                .contains("has no undo")
        );

        let prepared = result(&agent, "prepare jvm --process lab.Probe");
        signal(java.pid(), Signal::KILL);
        eventually(10, "it is no longer running", || {
            result(&agent, &format!("status {}", text(&prepared)))["Status"] == "Revoked"
        });
        assert_eq!(
            result(&agent, &format!("revoke {}", text(&prepared))),
            "success"
        );
    }

    #[test]
    fn under_cri_a_method_a_client_and_the_heap_are_hit() {
        let agent = Agent::start();
        let pod = Pod::with("bladed", Spec::java());
        let under = |action: &str, measure: &dyn Fn()| {
            let uid = result(
                &agent,
                &format!("create cri {action} --container-id {}", pod.app.id),
            );
            measure();
            result(&agent, &format!("destroy {}", text(&uid)));
        };
        pod.ask_java(TOTAL);
        under(
            &format!("jvm delay {CART} --time 1500 --offset 100 --after"),
            &|| {
                assert!(timed(|| pod.ask_java(TOTAL)).1 >= 1.4);
            },
        );

        let fetch = |path: &str| pod.ask_java(&format!("lab.Services fetch {path}"));
        assert_eq!(fetch("/pay"), "200");
        let url = "--uri http://127.0.0.1:8080/pay --exception java.io.IOException";
        under(&format!("http throwCustomException {url}"), &|| {
            assert!(fetch("/pay").contains("chaosblade-mock-exception"));
            assert_eq!(fetch("/other"), "200");
        });

        under("jvm oom --area HEAP --wild-mode true", &|| {});
        assert_eq!(pod.ask_java("lab.Vitals keepHeap 30"), "ok");
    }
}
