"""message-input and message-output against a mock broker. test-rabbitmq.py has the real one."""

import contextlib
import json
import signal
import socket
import struct
import threading
import time
import uuid
from pathlib import Path

import tap
from brokers import (
    HOST,
    Mock,
    proton,
    refused,
    reserve_port,
    run,
    running,
    wait_for_words,
    wait_until,
    write_job,
)
from proton import Delivery, Message
from servers import Relay


def receiver(broker, attributes="", count=None, show="news.body"):
    """Prints an expression for each message of the queue `inbox`."""
    return f"""<message-input id="news" url="{broker.url}" address="inbox" {attributes}
                              count="{count or len(broker.queues["inbox"])}"/>
        <map id="shown" from="news"><output name="out"><column name="text" value='"" + ({show})'/></output></map>
        <log-row from="shown.out"/>"""


def sender(url, attributes="", inside="", count=3):
    """Sends the numbers from 1 to the queue `outbox`."""
    return f"""<generate-rows id="rows" count="{count}"><column name="n" type="int" value="row_number"/>
        </generate-rows>
        <message-output id="send" from="rows" url="{url}" address="outbox" {attributes}>{inside}</message-output>"""


def section(code, value):
    return bytes([0, 0x53, code]) + value


def binary(data):
    return bytes([0xA0, len(data)]) + data


# Receiving


def test_text_and_bytes_bodies_of_every_form():
    bodies = [
        (Message(body="größe"), "größe"),
        (Message(body="ü".encode()), "ü"),
        (Message(body=b"data", inferred=True), "data"),
        (Message(body=proton.symbol("symbol")), "symbol"),
        (Message(body=42), "42"),
        (Message(body=""), ""),
        (Message(), "null"),
        (Message(body="x" * 700_000), "x" * 700_000),
        (section(0x75, binary(b"a\xc3")) + section(0x75, binary(b"\xa4b")), "aäb"),
        (b"\x00\xa3\x10amqp:data:binary" + binary(b"named") + section(0x78, b"\xc1\x01\x00"), "named"),
    ]
    with Mock(inbox=[message for message, _ in bodies]) as broker:
        assert run(receiver(broker))[0] == [text for _, text in bodies]
        assert not broker.queues["inbox"]
    with Mock(inbox=[Message(body=b"\xc1\xc2", inferred=True), Message(body="abc")]) as broker:
        assert run(receiver(broker, 'body-type="bytes"', show='new String(body, "IBM037")'))[0] == [
            "AB",
            "/ÂÄ",
        ]
    with Mock(inbox=[Message(body={"file": "a.csv", "size": 7})]) as broker:
        assert run(receiver(broker, 'body-type="map"', show='body.get("file") + body.get("size")'))[0] == [
            "a.csv7"
        ]


def test_properties_of_every_type_are_text():
    def decimal(kind, bits, exponent_bits, bias, digits, exponent, sign=0):
        return kind(sign << bits - 1 | exponent + bias << bits - 1 - exponent_bits | digits)

    values = {
        "flag": (True, "true"),
        "byte": (proton.byte(-5), "-5"),
        "short": (proton.short(-300), "-300"),
        "int": (proton.int32(-70000), "-70000"),
        "long": (-(2**63), str(-(2**63))),
        "ulong": (proton.ulong(2**64 - 1), str(2**64 - 1)),
        "zero": (proton.uint(0), "0"),
        "float": (proton.float32(0.1), "0.1"),
        "double": (1e21, "1.0E21"),
        "char": (proton.char("€"), "€"),
        "time": (proton.timestamp(86_400_500), "1970-01-02T00:00:00.500Z"),
        "uuid": (uuid.UUID(int=0xABC), str(uuid.UUID(int=0xABC))),
        "text": (b";", ";"),
        "binary": (b"\xff\x00", "FF00"),
        "decimal": (decimal(proton.decimal64, 64, 10, 398, 12345, -2, sign=1), "-123.45"),
        "large": (proton.decimal32(0x6CB8967F), "9999999"),
        "null": (None, "null"),
    }
    message = Message(body="", properties={name: value for name, (value, _) in values.items()})
    with Mock(inbox=[message]) as broker:
        shown = ", ".join(f"{name}={text}" for name, (_, text) in values.items())
        assert run(receiver(broker, show="properties"))[0] == [f"{{{shown}}}"]


