#!/usr/bin/python3 -SE
"""Stands in for millrace while seeds.py runs the tests, and notes each call with the files that it could read.

A test gets only its first few calls, since the later ones mostly repeat them.
"""

import marshal
import os
import sys

MOST_CALLS, MOST_FILES, LARGEST_FILE = 4, 30, 24 << 10


def own_folder():
    """The test's: a Talend project, or else the working folder."""
    for argument in sys.argv[1:]:
        if argument.endswith(".item") and "/process/" in argument:
            return argument.partition("/process/")[0]
    return os.getcwd()


def small_files(root):
    files = {}
    for folder, _, names in os.walk(root):
        for path in (os.path.join(folder, name) for name in names[:MOST_FILES]):
            if os.path.isfile(path) and os.path.getsize(path) <= LARGEST_FILE and len(files) < MOST_FILES:
                with open(path, "rb") as file:
                    files[os.path.relpath(path, root)] = file.read()
    return files


def main():
    root, calls = own_folder(), os.environ["FUZZ_CALLS"]
    notes = (f"{calls}/{root.replace('/', '_')}.{number}" for number in range(MOST_CALLS))
    note = next((path for path in notes if not os.path.exists(path)), None)
    if not note or not root.startswith(os.environ["TMPDIR"]):
        sys.exit("no more calls")

    question = b""
    if "--answer" in sys.argv:
        question = sys.stdin.buffer.read()
        os.dup2(os.memfd_create("question"), 0)
        os.pwrite(0, question, 0)
    arguments = [argument.removeprefix(root + "/") for argument in sys.argv[1:]]
    with open(note, "wb") as file:
        marshal.dump((arguments, small_files(root), question), file)
    os.execv(os.environ["FUZZ_PROGRAM"], ["millrace", *sys.argv[1:]])


main()
