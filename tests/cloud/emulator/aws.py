"""A proxy in front of moto, with what moto lacks: signatures, pages and states that take time."""

import http.client
import json
import logging
import re
import threading
import time
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import boto3
from botocore import xform_name
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from moto.server import ThreadedMotoServer

from .wire import KEYS, WEB_TOKEN, Refusal, Reply, Request, Trouble

REGION = "us-east-1"
NAMESPACE = "http://ec2.amazonaws.com/doc/2016-11-15"
AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=(\w+)/\d+/([\w-]+)/(\w+)/aws4_request, "
    r"SignedHeaders=([\w;-]+), Signature=(\w+)"
)
PAGED_SETS = ["reservationSet", "volumeSet", "networkInterfaceSet"]

# By action: the parameter that names the resource, and its state on the way.
TRANSITIONS = {
    "StopInstances": ("InstanceId.1", "stopping"),
    "StartInstances": ("InstanceId.1", "pending"),
    "DetachVolume": ("VolumeId", "detaching"),
    "AttachVolume": ("VolumeId", "attaching"),
}

logging.getLogger("werkzeug").setLevel(logging.ERROR)
ElementTree.register_namespace("", NAMESPACE)
MOTO = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
MOTO.start()
_, MOTO_PORT = MOTO.get_host_and_port()
# Neither moto nor the making of a client is safe in threads.
MOTO_LOCK = threading.RLock()


