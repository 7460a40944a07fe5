"""A job of the C library, which runs once.

Open it, set it up, feed and take rows, run it or read what was taken, ask for its result, and close it.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any, Protocol

from ._library import ArrowArrayStream, glue, library, stream_in
from ._result import JobError, Result
from ._values import to_c, to_options, to_parameter

# A signal that another thread receives does not wake a waiting one, so waits end after these seconds.
SIGNAL_PAUSE = 0.05


class ArrowStream(Protocol):
    """Rows in Arrow's PyCapsule interface, as pyarrow, Polars, pandas and DuckDB have them."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class Taken:
    """An output of one run. It can be read once."""

    def __init__(self, job: Job, capsule: object) -> None:
        self.job, self._capsule = job, capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule


def _is_ctrl_c_heeded() -> bool:
    return (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )


def _flush_console() -> None:
    """The engine writes to the descriptors, past Python's buffers."""
    for stream in sys.stdout, sys.stderr:
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()


class Job:
    """Every method raises JobError once the job has failed."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self._owner = glue().mr_python_own_job(handle)

    @classmethod
    def open(cls, path: object) -> Job:
        return cls(library().mr_job_open(to_c(path)))

    @classmethod
    def open_decoder(cls, data: object) -> Job:
        return cls(library().mr_job_open_decoder(to_c(data)))

    def close(self) -> None:
        """What was taken can still be read."""
        del self.handle, self._owner

    def __enter__(self) -> Job:  # noqa: PYI034 (Python 3.9 has no Self)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def raise_for(self, status: int) -> None:
        """Takes what a call of the library gave."""
        if status:
            message = library().mr_job_error(self.handle) or b"the job ended with the exit code %d" % status
            raise JobError(message.decode(errors="replace"), self.result()._replace(exit_code=status))

    def set_options(self, options: Iterable[tuple[str, object]]) -> None:
        """Long options of the command, without their dashes."""
        for name, value in options:
            self.raise_for(library().mr_job_set_option(self.handle, to_c(name), to_c(value)))

    def configure(
        self,
        context: Mapping[str, object] | None = None,
        parameters: Mapping[str, object] | None = None,
        options: Mapping[str, object] | None = None,
    ) -> None:
        """Takes `context`, `set` and the further keywords of millrace.run()."""
        for name, value in (context or {}).items():
            text = b"" if value is None else to_c(value)
            self.raise_for(library().mr_job_set_context(self.handle, to_c(name), text))
        self.set_options(("set", f"{key}={to_parameter(value)}") for key, value in (parameters or {}).items())
        self.set_options(
            ("context" if name == "context-set" else name, value) for name, value in to_options(options or {})
        )

    def feed(self, step: str, rows: ArrowStream) -> None:
        if not hasattr(rows, "__arrow_c_stream__"):
            raise TypeError(f"{step}: a {type(rows).__name__} cannot be fed, as it has no __arrow_c_stream__")
        capsule = rows.__arrow_c_stream__()
        self.raise_for(library().mr_job_feed(self.handle, to_c(step), stream_in(capsule)))

    def take(self, output: str, descriptor: int = -1) -> Taken:
        """Reading it starts the job, and dropping it halfway cancels the job. It closes `descriptor` at last."""
        rows = ArrowArrayStream()
        self.raise_for(library().mr_job_take(self.handle, to_c(output), rows))
        _flush_console()
        return Taken(self, glue().mr_python_wrap(self.handle, rows, _is_ctrl_c_heeded(), descriptor))

    def check(self) -> None:
        self.raise_for(library().mr_job_check(self.handle))

    def run(self) -> None:
        """Runs the job, or waits for the run that a stream has started."""
        _flush_console()
        self._wait_for(library().mr_job_run)

    def cancel(self) -> None:
        """From any thread. It does not wait."""
        library().mr_job_cancel(self.handle)

    def make_index(self, count: int) -> bytes:
        index, size = ctypes.c_void_p(), ctypes.c_size_t()
        self._wait_for(lambda handle: library().mr_job_make_index(handle, count, index, size))
        return ctypes.string_at(index, size.value)

    def set_index(self, index: bytes) -> None:
        self.raise_for(library().mr_job_set_index(self.handle, index, len(index)))

    def report(self) -> dict[str, Any]:
        """That of --report."""
        return dict(json.loads(library().mr_job_report(self.handle).decode(errors="replace")))

    def result(self) -> Result:
        entries = library().mr_job_globals(self.handle).decode(errors="replace")
        return Result.from_report(self.report(), json.loads(entries, parse_float=Decimal))

    def _wait_for(self, call: Callable[[int], int]) -> None:
        """Python handles a signal only between its own instructions, so the call is left to another thread.

        Whatever a handler raises cancels the job, and is passed on once the job has cleared up.
        """
        statuses: list[int] = []
        ended = threading.Event()

        def work(handle: int, owner: object) -> None:
            """It holds the owner, in case a second signal ends the wait for it."""
            try:
                statuses.append(call(handle))
            finally:
                ended.set()

        # Thread.join() would not do: once it is interrupted, it no longer waits.
        thread = threading.Thread(target=work, args=(self.handle, self._owner), daemon=True)
        try:
            thread.start()
            while not ended.wait(SIGNAL_PAUSE):
                pass
        except BaseException:
            self.cancel()
            if thread.ident:
                ended.wait()
            raise
        self.raise_for(statuses[0])
