//! The proxy between two sockets on loopback, with no diversion.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::rule::Rule;
use crate::intercept::{Interceptor, Session, Tally};
use crate::seeded;

const OK: &str = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

const SETTINGS: &[u8] = b"\0\0\0\x04\0\0\0\0\0";

async fn pair() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let near = TcpStream::connect(listener.local_addr().unwrap())
        .await
        .unwrap();
    near.set_nodelay(true).unwrap();
    (near, listener.accept().await.unwrap().0)
}

async fn never_again() -> std::io::Result<TcpStream> {
    panic!("the server has not closed")
}

struct Passed {
    to_server: Vec<u8>,
    to_client: Vec<u8>,
    tally: Tally,
}

/// Writes in pieces of this size, and closes.
async fn say(stream: &mut TcpStream, bytes: &[u8], piece: usize) {
    for part in bytes.chunks(piece) {
        stream.write_all(part).await.unwrap();
        tokio::task::yield_now().await;
    }
    stream.shutdown().await.unwrap();
}

/// The server answers once it has heard all that the client has to say.
fn pass(fault: Value, requests: &[u8], responses: &[u8], piece: usize) -> Passed {
    let rule = Rule::new(&faultd_proto::human::parse(&fault).unwrap()).unwrap();
    let session = Session::new(Duration::MAX);
    let mut to_server = Vec::new();
    let mut to_client = Vec::new();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    runtime.unwrap().block_on(async {
        let (mut client, mut from_client) = pair().await;
        let (mut onward, mut server) = pair().await;
        let ask = async {
            say(&mut client, requests, piece).await;
            client.read_to_end(&mut to_client).await.unwrap();
        };
        let answer = async {
            server.read_to_end(&mut to_server).await.unwrap();
            say(&mut server, responses, piece).await;
        };
        let relay = async {
            rule.relay(&mut from_client, &mut onward, never_again, &session)
                .await
                .unwrap();
            drop((from_client, onward));
        };
        let all = async { tokio::join!(ask, answer, relay) };
        tokio::time::timeout(Duration::from_secs(20), all)
            .await
            .unwrap();
    });
    Passed {
        to_server,
        to_client,
        tally: session.tally(),
    }
}

fn pass_text(fault: Value, request: &str, response: &str) -> [String; 2] {
    let passed = pass(fault, request.as_bytes(), response.as_bytes(), 1 << 16);
    [passed.to_server, passed.to_client].map(|bytes| String::from_utf8(bytes).unwrap())
}

