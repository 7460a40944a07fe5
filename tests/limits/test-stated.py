#!/usr/bin/env python3
"""Holds each number in docs/limits.md against the program.

A trial makes an input of a given size. It must succeed at the limit, and be refused just past it with a message
that has the limit. Where that would take too long, the number is held against the default of its parameter or
against the constant in the source.
"""

import functools
import os
import re
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

from books import pack, parts_of
from capped import MIB, decode, is_refused, job, needs_the_cap, numbered, run, succeeds, write, zeros
from talend import Project
from tap import in_folders, millrace, run_tests

TOP = Path(__file__).resolve().parents[2]
UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
XLS_MARK = bytes.fromhex("d0cf11e0a1b11ae1")
COLUMN = '<column name="a"/>'
ONE_ROW = '<generate-rows id="in" count="1"><column name="a" value="1"/></generate-rows>'


def stated_limits():
    rows = re.findall(
        r"^\| ([^|]+) \| (([\d,]+)(?: ([KMG])iB)?) \|", (TOP / "docs/limits.md").read_text(), re.MULTILINE
    )
    return {name: (int(digits.replace(",", "")) * UNITS[unit], text) for name, text, digits, unit in rows}


def trial(make, where, large=False):
    def hold(limit, spelled):
        if large:
            needs_the_cap()
        succeeds(make(limit))
        outcome = make(limit + 1)
        is_refused(outcome, where)
        assert re.search(rf"\b({limit}|{spelled})\b", outcome[1]), outcome

    return hold


def refusal(make, where):
    """For a limit that takes long to reach, but not to pass."""

    def hold(limit, spelled):
        outcome = make(limit + 1)
        is_refused(outcome, where)
        assert re.search(rf"\b({limit}|{spelled})\b", outcome[1]), outcome

    return hold


def default(component, parameter):
    def hold(limit, _):
        text = millrace("components", component).stdout.decode()
        digits, unit = re.search(
            rf"^  {parameter} .*?Default:\s+(\d+)([KMG]?)", text, re.MULTILINE | re.DOTALL
        ).groups()
        assert int(digits) * UNITS[unit] == limit, digits + unit

    return hold


def constant(file, name):
    def hold(limit, _):
        digits, shift = re.search(rf"\b{name} = (\d+)(?: << (\d+))?", (TOP / file).read_text()).groups()
        assert int(digits) << int(shift or 0) == limit, (digits, shift)

    return hold


def reading(kind, file, inside="", attributes="", **cap):
    step = f'<file-input-{kind} id="in" file="{file}" {attributes}>{inside}</file-input-{kind}>'
    return job(step + '<sample from="in" every="2"/>', **cap)


def xml(text, inside='<column name="a" query="."/>'):
    return reading("msxml", write("in.xml", text), inside, 'loop="/r"')


def query(text):
    return xml("<r><a>1</a></r>", f'<column name="a" query="{text}"/>')


def java(code):
    return job(f"<java>{escape(code)}</java>")


def json_path(steps):
    text = '{"a":' * steps + "1" + "}" * steps
    return reading("json", write("in.json", text), f'<column name="a" query="{numbered(steps, "a", ".")}"/>')


def entities(depth):
    declared = numbered(depth, '<!ENTITY e{0} "&e{1};">') + f'<!ENTITY e{depth} "x">'
    return xml(f"<!DOCTYPE r [{declared}]><r>&e0;</r>")


def copies_within(depth):
    for n in range(depth):
        write(f"c{n}.cpy", f"COPY c{n + 1}.\n" if n + 1 < depth else "05 A PIC X.\n")
    return decode("COPY c0.\n", 1)


def copies(count, replacing=""):
    write("c.cpy", "05 FILLER PIC X.\n")
    return decode("05 A PIC X.\n" + f"COPY c{replacing}.\n" * count, count + 1)


