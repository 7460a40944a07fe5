"""Talend's delimited, positional and other flat files, and tLogRow."""

import re

from talend import column, in_projects, quoted, same
from tap import run_tests


def read(project, text, schema, kind="tFileInputDelimited", encoding="iso-8859-15", status=0, **settings):
    """The rows, with null as ~; and the run."""
    job = project.job(f"Read{len(project.jobs)}")
    project.write("in.dat", text, encoding)
    job.chain(
        job.step(kind, schema, **({"FILENAME": '"in.dat"'} | settings)),
        job.step("tLogRow", schema, VERTICAL=True),
    )
    result = job.run(status=status)
    boxes = [box.splitlines()[5:-1] for box in result.out.split("\n\n") if box]
    return [
        "|".join(line.split("|")[2][1:].rstrip().replace("null", "~") for line in box) for box in boxes
    ], result


def rows(*arguments, **settings):
    return read(*arguments, **settings)[0]


def write(project, text, schema, kind="tFileOutputDelimited", status=0, twice=True, **settings):
    job = project.job(f"Write{len(project.jobs)}")
    project.write("in.dat", text)
    source = job.step(
        "tFileInputDelimited", schema, FILENAME='"in.dat"', FIELDSEPARATOR='"|"', ENCODING='"UTF-8"'
    )
    job.link(source, job.step(kind, schema, **({"FILENAME": '"out.txt"'} | settings)))
    result = job.run(status=status, twice=twice)
    return (
        project.read("out.txt", "iso-8859-15")
        if (project.files / "out.txt").exists() and not status
        else result.err
    )


def test_a_name_does_not_compress_a_file(project):
    for name, java in (("a.gz", '"a.gz"'), ("b.zst", '"b." + "ZST".toLowerCase()')):
        job = project.job(f"Write{len(project.jobs)}")
        project.write("in.dat", "x\n")
        job.chain(
            job.step("tFileInputDelimited", "a", FILENAME='"in.dat"'),
            job.step("tFileOutputDelimited", "a", FILENAME=java),
        )
        job.run()
        same(project.read(name), "x\n")


def test_numbers_are_read_as_java_reads_them(project):
    found, result = read(project, "+5\n 1\n1.0\n-7\n", "n:Integer")
    same(found, ["5", "-7"])
    assert '" 1"' in result.err and '"1.0"' in result.err
    same(rows(project, "010\n0x1F\n-128\n128\n", "n:Byte"), ["8", "31", "-128"])
    same(rows(project, " 1.5d\nNaN\n1e7\n0.0001\n", "n:Double"), ["1.5", "NaN", "10000000", "0.00010"])
    same(rows(project, "1.50\n 2\n", "n:BigDecimal"), ["1.50"])
    same(rows(project, " 1\n", "n:Integer", TRIMALL=True), ["1"])
    european = {"ADVANCED_SEPARATOR": True, "THOUSANDS_SEPARATOR": '"."', "DECIMAL_SEPARATOR": '","'}
    same(rows(project, "1.2.34,5\n7,25\n", "n:BigDecimal", **european), ["1234.5", "7.25"])


def test_any_word_but_true_is_false_and_a_char_is_the_first(project):
    same(rows(project, "1;xy\nTRUE;é\nyes; a\n", "b:Boolean c:Character"), ["true|x", "true|é", "false|"])


def test_dates_roll_over_unless_they_are_checked(project):
    schema, text = [column("day:Date", "dd-MM-yyyy")], "31-02-2020\n 1-2-2020 \n01-02-2020 x\n"
    same(rows(project, text, schema), ["02-03-2020", "01-02-2020"])
    same(rows(project, text, schema, CHECK_DATE=True), ["01-02-2020"])
    same(rows(project, text, schema, CHECK_FIELDS_NUM=True), ["01-02-2020"])
    same(rows(project, "2020/02/30 junk\n2020-1-5\n", [column("day:Date", "yyyy-MM-dd")]), ["2020-03-01"])


def test_empty_and_missing_cells(project):
    same(rows(project, "a;;\nb\nc;x;1;extra\n", "s t n:Integer"), ["a||~", "b||~", "c|x|1"])
    same(rows(project, "b\n", "s t", CSV_OPTION=True), ["b|~"])
    defaults = [
        column("s", defaultValue='"?"'),
        column("n:int", defaultValue="-1"),
        column("f:Float", defaultValue="2f"),
    ]
    same(rows(project, ";;\n", defaults), ["?|-1|2.0"])
    same(rows(project, "a;\nb;2\n", "s n:int"), ["b|2"])
    same(rows(project, "a\nb;c\nd;e;f\n", "s t", CHECK_FIELDS_NUM=True), ["b|c"])


