"""What is particular to PostgreSQL: its types, where COPY may stand in for INSERT, and its ways to log in."""

import itertools
import json
import os
import random
import socket
from decimal import Decimal
from pathlib import Path
from unittest import mock
from xml.sax.saxutils import escape

import servers
from tap import in_folders, millrace, parse_lines, patiently, run_tests

# A query with a parameter cannot go inside COPY, nor can rows for a view.
WAYS_TO_READ = ["", " where ${1} = 1"]
WAYS_TO_WRITE = ["t", "v"]


def run(steps, *options, url=None, zone="UTC", status=0):
    steps = steps.replace("URL", 'url="${database}"')
    Path("job.xml").write_text(f'<job format="1" time-zone="{zone}"><context name="database"/>{steps}</job>')
    done = millrace(
        "run", "job.xml", "--quiet", "-c", f"database={url or server.url}", *options, status=status
    )
    assert server.password.encode() not in done.stderr
    return done.stderr.decode()


def lines_of(name):
    return parse_lines(Path(name).read_bytes())


def read(sql, **how):
    said = run(
        f'<database-input id="q" URL>{escape(sql)}</database-input><file-output-json from="q" file="q.jsonl"/>',
        **how,
    )
    return said if how.get("status") else [list(row.values()) for row in lines_of("q.jsonl")]


def write(table, types, rows, *options, more="", **how):
    """The columns are a, b and so on. Gives the reasons of the refused rows."""
    names = "abcdefghijklmnopqrstuvwxyz"
    Path("in.jsonl").write_text("".join(json.dumps(dict(zip(names, row))) + "\n" for row in rows))
    columns = "".join(f'<column name="{name}" type="{kind}"/>' for name, kind in zip(names, types.split()))
    run(
        f"""<file-input-json id="rows" file="in.jsonl">{columns}</file-input-json>
            <database-output id="load" from="rows" URL table="{table}" {more}/>
            <file-output-json from="load.reject" file="refused.jsonl"/>""",
        *options,
        **how,
    )
    return [row["reason"] for row in lines_of("refused.jsonl")]


def new_table(columns, then=""):
    server.sql(f"""
        drop schema public cascade; create schema public;
        create type mood as enum ('glad', 'sad'); create domain positive as numeric(9, 2) check (value > 0);
        create table t ({columns}); create view v as select * from t; {then}""")


def stores(columns, types, rows, expected, **how):
    for table in WAYS_TO_WRITE:
        new_table(columns)
        assert write(table, types, rows, **how) == []
        assert server.sql("select * from t") == expected, (table, server.sql("select * from t"))


def gives(sql, expected, **how):
    for way in WAYS_TO_READ:
        assert read(sql + way, **how) == expected, (way, lines_of("q.jsonl"))


def test_numerics_of_every_shape():
    dice = random.Random(7)
    numbers = ["0", "0.000", "10000", "-9999.9999", "0.00001", "1" + "0" * 70]
    for _ in range(400):
        whole, scale = dice.randrange(10 ** dice.randint(0, 30)), dice.randint(0, 13)
        fraction = f".{dice.randrange(10**scale):0{scale}}" if scale else ""
        numbers.append(f"{'-' if whole and dice.random() < 0.5 else ''}{whole}{fraction}")
    rows = [[number] for number in numbers]
    stores("a numeric", "decimal", rows, rows)
    gives("select a from t", [[Decimal(number)] for number in numbers])


