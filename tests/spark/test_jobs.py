"""Whole jobs on Spark. tests/engine/run/test-cluster.py tries the planner on many more."""

import contextlib
import os
import shutil
import signal
import subprocess
import threading
from pathlib import Path

import millrace
import millrace.spark
from millrace.spark import _passes
from spread import assert_same_files, files_in, job, parts_of

BENCH = Path(__file__).resolve().parents[2] / "examples/bench"
INPUTS = {
    "accounts.dat": ("ebcdic", 8_000),
    "orders.csv": ("orders", 20_000),
    "orders_after.csv": ("orders-after", 20_000),
    "customers.csv": ("customers", 900),
}


def make_inputs():
    for name, (kind, count) in INPUTS.items():
        with open(name, "wb") as file:
            generator = Path(os.environ["MILLRACE_BUILD"], "tests/bench/gen")
            subprocess.run([generator, kind, str(count), "1"], stdout=file, check=True)


def counts(result):
    return {id: step._replace(seconds=0) for id, step in result.steps.items()}, result.globals


def compare(spark, workload, **settings):
    """With relative paths, which are the driver's."""
    for folder in ("alone", "spread"):
        shutil.rmtree(folder, ignore_errors=True)
    path = BENCH / f"{workload}.xml"
    alone = millrace.run(path, context={"in": ".", "out": "alone"})
    spread = millrace.spark.run(
        spark, path, context={"in": ".", "out": "spread"}, partition_size="500K", **settings
    )
    assert_same_files("spread", "alone", workload)
    assert counts(spread) == counts(alone)
    assert workload == "w5" or all(len(parts_of(folder)) > 1 for folder in Path("spread").iterdir())


@contextlib.contextmanager
def in_tasks(wrap):
    """Has the executors run `wrap(batches that the tasks give, whether they take in parcels)`."""
    usual = _passes.run_tasks

    def run_tasks(orders, batches):
        batches = list(batches)
        yield from wrap(list(usual(orders, batches)), bool(orders.for_all) or sum(map(len, batches)) > 1)

    _passes.run_tasks = run_tasks
    try:
        yield
    finally:
        _passes.run_tasks = usual


def killing_an_executor(*, with_parcels):
    """The first such task that has done all its work, its part included, kills its JVM before it reports."""
    mark = os.path.abspath("killed")
    Path(mark).unlink(missing_ok=True)

    def kill(given, took_parcels):
        with contextlib.suppress(FileExistsError):
            if took_parcels == with_parcels:
                os.close(os.open(mark, os.O_CREAT | os.O_EXCL))
                jvm = int(Path(f"/proc/{os.getppid()}/stat").read_text().rsplit(")", 1)[1].split()[1])
                assert b"CoarseGrainedExecutorBackend" in Path(f"/proc/{jvm}/cmdline").read_bytes()
                os.kill(jvm, signal.SIGKILL)
                Path(mark).write_text("done")
                os._exit(1)
        return given

    return in_tasks(kill)


def test_the_workloads_give_the_rows_and_counts_of_a_local_run(spark):
    make_inputs()
    for workload in ("w1", "w4", "w5", "w7"):
        compare(spark, workload)
    compare(spark, "w4", broadcast_size=0, memory="4M")
    assert spark.sparkContext._jsc.getPersistentRDDs().isEmpty()


def test_they_do_so_when_an_executor_is_killed(spark):
    make_inputs()
    for workload in ("w1", "w4", "w5", "w7"):
        with killing_an_executor(with_parcels=workload != "w1"):
            compare(spark, workload)
        assert Path("killed").read_text() == "done"


def failure_of(spark, *arguments, **settings):
    try:
        millrace.spark.run(spark, *arguments, **settings)
    except millrace.JobError as error:
        return error
    raise AssertionError("the job did not fail")


READER = '<file-input-delimited id="in" file="in.csv"><column name="n" type="int"/></file-input-delimited>'
WRITER = '<file-output-delimited id="write" from="in" file="${out}/out.csv"/>'


def write_numbers():
    Path("in.csv").write_text("n\n" + "".join("x\n" if n % 1000 == 700 else f"{n}\n" for n in range(5000)))


def test_bad_rows_fail_the_job_or_are_summed(spark):
    write_numbers()
    error = failure_of(spark, job(READER + WRITER), context={"out": "out"}, partition_size="4K")
    assert "in.csv: line 702: n: " in str(error) and error.exit_code == 1
    assert files_in("out") == {}

    job(READER + WRITER + '<file-output-json from="in.reject" file="${out}/bad.jsonl"/>')
    result = millrace.spark.run(spark, "job.xml", context={"out": "out"}, partition_size="4K")
    assert (result.globals["in_NB_LINE"], result.globals["in_NB_LINE_REJECT"]) == (4995, 5)
    assert [
        row.record for row in spark.read.json(os.path.abspath("out/bad.jsonl")).sort("record").collect()
    ] == [702, 1702, 2702, 3702, 4702]
    assert spark.read.csv(os.path.abspath("out/out.csv"), header=True).count() == 4995


def test_a_sink_that_a_retry_would_double_is_refused(spark):
    error = failure_of(spark, job(READER + WRITER), context={"out": "out"}, set={"write.append": True})
    assert "write: the job cannot run on a cluster: " in str(error) and error.exit_code == 2


def test_a_failure_of_spark_fails_the_job_and_leaves_nothing(spark):
    def fail(given, took_parcels):
        raise RuntimeError("no luck")

    write_numbers()
    with in_tasks(fail):
        error = failure_of(spark, job(READER + WRITER), context={"out": "out"})
    assert "Spark has failed" in str(error) and "no luck" in str(error.__cause__)
    assert files_in("out") == {}


def test_ctrl_c_stops_the_tasks_and_leaves_nothing(spark):
    driver = os.getpid()

    def interrupt(given, took_parcels):
        os.kill(driver, signal.SIGINT)
        threading.Event().wait()

    Path("in.csv").write_text("n\n1\n")
    stopped = False
    try:
        with in_tasks(interrupt):
            millrace.spark.run(spark, job(READER + WRITER), context={"out": "out"})
    except KeyboardInterrupt:
        stopped = True
    assert stopped and files_in("out") == {}
    assert spark.range(2, numPartitions=2).count() == 2