def test_only_a_line_of_no_length_is_empty(project):
    text = "a;b\n\n;\n \n"
    same(rows(project, text, "s t"), ["a|b", "|", "|"])
    same(rows(project, text, "s t", REMOVE_EMPTY_ROW=False), ["a|b", "|", "|", "|"])
    same(rows(project, "a\n\nb", "s"), ["a", "b"])


def test_header_footer_and_limit(project):
    text = "title\n\n1\n\nx\n3\ntotal\n\n"
    same(rows(project, text, "n:Integer", HEADER=2, FOOTER=1), ["1", "3"])
    same(rows(project, text, "n:Integer", HEADER=2, LIMIT=2), ["1"])
    same(rows(project, text, "n:Integer", LIMIT=0), [])


def test_separators_and_quotes(project):
    same(rows(project, '"a";;b##c', "s t", FIELDSEPARATOR='";;"', ROWSEPARATOR='"##"'), ['"a"|b', "c|"])
    same(rows(project, "a;b\r\nc;d\r\n", "s t"), ["a|b", "c|d"])
    csv = {"CSV_OPTION": True, "FIELDSEPARATOR": '",;"', "TEXT_ENCLOSURE": '"""', "ESCAPE_CHAR": '"""'}
    same(rows(project, '"a,""b""",c\n', "s t", **csv), ['a,"b"|c'])
    same(rows(project, '"a\\"b",c\n', "s t", **csv | {"ESCAPE_CHAR": quoted("\\")}), ['a"b|c'])
    same(rows(project, "a;b", "s", FIELDSEPARATOR='""'), ["a;b"])
    same(rows(project, "a;b;c", "s t", ROWSEPARATOR='""'), ["a|b"])


def test_encodings(project):
    same(rows(project, "€é\n", "s"), ["€é"])
    same(rows(project, "\ufeff€é\n", "s", encoding="utf-8"), ["€é"])
    same(rows(project, "aéb\n", "s", ENCODING='"US-ASCII"'), ["a\ufffdb"])
    same(rows(project, b"a\xe9b\xe2\x82\n\xc3\xa9\n", "s", ENCODING='"UTF-8"'), ["a\ufffdb\ufffd", "é"])


def test_a_missing_file_or_bad_rows_are_tolerated_unless_the_step_dies(project):
    found, result = read(project, "", "n:Integer", FILENAME='"none.csv"')
    assert found == [] and "none.csv" in result.err
    read(project, "", "n:Integer", FILENAME='"none.csv"', DIE_ON_ERROR=True, status=1)
    same(rows(project, "x\n", "n:Integer"), [])
    same(rows(project, "1\nx\n2\n", "n:Integer", DIE_ON_ERROR=True, status=1), ["1"])


def test_a_reject_has_the_values_that_were_good(project):
    schema = "name age:Integer legs:Integer"
    for dies in (False, True):
        job = project.job(f"Rejects{dies}")
        project.write("in.csv", "names\nRex;3;4\nTom;old;4\n")
        source = job.step(
            "tFileInputDelimited", schema, FILENAME='"in.csv"', HEADER=1, DIE_ON_ERROR=dies, REJECT=True
        )
        job.link(source, job.step("tLogRow", schema))
        job.link(source, job.step("tLogRow", schema + " errorCode errorMessage"), "REJECT")
        bad = "" if dies else 'Tom||4||age: "old" is not a whole number - Line: 1\n'
        same(job.run(status=int(dies)).out, "Rex|3|4\n" + bad)


def test_positional_input(project):
    def positional(text, schema, **settings):
        return rows(project, text, schema, "tFileInputPositional", **settings)

    same(positional(" ab 12rest\nc\n", "s n:int t", PATTERN='"3,3,*"'), ["ab|12|rest", "c|0|"])
    same(positional(" ab 12x\n", "s n:Integer", PATTERN='"3,3"', TRIMALL=False), [" ab|12"])
    same(positional("ab1cd2", "s n:Integer", PATTERN='"2,1"', ROWSEPARATOR='""'), ["ab|1", "cd|2"])
    formats = [
        {"SCHEMA_COLUMN": "s", "SIZE": "4", "PADDING_CHAR": "'*'", "ALIGN": "'R'"},
        {"SCHEMA_COLUMN": "n", "SIZE": "3", "PADDING_CHAR": "'0'", "ALIGN": "'R'"},
    ]
    same(positional("**a*007\n", "s n:Integer", ADVANCED_OPTION=True, FORMATS=formats), ["a*|7"])


