//! Who gets in, and what a request's text can do.

use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use faultd_tests::agent::{Agent, request};
use faultd_tests::certificates::{Authority, tls_flags};
use faultd_tests::command::{finish, run, write};
use faultd_tests::pod::WEB;
use faultd_tests::{block_on, eventually};
use serde_json::{Value, json};

#[test]
fn tcp_takes_only_allowed_certificates_and_picks_up_rotated_ones() {
    let authority = Authority::new("lab");
    let folder = Path::new("/tmp/certificates");
    for (name, expired) in [
        ("faultd-agent", false),
        ("admin", false),
        ("viewer", false),
        ("stranger", false),
    ] {
        authority.issue(&folder.join(name), name, expired);
    }
    authority.issue(&folder.join("expired"), "admin", true);
    Authority::new("other").issue(&folder.join("foreign"), "admin", false);
    write(folder.join("foreign/ca.crt"), authority.pem());
    finish(&mut Agent::stopped("--listen 127.0.0.1:7443").serve_command())
        .fails_saying("--tls-cert");

    let agent = Agent::with(&format!(
        "--listen 127.0.0.1:7443 {} --inject-clients admin --read-clients viewer",
        tls_flags(&folder.join("faultd-agent"))
    ));
    let by = |name: &str, arguments: &str| {
        format!(
            "{arguments} --address 127.0.0.1:7443 {}",
            tls_flags(&folder.join(name))
        )
    };
    let _stalled: Vec<_> = (0..400)
        .map(|_| TcpStream::connect("127.0.0.1:7443").unwrap())
        .collect();
    let inject = format!("inject network --pod {} --delay 1ms", WEB.name);
    assert_eq!(agent.ok(&by("admin", &inject))["caller"], "tls:admin");
    assert_eq!(
        agent.ok(&by("viewer", "list"))["experiments"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    for change in [
        inject.as_str(),
        "recover any",
        "renew any",
        "halt",
        "resume",
    ] {
        agent.refuses(&by("viewer", change), "PERMISSION_DENIED", "may only read");
    }
    agent.refuses(
        &by("stranger", "list"),
        "PERMISSION_DENIED",
        "names no allowed client",
    );
    for name in ["expired", "foreign"] {
        agent.refuses(&by(name, "list"), "UNAVAILABLE", "cannot reach the agent");
    }

    let rotated = Authority::new("next");
    rotated.issue(&folder.join("faultd-agent"), "faultd-agent", false);
    rotated.issue(&folder.join("renewed"), "admin", false);
    eventually(5, "the new certificates are in use", || {
        agent.ctl(&by("renewed", "list")).code == 0
    });
    assert_eq!(agent.ctl(&by("admin", "list")).code, 1);
    assert_eq!(
        agent.socket.metadata().unwrap().permissions().mode() & 0o077,
        0
    );
}

#[test]
fn a_requests_text_stays_text_and_each_change_is_audited() {
    let hostile = "\u{1b}[2J\u{9b}31m\u{202e}\n{\"level\":\"ERROR\"} $(touch /tmp/pwned); '\"";
    let agent = Agent::with("--metrics-listen 127.0.0.1:9443");
    let labelled = request(json!({
        "uid": "marked",
        "pod": WEB.name,
        "for": "1m",
        "labels": {"note": hostile},
        "network": {"delay": "1ms"},
    }));
    block_on(agent.api().inject(labelled)).unwrap();
    let mut shown = vec![
        finish(
            agent
                .command(&format!(
                    "inject disk-fill --pod {} --size 1Mi --path",
                    WEB.name
                ))
                .arg(format!("/{hostile}")),
        )
        .stderr,
    ];
    let metrics = run("curl -sf http://127.0.0.1:9443/metrics");
    shown.push(finish(agent.command("halt --reason").arg(hostile)).stdout);
    shown.extend(
        [
            "get marked",
            "get marked -o yaml",
            "get marked -o json",
            "list",
            "check",
        ]
        .map(|command| agent.ctl(command).stdout),
    );
    shown.push(agent.log());
    for text in &shown {
        assert!(
            !text.contains(['\u{1b}', '\u{9b}', '\u{202e}'])
                && !text.contains("\n{\"level\":\"ERROR\"}"),
            "{text}"
        );
    }
    assert!(agent.get("marked")["labels"]["note"] == hostile && !Path::new("/tmp/pwned").exists());

    let lines: Vec<Value> = agent
        .log()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let audited: Vec<_> = lines
        .iter()
        .filter(|line| {
            line["target"] == "audit"
                && faultd_tests::text(&line["caller"]).starts_with("unix:uid=0")
        })
        .map(|line| &line["action"])
        .collect();
    assert_eq!(audited, ["Inject", "Inject", "Halt"]);
    assert!(
        lines
            .iter()
            .any(|line| line["uid"] == "marked" && line["outcome"] == "HALTED")
    );
    assert!(
        metrics.contains("faultd_experiments{fault=\"network\",state=\"active\"} 1")
            && !metrics.contains("marked"),
        "{metrics}"
    );
    assert!(
        run("curl -sf http://127.0.0.1:9443/metrics")
            .contains("faultd_experiments_ended_total{fault=\"network\",outcome=\"halted\"} 1")
    );
}
