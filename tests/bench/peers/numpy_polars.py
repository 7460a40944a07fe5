"""numpy_polars.py INPUT OUTPUT: the peer of W1, or of W2 if the output ends in .jsonl.

NumPy decodes batches on two threads, and Polars formats them.
"""

import io
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from accounts import FIELDS, LATIN1, RECORD_SIZE
from numpy.typing import NDArray

BATCH = 20000
TEXT = {field.name: pl.String for field in FIELDS if field.kind == "X"}
TEXT_SIZE = sum(field.size + 1 for field in FIELDS if field.kind == "X")


def number(raw: NDArray[np.uint8], kind: str) -> NDArray[Any]:
    if kind == "B":
        return raw.view(f">i{raw.shape[1]}")[:, 0].astype(np.int64)
    raw = np.ascontiguousarray(raw.T)
    low, high = raw & 15, raw >> 4
    value = np.zeros(raw.shape[1], np.int64)
    for part in low if kind == "Z" else high[:-1] * 10 + low[:-1]:
        value *= 10 if kind == "Z" else 100
        value += part
    if kind == "P":
        value = value * 10 + high[-1]
    return np.where((high if kind == "Z" else low)[-1] == 13, -value, value)


def decode(rows: NDArray[np.uint8], json: bool) -> pl.DataFrame:
    # Text fields, which hold no control characters, reach Polars as one tab-separated UTF-8 buffer.
    tabbed = np.full((len(rows), TEXT_SIZE), 0x05, np.uint8)
    tabbed[:, -1] = 0x25
    numbers, columns, at, to = {}, [], 0, 0
    for name, kind, size, _, scale in FIELDS:
        column = pl.col(name)
        if kind == "X":
            tabbed[:, to : to + size] = rows[:, at : at + size]
            to += size + 1
            column = column.str.strip_chars_end(" ")
        else:
            numbers[name] = number(rows[:, at : at + size], kind)
            if scale:
                column = column.cast(pl.Decimal(18, 0)) * Decimal(1).scaleb(-scale)
        columns.append(column)
        at += size
    text = tabbed.tobytes().translate(LATIN1).decode("latin-1").encode()
    if json and (b"\\" in text or b'"' in text):
        text = text.replace(b"\\", b"\\\\").replace(b'"', b'\\"')
    frame = pl.read_csv(text, has_header=False, separator="\t", quote_char=None, schema=TEXT)
    return frame.hstack(pl.DataFrame(numbers)).select(columns)


def write_json(frame: pl.DataFrame, out: io.BytesIO) -> None:
    """Not by write_ndjson, which would quote the decimals."""
    parts: list[pl.Expr] = []
    lead = "{"
    for name in frame.columns:
        quote = '"' if name in TEXT else ""
        parts += [pl.lit(f'{lead}"{name}":{quote}'), pl.col(name)]
        lead = quote + ","
    lines = frame.select(pl.concat_str([*parts, pl.lit(lead[:-1] + "}")]))
    lines.write_csv(out, include_header=False, quote_style="never")


def main() -> None:
    _, source, target = sys.argv
    json = target.endswith(".jsonl")
    records = np.asarray(np.memmap(source, np.uint8, "r")).reshape(-1, RECORD_SIZE)

    def convert(first: int) -> bytes:
        frame, out = decode(records[first : first + BATCH], json), io.BytesIO()
        if json:
            write_json(frame, out)
        else:
            frame = frame.with_columns(pl.when(pl.col(name) != "").then(pl.col(name)) for name in TEXT)
            frame.write_csv(out, include_header=first == 0)
        return out.getvalue()

    with open(target, "wb") as file, ThreadPoolExecutor(2) as pool:
        file.writelines(pool.map(convert, range(0, len(records), BATCH)))


if __name__ == "__main__":
    main()
