//! The values and rules of the faults inside a JVM.

pub mod library;

use crate::text::quoted;
use crate::v1::jvm_pressure_fault::Load;
use crate::v1::{JvmAction, JvmCallFault, JvmPressureFault};
use crate::{Invalid, invalid, time};

fn is_identifier(text: &str) -> bool {
    // Kotlin puts a dash in some of the names that it makes.
    let is_allowed = |letter: char| letter.is_alphanumeric() || "_$-".contains(letter);
    !text.is_empty() && text.chars().all(is_allowed)
}

fn is_dotted(text: &str) -> bool {
    text.split('.').all(is_identifier)
}

/// As the JVM writes it.
pub fn class_name(text: &str) -> Result<String, Invalid> {
    let name = text.trim().replace('/', ".");
    if !is_dotted(&name) {
        return Err(invalid!(
            "{} is not a class's name; write it as in com.shop.Cart or com.shop.Cart$Line",
            quoted(text)
        ));
    }
    Ok(name)
}

/// Without its blanks.
pub fn method(text: &str) -> Result<String, Invalid> {
    let (name, list) = match text.trim().split_once('(') {
        Some((name, rest)) => (name.trim(), Some(rest)),
        None => (text.trim(), None),
    };
    if name.starts_with('<') {
        return Err(invalid!(
            "faultd hooks no constructor or initialiser; name a method that it calls, or its caller"
        ));
    }
    let is_type = |parameter: &str| {
        let element = parameter.trim_end_matches("...").trim_end_matches("[]");
        parameter == "..." || is_dotted(element)
    };
    let parameters = list.and_then(|list| list.strip_suffix(')'));
    let parameters: Option<Vec<_>> =
        parameters.map(|list| list.split(',').map(str::trim).collect());
    let is_name = name == "*" || is_identifier(name.strip_suffix('*').unwrap_or(name));
    match parameters {
        None if is_name && list.is_none() => Ok(name.to_owned()),
        Some(types) if is_name && (types == [""] || types.iter().all(|one| is_type(one))) => {
            Ok(format!("{name}({})", types.join(",")))
        }
        _ => Err(invalid!(
            "{} is not a method; write it as in total, total(int,List) or get*, with no names of \
             parameters and no type arguments",
            quoted(text)
        )),
    }
}

fn does_something(action: &JvmAction) -> bool {
    !time::duration(action.delay).is_zero() || throws(action) || !action.return_value.is_empty()
}

pub fn throws(action: &JvmAction) -> bool {
    !action.exception.is_empty() || action.throw_declared
}

pub(crate) fn check_action(action: Option<&JvmAction>) -> Result<(), Invalid> {
    let Some(action) = action.filter(|action| does_something(action)) else {
        return Err(invalid!(
            "this would do nothing; give at least one of delay, throw, throw-declared, return"
        ));
    };
    if !action.message.is_empty() && !throws(action) {
        return Err(invalid!("message needs throw or throw-declared; give both"));
    }
    if time::duration(action.jitter) > time::duration(action.delay) {
        return Err(invalid!(
            "jitter is greater than delay, and no call can be early; lower it"
        ));
    }
    Ok(())
}

pub(crate) fn check_call(fault: &JvmCallFault) -> Result<(), Invalid> {
    library::rows(fault)?;
    if !fault.exhaust {
        return check_action(fault.action.as_ref());
    }
    if library::named(&fault.library)?.size.is_none() {
        return Err(invalid!(
            "only the library pool can be exhausted; name that"
        ));
    }
    Ok(())
}

