"""Real databases for the tests, and a relay that breaks their connections.

    with servers.postgresql() as server:
        server.sql("create table t (a int)")
        with servers.Relay(server, before=b"COMMIT") as relay:
            run_a_job(relay.url)
        assert server.sql("select count(*) from t") == [["0"]]

A server runs from Debian's packages, in a scratch folder and on a free port of the loopback interface. Its
user may do anything, and logs in with a password.
"""

import contextlib
import html
import os
import pwd
import queue
import re
import secrets
import shlex
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

HOST = "127.0.0.1"
USER = "ann"
DATABASE = "shop"

Rows = list[list[str | None]]

# Whoever runs the tests may have set these for servers of their own.
for variable in [name for name in os.environ if name.startswith(("PG", "MYSQL"))]:
    del os.environ[variable]

# Runs a command until this shell's input ends, as it does however the test ends.
KEEPER = """
signal=$1; shift
exec 3<&0
"$@" </dev/null & server=$!
(read -r _ <&3; kill -s "$signal" "$server") &
wait "$server"
"""


_reserved: list[socket.socket] = []


def reserve_port() -> int:
    """One that the system gives to nobody else while this process lives. It refuses connections, except while a
    server listens on it, as any may that sets SO_REUSEADDR."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((HOST, 0))
    _reserved.append(holder)
    return int(holder.getsockname()[1])


def _output(command: Sequence[str | Path], text: str = "") -> str:
    done = subprocess.run(command, input=text.encode(), capture_output=True, cwd="/", check=False)
    assert done.returncode == 0, f"{command[0]}: {text[:500]}\n{done.stderr.decode()}"
    return done.stdout.decode(errors="surrogateescape")


def _as_plain_user(*command: str | Path) -> list[str | Path]:
    """Servers refuse to run as root."""
    if os.getuid() != 0:
        return [*command]
    nobody = pwd.getpwnam("nobody")
    return ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups", *command]


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A folder of the user that servers run as, which goes away even if the test is killed."""
    folder = tempfile.mkdtemp(prefix="millrace-server-")
    if os.getuid() == 0:
        shutil.chown(folder, "nobody")
    sweep = ["sh", "-c", 'read -r _; rm -rf "$0" || { sleep 2; rm -rf "$0"; }', folder]
    with subprocess.Popen(sweep, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True):
        yield Path(folder)


@contextlib.contextmanager
def _serve(folder: Path, command: Callable[[int], list[str | Path]], ready: str, stop: str) -> Iterator[int]:
    """Gives the port once the log says `ready`."""
    log, port = folder / "log", reserve_port()
    with (
        log.open("w") as output,
        subprocess.Popen(
            ["sh", "-c", KEEPER, "keeper", stop, *_as_plain_user(*command(port))],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=folder,
            start_new_session=True,
        ) as keeper,
    ):
        deadline = time.monotonic() + 120
        while keeper.poll() is None and time.monotonic() < deadline:
            if ready in log.read_text():
                yield port
                return
            time.sleep(0.02)
    raise AssertionError(f"the server did not start:\n{log.read_text()}")


class Server:
    """`sql` runs statements through the database's own client, and gives the rows of the queries among them."""

    name: str
    host, user, database = HOST, USER, DATABASE

    def __init__(self, folder: Path, port: int, password: str) -> None:
        self.folder, self.port, self.password = folder, port, password

    @property
    def url(self) -> str:
        return f"{self.name}://{USER}:{self.password}@{HOST}:{self.port}/{DATABASE}"

    @property
    def odbc_url(self) -> str:
        raise NotImplementedError(f"the tests have no ODBC driver for {self.name}")

    def sql(self, text: str) -> Rows:
        raise NotImplementedError


def postgresql_program(name: str) -> Path:
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[4]))
    assert versions, "PostgreSQL is not installed: run ./quickstart test"
    return versions[-1].with_name(name)


class PostgreSQL(Server):
    name = "postgresql"

    @property
    def odbc_url(self) -> str:
        return (
            f"odbc:Driver={{PostgreSQL Unicode}};Server={HOST};Port={self.port};Database={DATABASE};"
            f"Uid={USER};Pwd={self.password}"
        )

    def client(self, database: str = DATABASE) -> list[str | Path]:
        """The command that starts psql. It reads statements from its input, and prints bare rows."""
        login = f"host={self.folder} port={self.port} user={USER} dbname={database} client_encoding=UTF8"
        return [postgresql_program("psql"), "-XqAt", "--set=ON_ERROR_STOP=1", login]

    def sql(self, text: str) -> Rows:
        between, null = secrets.token_hex(8), secrets.token_hex(8)
        printed = _output([*self.client(), "-0", "-F", between, "-P", f"null={null}"], text)
        return [
            [None if cell == null else cell for cell in row.split(between)]
            for row in printed.split("\0")[:-1]
        ]


