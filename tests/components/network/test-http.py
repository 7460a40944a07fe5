"""Requests of HTTP, and readers that are given a URL."""

import base64
import email
import gzip
import json
import os
import socket
import time
from pathlib import Path
from unittest import mock
from urllib.parse import parse_qs, quote
from xml.etree import ElementTree

import tap
from network import (
    HOST,
    PASSWORD,
    Web,
    break_off,
    call,
    certificate,
    hang,
    java_key_store,
    job,
    refused,
    rows,
    run,
    stops_promptly,
    tls,
)

ODD = 'a/b?c=d&e#f %41+"<é>\\'
BASIC = "Basic " + base64.b64encode(f"ann:{PASSWORD}".encode()).decode()


def request(url, attributes="", inner=""):
    return f'<http-request id="it" url="{url}" max-retry-wait="10ms" {attributes}>{inner}</http-request>'


def answers(steps):
    return tap.parse_lines(run(steps + '<file-output-json from="it" file="-"/>').encode())


def test_the_answer_is_added_to_each_row_over_one_connection():
    web = Web((201, "één", "ETag: 1", "etag: 2"), "two")
    first, second = answers(
        rows("a", "b") + request(web.url + "/${text}", 'from="rows"', '<answer name="tag" header="ETAG"/>')
    )
    assert (first["text"], first["status"], first["body"], first["tag"]) == ("a", 201, "één", "1, 2")
    assert "\nETag: 1\n" in first["headers"] and (second["body"], second["tag"]) == ("two", None)
    assert web.paths() == ["/a", "/b"] and len({each.port for each in web.requests}) == 1


def test_values_stay_text_in_a_url():
    web = Web()
    steps = f'<context name="base" default="{web.url}/v1"/><context name="part" default="x/y"/>' + rows(
        ODD, "a\r\nB: c"
    )
    run(
        steps
        + request("${base}/${part}/${text}?q=${text}", 'from="rows"', '<query name="r s" value="${text}"/>')
    )
    assert web.paths() == [f"/v1/x/y/{v}?q={v}&r%20s={v}" for v in (quote(ODD, ""), "a%0D%0AB%3A%20c")]
    run(rows("a b/c?d") + request(web.url + "/?q=1", 'from="rows" path="/${text}"'))
    run(rows(web.url + "/whole?a=b c") + request("${text}", 'from="rows"'))
    assert web.paths()[2:] == ["/a%20b/c%3Fd?q=1", "/whole?a=b%20c"]
    refused(rows("..") + request(web.url + "/a/${text}/b", 'from="rows"'), "would lead elsewhere")
    refused(rows("a/%2e%2E") + request(web.url, 'from="rows" path="${text}"'), "would lead elsewhere")
    refused(rows("@" + web.url[7:]) + request(web.url + "${text}", 'from="rows"'), "part of the host")
    refused(rows(web.url[7:] + "/") + request("http://${text}" + HOST + "/", 'from="rows"'), "URL")
    refused(
        rows(Path("rows.csv").absolute().as_uri()) + request("${text}", 'from="rows"'), "must start with http"
    )
    assert len(web.requests) == 4


def test_a_line_break_never_reaches_a_header():
    web = Web()
    step = rows("a\r\nX-Other: 1", "fine", "") + request(
        web.url, 'from="rows" die-on-error="false"', '<header name="X-Own" value="${text}"/>'
    )
    assert [row["text"] for row in answers(step)] == ["fine", ""]
    assert [each.headers["X-Own"] for each in web.requests] == ["fine", ""]
    refused(
        rows("A: b") + request(web.url, 'from="rows"', '<header name="${text}" value="1"/>'),
        "name of a header",
    )
    refused(rows("GET /x") + request(web.url, 'from="rows" method="${text}"'), "method")
    assert len(web.requests) == 2