def test_lines_patterns_and_whole_files(project):
    same(rows(project, "h\na;b\n\nc\n", "line", "tFileInputFullRow", HEADER=1), ["a;b", "c"])
    found, result = read(
        project, "x a=1\nnone\n", "key n:Integer", "tFileInputRegex", REGEX='"(\\\\w)="+\n"(\\\\d)"'
    )
    assert found == ["a|1"] and "none" in result.err
    same(rows(project, "ab\n", "a b", "tFileInputRegex", REGEX='"x|(a)"'), ["a|"])
    same(rows(project, "é;b", "content:Object", "tFileInputRaw", AS_STRING=True), ["é;b"])
    same(rows(project, "", "content:Object", "tFileInputRaw", AS_STRING=True), [""])


def test_properties(project):
    text = "# note\n a = 1\nb:\\u00e9\\\n   x\nc\\ d e\na=2\n"
    same(rows(project, text, "key value", "tFileInputProperties"), ["a|2", "b|éx", "c d|e"])
    ini, text = {"FILE_FORMAT": "INI_FORMAT"}, "[one]\na=1\nb=2\n; note\n[two]\na = 3\n"
    same(rows(project, text, "key value", "tFileInputProperties", SECTION_NAME='"two"', **ini), ["a|3"])
    same(
        rows(project, text, "section", "tFileInputProperties", RETRIVE_MODE="RETRIVE_SECTIONS", **ini),
        ["one", "two"],
    )


def test_delimited_output(project):
    schema = ["s", "n:Integer", "f:Double"]
    same(write(project, 'a;"€ж||1e7\n', schema, INCLUDEHEADER=True), 's;n;f\na;"€?;;1.0E7\n')
    same(write(project, 'a"b||1\n', schema, INCLUDEHEADER=True, CSV_OPTION=True), 's;n;f\n"a""b";"";"1.0"\n')
    same(
        write(project, "a|1|2\nb|3|4\n", schema, ROWSEPARATOR='" # "', FIELDSEPARATOR='"\\t"'),
        "a\t1\t2.0 # b\t3\t4.0 # ",
    )
    european = {"ADVANCED_SEPARATOR": True, "THOUSANDS_SEPARATOR": '"."', "DECIMAL_SEPARATOR": "','"}
    same(write(project, "1234|-123456|1.5e7\n", schema, **european), "1234;-123.456;15.000.000\n")
    same(write(project, "123456789\n1e11\n5e17\n", "f:Float"), "1.23456792E8\n9.9999998E10\n4.99999992E17\n")
    same(write(project, "1.005\n-2.5\n", [column("d:BigDecimal", precision=2)]), "1.01\n-2.50\n")


def test_appending_gives_one_header_and_an_old_file_may_be_fatal(project):
    same(write(project, "a\n", "s", APPEND=True, INCLUDEHEADER=True), "s\na\n")
    same(write(project, "b\n", "t", APPEND=True, INCLUDEHEADER=True, FILE_EXIST_EXCEPTION=True), "s\na\nb\n")
    assert "exists already" in write(project, "c\n", "s", FILE_EXIST_EXCEPTION=True, status=1)
    same(project.read("out.txt"), "s\na\nb\n")


def test_a_file_without_rows_may_be_removed(project):
    same(write(project, "a\n", "s", DELETE_EMPTYFILE=True), "a\n")
    same(write(project, "", "s", DELETE_EMPTYFILE=True, APPEND=True), "a\n")
    write(project, "", "s", DELETE_EMPTYFILE=True, INCLUDEHEADER=True)
    assert not (project.files / "out.txt").exists()


def test_parts_count_from_zero(project):
    write(project, "a\nb\nc\n", "s", SPLIT=True, SPLIT_EVERY=2, INCLUDEHEADER=True)
    same([project.read("out0.txt"), project.read("out1.txt")], ["s\na\nb\n", "s\nc\n"])


def test_positional_output(project):
    formats = [
        {
            "SCHEMA_COLUMN": name,
            "SIZE": "3",
            "PADDING_CHAR": padding,
            "ALIGN": f"'{align}'",
            "KEEP": f"'{keep}'",
        }
        for name, padding, align, keep in zip("abcn", ("'.'", "' '", "'_'", "'0'"), "LRCR", "LRMA")
    ]
    same(
        write(
            project,
            "é|b|c|7\nvwxyz|vwxyz|vwxyz|1234\n|||\n",
            "a b c n:Integer",
            "tFileOutputPositional",
            FORMATS=formats,
            INCLUDEHEADER=True,
        ),
        "a..  b_c_00n\né..  b_c_007\nvwxxyzwxy1234\n...   ___000\n",
    )


