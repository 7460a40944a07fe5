"""Times real-time jobs from the arrival of a small file to its commit, and prints a Markdown table.

One item is under way at a time. The job prints a line once it has committed, and the clock stops when that is
read. Memory and descriptors are compared between the end of the first tenth of the items and that of the last.
"""

import argparse
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bench import print_row
from model import BenchError

HEADINGS = [
    "Source",
    "Target",
    "Items",
    "Median ms",
    "99% ms",
    "Items/s",
    "Growth KiB",
    "Descriptors",
    "Target",
]
MOST_MILLISECONDS, MOST_GROWTH_KIB = 10, 1024
ROWS = 10
JOB = """<job name="latency" format="1">{source}
  <trigger from="news" on="each" to="read"/>
  <file-input-delimited id="read" file="{path}" under="inbox" header="false" separator=",">
    <column name="item" type="long"/><column name="name"/><column name="amount" type="decimal" scale="2"/>
  </file-input-delimited>
  {target}
  <java id="say">System.out.println("committed");</java>
  <trigger from="read" on="subjob-ok" to="say"/>
</job>"""


@dataclass
class Source:
    """`step` has the id news. `send` announces the file of that number, which is in the inbox by then."""

    name: str
    step: str
    path: str
    send: Callable[[int, Path], None] = lambda number, path: None


@dataclass
class Target:
    """`take` counts the rows that have been committed since its last call, and may remove them."""

    name: str
    step: str
    take: Callable[[Path], int]


def take_files(folder: Path) -> int:
    count = 0
    for path in (folder / "out").glob("*.csv"):
        count += path.read_bytes().count(b"\n")
        path.unlink()
    return count


def take_table(folder: Path) -> int:
    with closing(sqlite3.connect(folder / "all.db")) as database, database:
        return database.execute("delete from loaded").rowcount


WRITER = '<file-output-delimited from="read" header="false" {}/>'
TARGETS = [
    Target("appended file", WRITER.format('file="out/all.csv" append="true"'), take_files),
    Target("file for each", WRITER.format('file="out/${news.id}.csv"'), take_files),
    Target(
        "SQLite",
        '<database-output from="read" url="sqlite:all.db" table="loaded" table-action="create-if-missing"/>',
        take_table,
    ),
]
FOLDER = Source("watched folder", '<watch-folder id="news" folder="inbox" done="done"/>', "${news.path}")


def footprint(pid: int) -> tuple[int, int]:
    """KiB of memory, and descriptors. A moment passes first, in which the last item is acknowledged."""
    time.sleep(0.05)
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("RssAnon:")[1].split()[0]), len(os.listdir(f"/proc/{pid}/fd"))


def time_item(job: subprocess.Popen[bytes], source: Source, folder: Path, number: int) -> float:
    new, path = folder / "new", folder / "inbox" / f"{number}.csv"
    new.write_text(ROWS * f"{number},some name,12.50\n")
    began = time.perf_counter()
    new.rename(path)
    source.send(number, path)
    if not job.stdout or not job.stdout.readline():
        raise BenchError(f"the job has ended, with status {job.wait()}")
    return (time.perf_counter() - began) * 1000


def measure(options: argparse.Namespace, source: Source, target: Target) -> None:
    times: list[float] = []
    footprints = []
    rows = 0
    with tempfile.TemporaryDirectory(prefix="millrace-bench-", dir=options.out) as name:
        folder = Path(name)
        (folder / "inbox").mkdir()
        (folder / "job.xml").write_text(JOB.format(source=source.step, path=source.path, target=target.step))
        command = [options.build / "millrace", "run", "--quiet", folder / "job.xml"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as job:
            try:
                for _ in range(10):
                    for _ in range(options.items // 10):
                        times.append(time_item(job, source, folder, len(times)))
                    footprints.append(footprint(job.pid))
                    rows += target.take(folder)
                    for path in [*folder.glob("done/*"), *folder.glob("inbox/*")]:
                        path.unlink()
            finally:
                job.terminate()
    if rows != ROWS * len(times):
        raise BenchError(f"{target.name} got {rows} rows, not {ROWS * len(times)}")

    median = statistics.median(times)
    growth, descriptors = (last - first for first, last in zip(footprints[0], footprints[-1]))
    is_met = median < MOST_MILLISECONDS and growth < MOST_GROWTH_KIB and descriptors == 0
    figures = [median, statistics.quantiles(times, n=100)[-1]]
    print_row(
        [source.name, target.name, f"{len(times):,}", *(f"{figure:.2f}" for figure in figures)]
        + [f"{1000 / statistics.fmean(times[1:]):,.0f}", str(growth), f"{descriptors:+}"]
        + [f"{MOST_MILLISECONDS} ms and flat {'met' if is_met else '**missed**'}"]
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--out", type=Path, default=Path("/dev/shm"), help="a tmpfs with 200 MB free")
    parser.add_argument("--items", type=int, default=100_000, help="for each target; by default 100,000")
    options = parser.parse_args()
    if options.items < 100:
        parser.error("--items must be at least 100")
    return options


def main(source: Source) -> int:
    options = parse_options()
    print_row(HEADINGS)
    print_row(["---"] * len(HEADINGS))
    try:
        for target in TARGETS:
            measure(options, source, target)
    except BenchError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(FOLDER))