def test_bodies():
    web, source = Web(), rows(ODD + "\n")
    Path("é.bin").write_bytes(data := os.urandom(1_500_000))
    for attributes, inner in [
        ('body="${text}"', ""),
        ('json=\'{"a": "${text}", "n": ${text.length()}}\' method=\'put\'', ""),
        ("xml=\"&lt;a b='${text}'>${text}&lt;/a>\"", ""),
        ("", '<field name="a" value="${text}"/><field name="b" value=""/>'),
        ("", '<field name="a" value="${text}"/><field name="f" file="é.bin"/>'),
        ('body-file="é.bin" content-type="x/y"', ""),
        ('method="POST"', ""),
    ]:
        run(source + request(web.url, f'from="rows" {attributes}', inner))
    text, as_json, as_xml, form, parts, file, empty = web.requests
    assert (text.method, text.body.decode()) == ("POST", ODD + "\n")
    assert (as_json.method, json.loads(as_json.body)) == ("PUT", {"a": ODD + "\n", "n": len(ODD) + 1})
    assert ElementTree.fromstring(as_xml.body).text == ODD + "\n"
    assert parse_qs(form.body.decode(), True) == {"a": [ODD + "\n"], "b": [""]}
    message = email.message_from_bytes(
        f"Content-Type: {parts.headers['Content-Type']}\r\n\r\n".encode() + parts.body
    )
    assert [part.get_payload(decode=True) for part in message.get_payload()] == [(ODD + "\n").encode(), data]
    assert (file.headers["Content-Type"], file.body) == ("x/y", data)
    assert (empty.headers["Content-Length"], empty.headers["Content-Type"]) == ("0", None)
    refused(
        rows('1, "admin": true') + request(web.url, "from='rows' json='{\"n\": ${text}}'"), "no JSON value"
    )


def test_the_body_as_text_or_bytes():
    latin = (200, b"\xe9", 'Content-Type: text/plain; charset="ISO-8859-1"')
    assert answers(request(Web(latin).url))[0]["body"] == "é"
    assert (
        answers(request(Web((200, gzip.compress(b"packed"), "Content-Encoding: gzip")).url))[0]["body"]
        == "packed"
    )
    assert answers(request(Web().url, 'method="HEAD"'))[0]["body"] == ""
    web = Web(b"\xff\0")
    refused(request(web.url), "no text in UTF-8")
    assert answers(request(web.url, 'body-type="bytes"'))[0]["body"] == "FF00"
    bomb = Web((200, gzip.compress(bytes(2_000_000)), "Content-Encoding: gzip"))
    refused(request(bomb.url, 'max-body="1M"'), "past the limit of 1048576 bytes")


def test_statuses():
    web = Web((404, "gone"))
    refused(
        request(web.url.replace("//", f"//ann:{PASSWORD}@") + f"/a?key={PASSWORD}"),
        f"{web.url}/a: the server answered 404",
    )
    assert answers(request(web.url, 'expect="2xx, 404"'))[0]["body"] == "gone"
    assert "404 Not Found" in run(request(web.url) + '<log-row from="it.reject"/>')
    assert len(web.requests) == 3


def test_a_download_appears_whole_or_not_at_all():
    Path("out").write_text("old")
    refused(request(Web(break_off).url, 'to="out"'), "after 3 tries")
    refused(request(Web((404, "no")).url, 'to="out"'), "404")
    assert answers(request(Web((404, "no")).url, 'to="out" expect="any"'))[0]["body"] == "no"
    assert Path("out").read_text() == "old" and sorted(os.listdir()) == ["job.xml", "out"]
    data = os.urandom(3_000_000)
    assert answers(request(Web(break_off, data).url, 'to="out" max-body="1K"'))[0]["body"] is None
    assert Path("out").read_bytes() == data
    assert run(request(Web("shown").url, 'to="-"')) == "shown"


def test_a_cut_shows_in_chunks_too():
    web = Web(
        lambda to: to.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n")
    )
    Path("out").write_text("old")
    refused(request(web.url, 'to="out" retries="0"'))
    assert Path("out").read_text() == "old"


