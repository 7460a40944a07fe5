"""Small jobs that between them have every kind of source, sink, spill, file operation and commit."""

import gzip
import io
import os
import sqlite3
import zipfile
from dataclasses import dataclass
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
OLD = b"id,name\n0,old\n"


@dataclass(frozen=True)
class Scenario:
    name: str
    steps: str
    files: dict  # beside job.xml and in.csv
    command: tuple = ("millrace", "run", "job.xml", "--quiet", "--threads=1")
    drivers: tuple = ()
    commits_once: bool = True  # so after a failed read or write, nothing is new
    grows: tuple = ()  # files that are appended to, or that several commits write
    is_keyed: bool = False  # a second run adds nothing to those
    writes: bool = True
    also_plain: bool = False  # it runs on a file system like NFS too
    causes: tuple = ()  # errors that are as clear as can be, though they lack the system's reason

    def tree(self):
        tree = {"job.xml": f'<job format="1">{self.steps}</job>'.encode(), "in.csv": people(4)} | self.files
        return {str(folder): None for name in tree for folder in list(Path(name).parents)[:-1]} | tree

    def arguments(self):
        return [f"{os.environ['MILLRACE_BUILD']}/{self.command[0]}", *self.command[1:]]


def people(count, first=1):
    return b"id,name\n" + b"".join(b"%d,n%d\n" % (n, n * 7919 % 1009) for n in range(first, first + count))


def example(*paths):
    return {Path(path).name: (EXAMPLES / path).read_bytes() for path in paths}


def old(*names):
    return {f"out/{name}": OLD for name in names}


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name.replace("_", "/")), content)
    return data.getvalue()


def database():
    connection = sqlite3.connect(":memory:")
    connection.executescript(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO t VALUES (0, 'old')"
    )
    return connection.serialize()


def read(name="read", file="in.csv"):
    columns = '<column name="id" type="int"/><column name="name"/>'
    return f'<file-input-delimited id="{name}" file="{file}">{columns}</file-input-delimited>'


def write(file, attributes="", source="read", kind="delimited", children=""):
    element = f"file-output-{kind}"
    return f'<{element} from="{source}" file="out/{file}" {attributes}>{children}</{element}>'


def shown(**sources):
    """Each source, given as its component and the rest of its element, goes to standard output."""
    return "".join(
        f'<file-input-{kind} id="{name}" {rest}</file-input-{kind}><log-row from="{name}"/>'
        for name, (kind, rest) in sources.items()
    )


APPEND = 'append="true"'
WIDTHS = '<column name="id" width="4"/><column name="name" width="8"/>'
PICTURES = '<column name="id" picture="9(4)"/><column name="name" picture="X(8)"/>'
LOAD = '<database-output from="read" url="sqlite:out/all.db" table="t" {}/>'
STYLESHEET = b"""<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
<template match="/"><value-of select="count(//*)"/></template></stylesheet>"""
# Where SQLite cannot open a file for writing, it tries to for reading, and forgets why. It takes EIO for damage.
SQLITE_CAUSES = (
    "readonly database",
    "cannot connect: No such file",
    "unable to open",
    "disk image is malformed",
)
INBOX = {"inbox/a": people(2), "inbox/b": people(2, first=3)}
WATCH = (
    '<watch-folder id="drop" folder="inbox" done="done" quiet-time="0s" idle-time="0s" state="state"/>'
    '<trigger from="drop" on="each" to="read"/>' + read(file="${drop.path}")
)

SPILLS = Scenario(
    "spills",
    read()
    + '<sort id="s" from="read" by="name desc"/><unique id="u" from="s" by="id"/>'
    + '<aggregate id="a" from="u" by="id, name"><column name="n" function="count"/></aggregate>'
    + '<filter id="few" from="a" condition="id % 200 == 0"/><map id="m" from="few" as="a">'
    + '<lookup from="read"><key column="id" value="a.id + 1"/></lookup><output name="o">'
    + '<column name="id" value="a.id"/><column name="name" value="read.name"/></output></map>'
    + '<unite id="both" from="m.o"><input from="read"/></unite>'
    + '<change-capture id="c" before="read" after="m.o" keys="id"/>'
    + write("both.csv", source="both")
    + write("changes.csv", source="c"),
    {"in.csv": people(1200), "spill": None} | old("both.csv"),
    command=(*Scenario.command, "--memory=256K"),
)

