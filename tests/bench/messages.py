"""What latency.py times, with a RabbitMQ of its own as the source; and then sending, beside Proton for Python.

The clock of a message starts before its sender's call.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import latency
from bench import print_row
from model import SOURCE, BenchError

sys.path.append(str(SOURCE / "tests"))
import brokers

HEADINGS = ["Sender of durable messages", "Confirmed", "Seconds", "Messages/s", "CPU seconds", "Peak MiB"]
BODY = "x" * 100
JOB = """<job name="send" format="1">
  <generate-rows id="rows" count="{count}"><column name="body" value='"{body}"'/></generate-rows>
  <message-output from="rows" url="{url}" address="/queue/sent">
    <property name="FlatFileDelimiter" value='","'/>
  </message-output>
</job>"""


def time_receiver(broker: brokers.RabbitMQ) -> int:
    with broker.connect() as connection:
        sender = connection.create_sender("/queue/files")
        return latency.main(
            latency.Source(
                "queue",
                f'<message-input id="news" url="{broker.url}" address="/queue/files"/>',
                "${news.body}",
                lambda number, path: sender.send(brokers.Message(id=str(number), body=str(path))),
            )
        )


def cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def time_sender(broker: brokers.RabbitMQ, name: str, command: Sequence[str | Path], report: Path) -> None:
    options, before = latency.parse_options(), cpu_of_children()
    subprocess.run([options.build / "tests/bench/measure", report, *command], check=True)
    cpu = cpu_of_children() - before
    seconds, kib = map(float, report.read_text().split())
    with broker.native() as channel:
        count = channel.queue_delete("sent").method.message_count
    if count != options.items:
        raise BenchError(f"{name} sent {count} messages, not {options.items}")
    print_row(
        [name, f"{count:,}", f"{seconds:.2f}", f"{count / seconds:,.0f}", f"{cpu:.2f}", f"{kib / 1024:.0f}"]
    )


def time_senders(broker: brokers.RabbitMQ) -> None:
    options = latency.parse_options()
    print()
    print_row(HEADINGS)
    print_row(["---"] * len(HEADINGS))
    with tempfile.TemporaryDirectory(prefix="millrace-bench-", dir=options.out) as folder:
        job, report = Path(folder, "job.xml"), Path(folder, "measured")
        job.write_text(JOB.format(count=options.items, body=BODY, url=broker.url))
        peer = SOURCE / "tests/bench/peers/proton_sender.py"
        time_sender(broker, "Millrace", [options.build / "millrace", "run", "--quiet", job], report)
        time_sender(
            broker, "Proton for Python", [sys.executable, peer, broker.url, str(options.items), BODY], report
        )


def main() -> int:
    latency.parse_options()
    with brokers.rabbitmq() as broker:
        status = time_receiver(broker)
        time_senders(broker)
    return status


if __name__ == "__main__":
    sys.exit(main())