def calls(depth):
    return job(
        '<context name="n" type="int" default="0"/><branch id="more"/>'
        f'<trigger from="more" on="ok" to="call" if="context.n &lt; {depth}"/>'
        '<run-job id="call" file="job.xml"><context name="n" value="context.n + 1"/></run-job>'
    )


def calls_in_turns(_):
    turns = numbered(150, '<loop id="s{0}" last="1"/><trigger from="s{0}" on="each" to="s{1}"/>')
    return job(turns + '<run-job id="s150" file="job.xml"/>')


def talend_job(count):
    with Project() as project:
        built = project.job()
        built.chain(*(built.step("tLogRow") for _ in range(count)))
        project.save()
        return run("run", built.path)


def printing(size):
    code = f'for (int i = 0; i != 5; i++) System.out.print("x".repeat({size // 4}));'
    return job(f'{ONE_ROW}<java-row from="in">{code}</java-row>')


def workbook(part, content, **cap):
    return reading(
        "excel", pack(parts_of({"Data": ""}) | {part: content}, method=zipfile.ZIP_STORED), COLUMN, **cap
    )


def appends(count):
    return job(
        f'<generate-rows id="in" count="{count}"><column name="a" value="row_number"/></generate-rows>'
        '<file-output-delimited from="in" file="{a}.csv" append="true"/>'
    )


def nested_lists(depth):
    return java(
        f"Object o = 1; for (int i = 1; i < {depth}; i++) {{ o = java.util.Arrays.asList(o); }} o.toString();"
    )


