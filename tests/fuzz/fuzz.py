"""Runs libFuzzer on each target for so many seconds of processor time, and says what it has covered."""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import seeds


def coverage(target, log):
    """The edges that were taken in the target's own code, and how many it has."""
    files = tuple(f"/{path.relative_to(seeds.SOURCE)}" for path in seeds.sources(target))
    functions = re.findall(r"COVERED_FUNC: hits: \d+ edges: (\d+)/(\d+) \S+ (.+):\d+\n", log)
    own = [(int(taken), int(edges)) for taken, edges, file in functions if file.endswith(files)]
    return sum(taken for taken, _ in own), sum(edges for _, edges in own)


def fuzz(program, folder, target, seconds):
    home = folder / target
    shutil.copytree(folder / "seeds" / target, home / "corpus", dirs_exist_ok=True)
    words = Path(shutil.copy(folder / f"{target}.dict", home / "words"))
    command = [program, home / "corpus", f"-dict={words}", f"-artifact_prefix={home}/", "-close_fd_mask=1"]
    command += [f"-max_len={seeds.LARGEST_SEED + 4096}", "-timeout=200", "-rss_limit_mb=2500", "-reload=0"]
    command += ["-entropic=0"]  # its bookkeeping takes longer than the targets do
    command += ["-print_final_stats=1", "-print_funcs=0", f"-print_coverage={int(seconds >= 60)}"]
    with tempfile.TemporaryDirectory(dir=seeds.MEMORY) as scratch, (home / "log").open("w") as log:
        environment = {
            "PATH": os.environ["PATH"],
            "TMPDIR": scratch,
            "G_SLICE": "always-malloc",
            "ASAN_OPTIONS": "malloc_context_size=8:quarantine_size_mb=32:handle_sigtrap=1",
            "UBSAN_OPTIONS": "print_stacktrace=1",
            "FUZZ_TARGET": target,
            "FUZZ_WORDS": " ".join(words.read_text().replace('"', "").split()),
        }
        done = subprocess.run(
            command,
            cwd=home,
            env=environment,
            stderr=log,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, resource.RLIM_INFINITY)),
        )
    text = (home / "log").read_text(errors="replace")
    if done.returncode or not (runs := re.search(r"number_of_executed_units: (\d+)", text)):
        print(f"{target}: FAILED; see {home}/log", flush=True)
        return False
    taken, edges = coverage(target, text)
    covered = f", {taken} of {edges} edges" if edges else ""
    print(f"{target}: clean for {seconds} s, {runs[1]} inputs{covered}", flush=True)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True, help="where seeds.py has written")
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("targets", nargs="*", default=list(seeds.PARSERS))
    given = parser.parse_args()
    program, folder = given.program.resolve(), given.folder.resolve()
    failed = [target for target in given.targets if not fuzz(program, folder, target, given.seconds)]
    sys.exit(bool(failed))


main()
