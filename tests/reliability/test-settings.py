"""Every example job gives the same bytes and counts under every setting, and its counts balance."""

import json
import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from disk import read_tree
from scenarios import EXAMPLES
from spread import counts_in
from tables import COLLIDING
from tap import Skip, copy_folder, run_tests
from trial import BUILD, PATIENCE, differences, view

SETTINGS = (
    (("--threads=1",), {}),
    (("--threads=1", "--batch-rows=1"), COLLIDING),
    (("--threads=7", "--batch-rows=3"), {}),
    (("--threads=3",), COLLIDING),
    (("--threads=2", "--memory=32K"), {}),
    (("--threads=1", "--memory=64K", "--batch-rows=100"), COLLIDING),
)

# The benchmarks' inputs, in small: what tests/bench/gen makes, or what another job does.
ROWS = 600
GENERATED = {
    "accounts.dat": "ebcdic",
    "orders.csv": "orders",
    "orders_after.csv": "orders-after",
    "customers.csv": "customers",
    "export.xml": "xml",
    "million.csv": "orders",
    "tiny.csv": "orders",
}
FIRST = {"from-database.xml": "to-database.xml", "from-excel.xml": "to-excel.xml"}
OPTIONS = {
    "load-announced-files/job.xml": ("-c", "idle=0s"),
    "bench/to-database.xml": ("--set", "load.table-action=create"),
}
MUST_SPILL = ("w4.xml", "w6.xml", "w7.xml")


def run(job, *options, environment=None):
    command = [os.environ["MILLRACE"], "run", job, "--quiet", *options]
    done = subprocess.run(
        command, env=os.environ | (environment or {}), capture_output=True, timeout=PATIENCE, check=False
    )
    if b" driver, which is not in " in done.stderr:
        raise Skip("a driver is not built")
    assert done.returncode == 0, done.stderr.decode()
    return done


def prepare(job, folder):
    copy_folder(job.parent, folder)
    for name, kind in GENERATED.items() if job.parent.name == "bench" else ():
        (folder / name).write_bytes(
            subprocess.check_output([BUILD / "tests/bench/gen", kind, str(ROWS), "1"])
        )
    if job.name in FIRST:
        run(folder / FIRST[job.name], *OPTIONS.get(f"bench/{FIRST[job.name]}", ()))
        for workbook in folder.glob("out/*.xlsx"):
            workbook.rename(folder / "million.xlsx")


def check_links(job, steps):
    """The engine checks each step. This checks that a step gets all that is sent to it."""
    given = {step["id"]: step["rows_out"] for step in steps}
    elements = [element for element in ElementTree.parse(job).getroot() if element.get("from")]
    reported = {step["id"]: step for step in steps}
    numbers = {}
    for element in elements:
        if element.tag in ("trigger", "unite"):
            continue
        if not element.get("id"):
            numbers[element.tag] = numbers.get(element.tag, 0) + 1
        step = reported[element.get("id") or f"{element.tag.replace('-', '_')}_{numbers[element.tag]}"]
        source, _, port = element.get("from").partition(".")
        sent = given[source][port or next(iter(given[source]))]
        assert step["rows_in"] == sent, f"{step['id']} has got {step['rows_in']} of {sent} rows"
        if element.tag == "sort":
            assert step["rows_out"]["out"] == sent, step


def check(job):
    with tempfile.TemporaryDirectory() as scratch:
        start, folder, report = Path(scratch, "start"), Path(scratch, "job"), Path(scratch, "report.json")
        results, spilled = [], 0
        prepare(job, start)
        for options, environment in SETTINGS:
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(start, folder)
            options += OPTIONS.get(str(job.relative_to(EXAMPLES)), ())
            done = run(folder / job.name, "--report", report, *options, environment=environment)
            counts = json.dumps(counts_in(report)).encode()
            results.append(
                view(read_tree(str(folder))) | {"1": done.stdout, "2": done.stderr, "counts": counts}
            )
            # A watched folder's files are taken as each falls quiet, which is a matter of the clock.
            if job.parent.name == "load-announced-files":
                results[-1]["out/all.csv"] = sorted(results[-1]["out/all.csv"].splitlines())
            assert results[-1] == results[0], (
                f"{options} {environment}: {differences(results[-1], results[0])}"
            )
            steps = json.loads(report.read_bytes())["steps"]
            spilled += sum(step["spilled"] for step in steps)
            check_links(job, steps)
        assert spilled or job.name not in MUST_SPILL, "nothing spilled"


JOBS = [
    *EXAMPLES.glob("*/job.xml"),
    *(job for job in EXAMPLES.glob("bench/*.xml") if ".schema" not in job.name),
]
run_tests({str(job.relative_to(EXAMPLES)): partial(check, job) for job in sorted(JOBS)})
