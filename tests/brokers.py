"""Brokers for the tests, and a client that is not ours.

    with brokers.rabbitmq() as broker:
        broker.send("/queue/files", [Message(body="a.csv", id="1")])
        run_a_job(broker.url)
        assert broker.drain("/queue/files") == []

`rabbitmq` is Debian's, in a scratch folder and on free ports of the loopback interface. It takes seconds to
start. `Mock` starts at once, and does what RabbitMQ cannot be made to do.
"""

import collections
import contextlib
import json
import os
import re
import secrets
import shlex
import socket
import subprocess
import threading
import time
from pathlib import Path

import tap
from servers import HOST, KEEPER, USER, reserve_port, scratch

try:
    import pika
    import proton
    from proton import Delivery, Message
    from proton.handlers import MessagingHandler
    from proton.reactor import ApplicationEvent, AtMostOnce, Container, EventInjector, LinkOption
    from proton.utils import BlockingConnection
except ImportError:
    tap.use_debian_python("pika", "proton")
    raise

SERVER = "/usr/lib/rabbitmq/bin/rabbitmq-server"


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


def make_certificates(folder):
    """An authority `ca`, a `server` and a `client` that it vouches for, and an authority `other`."""

    def make(name, subject, *options):
        command = shlex.split("openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256")
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem", "-subj", f"/CN={subject}"]
        subprocess.run([*command, *files, *options], cwd=folder, check=True, capture_output=True)

    signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    make("ca", "test authority")
    make("other", "another authority")
    # The common name must not count where there are alternative names.
    make("server", "localhost", *signed, "-addext", f"subjectAltName=IP:{HOST},DNS:broker.test")
    make("client", USER, *signed)


class Durable(LinkOption):
    def apply(self, link):
        (link.target if link.is_sender else link.source).durability = proton.Terminus.CONFIGURATION


class Endpoint:
    """As much of a broker as servers.Relay needs."""

    def __init__(self, folder, port, password):
        self.folder, self.port, self.password = folder, port, password
        self.url = f"amqp://{USER}:{password}@{HOST}:{port}" if password else f"amqp://{HOST}:{port}"


