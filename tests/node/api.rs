//! The API, as grpcurl and other clients meet it.

use faultd_proto::v1::*;
use faultd_tests::agent::{Agent, request};
use faultd_tests::command::{finish, run, words};
use faultd_tests::pod::{DB, WEB};
use faultd_tests::traffic::{IPV4, round_trip};
use faultd_tests::{block_on, snapshot};
use futures_util::future::join_all;
use serde_json::json;
use tonic::Code;

use crate::assert_delay;

#[test]
fn grpcurl_lists_describes_and_calls_with_no_proto_files() {
    let agent = Agent::start();
    let grpcurl = |rest: &str| {
        run(&format!(
            "grpcurl -plaintext unix://{} {rest}",
            agent.socket.display()
        ))
    };
    let services = grpcurl("list");
    for service in [
        "faultd.v1.AgentService",
        "grpc.health.v1.Health",
        "grpc.reflection.v1.ServerReflection",
    ] {
        assert!(services.contains(service), "{services}");
    }
    assert!(grpcurl("describe faultd.v1.NetworkFault").contains("Time added to each packet"));
    assert!(grpcurl("grpc.health.v1.Health/Check").contains("SERVING"));
    let call = |body: serde_json::Value, method: &str| {
        finish(&mut words(&format!(
            "grpcurl -plaintext -d {body} unix://{} {method}",
            agent.socket.display()
        )))
    };
    assert!(
        call(
            json!({"listServices": ""}),
            "grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
        )
        .stdout
        .contains("AgentService")
    );
    let body = json!({
        "uid": "by-grpcurl",
        "target": {"pod": WEB.name},
        "fault": {"network": {"delay": "0.1s"}},
        "duration": "60s",
    });
    assert_eq!(
        call(body, "faultd.v1.AgentService/Inject").json()["experiment"]["state"],
        "STATE_ACTIVE"
    );
    assert_delay("the round trip", round_trip(&WEB, &DB, IPV4), 100.0);
}

#[test]
fn bad_requests_touch_nothing_and_leave_the_uid_unused() {
    let agent = Agent::with("--max-duration 1h");
    let before = snapshot::of(&WEB);
    let cases = [
        (
            "network --pod default/nope --delay 1s",
            "NOT_FOUND",
            "see `faultctl targets`",
        ),
        (
            "cpu --pod default/web --container nope --cores 1",
            "FAILED_PRECONDITION",
            "running: app",
        ),
        (
            "network --pod default/web --loss 101%",
            "INVALID_ARGUMENT",
            "out of range",
        ),
        (
            "network --pod default/web",
            "INVALID_ARGUMENT",
            "would do nothing",
        ),
        (
            "network --pod default/web --delay 1s --interface eth9",
            "NOT_FOUND",
            "eth0",
        ),
        (
            "network --pod default/web --delay 1s --protocol icmp --peer-port 80",
            "INVALID_ARGUMENT",
            "no packet can match",
        ),
        (
            "network --pod default/web --delay 1s --for 2h",
            "PERMISSION_DENIED",
            "maximum duration of 1h",
        ),
        (
            "disk-fill --pod default/web --path /nope --size 1Mi",
            "NOT_FOUND",
            "/nope",
        ),
        (
            "memory --pod default/web --size 1Gi",
            "FAILED_PRECONDITION",
            "--allow-oom",
        ),
        ("cpu --pid 4194000 --cores 1", "NOT_FOUND", "no process"),
        (
            "cpu --container-id ffffffff --cores 1",
            "NOT_FOUND",
            "no running container",
        ),
    ];
    for (arguments, code, words) in cases {
        agent.refuses(&format!("inject {arguments} --uid unused"), code, words);
    }
    let endless = block_on(agent.api().inject(request(
        json!({"uid": "unused", "pod": WEB.name, "pause": {}}),
    )))
    .unwrap_err();
    assert!(
        endless.code() == Code::InvalidArgument && endless.message().contains("needs a duration"),
        "{endless}"
    );
    let dry_run = agent.ok("inject pause --pod default/web --uid unused --dry-run");
    assert_eq!(dry_run["resolvedTarget"]["containerId"], WEB.app.id);
    agent.refuses("get unused", "NOT_FOUND", "no experiment");
    assert_eq!(snapshot::of(&WEB), before);
    agent.inject("network --pod default/web --delay 1ms --uid unused");
}

#[test]
fn an_unknown_field_at_any_depth_is_refused() {
    /// A message with one field of raw bytes, at each number that the test needs.
    #[derive(prost::Message)]
    struct Raw {
        #[prost(string, tag = 1)]
        uid: String,
        #[prost(bytes, tag = 3)]
        fault: Vec<u8>,
    }
    let agent = Agent::start();
    // fault.network.matchers[0] holds field 99.
    let newer = Raw {
        uid: "newer".into(),
        fault: vec![0x0a, 6, 0x92, 0x01, 3, 0x98, 0x06, 1],
    };
    let mut client = tonic::client::Grpc::new(agent.channel());
    let refusal = block_on(async {
        client.ready().await.unwrap();
        let codec = tonic_prost::ProstCodec::<Raw, InjectResponse>::default();
        client
            .unary(
                tonic::Request::new(newer),
                "/faultd.v1.AgentService/Inject".parse().unwrap(),
                codec,
            )
            .await
            .unwrap_err()
    });
    assert!(
        refusal.code() == Code::InvalidArgument
            && refusal.message().contains("field 99 of faultd.v1.Matcher"),
        "{refusal}"
    );
}

