"""A map's lookups against SQLite, on random tables with nulls, also when they spill."""

import random

from tables import KINDS, assert_same, database, random_table, reader, run_job
from tap import run_tests

ROUNDS = 40
NUMBERS = ("int", "long", "decimal")

# A lookup's filter, and the same in SQL. `{0}` is the lookup.
FILTERS = (
    (None, "1"),
    ("{0}.n % 3 != 0", "{0}.n % 3 != 0"),
    ("({0}.n + main.n) % 4 == 0", "({0}.n + main.n) % 4 = 0"),
)


def numbered_table(rng, columns, count):
    rows = [row | {"n": n} for n, row in enumerate(random_table(rng, columns, count), 1)]
    return columns | {"n": "int"}, rows


def without_repeats(rows, parts):
    return list({tuple(row[part] for part in parts): row for row in rows}.values())


def random_lookup(rng, name, tables):
    """Adds its table, and gives its element, its join in SQL, and whether it is inner."""
    source = rng.choice(list(tables))
    parts = rng.sample(["k1", "k2"], rng.choice((1, 1, 2)))
    kinds = {part: tables[source][0][part] for part in ("k1", "k2")}
    kinds = {part: rng.choice(NUMBERS) if kind in NUMBERS else kind for part, kind in kinds.items()}
    mode, inner, nulls_match = rng.choice(("unique", "first", "all")), rng.random() < 0.5, rng.random() < 0.3
    columns, rows = numbered_table(
        rng, kinds | {"text": "string"}, rng.choice((0, 9, 90, 700 - 600 * (mode == "all")))
    )
    tables[name] = columns, without_repeats(rows, parts) if mode == "unique" else rows

    java, sql = rng.choice(FILTERS)
    attributes = f'match="{mode}" join="{"inner" if inner else "left"}" nulls-match="{nulls_match}"'
    attributes += f' filter="{java.format(name)}"' if java else ""
    keys = "".join(f'<key column="{part}" value="{source}.{part}"/>' for part in parts)
    on = " AND ".join(
        [f"{{0}}.{part} {'IS' if nulls_match else '='} {source}.{part}" for part in parts] + [sql]
    )
    if mode == "first":
        on = f"{{0}}.rowid = (SELECT min(rowid) FROM {name} AS other WHERE {on.format('other')})"
    return f'<lookup from="{name}" {attributes}>{keys}</lookup>', on.format(name), inner


def check_joins(rng):
    kinds = {"k1": rng.choice(list(KINDS)), "k2": rng.choice(list(KINDS))}
    tables = {"main": numbered_table(rng, kinds, rng.choice((0, 30, 120)))}
    elements, joins, alive = "", "", "1"
    for name in ("one", "two")[: rng.randint(1, 2)]:
        element, on, inner = random_lookup(rng, name, tables)
        # After a miss of an inner lookup, later ones are not asked.
        elements, joins = elements + element, joins + f" LEFT JOIN {name} ON {alive} AND {on}"
        alive += f" AND {name}.n IS NOT NULL" if inner else ""

    shown = [f"{name}.{column}" for name, (columns, _) in tables.items() for column in columns]
    columns = "".join(f'<column name="c{i}" value="{value}"/>' for i, value in enumerate(shown))
    outputs = {"m.matched": alive} | ({"m.missed": f"NOT ({alive})"} if alive != "1" else {})
    steps = "".join(reader(name, columns) for name, (columns, _) in tables.items())
    steps += f'<map id="m" from="main">{elements}<output name="matched">{columns}</output>'
    steps += f'<output name="missed" catch="unmatched">{columns}</output></map>' if alive != "1" else "</map>"

    results, spilled = run_job(steps, outputs, **{name: rows for name, (_, rows) in tables.items()})
    connection, order = database(**tables), ", ".join(f"{name}.rowid" for name in tables)
    for rows, where in zip(results, outputs.values()):
        query = f"SELECT {', '.join(shown)} FROM main AS main {joins} WHERE {where} ORDER BY {order}"
        assert_same(rows, connection.execute(query).fetchall(), f"{steps}\n{query}")
    return spilled


def test_joins():
    spilled = [check_joins(random.Random(seed)) for seed in range(ROUNDS)]
    assert sum(map(bool, spilled)) >= ROUNDS // 8, "too few rounds spilled"


run_tests({"lookups agree with SQLite": test_joins})
