"""Messages through a real RabbitMQ, sent and taken by other people's clients."""

import collections
import concurrent.futures
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import servers
import tap
from brokers import HOST, USER, rabbitmq, refused, run, running, wait_for_words, wait_until, write_job
from pika import BasicProperties
from proton import Message

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "load-announced-files" / "queue"


def announcement(path, delimiter=",", name=None):
    return Message(id=name or path, body=path, durable=True, properties={"FlatFileDelimiter": delimiter})


def bodies(address):
    return [each.body for each in broker.drain(address)]


def load(queue, *settings, status=0):
    """Runs the example on a queue, and gives standard error."""
    changes = [f"news.address={queue}", *settings]
    arguments = [word for change in changes for word in ("--set", change)]
    return tap.millrace(
        "run", "job.xml", "-c", f"broker={broker.url}", *arguments, status=status
    ).stderr.decode()


def printer(address, attributes='count="1"', url=None):
    return f"""<message-input id="news" url="{url or broker.url}" address="{address}" {attributes}/>
        <map id="text" from="news"><output name="out"><column name="body"/></output></map><log-row from="text.out"/>"""


def numbers(address, count=1, attributes="", url=None):
    return f"""<generate-rows id="rows" count="{count}"><column name="n" value="row_number"/></generate-rows>
        <message-output from="rows" url="{url or broker.url}" address="{address}" {attributes}/>"""


def test_the_example_loads_what_is_announced_once():
    tap.copy_folder(EXAMPLE, ".")
    with running("job.xml", "-c", f"broker={broker.url}") as job:
        wait_for_words("no such queue yet")
        subprocess.run(
            [sys.executable, "announce.py", "inbox/north.csv", ",", "--broker", broker.url], check=True
        )
        broker.send("/queue/files", [announcement(str(Path("inbox/south.txt").resolve()), "|")] * 2)
        wait_for_words("has come before")
        job.terminate()
        assert job.wait(60) == 0
    assert Path("all.csv").read_text() == (EXAMPLE / "expected.csv").read_text()
    assert bodies("/queue/files") == []


def test_a_bad_announcement_ends_the_job_and_stays_or_is_set_aside():
    tap.copy_folder(EXAMPLE, ".")
    good, delimiter = "inbox/north.csv", ","
    Path("secret.csv").write_text("a,b,c\n")
    Path("inbox/link.csv").symlink_to("../secret.csv")
    Path("inbox/half.csv").write_text('a,b,c\nd,"e')
    cases = [
        (announcement("inbox/missing.csv"), "No such file"),
        (announcement("inbox/../secret.csv"), "outside"),
        (announcement(str(Path("secret.csv").resolve())), "outside"),
        (announcement("inbox/link.csv"), "outside"),
        (announcement(good, "", "empty"), "separator"),
        (Message(id="bare", body=good), "FlatFileDelimiter"),
        (announcement("inbox/half.csv"), "quote"),
    ]
    broker.send("/queue/bad", [message for message, _ in cases] + [announcement(good, delimiter)])
    said = load("/queue/bad", status=1)
    assert "missing.csv" in said and "stays where it is" in said and not Path("all.csv").exists()

    load(
        "/queue/bad",
        "news.failed=/queue/aside",
        "news.retries=1",
        "news.retry-delay=1ms",
        "news.state=state",
        "news.count=8",
    )
    for (message, words), copy in zip(cases, broker.drain("/queue/aside"), strict=True):
        assert (copy.id, copy.body) == (message.id, message.body)
        assert words in copy.properties["FailureReason"], copy.properties
    assert (EXAMPLE / "expected.csv").read_text().startswith(Path("all.csv").read_text())
    assert bodies("/queue/bad") == []


def test_a_line_end_after_the_path_is_dropped():
    tap.copy_folder(EXAMPLE, ".")
    broker.send("/queue/lines", [announcement("inbox/north.csv\n"), announcement("inbox/south.txt\r\n", "|")])
    load("/queue/lines", "news.count=2")
    assert Path("all.csv").read_text() == (EXAMPLE / "expected.csv").read_text()


def test_messages_beyond_the_limit_are_set_aside_whole():
    texts = ["1", "x" * 600_000, "y" * 2000, "2", "z" * 700_000, "3"]
    broker.send("/queue/large", [Message(id=n, body=text) for n, text in enumerate(texts)])
    lines, _ = run(printer("/queue/large", 'count="6" max-size="1000" failed="/queue/large.failed"'))
    copies = broker.drain("/queue/large.failed")
    assert lines == ["1", "2", "3"] and bodies("/queue/large") == []
    assert [copy.body for copy in copies] == [text for text in texts if len(text) > 1]
    assert all("more than max-size" in copy.properties["FailureReason"] for copy in copies)


