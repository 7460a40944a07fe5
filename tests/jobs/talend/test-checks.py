#!/usr/bin/env python3
"""Assertions, comparing, recoding, validating and transforming files; ZIP files and properties."""

import re
import zipfile

from control import OK, SUBJOB_OK, call, compute, crash, lines, log, tell
from mapper import rows, table
from talend import in_projects, same
from tap import run_tests

HEARD = "language origin status substatus description"
XSD = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="n" type="xs:int"/></xs:schema>"""
XSLT = """<xsl:stylesheet version="{}" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="text"/><xsl:param name="mark"/>
  <xsl:template match="/"><xsl:value-of select="concat(sum(//n), $mark, //t)"/>{}</xsl:template>
</xsl:stylesheet>"""


def test_a_catcher_hears_each_assertion_and_each_failure(project):
    job = project.job()
    log(job, job.step("tAssertCatcher", HEARD, CATCH_TASSERT=True), HEARD)
    job.link(
        rows(job, "n:int", 1, 2), job.step("tAssert", EXPRESSION="row2.n < 2", DESCRIPTION='"n is " + row2.n')
    )
    crash(job)
    heard = lines(job, status=1, twice=False)
    same(heard[:2], ["java|tAssert_1|Ok|--|n is 1", "java|tAssert_1|Failed|Test logically failed|n is 2"])
    assert heard[2].startswith("java||Failed|Job execution error|") and "missing.csv" in heard[2]


def test_an_assertion_that_nothing_hears_is_not_compiled(project):
    job = project.job()
    job.step("tAssert", EXPRESSION="not Java")
    same(lines(job), [])


def test_files_are_compared_by_lines_or_by_bytes(project):
    long = "line\r\n" * 30000
    for one, other, mode, differ in (
        (long + "a", long.replace("\r", "") + "a\n", "TEXT_CMP", 0),
        (long + "a", long + "a\n\n", "TEXT_CMP", 1),
        (long + "a", long + "b", "TEXT_CMP", 1),
        ("a\r\n", "a\n", "BINARY_CMP", 1),
        ("", "", "BINARY_CMP", 0),
    ):
        project.write("a.txt", one)
        project.write("b.txt", other)
        job = project.job()
        schema = "file component differ:Integer message"
        step = job.step(
            "tFileCompare",
            schema,
            FILE='"a.txt"',
            FILE_REF='"b.txt"',
            COMPARISON_MODE=mode,
            PRINT=True,
            DIFFER_MESSAGE='"unlike"',
            NO_DIFFER_MESSAGE='"alike"',
        )
        log(job, step, schema)
        job.link(step, tell(job, "tFileCompare_1_DIFFERENCE"), SUBJOB_OK)
        word = "unlike" if differ else "alike"
        same(lines(job), [word, f"a.txt|tFileCompare_1|{differ}|{word}", "false" if differ else "true"])


def test_a_file_gets_another_encoding_in_place(project):
    text = "a\0é€😀\r\n" * 50000
    for before, after in ("UTF-8", "ISO-8859-1"), ("UTF-16LE", "UTF-8"):
        project.write("a.txt", text, before)
        job = project.job()
        job.step(
            "tChangeFileEncoding",
            INFILE_NAME='"a.txt"',
            OUTFILE_NAME='"a.txt"',
            USE_INENCODING=True,
            INENCODING=f'"{before}"',
            ENCODING=f'"{after}"',
        )
        job.run()
        assert (project.files / "a.txt").read_bytes() == text.encode(after, "replace")


def test_a_file_is_held_against_a_schema(project):
    project.write("n.xsd", XSD)
    for xml, expected in ("<n>1</n>", "1|good"), ("<n>x</n>", "0|bad"), ("<n>", "0|bad"):
        project.write("in.xml", xml)
        job = project.job()
        schema = "validate:Integer message"
        step = job.step(
            "tXSDValidator",
            schema,
            XMLFILE='"in.xml"',
            XSDFILE='"n.xsd"',
            PRINT=False,
            VALID_MESSAGE='"good"',
            INVALID_MESSAGE='"bad"',
        )
        log(job, step, schema)
        same(lines(job), [expected])


def test_rows_that_break_a_schema_are_rejected(project):
    project.write("n.xsd", XSD)
    job = project.job()
    step = job.step(
        "tXSDValidator",
        "xml",
        MODE="FLOW_MODE",
        MANUALTABLE=table("INPUT_COLUMN XSD_FILE", ["xml", '"n.xsd"']),
        REJECT=True,
    )
    log(job, job.link(rows(job, "xml", "<n>1</n>", "<n>x</n>"), step), "xml")
    job.link(step, job.step("tLogRow", "xml errorCode errorMessage"), "REJECT")
    good, bad = lines(job)
    assert good == "<n>1</n>" and re.match(r"<n>x</n>\|\|.*line 1: .*'x' is not a valid", bad), bad


def transform(project, version="1.0", more="", doctype='<!DOCTYPE r [<!ENTITY e "é">]>'):
    project.write("in.xml", doctype + "<r><n>1</n><n>2</n><t>&e;</t></r>")
    project.write("sum.xsl", XSLT.format(version, more))
    job = project.job()
    job.step(
        "tXSLT",
        XML_FILE='"in.xml"',
        XSLT_FILE='"sum.xsl"',
        OUTPUT_FILE='"out.txt"',
        PARAMS=table("NAME VALUE", ['"mark"', '"\'\\"/"']),
    )
    return job


def test_a_stylesheet_makes_a_file(project):
    transform(project).run()
    same(project.read("out.txt"), "3'\"/é")


def test_a_stylesheet_that_cannot_be_followed_makes_none(project):
    assert "is XSLT 2.0" in transform(project, "2.0").problems()
    project.write("own.txt", "private")
    for options, reason in (
        ({"more": '<xsl:message terminate="yes">enough</xsl:message>'}, "enough"),
        ({"more": '<xsl:value-of select="upper-case(.)"/>'}, "upper-case"),
        ({"more": f'<xsl:document href="{project.files}/out.txt">x</xsl:document>'}, "refused"),
        ({"doctype": '<!DOCTYPE r [<!ENTITY e SYSTEM "own.txt">]>'}, "external entity"),
    ):
        error = transform(project, **options).run(status=1).err
        assert reason in error and not (project.files / "out.txt").exists(), error


def test_rows_are_written_into_a_zip_file(project):
    job = project.job()
    writer = job.step(
        "tFileOutputDelimited", "n:int", FILENAME='"o.d/n.csv"', COMPRESS=True, INCLUDEHEADER=True
    )
    job.link(rows(job, "n:int", 1, 2), writer)
    job.run()
    with zipfile.ZipFile(project.files / "o.d/n.zip") as archive:
        same((archive.namelist(), archive.read("n.csv")), (["n.csv"], b"n\n1\n2\n"))


def test_each_file_in_a_zip_file_is_read(project):
    with zipfile.ZipFile(project.files / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in ("d/", ""), ("d/a", "n\n" + "1\n" * 200000 + "2"), ("empty", ""), ("b", "n\n3\n"):
            archive.writestr(name, text)
        archive.writestr("__MACOSX/._b", "\0\5\nMac OS X\n")
    job = project.job()
    reader = job.step(
        "tFileInputDelimited", "n:int", FILENAME='"in.zip"', UNCOMPRESS=True, HEADER=1, DIE_ON_ERROR=True
    )
    job.link(reader, job.step("tFileOutputDelimited", "n:int", FILENAME='"out.csv"'))
    job.run()
    assert project.read("out.csv") == "1\n" * 200000 + "2\n3\n"
    project.write("in.zip", (project.files / "in.zip").read_bytes()[:200])
    assert "in.zip" in job.run(status=1).err


def test_properties_are_written_as_java_reads_them(project):
    job = project.job()
    source = rows(job, "key value", ("a b", " c=d é\n"), ("#", "C:\\😀"))
    job.link(source, job.step("tFileOutputProperties", "key value", FILENAME='"out.txt"'))
    job.run()
    same(project.read("out.txt"), "a\\ b=\\ c\\=d \\u00E9\\n\n\\#=C\\:\\\\\\uD83D\\uDE00\n")


def test_system_properties_reach_a_child_and_come_back(project):
    child, job = project.job("Child"), project.job()
    child.step("tSetEnv", PARAMS=table("NAME VALUE APPEND", ['"p"', '"b"', True]))
    first = job.step("tSetEnv", PARAMS=table("NAME VALUE APPEND", ['"p"', '"a"', True]))
    second = job.link(first, call(job, child, PRINT_PARAMETER=True), SUBJOB_OK)
    job.link(second, compute(job, 'System.getProperty("p")'), SUBJOB_OK)
    printed = lines(job, twice=False)
    same((printed[0], printed[-1]), ("tRunJob_1 in Test call Child with:", "a:b"))


def test_a_library_gives_its_imports_and_nothing_else(project):
    job = project.job()
    imports = "import static org.apache.commons.lang3.StringUtils.reverse; import org.acme.Widget;"
    library = job.step("tLibraryLoad", LIBRARY='"acme.jar"', IMPORT=imports)
    job.link(library, job.step("tJava", CODE='System.out.println(reverse("ab"));'), OK)
    same(lines(job), ["ba"])
    job.step("tJava", CODE="Widget widget = null;")
    assert "the type org.acme.Widget is not supported" in job.problems()


run_tests(in_projects(globals()))
