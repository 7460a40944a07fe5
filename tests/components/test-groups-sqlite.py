"""aggregate, pivot and unique against SQLite, on random tables, also when they spill."""

import math
import random
import statistics
from functools import partial, reduce
from operator import add

from tables import KINDS, assert_same, database, random_table, reader, run_job
from tap import run_tests

NUMBERS = ("int", "long", "decimal", "double")
ROUNDS = 12


def first_of_each(values):
    return list(dict.fromkeys(values))


# What SQLite lacks, or does in no stated order, as functions of a group's values in input order.
IN_ORDER = {
    "first": lambda values: values[0],
    "last": lambda values: values[-1],
    "stddev": lambda values: statistics.stdev(values) if len(values) > 1 else None,
    "list": lambda values: ",".join(map(str, values)),
    "distinct_list": lambda values: ",".join(map(str, first_of_each(values))),
    "running_sum": lambda values: reduce(add, values),
}


class InOrder:
    """An SQL function of (rowid, value)."""

    def __init__(self, function):
        self.function, self.pairs = function, []

    def step(self, rowid, value):
        if value is not None:
            self.pairs.append((rowid, value))

    def finalize(self):
        return self.function([value for _, value in sorted(self.pairs)]) if self.pairs else None


class Near(float):
    """Equal to what differs from it only by rounding."""

    def __eq__(self, other):
        return other is not None and math.isclose(self, other, rel_tol=1e-11, abs_tol=1e-11)


def functions(kind):
    """Pairs of a column's attributes and the same in SQL, for values of that kind."""
    pairs = [(f'function="{name}"', name + "({})") for name in ("count", "min", "max")]
    pairs += [(f'function="{name}"', name + "(rowid, {})") for name in ("first", "last")]
    pairs += [('function="distinct"', "count(DISTINCT {})")]
    if kind in NUMBERS:
        pairs += [('function="sum"', "running_sum(rowid, {})" if kind == "double" else "sum({})")]
        pairs += [('function="avg"', "avg({})"), ('function="stddev"', "stddev(rowid, {})")]
        pairs += [('function="avg" distinct="true"', "avg(DISTINCT {})")]
    if kind not in ("decimal", "double"):
        pairs += [('function="list"', "list(rowid, {})")]
        pairs += [('function="list" distinct="true"', "distinct_list(rowid, {})")]
    return pairs


def new_case(rng):
    columns = {f"c{i}": rng.choice(list(KINDS)) for i in range(5)}
    rows = random_table(rng, columns, rng.choice((0, 1, 40, 1500, 1500, 1500)))
    return columns, rows, rng.sample(list(columns), rng.randint(0, 3))


def check_groups(step, selected, columns, rows, keys):
    """Holds the step `s` against the SQL of each of its columns. Gives the bytes spilled."""
    connection = database(t=(columns, rows))
    for name, function in IN_ORDER.items():
        connection.create_aggregate(name, 2, partial(InOrder, function))
    grouping = f"GROUP BY {', '.join(keys)} ORDER BY min(rowid)" if keys else ""
    inexact = [sql.startswith(("avg", "stddev")) for sql in keys + selected]
    expected = [
        tuple(Near(value) if near and value is not None else value for value, near in zip(row, inexact))
        for row in connection.execute(f"SELECT {', '.join(keys + selected)} FROM t {grouping}")
    ]
    (given,), spilled = run_job(reader("t", columns) + step, ["s"], t=rows)
    assert_same(given, expected, step)
    return spilled


def by(keys):
    return f'by="{", ".join(keys)}"' if keys else ""


def aggregate(rng):
    columns, rows, keys = new_case(rng)
    choices = [(f'{how} of="{of}"', sql.format(of)) for of in columns for how, sql in functions(columns[of])]
    chosen = [('function="count"', "count(*)"), *rng.sample(choices, rng.choice((1, 3, 12)))]
    declared = "".join(f'<column name="m{i}" {how}/>' for i, (how, _) in enumerate(chosen))
    step = f'<aggregate id="s" from="t" {by(keys)}>{declared}</aggregate>'
    return check_groups(step, [sql for _, sql in chosen], columns, rows, keys)


def pivot(rng):
    columns, rows, keys = new_case(rng)
    of = rng.choice(list(columns))
    how, sql = rng.choice(functions(columns[of]))
    columns["side"] = "int"
    for row in rows:
        row["side"] = rng.choice((1, 2, 3, 4, None))
    takes = {'value="2"': "= 2", 'takes="others"': "> 2", 'takes="null"': "IS NULL", 'value="1"': "= 1"}
    declared = "".join(f'<column name="m{i}" {what}/>' for i, what in enumerate(takes))
    step = f'<pivot id="s" from="t" {by(keys)} on="side" {how} of="{of}">{declared}</pivot>'
    selected = [sql.format(f"CASE WHEN side {test} THEN {of} END") for test in takes.values()]
    return check_groups(step, selected, columns, rows, keys)


def unique(rng):
    columns, rows, keys = new_case(rng)
    ignore_case = rng.random() < 0.5
    connection = database(t=(columns, rows))
    connection.create_function("fold", 1, lambda v: v.lower() if ignore_case and isinstance(v, str) else v)
    firsts = f"SELECT min(rowid) FROM t GROUP BY {', '.join(f'fold({key})' for key in keys or columns)}"
    step = f'<unique id="s" from="t" {by(keys)} ignore-case="{str(ignore_case).lower()}"/>'
    outputs = rng.choice((["s"], ["s", "s.duplicates"]))
    given, spilled = run_job(reader("t", columns) + step, outputs, t=rows)
    for output, test in zip(given, ("IN", "NOT IN")):
        query = f"SELECT * FROM t WHERE rowid {test} ({firsts}) ORDER BY rowid"
        assert_same(output, connection.execute(query).fetchall(), step)
    return spilled


def check(case, seed):
    rng = random.Random(seed)
    assert sum(case(rng) for _ in range(ROUNDS)) > 0, "nothing spilled"


run_tests(
    {
        f"{case.__name__} as SQLite, seed {seed}": partial(check, case, seed)
        for case, seeds in ((aggregate, 4), (pivot, 1), (unique, 2))
        for seed in range(seeds)
    }
)
