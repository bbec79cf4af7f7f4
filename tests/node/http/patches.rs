//! Requests and responses that are changed on their way.

use faultd_tests::agent::Agent;
use faultd_tests::clients::curl;
use faultd_tests::command::read;
use faultd_tests::pod::WEB;
use faultd_tests::servers::{H2C, HTTP, TARGET};
use faultd_tests::traffic::IPV4;

use super::{PRIOR_KNOWLEDGE, client, inject};

#[test]
fn requests_and_responses_are_patched_in_both_versions() {
    let agent = Agent::start();
    for flags in [
        "--path /old --request-path /new --request-query a=1 --request-method put --request-set-header X-Lab=set",
        r#"--path /files/* --request-merge-json {"b":2} --response-status 500 --response-body lost"#,
        r#"--path /json --response-merge-json {"stock":0} --response-remove-header server"#,
    ] {
        inject(&agent, &format!("--port {HTTP},{H2C} {flags}"));
    }
    for (version, port) in [("--http1.1", HTTP), (PRIOR_KNOWLEDGE, H2C)] {
        let fetch = |flags: &str, path: &str| {
            curl(
                client(),
                &format!("{version} {flags} {}", TARGET.url(port, path)),
            )
        };
        let moved = fetch("--header X-Lab:sent", "/old?a=0&z=9");
        assert_eq!(
            moved.body,
            format!("{} PUT /new?z=9&a=1 set", WEB.addresses[IPV4])
        );

        // The server has acted, though its client hears of a failure.
        let stored = fetch(r#"--request PUT --json {"a":1}"#, &format!("/files/{port}"));
        assert_eq!((stored.status, stored.body.as_str()), (500, "lost"));
        assert_eq!(
            read(TARGET.folder.join(format!("files/{port}"))),
            r#"{"a":1,"b":2}"#
        );

        let merged = fetch("", "/json");
        assert_eq!(merged.body, r#"{"name":"a","stock":0}"#);
        assert!(!merged.headers.contains("nginx") && fetch("", "/").headers.contains("nginx"));
    }
}
