"""What the designer's server refuses, and how it reads, saves and watches files."""

import contextlib
import http.client
import json
import os
import re
import subprocess
import time
from pathlib import Path

import designing
import tap

JOB = '<job format="1"/>'


class Designer:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        self.port, self.token = re.match(r"http://127.0.0.1:(\d+)/#token=(\w+)", self.url).groups()

    def send(self, path, question=None, method="POST", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        body = None if question is None else json.dumps(question)
        connection.request(method, path, body, {name: value for name, value in headers.items() if value})
        self.connection = connection
        return connection.getresponse()

    def status(self, name, question, **more):
        return self.send(f"/api/{name}", question, **more).status

    def children(self):
        tasks = Path(f"/proc/{self.process.pid}/task")
        with contextlib.suppress(OSError):
            return [pid for task in tasks.iterdir() for pid in (task / "children").read_text().split()]
        return self.children()


@contextlib.contextmanager
def designer(*arguments, **environment):
    for name, text in {"served/job.xml": JOB, "page/index.html": "<p>@NONCE@", "secret.xml": JOB}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    command = [os.environ["MILLRACE"], "design", "--page=page", *(arguments or ("served", "--no-browser"))]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=os.environ | environment
    ) as process:
        try:
            yield Designer(process)
        finally:
            process.terminate()
    assert process.returncode == 0


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_question_needs_the_token():
    with designer() as d:
        saving = {"path": "new.xml", "text": JOB}
        wrong = d.token[:-1] + ("0" if d.token[-1] != "0" else "1")
        for authorization in ("", "Bearer ", f"Bearer {wrong}", f"Bearer {d.token}0", d.token):
            assert d.status("write", saving, Authorization=authorization) == 401
        assert d.status(f"write?token={d.token}", saving, Authorization="", Cookie=f"token={d.token}") == 401
        assert d.status("write", saving, method="GET") == 405
        assert not Path("served/new.xml").exists()
        assert d.status("write", saving) == 200
        first = d.token
    with designer() as d:
        assert d.token != first


def test_a_foreign_host_or_origin_is_refused():
    with designer() as d:
        for host in (
            f"evil.example:{d.port}",
            f"127.0.0.1.evil.example:{d.port}",
            f"localhost:{d.port}@evil.example",
        ):
            assert d.status("files", {}, Host=host) == 403
            assert d.send("/", method="GET", Host=host).status == 403
        for origin in ("null", "http://evil.example", "http://127.0.0.1:1", f"https://127.0.0.1:{d.port}"):
            assert d.status("files", {}, Origin=origin) == 403
        assert d.status("files", None, method="OPTIONS", Origin="http://evil.example") == 403
        assert d.status("files", {}, Host="localhost:8000", Origin="http://localhost:8000") == 200


def test_it_listens_on_loopback_alone():
    with designer() as d:
        port = f":{int(d.port):04X}"
        sockets = [
            line.split()
            for table in ("tcp", "tcp6")
            if (path := Path("/proc/net", table)).exists()
            for line in path.read_text().splitlines()
        ]
        assert [s[1] for s in sockets if s[1].endswith(port) and s[3] == "0A"] == [f"0100007F{port}"]
        assert (
            "cannot listen"
            in tap.millrace(
                "design", "--page=page", "--no-browser", "--port", d.port, status=1
            ).stderr.decode()
        )


def test_a_path_outside_the_folder_is_refused():
    with designer() as d:
        Path("served/link.xml").symlink_to("../secret.xml")
        Path("served/dangling.xml").symlink_to("../made.xml")
        Path("served/up").symlink_to("..")
        Path("served-too").mkdir()
        outside = ("../secret.xml", str(Path("secret.xml").absolute()), "link.xml", "dangling.xml", "up/secret.xml",
                   "none/../../made.xml", "../served-too/made.xml", "-", "")  # fmt: skip
        for path in outside:
            for name in ("read", "write", "watch"):
                assert d.status(name, {"path": path, "text": "x"}) == 403, (name, path)
        assert not list(Path().glob("*/made.xml")) and not Path("made.xml").exists()
        assert [file["path"] for file in json.load(d.send("/api/files", {}))["files"]] == ["job.xml"]
        for path in ("/../secret.xml", "/%2e%2e/secret.xml", "/job.xml"):
            assert d.send(path, method="GET").status == 404


