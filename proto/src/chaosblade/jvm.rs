//! ChaosBlade's targets inside a JVM.

use serde_json::{Map, Value, json};

use super::{Flags, MISSING, Mistake, UNSUPPORTED, illegal, missing, mistake};

const ON_CALLS: &[&[&str]] = &[&["delay"], &["throwCustomException", "tce"]];

/// As [`super::ACTIONS`].
pub(super) const ACTIONS: &[(&str, &[&[&str]])] = &[
    (
        "jvm",
        &[
            &["delay"],
            &["return"],
            &["throwCustomException", "tce"],
            &["throwDeclaredException", "tde"],
            &["OutOfMemoryError", "oom", "outofmemoryerror"],
            &["cpufullload", "cfl"],
            &["CodeCacheFilling", "ccf"],
            &["threadfull", "tfl"],
            &["full-gc", "fgc"],
        ],
    ),
    ("servlet", ON_CALLS),
    ("http", ON_CALLS),
    ("mysql", ON_CALLS),
    ("psql", ON_CALLS),
    ("druid", &[&["connectionpoolfull", "cpf"]]),
    ("dubbo", ON_CALLS),
    ("jedis", ON_CALLS),
    ("lettuce", ON_CALLS),
    ("redisson", ON_CALLS),
    ("kafka", ON_CALLS),
    ("rocketmq", ON_CALLS),
    ("rabbitmq", ON_CALLS),
    ("mongodb", ON_CALLS),
    ("zk", ON_CALLS),
    ("log", ON_CALLS),
];

/// As [`super::SWITCHES`].
pub(super) const SWITCHES: &[&str] = &[
    "after",
    "async",
    "refresh",
    "running",
    "wait",
    "consumer",
    "provider",
    "producer",
    "httpclient3",
    "httpclient4",
    "okhttp3",
    "rest",
    "asyncHttpClient",
    "logback",
    "log4j2",
];

const DEFAULT_MESSAGE: &str = "chaosblade-mock-exception";

pub(super) fn has_target(target: &str) -> bool {
    ACTIONS.iter().any(|(name, _)| *name == target)
}

pub(super) fn fault(target: &str, action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    let (name, mut settings) = match (target, action) {
        ("druid", _) => {
            let druid = json!({"class": "com.alibaba.druid.*"});
            (
                "jvm-call",
                json!({"library": "pool", "match": druid, "exhaust": true}),
            )
        }
        ("jvm", "delay" | "return" | "throwCustomException" | "throwDeclaredException") => {
            let mut settings = on_a_call(action, flags)?;
            settings["class"] = flags.required("classname")?.into();
            settings["method"] = flags.required("methodname")?.into();
            settings["after"] = flags.switch("after")?.into();
            ("jvm-method", settings)
        }
        ("jvm", _) => ("jvm-pressure", pressure(action, flags)?),
        _ => {
            let mut settings = on_a_call(action, flags)?;
            super::jvm_matchers::add(target, flags, &mut settings)?;
            ("jvm-call", settings)
        }
    };
    add_selector(flags, &mut settings)?;
    Ok(Map::from_iter([(name.to_owned(), settings)]).into())
}

/// `blade prepare jvm`. The port is that of a server which faultd has no need of.
pub(super) fn preparation(flags: &mut Flags) -> Result<Value, Mistake> {
    let mut settings = json!({});
    flags.number("port")?;
    add_selector(flags, &mut settings)?;
    Ok(json!({"jvm-attach": settings}))
}

fn add_selector(flags: &mut Flags, settings: &mut Value) -> Result<(), Mistake> {
    // Each fault attaches anew, and needs no JDK for that.
    flags.take("javaHome");
    flags.switch("refresh")?;
    settings["command-line"] = flags.take("process").into();
    let pid = flags.number("pid")?;
    if pid == Some(0) {
        return illegal("pid", "0", "a process's ID");
    }
    settings["process-id"] = pid.into();
    Ok(())
}

fn on_a_call(action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    let mut message = || {
        flags
            .take("exception-message")
            .unwrap_or(DEFAULT_MESSAGE.into())
    };
    let mut settings = match action {
        "throwDeclaredException" => json!({"throw-declared": true, "message": message()}),
        // ChaosBlade throws it whatever the method declares, and its examples rely on that.
        "throwCustomException" => {
            json!({"message": message(), "throw": flags.required("exception")?, "allow-undeclared": true})
        }
        "return" => json!({"return": return_value(flags.required("value")?)?}),
        _ => {
            let delay = flags.required_with_unit("time", "ms")?;
            json!({"delay": delay, "jitter": flags.with_unit("offset", "ms")?})
        }
    };
    let count = flags.number("effect-count")?;
    let percent = flags.with_unit("effect-percent", "%")?;
    settings["count"] = count.into();
    settings["percent"] = percent.filter(|_| count.is_none()).into();
    Ok(settings)
}

fn return_value(value: String) -> Result<String, Mistake> {
    if value.starts_with("expr:") {
        return mistake(
            UNSUPPORTED,
            "a `value` that is an expression is not supported by faultd, which runs no code of \
             yours in the program; give a constant",
        );
    }
    Ok(match value {
        _ if value.eq_ignore_ascii_case("null") => "null".into(),
        // There, quotes are part of the text.
        _ if value.starts_with('"') => format!("\"{value}\""),
        _ => value,
    })
}

fn pressure(action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    Ok(match action {
        "cpufullload" => match flags.limit("cpu-count")? {
            Some(count) => json!({"busy-threads": count}),
            None => json!({"cpu": "100%"}),
        },
        "CodeCacheFilling" => json!({"code-cache": "100%", "allow-oom": true}),
        "full-gc" => json!({
            "full-gc": flags.with_unit("interval", "ms")?.unwrap_or("1ms".into()),
            "count": flags.limit("effect-count")?,
        }),
        "threadfull" => {
            let count = flags
                .number("thread-count")?
                .map_or_else(|| missing("thread-count"), Ok)?;
            match (flags.switch("running")?, flags.switch("wait")?) {
                (true, false) => json!({"busy-threads": count}),
                (false, true) => json!({"threads": count, "allow-oom": true}),
                _ => return mistake(MISSING, "give one of `running` and `wait`"),
            }
        }
        _ => out_of_memory(flags)?,
    })
}

fn out_of_memory(flags: &mut Flags) -> Result<Value, Mistake> {
    // These pace ChaosBlade's filling and letting go. Ours fills at once, and holds to the end.
    flags.switch("wild-mode")?;
    flags.number("interval")?;
    flags.number("block")?;
    let area = flags.required("area")?;
    let memory = match area.to_uppercase().as_str() {
        "HEAP" => "heap",
        "NOHEAP" => "metaspace",
        "OFFHEAP" => "direct-memory",
        _ => return illegal("area", &area, "HEAP, NOHEAP or OFFHEAP"),
    };
    // Metaspace mostly has no limit, and is then filled as far as the container or the node allows.
    let most = (memory == "metaspace").then_some("1Ti");
    Ok(json!({memory: "100%", "allow-oom": true, "at-most": most}))
}
