"""Times whole jobs on Spark beside local runs, and the cost of a task. It needs pyarrow, pyspark and Java.

The cluster has two executors of one core each. Its start and one run of each job are not counted.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import cluster
import millrace.spark
from flat_files import EXPECTED
from inputs import ACCOUNTS, CUSTOMERS, ORDERS, ORDERS_AFTER, provide
from model import SOURCE, BenchError, Checksum, Places, checksum_file
from pyspark.sql import SparkSession

JOBS = SOURCE / "examples/bench"
COPIES = 20
CORES = 2
MOST_RATIO = 2


def join_parts(folder: Path) -> Checksum:
    """That of the one file with the rows of all parts, and the header of the first."""
    with subprocess.Popen(["cksum"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as summing:
        assert summing.stdin
        for number, path in enumerate(sorted(folder.glob("part-*"))):
            with path.open("rb") as part:
                if number:
                    part.readline()
                shutil.copyfileobj(part, summing.stdin)
        return Checksum(*map(int, summing.communicate()[0].split()))


def timed(call: Callable[[], object], out: Path) -> float:
    shutil.rmtree(out, ignore_errors=True)
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def compare(
    spark: SparkSession,
    at: Places,
    runs: int,
    title: str,
    name: str,
    parameters: Mapping[str, str],
    **sizes: str,
) -> float:
    """Prints a row, and gives the ratio of the medians. Spark's rows must be those of the local run."""
    job, out = JOBS / f"{name}.xml", at.out / "out"
    context = {"in": at.cache, "out": out}
    alone = partial(millrace.run, job, context=context, set=parameters)
    spread = partial(millrace.spark.run, spark, job, context=context, set=parameters, **sizes)

    timed(alone, out)
    expected = EXPECTED.get(name) or {path.name: checksum_file(path) for path in out.iterdir()}
    timed(spread, out)
    if {folder.name: join_parts(folder) for folder in out.iterdir()} != expected:
        raise BenchError(f"{title} has other rows on Spark")

    local, ours = zip(*((timed(alone, out), timed(spread, out)) for _ in range(runs)))
    ratio: float = statistics.median(ours) / statistics.median(local)
    print(
        f"| {title} | {min(local):.2f} | {min(ours):.2f} | {min(ours) / min(local):.2f} | {ratio:.2f} |",
        flush=True,
    )
    return ratio


def time_tasks(spark: SparkSession, at: Places, runs: int) -> None:
    """Each task decodes one record and writes its part."""
    seconds = {}
    for count in (CORES, 100 * CORES):
        records = at.out / "records.dat"
        with (at.cache / ACCOUNTS.name).open("rb") as accounts:
            records.write_bytes(accounts.read(200 * count))
        call = partial(
            millrace.spark.run,
            spark,
            JOBS / "w1.xml",
            context={"out": at.out / "out"},
            set={"accounts.file": records},
            partition_size=200,
        )
        seconds[count] = statistics.median(timed(call, at.out / "out") for _ in range(runs))
    few, many = seconds.values()
    print(
        f"\nA job of one round of tasks: {few * 1000:.0f} ms. Each further task: {(many - few) / 99 * 1000:.0f} ms of a core."
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--cache", type=Path, help="keeps the inputs; by default BUILD/bench-cache")
    parser.add_argument("--out", type=Path, default=Path("/dev/shm"), help="a folder with room for 8 GB")
    parser.add_argument("--runs", type=int, default=5, help="of each job, in alternation")
    options = parser.parse_args()
    cache = (options.cache or options.build / "bench-cache").resolve()
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="millrace-bench-", dir=options.out) as folder:
        at = Places(options.build.resolve(), cache, Path(folder), sys.executable, "duckdb")
        for data in (ACCOUNTS, ORDERS, ORDERS_AFTER, CUSTOMERS):
            provide(data, at)
        with cluster.start(is_brief=False) as spark:
            row = partial(compare, spark, at, options.runs)
            print(
                "| Job | Local seconds | On Spark | Ratio of minimums | Of medians |\n" + "| --- " * 5 + "|"
            )
            copies = "\n".join([str(cache / ACCOUNTS.name)] * COPIES)
            ratio = row(f"W1, {COPIES} times its input", "w1", {"accounts.file": copies})
            row("W4", "w4", {})
            row("W4, the lookup spread by key", "w4", {}, broadcast_size="0")
            for name in ("w5", "w6", "w7"):
                row(name.upper(), name, {})
            time_tasks(spark, at, options.runs)
    if ratio > MOST_RATIO:
        print(f"MISSED: W1 on Spark takes more than {MOST_RATIO} times as long as a local run")
    return ratio > MOST_RATIO


if __name__ == "__main__":
    sys.exit(main())