@contextlib.contextmanager
def postgresql(*settings: str) -> Iterator[PostgreSQL]:
    """`settings` are as in postgresql.conf, such as `fsync=on`."""
    password = secrets.token_hex(8)
    with scratch() as folder:
        data = folder / "data"
        options = f"--no-sync --locale=C.UTF-8 --username={USER} --auth-local=trust --auth-host=scram-sha-256"
        _output(_as_plain_user(postgresql_program("initdb"), *options.split(), data))
        usual = [f"listen_addresses={HOST}", f"unix_socket_directories={folder}", "fsync=off", "timezone=UTC"]

        def command(port: int) -> list[str | Path]:
            chosen = [f"port={port}", *usual, *settings]
            return [postgresql_program("postgres"), "-D", data, *(f"--{setting}" for setting in chosen)]

        with _serve(folder, command, "ready to accept connections", "QUIT") as port:
            server = PostgreSQL(folder, port, password)
            _output(
                server.client("template1"),
                f"alter role {USER} password '{password}'; alter database postgres rename to {DATABASE}",
            )
            yield server


class MariaDB(Server):
    name = "mariadb"

    def client(self) -> list[str | Path]:
        """The command that starts the client. It reads statements from its input, and prints bare rows."""
        options = (
            f"--user={USER} --password={self.password} --default-character-set=utf8mb4 -BNn --binary-mode"
        )
        return ["mariadb", "--no-defaults", f"--socket={self.folder}/socket", *options.split(), DATABASE]

    def sql(self, text: str) -> Rows:
        # Only XML tells a null from the text NULL. It is not well formed if text has control characters.
        printed = _output([*self.client(), "--xml", "--column-names"], text)
        field = re.compile(r'<field name="[^"]*"(?: xsi:nil="true" />|>([^<]*)</field>)')
        return [
            [cell[1] and html.unescape(cell[1]) for cell in field.finditer(row)]
            for row in printed.split("<row>")[1:]
        ]


@contextlib.contextmanager
def mariadb(*settings: str) -> Iterator[MariaDB]:
    """`settings` are as in my.cnf, such as `local-infile=0`."""
    password = secrets.token_hex(8)
    with scratch() as folder:
        common = shlex.split(
            f"--no-defaults --datadir={folder}/data --tmpdir={folder} --innodb-log-file-size=16M"
            " --innodb-buffer-pool-size=64M --innodb-use-native-aio=0 --innodb-flush-log-at-trx-commit=0"
            " --debug-no-sync --skip-name-resolve"
        )
        _output(_as_plain_user("mariadb-install-db", *common, "--skip-test-db"))
        start = folder / "start.sql"
        start.write_text(
            f"create database {DATABASE};\n"
            + "".join(
                f"grant all on *.* to {USER}@'{host}' identified by '{password}' with grant option;\n"
                for host in ("localhost", HOST)
            )
        )
        start.chmod(0o644)
        usual = [f"bind-address={HOST}", f"socket={folder}/socket", f"init-file={start}"]
        usual += ["character-set-server=utf8mb4"]

        def command(port: int) -> list[str | Path]:
            chosen = [f"port={port}", *usual, *settings]
            return ["/usr/sbin/mariadbd", *common, *(f"--{setting}" for setting in chosen)]

        with _serve(folder, command, "ready for connections", "KILL") as port:
            yield MariaDB(folder, port, password)


class SQLite:
    """Has a server's `name`, `url` and `sql`."""

    name = "sqlite"

    def __init__(self, path: Path) -> None:
        self.path, self.url = path, f"sqlite:{path}"

    def sql(self, text: str) -> Rows:
        """Bytes are given in hexadecimal."""
        rows: Rows = []
        statement = ""
        with contextlib.closing(sqlite3.connect(self.path, isolation_level=None, timeout=60)) as connection:
            for piece in text.split(";"):
                statement += piece + ";"
                if sqlite3.complete_statement(statement):
                    rows += ([self._text(cell) for cell in row] for row in connection.execute(statement))
                    statement = ""
        assert not statement, f"unfinished SQL: {statement}"
        return rows

    @staticmethod
    def _text(cell: object) -> str | None:
        return None if cell is None else cell.hex() if isinstance(cell, bytes) else str(cell)