class RabbitMQ(Endpoint):
    def __init__(self, folder):
        super().__init__(folder, reserve_port(), secrets.token_hex(8))
        self.tls_port = reserve_port()
        self._node = contextlib.ExitStack()

    def configure(self, heartbeat):
        make_certificates(self.folder)
        hosts = ["/", "other"]
        everything = {"configure": ".*", "write": ".*", "read": ".*"}
        definitions = {
            "users": [{"name": name, "password": word, "tags": ""} for name, word in self._users()],
            "vhosts": [{"name": host} for host in hosts],
            "permissions": [
                {"user": name, "vhost": host, **everything} for name, _ in self._users() for host in hosts
            ],
        }
        (self.folder / "definitions.json").write_text(json.dumps(definitions))
        (self.folder / "plugins").write_text("[rabbitmq_amqp1_0,rabbitmq_auth_mechanism_ssl].")
        (self.folder / "rabbitmq.conf").write_text(f"""
listeners.tcp.1 = {HOST}:{self.port}
listeners.ssl.1 = {HOST}:{self.tls_port}
ssl_options.cacertfile = {self.folder}/ca.pem
ssl_options.certfile = {self.folder}/server.pem
ssl_options.keyfile = {self.folder}/server.key
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = false
ssl_cert_login_from = common_name
auth_mechanisms.1 = PLAIN
auth_mechanisms.2 = EXTERNAL
load_definitions = {self.folder}/definitions.json
heartbeat = {heartbeat}
disk_free_limit.absolute = 1MB
log.console = false
""")

    def _users(self):
        """The plug-in takes whoever does not log in for guest."""
        return [(USER, self.password), ("guest", "guest")]

    def _keep(self, *command, env=None):
        with (self.folder / "output").open("a") as output:
            return subprocess.Popen(
                ["sh", "-c", KEEPER, "keeper", "KILL", *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                env=env,
                start_new_session=True,
            )

    def start(self):
        """Erlang's name server is started here, or else RabbitMQ would start one that outlives it."""
        names, log = reserve_port(), self.folder / "log"
        environment = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": self.folder,
            "ERL_EPMD_ADDRESS": HOST,
            "ERL_EPMD_PORT": names,
            "RABBITMQ_NODENAME": "test@localhost",
            "RABBITMQ_DIST_PORT": reserve_port(),
            "RABBITMQ_CONF_ENV_FILE": self.folder / "none",
            "RABBITMQ_ADVANCED_CONFIG_FILE": self.folder / "none.config",
            "RABBITMQ_CONFIG_FILE": self.folder / "rabbitmq.conf",
            "RABBITMQ_ENABLED_PLUGINS_FILE": self.folder / "plugins",
            "RABBITMQ_MNESIA_BASE": self.folder / "data",
            "RABBITMQ_LOG_BASE": self.folder,
            "RABBITMQ_LOGS": log,
            # The script then becomes the server, where it would start a child.
            "RUNNING_UNDER_SYSTEMD": "true",
            # With a name from the start, it spawns nothing to look for its namesakes.
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-sname test@localhost -start_epmd false +S 2:2 +sbwt none"
            " +sbwtdcpu none +sbwtdio none -kernel inet_dist_use_interface {127,0,0,1}",
        }
        self._node.enter_context(self._keep("epmd", "-address", HOST, "-port", str(names)))
        wait_until(lambda: self._listens(names))
        server = self._keep(SERVER, env={name: str(value) for name, value in environment.items()})
        self._node.enter_context(server)
        wait_until(lambda: server.poll() is not None or self._listens(self.tls_port), 120)
        assert server.poll() is None, (self.folder / "output").read_text()

    @staticmethod
    def _listens(port):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    def kill(self):
        """As a crash does."""
        self._node.close()

    def connect(self):
        return contextlib.closing(BlockingConnection(self.url, timeout=60, allowed_mechs="PLAIN"))

    @contextlib.contextmanager
    def native(self):
        """A channel of RabbitMQ's own protocol."""
        with pika.BlockingConnection(pika.URLParameters(f"{self.url}/%2F?heartbeat=0")) as connection:
            yield connection.channel()

    def send(self, address, messages, durable=False):
        """Waits until the broker has them all."""
        with self.connect() as connection:
            link = connection.create_sender(address, options=Durable() if durable else None).link
            for delivery in [link.send(message) for message in messages]:
                connection.wait(lambda delivery=delivery: delivery.settled)
                assert delivery.remote_state == Delivery.ACCEPTED

    def drain(self, address):
        """Takes all that is on a /queue/NAME, by way of a last message of its own."""
        as_it_is, mark, found = f"/amq{address}", secrets.token_hex(8), []
        self.send(as_it_is, [Message(id=mark, body="")])
        with self.connect() as connection:
            # With nothing to accept, there is no need to learn when the broker has dealt with that.
            receiver = connection.create_receiver(as_it_is, credit=100, options=AtMostOnce())
            while not found or found[-1].id != mark:
                found.append(receiver.receive())
        return found[:-1]


@contextlib.contextmanager
def rabbitmq(heartbeat=60):
    with scratch() as folder:
        broker = RabbitMQ(folder)
        broker.configure(heartbeat)
        try:
            broker.start()
            yield broker
        finally:
            broker.kill()


def decode(data):
    message = Message()
    message.decode(data)
    return message


