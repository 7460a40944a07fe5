"""Whatever goes wrong in a load, the table stays as it was, the error is clear, and no password shows."""

import contextlib
import itertools
import os
import signal
import socket
import subprocess
import threading
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import servers
from tap import in_folders, open_files, run_tests

PATIENCE = 120
OLD_ROWS = [["-2", "old"], ["-1", "older"]]
OLD_FILE = "as it was\n"

LOAD = """
<job name="load" format="1">
  <context name="database"/>
  <file-input-delimited id="read" file="{file}"><column name="id" type="int"/><column name="note"/></file-input-delimited>
  <database-output id="load" from="read" url="${{database}}" table="notes" table-action="clear" {more}/>
  <file-output-delimited from="load" file="loaded.csv"/>
  {steps}
</job>"""


@dataclass
class Driver:
    database: object
    kind_of_url: str = "url"

    def url(self, relay=None):
        return getattr(relay or self.database, self.kind_of_url)

    def reset(self):
        self.database.sql("""
            drop table if exists notes;
            create table notes (id integer primary key, note varchar(40) not null, check (note <> 'wrong'));
            insert into notes values (-2, 'old'), (-1, 'older')""")
        Path("loaded.csv").write_text(OLD_FILE)

    def is_untouched(self):
        assert self.database.sql("select * from notes order by id") == OLD_ROWS
        assert Path("loaded.csv").read_text() == OLD_FILE

    def has_loaded(self, count):
        assert self.database.sql("select count(*), min(id) from notes") == [[str(count), "0"]]

    @contextlib.contextmanager
    def start(self, job, url=None, **streams):
        Path("job.xml").write_text(job)
        command = [os.environ["MILLRACE"], "run", "job.xml", "-c", f"database={url or self.url()}"]
        command += ["--report", "report.json", "--log-level", "debug"]
        with Path("said").open("w") as said, subprocess.Popen(command, stderr=said, **streams) as process:
            try:
                yield process
            finally:
                process.kill()

    def ends(self, process, statuses, *words):
        status, said = process.wait(PATIENCE), Path("said").read_text()
        assert status in statuses and all(word in said for word in words), (status, said)
        report = Path("report.json").read_text() if Path("report.json").exists() else ""
        assert not hasattr(self.database, "password") or self.database.password not in said + report
        return said

    def run(self, job, status, *words, url=None):
        with self.start(job, url) as process:
            return self.ends(process, [status], *words)


def load(count, *last_lines, more=""):
    lines = [f"{number},note number {number}\n" for number in range(count)]
    Path("notes.csv").write_text("".join(["id,note\n", *lines, *last_lines]))
    return LOAD.format(file="notes.csv", more=more, steps="")


def query(sql):
    return f"""
        <job name="query" format="1">
          <context name="database"/>
          <database-input id="read" url="${{database}}">{sql}</database-input>
          <file-output-delimited from="read" file="loaded.csv"/>
        </job>"""


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.02)


def ended_by(number):
    return [-number, 128 + number]


def a_broken_constraint(driver):
    for line, reason in ("7,twice\n", ("duplicate", "unique")), ("5000,wrong\n", ("constraint",)):
        said = driver.run(load(5000, line, "5001,after\n"), 1, "load: ", "notes.csv", "5002")
        assert any(word in said.lower() for word in reason), said
        driver.is_untouched()


def feed_without_end(pipe):
    with contextlib.suppress(BrokenPipeError):
        pipe.write(b"id,note\n")
        for start in itertools.count(0, 100):
            pipe.write(b"".join(b"%d,%s\n" % (start + n, b"x" * 40) for n in range(100)))


