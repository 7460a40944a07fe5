"""What is particular to MariaDB: its types, its lax defaults, and the ways in which rows are sent."""

import os
import socket
import threading

import servers
from databases import Database, element, rows, run, same, show
from tap import in_folders, run_tests

# As arrays, as wide statements, and with nothing sent ahead.
WAYS = ("", "?bulk=false", "?compress=true")


def fresh(definition):
    db.sql(f"drop table if exists t; set default_storage_engine = InnoDB; create table t {definition}")


def refused(source, *inside, **given):
    return run(source, db.output(*inside, **given), show("load.reject")).records


def test_its_own_types_are_read_and_written():
    fresh(
        "(a bigint unsigned, b int unsigned, c tinyint unsigned, d mediumint, e bit(1), f bit(12), g bit(64),"
        " h year, i tinyint(1), j float, k time(3), l enum('x','y'), m binary(2))"
    )
    db.sql(
        f"insert into t values ({2**64 - 1}, {2**32 - 1}, 255, -8388608, 1, 2049, {2**64 - 1},"
        " 2155, 0, 1.1, '-838:59:58.5', 'y', 0x00FF)"
    )
    expected = [
        (2**64 - 1, 2**32 - 1, 255, -8388608, True, 2049, 2**64 - 1, 2155, False, "1.1", "-838:59:58.500", "y", "00FF")
    ]  # fmt: skip
    same(db.read("select * from t"), expected)
    same(db.read("set @a = 1; select * from t"), expected)
    run(db.input("select * from t"), db.output(source="read"))
    same(db.read("select * from t"), expected * 2)
    db.sql("update t set i = 5, j = 1234567")
    same(db.read("select i, j from t limit 1", "i:int j:double"), [(5, "1234567.0")])
    same(refused(rows("i:int", 7)), [])


def test_dates_of_zeros():
    fresh("(d date, m datetime); set sql_mode = ''; insert into t values ('0000-00-00', '0000-00-00')")
    run(db.input("select * from t"), show("read"), status=1).says("0000-00-00")
    same(db.read("select * from t", url=db.url + "?zero-dates=null"), [(None, None)])


def test_a_timestamp_is_an_instant_and_now_is_the_jobs():
    fresh("(id int, at timestamp(6) null)")
    given = ["2024-10-27T02:30:00.000001+02:00", "2024-10-27T02:30:00+01:00", "2024-07-01T00:00:00+02:00"]
    run(rows("id:int at:timestamp", *enumerate(given)), db.output(), time_zone="Europe/Paris")
    db.has("select unix_timestamp(at) from t where id = 0", "1729989000.000001")
    read = run(db.input("select at from t order by id"), show("read"), time_zone="Europe/Paris")
    same(read.rows, [(each,) for each in given])
    moved = db.connection(), db.statement("set time_zone = '-03:30'", connection="db")
    read = db.input("select at from t where id = 2", connection="db")
    same(run(*moved, read, show("read")).rows, [("2024-06-30T22:00:00Z",)])
    ahead = db.input("select timestampdiff(minute, utc_timestamp(), now()) as n")
    same(run(ahead, show("read"), time_zone="Asia/Kolkata").rows, [(330,)])


def test_instants_are_exact_whatever_zone_the_jobs_sql_sets():
    """The server's own zone has summer time."""
    given = ["2024-01-01T00:00:00Z", "2024-07-01T00:00:00Z"]
    for sql in "do 1", "set time_zone = system", """set time_zone = ${"+05:30"}""":
        fresh("(id int, at timestamp null)")
        moved = db.connection(auto_commit="true"), db.statement(sql, connection="db")
        run(*moved, rows("id:int at:timestamp", *enumerate(given)), db.output(connection="db"))
        db.has("select unix_timestamp(at) from t order by id", 1704067200, 1719792000)
        read = db.input("select at from t order by id", connection="db")
        same(run(*moved, read, show("read")).rows, [(each,) for each in given])


def test_nothing_is_cut_though_the_server_is_lax():
    declared = "id:int text n:int year:int x:double"
    given = [(n, "abc", 1, 2000, 1.0) for n in range(300)]
    odd = {
        7: (1, "abcd"),
        50: (1, "abc  "),
        51: (1, "\U0001f600"),
        120: (2, 999),
        200: (3, 70),
        299: (4, 0.125),
    }
    for number, (place, value) in odd.items():
        given[number] = (*given[number][:place], value, *given[number][place + 1 :])
    half = element("column", name="x", sql="? / 2")
    for way in WAYS:
        fresh("(id int primary key, text varchar(3), n tinyint, year year, x decimal(5,2))")
        for action, inside in ("insert", ""), ("upsert", half):
            found = refused(rows(declared, *given), inside, url=db.url + way, action=action, keys="id")
            same([row["id"] for row in found], list(odd))
            db.has("select count(*), min(text), max(length(text)) from t", (294, "abc", 3))
    same(refused(rows("id:int x:decimal", (-1, "1.005")), conversion="lenient"), [])
    db.has("select x from t where id = -1", "1.01")


def test_an_update_that_changes_nothing_has_matched():
    fresh("(id int, v int); insert into t values (1, 1), (2, 2)")
    run(rows("id:int v:int", (1, 1), (2, 2)), db.output(action="upsert", keys="id"))
    db.has("select count(*) from t", 2)


