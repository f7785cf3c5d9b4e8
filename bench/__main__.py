"""Runs the named benchmarks, or all of them."""

import sys

from . import commands, interfaces, model, reading

JOBS = {
    "explore": commands.explore,
    "huge": commands.huge,
    "scaling": commands.scaling,
    "ask": commands.ask,
    "report": commands.report,
    "load": reading.load,
    "sources": reading.sources,
    "servers": reading.servers,
    "model": model.ask,
    "python": model.python,
    "chat": interfaces.chat,
    "mcp": interfaces.mcp,
    "web": interfaces.web,
}

names = sys.argv[1:] or list(JOBS)
if unknown := [name for name in names if name not in JOBS]:
    sys.exit(f"There is no benchmark {unknown[0]}. There are: {', '.join(JOBS)}")
for name in names:
    print(f"\n## {name}", flush=True)
    JOBS[name]()
