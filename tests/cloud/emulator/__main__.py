"""Serves until its standard input closes.

Each test has an account of its own under `/ACCOUNT/`, which is the endpoint for both providers.
`/ACCOUNT/control` takes the test's orders as JSON.
"""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from .aliyun import Aliyun
from .aws import Aws
from .wire import Reply, Request, Trouble


class Account:
    def __init__(self, number: str) -> None:
        self.trouble = Trouble()
        self.aws = Aws(number, self.trouble)
        self.aliyun = Aliyun(number, self.trouble)

    def control(self, order: dict[str, Any]) -> Any:
        match order:
            case {"aws": str(operation), "input": dict(arguments)}:
                return self.aws.ask_moto(operation, arguments)
            case {"aliyun": dict(resources)}:
                return self.aliyun.edit(resources)
            case {"fire": True}:
                return self.aws.fire_schedules()
            case {"calls": True}:
                return self.trouble.calls
            case _:
                return self.trouble.configure(order)

    def answer(self, request: Request) -> Reply | None:
        if request.path.endswith("/control"):
            result = self.control(json.loads(request.body))
            return Reply(200, json.dumps(result, default=str))
        is_aliyun = "x-acs-action" in request.headers or "OIDCToken" in request.query
        return self.trouble.apply(self.aliyun if is_aliyun else self.aws, request)


ACCOUNTS: dict[str, Account] = {}
ACCOUNTS_LOCK = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    def serve(self) -> None:
        url = urlsplit(self.path)
        number = url.path.split("/")[1]
        with ACCOUNTS_LOCK:
            if number not in ACCOUNTS:
                ACCOUNTS[number] = Account(number)
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = ACCOUNTS[number].answer(Request(self.command, url.path, url.query, headers, body))
        if reply is None:
            return
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(reply.body.encode())))
        self.end_headers()
        self.wfile.write(reply.body.encode())

    do_GET = do_POST = do_DELETE = serve

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Tests kill their callers.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


server = Server(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