HOLDERS = {
    "A record of a delimited, positional or plain text file": trial(
        lambda n: reading("lines", zeros("in.txt", n, end=b"\n"), memory=2048 * MIB), "in.txt: line 1", True
    ),
    "A row of JSON": trial(
        lambda n: reading(
            "json", write("in.json", '{"a":1' + " " * (n - 7) + "}"), COLUMN, memory=2048 * MIB
        ),
        "in.json: line 1",
        True,
    ),
    "XML that is held at once": constant("formats/xml/parser.h", "MR_XML_LARGEST"),
    "A mainframe record": trial(lambda n: decode(f"05 A PIC X({n - 1}).\n05 B PIC X.\n", n), "layout.cpy:"),
    "A mainframe parent with all its children": constant("formats/cobol/framing/framer.c", "LARGEST_FAMILY"),
    "A file that is read as one value, or as properties": refusal(
        lambda n: reading("raw", zeros("in.dat", n)), "in.dat"
    ),
    "A document to validate or transform": constant("formats/xml/document.c", "LARGEST"),
    "A row of a workbook, or a part such as its styles": refusal(
        lambda n: workbook("xl/styles.xml", " " * n), "in.xlsx: xl/styles.xml"
    ),
    "Tags in such a part": refusal(lambda n: workbook("xl/styles.xml", "<a/>" * n), "in.xlsx: xl/styles.xml"),
    "An .xls file": refusal(lambda n: reading("excel", zeros("in.xls", n, XLS_MARK), COLUMN), "in.xls"),
    "A body of HTTP in a column": default("http-request", "max-body"),
    "A message that is received": default("message-input", "max-size"),
    "Properties or entries of a message": constant("components/messages/message-input.c", "MOST_ENTRIES"),
    "Positions in a line that is written": trial(
        lambda n: job(
            f'{ONE_ROW}<file-output-positional from="in" file="-"><column name="a" width="{n}"/>'
            "</file-output-positional>"
        ),
        "job.xml:1",
    ),
    "Cells in a header": trial(
        lambda n: reading("delimited", write("in.csv", numbered(n, "c{0}", ","))), "in.csv: line 1", True
    ),
    "Declared columns of a step or an output": refusal(
        lambda n: reading("delimited", "in.csv", numbered(n, '<column name="c{0}"/>')), "job.xml:1: in"
    ),
    "Columns of a nested row that is written flat": trial(
        lambda n: decode(f"05 A PIC X OCCURS {n}.\n", n, "--to=csv"), "write", True
    ),
    "Attributes of an XML element": trial(
        lambda n: xml("<r " + numbered(n, 'a{0}="" ') + "/>"), "in.xml: line 1"
    ),
    "Different names in XML that is held at once": constant("formats/xml/parser.c", "MOST_NAMES"),
    "Values in a record, with every OCCURS table full": trial(
        lambda n: decode(f"05 A PIC X OCCURS {n - 1}.\n05 B PIC X.\n", n), "layout.cpy:"
    ),
    "Entries in a layout": refusal(lambda n: decode("05 FILLER PIC X.\n" * (n - 1), n - 1), "layout.cpy:"),
    "RENAMES in a record": trial(
        lambda n: decode("05 A PIC X.\n" + numbered(n, "66 B{0} RENAMES A.\n"), 1), "layout.cpy:"
    ),
    "Digits of a COBOL number": trial(lambda n: decode(f"05 A PIC 9({n}).\n", n), "layout.cpy:2"),
    "Symbols of an edited picture": trial(lambda n: decode(f"05 A PIC 9B({n - 1}).\n", 0), "layout.cpy:2"),
    "Bytes of an item with an 88 level": constant("formats/cobol/layout/conditions.c", "LONGEST_COMPARED"),
    "Characters of a bound of its range": constant("formats/cobol/layout/conditions.c", "LONGEST_BOUND"),
    "A copybook with all that it copies": refusal(
        lambda n: run("decode", "-", "--copybook", zeros("layout.cpy", n)), "layout.cpy"
    ),
    "COPY statements": trial(copies, "layout.cpy:"),
    "Replacements of one COPY": trial(
        lambda n: copies(1, " REPLACING\n" + numbered(n, "==A{0}== BY ==B==", "\n")), "layout.cpy:"
    ),
    "COPY within COPY": trial(copies_within, ".cpy:1"),
    "Levels of JSON": trial(
        lambda n: reading(
            "json", write("in.json", '{"a":1,"b":' + "[" * (n - 1) + "]" * (n - 1) + "}"), COLUMN
        ),
        "in.json: line 1",
    ),
    "Levels of XML": trial(lambda n: xml("<r>" * n + "</r>" * n), "in.xml: line 1"),
    "XML entities within each other": trial(entities, "in.xml: line 1"),
    "Levels of a column from Arrow": constant("formats/arrow/type.c", "DEEPEST"),
    "Levels of a job file": refusal(lambda n: job("<a>" * (n - 1) + "</a>" * (n - 1)), "job.xml:1"),
    "Levels of code": trial(lambda n: java("{" * n + "}" * n), "job.xml:1"),
    "Collections within each other, when printed or compared": trial(nested_lists, "java_1"),
    "Stack for calls in code": constant("engine/expr/eval/machine.c", "MOST_STACK"),
    "Jobs that call each other": trial(calls, "job.xml"),
    "Stack for those jobs and their turns": refusal(calls_in_turns, "job.xml"),
    "What `file-unarchive` unpacks": default("file-unarchive", "max-unpacked-size"),
    "Entries of that archive": constant("components/system/unpack.c", "MOST_MEMBERS"),
    "A sheet, unpacked": default("file-input-excel", "max-unpacked-size"),
    "The shared text of a workbook": constant("formats/excel/book.h", "MR_MOST_SHARED_TEXT"),
    "A workbook or a ZIP file from a pipe": constant("engine/io/seekable.c", "MOST_PIPED"),
    "What a DTD adds to a chunk of XML": refusal(
        lambda n: xml(f'<!DOCTYPE r [<!ENTITY e "{"x" * 4096}">]><r>{"&e;" * (n // 3000)}</r>'),
        "in.xml: line 1",
    ),
    "A job file, an `.item` file or a schema file": refusal(
        lambda n: run("run", zeros("a.item", n)), "a.item"
    ),
    "Elements in one": refusal(lambda n: job("<a/>" * (n - 1)), "job.xml:1"),
    "Steps of a job": trial(
        lambda n: job(numbered(n, '<branch id="s{0}"/>') + '<trigger from="s0" on="ok" to="s1"/>'),
        "job.xml:1",
    ),
    "Components of a Talend job": refusal(talend_job, ".item"),
    "Files that a step writes": constant("components/files/sink.c", "MOST_FILES"),
    "Files that a step appends to": trial(appends, "file_output_delimited_1"),
    "One piece of code": trial(lambda n: java("int a;" + " " * (n - 7) + ";"), "job.xml:1"),
    "A string that is computed": trial(lambda n: java(f'"x".repeat({n});'), "java_1", True),
    "What code prints for one row": refusal(printing, "row 1"),
    "Digits of a decimal": trial(lambda n: java(f'new BigDecimal("1".repeat({n}));'), "java_1"),
    "Bytes of a date pattern": trial(
        lambda n: java(f'new java.text.SimpleDateFormat("-".repeat({n}));'), "java_1"
    ),
    "A regular expression, once it is compiled": refusal(
        lambda n: java(f'"a".matches("a".repeat({n}));'), "java_1"
    ),
    "Groups of one within each other": trial(
        lambda n: java(f'java.util.regex.Pattern.compile("(".repeat({n}) + ")".repeat({n}));'), "java_1"
    ),
    "Steps of a JSONPath": trial(json_path, "job.xml:1"),
    "An XPath query": trial(lambda n: query("string(" + " " * (n - 9) + "a)"), "job.xml:1"),
    "Levels of an XPath query": trial(lambda n: query("(" * n + "a" + ")" * n), "job.xml:1"),
}