#[test]
fn an_agent_without_a_capability_names_it() {
    let mut agent = Agent::stopped("");
    agent.wrapper = "setpriv --bounding-set -net_admin".into();
    agent.launch();
    agent.refuses(
        &format!("inject network --pod {} --delay 1s", WEB.name),
        "FAILED_PRECONDITION",
        "lacks CAP_NET_ADMIN; run it as root",
    );
    assert_eq!(agent.ok("check")["faults"][0]["available"], false);
}

#[test]
fn check_finds_every_fault_available_and_disturbs_nothing() {
    let agent = Agent::with("--disabled-faults pause");
    let before = (snapshot::of(&WEB), snapshot::network(1));
    let report = agent.ok("check");
    let unavailable: Vec<_> = report["faults"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|fault| fault["available"] != true)
        .map(|fault| faultd_tests::text(&fault["fault"]))
        .collect();
    let expected: &[&str] = match faultd_tests::text(&report["kernel"]) {
        old if old.starts_with("5.10.") => &["pause", "dns", "http", "io"],
        _ if cfg!(target_arch = "aarch64") => &["pause", "syscall", "native"],
        _ => &["pause"],
    };
    let lacks_systemd = !faultd_tests::pod::has_systemd();
    let mut expected = expected.to_vec();
    expected.extend(lacks_systemd.then_some("systemd-stop"));
    assert_eq!(unavailable, expected, "{report:#}");
    assert!(faultd_tests::text(&report["runtime"]).starts_with("containerd"));
    assert_eq!((snapshot::of(&WEB), snapshot::network(1)), before);
    assert!(!before.1.contains("ifb"), "{}", before.1);
    agent.refuses(
        "inject pause --pod default/web",
        "PERMISSION_DENIED",
        "disabled",
    );
}

#[test]
fn lists_are_paged_and_a_slow_watcher_is_told_what_it_missed() {
    const COUNT: usize = 2500;
    let agent = Agent::start();
    let narrow =
        tonic::transport::Endpoint::from_shared(format!("unix://{}", agent.socket.display()))
            .unwrap()
            .initial_stream_window_size(1024);
    let mut slow =
        agent_service_client::AgentServiceClient::new(block_on(narrow.connect()).unwrap());
    let mut changes = block_on(slow.watch_experiments(WatchExperimentsRequest::default()))
        .unwrap()
        .into_inner();
    let api = agent.api();
    let cancel = async |number| {
        api.clone()
            .recover(RecoverRequest {
                uid: format!("{number:0>128}"),
                allow_missing: true,
            })
            .await
            .unwrap()
    };
    for start in (0..COUNT).step_by(250) {
        block_on(join_all((start..start + 250).map(cancel)));
    }

    let mut seen = 0;
    let mut missed = 0;
    while seen + missed < COUNT as u64 {
        let change = block_on(changes.message()).unwrap().unwrap();
        seen += u64::from(change.experiment.is_some());
        missed += change.missed;
    }
    assert!(
        missed > 0 && seen + missed == COUNT as u64,
        "{seen} seen, {missed} missed"
    );

    let mut uids = std::collections::BTreeSet::new();
    let mut page = ListExperimentsRequest {
        page_size: 700,
        ..Default::default()
    };
    for expected in [700, 700, 700, 400] {
        let reply = block_on(api.clone().list_experiments(page.clone()))
            .unwrap()
            .into_inner();
        assert_eq!(reply.experiments.len(), expected);
        uids.extend(reply.experiments.into_iter().map(|record| record.uid));
        page.page_token = reply.next_page_token;
    }
    assert_eq!((uids.len(), page.page_token.as_str()), (COUNT, ""));
}

#[test]
fn limits_are_refused_quickly_and_never_hold_up_a_halt() {
    let agent = Agent::start();
    let api = agent.api();
    let watches = block_on(join_all((0..129).map(async |_| {
        api.clone()
            .watch_experiments(WatchExperimentsRequest::default())
            .await
    })));
    assert_eq!(
        watches
            .iter()
            .filter_map(|watch| watch.as_ref().err())
            .map(tonic::Status::code)
            .collect::<Vec<_>>(),
        [Code::ResourceExhausted]
    );
    let peers = |count: u32| {
        (0..count)
            .map(|host| std::net::Ipv4Addr::from(0x0b00_0000 + host).to_string())
            .collect::<Vec<_>>()
    };
    for (count, code, words) in [
        (5000, Code::InvalidArgument, "limit is 4096"),
        (60_000, Code::OutOfRange, "too large"),
    ] {
        let large = request(json!({
            "uid": "large",
            "pod": WEB.name,
            "for": "1m",
            "network": {"delay": "1ms", "peer": peers(count)},
        }));
        let refusal = block_on(api.clone().inject(large)).unwrap_err();
        assert!(
            refusal.code() == code && refusal.message().contains(words),
            "{refusal}"
        );
    }
    agent.ok("halt");
}
