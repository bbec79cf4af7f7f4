//! What the manual must hold, and that its links lead somewhere.

use std::path::Path;

use faultd_proto::policy::{CLUSTER_FAULTS, OUTAGES};
use faultd_tests::command::read;

use crate::{catalogued, files_under};

const HEADINGS_OF_A_FAMILY: [&str; 5] =
    ["Example", "Effect", "What you see", "How it ends", "Limits"];

/// Each page, by its path from the tests' folder.
fn pages() -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new("../docs").into_iter();
    let paths = entries.map(|entry| entry.unwrap().path().display().to_string());
    let paths = paths.filter(|path| path.ends_with(".md"));
    let all = paths.chain(["../README.md".to_owned()]);
    all.map(|path| (path.clone(), read(path))).collect()
}

fn outside_code_blocks(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// As GitHub makes them.
fn anchors(page: &str) -> Vec<String> {
    let text = outside_code_blocks(page);
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase();
        let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
        words.replace(is_dropped, "").replace(' ', "-")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut checked = 0;
    for (path, page) in pages() {
        for rest in outside_code_blocks(&page).split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            if link.starts_with("https://") {
                continue;
            }
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => path.clone().into(),
                _ => Path::new(&path).with_file_name(file),
            };
            assert!(target.exists(), "{path}: {link}");
            let has_heading = || anchors(&read(&target)).iter().any(|own| own == anchor);
            assert!(anchor.is_empty() || has_heading(), "{path}: {link}");
            checked += 1;
        }
    }
    assert!(checked > 100, "{checked}");
}

#[test]
fn the_readmes_table_has_every_fault() {
    let page = read("../README.md");
    let of_the_operator = CLUSTER_FAULTS
        .iter()
        .chain(OUTAGES)
        .map(ToString::to_string);
    for fault in catalogued().into_iter().chain(of_the_operator) {
        assert!(
            page.contains(&format!("[`{fault}`](docs/faults/")),
            "{fault}"
        );
    }
}

#[test]
fn every_fault_has_an_example_on_a_page_that_keeps_to_the_pattern() {
    let pages = files_under(Path::new("../docs/faults"));
    for (name, page) in pages.iter().filter(|(name, _)| name != "README.md") {
        let headings = page.lines().filter_map(|line| line.strip_prefix("## "));
        assert_eq!(Vec::from_iter(headings), HEADINGS_OF_A_FAMILY, "{name}");
    }
    for fault in catalogued() {
        let example = format!("faultctl inject {fault} ");
        assert!(
            pages.iter().any(|(_, page)| page.contains(&example)),
            "{fault}"
        );
    }
}

/// Its policies must grow with the calls.
#[test]
fn the_manual_allows_every_call_that_a_cloud_fault_makes() {
    let page = read("../docs/faults/outages.md");
    let verbs = [
        "Assign",
        "Associate",
        "Attach",
        "Create",
        "Delete",
        "Describe",
        "Detach",
        "Disassociate",
        "Join",
        "Leave",
        "Modify",
        "Reboot",
        "Start",
        "Stop",
        "Tag",
        "UnTag",
        "Un",
    ];
    let parameters = [
        "AssociationId",
        "Attachment",
        "Associated",
        "DeleteOn",
        "DeleteWith",
        "Stopped",
        "TagKey",
    ];
    let mut checked = 0;
    for provider in ["aws", "aliyun"] {
        for (name, text) in files_under(&Path::new("../cloud/src").join(provider)) {
            for word in text.split('"').filter(|word| word.len() > 4) {
                let is_call = word.chars().all(|letter| letter.is_ascii_alphabetic())
                    && verbs.iter().any(|verb| word.starts_with(verb))
                    && !parameters.iter().any(|start| word.starts_with(start));
                if is_call {
                    assert!(page.contains(&format!(":{word}\"")), "{name}: {word}");
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 30, "{checked}");
}

#[test]
fn the_manual_lists_every_directive_that_nginx_may_be_given() {
    let page = read("../docs/faults/services.md");
    for directive in faultd_proto::nginx::DIRECTIVES {
        assert!(page.contains(&format!("`{directive}`")), "{directive}");
    }
}
