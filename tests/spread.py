"""Holds what a job leaves on a cluster against what it leaves when it runs alone."""

import json
from pathlib import Path


def job(steps, name="job.xml", attributes=""):
    """Writes a job whose outputs go to the folder ${out}."""
    Path(name).write_text(
        f'<job format="1" {attributes}><context name="out" type="path"/>{steps}</job>', "utf-8"
    )
    return name


def parts_of(folder):
    names = sorted(path.name for path in Path(folder).iterdir())
    assert names[0] == "_SUCCESS" and all(name.startswith("part-") for name in names[1:]), names
    return [Path(folder, name).read_bytes() for name in names[1:]]


def joined(path):
    """A file's bytes, or those of a folder's parts. Each part of a CSV file has the header."""
    if not path.is_dir():
        return path.read_bytes()
    parts = parts_of(path)
    if path.suffix != ".csv" or not parts:
        return b"".join(parts)
    header = parts[0][: parts[0].index(b"\n") + 1]
    assert all(part.startswith(header) for part in parts)
    return header + b"".join(part[len(header) :] for part in parts)


def files_in(folder):
    """Hidden ones too, since none may be left."""
    return {path.name: joined(path) for path in Path(folder).iterdir()} if Path(folder).exists() else {}


def counts_in(report):
    steps = json.loads(Path(report).read_bytes())["steps"]
    return [
        {key: value for key, value in step.items() if key not in ("seconds", "spilled")} for step in steps
    ]


def assert_same_files(spread, alone, context=""):
    ours, theirs = files_in(spread), files_in(alone)
    assert ours.keys() == theirs.keys(), (ours.keys(), theirs.keys(), context)
    for name, data in theirs.items():
        for number, lines in enumerate(zip(ours[name].split(b"\n"), data.split(b"\n")), 1):
            assert lines[0] == lines[1], f"{name}, line {number}: {lines}\n{context}"
        assert ours[name] == data, f"{name} has {len(ours[name])} bytes, not {len(data)}\n{context}"