def test_extremes_in_both_formats_of_copy():
    columns = (
        "a smallint, b integer, c bigint, d real, e float8, f boolean, g date, h timestamptz, i bytea, j text"
    )
    types = "short int long float double boolean date timestamp bytes string"
    text = "tab\there\r\n\\N \\. é😀\x01\x08"
    rows = [
        [
            -32768,
            2**31 - 1,
            -(2**63),
            0.5,
            2.5e-300,
            True,
            "0001-01-01",
            "1969-12-31T23:59:59.999999Z",
            "005C0AFF",
            text,
        ],
        [None] * 10,
        [0, -1, 1, -3.0, 0.1, False, "9999-12-31", "2000-01-01T00:00:00Z", "", ""],
    ]
    expected = [
        ["-32768", "2147483647", str(-(2**63)), "0.5", "2.5e-300", "t", "0001-01-01"]
        + ["1969-12-31 23:59:59.999999+00", "\\x005c0aff", text],
        [None] * 10,
        ["0", "-1", "1", "-3", "0.1", "f", "9999-12-31", "2000-01-01 00:00:00+00", "\\x", ""],
    ]
    stores(columns, types, rows, expected)
    exact = parse_lines(json.dumps(rows).encode())[0]
    gives("select * from t", exact)
    server.sql(f"alter role {server.user} set bytea_output = escape")
    gives("select * from t", exact)
    server.sql(f"alter role {server.user} reset all")
    stores(
        f"{columns}, k mood",
        f"{types} string",
        [[*row, "sad"] for row in rows],
        [[*row, "sad"] for row in expected],
    )


def test_types_that_are_text_here():
    columns = "a mood, b integer[], c jsonb, d uuid, e interval, f inet, g time"
    row = [
        "glad",
        "{1,NULL}",
        '{"a": "b\\n"}',
        "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
        "1 day",
        "10.0.0.1",
        "10:30:00",
    ]
    stores(columns, "string " * 7, [row], [row])
    gives("select * from t", [row])
    assert read("select g from t where a = ${'glad'} and d = ${'%s'}".replace("'", '"') % row[3]) == [
        ["10:30:00"]
    ]
    assert "22P02" in write("t", "string", [["cross"], ["sad"]])[0]


def test_domains_and_money_are_exact():
    rows = [["0.01", "-1234567.89"], ["5.50", "0.07"]]
    stores("a positive, b money", "decimal decimal", rows, [["0.01", "-$1,234,567.89"], ["5.50", "$0.07"]])
    gives("select * from t", [list(map(Decimal, row)) for row in rows])
    reasons = write("t", "decimal decimal", [["1.005", "1"], ["-1", "1"], ["1", "1.005"], ["1", "1"]])
    assert [word in reason for word, reason in zip(["1.005", "positive", "1.005"], reasons)] == [True] * 3, (
        reasons
    )


def test_what_is_no_date_here_is_a_bad_row_or_text():
    odd = {"date": ["infinity", "0044-03-15 BC", "12345-01-01"], "timestamp": ["0044-03-15 12:00:00 BC"]}
    odd |= {"timestamptz": ["-infinity", "0044-03-15 12:00:00+00 BC"], "numeric": ["NaN"]}
    for kind, value in ((name, text) for name, texts in odd.items() for text in texts):
        sql = f"select '{value}'::{kind} as a"
        assert value in read(sql, status=1)
        run(f"""<database-input id="q" URL query="{sql}"><column name="a"/></database-input>
                <file-output-json from="q" file="q.jsonl"/>""")
        assert lines_of("q.jsonl") == [{"a": value}]


def test_computed_dates_of_other_years_are_stored():
    new_table("a timestamptz")
    for table, years in itertools.product(WAYS_TO_WRITE, [-2000, -2043, 10000]):
        run(f"""<database-input id="q" URL query="select timestamptz '2000-03-15 12:00Z' as a"/>
                <map id="m" from="q"><output name="o">
                  <column name="a" value='TalendDate.addDate(a, {years}, "yyyy")'/></output></map>
                <database-output from="m.o" URL table="{table}"/>""")
    stored = ["0001-03-15 12:00:00+00 BC", "0044-03-15 12:00:00+00 BC", "12000-03-15 12:00:00+00"]
    assert server.sql("table t") == [[text] for text in stored] * 2


