//! Each fault on AWS, and its end by `destroy` and by the backstop alone.

use faultd_tests::cloud::{Account, BACKSTOP_ROLE};
use faultd_tests::text;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::user::User;

/// `look` shows the victim and its neighbours. It must be `faulted` under the fault, and as it was
/// after each of the two ends.
#[track_caller]
fn assert_comes_back(user: &User, line: &str, look: impl Fn() -> Value, faulted: Value) {
    let account = &user.account;
    let before = look();
    assert_ne!(before, faulted);

    let uid = user.aws(line);
    assert_eq!(look(), faulted);
    assert_eq!(user.status(&uid)["Status"], "Success");
    user.destroy(&uid);
    assert_eq!(look(), before);
    assert_eq!(user.status(&uid)["Status"], "Destroyed");
    assert!(!account.has_leftovers());

    let uid = user.aws(&format!("{line} --timeout 600"));
    user.kill_keeper(&uid);
    assert_eq!(look(), faulted);
    let fired = account.control(json!({"fire": true}));
    assert_eq!(look(), before, "{fired}");
    let schedule = &fired[0];
    let time = text(&schedule["ScheduleExpression"]).replace("at(", "");
    let time: Timestamp = time.replace(')', "Z").parse().unwrap();
    let wait = time.duration_since(Timestamp::now()).as_secs();
    assert!((540..=630).contains(&wait), "{schedule}");
    assert_eq!(schedule["Target"]["RoleArn"], BACKSTOP_ROLE);
    assert_eq!(schedule["ActionAfterCompletion"], "DELETE");
}

/// A second interface on the instance, with a second address. Returns its ID.
pub fn attach_interface(account: &Account, instance: &str) -> String {
    let made = account.ec2(
        "CreateNetworkInterface",
        json!({"SubnetId": account.subnet()}),
    );
    let id = text(&made["NetworkInterface"]["NetworkInterfaceId"]).to_owned();
    let input = json!({"NetworkInterfaceId": id, "InstanceId": instance, "DeviceIndex": 2});
    account.ec2("AttachNetworkInterface", input);
    let input = json!({"NetworkInterfaceId": id, "PrivateIpAddresses": ["172.31.200.77"]});
    account.ec2("AssignPrivateIpAddresses", input);
    id
}

pub fn interface(account: &Account, id: &str) -> Value {
    let input = json!({"NetworkInterfaceIds": [id]});
    account.ec2("DescribeNetworkInterfaces", input)["NetworkInterfaces"][0].take()
}

pub fn bind_address(account: &Account, instance: &str) -> String {
    let made = account.ec2("AllocateAddress", json!({"Domain": "vpc"}));
    let id = text(&made["AllocationId"]).to_owned();
    let input = json!({"AllocationId": id, "InstanceId": instance});
    account.ec2("AssociateAddress", input);
    id
}

pub fn address_holder(account: &Account, id: &str) -> Value {
    let described = account.ec2("DescribeAddresses", json!({"AllocationIds": [id]}));
    let holder = described["Addresses"][0]["NetworkInterfaceId"].as_str();
    let holder = holder.filter(|holder| !holder.is_empty());
    holder.map_or(Value::Null, |id| {
        interface(account, id)["Attachment"]["InstanceId"].take()
    })
}

fn sorted(list: &Value, field: &str) -> Value {
    let items = list.as_array().unwrap().iter();
    let mut values: Vec<_> = items.map(|item| text(&item[field])).collect();
    values.sort_unstable();
    json!(values)
}

#[test]
fn an_instance_stops_and_its_neighbour_runs_on() {
    let user = User::new();
    let account = &user.account;
    let instances = [account.launch(), account.launch()];
    let line = format!("ecs --type stop --instances {}", instances[0]);
    let look = || json!(instances.each_ref().map(|id| account.state(id)));
    assert_comes_back(&user, &line, look, json!(["stopped", "running"]));
}

#[test]
fn a_reboot_is_sent_once_whatever_follows() {
    let user = User::new();
    let instance = user.account.launch();
    let line = format!("ecs --type reboot --instances {instance} --uid once");
    user.aws(&line);
    user.aws(&line);
    user.destroy("once");
    user.aws(&line);
    assert_eq!(user.account.calls("RebootInstances"), 1);
    assert!(!user.account.has_leftovers());
    user.try_aws(&line.replace("reboot", "stop"))
        .fails_saying("was used for another experiment");
}

