"""The survey's cases for steps that only act, and for control flow. Most are called once for each row."""

from dataclasses import replace
from typing import Any
from xml.sax.saxutils import quoteattr

from control import call
from mapper import table
from survey_model import (
    TALEND_PLAIN,
    WRITER,
    Case,
    End,
    chained,
    read,
    reader,
    schema,
    source,
    step,
    write,
)
from talend import MERGE, Job

ROW = "id kind"
XSD = '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="leg"/></xs:schema>'
XSLT = '<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"/>'
CHILD = '<job name="child" format="1"><context name="v"/><java>int n = context.v.length();</java></job>'
CONNECTION = '<database-connection id="db" url="sqlite:rows.db"/>'


def making(**files: str) -> str:
    """Steps that write a file of each name, with a dot for its underscore."""
    return "".join(
        f'<fixed-rows id="{name}" quote="" separator="~"><column name="v"/><row values={quoteattr(text)}/></fixed-rows>'
        f'<file-output-raw from="{name}" file="{name.replace("_", ".")}" field="v"/>'
        for name, text in files.items()
    )


SMALL = making(a_xml="<leg>1</leg>", a_xsd=XSD, a_xsl=XSLT, child_xml=CHILD)


def in_turns(job: Job, *steps: Any) -> None:
    """The first of the steps runs for each row of `t`, which is then copied."""
    rows = read(job, ROW)
    job.link(rows.into(job.step("tFlowToIterate", rows.schema), name="row"), steps[0], "ITERATE")
    write(read(job, ROW))


def acting(
    name: str, steps: str, kind: str | None = None, fewer: int = 100, before: str = SMALL, **settings: Any
) -> Case:
    talend = (lambda job: in_turns(job, job.step(kind, **settings))) if kind else None
    return Case(
        name, {"t": ROW}, chained(reader(ROW), steps, WRITER), talend, before=before, copies=True, fewer=fewer
    )


def turning(name: str, steps: str, fewer: int = 100, around: str = "") -> Case:
    """The subjob of the step `turn` runs for each row."""
    job = around + chained(reader(ROW), WRITER) + steps + '<trigger from="t" on="each" to="turn"/>'
    return Case(name, {"t": ROW}, job, before=SMALL, copies=True, fewer=fewer)


def on_a_file(name: str, steps: str, kind: str, **settings: Any) -> Case:
    """One call, for a file of all the rows, which must leave it in out.csv."""
    return Case(name, {"t": "id town note"}, steps, lambda job: job.step(kind, **settings), copies=True)


def calling(job: Job) -> None:
    child = job.project.job("Child")
    child.context(v="")
    child.step("tJava", CODE="int n = context.v.length();")
    in_turns(job, call(job, child, given={"v": "row.kind"}))


def hashing(job: Job) -> None:
    kept = step("tHashOutput")(read(job, "id town note"))
    back = source(job, "tHashInput", "id town note", LINK_WITH=True, LIST=kept.step.id)
    job.link(kept.first, back.step, "SUBJOB_OK")
    write(back)


def looping(job: Job) -> None:
    loop = job.step("tLoop", FORLOOP=True, FROM=1, TO="context.rows", STEP=1, INCREASE=True)
    value = table("SCHEMA_COLUMN VALUE", ("v", '(Integer) globalMap.get("tLoop_1_CURRENT_VALUE")'))
    turn = source(job, "tIterateToFlow", "v:Integer", MAPPING=value)
    job.link(loop, turn.step, "ITERATE")
    write(turn)


def gathering(job: Job) -> None:
    files = job.step("tFileList", DIRECTORY='"parts"', ORDER_BY_FILENAME=True)
    path = '(String) globalMap.get("tFileList_1_CURRENT_FILEPATH")'
    part = source(job, "tFileInputDelimited", ROW, FILENAME=path, **TALEND_PLAIN)
    job.link(files, part.step, "ITERATE")
    write(End(job, part.into(job.step("tUnite", schema(ROW)), style=MERGE, merge_order=1), schema(ROW)))


def catching(component: str, steps: str) -> Case:
    heard = f'<{component} id="heard"/><store-output from="heard" store="heard"/>'
    return turning(component, steps + heard, 20)


PARTS = chained(reader(ROW), WRITER.replace('"out.csv"', '"parts/p.csv" split-rows="100"'))
PACK = '<file-archive file="t.csv" to="t.zip"/>'

