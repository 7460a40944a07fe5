"""What is particular to ODBC: connection strings, long values, and blocks and arrays of rows."""

import os
import random
from pathlib import Path
from unittest import mock

import servers
from databases import Database, rows, run, same, show
from tap import in_folders, run_tests


def fresh(definition):
    db.sql(f"drop table if exists t; create table t {definition}")


def configured(drivers="", sources=""):
    Path("odbcinst.ini").write_text(drivers)
    Path("odbc.ini").write_text(sources)
    return mock.patch.dict(os.environ, ODBCSYSINI=os.getcwd(), ODBCINI=os.path.abspath("odbc.ini"))


def test_long_values_are_read_whole():
    rng = random.Random(1)
    sizes = [
        *range(250, 260),
        *range(505, 545),
        *range(1020, 1028),
        4000,
        4001,
        32767,
        32768,
        65536,
        1_500_000,
    ]
    sizes += [rng.randrange(9) for _ in range(1100)]
    rng.shuffle(sizes)
    texts = [("aé\U0001f600\n" * size)[:size] for size in sizes]
    given = [(n, text, text, rng.randbytes(len(text)).hex().upper()) for n, text in enumerate(texts)]
    fresh("(id int, a text, b varchar, c bytea)")
    run(rows("id:int a b c:bytes", *given), db.output())
    db.has("select sum(length(a)), sum(length(b)), sum(length(c)) from t", (sum(sizes),) * 3)
    assert db.read("select * from t order by id") == given


def test_decimals_of_any_size_are_exact():
    values = ["0.000000000000000000000000000000123", "-" + "9" * 400 + ".5", "1.10"]
    fresh("(id int, n numeric)")
    run(rows("id:int n:decimal", *enumerate(values)), db.output())
    db.has("select n from t order by id", *values)
    same(db.read("select n from t order by id", "n"), [(value,) for value in values])


def test_text_is_not_cut_at_a_nul():
    fresh("(a text)")
    done = run(rows("a", "x", "y\0z", "w"), db.output(), show("load.reject"))
    same([row["a"] for row in done.records], ["y\0z"])


def test_a_comment_swallows_no_row_of_an_array():
    fresh("(id int)")
    run(
        rows("id:int", *range(9)), db.statement("insert into t -- each\nvalues (${id}) -- row", source="rows")
    )
    db.has("select count(*) from t", 9)


def test_a_query_is_read_through_a_cursor():
    query = "select count(*) > 0 as streams from pg_cursors"
    same(db.read(query), [(True,)])
    same(db.read("-- a note\n/* and more */ " + query), [(True,)])
    for count in 1999, 2000, 4001:
        same(db.read(f"select n from generate_series(1, {count}) as n"), [(n + 1,) for n in range(count)])
    fresh("(id int)")
    same(db.read("with made as (insert into t values (1) returning id) select * from made"), [(1,)])
    with servers.Relay(db.server, received=200_000) as relay:
        long = db.input("select n from generate_series(1, 90000) as n", url=relay.odbc_url)
        run(long, show("read"), status=1).says("the connection was lost")
    failing = "select 1 / (5000 - n) as n from generate_series(1, 9000) as n"
    run(db.input(failing), show("read"), status=1).says("division by zero", "SQLSTATE 22012")


def test_a_password_stays_one_value_and_is_never_shown():
    password = "a;b}c{ =+%41é"
    db.sql(f"create role odd login password '{password}'")
    bare = db.url.replace(f"Uid={db.server.user};Pwd={db.server.password}", "")
    for url in bare, db.url:
        same(db.read("select current_user as name", url=url, user="odd", password=password), [("odd",)])
    written = password.replace("}", "}}")
    same(db.read("select 1 as n", url=f"{bare};UID=odd;PWD={{{written}}}"), [(1,)])
    done = run(db.input("select 1", url=f"{bare};UID=hidden;PWD=hidden"), show("read"), status=1)
    assert "hidden" not in done.says("authentication failed").err
    for url in f"{bare};UID=odd PWD=hidden", "odbc:Driver={Unclosed;Pwd=hidden":
        done = run(db.input("select 1", url=url, password="wrong"), show("read"), status=1)
        assert "hidden" not in done.says("***").err
    run(db.input("select 1", url=f"{bare};UID=odd;PWD=a"), show("read"), status=1).says(
        "authentication failed"
    )


def test_a_data_source_by_its_name():
    server = db.server
    source = f"[shop]\nDriver=PostgreSQL\nServername={server.host}\nPort={server.port}\nDatabase={server.database}\n"
    with configured("[PostgreSQL]\nDriver=psqlodbcw.so\n", source):
        url = f"odbc://{server.user}:{server.password}@shop"
        same(db.read("select count(*) > 0 as streams from pg_cursors", url=url), [(True,)])
        run(db.input("select 1", url="odbc://other"), show("read"), status=1).says("not found")


def test_the_driver_keeps_no_log_of_the_rows():
    """Debian's settings of the driver ask for one."""
    with configured(f"[PostgreSQL Unicode]\nDriver=psqlodbcw.so\nCommLog=1\nLogdir={Path.cwd()}\n"):
        for url, is_logged in (db.url, False), (db.url + ";CommLog=1", True):
            db.read("select 'private'", url=url)
            same(any("private" in log.read_text() for log in Path().glob("*.log")), is_logged)


def test_a_scheme_finds_its_driver():
    """Vertica's keywords are also those of PostgreSQL's driver."""
    url = db.server.url.replace("postgresql:", "vertica:")
    with configured():
        run(db.input("select 1", url=url), show("read"), status=1).says("Install Vertica's", "?driver=")
    with configured(
        "[Vertica 9]\nDriver=none.so\n[Vertica 24]\nDriver=psqlodbcw.so\n[Ours]\nDriver=psqlodbcw.so\n"
    ):
        same(db.read("select current_database() as name", url=url), [("shop",)])
        query = "select current_setting('application_name') as name"
        same(db.read(query, url=url + "?driver=Ours&pqopt=application_name%3Da;b"), [("a;b",)])


with servers.postgresql() as started:
    db = Database("odbc", started)
    run_tests(in_folders(globals()))