#[test]
fn a_disk_comes_back_as_the_same_device() {
    let user = User::new();
    let account = &user.account;
    let instance = account.launch();
    let disk = account.attach_disk(&instance);
    let line = format!("disk --type detach --diskId {disk} --instanceId {instance}");
    let look = || {
        let attachment = account.attachment(&disk);
        json!([attachment["InstanceId"], attachment["Device"]])
    };
    assert_comes_back(&user, &line, look, json!([null, null]));
}

#[test]
fn a_disk_is_still_deleted_with_its_instance_afterwards() {
    let user = User::new();
    let account = &user.account;
    let disk = json!({"VolumeSize": 1, "DeleteOnTermination": true});
    let mappings = ["/dev/sda1", "/dev/sdg"].map(|name| json!({"DeviceName": name, "Ebs": disk}));
    let instance = account.launch_with(json!({"BlockDeviceMappings": mappings}));
    let disks = || {
        let all = account.instance(&instance)["BlockDeviceMappings"].take();
        let all = all.as_array().unwrap().iter();
        json!(Vec::from_iter(all.map(|one| {
            json!([one["DeviceName"], one["Ebs"]["DeleteOnTermination"]])
        })))
    };
    let before = disks();

    // The instance stands for its data disks.
    let uid = user.aws(&format!("disk --type detach --diskId {instance}"));
    assert_eq!(disks(), json!([["/dev/sda1", true]]));
    user.destroy(&uid);
    assert_eq!(disks(), before);
}

#[test]
fn an_interface_comes_back_at_the_same_index() {
    let user = User::new();
    let account = &user.account;
    let id = attach_interface(account, &account.launch());
    let line = format!("networkInterface --type detach --networkInterfaceId {id}");
    let look = || {
        let attachment = &interface(account, &id)["Attachment"];
        json!([attachment["InstanceId"], attachment["DeviceIndex"]])
    };
    assert_comes_back(&user, &line, look, json!([null, null]));
}

#[test]
fn an_elastic_address_is_unbound() {
    let user = User::new();
    let account = &user.account;
    let id = bind_address(account, &account.launch());
    let line = format!("publicIp --type unassociateEip --allocationId {id}");
    assert_comes_back(&user, &line, || address_holder(account, &id), Value::Null);
}

#[test]
fn a_private_address_is_unbound() {
    let user = User::new();
    let account = &user.account;
    let id = attach_interface(account, &account.launch());
    let line = format!(
        "privateIp --type unassign --networkInterfaceId {id} --privateIpAddress 172.31.200.77"
    );
    let look = || {
        let addresses = &interface(account, &id)["PrivateIpAddresses"];
        sorted(addresses, "PrivateIpAddress")
    };
    let primary = interface(account, &id)["PrivateIpAddress"].take();
    assert_comes_back(&user, &line, look, json!([primary]));
}

#[test]
fn an_interface_leaves_one_group_and_keeps_a_change_to_the_others() {
    let user = User::new();
    let account = &user.account;
    let id = attach_interface(account, &account.launch());
    let [left, kept, added] = ["left", "kept", "added"].map(|name| {
        let input = json!({"GroupName": name, "Description": name});
        text(&account.ec2("CreateSecurityGroup", input)["GroupId"]).to_owned()
    });
    let set_groups = |groups: [&String; 2]| {
        let input = json!({"NetworkInterfaceId": id, "Groups": groups});
        account.ec2("ModifyNetworkInterfaceAttribute", input);
    };
    set_groups([&left, &kept]);
    let line =
        format!("securityGroup --type remove --securityGroupId {left} --networkInterfaceId {id}");
    let look = || sorted(&interface(account, &id)["Groups"], "GroupName");

    let uid = user.aws(&line);
    set_groups([&kept, &added]);
    user.destroy(&uid);
    assert_eq!(look(), json!(["added", "kept", "left"]));

    assert_comes_back(&user, &line, look, json!(["added", "kept"]));
}
