"""The real server as a process, a client for its API, and a scripted model on loopback."""

import http.server
import json
import os
import sqlite3
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[4]
PROGRAM = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/web-service"
MARKDOWN = """**Helmet** <img src=x onerror="alert(1)"> <script>alert(2)</script>

- [a link](javascript:alert(3))
- <JavaScript:alert(4)> and [the shop](https://shop.example/) or <help@shop.example>

<div onclick="alert(5)">A block</div>

| Order | Item | Price | Delivered | Refunded | Warranty |
|---|---|--:|---|---|---|
| 17 | Helmet | 3,200 | Yesterday | No | Two years |"""


class Model(http.server.BaseHTTPRequestHandler):
    """Its reply depends on the first word of the last message."""

    is_looping = False

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"]
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        try:
            for choice in self.choices(messages[-1]["content"], f"call{len(messages)}"):
                self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")
        except OSError:
            pass  # The server has stopped the reply.

    def choices(self, last: str, call_id: str) -> Iterator[dict[str, Any]]:
        def text(content: str, finish: str | None = None) -> dict[str, Any]:
            return {"delta": {"content": content}, "finish_reason": finish}

        def call(name: str, **arguments: object) -> dict[str, Any]:
            function = {"name": name, "arguments": json.dumps(arguments)}
            return {"delta": {"tool_calls": [{"index": 0, "id": call_id, "function": function}]}}

        match last.split():
            case _ if Model.is_looping:
                yield call("find_order", order=int(call_id[4:]))
            case ["Refund", order]:
                yield call("refund", order=int(order))
            case ["Person"]:
                yield call("ask_staff", question="Can a dented frame be repaired?")
            case ["Mistake"]:
                yield text('{"name": "find_order", "arguments": {"order": 18}}')
            case ["Markdown"]:
                yield text(MARKDOWN)
            case ["Cut"]:
                yield text("The first half", "length")
            case ["Slowly"]:
                for line in range(1, 2000):
                    yield text(f"Line {line}.\n")
                    time.sleep(0.05)
            case _ if "Refunded 777" in last:
                time.sleep(600)
            case _ if "Refunded" in last:
                yield text("Your money is on its way.")
            case _:
                yield text("That did not work." if last.startswith("Error") else "Noted.")

    def log_message(self, *_: object) -> None:
        pass


class Desk(ExitStack):
    """Customer N, from 3 up, has order 1000 + N, a bell for 500 rupees."""

    def __init__(self, *args: str, customers: int = 2) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        (self.folder / ".env").touch()
        model = self.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model))
        threading.Thread(target=model.serve_forever, daemon=True).start()
        self.callback(model.shutdown)
        command = [PROGRAM, "serve", "--json", "--listen=127.0.0.1:0", f"--customers={customers}"]
        command += ["--live", f"--base-url=http://127.0.0.1:{model.server_port}", *args]
        process = self.enter_context(
            subprocess.Popen(command, cwd=self.folder, env={}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        )
        self.callback(process.kill)
        assert process.stdout
        printed = json.loads(process.stdout.readline())
        self.url: str = printed["url"]
        self.staff: str = printed["staff"]
        self.customers: dict[int, str] = dict(enumerate(printed["customers"], 1))
        self.sql(f"""WITH RECURSIVE n(id) AS (SELECT 3 UNION SELECT id + 1 FROM n WHERE id < {customers})
            INSERT INTO orders SELECT 1000 + id, id, 'Bell', 50000, unixepoch() FROM n""")

    def sql(self, statement: str) -> list[Any]:
        with closing(sqlite3.connect(self.folder / "orders.sqlite", timeout=30)) as db, db:
            return db.execute(statement).fetchall()

    def paid(self) -> dict[int, int]:
        """The rupees that were paid for each order."""
        return dict(self.sql("SELECT order_id, paise / 100 FROM refunds"))

    def break_payments(self) -> None:
        self.sql("CREATE TRIGGER fault BEFORE INSERT ON refunds BEGIN SELECT raise(FAIL, 'disk-7'); END")

    def post(self, token: str, path: str, **body: object) -> str:
        headers = {"authorization": f"Bearer {token}"}
        request = urllib.request.Request(f"{self.url}/api/{path}", json.dumps(body).encode(), headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.read().decode()

    def ask_for_refund(self, customer: int) -> str:
        """Returns the new conversation's name."""
        events = self.post(self.customers[customer], "conversations", text=f"Refund {1000 + customer}")
        return events.split('"')[1]

    def refuse(self, conversation: str) -> None:
        self.post(self.staff, "actions", conversation=conversation, id="call2", choice="refuse", note="No.")
