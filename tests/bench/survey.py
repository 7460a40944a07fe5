"""Times every component on two sizes of data, through the command line, a Talend job and Python, beside DuckDB.

The exit status is 1 if a run fails, two ways give different rows, or a component is timed nowhere.
"""

import argparse
import hashlib
import math
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import survey_data
import talend
from bench import print_row
from model import BenchError, Command
from survey_cases import CASES, ELSEWHERE
from survey_data import SEPARATOR, column_of, publish, table_text
from survey_model import Case

GROWTH = 10
HEADINGS = ["Case", "Rows", "k rows/s", "CPU ms", "MiB", "DuckDB", ".item", "Python", "Time x10", "MiB x10"]
METHOD = """\
The best of {runs} runs, with reading and writing included. Rows a second are by the clock; all else is by processor
time, which other work on the machine disturbs less. DuckDB, .item and Python are their time over that of the command
line, so over 1 is good for the first alone; Python's is that of the call. The last two columns are the large input
over one of a tenth of its rows, for whichever of our ways grows most."""
PYTHON_CALL = """
import sys, time, millrace
start = time.process_time()
millrace.run(sys.argv[1])
open("seconds", "w").write(str(time.process_time() - start))
"""


@dataclass(frozen=True)
class Cost:
    clock: float
    cpu: float
    mib: float


class Trial:
    """One case at one size, in a folder of its own."""

    def __init__(self, case: Case, rows: int, options: argparse.Namespace, project: talend.Project):
        self.case, self.rows, self.options, self.project = case, rows, options, project
        self.folder: Path = project.files
        self.millrace = options.build / "millrace"
        self.contexts = case.server(self.folder) if case.server else {}
        for name, columns in case.tables.items():
            # A server follows no link out of its folder.
            (shutil.copy if case.server else os.symlink)(self.table(columns), self.folder / f"{name}.csv")
        if case.before:
            self.run(self.command("before", case.before))
        self.inputs = set(self.folder.iterdir())

    def table(self, columns: str) -> Path:
        cache: Path = self.options.cache
        path = cache / f"{hashlib.sha256(columns.encode()).hexdigest()[:16]}.{self.rows}.csv"
        if not path.exists():
            publish(path, table_text(columns, self.rows, cache))
        return path

    def command(self, name: str, steps: str) -> Command:
        path = self.folder / f"{name}.job"
        size = f'<context name="rows" type="int" default="{self.rows}"/>'
        more = "".join(f'<context name="{key}" default="{value}"/>' for key, value in self.contexts.items())
        path.write_text(f'<job name="{name}" format="1">{size}{more}{steps}</job>')
        return [self.millrace, "run", "--quiet", path]

    def views(self) -> Iterator[str]:
        for name, columns in self.case.tables.items():
            types = {each: column_of(each).sql for each in columns.split()}
            plain = f"header=false, delim='{SEPARATOR}', quote='', auto_detect=false"
            yield f"create view {name} as from read_csv('{name}.csv', {plain}, columns={types});"

    def ways(self) -> Iterator[tuple[str, Command]]:
        yield "job", self.command("main", self.case.job)
        if self.case.talend:
            job = self.project.job("Main")
            job.context(rows=("Integer", str(self.rows)), **dict.fromkeys(self.contexts, ""))

            self.case.talend(job)
            self.project.save()
            given = [f"-c{key}={value}" for key, value in self.contexts.items()]
            yield ".item", [self.millrace, "run", "--quiet", job.path, *given]
        yield "Python", [sys.executable, "-c", PYTHON_CALL, self.folder / "main.job"]
        if self.case.sql:
            yield "DuckDB", [self.options.duckdb, "-c", "".join(self.views()) + self.case.sql]

    def run(self, command: Command, stdout: str = "stdout") -> Cost:
        def used() -> float:
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

        start, own = used(), self.folder / "seconds"
        with (self.folder / stdout).open("wb") as output, (self.folder / self.case.stdin).open("rb") as given:
            measured = [self.options.build / "tests/bench/measure", "measured", *command]
            done = subprocess.run(
                measured, cwd=self.folder, stdin=given, stdout=output, stderr=subprocess.PIPE, check=False
            )
        if done.returncode:
            raise BenchError(
                f"{Path(command[0]).name} ended with {done.returncode}: {done.stderr.decode()[:600]}"
            )
        clock, kib = map(float, (self.folder / "measured").read_text().split())
        return Cost(clock, float(own.read_text()) if own.exists() else used() - start, kib / 1024)

    def clear(self) -> None:
        for path in set(self.folder.iterdir()) - self.inputs:
            if path.is_dir():
                shutil.rmtree(path)
            elif path.suffix not in (".job", ".item", ".properties"):
                path.unlink()

    def lines(self, name: str) -> list[bytes]:
        lines = (self.folder / name).read_bytes().splitlines()
        return lines if self.case.ordered else sorted(lines)

    def costs(self) -> dict[str, Cost]:
        costs, expected = {}, self.lines("t.csv") if self.case.copies else None
        for way, command in self.ways():
            if way in self.options.without:
                continue
            runs = []
            for _ in range(self.options.runs):
                self.clear()
                runs.append(self.run(command))
            costs[way] = min(runs, key=lambda cost: cost.cpu)
            if self.case.after:
                (self.folder / "seconds").unlink(missing_ok=True)
                self.run(self.command("after", self.case.after))
            found = self.lines(self.case.output)
            expected = found if expected is None else expected
            compare(way, found, expected)
        return costs