def test_the_page_has_a_strict_policy():
    with designer() as d:
        page = d.send("/", method="GET", Authorization="")
        html, policy = page.read().decode(), page.headers["Content-Security-Policy"]
        assert f"'nonce-{html.removeprefix('<p>')}'" in policy and d.token not in html
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert not [
            name for name in page.headers if name.lower().startswith(("access-control", "set-cookie"))
        ]


def test_a_bad_request_gets_a_reason():
    with designer() as d:
        for name, question, status in (
            ("files", [], 400),
            ("read", {}, 400),
            ("read", {"path": "a\0"}, 400),
            ("none", {}, 404),
        ):
            answer = d.send(f"/api/{name}", question)
            assert answer.status == status and json.load(answer)["error"]
        assert d.status("read", None, **{"Content-Length": str(2**31)}) == 413


def test_the_browser_gets_the_token_by_a_private_file():
    Path("browser").write_text(
        '#!/bin/sh\n{ stat -c %a "$1"; echo "$*"; cat "$1"; } >seen.tmp; mv seen.tmp seen\n'
    )
    Path("browser").chmod(0o755)
    with designer("served/job.xml", BROWSER="./browser") as d:
        until(Path("seen").exists)
        mode, argument, html = Path("seen").read_text().split("\n", 2)
        assert mode == "600" and d.token in html and d.token not in argument
        assert d.url.endswith("&path=served/job.xml")
    assert not Path(argument).exists()


def test_opening_and_saving_changes_no_byte():
    text = '<?xml version="1.0" encoding="{}"?>\r\n<!-- é -->\r<job format=\'1\'  />'
    for saved, named in (
        ("utf-8", "UTF-8"),
        ("utf-8-sig", "UTF-8"),
        ("latin-1", "ISO-8859-1"),
        ("utf-16", "UTF-16"),
    ):
        Path("job.xml").write_bytes(text.format(named).encode(saved))
        opened = designing.ask("read", path="job.xml")
        assert opened["text"].lstrip("\ufeff") == text.format(named)
        assert designing.ask("files")["files"][0]["kind"] == "job"
        version = designing.ask("write", path="job.xml", **opened | {"text": opened["text"] + "x"})["version"]
        designing.ask("write", path="job.xml", text=opened["text"], version=version)
        assert Path("job.xml").read_bytes() == text.format(named).encode(saved)
    assert "lacks" in designing.refusal("write", path="new.xml", text=text.format("ISO-8859-1") + "€")


def test_a_change_on_disk_is_told_and_never_overwritten():
    with designer() as d:
        opened = json.load(d.send("/api/read", {"path": "job.xml"}))
        Path("served/job.xml").write_text("theirs")
        for version in (opened["version"], None):
            assert d.status("write", {"path": "job.xml", "text": "ours", "version": version}) == 409
        assert Path("served/job.xml").read_text() == "theirs"
        changes = d.send("/api/watch", {"path": "job.xml", "version": opened["version"]})
        assert json.loads(changes.readline())["version"] not in (opened["version"], None)
        Path("served/job.xml").unlink()
        assert json.loads(changes.readline()) == {"version": None}


def test_an_answer_ends_when_it_is_stopped_or_dropped():
    with designer() as d:
        watching = d.send("/api/watch", {"path": "job.xml", "ticket": "a"})
        watching.readline()
        d.status("stop", {"ticket": "b"})
        assert len(d.children()) == 1
        d.status("stop", {"ticket": "a"})
        assert "SIGTERM" in json.loads(watching.read())["error"]
        d.send("/api/watch", {"path": "job.xml"}).close()
        d.connection.close()
        until(lambda: not d.children())
        d.send("/api/watch", {"path": "job.xml"}).readline()
        (child,) = d.children()
    assert not Path("/proc", child).exists()


tap.run_tests(tap.in_folders(globals()))
