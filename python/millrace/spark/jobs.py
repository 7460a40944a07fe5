"""Whole jobs on Spark. The engine runs the job here, on the driver, and has Spark run its passes."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import uuid
from collections.abc import Callable, Mapping
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_uint, c_void_p

from pyspark import inheritable_thread_target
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


class _Driver(Job):
    """Passes are run on the engine's thread, with the caller's settings of Spark. The caller only waits."""

    def run_on(self, spark: SparkSession, partition_size: int | str, broadcast_size: int | str) -> None:
        self._context, self._passes = spark.sparkContext, Passes(spark)
        self._tag = f"millrace-{uuid.uuid4()}"
        self._trouble = ctypes.create_string_buffer(0)
        self._cause: BaseException | None = None
        callback = _RunPass(
            functools.partial(self._answer, inheritable_thread_target(spark)(self._run_stage))
        )
        cores = self._context.defaultParallelism
        sizes = to_c(partition_size), to_c(broadcast_size)
        self.raise_for(_library().mr_cluster_take_job(self.handle, cores, *sizes, callback))
        try:
            self.run()
        except JobError as error:
            raise error from self._cause
        finally:
            # Spark may be gone, which the job's own error says.
            with contextlib.suppress(Exception):
                self._passes.forget()

    def cancel(self) -> None:
        super().cancel()
        self._context.cancelJobsWithTag(self._tag)

    def _run_stage(self, plan: Pass) -> None:
        self._context.setJobDescription(plan.title.decode(errors="replace"))
        self._context.addJobTag(self._tag)
        for task, report in self._passes.run(plan):
            _library().mr_cluster_set_report(plan, task, report, len(report))

    def _answer(self, run_stage: Callable[[Pass], None], plan: ctypes._Pointer[Pass]) -> int | None:
        try:
            run_stage(plan.contents)
        except BaseException as error:  # noqa: BLE001 (it fails the subjob, whose handlers may still run)
            self._cause = error
            message = f"Spark has failed: {str(error).strip()}"
            self._trouble = ctypes.create_string_buffer(message.encode(errors="replace"))
            return ctypes.addressof(self._trouble)
        return None


def run(
    spark: SparkSession,
    job: str | os.PathLike[str],
    *,
    context: Mapping[str, object] | None = None,
    set: Mapping[str, object] | None = None,
    partition_size: int | str = "1G",
    broadcast_size: int | str = "32M",
    **options: object,
) -> Result:
    """Runs a job as millrace.run() does, but has the executors read, work on and write its rows.

    They must see the job's files under the same paths. Each file that they write becomes a folder of parts.
    `partition_size` is about how much input a task has, `broadcast_size` the largest lookup that every task
    gets whole, and `memory` what each task may use. A job that would give another result here, or whose tasks
    cannot safely be tried again, raises JobError with the step's name.
    """
    driver = _Driver(library().mr_job_open(to_c(job)))
    with driver:
        driver.configure(context, set, options)
        driver.run_on(spark, partition_size, broadcast_size)
        return driver.result()
