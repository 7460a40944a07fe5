"""Times messages through a RabbitMQ of its own, and prints a Markdown table. bench.py runs it.

The job is examples/load-announced-files/queue, with its files on tmpfs, and exactly once as by default.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from model import SOURCE, BenchError

sys.path.append(str(SOURCE / "tests"))
import brokers

EXAMPLE = SOURCE / "examples/load-announced-files/queue"
FILE, ROWS_PER_FILE = "inbox/north.csv", 3
MOST_MEDIAN_MS, MOST_GROWTH_MIB = 10, 2
BODY = "x" * 100


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def verdict(target: str, is_met: bool) -> str:
    return f"{target} {'met' if is_met else '**missed**'}"


def sending_job(url: str, address: str, count: int, body: str) -> str:
    text = f"""<generate-rows id="rows" count="{count}"><column name="body" value='"{body}"'/></generate-rows>
        <message-output from="rows" url="{url}" address="{address}">
          <property name="FlatFileDelimiter" value='","'/></message-output>"""
    return str(brokers.write_job(text, "send.xml"))


def await_file(job: "subprocess.Popen[bytes]", is_there: Callable[[], bool], pause: float) -> None:
    while not is_there():
        if job.poll() is not None:
            raise BenchError(f"the job ended: {Path('said').read_text()}")
        time.sleep(pause)


def time_latency(broker: brokers.RabbitMQ, count: int) -> None:
    """One message at a time, from before the sender's call until a file that is committed last is there."""
    marker = '<file-output-delimited from="read" file="each/${news.id}.csv"/></job>'
    Path("both.xml").write_text(Path("job.xml").read_text().replace("</job>", marker))
    millis = []
    with broker.connect() as connection:
        sender = connection.create_sender("/queue/files")
        with brokers.running("both.xml", "-c", f"broker={broker.url}") as job:
            for number in range(count + 1):
                message = brokers.Message(id=number, body=FILE, properties={"FlatFileDelimiter": ","})
                start = time.perf_counter()
                sender.send(message)
                await_file(job, Path(f"each/{number}.csv").exists, 0.00005)
                millis.append((time.perf_counter() - start) * 1000)
                time.sleep(0.002)
    median, worst = statistics.median(millis[1:]), statistics.quantiles(millis[1:], n=100)[-1]
    print_row(
        "From a message to its committed files",
        f"median {median:.2f} ms, 99% within {worst:.2f} ms",
        verdict(f"{MOST_MEDIAN_MS} ms", median < MOST_MEDIAN_MS),
    )


def holdings(pid: int) -> tuple[float, int]:
    """Resident MiB, and the descriptors that stay open: the fewest of many looks, as a transaction has more."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize() / 2**20, min(len(os.listdir(f"/proc/{pid}/fd")) for _ in range(50))


def watch_growth(broker: brokers.RabbitMQ, count: int) -> None:
    output, lines = Path("many.csv"), (EXAMPLE / "expected.csv").read_bytes().splitlines(keepends=True)
    header, rows = lines[0], b"".join(lines[1 : 1 + ROWS_PER_FILE])
    Path("many.xml").write_text(Path("job.xml").read_text().replace("all.csv", output.name))
    found, seconds, done = [], 0.0, 0
    with brokers.running("many.xml", "-c", f"broker={broker.url}", "--set=news.address=/queue/many") as job:
        for goal in count // 10, count:
            start, size = time.perf_counter(), len(header) + goal * len(rows)
            brokers.tap.millrace("run", sending_job(broker.url, "/queue/many", goal - done, FILE))
            await_file(job, lambda size=size: output.exists() and output.stat().st_size >= size, 0.01)  # type: ignore[misc]
            seconds, done = seconds + time.perf_counter() - start, goal
            time.sleep(0.2)
            found.append(holdings(job.pid))
    if output.read_bytes() != header + count * rows:
        raise BenchError(f"{output} does not have each row once")
    (early_mib, early_files), (mib, files) = found
    print_row(
        f"After {count // 10:,} messages, and after {count:,}",
        f"{early_mib:.1f} and {mib:.1f} MiB, {early_files} and {files} descriptors, {count / seconds:,.0f} a second",
        verdict("flat", mib - early_mib < MOST_GROWTH_MIB and files <= early_files),
    )


def time_sender(broker: brokers.RabbitMQ, name: str, command: Sequence[str | Path], build: Path, count: int) -> None:
    subprocess.run([build / "tests/bench/measure", "measured", *command], check=True)
    seconds, kib = map(float, Path("measured").read_text().split())
    with broker.native() as channel:
        if (found := channel.queue_delete("sent").method.message_count) != count:
            raise BenchError(f"{name} sent {found} messages, not {count}")
    print_row(
        f"{count:,} durable messages, confirmed: {name}",
        f"{seconds:.2f} s, {count / seconds:,.0f} a second, {kib / 1024:.0f} MiB",
        "",
    )


def measure(build: Path, count: int) -> None:
    os.environ["MILLRACE"] = str(build / "millrace")
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    print_row("Messages", "Result", "Target")
    print_row("---", "---", "---")
    with brokers.rabbitmq() as broker:
        time_latency(broker, max(count // 100, 100))
        watch_growth(broker, count)
        ours = [build / "millrace", "run", "--quiet", sending_job(broker.url, "/queue/sent", count, BODY)]
        time_sender(broker, "Millrace", ours, build, count)
        peer = [sys.executable, SOURCE / "tests/bench/peers/proton_sender.py", broker.url, str(count), BODY]
        time_sender(broker, "Proton for Python", peer, build, count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--out", type=Path, required=True, help="an empty folder on tmpfs")
    parser.add_argument("--count", type=int, default=100_000, help="of messages")
    options = parser.parse_args()
    build = options.build.resolve()
    os.chdir(options.out)
    measure(build, options.count)


if __name__ == "__main__":
    main()
