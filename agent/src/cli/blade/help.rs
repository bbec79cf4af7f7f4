//! `blade help` and `blade completion`.

use clap::Command;
use clap_complete::Shell;
use faultd_proto::chaosblade::{self, ILLEGAL, Mistake, mistake};
use indexmap::IndexMap;

use super::cloud;

const HELP: &str = "ChaosBlade's command line, served by a faultd agent. FAULTD_SOCKET says where that is.

Usage:
  blade create [cri|docker] TARGET ACTION [flags] [--uid UID] [--timeout T] [--async] [--endpoint URL]
  blade create k8s node|pod|container-TARGET ACTION --names N | --labels L [--namespace N] [--kubeconfig FILE] [flags]
  blade destroy UID [--target k8s] [--force-remove] | [cri|docker] TARGET ACTION [flags]
  blade status UID | --type create|prepare [--target T] [--action A] [--status S] [--flag-filter F] [--limit [OFFSET,]N] [--asc]
  blade prepare jvm --process TEXT | --pid N
  blade prepare cplus [--port N]
  blade revoke UID
  blade query disk mount-point | network interface | jvm UID | k8s create|destroy UID
  blade server start [--ip IP] [--port N] [--nohup] --token-file FILE | --tls-cert FILE --tls-key FILE --tls-ca FILE --clients NAMES
  blade server status | stop
  blade check [os|java] | completion bash|zsh|fish|powershell | version | help

Examples:
  blade create cri network delay --container-id 3f2a --interface eth0 --time 100 --timeout 60
  blade create k8s pod-pod delete --labels app=web --namespace shop --evict-count 1

Targets and actions, with ChaosBlade's flags. Under k8s, pod-pod also has delete, fail and IO:";

/// With the main name of each action.
fn targets() -> IndexMap<&'static str, Vec<&'static str>> {
    let mut targets: IndexMap<_, Vec<_>> = IndexMap::new();
    for (target, actions) in chaosblade::all_actions() {
        let main_names = actions.iter().map(|names| names[0]);
        targets.entry(target).or_default().extend(main_names);
    }
    targets
}

pub fn help() -> String {
    let line =
        |(target, actions): (&str, Vec<&str>)| format!("\n  {target:10} {}", actions.join(", "));
    HELP.to_owned() + &targets().into_iter().map(line).collect::<String>() + cloud::HELP
}

/// A script that completes verbs, targets and actions.
pub fn completion(shell: &str) -> Result<String, Mistake> {
    let Ok(shell) = shell.parse::<Shell>() else {
        return mistake(ILLEGAL, "give bash, zsh, fish or powershell");
    };
    let word = |name: &'static str, next: &[&'static str]| {
        Command::new(name).subcommands(next.iter().map(Command::new))
    };
    let actions = Vec::from_iter(
        targets()
            .iter()
            .map(|(target, actions)| word(target, actions)),
    );
    let runtimes = ["cri", "docker"].map(|name| Command::new(name).subcommands(&actions));
    let with_actions = |verb| {
        Command::new(verb)
            .subcommands(&actions)
            .subcommands(&runtimes)
    };
    let mut blade = Command::new("blade").subcommands([
        with_actions("create").subcommand(Command::new("k8s")),
        with_actions("destroy"),
        word("prepare", &["jvm", "cplus"]),
        word("query", &["disk", "network", "jvm", "k8s"]),
        word("server", &["start", "status", "stop"]),
        word("check", &["os", "java"]),
    ]);
    blade = blade.subcommands(["status", "revoke", "completion", "version"].map(Command::new));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut blade, "blade", &mut script);
    Ok(String::from_utf8_lossy(&script).into_owned())
}