def test_every_limit_is_held():
    assert set(stated_limits()) == set(HOLDERS), set(stated_limits()) ^ set(HOLDERS)


def test_limits_are_lower_where_memory_is_short():
    needs_the_cap()
    for kind, inside in ("lines", ""), ("delimited", ""), ("positional", COLUMN):
        outcome = reading(kind, "/dev/zero", inside, memory=256 * MIB)
        is_refused(outcome, "line 1", str(16 * MIB), "max-record-size")
    is_refused(reading("lines", "/dev/zero", memory=512 * MIB), str(32 * MIB))
    endless = zeros("in.xml", 1024 * MIB, b"<r><e/>\n<e>")
    is_refused(reading("msxml", endless, COLUMN, 'loop="/r/e"', memory=256 * MIB), "line 2", "64 MiB")
    write("in.json", '{"a":"' + "x" * 64 * MIB)
    is_refused(
        reading("json", "in.json", COLUMN, memory=400 * MIB), "line 1", str(64 * MIB), "max-record-size"
    )


def test_shared_text_is_less_where_memory_is_short():
    needs_the_cap()
    strings = "<sst>" + f"<si><t>{'x' * 32000}</t></si>" * 1400 + "</sst>"
    is_refused(workbook("xl/strings.xml", strings, memory=160 * MIB), "in.xlsx", "shared text", "40 MiB")


def test_objects_stay_within_the_memory_of_the_process():
    needs_the_cap()
    is_refused(job("<java>long[][] a = new long[9999][9999];</java>", memory=256 * MIB), "limit of 64 MiB")


def test_memory_that_is_refused_is_an_error():
    needs_the_cap()
    writer = f'{ONE_ROW}<file-output-delimited from="in" file="out.csv"/>'
    for code in "long[] a = new long[99999999];", "Object o = 1; while (true) o = new Object[] { o };":
        outcome = job(f'{writer}<java from="in">{code}</java>', "--memory=9G", memory=128 * MIB)
        is_refused(outcome, "millrace: error: out of memory")
        assert os.listdir() == ["job.xml"]


stated = stated_limits()
trials = {
    f"test_{name}": functools.partial(HOLDERS[name], *stated[name]) for name in stated if name in HOLDERS
}
run_tests(in_folders(globals() | trials))