def test_raw_output_holds_the_last_value(project):
    same(write(project, "first\né\n", "content", "tFileOutputRaw"), "é")


def log(project, text, schema, **settings):
    job = project.job(f"Log{len(project.jobs)}")
    project.write("in.csv", text)
    job.chain(
        job.step("tFileInputDelimited", schema, FILENAME='"in.csv"'), job.step("tLogRow", schema, **settings)
    )
    return job.run().out


def test_log_lines(project):
    text, schema = "1;Al;\n", "id:Integer name x:Integer"
    same(
        log(project, text, schema, PRINT_HEADER=True, PRINT_UNIQUE_NAME=True),
        "id\tname\tx\n[tLogRow_1] 1|Al|\n",
    )
    lengths = [{"SCHEMA_COLUMN": name, "LENGTH": size} for name, size in (("id", 3), ("name", -3), ("x", 4))]
    same(
        log(project, text, schema, PRINT_COLNAMES=True, USE_FIXED_LENGTH=True, LENGTHS=lengths),
        "id:   1|name: Al |x: \n",
    )


def test_log_table_and_boxes(project):
    text, schema = "1;Alice;\n", "id:Integer name x:Integer"
    same(
        log(project, text, schema, TABLE_PRINT=True),
        ".--+-----+-.\n|tLogRow_1 |\n|=-+-----+=|\n|id|name |x|\n|=-+-----+=|\n|1 |Alice|null|\n'--+-----+-'\n\n",
    )
    same(
        log(project, "", "name", TABLE_PRINT=True, LABEL="ab"),
        ".----.\n| ab |\n|=--=|\n|name|\n|=--=|\n'----'\n\n",
    )
    assert "#1. tLogRow_1--pets" in log(
        project, text, schema, VERTICAL=True, PRINT_UNIQUE_LABEL=True, LABEL="pets"
    )


def test_widths_may_come_from_a_context_that_is_loaded(project):
    project.write("in.txt", "abcdef\n")
    for first in "", "1,1":
        job = project.job()
        job.context(widths=first)
        read = job.step("tFileInputPositional", "a b", FILENAME='"in.txt"', PATTERN="context.widths")
        job.link(job.step("tJava", CODE='context.widths = "2, *";'), read, "SUBJOB_OK")
        job.link(read, job.step("tLogRow", "a b"))
        same(job.run().out, "ab|cdef\n")


def kinds_of_lines(project, kind, schemas, **settings):
    job = project.job()
    read = job.step(kind, **settings)
    for name, schema in schemas.items():
        read.schema(schema, name=name)
        job.link(read, job.step("tLogRow", schema), name=name)
    done = job.run()
    assert "no schema is for lines of the kind" in done.err, done.err
    assert re.search(r"in.txt: line [34]", done.err), done.err
    return done.out.splitlines()


def test_delimited_lines_of_several_kinds_get_the_keys_of_their_parents(project):
    project.write("in.txt", "H;north\nL; 1\nL;2\nX\nH;south\nL;3\n")
    for index, keys in ('""', "1 1 2"), ('"1"', "north north south"):
        table = [
            {"SCHEMA": "head", "RECORD": '"H"', "PARENT_RECORD": '""', "KEY_COLUMN_INDEX": index},
            {"SCHEMA": "item", "RECORD": '"L"', "PARENT_RECORD": '"H"', "KEY_COLUMN_INDEX": '""'},
        ]
        found = kinds_of_lines(
            project,
            "tFileInputMSDelimited",
            {"head": "kind name", "item": "kind n:int parent"},
            FILENAME='"in.txt"',
            SCHEMAS=table,
            COLUMNINDEX='"0"',
        )
        a, b, c = keys.split()
        same(found, ["H|north", f"L|1|{a}", f"L|2|{b}", "H|south", f"L|3|{c}"])


def test_positional_lines_of_several_kinds(project):
    project.write("in.txt", "01north\n02  7x\n9\n")
    table = [
        {"SCHEMA": "head", "HEADER": '"01"', "PATTERN": '"2,*"'},
        {"SCHEMA": "item", "HEADER": '"02"', "PATTERN": '"2,3,1"'},
    ]
    found = kinds_of_lines(
        project,
        "tFileInputMSPositional",
        {"head": "kind name", "item": "kind n:int mark"},
        FILE_NAME='"in.txt"',
        SCHEMAS=table,
        HEADER_RECORD_POSITION='"0-2"',
    )
    same(found, ["01|north", "02|7|x"])


run_tests(in_projects(globals()))
