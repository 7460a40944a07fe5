"""What the tests on other people's files share. $MILLRACE_CORPUS names the folder that holds those files."""

import json
import os
import re
import subprocess
import traceback
from decimal import Decimal
from pathlib import Path

ADDING_COLUMNS = ("--number-column=", "--length-column=", "--raw-suffix=")
FRAMING = ("--file-", "--length-", "--record-")


class Skip(Exception):
    """Raised by a test, with the reason."""


def folder(name):
    return Path(os.environ["MILLRACE_CORPUS"], name)


def parse_lines(data):
    """JSON Lines, with exact numbers. Only LF ends a line: text may hold other line breaks."""
    return [json.loads(line, parse_float=Decimal) for line in data.split(b"\n") if line]


def millrace(*arguments, stdin=b"", status=0):
    command = [os.environ["MILLRACE"], *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    assert status in (None, done.returncode), (
        f"exit status {done.returncode}: {command}\n{done.stderr.decode()}"
    )
    return done


def check_round_trip(data, options, stdin):
    """What a file decodes to must encode, and decode to the same again."""
    options = [option for option in map(str, options) if not option.startswith(ADDING_COLUMNS)]
    lines = millrace("decode", data, *options, stdin=stdin).stdout
    options = [option for option in options if not option.startswith(FRAMING)] + ["--record-format=spanned"]
    records = millrace("encode", "-", *options, stdin=lines).stdout
    assert millrace("decode", "-", *options, stdin=records).stdout == lines, "encoding changed the values"


def decode(data, *options, stdin=b""):
    # No value gives back a type that only the bytes before the layout tell.
    if not any(re.match(r"--when=.*byteAt", str(option)) for option in options):
        check_round_trip(data, options, stdin)
    return parse_lines(millrace("decode", data, *options, stdin=stdin).stdout)


def when(field, branches):
    """The options that choose among `branches`, a mapping of names to the field's value as Java spells it."""
    return [f"--when={name}: {field} == {value}" for name, value in branches.items()]


def run_tests(tests):
    """Runs a mapping of names to functions, and prints TAP."""
    print(f"1..{len(tests)}")
    for number, (name, test) in enumerate(tests.items(), 1):
        try:
            if not os.environ.get("MILLRACE_CORPUS"):
                raise Skip("MILLRACE_CORPUS is not set")
            test()
            print(f"ok {number} - {name}")
        except Skip as reason:
            print(f"ok {number} - {name} # SKIP {reason}")
        except Exception:  # noqa: BLE001 (whatever went wrong, the other tests still run)
            print(f"not ok {number} - {name}")
            for line in traceback.format_exc().splitlines():
                print("#", line[:500])
