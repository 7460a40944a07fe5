#!/usr/bin/env python3
"""Includes point one way, and the source has nothing that nothing uses."""

import os
import re
from graphlib import TopologicalSorter
from pathlib import Path

import tap

SOURCE = Path(os.environ["G_TEST_SRCDIR"])

# What each layer builds on, as docs/architecture.md says. It may also include what those build on.
BASES = {
    "cli": ["designer"],
    "designer": ["lib"],
    "python": ["lib"],
    "lib": ["jobs", "components"],
    "jobs": ["formats", "engine/run"],
    "components": ["formats", "engine/run"],
    "drivers": ["formats"],
    "formats": ["engine/expr", "engine/store"],
    "engine/run": ["engine/expr", "engine/store"],
    "engine/expr": ["engine/io"],
    "engine/store": ["engine/io"],
    "engine/io": ["engine/data"],
    "engine/data": [],
}

# The one call that the product has for its tests.
FOR_TESTS = {"mr_sys_set_hook"}

NO_CODE = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL)

TEXTS = {
    str(path.relative_to(SOURCE)): path.read_text("utf-8")
    for layer in BASES
    for path in (SOURCE / layer).rglob("*.[ch]")
    if "node_modules" not in path.parts
}
INCLUDES = {path: re.findall(r'(?m)^#\s*include "(.*/.*)"', text) for path, text in TEXTS.items()}


def layer_of(path):
    (layer,) = (each for each in BASES if path.startswith(f"{each}/"))
    return layer


def under(layer):
    return {layer}.union(*map(under, BASES[layer]))


def folder_of(path):
    """The folders of engine/expr are parts of a whole: its checker, interpreter and library call each other."""
    return "engine/expr" if path.startswith("engine/expr/") else str(Path(path).parent)


def module_of(path):
    return "/".join(Path(path).parent.parts[:2])


def check_no_cycle(part_of):
    parts = TopologicalSorter()
    for path, headers in INCLUDES.items():
        parts.add(part_of(path), *({part_of(header) for header in headers} - {part_of(path)}))
    parts.prepare()


def test_a_layer_includes_only_those_under_it():
    assert len(INCLUDES) > 500
    upwards = [
        f"{path} includes {header}"
        for path, headers in INCLUDES.items()
        for header in headers
        if layer_of(header) not in under(layer_of(path))
    ]
    assert not upwards, "\n".join(upwards)


def test_no_modules_include_each_other():
    """Such as components/rows and components/files."""
    check_no_cycle(module_of)


def test_no_folders_include_each_other():
    check_no_cycle(folder_of)


def test_no_headers_include_each_other():
    TopologicalSorter(INCLUDES).prepare()


def test_every_header_is_included():
    included = {header for headers in INCLUDES.values() for header in headers}
    assert [path for path in TEXTS if path.endswith(".h") and path not in included] == []


def test_every_function_is_used():
    """The compiler finds the static ones that are not, but for those in headers."""
    code = NO_CODE.sub("", "\n".join(TEXTS.values()))
    defined = set(re.findall(r"(?m)^(mr_\w+) \(", code))
    # Outside a function, a name at or after the start of a line is its definition or its declaration.
    bodies = re.sub(r"(?m)^(?:[a-zA-Z][\w *]*[ *])?mr_\w+ \(", "", code)
    uses = set(re.findall(r"\bmr_\w+", bodies))
    exported = set(re.findall(r"\bmr_\w+", TEXTS["lib/millrace.h"] + TEXTS["lib/cluster.h"]))
    exported |= {name for name in defined if name.startswith("mr_python_")}
    assert len(defined) > 1000
    unused = defined - uses - exported - FOR_TESTS
    assert not unused, sorted(unused)


tap.run_tests(tap.in_folders(globals()))
