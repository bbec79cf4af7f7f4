"""A stand-in for Aliyun's ECS, VPC and STS. Aliyun's own library checks each signature.

A test gives its resources in the form in which the Describe calls show them.
"""

import hashlib
import json
import threading
import time
from types import SimpleNamespace
from typing import Any

from alibabacloud_openapi_util.client import Client

from .aliyun_actions import ACTIONS, Resource, listed, tags_of
from .wire import KEYS, WEB_TOKEN, Refusal, Reply, Request, Trouble

REGION = "cn-hangzhou"
ECS = "2014-05-26"
VPC = "2016-04-28"
VPC_ACTIONS = [
    "AssociateEipAddress",
    "DescribeEipAddresses",
    "UnTagResources",
    "UnassociateEipAddress",
]

# By action: the start of the IDs that it lists, and where its answer has them.
LISTS = {
    "DescribeInstances": ("i-", "Instances", "Instance"),
    "DescribeDisks": ("d-", "Disks", "Disk"),
    "DescribeNetworkInterfaces": ("eni-", "NetworkInterfaceSets", "NetworkInterfaceSet"),
    "DescribeEipAddresses": ("eip-", "EipAddresses", "EipAddress"),
}


def wanted_ids(given: dict[str, str]) -> list[str]:
    as_json = json.loads(given.get("InstanceIds") or given.get("DiskIds") or "[]")
    with_commas = given["AllocationId"].split(",") if "AllocationId" in given else []
    return [*as_json, *with_commas, *listed(given, "NetworkInterfaceId")]


def matches(name: str, resource: Resource, given: dict[str, str]) -> bool:
    ids = wanted_ids(given)
    holder = given.get("InstanceId") or given.get("AssociatedInstanceId")
    tags = tags_of(resource)
    return (
        (not ids or name in ids)
        and (not holder or resource.get("InstanceId") == holder)
        and all(
            key in tags and given.get(f"Tag.{number}.Value", tags[key]) == tags[key]
            for number, key in enumerate(listed(given, "Tag", ".Key"), 1)
        )
    )


class Aliyun:
    throttling = Refusal(400, "Throttling.User", "Request was denied due to user flow control.")
    denial = Refusal(403, "Forbidden.RAM", "User not authorized to operate on the resource.")

    def __init__(self, account: str, trouble: Trouble) -> None:
        self.account = account
        self.trouble = trouble
        self.lock = threading.Lock()
        self.resources: dict[str, Resource] = {}
        # By resource: the state that it is heading for, and when it arrives.
        self.arrivals: dict[str, tuple[str, float]] = {}
        self.nonces: set[str] = set()

    def edit(self, changes: dict[str, Resource]) -> dict[str, Resource]:
        with self.lock:
            self.settle()
            for name, fields in changes.items():
                self.resources.setdefault(name, {}).update(fields)
            return self.resources

    def settle(self) -> None:
        for name, (status, arrival) in list(self.arrivals.items()):
            if time.time() >= arrival:
                self.resources[name]["Status"] = status
                del self.arrivals[name]

    def action(self, request: Request) -> str:
        return request.headers.get("x-acs-action") or request.parameters["Action"]

    def authenticate(self, request: Request) -> None:
        headers = request.headers
        if self.action(request) == "AssumeRoleWithOIDC":
            if request.parameters["OIDCToken"] != WEB_TOKEN:
                raise Refusal(400, "AuthenticationFail.OIDCToken.Invalid", "The token is invalid.")
            return
        key = headers["authorization"].split("Credential=")[1].split(",")[0]
        if key not in KEYS:
            raise Refusal(404, "InvalidAccessKeyId.NotFound", "Specified access key is not found.")
        secret, token = KEYS[key]
        signed = SimpleNamespace(
            method=request.method,
            pathname=request.path,
            query=request.parameters,
            headers={
                name: value
                for name, value in headers.items()
                if name.startswith("x-acs-") or name in ("host", "content-type")
            },
        )
        payload = hashlib.sha256(request.body.encode()).hexdigest()
        expected = Client.get_authorization(signed, "ACS3-HMAC-SHA256", payload, key, secret)
        if headers["authorization"] != expected or headers.get("x-acs-security-token") != token:
            raise Refusal(400, "SignatureDoesNotMatch", "Specified signature does not match.")
        nonce = headers["x-acs-signature-nonce"]
        if nonce in self.nonces:
            raise Refusal(400, "SignatureNonceUsed", "Specified signature nonce was used already.")
        self.nonces.add(nonce)

    def refuse(self, request: Request, refusal: Refusal) -> Reply:
        body = {"RequestId": "1", "Code": refusal.code, "Message": refusal.message}
        return Reply(refusal.status, json.dumps(body))

    def accept(self, request: Request) -> Reply:
        return Reply(200, json.dumps({"RequestId": "1"}))

    def perform(self, request: Request) -> Reply:
        with self.lock:
            self.settle()
            return Reply(200, json.dumps({"RequestId": "1", **self.result(request)}))

    def result(self, request: Request) -> dict[str, Any]:
        action = self.action(request)
        given = request.parameters
        if action == "GetCallerIdentity":
            return {"AccountId": self.account}
        if action == "AssumeRoleWithOIDC":
            secret, token = KEYS["LABSESSION"]
            expiry = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 3600))
            issued = {"AccessKeyId": "LABSESSION", "AccessKeySecret": secret}
            return {"Credentials": {**issued, "SecurityToken": token, "Expiration": expiry}}
        is_vpc = action in VPC_ACTIONS or given.get("ResourceType") == "EIP"
        if request.headers["x-acs-version"] != (VPC if is_vpc else ECS):
            raise Refusal(404, "InvalidAction.NotFound", "Specified api is not found.")
        if given["RegionId"] != REGION:
            raise Refusal(404, "InvalidRegionId.NotFound", "The specified region does not exist.")
        if action in LISTS:
            return self.page(action, given)
        if given.get("DryRun") == "true":
            raise Refusal(400, "DryRunOperation", "Request validation has been passed.")
        if journey := ACTIONS[action](self.resources, given):
            name, on_the_way, status = journey
            self.resources[name]["Status"] = on_the_way
            self.arrivals[name] = (status, time.time() + self.trouble.transition)
        return {}

    def page(self, action: str, given: dict[str, str]) -> dict[str, Any]:
        start_of_id, outer, inner = LISTS[action]
        found = [
            resource
            for name, resource in self.resources.items()
            if name.startswith(start_of_id) and matches(name, resource, given)
        ]
        size = self.trouble.page_size
        if action in VPC_ACTIONS:
            start = (int(given.get("PageNumber", 1)) - 1) * size
            paging: dict[str, Any] = {"TotalCount": len(found)}
        else:
            start = int(given.get("NextToken", 0))
            paging = {"NextToken": str(start + size) if start + size < len(found) else ""}
        return {outer: {inner: found[start : start + size]}, **paging}
