"""With a scripted model that replies at once, so that only the tool's own time is left."""

import json
import os
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from typing import Any

from . import inputs
from .measure import ROOT, SCRATCH, VOUCH, Command, compare, duckdb, in_turn, once, python_of

Reply = dict[str, Any]
# The parser must not take it, or no model would be asked.
QUESTION = "Which parts of the business deserve the most attention?"
ANALYSIS = "result = df.groupby('Region', as_index=False).agg(sales=('Sales', 'sum'), profit=('Profit', 'median'))"


def call(tool: str, **arguments: object) -> Reply:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return {"content": None, "tool_calls": [{"id": "call_1", "type": "function", "function": function}]}


def query(sql: str) -> Reply:
    return call("run_sql", purpose="Look at the data", sql=sql)


def answer(evidence: str) -> Reply:
    text = "The table shows sales by region."
    return call("answer", text=text, claims=[{"text": text, "evidence": [evidence]}])


@contextmanager
def scripted(script: list[Reply], think: float = 0) -> Iterator[tuple[str, list[float]]]:
    """The URL of a model that plays `script` in each conversation, and the times at which it replied."""
    asked: list[float] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            turn = sum(message["role"] == "assistant" for message in request["messages"])
            time.sleep(think if turn == 1 else 0)
            asked.append(time.perf_counter())
            choice = {"index": 0, "message": {"role": "assistant", **script[turn]}, "finish_reason": "stop"}
            body = json.dumps({"id": "1", "model": "scripted", "choices": [choice]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", asked
        server.shutdown()


def asking(path: Path, url: str) -> Command:
    return [VOUCH, "ask", path, QUESTION, "--model", "openai:scripted", "--base-url", url, "--no-judge"]


def ask() -> None:
    path = inputs.small()
    sql = inputs.BY_REGION.format(path.stem)
    for_vanna = [call("run_sql", sql=sql), {"content": "The table shows sales by region."}]
    with scripted([query(sql), answer("E1")]) as (ours, _), scripted(for_vanna) as (theirs, _):
        vanna = [python_of("vanna"), ROOT / "bench" / "peers" / "ask_vanna.py", path, theirs, QUESTION]
        compare("ask with a model", asking(path, ours), {"Vanna": vanna})
    with scripted([*(query(f"{sql} LIMIT {n}") for n in range(4, 16)), answer("E1")]) as (url, asked):
        once(asking(path, url))
    step = statistics.median(later - earlier for earlier, later in pairwise(asked))
    print(f"one step, its query included: {step * 1000:.1f} ms")


def python() -> None:
    """A step is timed from the model's call to the next request, against the same code in a new interpreter."""
    for rows in (1_000, 2_000_000):
        path, columns = inputs.of_size(rows, "parquet"), '"Region", "Sales", "Profit"'
        once(duckdb(f"COPY (SELECT {columns} FROM '{path}') TO '{SCRATCH}/input.parquet'"))
        code = f"import pandas; df = pandas.read_parquet('input.parquet')\n{ANALYSIS}\nprint(result)"
        [plain] = in_turn([[os.environ["VOUCH_PYTHON"], "-c", code]], rounds=5)
        step = call("run_python", purpose="Sum up", code=ANALYSIS, inputs=["E1"])
        for think, when in ((0, "at once"), (2, "after the model thought for 2 s")):
            with scripted([query(f"SELECT {columns} FROM {path.stem}"), step, answer("E2")], think) as (url, asked):
                in_turn([asking(path, url)], rounds=3)
            ours = statistics.median(asked[turn + 2] - asked[turn + 1] for turn in range(0, len(asked), 3))
            ratio = ours / plain.seconds
            print(
                f"{rows:,} rows, {when}: {ours:.3f} s | plain Python: {plain.seconds:.3f} s | {ratio:.2f} of its time"
            )
