"""Times small calls of the Python package, and the Spark data source. It needs pyarrow, pyspark and Java."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cluster
import millrace.spark
import pyarrow.compute
from inputs import ACCOUNTS, provide
from model import SOURCE, BenchError, Places

COPYBOOK = SOURCE / "examples/bench/accounts.cpy"
RECORD_BYTES = 200
CORES = 2


def median_seconds(call: Callable[[], object], runs: int) -> float:
    """The first run is not counted."""
    seconds = []
    for _ in range(runs + 1):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[1:])


def time_small_calls(record: Path) -> None:
    job = record.with_name("job.xml")
    job.write_text('<job name="small" format="1"><java>globalMap.put("n", 1);</java></job>')
    bare, importing = (
        median_seconds(partial(subprocess.run, [sys.executable, "-c", code], check=True), 20)
        for code in ("", "import millrace")
    )
    print(f"| `import millrace` | {(importing - bare) * 1000:.1f} ms |")
    for title, call in {
        "`millrace.run`, one statement": lambda: millrace.run(job),
        "`millrace.decode` to a table, one record": lambda: pyarrow.table(
            millrace.decode(record, copybook=COPYBOOK)
        ),
    }.items():
        print(f"| {title} | {median_seconds(call, 200) * 1000:.2f} ms |")


def time_data_source(accounts: Path, record: Path) -> None:
    size = accounts.stat().st_size
    expected = pyarrow.compute.sum(
        pyarrow.table(millrace.decode(accounts, copybook=COPYBOOK))["BALANCE"]
    ).as_py()
    with cluster.start(is_brief=False) as spark:
        millrace.spark.register(spark)
        reader = spark.read.format("millrace").option("copybook", str(COPYBOOK))
        frame = reader.load(str(accounts))

        def add_up() -> None:
            found = tuple(frame.selectExpr("count(*)", "sum(BALANCE)").first())
            if found != (size // RECORD_BYTES, expected):
                raise BenchError(f"the data source gave {found}")

        for title, call in {
            "summing a column": add_up,
            "every column made into Spark's rows": lambda: frame.write.format("noop").mode("append").save(),
        }.items():
            print(
                f"| Spark data source, {title} | {size / median_seconds(call, 3) / CORES / 1e6:.0f} MB/s a core |"
            )
        small = median_seconds(lambda: reader.load(str(record)).collect(), 5)
        print(f"| Spark data source, planning and reading one record | {small * 1000:.0f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--cache", type=Path, help="keeps the input; by default BUILD/bench-cache")
    options = parser.parse_args()
    cache = (options.cache or options.build / "bench-cache").resolve()
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        provide(ACCOUNTS, Places(options.build.resolve(), cache, Path(folder), sys.executable, "duckdb"))
        record = Path(folder, "record.dat")
        with (cache / ACCOUNTS.name).open("rb") as accounts:
            record.write_bytes(accounts.read(RECORD_BYTES))
        print("| Call | Median |\n| --- | --- |")
        time_small_calls(record)
        time_data_source(cache / ACCOUNTS.name, record)


if __name__ == "__main__":
    main()
