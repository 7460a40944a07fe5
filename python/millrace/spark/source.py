"""spark.read.format("millrace"): mainframe files as a Python data source.

Every Spark session that can see the package imports this, whatever it reads. So pyarrow and the engine are
loaded only when they are used.
"""

from __future__ import annotations

import ast
import contextlib
import glob
import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from pyspark import TaskContext
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition

from .._decoding import OUTPUT, open_decoder
from .._job import Job
from .._result import JobError
from .._values import to_options
from .files import list_files, to_local

# A task costs some tens of milliseconds before it reads a byte. The most is Spark's own default.
LEAST_PARTITION_BYTES = 4 << 20
MOST_PARTITION_BYTES = 128 << 20

# The exit code of a job that is refused.
USAGE = 2


def _parse_repeated(text: str) -> object:
    """Spark keeps one text for each option. A list or a dict arrives as its repr(), or is given as JSON."""
    for parse in (json.loads, ast.literal_eval) if text.startswith(("[", "{", "(")) else ():
        with contextlib.suppress(ValueError, SyntaxError):
            if isinstance(value := parse(text), (list, tuple, dict)):
                return value
    return text


class Request:
    """What the options ask for. Any process on any machine can open its decoder."""

    def __init__(self, given: Mapping[str, str]) -> None:
        options = {name.replace("_", "-"): value for name, value in given.items()}
        locations = [options.pop("path")] if "path" in options else []
        locations += json.loads(options.pop("paths", "[]"))
        if not locations:
            raise ValueError("there is no file to read: give load() a path, a pattern, a folder or a list")
        for name in options.keys() & {"partition", "index", "report", "data"}:
            raise ValueError(f"the option {name} is not for Spark")
        self.files = list_files(locations)
        self.rejects = to_local(options.pop("rejects")) if "rejects" in options else None
        self.partitions = self._count(options.pop("partitions")) if "partitions" in options else None
        parsed = {name: _parse_repeated(value) for name, value in options.items()}
        self._options = [("folder", os.getcwd())] + [
            (name, to_local(value) if name in ("copybook", "xc2j") and ":/" in value else value)
            for name, value in to_options(parsed)
        ]

    @staticmethod
    def _count(text: str) -> int:
        if not text.isdecimal() or int(text) < 1:
            raise ValueError(f'partitions: "{text}" is not a whole number above 0')
        return int(text)

    def open(self, rejects: str | None = None, threads: int | None = None) -> Job:
        return open_decoder(
            self.files, [*to_options({"rejects": rejects, "threads": threads}), *self._options]
        )

    def arrow_schema(self) -> Any:
        import pyarrow

        job = self.open()
        rows = job.take(OUTPUT)
        job.check()
        return pyarrow.RecordBatchReader.from_stream(rows).schema


def count_partitions(size: int, cores: int) -> int:
    """One for each core, unless they would be tiny; and as many rounds of that as keeps them small."""
    rounds = -(-size // (cores * MOST_PARTITION_BYTES))
    return max(1, min(rounds * cores, size // LEAST_PARTITION_BYTES))


class MillraceSource(DataSource):  # type: ignore[misc]
    """Spark makes it in a process that cannot ask for the cluster's cores, so register() fills them in."""

    cores: int | None = None

    def __init__(self, options: Mapping[str, str]) -> None:
        super().__init__(options)
        self._request = Request(options)

    @classmethod
    def name(cls) -> str:
        return "millrace"

    def schema(self) -> Any:
        from pyspark.sql.pandas.types import from_arrow_schema

        return from_arrow_schema(self._request.arrow_schema())

    def reader(self, schema: Any) -> Reader:
        return Reader(self._request, schema, self.cores or len(os.sched_getaffinity(0)))


class Reader(DataSourceReader):  # type: ignore[misc]
    """Spark pickles it before it asks for the partitions, so all planning is done as it is made."""

    def __init__(self, request: Request, schema: Any, cores: int) -> None:
        from .schemas import Conversion

        self._request = request
        self._conversion = Conversion(request.arrow_schema(), schema)
        self._count = request.partitions or count_partitions(sum(map(os.path.getsize, request.files)), cores)
        self._index = self._make_index() if self._count > 1 else None
        if self._index is None:
            self._count = 1

    def _make_index(self) -> bytes | None:
        """None for options that need one pass over all records, unless the user insists on partitions."""
        try:
            return self._request.open().make_index(self._count)
        except JobError as error:
            if self._request.partitions or error.exit_code != USAGE:
                raise
            return None

    def partitions(self) -> list[InputPartition]:
        return [InputPartition(number) for number in range(1, self._count + 1)]

    def read(self, partition: InputPartition) -> Iterator[Any]:
        import pyarrow

        task = TaskContext.get()
        with self._rejects_of(partition.value, task.taskAttemptId()) as rejects:
            job = self._request.open(rejects, task.cpus())
            if self._index is not None:
                job.set_options([("partition", f"{partition.value}/{self._count}")])
                job.set_index(self._index)
            with pyarrow.RecordBatchReader.from_stream(job.take(OUTPUT)) as batches:
                yield from map(self._conversion.apply, batches)

    @contextlib.contextmanager
    def _rejects_of(self, number: int, attempt: int) -> Iterator[str | None]:
        """Only an attempt that has read all its share publishes its file, in place of that of any other."""
        folder = self._request.rejects
        if folder is None:
            yield None
            return
        ending = f"-of-{self._count:05}.jsonl"
        draft = os.path.join(folder, f".attempt-{attempt}-{os.urandom(4).hex()}.jsonl")
        try:
            yield draft
            os.replace(draft, os.path.join(folder, f"part-{number:05}{ending}"))
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.remove(draft)
        # An earlier reading in another number of partitions would double them.
        for path in glob.glob(f"{glob.escape(folder)}/part-[0-9]*-of-[0-9]*.jsonl") if number == 1 else ():
            if not path.endswith(ending):
                with contextlib.suppress(FileNotFoundError):
                    os.remove(path)


def register(spark: Any) -> None:
    """Makes the format "millrace" known to a session, and sizes partitions for its cluster."""

    class SizedSource(MillraceSource):
        # A session of Spark Connect has no context.
        cores = spark.sparkContext.defaultParallelism if hasattr(spark, "_jsc") else None

    spark.dataSource.register(SizedSource)
