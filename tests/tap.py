"""What the tests in Python share: running the program, and printing TAP."""

import contextlib
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from decimal import Decimal
from pathlib import Path

# A shell ignores this signal for what it starts in the background, and the tests' programs would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Skip(Exception):
    """Raised by a test, with the reason."""


def use_debian_python(*modules):
    """Starts the script anew if it lacks a module: Debian installs those for its own interpreter only."""
    if not all(map(importlib.util.find_spec, modules)) and sys.executable != "/usr/bin/python3":
        os.execv("/usr/bin/python3", ["/usr/bin/python3", "-B", *sys.argv])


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


def copy_folder(source, target, **options):
    """A copy that can be changed, even of sources that are read-only, as in `make distcheck`."""
    shutil.copytree(source, target, dirs_exist_ok=True, copy_function=shutil.copyfile, **options)
    for folder, _, _ in os.walk(target):
        os.chmod(folder, 0o755)


def open_files(process):
    """The paths that it has open, but for any that it closes meanwhile."""
    paths = []
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            paths.append(os.readlink(descriptor))
    return paths


def patiently(check):
    """For a check whose short time limit is to end one wait, while a busy machine may make it end another. It is
    given what to multiply the limit by, which grows if it fails."""
    for factor in 1, 10:
        try:
            return check(factor)
        except AssertionError as failure:
            print(f"# trying again with more time, after {str(failure)[:200]!r}")
    return check(50)


def in_folders(namespace):
    """The functions named test_*, each run in an empty folder, for `run_tests`."""

    def wrap(test):
        def run():
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                test()

        return run

    return {
        name[5:].replace("_", " "): wrap(test) for name, test in namespace.items() if name.startswith("test_")
    }


def run_tests(tests):
    """Runs a mapping of names to functions, and prints TAP."""
    print(f"1..{len(tests)}")
    for number, (name, test) in enumerate(tests.items(), 1):
        try:
            test()
            print(f"ok {number} - {name}")
        except Skip as reason:
            print(f"ok {number} - {name} # SKIP {reason}")
        except Exception:  # noqa: BLE001 (whatever went wrong, the other tests still run)
            print(f"not ok {number} - {name}")
            for line in traceback.format_exc().splitlines():
                print("#", line[:500])
