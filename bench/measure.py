"""Times whole processes, and installs the peers."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("VOUCH_CACHE") or Path.home() / ".cache" / "vouch") / "bench"
VOUCH = Path(os.environ.get("VOUCH_BIN") or ROOT / "target" / "release" / "vouch")
PEERS = {
    "duckdb": ["duckdb==2.0.1"],
    "skrub": ["skrub==0.11.0", "pyarrow==27.0.0"],
    "vanna": ["vanna[openai,duckdb]==2.0.2"],
}
_scratch = tempfile.TemporaryDirectory(prefix="vouch-bench-")
SCRATCH = Path(_scratch.name)
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name not in ("VOUCH_MODEL", "VOUCH_BASE_URL")},
    "VOUCH_HOME": str(SCRATCH / "home"),
    "OPENAI_API_KEY": "scripted",
    "DO_NOT_TRACK": "1",
    "ANONYMIZED_TELEMETRY": "False",
}
Command = Sequence[object]


@dataclass
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mebibytes:.0f} MiB"


def python_of(peer: str) -> Path:
    folder = CACHE / peer
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *PEERS[peer]], check=True)
        (folder / "ready").touch()
    return folder / "bin" / "python"


def duckdb(sql: str) -> Command:
    script = "import duckdb, sys; duckdb.sql('SET enable_progress_bar = false'); duckdb.execute(sys.argv[1]).fetchall()"
    return [python_of("duckdb"), "-c", script, sql]


def start(command: Command, stdin: int = subprocess.DEVNULL, stdout: int = subprocess.PIPE) -> subprocess.Popen[str]:
    words = [str(word) for word in command]
    return subprocess.Popen(words, cwd=SCRATCH, env=ENVIRONMENT, stdin=stdin, stdout=stdout, text=True)


def once(command: Command) -> Cost:
    started = time.perf_counter()
    process = start(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"exit status {process.returncode}: {' '.join(map(str, command))}")
    return Cost(seconds, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10)))


def in_turn(commands: Sequence[Command], rounds: int) -> list[Cost]:
    """The median time and the peak memory of each command. They take turns, so that noise falls on all alike."""
    costs = [[once(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(statistics.median(cost.seconds for cost in own), max(cost.mebibytes for cost in own))
        for own in zip(*costs, strict=True)
    ]


def compare(job: str, ours: Command, others: dict[str, Command], rounds: int = 7) -> None:
    own, *theirs = in_turn([ours, *others.values()], rounds)
    for name, cost in zip(others, theirs, strict=True):
        ratio = own.seconds / cost.seconds
        print(f"{job}: {own} | {name}: {cost} | {ratio:.2f} of its time, {1 / ratio:.1f} times as fast", flush=True)


def percentile(times: Sequence[float], share: float) -> str:
    return f"{sorted(times)[int(share * (len(times) - 1))] * 1000:.0f} ms"
