"""The columns that the survey's tables are made of. None has the shape of the orders or the accounts."""

import json
import random
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

SEPARATOR = ";"
MOMENT = "yyyy-MM-dd HH:mm:ss"
WORDS = ["fähre", "quay", "Œuvre", "причал", "港口", "the", "late", "cargo", "señal", "of", "tide", "λιμάνι"]
KINDS = ["ferry", "barge", "tug", "liner", "yacht"]
TOWNS = ["Zürich", "Łódź", "Saint-Étienne-du-Rouvray", "Москва", "東京", "Hull", "São João da Madeira"]


class Column(NamedTuple):
    declared: str  # the attributes of its <column>
    talend: str
    sql: str
    make: Callable[[random.Random, int, int], object]  # of the row's number and the count; "" is null


def text(make: Callable[[random.Random, int, int], object]) -> Column:
    return Column("", "String", "varchar", make)


def scattered(row: int) -> int:
    """Different for each row, and in no order."""
    return row * 2654435761 % 2**32


def town(number: int) -> str:
    return f"{TOWNS[number % len(TOWNS)]} {number}"


def moment(dice: random.Random) -> datetime:
    return datetime(1995, 1, 1) + timedelta(seconds=dice.randrange(10**9))  # noqa: DTZ001


def json_text(dice: random.Random, row: int, _rows: int) -> str:
    return json.dumps({"leg": {"a": row, "b": dice.choice(TOWNS)}}, ensure_ascii=False, separators=(",", ":"))


COLUMNS = {
    "id": Column('type="long"', "Long", "bigint", lambda d, row, rows: scattered(row)),
    "run": Column('type="int"', "Integer", "integer", lambda d, row, rows: row // 7),
    "n": Column(
        'type="int"', "Integer", "integer", lambda d, *_: d.randrange(999) if d.random() < 0.6 else ""
    ),
    "x": Column('type="double"', "Double", "double", lambda d, *_: d.uniform(1, 10 ** d.randint(1, 6))),
    "rate": Column('type="double"', "Double", "double", lambda d, *_: d.randrange(100, 10**6) / 100),
    "amount": Column(
        'type="decimal" scale="3"', "BigDecimal", "decimal(18,3)", lambda d, *_: f"{d.uniform(-1e4, 1e7):.3f}"
    ),
    "seen": Column(f'type="timestamp" pattern="{MOMENT}"', "Date", "timestamp", lambda d, *_: moment(d)),
    "code": text(lambda d, row, rows: f"VOYAGE-{scattered(row):010}"),
    "other": text(lambda d, row, rows: f"VOYAGE-{scattered(d.randrange(rows * 5 // 4)):010}"),
    "town": text(lambda d, row, rows: town(int((rows / 10) ** d.random()))),  # a few have most rows
    "kind": text(lambda d, *_: d.choice(KINDS)),
    "note": text(lambda d, *_: " ".join(d.choices(WORDS, k=d.randint(1, 30)))),
    "tags": text(lambda d, *_: ",".join(d.choices(WORDS, k=d.randint(1, 5)))),
    "leg": text(lambda d, *_: f"{d.randrange(10**5, 10**6)},{d.choice(WORDS)},{d.choice(KINDS)}"),
    "digits": text(lambda d, *_: d.randrange(10**9)),
    "day": text(lambda d, *_: f"{moment(d):%d.%m.%Y}"),
    "json": text(json_text),
    "xml": text(lambda d, row, rows: f"<leg><a>{row}</a><b>{d.choice(TOWNS)}</b></leg>"),
}
COLUMNS |= {"key": COLUMNS["code"], "value": COLUMNS["town"]}


def cells(name: str, rows: int, cache: Path) -> list[str]:
    path = cache / f"{name}.{rows}"
    if not path.exists():
        dice = random.Random(name)
        publish(path, "\n".join(str(column_of(name).make(dice, row, rows)) for row in range(rows)))
    return path.read_text().split("\n")


def column_of(name: str) -> Column:
    """`x_2` is a column like `x`, with other values."""
    return COLUMNS[name.partition("_")[0]]


def publish(path: Path, content: str) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.write_text(content)
    partial.replace(path)


def table_text(names: str, rows: int, cache: Path) -> str:
    """Lines without a header or quotes."""
    columns = [cells(name, rows, cache) for name in names.split()]
    return "\n".join(map(SEPARATOR.join, zip(*columns, strict=True))) + "\n"
