"""Seeded random tables with nulls, for holding jobs against SQLite.

A table is a list of rows, and a row a dict. Its columns are a dict of names and kinds, the keys of KINDS.
Make one with `random_table`, give it to SQLite with `database`, and to a job with `reader` and `run_job`.
"""

import json
import os
import sqlite3
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from tap import millrace, parse_lines

WORDS = ("", "a", "A", "ab", "a b", "é", "É", "\U0001f600", "long enough to leave a slot " * 2)

# Each kind's attributes in a job, and its value for a number. Different numbers give different values.
KINDS = {
    "int": ('type="int"', lambda n: n),
    "long": ('type="long"', lambda n: n * 1_000_000_007),
    "decimal": ('type="decimal" scale="2"', lambda n: Decimal(n * 25).scaleb(-2)),
    "double": ('type="double"', lambda n: n / 7),
    "string": ('type="string"', lambda n: WORDS[n % len(WORDS)] + str(n // len(WORDS) or "")),
    "date": ('type="date"', lambda n: f"{2000 + n // 336:04}-{n // 28 % 12 + 1:02}-{n % 28 + 1:02}"),
}

COLLIDING = {"MILLRACE_HASH": "constant"}

# The last two leave so little memory that a few hundred rows spill.
SETTINGS = (
    ("--threads=2",),
    ("--threads=1", "--batch-rows=7", "--memory=96K"),
    ("--threads=5", "--batch-rows=100", "--memory=32K"),
)


def random_table(rng, columns, count):
    """`count` rows. Each column has its own number of different values, and its own share of nulls."""
    rows = [{} for _ in range(count)]
    for name, kind in columns.items():
        spread, nulls = rng.choice((1, 4, 30, 1000)), rng.choice((0, 0.1, 0.6))
        for row in rows:
            row[name] = None if rng.random() < nulls else KINDS[kind][1](rng.randint(-spread, spread))
    return rows


def plain(value):
    """A value as SQLite has it. The decimals of KINDS are quarters, which a float holds exactly."""
    return float(value) if isinstance(value, Decimal) else value


def database(**tables):
    """SQLite with the tables, each given as (columns, rows). `rowid` is the input order."""
    connection = sqlite3.connect(":memory:")
    for name, (columns, rows) in tables.items():
        connection.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
        connection.executemany(
            f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})",
            [[plain(row[column]) for column in columns] for row in rows],
        )
    return connection


def reader(name, columns):
    """A step of that id, which reads the table of that name."""
    declared = "".join(f'<column name="{column}" {KINDS[kind][0]}/>' for column, kind in columns.items())
    return f'<file-input-json id="{name}" file="{name}.jsonl">{declared}</file-input-json>'


def json_line(row):
    cells = (
        f'"{key}":{value if isinstance(value, Decimal) else json.dumps(value)}' for key, value in row.items()
    )
    return "{" + ",".join(cells) + "}\n"


def run_job(steps, outputs, **tables):
    """Runs the steps on the tables' rows under each of SETTINGS, and expects the same bytes from all.

    Gives the rows of each of `outputs`, as tuples of plain values, and the most bytes that a run spilled.
    """
    with TemporaryDirectory() as scratch:
        folder, results, spilled = Path(scratch), [], 0
        files = {output: folder / f"{output}.out" for output in outputs}
        writers = "".join(f'<file-output-json from="{output}" file="{files[output]}"/>' for output in outputs)
        (folder / "job.xml").write_text(f'<job name="test" format="1">{steps}{writers}</job>', "utf-8")
        for name, rows in tables.items():
            (folder / f"{name}.jsonl").write_text("".join(map(json_line, rows)), "utf-8")
        for setting, environment in [(SETTINGS[0], COLLIDING)] + [(setting, {}) for setting in SETTINGS]:
            with mock.patch.dict(os.environ, environment):
                millrace("run", folder / "job.xml", "--report", folder / "report.json", *setting)
            results.append([file.read_bytes() for file in files.values()])
            assert results[-1] == results[0], f"the output differs with {setting}: {steps}"
            report = json.loads((folder / "report.json").read_bytes())
            spilled = max(spilled, sum(step.get("spilled", 0) for step in report["steps"]))
    return [[tuple(map(plain, row.values())) for row in parse_lines(data)] for data in results[0]], spilled


def assert_same(rows, expected, context):
    for number, (row, wanted) in enumerate(zip(rows, expected), 1):
        assert row == wanted, f"row {number} is\n{row}, not\n{wanted}\n{context}"
    assert len(rows) == len(expected), f"{len(rows)} rows, not {len(expected)}\n{context}"
