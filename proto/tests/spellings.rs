//! What people may write, and what they are told when they write something else.

use faultd_proto::v1::{InjectRequest, Unit};
use faultd_proto::{Invalid, catalogue, digest, human, json, quantity, text, validate};

fn requests(file: &str) -> Result<Vec<InjectRequest>, Invalid> {
    let read = |document| {
        let request = human::parse(document)?;
        validate::inject(&request)?;
        Ok(request)
    };
    human::documents(file.as_bytes())?
        .iter()
        .map(read)
        .collect()
}

fn request(fault: &str) -> Result<InjectRequest, Invalid> {
    Ok(requests(&format!("{{uid: u, pod: default/web, for: 1m, {fault}}}"))?.remove(0))
}

#[test]
fn amounts_are_read_as_kubernetes_go_and_tc_write_them() {
    for (unit, text, expected) in [
        (Unit::Bytes, "256Mi", 268_435_456.0),
        (Unit::Bytes, "1GB", 1e9),
        (Unit::Bytes, "1.5 GiB", 1_610_612_736.0),
        (Unit::Bytes, "128M", 128e6),
        (Unit::Bytes, "0", 0.0),
        (Unit::Cores, "500m", 0.5),
        (Unit::Cores, "2", 2.0),
        (Unit::Percent, "0.5%", 0.5),
        (Unit::BitsPerSecond, "10mbit", 1e7),
        (Unit::BitsPerSecond, "1Kibit", 1024.0),
        (Unit::BitsPerSecond, "1MB/s", 8e6),
        (Unit::BytesPerSecond, "10Mi/s", 10_485_760.0),
    ] {
        assert_eq!(quantity::amount(unit, text, false), Ok(expected), "{text}");
        assert_eq!(
            quantity::amount(unit, &quantity::show(unit, expected), false),
            Ok(expected),
            "{text}"
        );
    }
    for (text, micros) in [
        ("0.5s", 500_000),
        ("1m30s", 90_000_000),
        ("1.5h", 5_400_000_000),
        ("250µs", 250),
        ("2msec", 2000),
        ("7usec", 7),
    ] {
        assert_eq!(
            quantity::duration(text).unwrap().as_micros(),
            micros,
            "{text}"
        );
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (fault, cause) in [
        ("network: {delay: 100}", "no unit"),
        ("network: {delay: 5M}", "lower case"),
        ("network: {loss: 5}", "no unit"),
        (
            "network: {loss: 101%}",
            "loss: 101% is out of range; give 0% to 100%",
        ),
        ("network: {loss: -1%}", "out of range"),
        ("network: {lossPercent: NaN}", "not a valid amount"),
        ("network: {rate: 10mbps}", "ambiguous"),
        ("network: {delay: 0s}", "would do nothing"),
        (
            "cpu: {cores: 3, threads: 2}",
            "2 threads cannot use 3 cores",
        ),
        ("network: {loss: 1%, reorder: 5%}", "reorder needs delay"),
        (
            "network: {partition: true, loss: 1%}",
            "partition excludes loss",
        ),
        (
            "network: {loss: 1%, peer: 10.0.0.5/24}",
            "10.0.0.5 for the host or 10.0.0.0/24",
        ),
        ("network: {loss: 1%, peer: db.local}", "not an IP address"),
        ("network: {loss: 1%, peer: }", "no value"),
        ("network: {loss: 1%, peer-port: 90-80}", "not a port"),
        (
            "network: {loss: 1%, direction: up}",
            "not one of out, in, both",
        ),
        (
            "network: {loss: 1%, peer: 10.0.0.1, matchers: [{peer: 10.0.0.2}]}",
            "given twice",
        ),
        (
            "network: {dealy: 1s}",
            "unknown field \"dealy\"; use delay,",
        ),
        ("memory: {size: 256}", "no unit"),
        ("memory: {size: 256m}", "ambiguous"),
        ("memory: {size: 1Gi, percent: 5}", "exclude each other"),
        (
            "memory: {size: 1Gi, allowOom: true}, follow: true",
            "follow with allow-oom",
        ),
        ("cpu: {}", "give one of cores, percent"),
        ("cpu: {cores: 0}", "out of range"),
        ("disk-fill: {path: data, size: 1Gi}", "not an absolute path"),
        ("disk-fill: {size: 1Gi}", "path is missing"),
        ("port-hold: {port: 1-1001}", "1000 ports at most"),
        ("reset: {once: true}", "acts once and takes no duration"),
        ("reset: {protocol: udp}", "only TCP has resets"),
        ("dns: {name: db}", "this would do nothing"),
        ("dns: {name: 'db[12]', drop: true}", "the only wildcards"),
        ("dns: {name: .example.com, drop: true}", "an empty label"),
        ("dns: {name: bücher.de, drop: true}", "in ASCII"),
        ("dns: {name: db, drop: true, percent: 0%}", "out of range"),
        (
            "dns: {name: db, drop: true, error: refused}",
            "error excludes drop",
        ),
        ("dns: {name: db, answer: db2}", "not an IP address"),
        (
            "dns: {name: db, answer: '::1', type: a}",
            "only the type aaaa",
        ),
        (
            "dns: {name: db, answer: 192.0.2.1, type: [a, mx]}",
            "only the types a and aaaa",
        ),
        ("http: {status: 503}", "port is missing"),
        ("http: {port: 80, request: {}}", "this would do nothing"),
        (
            "http: {port: 80, abort: true, path: api}",
            "start it with /",
        ),
        (
            "http: {port: 80, abort: true, path: '/a?b=c'}",
            "has a query",
        ),
        (
            "http: {port: 80, abort: true, path: '/{id}'}",
            "the only wildcards",
        ),
        (
            "http: {port: 80, abort: true, host: 'http://a'}",
            "cannot match",
        ),
        (
            "http: {port: 80, abort: true, header: [a=1, a=2]}",
            "header",
        ),
        (
            "http: {port: 80, abort: true, header: 'A: b=c'}",
            "write NAME=VALUE",
        ),
        (
            "http: {port: 80, abort: true, status: 503}",
            "status excludes abort",
        ),
        ("http: {port: 80, status: 101}", "give 200 to 599"),
        (
            "http: {port: 80, status: 204, body: x}",
            "cannot carry a body",
        ),
        ("http: {port: 80, grpcStatus: ok}", "not a gRPC error"),
        (
            "http: {port: 80, grpcStatus: 14, method: get}",
            "always a POST",
        ),
        (
            "http: {port: 80, response: {setHeader: \"a=b\\r\\nc: d\"}}",
            "line break",
        ),
        (
            "http: {port: 80, response: {setHeader: Content-Length=1}}",
            "belongs to the connection",
        ),
        ("http: {port: 80, response: {mergeJson: '{a}'}}", "not JSON"),
        (
            "http: {port: 80, request: {path: '/a b'}}",
            "percent-encode it",
        ),
        (
            "http: {port: 80, request: {method: head}}",
            "choose another method",
        ),
        ("container-kill: {}", "acts once and takes no duration"),
        ("pause: {}, startBy: 2030-01-01T09:00:00", "with a zone"),
        ("pause: {}, container: 1.10", "put it in quotes"),
        ("pause: {}, node: true", "exclude each other"),
    ] {
        let error = request(fault).unwrap_err().to_string();
        assert!(
            error.contains(cause) && !error.contains('\n'),
            "{fault}: {error}"
        );
    }
    assert!(
        requests("{uid: u, node: true, pause: }")
            .unwrap_err()
            .0
            .contains("needs a duration")
    );
    assert!(
        requests("{uid: -u, node: true, pause: , for: 1s}")
            .unwrap_err()
            .0
            .contains("not a UID")
    );
    assert!(
        requests("{uid: u, node: false, pause: , for: 1s}")
            .unwrap_err()
            .0
            .contains("give one of pod,")
    );
}

#[test]
fn every_spelling_of_a_file_gives_the_same_request() {
    let clean =
        request("network: {delay: 100ms, loss: 5%, peer: [10.0.0.1, 'fd00::/64'], peer-port: 80}")
            .unwrap();
    let nested = "\u{feff}# a drill\r\n---\r\nuid: u\r\nduration: 60s\r\ntarget:\r\n  pod: default/web  # here\r\nfault:\r\n  \
        network:\r\n    delay: 0.1s\r\n    loss_percent: 5\r\n    matchers:\r\n    - peers: 10.0.0.1, fd00::/64\r\n      \
        peerPorts: [80]\r\n---\r\n";
    for file in [
        nested.to_owned(),
        json::full(&clean).unwrap().to_string(),
        format!("[{:#}]", json::brief(&clean).unwrap()),
        human::spell(&clean).to_string(),
    ] {
        assert_eq!(
            requests(&file).unwrap(),
            std::slice::from_ref(&clean),
            "{file}"
        );
    }
    assert_eq!(
        requests(&nested.repeat(2).replace('\u{feff}', ""))
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_uid_that_looks_like_a_number_keeps_its_spelling() {
    for uid in ["007", "20301231", "0x1f", "no"] {
        match requests(&format!("uid: {uid}\nnode: true\npause:\nfor: 1s")) {
            Ok(read) => assert_eq!(read[0].uid, uid),
            Err(error) => assert!(error.0.contains("put it in quotes"), "{error}"),
        }
    }
}

#[test]
fn a_list_past_its_limit_is_refused() {
    let peers = |count: u32| {
        (0..count)
            .map(|n| format!("10.0.{}.{}", n / 256, n % 256))
            .collect::<Vec<_>>()
            .join(",")
    };
    assert!(request(&format!("network: {{loss: 1%, peers: [{}]}}", peers(4096))).is_ok());
    let error = request(&format!("network: {{loss: 1%, peers: [{}]}}", peers(4097))).unwrap_err();
    assert!(error.0.contains("the limit is 4096"), "{error}");
}

#[test]
fn the_catalogue_names_each_blank_fault() {
    assert_eq!(catalogue::kinds().len(), 33);
    for kind in catalogue::kinds() {
        assert_eq!(kind.blank().name(), kind.name);
        assert!(!kind.examples.is_empty(), "{} has no example", kind.name);
    }
}

/// Journals hold these digests for good. If this test fails, the change breaks every stored UID.
#[test]
fn digests_match_their_golden_vectors() {
    for (fault, golden) in [
        (
            "pause: {}",
            "5c6d8927afce0a3dbb925fbf38c992f21afe52a2b76d16e8a9e46bb708247e49",
        ),
        (
            "network: {delay: 100ms, loss: 5%, direction: in, peer: [10.0.0.1, 'fd00::/64']}",
            "bd2c8e349a718ccf89f5484aac09c5a14eca3b950eec3c07035947bd596cb007",
        ),
        (
            "disk-fill: {path: /data, leave: 0, allow-eviction: true}",
            "7764b2a12f601efc387a870c75fac57a73837ec146d957d3a3bbb9aacb7ea155",
        ),
    ] {
        assert_eq!(
            hex::encode(digest::digest(&request(fault).unwrap())),
            golden,
            "{fault}"
        );
    }
}

#[test]
fn the_digest_covers_target_fault_and_duration_only() {
    let of = |fault| digest::digest(&request(fault).unwrap());
    assert_eq!(
        of("cpu: {cores: 1}"),
        of("cpu: {cores: 1000m}, lease: 5s, label: a=b, dry-run: true")
    );
    assert_ne!(of("cpu: {cores: 1}"), of("cpu: {percent: 1}"));
    assert_ne!(of("cpu: {cores: 1}"), of("cpu: {cores: 1}, container: app"));
    assert_ne!(
        of("network: {loss: 1%, peer-port: 80}"),
        of("network: {loss: 1%, local-port: 80}")
    );
}

#[test]
fn text_cannot_break_a_line_or_drive_a_terminal() {
    let hostile = "é\n\u{1b}[2J\u{9b}\u{202e}";
    assert_eq!(text::printable(hostile), "é\\n\\u{1b}[2J\\u{9b}\\u{202e}");
    let json = text::printable_json(&serde_json::to_string(hostile).unwrap());
    assert_eq!(json, "\"é\\n\\u001b[2J\\u009b\\u202e\"");
}

#[test]
fn a_value_that_says_nothing_is_refused_unless_it_means_what_it_says() {
    let judge = |file: &str| {
        let document = human::documents(file.as_bytes()).unwrap().remove(0);
        human::parse::<InjectRequest>(&document).unwrap();
        human::refuse_blanks::<InjectRequest>(&document)
    };
    for (file, cause) in [
        ("uid: ''", "uid: it is empty"),
        (
            "{uid: '', disk-fill: {path: /x, size: 1Gi, allowEviction: false}}",
            "uid: it is empty",
        ),
        (
            "{uid: '', target: {pod: a/b, container: '', confined: false}}",
            "uid: it is empty",
        ),
        (
            "{container: '', port-hold: {ports: [80], protocols: [tcp]}}",
            "container: it is empty",
        ),
        ("container: ''", "container: it is empty"),
        (
            "process-kill: {name: x, count: 0}",
            "count: 0 is out of range",
        ),
        ("process-kill: {name: x, signal: ''}", "signal: it is empty"),
        (
            "process-stop: {processes: {names: [], count: 1}}",
            "names: the list is empty",
        ),
        (
            "fault: {pidExhaust: {count: 0}}",
            "count: 0 is out of range",
        ),
        ("network: {peer: []}", "peer: the list is empty"),
        ("network: {matchers: []}", "matchers: the list is empty"),
        (
            "network: {matchers: [{peerPorts: []}]}",
            "peerPorts: the list is empty",
        ),
        (
            "network: {delay: 1s, rate: 0}",
            "rate: 0bit is out of range",
        ),
        ("cpu: {cores: 1, cpus: ''}", "cpus: it is empty"),
        (
            "throttle: {cores: 0, write-iops: 5}",
            "cores: 0 is out of range",
        ),
    ] {
        let error = judge(file).unwrap_err().0;
        assert!(error.contains(cause), "{file}: {error}");
    }
    for file in [
        "network: {delay: 1s, loss: 0%, except-peer: []}",
        "follow: false",
        "labels: {}",
    ] {
        assert_eq!(judge(file), Ok(()), "{file}");
    }
    let printed = json::full(&request("pid-exhaust: {}").unwrap()).unwrap();
    assert_eq!(judge(&printed.to_string()), Ok(()));
}

#[test]
fn a_mapped_network_is_the_ipv4_one() {
    let network = faultd_proto::values::peer("::ffff:10.0.0.0/120").unwrap();
    assert_eq!(network.to_string(), "10.0.0.0/24");
}

#[test]
fn a_mistake_in_a_file_is_told_in_a_users_words() {
    let error = |file: &[u8]| human::documents(file).unwrap_err().0;
    assert_eq!(
        error(b"uid: \xfe\x80\xff"),
        "it is not text; save it as UTF-8"
    );
    let twice = error(b"uid: a\nuid: b\n");
    assert!(twice.contains("uid"), "{twice}");
    assert!(!twice.contains("Options"), "{twice}");
    let octal = request("network: {loss: 1%, peer-port: 010}")
        .unwrap_err()
        .0;
    assert!(octal.contains("no leading zero"), "{octal}");
    let zero = requests("{uid: u, node: true, pause: , for: 0s}")
        .unwrap_err()
        .0;
    assert_eq!(zero, "for: 0s is out of range; give 100ms to 365days");
}

#[test]
fn aliases_are_counted_over_the_whole_file() {
    let list = |item: &str| vec![item; 40].join(",");
    let document = format!(
        "---\na: &a [{}]\nb: &b [{}]\nc: [{}]\n",
        list("x"),
        list("*a"),
        list("*b")
    );
    assert!(human::documents(document.as_bytes()).is_ok());
    let error = human::documents(document.repeat(40).as_bytes())
        .unwrap_err()
        .0;
    assert!(error.contains("aliases"), "{error}");
}
