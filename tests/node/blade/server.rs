//! `blade server`.

use std::path::Path;

use faultd_tests::agent::Agent;
use faultd_tests::certificates::{Authority, tls_flags};
use faultd_tests::command::{Finished, finish, read, words, write};
use faultd_tests::pod::{DB, WEB};
use faultd_tests::text;
use faultd_tests::traffic::{IPV4, round_trip};
use serde_json::{Value, json};

use super::{blade, code_of, result};
use crate::assert_delay;

const TOKEN: &str = "0123456789abcdef0123";
const URL: &str = "http://127.0.0.1:9526/chaosblade";

/// Stops it when it is dropped.
struct Server<'a>(&'a Agent);

impl Drop for Server<'_> {
    fn drop(&mut self) {
        blade(self.0, "server stop");
    }
}

fn curl(arguments: &str, token: &str, command: &str) -> Finished {
    let mut curl = words(&format!("curl --silent --max-time 60 {arguments}"));
    curl.args(["--header", &format!("Authorization: Bearer {token}")]);
    finish(curl.args(["--data-urlencode", &format!("cmd={command}")]))
}

fn ask(command: &str) -> Value {
    curl(&format!("--get {URL}"), TOKEN, command).json()
}

#[test]
fn with_a_token_it_runs_commands_and_no_shell() {
    let agent = Agent::start();
    write("/tmp/token", format!("\u{feff}{TOKEN}\r\n"));
    write("/tmp/short-token", "secret");
    for (flags, code) in [
        ("", 45000),
        ("--token-file /tmp/short-token", 46000),
        ("--token-file /tmp/token --ip 0.0.0.0", 45000),
    ] {
        assert_eq!(
            code_of(&agent, &format!("server start {flags}")),
            code,
            "{flags}"
        );
    }
    assert_eq!(code_of(&agent, "server status"), 61000);
    let taken = std::net::TcpListener::bind("127.0.0.1:9526").unwrap();
    let start = "server start --token-file /tmp/token";
    blade(&agent, start).fails_saying("cannot listen on 127.0.0.1:9526");
    drop(taken);

    let _server = Server(&agent);
    assert_eq!(
        blade(&agent, start).success(),
        "success, listening on 127.0.0.1:9526\n"
    );
    assert_eq!(code_of(&agent, &format!("{start} -p 9527")), 53000);
    assert_eq!(
        result(&agent, "srv status"),
        json!({"port": "9526", "status": "up"})
    );

    let delay = format!(
        "create cri network delay --interface 'eth0' --time 50 --container-id {}",
        WEB.app.id
    );
    for token in ["", "0123456789abcdef0124"] {
        assert_eq!(curl(URL, token, &delay).json()["code"], 43000);
    }
    assert_eq!(ask("status --type create")["result"], json!([]));
    let made = curl(URL, TOKEN, &delay).json();
    assert_delay("during", round_trip(&WEB, &DB, IPV4), 50.0);
    assert_eq!(
        ask(&format!("destroy {}", text(&made["result"])))["code"],
        200
    );
    assert_delay("after", round_trip(&WEB, &DB, IPV4), 0.0);

    assert!(text(&ask("version")["result"]).starts_with("version: "));
    for (command, code) in [
        ("version; touch /tmp/marker", 44000),
        ("status $(touch /tmp/marker) `touch /tmp/marker`", 44000),
        ("status 'open", 46000),
        ("", 45000),
        ("server stop", 44000),
        (&format!("create aws ecs --accessKeySecret {TOKEN}"), 44000),
        ("destroy drill --target k8s", 63063),
        ("create k8s pod-pod delete --names web", 44000),
        ("create cpu load --endpoint http://127.0.0.1:1", 44000),
    ] {
        assert_eq!(ask(command)["code"], code, "{command}");
    }
    assert!(!Path::new("/tmp/marker").exists());
    let log = read(agent.state.join("blade/server.log"));
    assert!(
        log.contains("not an allowed client") && log.contains("--time=50"),
        "{log}"
    );
    assert!(!log.contains(TOKEN));

    assert!(text(&result(&agent, "server stop")).starts_with("pid is "));
    assert_ne!(curl(URL, TOKEN, "version").code, 0);
    assert_eq!(result(&agent, "server stop"), "success");
}

#[test]
fn with_certificates_it_takes_only_the_clients_that_are_named() {
    let agent = Agent::start();
    let authority = Authority::new("lab");
    let folder = Path::new("/tmp/blade-certificates");
    for name in ["localhost", "admin", "stranger"] {
        authority.issue(&folder.join(name), name, false);
    }
    Authority::new("other").issue(&folder.join("foreign"), "admin", false);
    let _server = Server(&agent);
    let files = tls_flags(&folder.join("localhost"));
    blade(&agent, &format!("server start {files} --clients admin")).success();

    let folder = folder.display();
    let anyone = format!(
        "--cacert {folder}/admin/ca.crt --resolve localhost:9526:127.0.0.1 \
         https://localhost:9526/chaosblade"
    );
    let by = |name: &str| {
        let own = format!("--cert {folder}/{name}/tls.crt --key {folder}/{name}/tls.key");
        curl(&format!("{own} {anyone}"), "", "status --type create")
    };
    assert_eq!(by("admin").json()["code"], 200);
    assert_eq!(by("stranger").json()["code"], 43000);
    assert_ne!(by("foreign").code, 0);
    assert_ne!(curl(&anyone, "", "version").code, 0);
}
