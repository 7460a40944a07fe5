"""What the tests on other people's files share. $MILLRACE_CORPUS names the folder that holds those files."""

import os
import re
from pathlib import Path

import tap
from tap import millrace, parse_lines

ADDING_COLUMNS = ("--number-column=", "--length-column=", "--raw-suffix=")
FRAMING = ("--file-", "--length-", "--record-")


def folder(name):
    return Path(os.environ["MILLRACE_CORPUS"], name)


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


def skip():
    raise tap.Skip("MILLRACE_CORPUS is not set")


def run_tests(tests):
    tap.run_tests(tests if os.environ.get("MILLRACE_CORPUS") else dict.fromkeys(tests, skip))
