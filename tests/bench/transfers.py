"""The workloads of HTTP, beside curl. The server is a thread of this process, on loopback."""

import shutil
import socket
import socketserver
import threading
from dataclasses import replace
from pathlib import Path

from inputs import ACCOUNTS
from model import SOURCE, Checksum, Command, Places, Program, Workload, checksum_pieces

JOBS = SOURCE / "tests/bench/jobs"
REQUESTS = 20_000
MOST_MIB = 64


class Handler(socketserver.StreamRequestHandler):
    """Gives the file for /file, the size of what is posted, and else the path."""

    disable_nagle_algorithm = True
    file = Path()

    def handle(self) -> None:
        while start := self.rfile.readline().split():
            headers = dict(line.lower().split(b": ", 1) for line in iter(self.rfile.readline, b"\r\n"))
            size = int(headers.get(b"content-length", 0))
            buffer = memoryview(bytearray(min(size, 1 << 20)))
            taken = 0
            while taken < size and (got := self.rfile.readinto(buffer[: size - taken])):
                taken += got
            if start[1] == b"/file":
                self.send_file(self.connection)
            else:
                body = b"%d" % taken if size else start[1] + b"\n"
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

    def send_file(self, connection: socket.socket) -> None:
        connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % self.file.stat().st_size)
        with self.file.open("rb") as file:
            connection.sendfile(file)


def workloads(at: Places, accounts: Checksum) -> list[Workload]:
    Handler.file = at.cache / ACCOUNTS.name
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_address[1]}"

    def compare(name: str, title: str, model: Program, ours: Command, theirs: Command) -> Workload:
        job: Command = [at.build / "millrace", "run", JOBS / f"{name}.xml", "--set=send.proxy=", *ours]
        curl: Command = ["curl", "--silent", "--fail", "--noproxy", "*", *theirs]
        return Workload(
            name,
            title,
            [replace(model, name=f"millrace run {name}.xml", command=job, most_memory=MOST_MIB)],
            [
                replace(
                    model,
                    name="curl",
                    command=curl,
                    prepare=lambda: None if shutil.which("curl") else "install curl",
                )
            ],
        )

    paths = checksum_pieces(b"/items/%d\n" % (number + 1) for number in range(REQUESTS))
    return [
        compare(
            "http-rows",
            f"{REQUESTS:,} requests of HTTP",
            Program("", [], [], {"stdout": paths}, size=paths.size),
            ["-c", f"url={url}", "-c", f"count={REQUESTS}"],
            [f"{url}/items/[1-{REQUESTS}]"],
        ),
        compare(
            "http-get",
            "a download",
            Program("", [], [ACCOUNTS], {"got.dat": accounts}),
            ["-c", f"url={url}/file", "-c", f"file={at.out}/got.dat"],
            [f"{url}/file", "-o", at.out / "got.dat"],
        ),
        compare(
            "http-put",
            "an upload",
            Program("", [], [ACCOUNTS], {"stdout": checksum_pieces([b"%d" % accounts.size])}),
            ["-c", f"url={url}/in", "-c", f"file={Handler.file}"],
            ["-H", "Expect:", "-T", Handler.file, f"{url}/in"],
        ),
    ]
