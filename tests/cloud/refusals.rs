//! What is refused on AWS before anything acts.

use serde_json::json;

use crate::aws::{attach_interface, interface};
use crate::user::User;

#[test]
fn a_missing_permission_is_found_before_any_victim_is_hit() {
    let user = User::new();
    let account = &user.account;
    let instances = [account.launch(), account.launch()].join(",");
    for denied in [
        "DescribeInstances",
        "StopInstances",
        "StartInstances",
        "CreateTags",
        "DeleteTags",
        "CreateSchedule",
        "DeleteSchedule",
    ] {
        account.control(json!({"denied": [denied]}));
        let refused = user.try_aws(&format!("ecs --type stop --instances {instances}"));
        refused.fails_saying(&format!("{denied}: "));
        refused.fails_saying("You are not authorized");
        assert!(!account.has_leftovers(), "{denied}");
    }
    assert_eq!(account.calls("StopInstances"), 0);
}

#[test]
fn a_mistake_in_the_line_is_named() {
    let mut user = User::new();
    let instance = user.account.launch();
    let stop = format!("ecs --type stop --instances {instance}");
    for (line, cause) in [
        (
            format!("{stop},i-0123456789abcdef0"),
            "InvalidInstanceID.NotFound",
        ),
        (format!("{stop},*"), "is not an ID"),
        (format!("{stop} --tags a=b"), "not both"),
        (format!("{stop} --timeout 25h"), "up to 24h"),
        (format!("{stop} --force"), "is not supported"),
        (format!("{stop} --uid ../up"), "is not a UID"),
        (
            format!("{stop} --accessKeyId= --accessKeySecret="),
            "give both",
        ),
        (
            format!("ecs --instances {instance}"),
            "less parameter: `type`",
        ),
        ("ecs --type stop --instances=".into(), "is empty"),
        (
            "ecs --type stop --tags no=match".into(),
            "no instance in aws/us-east-1 matches",
        ),
        ("ecs --type terminate".into(), "is not supported"),
    ] {
        user.try_aws(&line).fails_saying(cause);
    }
    user.blade(&format!("create aws {stop} --regionId example.com/"))
        .fails_saying("is not a region");
    user.environment.remove("FAULTD_BACKSTOP_ROLE_ARN");
    user.try_aws(&stop)
        .fails_saying("if faultd died, nothing would end this fault");
    assert_eq!(user.account.calls("CreateTags"), 0);

    let uid = user.aws(&format!("{stop} --without-backstop"));
    assert_eq!(user.account.schedules(), 0);
    user.try_aws(&format!("{stop} --without-backstop"))
        .fails_saying(&format!("the fault {uid} holds it"));
}

#[test]
fn an_instance_must_opt_in_and_be_safe_to_stop() {
    let user = User::new();
    let account = &user.account;
    let stop =
        |id: &str, flags: &str| user.try_aws(&format!("ecs --type stop --instances {id} {flags}"));

    let unwilling = account.launch();
    account.tag(&unwilling, "faultd:allow", "no");
    stop(&unwilling, "").fails_saying("it lacks the tag faultd:allow=true");
    let grouped = account.launch();
    account.tag(&grouped, "aws:autoscaling:groupName", "web");
    stop(&grouped, "").fails_saying("the scaling group web may replace");
    let with_store = account.launch_with(json!({"InstanceType": "m5d.large"}));
    stop(&with_store, "").fails_saying("erases its instance store");
    let spot = account.launch_with(json!({"InstanceMarketOptions": {"MarketType": "spot"}}));
    stop(&spot, "--accept-loss").fails_saying("Spot instance");
    assert_eq!(account.calls("StopInstances"), 0);

    stop(&grouped, "--allow-scaling-group").success();
    stop(&with_store, "--accept-loss").success();
    assert_eq!(account.calls("StopInstances"), 2);
}

#[test]
fn what_an_instance_cannot_do_without_is_refused() {
    let user = User::new();
    let account = &user.account;
    let id = account.launch();
    let instance = account.instance(&id);
    let root = &instance["BlockDeviceMappings"][0]["Ebs"]["VolumeId"];
    let primary = &instance["NetworkInterfaces"][0]["NetworkInterfaceId"];
    let second = interface(account, &attach_interface(account, &id));
    let on_second = format!("--networkInterfaceId {}", second["NetworkInterfaceId"]);
    let address = &second["PrivateIpAddress"];
    let group = &second["Groups"][0]["GroupId"];
    for (line, cause) in [
        (
            format!("disk --type detach --diskId {root}"),
            "it is a system disk",
        ),
        (
            format!("networkInterface --type detach --networkInterfaceId {primary}"),
            "it is a primary interface",
        ),
        (
            format!("privateIp --type unassign {on_second} --privateIpAddress {address}"),
            "is its primary address",
        ),
        (
            format!("privateIp --type unassign {on_second} --privateIpAddress 10.9.9.9"),
            "it does not hold 10.9.9.9",
        ),
        (
            format!("securityGroup --type remove {on_second} --securityGroupId {group}"),
            "is its only security group",
        ),
    ] {
        user.try_aws(&line.replace('"', "")).fails_saying(cause);
    }
    assert_eq!(account.calls("CreateTags"), 0);
}
