"""Delimited files of other shapes than the orders have. Each comes with a job that reads it and writes it out."""

import random
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta, timezone
from pathlib import Path

from model import SOURCE, Checksum, Input, Places, checksum_pieces
from schemas import SHAPES

SIZE, BLOCK_CELLS = 250_000_000, 400_000
START = datetime(2000, 1, 1, tzinfo=timezone.utc)
WORDS = (
    "north",
    "Straße",
    "garden hose",
    "12 €",
    "invoice",
    "œuvre",
    "red",
    "to be called for",
    "mobile",
    "web",
)

CELLS: Mapping[str, Callable[[random.Random], str]] = {
    "int": lambda rng: str(rng.randrange(10 ** rng.randint(1, 7))),
    "long": lambda rng: str(rng.randrange(10**12)),
    "decimal": lambda rng: f"{rng.randrange(10_000)}.{rng.randrange(100):02}",
    "double": lambda rng: repr(rng.uniform(1, 1000)),
    "string": lambda rng: rng.choice(WORDS),
    "date": lambda rng: f"{START + timedelta(rng.randrange(9000)):%Y-%m-%d}",
    "timestamp": lambda rng: f"{START + timedelta(seconds=rng.randrange(10**9)):%Y-%m-%d %H:%M:%S}",
}
DETAILS = {"decimal": ' scale="2"', "timestamp": ' pattern="yyyy-MM-dd HH:mm:ss"'}


def job(name: str, encoding: str) -> str:
    columns = "".join(
        f'    <column name="{column}" type="{kind}"{DETAILS.get(kind, "")}/>\n'
        for column, kind in SHAPES[name].items()
    )
    return f"""<job name="{name}" format="1">
  <context name="in" type="path"/>
  <context name="out" type="path"/>
  <file-input-delimited id="read" file="${{in}}/{name}.csv" encoding="{encoding}">
{columns}  </file-input-delimited>
  <file-output-delimited from="read" file="${{out}}/{name}.csv"/>
</job>
"""


def shaped(name: str, encoding: str = "UTF-8", quote: str = "") -> Input:
    def make(path: Path, _: Places) -> Mapping[str, Checksum]:
        rng, columns = random.Random(1), SHAPES[name]
        rows = [[CELLS[kind](rng) for kind in columns.values()] for _ in range(BLOCK_CELLS // len(columns))]
        header = f"{','.join(columns)}\n".encode()
        given = "".join(",".join(quote + cell + quote for cell in row) + "\n" for row in rows).encode(
            encoding
        )
        expected = "".join(",".join(row) + "\n" for row in rows).encode()
        with path.open("wb") as file:
            file.writelines([header] + [given] * (SIZE // len(given)))
        path.with_suffix(".xml").write_text(job(name, encoding))
        return {path.name: checksum_pieces([header] + [expected] * (SIZE // len(given)))}

    return Input(f"{name}.csv", make, [Path(__file__), SOURCE / "tests/bench/schemas.py"])


INPUTS = {
    "200 columns": shaped("columns"),
    "every cell quoted": shaped("quoted", quote='"'),
    "ISO-8859-15": shaped("latin", encoding="ISO-8859-15"),
    "doubles": shaped("doubles"),
    "timestamps": shaped("timestamps"),
}
