//! The editor as a browser uses it: a form is drawn, and its fields come back.

use regex::Regex;
use serde_json::{Value, json};

use super::edit::Edit;
use super::fields::{self, Spelling};
use super::inventory::Inventory;
use super::{draft, editor, paste, shape, templates};
use crate::plugin::console::faults;

type Form = Vec<(String, String)>;

/// What a browser would send of the form, untouched.
fn form_of(draft: &Value) -> Form {
    let page = editor::whole(draft, &Inventory::default(), None).into_string();
    let field = r#"(?s)<(input|select|textarea)([^>]*) name="([^"]*)"([^>]*)>"#;
    let field = Regex::new(field).unwrap();
    let value = Regex::new(r#" value="([^"]*)""#).unwrap();
    let selected = Regex::new(r#"value="([^"]*)" selected"#).unwrap();
    let first =
        |pattern: &Regex, text: &str| pattern.captures(text).map(|found| found[1].to_owned());
    let mut form = Form::new();
    for found in field.captures_iter(&page) {
        let rest = &page[found.get(0).unwrap().end()..];
        let inside = rest.split(&format!("</{}>", &found[1])).next().unwrap();
        let text = match &found[1] {
            "input" if found[2].contains("checkbox") && !found[4].contains(" checked") => continue,
            "input" => first(&value, &found[4]),
            "select" => first(&selected, inside),
            _ => Some(inside[1..].to_owned()),
        };
        let unescaped = |text: &str| quick_xml::escape::unescape(text).unwrap().into_owned();
        form.push((unescaped(&found[3]), unescaped(&text.unwrap_or_default())));
    }
    form
}

fn typed(draft: &Value, entries: &[(&str, &str)]) -> Result<Value, String> {
    let mut form = form_of(draft);
    for (name, text) in entries {
        let input = form.iter_mut().find(|(known, _)| known == name);
        input.unwrap_or_else(|| panic!("no field {name}")).1 = (*text).into();
    }
    let mut changed = draft.clone();
    fields::apply(&mut changed, &form).map_err(|mistake| mistake.0)?;
    Ok(changed)
}

fn delay() -> Value {
    let blank = draft::of_fault(faults::find("network").unwrap(), "shop");
    typed(&blank, &[("text:/spec/fault/network/delay", " 200ms ")]).unwrap()
}

fn edited(mut draft: Value, edits: &[Edit]) -> Value {
    for edit in edits {
        Edit::read(&edit.text()).unwrap().apply(&mut draft).unwrap();
    }
    draft
}

#[test]
fn a_field_of_any_shape_that_a_new_fault_could_have_gets_an_input() {
    let fields = shape::of_message(&faultd_proto::schema::sample());
    let form = super::form::Form {
        draft: &json!({"fault": {"reply": {}}}),
        inventory: &Inventory::default(),
    };
    let page = form.group("/fault", &fields, &[]).into_string();
    for name in [
        "text:/fault/offset",
        "number:/fault/nudge",
        "number:/fault/reply/status",
        "pairs:/fault/headers",
    ] {
        assert!(page.contains(&format!("name=\"{name}\"")), "{name}: {page}");
    }
}

#[test]
fn every_fault_has_a_form_whose_keys_the_resource_takes() {
    let schema = crate::api::schema::of::<crate::api::experiment::Spec>();
    let known = &schema["properties"]["fault"]["properties"];
    for fault in faults::ALL.iter() {
        assert!(!fault.summary.is_empty(), "{}", fault.name);
        for field in &fault.fields {
            let found = &known[&fault.key]["properties"][&field.key];
            assert!(found.is_object(), "{} {}", fault.name, field.key);
        }
    }
    let keys = known.as_object().unwrap().keys();
    assert!(keys.into_iter().all(|key| faults::find(key).is_some()));
}

#[test]
fn every_template_is_valid_as_it_stands() {
    for template in &templates::ALL {
        let draft = template.draft("shop").unwrap();
        assert_eq!(draft::mistakes_in(&draft), [""; 0], "{}", template.name);
    }
}

#[test]
fn a_form_that_is_sent_back_untouched_changes_nothing() {
    let mut odd = delay();
    odd["spec"]["fault"] = json!({"http": {
        "port": 80,
        "peer-port": [80, "8000-8080"],
        "body": "\n two\r\nlines\t\0",
        "headers": {"a=b": " c", "d": ""},
        "abort": false,
    }});
    odd["spec"]["selector"] = json!({"pods": {"names": [], "labels": {"a/b~c": "<\"&"}}});
    let drills = std::fs::read_to_string("../tests/console/drills.yaml").unwrap();
    let example = std::fs::read_to_string("../deploy/examples/zone-drill.yaml").unwrap();
    let mut drafts = vec![odd];
    for (_, converted) in paste::read(&format!("{drills}---\n{example}")).unwrap() {
        drafts.push(draft::of_file(&converted.resources[0], "shop").unwrap());
    }
    assert!(drafts.len() > 5);
    for draft in drafts {
        assert_eq!(typed(&draft, &[]), Ok(draft));
    }
}

#[test]
fn yaml_in_a_field_comes_back_as_the_same_value() {
    for value in [
        json!(["a", {"b": 1}]),
        json!("two\nlines\n"),
        json!("yes"),
        json!("0644"),
        json!({}),
    ] {
        let text = Spelling::Yaml.write(&value).unwrap().remove(0);
        let mut draft = json!({});
        fields::apply(&mut draft, &[(Spelling::Yaml.name("/it"), text)]).unwrap();
        assert_eq!(draft["it"], value);
    }
}

#[test]
fn a_label_that_cannot_be_read_is_an_error_and_never_a_wider_selector() {
    let labels = "pairs:/spec/selector/pods/labels";
    let chosen = typed(&delay(), &[(labels, "app = web")]).unwrap();
    assert_eq!(
        chosen["spec"]["selector"],
        json!({"pods": {"labels": {"app": "web"}}})
    );
    assert_eq!(
        chosen["spec"]["fault"],
        json!({"network": {"delay": "200ms"}})
    );
    let error = typed(&chosen, &[(labels, "app: web")]).unwrap_err();
    assert_eq!(error, "labels: write \"app: web\" as key=value");
}

#[test]
fn steps_are_added_renamed_moved_and_removed_by_name() {
    let list = "/spec/templates/0/children";
    let add = |kind: &str| Edit::AddStep {
        at: list.into(),
        kind: kind.into(),
    };
    let move_up = Edit::MoveStepUp {
        list: list.into(),
        index: 1,
    };
    let draft = edited(
        delay(),
        &[Edit::MakeWorkflow, add("Suspend"), add("Pick"), move_up],
    );
    let name = "text:/spec/templates/1/name";
    assert!(
        typed(&draft, &[(name, "wait-1")])
            .unwrap_err()
            .contains("of its own")
    );
    let draft = typed(&draft, &[(name, "slow")]).unwrap();
    let beneath = Edit::AddStep {
        at: "/spec/templates/3/children".into(),
        kind: "Suspend".into(),
    };
    let remove = Edit::RemoveStep {
        at: format!("{list}/2"),
    };
    let draft = edited(draft, &[beneath, remove]);
    assert_eq!(draft.pointer(list).unwrap(), &json!(["wait-1", "slow"]));
    assert_eq!(super::steps::names(&draft), ["drill", "slow", "wait-1"]);
    assert_eq!(draft::mistakes_in(&draft), [""; 0]);

    let scheduled = edited(draft.clone(), &[Edit::Schedule]);
    assert_eq!(scheduled["spec"]["workflow"], draft["spec"]);
    assert_eq!(draft::mistakes_in(&scheduled), [""; 0]);
    assert_eq!(edited(scheduled, &[Edit::Unschedule]), draft);
}

#[test]
fn a_copy_takes_no_label_and_no_window_and_a_hidden_value_cannot_run() {
    let mut original = delay();
    original["metadata"] = json!({
        "name": "slow-1a2b",
        "generateName": "slow-",
        "namespace": "shop",
        "labels": {"faultd.io/schedule": "nightly"},
        "annotations": {"faultd.io/run": "its-uid"},
    });
    original["spec"]["startBy"] = "2020-01-01T00:00:00Z".into();
    let original = serde_json::from_value(original).unwrap();
    let mut copy = draft::copy_of(crate::cluster::EXPERIMENT, &original);
    assert_eq!(
        copy["metadata"],
        json!({"name": "slow", "namespace": "shop"})
    );
    assert_eq!(copy["spec"], delay()["spec"]);

    copy["spec"]["checks"] = json!([{"name": "site", "http": {"url": "http://ann:hunter2@web"}}]);
    copy["spec"] = crate::plugin::console::secrets::hidden(&copy["spec"]);
    assert!(draft::mistakes_in(&copy)[0].contains("type it again"));
}

#[test]
fn a_pasted_secret_is_not_shown_back() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {key: hunter2}";
    for text in [secret, &format!("{secret}\n  broken: [")] {
        assert!(
            !paste::results(text, "shop")
                .into_string()
                .contains("hunter2")
        );
    }
}

#[test]
fn a_pasted_key_in_the_wrong_place_is_an_error_and_does_not_vanish() {
    let mut stray = delay();
    stray["checks"] = json!([]);
    let mut misspelt = delay();
    misspelt["metadata"]["namspace"] = "staging".into();
    for (resource, key) in [(stray, "checks"), (misspelt, "namspace")] {
        let error = draft::of_file(&resource, "shop").unwrap_err();
        assert!(error.0.contains(key), "{error}");
    }
}

#[test]
fn a_switch_keeps_what_was_typed_and_never_turns_some_targets_into_all() {
    let at = || "/spec".to_owned();
    let fault = |key: &str| Edit::Fault {
        at: at(),
        key: key.into(),
    };
    let mut draft = delay();
    draft["spec"]["mode"] = "all".into();
    draft["spec"]["selector"] = json!({"pods": {"labels": {"app": "web"}}});
    draft["spec"]["checks"] = json!([{"name": "site", "http": {}, "recoverWithin": "1m"}]);
    let tcp = Edit::CheckKind {
        at: "/spec/checks/0".into(),
        key: "tcp".into(),
    };
    let spec = &edited(draft.clone(), &[fault("cpu"), tcp])["spec"];
    assert_eq!(spec["selector"], draft["spec"]["selector"]);
    assert_eq!(
        spec["checks"],
        json!([{"name": "site", "recoverWithin": "1m", "tcp": {}}])
    );

    let spec = &edited(draft, &[fault("systemdStop"), fault("podDelete")])["spec"];
    assert_eq!(spec["selector"], json!({"pods": {}}));
    assert_eq!(spec["mode"], Value::Null);
}
