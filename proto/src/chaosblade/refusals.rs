//! What ChaosBlade has and faultd refuses, each with its reason.

const NO_SSH: &str = "an agent acts only on its own machine; run `blade` on that one";

pub(super) fn of_flag(command: &str, name: &str) -> Option<&'static str> {
    Some(match name {
        // `blade` takes it for a host or a container, where it can do one after the other.
        "force" if command == "network occupy" => {
            "an Experiment starts its faults together; run `process kill` with `local-port` first"
        }
        "string-pattern" => {
            "text that TLS hides or two packets share would escape it unseen; match a port, or \
             use `faultctl inject http`"
        }
        "user" => {
            "a user's limit on processes is shared by every container with that ID; leave it \
             out, and the target's own limit is used up"
        }
        "delete-file" => {
            "it removes a file that the fault did not make; add `enable-backup`, and only the \
             lines are taken back"
        }
        "b-params" | "call-point" => {
            "faultd reads neither the stack nor other threads' requests at each call; narrow it \
             with the target's own matchers"
        }
        "evict-group" => {
            "faultd draws from all matches at once; write one experiment for each group"
        }
        "channel" | "install-path" | "override-blade-release" => NO_SSH,
        _ if name.starts_with("ssh-") => NO_SSH,
        _ => return None,
    })
}

pub(super) fn of_action(target: &str, action: &str) -> Option<&'static str> {
    Some(match (target, action) {
        ("jvm", "script") => {
            "arbitrary code has no undo and no deadline; use delay, return or throwCustomException"
        }
        ("redis", _) => {
            "it rewrites a server's data or settings, which no undo can bring back; use `network \
             delay`, `process stop` or `jedis delay`"
        }
        ("dubbo", "threadpoolfull") => {
            "it puts tasks of its own in the program's pool; a `delay` of the provider fills that too"
        }
        ("servlet", "modifyCode" | "mc") => {
            "it answers in the program's place; use `faultctl inject http --status`"
        }
        ("ck" | "es" | "feign" | "gateway" | "hbase" | "hdfs" | "security" | "tars", _) => {
            "faultd has no hook that was checked against that library; name its class and \
             method to `jvm delay` or `jvm throwCustomException`"
        }
        _ => return None,
    })
}
