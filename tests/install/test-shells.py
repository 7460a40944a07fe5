#!/usr/bin/env python3
"""Presses Tab in real shells. What there is to offer is tested by test-completion.sh."""

import os
import pty
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import tap

SCRIPTS = Path(os.environ["G_TEST_SRCDIR"], "packaging")
COMPLETIONS = {
    "dec": "decode",
    "run --thr": "run --threads",
    "decode --dialect mi": "decode --dialect microfocus",
    "decode --dialect=mi": "decode --dialect=microfocus",
    "decode --copybook boo": "decode --copybook book.cpy",
    "decode --copybook=boo": "decode --copybook=book.cpy",
    "decode --under b": "decode --under box",
    "run a": "run a job.xml",
    "run --threads a": "run --threads a",
}


def set_up(shell):
    """Gives the environment."""
    if not shutil.which(shell):
        raise tap.Skip(f"{shell} is not installed")
    Path("a job.xml").touch()
    Path("book.cpy").touch()
    Path("box").mkdir()
    path = f"{os.environ['MILLRACE_BUILD']}:{os.environ['PATH']}"
    return {"PATH": path, "HOME": os.getcwd(), "TERM": "dumb"}


def check_at_prompt(command, first_line):
    """Each line is completed, and then made the arguments of a command that writes them down."""
    environment = set_up(command[0])
    keys = "".join(f"millrace {typed}\t\x01echo >>lines \n" for typed in COMPLETIONS)
    child, terminal = pty.fork()
    if not child:
        os.execvpe(command[0], command, environment)
    os.write(terminal, f"{first_line}\n{keys}exit\n".encode())
    # Reading fails once the shell has gone.
    with suppress(OSError):
        while os.read(terminal, 4096):
            pass
    os.waitpid(child, 0)
    found = [line.removeprefix("millrace ").rstrip("/") for line in Path("lines").read_text().splitlines()]
    assert found == list(COMPLETIONS.values()), found


def test_bash():
    check_at_prompt(["bash", "--norc"], f". '{SCRIPTS}/millrace.bash'")


def test_zsh():
    check_at_prompt(
        ["zsh", "-f"], f"bindkey -e; fpath=('{SCRIPTS}' $fpath); autoload compinit; compinit -u -D"
    )


def test_fish():
    environment = set_up("fish")
    for typed, completed in COMPLETIONS.items():
        script = f"source '{SCRIPTS}/millrace.fish'; complete --do-complete 'millrace {typed}'"
        printed = subprocess.check_output(["fish", "--no-config", "-c", script], env=environment, text=True)
        start, _, word = typed.rpartition(" ")
        offers = [line.partition("\t")[0].rstrip("/") for line in printed.splitlines()] or [word]
        assert [f"{start} {offer}".strip() for offer in offers] == [completed], printed


tap.run_tests(tap.in_folders(globals()))
