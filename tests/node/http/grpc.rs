//! gRPC, with etcd as the server and grpcurl as the client.

use faultd_tests::agent::Agent;
use faultd_tests::command::{Finished, finish, words, write};
use faultd_tests::servers::{TARGET, serve};
use faultd_tests::traffic::IPV4;
use faultd_tests::{eventually, number};

use super::{client, inject};

const PORT: u16 = 2379;

/// As much of etcd's API as is called here.
const API: &str = r#"syntax = "proto3";
package etcdserverpb;
message Entry { bytes key = 1; bytes value = 2; }
message Key { bytes key = 1; }
message Found { int64 count = 4; }
message Watching { Key create_request = 1; }
message Event { int64 watch_id = 2; bool created = 3; }
service KV { rpc Put(Entry) returns (Found); rpc Range(Key) returns (Found); }
service Watch { rpc Watch(stream Watching) returns (stream Event); }
"#;

fn call(method: &str, flags: &str) -> Finished {
    finish(&mut words(&format!(
        "nsenter -t {} -n grpcurl -plaintext -import-path /tmp -proto etcd.proto {flags} {} etcdserverpb.{method}",
        client(),
        TARGET.address(IPV4, PORT)
    )))
}

#[test]
fn grpcurl_gets_the_code_and_other_calls_and_streams_pass() {
    let agent = Agent::start();
    write("/tmp/etcd.proto", API);
    let listen = format!(
        "--listen-client-urls http://0.0.0.0:{PORT} --advertise-client-urls http://localhost:{PORT}"
    );
    let _etcd = serve(
        &TARGET.pod,
        PORT,
        &format!("etcd --data-dir /tmp/etcd --unsafe-no-fsync {listen}"),
    );
    let key = r#"-d {"key":"YQ=="}"#;
    eventually(60, "etcd serves", || call("KV/Range", key).code == 0);

    let flags = "--path /etcdserverpb.KV/Put --grpc-status unavailable --grpc-message 100%é";
    let uid = inject(&agent, &format!("--port {PORT} {flags}"));
    call("KV/Put", key).fails_saying("Code: Unavailable\n  Message: 100%é");
    assert!(!call("KV/Range", key).success().contains("count"));
    // The server's own error, which comes in trailers.
    call("KV/Range", "-d {}").fails_saying("key is not provided");
    let watched = call(
        "Watch/Watch",
        r#"-max-time 5 -d {"create_request":{"key":"YQ=="}}"#,
    );
    assert!(watched.stdout.contains("\"created\": true"), "{watched:#?}");
    let evidence = &agent.recover(&uid)["http"];
    assert_eq!(
        [number(&evidence["seen"]), number(&evidence["faulted"])],
        [4.0, 1.0]
    );

    call("KV/Put", key).success();
    assert!(call("KV/Range", key).success().contains("\"count\": \"1\""));
}
