"""Runs the program with a cap on its memory, and one on its processor time that only a hang comes near."""

import os
import resource
import subprocess
from pathlib import Path

from tap import Skip

MIB = 1 << 20
PROGRAM = Path(os.environ["MILLRACE"])
# A sanitizer reserves terabytes of addresses, and takes many times as long.
IS_SANITIZED = any(name in PROGRAM.read_bytes() for name in (b"__asan_init", b"__tsan_init"))


def needs_the_cap():
    if IS_SANITIZED:
        raise Skip("a sanitizer cannot run under a cap on memory")


def run(*arguments, memory=1024 * MIB):
    """Gives the exit status and the messages."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    done = subprocess.run(
        [PROGRAM, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=None if IS_SANITIZED else cap,
        check=False,
    )
    return done.returncode, done.stderr.decode()


def write(name, text):
    Path(name).write_text(text)
    return name


def zeros(name, size, start=b"", end=b""):
    """A file of that size in all, which takes no room."""
    with open(name, "wb") as file:
        file.write(start)
        file.truncate(size)
        file.seek(size - len(end))
        file.write(end)
    return name


def job(steps, *options, **cap):
    write("job.xml", f'<job name="test" format="1">{steps}</job>')
    return run("run", "job.xml", "--quiet", "--threads=2", *options, **cap)


def numbered(count, pattern, between=""):
    """In the pattern, {0} is the number and {1} the next."""
    return between.join(pattern.format(n, n + 1) for n in range(count))


def decode(entries, size, *options):
    """Of one record of digits."""
    write("layout.cpy", f"01 R.\n{entries}")
    Path("in.dat").write_bytes(b"\xf1" * size)
    return run("decode", "in.dat", "--copybook=layout.cpy", "--record-format=fixed", "--threads=2", *options)


def succeeds(outcome):
    assert outcome[0] == 0, outcome


def is_refused(outcome, *words):
    status, messages = outcome
    assert status in (1, 2) and len(messages) < 30_000 and all(word in messages for word in words), outcome
