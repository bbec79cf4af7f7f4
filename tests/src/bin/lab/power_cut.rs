//! The two boots of the power-cut test. The host kills QEMU between them, and hands the first one's
//! output to the second.

use std::path::Path;

use faultd_tests::agent::{Agent, request};
use faultd_tests::command::{processes, read, shell};
use faultd_tests::faults::injection;
use faultd_tests::pod::Pod;
use faultd_tests::{block_on, snapshot, text};
use serde_json::json;

const STATE: &str = "/var/lib/faultd";
const FAULTS: [&str; 4] = ["network", "cpu", "disk-fill", "throttle"];
const FILE_FAULTS: [&str; 5] = [
    "a --append x",
    "b --chmod 600",
    "c --delete",
    "d --move-to /srv/files/to",
    "e --add",
];
const LISTING: &str = "find /srv/files -type f -printf '%p:%m:%s:%i\\n' | sort | xargs";

fn blip(number: &str) -> faultd_proto::v1::InjectRequest {
    request(json!({
        "uid": format!("blip-{number}"),
        "pod": "default/web",
        "for": "200ms",
        "network": {"loss": "1%"},
    }))
}

pub fn before() {
    let mut agent = Agent::at(STATE.into(), "--allow-node-faults");
    let pod = Pod::start("web");
    agent.launch();
    for fault in FAULTS {
        agent.ok(&injection(fault, &pod, fault));
    }
    let file = agent.get("disk-fill")["evidence"]["diskFill"]["file"].clone();
    println!(
        "fill {}{}",
        pod.on_node("/scratch").display(),
        text(&file).trim_start_matches("/scratch")
    );
    shell("mkdir -p /srv/files/to; cd /srv/files; for name in a b c d; do echo $name >$name; done");
    println!("files {}", shell(LISTING));
    shell("sync");
    for (number, flags) in FILE_FAULTS.iter().enumerate() {
        agent.inject(&format!(
            "file --node --path /srv/files/{flags} --uid file-{number}"
        ));
    }
    // An append is not synced, and a cut must find it on the disk.
    shell("sync /srv/files/a");
    // From here on, only the agent's own syncs reach the disk.
    for number in 0..200 {
        block_on(agent.api().inject(blip(&number.to_string()))).expect("an injection");
        println!("acknowledged {number}");
        if number == 15 {
            println!("LAB-CUT-POWER");
        }
    }
}

pub fn after() {
    let said = read("/job/first-boot");
    let fill = Path::new(
        said.lines()
            .find_map(|line| line.strip_prefix("fill "))
            .expect("the fill's path"),
    );
    assert!(
        fill.exists(),
        "the fill must have survived the cut, or its removal proves nothing"
    );
    let mut agent = Agent::at(STATE.into(), "");
    let pod = Pod::start("web");
    let before = snapshot::of(&pod);
    let files = said
        .lines()
        .find_map(|line| line.strip_prefix("files "))
        .expect("the files");
    let changed = shell(LISTING);
    assert!(
        files.split(' ').all(|file| !changed.contains(file)),
        "{changed}"
    );
    let mut stranger = Agent::start();
    // With no journal, the notes in the state folder are enough for a scan.
    shell(&format!("ln -s {STATE}/files {}", stranger.state.display()));
    let found = stranger.ctl("verify").stdout;
    assert_eq!(found.matches("/srv/files/").count(), 7, "{found}");
    stranger.kill_with_watchdog();
    agent.launch();
    for number in 0..FILE_FAULTS.len() {
        agent.ends(&format!("file-{number}"), "INTERRUPTED", 10);
    }
    assert_eq!(shell(LISTING).trim(), files);
    for fault in FAULTS {
        assert_eq!(
            agent.ends(fault, "INTERRUPTED", 10)["cause"],
            "the node rebooted"
        );
        assert!(
            agent
                .ctl(&injection(fault, &pod, fault))
                .stderr
                .contains("already known")
        );
    }
    let acknowledged: Vec<_> = said
        .lines()
        .filter_map(|line| line.strip_prefix("acknowledged "))
        .collect();
    for number in &acknowledged {
        assert!(
            block_on(agent.api().inject(blip(number)))
                .expect("a known UID")
                .into_inner()
                .already_known,
            "blip-{number} was forgotten"
        );
    }
    assert!(acknowledged.len() >= 16 && !fill.exists() && processes("faultd worker").is_empty());
    assert_eq!(snapshot::of(&pod), before);
}
