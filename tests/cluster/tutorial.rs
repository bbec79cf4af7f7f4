//! Runs docs/tutorial.md as a reader would, on a cluster with nothing in it yet.

use std::io::Write;
use std::process::Command;

use faultd_tests::command::{finish, read, shell, write};
use faultd_tests::pod::IMAGE;

use crate::cluster::work_dir;

/// A line without the words that differ from run to run: times, counts, sizes, names and zones.
fn lasting_words(line: &str) -> Vec<&str> {
    let varies = |word: &str| {
        word.contains(|c: char| c.is_ascii_digit() || c == '-') || word.ends_with("B)")
    };
    line.split_whitespace()
        .filter(|word| !varies(word))
        .collect()
}

/// A file's first line is a comment with its name. The lab cannot pull nginx.
fn save(file: &str) {
    let name = file.lines().next().unwrap().strip_prefix("# ").unwrap();
    let own_image = format!("image: {IMAGE}\n          args: [app, '80']");
    write(
        work_dir().join(name),
        file.replace("image: nginx", &own_image),
    );
}

/// The command must succeed, and print each line that the page shows.
fn run(command: &str, shown: &str) {
    let mut bash = Command::new("bash");
    bash.args(["-o", "pipefail", "-c", &format!("exec 2>&1; {command}")]);
    let finished = finish(bash.current_dir(work_dir()));
    // Past the test harness's capture, for whoever brings the page up to date.
    write!(std::io::stderr(), "$ {command}\n{}", finished.stdout).unwrap();
    let output = finished.success();
    let printed: Vec<_> = output.lines().map(lasting_words).collect();
    for line in shown.lines().filter(|line| *line != "…") {
        assert!(printed.contains(&lasting_words(line)), "{command}: {line}");
    }
}

#[test]
fn every_command_runs_as_written_and_prints_what_is_shown() {
    shell(&format!("ln -s $PWD/deploy {}", work_dir().display()));
    let page = read("docs/tutorial.md");
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("yaml", file) => save(file),
            ("console", session) => {
                for entry in format!("\n{session}").split("\n$ ").skip(1) {
                    let (command, shown) = entry.split_once('\n').unwrap_or((entry, ""));
                    run(command, shown);
                    commands += 1;
                }
            }
            (language, _) => panic!("a block of {language} would go untested"),
        }
    }
    assert!(commands > 15, "{commands}");
}
