"""database-scd, against a plain model that takes one row at a time."""

import random
from datetime import date, timedelta

from databases import SETTINGS, element, rows, run, run_suite, same, show

DECLARED = "id:int region:string:length=9 name born:int city price:decimal:scale=2:length=9 tier:int day:date"
HISTORY = {"keys": "id", "surrogate_key": "sk", "start": "since", "end": "until", "as_of": "day"}


def scd(db, *inside, **given):
    given = {"id": "load", "source": "rows", "url": db.url, "table": "t"} | given
    return element("database-scd", *inside, **{"table_action": "create-if-missing"} | given)


class Model:
    def __init__(self, overwrite):
        self.table, self.overwrite = [], overwrite

    def take(self, id, region, name, born, city, price, tier, day):
        """Gives how many rows that inserted and updated."""
        versions = [row for row in self.table if (row["id"], row["region"]) == (id, region)]
        new = {
            "sk": len(self.table) + 1,
            "id": id,
            "region": region,
            "name": name,
            "born": born,
            "city": city,
        }
        new |= {
            "price": price,
            "tier": tier,
            "old": None,
            "since": day,
            "until": None,
            "n": len(versions) + 1,
        }
        if not versions:
            self.table.append(new)
            return 1, 0
        current, inserted, updated = versions[-1], 0, 0
        if current["name"] != name:
            for row in versions if self.overwrite == "all" else [current]:
                row["name"], updated = name, updated + 1
        if (current["city"], current["price"]) != (city, price):
            current["until"], inserted, updated = day, 1, updated + 1
            current = new | {"tier": current["tier"], "old": current["old"]}
            self.table.append(current)
        if current["tier"] != tier:
            current["old"], current["tier"], updated = current["tier"], tier, updated + 1
        return inserted, updated


def test_nights_of_changes_give_what_the_model_does(db):
    variants = (("all", {"surrogate_key": "sk"}), ("current", {"surrogate_key": "sk"}), ("all", {}))
    for seed, (options, (overwrite, surrogate)) in enumerate(zip(SETTINGS, variants)):
        dice, model, day = random.Random(seed), Model(overwrite), date(2024, 1, 1)
        db.sql("drop table if exists t")
        for _ in range(2):
            night = []
            for _ in range(120):
                day += timedelta(dice.randrange(2))
                choices = (range(12), ("n", "s", None), ("Ann", "ann", "Ann ", None), (1, 2))
                choices += (
                    ("Oslo", "Oslo", "Oslo", "", None),
                    ("1.50", "1.50", "1.50", "2.00"),
                    (1, 1, 2, None),
                )
                night.append((*map(dice.choice, choices), str(day)))
            step = scd(
                db,
                keys="id, region",
                null_keys="match",
                type_0="born",
                type_1="name",
                type_3="tier:old",
                start="since",
                end="until",
                version="n",
                active="live",
                as_of="day",
                overwrite=overwrite,
                **surrogate,
            )
            counts = element(
                "java",
                'System.out.print(globalMap.get("load_NB_LINE_INSERTED") + " " + globalMap.get("load_NB_LINE_UPDATED"));',
                id="say",
            )
            done = run(rows(DECLARED, *night), step, counts, options=options)
            same(done.out, " ".join(str(sum(column)) for column in zip(*(model.take(*row) for row in night))))
        names = [name for name in model.table[0] if surrogate or name != "sk"]
        expected = [(*(row[name] for name in names), row["until"] is None) for row in model.table]
        declared = dict.fromkeys(names, "int") | dict.fromkeys(("region", "name", "city"), "string")
        declared |= {"price": "decimal:scale=2", "since": "date", "until": "date", "live": "boolean"}
        found = db.read("select * from t", " ".join(f"{name}:{kind}" for name, kind in declared.items()))
        same(sorted(found, key=repr), sorted(expected, key=repr))


def test_values_are_compared_as_they_are_stored(db):
    db.sql("create table t (sk int, id int, price decimal(9,2), code char(5), day date, live boolean)")
    step = scd(db, keys="id", surrogate_key="sk", active="live")
    for price, code in (("1.5", "ab"), ("1.500", "ab")):
        run(rows("id price code day", ("07", price, code, "2024-03-05")), step)
    db.has("select sk, id from t", (1, 7))
    run(rows("id price code day", ("7", "1.505", "ab", "2024-03-05")), step, status=1).says("1.505")


