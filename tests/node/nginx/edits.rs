//! Someone else edits or reloads nginx before or during a fault.

mod slow {
    use faultd_tests::agent::Agent;
    use faultd_tests::command::signal;
    use faultd_tests::eventually;
    use faultd_tests::nginx::{CONFIG_MAP, PORT, publish, site, status, workers};
    use faultd_tests::pod::Pod;
    use rustix::process::Signal;

    use crate::nginx::fetch;

    fn limit(pod: &Pod) -> String {
        format!(
            "nginx-config --pod {} --block http.server --set return=429",
            pod.name
        )
    }

    fn reload(pod: &Pod, answer: &str) {
        let earlier = workers(pod.app.pid);
        signal(pod.app.pid, Signal::HUP);
        eventually(10, "it has reloaded", || {
            workers(pod.app.pid)
                .iter()
                .all(|worker| !earlier.contains(worker))
        });
        assert_eq!(fetch(pod.nginx(), "/").body, answer);
    }

    #[test]
    fn an_edit_that_nginx_has_not_loaded_is_never_released() {
        let agent = Agent::start();
        let pod = Pod::with_nginx("edited");
        let refuses = || {
            let line = format!("inject {}", limit(&pod));
            agent.refuses(&line, "FAILED_PRECONDITION", "reload nginx");
        };
        publish(&pod.on_node(CONFIG_MAP), &site(PORT, "second"));
        refuses();
        assert_eq!(fetch(pod.nginx(), "/").body, "own");
        reload(&pod, "second");

        for (edit, loaded) in [
            (site(PORT, "third"), "second"),
            ("broken {".into(), "third"),
        ] {
            let uid = agent.inject(&limit(&pod));
            publish(&pod.on_node(CONFIG_MAP), &edit);
            let evidence = agent.recover(&uid);
            assert_ne!(evidence["nginx"]["pendingEdit"], "", "{evidence:#}");
            assert_eq!(fetch(pod.nginx(), "/").body, loaded);
            refuses();
            publish(&pod.on_node(CONFIG_MAP), &site(PORT, "third"));
            reload(&pod, "third");
        }
    }

    #[test]
    fn a_reload_disturbs_it_and_a_workers_death_does_not() {
        let agent = Agent::start();
        let pod = Pod::with_nginx("reloaded");
        let uid = agent.inject(&limit(&pod));
        agent
            .ctl(&format!("inject {}", limit(&pod)))
            .fails_saying(&uid);
        agent
            .ctl(&format!("inject pause --pod {}", pod.name))
            .fails_saying(&uid);
        for worker in workers(pod.app.pid) {
            signal(worker, Signal::KILL);
        }
        eventually(10, "new workers serve", || status(pod.nginx(), "/") == 429);
        assert_eq!(agent.get(&uid)["state"], "STATE_ACTIVE");

        publish(&pod.on_node(CONFIG_MAP), &site(PORT, "deployed"));
        reload(&pod, "deployed");
        let deployed = workers(pod.app.pid);
        agent.ends(&uid, "DISTURBED", 10);
        assert_eq!(workers(pod.app.pid), deployed);
    }

    #[test]
    fn the_watchdog_ends_a_directive_and_so_does_a_sweep() {
        let mut agent = Agent::start();
        let pod = Pod::with_nginx("watched");
        agent.inject(&format!("{} --for 3s", limit(&pod)));
        agent.kill();
        eventually(10, "it ends", || status(pod.nginx(), "/") == 200);

        agent.launch();
        agent.inject(&limit(&pod));
        agent.kill_with_watchdog();
        Agent::stopped("").recover_all("--sweep").success();
        assert_eq!(status(pod.nginx(), "/"), 200);
    }
}
