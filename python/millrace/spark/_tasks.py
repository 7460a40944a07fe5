"""The engine's tasks on the executors. engine/run/cluster/cluster.h describes them."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import heapq
import itertools
import os
import queue
import threading
from collections.abc import Iterable, Iterator, Sequence
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_uint, c_void_p
from typing import NamedTuple

import pyarrow as pa
from pyspark import TaskContext

from .._library import declare, library

SENT = "exchange int, bucket int, sender int, number long, data binary"
"""The rows that tasks give. A task's report is among them, with its task as `sender`."""
REPORT = -1
"""The exchange of a report."""
NO_ROUTE = -1
"""The route of the row that makes a task run, whether or not any parcel comes for it."""

_NO_MORE_PARCELS, _PARCEL_RECEIVED, _PARCEL_LOST = range(3)
_BATCH_BYTES = 2 << 20


class _Parcel(ctypes.Structure):
    _fields_ = [("exchange", c_int), ("bucket", c_uint), ("data", c_void_p), ("size", c_size_t)]


_Post = CFUNCTYPE(c_int, POINTER(_Parcel))


class _Worker(ctypes.Structure):
    _fields_ = [("number", c_uint), ("threads", c_uint), ("receive", _Post), ("send", _Post)]


@functools.cache
def _library() -> ctypes.CDLL:
    return declare(library(), {"mr_cluster_run_task": (None, POINTER(_Worker), c_char_p, c_size_t)})


class Orders(NamedTuple):
    """All that the tasks of a pass have in common."""

    text: bytes
    folder: str
    """The driver's working folder, from which the job's relative paths start."""
    for_all: Sequence[tuple[int, bytes]]
    """The parcels that every task gets, with their routes, in order."""


class _Task:
    """The engine runs on a thread of its own, since Spark pulls the rows that it pushes."""

    def __init__(self, orders: Orders, number: int, parcels: Iterator[tuple[int, pa.Buffer]]) -> None:
        self._orders, self._number, self._parcels = orders, number, parcels
        self._borrowed: pa.Buffer | None = None
        self._sent: queue.Queue[tuple[int, int, bytes] | None] = queue.Queue(maxsize=8)
        self._error: BaseException | None = None
        self._is_wanted = True

    def _receive(self, pointer: ctypes._Pointer[_Parcel]) -> int:
        parcel = pointer.contents
        try:
            parcel.exchange, self._borrowed = next(self._parcels)
        except StopIteration:
            return _NO_MORE_PARCELS
        except BaseException as error:  # noqa: BLE001 (it cannot pass through C, and is raised later)
            self._error = error
            return _PARCEL_LOST
        parcel.data, parcel.size = self._borrowed.address, self._borrowed.size
        return _PARCEL_RECEIVED

    def _send(self, pointer: ctypes._Pointer[_Parcel]) -> int:
        parcel = pointer.contents
        try:
            self._sent.put((parcel.exchange, parcel.bucket, ctypes.string_at(parcel.data, parcel.size)))
        except MemoryError as error:
            self._error = error
        return self._is_wanted and not self._error

    def _work(self, threads: int) -> None:
        try:
            worker = _Worker(self._number, threads, _Post(self._receive), _Post(self._send))
            _library().mr_cluster_run_task(worker, self._orders.text, len(self._orders.text))
        except BaseException as error:  # noqa: BLE001 (it is raised on Spark's thread)
            self._error = error
        finally:
            self._sent.put(None)

    def run(self) -> Iterator[tuple[int, int, bytes]]:
        """Gives the exchange, the bucket and the data of each parcel. An exception has Spark try again."""
        context = TaskContext.get()
        threading.Thread(target=self._work, args=(context.cpus() if context else 1,), daemon=True).start()
        sent = iter(self._sent.get, None)
        try:
            yield from sent
        finally:
            self._is_wanted = False
            for _ in sent:
                pass
        if self._error:
            raise self._error


def _to_batches(sender: int, parcels: Iterable[tuple[int, int, bytes]]) -> Iterator[pa.RecordBatch]:
    schema = pa.schema(
        {
            "exchange": pa.int32(),
            "bucket": pa.int32(),
            "sender": pa.int32(),
            "number": pa.int64(),
            "data": pa.binary(),
        }
    )
    rows: list[tuple[int, int, int, int, bytes]] = []
    size = 0
    for number, (exchange, bucket, data) in enumerate(parcels):
        rows.append((exchange, bucket, sender, number, data))
        size += len(data)
        if size >= _BATCH_BYTES or exchange == REPORT:
            yield pa.RecordBatch.from_arrays(list(zip(*rows)), schema=schema)
            rows, size = [], 0


@contextlib.contextmanager
def _working_in(folder: str) -> Iterator[None]:
    """An executor that lacks the folder can still run a job whose paths are absolute."""
    before = os.getcwd()
    with contextlib.suppress(OSError):
        os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def run_tasks(orders: Orders, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """For mapInArrow(). The rows have `task`, `route` and `data`, in the order in which tasks want them."""
    rows = (
        row
        for batch in batches
        for row in zip(batch["task"].to_pylist(), batch["route"].to_pylist(), batch["data"])
    )
    with _working_in(orders.folder):
        for number, own in itertools.groupby(rows, key=lambda row: row[0]):
            moved = ((route, data.as_buffer()) for _, route, data in own if route != NO_ROUTE)
            shared = ((route, pa.py_buffer(data)) for route, data in orders.for_all)
            parcels = heapq.merge(moved, shared, key=lambda parcel: parcel[0])
            yield from _to_batches(number, _Task(orders, number, parcels).run())