def same_cell(one: bytes, other: bytes) -> bool:
    """Programs spell numbers differently, and add up doubles in different orders."""
    try:
        return one == other or (b"." in one + other and math.isclose(float(one), float(other), rel_tol=1e-11))
    except ValueError:
        return False


def compare(way: str, found: Sequence[bytes], expected: Sequence[bytes]) -> None:
    if not found or len(found) != len(expected):
        raise BenchError(f"{way} gave {len(found)} lines, where {len(expected) or 'some'} were expected")
    for one, other in zip(found, expected, strict=True):
        if one != other:
            cells, others = one.split(SEPARATOR.encode()), other.split(SEPARATOR.encode())
            if len(cells) != len(others) or not all(map(same_cell, cells, others)):
                raise BenchError(f"{way} gave {one.decode()!r}, not {other.decode()!r}")


def measure(case: Case, rows: int, options: argparse.Namespace) -> dict[str, Cost]:
    with talend.Project() as project:
        try:
            return Trial(case, rows, options, project).costs()
        finally:
            if options.keep:
                shutil.rmtree(options.keep / case.name, ignore_errors=True)
                shutil.copytree(project.folder, options.keep / case.name, symlinks=True)


def survey(case: Case, options: argparse.Namespace) -> list[str]:
    rows = options.rows // case.fewer
    small, large = measure(case, rows // GROWTH, options), measure(case, rows, options)
    job, ours = large["job"], [way for way in ("job", ".item") if way in large]
    return [
        case.name,
        f"{rows:,}",
        f"{rows / job.clock / 1000:,.{1 if rows < job.clock * 1e5 else 0}f}",
        f"{job.cpu * 1000:.0f}",
        f"{job.mib:.0f}",
        *(f"{large[way].cpu / job.cpu:.1f}" if way in large else "" for way in ("DuckDB", ".item", "Python")),
        f"{max(large[way].cpu / small[way].cpu for way in ours):.1f}",
        f"{max(large[way].mib / small[way].mib for way in ours):.1f}",
    ]


def check_coverage(build: Path) -> None:
    listing = subprocess.run(
        [build / "millrace", "components"], check=True, capture_output=True, text=True
    ).stdout
    components = set(re.findall(r"^  ([a-z-]+)", listing.partition("other elements:")[0], re.MULTILINE))
    timed = {step.tag for case in CASES for step in ElementTree.fromstring(f"<job>{case.job}</job>")}
    excused = {name for names in ELSEWHERE.values() for name in names.split()}
    if missing := components - timed - excused:
        raise BenchError(f"not timed: {', '.join(sorted(missing))}")
    if stale := excused - (components - timed):
        raise BenchError(f"a reason that is not needed: {', '.join(sorted(stale))}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help="regular expressions; by default, all")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--cache", type=Path, help="keeps the tables; by default BUILD/bench-cache")
    parser.add_argument("--out", default="/dev/shm", help="a tmpfs")
    parser.add_argument("--rows", type=int, default=500_000, help="of the large input; by default 500000")
    parser.add_argument("--runs", type=int, default=3, help="of each way; by default 3")
    parser.add_argument("--duckdb", default="duckdb", help="the command line program of DuckDB")
    parser.add_argument("--without", action="append", default=[], choices=["DuckDB", ".item", "Python"])
    parser.add_argument(
        "--keep", type=Path, help="a folder that gets each case's jobs and files, for profiling"
    )
    options = parser.parse_args()
    if options.runs < 1 or options.rows < 10_000:
        parser.error("there must be at least 1 run and 10000 rows")
    options.build = options.build.resolve()
    version = hashlib.sha256(Path(survey_data.__file__).read_bytes()).hexdigest()[:8]
    options.cache = (options.cache or options.build / "bench-cache").resolve() / f"survey-{version}"
    return options


def run_all(options: argparse.Namespace) -> bool:
    check_coverage(options.build)
    cases = [case for case in CASES if any(re.fullmatch(name, case.name) for name in options.names or [".*"])]
    if not cases:
        raise BenchError(f"no such case. Known: {', '.join(case.name for case in CASES)}")
    notes = (
        []
        if options.names
        else [f"{reason}: {names.replace(' ', ', ')}." for reason, names in ELSEWHERE.items()]
    )
    if not shutil.which(options.duckdb):
        options.without.append("DuckDB")
        notes.append("DuckDB is not installed.")
    all_ran = True
    print_row(HEADINGS)
    print_row(["---"] * len(HEADINGS))
    for case in cases:
        try:
            print_row(survey(case, options))
        except (BenchError, OSError) as error:
            notes.append(f"**{case.name} failed**: {error}")
            all_ran = False
    print("", METHOD.format(runs=options.runs), *(f"\n{note}" for note in notes), sep="\n")
    return all_ran


def main() -> int:
    options = parse_options()
    tempfile.tempdir = options.out
    os.environ["MILLRACE_BUILD"] = str(options.build)
    try:
        options.cache.mkdir(parents=True, exist_ok=True)
        return 0 if run_all(options) else 1
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"survey: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