def test_the_session_is_set_up_whatever_the_defaults():
    habits = ["DateStyle='SQL, DMY'", "extra_float_digits=-5", "standard_conforming_strings=off"]
    habits += ["client_encoding=LATIN1", "TimeZone='Asia/Tokyo'"]
    server.sql("".join(f"alter role {server.user} set {habit};" for habit in habits))
    sql = r"select date '2024-03-05' a, 0.1::float8 + 0.2 b, 'é€\n' c, (timestamptz '2024-07-01 10:00Z')::text d"
    try:
        for zone, clock in (
            ("UTC", "10:00:00+00"),
            ("Europe/Paris", "12:00:00+02"),
            ("-0330", "06:30:00-03:30"),
            ("Z", "10:00:00+00"),
        ):
            gives(
                sql,
                [["2024-03-05", Decimal("0.30000000000000004"), "é€\\n", f"2024-07-01 {clock}"]],
                zone=zone,
            )
    finally:
        server.sql(f"alter role {server.user} reset all")
    assert read("select timestamptz '1900-01-01 00:00Z' as a", zone="Europe/Paris") == [
        ["1900-01-01T00:09:21+00:09:21"]
    ]


def test_queries_of_every_form():
    new_table(
        "a int", "insert into t values (1); create procedure p(inout a int) language sql as 'select a + 1'"
    )
    for sql in (
        "table t;",
        "select a from t -- why;",
        "select a from t; -- why",
        "/* ; */ (select a from t)",
        "call p(0)",
    ):
        assert read(sql) == [[1]], sql
    assert read("with n as (insert into t values (2) returning a) select * from n") == [[2]]
    assert read("update t set a = 3 where a = 2 returning a") == [[3]]
    assert read("show standard_conforming_strings") == [["on"]]
    assert read("select substr('abc', ${2}) as a, ${5000000000L} as b") == [["bc", 5000000000]]
    assert "division by zero (SQLSTATE 22012)" in read(
        "select 1 / (9000 - n) from generate_series(1, 9000) n", status=1
    )


def test_statements_that_give_rows_or_notices():
    new_table("a int")
    sql = "drop table if exists none; select generate_series(1, 9999); copy (select 1) to stdout; insert into t values (1)"
    assert run(f'<database-statement URL sql="{sql}"/>') == ""
    assert server.sql("table t") == [["1"]]
    assert "database-output" in run('<database-statement URL sql="copy t from stdin"/>', status=1)


def test_refusals_say_why_whatever_the_batch():
    rows = [[1, "a"], [1, "b"], [2, "long"], [3, "a\0"], [99999, "a"], [4, None], [5, "e"]]
    reasons = ["Key (a)=(1) already exists. (SQLSTATE 23505)", "22001", "22021", "22003", "23502"]
    for table in WAYS_TO_WRITE:
        found = []
        for size in 1, 3, 100:
            new_table("a smallint primary key, b varchar(3) not null")
            found.append(write(table, "int string", rows, "--batch-rows", size))
            assert server.sql("table t") == [["1", "a"], ["5", "e"]]
        assert found[0] == found[1] == found[2], found
        assert [word in reason for word, reason in zip(reasons, found[0])] == [True] * 5, found[0]
    assert "column b" in write("t", "int string", [[9, "long"], [10, "ok"]])[0]


def test_batches_that_queue_up_go_together():
    """Each statement has a transaction id of its own, from its savepoint."""
    refused = {700, 701, 1999, 2000, 3999}
    rows = [[-n if n in refused else n] for n in range(4000)]
    for table in WAYS_TO_WRITE:
        new_table("a int check (a >= 0), turn serial")
        with servers.Relay(server, delay=0.002) as relay:
            reasons = write(
                table, "int", rows, "--threads=3", "--batch-rows=10", "--report=report.json", url=relay.url
            )
        assert [f"(-{n}, " in reason for n, reason in zip(sorted(refused), reasons)] == [True] * 5, reasons
        assert server.sql("select a from t order by turn") == [[str(a)] for [a] in rows if a >= 0]
        assert int(server.sql("select count(distinct xmin::text) from t")[0][0]) < 400
        load = json.loads(Path("report.json").read_text())["steps"][1]
        assert (load["rows_out"]["out"], load["rejected"]) == (3995, 5), load


