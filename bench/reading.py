"""Every kind of source, at size."""

import csv
import os
import sqlite3
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from . import inputs
from .measure import ROOT, VOUCH, compare, duckdb, in_turn, once

MILLION = 1_000_000
# This many order lines make a CSV file of 1 GB.
ROWS_IN_A_GIGABYTE = 14_000_000
Row = list[str | float]


def load() -> None:
    path = inputs.of_size(ROWS_IN_A_GIGABYTE, "csv")
    query = inputs.BY_REGION.format(path.stem)
    read_csv = duckdb(f"CREATE TABLE {path.stem} AS FROM read_csv('{path}'); {query}")
    job = f"load {path.stat().st_size / 1e9:.2f} GB of CSV"
    compare(job, [VOUCH, "sql", path, query], {"read_csv": read_csv}, rounds=3)


def converted(ending: str, write: Callable[[Path, Iterator[Row]], None]) -> Path:
    source = inputs.of_size(MILLION, "csv")
    path = source.with_suffix(ending)
    if not path.exists():
        with source.open() as file:
            rows = ([float(c) if c.replace(".", "").lstrip("-").isdigit() else c for c in r] for r in csv.reader(file))
            write(path.with_suffix(".draft"), rows)
        path.with_suffix(".draft").rename(path)
    return path


def write_sqlite(path: Path, rows: Iterator[Row]) -> None:
    header = next(rows)
    columns = ", ".join(f'"{name}" NUMERIC' for name in header)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE {path.stem} ({columns})")
        database.executemany(f"INSERT INTO {path.stem} VALUES ({', '.join('?' * len(header))})", rows)


def write_workbook(path: Path, rows: Iterator[Row]) -> None:
    schemas = "http://schemas.openxmlformats.org"
    relations = f"{schemas}/officeDocument/2006/relationships"

    def pointing(kind: str, target: str) -> str:
        relation = f'<Relationship Id="r1" Type="{relations}/{kind}" Target="{target}"/>'
        return f'<Relationships xmlns="{schemas}/package/2006/relationships">{relation}</Relationships>'

    def cell(value: str | float) -> str:
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("_rels/.rels", pointing("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", pointing("worksheet", "worksheets/sheet1.xml"))
        sheets = f'<sheets><sheet name="{path.stem}" sheetId="1" r:id="r1"/></sheets>'
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{relations}">{sheets}</workbook>')
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(b"<worksheet><sheetData>")
            sheet.writelines(f"<row>{''.join(map(cell, row))}</row>".encode() for row in rows)
            sheet.write(b"</sheetData></worksheet>")


def with_column(name: str, rows: int, column: str) -> Path:
    return inputs.generated(name, inputs.orders(rows).replace("FROM range", f", {column} FROM range"))


def time_commands(label: str, source: object, table: str, rounds: int) -> None:
    commands = {
        "sql": [inputs.BY_REGION.format(table)],
        "profile": [],
        "ask": ["total sales by region"],
        "explore": [],
        "report": [],
    }
    costs = in_turn([[VOUCH, name, source, *rest] for name, rest in commands.items()], rounds)
    times = ", ".join(f"{name} {cost.seconds:.2f} s" for name, cost in zip(commands, costs, strict=True))
    print(f"{label}: {times}; {max(cost.mebibytes for cost in costs):.0f} MiB", flush=True)


def sources() -> None:
    files = {
        **{ending: inputs.of_size(MILLION, ending) for ending in ("csv", "csv.gz", "parquet", "jsonl")},
        "sqlite": converted(".sqlite", write_sqlite),
        "xlsx": converted(".xlsx", write_workbook),
        "csv with a million distinct values": with_column("distinct.csv", MILLION, "md5(i::VARCHAR) AS Reference"),
    }
    for label, path in files.items():
        time_commands(f"1,000,000 rows of {label}", path, path.name.split(".")[0], rounds=1)
    notes = with_column("notes.csv", 100_000, "repeat('a note on line ' || i || '. ', 100) AS Note")
    time_commands("100,000 rows with 2 kB of text each", notes, notes.stem, rounds=1)
    capped = ["env", "VOUCH_MEMORY=256MB", VOUCH, "explore", inputs.of_size(ROWS_IN_A_GIGABYTE, "csv")]
    print(f"explore 1 GB of CSV, with 256 MB for the engine: {once(capped)}")


def servers() -> None:
    script = "from bench.reading import on_servers; on_servers()"
    with_servers = [str(ROOT / "scripts" / "with_servers.py"), "postgres", "trino", "--"]
    subprocess.run([*with_servers, sys.executable, "-B", "-c", script], cwd=ROOT, check=True)


def on_servers() -> None:
    server = os.environ["VOUCH_TEST_POSTGRES"]

    def psql(database: str, script: str) -> None:
        command = ["psql", "--quiet", "--set=ON_ERROR_STOP=1", f"{server}/{database}"]
        subprocess.run(command, input=script, text=True, check=True)

    psql("postgres", "CREATE DATABASE many; CREATE DATABASE shop;")
    columns = "id int PRIMARY KEY, name text, amount numeric, day date, " + ", ".join(f"c{n} int" for n in range(8))
    psql("many", "".join(f"CREATE TABLE t{n} ({columns}, parent int REFERENCES t{n // 2});" for n in range(1000)))
    listing = ["psql", f"{server}/many", "--command=\\d *.t*"]
    compare("profile 1,000 PostgreSQL tables", [VOUCH, "profile", f"{server}/many"], {"psql \\d": listing}, rounds=3)

    columns = (
        '"Row ID" int, "Customer ID" text, "Order Date" date, "Region" text, "Category" text, "Segment" text, '
        '"Quantity" int, "Discount" float, "Sales" numeric, "Profit" numeric, "Returned" text'
    )
    copy = f"\\copy orders FROM '{inputs.of_size(MILLION, 'csv')}' CSV HEADER"
    psql("shop", f"CREATE TABLE orders ({columns});\n{copy}\nVACUUM ANALYZE;")
    time_commands("1,000,000 rows in PostgreSQL", f"{server}/shop", "orders", rounds=1)

    tpch = f"{os.environ['VOUCH_TEST_TRINO']}/tpch/tiny"
    commands = {"sql": ["SELECT count(*) FROM orders"], "profile": [], "ask": ["how many orders"], "explore": []}
    costs = in_turn([[VOUCH, name, tpch, *rest] for name, rest in commands.items()], rounds=3)
    print("TPC-H tiny in Trino:", ", ".join(f"{n} {c.seconds:.2f} s" for n, c in zip(commands, costs, strict=True)))
