"""A preview changes nothing outside itself, and reaches a server only when it is told to."""

import http.server
import os
import threading
from pathlib import Path
from xml.sax.saxutils import escape

import servers
import tap
from designing import ask, job

# They only print, or run code and jobs whose effects a preview refuses one by one.
CONTAINED = {"java", "java-flex", "java-row", "log-row", "run-job", "warn"}
# Of the families that touch the world, the components that only look at it.
LOOKING = {
    *(
        "database-connection",
        "database-input",
        "file-compare",
        "file-exists",
        "file-properties",
        "file-row-count",
    ),
    *("ftp-close", "ftp-connection", "ftp-exists", "ftp-list", "xml-validate"),
}
ROWS = '<loop id="n" last="2"/>'
FILE_CALLS = [
    'new java.io.File("new").createNewFile();',
    'new java.io.File("new/deep").mkdirs();',
    'new java.io.File("a.csv").delete();',
    'new java.io.File("a.csv").renameTo(new java.io.File("new"));',
    'new java.io.FileWriter("new").close();',
    'new java.io.PrintWriter("new").close();',
    'try { new java.io.FileOutputStream("a.csv").close(); } catch (Exception e) {}',
    'java.nio.file.Files.writeString(java.nio.file.Paths.get("new"), "x");',
    "Litter.drop();",
]
ROUTINE = '<routine>public class Litter { public static void drop() { new java.io.File("new").mkdir(); } }</routine>'


def preview(output, *steps, **more):
    return ask("preview", **job(*steps), **{"from": output}, **more)


def hindrance(output, *steps, **more):
    obstacle = preview(output, *steps, **more).get("obstacle", {})
    return obstacle.get("kind"), obstacle.get("step")


def snapshot():
    """A folder's time shows a file that has come and gone."""
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in [Path(), *Path().rglob("*")]
    }


def test_each_component_that_touches_the_world_says_so_and_is_refused():
    for component in ask("components")["components"]:
        name = component["name"]
        touches = (
            component["family"] in ("databases", "messages", "network", "system") or "file-output" in name
        )
        assert component["outsideEffects"] or not touches or name in LOOKING, name
        if component["outsideEffects"] and name not in CONTAINED:
            assert hindrance("x", f'<{name} id="x"/>') == ("effect", "x"), name


def test_no_output_of_a_job_full_of_effects_changes_anything():
    Path("in").mkdir()
    for name in ("a.csv", "in/item.csv"):
        Path(name).write_text("v\n1\n")
    Path("child.xml").write_text(job('<file-delete file="a.csv"/>')["text"])
    steps = job(
        ROWS,
        '<log-row id="log" from="n"/><warn id="mind" from="log" message="x"/>',
        '<file-output-delimited id="csv" from="mind" file="out/a.csv"/>',
        '<file-output-excel id="book" from="n" file="out/a.xlsx"/>',
        '<file-touch id="touch" from="n" file="new"/><filter id="touched" from="touch" condition="true"/>',
        '<file-copy id="move" file="a.csv" to="b.csv" move="true"/><temporary-file id="scrap" folder="."/>',
        '<command-input id="lines" script="touch new"/><run-job id="child" file="child.xml"/>',
        '<database-connection id="db" url="sqlite:made/new.db"/>',
        '<database-input id="query" connection="db" query="select 1 as v"/>',
        '<database-output id="table" from="n" url="sqlite:other.db" table="t" table-action="create"/>',
        '<watch-folder id="drop" folder="in"/><file-input-delimited id="item" file="a.csv"/>',
        '<trigger from="drop" on="each" to="item"/><trigger from="move" on="subjob-ok" to="n"/>',
        '<after-job id="last"/><file-delete id="tidy" file="a.csv"/><trigger from="last" on="ok" to="tidy"/>',
    )
    before = snapshot()
    found = {}
    for step in ask("check", **steps)["steps"]:
        for output in {"reject", *(each["name"] for each in step["outputs"])}:
            answer = ask("preview", **steps, **{"from": f"{step['id']}.{output}"}, connect=True)
            found[step["id"], output] = answer.get("obstacle", {}).get("step") or answer["rows"]
            assert snapshot() == before, (step["id"], output)
    assert found["mind", "out"] == [["1"], ["2"]]
    assert [found[name, "out"] for name in ("touched", "item", "child", "query")] == [
        "touch",
        "drop",
        "child",
        "db",
    ]