def a_run_that_is_killed_or_stopped(driver):
    job = LOAD.format(file="-", more="", steps='<log-row from="load"/>')
    for number in signal.SIGKILL, signal.SIGTERM:
        with driver.start(job, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
            feeder = threading.Thread(target=feed_without_end, args=[process.stdin], daemon=True)
            feeder.start()
            assert process.stdout.read(1), Path("said").read_text()
            process.send_signal(number)
            process.stdout.read()
            driver.ends(process, ended_by(number))
            feeder.join()  # or it may write to the next pipe that gets this descriptor
        driver.is_untouched()
    driver.run(load(10), 0)
    driver.has_loaded(10)


def a_cut_during_a_load(driver):
    for more, sent in itertools.product(
        ["", 'die-on-error="false"', 'action="upsert" keys="id"'], [20_000, 90_000]
    ):
        with servers.Relay(driver.database, sent=sent) as relay:
            job = load(5000, more=more)
            said = driver.run(job, 1, "load: ", "the connection was lost", url=driver.url(relay))
        assert "unknown" not in said
        driver.is_untouched()


def a_cut_during_the_commit(driver):
    with servers.Relay(driver.database, before=b"COMMIT") as relay:
        driver.run(load(100), 1, "outcome unknown", url=driver.url(relay))
    driver.is_untouched()
    with servers.Relay(driver.database, after=b"COMMIT") as relay:
        driver.run(load(100), 1, "outcome unknown", url=driver.url(relay))
    driver.has_loaded(100)
    assert Path("loaded.csv").read_text() == OLD_FILE


def a_cut_during_a_query(driver):
    driver.run(load(5000), 0)
    Path("loaded.csv").write_text(OLD_FILE)
    for sql in "select * from notes", "select * from notes where id >= ${0}":
        with servers.Relay(driver.database, received=80_000) as relay:
            driver.run(query(sql), 1, "read: ", "the connection was lost", url=driver.url(relay))
        assert Path("loaded.csv").read_text() == OLD_FILE


def count_running(database, words):
    running = {
        "postgresql": "pg_stat_activity where state = 'active' and pid <> pg_backend_pid() and query",
        "mariadb": "information_schema.processlist where id <> connection_id() and info",
    }
    return int(database.sql(f"select count(*) from {running[database.name]} like '%{words}%'")[0][0])


def stop_while_running(driver, job, words):
    """The server gives the statement up too."""
    with driver.start(job) as process:
        wait_until(lambda: count_running(driver.database, words) or process.poll() is not None)
        process.terminate()
        driver.ends(process, ended_by(signal.SIGTERM))
    wait_until(lambda: not count_running(driver.database, words))


def a_signal_during_a_query(driver):
    sleep = "pg_sleep" if driver.database.name == "postgresql" else "sleep"
    stop_while_running(driver, query(f"select {sleep}(1000) as slept"), "sleep(1000)")
    driver.is_untouched()


def a_signal_while_rows_are_locked(driver):
    with subprocess.Popen(
        driver.database.client(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as other:
        other.stdin.write(b"begin; update notes set note = 'held'; select 'ready';\n")
        assert other.stdout.readline() == b"ready\n"
        stop_while_running(driver, load(10), "DELETE FROM")
    driver.is_untouched()


def a_signal_during_an_endless_query(driver):
    endless = "with recursive n(i) as (select 1 union all select i from n) select count(*) as c from n"
    with driver.start(query(endless)) as process:
        wait_until(lambda: str(driver.database.path) in open_files(process))
        process.terminate()
        driver.ends(process, ended_by(signal.SIGTERM))
    driver.is_untouched()


def elsewhere(driver, port):
    database = driver.database
    return driver.url(type(database)(database.folder, port, database.password))


def a_signal_while_the_server_is_silent(driver):
    with socket.create_server((servers.HOST, 0)) as silent:
        silent.settimeout(PATIENCE)
        with driver.start(load(1), elsewhere(driver, silent.getsockname()[1])) as process, silent.accept()[0]:
            process.terminate()
            driver.ends(process, ended_by(signal.SIGTERM))


def a_failed_login(driver):
    password = driver.database.password
    said = driver.run(load(1), 1, "cannot connect", "ann", url=driver.url().replace(password, f"{password}x"))
    assert "password" in said, said
    driver.run(load(1), 1, "cannot connect", "nowhere", url=driver.url().replace(servers.DATABASE, "nowhere"))
    with socket.socket() as closed:
        closed.bind((servers.HOST, 0))
        driver.run(load(1), 1, "cannot connect", url=elsewhere(driver, closed.getsockname()[1]))
    driver.is_untouched()


EVERYWHERE = [a_broken_constraint, a_run_that_is_killed_or_stopped]
WITH_A_SERVER = [
    a_cut_during_a_load,
    a_cut_during_the_commit,
    a_cut_during_a_query,
    a_signal_during_a_query,
    a_signal_while_rows_are_locked,
    a_signal_while_the_server_is_silent,
    a_failed_login,
]


def try_out(test, driver):
    driver.reset()
    test(driver)


with servers.sqlite() as sqlite, servers.postgresql() as postgresql, servers.mariadb() as mariadb:
    plan = [
        ("SQLite", Driver(sqlite), [*EVERYWHERE, a_signal_during_an_endless_query]),
        ("PostgreSQL", Driver(postgresql), EVERYWHERE + WITH_A_SERVER),
        ("MariaDB", Driver(mariadb), EVERYWHERE + WITH_A_SERVER),
        ("ODBC", Driver(postgresql, "odbc_url"), EVERYWHERE + WITH_A_SERVER),
    ]
    run_tests(
        in_folders(
            {
                f"test_{name}:_{test.__name__}": partial(try_out, test, driver)
                for name, driver, tests in plan
                for test in tests
            }
        )
    )