def test_without_history_a_change_overwrites(db):
    step = scd(db, keys="id", surrogate_key="sk")
    run(rows("id:int name", (5, "a"), (6, "b"), (5, "c")), step)
    done = run(rows("id:int name", (7, "d"), (6, "e"), (5, "c")), step, show("load"))
    same(done.rows, [(7, "d"), (6, "e"), (5, "c")])
    db.has("select sk, id, name from t order by sk", (1, 5, "c"), (2, 6, "e"), (3, 7, "d"))


def test_an_open_end_marks_the_current_version(db):
    step = scd(db, keys="id", version="n", start="since", end="until", open_end="2500-01-01T12:00:00")
    for name in "abb":
        run(rows("id:int name", (1, name)), step)
    found = db.read("select since, until from t order by n", "since:timestamp until:timestamp")
    same([until for _, until in found], [found[1][0], "2500-01-01T12:00:00Z"])


def test_a_refused_row_leaves_its_member_as_it_was(db):
    db.sql("create table t (sk int primary key, id int, n int check (n < 100), since date, until date)")
    given = (
        (1, 1, "2024-01-05"),
        (1, 200, "2024-01-06"),
        (None, 1, "2024-01-06"),
        (1, 2, "2024-01-01"),
        (1, 3, "2024-01-07"),
        (2, 1, None),
    )
    source = rows("id:int n:int day:date", *given)
    run(source, scd(db, **HISTORY), status=1)
    db.has("select count(*) from t", 0)
    done = run(source, scd(db, **HISTORY), show("load.reject"))
    same([row[:3] for row in done.rows], [given[i] for i in (1, 2, 3, 5)])
    assert "older than the current version of id = 1" in done.records[2]["reason"], done.records
    db.has(
        "select sk, n, since, until from t order by sk",
        (1, 1, "2024-01-05", "2024-01-07"),
        (2, 3, "2024-01-07", None),
    )


def test_the_time_of_a_change_can_be_a_value_too(db):
    run(rows("id:int day:date", (1, "2024-01-05"), (1, "2024-01-06")), scd(db, type_2="day", **HISTORY))
    db.has("select day, until from t order by sk", ("2024-01-05", "2024-01-06"), ("2024-01-06", None))


def test_several_current_rows_are_refused(db):
    db.sql(
        "create table t (sk int, id int, n int, since date, until date); insert into t (sk, id) values (1, 1), (2, 1)"
    )
    run(rows("id:int n:int day:date", (1, 1, "2024-01-05")), scd(db, **HISTORY), status=1).says(
        "several current rows for id = 1"
    )


def test_keys_that_the_database_confuses_are_refused(db):
    if db.product == "postgresql":
        db.sql(
            "create collation if not exists loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
    collation = {"sqlite": "nocase", "postgresql": "loose", "mariadb": "utf8mb4_general_ci"}[db.product]
    db.sql(f"create table t (id varchar(9) collate {collation}, n int)")
    done = run(rows("id n:int", ("ann", 1), ("ANN", 2), ("bo", 3)), scd(db, keys="id"), show("load.reject"))
    same([row[:2] for row in done.rows], [("ANN", 2)])
    db.has("select id, n from t order by n", ("ann", 1), ("bo", 3))


def test_surrogate_keys_come_from_the_input_or_the_database(db):
    serial = {"sqlite": "integer", "postgresql": "serial", "mariadb": "int auto_increment"}[db.product]
    db.sql(f"create table t (sk {serial} primary key, id int, n int, live boolean)")
    given = {"keys": "id", "surrogate_key": "sk", "active": "live"}
    run(rows("id:int n:int", (1, 1)), scd(db, surrogate_from="database", **given))
    run(rows("id:int n:int sk:int", (1, 2, 50)), scd(db, surrogate_from="input", **given))
    same(
        db.read("select sk, n, live from t order by sk", "sk:int n:int live:boolean"),
        [(1, 1, False), (50, 2, True)],
    )


def test_settings_that_cannot_work_are_refused(db):
    for given, message in (
        ({}, 'needs "keys"'),
        ({"keys": "id", "type_2": "n"}, '"end" or "active"'),
        ({"keys": "id", "end": "until"}, '"surrogate-key" or "version"'),
        ({"keys": "id", "type_1": "id"}, "both keys and type-1"),
        ({"keys": "id", "type_3": "n"}, "n:COLUMN"),
        ({"keys": "id", "as_of": "n"}, "no date or timestamp"),
    ):
        run(rows("id:int n:int", (1, 1)), scd(db, **given), status=2).says(message)


run_suite(globals())
