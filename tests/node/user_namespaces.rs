//! Pods with `hostUsers: false`, whose volumes are idmapped mounts.

mod on_recent_linux {
    use faultd_tests::agent::Agent;
    use faultd_tests::command::{read, run};
    use faultd_tests::names::dig;
    use faultd_tests::pod::{Pod, Spec};
    use faultd_tests::servers::{BACKEND, TRUE_IPV4};
    use faultd_tests::traffic::IPV4;
    use faultd_tests::{MIB, assert_near, eventually};

    use crate::disk::charged;

    #[test]
    fn a_dns_fault_spares_a_user_by_the_id_that_the_node_sees() {
        const USER: u32 = (1 << 20) + 1000;
        let agent = Agent::start();
        let spec = Spec {
            user_namespace: true,
            ..Spec::default()
        };
        let pod = Pod::with("mapped", spec);
        let flags = format!("--name other.test --error refused --except-user {USER}");
        agent.inject(&format!("dns --pod {} {flags}", pod.name));
        for transport in ["+notcp", "+tcp"] {
            let question = format!("{transport} other.test");
            assert_eq!(dig(&pod, IPV4, &question).outcome, "REFUSED");
            let server = BACKEND.pod.addresses[IPV4];
            let spared = pod.run(&format!(
                "setpriv --reuid {USER} dig +short @{server} {question}"
            ));
            assert_eq!(spared.trim(), TRUE_IPV4);
        }
    }

    #[test]
    fn every_kind_of_volume_is_filled_and_burned() {
        let agent = Agent::start();
        let spec = Spec {
            user_namespace: true,
            volume: true,
            ..Spec::default()
        };
        let pod = Pod::with("mapped", spec);
        let mounts = read(format!("/proc/{}/mountinfo", pod.app.pid));
        for path in ["/scratch", "/memory", "/data"] {
            let is_mapped =
                |line: &str| line.contains(&format!(" {path} ")) && line.contains("idmapped");
            assert!(mounts.lines().any(is_mapped), "{mounts}");
            let used = || pod.df(path, false)[0] / MIB as f64;
            let before = used();
            let uid = agent.inject(&format!(
                "disk-fill --pod {} --path {path} --size 30Mi",
                pod.name
            ));
            assert_near(path, used() - before, 30.0, 2.0);
            agent.recover(&uid);
            assert_near(path, used() - before, 0.0, 2.0);
        }

        let uid = agent.inject(&format!(
            "disk-fill --pod {} --path /data --leave 1Mi",
            pod.name
        ));
        assert!(pod.order("write /data/file 20").contains("No space"));
        agent.recover(&uid);
        assert!(!pod.order("write /data/file 20").contains("error"));

        let before = charged(&pod)[1];
        let uid = agent.inject(&format!(
            "disk-burn --pod {} --path /scratch --write",
            pod.name
        ));
        eventually(10, "the pod is charged", || charged(&pod)[1] > before + 4e6);
        agent.recover(&uid);
        assert_eq!(
            run(&format!("ls -A {}", pod.on_node("/scratch").display())),
            ""
        );
    }
}