def test_a_table_that_is_made_tells_all_keys_apart():
    keys = ["a", "A", "a ", "ä", "\U0001f600", "\U0001f601"]
    run(rows("k", *keys), db.output(table_action="replace", action="upsert", keys="k"))
    same(sorted(db.read("select k from t")), sorted((key,) for key in keys))
    db.has("select engine from information_schema.tables where table_name = 't'", "InnoDB")


def test_rows_stay_within_the_servers_packets():
    given = [(n, "x" * (2**20 if n == 13 else 200_000)) for n in range(20)]
    for way in WAYS:
        fresh("(id int, text longtext)")
        (row,) = refused(rows("id:int text", *given), url=db.url + way)
        assert row["id"] == 13 and "max_allowed_packet" in row["reason"]
        db.has("select sum(length(text)) from t", 19 * 200_000)


def test_a_table_that_cannot_roll_back_gets_no_row_twice():
    db.sql("drop table if exists t; create table t (id int unique) engine = MyISAM")
    source = rows("id:int", *range(50), 7, 50)
    same([row["id"] for row in refused(source)], [7])
    db.has("select count(*) from t", 51)
    db.sql(
        "create table hidden (id int check (id <> 7)) engine = MyISAM; create view v as select * from hidden"
    )
    run(source, db.output(table="v"), show("load.reject"), status=1).says("cannot roll back")
    db.has("select count(*) from hidden", 7)


def test_a_temporary_table_has_rejects_too():
    steps = (
        db.connection(uncommitted="commit"),
        db.statement("create temporary table brief (id int unique)", connection="db"),
        rows("id:int", 1, 2, 1, 3) + db.output(connection="db", table="brief") + show("load.reject"),
    )
    same([row["id"] for row in run(*steps).records], [1])


def test_a_deadlock_commits_none_of_the_rows_that_were_under_way():
    fresh("(id int primary key, v int); insert into t select seq, 0 from seq_1_to_900")
    # The heavier transaction wins.
    script = (
        "delimiter //\nbegin not atomic start transaction; update t set v = -1 where id >= 20 and id < 30;"
        " update t set v = -1 where id > 200; do get_lock('ready', 0);"
        " while not exists (select 1 from information_schema.innodb_lock_waits) do do sleep(0.11); end while;"
        " update t set v = -1 where id = 1; rollback; end//"
    )
    rival = threading.Thread(target=db.sql, args=[script], daemon=True)
    rival.start()
    while db.sql("select is_free_lock('ready')") == [["1"]]:
        assert rival.is_alive()
    source = rows("id:int v:int", *((n, 1) for n in range(1, 150)))
    run(source, db.output(action="update", keys="id"), status=1).says("Deadlock")
    rival.join()
    db.has("select count(*) from t where v <> 0", 0)


def test_procedures_and_their_results():
    fresh("(id int primary key)")
    body = "insert into t values (n); select n as a; select 2 as b, 3 as c; insert into t values (n + 1);"
    run(db.statement(f"create procedure twice (n int) begin {body} end"))
    same(db.read("call twice(10)"), [(10,)])
    same(db.read("call twice(${20})"), [(20,)])
    run(
        rows("n:int", 30, 40),
        db.statement("call twice(${n})", source="rows"),
        db.statement("call twice(50)", id="b"),
    )
    db.has("select count(*) from t", 10)
    run(db.input("call twice(9)"), show("read"), status=1).says("Duplicate entry '10'")


def test_a_query_is_streamed_and_can_be_left():
    endless = db.input("select seq from seq_1_to_1000000000000", "seq:long", connection="db")
    stop = element("filter", id="late", source="read", condition="seq == 5000") + element(
        "die", source="late"
    )
    after = db.input("select 1 as n", id="after", connection="db") + show("after")
    same(run(db.connection(), endless, stop, after, on_failure="continue", status=None).rows, [(1,)])
    same(db.read("select @@net_write_timeout > 86400 as n", "n:int"), [(1,)])


def test_the_server_cannot_ask_for_files():
    fresh("(line text)")
    run(db.statement("load data local infile 'job.xml' into table t"), status=1)
    db.has("select count(*) from t", 0)


def test_options_of_the_url():
    def attempt(url, status=1):
        return run(db.input("select 1 as n", url=url), show("read"), status=status)

    server = db.server
    attempt(db.url.replace("mariadb:", "mysql:"), 0)
    attempt(
        f"mariadb://{server.user}:{server.password}@localhost/{server.database}?socket={server.folder}/socket",
        0,
    )
    attempt(db.url + "?useSSL=false").says("unknown option useSSL")
    attempt(db.url + "?tls=perhaps").says("off, preferred")
    attempt(db.url + "?tls=required").says("TLS")
    attempt(db.url + "?tls=verify-full").says("does not support")
    with socket.create_server((server.host, 0)) as silent:
        attempt(f"mariadb://ann@{server.host}:{silent.getsockname()[1]}/?connect-timeout=1").says(
            "within 1 s"
        )


LAX = "sql-mode=NO_BACKSLASH_ESCAPES,EMPTY_STRING_IS_NULL character-set-server=latin1 default-storage-engine=MyISAM"
os.environ["TZ"] = "America/New_York"  # for the server; a job's zone is its own
with servers.mariadb(*LAX.split(), "max-allowed-packet=1M") as started:
    db = Database("mariadb", started)
    run_tests(in_folders(globals()))
