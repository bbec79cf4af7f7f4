//! Each source of credentials, and that no key is stored or shown.

use faultd_tests::cloud::{Account, KEY, SECRET, WEB_TOKEN};
use faultd_tests::command::read;

use crate::aliyun;
use crate::user::User;

fn without_keys() -> User {
    let mut user = User::new();
    user.environment
        .retain(|name, _| !name.contains("ACCESS_KEY"));
    user
}

#[test]
fn keys_in_flags_are_never_stored_and_destroy_needs_none() {
    let user = without_keys();
    let instance = user.account.launch();
    let stop = format!("ecs --type stop --instances {instance}");
    user.try_aws(&stop)
        .fails_saying("there are no credentials for aws");

    let uid = user.aws(&format!(
        "{stop} --accessKeyId {KEY} --accessKeySecret {SECRET}"
    ));
    let mut shown = user.status(&uid).to_string();
    shown += &read(format!("/proc/{}/cmdline", user.keeper(&uid).unwrap()));
    shown += &user.blade(&format!("destroy {uid}")).success();
    for entry in std::fs::read_dir(user.state_folder()).unwrap() {
        shown += &read(entry.unwrap().path());
    }
    assert!(shown.contains(&instance), "{shown}");
    assert!(!shown.contains(KEY) && !shown.contains(SECRET), "{shown}");
    assert_eq!(user.account.state(&instance), "running");
}

#[test]
fn chaosblades_variables_work_as_people_set_them() {
    let mut user = without_keys();
    aliyun::furnish(&user.account);
    user.set("ACCESS_KEY_ID", &format!(" {KEY}"));
    user.set("ACCESS_KEY_SECRET", &format!("{SECRET}\r\n"));
    user.aliyun("ecs --type reboot --instances i-web");
    assert_eq!(user.account.calls("RebootInstance"), 1);
}

#[test]
fn a_web_identity_works_with_both_providers() {
    let mut user = without_keys();
    let instance = user.account.launch();
    aliyun::furnish(&user.account);
    let file = user.home.path().join("token");
    for (name, value) in [
        ("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/faultd"),
        ("AWS_WEB_IDENTITY_TOKEN_FILE", file.to_str().unwrap()),
        ("ALIBABA_CLOUD_ROLE_ARN", "acs:ram::1:role/faultd"),
        (
            "ALIBABA_CLOUD_OIDC_PROVIDER_ARN",
            "acs:ram::1:oidc-provider/k8s",
        ),
        ("ALIBABA_CLOUD_OIDC_TOKEN_FILE", file.to_str().unwrap()),
    ] {
        user.set(name, value);
    }
    let reboot = format!("ecs --type reboot --instances {instance}");

    std::fs::write(&file, "a.stale.token").unwrap();
    user.try_aws(&reboot)
        .fails_saying("InvalidIdentityToken: Cannot verify [secret]");

    std::fs::write(&file, format!("{WEB_TOKEN}\n")).unwrap();
    user.aws(&reboot);
    user.aliyun("ecs --type reboot --instances i-web");
    assert_eq!(user.account.calls("AssumeRoleWithWebIdentity"), 1);
    assert_eq!(user.account.calls("RebootInstances"), 1);
    assert_eq!(user.account.calls("RebootInstance"), 1);
}

#[test]
fn temporary_keys_with_no_backstop_need_a_timeout() {
    let mut user = User::new();
    aliyun::furnish(&user.account);
    user.set("ALIBABA_CLOUD_ACCESS_KEY_ID", "LABSESSION");
    user.set("ALIBABA_CLOUD_ACCESS_KEY_SECRET", "session/secret+2");
    user.set("ALIBABA_CLOUD_SECURITY_TOKEN", "session/token+3");
    let stop = "ecs --type stop --instances i-web";
    user.try_aliyun(stop).fails_saying("give a --timeout");
    user.aliyun(&format!("{stop} --timeout 600"));
    assert_eq!(user.account.calls("StopInstance"), 1);
}

#[test]
fn a_refusal_that_repeats_the_token_does_not_show_it() {
    let mut user = User::new();
    user.set("AWS_SESSION_TOKEN", "a/private+token");
    let refused = user.try_aws("ecs --type reboot --instances i-0123456789abcdef0");
    refused.fails_saying("SignatureDoesNotMatch");
    refused.fails_saying("x-amz-security-token:[secret]");
}

#[test]
fn another_accounts_keys_do_not_make_the_victim_count_as_gone() {
    let mut user = User::new();
    let instance = user.account.launch();
    let uid = user.aws(&format!("ecs --type stop --instances {instance}"));
    user.kill_keeper(&uid);

    user.set("AWS_ENDPOINT_URL", &Account::open().endpoint());
    user.blade(&format!("destroy {uid}"))
        .fails_saying("the credentials are for the account");
    user.set("AWS_ENDPOINT_URL", &user.account.endpoint());
    user.destroy(&uid);
    assert_eq!(user.account.state(&instance), "running");
}
