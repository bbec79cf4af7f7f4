"""What stands between faultd and a provider: slowness, throttling, errors and lost answers."""

import threading
import time
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import parse_qsl

# The keys that both providers know: the secret and the token by the key's ID.
KEYS: dict[str, tuple[str, str | None]] = {
    "LABKEY": ("lab/secret+1", None),
    "LABSESSION": ("session/secret+2", "session/token+3"),
}
WEB_TOKEN = "the.web.token"


@dataclass
class Request:
    method: str
    path: str
    query: str
    headers: dict[str, str]
    body: str

    @property
    def parameters(self) -> dict[str, str]:
        return dict(parse_qsl(self.query or self.body, keep_blank_values=True))


@dataclass
class Reply:
    status: int
    body: str
    headers: dict[str, str] = field(default_factory=dict)


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.status = status
        self.code = code
        self.message = message


class Provider(Protocol):
    throttling: Refusal
    denial: Refusal

    def action(self, request: Request) -> str: ...
    def authenticate(self, request: Request) -> None: ...
    def perform(self, request: Request) -> Reply: ...
    def accept(self, request: Request) -> Reply: ...
    def refuse(self, request: Request, refusal: Refusal) -> Reply: ...


class Trouble:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        # By action: what happens to its next real calls, one word for each.
        self.effects: dict[str, list[str]] = {}
        self.denied: list[str] = []
        # Seconds for an answer, and for a resource to reach its new state.
        self.delay = 0.0
        self.transition = 0.0
        self.page_size = 100
        # EC2 accepts a start, and the instance stops again, as when its disk's key is denied.
        self.starts_fail = False
        # The real calls that have arrived, which leaves out dry runs.
        self.calls: list[str] = []

    def configure(self, order: dict[str, Any]) -> None:
        for name, value in order.items():
            if not hasattr(self, name):
                raise KeyError(name)
            setattr(self, name, value)

    def next_effect(self, action: str, request: Request) -> str:
        if request.parameters.get("DryRun") == "true":
            return ""
        with self.lock:
            self.calls.append(action)
            waiting = self.effects.get(action)
            return waiting.pop(0) if waiting else ""

    def apply(self, provider: Provider, request: Request) -> Reply | None:
        """None closes the connection with no answer."""
        time.sleep(self.delay)
        action = provider.action(request)
        try:
            provider.authenticate(request)
            if action in self.denied:
                raise provider.denial
            match self.next_effect(action, request):
                case "throttle":
                    raise provider.throttling
                case "fail":
                    raise Refusal(500, "InternalError", "An internal error has occurred")
                case "lose-request":
                    return None
                case "lose-answer":
                    provider.perform(request)
                    return None
                case "ignore":
                    return provider.accept(request)
                case _:
                    return provider.perform(request)
        except Refusal as refusal:
            return provider.refuse(request, refusal)
