"""Runs a scenario under saboteur.c, and judges what is left by what a clean run leaves."""

import hashlib
import io
import os
import re
import sqlite3
import subprocess
import tempfile
import zipfile
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from disk import Disk, lay_tree, read_log, read_tree
from tap import Skip

BUILD = Path(os.environ["MILLRACE_BUILD"])
PATIENCE = 300
CHANGES = ("create", "write", "truncate", "sync", "link", "rename", "remove", "mkdir")

# Hidden files that are meant to stay, and what is kept of an item that has failed.
KEPT = re.compile(r"\.millrace-ledger$|\.partition$|^state/")
HIDDEN = re.compile(r"(^|/)\.|-journal$")


def sabotage(folder, log, is_plain):
    """The environment for saboteur.c, but for its plan."""
    return (
        os.environ
        | {
            "LD_PRELOAD": str(BUILD / "tests/reliability/saboteur.so"),
            "ASAN_OPTIONS": "verify_asan_link_order=0:" + os.environ.get("ASAN_OPTIONS", ""),
            "SABOTEUR_FOLDER": folder,
            "SABOTEUR_LOG": log,
        }
        | ({"SABOTEUR_PLAIN": "1"} if is_plain else {})
    )


@cache
def rows_of(data, journal):
    """All of a database but its ledger, once SQLite has dealt with the journal."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "db").write_bytes(data)
        if journal:
            Path(folder, "db-journal").write_bytes(journal)
        with closing(sqlite3.connect(f"{folder}/db")) as connection:
            connection.execute("PRAGMA synchronous = OFF")
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            tables = connection.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'millrace_ledger'"
            )
            return "".join(
                f"{row}\n"
                for (name,) in sorted(tables)
                for row in connection.execute(f'SELECT * FROM "{name}"')
            ).encode()


@cache
def members_of(data):
    """A ZIP file without its times, however it was packed."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return repr([(name, archive.read(name)) for name in archive.namelist()]).encode()


def view(tree):
    """The files as their readers see them."""
    return {
        path: rows_of(data, tree.get(f"{path}-journal"))
        if path.endswith(".db")
        else members_of(data)
        if path.endswith((".zip", ".xlsx"))
        else data
        for path, data in tree.items()
        if data is not None and not HIDDEN.search(path) and not KEPT.search(path)
    }


def journal_of(path):
    folder, name = os.path.split(path)
    return f"{folder}/.millrace-append-{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def litter(tree):
    """SQLite leaves a journal that it had not begun to use until its next write."""
    return [
        path
        for path in tree
        if HIDDEN.search(path) and not KEPT.search(path) and not path.endswith("-journal")
    ]


def differences(found, expected):
    return {
        path: (found.get(path, "none")[:200], expected.get(path, "none")[:200])
        for path in sorted(found.keys() | expected.keys())
        if found.get(path) != expected.get(path)
    }


@dataclass
class Run:
    status: int
    stdout: bytes
    stderr: str
    events: list
    tree: dict

    def calls(self, kind="call"):
        return [event[1] for event in self.events if event[0] == kind]


class Trial:
    def __init__(self, scenario, folder, is_plain=False):
        for driver in scenario.drivers:
            if not (BUILD / f"drivers/{driver}.so").exists():
                raise Skip(f"the {driver} driver is not built")
        self.scenario, self.folder, self.start = scenario, os.path.realpath(folder), scenario.tree()
        self.root, self.seen = f"{self.folder}/root", set()
        self.environment = sabotage(self.root, f"{self.folder}/log", is_plain) | {
            "TMPDIR": f"{self.root}/spill"
        }
        self.clean = self.run_afresh("nothing")
        assert self.clean.status == 0, self.clean.stderr
        self.old, self.new, self.twice = (
            view(self.start),
            view(self.clean.tree),
            view(self.run("nothing").tree),
        )
        assert self.new != self.old if scenario.writes else self.clean.stdout
        self.check_success(self.clean)

    def run(self, plan):
        done = subprocess.run(
            self.scenario.arguments(),
            cwd=self.root,
            env=self.environment | {"SABOTEUR_PLAN": plan},
            capture_output=True,
            timeout=PATIENCE,
            check=False,
        )
        # A sanitizer exits as a failed job does.
        assert b"Sanitizer" not in done.stderr and b"runtime error" not in done.stderr, done.stderr.decode()
        events = read_log(self.environment["SABOTEUR_LOG"])
        return Run(done.returncode, done.stdout, done.stderr.decode(), events, read_tree(self.root))

    def run_afresh(self, plan):
        lay_tree(self.root, self.start)
        return self.run(plan)

    def replay(self, run):
        """The disk at the end of a run that has ended by itself."""
        disk = Disk(self.start)
        for event in run.events:
            disk.apply(event)
        assert next(disk.outcomes())[0] == run.tree, "some call has got past the saboteur"
        assert not disk.open_paths(), f"left open: {disk.open_paths()}"
        return disk

    def check_success(self, run):
        assert view(run.tree) == self.new, f"a wrong result: {differences(view(run.tree), self.new)}"
        assert run.stdout == self.clean.stdout, f"wrong output: {run.stdout[-300:]}"
        # Where SQLite cannot open a folder, it goes without syncing it.
        is_excused = "sqlite" in self.scenario.drivers and "open" in run.calls("mishap")
        for tree, _ in islice(self.replay(run).outcomes(), 1 if is_excused else None):
            assert view(tree) == self.new, (
                f"a power cut would undo a success: {differences(view(tree), self.new)}"
            )

    def check_whole(self, tree):
        """Each file is old or new. An append may be unfinished, for as long as its journal is there."""
        found = view(tree)
        if any(".millrace-replaced-" in path for path in tree) and not found.keys() - {"in.csv", "job.xml"}:
            return  # between the two renames that replace a folder where names cannot be swapped
        for path in found.keys() | self.old.keys():
            data, old, new = found.get(path), self.old.get(path), self.new.get(path)
            if path in self.scenario.grows and (
                self.scenario.is_keyed or journal_of(path) in tree or not data
            ):
                assert (data or b"").startswith(old or b""), f"{path} has lost its old rows: {data}"
            else:
                assert data in (old, new), f"{path} is neither old nor new: {data and data[:200]}"

    def is_novel(self, tree):
        """Whether the tree differs from all before it in more than what is random."""
        shape = frozenset(
            (
                re.sub("[0-9a-f]{16}", "", path),
                data and ((len(data), data.count(bytes(16))) if HIDDEN.search(path) else data),
            )
            for path, data in (tree | view(tree)).items()
        )
        return shape not in self.seen and not self.seen.add(shape)

    def check_rerun(self, tree):
        """Of the tree that is in the folder. An append that had committed happens again, unless it has a key."""
        before, run = view(tree), self.run("nothing")
        assert run.status == 0, f"the next run fails: {run.stderr}"
        found = view(run.tree)
        for path in self.scenario.grows:
            if before.get(path) == self.new[path] and found.get(path) == self.twice[path]:
                is_repeat = not self.scenario.is_keyed and journal_of(path) not in tree
                found[path] = self.new[path] if is_repeat else found[path]
        assert found == self.new, f"after the next run: {differences(found, self.new)}"
        return run
