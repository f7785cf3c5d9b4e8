"""The conversation, the MCP server and the web page's API."""

import http.client
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from . import inputs
from .measure import ENVIRONMENT, VOUCH, percentile, start

USERS, LOAD_SECONDS = 20, 60
FOLLOW_UPS = ("by category instead", "only for West", "by month instead", "by segment instead")
Document = dict[str, Any]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def exchange(process: subprocess.Popen[str], line: str) -> Document:
    assert process.stdin and process.stdout
    print(line, file=process.stdin, flush=True)
    reply: Document = json.loads(process.stdout.readline())
    return reply


def chat() -> None:
    with start([VOUCH, "chat", inputs.small(), "--format", "json"], stdin=subprocess.PIPE) as process:

        def ask(question: str) -> None:
            if exchange(process, question)["status"] != "done":
                sys.exit(f"no answer to: {question}")

        times = []
        for follow_up in FOLLOW_UPS * 10:
            ask("total sales by region")
            times.append(seconds(partial(ask, follow_up)))
    print(f"a follow-up: median {percentile(times, 0.5)}, 95th percentile {percentile(times, 0.95)}")


def mcp() -> None:
    for path in (inputs.small(), inputs.of_size(1_000_000, "parquet")):
        with start([VOUCH, "mcp", path], stdin=subprocess.PIPE) as process:

            def request(method: str, **params: object) -> None:
                reply = exchange(process, json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
                if "error" in reply or reply["result"].get("isError"):
                    sys.exit(str(reply))

            request(
                "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "b", "version": "1"}
            )
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=process.stdin)
            calls = {
                "profile": {},
                "run_sql": {"sql": inputs.BY_REGION.format(path.stem)},
                "ask": {"question": "total sales by region"},
                "explore": {},
            }
            for name, arguments in calls.items():
                times = [seconds(partial(request, "tools/call", name=name, arguments=arguments)) for _ in range(5)]
                print(f"{path.name}, {name}: {percentile(times, 0.5)}")


class Page:
    """A client of the web page's API."""

    def __init__(self, address: str) -> None:
        url = urlsplit(address.strip())
        self.host, self.token = url.netloc, url.query.removeprefix("token=")

    def post(self, path: str, body: bytes, kind: str) -> Document:
        with closing(http.client.HTTPConnection(self.host)) as connection:
            connection.request("POST", path, body, {"Authorization": f"Bearer {self.token}", "Content-Type": kind})
            reply = connection.getresponse()
            document: Document = json.load(reply)
        if reply.status >= 300:
            sys.exit(f"{path} answered {reply.status}: {document}")
        return document

    def upload(self, path: Path) -> str:
        return str(self.post(f"/api/sources?name={path.name}", path.read_bytes(), "application/octet-stream")["id"])

    def run(self, **request: object) -> Document:
        run: Document = self.post("/api/runs", json.dumps(request).encode(), "application/json")["run"]
        return run


def resident(pid: int) -> int:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) // 1024


def web() -> None:
    with start([VOUCH, "serve", "--port", "0", "--no-open"]) as server:
        try:
            assert server.stdout
            page = Page(server.stdout.readline())
            for path in (inputs.small(), inputs.of_size(1_000_000, "parquet")):
                drop = partial(lambda path: page.run(command="explore", source=page.upload(path)), path)
                print(
                    f"{path.name}, from upload to findings: {statistics.median(seconds(drop) for _ in range(3)):.2f} s"
                )
            finished = crowd(page, page.upload(inputs.small()), server)
        finally:
            server.kill()
    survive(finished)


def crowd(page: Page, source: str, server: subprocess.Popen[str]) -> list[str]:
    """Users ask without a pause until the server is killed among them. Returns the ids of the runs they got."""
    times: list[float] = []
    finished: list[str] = []
    deadline = time.monotonic() + LOAD_SECONDS

    def user(number: int) -> None:
        own = 100 + number
        with suppress(OSError, http.client.HTTPException):
            while True:
                started = time.perf_counter()
                run = page.run(
                    command="ask", source=source, question=f"total profit by region where sales is over {own}"
                )
                times.append(time.perf_counter() - started)
                finished.append(run["id"])
                if run["status"] != "done" or f"> {own}" not in run["evidence"][-1]["sql"]:
                    sys.exit(f"user {number} got a wrong answer")
        if time.monotonic() < deadline:
            sys.exit(f"user {number} lost the connection")

    with ThreadPoolExecutor(USERS) as pool:
        users, memory = [pool.submit(user, number) for number in range(USERS)], []
        while time.monotonic() < deadline:
            time.sleep(LOAD_SECONDS / 6)
            memory.append(resident(server.pid))
        server.kill()
    for one in users:
        one.result()
    print(f"{USERS} users, {len(times):,} answers, no error: 95th percentile {percentile(times, 0.95)}; MiB: {memory}")
    return finished


def survive(finished: list[str]) -> None:
    def listed(*arguments: str) -> list[Document]:
        command = [str(VOUCH), *arguments, "--limit", "1000000", "--format", "json"]
        documents: list[Document] = json.loads(subprocess.check_output(command, env=ENVIRONMENT))
        return documents

    lost = set(finished) - {run["id"] for run in listed("runs")}
    print(f"after kill -9: {len(lost)} finished runs fail to open, and the log has {len(listed('audit')):,} entries")