def test_queues_are_taken_as_they_are_and_messages_as_rabbitmq_publishes_them():
    kinds = {
        "plain": {},
        "lasting": {"durable": True},
        "quorum": {"durable": True, "arguments": {"x-queue-type": "quorum"}},
    }
    with broker.native() as native:
        native.confirm_delivery()
        for name, settings in kinds.items():
            native.queue_declare(name, **settings)
            native.basic_publish("", name, "größe".encode(), BasicProperties(message_id="1"))
            run(numbers(f"/queue/{name}", 2, 'body-type="bytes"'))
            assert run(printer(name, 'count="2" prefetch="1"'))[0] == ["größe", "1"]
            assert native.basic_get(name, auto_ack=True)[2] == b"2"


def test_a_queue_that_is_deleted_and_made_again_is_found_and_idle_time_still_runs():
    broker.send("/queue/again", [Message(body="first")])
    say = '<warn from="news" message="got ${body}"/>'
    # The timeout is for finding the queue gone, but a busy machine may take as long to connect.
    timeout = 'timeout="500ms" reconnect-time="60s"'
    with running(write_job(printer("/queue/again", f'count="2" {timeout}') + say)) as job:
        wait_for_words("got first")
        with broker.native() as native:
            native.queue_delete("again")
        broker.send("/queue/again", [Message(body="second")])
        assert job.wait(60) == 0
    assert run(printer("/queue/again", f'idle-time="1200ms" {timeout}'))[0] == []


def test_what_rabbitmq_would_pass_over_in_silence_is_an_error():
    refused(printer("/queue/any", "selector=\"a = 'b'\""), "RabbitMQ has no selectors")
    for address, words in (
        ("/amq/queue/none", "no queue"),
        ("/exchange/none/key", "no exchange"),
        ("/no/such", "unknown_destination"),
    ):
        for job in printer(address), numbers(address):
            assert "trying again" not in refused(job, words)


def test_tls_trusts_the_named_authority_for_the_named_host():
    secure = f"amqps://{USER}:{broker.password}@{HOST}:{broker.tls_port}"
    authority = f'ca-file="{broker.folder}/ca.pem"'
    run(numbers("/queue/secure", 3, f"{authority} body='\"x\".repeat(1000000)'", secure))
    assert run(printer("/queue/secure", f'{authority} count="2"', secure))[0] == ["x" * 1000000] * 2
    refused(printer("/queue/secure", url=secure), "not trusted", "ca-file")
    refused(printer("/queue/secure", f'ca-file="{broker.folder}/other.pem"', secure), "not trusted")
    refused(printer("/queue/secure", authority, secure.replace(HOST, "localhost")), "hostname mismatch")
    refused(printer("/queue/secure", 'ca-file="none.pem"', secure), "none.pem", "No such file")

    bare = f"amqps://{HOST}:{broker.tls_port}"

    def certificate(name, key=None):
        return f'{authority} count="1" certificate-file="{broker.folder}/{name}.pem" key-file="{broker.folder}/{key or name}.key"'

    assert len(run(printer("/queue/secure", certificate("client"), bare))[0]) == 1
    refused(printer("/queue/secure", certificate("client", "other"), bare), "other.key")
    refused(printer("/queue/secure", certificate("other"), bare), "TLS failed")


def test_the_path_of_the_url_is_a_virtual_host():
    run(numbers("/queue/apart", url=f"{broker.url}/other"))
    refused(printer("/amq/queue/apart", url=f"{broker.url}/%2F"), "no queue")
    assert run(printer("/queue/apart", url=f"{broker.url}/other"))[0] == ["1"]
    assert "trying again" not in refused(printer("/queue/apart", url=f"{broker.url}/none"), "/none")