def test_the_other_columns():
    full = Message(body="b", id="i", correlation_id=7, reply_to="r", subject="s", content_type="text/csv")
    full.group_id, full.creation_time, full.priority = "g", 1.5, 9
    with Mock(inbox=[full, Message()]) as broker:
        lines, _ = run(
            f'<message-input id="news" url="{broker.url}" address="inbox" count="2"/><log-row from="news"/>'
        )
    assert lines == ["b|i|{}|7|r|s|text/csv|g|1970-01-01T00:00:01.500Z|9", "||{}|||||||4"], lines


def appender(url, attributes=""):
    return f"""<message-input id="news" url="{url}" address="inbox" {attributes}/>
        <map id="some" from="news"><output name="out"><column name="id"/><column name="body"/></output></map>
        <file-output-delimited from="some.out" file="all.csv" append="true" header="false"/>"""


def test_ids_of_every_type_are_told_apart_and_known_again():
    ids = [1, "1", b"\x01", "01", uuid.UUID(int=1), str(uuid.UUID(int=1)), 2**64 - 1]
    texts = ["1", "1", "01", "01", str(uuid.UUID(int=1)), str(uuid.UUID(int=1)), str(2**64 - 1)]
    wide_one = section(0x73, b"\xc0\x0a\x01\x80" + struct.pack(">Q", 1)) + section(0x77, b"\x40")
    messages = [Message(id=each, body=body) for body in ("first", "again") for each in ids]
    with Mock(inbox=[*messages, wide_one, Message(body="no id"), Message(body="no id")]) as broker:
        run(appender(broker.url, 'count="17"'))
    assert Path("all.csv").read_text().splitlines() == [f"{text},first" for text in texts] + [",no id"] * 2


def test_a_message_whose_acknowledgement_is_lost_is_written_once():
    messages = [Message(id=f"m{n}", body="x") for n in range(40)]
    with Mock(inbox=messages) as broker, Relay(broker.endpoint, sent=700) as relay:
        with running(write_job(appender(relay.url)), "--report", "report.json") as job:
            wait_until(lambda: broker.n_accepted == len(messages))
            job.terminate()
            assert job.wait(60) == 0
        said = Path("said").read_text()
        assert relay.cut.is_set() and "trying again" in said and "has come before" in said, said
    assert Path("all.csv").read_text().splitlines() == [f"m{n},x" for n in range(40)]
    assert json.loads(Path("report.json").read_text())["steps"][0]["counts"]["lost connections"] == 1


def test_a_message_that_fails_stays_first_on_its_queue():
    with Mock(inbox=[Message(id=n, body=text) for n, text in enumerate(["1", "x", "3"])]) as broker:
        refused(receiver(broker, show="Integer.parseInt(body)"), 'the message "1"', "stays")
        wait_until(lambda: [each.body for each in broker.messages("inbox")] == ["x", "3"])


def test_a_message_that_is_set_aside_keeps_all_and_gains_the_reason():
    bad = Message(
        id=uuid.UUID(int=9), body=b"x", inferred=True, ttl=5, priority=7, subject="s", user_id=b"bob"
    )
    bad.properties = {"kept": proton.int32(1), "FailureReason": "an older one"}
    with Mock(inbox=[bad, Message(body="2")], failed=[]) as broker:
        lines, _ = run(
            receiver(
                broker,
                'failed="failed" retries="2" retry-delay="1ms" state="state"',
                show="Integer.parseInt(body)",
            )
        )
        (copy,) = broker.messages("failed")
        assert lines == ["2"] and not broker.queues["inbox"]
    assert (copy.id, copy.body, copy.inferred, copy.priority, copy.subject) == (bad.id, b"x", True, 7, "s")
    assert copy.durable and copy.ttl == 0 and not copy.user_id
    assert '"x"' in copy.properties.pop("FailureReason")
    assert copy.properties == {"kept": 1, "FailureAddress": "inbox"}


def test_a_message_stays_if_it_cannot_be_set_aside():
    for queues, words in ({}, "no failed here"), ({"failed": []}, "did not take"):
        with Mock(judge=lambda _: Delivery.REJECTED, inbox=[Message(body=[1])], **queues) as broker:
            refused(receiver(broker, 'failed="failed"'), words)
            wait_until(lambda broker=broker: len(broker.queues["inbox"]) == 1)


