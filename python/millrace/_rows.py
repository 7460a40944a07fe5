"""Rows that are made only when something reads them."""

from __future__ import annotations

from collections.abc import Callable

from ._job import Job, Taken
from ._result import Result


class Rows:
    """An Arrow stream for pyarrow, Polars, pandas or DuckDB. Each reading of it is a run of its own."""

    def __init__(self, take: Callable[[], Taken]) -> None:
        self._take = take
        self._latest: Job | None = None
        # Here a mistake raises JobError. Later it would be wrapped in the reader's own kind of error.
        trial = take()
        trial.job.check()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """A reader that asks for another schema gets the rows' own, and casts them."""
        taken = self._take()
        self._latest = taken.job
        return taken.__arrow_c_stream__()

    @property
    def result(self) -> Result:
        """The counts of the latest reading, once that has ended."""
        if self._latest is None or self._latest.report()["exit_code"] is None:
            raise RuntimeError("the rows have not been read to their end")
        return self._latest.result()