def test_heartbeats_outlast_a_long_transaction_and_a_wrong_password_is_not_retried():
    """Together, since both take seconds. This broker drops a client that is silent for four."""
    wrong = write_job(printer("/queue/slow", url=f"amqp://{USER}:guess@{HOST}:{broker.port}"), "wrong.xml")
    sleep = '<java id="nap">Thread.sleep(5000);</java><trigger from="news" on="each" to="nap"/>'

    def is_acknowledged():
        broker.send("/queue/slow", [Message(body="slow")])
        run(printer("/queue/slow", 'count="1" timeout="4s"') + sleep)
        return bodies("/queue/slow") == []

    with concurrent.futures.ThreadPoolExecutor() as pool:
        refusal = pool.submit(tap.millrace, "run", wrong, status=1)
        # A machine that stalls for seconds rightly loses the connection. Without heartbeats every try does.
        assert any(is_acknowledged() for _ in range(3))
    said = refusal.result().stderr.decode()
    assert "refused the user or the password" in said and "guess" not in said and "trying again" not in said


THREE_TARGETS = """
  <message-input id="news" url="{url}" address="/queue/storm"/>
  <trigger from="news" on="each" to="read"/>
  <file-input-delimited id="read" file="${{news.body}}" under="inbox" header="false" short-rows="null"
                        separator='${{news.properties.get("FlatFileDelimiter")}}' empty="null">
    <column name="message" type="int"/><column name="line" type="int"/><column name="note"/>
  </file-input-delimited>
  <file-output-delimited from="read" file="each/${{news.id}}.csv" header="false"/>
  <file-output-delimited from="read" file="all.csv" header="false" append="true"/>
  <database-output from="read" url="{database}" table="lines" table-action="create-if-missing"/>"""


def write_files(dice, count):
    """Gives their announcements and their rows."""
    Path("inbox").mkdir()
    news, rows = [], []
    for number in range(count):
        delimiter = dice.choice([",", ";", "|", "\t", "::"])
        lines = [[str(number), str(line), dice.choice(["", "text"])] for line in range(dice.randint(1, 20))]
        text = "".join(delimiter.join(filter(None, line)) + "\n" for line in lines)
        Path(f"inbox/{number}.txt").write_text(text)
        news.append(announcement(f"inbox/{number}.txt", delimiter, f"m{number}"))
        rows += map(tuple, lines)
    return news, collections.Counter(rows)


def n_done():
    return len(list(Path("each").glob("m*.csv")))


def rows_in(*paths):
    return collections.Counter(
        tuple(row) for path in paths for row in csv.reader(path.read_text().splitlines())
    )


def test_every_row_arrives_once_through_kills_and_a_restart_of_the_broker():
    seed, count, n_kills = int(os.environ.get("SEED", "8")), 1000, 50
    dice = random.Random(seed)
    news, rows = write_files(dice, count)
    run(numbers("/queue/lasts", 3))
    database = servers.SQLite(Path("lines.db").resolve())
    job = write_job(THREE_TARGETS.format(url=broker.url, database=database.url))

    def await_done(process, goal):
        wait_until(lambda: n_done() >= goal or process.poll() is not None)
        assert process.poll() is None, Path("said").read_text()

    def takes_the_rest():
        tap.millrace("run", job, "--set", "news.idle-time=1s")
        with broker.native() as native:
            return native.queue_declare("storm", passive=True).method.message_count == 0

    # The messages come in portions, so that every kill finds work under way however fast the machine is.
    size = count // n_kills
    for start in range(0, count, size):
        portion, restarts = news[start : start + size], start == count // 2
        broker.send("/queue/storm", portion[: size // 2] if restarts else portion, durable=True)
        with running(job) as process:
            if restarts:
                await_done(process, start + 1)
                broker.kill()
                broker.start()
                broker.send("/queue/storm", portion[size // 2 :], durable=True)
                await_done(process, start + size // 2 + 1)
            await_done(process, start + dice.randint(-size // 2, size // 2))
            time.sleep(dice.uniform(0, 0.004))

    with running(job) as process:
        await_done(process, count)
    wait_until(takes_the_rest)
    assert "trying again" in Path("said").read_text() and "has come before" in Path("said").read_text()
    assert bodies("/queue/storm") == [] and bodies("/queue/lasts") == ["1", "2", "3"]
    assert n_done() == count and rows_in(*Path("each").glob("m*.csv")) == rows, f"seed {seed}"
    assert rows_in(Path("all.csv")) == rows, f"seed {seed}"
    stored = database.sql("select message, line, coalesce(note, '') from lines")
    assert collections.Counter(map(tuple, stored)) == rows, f"seed {seed}"


with rabbitmq(heartbeat=1) as broker:
    # A kill loses nothing that was written, so the jobs need not wait for a disk.
    tempfile.tempdir = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    tap.run_tests(tap.in_folders(globals()))
