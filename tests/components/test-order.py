"""sort and change-capture against SQLite, and change-apply against what the changes were captured from."""

import random
from functools import partial

from tables import KINDS, assert_same, database, plain, random_table, reader, run_job
from tap import run_tests

ROUNDS = 10


def random_columns(rng):
    return {f"c{number}": rng.choice(list(KINDS)) for number in range(rng.randint(2, 6))}


def check_sort(rng):
    columns = random_columns(rng)
    rows = random_table(rng, columns, rng.choice((1, 40, 1500)))
    keys = rng.sample(list(columns), rng.randint(1, len(columns)))
    by = ", ".join(f"{key} {rng.choice(('asc', 'desc'))}" for key in keys)
    steps = reader("t", columns) + f'<sort id="s" from="t" by="{by}"/>'
    [result], spilled = run_job(steps, ["s"], t=rows)
    expected = database(t=(columns, rows)).execute(f"SELECT * FROM t ORDER BY {by}, rowid").fetchall()
    assert_same(result, expected, steps)
    return spilled


def without_duplicates(rows, keys):
    return list({tuple(row[key] for key in keys): row for row in rows}.values())


def before_and_after(rng, columns, keys):
    before = without_duplicates(random_table(rng, columns, rng.choice((0, 30, 1500, 1500))), keys)
    others = random_table(rng, columns, 200)
    after = others[: rng.randint(1, 100)]
    for row in before:
        edited = rng.choice([name for name in columns if name not in keys])
        after += rng.choice(([], [row], [row], [{**row, edited: rng.choice(others)[edited]}]))
    rng.shuffle(after)
    return before, without_duplicates(after, keys)


def changes_by_sqlite(columns, keys, before, after):
    def same(names):
        return " AND ".join(f"a.{name} IS b.{name}" for name in names)

    connection = database(a=(columns, after), b=(columns, before))
    for table in "ab":
        connection.execute(f"CREATE INDEX {table}_keys ON {table} ({', '.join(keys)})")
    return connection.execute(f"""
        SELECT * FROM (
          SELECT a.*, CASE WHEN b.rowid IS NULL THEN 1 WHEN {same(columns)} THEN 0 ELSE 3 END
            FROM a LEFT JOIN b ON {same(keys)}
          UNION ALL SELECT b.*, 2 FROM b WHERE NOT EXISTS (SELECT 1 FROM a WHERE {same(keys)})
        ) ORDER BY {", ".join(keys)}""").fetchall()


def check_changes(rng):
    columns = random_columns(rng)
    keys = rng.sample(list(columns), rng.randint(1, len(columns) - 1))
    before, after = before_and_after(rng, columns, keys)
    listed = ", ".join(keys)
    # Whichever is read first is held whole.
    steps = "".join(reader(name, columns) for name in rng.sample(("old", "new"), 2)) + (
        f'<change-capture id="all" before="old" after="new" keys="{listed}" keep="copy,insert,delete,edit"/>'
        f'<change-capture id="delta" before="old" after="new" keys="{listed}"/>'
        f'<change-apply id="again" before="old" changes="delta" keys="{listed}"/>'
    )
    [everything, delta, again], spilled = run_job(steps, ["all", "delta", "again"], old=before, new=after)
    expected = changes_by_sqlite(columns, keys, before, after)
    assert_same(everything, expected, steps)
    assert_same(delta, [row for row in expected if row[-1] != 0], steps)
    after.sort(key=lambda row: [(row[key] is not None, row[key]) for key in keys])
    assert_same(again, [tuple(map(plain, row.values())) for row in after], steps)
    return spilled


def for_each_seed(check):
    spilled = [check(random.Random(seed)) for seed in range(ROUNDS)]
    assert any(spilled), "nothing spilled"


run_tests(
    {
        "sort agrees with SQLite": partial(for_each_seed, check_sort),
        "captured changes agree with SQLite, and lead from before to after": partial(
            for_each_seed, check_changes
        ),
    }
)