def test_code_that_changes_files_is_refused_and_other_code_runs():
    Path("a.csv").write_text("text")
    before = snapshot()
    for call in FILE_CALLS:
        assert hindrance("j", ROUTINE, ROWS, f'<java id="j" from="n">{call}</java>') == ("effect", "j"), call
    creates = """<filter id="f" from="n" condition='new java.io.File("new").mkdir()'/>"""
    assert hindrance("f", ROWS, creates) == ("effect", "f")
    reads = """<java-row id="j" from="n"><column name="v"/>System.out.println("hello");
               output_row.v = java.nio.file.Files.readString(java.nio.file.Paths.get("a.csv"));</java-row>"""
    assert preview("j", ROWS, reads)["rows"] == [["text"]] * 2
    assert snapshot() == before


def test_a_child_job_runs_only_if_it_has_no_effect():
    Path("good.xml").write_text(job(ROWS, '<store-output from="n"/>')["text"])
    Path("bad.xml").write_text(job('<file-touch file="new"/>')["text"])
    Path("deep.xml").write_text(job('<run-job file="bad.xml"/>')["text"])
    call = '<run-job id="c" file="{}"><column name="value" type="long"/></run-job>'
    assert preview("c", call.format("good.xml"))["rows"] == [["1"], ["2"]]
    for file in ("deep.xml", "${&quot;bad&quot; + (Math.random() > 2 ? 1 : &quot;&quot;)}.xml"):
        assert hindrance("c", call.format(file)) == ("effect", "c"), file
    assert not Path("new").exists()


def test_a_pipe_is_not_used_up():
    os.mkfifo("pipe")
    for file in ("pipe", "-"):
        assert hindrance("r", f'<file-input-delimited id="r" file="{file}"/>') == ("effect", "r")


def test_a_server_is_reached_only_when_asked():
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"v\n1\n")

        def log_message(self, *_):
            pass

    with http.server.HTTPServer((servers.HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        place = f"{servers.HOST}:{server.server_port}"
        source = f'<file-input-delimited id="r" file="http://{place}/a.csv"/>'
        for step in (
            source,
            f'<ftp-list id="r" url="ftp://{place}/"/>',
            f'<database-input id="r" url="postgresql://{place}/a" table="t"/>',
        ):
            assert hindrance("r", step) == ("server", "r"), step
        assert hindrance("r", f'<http-request id="r" url="http://{place}/"/>', connect=True) == (
            "effect",
            "r",
        )
        assert asked == []
        answer = preview("r", source, connect=True)
        assert (answer["rows"], answer["connects"], asked) == ([["1"]], True, ["/a.csv"])
        server.shutdown()


def query(url, sql, **more):
    return preview(
        "q",
        f'<database-connection id="db" url="{url}" auto-commit="true"/>',
        f'<database-input id="q" connection="db">{escape(sql)}</database-input>',
        connect=True,
        **more,
    )


def check_database(server, url, *changes):
    server.sql("drop table if exists t; create table t (v int); insert into t values (1), (2), (3)")
    answer = query(url, "select v from t order by v;", records=2)
    assert (answer.get("obstacle"), answer["rows"], len(answer["cuts"])) == (None, [["1"], ["2"]], 1)
    for sql in ("delete from t returning v", "commit; delete from t; select 1", "select v into u from t"):
        assert query(url, sql)["obstacle"]["kind"] == "effect", sql
    for sql in changes:
        assert "read" in query(url, sql)["obstacle"]["message"].lower(), sql
    assert server.sql("select count(*) from t") == [["3"]]


def test_sqlite_is_only_read():
    server = servers.SQLite(Path("a.db"))
    check_database(server, server.url, "with u as (select 1) delete from t returning v")
    before = snapshot()
    answer = preview("q", '<database-input id="q" url="sqlite:a.db?journal_mode=wal" table="t"/>')
    assert (len(answer["rows"]), answer["connects"], snapshot()) == (3, False, before)


def test_postgresql_is_only_read():
    with servers.postgresql() as server:
        server.sql("create sequence s")
        for url in (server.url, server.odbc_url):
            check_database(server, url, "select nextval('s')")


def test_mariadb_is_only_read():
    with servers.mariadb() as server:
        server.sql("create sequence s")
        check_database(server, server.url, "select nextval(s)")


tap.run_tests(tap.in_folders(globals()))