def test_only_safe_requests_are_tried_again():
    web = Web((503, "busy"), lambda handler: None, "fine")
    assert answers(request(web.url))[0]["body"] == "fine" and len(web.requests) == 3
    for attributes, answer, tries in [
        ("", (500, ""), 3),
        ('retries="0"', (500, ""), 1),
        ('method="POST"', (503, ""), 1),
        ('method="DELETE"', lambda handler: None, 1),
        ("", (429, "", "Retry-After: 5"), 1),
        ("", (429, "", "Retry-After: Fri, 31 Dec 2100 23:59:59 GMT"), 1),
    ]:
        web = Web(answer)
        refused(request(web.url, attributes))
        assert len(web.requests) == tries, attributes
    web, start = Web((429, "", "Retry-After: 1"), "fine"), time.monotonic()
    run(f'<http-request url="{web.url}"/>')
    assert time.monotonic() - start >= 1 and len(web.requests) == 2


def test_a_post_is_not_sent_again_when_a_kept_connection_dies():
    web = Web("ok", lambda handler: None, "ok")
    refused(rows("a", "b") + request(web.url, 'from="rows" body="${text}"'), "closed without an answer")
    assert [each.body for each in web.requests] == [b"a", b"b"]


def test_waits_end():
    refused(request(Web(hang).url, 'timeout="100ms" retries="0"'), "silent for 0.1 s")
    refused(request(Web(hang).url, 'time-limit="100ms" retries="0"'), "timed out")
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        refused(request(f"http://{HOST}:{closed.getsockname()[1]}"), "after 3 tries", "connect")
    for web in Web(hang), Web((503, "", "Retry-After: 30")):
        stops_promptly(f'<http-request url="{web.url}"/>', lambda web=web: web.requests)


def test_redirects_keep_credentials_at_home():
    other = Web()
    web = Web((302, "", "Location: b?x=1"), (307, "moved", f"Location: {other.url}/c"))
    run(
        request(
            web.url + "/dir/a",
            f'user="ann" password="{PASSWORD}"',
            '<header name="X-Key" value="k"/><header name="Accept" value="a/b"/>',
        )
    )
    assert web.paths() == ["/dir/a", "/dir/b?x=1"]
    assert [
        (each.headers["Authorization"], each.headers["X-Key"]) for each in web.requests + other.requests
    ] == [(BASIC, "k"), (BASIC, "k"), (None, None)]
    assert other.requests[0].headers["Accept"] == "a/b"
    refused(request(web.url, 'body="secret"'), "not for that server")
    assert answers(request(web.url, 'redirects="stop" expect="any"'))[0]["body"] == "moved"
    refused(
        request(
            Web((302, "", f"Location: {other.url}".replace(HOST, "localhost"))).url, 'redirects="same-host"'
        ),
        "another host",
    )
    refused(request(Web((302, "", f"Location: {Path('job.xml').absolute().as_uri()}")).url), "no URL of HTTP")
    refused(
        request(Web((302, "", f"Location: {other.url}"), context=tls()).url, f'ca-file="{certificate()}"'),
        "not encrypted",
    )
    refused(request(Web((302, "", "Location: /")).url), "more than 10 times")
    assert len(other.requests) == 1
    web = Web((308, "", "Location: /b"), (303, "", "Location: /c"), "ok")
    run(request(web.url, 'body="x"'))
    assert [(each.method, each.body) for each in web.requests] == [
        ("POST", b"x"),
        ("POST", b"x"),
        ("GET", b""),
    ]