/// Headers that frame a body, and that body. It may look like a request itself.
fn framed_body() -> impl Strategy<Value = Vec<u8>> {
    let content = || {
        prop_oneof![
            vec(any::<u8>(), 1..40),
            Just(b"GET /bad HTTP/1.1\r\n\r\n".to_vec())
        ]
    };
    let sized = content().prop_map(|body| {
        [
            format!("content-LENGTH:  {}\r\n\r\n", body.len()).into(),
            body,
        ]
        .concat()
    });
    let chunk = content().prop_map(|part| {
        [
            format!("{:X};x=y\r\n", part.len()).as_bytes(),
            &part,
            b"\r\n",
        ]
        .concat()
    });
    let chunked = vec(chunk, 0..4).prop_map(|chunks| {
        [
            b"Transfer-Encoding: chunked\r\n\r\n",
            &chunks.concat()[..],
            b"0\r\nSum: 1\r\n\r\n",
        ]
        .concat()
    });
    prop_oneof![sized, chunked]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn of_pipelined_requests_only_the_matching_are_answered_and_the_rest_pass_byte_for_byte(
        exchanges in vec((any::<bool>(), framed_body(), framed_body()), 1..6),
        piece in 1..200usize,
    ) {
        let mut sent = Vec::new();
        let mut forwarded = Vec::new();
        let mut served = Vec::new();
        let mut expected = Vec::new();
        for (is_bad, request_body, response_body) in &exchanges {
            let path = if *is_bad { "/bad" } else { "/good" };
            let request = [format!("POST {path} HTTP/1.1\r\nhOsT: a\r\n").as_bytes(), request_body].concat();
            let response = [b"HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 Fine\r\n", &response_body[..]].concat();
            sent.extend(&request);
            if *is_bad {
                expected.extend(b"HTTP/1.1 204 No Content\r\nConnection: keep-alive\r\n\r\n");
            } else {
                forwarded.extend(request);
                served.extend(&response);
                expected.extend(response);
            }
        }
        let passed = pass(json!({"path": "/bad", "status": 204}), &sent, &served, piece);
        prop_assert_eq!(passed.to_server, forwarded);
        prop_assert_eq!(passed.to_client, expected);
        prop_assert_eq!(passed.tally.seen, exchanges.len() as u64);
    }

    #[test]
    fn damaged_messages_pass_as_they_are(
        bodies in [framed_body(), framed_body()],
        damage in vec((0..2usize, any::<prop::sample::Index>(), any::<u8>()), 1..5),
        piece in 1..200usize,
    ) {
        let mut messages = [
            [b"POST /good HTTP/1.1\r\n", &bodies[0][..]].concat(),
            [b"HTTP/1.1 200 OK\r\n", &bodies[1][..]].concat(),
        ];
        for (which, place, byte) in damage {
            *place.get_mut(&mut messages[which]) = byte;
        }
        let passed = pass(json!({"path": "/never", "abort": true}), &messages[0], &messages[1], piece);
        prop_assert_eq!([passed.to_server, passed.to_client], messages);
    }

    #[test]
    fn no_http2_frames_hang_or_crash_the_proxy(
        frames in vec((0..10u8, any::<u8>(), 0..4u32, vec(any::<u8>(), 0..24)), 0..6),
    ) {
        let mut sent = [b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", SETTINGS].concat();
        for (kind, flags, stream, payload) in frames {
            sent.extend([0, 0, payload.len().try_into().unwrap(), kind, flags]);
            sent.extend(stream.to_be_bytes());
            sent.extend(payload);
        }
        let session = Session::new(Duration::MAX);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let has_returned = runtime.unwrap().block_on(async {
            let (mut client, mut from_client) = pair().await;
            let (mut onward, mut server) = pair().await;
            server.write_all(SETTINGS).await.unwrap();
            say(&mut client, &sent, 64).await;
            let rule = Rule::default();
            let relay = rule.relay(&mut from_client, &mut onward, never_again, &session);
            tokio::time::timeout(Duration::from_secs(20), relay).await.is_ok()
        });
        prop_assert!(has_returned);
    }
}

#[test]
fn each_matcher_takes_the_spellings_that_clients_send() {
    for (matcher, head, matches) in [
        (
            json!({"host": "*.Shop"}),
            "GET / HTTP/1.1\r\nHost: A.shop.:80",
            true,
        ),
        (
            json!({"host": "a.shop:81"}),
            "GET / HTTP/1.1\r\nHost: a.shop:80",
            false,
        ),
        (
            json!({"host": "fd00::1"}),
            "GET / HTTP/1.1\r\nHost: [fd00::1]",
            true,
        ),
        (
            json!({"host": "a", "path": "/x"}),
            "GET http://u:p@a/x?y HTTP/1.1\r\nHost: b",
            true,
        ),
        (
            json!({"path": "/api/*"}),
            "GET /%61pi/a/b?c=d HTTP/1.0",
            true,
        ),
        (json!({"path": "/api"}), "GET /x?/api HTTP/1.1", false),
        (
            json!({"path": "/to/*"}),
            "GET /to/http://a/b HTTP/1.1",
            true,
        ),
        (json!({"method": "put,post"}), "GET / HTTP/1.1", false),
        (
            json!({"header": ["x-a=1", "x-b=2"]}),
            "GET / HTTP/1.1\r\nX-B: 2\r\nX-A: 0\r\nX-A: 1",
            true,
        ),
        (
            json!({"header": ["x-a=1", "x-b=2"]}),
            "GET / HTTP/1.1\r\nX-B: 2",
            false,
        ),
        (
            json!({}),
            "GET / HTTP/1.1\r\nUser-Agent: kube-probe/1.34",
            false,
        ),
    ] {
        let mut fault = matcher;
        fault["status"] = 503.into();
        let [to_server, _] = pass_text(fault, &format!("{head}\r\n\r\n"), "");
        assert_eq!(to_server.is_empty(), matches, "{head}");
    }
}

#[test]
fn a_request_that_could_be_read_in_two_ways_is_left_to_the_server() {
    let request =
        b"POST / HTTP/1.1\r\nContent-Length: 4\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n";
    let passed = pass(json!({"status": 503}), request, b"", 100);
    assert_eq!(passed.to_server, request);
    assert_eq!((passed.tally.seen, passed.tally.unknown), (0, 1));
}

#[test]
fn a_patched_request_keeps_all_that_is_not_named() {
    let patch = json!({"method": "put", "path": "/new", "query": "a=x y&z", "set-header": "x-a=1", "merge-json": r#"{"a":null,"c":3}"#});
    let request = "POST /old?b=%7E&a=1 HTTP/1.1\r\nX-A: 0\r\ncontent-type: application/json\r\n\
                   Transfer-Encoding: chunked\r\n\r\n7\r\n{\"a\":1,\r\n6\r\n\"b\":2}\r\n0\r\n\r\n";
    let expected = "PUT /new?b=%7E&a=x+y%26z HTTP/1.1\r\ncontent-type: application/json\r\n\
                    Content-Length: 13\r\nx-a: 1\r\n\r\n{\"b\":2,\"c\":3}";
    assert_eq!(
        pass_text(json!({"request": patch}), request, OK),
        [expected, OK]
    );
}

#[test]
fn a_patched_response_is_framed_for_what_the_client_asked() {
    let fault = json!({"response": {"status": 500, "body": "no"}});
    let requests = "GET / HTTP/1.1\r\n\r\nHEAD / HTTP/1.1\r\n\r\n";
    let responses = "HTTP/1.1 304 Same\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n";
    let expected = "HTTP/1.1 500 Internal Server Error\r\nContent-Length: 2\r\n\r\nno\
                    HTTP/1.1 500 Internal Server Error\r\nContent-Length: 9\r\n\r\n";
    assert_eq!(pass_text(fault, requests, responses), [requests, expected]);
}

#[test]
fn a_body_that_cannot_be_merged_passes_and_is_not_counted_as_faulted() {
    let too_large = format!("\"{}\"", "x".repeat(super::patch::MAX_MERGED_BYTES));
    for body in ["{not json", &too_large] {
        let length = body.len();
        let response = format!(
            "HTTP/1.1 200 OK\r\nContent-Type: text/json\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        let fault = json!({"response": {"merge-json": "{}"}});
        let passed = pass(
            fault,
            b"GET / HTTP/1.1\r\n\r\n",
            response.as_bytes(),
            1 << 16,
        );
        assert!(passed.to_client == response.as_bytes());
        assert_eq!((passed.tally.matched, passed.tally.faulted), (1, 0));
    }
}

#[test]
fn a_body_in_place_of_one_that_may_never_end_closes_the_connection() {
    let events = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n";
    let [_, to_client] = pass_text(
        json!({"response": {"body": "no"}}),
        "GET / HTTP/1.1\r\n\r\n",
        events,
    );
    assert_eq!(
        to_client,
        "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\nno"
    );
}

#[test]
fn a_response_that_is_not_understood_is_counted() {
    let passed = pass(
        json!({"path": "/a", "abort": true}),
        b"GET / HTTP/1.1\r\n\r\n",
        b"ICY 200 OK\r\n",
        100,
    );
    assert_eq!(
        (&passed.to_client[..], passed.tally.unknown),
        (&b"ICY 200 OK\r\n"[..], 1)
    );
}
