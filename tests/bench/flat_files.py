"""The workloads on delimited files, each beside DuckDB and Polars."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import shapes
from duckdb_queries import script
from inputs import CUSTOMERS, ORDERS, ORDERS_AFTER, TINY
from model import SOURCE, Checksum, Input, Places, Program, Workload

# A peer gave each of these, and every run holds the peers to them too. The shapes' inputs know their own.
EXPECTED = {
    "w3": {"w3.csv": Checksum(1506566056, 318_749_035)},
    "w4": {
        "w4_matched.csv": Checksum(2969730186, 355_972_896),
        "w4_rejected.csv": Checksum(4246858271, 21_927_587),
    },
    "w5": {"w5.csv": Checksum(2740328558, 5_282_439)},
    "w6": {"w6.csv": Checksum(2544310424, 506_817_211)},
    "w7": {"w7.csv": Checksum(3649819455, 20_789_737)},
    "w9": {"w9.csv": Checksum(1621036793, 847)},
    "string-keys": {"string-keys.csv": Checksum(2112530786, 34_007_251)},
    "all-groups": {"all-groups.csv": Checksum(298082908, 107_584_247)},
    "one-key": {"one-key.csv": Checksum(1681694050, 35)},
}


def peers(at: Places, name: str, ours: Program) -> list[Program]:
    def find_duckdb() -> str | None:
        return None if shutil.which(at.duckdb) else "give --duckdb its command line program"

    def find_polars() -> str | None:
        probe = subprocess.run([at.python, "-c", "import polars"], check=False, capture_output=True)
        return "give --python an interpreter that has polars" if probe.returncode else None

    queries = SOURCE / "tests/bench/polars_queries.py"
    polars = replace(
        ours, name="Polars", command=[at.python, "-B", queries, name, at.cache, at.out], prepare=find_polars
    )
    duckdb = replace(
        ours, name="DuckDB", command=[at.duckdb, "-c", script(name, at.cache, at.out)], prepare=find_duckdb
    )
    # DuckDB needs an extension for this encoding, which it would fetch from the network.
    return [polars] if name == "latin" else [duckdb, polars]


def compared(
    at: Places, job: Path, title: str, inputs: Sequence[Input], target: float | None = None
) -> Workload:
    contexts = ["-c", f"in={at.cache}", "-c", f"out={at.out}"]
    ours = Program(
        f"millrace run {job.name}",
        [at.build / "millrace", "run", job, *contexts],
        inputs,
        EXPECTED.get(job.stem, {}),
    )
    return Workload(job.stem, title, [replace(ours, target=target, leaner=True)], peers(at, job.stem, ours))


def workloads(at: Places) -> list[Workload]:
    examples, jobs = SOURCE / "examples/bench", SOURCE / "tests/bench/jobs"
    return [
        compared(at, examples / "w3.xml", "filter and derive", [ORDERS], 5),
        compared(at, examples / "w4.xml", "lookup with rejects", [ORDERS, CUSTOMERS], 4),
        compared(at, examples / "w5.xml", "aggregate", [ORDERS], 3),
        compared(at, examples / "w6.xml", "sort", [ORDERS], 3),
        compared(at, examples / "w7.xml", "change capture", [ORDERS, ORDERS_AFTER], 3),
        compared(at, examples / "w9.xml", "start-up", [TINY], 4),
        compared(at, jobs / "string-keys.xml", "aggregate by text", [ORDERS]),
        compared(at, jobs / "all-groups.xml", "one group for each row", [ORDERS]),
        compared(at, jobs / "one-key.xml", "distinct values of one giant group", [ORDERS]),
        *(
            compared(at, (at.cache / data.name).with_suffix(".xml"), f"copy, {title}", [data])
            for title, data in shapes.INPUTS.items()
        ),
    ]
