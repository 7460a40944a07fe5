"""Times Millrace beside its peers, checks every output, and prints a Markdown table.

The exit status is 1 if a command fails or gives the wrong bytes. A missed target only shows in the table,
since it may be the machine's doing.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from inputs import GENERATED, provide
from model import BenchError, Checksum, Places, Program, Workload, checksum_file
from workloads import workloads

MIB = 1 << 20
HEADINGS = [
    "Workload",
    "Program",
    "Min s",
    "Median s",
    "MB/s",
    "Peak MiB",
    "Ratio of mins",
    "of medians",
    "Target",
]
METHOD = """\
{runs} runs of each, in alternation, on {cores} cores, after one untimed run for each workload; every output
was checked. A ratio is bytes per second over those of the workload's fastest peer, or of W1 where that is
listed. A target is met if both ratios reach it.

Just before each timed run, ours and the peers' alike, a ballast file larger than its output and memory was
written to the output folder and deleted: some virtual machines hand free pages back to their host, and
getting them again would be timed in place of the program."""


@dataclass
class Timing:
    program: Program
    outputs: Mapping[str, Checksum]
    size: int
    seconds: list[float] = field(default_factory=list)
    peak_mib: float = 0
    written: int = 0

    def speeds(self) -> tuple[float, float]:
        """Bytes per second, by the minimum time and by the median."""
        return self.size / min(self.seconds), self.size / statistics.median(self.seconds)


def set_up(program: Program, at: Places) -> Timing:
    outputs = dict(program.outputs)
    for needed in program.inputs:
        expected = provide(needed, at)
        outputs.update({} if program.only_reads else expected)
        checksum_file(at.cache / needed.name)  # brings it into the page cache
    size = program.size or sum((at.cache / needed.name).stat().st_size for needed in program.inputs)
    return Timing(program, outputs, size)


def warm_pages(folder: Path, size: int) -> None:
    ballast = folder / "ballast"
    with ballast.open("wb") as file:
        file.writelines([bytes(MIB)] * (size // MIB + 128))
    ballast.unlink()


def run_once(timing: Timing, at: Places) -> None:
    program, report = timing.program, at.out / "measured"
    shutil.rmtree(at.out)
    at.out.mkdir()
    program.before()
    warm_pages(at.out, sum(output.size for output in timing.outputs.values()) + int(timing.peak_mib * MIB))
    with (at.out / "stdout").open("wb") as stdout:
        done = subprocess.run(
            [at.build / "tests/bench/measure", report, *program.command],
            env={**os.environ, **program.environment},
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
    if done.returncode:
        raise BenchError(f"{program.name} ended with status {done.returncode}: {done.stderr.strip()}")
    for name, expected in timing.outputs.items():
        found = program.read_back(at.out / name) if (at.out / name).exists() else "no file"
        if found != expected:
            raise BenchError(f"{program.name} gave {found} for {name}, not {expected}")
    timing.written = sum((at.out / name).stat().st_size for name in timing.outputs)
    seconds, kib = map(float, report.read_text().split())
    timing.seconds.append(float((at.out / "seconds").read_text()) if program.is_self_timed else seconds)
    timing.peak_mib = max(timing.peak_mib, kib / 1024)


def judge(timing: Timing, rivals: Sequence[Timing]) -> list[str]:
    """The last three cells of one of our rows."""
    program = timing.program
    ratios = [timing.speeds()[n] / max(rival.speeds()[n] for rival in rivals) for n in (0, 1) if rivals]
    verdicts = []
    if program.target:
        verdict = "no peer" if not ratios else "met" if min(ratios) >= program.target else "**missed**"
        verdicts.append(f"{program.target:g}x {verdict}")
    if program.most_memory:
        verdict = "met" if timing.peak_mib < program.most_memory else "**missed**"
        verdicts.append(f"{program.most_memory} MiB {verdict}")
    if program.leaner and rivals:
        verdict = "met" if timing.peak_mib < min(rival.peak_mib for rival in rivals) else "**missed**"
        verdicts.append(f"less memory {verdict}")
    if program.largest and rivals:
        share = timing.written / min(rival.written for rival in rivals)
        verdict = "met" if share <= program.largest else "**missed**"
        verdicts.append(f"size {share:.2f}x, {program.largest:g}x {verdict}")
    return [*([f"{ratio:.2f}x" for ratio in ratios] or ["", ""]), ", ".join(verdicts)]


def print_row(cells: Sequence[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def measure(workload: Workload, at: Places, options: argparse.Namespace, notes: set[str]) -> None:
    def available(programs: Sequence[Program]) -> list[Timing]:
        timings = []
        for program in programs:
            if program.name in options.without:
                notes.add(f"{program.name} was left out.")
            elif remedy := program.prepare():
                notes.add(f"{program.name} is not installed: {remedy}.")
            else:
                timings.append(set_up(program, at))
        return timings

    ours, rivals, floors = available(workload.ours), available(workload.rivals), available(workload.floors)
    # The first run after a pause is slow for reasons of the machine's, so one is thrown away.
    for timing in (ours + rivals + floors)[:1]:
        run_once(replace(timing, seconds=[]), at)
    # Each round starts with another, so that none always follows the same one.
    everyone = ours + rivals + floors
    for number in range(options.runs):
        first = number % len(everyone) if everyone else 0
        for timing in everyone[first:] + everyone[:first]:
            run_once(timing, at)

    title = f"{workload.name}: {workload.title}"
    for timing in ours + rivals + floors:
        figures = [
            f"{min(timing.seconds):#.3g}",
            f"{statistics.median(timing.seconds):#.3g}",
            f"{timing.speeds()[0] / 1e6:.0f}",
            f"{timing.peak_mib:.0f}",
        ]
        print_row(
            [title, timing.program.name, *figures, *(judge(timing, rivals) if timing in ours else [""] * 3)]
        )
        title = ""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help="by default, all")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument(
        "--cache", type=Path, help="keeps about 11 GB of inputs; by default BUILD/bench-cache"
    )
    parser.add_argument("--out", type=Path, default=Path("/dev/shm"), help="a tmpfs with 1.3 GB free")
    parser.add_argument("--runs", type=int, default=5, help="of each program; by default 5")
    parser.add_argument("--python", default=sys.executable, help="the interpreter of the Python peers")
    parser.add_argument("--duckdb", default="duckdb", help="the command line program of DuckDB")
    parser.add_argument("--without", action="append", default=[], metavar="PROGRAM", help="leaves one out")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if not shutil.which(options.python):
        parser.error(f"--python: cannot run {options.python}")
    return options


def run_all(options: argparse.Namespace, at: Places) -> bool:
    table = {workload.name: workload for workload in workloads(at)}
    for name in options.names:
        if name not in table:
            raise BenchError(f"no workload is called {name}. Known: {', '.join(table)}")
    if not options.names:
        for needed in GENERATED:
            provide(needed, at)

    notes: set[str] = set()
    all_ran = True
    print_row(HEADINGS)
    print_row(["---"] * len(HEADINGS))
    for name in options.names or table:
        try:
            measure(table[name], at, options, notes)
        except (BenchError, OSError, subprocess.CalledProcessError) as error:
            notes.add(f"**{name} failed**: {error}")
            all_ran = False
    print("\n" + METHOD.format(runs=options.runs, cores=len(os.sched_getaffinity(0))))
    for note in sorted(notes):
        print("\n" + note)
    return all_ran


def main() -> int:
    options = parse_options()
    cache = (options.cache or options.build / "bench-cache").resolve()
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="millrace-bench-", dir=options.out) as out:
            at = Places(options.build.resolve(), cache, Path(out), options.python, options.duckdb)
            return 0 if run_all(options, at) else 1
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
