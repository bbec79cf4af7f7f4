//! Each fault on the stand-in for Aliyun.

use faultd_tests::cloud::Account;
use serde_json::{Value, json};

use crate::user::User;

const ALLOW: &str = "faultd:allow";

fn instance(id: &str, status: &str) -> Value {
    let tags = json!([
        {"TagKey": ALLOW, "TagValue": "true"},
        {"TagKey": "team", "TagValue": "a b*+é"},
    ]);
    json!({
        "InstanceId": id,
        "Status": status,
        "ZoneId": "cn-hangzhou-h",
        "PublicIpAddress": {"IpAddress": ["192.0.2.1"]},
        "Tags": {"Tag": tags},
    })
}

fn interface(id: &str, kind: &str) -> Value {
    let address = |address, is_primary| json!({"PrivateIpAddress": address, "Primary": is_primary});
    let mut addresses = vec![address("10.0.0.1", true)];
    addresses.extend((kind == "Secondary").then(|| address("10.0.0.7", false)));
    json!({
        "NetworkInterfaceId": id,
        "Type": kind,
        "Status": "InUse",
        "InstanceId": "i-web",
        "SecurityGroupIds": {"SecurityGroupId": ["sg-base", "sg-db"]},
        "PrivateIpSets": {"PrivateIpSet": addresses},
        "Tags": {"Tag": []},
    })
}

fn disk(id: &str, holder: &str, is_deleted_with_it: bool) -> Value {
    json!({
        "DiskId": id,
        "Type": "data",
        "Status": if holder.is_empty() { "Available" } else { "In_use" },
        "InstanceId": holder,
        "DeleteWithInstance": is_deleted_with_it,
        "Tags": {"Tag": [{"TagKey": ALLOW, "TagValue": "true"}]},
    })
}

fn address(id: &str, kind: &str, holder: &str) -> Value {
    json!({
        "AllocationId": id,
        "Status": if holder.is_empty() { "Available" } else { "InUse" },
        "InstanceType": kind,
        "InstanceId": holder,
        "Tags": {"Tag": [{"Key": ALLOW, "Value": "true"}]},
    })
}

/// Returns every resource.
pub fn furnish(account: &Account) -> Value {
    account.control(json!({"aliyun": {
        "i-web": instance("i-web", "Running"),
        "i-db": instance("i-db", "Running"),
        "i-off": instance("i-off", "Stopped"),
        "d-kept": disk("d-kept", "i-web", false),
        "d-deleted": disk("d-deleted", "i-web", true),
        "d-free": disk("d-free", "", false),
        "eni-first": interface("eni-first", "Primary"),
        "eni-second": interface("eni-second", "Secondary"),
        "eip-web": address("eip-web", "EcsInstance", "i-web"),
        "eip-eni": address("eip-eni", "NetworkInterface", "eni-second"),
        "eip-free": address("eip-free", "", ""),
    }}))
}

pub fn resources(account: &Account) -> Value {
    account.control(json!({"aliyun": {}}))
}

/// Each line must change `path` to its value and no other resource, and `destroy` must put
/// everything back.
fn assert_come_back(cases: &[(&str, &str, Value)]) {
    let user = User::new();
    let before = furnish(&user.account);
    user.account.control(json!({"transition": 0.2}));
    for (line, path, faulted) in cases {
        let uid = user.aliyun(line);
        let mut during = resources(&user.account);
        assert_eq!(during.pointer(path), Some(faulted), "{line}");
        assert_ne!(before.pointer(path), Some(faulted), "{line}");
        let victim = path.split('/').nth(1).unwrap();
        during[victim] = before[victim].clone();
        assert_eq!(during, before, "{line}");
        user.destroy(&uid);
        assert_eq!(resources(&user.account), before, "{line}");
    }
}

#[test]
fn instances_disks_and_interfaces_come_back_as_they_were() {
    assert_come_back(&[
        (
            "ecs --type stop --instances i-web",
            "/i-web/Status",
            json!("Stopped"),
        ),
        (
            "disk --type detach --diskId d-kept --instanceId i-web",
            "/d-kept/Status",
            json!("Available"),
        ),
        (
            "disk --type detach --diskId d-deleted",
            "/d-deleted/Status",
            json!("Available"),
        ),
        (
            "networkInterface --type detach --networkInterfaceId eni-second --instanceId i-web",
            "/eni-second/Status",
            json!("Available"),
        ),
    ]);
}