def test_logins_and_proxies():
    web = Web()
    Path("pw").write_text(PASSWORD + "\n")
    run(request(web.url, 'user="ann" password-file="pw"'))
    run(request(web.url, 'token="abc"'))
    assert [each.headers["Authorization"] for each in web.requests] == [BASIC, "Bearer abc"]
    digest = Web((401, "", 'WWW-Authenticate: Digest realm="r", nonce="n"'), "ok")
    run(request(digest.url, 'user="ann" password-file="pw" auth="digest" body="x"'))
    assert (
        digest.requests[1].headers["Authorization"].startswith('Digest username="ann"')
        and digest.requests[1].body == b"x"
    )
    refused(
        request(Web((401, "")).url, 'user="ann" password-variable="NO_SUCH"'), "environment variable NO_SUCH"
    )
    proxy = Web()
    refused(request(web.url, f'proxy="odd://ann:{PASSWORD}@{proxy.url[7:]}"'), "the proxy is not")
    run(request(web.url + "/a", f'proxy="{proxy.url}" proxy-user="ann" proxy-password="{PASSWORD}"'))
    run(request(web.url + "/b", f'proxy="{proxy.url}" no-proxy="{HOST}"'))
    assert (proxy.paths(), proxy.requests[0].headers["Proxy-Authorization"], web.paths()[-1]) == (
        [web.url + "/a"],
        BASIC,
        "/b",
    )


def test_certificates():
    web, trusted = Web(context=tls()), f'ca-file="{certificate()}"'
    refused(request(web.url), "certificate", "set ca-file")
    refused(request(web.url, f'ca-file="{certificate("client")}"'), "certificate")
    refused(request(web.url.replace(HOST, "localhost"), trusted), "localhost")
    refused(request(web.url, 'ca-file="job.xml"'), "holds no certificates")
    assert not web.requests
    Path("trust.jks").write_bytes(java_key_store(certificate()))
    run(request(web.url, trusted) + request(web.url, 'ca-file="trust.jks"').replace('"it"', '"b"'))
    run(request(web.url.replace(HOST, "localhost"), trusted + ' verify="issuer"'))
    client, key = certificate("client"), certificate("client").with_suffix(".key")
    strict = Web(context=tls(clients=client))
    refused(request(strict.url, trusted))
    call(
        "openssl", "pkcs12", "-export", "-in", client, "-inkey", key, "-passout", "pass:pw", "-out", "own.p12"
    )
    run(request(strict.url, f'{trusted} certificate="{client}" key="{key}"'))
    run(request(strict.url, f'{trusted} certificate="own.p12" key-password="pw"'))
    assert len(strict.requests) == 2


def test_readers_take_a_url():
    column = '<column name="a"/>'
    for component, inner, body in [
        ("delimited", "", "a\nx\n"),
        ("delimited", column, gzip.compress(b"a\nx\n")),
        ("json", column, '[{"a": "x"}]'),
        ("msxml", '<output name="r" loop="r"><column name="a" query="."/></output>', "<root><r>x</r></root>"),
        ("ebcdic", '<column name="a" picture="X"/>', "x".encode("cp037")),
    ]:
        web = Web(body)
        root, port = ('root="/root"', ".r") if component == "msxml" else ("", "")
        steps = f'<file-input-{component} id="it" file="{web.url}/f?x=*" {root}>{inner}</file-input-{component}><log-row from="it{port}"/>'
        tap.millrace("check", job(steps))
        assert not web.requests
        assert run(steps) == "x\n" and web.paths() == ["/f?x=*"], component
    assert run(f'<file-input-raw id="it" file="{Web("x").url}" type="bytes"/><log-row from="it"/>') == "78\n"
    run(rows("x") + '<file-output-excel from="rows" file="book.xlsx"/>')
    assert (
        run(
            f'<file-input-excel id="it" file="{Web(Path("book.xlsx").read_bytes()).url}"/><log-row from="it"/>'
        )
        == "x\n"
    )
    web = Web("a\n" + "0123456789\n" * 300_000, context=tls())
    with mock.patch.dict(os.environ, SSL_CERT_FILE=str(certificate())):
        assert (
            run(f'<file-input-delimited id="it" file="{web.url}"/><log-row from="it"/>')
            == "0123456789\n" * 300_000
        )


