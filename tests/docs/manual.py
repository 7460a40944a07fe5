"""The pages of the manual, and what the program says that it has."""

import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path

from tap import millrace

SOURCE = Path(os.environ["G_TEST_SRCDIR"])
BUILD = Path(os.environ["MILLRACE_BUILD"])
PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")])
FENCE = re.compile(r"^( *)```(.*)\n((?s:.*?))^ *```\n", re.MULTILINE)


@dataclass
class Block:
    page: Path
    line: int
    language: str
    marks: list[str]
    text: str

    def __str__(self):
        return f"{self.page.relative_to(SOURCE)}:{self.line}"


def blocks(page):
    text = page.read_text("utf-8")
    for fence in FENCE.finditer(text):
        language, *marks = fence[2].split() or [""]
        body = re.sub(f"(?m)^{fence[1]}", "", fence[3])
        yield Block(page, text.count("\n", 0, fence.start()) + 1, language, marks, body)


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


@functools.cache
def subcommands():
    """The options of each."""
    names = re.findall(r"(?m)^  ([a-z]+)  ", millrace("--help").stdout.decode())
    assert "run" in names
    return {
        name: {"--help", *re.findall(r"(?<![\w-])--?[a-z][\w-]*", terms(millrace(name, "--help").stdout))}
        for name in names
    }


def terms(help_text):
    return " ".join(re.findall(r"(?m)^  (?:-\w, )?--\S+", help_text.decode()))


def unknown_words(command):
    """Of the commands of millrace and make in this text: the subcommands, options and targets that there are not."""
    unknown = []
    command = command.replace("\\\n", " ")
    for name, rest in re.findall(r"(?<![\w.-])millrace +([a-z][\w-]*)([^\n|;&#`]*)", command):
        if name not in subcommands():
            unknown.append(f"millrace {name}")
            continue
        options = re.findall(r"(?<= )--?[a-z][\w-]*", re.sub(r"'[^']*'|\"[^\"]*\"", "", rest))
        unknown += [f"millrace {name} {each}" for each in options if each not in subcommands()[name]]
    for target in re.findall(r"(?<![\w-])make (?:-[sj]\S* )*(?:-C \S+ )?([a-z][\w/-]*)(?![\w=])", command):
        if not re.search(rf"(?m)^{re.escape(target)}(\$\(EXEEXT\))?[ :]", (BUILD / "Makefile").read_text()):
            unknown.append(f"make {target}")
    return unknown