def test_bodies_that_cannot_be_read_say_why():
    deep = b"\x45"
    for _ in range(50_000):
        deep = b"\xd0" + struct.pack(">II", len(deep) + 4, 1) + deep
    messages = [Message(body=b"\xff"), Message(body={"a": 1}), Message(body=[1]), section(0x77, deep)]
    with Mock(inbox=messages, failed=[]) as broker:
        run(receiver(broker, 'failed="failed"'))
        for words, copy in zip(
            [b"FF, is not UTF-8", b"is a map", b"is a list", b"is a list"],
            broker.queues["failed"],
            strict=True,
        ):
            assert words in copy
        assert broker.queues["failed"][-1].endswith(deep)
    with Mock(inbox=[Message(body="text")]) as broker:
        refused(receiver(broker, 'body-type="map"'), "single value")


def test_a_message_cut_or_changed_at_any_byte_is_read_or_set_aside():
    whole = Message(
        id="id",
        body="text",
        subject="s",
        properties={"a": 1.5, "b": "c"},
        annotations={proton.symbol("x"): 1},
    ).encode()
    cut = [whole[:size] for size in range(1, len(whole))]
    changed = [
        whole[:at] + bytes([byte]) + whole[at + 1 :] for at in range(len(whole)) for byte in (0, 0x74, 0xD1)
    ]
    with Mock(inbox=cut + changed, failed=[]) as broker:
        lines, _ = run(
            receiver(broker, 'failed="failed" prefetch="200"', show="(body + properties).length()")
        )
        assert not broker.queues["inbox"] and len(lines) + len(broker.queues["failed"]) == len(cut + changed)
        assert b"not a well-formed" in broker.queues["failed"][0] and broker.queues["failed"][0].endswith(
            cut[0]
        )


def test_a_message_beyond_the_limit_fails_and_stays():
    with Mock(inbox=[Message(id="big", body="x" * 600_000)], failed=[]) as broker:
        refused(receiver(broker, 'max-size="1000"'), 'the message "big"', "more than max-size")
        wait_until(lambda: broker.queues["inbox"])
    many = {f"p{n}": None for n in range(10_001)}
    for message in Message(body={}, properties=many), Message(body=many):
        with Mock(inbox=[message]) as broker:
            refused(receiver(broker, 'body-type="map"'), "more than 10,000")


def test_no_more_are_held_than_prefetch_says():
    with Mock(inbox=[Message(body=str(n)) for n in range(60)]) as broker:
        assert run(receiver(broker, 'prefetch="5"', count=50))[0] == [str(n) for n in range(50)]
        wait_until(lambda: len(broker.queues["inbox"]) == 10)
        assert broker.most_held == 5


def test_a_selector_is_in_force_or_an_error():
    messages = [Message(body=side, properties={"Side": side}) for side in ("north", "south", "north")]
    selector = "selector=\"Side = 'north'\" topic='true'"
    with Mock(inbox=messages) as broker:
        assert run(receiver(broker, selector, count=2))[0] == ["north", "north"]
        assert broker.links == [("inbox", "topic", False)]
    with Mock(has_selectors=False, inbox=messages) as broker:
        refused(receiver(broker, selector), "has no selectors")
        assert broker.most_held == 0


# Sending


def test_what_a_message_is_made_of():
    attributes = """body='"é" + n' message-id='"id" + n' correlation-id="n" reply-to='"r"' subject='"s"' group='"g"'
        content-type='"text/plain"' priority="8" time-to-live="1m" durable="false" """
    values = {
        "n": None,
        "long": "5L",
        "flag": "n == 1",
        "real": "0.5",
        "money": 'new BigDecimal("1.50")',
        "none": "(String) null",
    }
    inside = "".join(
        f"<property name='{name}' {f'value={chr(39)}{value}{chr(39)}' if value else ''}/>"
        for name, value in values.items()
    )
    with Mock(outbox=[]) as broker:
        run(sender(broker.url, attributes, inside, count=1))
        (sent,) = broker.messages("outbox")
        assert broker.links == [("outbox", "queue", False)]
    assert (sent.body, sent.id, sent.correlation_id, sent.reply_to, sent.subject) == (
        "é1",
        "id1",
        "1",
        "r",
        "s",
    )
    assert (sent.group_id, sent.content_type, sent.priority, sent.ttl, sent.durable) == (
        "g",
        "text/plain",
        8,
        60,
        False,
    )
    assert sent.properties == {"n": 1, "long": 5, "flag": True, "real": 0.5, "money": "1.50"}
    assert isinstance(sent.properties["n"], proton.int32) and abs(sent.creation_time - time.time()) < 600


