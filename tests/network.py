"""Servers of HTTP, FTP, SFTP and SMTP on loopback, which end with the test, and jobs to run against them."""

import asyncio
import email
import email.policy
import functools
import getpass
import logging
import os
import signal
import socket
import socketserver
import ssl
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import tap

tap.use_debian_python("aiosmtpd", "pyftpdlib", "OpenSSL")

from aiosmtpd.smtp import SMTP, AuthResult
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler, TLS_DTPHandler, TLS_FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

HOST, USER, PASSWORD = "127.0.0.1", "ann", "s3cr3t-word"
SCRATCH = tempfile.TemporaryDirectory()
KEYS = Path(SCRATCH.name)

for variable in [name for name in os.environ if name.lower().endswith("_proxy") or name == "SSH_AUTH_SOCK"]:
    del os.environ[variable]
os.environ["HOME"] = SCRATCH.name
logging.disable()


def job(steps):
    Path("job.xml").write_text(f'<job name="test" format="1">{steps}</job>')
    return "job.xml"


def run(steps, *options, status=0):
    """Gives what the job prints, or if it is to fail its messages. Neither may hold the password."""
    done = tap.millrace("run", job(steps), "--quiet", *options, status=status)
    assert PASSWORD.encode() not in done.stderr and b"Sanitizer" not in done.stderr, done.stderr
    return (done.stderr if status else done.stdout).decode()


def refused(steps, *words):
    message = run(steps, status=1)
    assert all(word in message for word in words), message


def rows(*values):
    """A step `rows` with a column `text`."""
    Path("rows.csv").write_text(
        "text\n" + "".join('"' + v.replace('"', '""') + '"\n' for v in values), newline=""
    )
    return '<file-input-delimited id="rows" file="rows.csv"><column name="text"/></file-input-delimited>'


def stops_promptly(steps, is_waiting):
    with subprocess.Popen([os.environ["MILLRACE"], "run", job(steps)], stderr=subprocess.DEVNULL) as process:
        while not is_waiting() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert process.wait(20) in (143, -signal.SIGTERM)


def in_background(work):
    threading.Thread(target=work, daemon=True).start()


def call(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def certificate(name="server"):
    """One that signs itself, for 127.0.0.1. Its key is beside it, as NAME.key."""
    path = KEYS / f"{name}.pem"
    options = f"req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN={name}"
    call(
        "openssl",
        *options.split(),
        "-addext",
        f"subjectAltName=IP:{HOST}",
        "-out",
        path,
        "-keyout",
        path.with_suffix(".key"),
    )
    return path


def tls(clients=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate(), certificate().with_suffix(".key"))
    if clients:
        context.load_verify_locations(clients)
        context.verify_mode = ssl.CERT_REQUIRED
    return context


def java_key_store(pem):
    """The bytes of a JKS file that trusts the certificate."""
    der = ssl.PEM_cert_to_DER_cert(pem.read_text())
    return (
        bytes.fromhex("feedfeed 00000002 00000001 00000002 0001 61")
        + bytes(8)
        + b"\0\5X.509"
        + len(der).to_bytes(4)
        + der
        + bytes(20)
    )


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    port: int  # the client's, which tells connections apart


class WebHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(
            Request(self.command, self.path, self.headers, body, self.client_address[1])
        )
        answers = self.server.answers
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if callable(answer):
            self.close_connection = True
            answer(self)
            return
        status, body, *headers = answer if isinstance(answer, tuple) else (200, answer)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for header in [*headers, f"Content-Length: {len(body)}"]:
            self.send_header(*header.split(": ", 1))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *arguments):
        pass


class Web(ThreadingHTTPServer):
    """Gives its answers in turn, and the last for ever: a body, (STATUS, BODY, HEADER...), or a function."""

    def __init__(self, *answers, context=None):
        super().__init__((HOST, 0), WebHandler)
        if context:
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.answers, self.requests = list(answers or ["ok"]), []
        self.url = f"http{'s' if context else ''}://{HOST}:{self.server_port}"
        in_background(self.serve_forever)

    def handle_error(self, *arguments):
        pass

    def paths(self):
        return [request.path for request in self.requests]


def hang(handler):
    handler.rfile.read(1)