class Mock(MessagingHandler):
    """A broker of bytes, for a `with`. It has the queues that it is given, and selectors of the form A = 'b'.

    A `judge` gives the outcome for each message that is sent to it, or None to leave that open. `links` has the
    terminus of each link as (address, capability, durable).
    """

    def __init__(self, has_selectors=True, judge=None, **queues):
        super().__init__(prefetch=500, auto_accept=False, auto_settle=False)
        self.queues = {
            name: collections.deque(each if isinstance(each, bytes) else each.encode() for each in messages)
            for name, messages in queues.items()
        }
        self.has_selectors, self.judge, self.links, self.n_connections = has_selectors, judge, [], 0
        self.most_held, self.n_accepted, self._receivers = 0, 0, []
        self.endpoint = Endpoint(None, reserve_port(), None)
        self.url = self.endpoint.url
        self._ready = threading.Event()
        self._thread = threading.Thread(target=lambda: Container(self).run(), daemon=True)
        # Proton's own would decode each message.
        self.handlers[:] = [each for each in self.handlers if not hasattr(each, "auto_accept")]

    def __enter__(self):
        self._events = EventInjector()
        self._thread.start()
        self._ready.wait()
        return self

    def __exit__(self, *_):
        self._events.trigger(ApplicationEvent("quit"))
        self._thread.join()

    def messages(self, address):
        return [decode(data) for data in self.queues[address]]

    def on_start(self, event):
        self._container = event.container
        self._container.selectable(self._events)
        self._acceptor = self._container.listen(self.url)
        self._ready.set()

    def on_quit(self, _):
        self._acceptor.close()
        self._events.close()
        self._container.stop()

    def on_connection_opening(self, _):
        self.n_connections += 1

    def on_link_opening(self, event):
        link = event.link
        theirs, ours = (
            (link.remote_source, link.source) if link.is_sender else (link.remote_target, link.target)
        )
        theirs.capabilities.rewind()
        theirs.capabilities.next()
        self.links.append((theirs.address, theirs.capabilities.get_object(), theirs.durability != 0))
        if theirs.address not in self.queues:
            link.condition = proton.Condition("amqp:not-found", f"no {theirs.address} here")
            return
        ours.address = theirs.address
        link.held, link.wanted = {}, None
        theirs.filter.rewind()
        if self.has_selectors and theirs.filter.next():
            (selector,) = theirs.filter.get_object().values()
            assert selector.descriptor == "apache.org:selector-filter:string"
            link.wanted = re.fullmatch(r"(\w+) = '(.*)'", selector.value).groups()
            ours.filter.copy(theirs.filter)
        if link.is_sender:
            self._receivers.append(link)

    def on_link_local_open(self, event):
        if event.link.condition:
            event.link.close()

    def _deliver(self):
        for link in self._receivers:
            queue = self.queues[link.source.address]
            for data in list(queue):
                if link.credit <= 0:
                    break
                if not link.wanted or link.wanted in (decode(data).properties or {}).items():
                    queue.remove(data)
                    link.held[link.delivery(link.delivery_tag()).tag] = data
                    link.stream(data)
                    link.advance()
                    self.most_held = max(self.most_held, len(link.held))

    def on_sendable(self, _):
        self._deliver()

    def on_delivery(self, event):
        delivery, link = event.delivery, event.link
        if link.is_receiver and delivery.readable and not delivery.partial:
            data = link.recv(delivery.pending)
            link.advance()
            outcome = self.judge(decode(data)) if self.judge else Delivery.ACCEPTED
            if outcome == Delivery.ACCEPTED:
                self.queues[link.target.address].append(data)
                self._deliver()
            if outcome:
                delivery.update(outcome)
                delivery.settle()

    def on_accepted(self, event):
        del event.link.held[event.delivery.tag]
        self.n_accepted += 1

    def on_transport_closed(self, event):
        for link in [each for each in self._receivers if each.connection == event.connection]:
            self._receivers.remove(link)
            self.queues[link.source.address].extendleft(reversed(link.held.values()))
        self._deliver()

    def on_transport_error(self, _):
        """A client that is killed is no news."""


# Jobs


def write_job(text, name="job.xml"):
    Path(name).write_text(f'<job name="test" format="1">{text}</job>')
    return name


def run(text, *arguments, status=0):
    """Gives the lines of standard output, and standard error."""
    done = tap.millrace("run", write_job(text), *arguments, status=status)
    return done.stdout.decode().splitlines(), done.stderr.decode()


def refused(text, *words, status=1):
    _, said = run(text, status=status)
    assert all(word in said for word in words), said
    return said


@contextlib.contextmanager
def running(job, *arguments):
    """The process of a job, whose output is added to the file `said`."""
    with (
        open("said", "ab") as errors,
        subprocess.Popen(
            [os.environ["MILLRACE"], "run", job, *arguments], stdout=errors, stderr=errors
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def wait_for_words(words):
    wait_until(lambda: words in Path("said").read_text())