def test_a_reader_fails_with_its_url():
    def read(answer, component="delimited"):
        url = Web(answer).url.replace("//", f"//ann:{PASSWORD}@") + f"/f?key={PASSWORD}"
        return (
            f'<file-input-{component} id="it" file="{url}" if-missing="empty"><column name="a" type="int"/></file-input-{component}>'
            '<file-output-json from="it" file="out"/>'
        )

    refused(read((404, "")), "/f: the server answered 404")
    refused(read("a\nx\n"), "/f")
    refused(read('{"a": "x"}', "json"), "/f")
    refused(read(break_off).replace(' type="int"', ""), "/f")
    assert not Path("out").exists()


def test_check_finds_mistakes():
    web = Web()
    url = web.url
    for step, words in [
        (f'<file-input-delimited file="a" schema="{url}/s"/>', "must be a local path"),
        (request(url.replace("http", "ftp")), "must start with http"),
        ('<context name="api" default="example.com"/>' + request("${api}/a"), "not a URL"),
        (rows("a") + request("htp://example.com/${text}", 'from="rows"'), "must start with http"),
        (request(url, 'body="a" json="1"'), "one body"),
        (request(url, 'expect="ok"'), "expect"),
        (request(url, "", '<field name="a"/>'), "<field> needs"),
        (request(url) + f'<http-request from="it" url="{url}"/>', "prefix"),
    ]:
        done = tap.millrace("check", job(step), status=1)
        assert words in (done.stdout + done.stderr).decode()
    late = f'<context name="api" default=""/><java>context.api = "{url}";</java>' + request("${api}/a")
    tap.millrace("check", job(late))
    assert not web.requests


def test_no_mistake_shows_the_password():
    url = Web().url.replace("://", f"://ann:{PASSWORD}@")
    for step, words in [
        (request(url + "/${unset}"), "url: ${unset}: unset is null"),
        (request(url, f'password="{PASSWORD}${{ (unset) }}"'), "(unset) is null"),
        (f'<file-properties file="{url}"/>', "must be a local path"),
        (f'<file-list folder="{url}"/>', "must be a local path"),
    ]:
        message = tap.millrace(
            "run", job('<context name="unset" type="int"/>' + step), status=None
        ).stderr.decode()
        assert words in message and PASSWORD not in message, message


def test_a_url_is_not_taken_for_a_path():
    for scheme, step in [
        ("sftp", '<file-input-lines file="%s"/>'),
        ("ftp", rows("a") + '<file-output-delimited from="rows" file="%s"/>'),
        ("http", rows("a") + '<file-output-json from="rows" file="%s"/>'),
        ("http", '<file-copy file="%s" to="copies"/>'),
    ]:
        for command in "check", "run":
            done = tap.millrace(command, job(step % f"{scheme}://ann:secret@{HOST}/a"), status=None)
            said = (done.stdout + done.stderr).decode()
            assert done.returncode and "must be a local path" in said and "secret" not in said, said


def test_json_to_xml():
    def convert(text, attributes=""):
        return rows(text) + f'<json-to-xml id="it" from="rows" field="text" {attributes}/>'

    for text, attributes, xml in [
        (
            '{"a": [1.50, null, [true]], "1 b": {"$": "<&", "@c": "\\""}}',
            "",
            '<root><a>1.50</a><a/><a><a>true</a></a><_1_b c="&quot;">&lt;&amp;</_1_b></root>',
        ),
        ('[{"a": 1}, 2]', "", "<root><root><a>1</a></root><root>2</root></root>"),
        ('{"a": {}}', 'root=""', "<a/>"),
        ("<a/>", 'if-xml="keep"', "<a/>"),
    ]:
        assert answers(convert(text, attributes))[0]["text"].split("\n")[-1] == xml
    refused(convert("{"), "not JSON")
    refused(convert('"\\u0001"'), "XML cannot")
    refused(convert('{"a": 1, "b": 2}', 'root=""'), "one key")


tap.run_tests(tap.in_folders(globals()))
