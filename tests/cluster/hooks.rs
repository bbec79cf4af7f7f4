//! A web server outside the cluster, which counts the side effects of Tasks and answers checks.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{LazyLock, Mutex};

use faultd_tests::command::read;
use faultd_tests::pod::IMAGE;
use faultd_tests::text;
use serde_json::{Value, json};

pub const ADDRESS: &str = "10.200.0.1:8088";

#[derive(Default)]
struct State {
    paths: Vec<String>,
    error_rate: f64,
}

static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| {
    let listener = TcpListener::bind(ADDRESS).unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let path = head
                .first()
                .and_then(|line| line.split(' ').nth(1))
                .unwrap_or_default()
                .to_owned();
            let mut state = STATE.lock().unwrap();
            let body = match path.split_once("/say/") {
                Some((_, words)) => words.to_owned(),
                None if path.starts_with("/api/v1/query?query=") => json!({
                    "data": {
                        "resultType": "vector",
                        "result": [{"value": [0, state.error_rate.to_string()]}],
                    },
                })
                .to_string(),
                None => "ok".to_owned(),
            };
            state.paths.push(path);
            let _ = write!(stream, "HTTP/1.0 200 OK\r\n\r\n{body}");
        }
    });
    Mutex::default()
});

/// The requests so far under `/prefix/`, without that part.
pub fn calls(prefix: &str) -> Vec<String> {
    STATE
        .lock()
        .unwrap()
        .paths
        .iter()
        .filter_map(|path| path.strip_prefix(&format!("/{prefix}/")))
        .map(str::to_owned)
        .collect()
}

pub fn set_error_rate(rate: f64) {
    STATE.lock().unwrap().error_rate = rate;
}

/// A container that requests `path` once, and prints the answer: what follows `/say/`, or else
/// `ok`.
pub fn container(path: &str) -> Value {
    LazyLock::force(&STATE);
    json!({"name": "main", "image": IMAGE, "args": ["call", ADDRESS, path]})
}

/// The example's Schedule, with Tasks that call the hooks.
pub fn example_drill(name: &str, outage: &str) -> Value {
    let mut schedule =
        faultd_proto::human::documents(read("deploy/examples/zone-drill.yaml").as_bytes())
            .unwrap()
            .remove(0);
    for template in schedule["spec"]["workflow"]["templates"]
        .as_array_mut()
        .unwrap()
    {
        let step = text(&template["name"]).to_owned();
        if template["templateType"] == "Task" {
            let detail = if step == "notify-end" {
                "/$FAULTD_ONE_ZONE_CHOSEN"
            } else {
                ""
            };
            template["task"]["container"] = container(&format!("/{name}/{step}{detail}"));
        } else if template["templateType"] == "Experiment" {
            template["deadline"] = outage.into();
        }
    }
    schedule["metadata"] = json!({"name": name, "namespace": "shop"});
    schedule
}
