//! `make demo` and `make shell`.

use faultd_tests::agent::Agent;
use faultd_tests::command::words;
use faultd_tests::pod::{Pod, Spec};
use faultd_tests::traffic::{IPV4, round_trip};

fn show(agent: &Agent, arguments: &str) {
    let finished = agent.ctl(arguments);
    println!(
        "\n$ faultctl {arguments}\n{}{}",
        finished.stderr, finished.stdout
    );
    assert_eq!(finished.code, 0);
}

pub fn demo() {
    println!("Starting an agent, and the pods default/web and default/db.");
    let mut agent = Agent::start();
    let mut web = Pod::start("web");
    let db = Pod::start("db");
    let measure = |web: &Pod, when: &str, is_delayed: bool| {
        let time = round_trip(web, &db, IPV4);
        println!("round trip from web to db {when}: {time:.1} ms");
        assert_eq!(time >= 100.0, is_delayed);
    };
    measure(&web, "before", false);
    show(
        &agent,
        "inject network --pod default/web --delay 100ms --for 12s --uid drill-1",
    );
    measure(&web, "during the delay", true);
    agent.kill();
    measure(&web, "with the agent killed by SIGKILL", true);
    agent.launch();
    measure(&web, "with the agent restarted", true);
    agent.ends("drill-1", "EXPIRED", 15);
    measure(&web, "after the deadline", false);
    show(&agent, "get drill-1");

    let kill = "inject container-kill --pod default/web --uid drill-2";
    show(&agent, kill);
    println!(
        "container {:.12} exited with code {}",
        web.app.id,
        web.app.exit_code().expect("the kill")
    );
    web.restart_app();
    println!(
        "container {:.12} has taken its place; sending the same request again",
        web.app.id
    );
    show(&agent, kill);
    assert_eq!(web.app.exit_code(), None);
    println!(
        "container {:.12} still runs: sent twice, done once",
        web.app.id
    );
    show(&agent, "verify");
}

pub fn shell() {
    let pods = [
        Pod::start("web"),
        Pod::with(
            "db",
            Spec {
                volume: true,
                ..Spec::default()
            },
        ),
    ];
    let mut agent = Agent::at("/var/lib/faultd".into(), "--allow-node-faults");
    agent.socket = "/run/faultd/faultd.sock".into();
    // Out of the terminal's process group, so that Ctrl-C does not reach it.
    agent.wrapper = "setsid".into();
    agent.launch();
    for pod in &pods {
        println!(
            "{} is at {}; enter its network with: nsenter -n -t {}",
            pod.name, pod.addresses[IPV4], pod.sandbox_pid
        );
    }
    println!("An agent is running. Try `faultctl targets`. `exit` throws the VM away.");
    let _ = words("bash -i").status();
    std::process::exit(0)
}