SCENARIOS = (
    Scenario(
        "text sources",
        shown(
            pattern=("delimited", 'file="inbox/*">'),
            gzip=("delimited", 'file="in.csv.gz">'),
            wide=("lines", 'file="wide.txt" encoding="UTF-16">'),
            fixed=("positional", 'file="in.csv"><column name="start" width="2"/><column name="rest"/>'),
            whole=("raw", 'file="in.csv">'),
            settings=("properties", 'file="in.properties">'),
            lines=("json", 'file="in.jsonl"><column name="id" type="int"/>'),
            document=("json", 'file="orders.json" loop="$.orders[*]"><column name="id"/>'),
            stream=(
                "msxml",
                'file="library.xml" root="/root"><output name="b" loop="book"><column name="t" query="."/></output>',
            ),
            tree=(
                "msxml",
                'file="library.xml" root="/root" mode="tree"><output name="b" loop="book"><column name="t" query="."/></output>',
            ),
        )
        + '<file-list id="files" folder="inbox"/><log-row from="names"/>'
        + '<map id="names" from="files"><output name="o"><column name="name"/></output></map>'
        + '<java>for (String name : new java.io.File("inbox").list()) System.out.println(name);</java>',
        INBOX
        | {"in.csv.gz": gzip.compress(people(3)), "wide.txt": "a\nb\n".encode("utf-16")}
        | {"in.properties": b"a=1\nb=2\n", "in.jsonl": b'{"id":1}\n{"id":2}\n'}
        | example("json-to-xml/orders.json", "library-xml/library.xml"),
        causes=("list() is null",),
        writes=False,
    ),
    Scenario(
        "binary sources",
        shown(
            records=("ebcdic", 'file="accounts.dat" copybook="accounts.cpy">'),
            book=("excel", 'file="sales.xlsx" sheet="*" footer="1"><column name="article"/>'),
        ),
        example(
            "overdrawn-accounts/accounts.dat", "overdrawn-accounts/accounts.cpy", "branch-workbook/sales.xlsx"
        ),
        drivers=("archive",),
        writes=False,
    ),
    Scenario(
        "text sinks",
        read()
        + write("a.csv")
        + write("a.json", kind="json")
        + write("a.txt", kind="positional", children=WIDTHS)
        + write("new/deep/a.xml", kind="xml")
        + write("rejects.csv", source="read.reject"),
        {"in.csv": people(4) + b"bad,row\n"} | old("a.csv", "a.json", "rejects.csv"),
        also_plain=True,
    ),
    Scenario(
        "binary sinks",
        read()
        + write("a.dat", kind="ebcdic", children=PICTURES)
        + write("a.xlsx", kind="excel")
        + write("a.parquet", kind="parquet")
        + write("a.zip", 'zip-entry="a.csv"')
        + write("a.raw", 'field="name"', kind="raw"),
        old("a.dat", "a.parquet"),
        drivers=("archive",),
    ),
    Scenario("replacing the input", read(file="out/a.csv") + write("a.csv", 'quote="always"'), old("a.csv")),
    Scenario(
        "threads",
        read() + write("a.csv") + write("a.jsonl", kind="json"),
        {"in.csv": people(6000)} | old("a.csv"),
        command=("millrace", "run", "job.xml", "--quiet", "--threads=4", "--batch-rows=300"),
    ),
    Scenario(
        "a download",
        """<http-request url='${System.getenv("SERVER")}' to="out/a.csv"/>""",
        old("a.csv"),
        drivers=("curl",),
    ),
    SPILLS,
    Scenario(
        "appends",
        read() + write("all.csv", APPEND) + write("new.jsonl", APPEND, kind="json") + write("a.csv"),
        old("all.csv", "a.csv"),
        grows=("out/all.csv", "out/new.jsonl"),
        also_plain=True,
    ),
    Scenario(
        "parts and keys",
        read() + write("p.csv", 'split-rows="2"') + write("{id}/rows.csv"),
        old("p-00001.csv", "p-00003.csv", "p-00004.csv", "1/rows.csv"),
        also_plain=True,
    ),
    Scenario(
        "many parts", read() + write("p.csv", 'split-rows="1"'), {"in.csv": people(17)} | old("p-00002.csv")
    ),
    Scenario(
        "a partition",
        read() + write("a.csv"),
        old("a.csv"),
        command=(*Scenario.command, "--partition=1/2"),
        also_plain=True,
        commits_once=False,
    ),
    Scenario(
        "a cluster",
        read() + write("a.csv"),
        {"in.csv": people(30)} | old("a.csv/part-00007.csv", "a.csv/_SUCCESS"),
        command=("tests/engine/run/small-cluster", "job.xml", "2", "128", "1M", "1", "threads", "1"),
        also_plain=True,
    ),
    Scenario(
        "decode",
        "",
        example("overdrawn-accounts/accounts.dat", "overdrawn-accounts/accounts.cpy") | old("a.csv"),
        command=(
            "millrace",
            "decode",
            "accounts.dat",
            "--copybook=accounts.cpy",
            "-o",
            "out/a.csv",
            "--quiet",
        ),
    ),
    Scenario(
        "a Talend job",
        "",
        example("talend-job/Invoices_0.1.item", "talend-job/sales.csv") | old("invoices.csv"),
        command=("millrace", "run", "Invoices_0.1.item", "--quiet"),
    ),
    Scenario(
        "file operations",
        '<file-copy file="inbox" kind="folder" to="out" name="copy" if-exists="replace"/>'
        '<file-recode file="in.csv" to="out/a.csv" encoding="UTF-8" to-encoding="UTF-16"/>'
        '<file-touch file="out/flags/ready"/>'
        '<file-row-count id="n" file="in.csv"/><file-compare id="c" file="in.csv" with="inbox/a"/>'
        '<java>System.out.println(globalMap.get("n_COUNT") + " " + globalMap.get("c_SAME"));</java>'
        '<file-delete file="out/stale" kind="folder" if-missing="pass"/>',
        INBOX | old("a.csv", "stale/a", "stale/deep/b"),
        commits_once=False,
    ),
    Scenario(
        "archives",
        '<file-archive file="inbox" to="out/a.zip" if-exists="replace"/>'
        '<file-unarchive file="in.zip" to="out/unpacked" if-exists="replace"/>'
        '<xml-transform file="library.xml" stylesheet="count.xsl" to="out/count"/>',
        INBOX
        | old("a.zip", "unpacked/a")
        | {"in.zip": zipped(a=people(1), deep_b=people(2)), "count.xsl": STYLESHEET}
        | example("library-xml/library.xml"),
        drivers=("archive", "xslt"),
        commits_once=False,
    ),
    Scenario(
        "loading files and moving them",
        '<file-list id="files" folder="inbox" if-none="pass"/><trigger from="files" on="each" to="read"/>'
        + read(file="${files.path}")
        + write("${files.name}/rows.csv")
        + '<trigger from="read" on="subjob-ok" to="move"/>'
        + '<file-copy id="move" file="${files.path}" to="done" move="true" if-exists="replace"/>',
        INBOX,
        commits_once=False,
    ),
    Scenario(
        "SQLite",
        read()
        + LOAD.format('action="upsert" keys="id"')
        + write("a.csv")
        + '<database-input id="back" url="sqlite:out/all.db" table="t"/><log-row from="back"/>',
        {"out/all.db": database()} | old("a.csv"),
        drivers=("sqlite",),
        causes=SQLITE_CAUSES,
        commits_once=False,
    ),
    Scenario(
        "a watched folder",
        WATCH + write("all.csv", APPEND) + write("each/${drop.name}"),
        INBOX | old("all.csv"),
        commits_once=False,
        also_plain=True,
        grows=("out/all.csv",),
        is_keyed=True,
    ),
    Scenario(
        "a watched folder and SQLite",
        WATCH + LOAD.format('table-action="create-if-missing"'),
        INBOX,
        drivers=("sqlite",),
        commits_once=False,
        causes=SQLITE_CAUSES,
        grows=("out/all.db",),
        is_keyed=True,
    ),
)