class Aws:
    throttling = Refusal(503, "RequestLimitExceeded", "Request limit exceeded.")
    denial = Refusal(403, "UnauthorizedOperation", "You are not authorized to perform this.")

    def __init__(self, account: str, trouble: Trouble) -> None:
        self.account = account
        self.trouble = trouble
        self.clients: dict[str, Any] = {}
        # By resource: its state on the way, and until when.
        self.changing: dict[str, tuple[str, float]] = {}
        # moto keeps an instance's first launch time, and EC2 its latest.
        self.launch_times: dict[str, str] = {}
        self.failed: set[str] = set()

    def client(self, service: str) -> Any:
        def name_account(request: Any, **_: Any) -> None:
            request.headers["x-moto-account-id"] = self.account

        if service not in self.clients:
            self.clients[service] = boto3.client(
                service,
                region_name=REGION,
                endpoint_url=f"http://127.0.0.1:{MOTO_PORT}",
                aws_access_key_id="test",
                aws_secret_access_key="test",
            )
            self.clients[service].meta.events.register("before-send", name_account)
        return self.clients[service]

    def ask_moto(self, operation: str, arguments: dict[str, Any]) -> Any:
        """For a test's own calls, such as `ec2.RunInstances`. AWS's SDK checks their input."""
        service, name = operation.split(".")
        if name == "StartInstances":
            self.note_start(arguments["InstanceIds"][0])
        with MOTO_LOCK:
            return getattr(self.client(service), xform_name(name))(**arguments)

    def note_start(self, instance: str) -> None:
        self.failed.discard(instance)
        self.launch_times[instance] = time.strftime("%Y-%m-%dT%H:%M:%S.001Z", time.gmtime())

    def fire_schedules(self) -> list[Any]:
        """Does what the scheduler would at each one's time, and returns them."""
        fired = []
        for listed in self.ask_moto("scheduler.ListSchedules", {})["Schedules"]:
            name = {"Name": listed["Name"]}
            schedule = self.ask_moto("scheduler.GetSchedule", name)
            target = schedule["Target"]
            operation = target["Arn"].removeprefix("arn:aws:scheduler:::aws-sdk:ec2:")
            self.ask_moto(f"ec2.{operation[0].upper()}{operation[1:]}", json.loads(target["Input"]))
            self.ask_moto("scheduler.DeleteSchedule", name)
            fired.append(schedule)
        return fired

    def action(self, request: Request) -> str:
        if "/schedules/" in request.path:
            return "CreateSchedule" if request.method == "POST" else "DeleteSchedule"
        return request.parameters["Action"]

    def authenticate(self, request: Request) -> None:
        if self.action(request) == "AssumeRoleWithWebIdentity":
            given = request.parameters["WebIdentityToken"]
            if given != WEB_TOKEN:
                raise Refusal(400, "InvalidIdentityToken", f"Cannot verify {given}")
            return
        parts = AUTHORIZATION.fullmatch(request.headers.get("authorization", ""))
        if not parts or parts[1] not in KEYS:
            raise Refusal(401, "AuthFailure", "AWS was not able to validate the credentials")
        key, region, service, names, signature = parts.groups()
        secret, token = KEYS[key]
        signed = AWSRequest(
            request.method,
            f"http://{request.headers['host']}{request.path}?{request.query}",
            {name: request.headers[name] for name in names.split(";")},
            request.body.encode(),
        )
        signed.context["timestamp"] = request.headers["x-amz-date"]
        signer = SigV4Auth(Credentials(key, secret), service, region)
        canonical = signer.canonical_request(signed)
        expected = signer.signature(signer.string_to_sign(signed, canonical), signed)
        if signature != expected or request.headers.get("x-amz-security-token") != token:
            # As AWS does, it repeats what it was sent.
            raise Refusal(403, "SignatureDoesNotMatch", f"The signed text should be {canonical}")

    def refuse(self, request: Request, refusal: Refusal) -> Reply:
        if "/schedules/" in request.path:
            code = "AccessDeniedException" if refusal is self.denial else refusal.code
            body = json.dumps({"Message": refusal.message})
            return Reply(refusal.status, body, {"x-amzn-ErrorType": code})
        message = escape(refusal.message)
        error = f"<Error><Code>{refusal.code}</Code><Message>{message}</Message></Error>"
        if request.parameters["Version"] == "2011-06-15":
            return Reply(refusal.status, f"<ErrorResponse>{error}</ErrorResponse>")
        return Reply(refusal.status, f"<Response><Errors>{error}</Errors></Response>")

    def accept(self, request: Request) -> Reply:
        return Reply(200, f"<{self.action(request)}Response/>")

    def forward(self, request: Request) -> Reply:
        path = request.path.removeprefix(f"/{self.account}") or "/"
        headers = {name: value for name, value in request.headers.items() if name != "host"}
        headers["x-moto-account-id"] = self.account
        # moto pages only some lists, so this proxy pages them all.
        body = re.sub(r"&(MaxResults|NextToken)=\w+", "", request.body)
        headers.pop("content-length", None)
        with MOTO_LOCK:
            connection = http.client.HTTPConnection("127.0.0.1", MOTO_PORT)
            connection.request(request.method, f"{path}?{request.query}", body, headers)
            response = connection.getresponse()
            text = response.read().decode()
        kind = {"x-amzn-ErrorType": response.getheader("x-amzn-ErrorType", "")}
        return Reply(response.status, text, kind)

    def perform(self, request: Request) -> Reply:
        action = self.action(request)
        parameters = request.parameters
        if "MaxResults" in parameters and any(re.fullmatch(r"\w+Id\.1", key) for key in parameters):
            raise Refusal(400, "InvalidParameterCombination", "IDs cannot go with maxResults")
        if action == "StartInstances" and self.trouble.starts_fail:
            self.note_start(parameters["InstanceId.1"])
            self.failed.add(parameters["InstanceId.1"])
            return self.accept(request)
        reply = self.forward(request)
        if reply.status != 200:
            return reply
        if action == "AssumeRoleWithWebIdentity":
            secret, token = KEYS["LABSESSION"]
            issued = {"AccessKeyId": "LABSESSION", "SecretAccessKey": secret, "SessionToken": token}
            for name, value in issued.items():
                reply.body = re.sub(f"<{name}>[^<]*", f"<{name}>{value}", reply.body)
        if action == "StartInstances":
            self.note_start(parameters["InstanceId.1"])
        if action in TRANSITIONS:
            name, state = TRANSITIONS[action]
            self.changing[parameters[name]] = (state, time.time() + self.trouble.transition)
        if action.startswith("Describe"):
            reply.body = self.reshape(reply.body, parameters)
        return reply

    def state_on_the_way(self, resource: str | None) -> str | None:
        state, until = self.changing.get(resource or "", ("", 0))
        return state if time.time() < until else None

    def is_deleted_with_instance(self, attachment: ElementTree.Element) -> bool:
        """EC2 shows this with the volume too, and moto only with its instance."""
        ids = {"InstanceIds": [attachment.findtext("{*}instanceId")]}
        [instance] = self.ask_moto("ec2.DescribeInstances", ids)["Reservations"][0]["Instances"]
        return any(
            mapping["Ebs"]["DeleteOnTermination"]
            for mapping in instance["BlockDeviceMappings"]
            if mapping["DeviceName"] == attachment.findtext("{*}device")
        )

    def reshape(self, text: str, parameters: dict[str, str]) -> str:
        root = ElementTree.fromstring(text)

        def put(item: ElementTree.Element, path: str, value: str | None) -> None:
            found = item.find(path)
            if value and found is not None:
                found.text = value

        for item in root.iterfind(".//{*}instancesSet/{*}item"):
            instance = item.findtext("{*}instanceId", "")
            put(item, "{*}instanceState/{*}name", self.state_on_the_way(instance))
            put(item, "{*}launchTime", self.launch_times.get(instance))
            if instance in self.failed:
                put(item, "{*}stateReason/{*}code", "Client.InternalError")
                put(item, "{*}stateReason/{*}message", "Client.InternalError: Client error")
        for item in root.iterfind("{*}volumeSet/{*}item"):
            put(item, "{*}status", self.state_on_the_way(item.findtext("{*}volumeId")))
            for attachment in item.iterfind("{*}attachmentSet/{*}item"):
                setting = ElementTree.SubElement(attachment, "deleteOnTermination")
                setting.text = json.dumps(self.is_deleted_with_instance(attachment))
        for name in PAGED_SETS:
            listed = root.find(f"{{*}}{name}")
            if listed is None or "MaxResults" not in parameters:
                continue
            start = int(parameters.get("NextToken", 0))
            end = start + self.trouble.page_size
            if end < len(listed):
                ElementTree.SubElement(root, "nextToken").text = str(end)
            listed[:] = listed[start:end]
        return ElementTree.tostring(root, encoding="unicode")
