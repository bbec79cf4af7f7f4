//! ChaosBlade's resource.

use std::time::Duration;

use faultd_operator::plugin::convert::{Converted, convert};
use serde_json::{Value, json};

use crate::only_spec;

/// From a scope, a target, an action, and matchers as NAME=VALUE.
fn blade(line: &str, description: &str) -> Converted {
    let words = Vec::from_iter(line.split(' '));
    let matcher = |word: &&str| {
        let (name, value) = word.split_once('=').unwrap();
        json!({"name": name, "value": [value]})
    };
    let experiment = json!({
        "scope": words[0],
        "target": words[1],
        "action": words[2],
        "desc": description,
        "matchers": Value::from_iter(words[3..].iter().map(matcher)),
    });
    let resource = json!({
        "apiVersion": "chaosblade.io/v1alpha1",
        "kind": "ChaosBlade",
        "metadata": {"name": "x"},
        "spec": {"experiments": [experiment]},
    });
    convert(resource, Duration::from_secs(3600))
}

#[test]
fn victims_are_chosen_and_deleted_as_chaosblade_does_it() {
    let delete = "pod pod delete labels=app=a,app=b evict-percent=10";
    assert_eq!(
        only_spec(blade(delete, "")),
        json!({
            "selector": {"pods": {"expressions": [{"key": "app", "operator": "In", "values": ["a", "b"]}]}},
            "mode": "percent",
            "percent": 10,
            "rounding": "nearest",
            "inOrder": true,
            "fault": {"podDelete": {}},
        })
    );
    assert!(only_spec(blade(&format!("{delete} random=true debug=true"), ""))["inOrder"].is_null());

    let both = only_spec(blade("container cpu load names=a container-names=x,y", ""));
    assert_eq!(
        [&both["container"], &both["also"][0]["container"]],
        ["x", "y"]
    );
    let pod_wide = "container network loss names=a container-names=x,y interface=eth0 percent=5";
    let once = only_spec(blade(pod_wide, ""));
    assert!(once["container"] == "x" && once["also"].is_null());
}

#[test]
fn an_empty_matcher_is_refused_unless_chaosblade_itself_has_written_it() {
    let line = "pod pod delete names=a labels=";
    assert!(blade(line, "").errors[0].contains("is empty"));
    only_spec(blade(line, "created by blade command"));
}

#[test]
fn a_resource_takes_the_actions_of_each_executor() {
    for line in [
        "node systemd stop service=chronyd",
        "node nginx restart",
        "node time travel offset=1m",
        "container file chmod filepath=/a mark=000",
        "container script delay file=/a.sh function-name=f time=10",
        "container jvm delay classname=a.B methodname=c time=10 process=java",
        "container strace delay syscall-name=read time=1s delay-loc=enter",
        "container cplus delay breakLine=a.cc:3 delayDuration=2 fileLocateAndName=/shop processName=shop",
        "pod network dns domain=a.test ip=10.0.0.1",
        "pod pod IO method=read path=/data delay=10 errno=28",
    ] {
        only_spec(blade(&format!("{line} names=a"), ""));
    }
}
