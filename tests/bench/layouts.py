"""Seeded inputs in other layouts than the accounts', so that no speed can rest on knowing that one.

Each value is drawn first and then spelled twice, as a field and as a CSV cell, so the expected output owes
nothing to a decoder. A file is a block of such records, repeated; the block is far too long for a
processor to learn its branches.
"""

import random
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from model import SOURCE, Checksum, Input, Places, checksum_pieces

BLOCK_SIZE = 2_000_000
FILE_SIZE = 400_000_000
ROUTING_EXAMPLE = SOURCE / "examples/split-by-record-type"

Cell = tuple[bytes, str]


@dataclass(frozen=True)
class Field:
    picture: str
    draw: Callable[[random.Random], Cell]


def text(size: int) -> Field:
    def draw(rng: random.Random) -> Cell:
        value = "".join(rng.choices(string.ascii_letters + "    ", k=rng.randint(0, size))).rstrip()
        if value and rng.random() < 0.01:
            value = "é" + value[1:]
        return value.ljust(size).encode("cp037"), value

    return Field(f"X({size})", draw)


def letter(value: str) -> Field:
    return Field("X", lambda _: (value.encode("cp037"), value))


def number(digits: int, scale: int, usage: str, spell: Callable[[int], bytes]) -> Field:
    def draw(rng: random.Random) -> Cell:
        value = rng.randrange(10 ** rng.randint(1, digits)) * (-1 if rng.random() < 0.2 else 1)
        whole, fraction = divmod(abs(value), 10**scale)
        return spell(value), "-" * (value < 0) + (f"{whole}.{fraction:0{scale}}" if scale else str(whole))

    return Field(f"S9({digits - scale})" + (f"V9({scale})" if scale else "") + usage, draw)


def packed(digits: int, scale: int = 0) -> Field:
    def spell(value: int) -> bytes:
        return bytes.fromhex(f"{abs(value):0{digits | 1}}" + "CD"[value < 0])

    return number(digits, scale, " COMP-3", spell)


def zoned(digits: int, scale: int = 0) -> Field:
    def spell(value: int) -> bytes:
        *others, last = list(f"{abs(value):0{digits}}")
        return bytes.fromhex("".join("F" + digit for digit in others) + "CD"[value < 0] + last)

    return number(digits, scale, "", spell)


def binary(digits: int) -> Field:
    size = 2 if digits <= 4 else 4 if digits <= 9 else 8
    return number(digits, 0, " COMP", lambda value: value.to_bytes(size, "big", signed=True))


@dataclass(frozen=True)
class Record:
    """Fields named NAME-1, NAME-2 and so on, then perhaps a count and a table that depends on it."""

    name: str
    fields: Sequence[Field]
    entry: Sequence[Field] = ()
    most_entries: int = 0

    def copybook(self) -> str:
        lines = [f"01 {self.name}"]
        lines += [f"  05 {self.name}-{n} PIC {field.picture}" for n, field in enumerate(self.fields, 1)]
        if self.entry:
            lines += [
                "  05 USED PIC 9(4) COMP",
                f"  05 LOT OCCURS 0 TO {self.most_entries} DEPENDING ON USED",
            ]
            lines += [f"    10 LOT-{n} PIC {field.picture}" for n, field in enumerate(self.entry, 1)]
        return "".join(f"       {line}.\n" for line in lines)

    def header(self) -> list[str]:
        names = [f"{self.name}-{n + 1}" for n in range(len(self.fields))] + ["USED"] * bool(self.entry)
        return names + [
            f"LOT-{n + 1}_{i + 1}" for i in range(self.most_entries) for n in range(len(self.entry))
        ]

    def draw(self, rng: random.Random) -> list[Cell]:
        cells = [field.draw(rng) for field in self.fields]
        if self.entry:
            used = rng.randint(0, self.most_entries)
            cells.append((used.to_bytes(2, "big"), str(used)))
            cells += [field.draw(rng) for _ in range(used) for field in self.entry]
            cells += [(b"", "")] * (len(self.entry) * (self.most_entries - used))
        return cells


def with_rdw(record: bytes) -> bytes:
    return (len(record) + 4).to_bytes(2, "big") + b"\0\0" + record


def repeat(block: bytes, path: Path) -> int:
    times = FILE_SIZE // len(block)
    with path.open("wb") as file:
        file.writelines([block] * times)
    return times


def drawn(name: str, records: Sequence[Record], frame: Callable[[bytes], bytes] = bytes) -> Input:
    """NAME.dat with NAME.cpy beside it. It expects a CSV file for each record type."""

    def make(path: Path, _: Places) -> Mapping[str, Checksum]:
        rng = random.Random(name)
        block = bytearray()
        rows = {record.name: bytearray() for record in records}
        while len(block) < BLOCK_SIZE:
            record = rng.choice(records)
            cells = record.draw(rng)
            block += frame(b"".join(data for data, _ in cells))
            rows[record.name] += (",".join(value for _, value in cells) + "\n").encode()
        path.with_suffix(".cpy").write_text("".join(record.copybook() for record in records))
        times = repeat(bytes(block), path)
        return {
            f"{record.name}.csv": checksum_pieces(
                [(",".join(record.header()) + "\n").encode()] + [bytes(rows[record.name])] * times
            )
            for record in records
        }

    return Input(f"{name}.dat", make, [Path(__file__)])


def make_transactions(path: Path, _: Places) -> Mapping[str, Checksum]:
    """The routing example's records in random order. Each prints its own line of the example's output."""
    *lines, _total = (ROUTING_EXAMPLE / "expected/stdout").read_bytes().splitlines(keepends=True)
    data = (ROUTING_EXAMPLE / "transactions.dat").read_bytes()
    size = len(data) // len(lines)
    order = random.Random(path.name).choices(range(len(lines)), k=BLOCK_SIZE // size)
    times = repeat(b"".join(data[n * size : (n + 1) * size] for n in order), path)
    printed = [b"".join(lines[n] for n in order)] * times + [b"%d records\n" % (len(order) * times)]
    return {"stdout": checksum_pieces(printed)}


NAMES = [text(24), text(18), text(30), text(3)]
AMOUNTS = [packed(13, 2), packed(7), zoned(7, 2), binary(4), binary(9)]

WIDE = drawn("wide", [Record("WIDE", [*NAMES, *AMOUNTS, text(8)] * 200)])
PACKED = drawn(
    "packed", [Record("SUMS", [packed(15, 2), packed(9, 2), packed(5), packed(11, 4), packed(18)] * 6)]
)
VARIABLE = drawn(
    "rdw",
    [Record("NOTE", [zoned(10), *NAMES, *AMOUNTS, *AMOUNTS, text(120)])],
    lambda record: with_rdw(record[:-120] + record[-120:].rstrip(b"\x40")),
)
TYPED = drawn(
    "types",
    [
        Record("PARTY", [letter("P"), zoned(10), *NAMES, *NAMES, binary(9)]),
        Record("LOAN", [letter("L"), zoned(10), *NAMES, *AMOUNTS, *AMOUNTS, text(60)]),
        Record("FEE", [letter("F"), zoned(10), *AMOUNTS, text(40)]),
    ],
    with_rdw,
)
COUNTED = drawn(
    "odo", [Record("BILL", [zoned(10), *NAMES], [text(16), packed(9, 2), binary(4)], 10)], with_rdw
)
TRANSACTIONS = Input(
    "transactions.dat",
    make_transactions,
    [Path(__file__), ROUTING_EXAMPLE / "transactions.dat", ROUTING_EXAMPLE / "expected/stdout"],
)