def test_the_kinds_of_body():
    for attributes, body, is_data in [
        ("", "1", False),
        ('body-type="bytes"', b"1", True),
        ("body='\"a\".getBytes()'", b"a", True),
        ("body='\"a\".getBytes()' body-type='string'", "a", False),
        ('body="(String) null"', None, False),
        ('body-type="map"', {"n": 1}, False),
    ]:
        with Mock(outbox=[]) as broker:
            run(sender(broker.url, attributes, count=1))
            assert [(each.body, each.inferred, each.durable) for each in broker.messages("outbox")] == [
                (body, is_data, True)
            ]


def test_without_an_input_it_sends_one_and_turns_share_a_connection():
    with Mock(a1=[], a2=[], a3=[]) as broker:
        run(f"""<loop id="turn" first="1" last="3"/><trigger from="turn" on="each" to="send"/>
            <message-output id="send" url="{broker.url}" address="a${{turn.value}}" body='"turn " + turn.value'/>""")
        assert [[each.body for each in broker.messages(f"a{n}")] for n in (1, 2, 3)] == [
            ["turn 1"],
            ["turn 2"],
            ["turn 3"],
        ]
        assert broker.n_connections == 1


def test_a_subjob_that_fails_sends_nothing_and_bad_rows_are_rejected():
    with Mock(outbox=[]) as broker:
        refused(sender(broker.url, 'body="100 / (n - 5000)"', count=9000), "zero")
        refused(sender(broker.url) + '<file-output-delimited from="rows" file="job.xml/no.csv"/>', "no.csv")
        assert not broker.queues["outbox"]
        half = 'body=\'n == 2 ? "😀".substring(1) : "ok"\''
        lines, _ = run(sender(broker.url, half) + '<log-row from="send.reject"/>')
        assert len(lines) == 1 and "surrogate" in lines[0] and len(broker.queues["outbox"]) == 2


def test_a_message_that_is_not_confirmed_fails_the_subjob():
    copy = '<file-output-delimited from="rows" file="copy.csv"/>'
    for outcome in Delivery.REJECTED, Delivery.RELEASED:
        with Mock(
            judge=lambda message, outcome=outcome: outcome if message.body == "3" else Delivery.ACCEPTED,
            outbox=[],
        ) as broker:
            refused(sender(broker.url) + copy, "did not take a message", "the first 2 of 3")
    with Mock(judge=lambda _: None, outbox=[]) as broker:
        tap.patiently(
            lambda factor: refused(
                sender(broker.url, f'timeout="{300 * factor}ms" reconnect-time="0s"') + copy,
                "confirms nothing",
            )
        )
    assert not Path("copy.csv").exists()


def test_after_a_lost_connection_the_rest_is_sent_in_order_with_the_same_ids():
    with Mock(outbox=[]) as broker, Relay(broker.endpoint, sent=1_500_000) as relay:
        run(
            sender(relay.url, "body='n + \" \".repeat(3000)'", count=2000),
            "--threads",
            "3",
            "--batch-rows",
            "7",
        )
        sent = {each.id: int(each.body) for each in broker.messages("outbox")}
        assert relay.cut.is_set() and list(sent.values()) == list(range(1, 2001))


def test_within_a_transaction_the_ids_are_the_same_on_a_redelivery():
    def forward(broker):
        run(f"""<message-input id="news" url="{broker.url}" address="inbox" count="2"/>
            <normalize id="words" from="news" field="body" separator=" "/>
            <message-output from="words" url="{broker.url}" address="outbox" properties="properties">
              <property name="b" value='"new"'/></message-output>""")
        return broker.messages("outbox")

    messages = [Message(id=name, body="one two", properties={"a": "kept", "b": "old"}) for name in "xy"]
    with Mock(inbox=messages, outbox=[]) as first, Mock(inbox=messages, outbox=[]) as second:
        sent = forward(first)
        assert len({each.id for each in sent}) == 4 and sent[0].properties == {"a": "kept", "b": "new"}
        assert [each.id for each in sent] == [each.id for each in forward(second)]
        assert first.n_connections == 2


