"""The workloads of databases, beside each database's own client.

Every load goes into a new table without an index. The server syncs its log as by default, and is reached over
TCP. Memory is that of the client alone. A table keeps no order, so results are checked by a sum over lines.
"""

import atexit
import contextlib
import functools
import shutil
import subprocess
import sys
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from inputs import ORDERS
from model import SOURCE, Checksum, Command, Places, Program, Workload

sys.path.append(str(SOURCE / "tests"))
import servers

ORDERS_LINES = Checksum(12885986074938683, 506_817_211)
COLUMNS = {
    "order_id": "bigint",
    "customer_id": "integer",
    "product_id": "integer",
    "order_date": "date",
    "status": "text",
    "channel": "text",
    "product": "text",
    "price": "numeric(10,2)",
    "quantity": "integer",
    "note": "text",
}
NEW_TABLE = f"DROP TABLE IF EXISTS orders; CREATE TABLE orders ({', '.join(map(' '.join, COLUMNS.items()))})"
TYPED = SOURCE / "examples/bench/to-database.xml"
UNDECLARED = SOURCE / "tests/bench/jobs/text-to-database.xml"
MOST_MIB = 80


def sum_lines(lines: Iterable[bytes]) -> Checksum:
    crc = size = 0
    for line in lines:
        crc, size = crc + zlib.crc32(line), size + len(line)
    return Checksum(crc, size)


def sum_file(path: Path) -> Checksum:
    with path.open("rb") as file:
        return sum_lines(file)


def sum_output(command: Command) -> Checksum:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as client:
        assert client.stdout
        return sum_lines(client.stdout)


def run_job(at: Places, job: Path, url: str, *options: str) -> Program:
    command: Command = [at.build / "millrace", "run", job, "-c", f"database={url}", *options]
    return Program(f"millrace run {job.name}", command, [ORDERS], most_memory=MOST_MIB)


class PostgreSQL:
    """Starts when it is first needed, and clients find it by their environment."""

    def __init__(self) -> None:
        self.environment: dict[str, str] = {}

    @functools.cached_property
    def server(self) -> servers.PostgreSQL:
        stack = contextlib.ExitStack()
        atexit.register(stack.close)
        # Neither a vacuum nor a checkpoint is to fall into one run and not another.
        server = stack.enter_context(servers.postgresql("fsync=on", "autovacuum=off", "max_wal_size=4GB"))
        self.environment.update(PGHOST=server.host, PGPORT=str(server.port), PGDATABASE=server.database)
        self.environment.update(PGUSER=server.user, PGPASSWORD=server.password)
        return server

    def program(self, program: Program) -> Program:
        def find_server() -> str | None:
            return None if shutil.which("psql") else "install postgresql"

        return replace(program, environment=self.environment, prepare=find_server)

    def psql(self, copy: str) -> Program:
        return Program("psql \\copy", ["psql", "-Xqc", f"\\copy {copy} (FORMAT csv, HEADER)"], [ORDERS])

    def empty(self) -> None:
        self.server.sql(f"{NEW_TABLE}; CHECKPOINT")

    def fill(self, orders: Path) -> None:
        if self.server.sql("SELECT obj_description(to_regclass('orders'))") != [["full"]]:
            self.empty()
            self.server.sql(f"\\copy orders FROM '{orders}' (FORMAT csv, HEADER)")
            self.server.sql("VACUUM FREEZE orders; COMMENT ON TABLE orders IS 'full'; CHECKPOINT")

    def sum_table(self, _: Path) -> Checksum:
        # For psql an empty cell is null.
        columns = ", ".join(f"nullif({name}::text, '') AS {name}" for name in COLUMNS)
        copy = f"COPY (SELECT {columns} FROM orders) TO STDOUT (FORMAT csv, HEADER)"
        return sum_output([*self.server.client(), "-c", copy])


def into_postgresql(at: Places, database: PostgreSQL) -> Workload:
    def loading(program: Program) -> Program:
        checked = replace(program, outputs={"stdout": ORDERS_LINES}, read_back=database.sum_table)
        return database.program(replace(checked, before=database.empty))

    ours = [run_job(at, job, "postgresql:", "-c", f"in={at.cache}") for job in (TYPED, UNDECLARED)]
    return Workload(
        "to-postgresql",
        "CSV into PostgreSQL",
        [loading(replace(program, target=0.91)) for program in ours],
        [loading(database.psql(f"orders FROM '{at.cache / ORDERS.name}'"))],
    )


def from_postgresql(at: Places, database: PostgreSQL) -> Workload:
    def reading(program: Program) -> Program:
        checked = replace(program, outputs={ORDERS.name: ORDERS_LINES}, read_back=sum_file)
        return database.program(replace(checked, before=lambda: database.fill(at.cache / ORDERS.name)))

    ours = run_job(at, SOURCE / "examples/bench/from-database.xml", "postgresql:", "-c", f"out={at.out}")
    return Workload(
        "from-postgresql",
        "a query to CSV",
        [reading(replace(ours, target=0.84))],
        [reading(database.psql(f"(SELECT * FROM orders) TO '{at.out / ORDERS.name}'"))],
    )


def sum_sqlite_table(path: Path) -> Checksum:
    def spell(name: str) -> str:
        if COLUMNS[name] == "text":
            return f"""iif({name} GLOB '*[,"]*', printf('"%w"', {name}), {name})"""
        return f"printf('%.2f', {name}) " if name == "price" else name

    columns = ", ".join(f"{spell(name)} AS {name}" for name in COLUMNS)
    return sum_output(["sqlite3", "-header", "-separator", ",", path, f"SELECT {columns} FROM orders"])


def into_sqlite(at: Places) -> Workload:
    path = at.out / "orders.db"

    def make_table() -> None:
        servers.SQLite(path).sql(NEW_TABLE)

    def loading(program: Program) -> Program:
        return replace(
            program,
            outputs={path.name: ORDERS_LINES},
            read_back=sum_sqlite_table,
            before=make_table,
            prepare=lambda: None if shutil.which("sqlite3") else "install sqlite3",
        )

    ours = [run_job(at, job, f"sqlite:{path}", "-c", f"in={at.cache}") for job in (TYPED, UNDECLARED)]
    shell: Command = ["sqlite3", path, f".import --csv --skip 1 '{at.cache / ORDERS.name}' orders"]
    return Workload(
        "to-sqlite",
        "CSV into SQLite",
        [loading(replace(program, target=2)) for program in ours],
        [loading(Program("sqlite3 .import", shell, [ORDERS]))],
    )


def workloads(at: Places) -> list[Workload]:
    database = PostgreSQL()
    return [into_postgresql(at, database), from_postgresql(at, database), into_sqlite(at)]
