#!/usr/bin/env python3
"""Runs the fenced blocks of the manual, each in a folder of its own with the files of scenery.py.

CONTRIBUTING.md says how a block is marked. None may reach another machine: a job's URLs are bent to a socket of
this test, and a script runs only if it has no URL and calls nothing but the programs below.
"""

import functools
import html
import os
import re
import socket
import subprocess
from pathlib import Path

import scenery
import tap
from manual import BUILD, PAGES, blocks, unknown_words

HARMLESS = {"millrace", "cat", "cd", "export", "for", "done", "wait", "printf", "head", "ls"}
MENTION = re.compile(r'\b(?:from|to|before|after|changes|schema-of|after-commit)="(\w+)[".]')
SERVER = re.compile(r"(?<=://)((?:[^/@\"\s]*@)?)[^/\"\s]+")

# The designer serves until it is stopped, which is here as soon as it has called the browser. It gets a page of
# its own, since a build may have none.
LAUNCHER = """#!/bin/sh
[ "$1" != design ] || set -- "$@" --page {folder}
BROWSER={folder}/browser MILLRACE_PID=$$ exec {program} "$@"
"""
BROWSER = """#!/bin/sh
kill -INT "$MILLRACE_PID"
"""


def program_for(block):
    extended = block.page.name == "CONTRIBUTING.md"
    return BUILD / "tests/docs/extended-millrace" if extended else os.environ["MILLRACE"]


def run(*command, **environment):
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env={**os.environ, "XDG_STATE_HOME": os.getcwd(), **environment},
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, f"exit status {done.returncode}\n{(done.stdout + done.stderr).decode()}"
    return done.stdout.decode()


def complete(fragment, page):
    """The job that has these steps, and all that they name."""
    steps = f"\n{fragment}"
    while lacking := [
        (key, mention.start())
        for mention in MENTION.finditer(steps)
        for key in (f"{page}/{mention[1]}", mention[1])
        if key in scenery.ELEMENTS and f'id="{mention[1]}"' not in steps
    ]:
        # Subjobs run in the order of the file, so it goes just before the step that names it.
        key, at = lacking[0]
        at = steps.rindex("\n<", 0, at)
        steps = f"{steps[:at]}\n{scenery.ELEMENTS[key]}{steps[at:]}"
    contexts = (
        f'<context name="{name}" {rest}/>'
        for name, rest in scenery.CONTEXTS.items()
        if f"${{{name}}}" in steps
    )
    return f"<job>{''.join(contexts)}{steps}</job>"


def run_job(block, job):
    """One that needs a server is only checked, which must connect to nothing."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        job, servers = SERVER.subn(rf"\g<1>127.0.0.1:{server.getsockname()[1]}", job)
        Path("snippet-job.xml").write_text(job, "utf-8")
        run(program_for(block), "check", "snippet-job.xml", TOKEN="t")
        server.setblocking(False)
        try:
            server.accept()
        except BlockingIOError:
            pass
        else:
            raise AssertionError("check has connected")
    if servers or re.search(r"\b(odbc|jdbc):", job) or "no-run" in block.marks:
        return None
    # An endless source would wait for more.
    Path("snippet-job.xml").write_text(re.sub(r'idle-time="\w+"', 'count="1" quiet-time="1ms"', job), "utf-8")
    return run(program_for(block), "run", "snippet-job.xml")


def run_xml(block):
    first = re.search(r"<([\w-]+)", block.text)[1]
    Path("snippet.xml").write_text(block.text, "utf-8")
    steps = scenery.HOSTS.get(first, "{}").replace("{}", block.text)
    return run_job(block, block.text if first == "job" else complete(steps, block.page.stem))


def run_java(block):
    """Statements, or an expression on each line."""
    code = html.escape(block.text)
    if ";\n" in block.text:
        step = f'<java from="read">int total = 0; {code}</java>'
    else:
        prints = "".join(f"System.out.println({line});" for line in code.splitlines())
        step = f'<java from="orders">{prints}</java>'
    return run_job(block, complete(step, block.page.stem))


def run_shell(block):
    run("bash", "-n", "-c", block.text)
    assert not unknown_words(block.text), unknown_words(block.text)
    if "no-run" in block.marks:
        return None

    bare = re.sub(r"'[^']*'|\"[^\"]*\"|#.*|\\\n|\bdo\b", " ", block.text)
    programs = {Path(word).name for word in re.findall(r"(?:^|[\n;&|(`])\s*([^\s;&|(`]+)", bare)}
    assert programs <= HARMLESS and "://" not in block.text, (
        f"mark it no-run: it has {programs - HARMLESS or 'a URL'}"
    )

    folder = Path("build").resolve()
    for name, script in {"millrace": LAUNCHER, "browser": BROWSER, "index.html": ""}.items():
        scenery.write(folder / name, script.format(folder=folder, program=program_for(block)))
        (folder / name).chmod(0o755)
    for example in re.findall(r"examples/[\w-]+", block.text):
        scenery.copy_example(example)
    return run("bash", "-euo", "pipefail", "-c", block.text, PATH=f"{folder}:{os.environ['PATH']}")


def run_python(block):
    compile(block.text, str(block), "exec")
    if "no-run" in block.marks:
        return None
    assert "://" not in block.text, "mark it no-run: it has a URL"
    if not os.environ.get("MILLRACE_READERS"):
        raise tap.Skip("MILLRACE_READERS is not set")
    if re.search(r"(?m)^CFLAGS = .*-fsanitize", (BUILD / "Makefile").read_text()):
        raise tap.Skip("Python cannot load a library that has a sanitizer")
    return run(os.environ["MILLRACE_READERS"], "-B", "-c", scenery.PYTHON + block.text)


def run_c(block):
    """Makefile.inc has built them. The jobs of CONTRIBUTING.md run its component."""
    if block.page.name == "library.md":
        return run(BUILD / "tests/docs/library-example")
    return run(
        program_for(block), "components", re.search(r'\.name = "([\w-]+)",\n  \.summary', block.text)[1]
    )


RUNNERS = {"xml": run_xml, "java": run_java, "sh": run_shell, "python": run_python, "c": run_c}


def test_block(block, after):
    assert set(block.marks) <= {"no-run"}, f"unknown marks: {block.marks}"
    scenery.set_up(block.page.stem)
    printed = RUNNERS[block.language](block)
    if after and "output" in after.marks:
        assert printed is not None, "its output is shown, but it does not run"
        assert after.text.removesuffix("...\n") in printed, f"it prints:\n{printed}"


def test_no_command_hides_in_a_block_without_a_language(others):
    hiding = [str(block) for block in others if re.search(r"(?m)^(\$ )?(millrace |make |<\w)", block.text)]
    assert not hiding, hiding


def gather():
    tests, others = {}, []
    for page in PAGES:
        found = list(blocks(page))
        for block, after in zip(found, [*found[1:], None]):
            if block.language in RUNNERS:
                tests[f"test_{block}"] = functools.partial(test_block, block, after)
            elif "output" not in block.marks:
                others.append(block)
    tests["test_no command hides"] = lambda: test_no_command_hides_in_a_block_without_a_language(others)
    return tests


tap.run_tests(tap.in_folders(gather()))