#[test]
fn addresses_and_groups_come_back_as_they_were() {
    assert_come_back(&[
        (
            "publicIp --type unassociateEip --allocationId eip-web --instanceId i-web",
            "/eip-web/Status",
            json!("Available"),
        ),
        (
            "publicIp --type unassociateEip --allocationId eip-eni",
            "/eip-eni/Status",
            json!("Available"),
        ),
        (
            "privateIp --type unassign --networkInterfaceId eni-second --privateIpAddress 10.0.0.7",
            "/eni-second/PrivateIpSets/PrivateIpSet",
            json!([{"PrivateIpAddress": "10.0.0.1", "Primary": true}]),
        ),
        (
            "securityGroup --type remove --securityGroupId sg-db --instanceId i-web",
            "/eni-first/SecurityGroupIds/SecurityGroupId",
            json!(["sg-base"]),
        ),
        (
            "securityGroup --type remove --securityGroupId sg-db --networkInterfaceId eni-second",
            "/eni-second/SecurityGroupIds/SecurityGroupId",
            json!(["sg-base"]),
        ),
    ]);
}

#[test]
fn chaosblades_inverse_types_are_faults_too() {
    assert_come_back(&[
        (
            "ecs --type start --instances i-off",
            "/i-off/Status",
            json!("Running"),
        ),
        (
            "disk --type attach --diskId d-free --instanceId i-db",
            "/d-free/InstanceId",
            json!("i-db"),
        ),
        (
            "publicIp --type associateEip --allocationId eip-free --instanceId i-db",
            "/eip-free/InstanceId",
            json!("i-db"),
        ),
        (
            "securityGroup --type join --securityGroupId sg-new --instanceId i-web",
            "/eni-first/SecurityGroupIds/SecurityGroupId/2",
            json!("sg-new"),
        ),
    ]);
}

#[test]
fn a_reboot_is_sent_once() {
    let user = User::new();
    furnish(&user.account);
    let uid = user.aliyun("ecs --type reboot --instances i-web");
    user.destroy(&uid);
    assert_eq!(user.account.calls("RebootInstance"), 1);
}

#[test]
fn tags_find_victims_on_every_page_and_a_stopped_one_stays_stopped() {
    let user = User::new();
    let account = &user.account;
    let before = furnish(account);
    account.control(json!({"page_size": 1}));

    let line = "blade create aliyun ecs --type stop --regionId cn-hangzhou --without-backstop";
    let mut command = user.command("faultctl", line);
    command.args(["--uid", "all", "--tags", "team=a b*+é"]);
    faultd_tests::command::finish(&mut command).success();
    user.aliyun("publicIp --type unassociateEip --tags faultd:allow=true --uid addresses");
    let during = resources(account);
    for id in ["i-web", "i-db", "i-off"] {
        assert_eq!(during[id]["Status"], "Stopped", "{id}");
    }
    for id in ["eip-web", "eip-eni"] {
        assert_eq!(during[id]["Status"], "Available", "{id}");
    }
    let found = user.faultd_cloud("verify aliyun/cn-hangzhou");
    assert_eq!(found.stdout.lines().count(), 4, "{found:?}");

    user.destroy("all");
    user.destroy("addresses");
    assert_eq!(resources(account), before);
}

#[test]
fn blade_refuses_the_machine_that_it_runs_on() {
    let user = User::new();
    furnish(&user.account);
    let own = faultd_tests::command::read("/sys/class/net/lo/address");
    let interfaces = json!({"NetworkInterface": [{"MacAddress": own.trim()}]});
    let edit = json!({"aliyun": {"i-web": {"NetworkInterfaces": interfaces}}});
    user.account.control(edit);
    for line in [
        "ecs --type stop --instances i-web",
        "disk --type detach --diskId d-kept",
    ] {
        user.try_aliyun(line)
            .fails_saying("it belongs to this machine");
    }
}

#[test]
fn bad_input_gets_aliyuns_reason_before_anything_acts() {
    let user = User::new();
    let account = &user.account;
    let before = furnish(account);
    user.blade("create aliyun ecs --type stop --instances i-web --regionId cn-hangzhou")
        .fails_saying("--without-backstop");
    user.blade("create aliyun ecs --type reboot --instances i-web --regionId cn-nowhere")
        .fails_saying("InvalidRegionId.NotFound");
    for (line, cause) in [
        (
            "ecs --type stop --instances i-web,i-none",
            "has no instance i-none",
        ),
        (
            "ecs --type stop --instances i-web --accessKeyId LABKEY --accessKeySecret wrong",
            "SignatureDoesNotMatch",
        ),
        ("ecs --type reboot --instances i-off", "it is not running"),
        (
            "disk --type detach --diskId d-kept --instanceId i-db",
            "it is not on i-db",
        ),
        (
            "publicIp --type release --publicIpAddress 192.0.2.1",
            "could not be had again",
        ),
        (
            "vSwitch --type delete --vSwitchId vsw-1",
            "could not be had again",
        ),
    ] {
        user.try_aliyun(line).fails_saying(cause);
    }
    for denied in ["DetachDisk", "AttachDisk", "TagResources", "UntagResources"] {
        account.control(json!({"denied": [denied]}));
        user.try_aliyun("disk --type detach --diskId d-kept")
            .fails_saying(&format!("{denied}: Forbidden.RAM"));
    }
    assert_eq!(resources(account), before);
    assert_eq!(account.calls("DetachDisk"), 0);
}
