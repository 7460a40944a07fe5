"""Steps that hold rows get ten times their budget of them, with all keys different and with one giant key."""

import json
import os
from functools import partial
from pathlib import Path

from tap import in_folders, millrace, run_tests

MIB = 1 << 20
BUDGET, MARGIN = 16 * MIB, 24 * MIB
ROWS, WIDTH = 800_000, 210
FILLING = "x" * WIDTH


def source(name, key, count=ROWS, text="row_number"):
    return (
        f'<generate-rows id="{name}" count="{count}"><column name="n" type="long" value="row_number"/>'
        f'<column name="key" type="long" value="{key}"/>'
        f"""<column name="text" value='"{FILLING}" + ({text})'/></generate-rows>"""
    )


def lookup(count, key):
    return (
        source("main", "row_number", count)
        + source("all", key)
        + '<map id="s" from="main"><lookup from="all" match="all"><key column="key" value="main.key"/></lookup>'
        + '<output name="o"><column name="n" value="all.n"/><column name="text" value="all.text"/></output></map>'
    )


def aggregate(key, by, column):
    return source("t", key) + f'<aggregate id="s" from="t" by="{by}">{column}</aggregate>'


EVERY, SOME = range(1, ROWS + 1), range(1000, ROWS + 1, 1000)
CHANGED = source("old", "n") + source("new", "n", text="n % 1000 == 0 ? 0 : n")

# A job whose last step `s` gives `n` and `text`, and the values of `n` that it must give.
CASES = {
    "sort": (source("t", "-n") + '<sort id="s" from="t" by="key"/>', EVERY[::-1]),
    "sort, one key": (source("t", "1") + '<sort id="s" from="t" by="key"/>', EVERY),
    "lookup": (lookup(20_000, "n"), range(1, 20_001)),
    "lookup, one key": (lookup(1, "1"), EVERY),
    "aggregate": (aggregate("n", "text", '<column name="n" function="sum" of="key"/>'), EVERY),
    "aggregate, one key": (
        aggregate(
            "1",
            "key",
            '<column name="n" function="distinct" of="text"/><column name="text" function="max" of="text"/>',
        ),
        [ROWS],
    ),
    "unique": (source("t", "n") + '<unique id="s" from="t" by="text"/>', EVERY),
    "compare": (CHANGED + '<change-capture id="s" before="old" after="new" keys="key"/>', SOME),
}


def check(steps, expected):
    assert ROWS * WIDTH >= 10 * BUDGET
    Path("spill").mkdir()
    os.environ["TMPDIR"] = os.path.abspath("spill")
    Path("job.xml").write_text(
        f'<job>{steps}<map id="brief" from="s"><output name="o" filter="text.length() > {WIDTH}"><column name="n"/></output></map>'
        '<log-row from="brief"/></job>'
    )
    done = millrace("run", "job.xml", f"--memory={BUDGET // MIB}M", "--threads=4", "--report=report.json")
    report = json.loads(Path("report.json").read_bytes())
    assert done.stdout == "".join(f"{n}\n" for n in expected).encode(), done.stdout[:80]
    assert sum(step["spilled"] for step in report["steps"]) > 5 * BUDGET and not os.listdir("spill")
    print(f"# {report['peak_memory'] / MIB:.0f} MiB")
    assert report["peak_memory"] <= BUDGET + MARGIN


run_tests(in_folders({f"test_{name}": partial(check, *case) for name, case in CASES.items()}))
