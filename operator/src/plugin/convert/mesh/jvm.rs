//! Chaos Mesh's JVMChaos.

use faultd_proto::chaosblade::{self, Flags};
use faultd_proto::human;
use serde_json::{Map, Value, json};

use crate::plugin::convert::fields::{Fields, compact};
use crate::plugin::convert::parts;

const NO_CODE: &str = "a Byteman rule is arbitrary code, which has no undo and no deadline; \
                       use the action latency, return or exception";

/// Before Chaos Mesh 2.8, what to return was in `value`, which some modes use too.
fn respell_value(spec: &mut Fields) {
    let is_free = spec.is("mode", "one") || spec.is("mode", "all");
    if is_free && spec.is("action", "return") {
        spec.rename("value", "returnValue");
    }
}

/// Null if it has none; the reason is then among the errors.
pub fn fault(spec: &mut Fields) -> Value {
    if spec.has("target") {
        return through_chaosblade(spec);
    }
    respell_value(spec);
    // The name of Byteman's rule, its port, and a PID that Chaos Mesh itself ignores.
    for key in ["name", "port", "pid"] {
        spec.take(key);
    }
    let has_rule = spec.take("ruleData").is_some();
    let spelled = match spec.text("action").as_deref() {
        action if has_rule || action == Some("ruleData") => {
            spec.error("ruleData", NO_CODE);
            None
        }
        Some(action @ ("latency" | "return" | "exception")) => on_a_method(action, spec),
        Some("mysql") => mysql(spec),
        Some("stress") => stress(spec),
        // Chaos Mesh collects once, as the experiment starts.
        Some("gc") => Some(json!({"jvm-pressure": {"full-gc": "1s", "count": 1}})),
        _ => {
            spec.error(
                "action",
                "it must be latency, return, exception, stress, gc or mysql",
            );
            None
        }
    };
    // Stored resources have a zero in each number that was not given.
    for key in ["latency", "cpuCount"] {
        if spec.text(key).is_some_and(|number| number != "0") {
            spec.warn(key, "Chaos Mesh ignores it here");
        }
    }
    spelled.map_or(Value::Null, |spelled| parts::spell(spec, &spelled))
}

/// Chaos Mesh 1.x handed its fields to ChaosBlade's agent.
fn through_chaosblade(spec: &mut Fields) -> Value {
    let target = spec.text("target").unwrap_or_default();
    let action = spec.text("action").unwrap_or_default();
    let mut flags = Flags(spec.pairs("flags"));
    flags.0.extend(spec.pairs("matchers"));
    let made = flags
        .refuse_empty()
        .and_then(|()| chaosblade::fault(&target, &action, flags));
    match made {
        Ok(fault) => human::spell(&fault),
        Err(mistake) => {
            spec.error("", mistake);
            Value::Null
        }
    }
}

fn on_a_method(action: &str, spec: &mut Fields) -> Option<Value> {
    let class = spec.required_text("class");
    let method = spec.required_text("method");
    let mut settings = match action {
        "latency" => json!({"delay": format!("{}ms", spec.required_text("latency")?)}),
        "return" => json!({"return": return_value(spec)?}),
        _ => exception(spec)?,
    };
    let class = class?;
    if !class.contains('.') {
        spec.warn(
            "class",
            "faultd needs the name with its package, if the class has one",
        );
    }
    // Byteman's mark for the methods that override it too.
    settings["subclasses"] = class.starts_with('^').into();
    settings["class"] = class.trim_start_matches('^').into();
    settings["method"] = method?.into();
    // A rule waits for its class.
    settings["allow-unloaded"] = true.into();
    Some(json!({"jvm-method": settings}))
}

/// The text of a Java string with no escapes in it.
fn plain_string(source: &str) -> Option<&str> {
    let text = source.strip_prefix('"')?.strip_suffix('"')?;
    (!text.contains(['"', '\\'])).then_some(text)
}

/// It is an expression of Byteman's, and only a constant carries over.
fn return_value(spec: &mut Fields) -> Option<String> {
    let given = spec.required_text("returnValue")?;
    let source = given.trim();
    let number = source.trim_end_matches(['L', 'l', 'F', 'f', 'D', 'd']);
    if number.parse::<f64>().is_ok_and(f64::is_finite) {
        return Some(number.to_owned());
    }
    if ["true", "false", "null"].contains(&source) || plain_string(source).is_some() {
        return Some(source.to_owned());
    }
    spec.error(
        "returnValue",
        "faultd evaluates no expression; give a number, true, false, null or text in double quotes",
    );
    None
}

/// It is a constructor's call, as in `java.io.IOException("BOOM")`.
fn exception(spec: &mut Fields) -> Option<Value> {
    let source = spec.required_text("exception")?;
    let (class, rest) = source
        .trim()
        .split_once('(')
        .unwrap_or((source.trim(), ")"));
    let argument = rest.strip_suffix(')').map(str::trim);
    let Some(message) =
        argument.and_then(|text| plain_string(text).or(text.is_empty().then_some("")))
    else {
        spec.error(
            "exception",
            "faultd evaluates no expression; write it as in java.io.IOException(\"BOOM\")",
        );
        return None;
    };
    let package = if class.contains('.') {
        ""
    } else {
        "java.lang."
    };
    Some(compact(json!({
        "throw": format!("{package}{}", class.trim()),
        "message": Some(message).filter(|text| !text.is_empty()),
    })))
}

fn mysql(spec: &mut Fields) -> Option<Value> {
    // faultd hooks JDBC, which every version of the driver implements.
    spec.take("mysqlConnectorVersion");
    let mut matchers = Map::from_iter([("driver".to_owned(), "mysql".into())]);
    for (field, key) in [
        ("database", "database"),
        ("table", "table"),
        ("sqlType", "statement"),
    ] {
        let Some(value) = spec.text(field) else {
            continue;
        };
        if value.contains(['*', '|']) {
            spec.error(
                field,
                "faultd would read * and | as a pattern; give one name",
            );
        }
        matchers.insert(key.to_owned(), value.into());
    }
    if matchers.contains_key("database") {
        spec.warn(
            "database",
            "faultd reads it from the connection's URL, and not from the SQL",
        );
    }
    let mut settings = match spec.text("exception") {
        Some(message) => json!({"throw": "java.sql.SQLException", "message": message}),
        None => json!({"delay": format!("{}ms", spec.required_text("latency")?)}),
    };
    settings["library"] = "jdbc".into();
    settings["allow-unloaded"] = true.into();
    settings["match"] = matchers.into();
    Some(json!({"jvm-call": settings}))
}

fn stress(spec: &mut Fields) -> Option<Value> {
    let threads = spec.number("cpuCount").filter(|count| *count > 0);
    let load = match (threads, spec.text("memType").as_deref()) {
        (Some(count), None) => json!({"busy-threads": count}),
        (None, Some("heap")) => {
            spec.warn("memType", "faultd keeps the heap full until the end; lower heap, or remove allowOom, for less");
            json!({"heap": "100%", "allow-oom": true})
        }
        (None, Some("stack")) => {
            spec.error(
                "memType",
                "faultd overflows no stack of its own; to have a method do so, use the action \
                 exception with java.lang.StackOverflowError()",
            );
            return None;
        }
        _ => {
            spec.error("", "stress needs either cpuCount, or the memType heap");
            return None;
        }
    };
    Some(json!({"jvm-pressure": load}))
}
