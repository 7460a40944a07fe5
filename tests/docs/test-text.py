#!/usr/bin/env python3
"""What the manual names is there: pages, headings, files, commands, options and parameters."""

import os
import re
from collections import Counter

import tap
from designing import ask
from manual import PAGES, SOURCE, prose, subcommands, unknown_words

REFERENCE = SOURCE / "docs/components.md"
# These only look like it: keywords of Python, and an attribute of XML data.
NO_PARAMETERS = ("memory=", "rejects=", "nil=")
CODE = re.compile(r"`([^`]+)`")


def anchors(page):
    """As GitHub makes them."""
    seen = Counter()
    for heading in re.findall(r"(?m)^#+ (.*)", prose(page)):
        name = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def links(page):
    for target in re.findall(r"\]\(([^)\s]+)\)", CODE.sub("", prose(page))):
        path, _, anchor = target.partition("#")
        if "://" not in target:
            yield (page.parent / path).resolve() if path else page.resolve(), anchor


def holds_everywhere(find_faults):
    """`find_faults` is given each span of code."""
    faults = [
        f"{page.name}: {fault}"
        for page in PAGES
        for code in CODE.findall(prose(page))
        for fault in find_faults(code.replace("\n", " "))
    ]
    assert not faults, "\n".join(faults)


def test_the_reference_is_current():
    current = tap.millrace("components", "--markdown").stdout
    if os.environ.get("MILLRACE_UPDATE"):
        REFERENCE.write_bytes(current)
    assert REFERENCE.read_bytes() == current, f"{REFERENCE} is stale. Run this test with MILLRACE_UPDATE=1."


def test_links_lead_somewhere():
    headings = {page.resolve(): set(anchors(page)) for page in PAGES}
    broken = [
        f"{page.name}: {target}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in headings.get(target, ()))
    ]
    assert not broken, "\n".join(broken)


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links(SOURCE / "README.md")}
    assert [page.name for page in PAGES if page.resolve() not in listed] == ["README.md"]


def test_commands_and_options_are_known():
    options = set().union(*subcommands().values())
    benchmarks = "".join(script.read_text("utf-8") for script in SOURCE.glob("tests/bench/*.py"))

    def is_unknown(option):
        """`run` has some that its help leaves out."""
        return (
            option not in options
            and f'"{option}"' not in benchmarks
            and b"too few arguments" not in tap.millrace("run", f"{option}=1", status=2).stderr
        )

    holds_everywhere(unknown_words)
    holds_everywhere(lambda code: filter(is_unknown, re.findall(r"^--[a-z][\w-]*", code)))


def test_parameters_and_their_choices_are_known():
    tables = ask("components")["tables"]
    params = [param for table in tables for param in table]

    def takes(param, value):
        return param["kind"] != "choice" or value in param["choices"] or not re.fullmatch(r"[a-z-]+", value)

    def faults(code):
        if re.fullmatch(r'(<[a-z-]+ )?([a-z-]+="[^"]*" ?)+(/?>)?', code) and not code.startswith(
            NO_PARAMETERS
        ):
            for name, value in re.findall(r'([a-z-]+)="([^"]*)"', code):
                if not any(param["name"] == name and takes(param, value) for param in params):
                    yield f'{name}="{value}"'

    holds_everywhere(faults)


def test_source_files_are_there():
    folders = "cli|components|designer|docs|drivers|engine|examples|formats|jobs|lib|python|tests"

    def is_missing(path):
        # A program is named for its source.
        return not any((SOURCE / f"{path}{ending}").exists() for ending in ("", ".c"))

    holds_everywhere(
        lambda code: filter(is_missing, re.findall(rf"^(?!lib/millrace$)(?:{folders})/[a-z0-9/.-]+$", code))
    )


tap.run_tests(tap.in_folders(globals()))
