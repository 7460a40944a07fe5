"""Damages k known records of each format, and expects just those as rejects, with their places and bytes."""

import random
from functools import partial
from itertools import accumulate
from pathlib import Path

from tap import in_folders, millrace, parse_lines, run_tests

COUNT = 3000
COLUMNS = '<column name="id" type="int" {}/><column name="amount" type="int" {}/>'
PICTURES = '<column name="id" picture="9(6)"/><column name="amount" picture="9(6)"/>'


def ebcdic(number, amount):
    return f"{number:06}{amount:0>6}".encode("cp037")


# Its component, attributes and columns; what starts the file; and what comes before, in and after a record.
FORMATS = {
    "fixed EBCDIC": ("ebcdic", 'record-format="fixed"', PICTURES, b"", b"", ebcdic, b""),
    "variable EBCDIC": ("ebcdic", 'record-format="rdw"', PICTURES, b"", b"\0\x10\0\0", ebcdic, b""),
    "delimited": (
        "delimited",
        "",
        COLUMNS.format("", ""),
        b"id,amount\n",
        b"",
        lambda n, a: f'{n},"{a}"'.encode(),
        b"\r\n",
    ),
    "positional": (
        "positional",
        "",
        COLUMNS.format('width="6"', 'width="6"'),
        b"",
        b"",
        lambda n, a: f"{n:6}{a:>6}".encode(),
        b"\n",
    ),
    "JSON Lines": (
        "json",
        "",
        COLUMNS.format("", ""),
        b"",
        b"",
        lambda n, a: f'{{"id":{n},"amount":"{a}"}}'.encode(),
        b"\n",
    ),
}


def check(component, attributes, columns, head, prefix, spell, suffix):
    rng = random.Random(component + attributes)
    damaged = {1, COUNT, 2048, 2049, *rng.sample(range(1, COUNT), 40)}
    records = [spell(n, "1?1" if n in damaged else n * 3) for n in range(1, COUNT + 1)]
    offsets = list(
        accumulate((len(prefix + record + suffix) for record in records), initial=len(head + prefix))
    )
    Path("in.dat").write_bytes(head + b"".join(prefix + record + suffix for record in records))
    Path("job.xml").write_text(
        f'<job><file-input-{component} id="read" file="in.dat" {attributes}>{columns}</file-input-{component}>'
        '<file-output-json from="read" file="good.jsonl"/><file-output-json from="read.reject" file="bad.jsonl"/></job>'
    )
    for setting in (("--threads=1",), ("--threads=5", "--batch-rows=3")):
        millrace("run", "job.xml", *setting)
        good, bad = (parse_lines(Path(name).read_bytes()) for name in ("good.jsonl", "bad.jsonl"))
        assert good == [{"id": n, "amount": n * 3} for n in range(1, COUNT + 1) if n not in damaged]
        assert len(bad) == len(damaged)
        for reject, n in zip(bad, sorted(damaged)):
            assert reject.pop("reason")
            place = {
                "step": "read",
                "column": "amount",
                "file": "in.dat",
                "record": n + head.count(b"\n"),
                "offset": offsets[n - 1],
            }
            original = records[n - 1].hex().upper() if component == "ebcdic" else records[n - 1].decode()
            assert reject == place | {"original": original}, (reject, place)


run_tests(in_folders({f"test_{name}": partial(check, *parts) for name, parts in FORMATS.items()}))
