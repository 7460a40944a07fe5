"""to_pyarrow.py DATA COPYBOOK FOLDER: times millrace.decode() to a table, and then writes that as W1's CSV."""

import sys
import time
from pathlib import Path
from typing import Any

import millrace
import pyarrow
from pyarrow import compute

data, copybook, folder = map(Path, sys.argv[1:])

# The first call imports pandas, if that is installed.
pyarrow.table(pyarrow.record_batch([]))

started = time.perf_counter()
table = pyarrow.table(millrace.decode(data, copybook=copybook, names="snake"))
(folder / "seconds").write_text(str(time.perf_counter() - started))


def as_cells(column: Any) -> Any:
    """pyarrow's own writer would quote all text."""
    text = column.cast("string")
    if column.type != text.type:
        return text
    quoted = compute.binary_join_element_wise('"', compute.replace_substring(text, '"', '""'), '"', "")
    return compute.if_else(
        compute.or_(compute.match_substring(text, ","), compute.match_substring(text, '"')), quoted, text
    )


with (folder / "w1.csv").open("w", encoding="utf-8") as file:
    print(*table.column_names, sep=",", file=file)
    for batch in table.to_batches():
        lines = compute.binary_join_element_wise(*map(as_cells, batch.columns), ",")
        print("\n".join(lines.to_pylist()), file=file)
