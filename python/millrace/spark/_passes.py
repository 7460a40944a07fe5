"""The engine's passes as Spark's stages. Spark moves parcels between tasks, and never looks into one."""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_void_p

from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sf

from ._tasks import NO_ROUTE, REPORT, SENT, Orders, run_tasks


class Route(ctypes.Structure):
    """MrRoute."""

    _fields_ = [(name, c_uint) for name in ("source", "exchange", "first", "total")]


class Pass(ctypes.Structure):
    """MrPass."""

    _fields_ = [
        ("number", c_uint),
        ("oldest", c_uint),
        ("title", c_char_p),
        ("n_tasks", c_uint),
        ("orders", c_void_p),
        ("size", c_size_t),
        ("routes", POINTER(Route)),
        ("n_routes", c_uint),
        ("sends", c_int),
        ("reports", c_void_p),
    ]


class Passes:
    """What a pass sends is kept on the executors' disks. If one is lost, Spark runs its tasks again."""

    def __init__(self, spark: SparkSession) -> None:
        self._spark = spark
        self._kept: dict[int, DataFrame] = {}
        self._collected: dict[tuple[int, int], list[bytes]] = {}

    def run(self, plan: Pass) -> list[tuple[int, bytes]]:
        """Gives each task's number and report."""
        self.forget(before=plan.oldest)
        routes = list(enumerate(plan.routes[: plan.n_routes]))
        for_all = [(i, data) for i, route in routes if not route.total for data in self._collect(route)]
        orders = Orders(ctypes.string_at(plan.orders, plan.size), os.getcwd(), for_all)
        moved = [self._address(i, route, plan.n_tasks) for i, route in routes if route.total]
        sent = self._deliver(moved, plan.n_tasks).mapInArrow(functools.partial(run_tasks, orders), SENT)
        if plan.sends:
            sent = self._kept[plan.number] = sent.persist(StorageLevel.DISK_ONLY)
        reports = sent.where(sf.col("exchange") == REPORT).select("sender", "data").collect()
        return [(sender, bytes(data)) for sender, data in reports]

    def forget(self, before: float = float("inf")) -> None:
        for number in sorted((number for number in self._kept if number < before), reverse=True):
            self._kept.pop(number).unpersist()
        self._collected = {key: parcels for key, parcels in self._collected.items() if key[0] >= before}

    def _parcels(self, route: Route) -> DataFrame:
        return self._kept[route.source].where(sf.col("exchange") == route.exchange)

    def _collect(self, route: Route) -> list[bytes]:
        key = route.source, route.exchange
        if key not in self._collected:
            rows = self._parcels(route).select("sender", "number", "data").collect()
            self._collected[key] = [bytes(data) for *_, data in sorted(rows, key=lambda row: row[:2])]
        return self._collected[key]

    def _address(self, number: int, route: Route, n_tasks: int) -> DataFrame:
        task = f"int((bucket + {route.first}L) * {n_tasks} div {route.total}) AS task"
        return self._parcels(route).selectExpr(task, f"{number} AS route", "sender", "number", "data")

    def _deliver(self, moved: list[DataFrame], n_tasks: int) -> DataFrame:
        """A partition for each task, with its parcels in order."""
        starts = self._spark.range(n_tasks, numPartitions=1 if moved else n_tasks).selectExpr(
            "int(id) AS task", f"{NO_ROUTE} AS route", "0 AS sender", "0L AS number", "X'' AS data"
        )
        if not moved:
            return starts
        rows = functools.reduce(lambda some, more: some.union(more), moved, starts)
        # Spark 4.0 can only hash, which may give a partition several tasks.
        spread = getattr(rows, "repartitionById", rows.repartition)(n_tasks, "task")
        return spread.sortWithinPartitions("task", "route", "sender", "number")
