"""Small inputs for the tests of the Python package."""

import contextlib
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

COPYBOOK = """
       01  ENTRY.
           05  ID      PIC 9(7).
           05  NAME    PIC X(10).
           05  AMOUNT  PIC S9(5)V99 COMP-3.
"""
RECORD_BYTES = 21


def entry(number):
    return {"ID": number, "NAME": f"é{number}", "AMOUNT": Decimal(-number).scaleb(-2)}


def entries(numbers, bad=()):
    """The records of `entry`. Those whose number is `bad` have no packed decimal."""
    return b"".join(
        f"{number:07}{entry(number)['NAME']:10}".encode("cp037")
        + bytes.fromhex("abcdefab" if number in bad else f"{number:07}d")
        for number in numbers
    )


def write_entries(name, numbers, bad=()):
    """Writes the file and entry.cpy, and gives the good rows."""
    Path("entry.cpy").write_text(COPYBOOK)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(entries(numbers, bad))
    return [entry(number) for number in numbers if number not in bad]


def write_job(steps):
    Path("job.xml").write_text(f'<job name="test" format="1">{steps}</job>')
    return "job.xml"


@contextlib.contextmanager
def raises(kind, *words):
    caught = []
    try:
        yield caught
    except kind as error:
        assert all(word in str(error) for word in words), f"{words} are not all in: {error}"
        caught.append(error)
    assert caught, f"no {kind} was raised"


def start_python(code, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-B", "-c", code], **{**pipes, **options})


def run_python(code):
    """Gives what it prints, in a process that must end well and quietly."""
    with start_python(code) as python:
        try:
            printed, complaints = python.communicate(timeout=30)
        finally:
            python.kill()
    assert (python.returncode, complaints) == (0, b""), (python.returncode, complaints.decode())
    return printed.decode()
