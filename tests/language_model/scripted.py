"""An OpenAI-compatible server on loopback that answers as a test tells it to.

with Scripted() as server:
    server.reply = lambda request: error(429, headers={"Retry-After": "1"})
    ...
    server.reply = sensible
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: dict  # names in lower case
    body: dict

    @property
    def sections(self):
        return json.loads(self.body["messages"][-1]["content"])["sections"]

    @property
    def sentences(self):
        return [sentence for section in self.sections for sentence in section["sentences"]]


@dataclass
class Reply:
    body: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    stall: str | None = None  # "silent", or "dripping" spaces, until the client or the server goes


STALL = Reply(stall="silent")
DRIP = Reply(stall="dripping")


def says(content, finish_reason="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 20}
    return Reply(json.dumps({"object": "chat.completion", "choices": [choice], "usage": usage}))


def finding(statement, cites, kind="constraint", when=(), unless=()):
    return {"cites": list(cites), "kind": kind, "statement": statement, "when": list(when), "unless": list(unless)}


def finds(*findings):
    return says(json.dumps({"findings": findings}))


def error(status, message="Something is wrong.", code=None, headers=None):
    return Reply(json.dumps({"error": {"message": message, "code": code}}), status, headers or {})


def sensible(request):
    """Each sentence with "Never" is a constraint, with whatever follows its "unless" as the exception."""
    bans = [sentence for sentence in request.sentences if "Never" in sentence["text"]]
    return finds(*(finding(s["text"], [s["n"]], unless=s["text"].rstrip(".").split(" unless ")[1:]) for s in bans))


def in_turn(*replies):
    """Gives these replies, one to a request, and sensible ones from then on."""
    waiting = iter(replies)
    return lambda request: next(waiting, None) or sensible(request)


class Scripted:
    def __init__(self, reply=sensible):
        self.reply = reply
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Exchange)
        self._server.script = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(Reply(body=json.dumps({"object": "list", "data": []})), self.server.script.closing)

    def do_POST(self):
        script = self.server.script
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        script.requests.append(request)
        reply = script.reply(request)
        if reply.stall == "silent":
            script.closing.wait()
            return
        with suppress(ConnectionError):
            self._send(reply, script.closing)

    def _send(self, reply, closing):
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        while reply.stall and not closing.wait(0.02):
            self.wfile.write(b" ")
        self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass
