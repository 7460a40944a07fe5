"""The steps for databases, through each of the four drivers."""

import random
from pathlib import Path

from databases import SETTINGS, element, rows, run, run_suite, same, show

EVERY_TYPE = (
    "id:int flag:boolean tiny:byte small:short big:long single:float real:double price:decimal:length=13:scale=2 "
    "long_price:decimal:length=40:scale=6 code:string:length=3 body letter:char day:date moment:timestamp raw:bytes"
)
AWKWARD = "tab\t'quote' \"q\" back\\slash \\N ; -- ? $1 é \U0001f600\r\nline "
EVERY_ROW = [
    (1, True, -128, -32768, -(2**63), "0.1", "0.30000000000000004", "-99999999999.99",
     "1234567890123456789012345678901234.123456", "éèà", AWKWARD, "é", "0001-01-01", "1969-12-31T23:59:59.999999Z", "00FF5C0A09"),
    (2, False, 127, 32767, 2**63 - 1, "1.0E10", "-1.5E-300", "0.10", "-0.000001", "", "", " ", "9999-12-31",
     "2124-02-29T10:00:00.250Z", ""),
    (3, *[None] * 14),
]  # fmt: skip

# Values


def test_every_type_survives_the_round_trip(db):
    source = rows(EVERY_TYPE, *EVERY_ROW)
    run(source, db.output(table_action="create", keys="id"))
    given = run(source, show("rows")).rows
    same(db.read("select * from t order by id", EVERY_TYPE), given)
    same(db.read("select * from t order by id"), given)
    db.has("select body, day from t where id = 1", (AWKWARD, "0001-01-01"))
    db.has("select id from t where price < 0 and long_price > 5", 1)


def test_every_type_is_updated_and_is_a_key(db):
    run(
        rows(EVERY_TYPE, *[(n, *[None] * 14) for n in (1, 2)], (3, *EVERY_ROW[0][1:])),
        db.output(table_action="create"),
    )
    source = rows(EVERY_TYPE, *EVERY_ROW)
    run(source, db.output(action="update", keys="id"))
    same(db.read("select * from t order by id", EVERY_TYPE), run(source, show("rows")).rows)
    keys = "flag, tiny, small, big, real, price, long_price, code, body, letter, day, moment, raw"
    run(source, db.output(action="delete", keys=keys, null_keys="match"))
    db.has("select count(*) from t", 0)


def test_decimals_without_a_scale_keep_their_value(db):
    run(
        rows("n:decimal", "1.5", "-0.000000001", "123456789012345678901234567890"),
        db.output(table_action="create"),
    )
    read = db.read("select n from t", "n:decimal:scale=9")
    same(read, [("1.500000000",), ("-0.000000001",), ("123456789012345678901234567890.000000000",)])


def test_instants_survive_in_any_zone(db):
    twice = ["2024-10-27T02:30:00+02:00", "2024-10-27T02:30:00+01:00"]
    source = rows("id:int at:timestamp", *enumerate(twice))
    run(source, db.output(table_action="create", stored_zone="UTC"), time_zone="Europe/Paris")
    read = db.input("select at from t order by id", stored_zone="UTC") + show("read")
    same(run(read, time_zone="Europe/Paris").rows, [(each,) for each in twice])
    same(run(read).rows, [("2024-10-27T00:30:00Z",), ("2024-10-27T01:30:00Z",)])


def test_a_stored_zone_after_gmt_lies_east(db):
    db.sql(f"create table t (at {'datetime' if db.product == 'mariadb' else 'timestamp'})")
    run(rows("at:timestamp", "2024-07-01T10:00:00Z"), db.output(stored_zone="GMT+8"))
    db.has("select at from t", "2024-07-01 18:00:00")


def test_a_column_without_a_zone_has_the_jobs(db):
    db.sql(f"create table t (at {'datetime' if db.product == 'mariadb' else 'timestamp'})")
    source = rows("at:timestamp", "2024-07-01T10:00:00Z", "2024-10-27T00:30:00Z")
    done = run(source, db.output(), show("load.reject"), time_zone="Europe/Paris")
    assert "the clocks show twice" in done.records[0]["reason"] and len(done.rows) == 1
    db.has("select at from t", "2024-07-01 12:00:00")
    same(
        run(db.input("select at from t"), show("read"), time_zone="Europe/Paris").rows,
        [("2024-07-01T12:00:00+02:00",)],
    )


def test_nothing_is_rounded_or_cut(db):
    db.sql("create table t (id int, n int, price decimal(9,2), day date)")
    source = rows(
        "id:int n:decimal price:double day:timestamp",
        (1, "2.0", 1.5, "2024-03-05T00:00:00Z"),
        (2, "2.5", 1.5, None),
        (3, "2", 1.005, None),
        (4, "2", 1, "2024-03-05T10:00:00Z"),
    )
    refused = run(source, db.output(), show("load.reject")).records
    same([(row["id"], row["column"]) for row in refused], [(2, "n"), (3, "price"), (4, "day")])
    same(db.read("select * from t"), [(1, 2, "1.50", "2024-03-05")])
    run(rows("id:int price:decimal", (5, "1.005")), db.output(), status=1).says("line 1", "price: 1.005")
    run(rows("id:int day:timestamp", (6, "2024-03-05T10:00:00Z")), db.output(conversion="lenient"))
    db.has("select day from t where id = 6", "2024-03-05")


def test_exact_numbers_are_not_rounded_to_reals(db):
    db.sql("create table t (n double precision, d double precision)")
    given = (2**53 + 1, "1"), (1, "0.12345678901234567891"), (2**53, "1234567.890000000000000")
    done = run(rows("n:long d:decimal", *given), db.output(), show("load.reject"))
    same([row[0] for row in done.rows], [2**53 + 1, 1])
    same(db.read("select * from t", "n:long d:decimal:scale=2"), [(2**53, "1234567.89")])


def test_doubles_and_text_are_not_rounded_to_reals(db):
    single = {"mariadb": "float", "sqlite": None}.get(db.product, "real")
    db.sql(f"create table t (id int, d double precision, r {single or 'real'})")
    fitting = [("0.1", 0.1), ("0.10000000000000001", 0.10000000149011612), ("1e300", 1e30), ("", None)]
    misfits = [("0.12345678901234567891", 1), ("9007199254740993", 1), ("1e-999", 1)]
    misfits += [("1", 1234567.89), ("1", 1e-60)] if single else []
    source = rows("id:int d r:double", *((n, *row) for n, row in enumerate(fitting + misfits)))
    done = run(source, db.output(), show("load.reject"))
    same([row["id"] for row in done.records], list(range(len(fitting), len(fitting + misfits))))
    source = rows("id:int r", (9, "1234567.89"))
    run(source, db.output(), status=int(bool(single))).says("would be rounded" if single else "")
    run(source, db.output(conversion="lenient"))
    if db.product == "mariadb":
        db.sql("create table u (r double(9,2))")
        done = run(rows("r:double", 1.25, 1.005), db.output(table="u"), show("load.reject"))
        same([row["r"] for row in done.records], ["1.005"])


def test_bytes_are_stored_in_a_text_column_as_text(db):
    db.sql("create table t (said varchar(20))")
    run(rows("said:bytes", "é1".encode().hex()), db.output())
    same(db.read("select said from t", "said:string"), [("é1",)])
    if db.product != "sqlite":
        same(len(run(rows("said:bytes", "FF", "41"), db.output(), show("load.reject")).rows), 1)


def test_no_part_of_a_password_is_shown(db):
    if db.product == "sqlite":
        return
    server = db.server
    bare = f"{server.name}://{server.host}:{server.port}/{server.database}"
    logins = [{"url": db.url, "user": "sesame2", "password": "sesame"}]
    if db.driver != "odbc":
        queries = "password=open&sesame=1", "password=open&sslmode=sesame", "user=sesame2&password=sesame"
        logins += [{"url": f"{bare}?{query}"} for query in queries]
    for login in logins:
        assert "sesame" not in run(db.input("select 1", **login), show("read"), status=1).says("connect").err


def test_a_timestamp_keeps_its_day_and_its_hour(db):
    db.sql("create table t (id int, said varchar(40), at time)")
    given = (
        (1, "2024-10-27T00:30:00Z", None),
        (2, None, "2024-03-05T10:00:00Z"),
        (3, "2024-10-27T01:30:00Z", None),
    )
    source = rows("id:int said:timestamp at:timestamp", *given)
    run(source, db.output(die_on_error="false"), time_zone="Europe/Paris").says("show twice", "has a date")
    db.has("select id from t", 3)


def test_the_ends_of_time_never_become_other_instants(db):
    ends = "0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z"
    run(rows("id:int at:timestamp", *enumerate(ends)), db.output(table_action="create"))
    for zone in "America/New_York", "Europe/Paris":
        read = db.input("select * from t order by id", stored_zone="UTC", die_on_error="false")
        run(
            read,
            db.output(source="read", table="u", table_action="replace", stored_zone="UTC"),
            time_zone=zone,
        )
        kept = db.read("select * from u order by id")
        assert set(kept) <= set(enumerate(ends)) and (len(kept) == 2 or db.driver == "odbc"), kept


def test_text_goes_into_typed_columns(db):
    db.sql("create table t (id int, price decimal(9,2), day date, flag boolean, note varchar(9))")
    Path("in.csv").write_text("ID;Price;Day;Flag;Note\n1;1.5;2024/03/05;true;a\n2;;;;\nx;1;;;\n")
    done = run(element("file-input-delimited", id="rows", file="in.csv"), db.output(), show("load.reject"))
    same([row["record"] for row in done.records], [4])
    same(
        db.read("select * from t order by id"),
        [(1, "1.50", "2024-03-05", True, "a"), (2, None, None, None, "")],
    )


def test_declared_columns_convert_exactly(db):
    db.sql(
        "create table t (id int, price decimal(9,2)); insert into t values (1, 2.00), (2, 2.75), (3, null)"
    )
    query = "select price, id from t order by id"
    done = run(db.input(query, "ID price:int:default=7", die_on_error="false"), show("read"))
    same(done.says("row 2 of read", "2.75").rows, [("1", 2), ("3", 7)])
    same(
        db.read(query, "a:int b:double", match="position", conversion="lenient"),
        [(2, "1.0"), (2, "2.0"), (None, "3.0")],
    )
    same(db.read("select sum(price) as total from t", "total:decimal:scale=2"), [("4.75",)])
    run(db.input(query, "prize"), show("read"), status=1).says('no column "prize"', '"price"')
    run(db.input("select id, id from t"), show("read"), status=1).says("two columns named id")


# SQL


def test_names_are_quoted(db):
    names = ["ACCT-ID", "order", 'a"b`c', "x y; --?"]
    declared = "".join(element("column", name=name) for name in names)
    Path("in.csv").write_text("1,2,3,4\n")
    source = element("file-input-delimited", declared, id="rows", file="in.csv", header="false")
    table = '"select.x`y"'
    run(source, db.output(table=table, table_action="replace", action="upsert", keys="ACCT_ID"))
    done = run(element("database-input", id="read", url=db.url, table=table), show("read"))
    same(done.records, [dict(zip(names, "1234"))])