def test_copy_is_used_only_where_it_means_insert():
    rows = [[1, None], [2, 3], [3, 1]]
    new_table(
        "a int, b int",
        "create table u (like t); create rule r as on insert to t do instead insert into u values (new.*)",
    )
    assert write("t", "int int", rows) == [] and server.sql(
        "select (select count(*) from t), count(*) from u"
    ) == [["0", "3"]]

    new_table("a int primary key, b int references t")
    assert ["23503" in reason for reason in write("t", "int int", rows)] == [True]

    new_table("a int generated always as identity, b int")
    assert "GENERATED ALWAYS" in run(
        '<database-input id="q" URL query="select 7 as a"/><database-output from="q" URL table="t"/>',
        status=1,
    )

    new_table(
        "a int",
        """
        create table p (a int, b int) partition by range (a); create table p1 partition of p default;
        create function f() returns trigger language plpgsql as $$ begin
          if new.a = 2 then raise 'not two' using errcode = 'ZZ001'; end if;
          insert into t select count(*) from p; return null; end $$;
        create trigger f after insert on p1 for each row execute function f()""",
    )
    assert write("p", "int int", rows) == ["not two (SQLSTATE ZZ001)"]
    assert server.sql("table t") == [["1"], ["2"]]

    new_table("a int, b int, c int generated always as identity, how text default current_query()")
    write("t", "int int", rows)
    assert {how for [how] in server.sql("select how from t")} == {
        'COPY "t" ("a", "b") FROM STDIN (FORMAT binary)'
    }


def test_a_user_who_may_only_insert():
    new_table(
        "a numeric(5, 1)",
        f"""
        create user clerk password '{server.password}';
        grant usage on schema public to clerk; grant insert on t to clerk""",
    )
    url = server.url.replace(f"//{server.user}:", "//clerk:")
    assert len(write("t", "decimal", [["1.5"], ["1.55"]], url=url)) == 1
    server.sql("alter table t enable row level security; create policy small on t with check (a < 10)")
    assert ["row-level security" in reason for reason in write("t", "decimal", [["20"], ["2"]], url=url)] == [
        True
    ]
    assert server.sql("table t") == [["1.5"], ["2.0"]]
    assert "permission denied" in read("table t", url=url, status=1)


class Elder(servers.Relay):
    """Makes the server say that it is of version 8, as Redshift does."""

    def alter(self, data):
        start = data.find(b"server_version\0") + len(b"server_version\0")
        return data[:start] + b"8.0.2" + data[start + 5 :] if b"server_version\0" in data else data


def test_a_server_that_only_speaks_the_protocol():
    new_table("a int, how text default current_query()")
    with Elder(server) as relay:
        for table in "t", "public.t", "other":
            assert write(table, "int", [[1]], more='table-action="create-if-missing"', url=relay.url) == []
        assert read("select current_query() like 'select%' as a from other", url=relay.url) == [[True]]
    assert server.sql("select left(how, 6) from t") == [["INSERT"], ["INSERT"]]


def test_ways_to_log_in():
    name = "select current_setting('application_name') || ' ' || current_schema as a"
    assert read(name) == [["millrace public"]]
    assert read(name, url=f"{server.url}?application_name=night&options=-csearch_path%3Dpg_catalog") == [
        ["night pg_catalog"]
    ]
    assert '"colour"' in read(name, url=f"{server.url}?colour=red", status=1)
    assert "SSL" in read(name, url=f"{server.url}?ssl=true", status=1)

    Path("pgpass").write_text(f"*:*:*:{server.user}:{server.password}\n")
    Path("pgpass").chmod(0o600)
    known = {"PGHOST": server.host, "PGPORT": str(server.port), "PGUSER": server.user, "PGPASSFILE": "pgpass"}
    with mock.patch.dict(os.environ, known):
        assert read(name, url=f"postgresql:///{server.database}") == [["millrace public"]]

    with socket.create_server((server.host, 0)) as silent:
        hosts = f"host={server.host},{server.host}&port={silent.getsockname()[1]},{server.port}"
        found = patiently(lambda factor: read(name, url=f"{server.url}?{hosts}&connect_timeout={2 * factor}"))
        assert found == [["millrace public"]]


with servers.postgresql() as server:
    run_tests(in_folders(globals()))