pub(crate) fn check_pressure(fault: &JvmPressureFault) -> Result<(), Invalid> {
    let is_memory = matches!(
        fault.load,
        Some(Load::Heap(_) | Load::DirectMemory(_) | Load::Metaspace(_) | Load::CodeCache(_))
    );
    if fault.at_most_bytes.is_some() && !is_memory {
        return Err(invalid!(
            "at-most is for heap, direct-memory, metaspace and code-cache; leave it out"
        ));
    }
    let can_run_out = is_memory || matches!(fault.load, Some(Load::Threads(_)));
    if fault.allow_oom && !can_run_out {
        return Err(invalid!(
            "allow-oom is for a memory or for threads; leave it out"
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::v1::Fault;
    use crate::{human, validate};

    #[test]
    fn methods_are_read_as_people_write_them() {
        for (text, expected) in [
            (" total ", "total"),
            ("get*", "get*"),
            ("total( )", "total()"),
            (
                "put (int, java.lang.String[], Object...)",
                "put(int,java.lang.String[],Object...)",
            ),
        ] {
            assert_eq!(method(text).unwrap(), expected);
        }
        for text in [
            "<init>",
            "a b",
            "total(int count)",
            "f(List<String>)",
            "f(",
            "*a",
            "f(a,)",
        ] {
            assert!(method(text).is_err(), "{text}");
        }
    }

    fn refusal(spelled: Value) -> String {
        let fault = human::parse::<Fault>(&spelled);
        fault
            .and_then(|fault| validate::fault(&fault))
            .unwrap_err()
            .0
    }

    #[test]
    fn a_matcher_that_would_be_ignored_is_refused() {
        for (library, matchers, words) in [
            ("jbdc", json!({}), "did you mean jdbc?"),
            ("jdbc", json!({"tabel": "orders"}), "did you mean table?"),
            ("jdbc", json!({"table": ""}), "table is empty"),
            (
                "http",
                json!({"client": "okhttp|curl"}),
                "\"curl\" is not a client",
            ),
            (
                "kafka",
                json!({"side": "producer", "group": "a"}),
                "no call of kafka",
            ),
        ] {
            let call = json!({"library": library, "match": matchers, "delay": "1s"});
            let message = refusal(json!({"jvm-call": call}));
            assert!(message.contains(words), "{message}");
        }
    }

    #[test]
    fn a_request_that_would_do_nothing_or_something_else_is_refused() {
        for (spelled, words) in [
            (
                json!({"jvm-method": {"class": "a.B", "method": "c"}}),
                "would do nothing",
            ),
            (
                json!({"jvm-method": {"class": "a.B", "method": "c", "return": 1.10}}),
                "put it in quotes",
            ),
            (
                json!({"jvm-call": {"library": "jdbc", "exhaust": true}}),
                "only the library pool",
            ),
            (
                json!({"jvm-call": {"library": "pool", "exhaust": true, "count": 1}}),
                "exhaust excludes",
            ),
            (
                json!({"jvm-pressure": {"cpu": "50%", "allow-oom": true}}),
                "allow-oom is for",
            ),
            (
                json!({"jvm-pressure": {"threads": 5, "at-most": "1Gi"}}),
                "at-most is for",
            ),
        ] {
            let message = refusal(spelled);
            assert!(message.contains(words), "{message}");
        }
    }

    #[test]
    fn only_the_rows_that_can_read_every_matcher_are_hooked() {
        let rows = |library: &str, key: &str| {
            let fault = JvmCallFault {
                library: library.into(),
                matchers: [(key.into(), "x".into())].into(),
                ..Default::default()
            };
            let rows = library::rows(&fault).unwrap();
            Vec::from_iter(rows.iter().map(|row| row.read.len()))
        };
        assert_eq!(rows("kafka", "group"), [1]);
        assert_eq!(rows("jdbc", "database"), [1, 1]);
        assert_eq!(rows("jdbc", "table"), [1, 1, 0]);
    }

    #[test]
    fn the_api_names_every_library() {
        let definition = include_str!("../../faultd/v1/jvm.proto");
        let comment = definition
            .lines()
            .find(|line| line.contains("One of servlet"));
        for name in library::names() {
            assert!(comment.unwrap().contains(&format!(" {name}")), "{name}");
        }
    }
}
