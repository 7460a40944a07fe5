"""What the steps for databases say before they connect, and what is particular to SQLite."""

import json
import sqlite3
from pathlib import Path

import servers
import tap
from databases import Database, element, rows, run, same, show

DB = Database("sqlite", servers.SQLite(Path("a.db")))


def problems(*steps):
    Path("job.xml").write_text(element("job", *steps, name="test", format=1))
    answer = json.loads(tap.millrace("check", "--json", "job.xml", status=None).stdout)
    return " ".join(problem["message"] for problem in answer["problems"])


def test_check_opens_nothing():
    same(problems(rows("id:int"), DB.output(table_action="create"), DB.input("select 1"), show("read")), "")
    assert not Path("a.db").exists()


def test_check_finds_a_url_that_is_a_blank_context_variable():
    blank = element("context", name="u", default="")
    for url in "${u}", "${context.u}":
        for step in DB.statement("select 1", url=url), element("http-request", url=url):
            assert "url: it is empty" in problems(blank, step)
            same(problems(blank, element("java", 'context.u = "x";'), step), "")


def test_check_finds_a_url_that_is_a_context_variable_without_a_value():
    assert "url: ${u}: u is null" in problems(element("context", name="u"), DB.statement("x", url="${u}"))


def test_check_finds_mistakes():
    source = rows("id:int v")
    for said, *steps in (
        ('needs "keys"', source, DB.output(action="upsert")),
        ('no column "idd". Did you mean "id"?', source, DB.output(action="delete", keys="idd")),
        ("no column to update", source, DB.output(action="update", keys="id, v")),
        ('no column "change_code"', source, DB.output(action="apply-changes", keys="id")),
        ('no column "w"', source, DB.output(element("column", name="w"))),
        ('two columns go to "id"', source, DB.output(element("column", name="id", of="v"))),
        ('no database-connection has the id "rows"', source, DB.output(connection="rows")),
        ('both "url" and "connection"', DB.connection(), DB.statement("x", url=DB.url, connection="db")),
        ('Did you mean "postgresql"?', DB.statement("x", url="postgresq://${1}/x")),
        ("not a URL", DB.statement("x", url="shop.db")),
        ('unknown name "day"', DB.statement("delete from t where d = ${day}")),
        ('expected "}"', DB.statement("delete from t where d = ${1 ")),
        ('either a "query"', DB.input("select 1", table="t")),
        ("stored-zone", DB.statement("x", stored_zone="Mars")),
    ):
        assert said in problems(*steps), (said, problems(*steps))


def test_a_mistyped_password_is_not_shown():
    for url in (
        "postgresql://ann:se/cret@host/db",
        "postgresql://ann:12/cret@host/db",
        "mysql://ann:12#cret@host/db",
        "postgresql:ann:secret@host/db",
        "postgresql:host=host password=secret",
        "postgresql://ann:se@host/cret@host/db",
        "mariadb://host/db&password=secret",
        "mariadb://host/db?user=ann;password=secret",
        "sqlserver://host;PWD=secret",
    ):
        said = str(problems(DB.statement("select 1", url=url)))
        assert "%2F" in said and "cret" not in said, said


def test_a_file_is_found_as_any_other():
    Path("jobs").mkdir()
    statement = DB.statement("create table t (a)", url="${database}")
    context = element("context", name="database", default="sqlite:data/a.db")
    Path("jobs/job.xml").write_text(element("job", context, statement, name="test", format=1))
    for options, made in (
        ((), "jobs/data/a.db"),
        (("-c", "database=sqlite:b.db"), "b.db"),
        (("-c", f"database=sqlite://{Path.cwd()}/c.db?journal_mode=wal"), "c.db"),
        (
            ("-c", "database=postgresql://prod/shop", "--map-path", "postgresql://prod/shop=sqlite:d.db"),
            "d.db",
        ),
    ):
        tap.millrace("run", "jobs/job.xml", *options)
        same(servers.SQLite(Path(made)).sql("select count(*) from t"), [["0"]])
    same(servers.SQLite(Path("c.db")).sql("pragma journal_mode"), [["wal"]])
    run(DB.statement("select 1", url="sqlite:a.db?jornal_mode=wal"), status=1).says("jornal_mode is not")


def test_reading_makes_no_file():
    run(DB.input("select 1"), show("read"), status=1).says("a.db: cannot connect: No such file")
    assert not Path("a.db").exists()


def test_a_database_in_memory_lasts_for_the_job():
    url = "sqlite::memory:"
    steps = DB.statement("create table t (a int)", url=url), rows("a:int", 1), DB.output(url=url)
    same(run(*steps, DB.input("select a from t", url=url), show("read")).rows, [(1,)])


def test_a_lock_is_waited_for():
    DB.sql("create table t (a int)")
    other = sqlite3.connect("a.db", isolation_level=None)
    other.execute("begin immediate")
    run(rows("a:int", 1), DB.output(url="sqlite:a.db?busy_timeout=20"), status=1).says("another connection")
    other.close()


def test_what_sqlite_would_change_is_refused():
    DB.sql("create table t (n numeric, r real)")
    source = rows(
        "n:decimal r:double", ("1234567890123456.7", 1), ("123456789012345678.00", 1), ("0.10", "NaN")
    )
    reasons = [row["reason"] for row in run(source, DB.output(), show("load.reject")).records]
    assert len(reasons) == 2 and "to 15 digits" in reasons[0] and "as null" in reasons[1]
    DB.has("select n from t", 123456789012345678)
    DB.sql("create table u (s string)")
    codes = rows("s", "007", "1.50", "1e3", " 1", "7", "", "0x10", "1 a")
    run(codes, DB.output(table="u", die_on_error="false")).says("007 as a number")
    DB.has("select s from u", 7, "", "0x10", "1 a")


def test_values_of_any_kind_in_any_column():
    DB.sql(
        "create table t (a text, d date); insert into t values (x'ff', 1709596800000), ('é', '2024-03-05')"
    )
    run(DB.input("select a from t"), show("read"), status=1).says("row 1 of read", "FF is not text")
    same(DB.read("select d from t", "d:date", conversion="lenient"), [("2024-03-05",)] * 2)
    same(DB.read("select 1 as n union all select 0.1 + 0.2"), [(1,), ("0.3",)])


def test_a_second_database_that_fails_names_the_first():
    other = servers.SQLite(Path("b.db"))
    other.sql(
        "create table p (id int primary key); create table t (id references p deferrable initially deferred)"
    )
    steps = DB.output(table_action="create"), DB.output(id="second", url=other.url)
    run(rows("id:int", 1), *steps, status=1).says("a.db has committed, but: b.db: the commit failed")
    same(other.sql("select count(*) from t"), [["0"]])


tap.run_tests(tap.in_folders(globals()))
