//! The rules for faults that the compiler cannot hold: where each is named, and what it may import.

#![cfg(test)]

mod manual;

use std::collections::BTreeSet;
use std::path::Path;

use faultd_proto::catalogue;
use faultd_proto::policy::{CLUSTER_FAULTS, OUTAGES};
use faultd_tests::command::read;
use faultd_tests::faults::every_fault;
use serde_json::Value;
use walkdir::WalkDir;

fn catalogued() -> BTreeSet<String> {
    catalogue::kinds()
        .iter()
        .map(|kind| kind.name.clone())
        .collect()
}

#[test]
fn every_fault_has_a_crash_test() {
    assert_eq!(
        BTreeSet::from_iter(every_fault()),
        catalogued(),
        "see tests/src/faults.rs"
    );
}

/// The crash tests are slow ones, and do not measure an effect.
#[test]
fn every_fault_has_a_quick_node_test() {
    let is_quick = |name: &str| {
        let others = ["blade/", "bpf.rs", "crash_matrix.rs", "upgrade.rs"];
        !others.iter().any(|start| name.starts_with(start)) && !name.ends_with("slow.rs")
    };
    let tests = files_under(Path::new("node"));
    for fault in catalogued() {
        let injects = |text: &str| {
            ["--pod", "--node"]
                .iter()
                .any(|target| text.contains(&format!("{fault} {target}")))
        };
        let is_tested = tests
            .iter()
            .any(|(name, text)| is_quick(name) && injects(text));
        assert!(is_tested, "no node test injects {fault}");
    }
}

#[test]
fn the_chart_can_disable_every_fault() {
    let schema: Value = read("../deploy/chart/values.schema.json").parse().unwrap();
    let listed = &schema["properties"]["policy"]["properties"]["disabledFaults"]["items"]["enum"];
    let mut expected = catalogued();
    expected.extend(CLUSTER_FAULTS.map(str::to_owned));
    expected.extend(OUTAGES.iter().map(|name| (*name).to_owned()));
    assert_eq!(
        serde_json::from_value::<BTreeSet<String>>(listed.clone()).unwrap(),
        expected
    );
}

/// An order for a step that does not exist holds nothing up, and its test could pass all the same.
#[test]
fn every_step_that_a_test_hangs_or_fails_exists() {
    let product = ["../agent/src", "../primitives/src"].map(|root| files_under(Path::new(root)));
    let product = product.concat();
    let mut checked = 0;
    for (name, text) in files_under(Path::new("node")) {
        // An order starts a string, or follows a line break in one.
        for order in text.replace("\\n", "\"").split('"') {
            let words: Vec<_> = order.split(' ').collect();
            let ["hang" | "fail", step, _uid] = words[..] else {
                continue;
            };
            // Such a step is filled in as the test runs.
            if step.starts_with('{') {
                continue;
            }
            let call = format!("step(\"{step}\"");
            assert!(
                product.iter().any(|(_, source)| source.contains(&call)),
                "{name} names the step {step}, which the agent lacks"
            );
            checked += 1;
        }
    }
    assert!(checked > 0);
}

/// The text of every file under `root`, by its path from there.
fn files_under(root: &Path) -> Vec<(String, String)> {
    let entries = WalkDir::new(root).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    let named = |path: &Path| {
        (
            path.strip_prefix(root).unwrap().display().to_string(),
            read(path),
        )
    };
    files.map(|entry| named(entry.path())).collect()
}

fn sources(folder: &str) -> Vec<(String, String)> {
    files_under(&Path::new("../primitives/src").join(folder))
}

#[test]
fn the_framework_imports_no_fault() {
    for folder in [
        "fault",
        "intercept",
        "jvm",
        "linux",
        "matching",
        "runtime",
        "storage",
        "target",
        "trace",
    ] {
        let files = sources(folder);
        assert!(!files.is_empty(), "{folder}");
        for (name, text) in files {
            assert!(
                !text.contains("faults::"),
                "{folder}/{name} imports a fault"
            );
        }
    }
}

#[test]
fn the_agent_links_no_cloud_code() {
    for name in ["agent", "primitives", "proto", "telemetry"] {
        let manifest = read(format!("../{name}/Cargo.toml"));
        for library in ["faultd-cloud", "faultd-operator", "aws-", "reqwest"] {
            assert!(!manifest.contains(library), "{name} uses {library}");
        }
    }
}

#[test]
fn no_fault_imports_another() {
    for (name, text) in sources("faults")
        .into_iter()
        .filter(|(name, _)| name != "mod.rs")
    {
        let own = name.split(['/', '.']).next().unwrap();
        let foreign = text.replace(&format!("faults::{own}::"), "");
        assert!(
            !foreign.contains("faults::"),
            "{name} imports another fault"
        );

        // From a fault's top file, `super` is the registry. Its tests are one module further down.
        let depth = name.trim_end_matches("/mod.rs").split('/').count();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        assert!(
            !code.contains(&"super::".repeat(depth)),
            "{name} reaches out of its fault"
        );
    }
}
