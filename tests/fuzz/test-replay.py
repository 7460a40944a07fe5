#!/usr/bin/env python3
"""Runs each fuzz target on its samples, on the small ones cut short at every byte, and on what it has found."""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import seeds
import tap

REPLAY = Path(os.environ["MILLRACE_BUILD"], "tests/fuzz/replay")
FINDINGS = Path(__file__).resolve().with_name("findings")
SMALL = 400


def replay(target, folder, *arguments):
    """Gives the number of good inputs."""
    environment = os.environ | {"TMPDIR": str(folder)}
    done = subprocess.run([REPLAY, target, *arguments], env=environment, capture_output=True, check=False)
    report = done.stderr.decode(errors="replace").splitlines()
    last_input = max(number for number, line in enumerate(report) if line in map(str, arguments))
    assert done.returncode == 0, "\n".join(report[last_input:][:40])
    return int(done.stdout.split()[-1])


def check_samples(target, folder):
    samples = sorted((folder / target).iterdir())
    good = replay(target, folder, "--cut", str(SMALL), *samples)
    assert good >= len(samples) / 4, f"only {good} of {len(samples)} get past the front door"


with tempfile.TemporaryDirectory(dir=seeds.MEMORY) as scratch:
    place = Path(scratch)
    seeds.write(seeds.samples(), place)
    tests = {f"{target}: samples": partial(check_samples, target, place) for target in seeds.PARSERS}
    for finding in sorted(FINDINGS.glob("*/*")):
        tests[f"{finding.parent.name}: {finding.name}"] = partial(replay, finding.parent.name, place, finding)
    tap.run_tests(tests)
