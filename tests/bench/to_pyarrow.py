"""to_pyarrow.py DATA COPYBOOK FOLDER: times millrace.decode() to a table, and then writes that as W1's CSV."""

import sys
import time
from pathlib import Path

import millrace
import pyarrow.csv

data, copybook, folder = map(Path, sys.argv[1:])

started = time.perf_counter()
table = pyarrow.table(millrace.decode(data, copybook=copybook, names="snake"))
(folder / "seconds").write_text(str(time.perf_counter() - started))

# No value of W1 needs quotes.
with (folder / "w1.csv").open("wb") as file:
    file.write(",".join(table.column_names).encode() + b"\n")
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none"))
