"""The everyday commands, with no model."""

from pathlib import Path

from . import inputs
from .measure import SCRATCH, VOUCH, Command, compare, duckdb, python_of

TABLE_REPORT = """
import sys, pandas, skrub
table = (pandas.read_csv if sys.argv[1].endswith(".csv") else pandas.read_parquet)(sys.argv[1])
skrub.TableReport(table, verbose=0).html()
"""


def summarize(path: Path) -> Command:
    return duckdb(f"SUMMARIZE FROM '{path}'")


def exploring(path: Path) -> Command:
    return [VOUCH, "explore", path]


def explore() -> None:
    for path in (inputs.small(), inputs.large()):
        skrub = [python_of("skrub"), "-W", "ignore", "-c", TABLE_REPORT, path]
        compare(f"explore {path.name}", exploring(path), {"SUMMARIZE": summarize(path), "skrub": skrub}, rounds=5)


def huge() -> None:
    path = inputs.of_size(20_000_000, "parquet")
    compare("explore 20 million rows", exploring(path), {"SUMMARIZE": summarize(path)}, rounds=3)


def scaling() -> None:
    def folder(tables: int) -> Path:
        for n in range(tables):
            (SCRATCH / str(tables)).mkdir(exist_ok=True)
            lines = inputs.small().read_text(errors="replace").splitlines(keepends=True)[:2001]
            (SCRATCH / str(tables) / f"table_{n}.csv").write_text(lines[0].replace(",", f" {n},") + "".join(lines[1:]))
        return SCRATCH / str(tables)

    pairs = {
        "1,000,000 rows against 100,000": [inputs.of_size(rows, "csv") for rows in (1_000_000, 100_000)],
        "500 columns against 50": [inputs.generated(f"wide_{n}.csv", inputs.wide(n)) for n in (500, 50)],
        "100 tables against 10": [folder(100), folder(10)],
    }
    for name, (more, fewer) in pairs.items():
        compare(f"explore {name}", exploring(more), {"the smaller": exploring(fewer)}, rounds=3)


def ask() -> None:
    path = inputs.small()
    same_query = [VOUCH, "sql", path, inputs.BY_REGION.format(path.stem)]
    compare("ask", [VOUCH, "ask", path, "total sales by region"], {"vouch sql": same_query}, rounds=21)


def report() -> None:
    for path in (inputs.small(), inputs.large()):
        page = SCRATCH / "report.html"
        compare(f"report {path.name}", [VOUCH, "report", path, "-o", page], {"explore": exploring(path)})
        print(f"the page is {page.stat().st_size / 1000:.0f} kB")
