"""run.py [WORD]...: runs the tests of this folder's test_*.py on one cluster, or those with a WORD in their name.

A test is a function test_*(spark). It starts in an empty folder, which is not the executors' working folder.
"""

import functools
import importlib
import sys
from pathlib import Path

import cluster
import tap

with cluster.start() as spark:
    tests = {
        name: functools.partial(test, spark)
        for path in sorted(Path(__file__).parent.glob("test_*.py"))
        for name, test in vars(importlib.import_module(path.stem)).items()
        if name.startswith("test_") and any(word in f"{path.stem}.{name}" for word in sys.argv[1:] or [""])
    }
    sys.stdout.reconfigure(line_buffering=True)
    tap.run_tests(tap.in_folders(tests))
