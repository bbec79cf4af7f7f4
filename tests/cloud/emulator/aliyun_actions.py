"""What each of the stand-in's calls does to its resources, with the documented defaults."""

from collections.abc import Callable
from itertools import count, takewhile
from typing import Any

from .wire import Refusal

Resource = dict[str, Any]
Resources = dict[str, Resource]
Given = dict[str, str]
# A resource's ID, its state on the way, and its state in the end.
Journey = tuple[str, str, str]

MAX_TAG_LENGTH = 128


def listed(given: Given, name: str, suffix: str = "") -> list[str]:
    keys = (f"{name}.{number}{suffix}" for number in count(1))
    return [given[key] for key in takewhile(given.__contains__, keys)]


def tag_fields(resource: Resource) -> tuple[str, str]:
    return ("Key", "Value") if "AllocationId" in resource else ("TagKey", "TagValue")


def tags_of(resource: Resource) -> dict[str, str]:
    key, value = tag_fields(resource)
    return {tag[key]: tag[value] for tag in resource.get("Tags", {}).get("Tag", [])}


def set_tags(resource: Resource, tags: dict[str, str]) -> None:
    key, value = tag_fields(resource)
    resource["Tags"] = {"Tag": [{key: name, value: text} for name, text in tags.items()]}


def find(resources: Resources, given: Given, parameter: str, status: str = "") -> Resource:
    if given[parameter] not in resources:
        raise Refusal(404, f"Invalid{parameter}.NotFound", f"The {parameter} does not exist.")
    resource = resources[given[parameter]]
    if status and resource["Status"] != status:
        raise Refusal(403, "IncorrectStatus", "The current status does not support this operation.")
    return resource


def stop(resources: Resources, given: Given) -> Journey:
    instance = find(resources, given, "InstanceId", "Running")
    # This account has the economical mode on.
    if given.get("StoppedMode") != "KeepCharging":
        instance["PublicIpAddress"] = {"IpAddress": []}
    return given["InstanceId"], "Stopping", "Stopped"


def start(resources: Resources, given: Given) -> Journey:
    find(resources, given, "InstanceId", "Stopped")
    return given["InstanceId"], "Starting", "Running"


def reboot(resources: Resources, given: Given) -> Journey:
    find(resources, given, "InstanceId", "Running")
    return given["InstanceId"], "Starting", "Running"


def detach_disk(resources: Resources, given: Given) -> Journey:
    disk = find(resources, given, "DiskId", "In_use")
    disk["InstanceId"] = ""
    disk["DeleteWithInstance"] = given.get("DeleteWithInstance", "true") == "true"
    return given["DiskId"], "Detaching", "Available"


def attach_disk(resources: Resources, given: Given) -> Journey:
    disk = find(resources, given, "DiskId", "Available")
    disk["InstanceId"] = find(resources, given, "InstanceId")["InstanceId"]
    disk["DeleteWithInstance"] = given.get("DeleteWithInstance", "false") == "true"
    return given["DiskId"], "Attaching", "In_use"


def detach_interface(resources: Resources, given: Given) -> Journey:
    find(resources, given, "InstanceId")
    find(resources, given, "NetworkInterfaceId", "InUse")["InstanceId"] = ""
    return given["NetworkInterfaceId"], "Detaching", "Available"


def attach_interface(resources: Resources, given: Given) -> Journey:
    interface = find(resources, given, "NetworkInterfaceId", "Available")
    interface["InstanceId"] = find(resources, given, "InstanceId")["InstanceId"]
    return given["NetworkInterfaceId"], "Attaching", "InUse"


def unbind(resources: Resources, given: Given) -> Journey:
    find(resources, given, "AllocationId", "InUse").update(InstanceId="", InstanceType="")
    return given["AllocationId"], "Unassociating", "Available"


def bind(resources: Resources, given: Given) -> Journey:
    address = find(resources, given, "AllocationId", "Available")
    find(resources, given, "InstanceId")
    address.update(InstanceId=given["InstanceId"], InstanceType=given["InstanceType"])
    return given["AllocationId"], "Associating", "InUse"


def private_addresses(interface: Resource) -> list[Resource]:
    addresses: list[Resource] = interface.get("PrivateIpSets", {}).get("PrivateIpSet", [])
    return addresses


def unassign(resources: Resources, given: Given) -> None:
    addresses = private_addresses(find(resources, given, "NetworkInterfaceId"))
    addresses.remove({"PrivateIpAddress": given["PrivateIpAddress.1"], "Primary": False})


def assign(resources: Resources, given: Given) -> None:
    address = {"PrivateIpAddress": given["PrivateIpAddress.1"], "Primary": False}
    if any(address in private_addresses(other) for other in resources.values()):
        raise Refusal(403, "InvalidIp.IpAssigned", "The IP address is already assigned.")
    private_addresses(find(resources, given, "NetworkInterfaceId")).append(address)


def groups(resources: Resources, given: Given) -> list[str]:
    if "InstanceId" in given:
        [member] = [
            resource
            for resource in resources.values()
            if resource.get("Type") == "Primary" and resource["InstanceId"] == given["InstanceId"]
        ]
    else:
        member = find(resources, given, "NetworkInterfaceId")
    names: list[str] = member["SecurityGroupIds"]["SecurityGroupId"]
    return names


def leave(resources: Resources, given: Given) -> None:
    if given["SecurityGroupId"] not in groups(resources, given):
        raise Refusal(403, "InstanceNotInSecurityGroup", "It is not in the security group.")
    groups(resources, given).remove(given["SecurityGroupId"])


def join(resources: Resources, given: Given) -> None:
    if given["SecurityGroupId"] in groups(resources, given):
        raise Refusal(
            403, "InvalidInstanceId.AlreadyExists", "It is in the security group already."
        )
    groups(resources, given).append(given["SecurityGroupId"])


def tag(resources: Resources, given: Given) -> None:
    resource = find(resources, given, "ResourceId.1")
    values = listed(given, "Tag", ".Value")
    if any(len(value) > MAX_TAG_LENGTH for value in values):
        raise Refusal(400, "InvalidTagValue.Malformed", "The specified tag value is not valid.")
    set_tags(
        resource, tags_of(resource) | dict(zip(listed(given, "Tag", ".Key"), values, strict=True))
    )


def untag(resources: Resources, given: Given) -> None:
    resource = find(resources, given, "ResourceId.1")
    unwanted = listed(given, "TagKey")
    set_tags(
        resource, {key: text for key, text in tags_of(resource).items() if key not in unwanted}
    )


ACTIONS: dict[str, Callable[[Resources, Given], Journey | None]] = {
    "StopInstance": stop,
    "StartInstance": start,
    "RebootInstance": reboot,
    "DetachDisk": detach_disk,
    "AttachDisk": attach_disk,
    "DetachNetworkInterface": detach_interface,
    "AttachNetworkInterface": attach_interface,
    "UnassociateEipAddress": unbind,
    "AssociateEipAddress": bind,
    "UnassignPrivateIpAddresses": unassign,
    "AssignPrivateIpAddresses": assign,
    "LeaveSecurityGroup": leave,
    "JoinSecurityGroup": join,
    "TagResources": tag,
    "UntagResources": untag,
    "UnTagResources": untag,
}