CASES = [
    Case("store", {"t": "id town note"},
         chained(reader("id town note"), '<store-output store="s"/>') + chained('<store-input id="s" store="s" schema-of="t"/>', WRITER),
         hashing, copies=True),
    Case("loop", {}, chained('<loop first="1" last="${rows}"/>', WRITER), looping, fewer=5),
    Case("many-files", {"t": ROW},
         '<file-list id="files" folder="parts"/><trigger from="files" on="each" to="t"/>'
         + chained(reader(ROW).replace("t.csv", "${files.path}"), WRITER.replace("/>", ' append="true"/>')),
         gathering, before=PARTS, copies=True, ordered=False, fewer=2),
    Case("split-files", {"t": ROW}, PARTS, after=chained(reader(ROW).replace("t.csv", "parts/*"), WRITER), copies=True, ordered=False, fewer=2),
    acting("java", "<java>int n = kind.length();</java>", "tJava", 5, CODE='int n = ((String) globalMap.get("row.kind")).length();'),
    acting("assert", '<assert that="${id >= 0}"/>', fewer=5),
    acting("warn", '<warn message="${kind}" quiet="true"/>', "tWarn", 5, MESSAGE="row.kind"),
    Case("run-job", {"t": ROW}, chained(reader(ROW), '<run-job file="child.xml"><context name="v" value="kind"/></run-job>', WRITER),
         calling, before=SMALL, copies=True, fewer=20),
    replace(acting("ask", '<ask question="${kind}"/>', "tMsgBox", 20, BUTTONS=6, QUESTION_LABEL="row.kind"), stdin="t.csv"),
    turning("wait-for-file", '<wait-for-file id="turn" folder="." mask="a.xml" present="true" then="stop"/>', 20),
    Case("wait-for-files", {"t": ROW},
         chained('<wait-for-file folder="parts" present="true" interval="0s" scans="${rows / 100 + 10}"/>',
                 '<map><output name="out"><column name="name"/></output></map>', WRITER), before=PARTS),
    acting("file-exists", '<file-exists file="${id}"/>', "tFileExist", 20, FILE_NAME='"" + row.id'),
    acting("file-touch", '<file-touch file="made/${id}"/>', "tFileTouch", FILENAME='"made/" + row.id', CREATEDIR=True),
    acting("file-copy", '<file-copy file="a.xml" to="made" name="${id}"/>', "tFileCopy",
           FILENAME='"a.xml"', DESTINATION='"made"', RENAME=True, DESTINATION_RENAME='"" + row.id'),
    acting("file-delete", '<file-touch file="made/${id}"/><file-delete file="made/${id}"/>'),
    acting("temporary-file", '<temporary-file folder="made"/>'),
    acting("xml-validate", '<xml-validate text="&lt;leg>${id}&lt;/leg>" xsd="a.xsd"/>', fewer=20),
    acting("xml-transform", '<xml-transform file="a.xml" stylesheet="a.xsl" to="made.txt"/>'),
    acting("command", '<command line="true"/>', "tSystem", 1000, COMMAND='"true"'),
    Case("command-input", {"t": "id town note"},
         chained('<command-input line="cat t.csv"/>', '<file-output-delimited file="out.csv" header="false" quote="never"/>'), copies=True),
    turning("for-each", '<for-each id="turn"><item value="1"/><item value="2"/></for-each>', 20),
    turning("branch", '<branch id="turn"/><die id="never"/><trigger from="turn" on="ok" to="never" if="t.id == -1"/>', 5,
            "<before-job/><after-job/>"),
    turning("contexts", '<context-dump id="turn"/><context-load from="turn"/>', 20),
    turning("database-calls",
            '<database-statement id="turn" connection="db" sql="insert into t values (?)"><parameter value="t.id"/></database-statement>'
            '<database-commit id="commit" connection="db" close="false"/><trigger from="turn" on="subjob-ok" to="commit"/>'
            '<database-rollback id="undo" connection="db" close="false"/><trigger from="commit" on="subjob-ok" to="undo"/>'
            '<database-close connection="db"/>',
            around=CONNECTION + '<database-statement connection="db" sql="create table t (id bigint)"/>'),
    catching("catch-log", '<warn id="turn" message="m" quiet="true"/>'),
    catching("catch-assertions", '<assert id="turn" that="${true}"/>'),
    catching("catch-statistics", '<branch id="turn" statistics="true"/>'),
    catching("catch-counts", '<for-each id="turn"><item value="1"/></for-each><meter from="turn"/>'),
    on_a_file("file-recode", '<file-recode file="t.csv" to="u.csv" to-encoding="UTF-16LE"/>'
              '<file-recode file="u.csv" to="out.csv" encoding="UTF-16LE" to-encoding="UTF-8"/>',
              "tChangeFileEncoding", INFILE_NAME='"t.csv"', OUTFILE_NAME='"out.csv"', USE_INENCODING=True, INENCODING='"UTF-8"', ENCODING='"UTF-8"'),
    Case("file-archive", {"t": "id town note"}, PACK, after='<file-unarchive file="t.zip" to="made"/>', output="made/t.csv", copies=True, fewer=4),
    Case("file-unarchive", {"t": "id town note"}, '<file-unarchive file="t.zip" to="made"/>', before=PACK, output="made/t.csv", copies=True, fewer=4),
    Case("file-compare", {"t": "id town note"}, '<file-compare id="c" file="t.csv" with="t.csv" by="lines"/>'
         '<java>System.out.println(globalMap.get("c_DIFFERENCE"));</java>', output="stdout"),
    Case("file-row-count", {"t": "id town note"}, '<file-row-count id="c" file="t.csv"/><java>System.out.println(globalMap.get("c_COUNT"));</java>',
         output="stdout"),
    Case("file-properties", {"t": "id town note"},
         chained('<file-properties file="t.csv" checksum="md5"/>', '<map><output name="out"><column name="checksum"/></output></map>', WRITER),
         sql="copy (select md5(content) from read_blob('t.csv')) to 'out.csv' (header false)"),
]  # fmt: skip
