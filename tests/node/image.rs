//! The image that holds every architecture which was built, on a node of one of them.

mod slow {
    use std::os::unix::net::UnixStream;

    use faultd_tests::agent::Agent;
    use faultd_tests::command::{Finally, run};
    use faultd_tests::eventually;
    use faultd_tests::pod::{DB, WEB};
    use faultd_tests::traffic::{IPV4, round_trip};

    use crate::assert_delay;

    const IMAGE: &str = "localhost/faultd:lab";

    #[test]
    fn the_runtime_picks_its_architecture_and_that_agent_delays_a_pod() {
        run("ctr images import /job/faultd.tar");
        let version = run(&format!(
            "ctr run --rm {IMAGE} operator faultd-operator --version"
        ));
        assert!(version.starts_with("faultd-operator "), "{version}");

        let mut agent = Agent::stopped("");
        agent.socket = agent.state.join("faultd.sock");
        let state = agent.state.display();
        run(&format!(
            "ctr run --detach --null-io --privileged --with-ns pid:/proc/1/ns/pid \
             --mount type=bind,src={state},dst=/state,options=rbind:rw \
             {IMAGE} agent faultd serve --state-dir /state --socket /state/faultd.sock"
        ));
        let _finally = Finally("ctr task rm -f agent; ctr container rm agent".into());
        eventually(30, "the agent listens", || {
            UnixStream::connect(&agent.socket).is_ok()
        });
        let uid = agent.inject(&format!("network --pod {} --delay 100ms", WEB.name));
        assert_delay("during", round_trip(&WEB, &DB, IPV4), 100.0);
        agent.recover(&uid);
        assert_delay("after", round_trip(&WEB, &DB, IPV4), 0.0);
        agent.ctl("verify").success();
    }
}