def test_values_stay_values(db):
    db.sql("create table t (id int, a varchar(200), b varchar(200))")
    texts = [AWKWARD, "'); drop table t; --", "\\'); delete from t; --", "end\\"]
    sql = "insert into t values (${id}, ${text}, '<${text}>') -- it's ${text}"
    done = run(rows("id:int text", *enumerate(texts)), db.statement(sql, source="rows"))
    same(done.steps["do"]["counts"], {"changed in the database": 4})
    db.has("select a, b from t order by id", *[(text, f"<{text}>") for text in texts])
    for number, text in enumerate(texts):
        contexts = element("context", name="text") + element("context", name="table", default="t")
        query = db.quoted('select id from "${table}"') + " where a = ${text} and b = '<${text}>' and id < ?;"
        read = db.input(query, "id:int", element("parameter", value="2 + 7"))
        same(run(contexts, read, show("read"), options=("-c", f"text={text}")).rows, [(number,)])


def test_pasted_rows_stay_in_their_strings(db):
    db.sql("create table t (a varchar(50))")
    sql = "insert into ${table} values ('${text}')"
    steps = (
        rows("text", "a", "it''s", "b'), ('c"),
        db.statement(sql, source="rows", paste="true"),
        show("do.reject"),
    )
    done = run(element("context", name="table", default="t"), *steps)
    assert "would end the string" in done.records[0]["reason"]
    db.has("select a from t order by a", "a", "it's")
    whole = element("context", name="sql", default="select count(*) as n from t"), db.input("${sql}", "n:int")
    same(run(*whole, show("read")).rows, [(2,)])


def test_a_script_happens_whole_or_not_at_all(db):
    db.sql("create table t (id int primary key)")
    run(db.statement("insert into t values (1); insert into t values (2); -- done"))
    run(db.statement("insert into t values (3); insert into t values (1)"), status=1)
    twice = "insert into t values (${id} + 100); insert into t values (${id});"
    done = run(rows("id:int", 4, 2, 5), db.statement(twice, source="rows"), show("do"), show("do.reject"))
    same([(row["id"], "reason" in row) for row in done.records], [(4, False), (2, True), (5, False)])
    db.has("select id from t order by id", 1, 2, 4, 5, 104, 105)
    run(db.statement("drop table u", die_on_error="false"), db.statement("delete from t", id="next"))
    db.has("select count(*) from t", 0)


def test_some_statements_run_outside_a_transaction(db):
    run(db.statement("create database other; " if db.product == "mariadb" else "vacuum"))
    run(
        db.statement("create table t (id int)"),
        db.statement("begin; insert into t values (1); commit", id="own"),
    )
    run(db.statement("begin; insert into t values (2)"), status=1).says("does not commit")
    db.has("select id from t", 1)


def test_columns_of_the_table_can_be_described(db):
    inside = (
        element("column", name="key", of="id", definition="smallint"),
        element("column", name="name", sql="upper(?)"),
        element("column", name="first", of="name", write="insert"),
        element("column", name="seen", sql="7", definition="int", write="update"),
    )
    load = db.output(*inside, table_action="create-if-missing", action="upsert", keys="id")
    run(rows("id:int name", (1, "a"), (2, "b")), load)
    run(rows("id:int name", (2, "c")), load)
    db.has("select * from t order by 1", (1, "A", "a", None), (2, "C", "b", 7))


# Actions


def model(action, table, given):
    """What writing the rows one by one does. Gives the rows that are refused, and those that change nothing."""
    refused, idle = [], []
    for key, value, code in given:
        verb = {0: "skip", 2: "delete"}.get(code, "upsert") if action == "apply-changes" else action
        known = key in table
        if verb == "skip" or (
            known if verb == "insert-missing" else not known and verb in ("update", "delete")
        ):
            idle.append(key)
        elif verb == "delete":
            del table[key]
        elif value < 0 or (verb == "insert" and known):
            refused.append((key, value))
        else:
            table[key] = value
    return refused, idle