@contextlib.contextmanager
def sqlite() -> Iterator[SQLite]:
    with tempfile.TemporaryDirectory() as folder:
        yield SQLite(Path(folder) / f"{DATABASE}.db")


class Relay(contextlib.ExitStack):
    """Passes connections on to a server. Its `url` and `odbc_url` stand in for the server's.

    It cuts one connection, at the first of these that is given and comes about:
      sent      clients have sent so many bytes
      received  the server has answered with so many bytes
      before    a client sends this word, in any case; the server does not get it
      after     the server has answered this word; the client does not get the answer
    Just before that it sets `cut` and calls `then`, while the client still waits. Later connections work.
    `delay` is added to each round trip, in seconds. `turns` counts the times that clients waited for an answer.
    """

    def __init__(
        self,
        server: Server,
        *,
        sent: float = float("inf"),
        received: float = float("inf"),
        before: bytes | None = None,
        after: bytes | None = None,
        then: Callable[[], object] = lambda: None,
        delay: float = 0,
    ) -> None:
        super().__init__()
        self.cut, self.turns = threading.Event(), 0
        self._left = {True: sent, False: received}
        self._before, self._after, self._then, self._delay = before, after, then, delay
        self._port = server.port
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        self._front = type(server)(server.folder, self.port, server.password)
        self.url = self._front.url
        self._hang_up_at_exit(self._listener)
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def odbc_url(self) -> str:
        return self._front.odbc_url

    def alter(self, data: bytes) -> bytes:
        """What is passed on, in either direction. For a subclass to change."""
        return data

    @staticmethod
    def _hang_up(*ends: socket.socket) -> None:
        for end in ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _hang_up_at_exit(self, end: socket.socket) -> None:
        self.callback(end.close)
        self.callback(self._hang_up, end)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection((HOST, self._port))
                asked: list[bytes] = []
                for source, target in (client, server), (server, client):
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._hang_up_at_exit(source)
                    arguments = (source, target, source is client, asked)
                    threading.Thread(target=self._pass_on, args=arguments, daemon=True).start()

    @staticmethod
    def _holds(word: bytes | None, data: bytes) -> bool:
        """As a word of its own: not as in AUTOCOMMIT or READ COMMITTED."""
        return word is not None and bool(re.search(rb"(?i)(?<![a-z_])%s(?![a-z_])" % re.escape(word), data))

    def _cuts_at(self, data: bytes, from_client: bool, asked: list[bytes]) -> int | None:
        """How much of `data` still passes, if this is the place of the cut."""
        if from_client:
            asked[:] = [data]
            found = self._holds(self._before, data)
        else:
            found = bool(asked) and self._holds(self._after, asked[0])
            self.turns += len(asked)
            asked.clear()
        self._left[from_client] -= len(data)
        if self.cut.is_set() or not (found or self._left[from_client] <= 0):
            return None
        return 0 if found else int(len(data) + self._left[from_client])

    def _pass_on(
        self, source: socket.socket, target: socket.socket, from_client: bool, asked: list[bytes]
    ) -> None:
        with self._line_to(target, self._delay if from_client else 0) as send, contextlib.suppress(OSError):
            while data := source.recv(1 << 18):
                end = self._cuts_at(data, from_client, asked)
                send(self.alter(data[:end]))
                if end is not None:
                    self.cut.set()
                    self._then()
                    break
        self._hang_up(source, target)
        # Only closing tells a client that is still sending.
        source.close()

    @staticmethod
    @contextlib.contextmanager
    def _line_to(target: socket.socket, delay: float) -> Iterator[Callable[[bytes], None]]:
        """A way to send that makes data late, without making the line any narrower."""
        if not delay:
            yield target.sendall
            return
        under_way: queue.Queue[tuple[float, bytes] | None] = queue.Queue(64)

        def deliver() -> None:
            for due, data in iter(under_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                with contextlib.suppress(OSError):
                    target.sendall(data)

        carrier = threading.Thread(target=deliver, daemon=True)
        carrier.start()
        yield lambda data: under_way.put((time.monotonic() + delay, data))
        under_way.put(None)
        carrier.join()
