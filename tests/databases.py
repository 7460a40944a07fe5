"""Small jobs against a database, and one suite of tests for every driver.

A test takes a `Database`. It may make the tables t, u and parent, which are gone before the next.
"""

import contextlib
import json
import os
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import servers
import tap

SETTINGS = (("--threads=2",), ("--threads=1", "--batch-rows=3"), ("--threads=4", "--batch-rows=64"))


def element(tag, *inside, **given):
    """A keyword is an attribute, with _ for -. `source` is `from`."""
    names = {key: "from" if key == "source" else key.replace("_", "-") for key in given}
    listed = "".join(f" {names[key]}={quoteattr(str(value))}" for key, value in given.items())
    return f"<{tag}{listed}>{''.join(inside)}</{tag}>"


def columns(declared):
    """From "id:long price:decimal:scale=2"."""
    parts = [(*column.split(":"), *(() if ":" in column else ("string",))) for column in declared.split()]
    return "".join(
        element("column", name=name, type=kind, **dict(pair.split("=") for pair in rest))
        for name, kind, *rest in parts
    )


def rows(declared, *values, id="rows"):
    """A step that gives those rows. Decimals and dates are text, and bytes hexadecimal."""
    names = [column.split(":")[0] for column in declared.split()]
    tuples = (row if isinstance(row, tuple) else (row,) for row in values)
    Path(f"{id}.jsonl").write_text("".join(json.dumps(dict(zip(names, row))) + "\n" for row in tuples))
    return element("file-input-json", columns(declared), id=id, file=f"{id}.jsonl")


def show(source):
    return element("file-output-json", source=source, file="-")


class Outcome:
    def __init__(self, done):
        self.out, self.err = done.stdout.decode(), done.stderr.decode()
        self.records = [json.loads(line, parse_float=str) for line in self.out.split("\n") if line[:1] == "{"]
        self.rows = [tuple(record.values()) for record in self.records]
        report = Path("report.json")
        self.steps = {s["id"]: s for s in json.loads(report.read_text())["steps"]} if report.exists() else {}

    def says(self, *parts):
        for part in parts:
            assert part in self.err, f"{part!r} is not in: {self.err}"
        return self


def run(*steps, options=(), status=0, **job):
    Path("job.xml").write_text(element("job", *steps, name="test", format=1, **job))
    Path("report.json").unlink(missing_ok=True)
    return Outcome(tap.millrace("run", "job.xml", "--report=report.json", *options, status=status))


def same(got, expected):
    assert got == expected, f"\n     got {got!r}\nexpected {expected!r}"


class Database:
    """`driver` is ours, and `product` the server's."""

    def __init__(self, driver, server):
        self.driver, self.server, self.product = driver, server, server.name
        self.url = server.odbc_url if driver == "odbc" else server.url
        self.sql = server.sql

    def _step(self, tag, inside, given):
        return element(tag, *inside, **({} if "connection" in given else {"url": self.url}) | given)

    def input(self, query, declared="", *inside, id="read", **given):
        return self._step("database-input", (escape(query), columns(declared), *inside), given | {"id": id})

    def output(self, *inside, id="load", source="rows", table="t", **given):
        return self._step("database-output", inside, given | {"id": id, "source": source, "table": table})

    def statement(self, sql, *inside, id="do", **given):
        return self._step("database-statement", (escape(sql), *inside), given | {"id": id})

    def connection(self, id="db", **given):
        return element("database-connection", id=id, url=self.url, **given)

    def read(self, query, declared="", **given):
        return run(self.input(query, declared, **given), show("read")).rows

    def has(self, query, *expected):
        """Asks the database's own client."""
        wanted = [row if isinstance(row, tuple) else (row,) for row in expected]
        same(self.sql(query), [[None if cell is None else str(cell) for cell in row] for row in wanted])

    def quoted(self, sql):
        return sql.replace('"', "`") if self.product == "mariadb" else sql


def run_suite(namespace):
    """Runs each test_* for each driver, or for those that MILLRACE_TEST_DRIVERS lists."""
    drivers = os.environ.get("MILLRACE_TEST_DRIVERS", "sqlite postgresql mariadb odbc").split()
    with contextlib.ExitStack() as stack:
        started, tests = {}, {}

        def bind(test, driver):
            def run_one():
                product = "postgresql" if driver == "odbc" else driver
                if product not in started:
                    started[product] = stack.enter_context(getattr(servers, product)())
                started[product].sql(
                    "".join(f"drop table if exists {name};" for name in ("t", "u", "parent"))
                )
                test(Database(driver, started[product]))

            return run_one

        for driver in drivers:
            named = {name: bind(test, driver) for name, test in namespace.items() if name.startswith("test_")}
            tests |= {f"{driver}: {name}": test for name, test in tap.in_folders(named).items()}
        tap.run_tests(tests)
