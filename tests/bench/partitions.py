"""The workloads on partitions: the framing pass beside `wc -l`, and all the shares beside one whole run."""

import shlex
import subprocess
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import flat_files
import layouts
from inputs import ORDERS
from model import SOURCE, Checksum, Command, Input, Places, Program, Workload, checksum_pieces

COUNT = 8


def pair(
    at: Places, data: Input, command: Callable[[Path], Command], outputs: dict[str, Checksum]
) -> list[Workload]:
    """`command` writes to the folder that it is given."""
    name, index = Path(data.name).stem, at.cache / f"{data.name}.index"
    whole = Program("one whole run", command(at.out), [data], outputs)
    indexing: Command = [*whole.command, "--partitions", str(COUNT), "--write-index", index]

    def make_index() -> None:
        subprocess.run(indexing, check=True)

    def join(path: Path) -> Checksum:
        parts = (path.parent / str(number) / path.name for number in range(2, COUNT + 1))
        return checksum_pieces(part.read_bytes() for part in (path, *parts))

    def in_turn(title: str, *options: str | Path) -> Program:
        shares = (
            [
                *command(at.out / str(number) if number > 1 else at.out),
                f"--partition={number}/{COUNT}",
                *options,
            ]
            for number in range(1, COUNT + 1)
        )
        script = " && ".join(shlex.join(map(str, share)) for share in shares)
        return replace(
            whole, name=f"{COUNT} partitions in turn, {title}", command=["sh", "-c", script], read_back=join
        )

    # The shares that use the index are what checks it.
    count_lines: Command = ["sh", "-c", 'wc -l "$0" >&2', at.cache / data.name]
    return [
        Workload(
            f"{name}-index",
            f"the framing pass over {data.name}",
            [Program("millrace --write-index", indexing, [data], only_reads=True, target=0.6)],
            [Program("wc -l", count_lines, [data], only_reads=True)],
        ),
        Workload(
            f"{name}-shares",
            f"{data.name} in shares",
            [
                replace(in_turn("indexed", "--index", index), before=make_index, target=0.8),
                in_turn("no index"),
            ],
            [whole],
        ),
    ]


def workloads(at: Places) -> list[Workload]:
    millrace, records = at.build / "millrace", at.cache / layouts.VARIABLE.name

    def run_w3(out: Path) -> Command:
        return [millrace, "run", SOURCE / "examples/bench/w3.xml", "-c", f"in={at.cache}", "-c", f"out={out}"]

    def decode(out: Path) -> Command:
        return [
            millrace,
            "decode",
            records,
            "--copybook",
            records.with_suffix(".cpy"),
            "-o",
            out / "{record}.csv",
        ]

    return [*pair(at, ORDERS, run_w3, flat_files.EXPECTED["w3"]), *pair(at, layouts.VARIABLE, decode, {})]
