"""Whole jobs on Spark. The engine runs the job here, on the driver, and has Spark run its passes."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import queue
import threading
import uuid
from collections.abc import Iterator, Mapping
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_uint, c_void_p

from pyspark.sql import SparkSession

from .._job import Job
from .._library import declare, library
from .._result import JobError, Result
from .._values import to_c
from ._passes import Pass, Passes

_RunPass = CFUNCTYPE(c_void_p, POINTER(Pass))
_CALLS = {
    "mr_cluster_take_job": (c_int, c_void_p, c_uint, c_char_p, c_char_p, _RunPass),
    "mr_cluster_set_report": (None, POINTER(Pass), c_uint, c_char_p, c_size_t),
}


@functools.cache
def _library() -> ctypes.CDLL:
    return declare(library(), _CALLS)


@contextlib.contextmanager
def _spark_job(spark: SparkSession, title: str) -> Iterator[None]:
    """Names what runs within it in Spark's UI, and stops that on Ctrl-C."""
    context, tag = spark.sparkContext, f"millrace-{uuid.uuid4()}"
    before = context.getLocalProperty("spark.job.description")
    context.setJobDescription(title)
    context.addJobTag(tag)
    try:
        yield
    except KeyboardInterrupt:
        context.cancelJobsWithTag(tag)
        raise
    finally:
        context.removeJobTag(tag)
        context.setLocalProperty("spark.job.description", before)  # type: ignore[arg-type]


class _Driver:
    """The job has a thread of its own, and hands each pass to the caller's, which has Spark's settings."""

    def __init__(self, spark: SparkSession, job: Job) -> None:
        self._spark, self._job, self._passes = spark, job, Passes(spark)
        self._asked: queue.SimpleQueue[Pass | None] = queue.SimpleQueue()
        self._answered: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._trouble = ctypes.create_string_buffer(0)
        self._cause: Exception | None = None
        self._error: JobError | None = None
        self._ended = threading.Event()
        self.run_pass = _RunPass(self._hand_over)

    def _hand_over(self, plan: ctypes._Pointer[Pass]) -> int | None:
        self._asked.put(plan.contents)
        trouble = self._answered.get()
        if trouble is None:
            return None
        self._trouble = ctypes.create_string_buffer(trouble)
        return ctypes.addressof(self._trouble)

    def _work(self) -> None:
        try:
            self._job.run()
        except JobError as error:
            self._error = error
        finally:
            self._ended.set()
            self._asked.put(None)

    def _answer(self, plan: Pass) -> bytes | None:
        try:
            with _spark_job(self._spark, plan.title.decode(errors="replace")):
                for task, report in self._passes.run(plan):
                    _library().mr_cluster_set_report(plan, task, report, len(report))
        except Exception as error:  # noqa: BLE001 (it fails the subjob, whose handlers may still run)
            self._cause = error
            return f"Spark has failed: {str(error).strip()}".encode(errors="replace")
        return None

    def run(self) -> None:
        threading.Thread(target=self._work, daemon=True).start()
        try:
            for plan in iter(self._asked.get, None):
                self._answered.put(self._answer(plan))
        except BaseException:
            self._job.cancel()
            self._answered.put(b"stopped")
            self._ended.wait()
            raise
        finally:
            with contextlib.suppress(Exception):
                self._passes.forget()
        if self._error:
            raise self._error from self._cause


def run(
    spark: SparkSession,
    job: str | os.PathLike[str],
    *,
    context: Mapping[str, object] | None = None,
    set: Mapping[str, object] | None = None,
    partition_size: int | str = "512M",
    broadcast_size: int | str = "32M",
    **options: object,
) -> Result:
    """Runs a job as millrace.run() does, but has the executors read, work on and write its rows.

    They must see the job's files under the same paths. Each file that they write becomes a folder of parts.
    `partition_size` is about how much input a task has, `broadcast_size` the largest lookup that every task
    gets whole, and `memory` what each task may use. A job that would give another result here, or whose tasks
    cannot safely be tried again, raises JobError with the step's name.
    """
    with Job.open(job) as opened:
        opened.configure(context, set, options)
        driver = _Driver(spark, opened)
        cores = spark.sparkContext.defaultParallelism
        sizes = to_c(partition_size), to_c(broadcast_size)
        opened.raise_for(_library().mr_cluster_take_job(opened.handle, cores, *sizes, driver.run_pass))
        driver.run()
        return opened.result()
