"""What is written reads back the same, and decimals agree with Python's.

Joins, sorts and aggregates are held against SQLite in tests/components.
"""

import decimal
import random
from decimal import Decimal
from functools import partial
from pathlib import Path

from tables import KINDS, json_line, random_table, reader
from tap import Skip, in_folders, millrace, parse_lines, run_tests
from trial import BUILD

WIDTH = 'width="60"'
PICTURES = {"int": "S9(9) COMP-3", "long": "S9(18)", "decimal": "S9(7)V99 COMP-3", "string": "X(70)"}


def declared(extra):
    return "".join(f'<column name="{kind}" {KINDS[kind][0]} {extra(kind)}/>' for kind in KINDS)


COPYBOOK = "".join(f'<column name="{kind}" picture="{picture}"/>' for kind, picture in PICTURES.items())
TYPED = declared(lambda kind: "")

# The writer and the reader, each as a component, attributes and children.
CODECS = {
    "CSV": (("delimited", "", ""), ("delimited", 'empty="null"', TYPED)),
    "UTF-16 with escapes": (
        ("delimited", 'encoding="UTF-16" separator=" " escape="\\"', ""),
        ("delimited", 'encoding="UTF-16" separator=" " escape="\\" empty="null"', TYPED),
    ),
    "positional": (
        ("positional", "", declared(lambda kind: WIDTH)),
        ("positional", 'empty="null"', declared(lambda kind: WIDTH)),
    ),
    "a JSON array": (("json", 'format="array"', ""), ("json", "", TYPED)),
    "XML": (
        ("xml", "", ""),
        ("msxml", 'root="/rows" empty="null"', f'<output name="out" loop="row">{TYPED}</output>'),
    ),
    "a workbook": (("excel", 'format="xlsx"', ""), ("excel", 'empty="null"', TYPED)),
    "EBCDIC": (("ebcdic", 'record-format="rdw"', COPYBOOK), ("ebcdic", 'record-format="rdw"', COPYBOOK)),
}


def run(steps, rows):
    Path("t.jsonl").write_text("".join(map(json_line, rows)), "utf-8")
    Path("job.xml").write_text(f'<job>{steps}<file-output-json from="result" file="-"/></job>', "utf-8")
    return parse_lines(millrace("run", "job.xml", "--threads=3", "--batch-rows=100").stdout)


def fit(text, component):
    """Text that the format can tell from null and from its padding."""
    if component == "ebcdic":
        return (text or "").strip().replace("\U0001f600", "#") or "-"
    return text and (text.strip() if component == "positional" else text) or None


def round_trip(writer, source):
    if writer[0] == "excel" and not (BUILD / "drivers/archive.so").exists():
        raise Skip("the archive driver is not built")
    columns = {kind: kind for kind in (PICTURES if writer[0] == "ebcdic" else KINDS)}
    steps = reader("t", columns) + '<file-output-{0} from="t" file="data" {1}>{2}</file-output-{0}>'.format(
        *writer
    )
    steps += '<file-input-{0} id="result" file="data" {1}>{2}</file-input-{0}>'.format(*source)
    for seed in range(3):
        rows = random_table(random.Random(seed), columns, 300)
        rows = [row | {"int": n, "string": fit(row["string"], writer[0])} for n, row in enumerate(rows)]
        found = run(steps, rows)
        assert len(found) == len(rows)
        for ours, row in zip(found, parse_lines(Path("t.jsonl").read_bytes())):
            assert ours == row, (ours, row)


def random_decimal(rng, most_digits):
    """Often next to a power of two or ten, where one way to hold them gives way to the next."""
    edge = rng.choice((2**31, 2**63, 2**64, 2**127, 10**18, 10**19, 10**38)) + rng.randint(-2, 2)
    digits = rng.choice((edge, rng.randrange(10 ** rng.randint(1, most_digits)))) % 10**most_digits or 1
    return Decimal(f"{rng.choice('+-')}{digits}E-{rng.choice((0, 2, 2, 2, 7, 20))}")


def rounded(value, places, mode):
    return value.quantize(Decimal(1).scaleb(-places), mode)


OPERATIONS = {
    "a + b": lambda a, b: a + b,
    "a - b": lambda a, b: a - b,
    "a * b": lambda a, b: a * b,
    "a % b": lambda a, b: a % b,
    "a.compareTo(b)": lambda a, b: a.compare(b),
    "a.divide(b, 6, RoundingMode.HALF_EVEN)": lambda a, b: rounded(a / b, 6, decimal.ROUND_HALF_EVEN),
    "a.divide(b, 0, RoundingMode.FLOOR)": lambda a, b: rounded(a / b, 0, decimal.ROUND_FLOOR),
    "(a * b).setScale(2, RoundingMode.HALF_UP)": lambda a, b: rounded(a * b, 2, decimal.ROUND_HALF_UP),
}


def test_decimals():
    decimal.getcontext().prec = 500
    source = '<file-input-json id="t" file="t.jsonl"><column name="a" type="decimal"/><column name="b" type="decimal"/></file-input-json>'
    computed = "".join(f'<column name="c{n}" value="{code}"/>' for n, code in enumerate(OPERATIONS))
    totals = "".join(f'<column name="{name}" function="{name}" of="a"/>' for name in ("sum", "min", "max"))
    for most_digits in (4, 9, 18, 19, 38, 39, 80):
        rng = random.Random(most_digits)
        rows = [{name: random_decimal(rng, most_digits) for name in "ab"} for _ in range(500)]
        # A column of one scale has kernels of its own.
        rows += [
            {name: Decimal(value).scaleb(-2 - value.as_tuple().exponent) for name, value in row.items()}
            for row in rows
        ]
        found = run(f'{source}<map id="result" from="t"><output name="o">{computed}</output></map>', rows)
        for ours, row in zip(found, rows, strict=True):
            assert list(ours.values()) == [operation(**row) for operation in OPERATIONS.values()], (row, ours)
        values = [row["a"] for row in rows]
        found = run(f'{source}<aggregate id="result" from="t">{totals}</aggregate>', rows)
        assert found == [{"sum": sum(values), "min": min(values), "max": max(values)}], found


run_tests(
    in_folders({f"test_{name}": partial(round_trip, *ends) for name, ends in CODECS.items()} | globals())
)
