//! A provider that is slow, throttles, pages, fails and loses answers.

use faultd_tests::eventually;
use serde_json::json;

use crate::user::User;

#[test]
fn a_reboot_with_no_answer_is_reported_and_not_sent_again() {
    let user = User::new();
    let account = &user.account;
    let instance = account.launch();
    for (sent, effect) in (1..).zip(["lose-answer", "lose-request", "fail"]) {
        account.control(json!({"effects": {"RebootInstances": [effect]}}));
        let line = format!("ecs --type reboot --instances {instance} --uid {effect}");
        for _ in 0..2 {
            user.try_aws(&line)
                .fails_saying("nobody knows whether the reboot arrived");
        }
        assert_eq!(account.calls("RebootInstances"), sent);
        assert_eq!(user.status(effect)["Status"], "Error");
    }
}

#[test]
fn a_stop_gets_through_all_of_it_with_one_call_for_each_instance() {
    let user = User::new();
    let account = &user.account;
    let instances = [(); 3].map(|()| account.launch());
    for instance in &instances {
        account.tag(instance, "drill", "a*");
    }
    let neighbour = account.launch();
    account.tag(&neighbour, "drill", "ab");
    account.control(json!({
        "delay": 0.05,
        "transition": 1,
        "page_size": 1,
        "effects": {
            "DescribeInstances": ["throttle", "fail", "", "lose-answer"],
            "CreateTags": ["lose-answer", "throttle"],
            "CreateSchedule": ["lose-answer"],
            "StopInstances": ["throttle", "lose-answer"],
            "StartInstances": ["throttle"],
            "DeleteTags": ["fail"],
        },
    }));
    let states = || instances.each_ref().map(|id| account.state(id));

    let uid = user.aws("ecs --type stop --tags drill=a*");
    assert_eq!(states(), ["stopped"; 3]);
    assert_eq!(account.state(&neighbour), "running");
    assert_eq!(account.calls("StopInstances"), 3 + 1, "one was throttled");
    assert_eq!(account.schedules(), 3);
    user.destroy(&uid);
    assert_eq!(states(), ["running"; 3]);
    assert!(!account.has_leftovers());
}

#[test]
fn a_stop_that_is_accepted_and_never_happens_is_reported() {
    let user = User::impatient();
    let account = &user.account;
    let instance = account.launch();
    account.control(json!({"effects": {"StopInstances": ["ignore"]}}));
    user.try_aws(&format!("ecs --type stop --instances {instance}"))
        .fails_saying("the call was accepted, but it was not seen stopped within 2s");
    assert_eq!(account.calls("StopInstances"), 1);
    assert!(!account.has_leftovers());
}

#[test]
fn a_disk_that_is_stuck_is_reported_and_still_put_back() {
    let user = User::impatient();
    let account = &user.account;
    let disk = account.attach_disk(&account.launch());
    account.control(json!({"transition": 6}));
    user.try_aws(&format!("disk --type detach --diskId {disk}"))
        .fails_saying("it was not detached after 2s, but detaching");
    eventually(60, "it has ended", || !account.has_leftovers());
    assert_eq!(account.attachment(&disk)["Device"], "/dev/sdf");
}

#[test]
fn a_start_that_fails_later_is_reported_and_tried_again() {
    let user = User::impatient();
    let account = &user.account;
    let instance = account.launch();
    let uid = user.aws(&format!(
        "ecs --type stop --instances {instance} --timeout 8"
    ));
    account.control(json!({"starts_fail": true}));
    eventually(60, "the reason shows", || {
        let status = user.status(&uid).to_string();
        status.contains("does not start: Client.InternalError")
    });
    assert_eq!(account.schedules(), 1);

    account.control(json!({"starts_fail": false}));
    eventually(30, "it has ended", || !account.has_leftovers());
    assert_eq!(account.state(&instance), "running");
}

#[test]
fn an_undo_that_is_denied_is_reported_and_tried_until_it_works() {
    let user = User::impatient();
    let account = &user.account;
    let instance = account.launch();
    let uid = user.aws(&format!("ecs --type stop --instances {instance}"));
    account.control(json!({"denied": ["StartInstances"]}));
    let refused = user.blade(&format!("destroy {uid}"));
    refused.fails_saying("it is still stopped after 2s");
    refused.fails_saying("StartInstances: UnauthorizedOperation");
    assert_ne!(user.status(&uid)["Status"], "Destroyed");

    account.control(json!({"denied": []}));
    eventually(30, "it has ended", || !account.has_leftovers());
    assert_eq!(account.state(&instance), "running");
}
