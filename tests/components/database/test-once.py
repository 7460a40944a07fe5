"""Databases as the targets of an endless source."""

import os
import random
import time
from pathlib import Path

from brokers import running, wait_until
from databases import columns, element, run, run_suite, same

CREATE = "create table t (n int primary key); drop table if exists millrace_ledger"


def watch(**given):
    usual = {"folder": "inbox", "done": "done", "quiet_time": "0s", "idle_time": "0s"}
    return (
        element("watch-folder", id="drop", **{key: value for key, value in (usual | given).items() if value})
        + element("trigger", source="drop", on="each", to="rows")
        + element("file-input-delimited", columns("n:int"), id="rows", file="${drop.path}", header="false")
    )


def drop(name, *numbers):
    Path("inbox").mkdir(exist_ok=True)
    Path("inbox", name).write_text("".join(f"{n}\n" for n in numbers))


def again(name):
    os.rename(f"done/{name}", f"inbox/{name}")


def after(source, to):
    return element("trigger", source=source, on="subjob-ok", to=to)


def append(source, file):
    return element("file-output-delimited", source=source, file=file, append="true", header="false")


def test_every_step_that_writes_skips_an_id_until_it_expires(db):
    db.sql(CREATE + "; create table u (n int); insert into u values (0)")
    steps = [db.output(action="upsert", keys="n"), db.statement("update u set n = n + ${n}", source="rows")]
    drop("a", 1, 2)
    run(watch(retention="0s"), *steps)
    for expected in 6, 6:
        again("a")
        run(watch(), *steps)
        db.has("select n from u", expected)
    db.has("select count(*) from millrace_ledger", 2)
    again("a")
    run(watch(delivery="at-least-once"), *steps)
    db.has("select n from u", 9)


def test_a_repeat_does_not_empty_the_table(db):
    db.sql(CREATE)
    job = watch(), db.output(table_action="truncate")
    drop("a", 1)
    run(*job)
    again("a")
    run(*job).says("has come before")
    db.has("select n from t", 1)
    run(watch(), db.output(source="drop", table_action="clear"), status=2).says("would be done for each")


def test_a_repeat_does_not_take_a_dimension_back(db):
    db.sql(CREATE + "; drop table t")
    history = {"keys": "n", "surrogate_key": "sk", "active": "is_now", "table_action": "create-if-missing"}
    named = '<column name="n"/><column name="seen" value="drop.name"/>'
    job = (
        watch(),
        element("map", f'<output name="out">{named}</output>', id="named", source="rows"),
        element("database-scd", source="named.out", url=db.url, table="t", **history),
    )
    for name in "ab":
        drop(name, 1)
        run(*job)
    again("a")
    run(*job).says("has come before")
    db.has("select seen from t order by sk", "a", "b")


def test_a_failure_leaves_no_id(db):
    db.sql(CREATE + "; insert into t values (2)")
    drop("a", 1, 2)
    run(watch(), db.output(), status=1)
    db.sql("delete from t")
    run(watch(), db.output())
    db.has("select n from t order by n", 1, 2)


def test_rejects_are_given_again_if_only_the_database_had_committed(db):
    db.sql(CREATE + "; insert into t values (2), (4)")
    job = watch(), db.output(), append("load", "good.csv"), append("load.reject", "bad.csv")
    drop("a", 1, 2, 3, 4, 5)
    run(*job)
    files = {name: Path(name).read_text() for name in ("good.csv", "bad.csv")}
    same((files["good.csv"], files["bad.csv"].count("\n")), ("1\n3\n5\n", 2))
    for name in *files, ".millrace-ledger":
        os.remove(name)
    again("a")
    run(*job, options=["--batch-rows=2"])
    same({name: Path(name).read_text() for name in files}, files)


def test_a_shared_connection_ends_with_each_item(db):
    db.sql(CREATE + "; create table u (n int)")
    job = (
        db.connection(),
        db.statement("insert into u values (0)", id="before", connection="db"),
        watch(failed="failed"),
        db.output(connection="db"),
        db.statement("insert into u select max(n) from t", connection="db"),
        after("rows", "do"),
        element("die", id="stop", message="no"),
        element("trigger", source="do", on="subjob-ok", to="stop", **{"if": 'drop.name != "b"'}),
    )
    for name, number in zip("abc", (1, 2, 3)):
        drop(name, number)
    run(*job)
    db.has("select n from t", 2)
    db.has("select n from u order by n", 0, 2)
    again("b")
    run(*job)
    db.has("select n from u order by n", 0, 0, 2)


def test_kills_at_random_moments_lose_and_double_nothing(db):
    db.sql(CREATE.replace(" primary key", ""))
    numbers, chance = range(200), random.Random(8)
    for n in numbers[::2]:
        drop(str(n), n, n + 1)
    steps = db.output(), append("rows", "all.csv")
    Path("killed.xml").write_text(element("job", watch(idle_time=None), *steps, name="test"))
    for _ in range(10):
        left = len(os.listdir("inbox"))
        with running("killed.xml"):
            wait_until(lambda left=left: len(os.listdir("inbox")) < max(left, 1))
            time.sleep(chance.random() * 0.004)
    run(watch(), *steps)
    db.has("select n from t order by n", *numbers)
    same(sorted(map(int, Path("all.csv").read_text().split())), list(numbers))


if __name__ == "__main__":
    run_suite(globals())
