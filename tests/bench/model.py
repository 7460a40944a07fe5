"""The terms that the table of workloads is written in."""

import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

SOURCE = Path(__file__).resolve().parents[2]

Command = list[str | Path]


class BenchError(Exception):
    """A command failed, or gave the wrong bytes."""


class Checksum(NamedTuple):
    """As `cksum` prints it."""

    crc: int
    size: int


@dataclass(frozen=True)
class Places:
    build: Path
    cache: Path  # inputs, and peers that had to be compiled
    out: Path  # empty before each run
    python: str  # the interpreter of the peers
    duckdb: str


@dataclass(frozen=True)
class Input:
    """A file in the cache. `make` writes it, and gives the outputs expected of it, if only it knows them."""

    name: str
    make: Callable[[Path, Places], Mapping[str, Checksum]]
    made_by: Sequence[Path]  # when one of these files changes, the input is made anew


def checksum_file(path: Path) -> Checksum:
    words = subprocess.run(["cksum", path], check=True, stdout=subprocess.PIPE).stdout.split()
    return Checksum(int(words[0]), int(words[1]))


@dataclass(frozen=True)
class Program:
    """One way to do a workload. Its standard output is the output file `stdout`."""

    name: str
    command: Command
    inputs: Sequence[Input]
    outputs: Mapping[str, Checksum] = field(default_factory=dict)  # if empty, those that its input expects
    only_reads: bool = False  # it writes none of those
    size: int | None = None  # the bytes that its speed is counted in; by default those of its inputs
    environment: Mapping[str, str] = field(default_factory=dict)
    prepare: Callable[[], str | None] = lambda: None  # gives what to install, if it cannot run
    before: Callable[[], None] = lambda: None  # sets up each run, and is not timed
    target: float | None = None  # least speed, as a multiple of the fastest rival's
    most_memory: int | None = None  # in MiB
    leaner: bool = False  # it should peak at less memory than any rival
    largest: float | None = None  # most bytes of output, as a multiple of the least that a rival writes
    is_self_timed: bool = False  # it writes the time that counts to the output file `seconds`
    read_back: Callable[[Path], Checksum] = checksum_file  # for an output whose bytes are not fixed


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    ours: Sequence[Program]
    rivals: Sequence[Program]
    floors: Sequence[Program] = ()  # shown for scale only


def checksum_pieces(pieces: Iterable[bytes]) -> Checksum:
    with subprocess.Popen(["cksum"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cksum:
        assert cksum.stdin
        cksum.stdin.writelines(pieces)
        return Checksum(*map(int, cksum.communicate()[0].split()))