def test_each_action_equals_a_loop_over_its_rows(db):
    rng = random.Random(7)
    db.sql("create table t (id int primary key, v int check (v >= 0))")
    table = {}
    for action in ("insert", "update", "delete", "upsert", "apply-changes", "insert-missing"):
        for setting in SETTINGS:
            bad = rng.choice((0, 0.02, 0.5))
            given = [
                (rng.randrange(400), -1 if rng.random() < bad else rng.randrange(99), rng.randrange(4))
                for _ in range(150)
            ]
            has_codes = action == "apply-changes"
            source = rows("id:int v:int" + " change_code:int" * has_codes, *given)
            done = run(source, db.output(action=action, keys="id"), show("load.reject"), options=setting)
            refused, idle = model(action, table, given)
            same([row[:2] for row in done.rows], refused)
            same((done.steps["load"]["filtered"], done.steps["load"]["NB_LINE"]), (len(idle), len(given)))
            db.has("select id, v from t order by id", *sorted(table.items()))


def test_a_row_cannot_count_on_a_later_one(db):
    """Each time the first row is refused, though the second would make way for it."""
    declared = "id:int boss:int mail change_code:int"
    unique, boss = "unique (mail)", "foreign key (boss) references t (id)"
    for constraints, action, given in (
        ([boss], "insert", [(2, 3, "b", 1), (3, None, "c", 1)]),
        ([unique], "upsert", [(2, None, "a", 1), (1, None, "b", 3)]),
        ([unique], "apply-changes", [(2, None, "a", 1), (1, None, "a", 2)]),
        ([unique, boss], "upsert", [(1, 3, "b", 3), (3, None, "c", 1)]),
    ):
        db.sql(f"""drop table if exists t;
            create table t (id int primary key, boss int, mail varchar(9), {", ".join(constraints)});
            insert into t values (1, null, 'a')""")
        others = [(n // 2, None, f"m{n}", 1) for n in range(20, 220, 2 if action == "insert" else 1)]
        load = db.output(action=action, keys="id", leave_out="change_code")
        done = run(rows(declared, *given, *others), load, show("load.reject"))
        same([row[:4] for row in done.rows], given[:1])
        db.has(
            "select count(*), max(mail) from t where id in (10, 11)",
            (2, "m22" if action == "insert" else "m23"),
        )


def test_an_upsert_needs_no_index_and_counts(db):
    db.sql("create table t (k varchar(9), v int); insert into t values ('old', 0), ('old', 1)")
    source = rows("k v:int", ("new", 1), ("old", 2), ("new", 3), (None, 4))
    keys = " + ' ' + ".join(
        f'globalMap.get("load_NB_LINE_{key}")' for key in ("INSERTED", "UPDATED", "DELETED", "REJECT")
    )
    counts = element("java", f'System.out.println("" + {keys});')
    done = run(source, db.output(action="upsert", keys="k", die_on_error="false"), counts)
    same(done.says("k: the key is null").out, "1 3 0 1\n")
    db.has("select k, v from t order by k", ("new", 3), ("old", 2), ("old", 2))
    run(
        rows("k v:int", ("none", 1)), db.output(action="update", keys="k", unmatched="reject"), status=1
    ).says("no row with")


def test_changes_can_be_applied_twice(db):
    before = rows("id:int v", (1, "a"), (2, "b"), (3, "c"), id="before")
    run(before, db.output(source="before", table_action="create", keys="id"))
    capture = element(
        "change-capture",
        id="changes",
        before="before",
        after="rows",
        keys="id",
        code_column="op",
        delete_code=9,
    )
    for _ in range(2):
        after = rows("id:int v", (1, "a"), (3, "C"), (4, "d"))
        run(before, after, capture, db.output(source="changes", action="apply-changes", keys="id"))
        db.has("select * from t order by id", (1, "a"), (3, "C"), (4, "d"))


def test_table_actions(db):
    def load(action, *values, status=0):
        return run(rows("id:int", *values), db.output(table_action=action), status=status)

    load("none", status=1)
    load("drop-and-create", 1, status=1)
    load("create-if-missing")
    load("create", 1, status=1).says("create of t")
    load("create-if-missing", 1)
    load("none", 2)
    db.has("select id from t order by id", 1, 2)
    for number, action in enumerate(("truncate", "clear", "replace", "drop-and-create")):
        load(action, number)
        db.has("select id from t", number)
    run(
        element("file-input-delimited", id="rows", file="missing.csv"),
        db.output(table_action="truncate"),
        status=1,
    )
    db.has("select count(*) from t", 1)
    load("truncate")
    db.has("select count(*) from t", 0)
    run(rows("idd:int", 1), db.output(), status=1).says('t has no column "idd"', '"id"')


# Transactions


def test_a_failure_leaves_every_table_as_it_was(db):
    db.sql("create table t (id int primary key); create table u (id int); insert into t values (-1)")
    source = rows("id:int", *range(3000), 1234)
    for action in ("none", "clear") if db.product == "mariadb" else ("none", "clear", "truncate", "replace"):
        steps = db.output(id="other", table="u"), db.output(table_action=action, keys="id")
        done = run(source, *steps, element("file-output-json", source="rows", file="out.jsonl"), status=1)
        done.says("load: rows.jsonl: line 3001: ")
        db.has("select (select count(*) from u), id from t", (0, -1))
        assert not Path("out.jsonl").exists()


def test_a_parent_is_written_before_its_children(db):
    db.sql(
        "create table parent (id int primary key); create table t (id int, foreign key (id) references parent (id))"
    )
    run(rows("id:int", *range(500)), db.output(id="first", table="parent"), db.output(), options=SETTINGS[2])
    done = run(rows("id:int", 1, 500, 2), db.output(), show("load.reject"))
    same([row[0] for row in done.rows], [500])
    db.has("select count(*) from t", 502)


def test_two_writers_of_one_table_take_turns(db):
    db.sql("create table t (k int, v int)")
    source = rows("k:int v:int", (1, 1), (2, 2), (1, 3))
    run(source, db.statement("delete from t where k = ${k}", source="rows"), db.output())
    db.has("select k, v from t order by k", (1, 3), (2, 2))


def test_a_subjob_reads_the_table_that_it_writes(db):
    run(rows("id:int pad", *((n, "x" * 400) for n in range(5000))), db.output(table_action="create"))
    for action, count in (("none", 10000), ("replace", 10000), ("truncate", 10000)):
        read = db.input("select * from t", "" if action == "replace" else "id:int pad")
        done = run(read, db.output(source="read", table_action=action))
        assert done.steps["read"]["spilled"] > 0
        db.has("select count(*), sum(id) from t", (count, 4999 * count // 2))


def test_a_lookup_finds_the_table_that_its_subjob_makes(db):
    lookup = element("lookup", element("key", column="id", value="rows.id"), source="read", join="inner")
    steps = (
        db.input("select id from t", "id:int"),
        element("map", lookup, element("output", name="new", catch="unmatched"), id="m", source="rows"),
        db.output(source="m.new", table_action="create-if-missing"),
    )
    run(rows("id:int", 1), *steps)
    run(rows("id:int", 1, 2), *steps)
    db.has("select id from t order by id", 1, 2)


def test_each_turn_commits_alone(db):
    db.sql(
        "create table t (id int); insert into t values (1), (2), (3); create table u (n int check (n < 3))"
    )
    each = element("trigger", source="read", on="each", to="do")
    run(
        db.input("select id from t order by id"),
        each,
        db.statement("insert into u values (${read.id})"),
        status=1,
    )
    db.has("select n from u order by n", 1, 2)


def test_a_turn_within_a_writer(db):
    db.sql("create table t (id int); create table u (id int)")
    steps = (
        rows("id:int", 1, 2),
        db.output(),
        element("trigger", source="load", on="each", to="do"),
        db.statement("insert into u values (${load.id})"),
        element("filter", id="last", source="rows", condition="id == 2"),
        element("die", source="last", message="gave up"),
    )
    done = run(*steps, status=None).says("one writer at a time" if db.product == "sqlite" else "gave up")
    db.has("select count(*) from t", 0)
    db.has("select id from u order by id", *(() if "one writer" in done.err else (1, 2)))


def test_a_shared_connection(db):
    db.sql("create table t (id int primary key)")
    commit, rollback, close = (
        element(f"database-{end}", connection="db") for end in ("commit", "rollback", "close")
    )

    def load(name, *values, **given):
        return rows("id:int", *values, id=name) + db.output(
            id=f"load_{name}", source=name, connection="db", **given
        )

    count = db.input("select count(*) as n from t", "n:int", connection="db") + show("read")
    same(
        run(db.connection(), load("a", 1), rollback, load("b", 2), load("c", 3), count, commit, close).rows,
        [(2,)],
    )
    db.has("select id from t order by id", 2, 3)
    run(db.connection(), load("a", 4), status=1).says("db: changes to", "never committed")
    run(db.connection(), load("a", 4), close, status=1).says("never committed")
    run(db.connection(uncommitted="discard"), load("a", 4)).says("warning", "never committed")
    run(db.connection(), close, load("a", 4), status=1).says("db is not open")
    db.has("select count(*) from t", 2)
    run(db.connection(uncommitted="commit"), load("a", 5))
    run(db.connection(auto_commit="true"), load("a", 6), load("b", 7, 6), status=1)
    db.has("select id from t order by id", 2, 3, 5, 6)


def test_a_job_does_not_wait_for_itself_for_ever(db):
    db.sql("create table t (id int primary key); insert into t values (1)")
    hold = db.connection(), db.statement("update t set id = 2", id="hold", connection="db")
    postgresql = db.product == "postgresql"
    if db.product != "sqlite":
        ask = db.input("show lock_timeout" if postgresql else "select concat(@@lock_wait_timeout, 's') as s")
        same(run(*hold, ask, show("read"), element("database-rollback", connection="db")).rows, [("20s",)])
    hurry = {"postgresql": "set lock_timeout = 10;", "mariadb": "set innodb_lock_wait_timeout = 0;"}
    wait = db.statement(hurry.get(db.product, "") + "update t set id = 3", die_on_error="false")
    Path("child.xml").write_text(element("job", wait, name="child", format=1))
    for step in wait, element("run-job", file="child.xml"):
        run(*hold, step, status=1).says("one database-connection")
    db.has("select id from t", 1)


def test_a_query_does_not_block_another_connection_of_its_job(db):
    run(rows("id:int", *range(50)), db.output(table_action="create"))
    turn = db.statement("delete from t where id = ${read.id}", connection="db")
    read = db.input("select id from t", "id:int") + element("trigger", source="read", on="each", to="do")
    run(db.connection(auto_commit="true"), read, turn, options=SETTINGS[1])
    db.has("select count(*) from t", 0)


def test_a_failed_subjob_takes_back_its_part_of_a_shared_connection(db):
    db.sql("create table t (id int primary key)")
    steps = (
        db.connection(),
        db.statement("insert into t values (-1)", connection="db"),
        db.input("select nothing from t", "n:int", connection="db") + show("read"),
        rows("id:int", *range(100), 5) + db.output(connection="db"),
        db.statement("insert into t values (-2)", id="more", connection="db"),
        element("database-commit", connection="db"),
    )
    run(*steps, on_failure="continue", options=SETTINGS[1], status=1)
    db.has("select id from t order by id", -2, -1)


def test_a_child_job_shares_a_connection(db):
    db.sql("create table t (id int)")
    child = db.connection(share="main"), db.statement("insert into t values (1)", connection="db")
    Path("child.xml").write_text(element("job", *child, name="child", format=1))
    for end, count in (("rollback", 0), ("commit", 2)):
        calls = element("run-job", file="child.xml") * 2
        run(db.connection(share="main"), calls, element(f"database-{end}", connection="db"))
        db.has("select count(*) from t", count)


run_suite(globals())