# Connections


def listen(url, attributes=""):
    return f'<message-input url="{url}" address="inbox" {attributes}/>'


def test_an_unknown_address_is_an_error_at_once():
    with Mock() as broker:
        for job in listen(broker.url), sender(broker.url):
            assert "trying again" not in refused(job, "box at amqp://127.0.0.1:", "amqp:not-found")


def test_a_broker_that_is_away_is_tried_for_a_while_and_is_no_idle_time():
    def gives_up(factor):
        url = f"amqp://ann:secret@{HOST}:{reserve_port()}"
        said = refused(listen(url, f'idle-time="1ms" timeout="{400 * factor}ms"'), "refused")
        assert said.count("trying again") >= 2 and "secret" not in said

    tap.patiently(gives_up)
    late = Mock(inbox=[Message(body="x")])
    with running(write_job(listen(late.url, 'count="1"'))) as job:
        wait_for_words("trying again")
        with late:
            assert job.wait(60) == 0


def test_a_server_that_speaks_something_else_is_an_error_at_once():
    def greet(server):
        with server.accept()[0] as client, contextlib.suppress(ConnectionError):
            client.recv(100)
            client.sendall(b"AMQP\x00\x00\x09\x01")
            # To close with bytes unread would reset the connection, which may overtake the greeting.
            while client.recv(4096):
                pass

    for scheme, words in ("amqp", "not AMQP 1.0"), ("amqps", "TLS failed"):
        with socket.create_server((HOST, 0)) as server:
            threading.Thread(target=greet, args=[server], daemon=True).start()
            assert "trying again" not in refused(
                listen(f"{scheme}://{HOST}:{server.getsockname()[1]}"), words
            )


def test_a_signal_ends_every_wait():
    for make, scheme, status in (listen, "amqp", 0), (listen, "amqps", 0), (sender, "amqp", -signal.SIGTERM):
        with socket.create_server((HOST, 0)) as silent:
            url = f"{scheme}://{HOST}:{silent.getsockname()[1]}"
            with running(write_job(make(url, 'timeout="1h"'))) as job, silent.accept()[0]:
                job.terminate()
                assert job.wait(30) == status
    seen = threading.Event()
    with (
        Mock(judge=lambda _: seen.set(), outbox=[]) as broker,
        running(write_job(sender(broker.url, 'timeout="1h"'))) as job,
    ):
        assert seen.wait(60)
        job.terminate()
        assert job.wait(30) != 0


def test_a_password_goes_in_the_clear_only_to_loopback_and_never_gives_way_to_no_login():
    with Mock(inbox=[]) as broker:
        # This address leads to the mock too, but is not one of loopback.
        elsewhere = f"amqp://ann:secret@0.0.0.0:{broker.endpoint.port}"
        assert "secret" not in refused(listen(elsewhere), "unencrypted")
        refused(listen(elsewhere, 'clear-password="true"'), "takes no password")
        assert broker.n_connections == 0


def test_check_finds_faults_and_connects_to_nothing():
    with Mock(inbox=[], outbox=[]) as broker:
        tap.millrace("check", write_job(listen(broker.url)))
        tap.millrace("check", write_job(sender(broker.url)))
        for job, words in [
            (listen("tcp://localhost:61616"), "amqp:// or amqps://"),
            ('<context name="mq" default="tcp://localhost"/>' + listen("${mq}"), "amqp:// or amqps://"),
            (listen(f"{broker.url}?a=b"), "no options"),
            (listen(broker.url, 'ca-file="ca.pem"'), "must start with amqps://"),
            (listen(broker.url, 'failed="inbox"'), "another address"),
            (f'<message-output url="{broker.url}" address="outbox"/>', "body is needed"),
            (sender(broker.url, 'body="n" body-type="map"'), "takes no body"),
            (sender(broker.url, inside='<property name="n"/><property name="n"/>'), "given twice"),
        ]:
            done = tap.millrace("check", "--json", write_job(job), status=None)
            assert done.returncode and words in done.stdout.decode(), done
        assert broker.n_connections == 0
    refused(listen(f"amqp://ann@{HOST}:{reserve_port()}"), "ann needs a password")


tap.run_tests(tap.in_folders(globals()))