def break_off(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\na\nhalf\n")


class Files:
    """A server whose files are in `root`. `login` is the attributes of a step for it."""

    def __init__(self, root=None):
        self.root = root or Path(tempfile.mkdtemp(dir=KEYS))
        self.logins = 0

    def put(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self


def tree(folder):
    return {
        str(p.relative_to(folder)): p.read_bytes().decode() for p in Path(folder).rglob("*") if p.is_file()
    }


class PatientData(TLS_DTPHandler):
    """pyftpdlib's own hangs up on a handshake that comes before the command, as libcurl's does."""

    def readable(self):
        return self._ssl_accepting or super().readable()


def greet_in_tls(handler):
    """As a handler's `handle`, for TLS from the start."""
    handler.handle_ssl_established = lambda: FTPHandler.handle(handler)
    handler.secure_connection(handler.ssl_context)


class Ftp(Files):
    """`commands` has all that it was sent. Further keywords replace members of pyftpdlib's handler."""

    def __init__(self, secure=False, root=None, **members):
        super().__init__(root)
        self.commands = []
        base = TLS_FTPHandler if secure else FTPHandler
        authorizer = DummyAuthorizer()
        authorizer.add_user(USER, PASSWORD, str(self.root), perm="elradfmw")

        def hear(handler, line, command, argument):
            self.commands.append(line)
            self.logins += command == "PASS"
            if command == "SITE":
                handler.respond("200 SITE command was accepted")
            else:
                base.pre_process_command(handler, line, command, argument)

        usual = {
            "authorizer": authorizer,
            "pre_process_command": hear,
            "auth_failed_timeout": 0.01,
            "ftp_CWD": self.enter,
        }
        if secure:
            usual |= {"certfile": str(certificate()), "keyfile": str(certificate().with_suffix(".key"))}
            usual |= {"tls_control_required": True, "tls_data_required": True, "dtp_handler": PatientData}
        server = FTPServer((HOST, 0), type("Handler", (base,), usual | members), IOLoop())
        self.port = server.address[1]
        self.url = f"{'ftpes' if secure else 'ftp'}://{HOST}:{self.port}"
        self.login = f'url="{self.url}" user="{USER}" password="{PASSWORD}"'
        in_background(functools.partial(server.serve_forever, handle_exit=False))

    @staticmethod
    def enter(handler, path):
        """pyftpdlib's own would change the folder of the whole process."""
        if os.path.isdir(path):
            handler.fs.cwd = handler.fs.fs2ftp(path)
        handler.respond("250 Done." if os.path.isdir(path) else "550 No such file or directory.")


@functools.cache
def ssh_key(name, passphrase=""):
    call("ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", KEYS / name)
    return KEYS / name


class Sftp(Files):
    """OpenSSH, started for each connection as inetd would."""

    def __init__(self, root=None):
        super().__init__(root)
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        self.user, self.key = getpass.getuser(), ssh_key("user")
        settings = {
            "HostKey": ssh_key("host"),
            "AuthorizedKeysFile": f"{self.key}.pub",
            "StrictModes": "no",
            "UsePAM": "no",
            "PasswordAuthentication": "no",
            "KbdInteractiveAuthentication": "no",
            "Subsystem": f"sftp internal-sftp -d {self.root}",
        }
        command = [
            "/usr/sbin/sshd",
            "-i",
            "-e",
            "-f",
            os.devnull,
            *(f"-o{name}={value}" for name, value in settings.items()),
        ]

        def serve(connection, *_):
            self.logins += 1
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            subprocess.run(
                command, stdin=connection, stdout=connection, stderr=subprocess.DEVNULL, check=False
            )

        server = socketserver.ThreadingTCPServer((HOST, 0), serve)
        server.daemon_threads = True
        self.port = server.server_address[1]
        self.url = f"sftp://{self.user}@{HOST}:{self.port}"
        self.fingerprint = call("ssh-keygen", "-l", "-f", ssh_key("host")).split()[1]
        self.known_host = f"[{HOST}]:{self.port} {ssh_key('host').with_suffix('.pub').read_text()}"
        self.login = f'url="{self.url}" key="{self.key}" host-key="{self.fingerprint}"'
        in_background(server.serve_forever)


class Smtp:
    """`security` is None, "starttls" or "tls". `mails` are envelopes, each with its parsed `message`."""

    def __init__(self, security=None):
        self.mails, self.logins = [], []
        loop = asyncio.new_event_loop()
        context = tls() if security else None

        def connect():
            return SMTP(
                self,
                hostname="mail",
                loop=loop,
                tls_context=context if security == "starttls" else None,
                authenticator=self.authenticate,
                auth_require_tls=False,
                enable_SMTPUTF8=True,
            )

        server = loop.run_until_complete(
            loop.create_server(connect, HOST, 0, ssl=context if security == "tls" else None)
        )
        self.port = server.sockets[0].getsockname()[1]
        self.url = f"smtp{'s' if security == 'tls' else ''}://{HOST}:{self.port}"
        in_background(loop.run_forever)

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(given.login.decode())
        return AuthResult(
            success=(given.login.decode(), given.password.decode()) == (USER, PASSWORD), handled=False
        )

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return "550 No such user" if address.startswith("nobody@") else "250 OK"

    async def handle_DATA(self, server, session, envelope):
        envelope.message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        envelope.peer = session.peer
        self.mails.append(envelope)
        return "250 OK"
